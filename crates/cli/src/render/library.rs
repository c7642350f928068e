//! The entries of the libraries, and what is wrong with them.

use std::path::Path;

use flowsmith_protocol::method::{LibraryEntry, LibraryProblem, WorkflowSource};

use super::{brief, warning};
use crate::{
    target::aimed,
    ui::{Text, Tone},
};

const SOUND: &str = "No problem was found.";

pub fn list(all: &[LibraryEntry]) -> Text {
    let row = |entry: &LibraryEntry| {
        let about = entry.description.as_ref().or(entry.title.as_ref());
        let about = entry.when.map(|when| when.to_string()).into_iter().chain(about.cloned());
        vec![
            (Tone::Dim, entry.kind.to_string()),
            (Tone::Strong, entry.name.clone()),
            (Tone::Dim, entry.source.to_string()),
            match (&entry.problem, entry.warnings.first()) {
                (Some(_), _) => (Tone::Bad, aimed("invalid: `flowsmith library check` says why")),
                (None, Some(warning)) => (Tone::Warn, brief(warning)),
                (None, None) => (Tone::Plain, brief(&about.collect::<Vec<_>>().join(": "))),
            },
        ]
    };
    let mut text = Text::default();
    text.table("", &all.iter().map(row).collect::<Vec<_>>());
    text
}

pub fn file(yaml: &str) -> Text {
    let mut text = Text::default();
    text.block("", Tone::Plain, yaml.trim_start_matches('\u{feff}'));
    text
}

pub fn saved(entry: &LibraryEntry) -> Text {
    let mut text = Text::default();
    if let Some(path) = &entry.path {
        text.put(Tone::Plain, format!("The {} \"{}\" is ", entry.kind, entry.name));
        text.put(Tone::Strong, path.display()).end();
    }
    for words in &entry.warnings {
        text.append(warning(words));
    }
    text
}

pub fn removed(entry: &LibraryEntry, kept: &Path) -> Text {
    let LibraryEntry { kind, name, source, .. } = entry;
    let flag = if *source == WorkflowSource::Project { " --project" } else { "" };
    let mut text = Text::of(Tone::Plain, format!("Removed the {kind} \"{name}\"."));
    text.append(users(entry));
    text.put(Tone::Plain, "A copy is kept as ").put(Tone::Strong, kept.display()).end();
    text.put(
        Tone::Dim,
        aimed(format!("`flowsmith library new {kind} NAME{flag} --file COPY` brings it back.")),
    )
    .end();
    text
}

/// For a stage that no longer has its name.
pub fn users(stage: &LibraryEntry) -> Text {
    if stage.used_by.is_empty() {
        return Text::default();
    }
    warning(&format!(
        "These workflows still refer to \"{}\", and go on working: {}",
        stage.name,
        stage.used_by.join(", ")
    ))
}

pub fn problems(file: &Path, all: &[LibraryProblem]) -> Text {
    let mut text = if all.is_empty() { Text::of(Tone::Plain, SOUND) } else { Text::default() };
    for LibraryProblem { line, column, message } in all {
        text.put(Tone::Bad, format!("{}:{line}:{column}: ", file.display()));
        text.put(Tone::Plain, message).end();
    }
    text
}

pub fn faults(all: &[LibraryEntry]) -> Text {
    let mut text = if all.is_empty() { Text::of(Tone::Plain, SOUND) } else { Text::default() };
    for LibraryEntry { kind, name, source, problem, warnings, .. } in all {
        text.put(Tone::Strong, format!("{kind} {name}"))
            .put(Tone::Dim, format!(" ({source})"))
            .end();
        text.block("  ", Tone::Bad, problem.as_deref().unwrap_or_default());
        text.block("  ", Tone::Warn, &warnings.join("\n"));
    }
    text
}
