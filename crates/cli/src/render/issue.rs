//! An epic and its stories.

use flowsmith_protocol::{
    RunId, RunStatus, RunSummary, StepStatus, WorkState,
    method::{IssueView, Story},
};

use super::{brief, progress::mark, warning};
use crate::{
    target::aimed,
    ui::{Text, Tone},
};

/// Newest first.
pub fn runs_of(epic: &IssueView, number: u64) -> impl Iterator<Item = &RunSummary> {
    let name = format!("#{number}");
    epic.runs.iter().filter(move |it| it.task.split(' ').next() == Some(&name))
}

pub fn heading(issue: &IssueView) -> Text {
    let mut text = Text::default();
    text.put(Tone::Strong, format!("#{} {}", issue.number, brief(&issue.title))).end();
    text
}

pub fn stories(epic: &IssueView) -> Text {
    let row = |story: &Story| {
        let (status, words) = standing(epic, story);
        let (tone, mark) = mark(status);
        let name = format!("{mark} #{}", story.number);
        vec![(tone, name), (Tone::Plain, brief(&story.title)), (tone, words)]
    };
    let mut text = heading(epic);
    text.table("  ", &epic.stories.iter().map(row).collect::<Vec<_>>());
    for reason in &epic.left_out {
        text.append(warning(&format!("{reason}, and is left out.")));
    }
    if let Some(run) = runs_of(epic, epic.number).next() {
        text.put(Tone::Dim, format!("Its last run: {}, {}", run.id, run.status)).end();
    }
    text
}

fn standing(epic: &IssueView, story: &Story) -> (StepStatus, String) {
    let run = runs_of(epic, story.number).find(|it| it.workflow == "issue");
    match run.filter(|it| it.work == WorkState::Open) {
        _ if story.is_closed => (StepStatus::Done, "closed".into()),
        _ if story.is_landed => (StepStatus::Done, format!("on {}", epic.branch)),
        _ if story.is_ticked => (StepStatus::Done, "ticked".into()),
        None => (StepStatus::Pending, "to do".into()),
        Some(run) => match run.status {
            RunStatus::Running => (StepStatus::Running, format!("running in {}", run.id)),
            RunStatus::Waiting => (StepStatus::Waiting, format!("waiting in {}", run.id)),
            RunStatus::Done => (StepStatus::Waiting, format!("proposed by {}, not merged", run.id)),
            status => (StepStatus::Failed, format!("{status} in {}", run.id)),
        },
    }
}

pub fn strategy(epic: &IssueView, merges: bool, is_admin: bool) -> Text {
    let words = match (merges, is_admin) {
        (false, _) => {
            format!("The stories land on {}, which becomes one pull request.", epic.branch)
        }
        (true, false) => "Each story's pull request is merged, if branch protection allows.".into(),
        (true, true) => "Each story's pull request is merged, even past branch protection.".into(),
    };
    let mut text = Text::default();
    text.put(Tone::Plain, words).end();
    text
}

pub fn reset(
    epic: &IssueView,
    (stopped, discarded, kept): (&[RunId], &[RunId], &[(RunId, String)]),
    is_dry: bool,
) -> Text {
    let [stop, discard] =
        if is_dry { ["Would stop", "Would discard"] } else { ["Stopped", "Discarded"] };
    let stopped = stopped.iter().map(|run| format!("{stop} {run}."));
    let discarded = discarded
        .iter()
        .map(|run| aimed(format!("{discard} {run}. `flowsmith undo {run}` brings it back.")));
    let kept = kept.iter().map(|(run, url)| {
        aimed(format!(
            "{run} stays for {url}. To begin again, close that and run `flowsmith discard {run}`."
        ))
    });
    let landed = epic.stories.iter().any(|it| it.is_landed && !it.is_closed).then(|| {
        format!(
            "{} keeps its stories. To do them again, delete it and clear their boxes.",
            epic.branch
        )
    });
    let mut text = Text::default();
    for line in stopped.chain(discarded).chain(kept).chain(landed) {
        text.put(Tone::Plain, line).end();
    }
    if text.is_empty() {
        text.put(Tone::Plain, format!("#{} has no unfinished work.", epic.number)).end();
    }
    text
}
