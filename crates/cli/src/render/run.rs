//! A run as a whole.

use flowsmith_protocol::{
    Landing, RunAction, RunStatus, RunView, StepKind, StepView, Timestamp, WorkState,
};

use super::{
    brief, commands, count, duration, gate, outline, problem, progress, race, record, review,
    stage, warning, work,
};
use crate::ui::{Text, Tone};

pub fn status_tone(status: RunStatus) -> Tone {
    match status {
        RunStatus::Running => Tone::Plain,
        RunStatus::Waiting => Tone::Warn,
        RunStatus::Done => Tone::Good,
        RunStatus::Failed | RunStatus::Aborted => Tone::Bad,
    }
}

pub fn headline(run: &RunView) -> Text {
    let mut text = Text::default();
    text.put(Tone::Strong, format!("Run {}: ", run.id)).put(status_tone(run.status), run.status);
    if let Some(standing) = race::undecided(run) {
        text.put(Tone::Plain, format!(", {standing}"));
    } else if work::has_any(run) {
        text.put(Tone::Plain, ", work ")
            .put(work::verification_tone(run.verification), run.verification);
    }
    if run.work != WorkState::Open {
        text.put(Tone::Plain, format!(" and {}", run.work));
    }
    super::confinement(&mut text, run.confinement);
    text.end();
    text
}

/// For someone who has followed the steps: where the work stands, and what to do next.
pub fn outcome(run: &RunView) -> Text {
    let mut text = race::table(run);
    text.append(work::projects(run)).append(papers(run));
    text.append(standing(run)).append(next(run));
    text
}

/// For someone who has just read a stage's reply, which its gate would repeat.
pub fn after_a_reply(run: &RunView) -> Text {
    let mut run = run.clone();
    run.gates.iter_mut().filter_map(|gate| gate.handover.as_mut()).for_each(|it| it.note.clear());
    next(&run)
}

/// The headline, and the ribbon under it.
fn standing(run: &RunView) -> Text {
    let mut text = headline(run);
    text.append(stage::present(run).map(stage::ribbon).unwrap_or_default());
    text
}

fn papers(run: &RunView) -> Text {
    let mut text = stage::documents(run, None);
    text.append(run.review.as_ref().map(review::summary).unwrap_or_default());
    text.append(record::summary(run));
    text
}

/// Everything.
pub fn report(run: &RunView, now: Timestamp) -> Text {
    let mut text = standing(run);
    let elapsed = duration(run.ended_at.unwrap_or(now).saturating_sub(run.started_at));
    let facts = [
        ("Task", Some(brief(&run.task)).filter(|task| !task.is_empty())),
        ("Workflow", Some(run.workflow.clone())),
        ("Auto", run.auto.then(|| "goes on by itself between gates".into())),
        ("Landing", (run.landing != Landing::Merge).then(|| run.landing.to_string())),
        ("Chat", run.chat.map(String::from)),
        ("Time", Some(elapsed)),
        ("Used", (run.turns > 0).then(|| usage(run))),
        ("Ports", run.ports.map(|(first, last)| format!("{first}-{last}"))),
        ("Now", run.activity.clone()),
    ];
    let row = |(name, value): (&str, Option<String>)| {
        Some(vec![(Tone::Dim, name.into()), (Tone::Plain, value?)])
    };
    text.table("  ", &facts.into_iter().filter_map(row).collect::<Vec<_>>()).end();
    let rows = if run.stages.is_empty() {
        outline::listed(run).iter().map(|step| step_row(step, now)).collect()
    } else {
        stage::rows(run, now)
    };
    text.table("  ", &rows).end().append(super::lanes(&run.delegates));
    text.append(race::table(run)).append(work::projects(run)).append(papers(run));
    for message in &run.warnings {
        text.append(warning(message));
    }
    text.append(trouble(run, Shown::Evidence)).append(next(run));
    text
}

/// How much of its commands' output a person has just been shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Nothing,
    /// That of the failed checks.
    Evidence,
    /// That of every step.
    Logs,
}

/// Why the run failed, or what holds it up. Output that it quotes is left out if that has been shown.
pub fn trouble(run: &RunView, shown: Shown) -> Text {
    let Some(error) = &run.error else { return Text::default() };
    let (cause, quote) = error.split_once('\n').unwrap_or((error, ""));
    let last = quote.lines().last().unwrap_or_default();
    let mut outputs =
        run.projects.iter().flat_map(|it| &it.evidence).filter_map(|it| it.output.as_ref());
    let is_evidence = outputs.any(|it| it.trim_end().ends_with(last));
    let is_logged = run.steps.iter().any(|step| {
        matches!(step.kind, StepKind::Run | StepKind::Check)
            && step.log.is_some()
            && step.error.as_ref().is_some_and(|it| error.ends_with(it))
    });
    let is_repeated = match shown {
        Shown::Nothing => false,
        Shown::Evidence => is_evidence,
        Shown::Logs => is_evidence || is_logged,
    };
    problem(if is_repeated { cause } else { error }, run.hint.as_deref())
}

/// The open gates with their commands, or else the commands that fit the run's state.
pub fn next(run: &RunView) -> Text {
    let mut text = Text::default();
    for open in &run.gates {
        let is_own = !run.children.iter().any(|child| open.run == Some(*child));
        text.end().append(gate::with_commands(open, is_own.then_some(run)));
    }
    let can = |action| run.status.has_ended() && run.actions.contains(&action);
    let undo = match run.work {
        WorkState::Merged => "take the merge back",
        WorkState::Open | WorkState::Discarded | WorkState::Cleaned => "bring the work back",
    };
    let offers = [
        (run.status == RunStatus::Running, "wait", "follow it"),
        (
            run.status == RunStatus::Running && !run.stages.is_empty(),
            "pause",
            "start no other step",
        ),
        (run.status == RunStatus::Running, "abort", "stop it and keep the branch"),
        (run.status == RunStatus::Failed, "logs", "see what happened"),
        (can(RunAction::Resume), "resume", "go on from where it stopped"),
        (can(RunAction::Discard) && run.work == WorkState::Open, "discard", "drop the work"),
        (can(RunAction::Undo), "undo", undo),
    ];
    let offers = offers.into_iter().filter(|offer| offer.0);
    let offers = offers.map(|(_, word, does)| (format!("{word} {}", run.id), does));
    let is_undone =
        can(RunAction::Rewind) && run.projects.iter().any(|project| project.undone.is_some());
    let again = is_undone.then(|| (format!("rewind {} STEP", run.id), "run it again from a step"));
    text.append(commands(again.into_iter().chain(offers)));
    text
}

fn usage(run: &RunView) -> String {
    let parts = [count(run.turns as usize, "turn"), super::usage(run.usage)];
    parts.join(", ").trim_end_matches(", ").into()
}

pub fn step_row(step: &StepView, now: Timestamp) -> Vec<(Tone, String)> {
    let (tone, mark) = progress::mark(step.status);
    let name = outline::name(step);
    let note = step.error.as_ref().or(step.activity.as_ref());
    vec![
        (tone, format!("{}{mark} {name}", "  ".repeat(step.depth))),
        (tone, step.status.to_string()),
        (Tone::Plain, brief(&step.title)),
        (Tone::Dim, progress::effort(step, now)),
        (tone, note.map(|note| brief(note)).unwrap_or_default()),
    ]
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use flowsmith_protocol::Verification;

    use super::*;
    use crate::render::samples;

    #[test]
    fn a_waiting_run_shows_its_evidence_and_the_commands_that_answer() {
        expect![[r#"
            Run r3: waiting, work failed
              Task      add paging
              Workflow  default
              Time      1m 10s
              Used      2 turns, 1200 tokens in, 300 out, $0.25

              ✓ build         done
                ✓ code [api]  done     claude      1m 2s, attempt 2
                ✗ test [api]  failed   cargo test  1.5s, attempt 2   exit code 101
              ? review        waiting
              · land          pending  git.merge

            api: flowsmith/r3 from main, in /w/api
              4 files changed, +12 -10
                R  old.rs -> new^J^[[2J.rs  +12 -1
                A  logo.png                 binary
                D  tests/old.rs             +0 -9
                and 1 more
              ! 1 existing test file edited or deleted
                D  tests/old.rs  +0 -9
              Left out of the merge
                out.log
              ✓ cargo fmt --check  passed  0.2s
              ✗ cargo test  failed  1.5s  exit code 101
                │ page_one failed
                The base fails this check too.
            Warning: .env is missing

            Gate g4 (approval at review): Merge this work?
              flowsmith diff r3                 # see the changes
              flowsmith approve g4 --anyway     # approve although a check fails
              flowsmith send-back g4 -m "TEXT"  # send back
        "#]]
        .assert_eq(&report(&samples::run(), 70_000).render(false));
    }

    #[test]
    fn a_pull_request_shows_its_address() {
        let mut run = samples::run();
        run.projects[0].pull_request = Some("https://example.com/pull/7".into());
        let shown = outcome(&run).render(false);
        assert!(shown.starts_with("api: pull request into main at https://example.com/pull/7\n"));
    }

    #[test]
    fn merged_work_keeps_its_label() {
        let mut run = RunView {
            status: RunStatus::Done,
            verification: Verification::Unverified,
            work: WorkState::Merged,
            gates: vec![],
            actions: vec![RunAction::Undo],
            ..samples::run()
        };
        let project = &mut run.projects[0];
        (project.changes, project.evidence) = (None, vec![]);
        project.landed = Some("0123456789abcdef".into());
        expect![[r#"
            api: merged into main as 0123456789ab
            Run r3: done, work unverified and merged
              flowsmith undo r3  # take the merge back
        "#]]
        .assert_eq(&outcome(&run).render(false));
    }
}
