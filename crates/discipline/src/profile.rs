//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

/// What can be told of a task from its words.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Profile {
    pub kind: TaskKind,
    /// Core, payment, authentication, public or security work: hard to undo.
    pub is_risky: bool,
    /// Reversible, and likely one file.
    pub is_small: bool,
    pub is_vague: bool,
    pub names_approach: bool,
    pub fixes_tests: bool,
    pub is_read_only: bool,
    /// Three to eight where the task has so many, for recall.
    pub keywords: Vec<String>,
    /// The words behind `is_risky` or `is_small`.
    pub because: String,
}
pub fn of(task: &str) -> Profile { Profile::default() }
