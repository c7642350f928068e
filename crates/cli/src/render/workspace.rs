//! Workspaces, and the lists of what can be found in one: chats and workflows.

use std::collections::HashSet;

use flowsmith_protocol::{
    ChatMatch, HookInfo, Isolation, ProjectChanges, Timestamp, WorkspaceAction, WorkspaceView,
    method::{WorkflowView, WorkspaceChange},
};

use super::{brief, commands, count, duration, warning, work};
use crate::{
    target::aimed,
    ui::{Text, Tone},
};

pub fn list(all: &[WorkspaceView]) -> Text {
    let none = "No workspaces yet. `flowsmith workspace create` makes one.";
    rows_or(all.iter().map(row).collect(), none)
}

pub fn one(view: &WorkspaceView) -> Text {
    let mut text = Text::default();
    text.table("", &[row(view)]);
    let hook = |hook: &HookInfo| {
        let when = hook.stage.as_ref().map_or(hook.when.to_string(), |it| format!("after {it}"));
        vec![(Tone::Dim, "hook".into()), (Tone::Plain, hook.id.clone()), (Tone::Dim, when)]
    };
    text.table("  ", &view.hooks.iter().map(hook).collect::<Vec<_>>());
    for words in &view.warnings {
        text.append(warning(words));
    }
    let next = [
        (WorkspaceAction::Undo, "take back the last discard"),
        (WorkspaceAction::Restore, "bring it back"),
    ];
    let allowed = next.into_iter().filter(|(action, _)| view.actions.contains(action));
    text.append(commands(
        allowed.map(|(action, does)| (format!("workspace {action} {}", view.id), does)),
    ));
    text
}

/// A folder that is no repository has no changes to show or to land.
pub fn first_steps(WorkspaceView { id, actions, .. }: &WorkspaceView) -> Text {
    let can_merge = actions.contains(&WorkspaceAction::Merge);
    let offers = [
        (true, "chat --workspace", "work there with an agent"),
        (can_merge, "workspace diff", "see its changes"),
        (can_merge, "workspace merge", "check them, and land them"),
    ];
    commands(
        offers.iter().filter(|it| it.0).map(|(_, words, does)| (format!("{words} {id}"), does)),
    )
}

/// What `action` did. `before` and `after` are the changes around one that moves files.
pub fn done(
    action: &WorkspaceChange,
    WorkspaceView { id, .. }: &WorkspaceView,
    before: &[ProjectChanges],
    after: &[ProjectChanges],
) -> Text {
    let words = match action {
        WorkspaceChange::Rename { .. } => format!("Renamed {id}."),
        WorkspaceChange::Pin { pinned: true } => format!("Pinned {id}."),
        WorkspaceChange::Pin { pinned: false } => format!("Unpinned {id}."),
        WorkspaceChange::AddProject { folder } => format!("Added {} to {id}.", folder.display()),
        WorkspaceChange::AddHook { name } => format!("Copied the hook {name} into {id}."),
        WorkspaceChange::RemoveHook { name } => format!("Removed the hook {name} from {id}."),
        WorkspaceChange::Archive => format!("Archived {id}. Its work is kept."),
        WorkspaceChange::Restore => format!("Restored {id}."),
        WorkspaceChange::Update => return updated(before, after),
        WorkspaceChange::Discard { .. } => return moved("Discarded the changes", before, after),
        WorkspaceChange::Undo => return moved("Brought back the changes", after, before),
    };
    Text::of(Tone::Plain, words)
}

fn updated(before: &[ProjectChanges], after: &[ProjectChanges]) -> Text {
    let mut text = Text::default();
    for (before, after) in before.iter().zip(after).filter(|(it, _)| it.problem.is_none()) {
        let commits = |number: u64| count(number as usize, "commit");
        let words = match (before.behind, after.behind) {
            (0, 0) => "had all of its base already".into(),
            (behind, 0) => format!("took {} from its base", commits(behind)),
            (_, behind) => format!("is still {} behind its base", commits(behind)),
        };
        text.put(Tone::Plain, format!("{} {words}.", after.project)).end();
    }
    text
}

/// Names the changes that are in `more` and not in `fewer`.
fn moved(verb: &str, more: &[ProjectChanges], fewer: &[ProjectChanges]) -> Text {
    let mut text = Text::default();
    for (more, fewer) in more.iter().zip(fewer).filter(|(_, it)| it.problem.is_none()) {
        let same: HashSet<_> =
            fewer.files.iter().map(|it| (&it.change.path, &it.version)).collect();
        let files = more.files.iter().filter(|it| !same.contains(&(&it.change.path, &it.version)));
        let total = files.clone().count().max(more.file_count.saturating_sub(fewer.file_count));
        if total > 0 {
            text.put(
                Tone::Plain,
                format!("{verb} to {} of {}:", count(total, "file"), more.project),
            );
            work::list(text.end(), files.map(|it| work::file(&it.change)), total);
        }
    }
    if text.is_empty() { Text::of(Tone::Plain, format!("{verb}.")) } else { text }
}

/// Every changed file that is listed.
pub fn changes(all: &[ProjectChanges]) -> Text {
    let mut text = Text::default();
    for it in all.iter().filter(|it| it.problem.is_none()) {
        text.put(Tone::Strong, &it.project)
            .put(Tone::Plain, format!(": {}", work::size(it.file_count, it.added, it.removed)));
        if it.behind > 0 {
            text.put(
                Tone::Warn,
                format!("; {} behind its base", count(it.behind as usize, "commit")),
            );
        }
        text.end().table("    ", &Vec::from_iter(it.files.iter().map(|it| work::file(&it.change))));
    }
    text.append(left_out(all));
    text
}

pub fn left_out(all: &[ProjectChanges]) -> Text {
    let mut text = Text::default();
    for it in all.iter().filter(|it| !it.left_out.is_empty()) {
        text.put(Tone::Plain, format!("Left out of a merge of {}", it.project)).end();
        let rows = it.left_out.iter().map(|path| vec![(Tone::Dim, path.clone())]);
        work::list(&mut text, rows, it.left_out.len());
    }
    text
}

fn row(view: &WorkspaceView) -> Vec<(Tone, String)> {
    let marks = [
        (view.pinned, "pinned"),
        (view.archived, "archived"),
        (view.preparing, "preparing"),
        (view.isolation == Isolation::None, "in place"),
        (view.projects.iter().any(|project| project.missing), "folder missing"),
    ];
    let marks: Vec<_> = marks.iter().filter(|(holds, _)| *holds).map(|(_, word)| *word).collect();
    let projects: Vec<_> = view.projects.iter().map(|project| project.name.as_str()).collect();
    vec![
        (Tone::Strong, view.id.to_string()),
        (Tone::Plain, brief(&view.name)),
        (Tone::Plain, projects.join(", ")),
        (Tone::Dim, view.folder.display().to_string()),
        (Tone::Warn, marks.join(", ")),
    ]
}

pub fn chats(all: &[ChatMatch], now: Timestamp) -> Text {
    let row = |ChatMatch { chat, excerpt, .. }: &ChatMatch| {
        vec![
            (Tone::Strong, chat.id.to_string()),
            (Tone::Plain, if chat.archived { "archived".into() } else { chat.status.to_string() }),
            (Tone::Plain, chat.agent.clone()),
            (Tone::Dim, format!("{} ago", duration(now.saturating_sub(chat.updated_at)))),
            (Tone::Plain, brief(&chat.title)),
            (Tone::Dim, excerpt.split_whitespace().collect::<Vec<_>>().join(" ")),
        ]
    };
    rows_or(all.iter().map(row).collect(), "No chat was found.")
}

pub fn workflows(all: &[WorkflowView]) -> Text {
    let row = |workflow: &WorkflowView| {
        vec![
            (Tone::Strong, workflow.name.clone()),
            (Tone::Dim, workflow.source.to_string()),
            match &workflow.problem {
                Some(problem) => (Tone::Bad, format!("invalid: {}", brief(problem))),
                None => (Tone::Plain, brief(workflow.description.as_deref().unwrap_or_default())),
            },
            (Tone::Dim, super::workflow::flags(workflow)),
        ]
    };
    rows_or(all.iter().map(row).collect(), "No workflow was found.")
}

fn rows_or(rows: Vec<Vec<(Tone, String)>>, none: &str) -> Text {
    let mut text =
        if rows.is_empty() { Text::of(Tone::Plain, aimed(none)) } else { Text::default() };
    text.table("", &rows);
    text
}
