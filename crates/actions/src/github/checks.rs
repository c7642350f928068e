//! What CI says of a commit: its check runs, its statuses, and the end of each failed job's log.

use serde_json::{Value, json};

use super::{Gh, text};
use crate::Result;

const TAIL_LINES: usize = 60;
const TAIL_CHARS: usize = 6000;
/// A matrix fails the same way many times over.
const MAX_LOGS: usize = 8;

pub(super) struct Check {
    pub name: String,
    /// `None` while it runs.
    conclusion: Option<String>,
    url: String,
    summary: String,
    /// Its job in GitHub Actions, which has a log.
    job: Option<u64>,
}

impl Check {
    pub fn is_pending(&self) -> bool {
        self.conclusion.is_none()
    }

    pub fn has_failed(&self) -> bool {
        self.conclusion
            .as_deref()
            .is_some_and(|it| !["success", "neutral", "skipped"].contains(&it))
    }

    fn of_run(run: &Value) -> Self {
        let output = ["title", "summary", "text"].map(|part| text(&run["output"][part]));
        Self {
            name: text(&run["name"]).into(),
            conclusion: (run["status"] == "completed").then(|| text(&run["conclusion"]).into()),
            url: text(&run["html_url"]).into(),
            summary: output.join("\n"),
            job: run["id"].as_u64().filter(|_| run["app"]["slug"] == "github-actions"),
        }
    }

    fn of_status(status: &Value) -> Self {
        Self {
            name: text(&status["context"]).into(),
            conclusion: (status["state"] != "pending").then(|| text(&status["state"]).into()),
            url: text(&status["target_url"]).into(),
            summary: text(&status["description"]).into(),
            job: None,
        }
    }
}

pub(super) async fn of_commit(gh: &Gh, commit: &str) -> Result<Vec<Check>> {
    let runs = gh.all(&format!("commits/{commit}/check-runs"), Some("check_runs")).await?;
    let statuses = gh.all(&format!("commits/{commit}/status"), Some("statuses")).await?;
    let mut all: Vec<_> =
        runs.iter().map(Check::of_run).chain(statuses.iter().map(Check::of_status)).collect();
    if !all.iter().any(Check::is_pending) {
        // A workflow has no check to show between two jobs, or if it could not start.
        let runs = gh.all(&format!("actions/runs?head_sha={commit}"), Some("workflow_runs")).await;
        let runs = super::gh::unless_missing(runs)?.unwrap_or_default();
        let is_unseen = |run: &&Value| {
            run["status"] != "completed"
                || ["startup_failure", "action_required"].contains(&text(&run["conclusion"]))
        };
        all.extend(
            runs.iter().filter(is_unseen).map(|run| Check { job: None, ..Check::of_run(run) }),
        );
    }
    Ok(all)
}

pub(super) async fn failures(gh: &Gh, checks: &[Check]) -> Vec<Value> {
    let mut failed = Vec::new();
    for check in checks.iter().filter(|it| it.has_failed()) {
        let log = match check.job.filter(|_| failed.len() < MAX_LOGS) {
            Some(job) => (gh.log(&format!("actions/jobs/{job}/logs")).await)
                .unwrap_or_else(|error| format!("The log could not be read: {}", error.message)),
            None => check.summary.clone(),
        };
        failed.push(json!({"name": check.name, "conclusion": check.conclusion, "url": check.url, "log": tail(&log)}));
    }
    failed
}

/// The lines up to the last error, since the runner's cleaning up follows it, without times and colours.
fn tail(log: &str) -> String {
    let line_end = |at: usize| log[at..].find('\n').map(|end| at + end);
    let log = &log[..log.rfind("##[error]").and_then(line_end).unwrap_or(log.len())];
    let mut lines: Vec<_> = log.trim().lines().rev().take(TAIL_LINES).map(plain).collect();
    lines.reverse();
    let text = lines.join("\n");
    text[text.char_indices().nth_back(TAIL_CHARS - 1).map_or(0, |(at, _)| at)..].into()
}

fn plain(line: &str) -> String {
    let line = line.trim_start_matches('\u{feff}');
    let timed = line.split_once(' ').filter(|(time, _)| time.parse::<jiff::Timestamp>().is_ok());
    let mut parts = timed.map_or(line, |it| it.1).split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts
        .map(|part| part.split_once(|it: char| it.is_ascii_alphabetic()).map_or("", |it| it.1));
    [first]
        .into_iter()
        .chain(rest)
        .flat_map(str::chars)
        .filter(|it| *it == '\t' || !it.is_control())
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]
        #[test]
        fn a_tail_is_short_plain_text(part in "(\x1b\\[|##\\[error]|[0-9m;页 \r\n\x07]){0,30}", times in 0..600_usize) {
            let tail = tail(&part.repeat(times));
            prop_assert!(tail.chars().count() <= TAIL_CHARS && tail.lines().count() <= TAIL_LINES);
            prop_assert!(!tail.contains(|it: char| it.is_control() && it != '\n'));
        }
    }
}
