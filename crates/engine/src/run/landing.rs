//! `git.merge`: builds every project's merged tree, proves them all, and only then moves a branch.

use flowsmith_protocol::{Landing, TurnEnd, Verification, rpc::Error};

use super::{
    agent,
    decide::Decider,
    effect::{Effect, EffectId, Outcome, Pending, Place, Subject, Then},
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
            .any(|project| candidates.contains_key(&project) && self.projects[project].has_work())
            .then_some((trees, Subject::Merged(commits)))
    }

    fn commit_message(&self, node: NodeId) -> Result<String, String> {
        if let Some(message) = &self.commit_message {
            return Ok(message.clone());
        }
        if let Kind::Action { with, .. } = &self.step(node).kind
            && let Some(message) = with.get("message").and_then(|it| it.as_str())
        {
            return self.text(node, message);
        }
        let task = if self.spec.task.is_empty() { &self.spec.plan.name } else { &self.spec.task };
        let subject = headline(task, 72);
        // A subject that had to be cut is repeated whole.
        let body = task.strip_prefix(&subject).unwrap_or(task).trim_start_matches(['\r', '\n']);
        Ok(format!("{subject}\n\n{body}").trim_end().into())
    }

    fn to_land(&self, node: NodeId) -> Vec<ProjectIndex> {
        self.within(self.place(node))
            .filter(|&project| {
                let project = &self.projects[project];
                project.has_work()
                    && project.proposed.as_ref().map(|(_, work)| work) != project.tree.as_ref()
            })
            .collect()
    }

    /// A check of all projects must see the present base of those that the run left alone, as another run may
    /// have landed there.
    fn bystanders(&self, node: NodeId) -> impl Iterator<Item = ProjectIndex> {
        let is_seen = self.checks.iter().any(|check| check.place == Place::Root);
        self.within(self.place(node)).filter(move |&project| {
            let project = &self.projects[project];
            is_seen && !project.has_work() && project.halfway == 0
        })
    }

    /// With nothing left to land, what has landed stays.
    pub(super) fn note_if_whole(&mut self, node: NodeId) {
        if self.to_land(node).is_empty() {
            self.within(self.place(node)).for_each(|project| self.projects[project].halfway = 0);
        }
    }

    /// Whether this `Advance` makes its landing whole.
    pub fn is_last_move(&self, effect: EffectId) -> bool {
        let node = self.pending.get(&effect).and_then(|pending| pending.node);
        node.is_some_and(|node| self.to_land(node).len() <= 1)
    }

    /// Whether it is merging, and past waiting for the runs ahead of it.
    pub fn has_its_turn(&self) -> bool {
        let is_under_way = |pending: &Pending| match (pending.then, pending.node) {
            (Then::Land { .. }, Some(node)) => !self.nodes[node].candidates.is_empty(),
            (then, _) => matches!(then, Then::RollBack { .. }),
        };
        self.spec.plan.landing == Landing::Merge && self.pending.values().any(is_under_way)
    }

    /// The checks about what this `Propose` pushes, each with whether it passed on that.
    pub fn proof(&self, effect: EffectId) -> Vec<(String, bool)> {
        let Some(Pending { node: Some(node), effect: Effect::Propose { project, .. }, .. }) =
            self.pending.get(&effect)
        else {
            return Vec::new();
        };
        let verdict = |(_, check): (usize, &Check)| {
            let result = self.merged(*node, check).and_then(|(trees, _)| check.on(&trees));
            (
                check.shell.shown().into(),
                result.is_some_and(|(result, _)| self.fault(check, result).is_none()),
            )
        };
        self.checks_about(Place::Project(*project)).map(verdict).collect()
    }

    fn halves(&self) -> Option<String> {
        let landed = self.projects.iter().filter(|project| project.halfway > 0);
        let names: Vec<_> = landed.map(|project| project.spec.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("The work has landed in {} alone", names.join(", ")))
    }

    /// For a run that has ended between two moves.
    pub(super) fn left_halfway(&self) -> Option<String> {
        let halves = self.halves().filter(|_| self.is_at_rest())?;
        Some(format!("{halves}. `flowsmith undo {}` takes that back.", self.id))
    }
}

impl Decider<'_> {
    pub(super) fn start_landing(&mut self, node: NodeId) {
        let projects = self.run.to_land(node);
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
            // An earlier try may have stuck halfway.
            self.roll_back(node, 0);
        }
    }

    /// Takes the next step of a landing, whichever that is.
    pub(super) fn land(&mut self, node: NodeId, proven: bool, moves: u32) {
        let projects = self.run.to_land(node);
        let candidates = &self.run.nodes[node].candidates;
        let Some(&first) = projects.first() else { return self.landed(node) };
        let is_unbuilt = |project: &ProjectIndex| !candidates.contains_key(project);
        let unbuilt = projects.iter().copied().chain(self.run.bystanders(node)).find(is_unbuilt);
        if let Some(project) = unbuilt {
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
                        if run.fault(check, result).is_none() {
                            result.exact
                        } else {
                            check.excused
                        }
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
                    Some((result, _)) => {
                        quote(&check.shell, &self.run.fault(check, result)?, &result.output)
                    }
                    None => {
                        quote(&check.shell, "ran on another tree than the one that would land", "")
                    }
                };
                let detail = match check.place {
                    Place::Project(it) if self.run.own_projects().len() > 1 => {
                        format!("{}: {detail}", self.run.projects[it].spec.name)
                    }
                    Place::Project(_) | Place::Root => detail,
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
                    Landing::PullRequest if candidate.commit != candidate.onto => {
                        Effect::Propose { project, candidate }
                    }
                    // Work that the base already has moves nothing, and leaves nothing to propose.
                    _ => Effect::Advance { project, candidate },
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
        let moved = self.run.within(self.run.place(node)).rev().find_map(|it| self.unlanding(it));
        match (moved, self.run.nodes[node].refusal.clone()) {
            (Some(effect), _) => self.request(node, effect, Then::RollBack { moves }),
            (None, Some(error)) => self.block(node, &error),
            (None, None) => self.land(node, false, moves),
        }
    }

    fn unlanding(&self, project: ProjectIndex) -> Option<Effect> {
        let state = &self.run.projects[project];
        let landing = state.landings.last().filter(|_| state.halfway > 0)?.clone();
        Some(Effect::Unland { project, landing })
    }

    /// A branch will not go back. Landing the rest is then the other way to a whole, unless that is what failed.
    pub(super) fn stuck_halfway(&mut self, node: NodeId, error: &Error, moves: u32) {
        match self.run.nodes[node].refusal.clone() {
            Some(cause) => {
                let text = format!("{}\n\n{}", explain(&cause), explain(error));
                self.block(node, &Error::failed(text));
            }
            None => self.land(node, false, moves),
        }
    }

    /// A run that ends between two moves tries once more to leave nothing landed.
    pub(super) fn take_back_halves(&mut self) {
        for project in 0..self.run.projects.len() {
            if let Some(effect) = self.unlanding(project) {
                self.request(None, effect, Then::Rest);
            }
        }
    }

    /// Later steps go on from what landed, so that their own landing does not meet this work as a conflict.
    fn landed(&mut self, node: NodeId) {
        if self.run.commit_message.is_some() {
            self.emit(Event::MessageUsed);
        }
        if self.run.nodes[ROOT].children.last() != Some(&node)
            && self.run.spec.plan.landing == Landing::Merge
        {
            let projects = self.run.within(self.run.place(node));
            let moved = projects.filter(|&project| self.run.projects[project].is_landed());
            for project in moved.collect::<Vec<_>>() {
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

    pub(super) fn clash(&mut self, node: NodeId, place: Place, title: String, detail: String) {
        let purpose = Purpose::Clash { place, agent: self.mender() };
        self.open_gate(node, purpose, title, self.with_halves(detail));
    }

    fn with_halves(&self, detail: String) -> String {
        match self.run.halves() {
            Some(halves) => format!("{halves}, and not yet in the rest.\n\n{detail}"),
            None => detail,
        }
    }

    pub(super) fn block(&mut self, node: NodeId, error: &Error) {
        self.withdraw(node);
        let detail = self.with_halves(explain(error));
        self.open_gate(node, Purpose::Blocked, "The work cannot land yet".into(), detail);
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
            self.run
                .failed_checks(place, flowsmith_protocol::Tier::WorkspaceWrite)
                .chain(self.run.contract_passage()),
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
            None if self.run.is_task_lane(node) => self.stirred.push_back(node),
            None => {
                self.withdraw(node);
                self.begin(node);
            }
        }
    }
}
