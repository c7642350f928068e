//! A staged run: its ribbon, its stages and hooks, its documents, and what Next hands over.

use flowsmith_protocol::{
    GateView, Handover, Ribbon, RunView, StageView, StepKind, StepStatus, StepView, Timestamp,
    WorkerView,
};

use super::{brief, progress, run::step_row};
use crate::ui::{Text, Tone};

const NOTE_LINES: usize = 15;

pub fn ribbon(Ribbon { number, total, title, agents, .. }: &Ribbon) -> Text {
    let mut text = Text::default();
    text.put(Tone::Strong, format!("Stage {number} of {total}: {title}"));
    text.put(Tone::Dim, format!("  {}", agents.join(", "))).end();
    text
}

/// The ribbon of a run that is not yet past its last stage.
pub fn present(run: &RunView) -> Option<&Ribbon> {
    run.ribbon.as_ref().filter(|_| run.stages.iter().any(|it| it.status != StepStatus::Done))
}

pub fn worker(agent: &str, model: Option<&str>) -> String {
    model.map_or_else(|| agent.into(), |model| format!("{agent}:{model}"))
}

/// Each step, with the stage that it is or is a part of.
pub fn owners(run: &RunView) -> impl Iterator<Item = (&StepView, Option<&StageView>)> {
    run.steps.iter().scan(None, |stage, step| {
        if step.depth == 0 {
            *stage = run.stages.iter().find(|stage| stage.info.id == step.id);
        }
        Some((step, *stage))
    })
}

/// The steps under the names that a person knows: a stage's agent has the stage's, and a hook has its report.
pub fn steps(run: &RunView) -> Vec<StepView> {
    let named = |(step, stage): (&StepView, Option<&StageView>)| {
        let mut step = step.clone();
        match (stage, step.kind) {
            (Some(_), StepKind::Group | StepKind::Gate) => return None,
            (Some(stage), StepKind::Agent) => {
                step.id.clone_from(&stage.info.id);
                if stage.workers.iter().any(|it| it.lane == step.lane && it.reused) {
                    step.activity = Some("reused".into());
                }
            }
            (Some(_), _) if step.status == StepStatus::Skipped => return None,
            (Some(stage), _) => step.id = format!("{} checks", stage.info.id),
            (None, _) => {
                if let Some(hook) = run.hooks.iter().find(|hook| hook.info.id == step.id) {
                    step.id = format!("hook {}", step.id);
                    if step.status == StepStatus::Done {
                        step.activity.clone_from(&hook.report);
                    }
                }
            }
        }
        Some(step)
    };
    owners(run).filter_map(named).collect()
}

/// A row for each stage, lane and hook, and for each step of the ending.
pub fn rows(run: &RunView, now: Timestamp) -> Vec<Vec<(Tone, String)>> {
    let row = |name: &str, margin: &str, status: StepStatus, who: String, time, note| {
        let (tone, mark) = progress::mark(status);
        let name = format!("{margin}{mark} {name}");
        vec![
            (tone, name),
            (tone, status.to_string()),
            (Tone::Plain, who),
            (Tone::Dim, time),
            (Tone::Dim, note),
        ]
    };
    let of_worker = |name: &str, margin, status, it: &WorkerView, time| {
        let queued = (!it.queued.is_empty()).then(|| format!("{} queued", it.queued.len()));
        let notes: Vec<_> = it.reused.then(|| "reused".into()).into_iter().chain(queued).collect();
        row(name, margin, status, worker(&it.agent, it.model.as_deref()), time, notes.join(", "))
    };
    let mut rows = Vec::new();
    for (step, stage) in owners(run).filter(|(step, _)| step.depth == 0) {
        let time = progress::effort(step, now);
        let hook = run.hooks.iter().find(|hook| hook.info.id == step.id);
        match (stage.map(|stage| &stage.workers[..]), hook) {
            (Some([only @ WorkerView { lane: None, .. }]), _) => {
                rows.push(of_worker(&step.id, "", step.status, only, time));
            }
            (Some(workers), _) => {
                rows.push(row(&step.id, "", step.status, String::new(), time, String::new()));
                rows.extend(workers.iter().map(|it| {
                    let lane = it.lane.as_deref().unwrap_or_default();
                    of_worker(lane, "  ", it.status, it, String::new())
                }));
            }
            (None, Some(hook)) => {
                let (name, report) = (format!("hook {}", step.id), hook.report.clone());
                let who = brief(&step.title);
                rows.push(row(&name, "", hook.status, who, time, report.unwrap_or_default()));
            }
            (None, None) => rows.push(step_row(step, now)),
        }
    }
    rows
}

/// Those of one stage, or all.
pub fn documents(run: &RunView, stage: Option<&str>) -> Text {
    let mut text = Text::default();
    for it in run.documents.iter().filter(|it| stage.is_none_or(|stage| stage == it.stage)) {
        text.put(Tone::Strong, if it.contract { "Contract: " } else { "Document: " });
        text.put(Tone::Plain, it.file.display()).end();
    }
    text
}

/// What Next would pass on.
pub fn handover(Handover { to, note, briefs, .. }: &Handover, with_note: bool) -> Text {
    let mut text = Text::default();
    if with_note {
        let lines: Vec<_> = note.lines().collect();
        text.block("  │ ", Tone::Plain, &lines[..lines.len().min(NOTE_LINES)].join("\n"));
        if lines.len() > NOTE_LINES {
            text.put(Tone::Dim, format!("  │ and {} more lines", lines.len() - NOTE_LINES)).end();
        }
    }
    if let Some(to) = to {
        text.put(Tone::Dim, format!("  Next is {to}")).end();
    }
    let row = |it: &flowsmith_protocol::Brief| {
        let skip = if it.skip { "skipped" } else { "" };
        vec![
            (Tone::Strong, it.project.clone()),
            (Tone::Warn, skip.into()),
            (Tone::Dim, brief(&it.text)),
        ]
    };
    text.table("    ", &briefs.iter().map(row).collect::<Vec<_>>());
    text
}

pub fn handed(gate: &GateView, Handover { to, briefs, .. }: &Handover) -> Text {
    let from = gate.step.as_deref().unwrap_or("the stage");
    let to = to.as_ref().map(|to| format!(" for {to}")).unwrap_or_default();
    let skipped: Vec<_> = briefs.iter().filter(|it| it.skip).map(|it| &*it.project).collect();
    let skips = match &skipped[..] {
        [] => String::new(),
        names => format!(", which skips {}", names.join(", ")),
    };
    Text::of(Tone::Plain, format!("Left {from}{to}{skips}."))
}
