//! What one line of each CLI's transcript means.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::text;

/// How the text begins that a CLI adds in the user's name.
const NOT_TYPED: &[&str] = &[
    "# AGENTS.md instructions",
    "<bash-",
    "<command-name>",
    "<environment_context>",
    "<ide_",
    "<local-command-",
    "<skill>",
    "<system-reminder>",
    "<task-notification>",
    "<turn_aborted>",
    "<user_instructions>",
    "<user_shell_command>",
    "[Request interrupted by user",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Claude,
    Codex,
    Cursor,
}

#[derive(Debug, PartialEq)]
pub(super) enum Said {
    User(String),
    Assistant(String),
}

#[derive(Debug, Default)]
pub(super) struct Row {
    pub id: Option<String>,
    pub folder: Option<PathBuf>,
    pub said: Option<Said>,
    /// The whole file is a sub-agent's.
    pub is_delegated: bool,
}

impl Format {
    pub fn agent(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
        }
    }

    pub fn row(self, line: &Value) -> Row {
        match self {
            Self::Claude => {
                let is_aside = ["isMeta", "isSidechain", "isCompactSummary"]
                    .iter()
                    .any(|flag| line[flag] == true)
                    || line["message"]["model"] == "<synthetic>";
                let said = said(&line["type"], &line["message"]).filter(|_| !is_aside);
                Row { folder: folder(&line["cwd"]), said, ..Row::default() }
            }
            Self::Codex => {
                let payload = &line["payload"];
                match line["type"].as_str() {
                    Some("session_meta") => Row {
                        id: payload["id"]
                            .as_str()
                            .filter(|id| text::is_plain_name(id))
                            .map(Into::into),
                        folder: folder(&payload["cwd"]),
                        said: None,
                        is_delegated: !payload["source"]["subagent"].is_null(),
                    },
                    Some("response_item") if payload["type"] == "message" => {
                        Row { said: said(&payload["role"], payload), ..Row::default() }
                    }
                    _ => Row::default(),
                }
            }
            Self::Cursor => Row { said: said(&line["role"], &line["message"]), ..Row::default() },
        }
    }
}

fn folder(path: &Value) -> Option<PathBuf> {
    path.as_str().map(PathBuf::from).filter(|path| path.is_absolute())
}

fn said(role: &Value, message: &Value) -> Option<Said> {
    let blocks: Vec<Option<&str>> = match &message["content"] {
        Value::String(text) => vec![Some(text)],
        Value::Array(blocks) => blocks.iter().map(|block| block["text"].as_str()).collect(),
        _ => return None,
    };
    // Codex says where each block came from.
    let kinds = &message["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
    let joined = |parts: Vec<String>| {
        Some(parts.join("\n\n").trim().to_owned()).filter(|text| !text.is_empty())
    };
    match role.as_str()? {
        "user" => {
            let is_users =
                |at: usize| kinds[at].as_str().is_none_or(|kind| kind.starts_with("user"));
            let own = blocks.iter().enumerate().filter(|(at, _)| is_users(*at));
            joined(own.filter_map(|(_, text)| typed((*text)?.trim())).collect()).map(Said::User)
        }
        "assistant" => {
            joined(blocks.into_iter().flatten().map(Into::into).collect()).map(Said::Assistant)
        }
        _ => None,
    }
}

/// The part of a block that the person typed.
fn typed(text: &str) -> Option<String> {
    if NOT_TYPED.iter().any(|start| text.starts_with(start)) {
        return None;
    }
    if text.starts_with("<command-message>") {
        let arguments = inside(text, "command-args").unwrap_or_default();
        return Some(format!("{} {arguments}", inside(text, "command-name")?));
    }
    let query = inside(text, "user_query").filter(|_| text.starts_with('<'));
    Some(query.unwrap_or(text).into())
}

fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0.trim())
}

/// The folder in which Cursor keeps the project of a transcript.
pub(super) fn cursor_project(transcript: &Path) -> Option<&Path> {
    transcript.ancestors().take(3).find(|folder| folder.ends_with("agent-transcripts"))?.parent()
}

/// Cursor's transcripts name no folder, and the dashed name that they are filed under fits many.
/// Only its record of trust has the real path.
pub(super) fn cursor_folder(transcript: &Path) -> Option<PathBuf> {
    let record = cursor_project(transcript)?.join(".workspace-trusted");
    folder(&text::read_json::<Value>(&record).ok()?["workspacePath"])
}
