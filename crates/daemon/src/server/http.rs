//! The loopback port, which serves the protocol as a WebSocket at `/rpc`, MCP at `/mcp`, and the cockpit.
//! Any web page can reach a loopback port, so a foreign `Host` or `Origin` is refused before anything else, and every
//! method still needs a token.

use std::{ffi::OsStr, sync::Arc};

use axum::{
    Router,
    extract::{
        Request, State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::{HeaderMap, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use flowsmith_protocol::rpc::MAX_REQUEST_BYTES;
use flowsmith_web::{FOLDER_VARIABLE, Page};
use futures_util::{SinkExt, StreamExt, future::ready};
use tokio::net::TcpListener;

use super::connection;
use crate::daemon::Daemon;

pub(super) async fn serve(daemon: Arc<Daemon>, listener: TcpListener, port: u16) {
    let folder = daemon.env.get(OsStr::new(FOLDER_VARIABLE)).map(Into::into);
    let router = Router::new()
        .route("/rpc", get(upgrade))
        .with_state(daemon.clone())
        .merge(flowsmith_web::router(Page::Cockpit, folder))
        .merge(crate::tools::mcp::route(daemon))
        .layer(middleware::from_fn_with_state(port, refuse_strangers));
    // It never returns: errors in accepting are waited out.
    let _ = axum::serve(listener, router).await;
}

fn is_ours(headers: &HeaderMap, port: u16) -> bool {
    let are_ours = |name, scheme: &str| {
        let ours = ["127.0.0.1", "localhost"].map(|host| format!("{scheme}{host}:{port}"));
        headers.get_all(name).iter().all(|value| {
            ours.iter().any(|ours| value.as_bytes().eq_ignore_ascii_case(ours.as_bytes()))
        })
    };
    headers.contains_key(header::HOST)
        && are_ours(header::HOST, "")
        && are_ours(header::ORIGIN, "http://")
}

async fn refuse_strangers(State(port): State<u16>, request: Request, next: Next) -> Response {
    if is_ours(request.headers(), port) {
        return next.run(request).await;
    }
    (StatusCode::FORBIDDEN, "This daemon answers only its own address and pages.\n").into_response()
}

async fn upgrade(State(daemon): State<Arc<Daemon>>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(MAX_REQUEST_BYTES).on_upgrade(|socket: WebSocket| {
        let (output, input) = socket.split();
        let input = input.filter_map(|frame| {
            ready(match frame {
                Ok(Message::Text(text)) => Some(Ok(text.to_string())),
                Ok(_) => None,
                Err(error) => Some(Err(error.to_string())),
            })
        });
        let output = output.sink_map_err(drop).with(|text: String| ready(Ok(Message::text(text))));
        connection::serve(daemon, connection::Door::Open, input, output)
    })
}
