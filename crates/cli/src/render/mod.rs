//! Turns views into text for people. No IO.

pub mod data;
pub mod gate;
pub mod github;
pub mod health;
pub mod index;
pub mod inventory;
pub mod issue;
pub mod library;
pub mod list;
pub mod markdown;
pub mod memory;
pub mod outline;
pub mod outside;
pub mod panel;
pub mod pet;
pub mod plan;
pub mod progress;
pub mod race;
pub mod record;
pub mod remote;
pub mod review;
pub mod routing;
pub mod run;
#[cfg(test)]
pub mod samples;
pub mod schedule;
pub mod search;
pub mod sharing;
pub mod spell;
pub mod stage;
pub mod transcript;
pub mod wiring;
pub mod work;
pub mod workflow;
pub mod workspace;

pub use flowsmith_host::now;

use flowsmith_protocol::{
    Confinement, LaneView, Usage,
    rpc::{Error, Reason},
};

use crate::{
    target::{self, aimed},
    ui::{Text, Tone},
};

pub fn error(error: &Error) -> Text {
    with_hint(&error.message, hint(error))
}

/// The remedy for a host that cannot be reached, or that forbids this, is not to be had through `--host`.
pub fn hint(error: &Error) -> Option<String> {
    let hint = error.data.hint.as_ref()?;
    let stays =
        matches!(error.data.reason, Reason::Unreachable | Reason::Revoked | Reason::Forbidden);
    Some(if stays { hint.clone() } else { aimed(hint) })
}

pub fn problem(message: &str, hint: Option<&str>) -> Text {
    with_hint(message, hint.map(aimed))
}

fn with_hint(message: &str, hint: Option<String>) -> Text {
    let mut text = Text::default();
    text.put(Tone::Bad, "Error: ").passage(Tone::Plain, message.trim_end()).end();
    if let Some(hint) = hint {
        text.put(Tone::Command, "Hint: ").passage(Tone::Plain, hint.trim_end()).end();
    }
    text
}

pub fn warning(message: &str) -> Text {
    let mut text = Text::default();
    text.put(Tone::Warn, "Warning: ").passage(Tone::Plain, &aimed(message.trim_end())).end();
    text
}

/// Commands to type next, each with what it does. What follows a command is a shell comment, so a line can be pasted.
pub fn commands(list: impl IntoIterator<Item = (String, impl AsRef<str>)>) -> Text {
    let row = |(words, does): (String, _)| {
        let does: &str = AsRef::as_ref(&does);
        vec![(Tone::Command, target::command(&words)), (Tone::Dim, format!("# {does}"))]
    };
    let mut text = Text::default();
    text.table("  ", &list.into_iter().map(row).collect::<Vec<_>>());
    text
}

/// One word for a shell. It may hold a file's name, and so anything.
pub fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "-_.:/".contains(c)) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn duration(ms: u64) -> String {
    match ms / 1000 {
        0..10 => format!("{}.{}s", ms / 1000, ms % 1000 / 100),
        s @ 10..60 => format!("{s}s"),
        s @ 60..3600 => format!("{}m {}s", s / 60, s % 60),
        s @ 3600..86_400 => format!("{}h {}m", s / 3600, s % 3600 / 60),
        s => format!("{}d {}h", s / 86_400, s % 86_400 / 3600),
    }
}

pub fn usage(usage: Usage) -> String {
    let tokens = (usage.input_tokens > 0 || usage.output_tokens > 0)
        .then(|| format!("{} tokens in, {} out", usage.input_tokens, usage.output_tokens));
    tokens
        .into_iter()
        .chain(usage.usd.map(|usd| format!("${usd:.2}")))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Follows a status, for work that our sandbox does not wholly hold.
pub fn confinement(text: &mut Text, confinement: Confinement) {
    if confinement != Confinement::Confined {
        text.put(Tone::Warn, format!(" ({})", confinement.as_str().replace('-', " ")));
    }
}

/// A row for each delegate.
pub fn lanes(lanes: &[LaneView]) -> Text {
    let row = |lane: &LaneView| {
        let words =
            [lane.agent.clone(), lane.tier.to_string(), lane.status.to_string(), brief(&lane.task)];
        [(Tone::Strong, format!("↳ {}", lane.session))]
            .into_iter()
            .chain(words.map(|words| (Tone::Plain, words)))
            .collect()
    };
    let mut text = Text::default();
    text.table("  ", &lanes.iter().map(row).collect::<Vec<_>>());
    text
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The start of a text, short enough for a row.
pub fn brief(text: &str) -> String {
    const LONGEST: usize = 72;
    let text = text.trim();
    let line: String = text.lines().next().unwrap_or_default().chars().take(LONGEST).collect();
    if line.len() < text.len() { line + "…" } else { line }
}

/// A step's name, with its lane if it has one.
pub fn step_name(step: &str, lane: Option<&str>) -> String {
    lane.map_or_else(|| step.into(), |lane| format!("{step} [{}]", brief(lane)))
}
