//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

/// What may have changed since the seal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Open {
    /// Tests, and no production code.
    Tests,
    /// Production code, and neither a test nor what a check runs.
    Code,
    /// Code, the task's own tests, and those of a check's files that the task names.
    Task,
    Nothing,
}
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub open: Open,
    /// The task's own. Paths are relative to the project.
    pub tests: Vec<String>,
    pub files: Vec<String>,
    /// Files that count as tests whatever their names, as earlier tasks gave them.
    pub sealed_tests: Vec<String>,
    /// The files of tasks that may run beside it.
    pub closed: Vec<String>,
    /// The commands that judge the work. What they run is protected like a test.
    pub commands: Vec<String>,
}
/// A file that was put back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breach {
    pub path: String,
    /// Follows the path, as in "is production code, and no test has failed yet".
    pub why: String,
}
