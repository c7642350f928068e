//! Claude Code: `stream-json` in both directions, with its control protocol.

mod account;
mod launch;
mod tasks;
mod tools;

use flowsmith_protocol::{FaultKind, ToolCall, Usage};
use serde_json::{Value, json};

use crate::{
    Image, Prompt,
    dialect::Dialect,
    fault::classify,
    json::Lenient,
    request::{Decision, Request},
    turn::Turn,
};

/// The CLI retries a rejected key for three minutes. A token that was only stale works well before
/// this attempt.
const LAST_SIGN_IN_ATTEMPT: u64 = 3;

const INPUT: &[&str] = &["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

#[derive(Default)]
pub(crate) struct Claude {
    /// The message whose text comes as deltas, so that its whole blocks are repeats.
    streaming: String,
    /// The main agent's model.
    model: String,
    /// The CLI's word for the error that is ending this turn.
    error: String,
    /// How many of our questions about the window are unanswered.
    unanswered: usize,
    /// Whether the CLI has answered one.
    does_measure: bool,
    /// Whether to ask again once the turn's first model request is out, which can lower the limit.
    should_measure: bool,
    /// A result that waits for those answers.
    held: Option<Value>,
    /// The fill at which the CLI would shorten its history, which can be far below the model's window.
    window: Option<u64>,
    /// The fill at this turn's last reply.
    used: Option<u64>,
    tasks: tasks::Tasks,
}

impl Dialect for Claude {
    fn prompt(&mut self, prompt: Prompt, turn: &mut Turn) {
        self.error.clear();
        (self.should_measure, self.used) = (true, None);
        if self.window.is_none() {
            self.measure(turn);
        }
        let image = |image: &Image| {
            let source = json!({"type": "base64", "media_type": image.mime, "data": image.base64});
            json!({"type": "image", "source": source})
        };
        let content: Value = if prompt.images.is_empty() {
            prompt.text.into()
        } else {
            let text = json!({"type": "text", "text": prompt.text});
            prompt.images.iter().map(image).chain([text]).collect()
        };
        turn.send(json!({"type": "user", "message": {"role": "user", "content": content}}));
    }

    fn survey(&mut self, turn: &mut Turn) {
        ask("survey", json!({"subtype": "initialize"}), turn);
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()> {
        let parent = message["parent_tool_use_id"].as_str();
        match message["type"].as_str()? {
            "system" => system(message, turn),
            "stream_event" if parent.is_none() => self.stream(&message["event"], turn),
            "assistant" => self.assistant(message, parent, turn),
            "user" => {
                let blocks = message["message"]["content"].list();
                blocks.iter().for_each(|block| tools::finish(block, turn));
                self.tasks.follow(&message["tool_use_result"], turn);
            }
            "result" => self.result(message, turn),
            "control_request" => control(&message["request_id"], &message["request"], turn),
            "control_cancel_request" => turn.withdraw(&message["request_id"]),
            "rate_limit_event" => account::limit(&message["rate_limit_info"], turn),
            "control_response" => self.answered(&message["response"], turn),
            "stream_event" | "tool_progress" | "tool_use_summary" | "keep_alive" => {}
            _ => return None,
        }
        Some(())
    }

    fn answer(&mut self, request: &Request, decision: Decision, turn: &mut Turn) {
        if let Some(body) = tools::answer(request, decision) {
            let response =
                json!({"subtype": "success", "request_id": request.id, "response": body});
            turn.send(json!({"type": "control_response", "response": response}));
        }
    }

    fn interrupt(&mut self, turn: &mut Turn) -> bool {
        ask("stop", json!({"subtype": "interrupt"}), turn);
        true
    }
}

impl Claude {
    fn measure(&mut self, turn: &mut Turn) {
        self.unanswered += 1;
        ask("window", json!({"subtype": "get_context_usage", "detail": "summary"}), turn);
    }

    /// Whether an answer is on its way from a CLI that has shown that it gives them.
    fn is_measuring(&self) -> bool {
        self.does_measure && self.unanswered > 0
    }

    fn report_fill(&mut self, turn: &mut Turn) {
        if self.does_measure && self.used.is_some() && std::mem::take(&mut self.should_measure) {
            self.measure(turn);
        }
        if let Some(used) = self.used.filter(|_| !self.is_measuring()) {
            turn.context(used, self.window);
        }
    }

    fn answered(&mut self, answer: &Value, turn: &mut Turn) {
        let body = &answer["response"];
        match answer["request_id"].text() {
            "survey" if answer["subtype"] == "error" => {
                turn.fail(FaultKind::Other, answer["error"].text());
            }
            "survey" => turn.surveyed(account::survey(body)),
            "window" => {
                (self.does_measure, self.unanswered) = (true, self.unanswered.saturating_sub(1));
                let limit = body["autoCompactThreshold"].as_u64().or(body["maxTokens"].as_u64());
                self.window = limit.or(self.window);
                self.report_fill(turn);
                if let Some(result) = self.held.take() {
                    self.result(&result, turn);
                }
            }
            _ => {}
        }
    }

    fn stream(&mut self, event: &Value, turn: &mut Turn) {
        let delta = &event["delta"];
        match (event["type"].text(), delta["type"].text()) {
            ("message_start", _) => {
                self.streaming = event["message"]["id"].text().into();
                turn.end_message();
            }
            (_, "text_delta") => turn.text(delta["text"].text()),
            (_, "thinking_delta") => turn.reasoning(delta["thinking"].text()),
            _ => {}
        }
    }

    fn assistant(&mut self, line: &Value, parent: Option<&str>, turn: &mut Turn) {
        let message = &line["message"];
        // The text of an error is not a reply. The result repeats it.
        if let Some(error) = line["error"].as_str() {
            if parent.is_none() {
                self.error = error.into();
            }
            return;
        }
        let used = message["usage"].sum(INPUT);
        if parent.is_none() && used > 0 {
            self.model = message["model"].text().into();
            self.used = Some(used);
            self.report_fill(turn);
        }
        let is_news = parent.is_none() && message["id"] != self.streaming;
        for block in message["content"].list() {
            match block["type"].text() {
                "text" if is_news => {
                    turn.end_message();
                    turn.text(block["text"].text());
                }
                "thinking" if is_news => turn.reasoning(block["thinking"].text()),
                "tool_use" => {
                    let (id, name) = (block["id"].text(), block["name"].text());
                    let call = tools::describe(id, name, &block["input"], turn);
                    turn.tool(ToolCall { parent: parent.map(Into::into), ..call });
                }
                _ => {}
            }
        }
    }

    fn result(&mut self, result: &Value, turn: &mut Turn) {
        if self.is_measuring() && result["origin"]["kind"] != "task-notification" {
            self.held = Some(result.clone());
            return;
        }
        turn.state.usage += usage(result);
        if result["origin"]["kind"] == "task-notification" {
            return;
        }
        self.window = self.window.or(result["modelUsage"][&self.model]["contextWindow"].as_u64());
        self.report_fill(turn);
        let errors: Vec<&str> = result["errors"].list().iter().map(Value::text).collect();
        let detail = result["result"].as_str().map_or_else(|| errors.join("\n"), Into::into);
        if result["startup_failure_reason"] == "resume_target_not_found"
            || errors.iter().any(|error| error.starts_with("No conversation found"))
        {
            return turn.reject_resume(&detail);
        }
        if result["stop_reason"] == "refusal" {
            return turn.fail(FaultKind::Refused, &detail);
        }
        // A failed model request still has the subtype `success`.
        if result["is_error"] != true && result["subtype"] == "success" {
            return turn.finish();
        }
        let kind = match (self.error.as_str(), result["terminal_reason"].text()) {
            (_, "prompt_too_long") => Some(FaultKind::ContextFull),
            ("authentication_failed", _) => Some(FaultKind::NotSignedIn),
            ("rate_limit" | "billing_error", _) => Some(FaultKind::Quota),
            _ => classify(result["api_error_status"].as_u64(), &detail),
        };
        turn.fail(kind.unwrap_or(FaultKind::Other), &detail);
    }
}

fn system(message: &Value, turn: &mut Turn) {
    match message["subtype"].text() {
        "init" => turn.session(message["session_id"].text()),
        "compact_boundary" => turn.compacted(),
        "api_retry" => {
            let (error, attempt) = (message["error"].text(), message["attempt"].count());
            if error == "authentication_failed" && attempt >= LAST_SIGN_IN_ATTEMPT {
                return turn.fail(FaultKind::NotSignedIn, "the server rejected its credentials");
            }
            let of = message["max_retries"].count();
            turn.retrying(&format!("{} (attempt {attempt} of {of})", error.replace('_', " ")));
        }
        _ => {}
    }
}

fn ask(id: &str, request: Value, turn: &mut Turn) {
    turn.send(json!({"type": "control_request", "request_id": id, "request": request}));
}

fn control(id: &Value, request: &Value, turn: &mut Turn) {
    if request["subtype"] == "can_use_tool" {
        let request = tools::request(id, request, turn);
        return turn.raise(request);
    }
    let response = json!({"subtype": "error", "request_id": id, "error": "Not supported"});
    turn.send(json!({"type": "control_response", "response": response}));
}

/// What the turn used. Only the figures per model include sub-agents and cost.
fn usage(result: &Value) -> Usage {
    let Some(models) = result["model_usage_since_last_result"].as_object() else {
        let usage = &result["usage"];
        return Usage {
            input_tokens: usage.sum(INPUT),
            cached_tokens: usage["cache_read_input_tokens"].count(),
            output_tokens: usage["output_tokens"].count(),
            usd: None,
        };
    };
    let input = ["inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens"];
    let mut sum = Usage::default();
    for model in models.values() {
        sum += Usage {
            input_tokens: model.sum(&input),
            cached_tokens: model["cacheReadInputTokens"].count(),
            output_tokens: model["outputTokens"].count(),
            usd: model["costUSD"].as_f64(),
        };
    }
    sum
}
