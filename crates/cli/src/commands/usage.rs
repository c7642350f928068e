//! `usage`: tokens and cost, by local day and agent.

use std::collections::BTreeMap;

use flowsmith_protocol::{Spending, Usage, method::UsageList};
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

use crate::{
    Exit, Result,
    args::UsageBy,
    context::Context,
    render,
    ui::{Text, Tone},
};

const DAY_MS: u64 = 24 * 60 * 60 * 1000;

#[derive(Serialize)]
struct Row {
    /// The day, run or session.
    group: String,
    agent: String,
    #[serde(flatten)]
    usage: Usage,
}

pub async fn usage(cx: &mut Context<'_>, days: u16, by: UsageBy) -> Result<Exit> {
    let (zone, now) = (TimeZone::system(), render::now());
    let day = |at: u64| {
        Timestamp::from_millisecond(at as i64)
            .map(|at| zone.to_datetime(at).date().to_string())
            .unwrap_or_default()
    };
    let since = now.saturating_sub(u64::from(days) * DAY_MS);
    let first_day = day(since + DAY_MS);
    let mut sums = BTreeMap::<(u64, String, String), Usage>::new();
    for Spending { at, session, run, agent, usage } in cx.daemon.call(&UsageList { since }).await? {
        let (order, group) = match (by, run) {
            _ if day(at) < first_day => continue,
            (UsageBy::Day, _) => (0, day(at)),
            (UsageBy::Run, Some(run)) => (run.0, run.to_string()),
            (UsageBy::Run, None) => (0, "chat".into()),
            (UsageBy::Session, _) => (session.0, session.to_string()),
        };
        *sums.entry((order, group, agent)).or_default() += usage;
    }
    let rows: Vec<_> =
        sums.into_iter().map(|((_, group, agent), usage)| Row { group, agent, usage }).collect();
    let mut text = Text::default();
    if rows.is_empty() {
        text.put(Tone::Plain, format!("No agent has reported any usage since {first_day}.")).end();
    }
    let line = |row: &Row| {
        vec![
            (Tone::Strong, row.group.clone()),
            (Tone::Plain, row.agent.clone()),
            (Tone::Plain, render::usage(row.usage)),
        ]
    };
    cx.out
        .result(&rows, text.table("", &rows.iter().map(line).collect::<Vec<_>>()))
        .map(|()| Exit::DONE)
}
