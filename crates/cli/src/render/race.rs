//! A race's entrants, side by side.

use flowsmith_protocol::{ChangeSize, EntrantView, RunView, StepStatus, Verification};

use super::{count, duration, progress, work::verification_tone};
use crate::ui::{Text, Tone};

/// Empty for any other run.
pub fn table(run: &RunView) -> Text {
    let mut text = Text::default();
    if run.entrants.is_empty() {
        return text;
    }
    let head = ["Rank", "Entrant", "Checks", "Size", "Cost", "Time"];
    let head = head.map(|word| (Tone::Dim, word.to_owned())).to_vec();
    let rows: Vec<_> = [head].into_iter().chain(run.entrants.iter().map(row)).collect();
    text.table("  ", &rows).end();
    text
}

fn row(entrant: &EntrantView) -> Vec<(Tone, String)> {
    let (ChangeSize { files, added, removed }, usage) = (entrant.size, entrant.usage);
    let size = match files {
        0 if matches!(entrant.status, StepStatus::Pending | StepStatus::Running) => "-".into(),
        0 => "no change".into(),
        _ => format!("{}, +{added} -{removed}", count(files, "file")),
    };
    let cost = match (usage.usd, usage.input_tokens + usage.output_tokens) {
        (Some(usd), _) => format!("${usd:.2}"),
        (None, 0) => "-".into(),
        (None, tokens) => format!("{tokens} tokens"),
    };
    let state = match entrant.status {
        _ if entrant.won => (Tone::Good, "won".into()),
        StepStatus::Done => (Tone::Plain, String::new()),
        status => (progress::mark(status).0, status.to_string()),
    };
    vec![
        (Tone::Strong, entrant.rank.map_or("-".into(), |rank| rank.to_string())),
        (Tone::Strong, entrant.name.clone()),
        (verification_tone(entrant.verification), entrant.verification.to_string()),
        (Tone::Plain, size),
        (Tone::Plain, cost),
        (Tone::Plain, duration(entrant.duration_ms)),
        state,
    ]
}

/// Until a race is won, only its entrants have work to judge.
pub fn undecided(run: &RunView) -> Option<String> {
    let verified = run.entrants.iter().filter(|it| it.verification == Verification::Verified);
    (!run.entrants.is_empty() && !run.entrants.iter().any(|it| it.won))
        .then(|| format!("{} of {} entrants verified", verified.count(), run.entrants.len()))
}

/// Whether the project is an entrant's that another has beaten.
pub fn has_lost(run: &RunView, project: &str) -> bool {
    run.entrants.iter().any(|it| it.won && it.projects.iter().all(|own| own != project))
}
