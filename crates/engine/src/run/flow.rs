//! Moves groups along: which step starts next, and what a success or a failure leads to.

use flowsmith_protocol::{RunStatus, StepStatus, rpc::Error};

use super::{
    decide::Decider,
    effect::{Effect, Place, Then},
    event::Event,
    gate::Purpose,
    state::{Lane, NodeId, ROOT},
};
use crate::{Items, OnFailure, text};

pub(super) const TIMED_OUT: &str = "timed out after";
const MAX_LANES: usize = 1_000;
const MAX_NODES: usize = 100_000;
/// Stops a workflow whose loops multiply.
const MAX_STEPS_TAKEN: u32 = 100_000;

impl Decider<'_> {
    /// Starts what can start in a running group, and ends the group when nothing is left.
    pub(super) fn advance(&mut self, group: NodeId) {
        let is_running = |this: &Self| this.run.nodes[group].status == StepStatus::Running;
        let is_held = self.is_busy(Some(group))
            || self.run.gates.values().any(|gate| gate.node == Some(group));
        if !is_running(self) || is_held {
            return;
        }
        if self.run.steps_taken > MAX_STEPS_TAKEN {
            return self.end(
                RunStatus::Failed,
                Some(Error::failed(format!("the run took more than {MAX_STEPS_TAKEN} steps"))),
            );
        }
        let children = self.run.nodes[group].children.clone();
        let width = if self.run.is_backing_off(group) { 0 } else { self.run.width(group) };
        let mut busy = children
            .iter()
            .filter(|&&child| self.run.nodes[child].status == StepStatus::Running)
            .count();
        // After a failure nothing new starts, and what is running may finish: its work is worth keeping.
        if let Some(&failed) = children.iter().find(|&&child| self.has_stopped(child)) {
            if busy == 0 && !self.refreshes(group) {
                let error = self.run.nodes[failed].last.error.clone();
                self.fail(group, error.unwrap_or_else(|| Error::failed("a step failed")));
            }
            return;
        }
        for &child in &children {
            if busy >= width || !is_running(self) {
                return;
            }
            if matches!(self.run.nodes[child].status, StepStatus::Pending | StepStatus::Stale)
                && self.is_free(child, &children)
            {
                self.start(child);
                if self.has_stopped(child) {
                    return;
                }
                busy += usize::from(!self.is_behind_us(child));
            }
        }
        if is_running(self) && children.iter().all(|&child| self.is_behind_us(child)) {
            self.close_round(group);
        }
    }

    pub(super) fn has_stopped(&self, node: NodeId) -> bool {
        self.run.nodes[node].status == StepStatus::Failed && !self.run.nodes[node].tolerated
    }

    fn is_behind_us(&self, node: NodeId) -> bool {
        self.run.nodes[node].tolerated
            || matches!(self.run.nodes[node].status, StepStatus::Done | StepStatus::Skipped)
    }

    fn is_free(&self, node: NodeId, siblings: &[NodeId]) -> bool {
        if self.run.is_task_lane(node) {
            return self.run.is_task_ready(node, siblings);
        }
        let needs = &self.run.step(node).depends_on;
        let is_open = |&other: &NodeId| {
            needs.contains(&self.run.nodes[other].step) && !self.is_behind_us(other)
        };
        needs.is_empty() || !siblings.iter().any(is_open)
    }

    pub(super) fn start(&mut self, node: NodeId) {
        if self.is_left_out(node) {
            return self.skip(node);
        }
        let condition =
            self.run.step(node).condition.as_ref().filter(|_| self.run.nodes[node].lane.is_none());
        match condition.map_or(Ok(true), |condition| self.run.holds(node, condition)) {
            Ok(true) => self.begin(node),
            Ok(false) => self.skip(node),
            Err(error) => self.give_up(node, Error::failed(format!("if: {error}"))),
        }
    }

    /// A lane whose brief says so and that a person has said nothing to, or one that has lost its race.
    fn is_left_out(&self, node: NodeId) -> bool {
        let Some(project) = self.run.nodes[node].lane.as_ref().and_then(|lane| lane.project) else {
            return false;
        };
        let is_skipped = self.run.brief_for(node).is_some_and(|brief| brief.skip);
        let is_told = |&worker: &NodeId| !self.run.nodes[worker].talk.queue.is_empty();
        let is_wanted = || {
            self.run.nodes[node].feedback.is_some() || self.run.workers(node).iter().any(is_told)
        };
        (is_skipped && !is_wanted()) || !self.run.contenders().contains(&project)
    }

    fn skip(&mut self, node: NodeId) {
        self.conclude(node, StepStatus::Skipped, false, None);
        for child in self.run.nodes[node].children.clone() {
            self.skip(child);
        }
    }

    /// Starts an attempt at a group whose `StepStarted` has been made.
    pub(super) fn enter(&mut self, node: NodeId) -> Result<(), String> {
        self.make_lanes(node)?;
        self.set_pace(node)?;
        self.rearm(node);
        if self.run.is_task_lane(node) {
            self.open_lane(node);
        } else if self.run.is_task_group(node) {
            self.drop_forks(node);
            self.clear_the_way(node);
        }
        if self.run.step(node).stage().is_some() {
            // A person can speak to a lane from the stage's first moment.
            self.make_lanes(self.run.nodes[node].children[0])?;
            // What a stage reuses, skips and reviews depends on the trees as they are.
            self.request(node, Effect::Observe { place: Place::Root }, Then::OpenStage);
        }
        Ok(())
    }

    fn make_lanes(&mut self, node: NodeId) -> Result<(), String> {
        if let Some(items) = self.run.fan(node).and_then(|group| group.for_each.as_ref()) {
            let lanes = self.lanes(node, items)?;
            let known = self.run.nodes[node]
                .children
                .iter()
                .filter_map(|&lane| self.run.nodes[lane].lane.as_ref());
            // The same items keep their lanes, and so their attempts and conversations.
            if !known.eq(&lanes) {
                let step = self.run.nodes[node].step;
                let steps = &self.run.spec.plan.steps;
                let size = (0..steps.len())
                    .filter(|&inner| crate::lineage(steps, inner).any(|it| it == step))
                    .count();
                if self.run.nodes.len() + size * lanes.len() > MAX_NODES {
                    return Err(format!(
                        "for_each: the run would have more than {MAX_NODES} steps"
                    ));
                }
                self.emit(Event::LanesMade { node, lanes });
            }
        }
        Ok(())
    }

    fn rearm(&mut self, group: NodeId) {
        for node in self.run.nodes[group].children.clone() {
            if !matches!(self.run.nodes[node].status, StepStatus::Pending | StepStatus::Stale) {
                self.emit(Event::StepReset { node, stale: false });
            }
        }
        self.stirred.push_back(group);
    }

    fn lanes(&self, node: NodeId, items: &Items) -> Result<Vec<Lane>, String> {
        let items = match items {
            Items::Projects => {
                let names = self.run.project_names().into_iter().map(String::from).enumerate();
                let lane = |(index, name): (_, String)| Lane {
                    item: name.as_str().into(),
                    label: name,
                    project: Some(index),
                };
                return Ok(names
                    .filter(|(index, _)| self.run.is_chosen(node, *index))
                    .map(lane)
                    .collect());
            }
            Items::Tasks => return self.run.task_lanes(),
            Items::List(items) => items.clone(),
            Items::Expression(source) => self
                .run
                .list(node, source, MAX_LANES + 1)
                .map_err(|error| format!("for_each: {error}"))?,
        };
        if items.len() > MAX_LANES {
            return Err(format!("for_each: there are more than {MAX_LANES} items"));
        }
        let lane = |(index, item): (usize, serde_json::Value)| {
            let name =
                ["id", "name", "title"].iter().find_map(|key| item.get(key)).unwrap_or(&item);
            let label = match name {
                serde_json::Value::String(name) => text::headline(name, 40),
                serde_json::Value::Number(number) => number.to_string(),
                _ => (index + 1).to_string(),
            };
            Lane { label, item, project: None }
        };
        Ok(items.into_iter().enumerate().map(lane).collect())
    }

    fn close_round(&mut self, group: NodeId) {
        if self.run.is_task_lane(group) {
            return self.close_lane(group);
        }
        if self.refreshes(group) {
            return;
        }
        let Some(repeat) = self.run.step(group).group().and_then(|group| group.repeat.clone())
        else {
            return self.succeed(group);
        };
        match self.run.holds(group, &repeat.until) {
            Ok(true) => self.succeed(group),
            Ok(false) if self.run.nodes[group].round < repeat.max => {
                self.emit(Event::RoundStarted { node: group });
                self.rearm(group);
            }
            Ok(false) => {
                let message =
                    format!("`{}` is still false after {} rounds", repeat.until.trim(), repeat.max);
                self.fail(group, Error::failed(message));
            }
            Err(error) => self.give_up(group, Error::failed(format!("until: {error}"))),
        }
    }

    pub(super) fn succeed(&mut self, node: NodeId) {
        self.conclude(node, StepStatus::Done, true, None);
    }

    /// Ends an attempt that another try might mend.
    pub(super) fn fail(&mut self, node: NodeId, error: Error) {
        let step = self.run.step(node);
        let growth =
            step.retry_growth.max(1).saturating_pow(self.run.nodes[node].tries.saturating_sub(1));
        let most = step.retry_max_delay_ms.unwrap_or(u64::MAX);
        let (retries, delay_ms) =
            (step.retries, step.retry_delay_ms.saturating_mul(growth).min(most));
        if self.run.nodes[node].lane.is_some() || self.run.nodes[node].tries > retries {
            return self.give_up(node, error);
        }
        self.halt(node, &error);
        self.emit(Event::AttemptFailed { node, error });
        if delay_ms > 0 { self.sleep(node, delay_ms, Then::Retry) } else { self.begin(node) }
    }

    pub(super) fn give_up(&mut self, node: NodeId, error: Error) {
        let is_lane = self.run.nodes[node].lane.is_some();
        match if is_lane { OnFailure::Fail } else { self.run.step(node).on_failure } {
            OnFailure::Fail => self.conclude(node, StepStatus::Failed, false, Some(error)),
            OnFailure::Continue => self.pass_over(node, StepStatus::Failed, error),
            OnFailure::Ask => {
                if self.run.nodes[node].status != StepStatus::Running {
                    self.emit(Event::StepStarted { node, args: None });
                }
                self.halt(node, &error);
                let title = format!("The {} failed", self.run.called(node));
                self.open_gate(node, Purpose::Failed, title, super::gate::explain(&error));
            }
        }
    }

    /// Lets the run go on without the step.
    pub(super) fn pass_over(&mut self, node: NodeId, status: StepStatus, error: Error) {
        self.halt(node, &error);
        self.emit(Event::StepEnded {
            node,
            status,
            ok: false,
            tolerated: true,
            error: Some(error),
        });
        self.stirred.extend(self.run.nodes[node].parent);
    }

    pub(super) fn conclude(
        &mut self,
        node: NodeId,
        status: StepStatus,
        ok: bool,
        error: Option<Error>,
    ) {
        match &error {
            Some(error) => self.halt(node, error),
            None => self.withdraw(node),
        }
        self.emit(Event::StepEnded { node, status, ok, tolerated: false, error });
        if self.run.is_task_lane(node) {
            self.stir_lanes(node);
        }
        match self.run.nodes[node].parent {
            Some(parent) if self.stirred.back() != Some(&parent) => self.stirred.push_back(parent),
            Some(_) => {}
            None if ok => self.end(RunStatus::Done, None),
            None => self.end(RunStatus::Failed, self.blame(ROOT)),
        }
    }

    /// The error of the innermost step that stopped the group, with that step's name.
    fn blame(&self, node: NodeId) -> Option<Error> {
        if let Some(&child) =
            self.run.nodes[node].children.iter().find(|&&child| self.has_stopped(child))
        {
            return self.blame(child);
        }
        let mut error = self.run.nodes[node].last.error.clone()?;
        let lane = self.run.lane_label(node).map(|lane| format!(" ({lane})")).unwrap_or_default();
        error.message = format!("the {}{lane} failed: {}", self.run.called(node), error.message);
        Some(error)
    }

    /// Cancels the effects and gates of the node and of all inside it.
    pub(super) fn withdraw(&mut self, node: NodeId) {
        self.cancel(|run, pending| run.is_inside(pending.node, node));
        self.close_gates(|run, gate| run.is_inside(gate.node, node));
    }

    /// Withdraws the node's work, and fails the steps inside it that were running.
    pub(super) fn halt(&mut self, node: NodeId, error: &Error) {
        self.withdraw(node);
        let mut inside = self.run.nodes[node].children.clone();
        while let Some(node) = inside.pop() {
            if self.run.nodes[node].status == StepStatus::Running {
                inside.extend(&self.run.nodes[node].children);
                let (status, error) = (StepStatus::Failed, Some(error.clone()));
                self.emit(Event::StepEnded { node, status, ok: false, tolerated: false, error });
            }
        }
    }

    pub(super) fn time_out(&mut self, node: NodeId) {
        if self.refuse_while_landing().is_err() {
            return self.sleep(node, 1_000, Then::TimeOut);
        }
        let limit = text::duration(self.run.step(node).timeout_ms.unwrap_or_default());
        self.fail(node, Error::failed(format!("{TIMED_OUT} {limit}")));
    }
}
