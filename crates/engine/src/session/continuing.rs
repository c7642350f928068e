//! The one way in which a turn goes on: in a new conversation, with another agent, or later.

use std::time::{Duration, SystemTime};

use flowsmith_protocol::{
    Choice, ContextFill, Fault, FaultKind, NativeSession, Notes, Tier, Timestamp, TurnEnd,
    TurnOutcome,
};
use serde::{Deserialize, Serialize};

use super::{Event, Message, Session, Stage, Surroundings, decide::Decider};
use crate::text::tail;

/// How full a context is, in percent, when a person is asked, and when a handoff happens unasked.
const ASK_AT: u64 = 70;
const HAND_OFF_AT: u64 = 75;
pub(crate) const DEFAULT_HANDOFFS: u32 = 3;
const MAX_PARKS: u32 = 3;
/// How often one turn goes on to bring an agent the results of its tools.
const MAX_FOLLOW_UPS: u32 = 50;
const NOTE_BYTES: usize = 16 << 10;

const NOTE: &str = "Your context is nearly full. Stop here, use no tool, and reply with notes from which someone who has \
    seen none of this could go on: the goal, what is done, the decisions that you made and why, and the steps that remain.";

/// A choice that the session itself puts to a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Offer {
    Context { percent: u64 },
    Parked { until: Timestamp, cause: String },
}

/// One prompt to one agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Leg {
    pub tier: Tier,
    pub native: Option<NativeSession>,
    /// With a native session, this begins with what the agent has missed.
    pub prompt: String,
    /// Says why the turn goes on.
    pub notice: Option<String>,
    /// False while the agent only writes its notes.
    pub is_work: bool,
    /// Whether it carries the message itself, which its attachments go with.
    pub has_message: bool,
}

impl Offer {
    pub(super) fn choices(&self) -> Vec<Choice> {
        let all: &[_] = match self {
            Self::Context { .. } => &[
                ("save", "Save notes, and continue in this context"),
                ("handoff", "Hand off to a fresh context"),
                ("auto", "Hand off, and do so without asking from now on"),
                ("skip", "Go on as it is"),
            ],
            Self::Parked { .. } => &[("now", "Try again now"), ("cancel", "Do not resume")],
        };
        all.iter().map(|&(id, label)| Choice { id: id.into(), label: label.into() }).collect()
    }
}

pub(super) fn clock_time(at: Timestamp) -> String {
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(at))
        .to_string()
}

fn percent(fill: Option<ContextFill>) -> u64 {
    fill.and_then(|fill| fill.used.saturating_mul(100).checked_div(fill.window?)).unwrap_or(0)
}

impl Session {
    /// Whether an agent should be at work.
    pub fn has_leg(&self) -> bool {
        self.end.is_none() && matches!(self.progress.stage, Stage::Work | Stage::Note { .. })
    }

    pub fn parked_until(&self) -> Option<Timestamp> {
        if let (Stage::Parked { until }, None) = (self.progress.stage, &self.end) {
            Some(until)
        } else {
            None
        }
    }

    pub fn leg(&self) -> Option<Leg> {
        let (progress, message) = (&self.progress, &self.message);
        let native = self.thread().and_then(|thread| thread.native.clone());
        let is_work = progress.stage == Stage::Work;
        let missed = self
            .thread()
            .filter(|_| native.is_some())
            .and_then(|thread| self.memory.since(thread.seen, &message.agent));
        let request = if !is_work {
            Some(NOTE.into())
        } else if progress.takes_over {
            let said = tail(progress.said.as_deref().unwrap_or_default(), NOTE_BYTES);
            let said = if said.is_empty() {
                String::new()
            } else {
                format!("\n\nThe last words on it were:\n\n{said}")
            };
            Some(format!(
                "Work on this request was cut short. The files are as it left them: see what is done, and finish the rest.\n\n{}{said}",
                message.prompt
            ))
        } else {
            progress.results.is_none().then(|| message.prompt.clone())
        };
        let has_message = is_work && request.is_some();
        let parts: Vec<_> = [missed, request, progress.results.clone().filter(|_| is_work)]
            .into_iter()
            .flatten()
            .collect();
        let tier = if message.orchestrates { Tier::ReadOnly } else { message.tier };
        self.has_leg().then(|| Leg {
            tier,
            native,
            prompt: parts.join("\n\n"),
            notice: progress.notice.clone(),
            is_work,
            has_message,
        })
    }

    /// What an agent that was not there needs to know, if anything came before.
    pub fn briefing(&self, surroundings: &Surroundings) -> Option<String> {
        self.has_past().then(|| self.memory.briefing(&self.notes, surroundings))
    }

    pub fn has_past(&self) -> bool {
        self.memory.count() > 0 || self.progress.said.is_some()
    }

    fn is_guarded(&self) -> bool {
        self.message.continuity.context_guard != Some(false)
    }

    fn may_hand_off(&self) -> bool {
        self.is_guarded()
            && self.handoffs < self.message.continuity.handoff_max.unwrap_or(DEFAULT_HANDOFFS)
    }

    pub fn handoffs(&self) -> u32 {
        self.handoffs
    }

    /// How full a context was, in percent, when an agent last said.
    pub fn last_percent(&self) -> Option<u64> {
        self.last_fill.filter(|fill| fill.window.is_some()).map(|fill| percent(Some(fill)))
    }

    /// Whether a context this full is handed off without asking.
    pub fn is_too_full(&self, fill: Option<ContextFill>) -> bool {
        let limit = self.message.continuity.handoff_at.map_or(HAND_OFF_AT, |at| at.max(1).into());
        self.hands_off_unasked && self.may_hand_off() && percent(fill) >= limit
    }

    fn fill(&self) -> Option<ContextFill> {
        self.thread()?.context
    }
}

impl Decider<'_> {
    fn stage(&mut self, stage: Stage, notice: impl Into<Option<String>>) {
        self.emit(Event::Staged { stage, notice: notice.into() });
    }

    /// Before a leg of work.
    pub(super) fn mind_the_context(&mut self) {
        if self.session.wants_successor && self.session.may_hand_off() {
            self.hand_off();
        } else if self.session.is_too_full(self.session.fill()) {
            self.ask_for_notes(true);
        } else if self.session.run.is_some() && self.offer_handoff() {
            self.stage(Stage::Choosing, None);
        }
    }

    pub(super) fn offer_handoff(&mut self) -> bool {
        let (session, percent) = (&self.session, percent(self.session.fill()));
        let is_automatic =
            session.hands_off_unasked && (session.may_hand_off() || session.run.is_some());
        let is_due = percent >= ASK_AT
            && session.is_guarded()
            && !is_automatic
            && session.thread().is_some_and(|thread| !thread.was_offered);
        if is_due {
            let gate = self.ids.next_gate();
            self.emit(Event::Offered { gate, offer: Offer::Context { percent } });
        }
        is_due
    }

    fn ask_for_notes(&mut self, hands_off: bool) {
        let notice = format!(
            "{}'s context is {}% full.",
            self.session.message.agent,
            percent(self.session.fill())
        );
        self.stage(Stage::Note { hands_off }, notice);
    }

    fn hand_off(&mut self) {
        self.emit(Event::HandedOff);
        let notice =
            format!("Handed off to a fresh context (generation {}).", self.session.handoffs + 1);
        self.stage(Stage::Work, notice);
    }

    pub(super) fn take_offer(&mut self, choice: &Choice) {
        self.emit(Event::OfferClosed { always_hand_off: choice.id == "auto" });
        match choice.id.as_str() {
            "cancel" => self.end(TurnEnd::bare(TurnOutcome::Interrupted), false),
            "skip" if self.session.end.is_some() => {}
            "skip" | "now" => self.stage(Stage::Work, None),
            _ => {
                if self.session.end.is_some() {
                    let (last, prompt) = (self.session.message.clone(), NOTE.into());
                    let continuity = flowsmith_protocol::Continuity {
                        auto_handoff: None,
                        ..last.continuity.clone()
                    };
                    self.emit(Event::Sent(Message {
                        number: self.session.next_number(),
                        prompt,
                        typed: Some(choice.label.clone()),
                        attachments: Vec::new(),
                        command: None,
                        continuity,
                        ..last
                    }));
                }
                self.ask_for_notes(choice.id != "save");
            }
        }
    }

    pub(super) fn tick(&mut self) {
        if self.session.parked_until().is_some_and(|until| until <= self.now) {
            self.emit(Event::OfferClosed { always_hand_off: false });
            self.stage(Stage::Work, "The quota is back.".to_owned());
        }
    }

    pub(super) fn filled(&mut self, end: TurnEnd) {
        self.emit(Event::LegEnded { end });
        self.ask_for_notes(true);
    }

    pub(super) fn follow(&mut self, end: TurnEnd, results: String) {
        if self.session.progress.follow_ups >= MAX_FOLLOW_UPS {
            let message = format!(
                "{} went on calling tools after {MAX_FOLLOW_UPS} rounds of results.",
                self.session.message.agent
            );
            return self.end(
                TurnEnd {
                    outcome: TurnOutcome::Failed { fault: Fault::new(FaultKind::Other, message) },
                    ..end
                },
                false,
            );
        }
        self.emit(Event::LegEnded { end });
        self.emit(Event::Followed { results });
        self.stage(Stage::Work, None);
        self.mind_the_context();
    }

    pub(super) fn after_leg(&mut self, end: TurnEnd) {
        let session = &self.session;
        match (session.progress.stage, &end.outcome) {
            (_, TurnOutcome::Interrupted) => self.end(end, false),
            (Stage::Note { hands_off }, _) => self.noted(end, hands_off),
            (_, TurnOutcome::Done) if session.wants_successor && session.may_hand_off() => {
                self.emit(Event::LegEnded { end });
                self.hand_off();
            }
            (_, TurnOutcome::Failed { fault })
                if fault.kind == FaultKind::ContextFull
                    && session.hands_off_unasked
                    && session.may_hand_off() =>
            {
                self.emit(Event::LegEnded { end });
                self.hand_off();
            }
            (_, TurnOutcome::Failed { fault }) => self.fail_over(fault.clone(), end),
            (_, TurnOutcome::Done) => self.end(end, false),
        }
    }

    /// An agent that cannot write its notes is still replaced.
    fn noted(&mut self, end: TurnEnd, hands_off: bool) {
        if end.outcome == TurnOutcome::Done {
            let notes =
                Notes { summary: tail(&end.text, NOTE_BYTES).into(), ..self.session.notes.clone() };
            self.emit(Event::Noted { notes, wants_successor: false });
        }
        if self.session.message.prompt == NOTE {
            self.emit(Event::LegEnded { end: end.clone() });
            if hands_off {
                self.emit(Event::HandedOff);
            }
            return self.end(TurnEnd { text: end.text, ..TurnEnd::bare(end.outcome) }, false);
        }
        self.emit(Event::LegEnded { end });
        if hands_off { self.hand_off() } else { self.stage(Stage::Work, None) }
    }

    fn fail_over(&mut self, mut fault: Fault, end: TurnEnd) {
        let (Message { agent, continuity, .. }, progress) =
            (&self.session.message, &self.session.progress);
        // Once a quota has set the turn moving, an agent that is not ready is passed over too.
        let is_unready = matches!(fault.kind, FaultKind::NotInstalled | FaultKind::NotSignedIn)
            && !progress.spent.is_empty();
        if fault.kind != FaultKind::Quota && !is_unready {
            return self.end(end, false);
        }
        let next = continuity
            .failover
            .iter()
            .flatten()
            .find(|other| *other != agent && !progress.spent.contains_key(*other));
        let resets =
            progress.spent.iter().map(|(agent, at)| (*at, agent)).chain([(fault.resets_at, agent)]);
        let soonest = resets.filter_map(|(at, agent)| Some((at?, agent.clone()))).min();
        let may_park = continuity.park == Some(true) && progress.parks < MAX_PARKS;
        let next = next.cloned();
        // When nobody can take over, what stops the turn is the quota, and the session stays with an agent that works.
        let shortage = progress.shortage.clone().filter(|_| is_unready && next.is_none());
        let spent = shortage.map(|(agent, quota)| {
            fault = Fault { message: format!("{}\n{}", quota.message, fault.message), ..quota };
            agent
        });
        match (next, soonest) {
            (Some(agent), _) => {
                let notice = format!(
                    "{}. {agent} takes over.",
                    fault.message.trim_end().trim_end_matches('.')
                );
                self.emit(Event::LegEnded { end });
                self.emit(Event::Switched { agent });
                self.stage(Stage::Work, notice);
            }
            (None, Some((until, agent))) if may_park => {
                self.emit(Event::LegEnded { end });
                if agent != self.session.message.agent {
                    self.emit(Event::Switched { agent });
                }
                self.stage(Stage::Parked { until }, None);
                let gate = self.ids.next_gate();
                self.emit(Event::Offered {
                    gate,
                    offer: Offer::Parked { until, cause: fault.message },
                });
            }
            (None, soonest) => {
                let when = soonest
                    .map_or(String::new(), |(at, _)| format!("It resets at {}. ", clock_time(at)));
                if fault.kind == FaultKind::Quota {
                    fault.hint = Some(format!(
                        "{when}`--failover AGENT` goes on with another agent, and `--park` waits for a known reset."
                    ));
                }
                if let Some(agent) = spent {
                    self.emit(Event::Switched { agent });
                }
                self.end(TurnEnd { outcome: TurnOutcome::Failed { fault }, ..end }, false);
            }
        }
    }
}
