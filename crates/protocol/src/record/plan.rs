//! A plan as data, and the shards of read-only work.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Timestamp, words};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct TaskPlan {
    pub summary: String,
    /// Each after those that it depends on.
    pub tasks: Vec<PlanTask>,
    pub risks: Vec<String>,
    /// Each rule of the project's constitution that the plan breaks, with the reason.
    pub violations: Vec<String>,
    /// Out of 10, computed from the plan.
    pub score: f64,
    /// What costs it points, and does not make it invalid.
    pub weaknesses: Vec<String>,
}

words! {
    #[derive(Default)]
    PlanTaskKind {
        #[default]
        Code = "code-implementation",
        Review = "code-review",
        Research = "research",
        Documentation = "documentation",
    }
}

words! {
    #[derive(Default)]
    PlanTaskStatus {
        #[default]
        Pending = "pending",
        Running = "running",
        Done = "done",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct PlanTask {
    pub id: String,
    pub title: String,
    pub phase: String,
    pub kind: PlanTaskKind,
    /// Needed in a run of several.
    pub project: Option<String>,
    /// The kind of agent that suits it, in words.
    pub role: String,
    /// The files that it makes or changes, other than tests.
    pub files: Vec<String>,
    /// The files that hold its tests. A Rust file can be in both lists.
    pub tests: Vec<String>,
    /// Existing tests that it deletes or makes less strict. No others may lose a test or an assertion.
    pub loosens: Vec<String>,
    /// A line range or a signature.
    pub place: String,
    pub change: String,
    /// The command that proves it.
    pub check: String,
    /// What that command should print.
    pub expect: String,
    pub impact: String,
    pub rollback: String,
    pub depends_on: Vec<String>,
    /// The ids of the requirements, stories and criteria that it serves.
    pub covers: Vec<String>,
    /// Why no test can fail before it, as for a pure refactoring.
    pub exempt: Option<String>,
    /// Whether its test must be seen to fail first. The engine sets it.
    pub test_first: bool,
    pub status: PlanTaskStatus,
}

/// An assumption of the plan that proved wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Fallback {
    pub task: String,
    pub phase: String,
    pub assumed: String,
    pub found: String,
    /// The tasks that were done by then.
    pub done: Vec<String>,
    /// Its phase has had one before, under the same thinking.
    pub is_second: bool,
    /// A plan has been set since.
    pub is_amended: bool,
    pub at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Shard {
    pub id: String,
    pub title: String,
    /// Files and folders.
    pub paths: Vec<String>,
    /// How many files they hold.
    pub files: usize,
    /// Its report covered them all, and each anchor exists.
    pub is_ticked: bool,
    pub conclusions: Vec<ShardConclusion>,
    /// What it noticed outside itself.
    pub leads: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ShardConclusion {
    pub text: String,
    /// `PATH:LINE`, or a URL.
    pub anchor: String,
    pub is_guess: bool,
}
