//! A workflow's own flags.

use flowsmith_protocol::method::{WorkflowArg, WorkflowView};

use crate::ui::{Text, Tone};

/// More would not fit in a row of the list.
const LISTED: usize = 4;

/// As it is typed to change the default.
fn flag(arg: &WorkflowArg) -> String {
    let is_on = arg.kind == "boolean" && arg.default.as_deref() == Some("true");
    format!("--{}{}", if is_on { "no-" } else { "" }, arg.name.replace('_', "-"))
}

/// For a row of the list.
pub fn flags(workflow: &WorkflowView) -> String {
    if workflow.args.len() > LISTED {
        return format!("{} flags: run -w {} --help", workflow.args.len(), workflow.name);
    }
    workflow.args.iter().map(flag).collect::<Vec<_>>().join(" ")
}

pub fn help(workflow: &WorkflowView) -> Text {
    let mut text = Text::default();
    if let Some(description) = &workflow.description {
        text.block("", Tone::Plain, description).end();
    }
    let task = if workflow.needs_task { "TASK" } else { "[TASK]" };
    text.put(Tone::Strong, "Usage: ");
    text.put(
        Tone::Plain,
        crate::target::command(&format!("run {task} -w {} [FLAGS]", workflow.name)),
    )
    .end()
    .end();
    if workflow.args.is_empty() {
        text.put(Tone::Plain, "It has no flags of its own.").end();
    }
    text.table("  ", &workflow.args.iter().map(row).collect::<Vec<_>>()).end();
    text.put(Tone::Dim, "`flowsmith run --help` has the flags that every workflow takes.").end();
    text
}

fn row(arg: &WorkflowArg) -> Vec<(Tone, String)> {
    let (flag, about) = (flag(arg), arg.description.as_deref().unwrap_or_default().trim());
    let value = match &*arg.kind {
        "boolean" => "",
        "integer" | "number" => " N",
        "list" => " A,B",
        _ => " TEXT",
    };
    let about = match arg.default.as_deref() {
        None => format!("{about} [required]"),
        Some("true") if value.is_empty() && !about.is_empty() => format!("Turns off: {about}"),
        Some(default) if value.is_empty() || ["", "[]"].contains(&default) => about.into(),
        Some(default) => format!("{about} [default: {default}]"),
    };
    let typed = match crate::flags::is_own(&flag[2..]) {
        true => format!("--arg {}=VALUE", arg.name),
        false => flag + value,
    };
    vec![(Tone::Command, typed), (Tone::Plain, about.trim().into())]
}
