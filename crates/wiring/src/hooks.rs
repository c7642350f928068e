//! Our hooks in a file of Claude Code's or Codex's, which have the same shape.

use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use crate::{
    Edited,
    json::{self, value_of},
    site::Program,
};

/// Each event with its timeout in seconds for Claude Code and for Codex. Codex gives SessionEnd 3 at most.
const EVENTS: [(&str, u64, Option<u64>); 10] = [
    ("SessionStart", 5, Some(5)),
    ("UserPromptSubmit", 5, Some(5)),
    ("PreToolUse", 20, Some(20)),
    ("PostToolUse", 5, Some(5)),
    ("PostToolUseFailure", 5, None),
    ("SubagentStart", 5, Some(5)),
    ("PreCompact", 5, Some(5)),
    ("Notification", 5, None),
    ("Stop", 20, Some(20)),
    ("SessionEnd", 5, Some(3)),
];

/// One handler of an event.
#[derive(Clone, Debug)]
pub(crate) struct Hook {
    pub(crate) event: String,
    /// Of its group in the event, and of itself in the group.
    pub(crate) place: (usize, usize),
    pub(crate) matcher: Value,
    pub(crate) handler: Value,
}

impl Hook {
    pub(crate) fn command(&self) -> &str {
        self.handler["command"].as_str().unwrap_or_default()
    }

    /// The Flowsmith that it starts, if it is ours.
    pub(crate) fn program(&self, program: &Program, agent: &str) -> Option<String> {
        program.in_command(self.command(), &["hook", agent])
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (&self.event, &self.matcher, &self.handler)
            == (&other.event, &other.matcher, &other.handler)
    }
}

pub(crate) fn all(file: &Value) -> Vec<Hook> {
    let each = |list: &Value| list.as_array().cloned().into_iter().flatten().enumerate();
    let mut hooks = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        for (first, group) in each(groups) {
            hooks.extend(each(&group["hooks"]).map(|(second, handler)| Hook {
                event: event.clone(),
                place: (first, second),
                matcher: group["matcher"].clone(),
                handler,
            }));
        }
    }
    hooks
}

fn node(top: &CstObject, hook: &Hook) -> Option<(CstNode, CstNode)> {
    let groups = top.object_value("hooks")?.array_value(&hook.event)?.elements();
    let group = groups.into_iter().nth(hook.place.0)?;
    let handler =
        group.as_object()?.array_value("hooks")?.elements().into_iter().nth(hook.place.1)?;
    (value_of(&handler) == hook.handler).then_some((group, handler))
}

fn in_file(top: &CstObject) -> Vec<Hook> {
    all(&top.to_serde_value().unwrap_or_default())
}

/// Takes out the hooks that `picks`, and what that leaves empty unless `original` had it. Tells how many.
pub(crate) fn remove(top: &CstObject, original: &Value, picks: impl Fn(&Hook) -> bool) -> usize {
    let mut count = 0;
    for hook in in_file(top).iter().rev().filter(|hook| picks(hook)) {
        let Some((group, handler)) = node(top, hook) else { continue };
        count += 1;
        handler.remove();
        if value_of(&group)["hooks"] == json!([]) {
            group.remove();
        }
        top.object_value("hooks").inspect(|it| json::prune(it, &hook.event, &original["hooks"]));
    }
    if count > 0 {
        json::prune(top, "hooks", original);
    }
    count
}

/// Adds a hook as a group of its own, after the others: Codex trusts a hook by its place.
pub(crate) fn add(top: &CstObject, event: &str, matcher: &Value, handler: &Value) -> Edited<()> {
    let mut group = json!({"hooks": [handler]});
    if !matcher.is_null() {
        group["matcher"] = matcher.clone();
    }
    json::list(&json::object(top, "hooks")?, event)?.append(json::input(&group));
    Ok(())
}

/// Leaves exactly one hook of ours for each event, for all tools. Whether that changed anything.
pub(crate) fn wire(top: &CstObject, program: &Program, agent: &str) -> Edited<bool> {
    let wanted = EVENTS.iter().filter_map(|&(event, claude, codex)| {
        Some((event, if agent == "codex" { codex? } else { claude }))
    });
    let command = format!("{} hook {agent}", program.quoted);
    let is_ours = |hook: &Hook| hook.program(program, agent).is_some();
    let first = |hooks: &[Hook], event: &str| {
        let is_for_all = |hook: &Hook| matches!(hook.matcher.as_str(), None | Some("" | "*"));
        hooks.iter().find(|it| it.event == event && is_ours(it) && is_for_all(it)).cloned()
    };
    let before = in_file(top);
    let is_spare = |hook: &Hook| {
        let is_kept = first(&before, &hook.event).is_some_and(|it| it.place == hook.place);
        is_ours(hook) && !(is_kept && wanted.clone().any(|(event, _)| event == hook.event))
    };
    let mut changed = remove(top, &json!({"hooks": {}}), is_spare) > 0;
    let hooks = in_file(top);
    for (event, timeout) in wanted.clone() {
        json::list(&json::object(top, "hooks")?, event)?;
        let there = first(&hooks, event).and_then(|hook| node(top, &hook)?.1.as_object());
        let handler = json!({"type": "command", "command": command, "timeout": timeout});
        match there {
            Some(there) => {
                for key in ["type", "command", "timeout"] {
                    changed |= json::set(&there, key, &handler[key])?;
                }
            }
            None => {
                add(top, event, &Value::Null, &handler)?;
                changed = true;
            }
        }
    }
    Ok(changed)
}
