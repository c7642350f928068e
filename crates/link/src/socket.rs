//! Dials a WebSocket through an HTTP client, so that its roots and proxy settings hold.

use std::error::Error;

use reqwest::{Client, StatusCode, Upgraded};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

pub type Socket = WebSocketStream<Upgraded>;

/// An error with each of its causes.
pub fn causes(error: &dyn Error) -> String {
    let all = std::iter::successors(Some(error), |&error| error.source());
    all.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Takes `ws`, `wss`, `http` and `https`. A failure does not repeat the address, which may hold a ticket.
pub async fn dial(client: &Client, url: &str, max_message: usize) -> Result<Socket, String> {
    let url = url.strip_prefix("ws").map_or(url.into(), |rest| format!("http{rest}"));
    let failed = |error: reqwest::Error| {
        let all = causes(&error.without_url());
        all.trim_start_matches("error sending request: client error (Connect): ").to_owned()
    };
    let request = client
        .get(url)
        .header("connection", "Upgrade")
        .header("upgrade", "websocket")
        .header("sec-websocket-version", "13")
        .header("sec-websocket-key", generate_key());
    let response = request.send().await.map_err(failed)?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(format!("it answers HTTP {} and opens no WebSocket", response.status()));
    }
    let stream = response.upgrade().await.map_err(failed)?;
    Ok(WebSocketStream::from_raw_socket(stream, Role::Client, Some(config(max_message))).await)
}

pub(crate) fn config(max_message: usize) -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(16 << 10)
        .max_message_size(Some(max_message))
        .max_frame_size(Some(max_message))
}
