//! `/control`, through which a test in another process scripts the model and reads what it was sent.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use serde_json::{Value, json};

use super::Shared;

/// The body is `[TEXT, STEPS]`, as for [`Model::on`](super::Model::on).
pub(super) async fn script(
    State(shared): State<Arc<Shared>>,
    body: String,
) -> Result<(), (StatusCode, String)> {
    let turn = serde_json::from_str(&body);
    let turn = turn.map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
    shared.turns.lock().push(turn);
    Ok(())
}

pub(super) async fn requests(State(shared): State<Arc<Shared>>) -> String {
    let requests = shared.requests.lock();
    let all = requests.iter().map(|it| {
        json!({
            "agent": it.agent, "model": it.model, "prompt": it.prompt,
            "toolResults": it.tool_results, "body": it.body,
        })
    });
    Value::from_iter(all).to_string()
}
