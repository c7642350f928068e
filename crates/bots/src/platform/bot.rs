//! What is the same on every platform: reconnecting, taking turns to send, and trying again.

use std::{convert::Infallible, time::Duration};

use futures_util::future::BoxFuture;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use super::{
    Event, Fault, Message, Platform, Said,
    api::Api,
    pace::{Lanes, Rate, Window},
};

const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// For one piece of a message.
const ATTEMPTS: u32 = 5;
const LONGEST_THROTTLE: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Copy)]
pub(super) struct Timing {
    /// Between pings, and the length of a poll.
    pub beat: Duration,
    /// For any answer.
    pub patience: Duration,
    /// The first pause after a failure, and the unit of one that the platform names.
    pub pause: Duration,
}

impl Timing {
    pub const USUAL: Self = Self {
        beat: Duration::from_secs(40),
        patience: Duration::from_secs(15),
        pause: Duration::from_secs(1),
    };

    /// Doubles with each failure. Up to half is left off, so that bots do not all return together.
    fn pause(&self, failures: u32) -> Duration {
        (self.pause * (1 << failures.min(16))).min(LONGEST_PAUSE).mul_f64(1.0 - chance() / 2.0)
    }
}

/// From 0 to 1.
pub(super) fn chance() -> f64 {
    f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / 255.0
}

pub(super) enum Unsent {
    /// With the time to wait, if the platform names one.
    Throttled(Option<Duration>),
    Failed(Fault),
}

impl From<Fault> for Unsent {
    fn from(fault: Fault) -> Self {
        Self::Failed(fault)
    }
}

/// One platform's side of a [`Bot`]. Nothing in it waits or tries again.
pub(super) trait Adapter: Send + Sync {
    /// One message on the platform.
    type Piece: Send + Sync;
    /// For all chats together.
    const RATE: Rate;

    fn api(&self) -> &Api;

    fn rate(chat: &str) -> Rate;

    fn pieces(chat: &str, message: &Message) -> Vec<Self::Piece>;

    fn check(&self) -> impl Future<Output = Result<String, Fault>> + Send;

    /// The seconds that the platform wants to pass before the next try to connect.
    fn told_pause(&self) -> f64 {
        0.0
    }

    /// Lasts as long as one connection.
    fn receive(&self, inbox: &Inbox) -> impl Future<Output = Result<Infallible, Fault>> + Send;

    fn post(
        &self,
        chat: &str,
        piece: &Self::Piece,
    ) -> impl Future<Output = Result<(), Unsent>> + Send;
}

/// When it is full the connection waits, and acknowledges nothing.
pub(super) struct Inbox(pub mpsc::Sender<Event>);

impl Inbox {
    pub async fn connected(&self) -> Result<(), Fault> {
        self.put(Event::Connected).await
    }

    pub async fn said(&self, said: Said) -> Result<(), Fault> {
        self.put(Event::Said(said)).await
    }

    async fn put(&self, event: Event) -> Result<(), Fault> {
        self.0.send(event).await.map_err(|_| Fault::Final("the bot has been stopped".into()))
    }
}

pub(super) struct Bot<A> {
    adapter: A,
    lanes: Lanes,
    all: tokio::sync::Mutex<Window>,
}

impl<A: Adapter> Bot<A> {
    pub fn new(adapter: A) -> Self {
        Self { adapter, lanes: Lanes::default(), all: Window::default().into() }
    }

    async fn deliver(&self, chat: &str, piece: &A::Piece, lane: &mut Window) -> Result<(), Fault> {
        let api = self.adapter.api();
        let (mut failures, mut throttles, mut waited) = (0, 0, Duration::ZERO);
        loop {
            sleep(lane.wait(A::rate(chat), Instant::now())).await;
            {
                let mut all = self.all.lock().await;
                sleep(all.wait(A::RATE, Instant::now())).await;
                all.note(A::RATE, Instant::now());
            }
            let outcome = self.adapter.post(chat, piece).await;
            // The platform has counted it by now, so its window never closes later than ours.
            lane.note(A::rate(chat), Instant::now());
            let pause = match outcome {
                Ok(()) => return Ok(()),
                Err(Unsent::Throttled(told)) => {
                    let pause = told.unwrap_or_else(|| api.timing.pause(throttles));
                    let pause = pause.max(Duration::from_secs(1));
                    (throttles, waited) = (throttles + 1, waited.saturating_add(pause));
                    if waited > LONGEST_THROTTLE {
                        let words = format!("{} throttles the bot for over 15 minutes", api.name);
                        return Err(Fault::Passing(words));
                    }
                    pause
                }
                Err(Unsent::Failed(Fault::Passing(_))) if failures + 1 < ATTEMPTS => {
                    failures += 1;
                    api.timing.pause(failures - 1)
                }
                Err(Unsent::Failed(fault)) => return Err(api.discreet(fault)),
            };
            sleep(pause).await;
        }
    }
}

impl<A: Adapter> Platform for Bot<A> {
    fn check(&self) -> BoxFuture<'_, Result<String, Fault>> {
        Box::pin(async { self.adapter.check().await.map_err(|it| self.adapter.api().discreet(it)) })
    }

    fn listen(&self, events: mpsc::Sender<Event>) -> BoxFuture<'_, Fault> {
        Box::pin(async {
            let (api, inbox) = (self.adapter.api(), Inbox(events));
            let mut failures = 0;
            loop {
                let began = Instant::now();
                let Err(fault) = self.adapter.receive(&inbox).await;
                let words = match api.discreet(fault) {
                    Fault::Passing(words) => words,
                    fault @ Fault::Final(_) => return fault,
                };
                if let Err(fault) = inbox.put(Event::Disconnected(words)).await {
                    return fault;
                }
                // A connection that ends at once counts as a failure.
                if began.elapsed() > LONGEST_PAUSE {
                    failures = 0;
                }
                let told = api.timing.pause.mul_f64(self.adapter.told_pause());
                sleep(api.timing.pause(failures).max(told)).await;
                failures += 1;
            }
        })
    }

    fn send<'a>(&'a self, chat: &'a str, message: &'a Message) -> BoxFuture<'a, Result<(), Fault>> {
        Box::pin(async {
            let mut lane = self.lanes.of(chat).lock_owned().await;
            for piece in A::pieces(chat, message) {
                self.deliver(chat, &piece, &mut lane).await?;
            }
            Ok(())
        })
    }
}
