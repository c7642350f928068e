//! What the engine saw for itself: tests that failed and passed, edits that it put back, hypotheses and rounds.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Direction, LogId, Timestamp, words};

words! {
    ProofKind {
        /// The test failed before the code existed.
        Red = "red",
        /// The check passed, with its tests as they were.
        Green = "green",
        /// A test that did not fail as it must, or a check that did not pass.
        Refused = "refused",
        /// Edits that a law forbids were taken back.
        PutBack = "put-back",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Proof {
    pub kind: ProofKind,
    /// The plan's task that it is about.
    pub task: Option<String>,
    pub text: String,
    pub command: Option<String>,
    /// The tree that the command ran on, or the commit that keeps what was put back.
    pub object: Option<String>,
    pub log: Option<LogId>,
    pub at: Timestamp,
}

words! {
    HypothesisStatus {
        /// Its reproduction fails, as it should before the fix.
        Reproduced = "reproduced",
        Confirmed = "confirmed",
        /// Its reproduction did not show the fault, or still does after the fix.
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Hypothesis {
    pub task: Option<String>,
    pub cause: String,
    pub reproduction: String,
    pub status: HypothesisStatus,
    /// Why it failed.
    pub note: String,
    /// A person has been asked about it, so it no longer counts towards three.
    pub is_escalated: bool,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Iteration {
    /// What is measured, in words.
    pub metric: String,
    pub direction: Direction,
    pub target: f64,
    /// `None` where the command gave no number.
    pub baseline: Option<f64>,
    pub rounds: Vec<IterationRound>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct IterationRound {
    pub description: String,
    pub value: Option<f64>,
    pub is_kept: bool,
    /// Why it was kept or reverted.
    pub reason: String,
    /// The tree that was measured.
    pub tree: String,
    pub log: Option<LogId>,
    pub at: Timestamp,
}
