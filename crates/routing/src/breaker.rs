//! The circuit breaker. It has no state of its own, but is read off the trajectories, so none can trip it twice.

use std::collections::BTreeSet;

use flowsmith_protocol::{
    FaultKind, Timestamp,
    method::{BreakerState, BreakerView, ModelSize, TaskOutcome, Trajectory},
};

use crate::outcome::is_success;

#[derive(Clone, Copy, Debug)]
pub struct Breaker {
    /// So many in a row open it.
    pub failures: u32,
    pub rest_ms: u64,
}

impl Breaker {
    /// A task of unknown size counts for each of its agent's sizes. `past` comes oldest first.
    pub(crate) fn view(
        self,
        past: &[Trajectory],
        agent: &str,
        size: Option<ModelSize>,
        now: Timestamp,
    ) -> BreakerView {
        let own = past.iter().rev().filter(|it| it.agent == agent && it.size.or(size) == size);
        let judged = own.filter_map(|it| Some((is_success(it.outcome)?, it.at)));
        let streak = Vec::from_iter(judged.take_while(|(is_success, _)| !is_success));
        let failures = streak.len() as u32;
        let rested = streak.first().map(|(_, at)| at.saturating_add(self.rest_ms));
        let (state, until) = match rested.filter(|_| failures >= self.failures) {
            None => (BreakerState::Closed, None),
            Some(until) if now < until => (BreakerState::Open, Some(until)),
            Some(_) => (BreakerState::HalfOpen, None),
        };
        BreakerView { agent: agent.into(), size, state, failures, until }
    }

    /// Those with a failure since their last success.
    pub fn views(self, past: &[Trajectory], now: Timestamp) -> Vec<BreakerView> {
        let all = BTreeSet::from_iter(past.iter().map(|it| (&it.agent, it.size)));
        let views = all.into_iter().map(|(agent, size)| self.view(past, agent, size, now));
        views.filter(|view| view.failures > 0).collect()
    }

    /// Why the agent could not work a moment ago. That is no failure, but choosing it again would not help.
    pub(crate) fn outage(self, past: &[Trajectory], agent: &str, now: Timestamp) -> Option<String> {
        // An abort does not show whether the agent works.
        let is_telling =
            |it: &&Trajectory| it.fault.is_some() || it.outcome != TaskOutcome::Interrupted;
        let own = || past.iter().rev().filter(|it| it.agent == agent).filter(is_telling);
        let last = own().next().filter(|last| now < last.at.saturating_add(self.rest_ms))?;
        let crashes = own().take_while(|it| it.fault.is_some_and(is_crash)).count();
        match last.fault? {
            FaultKind::NotSignedIn => Some(format!("{agent} was not signed in at its last task.")),
            FaultKind::Quota => Some(format!("{agent} had spent its quota at its last task.")),
            _ if crashes < self.failures as usize => None,
            _ if crashes == 1 => Some(format!("{agent} crashed or broke off at its last task.")),
            _ => Some(format!("{agent} has crashed or broken off {crashes} times in a row.")),
        }
    }
}

/// A turn that broke off for a reason which is not the task's.
fn is_crash(fault: FaultKind) -> bool {
    use FaultKind::*;
    matches!(fault, Exited | Stalled | NotInstalled | Overloaded | Other)
}
