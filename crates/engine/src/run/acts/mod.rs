//! The actions that keep the record and enforce its laws. Each goes through a few phases, with effects between them.

mod fix;
mod goal;
mod iterate;
mod notes;
mod panel;
mod test_first;
mod trial;

use flowsmith_discipline::Faults;
use flowsmith_protocol::{Answer, AskedQuestion, Choice, GateAction, GateId, GateKind, rpc::Error};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(super) use self::fix::ESCALATION;
use super::{decide::Decider, event::Event, gate::Purpose, record::Entry, state::NodeId};
use crate::{Action, Kind, choice::numbered};

/// What an action has just had done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Phase {
    Begun,
    /// The trees are known, and forbidden edits are put back.
    Looked,
    /// Commands have run that are no evidence.
    Probed,
    Checked,
    Reverted,
}

/// What an action asks a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "about", rename_all = "snake_case")]
pub(super) enum Ask {
    Question {
        question: Box<AskedQuestion>,
    },
    Criterion {
        text: String,
    },
    Decisions {
        page: Vec<usize>,
    },
    /// A fix changes many files.
    Wide,
    /// Work that no plan covers has changed tests or what the checks run.
    Tests,
    /// Three hypotheses have failed.
    Stuck,
}

impl Ask {
    pub(super) fn choices(&self) -> Vec<Choice> {
        let named = |all: &[(&str, &str)]| {
            all.iter().map(|&(id, label)| Choice { id: id.into(), label: label.into() }).collect()
        };
        match self {
            Self::Question { question } => numbered(&question.options),
            Self::Criterion { .. } => named(&[
                ("pass", "It is met"),
                ("fail", "It is not met"),
                ("blocked", "I cannot tell yet"),
            ]),
            Self::Decisions { .. } => Vec::new(),
            Self::Wide => {
                named(&[("allow", "Keep the fix, and test it"), ("revert", "Take it back")])
            }
            Self::Tests => named(&[("revert", "Leave them put back"), ("allow", "Keep the edits")]),
            Self::Stuck => numbered(&fix::WAYS_ON.map(String::from)),
        }
    }

    pub(super) fn form(&self) -> (GateKind, Vec<GateAction>) {
        use GateAction::{Answer, Approve, SendBack};
        match self {
            Self::Question { .. } | Self::Stuck | Self::Wide | Self::Tests => {
                (GateKind::Question, vec![Approve, Answer])
            }
            Self::Criterion { .. } => (GateKind::Question, vec![Approve, Answer, SendBack]),
            Self::Decisions { .. } => (GateKind::Decisions, vec![Approve, Answer, SendBack]),
        }
    }
}

/// An action's values, each in the type that it takes.
struct With(Map<String, Value>);

impl With {
    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().map(str::trim)
    }

    fn words(&self, name: &str) -> Vec<String> {
        let items = self.0.get(name).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_str).map(Into::into).collect()
    }

    fn flag(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|it| it == true)
    }

    fn data(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }
}

/// The message with which the step fails.
type Went = Result<(), String>;

fn listed(what: &str, faults: Faults) -> String {
    match &faults[..] {
        [only] => format!("{what}: {only}"),
        all => format!("{what}:\n- {}", all.join("\n- ")),
    }
}

impl Decider<'_> {
    pub(super) fn perform(&mut self, node: NodeId, phase: Phase) {
        let spec = self.run.spec.clone();
        let Kind::Action { action, with } = &spec.plan.steps[self.run.nodes[node].step].kind else {
            return;
        };
        let went = self.run.values(node, *action, with).and_then(|with| {
            let with = &With(with);
            match action {
                Action::RecordOpen => self.open_record(node, with),
                Action::RecordNote => self.note(node, with),
                Action::PromptScore => self.score_prompt(node, with),
                Action::QuestionAsk => self.ask_question(node, with),
                Action::PlanSet => self.set_plan(node, with),
                Action::PlanFallback => self.fall_back(node, with, phase),
                Action::RunBack => self.go_back(node, with),
                Action::RunFail => Err(with.text("message").unwrap_or_default().into()),
                Action::ContractSet => self.set_contract(node, with),
                Action::ContractVerify => self.verify(node, phase),
                Action::ContractJudge => self.have_judged(node, phase),
                Action::PanelSeat => self.seat(node, with, phase),
                Action::PanelDecide => self.decide_findings(node, with, phase),
                Action::TestRed => self.see_red(node, with, phase),
                Action::TestGreen => self.see_green(node, with, phase),
                Action::FixReproduce => self.reproduce(node, with, phase),
                Action::FixConfirm => self.confirm_fix(node, with, phase),
                Action::IterationStart => self.start_iteration(node, phase),
                Action::IterationJudge => self.judge_round(node, with, phase),
                _ => Err(format!("{action} keeps no record")),
            }
        });
        if let Err(message) = went {
            self.fail(node, Error::failed(message));
        }
    }

    pub(super) fn answer_action(
        &mut self,
        id: GateId,
        node: NodeId,
        ask: &Ask,
        answer: Answer,
    ) -> Result<(), Error> {
        match ask {
            Ask::Question { question } => self.answer_question(id, node, question, answer),
            Ask::Criterion { text } => self.answer_criterion(id, node, (ask, text), answer),
            Ask::Decisions { page } => self.answer_decisions(id, node, page, answer),
            Ask::Wide => self.answer_wide(id, node, answer),
            Ask::Tests => self.answer_tests(id, node, answer),
            Ask::Stuck => self.answer_stuck(id, node, answer),
        }
    }

    fn write(&mut self, node: NodeId, entry: Entry) {
        self.emit(Event::Recorded { node, entry });
    }

    fn give(&mut self, node: NodeId, output: String, data: Value) {
        let data = Some(data).filter(|data| !data.is_null());
        self.emit(Event::StepGave { node, output: Some(output), data });
    }

    /// Ends the step well.
    fn done(&mut self, node: NodeId, output: String, data: Value) -> Went {
        self.give(node, output, data);
        self.succeed(node);
        Ok(())
    }

    fn put(&mut self, node: NodeId, ask: Ask, title: String, detail: String) -> Went {
        // The wait for a person does not count against the step's timeout.
        self.withdraw(node);
        self.open_gate(node, Purpose::Ask(ask), title, detail);
        Ok(())
    }
}
