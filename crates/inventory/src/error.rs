//! What can go wrong. Each error names its object, and most have a next step.

use std::{io, path::PathBuf};

use flowsmith_failure::Explain;
use flowsmith_protocol::inventory::ExtensionAction;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("HOME is not set")]
    NoHome,
    #[error("cannot {action} {path}")]
    File { action: &'static str, path: PathBuf, source: io::Error },
    /// A file is not in its format, or is past a limit.
    #[error("{path}: {problem}")]
    Invalid { path: PathBuf, problem: String },
    #[error("`{name}` cannot be the name of {kind}")]
    BadName { kind: &'static str, name: String },
    #[error("it is not known where the agent `{agent}` keeps its files")]
    UnknownAgent { agent: String },
    #[error("no agent has a folder in your home yet")]
    NoAgents,
    #[error("no stored session has the id `{id}`")]
    NoSession { id: String },
    #[error("`{id}` begins the ids of several sessions: {}", .ids.join(", "))]
    AmbiguousSession { id: String, ids: Vec<String> },
    #[error("no catalogue is set")]
    NoCatalogue,
    #[error("cannot read the catalogue {catalogue}: {problem}")]
    Catalogue { catalogue: String, problem: String },
    #[error("no catalogue has a skill named `{name}`")]
    NoSkill { name: String },
    #[error("no skill named `{name}` is installed there")]
    NotInstalled { name: String },
    #[error("{path} was not installed by Flowsmith")]
    NotOurs { path: PathBuf },
    #[error("{path} has been edited since it was installed")]
    Edited { path: PathBuf },
    #[error("there is no meter `{id}`")]
    NoMeter { id: String },
    #[error("the help of {agent} shows no command for `{action}`")]
    NotOffered { agent: String, action: ExtensionAction },
    #[error("`{command}` failed: {said}")]
    Command { command: String, said: String },
    #[error("`{command}` did not finish in {seconds} s")]
    TimedOut { command: String, seconds: u64 },
    #[error(transparent)]
    Host(#[from] flowsmith_host::Error),
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::NoHome => "Set HOME to your home folder.",
            Self::File { source, .. } if source.kind() == io::ErrorKind::StorageFull => {
                "Free some disk space and try again."
            }
            Self::File { .. } => "Check that the path exists and that you may use it.",
            Self::Invalid { .. } => "Correct the file and try again.",
            Self::BadName { .. } => "Give the name as the list shows it.",
            Self::UnknownAgent { .. } => {
                let agents: Vec<_> = crate::assets::agents().collect();
                return Some(format!("Name one of: {}.", agents.join(", ")));
            }
            Self::NoAgents => "Name one with --agent.",
            Self::NoSession { .. } => "`flowsmith import` lists them.",
            Self::AmbiguousSession { .. } => "Give more of the id.",
            Self::NoCatalogue => {
                "List folders or git URLs under `catalogues:` in your config.yaml, or pass --catalogue."
            }
            Self::Catalogue { .. } => {
                "Check the folder or URL, and that git can reach it without asking for a password."
            }
            Self::NoSkill { .. } => {
                "`flowsmith skills search` lists them; --refresh fetches git catalogues again."
            }
            Self::NotInstalled { .. } => {
                "`flowsmith skills list` shows where each is. A project's skill takes --project."
            }
            Self::NotOurs { .. } | Self::Edited { .. } => {
                "Move or delete it yourself if you no longer want it."
            }
            Self::NoMeter { .. } => "`flowsmith meters list` shows them.",
            Self::NotOffered { agent, .. } => {
                return Some(format!("`flowsmith extensions {agent}` shows what can be done."));
            }
            Self::Command { .. } | Self::TimedOut { .. } => {
                "Run that command yourself, to see all that it says or asks."
            }
            Self::Host(flowsmith_host::Error::NotFound { program }) => {
                return Some(format!("Install {program}, or add it to your PATH."));
            }
            Self::Host(_) => return None,
        };
        Some(hint.into())
    }

    fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::Invalid { .. }
                | Self::BadName { .. }
                | Self::UnknownAgent { .. }
                | Self::AmbiguousSession { .. }
                | Self::NoCatalogue
        )
    }
}

impl Error {
    /// The message and its causes on one line, for a view's list of problems.
    pub(crate) fn line(&self) -> String {
        let causes = std::iter::successors(Some(self as &dyn std::error::Error), |e| e.source());
        causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    }

    pub(crate) fn file(
        action: &'static str,
        path: impl Into<PathBuf>,
    ) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { action, path: path.into(), source }
    }

    pub(crate) fn invalid(path: impl Into<PathBuf>, problem: impl ToString) -> Self {
        Self::Invalid { path: path.into(), problem: problem.to_string() }
    }
}
