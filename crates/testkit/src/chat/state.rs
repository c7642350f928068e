//! What every mock of a chat platform remembers.

use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Condvar, Mutex};
use serde_json::Value;
use tokio::sync::watch;

use super::{Chat, Sent};

#[derive(Clone, Debug)]
pub(super) enum Act {
    Say(String),
    Chatter(String),
    Click { message: usize, value: Value },
}

/// Something that a person did.
#[derive(Clone, Debug)]
pub(super) struct Input {
    pub number: u64,
    pub person: usize,
    pub is_group: bool,
    pub act: Act,
    /// In Unix milliseconds.
    pub at: u64,
}

pub(super) enum Mishap {
    Disconnect,
    Freeze,
}

/// A label, and what a click carries.
pub(super) type Buttons = Vec<(String, Value)>;

pub(super) struct Shown {
    pub sent: Sent,
    pub buttons: Buttons,
    pub is_taken: bool,
    pub at: u64,
}

#[derive(Default)]
pub(super) struct State {
    pub url: String,
    pub people: Vec<String>,
    /// Those who have written to the bot in private.
    pub met: Vec<usize>,
    pub blocked: Vec<String>,
    /// Not yet acknowledged, each with the connection that last carried it.
    pub pending: Vec<(Input, Option<u64>)>,
    pub last: Option<Input>,
    /// Telegram's clicks that are delivered and not answered.
    pub spinning: Vec<u64>,
    /// The newest connection, which gets everything.
    pub connection: u64,
    pub mishap: Option<Mishap>,
    pub shown: Vec<Shown>,
    /// Feishu's keys against double sending, each with its message.
    pub uuids: Vec<(String, usize)>,
    pub throttled: usize,
    pub loses_answer: bool,
    pub is_revoked: bool,
    /// Tokens are numbered from 1. Those up to `expired` are no longer good.
    pub issued: u64,
    pub expired: u64,
    /// Each opens one connection, and says whether that hears messages.
    pub tickets: Vec<(String, bool)>,
    pub refusals: Vec<String>,
    pub admitted: Vec<(String, Instant)>,
    told_to_wait: Option<(String, Instant)>,
}

impl State {
    pub fn person(&mut self, name: &str) -> usize {
        self.people.iter().position(|it| it == name).unwrap_or_else(|| {
            self.people.push(name.into());
            self.people.len() - 1
        })
    }

    /// The name of the person with this id.
    pub fn named(&self, id: &str, person_id: fn(usize) -> String) -> Option<String> {
        let mut all = self.people.iter().enumerate();
        all.find(|(person, _)| person_id(*person) == id).map(|(_, name)| name.clone())
    }

    pub fn act(&mut self, name: &str, is_group: bool, act: Act) {
        let number = self.last.as_ref().map_or(1, |it| it.number + 1);
        let input = Input { number, person: self.person(name), is_group, act, at: milliseconds() };
        self.met.extend((!is_group).then_some(input.person));
        self.last = Some(input.clone());
        self.pending.push((input, None));
    }

    /// What this connection has not carried yet.
    pub fn carry(&mut self, connection: u64) -> Vec<Input> {
        let due = self.pending.iter_mut().filter(|(_, carrier)| *carrier != Some(connection));
        due.map(|(input, carrier)| {
            *carrier = Some(connection);
            input.clone()
        })
        .collect()
    }

    pub fn acknowledge(&mut self, number: u64) {
        let mut all = self.pending.iter();
        if let Some(at) = all.position(|(it, carrier)| it.number == number && carrier.is_some()) {
            self.pending.remove(at);
        }
    }

    pub fn issue(&mut self) -> String {
        self.issued += 1;
        format!("dummy-token-{}", self.issued)
    }

    pub fn is_good(&mut self, token: Option<&str>) -> bool {
        let number = token.and_then(|it| it.strip_prefix("dummy-token-")?.parse::<u64>().ok());
        if number.is_none_or(|it| it > self.issued) {
            self.refusals.push(format!("the token {token:?} was never issued"));
            return false;
        }
        number > Some(self.expired)
    }

    pub fn ticket(&mut self, hears: bool) -> String {
        let ticket = format!("{}:ticket", self.issue());
        self.tickets.push((ticket.clone(), hears));
        ticket
    }

    /// Counts a message against a chat's rate. Past it, gives the seconds to wait.
    pub fn admit(&mut self, to: &str, count: usize, seconds: u64) -> Result<(), u64> {
        let (now, per) = (Instant::now(), Duration::from_secs(seconds));
        if self.told_to_wait.as_ref().is_some_and(|(it, until)| it == to && now < *until) {
            self.refusals.push(format!("a message to {to} did not wait as it was told"));
            return Err(1);
        }
        if self.throttled > 0 {
            self.throttled -= 1;
            self.told_to_wait = Some((to.into(), now + Duration::from_secs(1)));
            return Err(1);
        }
        if self.admitted.iter().filter(|(it, at)| it == to && now - *at < per).count() >= count {
            self.refusals.push(format!("over {count} messages to {to} in {seconds} s"));
            return Err(seconds);
        }
        self.admitted.push((to.into(), now));
        Ok(())
    }

    /// Gives the message's number.
    pub fn show(&mut self, to: &str, text: &str, live: Vec<String>, buttons: Buttons) -> usize {
        let number = self.shown.len();
        let sent = Sent { to: to.into(), text: text.into(), live, number };
        self.shown.push(Shown { sent, buttons, is_taken: false, at: milliseconds() });
        number
    }

    pub fn chat_of(&self, input: &Input) -> &str {
        if input.is_group { Chat::GROUP } else { &self.people[input.person] }
    }
}

#[derive(Default)]
pub(super) struct Shared {
    /// Locked directly by those who wait for changes, lest they wake themselves.
    pub state: Mutex<State>,
    pub changes: watch::Sender<()>,
    changed: Condvar,
}

impl Shared {
    pub fn edit<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changes.send_replace(());
        self.changed.notify_all();
        result
    }

    pub fn until<T>(&self, what: &str, mut find: impl FnMut(&mut State) -> Option<T>) -> T {
        let deadline = Instant::now() + Duration::from_secs(60);
        let mut state = self.state.lock();
        loop {
            if let Some(found) = find(&mut state) {
                return found;
            }
            assert!(
                !self.changed.wait_until(&mut state, deadline).timed_out(),
                "waited in vain for {what}\nsent: {:#?}\nrefused: {:#?}\nunacknowledged: {:?}",
                state.shown.iter().map(|it| (&it.sent.to, &it.sent.text)).collect::<Vec<_>>(),
                state.refusals,
                state.pending,
            );
        }
    }

    /// Makes a new connection the one that gets everything.
    pub fn connect(&self) -> u64 {
        self.edit(|state| {
            state.connection += 1;
            state.connection
        })
    }
}

pub(super) fn milliseconds() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().expect("the clock is past 1970").as_millis() as u64
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
