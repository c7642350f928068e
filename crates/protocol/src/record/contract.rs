//! The goal contract, and how far the evidence meets it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{LogId, words};

words! {
    /// Decides who sits on a panel.
    #[derive(Default)]
    TaskKind {
        Backend = "backend",
        Security = "security",
        Frontend = "frontend",
        Data = "data",
        Infrastructure = "infrastructure",
        #[default]
        Unknown = "unknown",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Contract {
    pub objective: String,
    pub kind: TaskKind,
    /// Small, and easy to undo.
    pub low_risk: bool,
    pub criteria: Vec<Criterion>,
    pub constraints: Vec<String>,
    pub non_goals: Vec<String>,
    /// How the work is to be done, and why.
    pub strategy: String,
    pub stories: Vec<Story>,
    pub requirements: Vec<Requirement>,
    pub edge_cases: Vec<String>,
    pub assumptions: Vec<String>,
    pub entities: Vec<String>,
    pub open_questions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Criterion {
    /// Such as `SC-001`.
    pub id: String,
    pub text: String,
    /// Must exit with 0. Without one, a person judges the criterion.
    pub command: Option<String>,
    /// Where the command runs, in a run of several.
    pub project: Option<String>,
    /// What the last number that the command prints must reach.
    pub target: Option<MetricTarget>,
}

words! {
    /// The way in which a metric gets better.
    Direction {
        Up = "up",
        Down = "down",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct MetricTarget {
    pub direction: Direction,
    pub value: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Story {
    /// Such as `US1`.
    pub id: String,
    /// 1 is the highest.
    pub priority: u8,
    pub text: String,
    /// Each in the form given, when, then.
    pub acceptance: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Requirement {
    /// Such as `FR-001`.
    pub id: String,
    pub text: String,
}

words! {
    GoalStatus {
        /// Every criterion and every check passes on the present tree.
        Done = "done",
        Partial = "partial",
        /// It needs a person, or something outside the work.
        Blocked = "blocked",
    }
}

words! {
    CriterionStatus {
        Pass = "pass",
        Fail = "fail",
        /// Not run or judged on the present tree.
        NeedsReview = "needs-review",
        /// Its command cannot run, or the person cannot judge it yet.
        Blocked = "blocked",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GoalResult {
    /// `None` until the work is first verified, or the run ends.
    pub status: Option<GoalStatus>,
    /// The contract's criteria, then the project's own checks, whose ids are empty.
    pub rows: Vec<CriterionRow>,
    /// Why it is not done.
    pub remains: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CriterionRow {
    pub id: String,
    pub text: String,
    pub command: Option<String>,
    pub status: CriterionStatus,
    /// One line, such as how the command ended and on which tree.
    pub evidence: String,
    pub log: Option<LogId>,
}
