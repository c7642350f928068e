//! Which steps of a run are worth a line. A workflow that titles steps has many others that only keep its books.

use flowsmith_protocol::{RunView, StepKind, StepStatus, StepView};

use super::{brief, stage, step_name};

pub fn is_titled(steps: &[StepView]) -> bool {
    steps.iter().any(|step| step.heading.is_some())
}

pub fn name(step: &StepView) -> String {
    step_name(&step.heading.as_deref().map_or(step.id.clone(), brief), step.lane.as_deref())
}

/// The steps that `keeps` picks, each as deep as it is among those.
pub fn only(steps: &[StepView], keeps: impl Fn(&StepView) -> bool) -> Vec<StepView> {
    let (mut kept, mut around) = (Vec::new(), Vec::<usize>::new());
    for step in steps {
        around.retain(|depth| *depth < step.depth);
        if keeps(step) {
            kept.push(StepView { depth: around.len(), ..step.clone() });
            around.push(step.depth);
        }
    }
    kept
}

/// An agent, a command or a failure.
fn is_work(step: &StepView) -> bool {
    let has_run =
        !matches!(step.status, StepStatus::Pending | StepStatus::Skipped | StepStatus::Stale);
    match step.kind {
        StepKind::Agent | StepKind::Run | StepKind::Check | StepKind::Wait => has_run,
        StepKind::Action => {
            has_run && (step.log.is_some() || step.last_failure.is_some() || step.error.is_some())
        }
        StepKind::Gate => step.status == StepStatus::Waiting,
        StepKind::Call | StepKind::Group => false,
    }
}

/// For someone who follows the run. A titled group stands as a call does, whose start and end are told.
pub fn followed(run: &RunView) -> Vec<StepView> {
    if !is_titled(&run.steps) || !run.stages.is_empty() {
        return stage::steps(run);
    }
    let mut steps = only(&run.steps, |it| {
        is_work(it) || (it.heading.is_some() && it.status != StepStatus::Skipped)
    });
    for step in steps.iter_mut().filter(|it| matches!(it.kind, StepKind::Group | StepKind::Call)) {
        (step.kind, step.title) = (StepKind::Call, String::new());
    }
    steps
}

/// For `status`. A titled step keeps its id in sight, since `rewind` takes that.
pub fn listed(run: &RunView) -> Vec<StepView> {
    if !is_titled(&run.steps) {
        return run.steps.clone();
    }
    let is_shown = |step: &StepView| match step.status {
        StepStatus::Skipped => false,
        StepStatus::Pending if run.status.has_ended() => false,
        _ => step.heading.is_some() || is_work(step),
    };
    let mut steps = only(&run.steps, is_shown);
    for step in steps.iter_mut().filter(|step| step.heading.is_some()) {
        step.title = format!("({})", step.id);
    }
    steps
}
