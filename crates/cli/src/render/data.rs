//! The home folder's sizes, and what was cleaned, exported or imported.

use flowsmith_archive::Restored;
use flowsmith_protocol::method::{Cleaned, DataKind, DataPart, Exported};

use super::{count, shell_word, warning};
use crate::{
    target::{self, aimed},
    ui::{Text, Tone},
};

/// How many withheld files are named.
const NAMED: usize = 10;

fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

pub fn usage(parts: &[DataPart]) -> Text {
    let about = |kind| match kind {
        DataKind::Worktrees => "the work of runs and workspaces",
        DataKind::Kept => "what `undo` needs of removed worktrees",
        DataKind::Logs => "transcripts and commands' output",
        DataKind::History => "runs, sessions, gates and schedules",
        DataKind::Learnings => "memory, its backups and routing",
        DataKind::Attachments => "what agents saved or were given",
        DataKind::Caches => "indexes, the model and downloads, which are made again",
        DataKind::Other => "settings, the library and the rest",
    };
    let row = |name: String, bytes, about: &str| {
        vec![
            (Tone::Plain, name),
            (Tone::Plain, format!("{:>9}", size(bytes))),
            (Tone::Dim, about.into()),
        ]
    };
    let mut rows =
        Vec::from_iter(parts.iter().map(|it| row(it.kind.to_string(), it.bytes, about(it.kind))));
    rows.push(row("total".into(), parts.iter().map(|it| it.bytes).sum(), ""));
    let mut text = Text::default();
    text.table("", &rows);
    text
}

pub fn usage_after(parts: &[DataPart]) -> Text {
    let mut text = Text::default();
    text.end().put(Tone::Plain, "The home folder now holds:").end().append(usage(parts));
    text
}

pub fn cleaned(runs: &[Cleaned], dry_run: bool) -> Text {
    let mut text = Text::default();
    if runs.is_empty() {
        text.put(Tone::Plain, "Nothing is old enough to clean.").end();
    }
    for Cleaned { run, paths, kept, bytes, log_bytes } in runs {
        let bytes = size(*bytes);
        let words = match kept {
            _ if paths.is_empty() => None,
            Some(reason) => Some(format!("{run}: kept: {reason}")),
            None if dry_run => Some(format!("{run}: would remove {bytes}")),
            None => Some(aimed(format!(
                "{run}: removed {bytes} (`flowsmith undo {run}` brings it back)"
            ))),
        };
        text.block("", Tone::Plain, &words.unwrap_or_default());
        for path in paths {
            text.put(Tone::Dim, format!("  {}", path.display())).end();
        }
        if *log_bytes > 0 {
            let verb = if dry_run { "would delete" } else { "deleted" };
            text.put(Tone::Plain, format!("{run}: {verb} {} of logs", size(*log_bytes))).end();
        }
    }
    text
}

fn amounts(records: u64, files: u64, worktrees: u64) -> String {
    let [records, files, worktrees] =
        [(records, "record"), (files, "file"), (worktrees, "worktree")]
            .map(|(number, noun)| count(number as usize, noun));
    format!("{records}, {files} and {worktrees}")
}

pub fn exported(it: &Exported) -> Text {
    let (all, path) = (amounts(it.records, it.files, it.worktrees), it.path.to_string_lossy());
    let there = target::host().map(|host| format!(" on {host}")).unwrap_or_default();
    let words = format!("Exported {all} to {path}{there} ({}).", size(it.bytes));
    let mut text = Text::of(Tone::Plain, words);
    let holds = match it.secrets {
        true => "Whoever has it can use your credentials and pairings.",
        false => "It holds your code, transcripts and settings as they are, so keep it private.",
    };
    text.put(if it.secrets { Tone::Warn } else { Tone::Dim }, holds).end();
    if !it.withheld.is_empty() {
        let words = format!(
            "Left out {}, which `--secrets` includes:",
            count(it.withheld.len(), "secret file")
        );
        text.put(Tone::Plain, words).end();
    }
    for path in it.withheld.iter().take(NAMED) {
        text.put(Tone::Dim, format!("  {}", path.display())).end();
    }
    for note in &it.notes {
        text.append(warning(note));
    }
    text.put(Tone::Plain, "In a fresh home: ");
    text.put(Tone::Command, format!("flowsmith import --from {}", shell_word(&path))).end();
    text
}

pub fn restored(it: &Restored) -> Text {
    let all = amounts(it.records, it.files, it.worktrees);
    let mut text = Text::of(Tone::Plain, format!("Imported {all} into {}.", it.home.display()));
    if !it.secrets {
        text.put(
            Tone::Dim,
            "The export has no secrets: set any credentials, bots and pairings again.",
        )
        .end();
    }
    for note in &it.notes {
        text.append(warning(note));
    }
    text.append(super::commands([(
        "status".into(),
        "see your runs; unfinished ones and schedules go on",
    )]));
    text
}
