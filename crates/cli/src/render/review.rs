//! A review's verdict and findings.

use flowsmith_protocol::{Finding, ReviewView, RunId, Severity, Verdict};

use super::{brief, count};
use crate::ui::{Text, Tone};

const LISTED_FINDINGS: usize = 20;

pub fn verdict(review: &ReviewView) -> Text {
    let tone = match review.verdict {
        Verdict::CanMerge => Tone::Good,
        Verdict::MustFix => Tone::Bad,
        Verdict::Incomplete => Tone::Warn,
    };
    let mut text = Text::default();
    text.put(Tone::Strong, "Review: ").put(tone, review.verdict);
    text.put(Tone::Plain, format!(", {}", count(review.findings.len(), "finding")));
    let silent = review.lenses.iter().filter(|it| it.summary.is_none());
    let silent: Vec<_> = silent.map(|it| it.lens.as_str()).collect();
    if !silent.is_empty() {
        text.put(Tone::Warn, format!("; no report on {}", silent.join(", ")));
    }
    if review.stale {
        text.put(Tone::Warn, "; stale, as it is about earlier work");
    }
    text.end();
    text
}

/// A row for each finding.
pub fn summary(review: &ReviewView) -> Text {
    let row = |finding: &Finding| {
        vec![
            (Tone::Strong, finding.number.to_string()),
            (tone(finding), finding.severity.to_string()),
            (Tone::Plain, place(finding)),
            (Tone::Plain, brief(&finding.title)),
        ]
    };
    let mut text = verdict(review);
    text.table("  ", &review.findings.iter().take(LISTED_FINDINGS).map(row).collect::<Vec<_>>());
    if review.findings.len() > LISTED_FINDINGS {
        text.put(Tone::Dim, format!("  and {} more", review.findings.len() - LISTED_FINDINGS))
            .end();
    }
    text
}

/// With all that the lenses said.
pub fn whole(review: &ReviewView) -> Text {
    let mut text = verdict(review);
    for lens in &review.lenses {
        if let Some(summary) = &lens.summary {
            text.put(Tone::Dim, format!("  {}", lens.lens)).end();
            text.block("  │ ", Tone::Plain, summary);
        }
    }
    for finding in &review.findings {
        let lenses: Vec<_> = finding.lenses.iter().map(|lens| lens.as_str()).collect();
        text.end().put(Tone::Strong, format!("{}. ", finding.number));
        text.put(tone(finding), finding.severity).put(Tone::Plain, format!("  {}", place(finding)));
        text.put(Tone::Dim, format!("  {}", lenses.join(", "))).end();
        text.block("  ", Tone::Strong, &finding.title).block("  │ ", Tone::Plain, &finding.detail);
    }
    text
}

pub fn offers(run: RunId, review: &ReviewView) -> Vec<(String, String)> {
    let Some(fixer) = review.fixer.as_ref().filter(|_| !review.findings.is_empty()) else {
        return Vec::new();
    };
    let all = (format!("fix {run}"), format!("send those that must be fixed to {fixer}"));
    let some = (format!("fix {run} NUMBER..."), format!("send some findings to {fixer}"));
    (review.verdict == Verdict::MustFix).then_some(all).into_iter().chain([some]).collect()
}

fn tone(finding: &Finding) -> Tone {
    match finding.severity {
        Severity::Blocker | Severity::Major => Tone::Bad,
        Severity::Minor => Tone::Warn,
        Severity::Note => Tone::Dim,
    }
}

fn place(Finding { project, file, line, .. }: &Finding) -> String {
    let project = project.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
    format!("{project}{file}{}", line.map(|line| format!(":{line}")).unwrap_or_default())
}
