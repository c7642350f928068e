//! A run's gates: why each is open, what may be answered, and what an answer sets going.

use flowsmith_protocol::{
    Answer, Choice, GateAction, GateId, GateKind, GateView, StepStatus,
    method::Control,
    rpc::{Error, Reason},
};
use serde::{Deserialize, Serialize};

use super::{
    acts::Ask,
    decide::Decider,
    effect::Place,
    event::Event,
    review::Shown,
    state::{NodeId, ProjectIndex, Run},
};
use crate::{
    Shell, StepIndex,
    choice::{choose, numbered, reply_to_question},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// `None` for a gate of the whole run.
    pub(super) node: Option<NodeId>,
    pub(super) purpose: Purpose,
    pub(super) title: String,
    pub(super) detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Purpose {
    Approval(Shown),
    Question {
        options: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        default: Option<String>,
    },
    Confirm {
        send_back: Option<StepIndex>,
    },
    Ask(Ask),
    Failed,
    Interrupted,
    /// The guard is in doubt about this command, which a yes runs as it was shown.
    Guard {
        shell: Shell,
    },
    Setup {
        project: ProjectIndex,
    },
    /// `held` is the step that could not start.
    Budget {
        held: Option<NodeId>,
    },
    /// The work and the base do not go together. `agent` is offered to mend that.
    Clash {
        place: Place,
        agent: Option<String>,
    },
    /// Something outside the work keeps it from landing.
    Blocked,
    Stage,
    Doubt,
    Paused,
    Race {
        ranked: Vec<Choice>,
    },
}

impl Purpose {
    pub(super) fn holds_the_run(&self) -> bool {
        matches!(self, Self::Paused | Self::Doubt)
    }

    fn choices(&self) -> Vec<Choice> {
        let choice = |id: &str, label: &str| Choice { id: id.into(), label: label.into() };
        let mut choices = match self {
            Self::Approval(_) | Self::Stage | Self::Confirm { .. } => return Vec::new(),
            Self::Ask(ask) => return ask.choices(),
            Self::Doubt => vec![
                choice("dismiss", "Go on with the work as it is"),
                choice("redo", "Have the agent follow the document as it is"),
                choice("back", "Go back, and change the document"),
            ],
            Self::Paused => vec![choice("resume", "Go on")],
            Self::Race { ranked } => ranked.clone(),
            Self::Question { options, .. } => return numbered(options),
            Self::Failed | Self::Interrupted => {
                vec![choice("retry", "Run the step again"), choice("skip", "Go on without it")]
            }
            Self::Guard { .. } => {
                vec![choice("allow", "Run the command"), choice("skip", "Go on without it")]
            }
            Self::Setup { .. } => {
                vec![choice("retry", "Run the set-up again"), choice("skip", "Go on without it")]
            }
            Self::Budget { .. } => vec![choice("continue", "Go on, with the same budget again")],
            Self::Clash { agent, .. } => {
                let resolve = agent
                    .iter()
                    .map(|agent| choice("resolve", &format!("Have {agent} resolve it")));
                resolve.chain([choice("retry", "Try to land again")]).collect()
            }
            Self::Blocked => vec![choice("retry", "Try to land again")],
        };
        choices.push(choice("abort", "Stop the run and keep its work"));
        choices
    }
}

impl Gate {
    /// The step that waits on it.
    pub(super) fn subject(&self) -> Option<NodeId> {
        if let Purpose::Budget { held } = self.purpose { held } else { self.node }
    }

    pub(super) fn view(&self, id: GateId, run: &Run) -> GateView {
        let stage = self.subject().and_then(|node| Some(run.stage_of(node)?.0));
        let choose = vec![GateAction::Approve, GateAction::Answer];
        let (kind, actions) = match &self.purpose {
            Purpose::Stage if stage.is_some_and(|stage| run.objection(stage).is_some()) => {
                (GateKind::Stage, vec![GateAction::ApproveAnyway, GateAction::SendBack])
            }
            Purpose::Stage => (GateKind::Stage, vec![GateAction::Approve, GateAction::SendBack]),
            Purpose::Doubt => (GateKind::Doubt, [choose, vec![GateAction::SendBack]].concat()),
            Purpose::Failed if stage.is_some() => {
                (GateKind::Failure, [choose, vec![GateAction::SendBack]].concat())
            }
            Purpose::Paused => (GateKind::Paused, choose),
            Purpose::Race { .. } => (GateKind::Race, choose),
            Purpose::Approval(shown) => {
                let approve = if shown.failing.is_empty() {
                    GateAction::Approve
                } else {
                    GateAction::ApproveAnyway
                };
                (
                    GateKind::Approval,
                    [approve]
                        .into_iter()
                        .chain(shown.send_back.map(|_| GateAction::SendBack))
                        .collect(),
                )
            }
            Purpose::Question { default: Some(_), .. } => (GateKind::Question, choose),
            Purpose::Question { .. } => (GateKind::Question, vec![GateAction::Answer]),
            Purpose::Confirm { send_back } => {
                let back = send_back.map(|_| GateAction::SendBack);
                (GateKind::Confirmation, [GateAction::Approve].into_iter().chain(back).collect())
            }
            Purpose::Ask(ask) => ask.form(),
            Purpose::Interrupted => (GateKind::Interrupted, choose),
            Purpose::Guard { .. } => (GateKind::Permission, choose),
            Purpose::Failed
            | Purpose::Setup { .. }
            | Purpose::Budget { .. }
            | Purpose::Clash { .. }
            | Purpose::Blocked => (GateKind::Failure, choose),
        };
        GateView {
            id,
            kind,
            run: Some(run.id),
            step: stage.or(self.subject()).map(|node| run.step(node).id.clone()),
            lane: self.subject().and_then(|node| run.lane_label(node)),
            session: None,
            title: self.title.clone(),
            detail: self.detail.clone(),
            choices: self.purpose.choices(),
            actions,
            handover: stage
                .filter(|_| self.purpose == Purpose::Stage)
                .map(|it| run.handover(it).into()),
            proposal: None,
            findings: match &self.purpose {
                Purpose::Ask(Ask::Decisions { page }) => page.clone(),
                _ => Vec::new(),
            },
            default: match &self.purpose {
                Purpose::Question { default, .. } => default.clone(),
                _ => None,
            },
            digest: if let Purpose::Approval(shown) = &self.purpose {
                Some(shown.digest())
            } else {
                None
            },
        }
    }
}

pub(super) fn explain(error: &Error) -> String {
    [Some(&error.message), error.data.hint.as_ref()]
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>()
        .join("\n")
}

impl Decider<'_> {
    pub(super) fn open_gate(
        &mut self,
        node: impl Into<Option<NodeId>>,
        purpose: Purpose,
        title: String,
        detail: String,
    ) {
        let id = self.ids.next_gate();
        self.emit(Event::GateOpened {
            id,
            gate: Gate { node: node.into(), purpose, title, detail },
        });
    }

    pub(super) fn close_gates(&mut self, wanted: impl Fn(&Run, &Gate) -> bool) {
        let chosen = self.run.gates.iter().filter(|(_, gate)| wanted(self.run, gate));
        for id in chosen.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.emit(Event::GateClosed { id, answer: None });
        }
    }

    pub(super) fn take_reply(&mut self, node: NodeId, reply: String) {
        self.emit(Event::StepGave { node, output: Some(reply), data: None });
        self.succeed(node);
    }

    pub(super) fn answer(&mut self, id: GateId, answer: Answer) -> Result<(), Error> {
        let Some(gate) = self.run.gates.get(&id).cloned() else {
            let hint = format!("`flowsmith status {}` shows the gates that are open.", self.run.id);
            return Err(Error::new(
                Reason::Refused,
                format!("{id} has already been answered or withdrawn"),
            )
            .hint(hint));
        };
        if matches!(&answer, Answer::Approve { message: Some(message), .. } if message.trim().is_empty())
        {
            return Err(Error::invalid("the commit message is empty"));
        }
        let choices = gate.purpose.choices();
        let choice = match (&gate.purpose, gate.node, &answer) {
            (Purpose::Approval(shown), Some(node), _) => {
                return self.answer_approval(id, node, shown, answer);
            }
            (Purpose::Question { options, default }, Some(node), _) => {
                let reply = match (default, &answer) {
                    (Some(default), Answer::Approve { .. }) => default.clone(),
                    (Some(default), Answer::Text { text }) if text.trim().is_empty() => {
                        default.clone()
                    }
                    _ => reply_to_question(id, options, &answer)?,
                };
                self.emit(Event::GateClosed { id, answer: Some(answer) });
                self.take_reply(node, reply);
                return Ok(());
            }
            (Purpose::Ask(ask), Some(node), _) => return self.answer_action(id, node, ask, answer),
            (Purpose::Confirm { .. }, Some(node), Answer::Approve { .. }) => {
                // It approves no files, so it has no say in the commit's message.
                let answer = Some(Answer::Approve { anyway: false, digest: None, message: None });
                self.emit(Event::GateClosed { id, answer });
                self.succeed(node);
                return Ok(());
            }
            (Purpose::Confirm { send_back }, Some(node), _) => {
                return self.send_back(id, node, *send_back, answer);
            }
            (Purpose::Stage, Some(node), _) => return self.answer_stage(id, node, answer),
            (Purpose::Failed, Some(node), Answer::SendBack { message })
                if self.run.stage_of(node).is_some() =>
            {
                let feedback = super::stage::typed(message, "feedback")?;
                self.emit(Event::GateClosed { id, answer: Some(answer) });
                self.rewind(vec![node], Some(feedback));
                return Ok(());
            }
            (Purpose::Doubt, _, Answer::SendBack { .. }) => "back",
            _ => choose(id, &choices, &answer)?,
        };
        if choice == "abort" {
            return self.control(Control::Abort);
        }
        if let (Purpose::Doubt, Some(node)) = (&gate.purpose, gate.node) {
            return self.answer_doubt(id, node, answer, choice);
        }
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        match (gate.purpose, gate.node, choice) {
            (Purpose::Race { .. }, Some(node), entrant) => {
                self.emit(Event::Won { entrant: Some(entrant.into()) });
                self.succeed(node);
            }
            (Purpose::Setup { project }, _, "skip") => {
                self.emit(Event::ProjectReady { project });
                self.prepare();
            }
            (Purpose::Setup { .. }, ..) => self.prepare(),
            (Purpose::Budget { .. }, ..) => self.grant_budget(),
            (Purpose::Clash { place, .. }, Some(node), "resolve") => self.catch_up(node, place),
            (Purpose::Guard { shell }, Some(node), "allow") => {
                self.start_timer(node);
                self.run_command(node, shell);
            }
            (_, Some(node), "skip") => {
                self.pass_over(node, StepStatus::Skipped, Error::failed(gate.detail))
            }
            (_, Some(node), _) => {
                self.withdraw(node);
                self.revive(node);
                self.stirred.extend(self.run.nodes[node].parent);
            }
            (_, None, _) => {}
        }
        Ok(())
    }
}
