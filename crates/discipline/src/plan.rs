//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

pub fn schema() -> Value { json!({}) }
/// The tasks of `record.plan` that are done stay as they are, whatever the draft says; all others become pending.
pub fn check(draft: &Value, record: &RunRecord, projects: &[&str], test_first: bool) -> Result<TaskPlan, Faults> { todo!() }
/// The files and tests of the unfinished tasks of its project that may run beside this one.
pub fn closed_to(plan: &TaskPlan, task: &str) -> Vec<String> { todo!() }
