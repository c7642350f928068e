//! One run for a piece of work: goes on with the run that it has, and starts one only if it has none.

use std::sync::Arc;

use flowsmith_engine::digest;
use flowsmith_failure::Result;
use flowsmith_protocol::{
    RunAction, RunId, RunStatus, RunSummary, RunView, StepStatus, Timestamp, WorkState,
    method::{Control, Ensured, EnsuredBy, RunControl, RunEnsure, RunRequest, RunStart},
    rpc::Error,
};

use crate::daemon::Daemon;

impl Daemon {
    /// A run that was done after `since` has just done this work, and is given as it is unless it can go back to `again`.
    pub(crate) async fn ensure(
        self: &Arc<Self>,
        RunEnsure { again, afresh, request }: RunEnsure,
        since: Option<Timestamp>,
    ) -> Result<Ensured> {
        let plan = self.preview(request.clone()).await?;
        let repos: Vec<_> = plan.projects.iter().map(|it| it.repo.clone()).collect();
        let runs = self.core.lock().ledger.runs(None)?;
        let task = flowsmith_engine::headline(&plan.task, 200);
        let is_like = |it: &&RunSummary| {
            (&it.workflow, &it.task, &it.repos) == (&plan.workflow, &task, &repos)
        };
        let mut views = runs.iter().filter(is_like).map(|it| self.core.lock().run_view(it.id));
        let earlier = views.find(|it| !it.as_ref().is_ok_and(|it| it.task != plan.task));
        let way = earlier.transpose()?.and_then(|run| {
            let is_recent = since.is_some_and(|since| run.ended_at >= Some(since));
            Some((way_on(&run, again.as_deref(), afresh, is_recent)?, run))
        });
        let Some((action, run)) = way else {
            // Two callers that both found none send the same command, and get the same run.
            let newest = runs.first().map(|it| it.id);
            let command = digest([format!("{newest:?} {repos:?}"), plan.workflow, plan.task]);
            let run = self.start(RunStart { command, request }).await?;
            return Ok(Ensured { how: EnsuredBy::Started, run });
        };
        self.require_alike(run.id, &request)?;
        let (how, action) = match action {
            None => {
                self.core.lock().run(run.id)?.lend(request.env);
                return Ok(Ensured { how: EnsuredBy::Found, run });
            }
            Some(Control::Resume) => (EnsuredBy::Resumed, Control::Resume),
            Some(action) => (EnsuredBy::Rewound, action),
        };
        let command = format!("again/{}/{}", run.id, run.seq);
        let run = self.control(RunControl { command, run: run.id, action, env: request.env });
        Ok(Ensured { how, run: run.await? })
    }

    /// A run keeps what it was started with, which must not be more than is asked for now.
    fn require_alike(&self, id: RunId, request: &RunRequest) -> Result<()> {
        let mut core = self.core.lock();
        let run = &core.run(id)?.run;
        let (tier, base) = (run.spec.tier.unwrap_or_default(), &run.projects[0].spec.base);
        let difference = match (request.tier, &request.base, base) {
            (Some(asked), ..) if tier > asked => format!("has the tier {tier}, not {asked}"),
            (None, ..) if tier > Default::default() => format!("has the tier {tier}"),
            (_, Some(asked), Some(base)) if base != asked => {
                format!("builds on {base}, not {asked}")
            }
            _ => return Ok(()),
        };
        Err(Error::refused(format!("{id} already has this task, and {difference}")).hint(format!(
            "Ask for the same, or drop it with `flowsmith discard {id}` to begin again."
        )))
    }
}

/// What sets the run going, if it needs anything. `None` if it cannot serve.
fn way_on(
    run: &RunView,
    again: Option<&str>,
    afresh: bool,
    is_recent: bool,
) -> Option<Option<Control>> {
    if !run.status.has_ended() {
        return Some(None);
    }
    let has_reached = |step: &&str| {
        let is_begun = |status| matches!(status, StepStatus::Done | StepStatus::Failed);
        run.steps.iter().any(|it| it.id == *step && is_begun(it.status))
    };
    let (needed, action) = match again.filter(has_reached) {
        Some(step) => (RunAction::Rewind, Control::Rewind { step: step.into(), message: None }),
        None => (RunAction::Resume, Control::Resume),
    };
    if !afresh && run.actions.contains(&needed) {
        return Some(Some(action));
    }
    (run.status == RunStatus::Done && is_recent && run.work != WorkState::Discarded).then_some(None)
}
