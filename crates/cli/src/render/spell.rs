//! Spells, and what their steps may touch.

use flowsmith_protocol::{
    StepPermit,
    method::{SpellView, WorkflowArg},
};

use super::{brief, commands, plan::fact};
use crate::ui::{Text, Tone};

pub fn list(spells: &[SpellView]) -> Text {
    let row = |spell: &SpellView| {
        let short = spell.abbreviation.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        let notes = [
            (true, spell.source.as_str()),
            (spell.overrides, "overrides ours"),
            (spell.scheduled, "has a schedule"),
        ];
        let notes: Vec<_> = notes.into_iter().filter(|note| note.0).map(|note| note.1).collect();
        let about = match &spell.problem {
            Some(problem) => (Tone::Warn, brief(problem)),
            None => (Tone::Plain, brief(spell.description.as_deref().unwrap_or_default())),
        };
        vec![(Tone::Strong, brief(&spell.name) + &short), (Tone::Dim, notes.join(", ")), about]
    };
    let mut text = Text::default();
    text.table("", &spells.iter().map(row).collect::<Vec<_>>()).end();
    let next = [
        ("spell grimoire show NAME", "its arguments and permissions"),
        ("spell cast -n NAME", "run it"),
    ];
    text.append(commands(next.map(|(words, does)| (words.to_owned(), does))));
    text
}

pub fn details(spell: &SpellView) -> Text {
    let mut text = Text::default();
    fact(&mut text, "Spell", Tone::Strong, &spell.name);
    let file = spell.path.as_ref().map_or("built in".into(), |path| path.display().to_string());
    fact(&mut text, "File", Tone::Plain, &file);
    fact(&mut text, "About", Tone::Plain, spell.description.as_deref().unwrap_or_default());
    if !spell.args.is_empty() {
        text.end().put(Tone::Strong, "Arguments").end();
        text.table("  ", &spell.args.iter().map(argument).collect::<Vec<_>>());
    }
    text.append(permissions(&spell.permissions)).end();
    spell.warnings.iter().for_each(|it| _ = text.append(super::warning(it)));
    text.put(Tone::Good, "The spell is valid.").end();
    text
}

fn argument(arg: &WorkflowArg) -> Vec<(Tone, String)> {
    let kind = if arg.options.is_empty() { arg.kind.clone() } else { arg.options.join("|") };
    let default = match arg.default.as_deref() {
        None => "required".into(),
        Some("" | "[]") => "optional".into(),
        Some(default) => format!("default: {}", brief(default)),
    };
    let about = brief(arg.description.as_deref().unwrap_or_default());
    vec![
        (Tone::Command, format!("--arg {}=", arg.name)),
        (Tone::Dim, kind),
        (Tone::Dim, default),
        (Tone::Plain, about),
    ]
}

/// Steps that have the same share a row.
pub fn permissions(steps: &[StepPermit]) -> Text {
    const NAMED: usize = 3;
    let row = |same: &[StepPermit]| {
        let names: Vec<_> = same.iter().take(NAMED).map(|it| it.step.as_str()).collect();
        let more = if same.len() > NAMED {
            format!(" and {} more", same.len() - NAMED)
        } else {
            String::new()
        };
        let permit = &same[0].permit;
        let tone = if permit.is_wide() { Tone::Warn } else { Tone::Plain };
        vec![(Tone::Strong, names.join(", ") + &more), (tone, permit.to_string())]
    };
    let mut steps = steps.to_vec();
    let first: Vec<_> = steps.iter().map(|it| it.permit.clone()).collect();
    steps.sort_by_cached_key(|step| first.iter().position(|it| *it == step.permit));
    let mut text = Text::default();
    if !steps.is_empty() {
        text.end().put(Tone::Strong, "Permissions").end();
        text.table("  ", &steps.chunk_by(|a, b| a.permit == b.permit).map(row).collect::<Vec<_>>());
    }
    text
}
