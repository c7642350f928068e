//! OpenAI Responses, with Codex's tools.

use serde_json::{Value, json};

use super::{
    Failure, OUTPUT_TOKENS, QUOTA_RESETS_AT, Step, Tool,
    script::Entry,
    wire::{Events, Refusal, Wire, input_tokens, list, questions, text_of, words},
};

pub(super) const WIRE: Wire = Wire { history, stream, error };

fn history(request: &Value) -> Vec<Entry> {
    let entry = |item: &Value| match (item["type"].as_str()?, item["role"].as_str()) {
        ("message", Some("user")) => Some(Entry::User(text_of(&item["content"]))),
        ("message", Some("assistant")) => Some(Entry::Said),
        ("function_call" | "custom_tool_call", _) => Some(Entry::Called),
        ("function_call_output" | "custom_tool_call_output", _) => {
            Some(Entry::ToolResult(text_of(&item["output"])))
        }
        _ => None,
    };
    list(&request["input"]).iter().filter_map(entry).collect()
}

fn tool(tool: &Tool) -> Value {
    let (name, arguments) = match tool {
        Tool::Write { path, content } => {
            let lines: String = content.lines().flat_map(|line| ["+", line, "\n"]).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch");
            return json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch});
        }
        Tool::Read { path } => {
            ("exec_command", json!({"cmd": format!("cat '{}'", path.replace('\'', r"'\''"))}))
        }
        Tool::Shell { command, leaves_sandbox: false } => ("exec_command", json!({"cmd": command})),
        Tool::Shell { command, leaves_sandbox: true } => (
            "exec_command",
            json!({
                "cmd": command,
                "sandbox_permissions": "require_escalated",
                "justification": "The script says so.",
            }),
        ),
        Tool::Plan { step } => {
            ("update_plan", json!({"plan": [{"step": step, "status": "pending"}]}))
        }
        Tool::Delegate { task } => {
            return json!({
                "type": "function_call", "namespace": "collaboration", "name": "spawn_agent",
                "arguments": json!({"task_name": "help", "message": task, "fork_turns": "none"}).to_string(),
            });
        }
        Tool::Mcp { tool, arguments } => {
            return json!({
                "type": "function_call", "namespace": "mcp__flowsmith", "name": tool,
                "arguments": arguments.to_string(),
            });
        }
        Tool::Ask { question, options } => {
            ("request_user_input", questions(question, options, ("id", "choice".into())))
        }
    };
    json!({"type": "function_call", "name": name, "arguments": arguments.to_string()})
}

fn stream(id: usize, _cli: &str, _model: &str, steps: &[Step]) -> Events {
    let (input, cached) = input_tokens(steps);
    let mut body =
        vec![json!({"type": "response.created", "response": {"id": format!("resp_{id}")}})];
    for (index, step) in steps.iter().enumerate() {
        let name = format!("item_{id}_{index}");
        let (mut item, text, field, part, event) = match step {
            Step::Say(text) => {
                let item =
                    json!({"type": "message", "role": "assistant", "id": name, "content": []});
                (item, text, "content", "output_text", "response.output_text.delta")
            }
            Step::Think(text) => {
                let item = json!({"type": "reasoning", "id": name, "summary": []});
                (item, text, "summary", "summary_text", "response.reasoning_summary_text.delta")
            }
            Step::Call(call) => {
                let mut item = tool(call);
                item["call_id"] = name.into();
                body.push(json!({"type": "response.output_item.done", "item": item}));
                continue;
            }
            Step::Tokens(_) => continue,
            Step::Fail(_) | Step::Limit(_) | Step::Hang => break,
        };
        let delta =
            |word| json!({"type": event, "item_id": name, "summary_index": 0, "delta": word});
        body.push(json!({"type": "response.output_item.added", "item": item}));
        body.extend(words(text).map(delta));
        item[field] = json!([{"type": part, "text": text}]);
        body.push(json!({"type": "response.output_item.done", "item": item}));
    }
    let usage = json!({
        "input_tokens": input,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": input + OUTPUT_TOKENS,
    });
    let response = json!({"id": format!("resp_{id}"), "usage": usage});
    Events { body, closing: vec![json!({"type": "response.completed", "response": response})] }
}

/// Chat completions fail the same way.
pub(super) fn error(failure: Failure) -> Refusal {
    let (status, code, message) = match failure {
        Failure::Unauthorized => (401, "invalid_api_key", "Incorrect API key provided"),
        Failure::Quota => (429, "usage_limit_reached", "The usage limit has been reached"),
        Failure::Overloaded => (503, "server_is_overloaded", "The server is overloaded"),
        Failure::ContextFull => {
            (400, "context_length_exceeded", "Your input exceeds the context window of this model")
        }
    };
    // A client that tries again need not wait.
    let mut headers = vec![("retry-after-ms", "1".into())];
    if failure == Failure::Quota {
        headers.extend([
            ("x-codex-primary-used-percent", "100".into()),
            ("x-codex-primary-window-minutes", "300".into()),
            ("x-codex-primary-reset-at", (QUOTA_RESETS_AT / 1000).to_string()),
        ]);
    }
    Refusal {
        status,
        headers,
        body: json!({"error": {"type": code, "code": code, "message": message}}),
    }
}
