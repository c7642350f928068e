//! Approval: a person is shown exact trees with their evidence, and the answer holds for those trees alone.

use std::collections::BTreeMap;

use flowsmith_protocol::{
    Answer, CheckStatus, GateId, HookMoment, StepStatus,
    rpc::{Error, Reason},
};
use serde::{Deserialize, Serialize};

use super::{
    decide::Decider,
    effect::{Effect, Place, Subject, Then},
    event::Event,
    evidence::Check,
    gate::Purpose,
    state::{NodeId, ProjectIndex, ROOT, Run},
};
use crate::{Action, Kind, StepIndex, digest};

/// What an approval gate showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Shown {
    trees: Vec<(ProjectIndex, String)>,
    /// The numbers of the checks that fail on them.
    pub(super) failing: Vec<usize>,
    pub(super) send_back: Option<StepIndex>,
}

impl Shown {
    pub(super) fn digest(&self) -> String {
        digest(self.trees.iter().map(|(_, tree)| tree))
    }
}

impl Run {
    fn shown(&self, node: NodeId) -> Shown {
        let place = self.place(node);
        let failing = self
            .checks_about(place)
            .filter(|(_, check)| self.status_of(check) == CheckStatus::Failed);
        let send_back = match &self.step(node).kind {
            Kind::Gate(gate) => gate.send_back,
            _ => self.send_back,
        };
        // This action only looks at the work, so feedback would reach nobody.
        let only_looks = |step: StepIndex| {
            matches!(
                self.spec.plan.steps[step].kind,
                Kind::Action { action: Action::GitChanged, .. }
            )
        };
        Shown {
            trees: self.within(place).zip(self.trees(place)).collect(),
            failing: failing.map(|(index, _)| index).collect(),
            send_back: send_back.filter(|step| !only_looks(*step)),
        }
    }
}

impl Decider<'_> {
    pub(super) fn review(&mut self, node: NodeId) {
        self.request(node, Effect::Observe { place: self.run.place(node) }, Then::CompareWithBase);
    }

    /// Runs known checks again, then goes on. `subject` says what on, or `None` to leave a check out.
    pub(super) fn recheck(
        &mut self,
        node: NodeId,
        then: Then,
        subject: impl Fn(&Run, &Check) -> Option<Subject>,
    ) {
        let mut batches = BTreeMap::<Place, (Subject, Vec<_>, Option<u64>)>::new();
        for (_, check) in self.run.checks_about(self.run.place(node)) {
            if let Some(subject) = subject(self.run, check) {
                let batch = batches.entry(check.place).or_insert((subject, Vec::new(), Some(0)));
                batch.1.push(check.shell.clone());
                batch.2 = batch.2.zip(check.timeout_ms).map(|(a, b)| a.max(b));
            }
        }
        for (place, (subject, shells, timeout_ms)) in batches {
            self.check(node, place, subject, shells, timeout_ms, then);
        }
        self.go_on(node, then);
    }

    /// The work has changed since it was shown: check it again, and show it again.
    pub(super) fn review_again(&mut self, node: NodeId) {
        // A hook that ends the run may be a guard, which must see what lands.
        let ends_the_run = |node: &NodeId| {
            self.run.step(*node).hook().is_some_and(|it| it.when == HookMoment::AfterRun)
        };
        let hooks: Vec<_> =
            self.run.nodes[ROOT].children.iter().copied().filter(ends_the_run).collect();
        if !hooks.is_empty() {
            return self.rewind(hooks, None);
        }
        self.recheck(node, Then::Review, |run, check| {
            (run.status_of(check) != CheckStatus::Passed).then_some(Subject::Work)
        });
    }

    pub(super) fn compare_with_base(&mut self, node: NodeId) {
        self.recheck(node, Then::AskApproval, |run, check| {
            let is_unknown =
                run.status_of(check) == CheckStatus::Failed && check.fails_on_base.is_none();
            (is_unknown && !run.in_place()).then_some(Subject::Base)
        });
    }

    pub(super) fn ask_approval(&mut self, node: NodeId) {
        let (title, detail) = match &self.run.step(node).kind {
            Kind::Gate(gate) => (
                "Review the work",
                self.run.text(node, gate.message.as_deref().unwrap_or_default()),
            ),
            _ => (
                "Review the work again",
                Ok("The work, or what it does to the base, has changed since it was last shown."
                    .into()),
            ),
        };
        match detail {
            Ok(detail) => {
                self.open_gate(node, Purpose::Approval(self.run.shown(node)), title.into(), detail)
            }
            Err(error) => self.give_up(node, Error::failed(error)),
        }
    }

    /// Takes any answer but an approval at a gate that asks for one.
    pub(super) fn send_back(
        &mut self,
        id: GateId,
        node: NodeId,
        target: Option<StepIndex>,
        answer: Answer,
    ) -> Result<(), Error> {
        let Answer::SendBack { message } = &answer else {
            let hint =
                format!("Use `flowsmith approve {id}` or `flowsmith send-back {id} -m TEXT`.");
            return Err(
                Error::refused(format!("{id} asks for an approval, not an answer")).hint(hint)
            );
        };
        let target = target.ok_or_else(|| {
            Error::refused(format!("{id} has no earlier step to send the work back to"))
        })?;
        if message.trim().is_empty() {
            return Err(Error::invalid("the feedback is empty").hint("Say what should change."));
        }
        self.refuse_while_landing()?;
        let (targets, feedback) = (self.run.find(node, target).0, message.trim().to_owned());
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        self.rewind(targets, Some(feedback));
        // The target can have no lane, or run beside this step. The gate then opens again, so the run cannot stick.
        if self.run.nodes[node].status == StepStatus::Running {
            self.rewind(vec![node], None);
        }
        Ok(())
    }

    pub(super) fn answer_approval(
        &mut self,
        id: GateId,
        node: NodeId,
        shown: &Shown,
        answer: Answer,
    ) -> Result<(), Error> {
        let Answer::Approve { anyway, digest, .. } = &answer else {
            return self.send_back(id, node, shown.send_back, answer);
        };
        if digest.as_ref().is_some_and(|digest| *digest != shown.digest()) {
            return Err(Error::refused(format!("{id} shows other work than the digest names"))
                .hint("Look at it again."));
        }
        let now = self.run.shown(node);
        if now.trees != shown.trees {
            self.emit(Event::GateClosed { id, answer: None });
            self.review_again(node);
            let hint = format!(
                "The checks are running again. `flowsmith wait {}` shows the new gate.",
                self.run.id
            );
            return Err(Error::new(
                Reason::Voided,
                format!("the work has changed since {id} showed it"),
            )
            .hint(hint));
        }
        if let (Some(&check), false) = (now.failing.first(), *anyway) {
            let hint = format!(
                "Send it back with `flowsmith send-back {id} -m TEXT`, or take it as it is with `flowsmith approve {id} --anyway`."
            );
            return Err(Error::refused(format!(
                "the check `{}` fails",
                self.run.checks[check].shell.shown()
            ))
            .hint(hint));
        }
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        self.emit(Event::Approved {
            trees: now.trees,
            excused: now.failing,
            send_back: now.send_back,
        });
        match self.run.step(node).kind {
            Kind::Gate(_) => self.succeed(node),
            _ => self.request(
                node,
                Effect::Observe { place: self.run.place(node) },
                Then::StartLanding,
            ),
        }
        Ok(())
    }
}
