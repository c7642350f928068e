//! A run's work: what changed, and what the checks say about it.

use flowsmith_protocol::{
    ChangeKind, Changes, CheckStatus, EvidenceView, FileChange, ProjectView, RunView, Verification,
    WorkState,
};

use super::{brief, count, duration};
use crate::ui::{Text, Tone, uncoloured};

const LISTED_FILES: usize = 30;
const OUTPUT_LINES: usize = 30;

/// False for a run in place that has changed and checked nothing, as most spells do.
pub fn has_any(run: &RunView) -> bool {
    let has_work = |project: &ProjectView| {
        project.changes.as_ref().is_some_and(|it| *it != Changes::default())
            || !project.evidence.is_empty()
            || project.landed.is_some()
            || project.pull_request.is_some()
    };
    run.verification != Verification::Unverified
        || run.work != WorkState::Open
        || !run.worktrees.is_empty()
        || run.projects.iter().any(has_work)
}

pub fn projects(run: &RunView) -> Text {
    let mut text = Text::default();
    if !has_any(run) {
        return undone(run);
    }
    for project in run.projects.iter().filter(|it| !super::race::has_lost(run, &it.name)) {
        let worktree =
            run.worktrees.iter().find(|tree| tree.project == project.name && tree.present);
        if project.changes.is_none()
            && project.evidence.is_empty()
            && project.landed.is_none()
            && project.pull_request.is_none()
            && worktree.is_none()
        {
            continue;
        }
        text.put(Tone::Strong, &project.name);
        let base = project.base.as_deref().unwrap_or("its base");
        if let Some(commit) = &project.landed {
            let short: String = commit.chars().take(12).collect();
            text.put(Tone::Good, format!(": merged into {base} as {short}"));
            if project.unmerged {
                text.put(Tone::Warn, "; changed since, and not merged:");
            }
        } else if let Some(address) = &project.pull_request {
            text.put(Tone::Good, format!(": pull request into {base} at {address}"));
        } else if let Some(tree) = worktree {
            text.put(
                Tone::Dim,
                format!(": {} from {base}, in {}", tree.branch, tree.path.display()),
            );
        }
        text.end();
        // The early stages change nothing, nor does a check in place, and they need not say so.
        let should_change = run.stages.is_empty() && !run.worktrees.is_empty();
        let is_news = |changes: &&Changes| should_change || **changes != Changes::default();
        if let Some(changes) = project.changes.as_ref().filter(is_news) {
            self::changes(&mut text, changes);
        }
        for check in &project.evidence {
            evidence(&mut text, check);
        }
    }
    text.append(undone(run));
    text
}

/// The checks that fail, under their projects' names.
pub fn failing(run: &RunView) -> Text {
    let mut text = Text::default();
    for project in &run.projects {
        for check in project.evidence.iter().filter(|check| check.status == CheckStatus::Failed) {
            evidence(text.put(Tone::Strong, &project.name), check);
        }
    }
    text
}

pub fn undone(run: &RunView) -> Text {
    let mut text = Text::default();
    for project in &run.projects {
        if let Some(how) = &project.undone {
            text.put(Tone::Strong, &project.name)
                .put(Tone::Plain, format!(": the merge is taken back: {how}"))
                .end();
        }
    }
    text
}

pub fn verification_tone(verification: Verification) -> Tone {
    match verification {
        Verification::Verified => Tone::Good,
        Verification::Failed => Tone::Bad,
        Verification::Stale | Verification::Unverified => Tone::Warn,
    }
}

pub fn verdict(verification: Verification) -> Text {
    let words = match verification {
        Verification::Verified => "Verified: every check passed on exactly these files.",
        Verification::Failed => "Failed: a check does not pass on these files.",
        Verification::Stale => "Stale: the files have changed since the checks ran.",
        Verification::Unverified => "Unverified: no check vouches for this work.",
    };
    Text::of(verification_tone(verification), words)
}

pub fn size(files: usize, added: u64, removed: u64) -> String {
    format!("{} changed, +{added} -{removed}", count(files, "file"))
}

fn changes(text: &mut Text, changes: &Changes) {
    let Changes { file_count, added, removed, files, tests, left_out } = changes;
    text.put(Tone::Plain, format!("  {}", size(*file_count, *added, *removed))).end();
    list(text, files.iter().map(file), *file_count);
    if !tests.is_empty() {
        text.put(
            Tone::Warn,
            format!("  ! {} edited or deleted", count(tests.len(), "existing test file")),
        )
        .end();
        list(text, tests.iter().map(file), tests.len());
    }
    if !left_out.is_empty() {
        text.put(Tone::Plain, "  Left out of the merge").end();
        list(text, left_out.iter().map(|path| vec![(Tone::Dim, path.clone())]), left_out.len());
    }
}

pub fn list(text: &mut Text, rows: impl Iterator<Item = Vec<(Tone, String)>>, total: usize) {
    let rows: Vec<_> = rows.take(LISTED_FILES).collect();
    text.table("    ", &rows);
    if total > rows.len() {
        text.put(Tone::Dim, format!("    and {} more", total - rows.len())).end();
    }
}

pub fn file(file: &FileChange) -> Vec<(Tone, String)> {
    let (tone, kind) = match file.kind {
        ChangeKind::Added => (Tone::Good, "A"),
        ChangeKind::Modified => (Tone::Warn, "M"),
        ChangeKind::Deleted => (Tone::Bad, "D"),
        ChangeKind::Renamed => (Tone::Warn, "R"),
    };
    let path = file
        .from
        .as_ref()
        .map_or_else(|| file.path.clone(), |from| format!("{from} -> {}", file.path));
    let lines = file.added.zip(file.removed).map(|(added, removed)| format!("+{added} -{removed}"));
    vec![(tone, kind.into()), (Tone::Plain, path), (Tone::Dim, lines.unwrap_or("binary".into()))]
}

fn evidence(text: &mut Text, check: &EvidenceView) {
    let (tone, mark) = match check.status {
        CheckStatus::Passed => (Tone::Good, '✓'),
        CheckStatus::Failed => (Tone::Bad, '✗'),
        CheckStatus::Stale | CheckStatus::Pending => (Tone::Warn, '·'),
    };
    text.put(tone, format!("  {mark} ")).put(Tone::Plain, brief(&check.command));
    text.put(tone, format!("  {}", check.status));
    if let Some(ms) = check.duration_ms {
        text.put(Tone::Dim, format!("  {}", duration(ms)));
    }
    if let Some(code) = check.exit_code.filter(|&code| code != 0) {
        text.put(Tone::Dim, format!("  exit code {code}"));
    }
    text.end();
    if check.status != CheckStatus::Failed {
        return;
    }
    let output = uncoloured(check.output.as_deref().unwrap_or_default());
    let lines: Vec<_> = output.trim_end().lines().collect();
    text.block(
        "    │ ",
        Tone::Plain,
        &lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n"),
    );
    if let Some(fails) = check.fails_on_base {
        let words =
            if fails { "The base fails this check too." } else { "The base passes this check." };
        text.put(Tone::Warn, format!("    {words}")).end();
    }
}
