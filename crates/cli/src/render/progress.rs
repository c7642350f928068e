//! A run's progress: lines for what has happened, and rows for what is happening.

use std::collections::{HashMap, HashSet};

use flowsmith_protocol::{FailedAttempt, RunView, StepKind, StepStatus, StepView, Timestamp};

use super::{brief, duration, outline, stage, warning};
use crate::ui::{Text, Tone};

const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];

/// A step's status, attempts and activity.
type StepState = (StepStatus, u32, Option<String>);

/// A step's id and lane, and how many before it have both: called workflows may share an id.
type StepKey = (String, Option<String>, u32);

/// Says each thing once, however often a view repeats it.
#[derive(Default)]
pub struct Journal {
    steps: HashMap<StepKey, StepState>,
    /// The last failed attempt of each that was told.
    failures: HashMap<StepKey, u32>,
    activity: Option<String>,
    warnings: HashSet<String>,
    stage: Option<String>,
}

impl Journal {
    /// The lines for what is new in `run`. With `is_live`, what is still going on is left to [`rows`].
    pub fn news(&mut self, run: &RunView, is_live: bool, now: Timestamp) -> Text {
        let mut text = Text::default();
        if self.activity != run.activity {
            self.activity.clone_from(&run.activity);
            if let Some(activity) = run.activity.as_ref().filter(|_| !is_live) {
                text.put(Tone::Dim, activity).end();
            }
        }
        for message in
            run.warnings.iter().filter(|message| self.warnings.insert((*message).clone()))
        {
            text.append(warning(message));
        }
        // One view can hold both a failure and what it set going, and the failure came first.
        let mut starts = Text::default();
        let ribbon = stage::present(run).filter(|ribbon| {
            run.stages
                .iter()
                .any(|it| it.info.id == ribbon.stage && it.status == StepStatus::Running)
        });
        if let Some(ribbon) = ribbon.filter(|_| !is_live)
            && self.stage.replace(ribbon.stage.clone()) != self.stage
        {
            starts.append(stage::ribbon(ribbon));
        }
        let mut namesakes = HashMap::new();
        for step in &outline::followed(run) {
            let name = (step.id.clone(), step.lane.clone());
            let nth = *namesakes.entry(name.clone()).and_modify(|it| *it += 1).or_insert(0);
            let key = (name.0, name.1, nth);
            self.tell_failure(&mut text, step, key.clone());
            let text = if step.status == StepStatus::Running { &mut starts } else { &mut text };
            let activity = step.activity.clone().filter(|_| step.status == StepStatus::Running);
            let state = (step.status, step.attempts, activity);
            let before = self.steps.insert(key, state.clone());
            let is_told = match step.status {
                StepStatus::Pending | StepStatus::Stale | StepStatus::Waiting => false,
                StepStatus::Failed => true,
                StepStatus::Running => {
                    (!is_live || step.heading.is_some()) && step.kind != StepKind::Group
                }
                StepStatus::Done | StepStatus::Skipped => step.kind != StepKind::Group,
            };
            if is_told && before != Some(state) {
                let (tone, mark) = mark(step.status);
                heading(text, tone, mark, step);
                text.put(tone, format!("  {}", step.status));
                let effort = Some(effort(step, now)).filter(|_| step.status != StepStatus::Running);
                let note = step.error.as_deref().or(step.activity.as_deref()).map(brief);
                for words in effort.into_iter().chain(note).filter(|words| !words.is_empty()) {
                    text.put(Tone::Dim, format!("  {words}"));
                }
                text.end();
            }
        }
        text.append(starts);
        text
    }

    /// Tells of a failed attempt that the step has already left behind.
    fn tell_failure(&mut self, text: &mut Text, step: &StepView, key: StepKey) {
        let Some(FailedAttempt { attempt, error }) = &step.last_failure else { return };
        let told = self.failures.insert(key, *attempt);
        if told != Some(*attempt)
            && step.status != StepStatus::Failed
            && step.kind != StepKind::Group
        {
            let (tone, mark) = mark(StepStatus::Failed);
            heading(text, tone, mark, step);
            text.put(tone, "  failed")
                .put(Tone::Dim, format!("  attempt {attempt}  {}", brief(error)))
                .end();
        }
    }
}

pub fn working(steps: &[StepView]) -> impl Iterator<Item = &StepView> {
    steps.iter().filter(|step| step.status == StepStatus::Running && step.kind != StepKind::Group)
}

/// A row for each working step and lane. `latest` gives the last thing in a step's log.
pub fn rows<'a>(
    run: &RunView,
    now: Timestamp,
    latest: impl Fn(&StepView) -> Option<&'a str>,
) -> Text {
    let spinner = SPINNER[(now / 100 % 10) as usize];
    let mut text = stage::present(run).map(stage::ribbon).unwrap_or_default();
    if let Some(activity) = &run.activity {
        text.put(Tone::Command, spinner).put(Tone::Plain, format!(" {activity}")).end();
    }
    for step in working(&outline::followed(run)) {
        heading(&mut text, Tone::Command, spinner, step);
        text.put(Tone::Dim, format!("  {}", effort(step, now)));
        for words in step.activity.as_deref().into_iter().chain(latest(step)) {
            text.put(Tone::Dim, format!("  {words}"));
        }
        text.end();
    }
    text.append(super::lanes(&run.delegates));
    text
}

fn heading(text: &mut Text, tone: Tone, mark: char, step: &StepView) {
    text.put(tone, mark).put(Tone::Strong, format!(" {}", outline::name(step)));
    if !step.title.is_empty() {
        text.put(Tone::Plain, format!("  {}", brief(&step.title)));
    }
}

pub fn mark(status: StepStatus) -> (Tone, char) {
    match status {
        StepStatus::Pending | StepStatus::Stale => (Tone::Dim, '·'),
        StepStatus::Running => (Tone::Command, '>'),
        StepStatus::Waiting => (Tone::Warn, '?'),
        StepStatus::Done => (Tone::Good, '✓'),
        StepStatus::Failed => (Tone::Bad, '✗'),
        StepStatus::Skipped => (Tone::Dim, '-'),
    }
}

/// How long a step has taken, and which attempt this is.
pub fn effort(step: &StepView, now: Timestamp) -> String {
    let end = step.ended_at.or((step.status == StepStatus::Running).then_some(now));
    let time = step.started_at.zip(end).map(|(start, end)| duration(end.saturating_sub(start)));
    let attempt = (step.attempts > 1).then(|| format!("attempt {}", step.attempts));
    time.into_iter().chain(attempt).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::render::samples;

    #[test]
    fn each_change_is_told_once() {
        let (mut journal, mut run) = (Journal::default(), samples::run());
        expect![[r#"
            Warning: .env is missing
            ✓ code [api]  claude  done  1m 2s, attempt 2
            ✗ test [api]  cargo test  failed  1.5s, attempt 2  exit code 101
        "#]]
        .assert_eq(&journal.news(&run, false, 0).render(false));
        assert!(journal.news(&run, false, 0).is_empty());
        run.steps[2].attempts = 3;
        run.steps[4].status = StepStatus::Running;
        expect![[r#"
            ✗ test [api]  cargo test  failed  1.5s, attempt 3  exit code 101
            > land  git.merge  running
        "#]]
        .assert_eq(&journal.news(&run, false, 0).render(false));
    }

    #[test]
    fn a_working_lane_has_a_live_row_in_place_of_a_line() {
        let (mut journal, mut run) = (Journal::default(), samples::run());
        journal.news(&run, true, 0);
        (run.steps[1].status, run.steps[1].ended_at) = (StepStatus::Running, None);
        assert!(journal.news(&run, true, 0).is_empty());
        expect![[r#"
            ⠋ code [api]  claude  12s, attempt 2  Edit a.rs
        "#]]
        .assert_eq(&rows(&run, 13_000, |_| Some("Edit a.rs")).render(false));
    }
}
