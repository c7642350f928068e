//! What Codex reports while a turn runs.

use flowsmith_protocol::{FaultKind, Usage};
use serde_json::Value;

use super::{Codex, account, items};
use crate::{
    fault::classify,
    json::Lenient,
    request::{Question, Request},
    turn::Turn,
};

/// Families of notifications in which what we do not handle is of no use to a person.
const QUIET: &[&str] =
    &["account", "hook", "item", "mcpServer", "remoteControl", "skills", "thread", "turn"];

impl Codex {
    pub(super) fn notified(&mut self, method: &str, params: &Value, turn: &mut Turn) -> Option<()> {
        // Sub-agents have threads of their own. Only their tool calls concern us.
        let is_ours = turn.native.as_ref().is_some_and(|native| params["threadId"] == native.id);
        match method {
            "item/started" | "item/completed" => {
                let (item, is_over) = (&params["item"], method == "item/completed");
                match items::describe(item, is_over, turn) {
                    Some(call) => turn.tool(call),
                    None if is_ours => self.passage(item, is_over, turn),
                    None => {}
                }
            }
            "item/agentMessage/delta" if is_ours => {
                self.has_streamed = true;
                turn.text(params["delta"].text());
            }
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" if is_ours => {
                turn.reasoning(params["delta"].text());
            }
            "item/reasoning/summaryPartAdded" if is_ours && params["summaryIndex"] != 0 => {
                turn.reasoning("\n\n");
            }
            "turn/started" if is_ours => {
                self.turn_id = params["turn"]["id"].as_str().map(Into::into)
            }
            "turn/completed" if is_ours => completed(&params["turn"], turn),
            "thread/tokenUsage/updated" if is_ours => self.used(params, turn),
            "turn/plan/updated" if is_ours => turn.plan(&params["plan"], &["step"]),
            "account/rateLimits/updated" => account::limits(&params["rateLimits"], turn),
            "serverRequest/resolved" => turn.withdraw(&params["requestId"]),
            "error" if params["willRetry"] == true => turn.retrying(&words(&params["error"])),
            "warning" => turn.notice(params["message"].text()),
            // The turn's end repeats an error, and standard error repeats a warning about settings.
            "error" | "configWarning" | "deprecationNotice" => {}
            _ if QUIET.contains(&method.split('/').next()?) => {}
            _ => return None,
        }
        Some(())
    }

    fn passage(&mut self, item: &Value, is_over: bool, turn: &mut Turn) {
        match (item["type"].text(), is_over) {
            ("agentMessage", false) => {
                self.has_streamed = false;
                turn.end_message();
            }
            ("agentMessage", true) => {
                if !self.has_streamed {
                    turn.text(item["text"].text());
                }
                // The turn goes on while these wait, and an answer joins it as a message.
                for question in item["questions"].list() {
                    let options = question["options"].list().iter().map(|one| one.text().into());
                    let text = question["title"].text().into();
                    let questions = vec![Question { text, options: options.collect() }];
                    turn.raise(Request::questions(&Value::Null, question.clone(), questions));
                }
            }
            ("contextCompaction", true) => turn.compacted(),
            _ => {}
        }
    }

    fn used(&self, params: &Value, turn: &mut Turn) {
        let usage = &params["tokenUsage"];
        let tokens = |counts: &Value| Usage {
            input_tokens: counts["inputTokens"].count(),
            cached_tokens: counts["cachedInputTokens"].count(),
            output_tokens: counts["outputTokens"].count(),
            usd: None,
        };
        // Codex also repeats its last figures: when a thread resumes, and when limits change.
        let is_news = turn.totals(tokens(&usage["total"])) != Usage::default();
        if is_news && self.turn_id.as_deref() == Some(params["turnId"].text()) {
            turn.state.usage += tokens(&usage["last"]);
        }
        turn.context(usage["last"]["totalTokens"].count(), usage["modelContextWindow"].as_u64());
    }
}

fn completed(end: &Value, turn: &mut Turn) {
    match end["status"].text() {
        "completed" => turn.finish(),
        "failed" => fail(&end["error"], turn),
        status => turn.fail(FaultKind::Other, &format!("it ended the turn as `{status}`")),
    }
}

pub(super) fn fail(error: &Value, turn: &mut Turn) {
    let (info, detail) = (&error["codexErrorInfo"], words(error));
    let kind = match info.text() {
        "usageLimitExceeded" | "rateLimitExceeded" => Some(FaultKind::Quota),
        "contextWindowExceeded" => Some(FaultKind::ContextFull),
        "serverOverloaded" | "internalServerError" => Some(FaultKind::Overloaded),
        "unauthorized" => Some(FaultKind::NotSignedIn),
        policy if policy.contains("Policy") => Some(FaultKind::Refused),
        _ => {
            let cause = info.as_object().and_then(|info| info.values().next());
            classify(cause.and_then(|cause| cause["httpStatusCode"].as_u64()), &detail)
        }
    };
    turn.fail(kind.unwrap_or(FaultKind::Other), &detail);
}

fn words(error: &Value) -> String {
    format!("{} {}", error["message"].text(), error["additionalDetails"].text()).trim().into()
}
