//! Anthropic Messages.

use serde_json::{Value, json};

use super::{
    Failure, OUTPUT_TOKENS, Step,
    script::Entry,
    tools,
    wire::{Events, Refusal, Wire, has_call, input_tokens, list, text_of, words},
};

pub(super) const WIRE: Wire = Wire { history, stream, error };

fn history(request: &Value) -> Vec<Entry> {
    let mut entries = Vec::new();
    for message in list(&request["messages"]) {
        let whole = message["content"].as_str().map(|text| json!({"type": "text", "text": text}));
        for block in whole.iter().chain(list(&message["content"])) {
            entries.extend(match (message["role"].as_str(), block["type"].as_str()) {
                (Some("user"), Some("text")) => Some(Entry::User(text_of(&block["text"]))),
                (Some("assistant"), Some("text")) => Some(Entry::Said),
                (_, Some("tool_use")) => Some(Entry::Called),
                (_, Some("tool_result")) => Some(Entry::ToolResult(text_of(&block["content"]))),
                _ => None,
            });
        }
    }
    entries
}

fn stream(id: usize, cli: &str, model: &str, steps: &[Step]) -> Events {
    let (input, cached) = input_tokens(steps);
    let usage = json!({
        "input_tokens": input - cached,
        "cache_read_input_tokens": cached,
        "output_tokens": 1,
    });
    let mut body = vec![json!({"type": "message_start", "message": {
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": model,
        "content": [], "stop_reason": null, "usage": usage,
    }})];
    for (index, step) in steps.iter().filter(|step| !matches!(step, Step::Tokens(_))).enumerate() {
        let (block, deltas): (Value, Vec<Value>) = match step {
            Step::Say(text) => (
                json!({"type": "text", "text": ""}),
                words(text).map(|word| json!({"type": "text_delta", "text": word})).collect(),
            ),
            Step::Think(text) => (
                json!({"type": "thinking", "thinking": "", "signature": ""}),
                (words(text).map(|word| json!({"type": "thinking_delta", "thinking": word})))
                    .chain([json!({"type": "signature_delta", "signature": "c2ln"})])
                    .collect(),
            ),
            Step::Call(call) => {
                let (name, input) = tools::call(cli, call);
                (
                    json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}}),
                    vec![json!({"type": "input_json_delta", "partial_json": input.to_string()})],
                )
            }
            Step::Tokens(_) | Step::Fail(_) | Step::Limit(_) | Step::Hang => break,
        };
        let delta = |delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
        body.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        body.extend(deltas.into_iter().map(delta));
        body.push(json!({"type": "content_block_stop", "index": index}));
    }
    let delta = json!({"stop_reason": if has_call(steps) { "tool_use" } else { "end_turn" }});
    let closing = vec![
        json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": OUTPUT_TOKENS}}),
        json!({"type": "message_stop"}),
    ];
    Events { body, closing }
}

fn error(failure: Failure) -> Refusal {
    let (status, kind, message) = match failure {
        Failure::Unauthorized => (401, "authentication_error", "invalid x-api-key"),
        Failure::Quota => (429, "rate_limit_error", "Rate limit exceeded"),
        Failure::Overloaded => (529, "overloaded_error", "Overloaded"),
        Failure::ContextFull => {
            (400, "invalid_request_error", "prompt is too long: 2000000 tokens > 1000000 maximum")
        }
    };
    let headers = Vec::from_iter((status == 429).then(|| ("retry-after", "3600".into())));
    Refusal {
        status,
        headers,
        body: json!({"type": "error", "error": {"type": kind, "message": message}}),
    }
}
