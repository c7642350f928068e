//! Going back, and going on. Files are never touched: steps run again on the work as it is.

use std::collections::BTreeSet;

use flowsmith_protocol::StepStatus;

use super::{
    decide::Decider,
    event::Event,
    state::{NodeId, Run},
};
use crate::{Action, Kind, StepIndex, has_agent};

impl Run {
    /// In the node's own file, or else in the nearest that calls it.
    pub(super) fn step_named(&self, node: NodeId, id: &str) -> Option<StepIndex> {
        let (steps, mut files) =
            (&self.spec.plan.steps, self.lineage(node).map(|it| self.step(it).file));
        files.find_map(|file| steps.iter().position(|it| it.file == file && it.id == id))
    }
}

impl Decider<'_> {
    /// The `resume_at` of each `run.fail` that has stopped the node. Without it, they would only fail again.
    pub(super) fn resume_points(&self, node: NodeId) -> Vec<NodeId> {
        if !self.has_stopped(node) {
            return Vec::new();
        }
        let Kind::Action { action: action @ Action::RunFail, with } = &self.run.step(node).kind
        else {
            let children = self.run.nodes[node].children.iter();
            return children.flat_map(|&child| self.resume_points(child)).collect();
        };
        let with = self.run.values(node, *action, with).unwrap_or_default();
        let step = with.get("resume_at").and_then(|id| self.run.step_named(node, id.as_str()?));
        step.map(|step| self.run.find(node, step).0).unwrap_or_default()
    }

    /// Makes the targets run again, and marks stale all that follows from them.
    pub(super) fn rewind(&mut self, targets: Vec<NodeId>, feedback: Option<String>) {
        for target in targets {
            if self.run.spec.plan.is_staged() {
                self.emit(Event::Recalled { node: target });
            }
            let reset = self.redo(target);
            let hears =
                |node: &NodeId| has_agent(&self.run.spec.plan.steps, self.run.nodes[*node].step);
            let listener = reset.iter().copied().find(hears).filter(|&node| node != target);
            for node in [target].into_iter().chain(listener) {
                feedback
                    .iter()
                    .for_each(|text| self.emit(Event::FeedbackGiven { node, text: text.clone() }));
            }
        }
    }

    /// Gives the nodes that it has reset, the target first.
    pub(super) fn redo(&mut self, target: NodeId) -> Vec<NodeId> {
        let mut reset = vec![target];
        for node in self.run.lineage(target).collect::<Vec<_>>() {
            reset.extend(self.followers(node));
            if node != target {
                self.reopen(node);
            }
        }
        for &node in &reset {
            self.withdraw(node);
            self.emit(Event::StepReset { node, stale: true });
        }
        reset
    }

    /// The node's siblings whose results rest on its own.
    fn followers(&self, node: NodeId) -> Vec<NodeId> {
        let this = &self.run.nodes[node];
        let Some(parent) = this.parent.filter(|_| this.lane.is_none()) else { return Vec::new() };
        let in_turn =
            self.run.step(parent).group().is_some_and(|it| it.width == 1 || it.for_each.is_some());
        let mut changed = BTreeSet::from([this.step]);
        let later = self.run.nodes[parent]
            .children
            .iter()
            .copied()
            .skip_while(|&other| other != node)
            .skip(1);
        let follows = |&other: &NodeId| {
            let follows = in_turn
                || self.run.step(other).depends_on.iter().any(|step| changed.contains(step));
            follows && changed.insert(self.run.nodes[other].step)
        };
        later.filter(follows).collect()
    }

    /// Lets a group go on from where it is, with its rounds and retries anew if it had stopped.
    fn reopen(&mut self, group: NodeId) {
        self.cancel(|_, pending| pending.node == Some(group) && !pending.then.is_alarm());
        self.close_gates(|_, gate| gate.node == Some(group));
        if matches!(
            self.run.nodes[group].status,
            StepStatus::Done | StepStatus::Failed | StepStatus::Skipped
        ) {
            self.emit(Event::GroupReopened { node: group });
        }
        let is_timed = self.run.pending.values().any(|pending| pending.node == Some(group));
        if self.run.nodes[group].status == StepStatus::Running && !is_timed {
            self.start_timer(group);
        }
        self.stirred.push_back(group);
    }

    /// Sets a stopped node going again. What has finished inside it stays finished.
    pub(super) fn revive(&mut self, node: NodeId) {
        let children = self.run.nodes[node].children.clone();
        let stopped: Vec<_> =
            children.iter().copied().filter(|&child| self.has_stopped(child)).collect();
        let is_unfinished = |&child: &NodeId| {
            matches!(self.run.nodes[child].status, StepStatus::Pending | StepStatus::Stale)
        };
        let is_midway = !children.iter().all(is_unfinished) && children.iter().any(is_unfinished);
        // A task's lane may have only its join left to do.
        let is_midway =
            is_midway || (self.run.is_task_lane(node) && !children.iter().any(is_unfinished));
        if stopped.is_empty() && !is_midway && self.run.nodes[node].parent.is_some() {
            return self.emit(Event::StepReset { node, stale: false });
        }
        self.reopen(node);
        stopped.into_iter().for_each(|child| self.revive(child));
    }
}
