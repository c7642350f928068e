//! The long connection of DingTalk and of Feishu, apart from its frames.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::ws::{Message, WebSocket, WebSocketUpgrade},
    http::Uri,
    response::Response,
};

use super::state::{Input, Mishap, Shared, State};
use crate::services::reply;

pub(super) struct Framing {
    /// The query parameter that holds the ticket.
    pub ticket: &'static str,
    pub greeting: Option<Message>,
    /// After it the connection is silent for 10 s, and then ends.
    pub farewell: Option<Message>,
    pub frames: fn(&mut State, &Input) -> Vec<Message>,
    /// Gives the answer to a frame of the bot, or what is wrong with it.
    pub hear: fn(&mut State, Message) -> Result<Option<Message>, String>,
}

pub(super) fn accept(
    shared: Arc<Shared>,
    uri: &Uri,
    upgrade: WebSocketUpgrade,
    framing: Framing,
) -> Response {
    let mut query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let ticket = query.find(|(name, _)| name == framing.ticket).unwrap_or_default().1;
    let hears = shared.edit(|state| {
        let at = state.tickets.iter().position(|(it, _)| *it == ticket);
        state.refusals.extend(at.is_none().then(|| format!("the ticket {ticket:?} is not good")));
        at.map(|at| state.tickets.remove(at).1)
    });
    match hears {
        None => reply(403, &[("handshake-status", "403")], ""),
        Some(hears) => upgrade.on_upgrade(async move |socket| {
            carry(&shared, socket, framing, hears).await;
        }),
    }
}

async fn carry(
    shared: &Shared,
    mut socket: WebSocket,
    framing: Framing,
    hears: bool,
) -> Option<()> {
    let connection = shared.connect();
    let mut changes = shared.changes.subscribe();
    // Nothing is delivered before the bot's first frame: Feishu's SDK misses what comes with the handshake.
    let mut is_ready = false;
    if let Some(greeting) = framing.greeting {
        socket.send(greeting).await.ok()?;
    }
    loop {
        let due = {
            let mut state = shared.state.lock();
            if !(hears && is_ready && state.connection == connection) {
                Ok(Vec::new())
            } else if let Some(mishap) = state.mishap.take() {
                Err(mishap)
            } else {
                let inputs = state.carry(connection);
                Ok(inputs.iter().flat_map(|it| (framing.frames)(&mut state, it)).collect())
            }
        };
        match due {
            Ok(frames) => {
                for frame in frames {
                    socket.send(frame).await.ok()?;
                }
            }
            Err(Mishap::Freeze) => std::future::pending().await,
            Err(Mishap::Disconnect) => {
                socket.send(framing.farewell?).await.ok()?;
                tokio::time::sleep(Duration::from_secs(10)).await;
                return None;
            }
        }
        let frame = tokio::select! {
            _ = changes.changed() => continue,
            frame = socket.recv() => frame?.ok()?,
        };
        if matches!(frame, Message::Text(_) | Message::Binary(_)) {
            is_ready = true;
            let answer = shared.edit(|state| {
                (framing.hear)(state, frame).unwrap_or_else(|wrong| {
                    state.refusals.push(wrong);
                    None
                })
            });
            if let Some(answer) = answer {
                socket.send(answer).await.ok()?;
            }
        }
    }
}
