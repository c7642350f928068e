//! What has happened: stages, tasks, fallbacks, proofs, hypotheses and rounds.

use flowsmith_protocol::{Fallback, Iteration, RunRecord, RunView};

use super::{spec, state::outline, time};
use crate::{
    iteration,
    markdown::{code, facts, line, paragraphs, section, short, table},
};

pub(super) fn page(run: &RunView, record: &RunRecord) -> String {
    let task = |id: &Option<String>| line(id.as_deref().unwrap_or_default());
    let stages = outline(run).into_iter().map(|(heading, step)| {
        [line(heading), step.status.to_string(), step.ended_at.map(time).unwrap_or_default()]
    });
    let tasks = record.plan.iter().flat_map(|plan| &plan.tasks);
    let tasks =
        tasks.map(|it| [line(&it.id), line(&it.title), line(&it.phase), it.status.to_string()]);
    let proofs = record.proofs.iter().map(|it| {
        let object: String = it.object.iter().flat_map(|it| it.chars()).take(12).collect();
        let command = it.command.as_deref().map(code).unwrap_or_default();
        [
            time(it.at),
            task(&it.task),
            it.kind.to_string(),
            line(&short(&it.text, 500)),
            command,
            line(&object),
        ]
    });
    let hypotheses = record.hypotheses.iter().map(|it| {
        [
            task(&it.task),
            line(&it.cause),
            code(&it.reproduction),
            it.status.to_string(),
            line(&short(&it.note, 500)),
        ]
    });
    let judged = record.result.as_ref().filter(|it| it.status.is_some());
    paragraphs([
        section("## Stages", table(["Stage", "Status", "Ended"], stages)),
        section("## Tasks", table(["Id", "Task", "Phase", "Status"], tasks)),
        section("## Fallbacks", paragraphs(record.fallbacks.iter().zip(1..).map(fallback))),
        section(
            "## What the engine saw",
            table(["When", "Task", "Kind", "What", "Command", "Git object"], proofs),
        ),
        section(
            "## Hypotheses",
            table(["Task", "Cause", "Reproduction", "Status", "Note"], hypotheses),
        ),
        section("## Iteration", record.iteration.as_ref().map(rounds).unwrap_or_default()),
        section("## Result", judged.map(spec::result).unwrap_or_default()),
    ])
}

fn fallback((it, number): (&Fallback, usize)) -> String {
    let facts = facts([
        ("When", time(it.at)),
        (
            "Phase",
            line(&it.phase)
                + if it.is_second { " (its second, so the thinking is done again)" } else { "" },
        ),
        ("Assumed", line(&it.assumed)),
        ("Found", line(&it.found)),
        ("Done by then", line(&it.done.join(", "))),
        ("Plan", if it.is_amended { "amended" } else { "not yet amended" }.into()),
    ]);
    format!("### Fallback {number}, in task {}\n\n{facts}", line(&it.task))
}

fn rounds(it: &Iteration) -> String {
    let plot = iteration::plot(it);
    let plot = if plot.is_empty() { plot } else { format!("```text\n{plot}\n```") };
    paragraphs([iteration::standing(it), plot, iteration::rounds(it, 0)])
}
