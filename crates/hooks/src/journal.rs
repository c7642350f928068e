//! What a session did, a line of JSON each. Its version is that of the session's state.

use std::path::PathBuf;

use flowsmith_protocol::{Timestamp, ToolKind, ToolStatus, Verification, method::HookGate};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub at: Timestamp,
    pub deed: Deed,
}

/// Each text is cut to a few kilobytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Started,
    Prompt {
        text: String,
    },
    Recalled {
        count: u32,
    },
    /// A shell command is about to run.
    Running {
        id: String,
    },
    Called(Call),
    Refused {
        gate: HookGate,
        subject: String,
    },
    Subagent,
    Compacted,
    Waiting {
        message: String,
    },
    /// The turn is over. `verification` is there if it edited files, and `written` names those that a command did.
    Replied {
        text: String,
        verification: Option<Verification>,
        written: Vec<PathBuf>,
    },
    Ended,
}

/// A tool call that has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub name: String,
    pub kind: ToolKind,
    /// `Running` where the agent does not tell how it ended.
    pub status: ToolStatus,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// Of a failure only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<PathBuf>,
}

impl Deed {
    /// The files that an edit tool changed.
    pub fn edits(&self) -> &[PathBuf] {
        match self {
            Self::Called(call)
                if call.kind == ToolKind::Edit && call.status != ToolStatus::Failed =>
            {
                &call.paths
            }
            Self::Replied { written, .. } => written,
            _ => &[],
        }
    }
}

/// What has happened since a turn last ended. A turn that the user interrupted has no end.
pub(crate) fn unsettled(lines: &[Line]) -> &[Line] {
    let end = lines.iter().rposition(|line| matches!(line.deed, Deed::Replied { .. }));
    &lines[end.map_or(0, |at| at + 1)..]
}
