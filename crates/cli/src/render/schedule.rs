//! Schedules, their executions, and the daemon's workers.

use flowsmith_protocol::{
    Timestamp,
    method::{
        BackgroundWorker, BroughtSchedule, Execution, ExecutionOutcome, ScheduleBudget,
        ScheduleState, ScheduleView, Timing, TimingKind,
    },
};
use jiff::tz::TimeZone;

use super::{brief, count, plan::fact, run::status_tone};
use crate::{
    target::aimed,
    ui::{Text, Tone},
};

/// In the zone that is named, or else in ours.
fn time(at: Timestamp, zone: Option<&str>) -> String {
    let zone = zone.and_then(|name| TimeZone::get(name).ok()).unwrap_or_else(TimeZone::system);
    let form = if (at / 1000).is_multiple_of(60) { "%a %F %H:%M %Z" } else { "%a %F %T %Z" };
    let at = jiff::Timestamp::from_millisecond(at as i64).unwrap_or(jiff::Timestamp::MAX);
    at.to_zoned_datetime(zone).strftime(form).to_string()
}

fn timing(Timing { kind, text, time_zone, both_days }: &Timing) -> String {
    let zone = time_zone.as_deref().unwrap_or_default();
    match kind {
        TimingKind::Cron if *both_days => format!("{text} ({zone}, day and weekday)"),
        TimingKind::Cron => format!("{text} ({zone})"),
        TimingKind::Interval if text.parse::<f64>().is_ok() => format!("every {text}s"),
        TimingKind::Interval => format!("every {text}"),
        TimingKind::At => format!("once at {text} ({zone})"),
    }
}

fn budget(ScheduleBudget { turns, minutes, usd, daily_turns }: ScheduleBudget) -> String {
    let [turns, daily] = [turns, daily_turns].map(|it| count(it.unwrap_or(0) as usize, "turn"));
    let usd = usd.map(|usd| format!(", ${usd:.2}")).unwrap_or_default();
    format!("{turns}, {} min{usd} a run; {daily} a day", minutes.unwrap_or_default())
}

fn state(view: &ScheduleView) -> (Tone, String) {
    let tone = match view.state {
        ScheduleState::Active => Tone::Good,
        ScheduleState::Held => Tone::Warn,
        ScheduleState::Broken => Tone::Bad,
        ScheduleState::Disabled | ScheduleState::Finished => Tone::Dim,
    };
    (tone, view.state.to_string())
}

fn outcome(execution: &Execution) -> (Tone, String) {
    let Execution { run, status, outcome, times, .. } = execution;
    let tone = if *outcome == ExecutionOutcome::Refused { Tone::Bad } else { Tone::Warn };
    match run.zip(*status) {
        Some((run, status)) => (status_tone(status), format!("{run} {status}")),
        None if *times > 1 => (tone, format!("{outcome} {times} times")),
        None => (tone, outcome.to_string()),
    }
}

fn problem(view: &ScheduleView) -> Option<String> {
    let hint = view.hint.as_ref().map(|hint| format!("\n{hint}")).unwrap_or_default();
    view.problem.as_ref().map(|problem| format!("{problem}{hint}"))
}

pub fn list(all: &[ScheduleView]) -> Text {
    if all.is_empty() {
        return Text::of(
            Tone::Plain,
            aimed("No schedules. `flowsmith schedule create` makes one."),
        );
    }
    let row = |view: &ScheduleView| {
        let next = view.next_at.map(|at| time(at, view.timing.time_zone.as_deref()));
        let folder = view.work.folder.file_name().unwrap_or_default();
        vec![
            (Tone::Strong, view.id.to_string()),
            state(view),
            (Tone::Plain, brief(&view.name)),
            (Tone::Dim, folder.to_string_lossy().into()),
            (Tone::Plain, brief(&timing(&view.timing))),
            (Tone::Plain, next.map(|next| format!("next {next}")).unwrap_or_default()),
            view.last.as_ref().map_or((Tone::Dim, String::new()), outcome),
        ]
    };
    let mut text = Text::default();
    text.table("", &all.iter().map(row).collect::<Vec<_>>());
    let troubled: Vec<_> = all.iter().filter_map(|it| Some((it, it.problem.as_ref()?))).collect();
    for alike in troubled.chunk_by(|a, b| a.0.hint == b.0.hint) {
        for (view, problem) in alike {
            text.put(Tone::Strong, format!("{}: ", view.id)).passage(Tone::Plain, problem).end();
        }
        if let Some(hint) = &alike[0].0.hint {
            text.passage(Tone::Plain, hint).end();
        }
    }
    text
}

pub fn facts(view: &ScheduleView, next: &[Timestamp]) -> Text {
    let (mut text, work, (tone, state)) = (Text::default(), &view.work, state(view));
    fact(&mut text, "Schedule", tone, &format!("{} {state}", view.id));
    fact(&mut text, "Problem", Tone::Warn, &problem(view).unwrap_or_default());
    let file = view.path.as_ref().map(|path| format!(" ({})", path.display()));
    let args: Vec<_> = work.args.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let next: Vec<_> = next.iter().map(|at| time(*at, view.timing.time_zone.as_deref())).collect();
    let window = std::time::Duration::from_millis(view.catch_up_ms);
    for (name, value) in [
        ("Runs", format!("{}{}", view.name, file.unwrap_or_default())),
        ("In", work.folder.display().to_string()),
        ("Task", brief(&work.task)),
        ("Args", args.join("\n")),
        ("Agent", work.agent.clone().unwrap_or_default()),
        ("When", timing(&view.timing)),
        ("Next", next.join("\n")),
        ("Catch-up", humantime::format_duration(window).to_string()),
        ("Budget", budget(view.budget)),
    ] {
        fact(&mut text, name, Tone::Plain, &value);
    }
    text
}

/// What a person reads before they trust it.
pub fn brought(BroughtSchedule { schedule, permissions, deeds, .. }: &BroughtSchedule) -> Text {
    let mut text = Text::of(Tone::Strong, "This starts by itself, with nobody watching:");
    text.append(facts(&ScheduleView { problem: None, ..schedule.clone() }, &[]));
    text.block("  │ ", Tone::Strong, &deeds.join("\n"));
    text.append(super::spell::permissions(permissions)).end();
    text
}

pub fn executions(all: &[Execution]) -> Text {
    if all.is_empty() {
        return Text::of(Tone::Plain, "Nothing has been due yet.");
    }
    let row = |it: &Execution| {
        let why = it.reason.as_deref().or(it.due_at.is_none().then_some("run by hand"));
        vec![
            (Tone::Dim, time(it.due_at.unwrap_or(it.at), None)),
            (Tone::Strong, it.schedule.to_string()),
            (Tone::Plain, brief(&it.name)),
            outcome(it),
            (Tone::Plain, why.and_then(|why| why.lines().next()).unwrap_or_default().into()),
        ]
    };
    let mut text = Text::default();
    text.table("", &all.iter().map(row).collect::<Vec<_>>());
    text
}

pub fn workers(all: &[BackgroundWorker]) -> Text {
    let row = |it: &BackgroundWorker| {
        vec![
            (Tone::Strong, it.id.to_string()),
            (Tone::Plain, it.state.to_string()),
            (Tone::Warn, if it.spends_tokens { "can spend tokens".into() } else { String::new() }),
            (
                Tone::Dim,
                it.last_at.map(|at| format!("last {}", time(at, None))).unwrap_or_default(),
            ),
            (Tone::Plain, it.description.clone()),
        ]
    };
    let mut text = Text::default();
    text.table("", &all.iter().map(row).collect::<Vec<_>>());
    text
}
