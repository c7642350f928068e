//! How an index is doing: its report, its progress bars, and what a search had to do without.

use flowsmith_protocol::{IndexView, ModelState, SkipReason, VectorProgress};
use indicatif::DecimalBytes;

use super::{count, warning};
use crate::{
    target::aimed,
    ui::{Text, Tone},
};

/// More binary or generated files than this are counted, after the first few.
const NAMED: usize = 5;
const BAR: u64 = 24;

pub fn report(view: Option<&IndexView>) -> Text {
    let Some(view) = view else {
        return Text::of(
            Tone::Plain,
            aimed("This folder has no index. `flowsmith index` makes one."),
        );
    };
    let files = format!("{} (tests: {}, docs: {})", view.files, view.tests, view.docs);
    let mut rows = vec![("Files", files)];
    if view.pending > 0 {
        rows.push(("To read", count(view.pending as usize, "file")));
    }
    rows.extend([
        ("Symbols", view.symbols.to_string()),
        ("Vectors", vectors(&view.vectors)),
        ("On disk", DecimalBytes(view.bytes).to_string()),
    ]);
    let row = |(name, value): (&str, _)| vec![(Tone::Dim, name.into()), (Tone::Plain, value)];
    let mut text = Text::of(Tone::Strong, view.folder.display());
    text.table("  ", &rows.into_iter().map(row).collect::<Vec<_>>()).append(skipped(view));
    text
}

fn vectors(vectors: &VectorProgress) -> String {
    let state = match vectors.model.state {
        _ if vectors.done >= vectors.total => "",
        ModelState::Ready | ModelState::Absent => "; the rest are made in the background",
        ModelState::Downloading => "; the model is downloading",
        ModelState::Off => "; they are turned off",
        ModelState::Failed => "; there is no model",
    };
    format!("{} of {}{state}", vectors.done, count(vectors.total as usize, "passage"))
}

fn skipped(view: &IndexView) -> Text {
    let mut text = Text::default();
    if view.skipped_count == 0 {
        return text;
    }
    let mut rows = Vec::new();
    for (reason, words, most) in [
        (SkipReason::NotUtf8, "not UTF-8", usize::MAX),
        (SkipReason::Unreadable, "unreadable", usize::MAX),
        (SkipReason::TooLarge, "too large", usize::MAX),
        (SkipReason::Secret, "secret", usize::MAX),
        (SkipReason::Generated, "generated", NAMED),
        (SkipReason::Binary, "binary", NAMED),
    ] {
        let files: Vec<_> = view.skipped.iter().filter(|file| file.reason == reason).collect();
        let row = |tone, name| vec![(Tone::Dim, words.to_owned()), (tone, name)];
        rows.extend(files.iter().take(most).map(|file| row(Tone::Plain, file.path.clone())));
        if files.len() > most {
            rows.push(row(Tone::Dim, format!("… and {} more", files.len() - most)));
        }
    }
    let files = count(view.skipped_count as usize, "file");
    text.end().put(Tone::Strong, format!("Left out: {files}")).end().table("  ", &rows);
    let unlisted = view.skipped_count.saturating_sub(view.skipped.len() as u64);
    if unlisted > 0 {
        text.put(Tone::Dim, format!("  … and {}", count(unlisted as usize, "other"))).end();
    }
    text
}

/// For standard error, beside the report.
pub fn warnings(view: &IndexView) -> Text {
    let mut text = Text::default();
    for words in &view.warnings {
        text.append(warning(words));
    }
    if matches!(view.vectors.model.state, ModelState::Off | ModelState::Failed) {
        text.append(shortfall(&view.vectors));
    }
    text
}

/// One line if a search lacks vectors, else nothing.
pub fn shortfall(vectors: &VectorProgress) -> Text {
    let VectorProgress { model, done, total } = vectors;
    let words = match model.state {
        _ if *total == 0 => return Text::default(),
        ModelState::Off => "Search goes by keywords alone: `memory.vectors` is off.".into(),
        ModelState::Failed => {
            let problem = model.problem.as_deref().unwrap_or("the model cannot be had");
            format!("Search goes by keywords alone: {}", problem.replace('\n', " "))
        }
        ModelState::Downloading => {
            "Search goes by keywords alone while the model downloads.".into()
        }
        ModelState::Ready | ModelState::Absent if done >= total => return Text::default(),
        ModelState::Ready | ModelState::Absent => aimed(format!(
            "Vectors are {}% done, so the rest goes by keywords; `flowsmith index --wait` waits for them.",
            done * 100 / total
        )),
    };
    Text::of(Tone::Dim, words)
}

pub fn reading_bar(done: u64, total: u64) -> Text {
    if total == 0 {
        return Text::of(Tone::Dim, "Looking for files…");
    }
    bar("Reading files", done, total, &format!("{done} of {total}"))
}

pub fn vectors_bar(vectors: &VectorProgress) -> Text {
    let VectorProgress { model, done, total } = vectors;
    if model.state == ModelState::Downloading {
        let amount = format!("{} of {}", DecimalBytes(model.received), DecimalBytes(model.size));
        return bar("Downloading the model", model.received, model.size, &amount);
    }
    bar("Making vectors", *done, *total, &format!("{done} of {total}"))
}

fn bar(title: &str, done: u64, total: u64, amount: &str) -> Text {
    let full = (done.min(total) * BAR).checked_div(total).unwrap_or(0);
    let mut text = Text::default();
    text.put(Tone::Plain, format!("{title} ")).put(Tone::Good, "█".repeat(full as usize));
    text.put(Tone::Dim, "░".repeat((BAR - full) as usize)).put(Tone::Plain, format!(" {amount}"));
    text.end();
    text
}
