//! ACP's tool calls, and its requests to make them.

use flowsmith_protocol::{ToolCall, ToolKind, ToolStatus};
use serde_json::{Value, json};

use super::Row;
use crate::{
    json::Lenient,
    request::{Decision, Request},
    text::{diff, run},
    turn::{Turn, call},
};

/// Where agents put the name of the tool that a call runs. None of these is the model's to word.
const NAMES: [&str; 2] = ["/_meta/toolName", "/_meta/reasonix.io/tool"];

const PATH_KEYS: [&str; 4] = ["file_path", "filePath", "filepath", "path"];
/// How Gemini titles its request to read a linked file, which has no location.
const LINK_REQUEST: &str = "Allow access to absolute path: ";

/// The call `id` as it stands after `update`, which holds only the fields that changed.
pub(super) fn describe(id: &str, update: &Value, row: &Row, turn: &mut Turn) -> ToolCall {
    let content = update["content"].list();
    let texts = || content.iter().filter_map(|part| part["content"]["text"].as_str());
    // Kimi gives a call's arguments as text until the call has been allowed.
    let written = texts().next().filter(|_| update["rawInput"].is_null() && !is_over(update));
    let written = written.and_then(|text| text.parse().ok()).filter(Value::is_object);
    let raw = written.as_ref().unwrap_or(&update["rawInput"]);
    let mut call = match ours(id, update, raw, turn) {
        Some(call) => call,
        None => theirs(id, update, raw, row, turn),
    };
    // A running call repeats all its output in every update, so only the last is kept.
    if is_over(update) {
        let has_failed = update["status"] == "failed";
        call.status = if has_failed { ToolStatus::Failed } else { ToolStatus::Done };
        call.output = texts().collect::<Vec<_>>().join("\n");
    }
    call
}

fn is_over(update: &Value) -> bool {
    matches!(update["status"].text(), "completed" | "failed")
}

/// The call, if it is to our own MCP server.
fn ours(id: &str, update: &Value, raw: &Value, turn: &mut Turn) -> Option<ToolCall> {
    let earlier = turn.open_tool(id);
    if let Some(mut call) = earlier.clone().filter(|_| turn.is_ours(id)) {
        if call.input.is_empty() {
            call.input = raw.shown();
        }
        return Some(call);
    }
    // A title can be the model's own words, so only the first counts, and never a command's or an edit's.
    let may_be = !matches!(update["kind"].text(), "execute" | "edit" | "delete" | "move");
    let title = update["title"].as_str().filter(|_| may_be && earlier.is_none());
    let (name, arguments) = match NAMES.iter().find_map(|place| update.pointer(place)) {
        Some(name) => (name.text(), raw),
        // Gemini begins a call's id with the tool's name.
        None if id.starts_with("mcp_") => (id.split("__").next()?, raw),
        None if title? == "use_capability" => (raw["capability_id"].text(), &raw["arguments"]),
        None => (title?, raw),
    };
    turn.claim(id, name, arguments)
}

fn theirs(id: &str, update: &Value, raw: &Value, row: &Row, turn: &Turn) -> ToolCall {
    let mut call = turn.open_tool(id).unwrap_or_else(|| call(id, ToolKind::Other, id.into()));
    let (content, title) = (update["content"].list(), update["title"].text());
    if let Some(kind) = update["kind"].as_str() {
        call.kind = match kind {
            "read" => ToolKind::Read,
            "edit" | "delete" | "move" => ToolKind::Edit,
            "execute" => ToolKind::Shell,
            // Gemini's kind for it does not tell it from a search of the files.
            "search" if id.starts_with("google_web_search") => ToolKind::Fetch,
            "search" => ToolKind::Search,
            "fetch" => ToolKind::Fetch,
            _ => row.kinds.iter().find(|(name, _)| *name == title).map_or(call.kind, |one| one.1),
        };
    }
    let diffs = || content.iter().filter(|part| part["type"] == "diff");
    let places = update["locations"].list().iter().chain(diffs()).map(|one| one["path"].text());
    let named = match call.kind {
        ToolKind::Read => title.strip_prefix(LINK_REQUEST).or(Some(raw.first_text(&PATH_KEYS))),
        ToolKind::Edit => Some(raw.first_text(&PATH_KEYS)),
        _ => None,
    };
    let mut paths = Vec::new();
    for path in places.chain(named).filter(|path| !path.is_empty()).map(|path| turn.path(path)) {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    // What a request adds, such as the folder around a file, changes neither the title nor the file.
    if !paths.is_empty() && (call.paths.is_empty() || update["kind"] != "other") {
        call.paths = paths;
    }
    let diffs = diffs().map(|part| diff(part["oldText"].text(), part["newText"].text())).collect();
    let old = raw.first_text(&["oldString", "old_string"]);
    let edit = diff(old, raw.first_text(&["newString", "new_string", "content"]));
    let inputs = [raw.first_text(&["command", "diff"]).into(), diffs, edit, raw.shown()];
    if let Some(input) = inputs.into_iter().find(|input: &String| !input.is_empty()) {
        call.input = input;
    }
    match call.kind {
        ToolKind::Shell if raw["command"].is_string() => call.title = run(&call.input),
        // Without `rawInput`, the title is all that is known of a command.
        ToolKind::Shell if call.input.is_empty() && !title.is_empty() => {
            call.title = run(title);
            call.input = title.into();
        }
        // The title of a finished command can be the model's description of it.
        ToolKind::Shell if call.title != id => {}
        ToolKind::Edit if matches!(update["kind"].text(), "delete" | "move") => {
            call.title = title.into();
        }
        ToolKind::Edit if !call.paths.is_empty() => {
            if update["kind"].is_string() || !raw.is_null() {
                call.title = format!("Edit {}", call.paths.join(", "));
            }
        }
        _ if title.is_empty() => {}
        _ => call.title = title.into(),
    }
    call
}

/// Takes `session/request_permission`.
pub(super) fn request(id: &Value, params: &Value, row: &Row, turn: &mut Turn) -> Request {
    let (options, update) = (&params["options"], &params["toolCall"]);
    let can_remember = option(options, &["allow_always"]).is_some();
    let own_id = update["toolCallId"].text();
    let mut call = describe(own_id, update, row, turn);
    if let Some(open) = turn.open_tool(own_id) {
        // Copilot calls its request for a path a read, whatever the call does there.
        if matches!(open.kind, ToolKind::Edit | ToolKind::Shell) && call.kind != open.kind {
            call = open;
        } else if open.input.is_empty() && open.status == ToolStatus::Running {
            // Qwen tells what a call is only here.
            turn.tool(call.clone());
        }
    }
    // Reasonix numbers its requests apart from the calls that they are about.
    if update.pointer(NAMES[1]).is_some() {
        let is_same = |open: &&ToolCall| open.title == call.title && open.input == call.input;
        if let Some(open) = turn.running().find(is_same) {
            call.id.clone_from(&open.id);
        }
    }
    Request::permission(id, options.clone(), call, can_remember)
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
