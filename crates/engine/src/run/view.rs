//! What clients are shown of a run.

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_protocol::{
    ChangeSize, GateView, ProjectView, RunAction, RunStatus, RunSummary, RunView, SessionId,
    StepStatus, StepView, WorktreeView,
};

use super::{
    effect::{Effect, Pending, Subject, Then},
    state::{NodeId, ROOT, Run},
};
use crate::{Action, Items, Kind, Plan, StepIndex, lineage, text};

const ACTIONS: [RunAction; 7] = [
    RunAction::Abort,
    RunAction::Pause,
    RunAction::Say,
    RunAction::Resume,
    RunAction::Rewind,
    RunAction::Discard,
    RunAction::Undo,
];

/// A plan's steps before any has run. `agent` serves the steps that name none.
pub fn outline(plan: &Plan, agent: Option<&str>, skipped: &BTreeSet<StepIndex>) -> Vec<StepView> {
    let mut views = Vec::new();
    members(plan, 0, 0, agent, skipped, &mut views);
    views
}

fn members(
    plan: &Plan,
    group: StepIndex,
    depth: usize,
    agent: Option<&str>,
    skipped: &BTreeSet<StepIndex>,
    views: &mut Vec<StepView>,
) {
    for &step in plan.steps[group].group().map_or(&[][..], |group| &group.steps) {
        let mut view = blank(plan, step, depth, agent);
        if lineage(&plan.steps, step).any(|it| skipped.contains(&it)) {
            view.status = StepStatus::Skipped;
        }
        views.push(view);
        members(plan, step, depth + 1, agent, skipped, views);
    }
}

fn blank(plan: &Plan, step: StepIndex, depth: usize, default_agent: Option<&str>) -> StepView {
    let step = &plan.steps[step];
    let title = match &step.kind {
        _ if let Some(stage) = step.stage() => stage.title.clone(),
        Kind::Gate(_) if step.parent.is_some_and(|it| plan.steps[it].stage().is_some()) => {
            "next".into()
        }
        Kind::Agent(agent) => agent.agent.as_deref().or(default_agent).unwrap_or_default().into(),
        Kind::Run { command, .. } | Kind::Check { command } => {
            text::headline(text::past_preamble(command), 200)
        }
        Kind::Action { action, .. } => action.to_string(),
        Kind::Gate(gate) => match (&gate.question, &gate.confirm) {
            (Some(_), _) => "question".into(),
            (_, Some(_)) => "confirmation".into(),
            _ => "approval".into(),
        },
        Kind::Wait { ms, template } => template.clone().unwrap_or_else(|| text::duration(*ms)),
        Kind::Group(group) => match (&group.call, &group.for_each, &group.repeat) {
            (Some(call), ..) => call.workflow.clone(),
            (_, Some(Items::Projects), _) => "for each project".into(),
            (_, Some(Items::Tasks), _) => "for each task".into(),
            (_, Some(_), _) => "for each item".into(),
            (.., Some(repeat)) => format!("until {}", text::headline(&repeat.until, 200)),
            _ if group.width > 1 => "in parallel".into(),
            _ => String::new(),
        },
    };
    StepView {
        id: step.id.clone(),
        status: StepStatus::Pending,
        attempts: 0,
        kind: step.step_kind(),
        depth,
        lane: None,
        title,
        heading: step.title.clone(),
        activity: None,
        error: None,
        last_failure: None,
        session: None,
        usage: Default::default(),
        parallel: step.group().is_some_and(|group| group.width > 1),
        for_each: step.group().is_some_and(|group| group.for_each.is_some()),
        repeats: step.group().is_some_and(|group| group.repeat.is_some()),
        depends_on: step.depends_on.iter().map(|other| plan.steps[*other].id.clone()).collect(),
        round: None,
        log: None,
        started_at: None,
        ended_at: None,
    }
}

fn activity(pending: &Pending) -> Option<&'static str> {
    Some(match (&pending.effect, pending.then) {
        (Effect::Prepare { .. }, _) => "Preparing the folder",
        (Effect::Setup { .. }, _) => "Running the set-up",
        (Effect::Check { on: Subject::Base, .. }, _) => "Checking whether the base fails too",
        (Effect::Check { on: Subject::Merged(_), .. }, _) => "Checking the merged tree",
        (Effect::Check { .. }, Then::Review) => "Checking the work again",
        (Effect::Turn(_), Then::Reland) => "Resolving the conflict",
        (Effect::Sleep { .. }, Then::Retry) => "Waiting to try again",
        (Effect::Sleep { .. }, Then::BackOff) => "Waiting out a rate limit",
        (Effect::Observe { .. } | Effect::Fence { .. }, _) => "Looking at the changes",
        (Effect::Join { .. }, _) => "Joining the task's work to the rest",
        (Effect::Merge { .. } | Effect::Advance { .. }, _) => "Merging",
        (Effect::Propose { .. }, _) => "Opening the pull request",
        (Effect::CatchUp { .. }, _) => "Bringing in the base",
        (Effect::Unland { .. }, _) => "Taking back the merge",
        (Effect::Remove { .. }, _) => "Removing the worktree",
        (Effect::Restore { .. }, _) => "Restoring the worktree",
        (
            Effect::Check { .. }
            | Effect::Turn(_)
            | Effect::Sleep { .. }
            | Effect::Command { .. }
            | Effect::Act { .. }
            | Effect::Document { .. },
            _,
        ) => return None,
    })
}

impl Run {
    /// Leaves out what its agents are asking, which their sessions know.
    pub fn status(&self) -> RunStatus {
        match &self.end {
            Some((status, _)) if self.ended_at.is_some() => *status,
            _ if self.gates.is_empty() => RunStatus::Running,
            _ => RunStatus::Waiting,
        }
    }

    pub fn summary(&self) -> RunSummary {
        RunSummary {
            id: self.id,
            workflow: self.spec.plan.name.clone(),
            task: text::headline(&self.spec.task, 200),
            status: self.status(),
            verification: self.verification(),
            work: self.work(),
            isolation: self.spec.plan.isolation,
            confinement: self.spec.confinement,
            started_in: self.spec.started_in,
            step: self.current_step(),
            ribbon: self.ribbon(),
            chat: self.spec.chat,
            size: self.size(self.contenders()),
            usage: self.usage,
            repos: self
                .own_projects()
                .iter()
                .filter(|it| it.spec.entrant == self.projects[0].spec.entrant)
                .map(|project| project.spec.repo.clone())
                .collect(),
            ports: self.spec.ports.filter(|_| {
                if self.in_place() {
                    self.ended_at.is_none()
                } else {
                    self.projects.iter().any(|it| it.removed.is_none())
                }
            }),
            started_at: self.started_at,
            ended_at: self.ended_at,
        }
    }

    /// The step that waits on a gate, or else the first that works and is no group.
    fn current_step(&self) -> Option<String> {
        let works = |node: &NodeId| {
            self.nodes[*node].status == StepStatus::Running && self.step(*node).group().is_none()
        };
        let waiting = self.gates.values().find_map(|gate| gate.subject());
        let node = waiting.or_else(|| (0..self.nodes.len()).find(works))?;
        let titled = self.lineage(node).filter(|&it| self.step(it).title.is_some()).last();
        let shown = self.stage_of(node).map(|(stage, _)| stage).or(titled);
        Some(self.step(shown.unwrap_or(node)).id.clone())
    }

    /// With `for_each` as well, each lane counts its own rounds, and this is the highest.
    fn round(&self, id: NodeId) -> Option<u32> {
        self.step(id).group()?.repeat.as_ref()?;
        let node = &self.nodes[id];
        let lanes =
            node.children.iter().map(|&child| &self.nodes[child]).filter(|it| it.lane.is_some());
        lanes.chain([node]).map(|node| node.round).max().filter(|round| *round > 0)
    }

    pub(super) fn size(&self, projects: std::ops::Range<usize>) -> ChangeSize {
        let all = || {
            self.projects[projects.clone()].iter().filter_map(|project| project.changes.as_ref())
        };
        ChangeSize {
            files: all().map(|changes| changes.file_count).sum(),
            added: all().map(|changes| changes.added).sum(),
            removed: all().map(|changes| changes.removed).sum(),
        }
    }

    /// `asked` holds the open gates of the run's agents, each with the session of its step.
    pub fn view(&self, asked: Vec<(SessionId, GateView)>) -> RunView {
        let mut gates: Vec<_> = self.gates.iter().map(|(id, gate)| gate.view(*id, self)).collect();
        let mut waiting: Vec<_> = self.gates.values().filter_map(|gate| gate.subject()).collect();
        for (session, gate) in asked {
            let owns = |pending: &&Pending| matches!(&pending.effect, Effect::Turn(turn) if turn.session == session);
            if let Some(node) = self.pending.values().find(owns).and_then(|pending| pending.node) {
                gates.push(GateView {
                    step: Some(
                        self.step(self.stage_of(node).map_or(node, |(it, _)| it)).id.clone(),
                    ),
                    lane: self.lane_label(node),
                    ..gate
                });
                waiting.push(node);
            }
        }
        let waiting: Vec<_> = waiting.into_iter().flat_map(|node| self.lineage(node)).collect();
        let activities: BTreeMap<_, _> =
            self.pending.values().filter_map(|it| Some((it.node, activity(it)?))).collect();
        let mut steps = Vec::new();
        self.list_steps(ROOT, 0, &waiting, &activities, &mut steps);
        let error = self.end.as_ref().and_then(|(_, error)| error.as_ref());
        let resume =
            || format!("The work is kept. `flowsmith resume {}` goes on from there.", self.id);
        let may_resume = error.is_some()
            && (self.turns > 0 || !self.in_place())
            && self.allows(RunAction::Resume).is_ok();
        let hints = [error.and_then(|error| error.data.hint.clone()), may_resume.then(resume)];
        let worktree = |project: &super::Project| {
            let (spec, present) = (&project.spec, project.is_present());
            if spec.fork_of.is_some() && !present {
                return None;
            }
            Some(WorktreeView {
                project: spec.name.clone(),
                path: spec.folder.clone(),
                branch: spec.branch.clone()?,
                present,
            })
        };
        let project = |(index, project): (usize, &super::Project)| ProjectView {
            name: project.spec.name.clone(),
            repo: project.spec.repo.clone(),
            base: project.spec.base.clone(),
            tree: project.tree.clone(),
            changes: project.changes.clone(),
            evidence: self.evidence(index),
            pull_request: project.proposed.as_ref().map(|(url, _)| url.clone()),
            unmerged: project.has_work() && self.contenders().contains(&index),
            undone: project.undone.clone(),
            landed: project.landings.last().map(|landing| landing.commit.clone()),
        };
        RunView {
            id: self.id,
            seq: self.seq,
            workflow: self.spec.plan.name.clone(),
            task: self.spec.task.clone(),
            workspace: self.spec.workspace,
            questions: None,
            status: if gates.is_empty() { self.status() } else { RunStatus::Waiting },
            verification: self.verification(),
            work: self.work(),
            activity: activities.get(&None).map(|text| (*text).into()),
            error: error.map(|error| error.message.clone()),
            hint: hints.into_iter().flatten().reduce(|first, second| format!("{first} {second}")),
            held_up: false,
            confinement: self.spec.confinement,
            delegates: Vec::new(),
            children: Vec::new(),
            warnings: self.warnings.iter().cloned().chain(self.left_halfway()).collect(),
            steps,
            record: self.record_view(),
            gates,
            stages: self.stage_views(&waiting),
            hooks: self.hook_views(&waiting),
            ribbon: self.ribbon(),
            auto: self.auto,
            documents: self.document_views(),
            review: self.reviewed().map(|stage| self.report(stage)),
            entrants: self.entrant_views(),
            chat: self.spec.chat,
            landing: self.spec.plan.landing,
            worktrees: self.projects.iter().filter_map(worktree).collect(),
            projects: self.own_projects().iter().enumerate().map(project).collect(),
            ports: self.spec.ports,
            turns: self.turns,
            usage: self.usage,
            actions: ACTIONS.into_iter().filter(|action| self.allows(*action).is_ok()).collect(),
            started_at: self.started_at,
            ended_at: self.ended_at,
        }
    }

    fn list_steps(
        &self,
        group: NodeId,
        depth: usize,
        waiting: &[NodeId],
        activities: &BTreeMap<Option<NodeId>, &str>,
        views: &mut Vec<StepView>,
    ) {
        let (plan, agent) = (&self.spec.plan, self.spec.agent.as_deref());
        let outer = &self.nodes[group];
        if self.fan(group).is_some() && outer.children.is_empty() {
            let first = views.len();
            members(plan, outer.step, depth, agent, &BTreeSet::new(), views);
            if matches!(outer.status, StepStatus::Done | StepStatus::Skipped) {
                views[first..].iter_mut().for_each(|view| view.status = StepStatus::Skipped);
            }
        }
        for &id in &outer.children {
            let node = &self.nodes[id];
            if node.lane.is_none() {
                let blank = blank(plan, node.step, depth, agent);
                let has_own_title = matches!(
                    self.step(id).kind,
                    Kind::Agent(_)
                        | Kind::Run { .. }
                        | Kind::Check { .. }
                        | Kind::Action { action: Action::ProjectChecks, .. }
                );
                let has_ended = matches!(node.status, StepStatus::Failed | StepStatus::Skipped);
                views.push(StepView {
                    status: if waiting.contains(&id) { StepStatus::Waiting } else { node.status },
                    attempts: node.attempts,
                    lane: self.lane_label(id),
                    title: node.title.clone().filter(|_| has_own_title).unwrap_or(blank.title),
                    activity: activities.get(&Some(id)).map(|text| (*text).into()),
                    error: node
                        .last
                        .error
                        .as_ref()
                        .filter(|_| has_ended)
                        .map(|error| error.message.clone()),
                    last_failure: node.last_failure.clone(),
                    session: node.session.map(|(session, _)| session),
                    round: self.round(id),
                    usage: node.usage,
                    log: node.log,
                    started_at: node.started_at,
                    ended_at: node.ended_at,
                    ..blank
                });
            }
            self.list_steps(
                id,
                depth + usize::from(node.lane.is_none()),
                waiting,
                activities,
                views,
            );
        }
    }
}
