//! The Gemini API, with Gemini CLI's tools.

use serde_json::{Value, json};

use super::{
    Failure, OUTPUT_TOKENS, Step, Tool,
    script::Entry,
    wire::{Events, Refusal, Wire, input_tokens, list, questions, text_of, words},
};

pub(super) const WIRE: Wire = Wire { history, stream, error };

fn history(request: &Value) -> Vec<Entry> {
    let mut entries = Vec::new();
    for content in list(&request["contents"]) {
        entries.extend(list(&content["parts"]).iter().map(|part| {
            if let Some(result) = part.get("functionResponse") {
                Entry::ToolResult(result["response"].to_string())
            } else if part.get("functionCall").is_some() {
                Entry::Called
            } else if content["role"] == "user" {
                Entry::User(text_of(&part["text"]))
            } else {
                Entry::Said
            }
        }));
    }
    entries
}

fn tool(tool: &Tool) -> Value {
    let (name, args) = match tool {
        Tool::Read { path } => ("read_file", json!({"file_path": path})),
        Tool::Write { path, content } => {
            ("write_file", json!({"file_path": path, "content": content}))
        }
        Tool::Shell { command, .. } => ("run_shell_command", json!({"command": command})),
        Tool::Plan { step } => {
            ("write_todos", json!({"todos": [{"description": step, "status": "pending"}]}))
        }
        Tool::Delegate { .. } => panic!("the script has no sub-agent for Gemini"),
        Tool::Mcp { tool, arguments } => (&*format!("mcp_flowsmith_{tool}"), arguments.clone()),
        Tool::Ask { question, options } => {
            ("ask_user", questions(question, options, ("type", "choice".into())))
        }
    };
    json!({"functionCall": {"name": name, "args": args}})
}

fn stream(_id: usize, _cli: &str, model: &str, steps: &[Step]) -> Events {
    let (input, cached) = input_tokens(steps);
    let chunk = |part: Value| {
        let content = json!({"role": "model", "parts": [part]});
        json!({"candidates": [{"index": 0, "content": content}], "modelVersion": model})
    };
    let mut parts = Vec::new();
    for step in steps {
        match step {
            Step::Say(text) => parts.extend(words(text).map(|word| json!({"text": word}))),
            Step::Think(text) => parts.push(json!({"text": text, "thought": true})),
            Step::Call(call) => parts.push(tool(call)),
            Step::Tokens(_) => {}
            Step::Fail(_) | Step::Limit(_) | Step::Hang => break,
        }
    }
    let mut last = chunk(json!({"text": ""}));
    last["candidates"][0]["finishReason"] = "STOP".into();
    last["usageMetadata"] = json!({
        "promptTokenCount": input,
        "cachedContentTokenCount": cached,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": input + OUTPUT_TOKENS,
    });
    Events { body: parts.into_iter().map(chunk).collect(), closing: vec![last] }
}

fn error(failure: Failure) -> Refusal {
    let (status, word, message) = match failure {
        Failure::Unauthorized => (401, "UNAUTHENTICATED", "API key not valid"),
        Failure::Quota => (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota"),
        Failure::Overloaded => (503, "UNAVAILABLE", "The model is overloaded"),
        Failure::ContextFull => {
            (400, "INVALID_ARGUMENT", "The input exceeds the maximum number of tokens allowed")
        }
    };
    let mut error = json!({"code": status, "status": word, "message": message});
    if failure == Failure::Quota {
        error["details"] = json!([{
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
        }]);
    }
    Refusal { status, headers: Vec::new(), body: json!({"error": error}) }
}
