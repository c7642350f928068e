//! `run.start` and `run.clean`: another run as one step. It gets no more than its parent has, and stops with it.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use flowsmith_actions::Done;
use flowsmith_engine::{Action, run::Input};
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    Confinement, Dirty, GateId, Landing, RunId, RunStatus, RunView,
    method::{Control, RunBudget, RunEnsure, RunRequest},
    rpc::Error,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Job;
use crate::daemon::{Core, Daemon, standpoint};

const MAX_DEPTH: usize = 4;

#[derive(Deserialize)]
pub(super) struct Start {
    workflow: String,
    #[serde(default)]
    task: String,
    #[serde(default)]
    args: BTreeMap<String, Value>,
    base: Option<String>,
    landing: Option<Landing>,
    again: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Clean {
    run: RunId,
}

fn key(parent: RunId) -> String {
    format!("children/v1/{parent}")
}

impl Core {
    /// The runs that its steps have started or taken up.
    fn children(&self, parent: RunId) -> Result<Vec<RunId>> {
        let stored = self.ledger.fact(&key(parent))?;
        stored.map_or(Ok(Vec::new()), |it| serde_json::from_str(&it).explained())
    }

    /// Those that a run under way waits for.
    fn awaited_by(&self, parent: RunId) -> Result<Vec<RunId>> {
        let going = |id: &RunId| self.runs.get(id).filter(|it| !it.run.status().has_ended());
        if !going(&parent).is_some_and(|it| it.run.spec.plan.uses(Action::RunStart)) {
            return Ok(Vec::new());
        }
        Ok(self.children(parent)?.into_iter().filter(|id| going(id).is_some()).collect())
    }

    /// The run, and those that wait for it, directly or not.
    fn waiting_for(&self, id: RunId) -> Result<Vec<RunId>> {
        let (mut line, mut next) = (vec![id], 0);
        while let Some(&child) = line.get(next) {
            for &other in self.runs.keys() {
                if !line.contains(&other) && self.awaited_by(other)?.contains(&child) {
                    line.push(other);
                }
            }
            next += 1;
        }
        Ok(line)
    }

    /// Whoever follows a run sees where its children are, and is asked their gates.
    pub(crate) fn add_children(&mut self, view: &mut RunView) -> Result<()> {
        if !self.run(view.id)?.run.spec.plan.uses(Action::RunStart) {
            return Ok(());
        }
        view.children = self.children(view.id)?;
        let mut places = Vec::new();
        for id in self.awaited_by(view.id)? {
            let (summary, child) = (self.run(id)?.run.summary(), self.run_view(id)?);
            let step = child.steps.iter().find(|it| Some(&it.id) == summary.step.as_ref());
            let place = step.map(|it| it.heading.as_ref().unwrap_or(&it.id));
            let place = place.or(child.activity.as_ref()).map_or("running", |it| it);
            places.push(format!("{id} ({}): {place}", summary.task));
            view.gates.extend(child.gates);
        }
        if !places.is_empty() {
            view.activity = Some(places.join("; "));
            view.status = if view.gates.is_empty() { view.status } else { RunStatus::Waiting };
        }
        Ok(())
    }
}

/// Aborts the child if the step is cancelled. A daemon that stops leaves both to go on at its next start.
struct Leash<'a>(&'a Job, RunId);

impl Drop for Leash<'_> {
    fn drop(&mut self) {
        let Self(job, child) = *self;
        if job.cancel.is_cancelled() && !job.daemon.stopping.is_cancelled() {
            job.daemon.abort_when_it_can(child);
        }
    }
}

impl Daemon {
    /// An abort is refused while a landing moves branches.
    fn abort_when_it_can(self: &Arc<Self>, id: RunId) {
        let mut core = self.core.lock();
        let is_refused =
            self.feed_run(&mut core, id, Input::Control(Control::Abort), None).is_err();
        if let Some(live) = core.runs.get(&id).filter(|it| is_refused && it.run.is_landing()) {
            let (daemon, mut changes) = (self.clone(), live.changed.subscribe());
            tokio::spawn(async move {
                if changes.changed().await.is_ok() {
                    daemon.abort_when_it_can(id);
                }
            });
        }
    }
}

impl Job {
    pub(super) async fn start_child(&self, repo: &Path, with: Start) -> Result<Done> {
        let (budget, started_at, line) = {
            let mut core = self.daemon.core.lock();
            let started_at = core.run(self.run)?.run.started_at;
            (self.budget_left(&mut core)?, started_at, core.waiting_for(self.run)?)
        };
        if line.len() > MAX_DEPTH {
            return Err(Error::refused(format!("runs start runs at most {MAX_DEPTH} deep")));
        }
        let typed = |value: Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let request = RunRequest {
            folder: repo.into(),
            workflow: Some(with.workflow),
            task: with.task,
            args: with.args.into_iter().map(|(name, value)| (name, typed(value))).collect(),
            base: with.base,
            landing: with.landing,
            agent: self.spec.agent.clone(),
            model: self.spec.model.clone(),
            effort: self.spec.effort.clone(),
            tier: self.spec.tier,
            continuity: self.spec.continuity.clone(),
            unattended: self.spec.unattended,
            budget: Some(budget),
            dirty: Some(Dirty::Omit),
            env: standpoint(repo, self.inherited.as_ref()).env,
            ..RunRequest::default()
        };
        if self.spec.plan.needs_sandbox
            && self.daemon.preview(request.clone()).await?.confinement == Confinement::Unconfined
        {
            return Err(Error::refused(
                "this run requires a sandbox, and that one would have none",
            )
            .hint("Give its steps a tier below `full-access`."));
        }
        let wanted = RunEnsure { again: with.again, afresh: false, request };
        let id = self.daemon.ensure(wanted, Some(started_at)).await?.run.id;
        if line.contains(&id) {
            return Err(Error::refused(format!("{id} would wait for itself"))
                .hint("Give the step another workflow or task."));
        }
        let _leash = Leash(self, id);
        let child = self.wait_for(id).await?;
        let project = child.projects.first();
        let pull_request = project.and_then(|it| it.pull_request.as_ref());
        let data = json!({
            "run": id, "pull_request": pull_request, "commit": project.map(|it| &it.landed),
        });
        let name = format!("{id} ({})", flowsmith_engine::headline(&child.task, 72));
        let failure = match (child.status, &child.error) {
            (RunStatus::Done, _) => None,
            (_, Some(error)) => {
                Some(format!("{name} failed: {error}\n`flowsmith logs {id}` has its output."))
            }
            (status, None) => Some(format!("{name} was {status}")),
        };
        let output = format!("{name}: {} {}", child.status, pull_request.map_or("", |it| it));
        Ok(Done { output: output.trim_end().into(), data, failure })
    }

    /// Turns and money count across the run and the children that have ended.
    fn budget_left(&self, core: &mut Core) -> Result<RunBudget> {
        let budget = self.spec.plan.budget;
        let (mut turns, mut usd) = (budget.turns, budget.usd);
        let limited =
            core.children(self.run)?.into_iter().filter(|_| turns.is_some() || usd.is_some());
        for id in limited.chain([self.run]).collect::<Vec<_>>() {
            let view = core.run_view(id)?;
            if id == self.run || view.status == RunStatus::Done {
                turns = turns.map(|left| left.saturating_sub(view.turns));
                usd = usd.map(|left| left - view.usage.usd.unwrap_or(0.0));
            }
        }
        if turns == Some(0) || usd.is_some_and(|left| left <= 0.0) {
            return Err(Error::refused("the budget is spent, so no further run starts")
                .hint("Start the workflow again for a new budget."));
        }
        Ok(RunBudget { turns, minutes: budget.minutes, usd })
    }

    async fn wait_for(&self, id: RunId) -> Result<RunView> {
        let mut changes = {
            let mut core = self.daemon.core.lock();
            let mut children = core.children(self.run)?;
            if !children.contains(&id) {
                children.push(id);
                core.ledger.set_facts(vec![(key(self.run), Some(json!(children).to_string()))])?;
            }
            core.run(id)?.changed.subscribe()
        };
        let mut shown = None;
        loop {
            {
                let mut core = self.daemon.core.lock();
                let (step, child) = (core.run(id)?.run.summary().step, core.run_view(id)?);
                if child.status.has_ended() {
                    return Ok(child);
                }
                let gates: Vec<GateId> = child.gates.iter().map(|gate| gate.id).collect();
                let now = Some((step, gates));
                if std::mem::replace(&mut shown, now) != shown {
                    let parent = core.run(self.run)?;
                    parent.nudge(parent.stall().err());
                }
            }
            // The sender stays for as long as this receiver does.
            let _ = changes.changed().await;
        }
    }

    pub(super) async fn clean_child(&self, Clean { run }: Clean) -> Result<Done> {
        {
            let mut core = self.daemon.core.lock();
            if !core.children(self.run)?.contains(&run) {
                return Err(Error::refused(format!("{run} was not started by {}", self.run)));
            }
            if core.run(run)?.run.is_at_rest() {
                self.daemon.feed_run(&mut core, run, Input::Clean, None)?;
            }
        }
        self.daemon.until_at_rest(run).await?;
        Ok(Done::new(format!("Removed the worktrees of {run}"), Value::Null))
    }
}
