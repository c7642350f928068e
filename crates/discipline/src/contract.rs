//! PLACEHOLDER
#![allow(unused, clippy::all)]
use flowsmith_protocol::{*, method::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use crate::Faults;

pub fn schema() -> Value { json!({}) }
/// What the launch adds to an agent's draft.
#[derive(Clone, Debug, Default)]
pub struct Terms<'a> {
    pub task: &'a str,
    pub projects: &'a [&'a str],
    /// Whether any project has checks of its own.
    pub has_checks: bool,
    /// Becomes a criterion with `target`.
    pub metric: Option<&'a str>,
    pub target: Option<&'a str>,
    pub direction: Option<&'a str>,
    /// Becomes a criterion.
    pub guard: Option<&'a str>,
}
/// Without a draft, the objective is the task and the criteria come from the terms alone (there may be none).
pub fn check(draft: Option<&Value>, terms: &Terms<'_>) -> Result<Contract, Faults> { todo!() }
/// Why the engine will not run a command that an agent wrote: the guard objects, or it cannot fail (`true`, `echo ok`, `x || true`).
pub fn objection(command: &str) -> Option<String> { todo!() }
/// How a criterion's command ended. `exit_code` is `None` when it ran out of time. Also gives the evidence in words.
pub fn judge(target: Option<MetricTarget>, exit_code: Option<i32>, output: &str) -> (CriterionStatus, String) { todo!() }
/// `waits_for` says what a person is needed for. `is_verified` is the run's own label. No rows is never done.
pub fn result(rows: Vec<CriterionRow>, is_verified: bool, waits_for: Option<&str>) -> GoalResult { todo!() }
