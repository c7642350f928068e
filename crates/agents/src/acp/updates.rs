//! What an ACP agent reports while a turn runs, and how the turn ends.

use flowsmith_protocol::{ContextFill, FaultKind, Usage};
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
            "agent_message_chunk" if begins(self.row.status_prefix) => {}
            "agent_message_chunk" => {
                if update["messageId"] != self.message {
                    self.message = update["messageId"].clone();
                    turn.end_message();
                }
                turn.text(text);
            }
            "agent_thought_chunk" if begins(self.row.retry_prefix) => turn.retrying(text),
            "agent_thought_chunk" => turn.reasoning(text),
            "tool_call" | "tool_call_update" => turn.tool(tools::describe(update, turn)),
            "usage_update" => {
                let (used, window) = (update["used"].count(), update["size"].as_u64());
                turn.state.context = Some(ContextFill { used, window });
                if update["cost"]["currency"] == "USD" {
                    let usd = update["cost"]["amount"].as_f64();
                    let growth = turn.totals(Usage { usd, ..Usage::default() });
                    turn.state.usage += growth;
                }
            }
            "user_message_chunk"
            | "plan"
            | "available_commands_update"
            | "current_mode_update"
            | "config_option_update"
            | "session_info_update" => {}
            _ => return None,
        }
        Some(())
    }
}

/// Takes the result of `session/prompt`.
pub(super) fn stopped(result: &Value, turn: &mut Turn) {
    let usage = &result["usage"];
    let output_tokens = usage.sum(&["outputTokens", "thoughtTokens"]);
    // Agents disagree on whether `inputTokens` counts the cached ones. The total always does.
    let input_tokens = usage["totalTokens"]
        .count()
        .saturating_sub(output_tokens)
        .max(usage["inputTokens"].count());
    let cached_tokens = usage["cachedReadTokens"].count();
    turn.state.usage += Usage { input_tokens, cached_tokens, output_tokens, usd: None };
    match result["stopReason"].text() {
        "end_turn" => turn.finish(),
        "refusal" => turn.fail(FaultKind::Refused, ""),
        "max_tokens" => turn.fail(FaultKind::ContextFull, "it reached its token limit"),
        reason => turn.fail(FaultKind::Other, &format!("it ended the turn as `{reason}`")),
    }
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
