//! One event, as Claude Code and Codex both write it. Any field may be missing.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub session_id: Option<String>,
    pub hook_event_name: Option<String>,
    pub tool_name: Option<String>,
    pub cwd: Option<PathBuf>,
    pub(crate) transcript_path: Option<PathBuf>,
    /// Set in a sub-agent's events.
    pub(crate) agent_id: Option<String>,
    pub(crate) source: Option<String>,
    pub(crate) tool_use_id: Option<String>,
    pub(crate) notification_type: Option<String>,
    pub(crate) tool_input: Input,
    pub(crate) prompt: Words,
    pub(crate) tool_response: Words,
    pub(crate) error: Words,
    pub(crate) message: Words,
    pub(crate) last_assistant_message: Words,
    model: Value,
    context_window: Value,
}

/// A tool's arguments by name, unread: a file's whole content may be among them.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Input(Option<Box<RawValue>>);

/// Text that is read only when it is wanted. It is empty if the value is of another type.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Words(Option<Box<RawValue>>);

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    pub(crate) command: Words,
    #[serde(alias = "notebook_path")]
    pub(crate) file_path: Words,
    pub(crate) pattern: Words,
    /// A sub-agent's task, by Claude Code's name and by Codex's.
    #[serde(alias = "message")]
    pub(crate) prompt: Words,
}

impl Input {
    pub(crate) fn arguments(&self) -> Arguments {
        self.0.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }
}

impl Words {
    /// JavaScript writes half of a surrogate pair where it has cut a text, which serde reads only as bytes.
    pub(crate) fn text(&self) -> String {
        struct Lossy;
        impl serde::de::Visitor<'_> for Lossy {
            type Value = String;

            fn expecting(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
                to.write_str("text")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
                Ok(String::from_utf8_lossy(bytes).into())
            }
        }
        let read = |raw: &RawValue| serde::Deserializer::deserialize_bytes(raw, Lossy).ok();
        self.0.as_deref().and_then(read).unwrap_or_default()
    }
}

impl Event {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    pub(crate) fn model(&self) -> Option<&str> {
        self.model.as_str().or(self.model["id"].as_str())
    }

    pub(crate) fn model_name(&self) -> Option<&str> {
        self.model["display_name"].as_str().or(self.model())
    }

    pub(crate) fn window(&self) -> Option<u64> {
        self.context_window["context_window_size"].as_u64().filter(|size| *size > 0)
    }
}
