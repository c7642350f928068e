//! Turns what commands and people said of the criteria into DONE, PARTIAL or BLOCKED.

use flowsmith_protocol::{
    CriterionRow, CriterionStatus, Direction, GoalResult, GoalStatus, MetricTarget,
};

use crate::{
    failure,
    iteration::{figure, number},
    markdown::short,
};

pub(crate) fn is_met(target: MetricTarget, value: f64) -> bool {
    match target.direction {
        Direction::Up => value >= target.value,
        Direction::Down => value <= target.value,
    }
}

/// Such as "at most 200".
pub(crate) fn bound(target: MetricTarget) -> String {
    match target.direction {
        Direction::Up => format!("at least {}", figure(target.value)),
        Direction::Down => format!("at most {}", figure(target.value)),
    }
}

/// How a criterion's command ended. `exit_code` is `None` when it ran out of time. Also gives the evidence in words.
pub fn judge(
    target: Option<MetricTarget>,
    exit_code: Option<i32>,
    output: &str,
) -> (CriterionStatus, String) {
    use CriterionStatus::{Blocked, Fail, Pass};
    let last = output.lines().rev().map(|line| short(line, 120)).find(|line| !line.is_empty());
    let said = last.map(|line| format!(": {line}")).unwrap_or_default();
    match (exit_code, target) {
        (None, _) => (Fail, "ran out of time".into()),
        (Some(code @ (126 | 127)), _) => (Blocked, format!("could not start (exit {code}){said}")),
        (Some(0), None) => match failure::hollow(output) {
            Some(why) => (Fail, format!("exit 0, which proves nothing: {why}")),
            None => (Pass, "exit 0".into()),
        },
        (Some(0), Some(target)) => match number(output) {
            Some(value) => (
                if is_met(target, value) { Pass } else { Fail },
                format!("measured {}; the target is {}", figure(value), bound(target)),
            ),
            None => (Fail, format!("exit 0, but its output ends in no number such as 12.5{said}")),
        },
        (Some(code), _) => (Fail, format!("exit {code}{said}")),
    }
}

/// `waits_for` says what a person is needed for. `is_verified` is the run's own label. No rows is never done.
pub fn result(rows: Vec<CriterionRow>, is_verified: bool, waits_for: Option<&str>) -> GoalResult {
    let remainder = |row: &CriterionRow| {
        let state = match row.status {
            CriterionStatus::Pass => return None,
            CriterionStatus::Fail => "fails",
            CriterionStatus::NeedsReview => "needs review",
            CriterionStatus::Blocked => "is blocked",
        };
        let name = format!("{} \"{}\"", row.id, short(&row.text, 120));
        let why =
            if row.evidence.is_empty() { String::new() } else { format!(" ({})", row.evidence) };
        Some(format!("{} {state}{why}", name.trim_start()))
    };
    let mut remains: Vec<String> = rows.iter().filter_map(remainder).collect();
    if rows.is_empty() {
        remains.push(
            "There is no criterion and no check, so nothing shows that the work is done".into(),
        );
    } else if remains.is_empty() && !is_verified {
        remains.push("The checks have not all passed on the present tree".into());
    }
    let status = if remains.is_empty() {
        GoalStatus::Done
    } else if let Some(need) = waits_for.filter(|it| !it.trim().is_empty()) {
        remains.insert(0, format!("A person is needed: {}", short(need, 300)));
        GoalStatus::Blocked
    } else if rows.iter().any(|row| row.status == CriterionStatus::Blocked) {
        GoalStatus::Blocked
    } else {
        GoalStatus::Partial
    };
    GoalResult { status: Some(status), rows, remains }
}
