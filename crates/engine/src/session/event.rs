//! A session's stored history, and how each event changes the state.

use std::path::PathBuf;

use flowsmith_protocol::{
    Ask, FaultKind, GateId, NativeSession, Notes, Reply, RunId, SessionId, Spending, Timestamp,
    TurnEnd, TurnOutcome, TurnStatus, Usage,
};
use serde::{Deserialize, Serialize};

use super::{Message, Progress, Session, Stage, Thread, continuing::Offer, decide::MAX_QUEUED};
use crate::{relink, text::headline};

/// Every time zone's days begin on a quarter of an hour.
const SLOT_MS: u64 = 15 * 60_000;
const HEADLINE_CHARS: usize = 80;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Opened {
        folder: PathBuf,
        run: Option<RunId>,
        #[serde(default)]
        parent: Option<SessionId>,
        message: Message,
    },
    /// A turn begins. If its message was queued, it leaves the queue.
    Sent(Message),
    Queued(Message),
    Unqueued {
        number: u32,
    },
    /// With no title, the first message gives one.
    Labelled {
        title: Option<String>,
        archived: bool,
    },
    Identified(NativeSession),
    /// `key` is the asker's own name for the request.
    Asked {
        gate: GateId,
        key: String,
        ask: Ask,
    },
    Replied {
        gate: GateId,
        key: String,
        reply: Reply,
    },
    Withdrawn {
        gate: GateId,
    },
    Offered {
        gate: GateId,
        offer: Offer,
    },
    OfferClosed {
        always_hand_off: bool,
    },
    /// A leg has ended, and the turn has not.
    LegEnded {
        end: TurnEnd,
    },
    Staged {
        stage: Stage,
        notice: Option<String>,
    },
    Followed {
        results: String,
    },
    /// The agent's next leg begins a new conversation.
    HandedOff,
    Switched {
        agent: String,
    },
    Noted {
        notes: Notes,
        wants_successor: bool,
    },
    Delegated {
        lane: SessionId,
    },
    /// What a delegate used. Its own session has the record of when.
    Charged {
        usage: Usage,
    },
    /// `lost` tells that the daemon stopped under the turn.
    Ended {
        end: TurnEnd,
        lost: bool,
    },
    Relinked {
        from: PathBuf,
        to: PathBuf,
    },
}

impl Session {
    pub fn open(
        id: SessionId,
        folder: PathBuf,
        run: Option<RunId>,
        parent: Option<SessionId>,
        message: Message,
        at: Timestamp,
    ) -> (Self, Vec<Event>) {
        let event = Event::Opened { folder: folder.clone(), run, parent, message: message.clone() };
        // Nobody may be there to ask in a run or a lane.
        let hands_off_unasked =
            message.continuity.auto_handoff.unwrap_or(run.is_some() || parent.is_some());
        let session = Self {
            id,
            seq: 1,
            folder,
            run,
            parent,
            headline: headline(message.as_typed(), HEADLINE_CHARS),
            last_number: message.number,
            message,
            hands_off_unasked,
            progress: Progress { started_at: at, ..Progress::default() },
            updated_at: at,
            ..Self::default()
        };
        (session, vec![event])
    }

    /// `None` unless the first event is `Opened`.
    pub fn replay(
        id: SessionId,
        events: impl IntoIterator<Item = (Timestamp, Event)>,
    ) -> Option<Self> {
        let mut events = events.into_iter();
        let (at, Event::Opened { folder, run, parent, message }) = events.next()? else {
            return None;
        };
        let (mut session, _) = Self::open(id, folder, run, parent, message, at);
        events.for_each(|(at, event)| session.apply(&event, at));
        Some(session)
    }

    pub fn apply(&mut self, event: &Event, at: Timestamp) {
        self.seq += 1;
        if let Event::Sent(_)
        | Event::Queued(_)
        | Event::Asked { .. }
        | Event::LegEnded { .. }
        | Event::Ended { .. } = event
        {
            self.updated_at = self.updated_at.max(at);
        }
        if let Event::Sent(message) | Event::Queued(message) = event {
            self.last_number = self.last_number.max(message.number);
        }
        match event {
            Event::Opened { .. } => {}
            Event::Sent(message) => self.begin(message, at),
            Event::Queued(message) => self.queue.push_back(message.clone()),
            Event::Unqueued { number } => {
                let turn = self.queued(*number).map(|it| self.blank(it, TurnStatus::Interrupted));
                self.unqueued.extend(turn);
                self.unqueued.drain(..self.unqueued.len().saturating_sub(MAX_QUEUED));
                self.queue.retain(|queued| queued.number != *number);
            }
            Event::Labelled { title, archived } => {
                (self.title, self.archived) = (title.clone(), *archived)
            }
            Event::Identified(native) => self.thread_mut().native = Some(native.clone()),
            Event::Asked { gate, key, ask } => {
                drop(self.asks.insert(*gate, (key.clone(), ask.clone())))
            }
            Event::Replied { gate, .. } | Event::Withdrawn { gate } => drop(self.asks.remove(gate)),
            Event::Offered { gate, offer } => {
                self.thread_mut().was_offered |= matches!(offer, Offer::Context { .. });
                self.offer = Some((*gate, offer.clone()));
            }
            Event::OfferClosed { always_hand_off } => {
                self.offer = None;
                self.hands_off_unasked |= always_hand_off;
            }
            Event::LegEnded { end } => self.leg_ended(end, at),
            Event::Staged { stage, notice } => {
                if let Stage::Parked { .. } = stage {
                    self.progress.parks += 1;
                    self.progress.spent.clear();
                }
                (self.progress.stage, self.progress.notice) = (*stage, notice.clone());
                self.epoch += 1;
            }
            Event::Followed { results } => {
                (self.progress.results, self.progress.takes_over) = (Some(results.clone()), false);
                self.progress.follow_ups += 1;
            }
            Event::HandedOff => {
                *self.thread_mut() = Thread::default();
                (self.handoffs, self.wants_successor) = (self.handoffs + 1, false);
                self.progress.takes_over = self.progress.said.is_some();
            }
            Event::Switched { agent } => {
                // A model and an effort belong to one vendor.
                let (message, chosen) = (&mut self.message, &mut self.progress.chosen);
                let left = std::mem::replace(&mut message.agent, agent.clone());
                chosen.insert(left, (message.model.take(), message.effort.take()));
                (message.model, message.effort) = chosen.remove(agent).unwrap_or_default();
            }
            Event::Noted { notes, wants_successor } => {
                (self.notes, self.wants_successor) = (notes.clone(), *wants_successor)
            }
            Event::Delegated { lane } => self.lanes.push(*lane),
            Event::Charged { usage } => self.progress.usage += *usage,
            Event::Ended { end, lost } => {
                self.leg_ended(end, at);
                self.memory.add(&self.message, end);
                if end.outcome == TurnOutcome::Done {
                    self.thread_mut().seen = self.memory.count();
                }
                self.usage += self.progress.usage;
                self.progress.ended_at = Some(at);
                (self.end, self.lost) =
                    (Some(TurnEnd { usage: self.progress.usage, ..end.clone() }), *lost);
                (self.offer, self.epoch) = (None, self.epoch + 1);
            }
            Event::Relinked { from, to } => relink(&mut self.folder, from, to),
        }
    }

    fn begin(&mut self, message: &Message, at: Timestamp) {
        self.earlier.push_back(self.turn_view());
        self.earlier.drain(..self.earlier.len().saturating_sub(MAX_QUEUED));
        self.queue.retain(|queued| queued.number != message.number);
        if let Some(wanted) = message.continuity.auto_handoff.filter(|_| self.run.is_none()) {
            self.hands_off_unasked = wanted;
        }
        (self.message, self.end, self.lost, self.offer) = (message.clone(), None, false, None);
        self.progress = Progress { started_at: at, ..Progress::default() };
        (self.lanes, self.epoch) = (Vec::new(), self.epoch + 1);
    }

    fn leg_ended(&mut self, end: &TurnEnd, at: Timestamp) {
        self.asks.clear();
        self.progress.usage += end.usage;
        self.spend(end.usage, at - at % SLOT_MS);
        self.last_fill = end.context.or(self.last_fill);
        let (count, thread) = (self.memory.count(), self.thread_mut());
        thread.context = end.context.or(thread.context);
        if !matches!(end.outcome, TurnOutcome::Failed { .. })
            && *end != TurnEnd::bare(TurnOutcome::Interrupted)
        {
            thread.seen = count;
        }
        if self.progress.stage == Stage::Work {
            let said = self.progress.said.get_or_insert_default();
            if !end.text.is_empty() {
                said.clone_from(&end.text);
            }
            self.progress.takes_over = true;
            self.progress.results.take_if(|_| end.outcome == TurnOutcome::Done);
        }
        if let TurnOutcome::Failed { fault } = &end.outcome {
            self.progress.spent.insert(self.message.agent.clone(), fault.resets_at);
            if fault.kind == FaultKind::Quota {
                self.progress.shortage = Some((self.message.agent.clone(), fault.clone()));
            }
        }
    }

    fn spend(&mut self, usage: Usage, at: Timestamp) {
        let agent = &self.message.agent;
        match self
            .spending
            .iter_mut()
            .rev()
            .take_while(|slot| slot.at == at)
            .find(|slot| slot.agent == *agent)
        {
            Some(slot) => slot.usage += usage,
            None if usage == Usage::default() => {}
            None => self.spending.push(Spending {
                at,
                session: self.id,
                run: self.run,
                agent: agent.clone(),
                usage,
            }),
        }
    }
}
