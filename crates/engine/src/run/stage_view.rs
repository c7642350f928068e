//! What clients are shown of a run's stages and hooks.

use flowsmith_protocol::{
    HookView, Ribbon, StageInfo, StageScope, StageView, StepStatus, WorkerView,
};

use super::state::{NodeId, ROOT, Run};
use crate::text::headline;

impl Run {
    fn status_among(&self, node: NodeId, waiting: &[NodeId]) -> StepStatus {
        if waiting.contains(&node) { StepStatus::Waiting } else { self.nodes[node].status }
    }

    fn is_held_back(&self, node: NodeId) -> bool {
        self.is_on_hold()
            && !self.pending.values().any(|pending| self.is_inside(pending.node, node))
    }

    /// Before a stage begins it has no lanes, so they are told from its plan.
    fn worker_views(&self, stage: NodeId, info: &StageInfo, waiting: &[NodeId]) -> Vec<WorkerView> {
        let lanes: Vec<_> = match info.scope {
            _ if !info.lenses.is_empty() => {
                info.lenses.iter().map(|it| Some(it.to_string())).collect()
            }
            StageScope::Projects => info.projects.iter().cloned().map(Some).collect(),
            StageScope::Root => vec![None],
        };
        let workers = self.workers(stage);
        let view = |lane: Option<String>| {
            let id = workers.iter().copied().find(|&node| self.lane_label(node) == lane);
            let node = id.map(|id| &self.nodes[id]);
            let own = lane.as_ref().and_then(|lane| info.lanes.get(lane));
            let (agent, model) =
                own.map_or((&info.agent, &info.model), |it| (&it.agent, &it.model));
            let (agent, model) = self.or_the_runs(agent.clone(), model.clone());
            // A lane is at work while its checks run, too.
            let around = id.and_then(|id| {
                self.lineage(id)
                    .take_while(|&it| it != stage)
                    .filter(|&it| self.fan(it).is_none())
                    .last()
            });
            let is_skipped = node.is_some_and(|node| node.status == StepStatus::Skipped);
            WorkerView {
                lane,
                agent: agent.unwrap_or_default(),
                model,
                status: match around.map(|it| (it, self.status_among(it, waiting))) {
                    _ if is_skipped => StepStatus::Skipped,
                    Some((lane, StepStatus::Running)) if self.is_held_back(lane) => {
                        StepStatus::Pending
                    }
                    Some((_, status)) => status,
                    None => StepStatus::Pending,
                },
                session: node.and_then(|node| Some(node.session?.0)),
                log: node.and_then(|node| node.log),
                reused: node.is_some_and(|node| node.reused),
                queued: node
                    .map(|node| node.talk.queue[node.talk.sent..].to_vec())
                    .unwrap_or_default(),
                usage: node.map(|node| node.usage).unwrap_or_default(),
            }
        };
        lanes.into_iter().map(view).collect()
    }

    pub(super) fn stage_views(&self, waiting: &[NodeId]) -> Vec<StageView> {
        let view = |((node, info), shown): ((NodeId, &StageInfo), _)| StageView {
            info: shown,
            status: self.status_among(node, waiting),
            workers: self.worker_views(node, info, waiting),
            note: self.nodes[node].handed.as_ref().map(|handed| handed.note.clone()),
        };
        self.stages().zip(self.spec.plan.stages_under(self.spec.tier)).map(view).collect()
    }

    pub(super) fn hook_views(&self, waiting: &[NodeId]) -> Vec<HookView> {
        let view = |&id: &NodeId| {
            let (info, node) = (self.step(id).hook()?.clone(), &self.nodes[id]);
            let status = self.status_among(id, waiting);
            let report =
                match (status, node.last.output.lines().rfind(|line| !line.trim().is_empty())) {
                    (StepStatus::Done | StepStatus::Stale, line) if node.last.error.is_none() => {
                        line.map(|line| headline(line, 200))
                    }
                    _ => {
                        let gate = self
                            .gates
                            .values()
                            .find(|gate| gate.node == Some(id))
                            .map(|gate| &gate.detail);
                        gate.or(node.last.error.as_ref().map(|error| &error.message))
                            .map(|it| headline(it, 200))
                    }
                };
            // It will not run again.
            let status = match status {
                StepStatus::Stale if node.finished && node.last.error.is_some() => {
                    StepStatus::Skipped
                }
                StepStatus::Stale if node.finished => StepStatus::Done,
                status => status,
            };
            Some(HookView { info, status, report, log: node.log })
        };
        self.nodes[ROOT].children.iter().filter_map(view).collect()
    }

    pub(super) fn ribbon(&self) -> Option<Ribbon> {
        let stages: Vec<_> = self.stages().collect();
        let open = stages.iter().position(|(node, _)| self.nodes[*node].status != StepStatus::Done);
        let index = open.or(stages.len().checked_sub(1))?;
        let (node, info) = stages[index];
        let mut agents: Vec<_> =
            self.worker_views(node, info, &[]).into_iter().map(|it| it.agent).collect();
        agents.sort();
        agents.dedup();
        let (stage, title) = (info.id.clone(), info.title.clone());
        Some(Ribbon { number: index + 1, total: stages.len(), stage, title, agents })
    }
}
