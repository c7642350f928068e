//! OpenAI chat completions.

use serde_json::{Value, json};

use super::{
    OUTPUT_TOKENS, Step,
    responses::error,
    script::Entry,
    tools,
    wire::{Events, Wire, has_call, input_tokens, list, text_of, words},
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

fn stream(id: usize, cli: &str, model: &str, steps: &[Step]) -> Events {
    let (input, cached) = input_tokens(steps);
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
            Step::Call(call) => {
                let (name, arguments) = tools::call(cli, call);
                let function = json!({"name": name, "arguments": arguments.to_string()});
                deltas.push(json!({"tool_calls": [
                    {"index": 0, "id": format!("call_{id}"), "type": "function", "function": function},
                ]}));
            }
            Step::Tokens(_) => {}
            Step::Fail(_) | Step::Limit(_) | Step::Hang => break,
        }
    }
    let mut last = chunk(json!({}), Some(if has_call(steps) { "tool_calls" } else { "stop" }));
    last["usage"] = json!({
        "prompt_tokens": input,
        "prompt_tokens_details": {"cached_tokens": cached},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": input + OUTPUT_TOKENS,
    });
    let body = deltas.into_iter().map(|delta| chunk(delta, None)).collect();
    Events { body, closing: vec![last, "[DONE]".into()] }
}
