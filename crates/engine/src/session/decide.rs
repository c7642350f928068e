//! The one door into a session.

use std::path::PathBuf;

use flowsmith_protocol::{
    Answer, Ask, FaultKind, GateId, NativeSession, Notes, Reply, RunId, SessionId, Timestamp,
    TurnEnd, TurnOutcome, Usage, rpc::Error,
};

use super::{Event, Message, Session, view::choices};
use crate::{
    Context, Decision, Ids,
    choice::{choose, reply_to_question},
};

pub(super) const MAX_QUEUED: usize = 32;
const MAX_TITLE_CHARS: usize = 200;

#[derive(Clone, Debug)]
pub enum Input {
    /// Starts a turn, or waits for the one that is running.
    Send(Message),
    /// Takes back the queued message of that number.
    Unqueue(u32),
    /// What is absent stays. An empty title goes back to the one from the first message.
    Label {
        title: Option<String>,
        archived: Option<bool>,
    },
    Identified(NativeSession),
    Asked {
        key: String,
        ask: Ask,
    },
    Withdrawn {
        key: String,
    },
    Answer(GateId, Answer),
    /// The leg has ended.
    Ended(TurnEnd),
    /// The leg was stopped because its context filled.
    Filled(TurnEnd),
    /// The leg has ended, and the agent has yet to hear what its tools gave.
    Followed {
        end: TurnEnd,
        results: String,
    },
    Noted {
        notes: Notes,
        wants_successor: bool,
    },
    /// The steps of the agent's own plan that are not done.
    Planned(Vec<String>),
    Delegated(SessionId),
    Charged(Usage),
    /// The time that it is parked until may have come.
    Tick,
    /// Ends a turn that has no leg running.
    Interrupt,
    Recovered,
    Relink {
        from: PathBuf,
        to: PathBuf,
    },
}

/// One decision under way. Each event is applied as it is made.
pub(super) struct Decider<'a> {
    pub(super) session: &'a mut Session,
    pub(super) now: Timestamp,
    pub(super) ids: &'a mut Ids,
    events: Vec<Event>,
}

impl Session {
    pub fn decide(&mut self, input: Input, cx: Context<'_>) -> Decision<Event> {
        let mut decider = Decider { session: self, now: cx.now, ids: cx.ids, events: Vec::new() };
        let reply = decider.take(input);
        Decision { events: decider.events, reply }
    }
}

impl Decider<'_> {
    pub(super) fn emit(&mut self, event: Event) {
        self.session.apply(&event, self.now);
        self.events.push(event);
    }

    fn take(&mut self, input: Input) -> Result<(), Error> {
        let (is_open, has_leg) = (self.session.end.is_none(), self.session.has_leg());
        let interrupted = TurnEnd::bare(TurnOutcome::Interrupted);
        match input {
            Input::Send(_) if self.session.queue.len() >= MAX_QUEUED => {
                let error = Error::refused(format!(
                    "{MAX_QUEUED} messages are already waiting in {}",
                    self.session.id
                ));
                return Err(error.hint(format!("`flowsmith wait {}` follows it.", self.session.id)));
            }
            Input::Send(message) => {
                self.label(None, Some(false))?;
                if is_open { self.emit(Event::Queued(message)) } else { self.begin(message) }
            }
            Input::Unqueue(number) => return self.unqueue(number),
            Input::Label { title, archived } => return self.label(title, archived),
            Input::Answer(gate, answer) => return self.answer(gate, answer),
            Input::Relink { from, to } => self.emit(Event::Relinked { from, to }),
            Input::Tick => self.tick(),
            Input::Interrupt if is_open && !has_leg => self.end(interrupted, false),
            // What is left comes from a leg, and is too late without one.
            _ if !has_leg => {}
            Input::Interrupt => {}
            Input::Recovered => self.end(interrupted, true),
            Input::Identified(native) => {
                if self.session.thread().and_then(|thread| thread.native.as_ref()) != Some(&native)
                {
                    self.emit(Event::Identified(native));
                }
            }
            Input::Asked { key, ask } => {
                let gate = self.ids.next_gate();
                self.emit(Event::Asked { gate, key, ask });
            }
            Input::Withdrawn { key } => {
                if let Some((&gate, _)) =
                    self.session.asks.iter().find(|(_, (other, _))| *other == key)
                {
                    self.emit(Event::Withdrawn { gate });
                }
            }
            Input::Ended(end) => self.after_leg(end),
            Input::Filled(end) => self.filled(end),
            Input::Followed { end, results } => self.follow(end, results),
            Input::Noted { notes, wants_successor } => {
                self.emit(Event::Noted { notes, wants_successor })
            }
            Input::Planned(open_steps) => {
                let notes = Notes { open_steps, ..self.session.notes.clone() };
                self.emit(Event::Noted { notes, wants_successor: self.session.wants_successor });
            }
            Input::Delegated(lane) => self.emit(Event::Delegated { lane }),
            Input::Charged(usage) => self.emit(Event::Charged { usage }),
        }
        Ok(())
    }

    fn unqueue(&mut self, number: u32) -> Result<(), Error> {
        if self.session.queued(number).is_some() {
            self.emit(Event::Unqueued { number });
        } else if !self.session.unqueued.iter().any(|turn| turn.number == number) {
            let error =
                Error::refused(format!("turn {number} of {} is not queued", self.session.id));
            return Err(error.hint("A turn that has begun can be stopped."));
        }
        Ok(())
    }

    fn label(&mut self, title: Option<String>, archived: Option<bool>) -> Result<(), Error> {
        let title = match title.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")) {
            Some(title) if title.chars().count() > MAX_TITLE_CHARS => {
                return Err(Error::invalid(format!(
                    "a title has at most {MAX_TITLE_CHARS} characters"
                )));
            }
            Some(title) => Some(title).filter(|title| !title.is_empty()),
            None => self.session.title.clone(),
        };
        let archived = archived.unwrap_or(self.session.archived);
        if (&title, archived) != (&self.session.title, self.session.archived) {
            self.emit(Event::Labelled { title, archived });
        }
        Ok(())
    }

    pub(super) fn begin(&mut self, message: Message) {
        self.emit(Event::Sent(message));
        self.mind_the_context();
    }

    pub(super) fn end(&mut self, end: TurnEnd, lost: bool) {
        let is_done = end.outcome == TurnOutcome::Done;
        let (outcome, agent) = (end.outcome.clone(), self.session.message.agent.clone());
        self.emit(Event::Ended { end, lost });
        // What waits is not sent after a person said stop, nor into a spent quota.
        let shares_its_end = |next: &&Message| match &outcome {
            TurnOutcome::Interrupted => !lost,
            TurnOutcome::Failed { fault } => fault.kind == FaultKind::Quota && next.agent == agent,
            TurnOutcome::Done => false,
        };
        while let Some(message) = self.session.queue.front().filter(shares_its_end).cloned() {
            self.emit(Event::Sent(message));
            self.emit(Event::Ended { end: TurnEnd::bare(outcome.clone()), lost: false });
        }
        match self.session.queue.front().cloned() {
            Some(message) => self.begin(message),
            None if is_done && self.session.is_chat() => {
                self.offer_handoff();
            }
            None => {}
        }
    }

    fn answer(&mut self, gate: GateId, answer: Answer) -> Result<(), Error> {
        if let Some((_, offer)) = self.session.offer.clone().filter(|(open, _)| *open == gate) {
            let choices = offer.choices();
            let chosen = choose(gate, &choices, &answer)?;
            choices.iter().filter(|it| it.id == chosen).for_each(|choice| self.take_offer(choice));
            return Ok(());
        }
        let closed = || Error::refused(format!("{gate} has already been answered or withdrawn"));
        let (key, ask) = self.session.asks.get(&gate).ok_or_else(closed)?;
        let reply = match (ask, answer) {
            (Ask::Question { options, .. }, answer) => {
                Reply::Answer { text: reply_to_question(gate, options, &answer)? }
            }
            (Ask::Proposal { .. }, Answer::Text { text })
                if let Ok(run) = text.parse::<RunId>() =>
            {
                Reply::Answer { text: run.to_string() }
            }
            (_, Answer::SendBack { message }) => Reply::Deny { message: Some(message) },
            (_, answer) => match choose(gate, &choices(ask), &answer)? {
                "deny" => Reply::Deny { message: None },
                choice => Reply::Allow { remember: choice == "always" },
            },
        };
        self.emit(Event::Replied { gate, key: key.clone(), reply });
        Ok(())
    }
}
