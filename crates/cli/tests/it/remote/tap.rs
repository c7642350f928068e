//! A relay that cannot be trusted: the real one, behind a tap that keeps every frame and can meddle with one.

use std::sync::{Arc, Mutex};

use futures_util::{SinkExt, StreamExt};
use tokio::{
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    sync::Notify,
};
use tokio_tungstenite::{accept_async, client_async, tungstenite::Message};

use crate::{serving::Relay, *};

#[derive(Clone, Copy, Debug)]
pub enum Harm {
    Tamper,
    Replay,
    /// Delivers it after the next.
    Reorder,
}

#[derive(Default)]
pub struct Seen {
    /// Each connection's frames, with whether they went to the relay.
    pub connections: Vec<Vec<(bool, String)>>,
    /// For the next long frame that a client sends, or that it receives.
    pub harm: Option<(bool, Harm)>,
}

pub struct Tap {
    pub url: String,
    pub seen: Arc<Mutex<Seen>>,
    cut: Arc<Notify>,
    _runtime: Runtime,
    _relay: Relay,
}

impl Tap {
    pub fn start(world: &World) -> Self {
        let (relay, runtime) = (Relay::start(world, "", ""), Runtime::new().unwrap());
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let (seen, cut) = (Arc::default(), Arc::new(Notify::new()));
        let shared = (Arc::clone(&seen), cut.clone(), relay.1.address.clone());
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (seen, cut, relay) = shared.clone();
                tokio::spawn(async move { carry(stream, &relay, &seen, &cut).await });
            }
        });
        Self { url, seen, cut, _runtime: runtime, _relay: relay }
    }

    /// Drops every client's connection.
    pub fn cut(&self) {
        self.cut.notify_waiters();
    }
}

async fn carry(near: TcpStream, relay: &str, seen: &Mutex<Seen>, cut: &Notify) -> Option<()> {
    let far = TcpStream::connect(relay).await.ok()?;
    [&near, &far].iter().try_for_each(|stream| stream.set_nodelay(true)).ok()?;
    let (mut near, mut far) =
        (accept_async(near).await.ok()?, client_async("ws://relay/", far).await.ok()?.0);
    let number = {
        let connections = &mut seen.lock().unwrap().connections;
        connections.push(Vec::new());
        connections.len() - 1
    };
    let (mut is_client, mut held, mut cut) = (false, [None, None], std::pin::pin!(cut.notified()));
    loop {
        let (is_up, message) = tokio::select! {
            message = near.next() => (true, message?.ok()?),
            message = far.next() => (false, message?.ok()?),
            () = &mut cut, if is_client => return None,
        };
        let to = if is_up { &mut far } else { &mut near };
        let Message::Text(text) = &message else {
            to.send(message).await.ok()?;
            continue;
        };
        is_client |= text.contains(r#""role":"client""#);
        let harm = {
            let mut seen = seen.lock().unwrap();
            seen.connections[number].push((is_up, text.to_string()));
            seen.harm.take_if(|(way, _)| is_client && *way == is_up && text.len() > 100)
        };
        let held = &mut held[usize::from(is_up)];
        let messages = match harm.map(|(_, harm)| harm) {
            None => [message].into_iter().chain(held.take()).collect(),
            Some(Harm::Tamper) => {
                let other = if text.starts_with('A') { "B" } else { "A" };
                vec![Message::text(format!("{other}{}", &text[1..]))]
            }
            Some(Harm::Replay) => vec![message.clone(), message],
            Some(Harm::Reorder) => {
                *held = Some(message);
                Vec::new()
            }
        };
        for message in messages {
            to.send(message).await.ok()?;
        }
    }
}
