//! What waits to be written to one connection, whether it lives, and the bound on the memory of all of them.

use std::{
    collections::{HashMap, VecDeque},
    io::{self, ErrorKind},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{net::TcpStream, sync::Notify, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    Limits,
    frames::End,
    wire::{self, OVERHEAD},
};

#[derive(Default)]
pub struct Peer {
    state: Mutex<State>,
    /// What all peers hold together.
    total: Arc<AtomicUsize>,
    has_output: Notify,
    drained: Notify,
    life: Notify,
    /// Nothing more is read from it, or queued for it.
    pub ended: CancellationToken,
    /// Nothing more is written either.
    pub cut: CancellationToken,
}

#[derive(Default)]
struct State {
    frames: VecDeque<Vec<u8>>,
    /// These two pass the queue, and do not pile up.
    owes_ping: bool,
    pong: Option<Vec<u8>>,
    close: Option<Vec<u8>>,
    /// The bytes of `frames`, of the frame being written and of the message being read.
    queued: usize,
    writing: usize,
    reading: usize,
    written: u64,
    /// Whether the relay has stopped reading it for now, and so cannot see its pongs.
    is_held: bool,
}

impl State {
    fn unsent(&self) -> usize {
        self.queued + self.writing
    }

    fn memory(&self) -> usize {
        self.unsent() + self.reading
    }

    fn forget_queue(&mut self) {
        (self.frames, self.queued) = (VecDeque::new(), 0);
    }

    /// With whether it is the last.
    fn next_frame(&mut self) -> Option<(Vec<u8>, bool)> {
        self.writing = 0;
        let ping = || std::mem::take(&mut self.owes_ping).then(wire::ping);
        if let Some(control) = self.pong.take().or_else(ping) {
            return Some((control, false));
        }
        let Some(frame) = self.frames.pop_front() else {
            self.frames.shrink_to(4);
            return self.close.take().map(|close| (close, true));
        };
        self.writing = frame.len() + OVERHEAD;
        self.queued -= self.writing;
        Some((frame, false))
    }
}

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Peer {
    /// The one way to change the state, so that the total stays true.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let before = state.memory();
        let result = change(&mut state);
        self.total.fetch_add(state.memory().wrapping_sub(before), Relaxed);
        result
    }

    fn output(&self, change: impl FnOnce(&mut State)) {
        if !self.ended.is_cancelled() {
            self.change(change);
            self.has_output.notify_one();
        }
    }

    /// Never waits: who forwards a frame calls [`Self::make_room`] first.
    pub fn send(&self, text: &str) {
        self.output(|state| {
            let frame = wire::text(text);
            state.queued += frame.len() + OVERHEAD;
            state.frames.push_back(frame);
        });
    }

    pub fn pong(&self, payload: &[u8]) {
        self.output(|state| state.pong = Some(wire::pong(payload)));
    }

    pub fn is_reading(&self, bytes: usize) {
        if !self.ended.is_cancelled() {
            self.change(|state| state.reading = bytes);
        }
    }

    /// The first close counts. A cut can still follow it.
    pub fn end(&self, end: End) {
        match end {
            End::Close(code, reason) => self.output(|state| {
                (state.reading, state.close) = (0, Some(wire::close(code, reason)));
            }),
            End::Cut => {
                self.change(|state| *state = State::default());
                self.cut.cancel();
            }
        }
        self.ended.cancel();
        self.drained.notify_waiters();
    }

    /// Closes it without what is queued.
    fn give_up(&self, end: End) {
        self.change(State::forget_queue);
        self.end(end);
    }

    pub fn heard(&self) {
        self.life.notify_waiters();
    }

    /// Pings it. Any sign of life is an answer, as a pong can be stuck behind a large frame.
    pub async fn answers_within(&self, time: Duration) -> bool {
        let life = self.life.notified();
        self.output(|state| state.owes_ping = true);
        let is_held = || self.state.lock().is_held;
        let answer = async { is_held() || timeout(time, life).await.is_ok() || is_held() };
        self.ended.run_until_cancelled(answer).await.unwrap_or(false)
    }

    /// Its silence does not count against it while the relay waits for something else.
    pub async fn hold_for(&self, wait: impl Future<Output = ()>) {
        self.change(|state| state.is_held = true);
        wait.await;
        self.change(|state| state.is_held = false);
    }

    pub fn is_full(&self, limits: &Limits) -> bool {
        self.state.lock().unsent() >= limits.queue && !self.ended.is_cancelled()
    }

    /// Waits until half the queue is free, or closes the peer. One that keeps others waiting has one stall's time for
    /// it. Any other may take as long as it goes on reading.
    pub async fn make_room(&self, limits: &Limits, keeps_others_waiting: bool) {
        let mut has_room = pin!(async {
            loop {
                let drained = self.drained.notified();
                if self.state.lock().unsent() <= limits.queue / 2 || self.ended.is_cancelled() {
                    return;
                }
                drained.await;
            }
        });
        loop {
            let written = self.state.lock().written;
            if timeout(limits.stall_timeout, &mut has_room).await.is_ok() {
                return;
            }
            if keeps_others_waiting || self.state.lock().written == written {
                return self.give_up(End::TOO_SLOW);
            }
        }
    }

    /// Ends after the close frame.
    pub async fn write_to(&self, socket: &TcpStream) -> io::Result<()> {
        loop {
            let next = self.change(State::next_frame);
            self.drained.notify_waiters();
            let Some((frame, is_last)) = next else {
                self.has_output.notified().await;
                continue;
            };
            self.write_frame(socket, &frame).await?;
            if is_last {
                return Ok(());
            }
        }
    }

    async fn write_frame(&self, socket: &TcpStream, mut rest: &[u8]) -> io::Result<()> {
        while !rest.is_empty() {
            match socket.try_write(rest) {
                Ok(count) => {
                    rest = &rest[count..];
                    self.change(|state| state.written += count as u64);
                    tokio::task::coop::consume_budget().await;
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    socket.writable().await?;
                    // A full socket makes room only when the far end takes something.
                    self.heard();
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// Every WebSocket, in a room or not.
#[derive(Default)]
pub struct Peers {
    /// By where each is in memory.
    all: Mutex<HashMap<usize, Arc<Peer>>>,
    total: Arc<AtomicUsize>,
}

impl Peers {
    pub fn add(&self) -> Arc<Peer> {
        let peer = Arc::new(Peer { total: self.total.clone(), ..Default::default() });
        self.all.lock().insert(Arc::as_ptr(&peer).addr(), peer.clone());
        peer
    }

    pub fn remove(&self, peer: &Arc<Peer>) {
        peer.end(End::Cut);
        self.all.lock().remove(&Arc::as_ptr(peer).addr());
    }

    pub fn end_all(&self, end: End) {
        self.all.lock().values().for_each(|peer| peer.end(end));
    }

    /// Closes whoever holds most until all fit. Waiting for memory would let a few half-sent frames stop every room.
    pub fn shed(&self, limit: usize) {
        while self.total.load(Relaxed) > limit {
            let all = self.all.lock();
            let Some(peer) = all.values().max_by_key(|it| it.state.lock().memory()) else { return };
            peer.give_up(if peer.ended.is_cancelled() { End::Cut } else { End::OVERLOADED });
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn limits() -> Limits {
        let stall_timeout = Duration::from_millis(1);
        Limits { queue: 1000, stall_timeout, ..Limits::read(&|_| None).unwrap() }
    }

    #[tokio::test]
    async fn a_trickling_reader_is_closed_only_if_others_wait_behind_it() {
        for keeps_others_waiting in [false, true] {
            let (peer, limits) = (Peer::default(), limits());
            peer.send(&"a".repeat(1000));
            assert!(peer.is_full(&limits));
            let mut room = pin!(peer.make_room(&limits, keeps_others_waiting));
            let mut stalls = 0;
            while futures_util::FutureExt::now_or_never(&mut room).is_none() {
                // For three stalls it takes a byte, and then nothing.
                peer.change(|state| state.written += u64::from(stalls < 3));
                tokio::time::sleep(limits.stall_timeout * 3).await;
                stalls += 1;
            }
            assert_eq!(stalls > 3, !keeps_others_waiting, "{stalls}");
            let close = wire::close(1013, "reading too slowly");
            assert_eq!(peer.change(State::next_frame), Some((close, true)));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..Default::default() })]

        #[test]
        fn memory_stays_under_the_limit_and_a_modest_peer_never_pays(
            acts in prop::collection::vec((0..4_usize, 0..7, 0..3000_usize), 0..50),
        ) {
            let peers = Peers::default();
            let (modest, others) = (peers.add(), [(); 4].map(|()| peers.add()));
            modest.send("hello");
            for (who, act, size) in acts {
                match act {
                    0..3 => others[who].send(&"a".repeat(size)),
                    3 => others[who].is_reading(size),
                    4 | 5 => drop(others[who].change(State::next_frame)),
                    _ => others[who].end(End::BY_HOST),
                }
                peers.shed(5000);
                let held: usize = peers.all.lock().values().map(|it| it.state.lock().memory()).sum();
                prop_assert!(held <= 5000 && held == peers.total.load(Relaxed));
            }
            prop_assert!(!modest.ended.is_cancelled());
            others.iter().chain([&modest]).for_each(|peer| peers.remove(peer));
            prop_assert_eq!(peers.total.load(Relaxed), 0);
        }
    }
}
