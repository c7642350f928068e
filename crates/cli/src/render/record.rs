//! A run's record in brief: the result with its evidence, the tasks, and what was decided and put back.

use flowsmith_discipline::iteration;
use flowsmith_protocol::{
    CriterionStatus, GoalResult, GoalStatus, PlanTaskStatus, ProofKind, RunRecord, RunView,
    StepStatus, TaskPlan,
};

use super::{brief, commands, count, markdown::markdown, panel, progress::mark};
use crate::ui::{Text, Tone};

/// Of the edits that were put back, the newest are listed.
const LISTED: usize = 5;

pub fn summary(run: &RunView) -> Text {
    let mut text = Text::default();
    let Some(record) = &run.record else { return text };
    // The view has the text of only the note that the run ended with.
    for note in record.notes.iter().filter(|note| !note.text.is_empty()) {
        text.put(Tone::Strong, &note.title).end().append(markdown("  ", &note.text)).end();
    }
    text.append(record.plan.as_ref().map(tasks).unwrap_or_default());
    if !record.shards.is_empty() {
        let ticked = record.shards.iter().filter(|shard| shard.is_ticked).count();
        label(&mut text, "Shards", format!("{ticked} of {} ticked off", record.shards.len()));
    }
    text.append(decisions(record)).append(put_back(record));
    if let Some(rounds) = &record.iteration {
        let kept = rounds.rounds.iter().filter(|round| round.is_kept).count();
        let all = count(rounds.rounds.len(), "round");
        label(&mut text, "Iteration", format!("{}; {all}, {kept} kept", brief(&rounds.metric)));
        text.block("  ", Tone::Plain, &iteration::plot(rounds));
    }
    text.append(record.result.as_ref().map(result).unwrap_or_default());
    let copy = record.copy_to.as_ref().map(|to| format!(", with copies in {to}"));
    // Without that step the record has no files.
    if run.steps.iter().any(|step| step.title == "record.open") {
        let folder = record.folder.display();
        label(&mut text, "Files", format!("{folder}{}", copy.unwrap_or_default()));
    }
    let has_findings = record.reviews.iter().any(|review| !review.findings.is_empty());
    if has_findings && run.status.has_ended() {
        text.append(commands([(
            format!("findings {}", run.id),
            "see each finding, and who decided it",
        )]));
    }
    text
}

fn label(text: &mut Text, name: &str, words: String) {
    text.put(Tone::Strong, format!("{name}: ")).put(Tone::Plain, words).end();
}

fn tasks(plan: &TaskPlan) -> Text {
    let done = plan.tasks.iter().filter(|task| task.status == PlanTaskStatus::Done).count();
    let rows = plan.tasks.iter().map(|task| {
        let (tone, mark) = mark(match task.status {
            PlanTaskStatus::Pending => StepStatus::Pending,
            PlanTaskStatus::Running => StepStatus::Running,
            PlanTaskStatus::Done => StepStatus::Done,
            PlanTaskStatus::Failed => StepStatus::Failed,
        });
        vec![(tone, format!("{mark} {}", brief(&task.id))), (Tone::Plain, brief(&task.title))]
    });
    let mut text = Text::default();
    label(&mut text, "Tasks", format!("{done} of {} done", plan.tasks.len()));
    text.table("  ", &rows.collect::<Vec<_>>());
    text
}

fn decisions(record: &RunRecord) -> Text {
    let parts = [
        (!record.reviews.is_empty()).then(|| panel::counts(&record.reviews)),
        (!record.questions.is_empty())
            .then(|| count(record.questions.len(), "question") + " answered"),
        (!record.fallbacks.is_empty()).then(|| count(record.fallbacks.len(), "wrong assumption")),
    ];
    let (parts, mut text) = (parts.into_iter().flatten().collect::<Vec<_>>(), Text::default());
    if !parts.is_empty() {
        label(&mut text, "Decisions", parts.join("; "));
    }
    text
}

fn put_back(record: &RunRecord) -> Text {
    let all: Vec<_> =
        record.proofs.iter().filter(|proof| proof.kind == ProofKind::PutBack).collect();
    let (earlier, mut text) = (all.len().saturating_sub(LISTED), Text::default());
    if !all.is_empty() {
        let rest = if earlier > 0 { "; progress.md has them all" } else { "" };
        label(&mut text, "Put back", format!("{}{rest}", count(all.len(), "time")));
    }
    for proof in &all[earlier..] {
        let task = proof.task.as_ref().map(|task| format!("{task}: ")).unwrap_or_default();
        text.block("  ", Tone::Warn, &format!("{task}{}", proof.text));
    }
    text
}

/// Each criterion has its evidence on a line of its own, so that neither is cut short.
fn result(result: &GoalResult) -> Text {
    let mut text = Text::default();
    text.put(Tone::Strong, "Result: ");
    let Some(status) = result.status else {
        text.put(Tone::Dim, "not yet verified").end();
        return text;
    };
    let tone = match status {
        GoalStatus::Done => Tone::Good,
        GoalStatus::Partial => Tone::Warn,
        GoalStatus::Blocked => Tone::Bad,
    };
    text.put(tone, status.as_str().to_uppercase()).end();
    let width = result.rows.iter().map(|row| row.status.as_str().len()).max().unwrap_or(0);
    for row in &result.rows {
        let (tone, mark) = mark(match row.status {
            CriterionStatus::Pass => StepStatus::Done,
            CriterionStatus::Fail | CriterionStatus::Blocked => StepStatus::Failed,
            CriterionStatus::NeedsReview => StepStatus::Waiting,
        });
        text.put(tone, format!("  {mark} {:width$}  ", row.status));
        text.put(Tone::Plain, format!("{} {}", row.id, row.text).trim()).end();
        let command =
            row.command.iter().filter(|it| **it != row.text).map(|it| format!("`{}`", it.trim()));
        let evidence: Vec<_> =
            command.chain([row.evidence.clone()]).filter(|it| !it.is_empty()).collect();
        text.block(&" ".repeat(width + 6), Tone::Dim, &evidence.join(": "));
    }
    for reason in &result.remains {
        text.put(Tone::Warn, "  Remains: ").put(Tone::Plain, reason).end();
    }
    text
}
