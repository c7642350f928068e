//! A relay's room, as its host and as a client. The relay is trusted with nothing but carrying.

use std::{collections::HashMap, time::Duration};

use futures_util::{SinkExt, StreamExt, TryStreamExt, future::ready};
use serde::{Deserialize, Serialize};
use tokio::{sync::mpsc, task::JoinSet, time::timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_util::sync::PollSender;
use url::Url;

use crate::{
    key::Key,
    socket::Socket,
    tidy,
    wire::{self, Wire},
};

const JOIN_TIME: Duration = Duration::from_secs(15);
/// A host that was just started, or whose relay was, joins within this.
const HOST_TIME: Duration = Duration::from_secs(6);
const SILENCE: Duration = Duration::from_secs(20);
const WRITE_TIME: Duration = Duration::from_secs(60);
/// A room has four clients. The rest is for links that have yet to notice their end.
const MAX_VISITS: usize = 16;

#[derive(Serialize, Deserialize)]
#[serde(tag = "t", rename_all = "lowercase")]
enum Envelope {
    Join { role: String, room: Key },
    Relay { status: String, error: Option<String> },
    Open { cid: String },
    Data { cid: String, d: String },
    Close { cid: String },
}

impl Envelope {
    fn text(&self) -> String {
        serde_json::to_string(self).expect("it is plain")
    }
}

fn refusal(error: Option<String>) -> String {
    format!("the relay refuses: {}", tidy(&error.unwrap_or_default()))
}

async fn join(relay: &str, room: Key, role: &str) -> Result<Socket, String> {
    let mut url = Url::parse(relay).map_err(|error| error.to_string())?;
    url.query_pairs_mut().append_pair("room", &room.to_string());
    let mut socket =
        timeout(JOIN_TIME, wire::dial(url.as_str())).await.map_err(|_| "no answer")??;
    let join = Envelope::Join { role: role.into(), room };
    socket.send(Message::text(join.text())).await.map_err(|error| error.to_string())?;
    Ok(socket)
}

/// A wire to the room's host.
pub async fn visit(relay: &str, room: Key) -> Result<Wire, String> {
    let Wire { output, mut input } = Wire::over(join(relay, room, "client").await?);
    let absent = "the host is not on the relay";
    let online = async {
        loop {
            match serde_json::from_str(&input.next().await.ok_or(absent)??) {
                Ok(Envelope::Relay { status, .. }) if status == "peer-online" => return Ok(()),
                Ok(Envelope::Relay { status, error }) if status == "error" => {
                    return Err(refusal(error));
                }
                _ => {}
            }
        }
    };
    timeout(HOST_TIME, online).await.map_err(|_| absent)??;
    let input = input.try_filter_map(|text| {
        ready(match text.starts_with('{').then(|| serde_json::from_str(&text)) {
            None => Ok(Some(text)),
            Some(Ok(Envelope::Relay { status, .. })) if status == "peer-offline" => {
                Err("the host left the relay".into())
            }
            Some(_) => Ok(None),
        })
    });
    Ok(Wire { output, input: input.boxed() })
}

/// Holds the room and serves its clients until the relay is lost, and then says why.
pub async fn keep<F: Future<Output = ()> + Send + 'static>(
    relay: &str,
    room: Key,
    mut joined: impl FnMut(),
    serve: impl Fn(Wire) -> F,
) -> Result<std::convert::Infallible, String> {
    let (mut output, mut input) = join(relay, room, "host").await?.split();
    let (queue, mut queued) = mpsc::channel::<Message>(8);
    let write = async {
        while let Some(message) = queued.recv().await {
            let sent = timeout(WRITE_TIME, output.send(message)).await;
            sent.map_err(|_| "the relay stopped reading")?.map_err(|error| error.to_string())?;
        }
        Err("the connection was closed".into())
    };
    let read = async {
        let mut clients = HashMap::new();
        let mut visits = JoinSet::new();
        loop {
            let mut frame = timeout(SILENCE, input.next()).await;
            if frame.is_err() {
                let _ = queue.try_send(Message::Ping(Default::default()));
                frame = timeout(SILENCE, input.next()).await;
            }
            let frame = frame.map_err(|_| "the relay stopped answering")?;
            let frame = frame.ok_or("the relay closed the connection")?;
            let Message::Text(text) = frame.map_err(|error| error.to_string())? else { continue };
            while visits.try_join_next().is_some() {}
            clients.retain(|_, client: &mut mpsc::Sender<String>| !client.is_closed());
            match serde_json::from_str(&text) {
                Ok(Envelope::Relay { status, error }) if status == "error" => {
                    return Err(refusal(error));
                }
                Ok(Envelope::Relay { .. }) => joined(),
                Ok(Envelope::Open { cid }) if visits.len() < MAX_VISITS => {
                    let (client, frames) = mpsc::channel(16);
                    clients.insert(cid.clone(), client);
                    let (visit, queue) = (serve(wire_of(&cid, frames, &queue)), queue.clone());
                    visits.spawn(async move {
                        visit.await;
                        let _ = queue.send(Message::text(Envelope::Close { cid }.text())).await;
                    });
                }
                Ok(Envelope::Data { cid, d }) => {
                    if let Some(client) = clients.get(&cid) {
                        let _ = client.send(d).await;
                    }
                }
                Ok(Envelope::Close { cid }) => drop(clients.remove(&cid)),
                _ => {}
            }
        }
    };
    tokio::select! {
        lost = write => lost,
        lost = read => lost,
    }
}

fn wire_of(cid: &str, mut frames: mpsc::Receiver<String>, queue: &mpsc::Sender<Message>) -> Wire {
    let cid = cid.to_owned();
    let output = PollSender::new(queue.clone()).sink_map_err(|_| "the relay was lost".to_owned());
    let wrap = move |d| ready(Ok(Message::text(Envelope::Data { cid: cid.clone(), d }.text())));
    let input = futures_util::stream::poll_fn(move |context| frames.poll_recv(context));
    Wire { output: Box::pin(output.with(wrap)), input: input.map(Ok).boxed() }
}
