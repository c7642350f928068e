//! A WebSocket that pings, and fails when the other side has gone silent.

use std::time::Duration;

use flowsmith_link::socket::{Socket, dial};
use futures_util::{SinkExt, StreamExt};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::{Bytes, Message};

use super::{
    Fault,
    api::{Api, MAX_INCOMING},
};

pub(super) struct Line<'a> {
    api: &'a Api,
    socket: Socket,
    ping: Message,
    pub beat: Duration,
    /// When to ping, or to give up on the answer to a ping.
    due: Instant,
    is_waiting: bool,
}

impl<'a> Line<'a> {
    pub async fn open(api: &'a Api, url: &str, ping: Message) -> Result<Self, Fault> {
        let socket = timeout(api.timing.patience, dial(&api.client, url, MAX_INCOMING)).await;
        let socket = socket.unwrap_or(Err("its WebSocket does not open in time".into()));
        let socket = socket.map_err(|cause| api.unreachable(&cause))?;
        Ok(Self {
            api,
            socket,
            ping,
            beat: api.timing.beat,
            due: Instant::now(),
            is_waiting: false,
        })
    }

    /// The next text or binary message.
    pub async fn next(&mut self) -> Result<Bytes, Fault> {
        loop {
            let message = tokio::select! {
                // An answer that is here counts, however late it is read.
                biased;
                message = self.socket.next() => message,
                () = sleep_until(self.due) => {
                    if self.is_waiting {
                        return Err(self.lost("it does not answer a ping"));
                    }
                    self.send(self.ping.clone()).await?;
                    (self.due, self.is_waiting) = (Instant::now() + self.api.timing.patience, true);
                    continue;
                }
            };
            if std::mem::take(&mut self.is_waiting) {
                self.due = Instant::now() + self.beat;
            }
            match message {
                None | Some(Ok(Message::Close(_))) => return Err(self.lost("it was closed")),
                Some(Err(error)) => return Err(self.lost(&error.to_string())),
                Some(Ok(it @ (Message::Text(_) | Message::Binary(_)))) => return Ok(it.into_data()),
                Some(Ok(_)) => {}
            }
        }
    }

    pub async fn send(&mut self, message: Message) -> Result<(), Fault> {
        match timeout(self.api.timing.patience, self.socket.send(message)).await {
            Ok(sent) => sent.map_err(|error| self.lost(&error.to_string())),
            Err(_) => Err(self.lost("it takes no more data")),
        }
    }

    pub fn lost(&self, cause: &str) -> Fault {
        Fault::Passing(format!("the connection to {} ended: {cause}", self.api.name))
    }
}
