//! A plan for a project's CI and its settings on GitHub.

use flowsmith_github::{Change, FileChange, Settings, Workflow};
use serde_json::Value;

use crate::ui::{Text, Tone};

pub fn plan(workflow: Option<&Workflow>, settings: Option<&Settings>) -> Text {
    let mut text = Text::default();
    if let Some(Workflow { path, change, text: yaml, .. }) = workflow {
        let path = path.display();
        match change {
            FileChange::None => text.put(Tone::Plain, format!("{path} is up to date.")).end(),
            FileChange::Create => text.put(Tone::Strong, format!("Create {path}:")).end(),
            FileChange::Replace => text.put(Tone::Warn, format!("Replace {path} with:")).end(),
        };
        if *change != FileChange::None {
            text.block("  ", Tone::Plain, yaml).end();
        }
    }
    if let Some(Settings { repo, branch, checks, settings, protection, .. }) = settings {
        changes(&mut text, &format!("Settings of {repo}"), settings);
        if let Some(protection) = protection {
            changes(&mut text, &format!("Protection of {branch}"), protection);
            if checks.is_empty() {
                let words = "No check will be required. Run `flowsmith github ci` first, or name one with `--check`.";
                text.put(Tone::Warn, words).end();
            }
        }
    }
    text
}

fn changes(text: &mut Text, title: &str, changes: &[Change]) {
    if changes.is_empty() {
        text.put(Tone::Plain, format!("{title}: nothing to change.")).end();
        return;
    }
    let row = |it: &Change| {
        let label = match it.name {
            "delete_branch_on_merge" => "delete a branch once it is merged",
            "allow_update_branch" => "offer to update a branch",
            "required_status_checks" => "required checks",
            "required_pull_request_reviews" => "require a pull request",
            "required_approving_review_count" => "required approvals",
            name => &name.replace('_', " "),
        };
        vec![
            (Tone::Plain, label.into()),
            (Tone::Plain, format!("{} → {}", word(&it.from), word(&it.to))),
        ]
    };
    text.put(Tone::Strong, format!("{title}:"))
        .end()
        .table("  ", &changes.iter().map(row).collect::<Vec<_>>());
}

fn word(value: &Value) -> String {
    match value {
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) | Value::Null => "no".into(),
        Value::Array(all) if all.is_empty() => "none".into(),
        Value::Array(all) => all.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "),
        number => number.to_string(),
    }
}

pub fn done(workflow: Option<&Workflow>, settings: Option<&Settings>) -> Text {
    let wrote = workflow
        .map(|it| format!("Wrote {}. Commit and push it for CI to run.", it.path.display()));
    let changed = settings.map(|it| format!("Changed {} on GitHub.", it.repo));
    let mut text = Text::default();
    for line in wrote.into_iter().chain(changed) {
        text.put(Tone::Good, line).end();
    }
    text
}
