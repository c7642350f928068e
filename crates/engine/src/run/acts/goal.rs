//! The goal contract: setting it, running its commands on the work, and having a person judge the rest.

use flowsmith_discipline::{
    contract,
    fence::{Open, Rule},
    files,
};
use flowsmith_protocol::{Answer, CriterionStatus, GateId, rpc::Error};
use serde_json::{Value, json};

use super::{Ask, Phase, Went, With, listed};
use crate::{
    choice::choose,
    run::{
        decide::Decider,
        effect::{Effect, Place, Then},
        event::Event,
        record::{Entry, Judgement},
        stage::typed,
        state::NodeId,
        step::quote,
    },
};

impl Decider<'_> {
    pub(super) fn set_contract(&mut self, node: NodeId, with: &With) -> Went {
        let terms = contract::Terms {
            task: &self.run.spec.task,
            projects: &self.run.project_names(),
            has_checks: self.run.projects.iter().any(|it| !it.spec.checks.is_empty()),
            metric: with.text("metric"),
            target: with.text("target"),
            direction: with.text("direction"),
            guard: with.text("guard"),
        };
        let contract = contract::check(with.0.get("contract"), &terms)
            .map_err(|faults| listed("the contract is not sound", faults))?;
        let text = files::contract(&contract);
        self.write(node, Entry::Contract(contract.into()));
        self.done(node, text, Value::Null)
    }

    pub(super) fn verify(&mut self, node: NodeId, phase: Phase) -> Went {
        let goals = self.run.goals();
        match phase {
            Phase::Begun => return self.look(node, Place::Root),
            // No plan says which tests may change, so only the person can.
            Phase::Looked
                if self.run.tasks().is_empty()
                    && !self.run.has_seen_red()
                    && !self.run.breaches(node).is_empty() =>
            {
                let title = "The work changes tests, or what the checks run. Keep that?".into();
                let detail = format!(
                    "{}\n\nKeep them if the task calls for them. The checks then run as the agent left them.",
                    self.run.breaches(node)
                );
                return self.put(node, Ask::Tests, title, detail);
            }
            Phase::Looked => return self.run_goals(node),
            Phase::Reverted => {
                self.write(node, Entry::Restored);
                return self.run_goals(node);
            }
            _ => self.write(node, Entry::Tried),
        }
        let (mut failing, mut faults) = (0, Vec::new());
        for goal in &goals {
            let row = self.run.row(goal);
            let check =
                self.run.checks.iter().find(|it| it.place == goal.place && it.shell == goal.shell);
            let result = check.and_then(|it| it.results.last()).map(|(result, _)| result);
            if row.status != CriterionStatus::Pass {
                failing += usize::from(!result.is_some_and(|it| it.passed()));
                let output = result.map_or("", |it| &it.output);
                faults.push(quote(
                    &goal.shell,
                    &format!("does not pass: {}", row.evidence),
                    output,
                ));
            }
        }
        let text = self.run.record_text(node, "result").unwrap_or_default();
        self.give(node, text, json!({"failing": failing, "unmet": faults.len() > failing}));
        if !faults.is_empty() {
            return Err(self.run.with_breaches(node, faults.join("\n\n")));
        }
        self.succeed(node);
        Ok(())
    }

    fn run_goals(&mut self, node: NodeId) -> Went {
        self.note_breaches(node);
        self.seal(node, Place::Root);
        let commands = self.run.goals().into_iter().map(|it| (it.place, it.shell)).collect();
        self.run_all(node, commands, Phase::Checked)
    }

    pub(super) fn answer_tests(
        &mut self,
        id: GateId,
        node: NodeId,
        answer: Answer,
    ) -> Result<(), Error> {
        let is_allowed = choose(id, &Ask::Tests.choices(), &answer)? == "allow";
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        if !is_allowed {
            return self.run_goals(node).map_err(Error::failed);
        }
        for fenced in self.run.nodes[node].seen.fenced.clone() {
            let (project, Some(from)) = (fenced.seen.project, fenced.pinned) else { continue };
            // What the person has edited since the question stays too.
            let own = Vec::from_iter(
                self.run.projects[project].tree.clone().map(|now| (fenced.seen.tree, now)),
            );
            let rule = Rule::new(Open::Nothing, Vec::new()).into();
            self.request(
                node,
                Effect::Fence { project, from, own, rule },
                Then::Act(Phase::Reverted),
            );
        }
        self.go_on(node, Then::Act(Phase::Reverted));
        Ok(())
    }

    pub(super) fn have_judged(&mut self, node: NodeId, phase: Phase) -> Went {
        if phase == Phase::Begun {
            return self.look(node, Place::Root);
        }
        let open = self.run.for_a_person().find(|it| self.run.judgement(it).is_none()).cloned();
        if let Some(criterion) = open {
            let folders: Vec<_> = self
                .run
                .own_projects()
                .iter()
                .map(|it| format!("`{}`", it.spec.folder.display()))
                .collect();
            let detail = format!(
                "No command can tell, so it is yours to judge. The work is in {}. Send it back to say what is wrong.",
                folders.join(", ")
            );
            let title = format!("Is {} met? {}", criterion.id, criterion.text);
            return self.put(node, Ask::Criterion { text: criterion.text }, title, detail);
        }
        let judged = self.run.for_a_person().filter_map(|it| self.run.judgement(it));
        let rejected: Vec<_> = judged
            .filter(|it| it.status == CriterionStatus::Fail)
            .map(|it| format!("{} {}", it.criterion, it.words).trim().to_owned())
            .collect();
        let text = self.run.record_text(node, "result").unwrap_or_default();
        self.done(node, text, json!({"rejected": rejected}))
    }

    pub(super) fn answer_criterion(
        &mut self,
        id: GateId,
        node: NodeId,
        (ask, text): (&Ask, &str),
        answer: Answer,
    ) -> Result<(), Error> {
        let (status, words) = match &answer {
            Answer::SendBack { message } => (CriterionStatus::Fail, typed(message, "feedback")?),
            _ => (
                choose(id, &ask.choices(), &answer)?.parse().map_err(Error::invalid)?,
                String::new(),
            ),
        };
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        let trees = self.run.trees(Place::Root);
        self.write(node, Entry::Judged(Judgement { criterion: text.into(), status, words, trees }));
        self.perform(node, Phase::Looked);
        Ok(())
    }
}
