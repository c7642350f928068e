//! What Codex tells of its account: the sign-in, the models and the limits.

use flowsmith_protocol::{ModelView, QuotaWindow};
use serde_json::Value;

use crate::{json::Lenient, turn::Turn};

/// Takes the result of `account/read`. Codex does not know whether another provider's key is there.
pub(super) fn signed_in(result: &Value) -> Option<bool> {
    let has_account = result["account"].is_object();
    (has_account || result["requiresOpenaiAuth"] == true).then_some(has_account)
}

/// Takes the result of `model/list`.
pub(super) fn models(result: &Value) -> Vec<ModelView> {
    let effort = |one: &Value| one["reasoningEffort"].text().into();
    let view = |model: &Value| ModelView {
        id: model.first_text(&["model", "id"]).into(),
        name: model.first_text(&["displayName", "id"]).into(),
        description: model["description"].as_str().map(Into::into),
        efforts: model["supportedReasoningEfforts"].list().iter().map(effort).collect(),
        is_default: model["isDefault"] == true,
    };
    result["data"].list().iter().filter(|model| model["hidden"] != true).map(view).collect()
}

pub(super) fn limits(limits: &Value, turn: &mut Turn) {
    let window = |name: &str| {
        Some(QuotaWindow {
            minutes: limits[name]["windowDurationMins"].as_u64(),
            used_percent: limits[name]["usedPercent"].as_f64()?,
            resets_at: limits[name]["resetsAt"].as_u64().map(|at| at.saturating_mul(1000)),
        })
    };
    let windows: Vec<_> = ["primary", "secondary"].into_iter().filter_map(window).collect();
    let spent = windows.iter().filter(|one| one.used_percent >= 100.0);
    turn.state.resets_at = spent.filter_map(|one| one.resets_at).max();
    turn.quota(windows);
}
