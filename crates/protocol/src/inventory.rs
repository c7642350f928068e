//! What the agent CLIs already have: skills, commands, rules, sessions, MCP servers and plugins, and
//! the meters of their quotas.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{QuotaWindow, Timestamp, words};

words! {
    AssetKind {
        Command = "command",
        Skill = "skill",
        Rule = "rule",
    }
}

words! {
    /// Whether a file serves all of a user's projects or one.
    Scope {
        Home = "home",
        Project = "project",
    }
}

/// A skill, command or rule on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AssetView {
    pub kind: AssetKind,
    /// What follows the slash; for a rule, its file's name.
    pub name: String,
    pub description: Option<String>,
    pub scope: Scope,
    pub path: PathBuf,
    /// The agents that read it by themselves.
    pub agents: Vec<String>,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

/// What a `/name` message stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Expansion {
    pub asset: AssetView,
    pub prompt: String,
}

/// A skill in a catalogue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct OfferView {
    pub name: String,
    pub description: Option<String>,
    /// The folder or URL, without any password.
    pub catalogue: String,
    /// The folders in which we have installed a skill of this name.
    pub installed: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct MarketView {
    pub skills: Vec<OfferView>,
    /// Catalogues and skills that could not be read.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PreviewView {
    #[serde(flatten)]
    pub skill: OfferView,
    /// All of `SKILL.md`.
    pub text: String,
    /// What an install would copy, relative to the skill's folder.
    pub files: Vec<PathBuf>,
}

words! {
    PlacementOutcome {
        Installed = "installed",
        Updated = "updated",
        Unchanged = "unchanged",
        Removed = "removed",
        /// Left in place, because it is not ours or has been edited.
        Kept = "kept",
    }
}

/// What an install or a removal did in one folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Placement {
    pub path: PathBuf,
    /// Every agent that reads this folder, named or not.
    pub agents: Vec<String>,
    pub outcome: PlacementOutcome,
    /// Why it was kept.
    pub reason: Option<String>,
}

/// A conversation that a CLI has stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ImportView {
    pub agent: String,
    /// The CLI's own id, by which it resumes.
    pub id: String,
    pub title: String,
    /// `None` when the CLI's files do not prove one.
    pub folder: Option<PathBuf>,
    pub updated_at: Timestamp,
    pub path: PathBuf,
}

/// A person's message and all that the agent said in reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Exchange {
    pub user: String,
    pub assistant: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ImportedSession {
    #[serde(flatten)]
    pub session: ImportView,
    /// The first and the latest, in order.
    pub exchanges: Vec<Exchange>,
    /// How many were left out after the first.
    pub omitted: u64,
    /// How many lines of the file could not be read.
    pub damaged: u64,
}

words! {
    ExtensionAction {
        Login = "login",
        Logout = "logout",
        Install = "install",
        Uninstall = "uninstall",
    }
}

words! {
    ServerStatus {
        Connected = "connected",
        NeedsAuth = "needs-auth",
        Failed = "failed",
        Pending = "pending",
        Disabled = "disabled",
        /// The server has no sign-in.
        Unsupported = "unsupported",
        Unknown = "unknown",
    }
}

/// An MCP server that a CLI is set up with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerView {
    pub name: String,
    /// Its command or URL, with token-like text masked.
    pub target: String,
    pub status: ServerStatus,
    /// The status in the CLI's own words.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PluginView {
    /// What `install` and `uninstall` take.
    pub name: String,
    pub version: Option<String>,
    pub description: Option<String>,
    pub installed: bool,
    pub enabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ExtensionsView {
    pub agent: String,
    /// `None` when the CLI has no command that lists them, or that command failed.
    pub servers: Option<Vec<ServerView>>,
    pub plugins: Option<Vec<PluginView>>,
    /// What the CLI's own help offers.
    pub actions: Vec<ExtensionAction>,
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum ExtensionOutcome {
    /// The CLI did it, and said this.
    Done { output: String },
    /// The CLI will ask questions. Nothing has been done: run this on the person's terminal, with no shell.
    Interactive { program: PathBuf, args: Vec<String> },
}

/// A meter in the catalogue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct MeterView {
    pub id: String,
    pub name: String,
    pub provider: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    pub built_in: bool,
    pub installed: bool,
    pub refresh_seconds: u64,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

words! {
    MeterStatus {
        Ok = "ok",
        /// The CLI has no figure to give.
        Unreported = "unreported",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct MeterReading {
    pub id: String,
    pub name: String,
    pub provider: Option<String>,
    pub status: MeterStatus,
    /// After a failure, the last good figures that have not reset since.
    pub windows: Vec<QuotaWindow>,
    /// Such as the plan's name.
    pub label: Option<String>,
    /// Why there is no fresh figure.
    pub message: Option<String>,
    /// When `windows` were true.
    pub read_at: Option<Timestamp>,
    /// Until then the source is not asked again.
    pub next_at: Timestamp,
}

/// What an agent last said of its quota during a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct QuotaReport {
    pub at: Timestamp,
    pub windows: Vec<QuotaWindow>,
}
