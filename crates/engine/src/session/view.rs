//! What clients are shown of a session.

use flowsmith_protocol::{
    Ask, Choice, Fault, FaultKind, GateAction, GateId, GateKind, GateView, LogId, SessionView,
    TurnOutcome, TurnStatus, TurnView, Usage,
};

use super::{
    Message, Session,
    continuing::{Offer, clock_time},
};
use crate::choice::numbered;

impl Session {
    pub fn gates(&self) -> Vec<GateView> {
        let view = |id: &GateId, kind, title: String, detail: String, choices| {
            let actions = match kind {
                GateKind::Permission => {
                    vec![GateAction::Approve, GateAction::SendBack, GateAction::Answer]
                }
                GateKind::Question => vec![GateAction::Answer],
                GateKind::Approval | GateKind::Failure | GateKind::Interrupted => {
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
            }
        };
        let asked = self.asks.iter().map(|(id, (_, ask))| match ask {
            Ask::Permission { title, detail, .. } => {
                view(id, GateKind::Permission, title.clone(), detail.clone(), choices(ask))
            }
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

    fn blank(&self, message: &Message, status: TurnStatus) -> TurnView {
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
            message: message.prompt.clone(),
            attachments: message.attachments.clone(),
            orchestrates: message.orchestrates,
            command: message.command.clone(),
            started_at: None,
            ended_at: None,
        }
    }

    pub(super) fn turn_view(&self) -> TurnView {
        let (status, fault) = match self.end.as_ref().map(|end| &end.outcome) {
            None if self.asks.is_empty() && self.offer.is_none() => (TurnStatus::Running, None),
            None => (TurnStatus::Waiting, None),
            Some(TurnOutcome::Done) => (TurnStatus::Done, None),
            Some(TurnOutcome::Failed { fault }) => (TurnStatus::Failed, Some(fault.clone())),
            Some(TurnOutcome::Interrupted) => {
                let lost = || Fault {
                    hint: Some(
                        "The files are as the agent left them. Send a message to go on.".into(),
                    ),
                    ..Fault::new(FaultKind::Other, "The daemon stopped during this turn.")
                };
                (TurnStatus::Interrupted, self.lost.then(lost))
            }
        };
        let text = self.end.as_ref().map(|end| end.text.clone()).unwrap_or_default();
        TurnView { text, fault, usage: self.progress.usage, ..self.blank(&self.message, status) }
    }

    /// The number of the turn that a command sent, if that is recent.
    pub fn turn_of(&self, command: &str) -> Option<u32> {
        let later = self
            .queue
            .iter()
            .chain([&self.message])
            .map(|message| (&message.command, message.number));
        let mut all =
            self.earlier.iter().map(|(command, turn)| (command, turn.number)).chain(later);
        all.find(|(other, _)| other.as_deref() == Some(command)).map(|(_, number)| number)
    }

    /// With the turn `number` if that is recent or queued, and otherwise the latest. Lanes are the daemon's to add.
    pub fn view(&self, number: Option<u32>) -> SessionView {
        let earlier = self
            .earlier
            .iter()
            .map(|(_, turn)| turn)
            .find(|turn| Some(turn.number) == number)
            .cloned();
        let queued = self.queue.iter().find(|message| Some(message.number) == number);
        let turn = earlier.or(queued.map(|message| self.blank(message, TurnStatus::Queued)));
        SessionView {
            id: self.id,
            seq: self.seq,
            folder: self.folder.clone(),
            run: self.run,
            parent: self.parent,
            turn: turn.unwrap_or_else(|| self.turn_view()),
            queued: self.queue.len(),
            queue: self.queue.iter().map(|it| self.blank(it, TurnStatus::Queued)).collect(),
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
    match ask {
        Ask::Question { options, .. } => numbered(options),
        Ask::Permission { can_remember, .. } => {
            let all = [
                ("allow", "Allow"),
                ("always", "Allow, and do not ask again in this session"),
                ("deny", "Deny"),
            ];
            let offered = all.into_iter().filter(|(id, _)| *can_remember || *id != "always");
            offered.map(|(id, label)| Choice { id: id.into(), label: label.into() }).collect()
        }
    }
}
