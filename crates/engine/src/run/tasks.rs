//! The lanes of a plan's tasks. One that runs beside another works in a fork: a worktree of its own, which joins the run's.

use flowsmith_discipline::{failure::Tally, fence::Open};
use flowsmith_protocol::{PlanTask, PlanTaskStatus, StepStatus, rpc::Error};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    decide::Decider,
    effect::{Effect, Outcome, Pending, Place, Removal, Then},
    event::Event,
    state::{Lane, NodeId, Project, ProjectIndex, ProjectSpec, Run, Stage},
    step::quote,
};
use crate::{Items, Shell, text};

/// How far a task's lane has come.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Shift {
    pub(super) fork: Option<ProjectIndex>,
    /// The tree that it began on.
    pub(super) origin: Option<String>,
    pub(super) is_red: bool,
    /// What the runner counted when the test failed.
    pub(super) tally: Tally,
    pub(super) is_green: bool,
    pub(super) is_joined: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LanePhase {
    /// Before any lane, what no law had judged in the run's own worktree was judged.
    Clear,
    Open,
    SetUp,
    Join,
    Remove,
    /// The run's own worktree was set up again, after the last lane.
    Refresh,
}

impl Run {
    pub(super) fn is_task_lane(&self, node: NodeId) -> bool {
        self.nodes[node].lane.is_some()
            && self.step(node).group().is_some_and(|it| it.for_each == Some(Items::Tasks))
    }

    pub(super) fn is_task_group(&self, node: NodeId) -> bool {
        self.fan(node).is_some_and(|it| it.for_each == Some(Items::Tasks))
    }

    pub(super) fn task_lane(&self, node: NodeId) -> Option<NodeId> {
        self.lineage(node).find(|&node| self.is_task_lane(node))
    }

    /// The lane's own worktree, until its work has joined the run's.
    pub(super) fn fork(&self, lane: NodeId) -> Option<ProjectIndex> {
        let shift = &self.nodes[lane].shift;
        shift.fork.filter(|&fork| !shift.is_joined && self.projects[fork].removed.is_none())
    }

    fn home(&self, lane: NodeId) -> Option<ProjectIndex> {
        self.nodes[lane].lane.as_ref()?.project
    }

    pub(super) fn task_lanes(&self) -> Result<Vec<Lane>, String> {
        if self.dossier.record.plan.is_none() {
            return Err("for_each: there are no tasks, as no plan has been set".into());
        }
        let lane = |task: &PlanTask| {
            let Place::Project(project) = self.place_named(task.project.as_ref()) else {
                return Err(format!("for_each: the task {} names no project", task.id));
            };
            let item = json!(PlanTask { status: PlanTaskStatus::Pending, ..task.clone() });
            Ok(Lane { label: text::headline(&task.id, 40), item, project: Some(project) })
        };
        self.open_tasks().map(lane).collect()
    }

    /// Whether its dependencies are behind it, and no lane has the run's own worktree to itself.
    pub(super) fn is_task_ready(&self, lane: NodeId, siblings: &[NodeId]) -> bool {
        let needs = self.task(lane).map_or(&[][..], |task| &task.depends_on);
        siblings.iter().filter(|&&other| other != lane).all(|&other| {
            let (status, item) = (self.nodes[other].status, self.nodes[other].lane.as_ref());
            let is_needed = needs.iter().any(|id| item.is_some_and(|it| it.item["id"] == **id));
            let is_in_the_way = status == StepStatus::Running
                && self.nodes[other].shift.fork.is_none()
                && self.home(other) == self.home(lane);
            !is_in_the_way && (!is_needed || status == StepStatus::Done)
        })
    }

    fn has_company(&self, lane: NodeId) -> bool {
        let Some(group) = self.nodes[lane].parent else { return false };
        let siblings = &self.nodes[group].children;
        let others: Vec<_> = siblings.iter().copied().filter(|&other| other != lane).collect();
        others.iter().filter(|&&other| self.home(other) == self.home(lane)).any(|&other| match self
            .nodes[other]
            .status
        {
            StepStatus::Running => true,
            StepStatus::Pending | StepStatus::Stale => {
                let waits_for_us = self.task(other).zip(self.task(lane));
                self.width(group) > 1
                    && !waits_for_us.is_some_and(|(it, us)| it.depends_on.contains(&us.id))
                    && self.is_task_ready(other, &others)
            }
            _ => false,
        })
    }

    fn fork_spec(&self, lane: NodeId, home: ProjectIndex) -> Option<ProjectSpec> {
        let (spec, number) = (&self.projects[home].spec, self.projects.len() + 1);
        let slug =
            self.nodes[lane].lane.as_ref()?.label.replace(|c: char| !c.is_alphanumeric(), "-");
        let mut name = format!("{}@{slug}", spec.name);
        if self.projects.iter().any(|it| it.spec.name.eq_ignore_ascii_case(&name)) {
            name = format!("{name}-{number}");
        }
        Some(ProjectSpec {
            folder: self.root.join(&name),
            name,
            branch: Some(format!("{}-task-{number}", spec.branch.as_ref()?)),
            base: spec.branch.clone(),
            base_commit: None,
            include_dirty: false,
            seed: None,
            fork_of: Some(home),
            ..spec.clone()
        })
    }

    pub(super) fn add_fork(&mut self, lane: NodeId, spec: &ProjectSpec) {
        self.nodes[lane].shift.fork = Some(self.projects.len());
        self.projects.push(Project { spec: spec.clone(), ..Project::default() });
    }

    /// What the fork has proved must hold in the run's worktree too.
    pub(super) fn joined(&mut self, lane: NodeId, fork: ProjectIndex) {
        let Some(home) = self.projects[fork].spec.fork_of else { return };
        self.nodes[lane].shift.is_joined = true;
        let state = &mut self.projects[home];
        // The task may have brought a dependency, so the set-up is due again.
        state.stage = Stage::Made;
        state.seal_at(state.tree.clone());
        let own = self.checks.iter().filter(|check| check.place == Place::Project(fork));
        for (shell, timeout_ms) in
            own.map(|it| (it.shell.clone(), it.timeout_ms)).collect::<Vec<_>>()
        {
            self.register(Place::Project(home), &shell, timeout_ms);
        }
    }

    /// Keeps the plan's task in step with its lane. One that is test-first is not done unless both were seen.
    pub(super) fn follow_lane(&mut self, lane: NodeId) {
        let Some(task) = self.task(lane).filter(|_| self.is_task_lane(lane)) else { return };
        let node = &self.nodes[lane];
        let is_proven = !task.test_first || (node.shift.is_red && node.shift.is_green);
        let status = match node.status {
            StepStatus::Running => PlanTaskStatus::Running,
            StepStatus::Done if is_proven => PlanTaskStatus::Done,
            StepStatus::Done | StepStatus::Failed => PlanTaskStatus::Failed,
            _ if task.status == PlanTaskStatus::Done => return,
            _ => PlanTaskStatus::Pending,
        };
        // A lane that ends on an agent's turn has no law that judged its tests, so there is nothing to hold them to.
        if let Some(home) = self.home(lane).filter(|_| node.status == StepStatus::Done) {
            let project = &mut self.projects[home];
            project.has_open_task = false;
            if project.unsure {
                project.seal_at(None);
            }
        }
        self.set_task_status(lane, status);
    }
}

impl Decider<'_> {
    /// The forks that an earlier try left are behind the plan. Their work is pinned.
    pub(super) fn drop_forks(&mut self, group: NodeId) {
        for project in self.run.own_projects().len()..self.run.projects.len() {
            if self.run.projects[project].removed.is_none() {
                let effect = Effect::Remove { project, why: Removal::Landed };
                self.request(group, effect, Then::Lane(LanePhase::Remove));
            }
        }
    }

    /// A lane seals what it finds. So first an earlier try's unjudged edits are set aside, and any others are judged.
    pub(super) fn clear_the_way(&mut self, group: NodeId) {
        for project in self.run.contenders() {
            let state = &self.run.projects[project];
            let open = if state.has_open_task { Open::Nothing } else { self.run.leeway(project) };
            if let Some(from) =
                state.seal.clone().filter(|_| state.unsure || state.seal != state.tree)
            {
                let effect = self.run.fencing(group, (project, from), open, &Default::default());
                self.request(group, effect, Then::Lane(LanePhase::Clear));
            }
        }
    }

    pub(super) fn open_lane(&mut self, lane: NodeId) {
        let Some(home) = self.run.home(lane) else { return };
        let fork = self.run.fork_spec(lane, home).filter(|_| self.run.has_company(lane));
        if let Some(spec) = fork.filter(|_| self.run.fork(lane).is_none()) {
            self.emit(Event::Forked { node: lane, spec: spec.into() });
        }
        let effect = Effect::Observe { place: Place::Project(home) };
        self.request(lane, effect, Then::Lane(LanePhase::Open));
    }

    pub(super) fn lane_went(
        &mut self,
        node: NodeId,
        phase: LanePhase,
        effect: Effect,
        outcome: Outcome,
    ) {
        match (phase, effect, outcome) {
            (LanePhase::Remove, _, outcome) => {
                if let Outcome::Failed(error) = outcome {
                    self.emit(Event::Warned { text: format!("A task's worktree stays: {error}") });
                }
                self.stirred.push_back(node);
            }
            (LanePhase::Refresh, Effect::Setup { project, shell, .. }, outcome) => {
                if !matches!(outcome, Outcome::Ran(ran) if ran.exit_code == Some(0)) {
                    let text =
                        format!("The set-up `{}` failed on the joined tasks.", shell.shown());
                    self.emit(Event::Warned { text });
                }
                self.emit(Event::ProjectReady { project });
                self.stirred.push_back(node);
            }
            (.., Outcome::Failed(error)) => self.fail(node, error),
            (_, Effect::Setup { shell, .. }, Outcome::Ran(ran)) if ran.exit_code != Some(0) => {
                let ending = format!("exited with {}", ran.exit_code.unwrap_or(-1));
                let cause = quote(&shell, &ending, &ran.output);
                self.fail(
                    node,
                    Error::failed(format!("the set-up of its worktree failed: {cause}")),
                );
            }
            (LanePhase::Clear, _, outcome) => {
                if let Outcome::Fenced(fenced) = outcome {
                    self.seal(node, Place::Project(fenced.seen.project));
                }
                let is_clearing =
                    |it: &Pending| it.node == Some(node) && it.then == Then::Lane(phase);
                if !self.run.pending.values().any(is_clearing) {
                    self.note_breaches(node);
                }
                self.stirred.push_back(node);
            }
            (LanePhase::Open | LanePhase::SetUp, ..) => self.ready_lane(node, phase),
            (LanePhase::Join, Effect::Join { project }, outcome) => {
                self.stir_lanes(node);
                if let Outcome::Conflict { paths } = outcome {
                    let label = self.run.lane_label(node).unwrap_or_default();
                    let title = format!("The task {label} conflicts with the rest of the work");
                    return self.clash(node, Place::Project(project), title, paths.join("\n"));
                }
                let effect = Effect::Remove { project, why: Removal::Landed };
                self.request(node, effect, Then::Lane(LanePhase::Remove));
            }
            (LanePhase::Join | LanePhase::Refresh, ..) => {}
        }
    }

    fn ready_lane(&mut self, lane: NodeId, after: LanePhase) {
        if let Some(project) = self.run.fork(lane).or(self.run.home(lane)) {
            let state = &self.run.projects[project];
            match (state.stage, &state.spec.setup, after) {
                (Stage::New, ..) => {
                    return self.request(
                        lane,
                        Effect::Prepare { project },
                        Then::Lane(LanePhase::Open),
                    );
                }
                (Stage::Made, Some(setup), LanePhase::Open) => {
                    let effect =
                        Effect::Setup { project, shell: Shell::plain(setup), log: self.new_log() };
                    return self.request(lane, effect, Then::Lane(LanePhase::SetUp));
                }
                (Stage::Made, ..) => self.emit(Event::ProjectReady { project }),
                (Stage::Ready, ..) => {}
            }
        }
        self.emit(Event::LaneOpened { node: lane });
        self.stirred.push_back(lane);
    }

    /// Whether a group of tasks must first set up again the worktrees that forks have joined.
    pub(super) fn refreshes(&mut self, group: NodeId) -> bool {
        if !self.run.is_task_group(group) {
            return false;
        }
        for project in self.run.contenders() {
            let state = &self.run.projects[project];
            match (state.stage, &state.spec.setup) {
                (Stage::Made, Some(setup)) => {
                    let effect =
                        Effect::Setup { project, shell: Shell::plain(setup), log: self.new_log() };
                    self.request(group, effect, Then::Lane(LanePhase::Refresh));
                }
                (Stage::Made, None) => self.emit(Event::ProjectReady { project }),
                _ => {}
            }
        }
        self.is_busy(Some(group))
    }

    /// Forks join one at a time, so that the run knows which tree came last.
    pub(super) fn close_lane(&mut self, lane: NodeId) {
        let Some(project) = self.run.fork(lane) else { return self.succeed(lane) };
        if !self.run.effects().any(|(_, effect)| matches!(effect, Effect::Join { .. })) {
            self.request(lane, Effect::Join { project }, Then::Lane(LanePhase::Join));
        }
    }

    pub(super) fn stir_lanes(&mut self, lane: NodeId) {
        let siblings =
            self.run.nodes[lane].parent.map(|group| self.run.nodes[group].children.clone());
        self.stirred.extend(siblings.into_iter().flatten().filter(|&other| other != lane));
    }
}
