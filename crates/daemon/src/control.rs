//! What a person's commands do to runs that exist: look, answer, control, clean up and relink.

use std::sync::Arc;

use flowsmith_archive::size_of;
use flowsmith_engine::{
    run::{Input, Observation, Place},
    session,
};
use flowsmith_failure::{Explained, Result, blocking, require_folder};
use flowsmith_host::now;
use flowsmith_protocol::{
    Answer, GateKind, GateView, Isolation, RunId, RunSummary, RunView, SessionId, WorkState,
    method::{
        Answered, Cleaned, Control, GateAnswer, ProjectRelink, Relinked, RunClean, RunControl,
    },
    rpc::Error,
};
use parking_lot::MutexGuard;
use tokio_util::sync::CancellationToken;

use crate::{
    daemon::{Core, Daemon, inherit},
    effects::Job,
    sessions::SessionSummary,
    trust,
};

impl Daemon {
    /// The run, for reading outside any effect.
    pub(crate) fn inspect(self: &Arc<Self>, id: RunId) -> Result<Job> {
        Ok(Job::new(self, self.core.lock().run(id)?, 0, CancellationToken::new()))
    }

    async fn look(self: &Arc<Self>, id: RunId) -> Result<Vec<Observation>> {
        let (job, mut seen) = (self.inspect(id)?, Vec::new());
        let of = |project, tree| Observation { project, tree, changes: None, conflicts: None };
        for project in job.visible(Place::Root) {
            seen.push(of(project, job.snapshot(project).await?.tree));
        }
        // A task's own worktree may be on its way out.
        for fork in job.forks() {
            seen.extend(job.snapshot(fork).await.map(|it| of(fork, it.tree)));
        }
        Ok(seen)
    }

    /// Tells the run of its trees, unless its own steps are changing them.
    async fn look_if_idle(self: &Arc<Self>, id: RunId) -> Result<()> {
        let (seq, is_working) = {
            let mut core = self.core.lock();
            let run = &core.run(id)?.run;
            (
                run.seq,
                run.effects().any(|(_, effect)| {
                    !matches!(effect, flowsmith_engine::run::Effect::Sleep { .. })
                }),
            )
        };
        let seen = if is_working { Vec::new() } else { self.look(id).await? };
        let mut core = self.core.lock();
        if core.run(id)?.run.seq == seq {
            self.feed_run(&mut core, id, Input::Observed(seen), None)?;
        }
        Ok(())
    }

    /// What changed while a run with a record stood still is the person's work, which its laws must not put back.
    async fn note_own_edits(self: &Arc<Self>, id: RunId) -> Result<()> {
        if self.core.lock().run(id)?.run.record().is_some() {
            // A folder that is gone must not keep anyone from answering `abort`. The next step reports it.
            let _ = self.look_if_idle(id).await;
        }
        Ok(())
    }

    /// The run's view, after a look at its trees.
    pub(crate) async fn fresh_view(self: &Arc<Self>, id: RunId) -> Result<RunView> {
        let noted = self.look_if_idle(id).await;
        let mut core = self.core.lock();
        let noted = noted.and_then(|()| self.take_edits(&mut core, id));
        let mut view = core.run_view(id)?;
        if let Err(error) = noted {
            let hint = error.data.hint.as_deref().unwrap_or_default();
            view.warnings.push(
                format!("This is the work as it was last seen: {error}. {hint}").trim_end().into(),
            );
        }
        Ok(view)
    }

    /// The work of a run that waits can have been edited since it was last seen.
    pub(crate) async fn list_runs(
        self: &Arc<Self>,
        limit: Option<usize>,
    ) -> Result<Vec<RunSummary>> {
        let mut runs = self.core.lock().ledger.runs(limit)?;
        for run in runs.iter_mut().filter(|run| !run.status.has_ended()) {
            let view = self.fresh_view(run.id).await?;
            (run.status, run.verification) = (view.status, view.verification);
        }
        Ok(runs)
    }

    pub(crate) fn open_gates(&self) -> Result<Vec<GateView>> {
        let mut core = self.core.lock();
        let chats = core.sessions.values().filter(|live| live.session.run.is_none());
        let mut gates: Vec<_> = chats.flat_map(|live| live.session.gates()).collect();
        for id in core.runs.keys().copied().collect::<Vec<_>>() {
            gates.extend(core.run_view(id)?.gates);
        }
        gates.sort_by_key(|gate| gate.id);
        // A parent shows its children's.
        gates.dedup_by_key(|gate| gate.id);
        Ok(gates)
    }

    pub(crate) async fn answer(
        self: &Arc<Self>,
        GateAnswer { command, gate, answer, env }: GateAnswer,
    ) -> Result<Answered> {
        let owner = self.core.lock().ledger.owner_of(gate)?;
        let Ok(run) = owner.parse::<RunId>() else {
            let id: SessionId =
                owner.parse().map_err(|_| Error::failed(format!("{gate} has no owner")))?;
            let mut core = self.core.lock();
            if core.ledger.receipt(&command)?.is_none() {
                core.require_the_proposed_run(id, gate, &answer)?;
                self.feed_session(
                    &mut core,
                    id,
                    session::Input::Answer(gate, answer),
                    Some(&command),
                )?;
            }
            return Ok(Answered { gate, run: core.session(id)?.session.run, session: Some(id) });
        };
        self.core.lock().run(run)?.lend(env);
        let is_approval = |view: &GateView| {
            view.id == gate && matches!(view.kind, GateKind::Approval | GateKind::Stage)
        };
        let approves = matches!(answer, Answer::Approve { .. } | Answer::Next { .. })
            && self.core.lock().run_view(run)?.gates.iter().any(is_approval);
        if !approves {
            self.note_own_edits(run).await?;
        }
        let seen = if approves { self.look(run).await? } else { Vec::new() };
        let mut core = self.core.lock();
        if core.ledger.receipt(&command)?.is_none() {
            self.feed_run(&mut core, run, Input::Observed(seen), None)?;
            self.take_edits(&mut core, run)?;
            self.feed_run(&mut core, run, Input::Answer(gate, answer), Some(&command))?;
        }
        Ok(Answered { gate, run: Some(run), session: None })
    }

    pub(crate) async fn control(
        self: &Arc<Self>,
        RunControl { command, run, action, env }: RunControl,
    ) -> Result<RunView> {
        let is_undo = action == Control::Undo;
        let goes_on = !matches!(action, Control::Abort | Control::Discard | Control::Undo);
        let starts_afresh = matches!(action, Control::Resume | Control::Rewind { .. });
        if goes_on {
            // A stage that runs again writes over its document, and over a late edit with it.
            self.restore_documents(run)?;
        }
        if starts_afresh {
            self.note_own_edits(run).await?;
        }
        if is_undo && self.core.lock().ledger.receipt(&command)?.is_none() {
            self.inspect(run)?.require_a_clear_way_back().await?;
        }
        {
            let mut core = match action {
                Control::Discard => self.lock_once_wound_down(run).await?,
                _ => self.core.lock(),
            };
            if core.ledger.receipt(&command)?.is_none() {
                let live = core.run(run)?;
                live.env.take_if(|_| starts_afresh && env.is_some());
                live.lend(env);
                if goes_on {
                    self.take_edits(&mut core, run)?;
                }
                self.feed_run(&mut core, run, Input::Control(action), Some(&command))?;
            }
        }
        if !goes_on && let Err(error) = self.until_at_rest(run).await {
            let projects = self.core.lock().run_view(run)?.projects;
            let undone = projects.iter().filter(|_| is_undo).filter_map(|it| {
                Some(format!(" In {}, the merge is taken back: {}.", it.name, it.undone.as_ref()?))
            });
            let undone: String = undone.collect();
            let hint = format!(
                "{}{undone} Undo again for the rest.",
                error.data.hint.as_deref().unwrap_or_default()
            );
            return Err(if undone.is_empty() { error } else { error.hint(hint.trim()) });
        }
        self.core.lock().run_view(run)
    }

    /// A run that its parent's abort has just reached allows no action for a moment.
    async fn lock_once_wound_down(&self, id: RunId) -> Result<MutexGuard<'_, Core>> {
        {
            let mut core = self.core.lock();
            if !core.run(id)?.run.is_winding_down() {
                return Ok(core);
            }
        }
        // What went wrong on the way is no fault of the action that follows.
        let _ = self.until_at_rest(id).await;
        Ok(self.core.lock())
    }

    pub(crate) async fn until_at_rest(&self, id: RunId) -> Result<()> {
        let mut changes = self.core.lock().run(id)?.changed.subscribe();
        let (dying, trouble) = loop {
            {
                let mut core = self.core.lock();
                let live = core.run(id)?;
                live.stall()?;
                // With a gate open, someone has set it going again.
                if live.run.is_at_rest() || live.run.open_gates().next().is_some() {
                    break (live.dying().collect::<Vec<_>>(), live.run.trouble.clone());
                }
            }
            // The sender stays for as long as this receiver does.
            let _ = changes.changed().await;
        };
        for task in dying {
            task.cancelled().await;
        }
        trouble.map_or(Ok(()), Err)
    }

    pub(crate) async fn clean(
        self: &Arc<Self>,
        RunClean { older_than_ms, logs, dry_run }: RunClean,
    ) -> Result<Vec<Cleaned>> {
        let runs = self.core.lock().ledger.runs(None)?;
        let mut cleaned = Vec::new();
        for summary in runs.iter().rev() {
            let is_due =
                summary.ended_at.is_some_and(|end| now().saturating_sub(end) >= older_than_ms);
            if !is_due {
                continue;
            }
            let run = summary.id;
            let has_worktrees = summary.isolation != Isolation::None
                && matches!(summary.work, WorkState::Open | WorkState::Merged);
            let view = has_worktrees.then(|| self.core.lock().run_view(run)).transpose()?;
            let worktrees = view.into_iter().flat_map(|it| it.worktrees);
            let paths: Vec<_> = worktrees.filter(|it| it.present).map(|it| it.path).collect();
            let measured = paths.clone();
            let bytes = blocking(move || Ok(measured.iter().map(|it| size_of(it)).sum())).await?;
            let remove = async {
                self.feed_run(&mut self.core.lock(), run, Input::Clean, None)?;
                self.until_at_rest(run).await
            };
            let removes = !dry_run && !paths.is_empty();
            let kept = if removes { remove.await.err().map(|error| error.message) } else { None };
            let log_bytes = if logs == Some(true) { self.clean_logs(run, dry_run)? } else { 0 };
            if !paths.is_empty() || log_bytes > 0 {
                cleaned.push(Cleaned { run, paths, kept, bytes, log_bytes });
            }
            self.core.lock().forget_idle();
        }
        Ok(cleaned)
    }

    pub(crate) async fn relink(
        self: &Arc<Self>,
        ProjectRelink { from, to, env }: ProjectRelink,
    ) -> Result<Relinked> {
        require_folder(&to)
            .map_err(|error| error.hint("Name the folder's old path, and then its new one."))?;
        let to = to.canonicalize().cannot("find", &to)?;
        let mut relinked =
            Relinked { runs: Vec::new(), sessions: Vec::new(), workspaces: Vec::new() };
        {
            let mut core = self.core.lock();
            for run in core.ledger.runs(None)?.into_iter().rev() {
                for repo in run.repos.iter().filter(|repo| repo.starts_with(&from)) {
                    let mut moved = repo.clone();
                    flowsmith_engine::relink(&mut moved, &from, &to);
                    require_folder(&moved)?;
                    trust::carry(&mut core.ledger, repo, &moved)?;
                }
                if run.repos.iter().any(|repo| repo.starts_with(&from)) {
                    self.feed_run(
                        &mut core,
                        run.id,
                        Input::Relink { from: from.clone(), to: to.clone() },
                        None,
                    )?;
                    relinked.runs.push(run.id);
                }
            }
            for session in core
                .ledger
                .views::<SessionSummary>("s", None)?
                .into_iter()
                .rev()
                .filter(|it| it.folder.starts_with(&from))
            {
                self.feed_session(
                    &mut core,
                    session.id,
                    session::Input::Relink { from: from.clone(), to: to.clone() },
                    None,
                )?;
                relinked.sessions.push(session.id);
            }
        }
        // Every run now under `to`, so that running this again finishes a relink that was cut short.
        let runs = self.core.lock().ledger.runs(None)?;
        let git = self.git.with_env(self.env_or_own(inherit(env)).await);
        self.relink_memories(&from, &to)?;
        self.relink_schedules(&from, &to).await?;
        relinked.workspaces = self.relink_workspaces(&git, &from, &to).await?;
        for run in runs.iter().filter(|run| run.repos.iter().any(|repo| repo.starts_with(&to))) {
            let job = self.inspect(run.id)?;
            for project in job.visible(Place::Root).into_iter().chain(job.forks()) {
                if let Some(mut worktree) = job.worktree(project).await? {
                    worktree.repo = git.repo(worktree.repo.root());
                    worktree.repair().await.explained()?;
                }
            }
        }
        Ok(relinked)
    }
}
