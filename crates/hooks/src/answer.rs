//! What a hook says, and the JSON that both agents take for it.

use serde_json::json;

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// No decision, so the user's own permission rules apply.
    Nothing,
    /// For the model's context, and for the user's eyes. Either may be empty.
    Tell { model: String, user: String },
    /// The tool is not run, or the turn does not end. The model is given the reason.
    Refuse(String),
    /// The user decides. Only Claude Code has this.
    Ask(String),
}

impl Answer {
    pub(crate) fn context(parts: impl IntoIterator<Item = String>) -> Self {
        Self::Nothing.with_context(parts)
    }

    pub(crate) fn notice(user: String) -> Self {
        Self::Tell { model: String::new(), user }
    }

    pub(crate) fn with_context(self, parts: impl IntoIterator<Item = String>) -> Self {
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        match self {
            Self::Nothing if !parts.is_empty() => Self::notice(String::new()).with_context(parts),
            Self::Tell { user, .. } => Self::Tell { model: parts.join("\n\n"), user },
            other => other,
        }
    }

    /// The line for standard output, if there is one.
    pub fn json(&self, event: &str) -> Option<String> {
        let decide = |decision, reason| {
            json!({"hookSpecificOutput": {
                "hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reason,
            }})
        };
        let value = match self {
            Self::Nothing => return None,
            Self::Refuse(reason) if event == "Stop" => {
                json!({"decision": "block", "reason": reason})
            }
            Self::Refuse(reason) => decide("deny", reason),
            Self::Ask(reason) => decide("ask", reason),
            Self::Tell { model, user } => {
                let mut value = json!({});
                if !model.is_empty() {
                    value["hookSpecificOutput"] =
                        json!({"hookEventName": event, "additionalContext": model});
                }
                if !user.is_empty() {
                    value["systemMessage"] = user.as_str().into();
                }
                value
            }
        };
        Some(value.to_string())
    }
}
