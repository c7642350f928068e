//! The files that people and successors read, and the Markdown for gates and prompts. All is written from the record.

mod findings;
mod progress;
mod spec;
mod state;
mod tasks;
#[cfg(test)]
mod tests;

use std::time::{Duration, UNIX_EPOCH};

pub use findings::decisions;
use flowsmith_protocol::{RunView, Timestamp};
pub use spec::{contract, result};
pub use tasks::{plan, task};

use crate::markdown::paragraphs;

pub const NAMES: [&str; 6] =
    ["STATE.md", "HANDOFF.md", "spec.md", "task_plan.md", "findings.md", "progress.md"];

/// What a successor is told beyond the record.
#[derive(Clone, Debug, Default)]
pub struct Carryover {
    /// With its secrets hidden.
    pub task: String,
    /// Whether a full context is handed off unasked.
    pub is_automatic: bool,
    /// Those of the latest session. Each session has the maximum to itself.
    pub handoffs: u32,
    pub handoff_max: u32,
    /// How full a context was when last seen, in percent.
    pub context: Option<u64>,
}

/// One of `NAMES`. Here `run.record` has the text of its notes.
pub fn file(name: &str, run: &RunView, carryover: &Carryover) -> Option<String> {
    let record = run.record.as_deref()?;
    let (title, body) = match name {
        "STATE.md" => ("State", state::state(run, record, carryover)),
        "HANDOFF.md" => ("Handoff", state::handoff(run, record, carryover)),
        "spec.md" => ("Spec", spec::page(record)),
        "task_plan.md" => ("Plan", record.plan.as_ref().map(plan).unwrap_or_default()),
        "findings.md" => ("Findings", findings::page(record)),
        "progress.md" => ("Progress", progress::page(run, record)),
        _ => return None,
    };
    let page = paragraphs([
        format!("# {title} of run {}", run.id),
        "> Flowsmith writes this file from the run's log. Edits to it are not read back.".into(),
        if body.is_empty() { "Nothing yet.".into() } else { body },
    ]);
    Some(page + "\n")
}

/// In UTC.
fn time(at: Timestamp) -> String {
    const LAST_SECOND_OF_9999: u64 = 253_402_300_799;
    let since = Duration::from_secs((at / 1000).min(LAST_SECOND_OF_9999));
    humantime::format_rfc3339_seconds(UNIX_EPOCH + since).to_string()
}
