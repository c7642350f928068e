//! The loop for runs: decide, commit, and then make the running effects match the requested ones.

use std::{
    collections::{BTreeMap, BTreeSet, hash_map},
    sync::Arc,
};

use flowsmith_engine::{
    Context,
    run::{Effect, EffectId, Event, Input, Recovery, Run},
};
use flowsmith_failure::Result;
use flowsmith_host::{Env, now};
use flowsmith_protocol::{RunId, RunStatus, RunView, Timestamp, method::Environment, rpc::Error};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    crash,
    daemon::{Core, Daemon, inherit},
    effects::Job,
    ledger::{Entry, Index, Ledger, RETRY_AFTER, RUNS},
    record::{RecordFiles, add_last_word, owed_by},
    routing::is_telling,
};

pub(crate) struct LiveRun {
    pub(crate) run: Run,
    /// From the command that started it. Never stored.
    pub(crate) env: Option<Env>,
    pub(crate) secrets: Arc<crate::effects::RunSecrets>,
    /// Holds whether watchers should hear of the change without delay.
    pub(crate) changed: watch::Sender<bool>,
    /// Stirs when one of its logs grows or ends.
    pub(crate) wrote: watch::Sender<()>,
    pub(crate) files: Arc<RecordFiles>,
    tasks: BTreeMap<EffectId, Task>,
    /// Why a result cannot be committed for now.
    stall: Option<Error>,
    /// Changes to the view since the last event, which come from its sessions or from `stall`.
    nudges: u16,
}

struct Task {
    cancel: CancellationToken,
    /// Cancelled once its processes are gone.
    over: CancellationToken,
}

impl LiveRun {
    pub(crate) fn new(run: Run, env: Option<Env>) -> Self {
        let (changed, wrote, files, tasks, secrets) = Default::default();
        Self { run, env, secrets, changed, wrote, files, tasks, stall: None, nudges: 0 }
    }

    /// Gives the run a caller's environment, unless it still has its own.
    pub(crate) fn lend(&mut self, env: Environment) {
        self.env = self.env.take().or_else(|| inherit(env));
    }

    pub(crate) fn is_needed(&self) -> bool {
        !self.run.is_at_rest() || self.dying().next().is_some() || self.changed.receiver_count() > 0
    }

    /// Cancelled effects whose processes may still be there.
    pub(crate) fn dying(&self) -> impl Iterator<Item = CancellationToken> {
        let is_dying = |task: &&Task| task.cancel.is_cancelled() && !task.over.is_cancelled();
        self.tasks.values().filter(is_dying).map(|task| task.over.clone())
    }

    pub(crate) fn stall(&self) -> Result<()> {
        self.stall.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn nudge(&mut self, stall: Option<Error>) {
        (self.stall, self.nudges) = (stall, self.nudges.saturating_add(1));
        self.changed.send_replace(true);
    }
}

impl Ledger {
    pub(crate) fn load_run(&self, id: RunId) -> Result<Run> {
        self.load("run", id, |events| Run::replay(id, events))
    }

    pub(crate) fn append_run(
        &mut self,
        run: &Run,
        events: &[Event],
        at: Timestamp,
        command: Option<&str>,
    ) -> Result<()> {
        // What moves branches and folders must be on the disk before it begins. Other steps are not made to wait.
        let is_weighty =
            |(_, effect): (EffectId, &Effect)| effect.recovery() == Recovery::Reconcile;
        let durable = !events.is_empty()
            && (run.effects().any(is_weighty) || run.status() != RunStatus::Running);
        let stream = run.id.to_string();
        let due = is_telling(run, events).then(|| self.due_with(run)).transpose()?;
        let facts = due.into_iter().chain(owed_by(run)).collect();
        self.append_indexed(
            Entry {
                stream,
                seq: run.seq,
                at,
                events,
                is_live: !run.is_at_rest(),
                command,
                durable,
            },
            &run.summary(),
            Index { listing: Some((RUNS, run.id.0)), facts, ..Index::default() },
        )
    }
}

impl Core {
    pub(crate) fn run(&mut self, id: RunId) -> Result<&mut LiveRun> {
        Ok(self.run_and_ledger(id)?.0)
    }

    fn run_and_ledger(&mut self, id: RunId) -> Result<(&mut LiveRun, &mut Ledger)> {
        let live = match self.runs.entry(id) {
            hash_map::Entry::Occupied(entry) => entry.into_mut(),
            hash_map::Entry::Vacant(entry) => {
                entry.insert(LiveRun::new(self.ledger.load_run(id)?, None))
            }
        };
        Ok((live, &mut self.ledger))
    }

    pub(crate) fn run_view(&mut self, id: RunId) -> Result<RunView> {
        let sessions = self.sessions.values().filter(|live| live.session.run == Some(id));
        let working =
            sessions.filter(|live| live.session.parent.is_none() && live.session.end.is_none());
        let (mut asked, mut delegates) = (Vec::new(), Vec::new());
        for session in working.map(|live| live.session.id).collect::<BTreeSet<_>>() {
            let view = self.session_view(session, None)?;
            asked.extend(view.gates.into_iter().map(|gate| (session, gate)));
            delegates.extend(view.lanes);
        }
        let questions = self.ledger.questions_of(id)?;
        // That session belongs to no step, so the run does not know it.
        let (aside, asked): (Vec<_>, _) =
            asked.into_iter().partition(|(session, _)| Some(*session) == questions);
        let live = self.run(id)?;
        let mut view = RunView { delegates, questions, ..live.run.view(asked) };
        view.gates.extend(aside.into_iter().map(|(_, gate)| gate));
        view.seq = view.seq << u16::BITS | u64::from(live.nudges);
        add_last_word(&mut view, &live.run);
        view.warnings.extend(live.files.warning());
        if let Some(stall) = &live.stall {
            let hint = stall.data.hint.as_deref().unwrap_or_default();
            view.hint =
                Some(format!("{hint} {id} goes on by itself when that is mended.").trim().into());
            (view.error, view.held_up) = (Some(stall.message.clone()), true);
        }
        self.add_children(&mut view)?;
        Ok(view)
    }
}

impl Daemon {
    /// `command` is the id of the person's command that the input comes from.
    pub(crate) fn feed_run(
        self: &Arc<Self>,
        core: &mut Core,
        id: RunId,
        input: Input,
        command: Option<&str>,
    ) -> Result<()> {
        self.refuse_while_stopping()?;
        let (live, ledger) = core.run_and_ledger(id)?;
        let settles = if let Input::Settled(effect, _) = &input {
            live.run.effect(*effect).map(Effect::kind)
        } else {
            None
        };
        let (at, mut moments) = (now(), live.run.moments(&input));
        let decision = live.run.decide(input, Context { now: at, ids: &mut ledger.ids });
        if !decision.events.is_empty() {
            let command = command.filter(|_| decision.reply.is_ok());
            if let Err(error) = ledger.append_run(&live.run, &decision.events, at, command) {
                // The state in memory is ahead of the log. If the log cannot even be read, only a restart is safe.
                ledger
                    .load_run(id)
                    .map(|run| live.run = run)
                    .unwrap_or_else(|_| self.stopping.cancel());
                return Err(error);
            }
            settles.iter().for_each(|kind| crash::point(&self.env, kind, "recorded"));
            (live.stall, live.nudges) = (None, 0);
            self.write_record(live, ledger);
            live.changed.send_replace(live.run.status() != RunStatus::Running);
            live.wrote.send_replace(());
            moments.retain(|_| decision.reply.is_ok());
            let has_ended = decision.events.iter().any(|event| matches!(event, Event::Ended));
            self.notice_in_run(live, moments, has_ended);
            if is_telling(&live.run, &decision.events) {
                let daemon = self.clone();
                tokio::spawn(async move { daemon.catch_up_on_runs().await });
            }
        }
        self.perform_requested(live);
        if !decision.events.is_empty() && live.run.status() == RunStatus::Aborted {
            tokio::spawn(self.clone().end_questions(id));
        }
        decision.reply
    }

    /// Returns once the run has ended or waits for a person.
    pub(crate) async fn until_it_rests(&self, id: RunId) -> Result<()> {
        let mut changes = self.core.lock().run(id)?.changed.subscribe();
        let is_running =
            || self.core.lock().run(id).is_ok_and(|live| live.run.status() == RunStatus::Running);
        while is_running() && changes.changed().await.is_ok() {}
        Ok(())
    }

    pub(crate) fn refuse_while_stopping(&self) -> Result<()> {
        if self.stopping.is_cancelled() {
            return Err(Error::refused("the daemon is stopping").hint("Try again."));
        }
        Ok(())
    }

    pub(crate) fn perform_requested(self: &Arc<Self>, live: &mut LiveRun) {
        for (_, task) in live.tasks.iter().filter(|(id, _)| live.run.effect(**id).is_none()) {
            task.cancel.cancel();
        }
        live.tasks.retain(|_, task| !(task.cancel.is_cancelled() && task.over.is_cancelled()));
        let dying: Vec<_> = live.dying().collect();
        for (id, effect) in live.run.effects() {
            if !live.tasks.contains_key(&id) {
                let task =
                    Task { cancel: CancellationToken::new(), over: CancellationToken::new() };
                let job = Job::new(self, live, id, task.cancel.clone());
                tokio::spawn(carry_out(job, effect.clone(), dying.clone(), task.over.clone()));
                live.tasks.insert(id, task);
            }
        }
    }
}

async fn carry_out(
    job: Job,
    effect: Effect,
    earlier: Vec<CancellationToken>,
    over: CancellationToken,
) {
    let (daemon, run, id, cancel) = (job.daemon.clone(), job.run, job.effect, job.cancel.clone());
    let over = over.drop_guard();
    for task in earlier {
        task.cancelled().await;
    }
    if let Effect::Remove { .. } = effect {
        daemon.clone().end_questions(run).await;
        daemon.until_noticed().await;
    }
    crash::point(&daemon.env, effect.kind(), "requested");
    let outcome = if cancel.is_cancelled() { None } else { job.perform(&effect).await };
    drop(over);
    let Some(outcome) = outcome else { return };
    crash::point(&daemon.env, effect.kind(), "performed");
    // The work is done, so its result waits here for as long as the disk refuses it.
    while !cancel.is_cancelled() && !daemon.stopping.is_cancelled() {
        {
            let mut core = daemon.core.lock();
            match daemon.feed_run(&mut core, run, Input::Settled(id, outcome.clone()), None) {
                Ok(()) => return core.forget_idle(),
                Err(error) => {
                    if let Some(live) =
                        core.runs.get_mut(&run).filter(|live| live.stall.as_ref() != Some(&error))
                    {
                        live.nudge(Some(error));
                    }
                }
            }
        }
        tokio::time::sleep(RETRY_AFTER).await;
    }
}
