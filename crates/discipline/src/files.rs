//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

pub const NAMES: [&str; 6] = ["STATE.md", "HANDOFF.md", "spec.md", "task_plan.md", "findings.md", "progress.md"];
/// One of `NAMES`. Here `run.record` has the text of its notes.
pub fn file(name: &str, run: &RunView) -> Option<String> { todo!() }
/// Markdown for gates and prompts.
pub fn contract(contract: &Contract) -> String { todo!() }
pub fn result(result: &GoalResult) -> String { todo!() }
pub fn plan(plan: &TaskPlan) -> String { todo!() }
pub fn task(task: &PlanTask) -> String { todo!() }
/// The person's answers and the rulings on findings, which later agents must respect. Empty if there are none.
pub fn decisions(record: &RunRecord) -> String { todo!() }
