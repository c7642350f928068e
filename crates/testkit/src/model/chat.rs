//! OpenAI chat completions, with opencode's tools.

use serde_json::{Value, json};

use super::{
    CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Step, Tool,
    responses::error,
    script::Entry,
    wire::{Events, Wire, has_call, list, questions, text_of, words},
};

pub(super) const WIRE: Wire = Wire { history, stream, error };

fn history(request: &Value) -> Vec<Entry> {
    let entry = |message: &Value| match message["role"].as_str()? {
        "user" => Some(Entry::User(text_of(&message["content"]))),
        "assistant" if list(&message["tool_calls"]).is_empty() => Some(Entry::Said),
        "assistant" => Some(Entry::Called),
        "tool" => Some(Entry::ToolResult(text_of(&message["content"]))),
        _ => None,
    };
    list(&request["messages"]).iter().filter_map(entry).collect()
}

fn tool(tool: &Tool) -> Value {
    let (name, arguments) = match tool {
        Tool::Read { path } => ("read", json!({"filePath": path})),
        Tool::Write { path, content } => ("write", json!({"filePath": path, "content": content})),
        Tool::Shell { command, .. } => {
            ("bash", json!({"command": command, "description": "Run it"}))
        }
        Tool::Ask { question, options } => {
            ("question", questions(question, options, ("multiple", false.into())))
        }
    };
    json!({"name": name, "arguments": arguments.to_string()})
}

fn stream(id: usize, model: &str, steps: &[Step]) -> Events {
    let chunk = |delta: Value, finish: Option<&str>| {
        json!({
            "id": format!("chatcmpl-{id}"), "object": "chat.completion.chunk", "created": 1,
            "model": model, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
        })
    };
    let mut deltas = vec![json!({"role": "assistant", "content": ""})];
    for step in steps {
        match step {
            Step::Say(text) => deltas.extend(words(text).map(|word| json!({"content": word}))),
            Step::Think(text) => {
                deltas.extend(words(text).map(|word| json!({"reasoning_content": word})));
            }
            Step::Call(call) => deltas.push(json!({"tool_calls": [
                {"index": 0, "id": format!("call_{id}"), "type": "function", "function": tool(call)},
            ]})),
            Step::Fail(_) | Step::Hang => break,
        }
    }
    let mut last = chunk(json!({}), Some(if has_call(steps) { "tool_calls" } else { "stop" }));
    last["usage"] = json!({
        "prompt_tokens": INPUT_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    });
    let body = deltas.into_iter().map(|delta| chunk(delta, None)).collect();
    Events { body, closing: vec![last, "[DONE]".into()] }
}
