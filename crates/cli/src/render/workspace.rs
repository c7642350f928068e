//! Workspaces, and the lists of what can be found in one: chats and workflows.

use flowsmith_protocol::{
    ChatMatch, HookInfo, Isolation, Timestamp, WorkspaceAction, WorkspaceView, method::WorkflowView,
};

use super::{brief, commands, duration, warning};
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
