//! Answers HTTP requests from the script.

use std::{convert::Infallible, sync::Arc};

use axum::{
    body::Body,
    extract::State,
    http::{Response, StatusCode, Uri},
};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::{
    Api, Failure, Request, Shared, Step, anthropic, chat, gemini, responses,
    script::place,
    wire::{Wire, list},
};

/// A CLI that shares its format with another puts its id before the usual path.
fn route(path: &str) -> Option<(Api, Wire, &str)> {
    let (before, rest) = path.split_at(path.find("/v1")?);
    let (api, wire, usual) = match rest {
        "/v1/messages" => (Api::Anthropic, anthropic::WIRE, "claude"),
        "/v1/responses" => (Api::Responses, responses::WIRE, "codex"),
        "/v1/chat/completions" => (Api::Chat, chat::WIRE, "opencode"),
        _ if path.ends_with(":streamGenerateContent") => (Api::Gemini, gemini::WIRE, "gemini"),
        _ => return None,
    };
    Some((api, wire, before.strip_prefix('/').unwrap_or(usual)))
}

pub(super) async fn answer(
    State(shared): State<Arc<Shared>>,
    uri: Uri,
    body: String,
) -> Response<Body> {
    let (Some((api, wire, cli)), Ok(json)) =
        (route(uri.path()), serde_json::from_str::<Value>(&body))
    else {
        return respond(StatusCode::NOT_FOUND.as_u16(), "application/json", &[], "{}".into());
    };
    let in_path = uri.path().rsplit(['/', ':']).nth(1);
    let model = json["model"].as_str().or(in_path).unwrap_or_default().to_owned();
    // A CLI also asks for titles and summaries, and offers no tools then. Codex lists its own elsewhere.
    let (id, steps) = if api != Api::Responses && list(&json["tools"]).is_empty() {
        (0, vec![Step::say("A title")])
    } else {
        let place = place(&shared.turns.lock(), &(wire.history)(&json));
        let mut requests = shared.requests.lock();
        let (prompt, tool_results) = (place.prompt, place.tool_results);
        requests.push(Request {
            api,
            agent: cli.into(),
            model: model.clone(),
            prompt,
            tool_results,
            body,
        });
        shared.arrived.notify_all();
        (requests.len(), place.steps)
    };
    for step in &steps {
        let refusal = match step {
            // Under any other code it takes a 429 for a passing limit, and waits in silence.
            Step::Fail(Failure::Quota) if cli == "reasonix" => {
                let mut refusal = (wire.error)(Failure::Quota);
                refusal.body["error"]["code"] = "insufficient_quota".into();
                refusal
            }
            Step::Fail(failure) => (wire.error)(*failure),
            Step::Limit(words) => {
                let mut refusal = (wire.error)(Failure::Quota);
                refusal.headers.retain(|(name, _)| name.starts_with("retry-after"));
                refusal.body["error"]["message"] = words.as_str().into();
                refusal.body["error"].as_object_mut().map(|error| error.remove("details"));
                // For its own code, Codex replaces the server's words.
                if api == Api::Responses {
                    let error =
                        serde_json::json!({"code": "rate_limit_exceeded", "message": words});
                    let event = serde_json::json!({"type": "response.failed", "response": {"error": error}});
                    return respond(200, "text/event-stream", &[], frame(&event).into());
                }
                refusal
            }
            _ => continue,
        };
        let body = refusal.body.to_string().into();
        return respond(refusal.status, "application/json", &refusal.headers, body);
    }
    let events = (wire.stream)(id, cli, &model, &steps);
    let opening: String = events.body.iter().map(frame).collect();
    let body = if steps.contains(&Step::Hang) {
        Body::from_stream(stream::iter([Ok::<_, Infallible>(opening)]).chain(stream::pending()))
    } else {
        (opening + &events.closing.iter().map(frame).collect::<String>()).into()
    };
    respond(StatusCode::OK.as_u16(), "text/event-stream", &[], body)
}

fn frame(event: &Value) -> String {
    match (event, event["type"].as_str()) {
        (Value::String(word), _) => format!("data: {word}\n\n"),
        (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        (_, None) => format!("data: {event}\n\n"),
    }
}

fn respond(status: u16, kind: &str, headers: &[(&str, String)], body: Body) -> Response<Body> {
    let response = Response::builder().status(status).header("content-type", kind);
    let response = headers.iter().fold(response, |all, (name, value)| all.header(*name, value));
    response.body(body).expect("the status and headers are valid")
}
