//! One agent CLI: how it is found by name, and what it can be relied on for.

use std::ffi::OsString;

use flowsmith_protocol::{Fault, ModelView};

use crate::{
    acp, antigravity,
    catalogue::{self, Entry, Source},
    state::Folder,
};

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
    /// Where its releases are published, if in a registry.
    pub package: Option<Package>,
    pub(crate) protocol: Protocol,
    pub(crate) state: &'static [Folder],
    /// Variables that the program does not inherit.
    pub(crate) removed: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    Npm(&'static str),
    PyPi(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    Claude,
    Codex,
    Pi,
    Antigravity,
    Acp(&'static acp::Row),
}

/// Why an id names no agent that can run.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnknownAgent {
    #[error("there is no agent called `{0}`; use one of: {ids}", ids = supported_ids())]
    NoSuch(String),
}

fn supported_ids() -> String {
    Spec::supported().into_iter().map(|spec| spec.id).collect::<Vec<_>>().join(", ")
}

impl Spec {
    /// The agents that can run, in order of preference.
    pub fn supported() -> Vec<Self> {
        catalogue::ALL.iter().map(Self::of).collect()
    }

    fn of(entry: &Entry) -> Self {
        let (install, package) = match entry.source {
            Source::Registry(package @ Package::Npm(name)) => {
                (Some(format!("npm install -g {name}")), Some(package))
            }
            Source::Registry(package @ Package::PyPi(name)) => {
                (Some(format!("pip install --pre {name}")), Some(package))
            }
            Source::Script(command) => (Some(command.into()), None),
            Source::Private => (None, None),
        };
        Self {
            id: entry.id.into(),
            name: entry.name.into(),
            program: entry.program.into(),
            args: Vec::new(),
            env: Vec::new(),
            install,
            sign_in: Some(entry.sign_in.into()),
            package,
            protocol: entry.protocol,
            state: entry.state,
            removed: Vec::new(),
        }
    }

    /// The supported agent with this id, in any letter case.
    pub fn find(id: &str) -> Result<Self, UnknownAgent> {
        let id = id.trim().to_lowercase();
        let entry = catalogue::ALL.iter().find(|entry| entry.id == id);
        entry.map(Self::of).ok_or(UnknownAgent::NoSuch(id))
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
            package: None,
            protocol: Protocol::Acp(&acp::PLAIN),
            state: &[],
            removed: Vec::new(),
        }
    }

    /// Whether it is offered our MCP server for one process.
    pub fn has_mcp(&self) -> bool {
        match self.protocol {
            Protocol::Claude | Protocol::Codex | Protocol::Pi => true,
            Protocol::Antigravity => false,
            Protocol::Acp(row) => row.has_mcp,
        }
    }

    /// Whether it can be held to read-only outside our sandbox. If not, such a turn is refused.
    pub fn holds_read_only(&self) -> bool {
        match self.protocol {
            Protocol::Claude | Protocol::Codex | Protocol::Pi => true,
            Protocol::Antigravity => false,
            Protocol::Acp(row) => row.holds_read_only,
        }
    }

    /// Whether it is known to have sub-agents that no setting for one process turns off.
    pub(crate) fn keeps_sub_agents(&self) -> bool {
        match self.protocol {
            Protocol::Claude | Protocol::Codex | Protocol::Pi => false,
            Protocol::Antigravity => true,
            Protocol::Acp(row) => {
                *row != acp::PLAIN && row.no_sub_agents == acp::PLAIN.no_sub_agents
            }
        }
    }

    /// Whether a survey tells if somebody is signed in.
    pub fn tells_sign_in(&self) -> bool {
        match self.protocol {
            Protocol::Claude | Protocol::Codex | Protocol::Pi | Protocol::Antigravity => true,
            Protocol::Acp(row) => row.checks_sign_in,
        }
    }

    /// The argument that makes it print its models, for an agent that has no other survey.
    pub fn listing_argument(&self) -> Option<&'static str> {
        (self.protocol == Protocol::Antigravity).then_some("models")
    }

    /// Reads what the agent printed for [`Spec::listing_argument`].
    pub fn listed_models(&self, listing: &str) -> Result<Vec<ModelView>, Fault> {
        antigravity::models(listing).map_err(|kind| self.fault(kind, listing))
    }
}
