//! Where a run stands and what to do next. Every list is capped, so that STATE.md stays under 80 lines.

use flowsmith_protocol::{
    CapabilityState, CriterionStatus, GateAction, GateView, PlanTask, PlanTaskStatus, RunRecord,
    RunStatus, RunView, StepStatus, StepView,
};

use super::{Carryover, findings, spec, time};
use crate::{
    iteration,
    markdown::{bullets, facts, line, paragraphs, short, table},
    plan::{Graph, is_done},
};

fn brief(text: &str) -> String {
    line(&short(text, 160))
}

/// With no empty line under its heading.
fn part(heading: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("## {heading}\n{body}") }
}

/// At most `most` lines, of which the last counts what is left out.
fn capped(mut items: Vec<String>, most: usize) -> String {
    if items.len() > most {
        let more = items.split_off(most - 1).len();
        items.push(format!("And {more} more."));
    }
    bullets(items)
}

/// The steps that have a heading, but for those inside lanes.
pub(super) fn outline(run: &RunView) -> Vec<(&str, &StepView)> {
    let outer = run.steps.iter().filter(|step| step.lane.is_none());
    let all: Vec<_> = outer.filter_map(|step| Some((step.heading.as_deref()?, step))).collect();
    // A part that is called twice has its headings twice. Those that did not run are listed once at most.
    let is_idle = |status| matches!(status, StepStatus::Pending | StepStatus::Skipped);
    let is_listed = |&at: &usize| {
        let (heading, step) = all[at];
        let mut twins = all.iter().enumerate().filter(|(_, it)| it.0 == heading);
        !is_idle(step.status) || twins.all(|(other, it)| other >= at && is_idle(it.1.status))
    };
    (0..all.len()).filter(is_listed).map(|at| all[at]).collect()
}

fn is_over(step: &StepView) -> bool {
    matches!(step.status, StepStatus::Done | StepStatus::Skipped)
}

/// The innermost stage that is at work, or else the one after the last that ended.
fn stage(run: &RunView) -> Option<&str> {
    let all = outline(run);
    let at_work =
        all.iter().rfind(|it| matches!(it.1.status, StepStatus::Running | StepStatus::Waiting));
    let failed = all.iter().rfind(|it| it.1.status == StepStatus::Failed && run.status.has_ended());
    let next =
        all.iter().rposition(|it| it.1.status == StepStatus::Done).map_or(0, |last| last + 1);
    let found = at_work.or(failed).or_else(|| all[next..].iter().find(|it| !is_over(it.1)));
    found.filter(|_| run.status != RunStatus::Done).map(|it| it.0)
}

fn tasks(record: &RunRecord) -> &[PlanTask] {
    record.plan.as_ref().map_or(&[], |plan| &plan.tasks)
}

/// In the order in which they begin.
fn phases(record: &RunRecord) -> Vec<(&str, Vec<&PlanTask>)> {
    let mut phases: Vec<(&str, Vec<&PlanTask>)> = Vec::new();
    for task in tasks(record) {
        let name = if task.phase.is_empty() { "Tasks" } else { &task.phase };
        match phases.iter_mut().find(|it| it.0 == name) {
            Some(phase) => phase.1.push(task),
            None => phases.push((name, vec![task])),
        }
    }
    phases
}

fn progress(done: usize, all: usize, noun: &str) -> String {
    (done * 100)
        .checked_div(all)
        .map(|share| format!("{done} of {all} {noun} ({share}%)"))
        .unwrap_or_default()
}

fn gate_command(gate: &GateView) -> String {
    let command = |action: &GateAction| match action {
        GateAction::Approve => format!("`flowsmith approve {}`", gate.id),
        GateAction::ApproveAnyway => format!("`flowsmith approve {} --anyway`", gate.id),
        GateAction::SendBack => format!("`flowsmith send-back {} -m TEXT`", gate.id),
        GateAction::Answer => format!("`flowsmith answer {} TEXT`", gate.id),
    };
    gate.actions.iter().map(command).collect::<Vec<_>>().join(" or ")
}

fn next_action(run: &RunView) -> String {
    let id = run.id;
    match (run.gates.first(), run.status) {
        (Some(gate), _) => {
            format!(
                "a person reads gate {} with `flowsmith status {id}`, then runs {}",
                gate.id,
                gate_command(gate)
            )
        }
        (None, RunStatus::Running | RunStatus::Waiting) => {
            format!("`flowsmith wait {id}` follows the run, which goes on by itself")
        }
        (None, RunStatus::Failed | RunStatus::Aborted)
            if run.actions.contains(&flowsmith_protocol::RunAction::Resume) =>
        {
            format!("`flowsmith resume {id}` goes on from where it stopped")
        }
        (None, _) => format!("none, as the run has ended; `flowsmith status {id}` shows how"),
    }
}

/// Only those that are open.
fn blockers(run: &RunView, record: &RunRecord) -> Vec<String> {
    let gates = run.gates.iter().map(|it| format!("Gate {} ({}): {}", it.id, it.kind, it.title));
    let fallbacks = record.fallbacks.iter().filter(|it| !it.is_amended);
    let fallbacks =
        fallbacks.map(|it| format!("Task {} met a wrong assumption: {}", it.task, it.assumed));
    let failed = tasks(record).iter().filter(|it| it.status == PlanTaskStatus::Failed);
    let failed = failed.map(|it| format!("Task {} failed: {}", it.id, it.title));
    let rows = record
        .result
        .iter()
        .flat_map(|it| &it.rows)
        .filter(|it| it.status == CriterionStatus::Blocked);
    let rows = rows.map(|it| format!("Blocked: {} {}", it.id, it.text));
    gates.chain(fallbacks).chain(failed).chain(rows).map(|it| brief(&it)).collect()
}

fn skills(record: &RunRecord) -> String {
    let usable =
        record.capabilities.iter().filter(|it| it.applies && it.state == CapabilityState::Present);
    brief(&usable.map(|it| it.name.as_str()).collect::<Vec<_>>().join(", "))
}

fn continuity(it: &Carryover) -> String {
    let facts = facts([
        ("Auto handoff", if it.is_automatic { "on" } else { "off" }.into()),
        ("Handoffs", format!("{} of {} in the latest session", it.handoffs, it.handoff_max)),
        ("Context", it.context.map(|it| format!("{it}% full when last seen")).unwrap_or_default()),
    ]);
    part("Continuity", facts)
}

pub(super) fn state(run: &RunView, record: &RunRecord, carryover: &Carryover) -> String {
    let (stages, tasks, phases) = (outline(run), tasks(record), phases(record));
    let ended = phases.iter().take_while(|it| it.1.iter().all(|it| is_done(it))).count();
    let times = run.steps.iter().flat_map(|it| [it.started_at, it.ended_at]).chain([run.ended_at]);
    let reference = facts([
        ("Run", format!("{}, workflow {}", run.id, brief(&run.workflow))),
        ("Task", brief(&carryover.task)),
        ("Folder", brief(&record.folder.to_string_lossy())),
    ]);
    // A stage that failed is behind a run that has gone on from it.
    let reached = stages.iter().rposition(|it| it.1.status == StepStatus::Done).unwrap_or(0);
    let behind = reached + stages[reached..].iter().filter(|it| is_over(it.1)).count();
    let position = facts([
        ("Stage", brief(stage(run).unwrap_or_default())),
        ("Phase", phases.get(ended).map(|it| brief(it.0)).unwrap_or_default()),
        (
            "Status",
            format!(
                "{}, {}, as of {}",
                run.status,
                run.verification,
                time(times.flatten().fold(run.started_at, u64::max))
            ),
        ),
        ("Progress", progress(behind, stages.len(), "stages")),
        ("Done", progress(tasks.iter().filter(|it| is_done(it)).count(), tasks.len(), "tasks")),
        ("Error", brief(run.error.as_deref().unwrap_or_default())),
        ("Next action", next_action(run)),
    ]);
    let graph = Graph::of(tasks);
    let parallel =
        (0..tasks.len()).filter(|&a| (0..tasks.len()).any(|b| graph.are_parallel(a, b))).count();
    let shape =
        format!("phases: {}; open tasks that may run in parallel: {parallel}", phases.len());
    let of_plan = |text: fn(&flowsmith_protocol::TaskPlan) -> String| {
        record.plan.as_ref().map(text).unwrap_or_default()
    };
    let conclusions = facts([
        ("Objective", record.contract.as_ref().map(|it| brief(&it.objective)).unwrap_or_default()),
        ("Approach", of_plan(|it| brief(&it.summary))),
        ("Plan", if tasks.is_empty() { String::new() } else { shape }),
        (
            "Risks",
            of_plan(|it| {
                it.risks.iter().take(3).map(|it| brief(it)).collect::<Vec<_>>().join("; ")
            }),
        ),
        ("Skills", skills(record)),
        (
            "Iteration",
            record.iteration.as_ref().map_or_else(String::new, |it| {
                format!(
                    "round {}, {}. {}",
                    it.rounds.len(),
                    iteration::trend(it),
                    iteration::standing(it)
                )
            }),
        ),
    ]);
    let phase = |(name, tasks): &(&str, Vec<&PlanTask>)| {
        let titles: Vec<_> = tasks.iter().map(|it| it.title.as_str()).collect();
        let done = tasks.iter().filter(|it| is_done(it)).count();
        format!("{}, {done} of {} done: {}", brief(name), tasks.len(), brief(&titles.join("; ")))
    };
    let shown = phases.iter().skip(ended.min(phases.len().saturating_sub(8)));
    let decisions = findings::log(record);
    let decisions = decisions[decisions.len().saturating_sub(5)..].iter();
    let decisions = decisions.map(|it| {
        format!("{}, {}: {} ({})", time(it.at), brief(&it.place), brief(&it.what), brief(&it.why))
    });
    paragraphs([
        part("Task", reference),
        part("Position", position),
        continuity(carryover),
        part("Blockers", capped(blockers(run, record), 6)),
        part("Conclusions", conclusions),
        part("Phases", capped(shown.map(phase).collect(), 8)),
        part("Last decisions", bullets(decisions)),
        evidence(record),
    ])
}

/// What does not pass comes first.
fn evidence(record: &RunRecord) -> String {
    const MOST: usize = 10;
    let Some(result) = record.result.as_ref().filter(|it| it.status.is_some()) else {
        return String::new();
    };
    let mut rows: Vec<_> = result.rows.iter().collect();
    rows.sort_by_key(|it| it.status == CriterionStatus::Pass);
    let more = if rows.len() > MOST {
        format!("`progress.md` has {} more.", rows.len() - MOST)
    } else {
        String::new()
    };
    let rows = rows.iter().take(MOST).map(|it| {
        [brief(&format!("{} {}", it.id, it.text)), brief(&it.evidence), it.status.to_string()]
    });
    paragraphs([
        format!("## Result: {}", spec::status(result)),
        table(["Criterion", "Evidence", "Status"], rows),
        more,
    ])
}

/// It holds no command's output, which is where a secret would be.
pub(super) fn handoff(run: &RunView, record: &RunRecord, carryover: &Carryover) -> String {
    let (stages, phases) = (outline(run), phases(record));
    let names = |names: Vec<&str>| line(&short(&names.join(", "), 400));
    let stages_that = |test: fn(StepStatus) -> bool| {
        names(stages.iter().filter(|it| test(it.1.status)).map(|it| it.0).collect())
    };
    let phases_that = |done: bool| {
        names(
            phases
                .iter()
                .filter(|it| it.1.iter().all(|it| is_done(it)) == done)
                .map(|it| it.0)
                .collect(),
        )
    };
    let position = facts([
        ("Task", brief(&carryover.task)),
        ("Stages done", stages_that(|it| it == StepStatus::Done)),
        ("Now", brief(stage(run).unwrap_or(run.status.as_str()))),
        ("Stages to come", stages_that(|it| matches!(it, StepStatus::Pending | StepStatus::Stale))),
        ("Phases done", phases_that(true)),
        ("Phases left", phases_that(false)),
        ("Skills to use", skills(record)),
        ("Next action", next_action(run)),
    ]);
    let reading = "1. `STATE.md`: where the run stands.\n2. `task_plan.md`: the tasks, and which are done.\n\
        3. `findings.md`: what was learned and decided.\n\n`spec.md` has the contract, and `progress.md` the evidence.";
    paragraphs([
        position,
        continuity(carryover),
        part("Read, in this order", reading.into()),
        part("Open issues", capped(blockers(run, record), 10)),
    ])
}
