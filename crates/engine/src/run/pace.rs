//! How many of a group's steps run at once. A rate limit narrows it, and each success widens it again.

use flowsmith_protocol::{FaultKind, StepStatus, TurnEnd, TurnOutcome, rpc::Error};

use super::{
    decide::Decider,
    effect::{Effect, Then},
    event::Event,
    state::{NodeId, Run},
};
use crate::Items;

/// Before an agent's second and third try.
const DELAYS_MS: [u64; 2] = [5_000, 20_000];

impl Run {
    pub(super) fn width(&self, group: NodeId) -> usize {
        match (&self.nodes[group].lane, self.nodes[group].pace) {
            (Some(_), _) => 1,
            (_, Some((width, _))) => width,
            _ => self.step(group).group().map_or(1, |group| group.width),
        }
    }

    /// The nearest group around the node that was told to run things side by side.
    fn paced(&self, node: NodeId) -> Option<NodeId> {
        self.lineage(node).find(|&node| {
            let group = self.step(node).group().filter(|_| self.nodes[node].lane.is_none());
            group.is_some_and(|it| it.width > 1 && it.for_each != Some(Items::Projects))
        })
    }

    /// Nothing new starts in a group while one of its agents waits out a rate limit.
    pub(super) fn is_backing_off(&self, group: NodeId) -> bool {
        let waits = self.pending.values().filter(|it| it.then == Then::BackOff);
        waits.filter_map(|it| it.node).any(|node| self.paced(node) == Some(group))
    }

    pub(super) fn widen_around(&mut self, node: NodeId) {
        if let Some((width, most)) =
            self.nodes[node].parent.and_then(|it| self.nodes[it].pace.as_mut())
        {
            *width = (*width + 1).min(*most);
        }
    }
}

impl Decider<'_> {
    pub(super) fn set_pace(&mut self, node: NodeId) -> Result<(), String> {
        let group = self.run.step(node).group().filter(|_| self.run.nodes[node].lane.is_none());
        let Some((source, limit)) = group.and_then(|it| Some((it.parallel.clone()?, it.width)))
        else {
            return Ok(());
        };
        let most =
            self.run.count(node, &source).map_err(|error| format!("parallel: {error}"))?.min(limit);
        self.emit(Event::Paced { node, width: most, most });
        Ok(())
    }

    /// Whether the turn met a limit that fewer agents might not, and will be tried again.
    pub(super) fn backs_off(&mut self, node: NodeId, end: &TurnEnd, error: &Error) -> bool {
        let TurnOutcome::Failed { fault } = &end.outcome else { return false };
        // A quota that names its end is spent, and no delay of ours reaches that.
        let is_limit = fault.kind == FaultKind::Overloaded
            || (fault.kind == FaultKind::Quota && fault.resets_at.is_none());
        let Some(group) = self.run.paced(node).filter(|_| is_limit) else { return false };
        let (state, width) = (&self.run.nodes[group], self.run.width(group));
        let running =
            state.children.iter().filter(|&&it| self.run.nodes[it].status == StepStatus::Running);
        let (width, most) =
            ((width.min(running.count()) / 2).max(1), state.pace.map_or(width, |it| it.1));
        self.emit(Event::Paced { node: group, width, most });
        let Some(&delay) = DELAYS_MS.get(self.run.nodes[node].tries.saturating_sub(1) as usize)
        else {
            return false;
        };
        self.halt(node, error);
        self.emit(Event::AttemptFailed { node, error: error.clone() });
        self.sleep(node, delay, Then::BackOff);
        true
    }

    /// The agent goes on once there is room for it.
    pub(super) fn after_backing_off(&mut self, node: NodeId) {
        let Some(group) = self.run.paced(node) else { return self.begin(node) };
        let turns = self.run.pending.values().filter(|it| matches!(it.effect, Effect::Turn(_)));
        if turns.filter(|it| self.run.is_inside(it.node, group)).count() >= self.run.width(group) {
            return self.sleep(node, DELAYS_MS[0], Then::BackOff);
        }
        self.begin(node);
        self.stirred.push_back(group);
    }
}
