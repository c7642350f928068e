//! A run's record: what was agreed, planned, decided and proven. The files under `.plan/` are written from it.

mod contract;
mod panel;
mod plan;
mod proof;

use std::path::PathBuf;

pub use contract::*;
pub use panel::*;
pub use plan::*;
pub use proof::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Timestamp, method::PromptScore, words};

/// Lists are oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RunRecord {
    /// Holds its files. `run/document` reads each as `.plan/NAME`.
    pub folder: PathBuf,
    /// A folder inside the person's checkout that gets copies of them.
    pub copy_to: Option<String>,
    pub capabilities: Vec<CapabilityRow>,
    pub prompt: Option<PromptScore>,
    pub contract: Option<Contract>,
    /// Worked out from the evidence as it stands. `None` without a contract.
    pub result: Option<GoalResult>,
    pub questions: Vec<AskedQuestion>,
    pub plan: Option<TaskPlan>,
    pub fallbacks: Vec<Fallback>,
    pub reviews: Vec<PanelReport>,
    pub proofs: Vec<Proof>,
    pub hypotheses: Vec<Hypothesis>,
    pub iteration: Option<Iteration>,
    pub shards: Vec<Shard>,
    /// A run's view leaves out their text, which `findings.md` has, but for a note with which the run ended.
    pub notes: Vec<RecordNote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RecordNote {
    /// A later note with the same title replaces this one.
    pub title: String,
    pub text: String,
    pub at: Timestamp,
}

words! {
    CapabilityState {
        /// Flowsmith has it itself.
        BuiltIn = "built-in",
        Present = "present",
        Missing = "missing",
        /// An installed skill that the registry does not list.
        Unlisted = "unlisted",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CapabilityRow {
    pub id: String,
    pub name: String,
    /// From 1, which is required, to 5. It is 0 for one that is unlisted.
    pub layer: u8,
    pub state: CapabilityState,
    /// Whether this task calls for it.
    pub applies: bool,
    /// When and how an agent should use it, or why it is missing.
    pub note: String,
}

/// A question that was put to the person, with the answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct AskedQuestion {
    /// The part of the workflow that asked.
    pub topic: String,
    pub question: String,
    /// What the last answer changed.
    pub changed: String,
    /// How the answer could change the conclusion.
    pub stakes: String,
    pub options: Vec<String>,
    pub recommended: String,
    pub reason: String,
    pub answer: String,
    /// The answer is not the recommended one.
    pub overruled: bool,
    pub at: Timestamp,
}

/// What a workflow has to say about a launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LaunchAdvice {
    pub text: String,
    /// A workflow that fits the task better.
    pub workflow: Option<String>,
}
