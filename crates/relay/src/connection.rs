//! One WebSocket's life: join, forward, leave. No frame between two peers is dropped unless one of them is closed.

use std::{
    io::Cursor,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::{sleep, timeout},
};

use crate::{
    addresses::Pass,
    frames::{End, Envelope, Join, MAX_FRAME, MAX_JOIN, Notice, PING, PONG, Role, wrap},
    peer::Peer,
    rooms::{Notices, Refusal},
    server::Relay,
    wire::{self, Watcher},
};

/// The only buffer of an idle connection. A larger read goes past it.
const READ_BUFFER: usize = 2 << 10;
/// How long a closed connection has to take what was queued for it.
const LINGER: Duration = Duration::from_secs(30);

struct Connection<'a> {
    relay: &'a Relay,
    peer: Arc<Peer>,
    /// `None` if its address is not known, or is trusted.
    pass: Option<Pass>,
}

/// `early` came in with the HTTP request.
pub async fn serve(relay: &Relay, mut socket: TcpStream, early: Vec<u8>, pass: Option<Pass>) {
    let connection = Connection { relay, peer: relay.peers.add(), pass };
    let peer = &connection.peer;
    let (input, mut output) = socket.split();
    let mut input = BufReader::with_capacity(READ_BUFFER, Cursor::new(early).chain(input));
    let reading = async {
        tokio::select! {
            biased;
            () = peer.ended.cancelled() => {}
            Err(end) = connection.converse(&mut input) => peer.end(end),
            () = connection.keep_alive() => peer.end(End::Cut),
        }
        discard(input).await;
    };
    let writing = async {
        if peer.write_to(output.as_ref()).await.is_err() || output.shutdown().await.is_err() {
            peer.end(End::Cut);
        }
    };
    tokio::select! {
        biased;
        () = peer.cut.cancelled() => {}
        _ = async { tokio::join!(reading, writing) } => {}
        () = async { peer.ended.cancelled().await; sleep(LINGER).await } => {}
    }
    relay.peers.remove(peer);
}

/// Reads to the end, as a socket that is closed with unread bytes is reset and loses its last words.
pub async fn discard(input: impl AsyncRead + Unpin) {
    let mut input = input.take(2 * MAX_FRAME as u64);
    // An error ends it as well.
    let _ = tokio::io::copy(&mut input, &mut tokio::io::sink()).await;
}

/// Called with the rooms locked, so that every peer hears of changes in their order.
fn tell(notices: Notices<Arc<Peer>>) {
    notices.into_iter().for_each(|(peer, notice)| peer.send(&notice.text()));
}

/// Leaves the room when it is dropped.
struct Seat<'a>(&'a Connection<'a>, &'a str);

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let mut rooms = self.0.relay.rooms.lock();
        tell(rooms.leave(self.1, &self.0.peer));
    }
}

impl Connection<'_> {
    /// Ends only with how to close.
    async fn converse(&self, input: &mut (impl AsyncRead + Unpin)) -> Result<(), End> {
        let first = timeout(self.relay.limits.join_timeout, wire::read(input, MAX_JOIN, self));
        let join = match first.await.map_err(|_| End::NO_JOIN)? {
            Err(End::TOO_LARGE) => None,
            first => Join::parse(&first?),
        };
        let join = join.ok_or(End::BAD_JOIN)?;
        self.join(&join).await?;
        let _seat = Seat(self, &join.room);
        loop {
            self.peer.is_reading(0);
            self.relay.peers.shed(self.relay.limits.memory);
            let text = wire::read(input, MAX_FRAME, self).await?;
            match join.role {
                _ if text == PING => self.answer_heartbeat().await,
                Role::Host => self.forward_to_client(&join.room, &text).await,
                Role::Client => self.forward_to_host(&join.room, &text).await,
            }
        }
    }

    async fn keep_alive(&self) {
        let interval = self.relay.limits.ping_interval;
        sleep(interval).await;
        loop {
            let next = sleep(interval);
            if !self.peer.answers_within(interval).await {
                return;
            }
            next.await;
        }
    }

    async fn join(&self, join: &Join) -> Result<(), End> {
        let enter = || {
            let mut rooms = self.relay.rooms.lock();
            rooms.join(join, self.peer.clone()).map(tell)
        };
        let mut entered = enter();
        if let Err(Refusal::Taken(holders)) = &entered {
            let contest = join_all(holders.iter().map(|it| self.evict_if_silent(&join.room, it)));
            self.peer.hold_for(async { drop(contest.await) }).await;
            entered = enter();
        }
        let (why, end) = match (entered, join.role) {
            (Ok(()), _) => return Ok(()),
            (Err(Refusal::Taken(_)), Role::Host) => ("this room has a host", End::BUSY),
            (Err(Refusal::Taken(_)), Role::Client) => ("this room is full", End::BUSY),
            (Err(Refusal::TooManyRooms), _) => ("the relay has no room left", End::OVERLOADED),
        };
        self.peer.send(&Notice::Error(why).text());
        Err(end)
    }

    /// A phone that changed networks leaves a dead connection in its own place.
    async fn evict_if_silent(&self, room: &str, holder: &Arc<Peer>) {
        if !holder.answers_within(self.relay.limits.contest_timeout).await {
            if !holder.ended.is_cancelled() {
                holder.end(End::Cut);
            }
            let mut rooms = self.relay.rooms.lock();
            tell(rooms.leave(room, holder));
        }
    }

    async fn answer_heartbeat(&self) {
        if self.wait_for_room(&self.peer, false).await {
            self.peer.send(PONG);
        }
    }

    /// A client that has no host has been told so, and its frames go nowhere.
    async fn forward_to_host(&self, room: &str, text: &str) {
        let Some((host, cid)) = self.relay.rooms.lock().host(room, &self.peer) else { return };
        if self.wait_for_room(&host, false).await {
            host.send(&wrap(cid, text));
        }
    }

    /// A bad envelope does not end the host, whose other clients would pay for it.
    async fn forward_to_client(&self, room: &str, text: &str) {
        match Envelope::parse(text) {
            Some(Envelope::Data(cid, data)) => {
                let found = self.relay.rooms.lock().client(room, &self.peer, cid);
                if let Some((client, is_shared)) = found
                    && self.wait_for_room(&client, is_shared).await
                {
                    client.send(&data);
                }
            }
            Some(Envelope::Close(cid)) => {
                let mut rooms = self.relay.rooms.lock();
                if let Some((client, notices)) = rooms.dismiss(room, &self.peer, cid) {
                    client.end(End::BY_HOST);
                    tell(notices);
                }
            }
            None => {}
        }
    }

    /// Pushes back on this sender while `reader` is behind. Says whether the sender may still speak.
    async fn wait_for_room(&self, reader: &Peer, is_shared: bool) -> bool {
        if reader.is_full(&self.relay.limits) {
            self.peer.hold_for(reader.make_room(&self.relay.limits, is_shared)).await;
        }
        !self.peer.ended.is_cancelled()
    }
}

impl Watcher for Connection<'_> {
    async fn allow(&self, more: usize, total: usize) {
        let Relay { limits, peers, .. } = self.relay;
        let delay = self.pass.as_ref().map(|pass| pass.delay(limits, more, Instant::now()));
        if let Some(delay) = delay.filter(|delay| !delay.is_zero()) {
            self.peer.hold_for(sleep(delay)).await;
        }
        self.peer.is_reading(total);
        peers.shed(limits.memory);
        if self.peer.ended.is_cancelled() {
            // What it reads is no longer counted, so it must not go on before `serve` sees the end.
            std::future::pending().await
        }
    }

    fn heard(&self) {
        self.peer.heard();
    }

    fn pinged(&self, payload: &[u8]) {
        self.peer.pong(payload);
    }
}
