//! What an ACP agent reports while a turn runs, and how the turn ends.

use flowsmith_protocol::{FaultKind, Usage};
use serde_json::Value;

use super::{Acp, tools};
use crate::{fault::classify, json::Lenient, turn::Turn};

/// ACP's code for "authentication required".
const NOT_SIGNED_IN: i64 = -32000;

impl Acp {
    pub(super) fn update(&mut self, update: &Value, turn: &mut Turn) -> Option<()> {
        let text = update["content"]["text"].text();
        let begins = |prefix: Option<&str>| prefix.is_some_and(|prefix| text.starts_with(prefix));
        match update["sessionUpdate"].as_str()? {
            "agent_message_chunk"
                if self.row.status_prefixes.iter().any(|one| begins(Some(one))) => {}
            // Qwen reports each model request's usage on a chunk without text.
            "agent_message_chunk" if text.is_empty() => {
                turn.state.usage += usage(&update["_meta"]["usage"]);
            }
            "agent_message_chunk" => {
                self.release(turn);
                if begins(self.row.error_prefix) {
                    self.error = Some(text.into());
                    return Some(());
                }
                if update["messageId"] != self.message {
                    self.message = update["messageId"].clone();
                    turn.end_message();
                }
                turn.text(text);
            }
            "agent_thought_chunk" if begins(self.row.retry_prefix) => turn.retrying(text),
            "agent_thought_chunk" => turn.reasoning(text),
            "tool_call" | "tool_call_update" => {
                self.release(turn);
                let call = tools::describe(update["toolCallId"].text(), update, self.row, turn);
                turn.tool(call);
                // Some agents show their plan only as the input of the tool that keeps it.
                if update["rawInput"]["todos"].is_array() {
                    turn.plan(&update["rawInput"]["todos"], &["content", "title", "description"]);
                }
            }
            "plan" => turn.plan(&update["entries"], &["content"]),
            "usage_update" => {
                turn.context(update["used"].count(), update["size"].as_u64());
                if update["cost"]["currency"] == "USD" {
                    let usd = update["cost"]["amount"].as_f64();
                    let growth = turn.totals(Usage { usd, ..Usage::default() });
                    turn.state.usage += growth;
                }
            }
            "user_message_chunk"
            | "available_commands_update"
            | "current_mode_update"
            | "config_option_update"
            | "session_info_update" => {}
            _ => return None,
        }
        Some(())
    }

    /// More has followed what looked like an error, so the model wrote it.
    fn release(&mut self, turn: &mut Turn) {
        if let Some(text) = self.error.take() {
            turn.text(&text);
        }
    }

    /// Takes the result of `session/prompt`.
    pub(super) fn stopped(&mut self, result: &Value, turn: &mut Turn) {
        if result["usage"].is_object() {
            turn.state.usage = Usage { usd: turn.state.usage.usd, ..usage(&result["usage"]) };
        }
        if let Some(error) = self.error.take() {
            return turn.fail(classify(None, &error).unwrap_or(FaultKind::Other), &error);
        }
        match result["stopReason"].text() {
            // A model that has had its say ends on text.
            "end_turn" if self.row.fails_silently && !turn.ends_on_text() => {
                turn.fail(
                    FaultKind::Other,
                    "it stopped without a last word, as it does when its model is limited or down",
                );
            }
            "end_turn" => turn.finish(),
            "refusal" => turn.fail(FaultKind::Refused, ""),
            "max_tokens" => turn.fail(FaultKind::ContextFull, "it reached its token limit"),
            reason => turn.fail(FaultKind::Other, &format!("it ended the turn as `{reason}`")),
        }
    }
}

fn usage(usage: &Value) -> Usage {
    // Qwen's output already counts its thoughts.
    let is_whole = usage["totalTokens"].count() == usage.sum(&["inputTokens", "outputTokens"]);
    let thoughts = if is_whole { 0 } else { usage["thoughtTokens"].count() };
    let output_tokens = usage["outputTokens"].count().saturating_add(thoughts);
    // Agents disagree on whether `inputTokens` counts the cached ones. The total always does.
    let input_tokens = usage["totalTokens"]
        .count()
        .saturating_sub(output_tokens)
        .max(usage["inputTokens"].count());
    let cached_tokens = usage["cachedReadTokens"].count();
    Usage { input_tokens, cached_tokens, output_tokens, usd: None }
}

/// Takes a notification that is an agent's own addition to the protocol.
pub(super) fn extension(method: &str, params: &Value, turn: &mut Turn) -> Option<()> {
    match method {
        "_reasonix.io/session/status_update" if params["event"] == "completion" => {
            let usage = &params["status"]["usage"]["turn"];
            turn.state.usage = Usage {
                input_tokens: usage["promptTokens"].count(),
                cached_tokens: usage["cacheHitTokens"].count(),
                output_tokens: usage["completionTokens"].count(),
                usd: None,
            };
        }
        "cursor/update_todos" => turn.plan(&params["todos"], &["content"]),
        _ if method.starts_with('_') || method.starts_with("qwen/") => {}
        _ => return None,
    }
    Some(())
}

/// The kind of a JSON-RPC error, and its words.
pub(super) fn cause(error: &Value) -> (FaultKind, String) {
    let data = &error["data"];
    let message = error["message"].text();
    // Some agents pass on the model server's whole body.
    let body = serde_json::from_str::<Value>(message).unwrap_or_default();
    let message = body["error"]["message"].as_str().unwrap_or(message);
    let detail = format!("{message} {}", data.first_text(&["details", "message"]));
    let kind = classify(error["code"].as_u64(), &format!("{detail} {}", data["errorName"].text()))
        .or((error["code"] == NOT_SIGNED_IN).then_some(FaultKind::NotSignedIn));
    (kind.unwrap_or(FaultKind::Other), detail)
}
