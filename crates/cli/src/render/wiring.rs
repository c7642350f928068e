//! What `init` would change, file by file, and what to do after it.

use flowsmith_protocol::method::{ImportKind, WiringAction, WiringChange, WiringView};

use super::{commands, count, sharing};
use crate::ui::{Text, Tone};

pub fn plan(view: &WiringView, is_removal: bool) -> Text {
    let mut text = Text::of(Tone::Strong, view.root.display());
    if !is_removal {
        text.append(found(view));
    }
    text.end();
    if view.changes.is_empty() {
        let words = if is_removal {
            "Nothing of Flowsmith's is left to take out."
        } else {
            "The wiring is up to date."
        };
        text.put(Tone::Plain, words).end();
    }
    let (outside, inside): (Vec<_>, Vec<_>) =
        view.changes.iter().partition(|it| it.path.is_absolute());
    text.table("  ", &inside.chunk_by(|a, b| are_alike(a, b)).map(row).collect::<Vec<_>>());
    for change in outside {
        text.end().put(Tone::Warn, "Outside the project: ");
        text.put(Tone::Plain, format!("{} {}", change.action, place(change))).end();
        text.block("  ", Tone::Plain, &change.parts.join("\n"));
    }
    if let Some(learnings) = &view.learnings {
        text.end().append(sharing::imported(learnings, ImportKind::Moflo, !view.applied));
    }
    if !view.notes.is_empty() {
        text.end();
    }
    for note in &view.notes {
        text.put(Tone::Warn, "Note: ").put(Tone::Plain, note).end();
    }
    text
}

fn found(view: &WiringView) -> Text {
    let project = &view.project;
    let list =
        |all: &[String], none: &str| if all.is_empty() { none.into() } else { all.join(", ") };
    let agents: Vec<_> = view.agents.iter().map(|agent| agent.id.clone()).collect();
    let mut rows = vec![
        ("Languages", list(&project.languages, "none found")),
        ("Docs", count(project.docs as usize, "file")),
        ("Tests", count(project.tests as usize, "file")),
        (
            "Checks",
            list(&project.checks, "none found; name them under `checks` in .flowsmith/config.yaml"),
        ),
        ("Agents", list(&agents, "none")),
    ];
    rows.extend((!view.migrates.is_empty()).then(|| ("Replaces", list(&view.migrates, ""))));
    let row = |(name, value): (&str, String)| vec![(Tone::Dim, name.into()), (Tone::Plain, value)];
    let mut text = Text::default();
    text.table("  ", &rows.into_iter().map(row).collect::<Vec<_>>());
    text
}

/// The folder of skills that a file lies in, and its skill's name.
fn skill(change: &WiringChange) -> Option<(&str, &str)> {
    let (folder, rest) = change.path.to_str()?.split_once("/skills/")?;
    Some((folder, rest.split('/').next()?))
        .filter(|_| change.parts == ["skill"] && change.target.is_none())
}

/// Skills that get the same share a row.
fn are_alike(a: &WiringChange, b: &WiringChange) -> bool {
    a.action == b.action && skill(a).zip(skill(b)).is_some_and(|(a, b)| a.0 == b.0)
}

fn place(change: &WiringChange) -> String {
    let link = change.target.as_ref().map(|target| format!(" -> {}", target.display()));
    format!("{}{}", change.path.display(), link.unwrap_or_default())
}

fn row(changes: &[&WiringChange]) -> Vec<(Tone, String)> {
    let first = changes[0];
    let (place, what) = match skill(first) {
        Some((folder, _)) if changes.len() > 1 => {
            let mut names: Vec<_> = changes.iter().filter_map(|it| Some(skill(it)?.1)).collect();
            names.dedup();
            (format!("{folder}/skills/"), names.join(", "))
        }
        _ => (place(first), first.parts.join("; ")),
    };
    let tone = if first.action == WiringAction::Create { Tone::Good } else { Tone::Warn };
    vec![(tone, first.action.to_string()), (Tone::Plain, place), (Tone::Dim, what)]
}

pub fn done(view: &WiringView, is_removal: bool) -> Text {
    let mut text = Text::default();
    if view.changes.is_empty() {
        return text;
    }
    if is_removal {
        text.end()
            .put(Tone::Plain, "The wiring is taken back. What Flowsmith has learned here is kept.")
            .end();
        return text;
    }
    text.end().put(Tone::Good, "Wired. ");
    text.put(
        Tone::Plain,
        "The index is being built behind. Start a new session of your agent here.",
    )
    .end();
    text.append(commands([
        ("doctor".into(), "see that all of it works"),
        ("audit".into(), "find what makes this project hard for agents"),
        ("init --remove".into(), "take it all back"),
    ]));
    text
}
