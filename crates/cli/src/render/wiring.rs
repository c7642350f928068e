//! What `init` would change, file by file, and what to do after it.

use std::{collections::BTreeMap, path::Path};

use flowsmith_protocol::method::{ImportKind, WiringAction, WiringChange, WiringView};

use super::{commands, count, sharing};
use crate::ui::{Text, Tone};

/// More skills than this are only counted.
const MOST_NAMES: usize = 4;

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
    for link in links(&inside) {
        text.put(Tone::Warn, "Through a link: ").put(Tone::Plain, link).end();
    }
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
    Some((folder, rest.split('/').next()?)).filter(|_| change.parts == ["skill"])
}

/// Skills that get the same share a row.
fn are_alike(a: &WiringChange, b: &WiringChange) -> bool {
    a.action == b.action && skill(a).zip(skill(b)).is_some_and(|(a, b)| a.0 == b.0)
}

fn place(change: &WiringChange) -> String {
    let link = change.target.as_ref().map(|target| format!(" -> {}", target.display()));
    format!("{}{}", change.path.display(), link.unwrap_or_default())
}

/// Where the links lead. Files that are reached through one folder share a line.
fn links(changes: &[&WiringChange]) -> Vec<String> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for change in changes {
        let Some(target) = &change.target else { continue };
        let folders = change.path.ancestors().zip(target.ancestors());
        let mut folders = folders.take_while(|(from, _)| *from != Path::new(""));
        let parting = folders.find(|(from, to)| {
            from.file_name() != to.file_name() || from.components().count() == 1
        });
        all.entry(parting.unwrap_or((&change.path, target))).or_default().push(place(change));
    }
    all.into_iter()
        .map(|((from, to), mut files)| match files.len() {
            1 => files.remove(0),
            _ => format!("{} -> {}", from.display(), to.display()),
        })
        .collect()
}

fn row(changes: &[&WiringChange]) -> Vec<(Tone, String)> {
    let first = changes[0];
    let (place, what) = match skill(first) {
        Some((folder, _)) if changes.len() > 1 => {
            let mut names: Vec<_> = changes.iter().filter_map(|it| Some(skill(it)?.1)).collect();
            names.dedup();
            let is_long = names.len() > MOST_NAMES;
            let what = if is_long { count(names.len(), "skill") } else { names.join(", ") };
            (format!("{folder}/skills/"), what)
        }
        _ => (first.path.display().to_string(), first.parts.join("; ")),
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
        "The index is being built in the background. Start a new session of your agent here.",
    )
    .end();
    text.append(commands([
        ("doctor".into(), "see that all of it works"),
        ("audit".into(), "find what makes this project hard for agents"),
        ("init --remove".into(), "take it all back"),
    ]));
    text
}
