//! What Claude Code tells of its account: the sign-in, the models and the limits.

use flowsmith_protocol::{ModelView, QuotaWindow};
use serde_json::Value;

use crate::{Survey, json::Lenient, turn::Turn};

/// Takes the reply to `initialize`.
pub(super) fn survey(reply: &Value) -> Survey {
    let account = &reply["account"];
    let has = |key: &str| !matches!(account[key].text(), "" | "none");
    // A cloud provider's credentials are not the CLI's to know.
    let knows = account["apiProvider"] == "firstParty";
    let has_any = ["tokenSource", "apiKeySource", "email", "subscriptionType"].into_iter().any(has);
    let view = |model: &Value| ModelView {
        id: model["value"].text().into(),
        name: model.first_text(&["displayName", "value"]).into(),
        description: model["description"].as_str().map(Into::into),
        efforts: model["supportedEffortLevels"]
            .list()
            .iter()
            .map(|one| one.text().into())
            .collect(),
        is_default: model["value"] == "default",
    };
    let models = reply["models"].list().iter().map(view).collect();
    Survey { signed_in: knows.then_some(has_any), models }
}

/// Takes the body of a `rate_limit_event`.
pub(super) fn limit(limit: &Value, turn: &mut Turn) {
    let resets_at = limit["resetsAt"].as_u64().map(|seconds| seconds.saturating_mul(1000));
    let is_spent = limit["status"] == "rejected";
    turn.state.resets_at = resets_at.filter(|_| is_spent);
    let minutes = match limit["rateLimitType"].text() {
        "five_hour" => Some(5 * 60),
        kind => kind.starts_with("seven_day").then_some(7 * 24 * 60),
    };
    let used = limit["utilization"].as_f64().or(is_spent.then_some(1.0));
    let window = |used: f64| QuotaWindow { minutes, used_percent: used * 100.0, resets_at };
    turn.quota(Vec::from_iter(used.map(window)));
}
