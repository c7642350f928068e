//! What a log holds, in words that are the same for every agent.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::words;

/// One piece of a log. Neighbouring `Text`, `Reasoning` or `Output` items are fragments of one passage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Item {
    /// What the agent was told.
    Prompt {
        text: String,
    },
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    /// A tool call's whole state. A later item with the same id replaces it.
    Tool(ToolCall),
    /// Something a person should know, such as a retry or a conversation that could not be resumed.
    Notice {
        text: String,
    },
    /// A line from the CLI that is no part of its protocol: a banner, a warning, an unknown event.
    Unrecognized {
        text: String,
    },
    /// What a command printed.
    Output {
        text: String,
    },
    /// The learnings that go to the agent with the next prompt.
    Recalled {
        learnings: Vec<RecalledLearning>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RecalledLearning {
    pub id: String,
    pub key: String,
    pub namespace: String,
    /// As much of it as the agent was given.
    pub value: String,
    /// A file that it speaks of has changed since.
    pub is_stale: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolCall {
    pub id: String,
    pub kind: ToolKind,
    /// One line, such as "Edit src/main.rs".
    pub title: String,
    pub status: ToolStatus,
    /// The command, diff or arguments.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub input: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The call that started the sub-agent which made this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
}

words! {
    ToolKind {
        Read = "read",
        Edit = "edit",
        Shell = "shell",
        Search = "search",
        Fetch = "fetch",
        Agent = "agent",
        Other = "other",
    }
}

words! {
    ToolStatus {
        Running = "running",
        Done = "done",
        Failed = "failed",
        Denied = "denied",
    }
}
