//! ACP's tool calls, and its requests to make them.

use flowsmith_protocol::{ToolCall, ToolKind, ToolStatus};
use serde_json::{Value, json};

use crate::{
    json::Lenient,
    request::{Decision, Request},
    text::{diff, run},
    turn::{Turn, call},
};

/// The call as it stands after `update`, which holds only the fields that changed.
pub(super) fn describe(update: &Value, turn: &Turn) -> ToolCall {
    let id = update["toolCallId"].text();
    let mut call = turn.open_tool(id).unwrap_or_else(|| call(id, ToolKind::Other, id.into()));
    if let Some(kind) = update["kind"].as_str() {
        call.kind = match kind {
            "read" => ToolKind::Read,
            "edit" | "delete" | "move" => ToolKind::Edit,
            "execute" => ToolKind::Shell,
            "search" => ToolKind::Search,
            "fetch" => ToolKind::Fetch,
            _ => ToolKind::Other,
        };
    }
    if let places @ [_, ..] = update["locations"].list() {
        call.paths = places.iter().map(|place| turn.path(place["path"].text())).collect();
    }
    let (content, raw) = (update["content"].list(), &update["rawInput"]);
    let diffs = content.iter().filter(|part| part["type"] == "diff");
    let diffs = diffs.map(|part| diff(part["oldText"].text(), part["newText"].text())).collect();
    let edit = diff(raw["oldString"].text(), raw.first_text(&["newString", "content"]));
    let inputs = [raw.first_text(&["command", "diff"]).into(), diffs, edit, raw.shown()];
    if let Some(input) = inputs.into_iter().find(|input: &String| !input.is_empty()) {
        call.input = input;
    }
    let title = update["title"].text();
    match call.kind {
        ToolKind::Shell if raw["command"].is_string() => call.title = run(&call.input),
        // Without `rawInput`, the title is all that is known of a command.
        ToolKind::Shell if call.input.is_empty() && !title.is_empty() => {
            call.title = run(title);
            call.input = title.into();
        }
        // The title of a finished command can be the model's description of it.
        ToolKind::Shell if call.title != id => {}
        ToolKind::Edit if !call.paths.is_empty() && update["kind"] == "edit" => {
            call.title = format!("Edit {}", call.paths.join(", "));
        }
        ToolKind::Edit if !call.paths.is_empty() && update["kind"].is_null() => {}
        _ if title.is_empty() => {}
        _ => call.title = title.into(),
    }
    call.status = match update["status"].text() {
        "completed" => ToolStatus::Done,
        "failed" => ToolStatus::Failed,
        // A running call repeats all its output in every update, so only the last is kept.
        _ => return call,
    };
    let texts = content.iter().filter_map(|part| part["content"]["text"].as_str());
    ToolCall { output: texts.collect::<Vec<_>>().join("\n"), ..call }
}

/// Takes `session/request_permission`.
pub(super) fn request(id: &Value, params: &Value, turn: &Turn) -> Request {
    let options = &params["options"];
    let can_remember = option(options, &["allow_always"]).is_some();
    Request::permission(id, options.clone(), describe(&params["toolCall"], turn), can_remember)
}

/// The result that answers a request. Option ids differ between agents; their kinds do not.
pub(super) fn answer(request: &Request, decision: Decision) -> Value {
    let kinds: &[&str] = match decision {
        Decision::Allow { remember: true } => &["allow_always"],
        Decision::Allow { remember: false } => &["allow_once", "allow_always"],
        Decision::Deny(_) | Decision::Answers(_) => &["reject_once"],
        Decision::Cancel => &[],
    };
    match option(&request.data, kinds) {
        Some(id) => json!({"outcome": {"outcome": "selected", "optionId": id}}),
        None => json!({"outcome": {"outcome": "cancelled"}}),
    }
}

fn option<'a>(options: &'a Value, kinds: &[&str]) -> Option<&'a Value> {
    let of_kind = |kind: &&str| options.list().iter().find(|option| option["kind"] == *kind);
    kinds.iter().find_map(of_kind).map(|option| &option["optionId"])
}
