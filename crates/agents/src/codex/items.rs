//! Codex's tool calls, and its requests to make them.

use flowsmith_protocol::{Grant, ToolCall, ToolKind, ToolStatus};
use serde_json::{Value, json};

use super::Mode;
use crate::{
    grant,
    json::Lenient,
    mcp::SERVER,
    request::{Decision, Question, Request},
    text::{diff, run},
    turn::{Turn, call},
};

const COMMAND: &str = "item/commandExecution/requestApproval";
const PATCH: &str = "item/fileChange/requestApproval";
const GRANT: &str = "item/permissions/requestApproval";
const QUESTIONS: &str = "item/tool/requestUserInput";
const MCP: &str = "mcpServer/elicitation/request";

/// The call that an item stands for, if it is one.
pub(super) fn describe(item: &Value, is_over: bool, turn: &mut Turn) -> Option<ToolCall> {
    let named = |kind, title| call(item["id"].text(), kind, title);
    let call = match item["type"].text() {
        "commandExecution" => ToolCall {
            input: item["command"].text().into(),
            output: item["aggregatedOutput"].text().into(),
            ..named(ToolKind::Shell, run(script(item)))
        },
        "fileChange" => {
            let changes = item["changes"].list();
            let mut paths: Vec<_> =
                changes.iter().map(|one| turn.path(one["path"].text())).collect();
            let input = changes.iter().zip(&paths).map(|(one, path)| patch(one, path)).collect();
            let moved = changes.iter().filter_map(|one| one["kind"]["move_path"].as_str());
            paths.extend(moved.map(|path| turn.path(path)));
            let call = named(ToolKind::Edit, format!("Edit {}", paths.join(", ")));
            ToolCall { input, paths, ..call }
        }
        "mcpToolCall" | "dynamicToolCall" => {
            let texts = item["result"]["content"].list().iter().map(|part| part["text"].text());
            let (server, tool) = (item["server"].text(), item["tool"].text());
            let name =
                if server == SERVER { format!("mcp__{server}__{tool}") } else { String::new() };
            let ours = turn.claim(item["id"].text(), &name, &item["arguments"]);
            // Its own tools for resources go by its own name.
            if ![SERVER, "codex"].contains(&server) {
                turn.note_users_server(item["id"].text());
            }
            ToolCall {
                input: item["arguments"].shown(),
                output: texts.chain([item["error"]["message"].text()]).collect(),
                ..ours.unwrap_or_else(|| named(ToolKind::Other, format!("{server} {tool}")))
            }
        }
        "webSearch" => named(ToolKind::Fetch, format!("Look up {}", item["query"].text())),
        "imageView" => named(ToolKind::Read, format!("Read {}", turn.path(item["path"].text()))),
        "collabAgentToolCall" => ToolCall {
            input: item["prompt"].text().into(),
            ..named(ToolKind::Agent, item["tool"].text().into())
        },
        _ => return None,
    };
    let status = match item["status"].text() {
        "declined" => ToolStatus::Denied,
        "failed" => ToolStatus::Failed,
        _ if is_over => ToolStatus::Done,
        _ => ToolStatus::Running,
    };
    Some(ToolCall { status, ..call })
}

/// A command without the shell that wraps it, where Codex has left it in one piece.
fn script(item: &Value) -> &str {
    match item["commandActions"].list() {
        [only] if only["type"] == "unknown" => only["command"].text(),
        _ => item["command"].text(),
    }
}

fn patch(change: &Value, path: &str) -> String {
    let text = change["diff"].text();
    let body = match change["kind"]["type"].text() {
        "add" => diff("", text),
        "delete" => diff(text, ""),
        _ => text.into(),
    };
    format!("{path}\n{body}")
}

/// Takes a request from the CLI, if it is one that a person can answer.
pub(super) fn request(
    id: &Value,
    method: &str,
    params: &Value,
    mode: &Mode,
    turn: &mut Turn,
) -> Option<Request> {
    let item = params["itemId"].text();
    let data = json!({"method": method, "params": params});
    let (call, can_remember) = match method {
        QUESTIONS => {
            let questions = params["questions"].list().iter().map(Question::labelled).collect();
            return Some(Request::questions(id, data, questions));
        }
        COMMAND => {
            // No answer lets a command out of our sandbox.
            let title =
                run(script(params)) + if mode.is_external() { "" } else { " outside the sandbox" };
            let input = format!("{}\n\n{}", params["command"].text(), params["reason"].text());
            let offered = params["availableDecisions"].as_array();
            (
                ToolCall { input: input.trim().into(), ..call(item, ToolKind::Shell, title) },
                offered.is_none_or(|offered| offered.contains(&json!("acceptForSession"))),
            )
        }
        PATCH => {
            let unseen = || call(item, ToolKind::Edit, "Edit files".into());
            (turn.open_tool(item).unwrap_or_else(unseen), true)
        }
        GRANT => {
            let title = format!("Widen the sandbox: {}", params["reason"].text());
            let input = params["permissions"].shown();
            (ToolCall { input, ..call(item, ToolKind::Other, title) }, true)
        }
        MCP if params["_meta"]["codex_approval_kind"] == "mcp_tool_call" => {
            let call = call(&format!("request-{id}"), ToolKind::Other, params["message"].shown());
            turn.note_users_server(&call.id);
            (ToolCall { input: params["_meta"]["tool_params"].shown(), ..call }, false)
        }
        _ => return None,
    };
    let command = params["command"].as_str().map(String::from);
    Some(Request { command, ..Request::permission(id, data, call, can_remember) })
}

/// Whether a request is for a command that stands in for the tools `read` and `grep`, which Codex does not have.
pub(super) fn is_granted_read(method: &str, params: &Value, turn: &Turn) -> bool {
    let (granted, actions) = (turn.granted.as_deref(), params["commandActions"].list());
    let reads = |action: &Value| matches!(action["type"].text(), "read" | "listFiles" | "search");
    method == COMMAND
        && turn.is_walled
        && grant::lacks(granted, Grant::Bash)
        && grant::reads(granted)
        && !actions.is_empty()
        && actions.iter().all(reads)
}

/// The result that answers a request.
pub(super) fn answer(request: &Request, decision: Decision) -> Value {
    let params = &request.data["params"];
    match (request.data["method"].text(), decision) {
        (QUESTIONS, Decision::Answers(answers)) => answered(params, answers),
        (QUESTIONS, Decision::Deny(reason)) => answered(params, std::iter::repeat(reason)),
        (QUESTIONS, _) => answered(params, []),
        (GRANT, Decision::Allow { remember }) => {
            let scope = if remember { "session" } else { "turn" };
            json!({"permissions": params["permissions"], "scope": scope})
        }
        (GRANT, _) => json!({"permissions": {}}),
        (MCP, Decision::Allow { .. }) => json!({"action": "accept", "content": {}}),
        (MCP, _) => json!({"action": "decline"}),
        (_, Decision::Allow { remember: false }) => json!({"decision": "accept"}),
        (_, Decision::Allow { remember: true }) => json!({"decision": "acceptForSession"}),
        (_, Decision::Deny(_) | Decision::Answers(_)) => json!({"decision": "decline"}),
        (_, Decision::Cancel) => json!({"decision": "cancel"}),
    }
}

fn answered(params: &Value, answers: impl IntoIterator<Item = String>) -> Value {
    let ids = params["questions"].list().iter().map(|question| question["id"].text());
    let answers = answers.into_iter().map(|answer| json!({"answers": [answer]}));
    json!({"answers": ids.zip(answers).collect::<Value>()})
}
