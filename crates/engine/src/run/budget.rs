//! Budgets. A spent one holds the run at a gate, with its work kept.

use flowsmith_protocol::{StepStatus, Timestamp};

use super::{
    decide::Decider,
    effect::{Effect, Then},
    event::Event,
    gate::Purpose,
    state::{NodeId, Run},
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Spent {
    turns: u32,
    usd: f64,
    /// Time at a gate is the person's, and does not count.
    pub(super) ms: u64,
}

impl Run {
    fn is_working(&self) -> bool {
        let is_work = |pending: &super::Pending| !pending.then.is_alarm();
        self.end.is_none() && !self.is_out_of_budget() && self.pending.values().any(is_work)
    }

    fn is_out_of_budget(&self) -> bool {
        self.gates.values().any(|gate| matches!(gate.purpose, Purpose::Budget { .. }))
    }

    pub(super) fn spent(&self, now: Timestamp) -> Spent {
        let since = if self.is_working() { now.saturating_sub(self.last_event_at) } else { 0 };
        Spent { turns: self.turns, usd: self.usage.usd.unwrap_or(0.0), ms: self.active_ms + since }
    }

    fn ms_left(&self, now: Timestamp) -> Option<u64> {
        let allowed = (self.spec.plan.budget.minutes? * 60_000.0).ceil() as u64;
        Some(allowed.saturating_sub(self.spent(now).ms - self.granted_at.ms))
    }
}

impl Decider<'_> {
    /// Whether the step must wait for more budget. If so, it is put back, to start afresh then.
    pub(super) fn is_held(&mut self, node: NodeId, wants_turn: bool) -> bool {
        let (budget, spent, before) =
            (self.run.spec.plan.budget, self.run.spent(self.now), self.run.granted_at);
        let turns = budget
            .turns
            .filter(|turns| spent.turns - before.turns >= *turns)
            .map(|turns| format!("turns: {turns}"));
        let usd = budget
            .usd
            .filter(|usd| spent.usd - before.usd >= *usd)
            .map(|usd| format!("usd: {usd}"));
        if let Some(limit) = turns.or(usd).filter(|_| wants_turn).or_else(|| self.time_is_up()) {
            self.hold(Some(node), &limit);
        }
        let is_held = self.run.is_out_of_budget();
        if is_held && self.run.nodes[node].status == StepStatus::Running {
            self.put_back(node);
        }
        is_held
    }

    pub(super) fn put_back(&mut self, node: NodeId) {
        self.withdraw(node);
        self.emit(Event::StepReset { node, stale: false });
    }

    fn time_is_up(&self) -> Option<String> {
        let minutes = self.run.spec.plan.budget.minutes?;
        (self.run.ms_left(self.now) == Some(0)).then(|| format!("minutes: {minutes}"))
    }

    fn hold(&mut self, held: Option<NodeId>, limit: &str) {
        if !self.run.is_out_of_budget() {
            let Spent { turns, usd, ms } = self.run.spent(self.now);
            let time = crate::text::duration(ms / 1000 * 1000);
            let unit = if turns == 1 { "turn" } else { "turns" };
            let detail = format!("So far: {turns} {unit}, {time}, ${usd:.2}. The work is kept.");
            self.open_gate(
                None,
                Purpose::Budget { held },
                format!("The budget is spent ({limit})"),
                detail,
            );
        }
    }

    /// Keeps an alarm set for the end of the time budget. When the time is up, agents stop; commands may finish.
    pub(super) fn mind_the_time(&mut self) {
        let Some(left) = self.run.ms_left(self.now).filter(|_| self.run.is_working()) else {
            return;
        };
        if let Some(limit) = self.time_is_up() {
            let turns = self
                .run
                .pending
                .values()
                .filter(|pending| matches!(pending.effect, Effect::Turn(_)));
            let nodes: Vec<_> = turns.filter_map(|pending| pending.node).collect();
            self.hold(nodes.first().copied(), &limit);
            nodes.into_iter().for_each(|node| self.put_back(node));
        } else if !self.run.pending.values().any(|pending| pending.then == Then::Budget) {
            self.sleep(None, left, Then::Budget);
        }
    }

    pub(super) fn grant_budget(&mut self) {
        self.emit(Event::BudgetGranted);
        self.stir_all();
    }
}
