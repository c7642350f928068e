//! What the laws share: fencing a tree against its seal, taking work back, and trying commands.

use std::collections::BTreeMap;

use flowsmith_discipline::{
    contract,
    fence::{Open, Rule},
    plan,
};
use flowsmith_protocol::{Proof, ProofKind};

use super::{Phase, Went};
use crate::{
    Shell,
    run::{
        decide::Decider,
        effect::{Effect, Place, Subject, Then},
        record::{Entry, Probe},
        record_view::short,
        state::{NodeId, ProjectIndex, Run},
    },
};

/// For a command that an agent wrote, where the step sets no `timeout`.
const LIMIT_MS: u64 = 30 * 60_000;

/// What a step adds to the rule of its task.
#[derive(Default)]
pub(in crate::run) struct Own {
    pub(super) tests: Vec<String>,
    pub(super) commands: Vec<String>,
}

impl Run {
    fn rule(&self, node: NodeId, project: ProjectIndex, open: Open, own: &Own) -> Rule {
        let home = Place::Project(self.projects[project].spec.fork_of.unwrap_or(project));
        let tasks =
            || self.tasks().iter().filter(move |it| self.place_named(it.project.as_ref()) == home);
        let task = self.task(node);
        let goals = self.goals().into_iter().filter(|it| [home, Place::Root].contains(&it.place));
        let checks = goals.map(|it| it.shell.script).chain(task.map(|it| it.check.clone()));
        let others = tasks().filter(|it| Some(*it) != task);
        Rule {
            open,
            tests: own.tests.clone(),
            files: match task {
                Some(task) => task.files.clone(),
                None => tasks().flat_map(|it| it.files.clone()).collect(),
            },
            loosens: task.map(|it| it.loosens.clone()).unwrap_or_default(),
            mends_tests: flowsmith_discipline::profile::of(&self.spec.task).fixes_tests,
            sealed_tests: others.flat_map(|it| it.tests.clone()).collect(),
            closed: (self.dossier.record.plan.as_ref().zip(task))
                .map(|(plan, task)| plan::closed_to(plan, &task.id))
                .unwrap_or_default(),
            commands: checks.chain(own.commands.clone()).collect(),
        }
    }

    pub(in crate::run) fn fencing(
        &self,
        node: NodeId,
        (project, from): (ProjectIndex, String),
        open: Open,
        own: &Own,
    ) -> Effect {
        let (state, rule) = (&self.projects[project], self.rule(node, project, open, own).into());
        let is_the_seal = state.seal.as_ref() == Some(&from);
        let own = if is_the_seal { state.since_seal.own.clone() } else { Vec::new() };
        Effect::Fence { project, from, own, rule }
    }

    pub(super) fn probe_of(&self, node: NodeId, command: &str) -> Result<Probe, String> {
        let mut probes = self.nodes[node].seen.probes.iter();
        probes
            .find(|it| it.shell.script == command)
            .cloned()
            .ok_or(format!("`{command}` did not run"))
    }

    /// How many files differed from the seal at the last look.
    pub(super) fn changed_files(&self, node: NodeId) -> Vec<String> {
        self.nodes[node].seen.fenced.iter().flat_map(|it| it.changed.clone()).collect()
    }

    /// Says which files the attempt's fences put back, and where they are kept. Empty if none.
    pub(super) fn breaches(&self, node: NodeId) -> String {
        let fenced = self.nodes[node].seen.fenced.iter().filter(|it| !it.put_back.is_empty());
        let told = fenced.map(|it| {
            let mut lines: Vec<_> =
                it.put_back.iter().take(20).map(|it| format!("- {} {}", it.path, it.why)).collect();
            lines.extend(
                (it.put_back.len() > 20).then(|| format!("- and {} more", it.put_back.len() - 20)),
            );
            let kept =
                it.pinned.as_ref().map(|it| format!(" They are kept in commit {}.", short(it)));
            format!("These edits were put back.{}\n{}", kept.unwrap_or_default(), lines.join("\n"))
        });
        told.collect::<Vec<_>>().join("\n\n")
    }

    /// `message`, and then what was put back, which may be its cause.
    pub(super) fn with_breaches(&self, node: NodeId, message: String) -> String {
        format!("{message}\n\n{}", self.breaches(node)).trim().into()
    }
}

/// A command from an agent runs as a script, so the guard must have no doubt of it.
pub(super) fn runnable(command: &str) -> Result<Shell, String> {
    match contract::objection(command) {
        Some(why) => Err(format!("`{}` will not be run: {why}", crate::headline(command, 120))),
        None => Ok(Shell::plain(command)),
    }
}

impl Decider<'_> {
    /// Puts back what `open` does not allow since the seal, or since the start where nothing is sealed.
    pub(super) fn fence(&mut self, node: NodeId, place: Place, open: Open, own: &Own) -> Went {
        let then = if open == Open::Nothing { Phase::Reverted } else { Phase::Looked };
        for project in self.run.within(place) {
            let state = &self.run.projects[project];
            let from = state.seal.clone().or(state.start_tree.clone()).unwrap_or_default();
            self.fence_from(node, (project, from), open, own, then);
        }
        Ok(())
    }

    /// Looks at the trees of `place`. What their seals forbid is put back first.
    pub(super) fn look(&mut self, node: NodeId, place: Place) -> Went {
        for project in self.run.within(place) {
            match self.run.projects[project].seal.clone() {
                Some(from) => self.fence_from(
                    node,
                    (project, from),
                    self.run.leeway(project),
                    &Own::default(),
                    Phase::Looked,
                ),
                None => {
                    let effect = Effect::Observe { place: Place::Project(project) };
                    self.request(node, effect, Then::Act(Phase::Looked));
                }
            }
        }
        Ok(())
    }

    /// Takes back everything since the seal.
    pub(super) fn revert(&mut self, node: NodeId, place: Place) -> Went {
        self.fence(node, place, Open::Nothing, &Own::default())
    }

    pub(super) fn fence_from(
        &mut self,
        node: NodeId,
        from: (ProjectIndex, String),
        open: Open,
        own: &Own,
        then: Phase,
    ) {
        self.request(node, self.run.fencing(node, from, open, own), Then::Act(then));
    }

    /// From now on the tests and check files of these trees are the ones that count.
    pub(in crate::run) fn seal(&mut self, node: NodeId, place: Place) {
        for project in self.run.within(place) {
            if let Some(tree) = self.run.projects[project].tree.clone() {
                self.write(node, Entry::Sealed { project, tree });
            }
        }
    }

    pub(in crate::run) fn note_breaches(&mut self, node: NodeId) {
        let text = self.run.breaches(node);
        if !text.is_empty() {
            let object = self.run.nodes[node].seen.fenced.iter().find_map(|it| it.pinned.clone());
            let proof = Proof { object, ..self.proof(node, ProofKind::PutBack, text, None) };
            self.write(node, Entry::Proof(proof));
        }
    }

    pub(super) fn proof(
        &self,
        node: NodeId,
        kind: ProofKind,
        text: String,
        probe: Option<&Probe>,
    ) -> Proof {
        Proof {
            kind,
            task: self.run.task_id(node),
            text,
            command: probe.map(|it| it.shell.shown().into()),
            object: probe.and_then(|it| it.result.trees.first().cloned()),
            log: probe.map(|it| it.log),
            at: self.now,
        }
    }

    /// Runs each command once. With `Phase::Checked` the results are evidence.
    pub(super) fn run_all(
        &mut self,
        node: NodeId,
        commands: Vec<(Place, Shell)>,
        then: Phase,
    ) -> Went {
        let mut batches = BTreeMap::<Place, Vec<Shell>>::new();
        for (place, shell) in commands {
            let batch = batches.entry(place).or_default();
            batch.extend((!batch.contains(&shell)).then_some(shell));
        }
        let timeout_ms = self.run.step(node).timeout_ms.or(Some(LIMIT_MS));
        for (place, shells) in batches {
            self.check(node, place, Subject::Work, shells, timeout_ms, Then::Act(then));
        }
        self.go_on(node, Then::Act(then));
        Ok(())
    }
}
