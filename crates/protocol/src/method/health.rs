//! Parameters and results of the methods that examine an installation and a project.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Environment, Standpoint};
use crate::words;

words! {
    /// A part of an installation, in the order in which they are shown.
    Component {
        Git = "git",
        Settings = "settings",
        Agents = "agents",
        SignIn = "sign-in",
        Sandbox = "sandbox",
        Daemon = "daemon",
        Databases = "databases",
        Index = "index",
        Model = "model",
        Hooks = "hooks",
        Mcp = "mcp",
        Disk = "disk",
        Processes = "processes",
    }
}

words! {
    /// From best to worst.
    Health {
        /// There is nothing to check, as for the index of a folder that was never indexed.
        Skipped = "skipped",
        Ok = "ok",
        /// It could not be checked, and so may or may not work.
        Unknown = "unknown",
        Warning = "warning",
        Failed = "failed",
    }
}

words! {
    /// What may be asked of `doctor`, by the name of its flag.
    Treatment {
        /// Loses nothing that cannot be made again.
        Fix = "fix",
        /// Downloads something.
        Install = "install",
        KillZombies = "kill-zombies",
    }
}

/// Without `fix` and `kill_zombies` it changes nothing and downloads nothing. It never spends a token.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct DoctorCheck {
    /// The project to examine. Without one, what belongs to a project is skipped.
    #[serde(default)]
    pub folder: Option<PathBuf>,
    #[serde(default)]
    pub env: Environment,
    /// Empty means all.
    #[serde(default)]
    pub components: Vec<Component>,
    /// Mends the findings whose treatment is `fix`, and then checks again.
    #[serde(default)]
    pub fix: bool,
    /// Ends the leftover processes that are provably this home's, and then checks again.
    #[serde(default)]
    pub kill_zombies: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DoctorFinding {
    pub component: Component,
    pub status: Health,
    /// What was seen.
    pub seen: String,
    /// What a person can do about it. Commands are between backticks.
    pub remedy: Option<String>,
    /// What would mend it without a person's help. `install` is offered on the command line only.
    pub treatment: Option<Treatment>,
}

/// Something that was done, or tried, before the last look.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Mended {
    /// In the imperative, such as "Remove the stale socket".
    pub action: String,
    /// Why it could not be done.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DoctorView {
    /// The worst of the findings.
    pub status: Health,
    /// By component. Each that was asked for has at least one.
    pub findings: Vec<DoctorFinding>,
    pub mended: Vec<Mended>,
}

/// Changes nothing, and spends no token.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AuditList {
    #[serde(flatten)]
    pub at: Standpoint,
}

words! {
    /// How much a finding hinders an agent, from most to least.
    Hindrance {
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AuditFinding {
    /// The rule, such as `no-checks`, and after a colon its file if it has one. It is the same at each audit.
    pub id: String,
    pub severity: Hindrance,
    /// One line.
    pub title: String,
    /// What it costs an agent.
    pub why: String,
    /// The places, a line each, such as "AGENTS.md:12: docs/old.md".
    pub details: Vec<String>,
    /// What `audit/fix` would do.
    pub fix: Option<AuditRepair>,
    /// For what needs judgement: the task of a run that would mend it. Nothing starts that run unasked.
    pub task: Option<String>,
    /// A command for a person to go on with.
    pub command: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AuditRepair {
    /// In the imperative.
    pub action: String,
    /// The change to the project's files, as a unified diff. Empty if it changes none.
    pub diff: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AuditView {
    /// The top of the project.
    pub folder: PathBuf,
    /// The worst first.
    pub findings: Vec<AuditFinding>,
    /// What could not be examined and why, a sentence each.
    pub unchecked: Vec<String>,
    /// What `audit/fix` did.
    pub mended: Vec<Mended>,
}

/// Makes the changes of these findings in turn, and audits again. An id that has no fix refuses them all.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AuditFix {
    #[serde(flatten)]
    pub at: Standpoint,
    pub ids: Vec<String>,
    /// With one id: the `diff` that a person saw. The request is refused if the change is now another.
    #[serde(default)]
    pub shown: Option<String>,
}
