//! `git.merge`: builds every project's merged tree, proves them all, and only then moves a branch.

use flowsmith_protocol::{Landing, TurnEnd, Verification, rpc::Error};

use super::{
    agent,
    decide::Decider,
    effect::{Effect, Outcome, Place, Subject, Then},
    event::Event,
    evidence::Check,
    gate::{Purpose, explain},
    prompt,
    state::{NodeId, ProjectIndex, ROOT, Run},
    step::quote,
};
use crate::{Agent, Kind, text::headline};

/// How often a landing starts over because the base moved, before a person is asked.
const MAX_MOVES: u32 = 5;

impl Run {
    /// What a check must pass on for this landing, as trees and as what to check out.
    fn merged(&self, node: NodeId, check: &Check) -> Option<(Vec<String>, Subject)> {
        let candidates = &self.nodes[node].candidates;
        let mut projects = self.within(check.place);
        let each = projects.clone().zip(self.trees(check.place)).map(|(project, tree)| {
            match candidates.get(&project) {
                Some(candidate) => (candidate.tree.clone(), Some(candidate.commit.clone())),
                None => (tree, None),
            }
        });
        let (trees, commits) = each.unzip();
        projects
            .any(|project| candidates.contains_key(&project))
            .then_some((trees, Subject::Merged(commits)))
    }

    fn commit_message(&self, node: NodeId) -> Result<String, String> {
        if let Some(message) = &self.commit_message {
            return Ok(message.clone());
        }
        if let Kind::Action { with, .. } = &self.step(node).kind
            && let Some(message) = with.get("message")
        {
            return self.text(node, message);
        }
        let task = if self.spec.task.is_empty() { &self.spec.plan.name } else { &self.spec.task };
        let subject = headline(task, 72);
        // A subject that had to be cut is repeated whole.
        let body = task.strip_prefix(&subject).unwrap_or(task).trim_start_matches(['\r', '\n']);
        Ok(format!("{subject}\n\n{body}").trim_end().into())
    }
}

impl Decider<'_> {
    fn to_land(&self, node: NodeId) -> Vec<ProjectIndex> {
        self.run
            .within(self.run.place(node))
            .filter(|&project| {
                let project = &self.run.projects[project];
                project.has_work()
                    && project.proposed.as_ref().map(|(_, work)| work) != project.tree.as_ref()
            })
            .collect()
    }

    pub(super) fn start_landing(&mut self, node: NodeId) {
        let projects = self.to_land(node);
        let each = || projects.iter().map(|&project| (project, &self.run.projects[project]));
        if projects.is_empty() {
            self.emit(Event::Warned { text: "There was nothing to merge.".into() });
            self.succeed(node);
        } else if let Some((index, project)) =
            each().find(|(_, project)| !project.conflicts.is_empty())
        {
            let title = format!("Conflict markers remain in {}", project.spec.name);
            self.clash(node, Place::Project(index), title, project.conflicts.join("\n"));
        } else if each()
            .any(|(_, project)| project.approved.is_some() && project.approved != project.tree)
        {
            self.review_again(node);
        } else if each().any(|(index, project)| {
            project.approved.is_none()
                && self.run.verification_of(Place::Project(index)) == Verification::Failed
        }) {
            let error = Error::failed("a check fails, so the work cannot land");
            self.give_up(
                node,
                error.hint("Put a gate before the merge, where a person can approve it anyway."),
            );
        } else {
            self.land(node, false, 0);
        }
    }

    /// Takes the next step of a landing, whichever that is.
    pub(super) fn land(&mut self, node: NodeId, proven: bool, moves: u32) {
        let projects = self.to_land(node);
        let candidates = &self.run.nodes[node].candidates;
        let Some(&first) = projects.first() else { return self.landed(node) };
        if let Some(&project) = projects.iter().find(|project| !candidates.contains_key(project)) {
            let tree = self.run.projects[project].tree.clone().unwrap_or_default();
            return match self.run.commit_message(node) {
                Ok(message) => self.request(
                    node,
                    Effect::Merge { project, tree, message },
                    Then::Land { proven: false, moves },
                ),
                Err(error) => self.give_up(node, Error::failed(error)),
            };
        }
        if !proven {
            return self.recheck(node, Then::Land { proven: true, moves }, |run, check| {
                let (trees, subject) = run.merged(node, check)?;
                let is_known = |check: &Check| {
                    check.on(&trees).is_some_and(|(result, _)| {
                        if result.passed() { result.exact } else { check.excused }
                    })
                };
                // One check may build what the next one tests, so a place's checks run together or not at all.
                (!run.checks.iter().filter(|other| other.place == check.place).all(is_known))
                    .then_some(subject)
            });
        }
        let place = self.run.place(node);
        let failure = self.run.checks_about(place).filter(|(_, check)| !check.excused).find_map(
            |(_, check)| {
                let detail = match check.on(&self.run.merged(node, check)?.0) {
                    Some((result, _)) if result.passed() => return None,
                    Some((result, _)) => quote(&check.shell, &result.ending(), &result.output),
                    None => {
                        quote(&check.shell, "ran on another tree than the one that would land", "")
                    }
                };
                Some((check.place, detail))
            },
        );
        match failure {
            Some((place, detail)) => {
                self.clash(node, place, "A check fails on the merged tree".into(), detail)
            }
            None => {
                let (project, candidate) = (first, candidates[&first].clone());
                let effect = match self.run.spec.plan.landing {
                    Landing::Merge => Effect::Advance { project, candidate },
                    Landing::PullRequest => Effect::Propose { project, candidate },
                };
                self.request(node, effect, Then::Land { proven, moves });
            }
        }
    }

    pub(super) fn landing_went(
        &mut self,
        node: NodeId,
        effect: &Effect,
        outcome: Outcome,
        proven: bool,
        moves: u32,
    ) {
        match (effect, outcome) {
            (Effect::Merge { project, .. }, Outcome::Conflict { paths }) => {
                let spec = &self.run.projects[*project].spec;
                let title = format!(
                    "The work conflicts with {} in {}",
                    spec.base.as_deref().unwrap_or_default(),
                    spec.name
                );
                self.clash(node, Place::Project(*project), title, paths.join("\n"));
            }
            (_, Outcome::BaseMoved) if moves >= MAX_MOVES => {
                self.refused(
                    node,
                    Error::failed("the base branch keeps moving while the checks run"),
                    moves,
                );
            }
            (_, Outcome::BaseMoved) => self.roll_back(node, moves + 1),
            _ => self.go_on(node, Then::Land { proven, moves }),
        }
    }

    pub(super) fn refused(&mut self, node: NodeId, error: Error, moves: u32) {
        self.cancel(|_, pending| pending.node == Some(node) && !pending.then.is_alarm());
        self.emit(Event::LandingRefused { node, error });
        self.roll_back(node, moves);
    }

    /// All projects land or none does, so the branches that this landing has moved go back before it starts over or waits.
    pub(super) fn roll_back(&mut self, node: NodeId, moves: u32) {
        let mut built = self.run.nodes[node].candidates.iter();
        let moved =
            built.rfind(|(project, it)| self.run.projects[**project].landings.last() == Some(it));
        match (moved, self.run.nodes[node].refusal.clone()) {
            (Some((&project, landing)), _) => {
                let effect = Effect::Unland { project, landing: landing.clone() };
                self.request(node, effect, Then::RollBack { moves });
            }
            (None, Some(error)) => self.block(node, &error),
            (None, None) => self.land(node, false, moves),
        }
    }

    pub(super) fn stuck_halfway(&mut self, node: NodeId, effect: &Effect, mut error: Error) {
        if let Effect::Unland { project, .. } = effect {
            let name = &self.run.projects[*project].spec.name;
            let cause = self.run.nodes[node]
                .refusal
                .as_ref()
                .map_or("another base has moved", |it| &it.message);
            error.message = format!(
                "{name} has landed and the rest cannot yet, because {cause}\nThe merge in {name} could not be taken back: {}",
                error.message
            );
        }
        self.block(node, &error);
    }

    /// Later steps go on from what landed, so that their own landing does not meet this work as a conflict.
    fn landed(&mut self, node: NodeId) {
        if self.run.commit_message.is_some() {
            self.emit(Event::MessageUsed);
        }
        if self.run.nodes[ROOT].children.last() != Some(&node)
            && self.run.spec.plan.landing == Landing::Merge
        {
            for project in self.run.nodes[node].candidates.clone().into_keys() {
                self.request(node, Effect::CatchUp { project }, Then::Landed);
            }
        }
        self.go_on(node, Then::Landed);
    }

    fn mender(&self) -> Option<String> {
        let winner = self.run.projects[self.run.contenders()]
            .first()
            .and_then(|it| it.spec.entrant.as_ref());
        winner.map(|it| it.agent.clone()).or(self.run.last_agent.clone()).or(self
            .run
            .spec
            .agent
            .clone())
    }

    fn clash(&mut self, node: NodeId, place: Place, title: String, detail: String) {
        self.open_gate(node, Purpose::Clash { place, agent: self.mender() }, title, detail);
    }

    pub(super) fn block(&mut self, node: NodeId, error: &Error) {
        self.withdraw(node);
        self.open_gate(node, Purpose::Blocked, "The work cannot land yet".into(), explain(error));
    }

    pub(super) fn catch_up(&mut self, node: NodeId, place: Place) {
        for project in self.run.within(place) {
            self.request(node, Effect::CatchUp { project }, Then::Resolve);
        }
    }

    pub(super) fn ask_to_resolve(&mut self, node: NodeId) {
        let place = self.run.place(node);
        let conflicts =
            self.run.within(place).map(|project| &self.run.projects[project]).flat_map(|project| {
                let folder = if place == Place::Root {
                    format!("{}/", project.spec.name)
                } else {
                    String::new()
                };
                project.conflicts.iter().map(move |path| format!("{folder}{path}"))
            });
        let text = prompt::resolve(
            &self.run.spec.task,
            &conflicts.collect::<Vec<_>>(),
            self.run.failed_checks(place).chain(self.run.contract_passage()),
        );
        let step = Agent { agent: self.mender(), ..Agent::default() };
        if let Err(error) = self.ask(node, &step, place, text, Then::Reland) {
            self.block(node, &Error::failed(error));
        }
    }

    pub(super) fn resolved(&mut self, node: NodeId, end: TurnEnd) {
        match agent::failure(&end) {
            Some((error, _)) => self.clash(
                node,
                self.run.place(node),
                "The agent could not resolve it".into(),
                explain(&error),
            ),
            None => {
                self.withdraw(node);
                self.begin(node);
            }
        }
    }
}
