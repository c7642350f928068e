//! What clients are shown of a session.

use flowsmith_protocol::{
    Ask, ChatSummary, Choice, Fault, FaultKind, GateAction, GateId, GateKind, GateView, LogId,
    SessionView, TurnOutcome, TurnStatus, TurnView, Usage,
};

use super::{
    Event, Message, Session, abridge,
    continuing::{Offer, clock_time},
};
use crate::choice::numbered;

/// How much of a message a view carries. Every change sends the view again, and the turn's log has all of it.
const SHOWN_MESSAGE_BYTES: usize = 32 << 10;

/// The turn as a view carries it.
pub fn shown(turn: TurnView) -> TurnView {
    TurnView { message: abridge(&turn.message, SHOWN_MESSAGE_BYTES), ..turn }
}

impl Session {
    pub fn gates(&self) -> Vec<GateView> {
        let view = |id: &GateId, kind, title: String, detail: String, choices| {
            let actions = match kind {
                GateKind::Permission => {
                    vec![GateAction::Approve, GateAction::SendBack, GateAction::Answer]
                }
                GateKind::Question => vec![GateAction::Answer],
                _ => {
                    vec![GateAction::Approve, GateAction::Answer]
                }
            };
            GateView {
                id: *id,
                kind,
                run: self.run,
                step: None,
                lane: None,
                session: Some(self.id),
                title,
                detail,
                choices,
                actions,
                digest: None,
                handover: None,
                proposal: None,
                findings: Vec::new(),
                default: None,
            }
        };
        let asked = self.asks.iter().map(|(id, (_, ask))| match ask {
            Ask::Permission { title, detail, .. } => {
                view(id, GateKind::Permission, title.clone(), detail.clone(), choices(ask))
            }
            Ask::Proposal { title, detail, request } => GateView {
                proposal: Some(request.clone()),
                ..view(id, GateKind::Permission, title.clone(), detail.clone(), choices(ask))
            },
            Ask::Question { text, .. } => {
                view(id, GateKind::Question, text.clone(), String::new(), choices(ask))
            }
        });
        let offered = self.offer.iter().map(|(id, offer)| match offer {
            Offer::Context { percent } => view(
                id,
                GateKind::Question,
                format!("{}'s context is {percent}% full", self.message.agent),
                String::new(),
                offer.choices(),
            ),
            Offer::Parked { until, cause } => {
                let title =
                    format!("Parked until {}, when it goes on by itself", clock_time(*until));
                view(id, GateKind::Failure, title, cause.clone(), offer.choices())
            }
        });
        asked.chain(offered).collect()
    }

    pub(super) fn blank(&self, message: &Message, status: TurnStatus) -> TurnView {
        let Message { number, agent, model, effort, tier, confinement, .. } = message;
        TurnView {
            number: *number,
            agent: agent.clone(),
            model: model.clone(),
            effort: effort.clone(),
            tier: *tier,
            confinement: *confinement,
            status,
            text: String::new(),
            fault: None,
            usage: Usage::default(),
            log: LogId::Turn(self.id, *number),
            message: message.as_typed().into(),
            attachments: message.attachments.clone(),
            orchestrates: message.orchestrates,
            command: message.command.clone(),
            started_at: None,
            ended_at: None,
        }
    }

    fn status(&self) -> (TurnStatus, Option<Fault>) {
        match self.end.as_ref().map(|end| &end.outcome) {
            None if self.asks.is_empty() && self.offer.is_none() => (TurnStatus::Running, None),
            None => (TurnStatus::Waiting, None),
            Some(TurnOutcome::Done) => (TurnStatus::Done, None),
            Some(TurnOutcome::Failed { fault }) => (TurnStatus::Failed, Some(fault.clone())),
            Some(TurnOutcome::Interrupted) => {
                let lost = || {
                    Fault {
                    hint: Some(
                        if self.run.is_some() && self.message.about.is_none() {
"The files are as the agent left them, and the run takes the turn up again."
} else {
"The files are as the agent left them. Send a message to go on."
}.into(),
                    ),
                    ..Fault::new(FaultKind::Other, "The daemon stopped during this turn.")
                }
                };
                (TurnStatus::Interrupted, self.lost.then(lost))
            }
        }
    }

    pub(super) fn turn_view(&self) -> TurnView {
        let (status, fault) = self.status();
        TurnView {
            text: self.end.as_ref().map(|end| end.text.clone()).unwrap_or_default(),
            fault,
            usage: self.progress.usage,
            started_at: Some(self.progress.started_at),
            ended_at: self.progress.ended_at,
            ..self.blank(&self.message, status)
        }
    }

    /// The turns that `events` began or ended, as they are now and with their whole messages. The events are those of
    /// one decision, and the last that were applied.
    pub fn turns_moved_by(&self, events: &[Event]) -> Vec<TurnView> {
        let is_edge = |event: &&Event| {
            matches!(event, Event::Opened { .. } | Event::Sent(_) | Event::Ended { .. })
        };
        let mut edges = events.iter().filter(is_edge);
        if edges.next().is_none() {
            return Vec::new();
        }
        let later = edges.filter(|event| matches!(event, Event::Sent(_))).count();
        let earlier = self.earlier.iter().skip(self.earlier.len().saturating_sub(later));
        earlier.cloned().chain([self.turn_view()]).collect()
    }

    /// The number of the turn that a command sent, if that is recent.
    pub fn turn_of(&self, command: &str) -> Option<u32> {
        let past = self.earlier.iter().chain(&self.unqueued).map(|it| (&it.command, it.number));
        let later = self.queue.iter().chain([&self.message]).map(|it| (&it.command, it.number));
        let mut all = past.chain(later);
        all.find(|(other, _)| other.as_deref() == Some(command)).map(|(_, number)| number)
    }

    /// A turn other than the latest, if it is recent, queued or was taken back, with its whole message.
    pub fn other_turn(&self, number: u32) -> Option<TurnView> {
        let past = self.earlier.iter().chain(&self.unqueued).find(|turn| turn.number == number);
        past.cloned().or_else(|| Some(self.blank(self.queued(number)?, TurnStatus::Queued)))
    }

    /// Its workspace, and what its lanes wait for, are the daemon's to add.
    pub fn summary(&self) -> ChatSummary {
        ChatSummary {
            id: self.id,
            title: self.title.as_ref().unwrap_or(&self.headline).clone(),
            folder: self.folder.clone(),
            workspace: None,
            agent: self.message.agent.clone(),
            status: self.status().0,
            turns: self.memory.count() as u32 + u32::from(self.end.is_none()),
            archived: self.archived,
            updated_at: self.updated_at,
        }
    }

    /// With the turn `number` if that is recent or queued, and otherwise the latest. Lanes are the daemon's to add.
    pub fn view(&self, number: Option<u32>) -> SessionView {
        let turn = number.and_then(|number| self.other_turn(number));
        SessionView {
            id: self.id,
            seq: self.seq,
            folder: self.folder.clone(),
            run: self.run,
            parent: self.parent,
            turn: shown(turn.unwrap_or_else(|| self.turn_view())),
            queued: self.queue.len(),
            queue: self.queue.iter().map(|it| shown(self.blank(it, TurnStatus::Queued))).collect(),
            lanes: Vec::new(),
            gates: self.gates(),
            usage: self.usage,
            context: self.thread().and_then(|thread| thread.context),
            generation: self.handoffs + 1,
            notes: self.notes.clone(),
        }
    }
}

pub(super) fn choices(ask: &Ask) -> Vec<Choice> {
    let can_remember = match ask {
        Ask::Question { options, .. } => return numbered(options),
        Ask::Permission { can_remember, .. } => *can_remember,
        Ask::Proposal { .. } => false,
    };
    let all = [
        ("allow", "Allow"),
        ("always", "Allow, and do not ask again in this session"),
        ("deny", "Deny"),
    ];
    let offered = all.into_iter().filter(|(id, _)| can_remember || *id != "always");
    offered.map(|(id, label)| Choice { id: id.into(), label: label.into() }).collect()
}
