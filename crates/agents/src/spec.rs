//! The agents that we know: what each is called, and how a person installs it and signs in.

use std::ffi::OsString;

use crate::acp;

/// Every agent id that is reserved, whether or not it is supported yet.
pub const ALL_IDS: [&str; 14] = [
    "claude",
    "codex",
    "cursor",
    "gemini",
    "qoder",
    "opencode",
    "qwen",
    "copilot",
    "pi",
    "kimi",
    "reasonix",
    "trae",
    "antigravity",
    "deepseek",
];

/// One agent CLI.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    pub id: String,
    /// The maker's name for it.
    pub name: String,
    /// A name on PATH, or a path.
    pub program: OsString,
    /// Arguments that come before the dialect's own.
    pub args: Vec<OsString>,
    /// Variables that the program always gets.
    pub env: Vec<(OsString, OsString)>,
    /// The command that installs it.
    pub install: Option<String>,
    /// A sentence that says how to sign in.
    pub sign_in: Option<String>,
    pub(crate) protocol: Protocol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    Claude,
    Codex,
    Acp(&'static acp::Row),
}

/// Why an id names no agent that can run.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnknownAgent {
    #[error("the agent `{0}` is not supported yet; use one of: {ids}", ids = supported_ids())]
    NotYet(String),
    #[error("there is no agent called `{0}`; use one of: {ids}", ids = supported_ids())]
    NoSuch(String),
}

fn supported_ids() -> String {
    Spec::supported().into_iter().map(|spec| spec.id).collect::<Vec<_>>().join(", ")
}

impl Spec {
    /// The agents that can run, in order of preference.
    pub fn supported() -> Vec<Self> {
        let spec = |id: &str, name: &str, package: &str, sign_in: &str, protocol| Self {
            id: id.into(),
            name: name.into(),
            program: id.into(),
            args: Vec::new(),
            env: Vec::new(),
            install: Some(format!("npm install -g {package}")),
            sign_in: Some(sign_in.into()),
            protocol,
        };
        vec![
            spec(
                "claude",
                "Claude Code",
                "@anthropic-ai/claude-code",
                "Run `claude auth login`, or set ANTHROPIC_API_KEY.",
                Protocol::Claude,
            ),
            spec("codex", "Codex", "@openai/codex", "Run `codex login`.", Protocol::Codex),
            spec(
                "gemini",
                "Gemini CLI",
                "@google/gemini-cli",
                "Run `gemini` and sign in, or set GEMINI_API_KEY.",
                Protocol::Acp(&acp::GEMINI),
            ),
            spec(
                "opencode",
                "opencode",
                "opencode-ai",
                "Run `opencode auth login`.",
                Protocol::Acp(&acp::OPENCODE),
            ),
        ]
    }

    /// The supported agent with this id, in any letter case.
    pub fn find(id: &str) -> Result<Self, UnknownAgent> {
        let id = id.trim().to_lowercase();
        Self::supported().into_iter().find(|spec| spec.id == id).ok_or_else(|| {
            if ALL_IDS.contains(&id.as_str()) {
                UnknownAgent::NotYet(id)
            } else {
                UnknownAgent::NoSuch(id)
            }
        })
    }

    /// Any other program that speaks the Agent Client Protocol. `command` is the program and then its
    /// arguments. Its tier holds only for the tool calls that it asks about.
    pub fn acp(
        id: impl Into<String>,
        command: impl IntoIterator<Item = impl Into<OsString>>,
        env: Vec<(OsString, OsString)>,
    ) -> Self {
        let id = id.into();
        let mut command = command.into_iter().map(Into::into);
        Self {
            name: id.clone(),
            id,
            program: command.next().unwrap_or_default(),
            args: command.collect(),
            env,
            install: None,
            sign_in: None,
            protocol: Protocol::Acp(&acp::PLAIN),
        }
    }
}
