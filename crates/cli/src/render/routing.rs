//! A route, and what routing has learned.

use std::path::Path;

use flowsmith_protocol::{
    Timestamp,
    method::{
        AgentRecord, BreakerState, Consolidated, ModelSize, Route, RoutePattern, RoutingView,
        Transferred,
    },
};

use super::{brief, count, duration, plan::fact};
use crate::ui::{Text, Tone};

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

fn sized(agent: &str, size: Option<ModelSize>) -> String {
    size.map_or(agent.into(), |size| format!("{agent} ({size})"))
}

/// For a run's plan.
pub fn choice(route: &Route) -> String {
    let Route { role, confidence, reason, .. } = route;
    format!("{}, as {role} work ({})\n{reason}", route.worker(), percent(*confidence))
}

pub fn route(route: &Route) -> Text {
    let mut text = Text::default();
    let others = route.alternatives.iter().filter(|it| it.confidence >= 0.15);
    let others = others.map(|it| format!(", or else {} ({})", it.role, percent(it.confidence)));
    let role =
        format!("{} ({}){}", route.role, percent(route.confidence), String::from_iter(others));
    fact(&mut text, "Role", if route.confidence < 0.5 { Tone::Warn } else { Tone::Strong }, &role);
    fact(&mut text, "Agent", Tone::Plain, &route.worker());
    let is_default = route.agent.is_some() && route.model.is_none() && route.effort.is_none();
    let note = if is_default { "; the agent's default model serves" } else { "" };
    fact(&mut text, "Size", Tone::Plain, &format!("{}{note}", route.size));
    fact(&mut text, "Why", Tone::Plain, &route.reason);
    text
}

pub fn patterns(patterns: &[RoutePattern]) -> Text {
    let row = |pattern: &RoutePattern| {
        let results = pattern.results.iter().map(|it| {
            let all = (it.successes + it.failures) * 100.0;
            format!("{} {} of {}", sized(&it.agent, it.size), it.successes, all.round() / 100.0)
        });
        vec![
            (Tone::Strong, pattern.role.to_string()),
            (Tone::Dim, if pattern.taught { "taught" } else { "guessed" }.into()),
            (Tone::Plain, brief(&pattern.task)),
            (Tone::Dim, Vec::from_iter(results).join(", ")),
        ]
    };
    let mut text = Text::default();
    text.table("", &Vec::from_iter(patterns.iter().map(row)));
    text
}

pub fn consolidated(Consolidated { merged, pruned, kept }: Consolidated) -> Text {
    let kept = count(kept, "pattern");
    Text::of(Tone::Plain, format!("Kept {kept}, merged {merged} and pruned {pruned}."))
}

pub fn transferred(Transferred { patterns, added }: Transferred, to: Option<&Path>) -> Text {
    let to = to.map_or("this project".into(), |path| path.display().to_string());
    let rest = if added < patterns { " It had the rest." } else { "" };
    Text::of(
        Tone::Plain,
        format!("Copied {added} of {} to {to}.{rest}", count(patterns, "pattern")),
    )
}

pub fn stats(view: &RoutingView, now: Timestamp) -> Text {
    let row = |AgentRecord { agent, totals }: &AgentRecord| {
        let cost = match totals.usd {
            None => "unknown".into(),
            Some(usd) if totals.priced == totals.tasks => format!("${usd:.2}"),
            Some(usd) => format!("${usd:.2} for {} of them", totals.priced),
        };
        let judged = totals.successes + totals.failures;
        let success = totals.success_rate.map(|it| format!("{} of {judged}", percent(it)));
        [
            agent.clone(),
            totals.tasks.to_string(),
            success.unwrap_or("unknown".into()),
            totals.sent_back.to_string(),
            totals.mean_ms.map_or("unknown".into(), duration),
            cost,
        ]
        .map(|cell| (Tone::Plain, cell))
        .to_vec()
    };
    let mut text = Text::default();
    if view.agents.is_empty() {
        text.put(Tone::Plain, "No finished task has been recorded yet.").end();
    } else {
        let heading = ["Agent", "Tasks", "Success", "Sent back", "Mean time", "Cost"];
        let heading = heading.map(|cell| (Tone::Dim, cell.to_owned())).to_vec();
        text.table("", &Vec::from_iter([heading].into_iter().chain(view.agents.iter().map(row))));
    }
    text.end();
    fact(&mut text, "Patterns", Tone::Plain, &view.patterns.to_string());
    for it in &view.breakers {
        let rest = it.until.map(|until| format!(" for {}", duration(until.saturating_sub(now))));
        let (who, failures) = (sized(&it.agent, it.size), count(it.failures as usize, "failure"));
        let line = format!("{who}: {}{}, after {failures}", it.state, rest.unwrap_or_default());
        let tone = if it.state == BreakerState::Open { Tone::Bad } else { Tone::Plain };
        fact(&mut text, "Breaker", tone, &line);
    }
    for pin in &view.pins {
        let parts = [pin.agent.clone(), pin.size.map(|size| size.to_string()), pin.model.clone()];
        let parts = Vec::from_iter(parts.into_iter().flatten()).join(", ");
        fact(&mut text, "Pin", Tone::Plain, &format!("{}: {parts}", pin.role));
    }
    let parts = view.parts;
    let all = [
        ("learn", parts.learn),
        ("bank", parts.bank),
        ("adapter", parts.adapter),
        ("penalty", parts.penalty),
        ("breaker", parts.breaker),
    ];
    let off = Vec::from_iter(all.iter().filter(|(_, is_on)| !is_on).map(|(name, _)| *name));
    fact(&mut text, "Off", Tone::Plain, &off.join(", "));
    text
}
