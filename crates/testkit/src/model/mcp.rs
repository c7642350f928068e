//! A small MCP server beside the model, for tests of how a CLI reaches one.

use std::{convert::Infallible, time::Duration};

use axum::{
    http::{HeaderMap, StatusCode},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::stream;
use serde_json::{Value, json};

/// The bearer token that it demands.
pub const MCP_TOKEN: &str = "scripted-mcp-token";
/// Its only tool. It waits for `seconds`, if given, and then returns `text` in capitals.
pub const MCP_TOOL: &str = "shout";

pub(super) async fn answer(headers: HeaderMap, body: String) -> Response {
    if headers.get("authorization").is_none_or(|given| *given != format!("Bearer {MCP_TOKEN}")) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let request: Value = body.parse().unwrap_or_default();
    let (Some(id), params) = (request.get("id"), &request["params"]) else {
        return StatusCode::ACCEPTED.into_response();
    };
    let result = match request["method"].as_str().unwrap_or_default() {
        "initialize" => json!({
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "scripted", "version": "1"},
        }),
        "tools/list" => {
            let properties = json!({"text": {"type": "string"}, "seconds": {"type": "integer"}});
            let schema = json!({"type": "object", "properties": properties, "required": ["text"]});
            json!({"tools": [{"name": MCP_TOOL, "description": "Shouts.", "inputSchema": schema}]})
        }
        "tools/call" => return call(id, &params["arguments"]),
        "ping" => json!({}),
        _ => {
            let error = json!({"code": -32601, "message": "Method not found"});
            return reply(&json!({"jsonrpc": "2.0", "id": id, "error": error}));
        }
    };
    reply(&json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

/// Answers as a stream that is kept alive, since some clients give up on a silent connection.
fn call(id: &Value, arguments: &Value) -> Response {
    let wait = Duration::from_secs(arguments["seconds"].as_u64().unwrap_or(0));
    let text = arguments["text"].as_str().unwrap_or_default().to_uppercase();
    let reply = json!({"jsonrpc": "2.0", "id": id, "result": {"content": [{"type": "text", "text": text}]}});
    let events = stream::once(async move {
        tokio::time::sleep(wait).await;
        Ok::<_, Infallible>(Event::default().data(reply.to_string()))
    });
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

fn reply(message: &Value) -> Response {
    ([("content-type", "application/json")], message.to_string()).into_response()
}
