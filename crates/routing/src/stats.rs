//! Adds trajectories up, for each agent and each day.

use std::{cmp::Reverse, collections::BTreeMap};

use flowsmith_protocol::method::{AgentDay, AgentRecord, RoutingView, TaskTotals, Trajectory};

use crate::{DAY_MS, outcome::is_success};

const RECENT: usize = 50;

pub(crate) fn hundredths(value: f32) -> f64 {
    (f64::from(value) * 100.0).round() / 100.0
}

fn totals(tasks: &[&Trajectory]) -> TaskTotals {
    let count = |wanted| tasks.iter().filter(|it| is_success(it.outcome) == Some(wanted)).count();
    let (successes, failures) = (count(true) as u32, count(false) as u32);
    let costs = || tasks.iter().filter_map(|it| it.usd);
    let times = || tasks.iter().filter_map(|it| it.duration_ms);
    TaskTotals {
        tasks: tasks.len() as u32,
        successes,
        failures,
        success_rate: (successes + failures > 0)
            .then(|| f64::from(successes) / f64::from(successes + failures)),
        sent_back: tasks.iter().map(|it| it.sent_back).fold(0, u32::saturating_add),
        usd: costs().reduce(|a, b| a + b),
        priced: costs().count() as u32,
        mean_ms: times().fold(0, u64::saturating_add).checked_div(times().count() as u64),
    }
}

/// Fills in `agents`, `days` and `recent`.
pub fn tally<'a>(tasks: impl IntoIterator<Item = &'a Trajectory>) -> RoutingView {
    let mut tasks = Vec::from_iter(tasks);
    tasks.sort_by_key(|it| it.at);
    let (mut agents, mut days) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for &task in &tasks {
        agents.entry(&task.agent).or_default().push(task);
        days.entry((task.at / DAY_MS * DAY_MS, &task.agent)).or_default().push(task);
    }
    let agents = agents
        .iter()
        .map(|(&agent, own)| AgentRecord { agent: agent.clone(), totals: totals(own) });
    let mut agents = Vec::from_iter(agents);
    agents.sort_by_key(|it| Reverse(it.totals.tasks));
    let days = days.iter().map(|(&(day, agent), own)| AgentDay {
        agent: agent.clone(),
        day,
        totals: totals(own),
    });
    let recent = tasks.into_iter().rev().take(RECENT).cloned().collect();
    RoutingView { agents, days: days.collect(), recent, ..RoutingView::default() }
}
