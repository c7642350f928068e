//! Pi: its own JSON lines under `--mode rpc`, with an extension of ours that asks for permission.

mod launch;

use flowsmith_protocol::{FaultKind, ModelView, ToolCall, ToolKind, ToolStatus, Usage};
use serde_json::{Value, json};

use crate::{
    Image, Prompt, Survey,
    dialect::Dialect,
    fault::classify,
    json::Lenient,
    request::{Decision, Request},
    text::{diff, run},
    turn::{Turn, call},
};

/// Every model that reasons has these, unless its map takes one away.
const USUAL_EFFORTS: [&str; 5] = ["off", "minimal", "low", "medium", "high"];
/// A model has these only if its map names them.
const RARE_EFFORTS: [&str; 2] = ["xhigh", "max"];

#[derive(Default)]
pub(crate) struct Pi {
    /// The first prompt, until Pi has told its state. A survey has none.
    waiting: Option<Prompt>,
    /// The session's model, once Pi has told its state.
    model: Option<Value>,
    /// Why the last reply stopped, and the error if that was why.
    stop: (String, String),
}

impl Dialect for Pi {
    fn prompt(&mut self, prompt: Prompt, turn: &mut Turn) {
        if self.model.is_none() {
            self.waiting = Some(prompt);
            return turn.send(json!({"type": "get_state"}));
        }
        self.stop = Default::default();
        let image =
            |image: &Image| json!({"type": "image", "mimeType": image.mime, "data": image.base64});
        let images: Vec<_> = prompt.images.iter().map(image).collect();
        turn.send(json!({"type": "prompt", "message": prompt.text, "images": images}));
    }

    fn survey(&mut self, turn: &mut Turn) {
        turn.send(json!({"type": "get_state"}));
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()> {
        let event = &message["assistantMessageEvent"];
        match message["type"].as_str()? {
            "response" if message["success"] == false => fail(message["error"].text(), turn),
            "response" => self.succeeded(message["command"].text(), &message["data"], turn),
            "message_update" if event["type"] == "text_delta" => turn.text(event["delta"].text()),
            "message_update" if event["type"] == "thinking_delta" => {
                turn.reasoning(event["delta"].text());
            }
            "message_end" if message["message"]["role"] == "assistant" => {
                self.replied(&message["message"], turn);
            }
            "tool_execution_start" => {
                let call = describe(message, turn);
                turn.tool(call);
            }
            "tool_execution_end" => finish(message, turn),
            "extension_ui_request" => ask(message, turn),
            "auto_retry_start" => turn.retrying(message["errorMessage"].text()),
            "compaction_end" if message["result"].is_object() => turn.compacted(),
            "agent_settled" => match self.stop.0.as_str() {
                "error" | "aborted" => fail(&self.stop.1, turn),
                "length" => turn.fail(FaultKind::ContextFull, "it reached its token limit"),
                _ => turn.finish(),
            },
            "extension_error" => return None,
            _ => {}
        }
        Some(())
    }

    fn answer(&mut self, request: &Request, decision: Decision, turn: &mut Turn) {
        let mut answer = json!({"type": "extension_ui_response", "id": request.id});
        match decision {
            Decision::Allow { .. } => answer["value"] = "allow".into(),
            Decision::Deny(reason) => answer["value"] = format!("deny {reason}").into(),
            Decision::Answers(_) | Decision::Cancel => answer["cancelled"] = true.into(),
        }
        turn.send(answer);
    }

    fn interrupt(&mut self, turn: &mut Turn) -> bool {
        turn.send(json!({"type": "abort"}));
        self.model.is_some()
    }
}

impl Pi {
    fn succeeded(&mut self, command: &str, data: &Value, turn: &mut Turn) {
        match command {
            // Pi makes an empty session for an id that it does not know.
            "get_state" if turn.native.is_some() && data["messageCount"] == 0 => {
                turn.reject_resume("it has no such session");
            }
            "get_state" => {
                self.model = Some(data["model"].clone());
                let Some(prompt) = self.waiting.take() else {
                    return turn.send(json!({"type": "get_available_models"}));
                };
                turn.session(data["sessionId"].text());
                self.prompt(prompt, turn);
            }
            // It lists only the models that it has a key for.
            "get_available_models" => {
                let models: Vec<_> =
                    data["models"].list().iter().map(|one| self.view(one)).collect();
                turn.surveyed(Survey { signed_in: Some(!models.is_empty()), models });
            }
            // An extension's command ran, and no run of the agent follows.
            "prompt" if data["disposition"] == "handled" => turn.finish(),
            _ => {}
        }
    }

    fn view(&self, model: &Value) -> ModelView {
        let id = |model: &Value| format!("{}/{}", model["provider"].text(), model["id"].text());
        let map = &model["thinkingLevelMap"];
        let usual = USUAL_EFFORTS.into_iter().filter(|level| map.get(level) != Some(&Value::Null));
        let all = usual.chain(RARE_EFFORTS.into_iter().filter(|level| map[level].is_string()));
        ModelView {
            id: id(model),
            name: model.first_text(&["name", "id"]).into(),
            description: None,
            efforts: all.filter(|_| model["reasoning"] == true).map(Into::into).collect(),
            is_default: self.model.as_ref().is_some_and(|current| id(current) == id(model)),
        }
    }

    fn replied(&mut self, reply: &Value, turn: &mut Turn) {
        self.stop = (reply["stopReason"].text().into(), reply["errorMessage"].text().into());
        let usage = &reply["usage"];
        turn.state.usage += Usage {
            input_tokens: usage.sum(&["input", "cacheRead", "cacheWrite"]),
            cached_tokens: usage["cacheRead"].count(),
            output_tokens: usage["output"].count(),
            usd: usage["cost"]["total"].as_f64().filter(|usd| *usd > 0.0),
        };
        if let used @ 1.. = usage["totalTokens"].count() {
            turn.context(used, self.model.as_ref().and_then(|one| one["contextWindow"].as_u64()));
        }
        turn.end_message();
    }
}

fn describe(event: &Value, turn: &mut Turn) -> ToolCall {
    let (id, name, args) = (event["toolCallId"].text(), event["toolName"].text(), &event["args"]);
    if let Some(ours) = turn.claim(id, name, args) {
        return ours;
    }
    let written = args["path"].text();
    // Pi rewrites some paths before it uses them. We then leave the call to a person.
    let is_literal = !written.starts_with(['~', '@']) && !written.starts_with("file:");
    let path = turn.path(written);
    let change = |edit: &Value| diff(edit["oldText"].text(), edit["newText"].text());
    let (kind, title, input) = match name {
        "bash" | "powershell" => {
            (ToolKind::Shell, run(args["command"].text()), args["command"].text().into())
        }
        "read" => (ToolKind::Read, format!("Read {path}"), String::new()),
        "write" => (ToolKind::Edit, format!("Write {path}"), diff("", args["content"].text())),
        "edit" => {
            let changes = args["edits"].list().iter().chain([args]).map(change).collect();
            (ToolKind::Edit, format!("Edit {path}"), changes)
        }
        "grep" | "find" | "ls" => {
            let about = args.first_text(&["pattern", "path"]);
            (ToolKind::Search, format!("Search for {about}"), args.shown())
        }
        _ => (ToolKind::Other, name.into(), args.shown()),
    };
    let paths = Vec::from_iter((is_literal && !path.is_empty()).then_some(path));
    ToolCall { input, paths, ..call(id, kind, title) }
}

fn finish(event: &Value, turn: &mut Turn) {
    let Some(call) = turn.open_tool(event["toolCallId"].text()) else { return };
    let output = event["result"]["content"].list().iter().map(|part| part["text"].text()).collect();
    let status = if event["isError"] == true { ToolStatus::Failed } else { ToolStatus::Done };
    turn.tool(ToolCall { status, output, ..call });
}

/// Other extensions can open dialogs too, and Pi waits for each.
fn ask(request: &Value, turn: &mut Turn) {
    match request["method"].text() {
        "input" if request["title"] == "flowsmith" => {
            let event = request["placeholder"].text().parse().unwrap_or_default();
            let call = describe(&event, turn);
            turn.raise(Request::permission(&request["id"], Value::Null, call, false));
        }
        "input" | "confirm" | "select" | "editor" => {
            turn.notice(&format!("Pi's question went unanswered: {}", request["title"].text()));
            turn.send(
                json!({"type": "extension_ui_response", "id": request["id"], "cancelled": true}),
            );
        }
        _ => {}
    }
}

fn fail(error: &str, turn: &mut Turn) {
    let status = error.split([':', ' ']).next().and_then(|status| status.parse().ok());
    turn.fail(classify(status, error).unwrap_or(FaultKind::Other), error);
}
