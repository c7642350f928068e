//! Claude Code's tool calls, and its requests to make them.

use flowsmith_protocol::{ToolCall, ToolKind, ToolStatus};
use serde_json::{Value, json};

use crate::{
    json::Lenient,
    request::{Decision, Question, Request},
    text::{diff, run},
    turn::{Turn, call},
};

pub(super) fn describe(id: &str, name: &str, input: &Value, turn: &mut Turn) -> ToolCall {
    if let Some(ours) = turn.claim(id, name, input) {
        return ours;
    }
    let path = turn.path(input.first_text(&["file_path", "notebook_path"]));
    let about = input.first_text(&["pattern", "url", "query", "description", "host", "skill"]);
    let (kind, title, shown) = match name {
        "Bash" => {
            let command = input["command"].text();
            // It is about the CLI's own sandbox, and lets nothing out of ours.
            let is_unconfined = input["dangerouslyDisableSandbox"] == true && !turn.is_walled;
            let note = if is_unconfined { " outside the sandbox" } else { "" };
            (ToolKind::Shell, run(command) + note, command.into())
        }
        "Read" => (ToolKind::Read, format!("Read {path}"), String::new()),
        "Write" => (ToolKind::Edit, format!("Write {path}"), diff("", input["content"].text())),
        "Edit" => {
            let change = diff(input["old_string"].text(), input["new_string"].text());
            (ToolKind::Edit, format!("Edit {path}"), change)
        }
        "NotebookEdit" => (ToolKind::Edit, format!("Edit {path}"), input.shown()),
        "Glob" | "Grep" => (ToolKind::Search, format!("Search for {about}"), input.shown()),
        "WebFetch" | "WebSearch" => (ToolKind::Fetch, format!("Look up {about}"), input.shown()),
        "Agent" | "Task" => (ToolKind::Agent, about.into(), input["prompt"].text().into()),
        _ => (ToolKind::Other, format!("{name} {about}"), input.shown()),
    };
    let paths = if path.is_empty() { Vec::new() } else { vec![path] };
    ToolCall { input: shown, paths, ..call(id, kind, title) }
}

/// Takes a `tool_result` block.
pub(super) fn finish(block: &Value, turn: &mut Turn) {
    let Some(call) = turn.open_tool(block["tool_use_id"].text()) else { return };
    let output = match &block["content"] {
        Value::String(text) => text.clone(),
        parts => parts.list().iter().map(|part| part["text"].text()).collect::<Vec<_>>().join("\n"),
    };
    let status = if block["is_error"] == true { ToolStatus::Failed } else { ToolStatus::Done };
    turn.tool(ToolCall { status, output, ..call });
}

/// Takes a `can_use_tool` request.
pub(super) fn request(id: &Value, request: &Value, turn: &mut Turn) -> Request {
    let (name, input) = (request["tool_name"].text(), &request["input"]);
    if name == "AskUserQuestion" {
        let questions = input["questions"].list().iter().map(Question::labelled).collect();
        return Request::questions(id, json!({"input": input}), questions);
    }
    // The CLI proposes to save some rules in a settings file, and to change mode. We keep the rules
    // for the session only, and leave the mode alone.
    let rules: Vec<Value> = (request["permission_suggestions"].list().iter())
        .filter(|rule| matches!(rule["type"].text(), "addRules" | "addDirectories"))
        .map(|rule| {
            let mut rule = rule.clone();
            rule["destination"] = "session".into();
            rule
        })
        .collect();
    let call = describe(request["tool_use_id"].text(), name, input, turn);
    let can_remember = !rules.is_empty();
    let is_users_rule =
        request["decision_reason_type"] == "rule" || request["matched_ask_rule"].is_object();
    let data = json!({"input": input, "rules": rules});
    Request { is_users_rule, ..Request::permission(id, data, call, can_remember) }
}

/// The body of our answer, if the CLI needs one.
pub(super) fn answer(request: &Request, decision: Decision) -> Option<Value> {
    let input = &request.data["input"];
    Some(match decision {
        Decision::Allow { remember: false } => json!({"behavior": "allow", "updatedInput": input}),
        Decision::Allow { remember: true } => {
            let rules = &request.data["rules"];
            json!({"behavior": "allow", "updatedInput": input, "updatedPermissions": rules})
        }
        Decision::Answers(answers) => {
            let questions = input["questions"].list().iter().map(|one| one["question"].text());
            let mut input = input.as_object().cloned().unwrap_or_default();
            input.insert("answers".into(), questions.zip(answers).collect());
            json!({"behavior": "allow", "updatedInput": input})
        }
        Decision::Deny(message) => json!({"behavior": "deny", "message": message}),
        // An interrupt makes the CLI withdraw its own requests.
        Decision::Cancel => return None,
    })
}
