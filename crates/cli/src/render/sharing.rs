//! What an export did to its file, or an import to the learnings.

use std::path::PathBuf;

use flowsmith_protocol::method::{ExportKind, ImportKind, Transfer};

use crate::ui::{Text, Tone};

pub fn exported(done: &Transfer, kind: ExportKind) -> Text {
    let verb = match kind {
        ExportKind::Sync | ExportKind::Team => "Merged into",
        ExportKind::Backup => "Backed up to",
        ExportKind::Full => "Exported to",
    };
    let added =
        if matches!(kind, ExportKind::Sync | ExportKind::Team) { "added" } else { "written" };
    let mut text = transfer((verb, added), &done.paths, done);
    // A note says why a pull would not do.
    if kind == ExportKind::Team
        && done.added + done.updated + done.deleted > 0
        && done.notes.is_empty()
    {
        text.put(Tone::Plain, "Commit it, and your team has them after a pull.").end();
    }
    text
}

pub fn imported(done: &Transfer, kind: ImportKind, dry_run: bool) -> Text {
    let verb = match (kind == ImportKind::Restore, dry_run) {
        (true, true) => "Would restore",
        (true, false) => "Restored",
        (false, true) => "Would import",
        (false, false) => "Imported",
    };
    match &done.paths[..] {
        [_, before] if kind == ImportKind::Restore => {
            let mut text = transfer((verb, "added"), &done.paths[..1], done);
            text.put(Tone::Plain, format!("What was there is kept in {}.", before.display())).end();
            text
        }
        paths => transfer((verb, "added"), paths, done),
    }
}

fn transfer((verb, added): (&str, &str), paths: &[PathBuf], done: &Transfer) -> Text {
    let counts = [
        (done.added, added),
        (done.updated, "updated"),
        (done.deleted, "deleted"),
        (done.unchanged, "unchanged"),
        (done.skipped, "skipped"),
    ];
    let counts = counts.iter().filter(|(number, _)| *number > 0);
    let counts: Vec<_> = counts.map(|(number, word)| format!("{number} {word}")).collect();
    let counts = if counts.is_empty() { "no learnings".into() } else { counts.join(", ") };
    let paths: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let start = format!("{verb} {}", paths.join(", "));
    let mut text = Text::of(Tone::Plain, format!("{}: {counts}.", start.trim_end()));
    for note in &done.notes {
        text.block("  ", Tone::Plain, note);
    }
    text
}
