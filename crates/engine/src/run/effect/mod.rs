//! What a run asks the daemon to do.

mod outcome;

use flowsmith_discipline::fence::Rule;
use flowsmith_protocol::{Capability, Grant, LogId, Permit, SessionId, Tier, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::outcome::*;
use super::{
    acts::Phase,
    state::{NodeId, ProjectIndex},
    tasks::LanePhase,
};
use crate::{Action, Shell};

pub type EffectId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Project(ProjectIndex),
    /// The folder that holds all of several projects.
    Root,
}

impl Place {
    /// The projects that work here can touch, of the `count` that the run has.
    pub fn projects(self, count: usize) -> std::ops::Range<ProjectIndex> {
        match self {
            Self::Project(project) => project..project + 1,
            Self::Root => 0..count,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Effect {
    /// Makes the worktree, or looks at the folder. Gives `Prepared`.
    Prepare {
        project: ProjectIndex,
    },
    /// Gives `Ran`.
    Setup {
        project: ProjectIndex,
        shell: Shell,
        log: LogId,
    },
    /// Gives `Ran`.
    Command {
        place: Place,
        shell: Shell,
        log: LogId,
        idempotent: bool,
        #[serde(default = "plain_command")]
        permit: Permit,
    },
    /// Gives `Turn`.
    Turn(Turn),
    /// Runs the checks one after another, in the place's own folder or in a scratch copy. Gives `Checked`.
    Check {
        place: Place,
        on: Subject,
        checks: Vec<Shell>,
        log: LogId,
        timeout_ms: Option<u64>,
    },
    /// Writes `text` there if given, and sees whether the file says anything. Gives `Document`.
    Document {
        place: Place,
        path: String,
        text: Option<String>,
    },
    /// Carries out an action, with values of the types that it takes. Gives `Acted`.
    Act {
        place: Place,
        action: Action,
        with: Map<String, Value>,
        log: LogId,
        #[serde(default)]
        permit: Permit,
        /// It must not be done twice.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        once: bool,
    },
    /// Commits each worktree's work on its branch, and compares it with the base. Gives `Observed`.
    Observe {
        place: Place,
    },
    /// Puts back each edit since the tree `from` that the rule forbids, having pinned them. Gives `Fenced`.
    Fence {
        project: ProjectIndex,
        from: String,
        /// A person's edits, as trees before and after, which count as part of `from`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        own: Vec<(String, String)>,
        rule: Box<Rule>,
    },
    /// Merges a task's own worktree into the one that it was forked from. Gives `Observed`, for that one, or `Conflict`.
    Join {
        project: ProjectIndex,
    },
    Sleep {
        until: Timestamp,
    },
    /// Builds the commit that would land, and moves no branch. Gives `Merged` or `Conflict`.
    Merge {
        project: ProjectIndex,
        tree: String,
        message: String,
    },
    /// Moves the base branch. Gives `Done` or `BaseMoved`.
    Advance {
        project: ProjectIndex,
        candidate: Candidate,
    },
    /// Pushes the commit to a branch of its own, and opens a pull request or brings it up to date. Gives `Proposed`.
    Propose {
        project: ProjectIndex,
        candidate: Candidate,
    },
    /// Merges the base into the worktree. Gives `Conflict`, which may list nothing.
    CatchUp {
        project: ProjectIndex,
    },
    Unland {
        project: ProjectIndex,
        landing: Candidate,
    },
    Remove {
        project: ProjectIndex,
        why: Removal,
    },
    Restore {
        project: ProjectIndex,
    },
}

fn plain_command() -> Permit {
    let all = [Capability::Shell, Capability::FsRead, Capability::FsWrite];
    Permit(all.into_iter().map(|it| (it, Vec::new())).collect())
}

/// What becomes of an effect that was requested before a restart and has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovery {
    /// It is performed again.
    Repeat,
    /// It is performed again, and looks first at how far it got.
    Reconcile,
    /// The agent takes up its conversation in a new turn.
    Resume,
    /// A person decides.
    Ask,
}

impl Effect {
    pub fn recovery(&self) -> Recovery {
        match self {
            Self::Setup { .. }
            | Self::Command { idempotent: true, .. }
            | Self::Check { .. }
            | Self::Document { .. }
            | Self::Act { once: false, .. }
            | Self::Sleep { .. } => Recovery::Repeat,
            Self::Prepare { .. }
            | Self::Observe { .. }
            | Self::Fence { .. }
            | Self::Join { .. }
            | Self::Merge { .. }
            | Self::Advance { .. }
            | Self::Propose { .. }
            | Self::CatchUp { .. }
            | Self::Unland { .. }
            | Self::Remove { .. }
            | Self::Restore { .. } => Recovery::Reconcile,
            Self::Turn(_) => Recovery::Resume,
            Self::Command { idempotent: false, .. } | Self::Act { once: true, .. } => Recovery::Ask,
        }
    }

    /// Its name in the log.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Prepare { .. } => "prepare",
            Self::Setup { .. } => "setup",
            Self::Command { .. } => "command",
            Self::Turn(_) => "turn",
            Self::Check { .. } => "check",
            Self::Document { .. } => "document",
            Self::Act { .. } => "act",
            Self::Observe { .. } => "observe",
            Self::Fence { .. } => "fence",
            Self::Join { .. } => "join",
            Self::Sleep { .. } => "sleep",
            Self::Merge { .. } => "merge",
            Self::Advance { .. } => "advance",
            Self::Propose { .. } => "propose",
            Self::CatchUp { .. } => "catch_up",
            Self::Unland { .. } => "unland",
            Self::Remove { .. } => "remove",
            Self::Restore { .. } => "restore",
        }
    }

    /// The log that it writes, with a title.
    pub fn log(&self) -> Option<(LogId, String)> {
        match self {
            Self::Setup { shell, log, .. } | Self::Command { shell, log, .. } => {
                Some((*log, crate::text::past_preamble(shell.shown()).into()))
            }
            Self::Act { action, log, .. } => Some((*log, action.to_string())),
            Self::Turn(turn) => Some((LogId::Turn(turn.session, turn.number), turn.agent.clone())),
            Self::Check { checks, log, .. } => {
                Some((*log, checks.iter().map(Shell::shown).collect::<Vec<_>>().join(", ")))
            }
            Self::Prepare { .. }
            | Self::Document { .. }
            | Self::Observe { .. }
            | Self::Fence { .. }
            | Self::Join { .. }
            | Self::Sleep { .. }
            | Self::Merge { .. }
            | Self::Advance { .. }
            | Self::Propose { .. }
            | Self::CatchUp { .. }
            | Self::Unland { .. }
            | Self::Remove { .. }
            | Self::Restore { .. } => None,
        }
    }

    /// Where it may edit the work.
    pub fn edits(&self) -> Option<Place> {
        match self {
            Self::Command { place, .. }
            | Self::Turn(Turn { place, .. })
            | Self::Document { place, text: Some(_), .. } => Some(*place),
            Self::Act { place, permit, .. } if permit.has(Capability::FsWrite) => Some(*place),
            Self::CatchUp { project } => Some(Place::Project(*project)),
            Self::Prepare { .. }
            | Self::Setup { .. }
            | Self::Check { .. }
            | Self::Document { text: None, .. }
            | Self::Act { .. }
            | Self::Observe { .. }
            | Self::Fence { .. }
            | Self::Join { .. }
            | Self::Sleep { .. }
            | Self::Merge { .. }
            | Self::Advance { .. }
            | Self::Propose { .. }
            | Self::Unland { .. }
            | Self::Remove { .. }
            | Self::Restore { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub session: SessionId,
    /// Asking the session twice for the same number starts one turn.
    pub number: u32,
    pub place: Place,
    pub agent: String,
    pub model: Option<String>,
    #[serde(default)]
    pub effort: Option<String>,
    pub tier: Tier,
    #[serde(default)]
    pub needs_git: bool,
    pub prompt: String,
    /// What the conversation shows in place of the prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<Grant>>,
    /// The only projects that it may write, in place of the whole place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writes: Option<Vec<ProjectIndex>>,
    /// The run's diff follows the prompt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub with_diff: bool,
    /// How many turns with this prompt a restart has cut short.
    pub losses: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Work,
    /// Each project as the run found it.
    Base,
    /// What would land: for each project of the place its commit, or `None` if it has nothing to land.
    Merged(Vec<Option<String>>),
}

/// A commit that puts a project's work on its base.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    /// The worktree's tree that it was made from.
    pub work: String,
    /// The base's tip that it was made on.
    pub onto: String,
    pub commit: String,
    pub tree: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Removal {
    Landed,
    Discard,
    /// The branch stays.
    Clean,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    /// `None` for the run's own work.
    pub(super) node: Option<NodeId>,
    pub(super) effect: Effect,
    pub(super) then: Then,
}

/// What the result is for. When a node waits for several results, the last one to come moves it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Then {
    Prepare,
    /// The result decides the step.
    Judge,
    /// `reasks` counts the times that the agent was asked again for its document or data.
    Reply {
        reasks: u32,
    },
    Retry,
    TimeOut,
    Budget,
    Review,
    CompareWithBase,
    AskApproval,
    StartLanding,
    /// `moves` counts the times that the base moved during this landing.
    Land {
        proven: bool,
        moves: u32,
    },
    /// Moves back the branches of a landing that cannot finish.
    RollBack {
        moves: u32,
    },
    OpenStage,
    CloseStage,
    Pick,
    /// The next phase of an action that keeps the record.
    Act(Phase),
    Lane(LanePhase),
    /// An agent waits out a rate limit.
    BackOff,
    Resolve,
    Reland,
    Landed,
    Tidy,
    Undo,
    Rest,
}

impl Then {
    /// Runs beside the node's work, and is not waited for.
    pub(super) fn is_alarm(self) -> bool {
        matches!(self, Self::TimeOut | Self::Budget)
    }
}
