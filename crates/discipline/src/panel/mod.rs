//! A panel of reviewers: who sits, what they found together, and what of it a person must decide.

mod finding;
mod gate;
mod merge;
mod principles;
mod roles;
mod signs;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

pub use finding::schema;
use flowsmith_protocol::{Disposition, PanelFinding, PanelReport, RunRecord, TasteTag, Timestamp};
pub use gate::{changes, gate_text, next_page, rule};
pub(crate) use gate::{letter, outcome};
pub use roles::{Seat, seat};
use serde_json::Value;

const MAX_BLOCKERS: usize = 5;
const MAX_TASTE: usize = 8;

/// Merges the reports (role, and a value that fits `schema` or `None` for a member that failed) and auto-decides.
/// `record` has the decisions so far.
pub fn decide(
    title: &str,
    reports: &[(String, Option<Value>)],
    record: &RunRecord,
    at: Timestamp,
) -> PanelReport {
    let (seats, raised): (Vec<_>, Vec<_>) =
        reports.iter().map(|(role, report)| finding::read(role, report.as_ref())).unzip();
    let merged = merge::all(raised.into_iter().flatten().collect());
    let mut findings: Vec<PanelFinding> = merged.iter().map(|it| it.decided(record)).collect();
    findings.sort_by_key(|it| {
        let rank = match it.disposition {
            Disposition::Blocker => 0,
            Disposition::Taste => 1,
            Disposition::Applied => 2,
            Disposition::Logged => 3,
        };
        (rank, it.tag.is_none(), it.tag, Reverse(it.sources.len() > 1), it.risk)
    });
    // The tags that always reach a person sort first, and take further pages if they need them.
    let taste = findings.iter_mut().filter(|it| it.disposition == Disposition::Taste);
    for finding in taste.skip(MAX_TASTE) {
        if matches!(finding.tag, Some(TasteTag::CloseApproach | TasteTag::Yagni)) {
            finding.disposition = Disposition::Logged;
            finding.chosen = finding.options.iter().position(|it| !it.changes);
        }
    }
    findings.iter_mut().zip(1..).for_each(|(finding, number)| finding.number = number);
    PanelReport { title: title.into(), seats, findings, at }
}
