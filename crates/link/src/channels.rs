//! Many conversations over one encrypted connection. Each has its own credit, so a slow reader holds up no other.

#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use flowsmith_protocol::rpc::MAX_REQUEST_BYTES;
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use crate::{
    frame::{Control, Frame, HEAD},
    noise::{Reader, Sealed, Writer},
};

pub const MAX_CHANNELS: usize = 64;
const PIECE: usize = 32 << 10;
const WINDOW: usize = 512 << 10;
const MAX_OWED: usize = WINDOW / 4;
const MAX_QUEUED_PIECES: usize = 16;
/// Only a peer that sends and does not read comes near it.
const MAX_QUEUED_FRAMES: usize = 4096;
const MAX_REPLY_BYTES: usize = 256 << 20;
const WRITE_TIME: Duration = Duration::from_secs(60);
const PARTING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Host,
    Device,
}

pub enum Event {
    Opened(Channel),
    Said(Control),
}

type Queued = (Frame, Option<OwnedSemaphorePermit>);

pub struct Link {
    side: Side,
    queue: mpsc::Sender<Queued>,
    room_in_queue: Arc<Semaphore>,
    table: Mutex<Table>,
    ended: CancellationToken,
}

struct Table {
    open: HashMap<u32, Entry>,
    last_id: u32,
    /// When a piece last passed, or a channel opened or closed.
    used_at: Instant,
}

struct Entry {
    pieces: mpsc::UnboundedSender<(Vec<u8>, bool)>,
    credit: Arc<Semaphore>,
    /// What the peer has sent and not been given back.
    taken: usize,
}

/// One JSON-RPC connection. It closes when both halves are dropped.
pub struct Channel {
    pub sender: Sender,
    pub receiver: Receiver,
}

struct Held {
    link: Arc<Link>,
    id: u32,
}

pub struct Sender {
    held: Arc<Held>,
    credit: Arc<Semaphore>,
}

pub struct Receiver {
    held: Arc<Held>,
    pieces: mpsc::UnboundedReceiver<(Vec<u8>, bool)>,
    message: Vec<u8>,
    owed: usize,
}

/// Drives a link. Dropping it ends the link.
pub struct Driver {
    link: Arc<Link>,
    queued: mpsc::Receiver<Queued>,
    sealed: Sealed,
}

impl Link {
    pub fn new(sealed: Sealed, side: Side) -> (Arc<Self>, Driver) {
        let (queue, queued) = mpsc::channel(MAX_QUEUED_FRAMES);
        let link = Arc::new(Self {
            side,
            queue,
            room_in_queue: Arc::new(Semaphore::new(MAX_QUEUED_PIECES)),
            table: Mutex::new(Table { open: HashMap::new(), last_id: 0, used_at: Instant::now() }),
            ended: CancellationToken::new(),
        });
        (link.clone(), Driver { link, queued, sealed })
    }

    /// `None` once it has ended, or has too many.
    pub fn open(self: &Arc<Self>) -> Option<Channel> {
        let mut table = self.table.lock();
        let id = table.last_id.checked_add(1)?;
        let channel = self.admit(&mut table, id)?;
        let is_queued = self.queue.try_send((Frame::Open(id), None)).is_ok();
        drop(table);
        is_queued.then_some(channel)
    }

    fn admit(self: &Arc<Self>, table: &mut Table, id: u32) -> Option<Channel> {
        if self.has_ended() || table.open.len() == MAX_CHANNELS || id <= table.last_id {
            return None;
        }
        let (sender, pieces) = mpsc::unbounded_channel();
        let credit = Arc::new(Semaphore::new(WINDOW));
        table.open.insert(id, Entry { pieces: sender, credit: credit.clone(), taken: 0 });
        (table.last_id, table.used_at) = (id, Instant::now());
        let held = Arc::new(Held { link: self.clone(), id });
        Some(Channel {
            sender: Sender { held: held.clone(), credit },
            receiver: Receiver { held, pieces, message: Vec::new(), owed: 0 },
        })
    }

    pub fn say(&self, control: Control) {
        self.push(Frame::Control(control), None);
    }

    /// Closes every channel at once. What is queued still has a moment to leave.
    pub fn end(&self) {
        self.ended.cancel();
        self.table.lock().open.clear();
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_cancelled()
    }

    /// How long nothing was said, and whether any channel is open.
    pub fn rest(&self) -> (Duration, bool) {
        let table = self.table.lock();
        (table.used_at.elapsed(), !table.open.is_empty())
    }

    fn push(&self, frame: Frame, place: Option<OwnedSemaphorePermit>) {
        if self.queue.try_send((frame, place)).is_err() {
            self.end();
        }
    }

    fn forget(&self, id: u32) -> bool {
        let mut table = self.table.lock();
        table.used_at = Instant::now();
        table.open.remove(&id).is_some()
    }

    fn take(self: &Arc<Self>, frame: Frame) -> Result<Option<Event>, &'static str> {
        match frame {
            Frame::Control(control) => return Ok(Some(Event::Said(control))),
            Frame::Open(id) if self.side == Side::Host => {
                let channel = self.admit(&mut self.table.lock(), id);
                if channel.is_none() {
                    self.push(Frame::Close(id), None);
                }
                return Ok(channel.map(Event::Opened));
            }
            Frame::Piece { channel, bytes, is_last } => {
                let mut table = self.table.lock();
                table.used_at = Instant::now();
                let Some(entry) = table.open.get_mut(&channel) else { return Ok(None) };
                entry.taken += bytes.len() + HEAD;
                if entry.taken > WINDOW {
                    return Err("the other side sent more than it had credit for");
                }
                let _ = entry.pieces.send((bytes, is_last));
            }
            Frame::Credit { channel, bytes } => {
                let table = self.table.lock();
                let Some(Entry { credit, .. }) = table.open.get(&channel) else { return Ok(None) };
                if credit.available_permits().saturating_add(bytes as usize) > WINDOW {
                    return Err("the other side gave back more credit than it took");
                }
                credit.add_permits(bytes as usize);
            }
            Frame::Close(id) => drop(self.forget(id)),
            Frame::Ping => self.push(Frame::Pong, None),
            Frame::Open(_) | Frame::Pong | Frame::Unknown => {}
        }
        Ok(None)
    }

    async fn read(self: &Arc<Self>, reader: &mut Reader, mut on: impl FnMut(Event)) -> String {
        // A phone in a pocket answers late, and a host is in no hurry to know.
        let seconds = if self.side == Side::Host { (30, 60) } else { (10, 10) };
        let [silence, patience] = [seconds.0, seconds.1].map(Duration::from_secs);
        loop {
            let mut frame = timeout(silence, reader.read()).await;
            if frame.is_err() {
                self.push(Frame::Ping, None);
                frame = timeout(patience, reader.read()).await;
            }
            let frame = frame.unwrap_or_else(|_| Err("the other side stopped answering".into()));
            match frame.and_then(|frame| Ok(self.take(frame)?)) {
                Ok(event) => event.into_iter().for_each(&mut on),
                Err(why) => return why,
            }
        }
    }

    async fn write(&self, writer: &mut Writer, queued: &mut mpsc::Receiver<Queued>) -> String {
        loop {
            let (frame, _place) = tokio::select! {
                biased;
                Some(next) = queued.recv() => next,
                () = self.ended.cancelled() => break,
            };
            match timeout(WRITE_TIME, writer.write(&frame)).await {
                Ok(Ok(())) => {}
                Ok(Err(why)) => return why,
                Err(_) => return "the other side stopped reading".into(),
            }
        }
        writer.close().await;
        "the connection was closed".into()
    }
}

impl Driver {
    /// Returns why the link ended.
    pub async fn run(mut self, on: impl FnMut(Event)) -> String {
        let Self { link, queued, sealed } = &mut self;
        let mut write = std::pin::pin!(link.write(&mut sealed.writer, queued));
        let why = tokio::select! {
            why = &mut write => return why,
            why = link.read(&mut sealed.reader, on) => why,
            () = link.ended.cancelled() => "the connection was closed".into(),
        };
        link.end();
        let _ = timeout(PARTING_TIME, write).await;
        why
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.link.end();
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.credit.close();
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.link.forget(self.id) {
            self.link.push(Frame::Close(self.id), None);
        }
    }
}

impl Sender {
    /// False once the channel has closed. Not safe to cancel.
    pub async fn send(&mut self, message: &str) -> bool {
        let Held { link, id } = &*self.held;
        let mut rest = message.as_bytes();
        loop {
            let (piece, later) = rest.split_at(rest.len().min(PIECE));
            let Ok(credit) = self.credit.acquire_many((piece.len() + HEAD) as u32).await else {
                return false;
            };
            credit.forget();
            let place = link.room_in_queue.clone().acquire_owned().await.ok();
            if self.credit.is_closed() {
                return false;
            }
            link.table.lock().used_at = Instant::now();
            let is_last = later.is_empty();
            link.push(Frame::Piece { channel: *id, bytes: piece.into(), is_last }, place);
            if is_last {
                return true;
            }
            rest = later;
        }
    }
}

impl Receiver {
    /// `None` once the channel has closed, or brings what is no message. Safe to cancel.
    pub async fn receive(&mut self) -> Option<String> {
        let Held { link, id } = &*self.held;
        let limit = if link.side == Side::Host { MAX_REQUEST_BYTES } else { MAX_REPLY_BYTES };
        loop {
            let (bytes, is_last) = self.pieces.recv().await?;
            self.owed += bytes.len() + HEAD;
            if self.owed >= MAX_OWED {
                let owed = std::mem::take(&mut self.owed);
                link.table.lock().open.entry(*id).and_modify(|entry| entry.taken -= owed);
                link.push(Frame::Credit { channel: *id, bytes: owed as u32 }, None);
            }
            self.message.extend(bytes);
            if self.message.len() > limit {
                return None;
            }
            if is_last {
                return String::from_utf8(std::mem::take(&mut self.message)).ok();
            }
        }
    }
}
