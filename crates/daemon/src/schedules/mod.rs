//! Starts runs at their times. Its one task sleeps until the next, and has no timer while nothing is scheduled.

mod board;
mod book;
mod clock;
mod files;
mod manage;
mod source;

use std::{future::pending, sync::Arc, time::Duration};

use flowsmith_failure::Result;
use flowsmith_protocol::{
    Dirty, RunId, RunStatus, ScheduleId,
    method::{RunBudget, RunRequest, RunStart, ScheduledWork, WorkerId},
    rpc::Error,
};
use flowsmith_schedule::{DAY, Moment, Record};
use parking_lot::Mutex;
use tokio::sync::Notify;

use self::{book::Book, source::Workflow};
use crate::{
    crash,
    daemon::{Core, Daemon},
    ledger::{Ledger, RETRY_AFTER},
};

/// A start that hangs would hold up every other schedule.
const START_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct Schedules {
    /// Taken after the core's lock, where both are held.
    book: Mutex<Book>,
    /// Held from reading a record to storing it again.
    turn: tokio::sync::Mutex<()>,
    changed: Notify,
}

/// Has the scheduler look again when it ends, however that comes about.
struct Turn<'a> {
    _held: tokio::sync::MutexGuard<'a, ()>,
    changed: &'a Notify,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.changed.notify_one();
    }
}

impl Schedules {
    pub(crate) fn read(ledger: &Ledger) -> Result<Self> {
        let (turn, changed) = Default::default();
        Ok(Self { book: Book::read(ledger)?.into(), turn, changed })
    }

    async fn take_turn(&self) -> Turn<'_> {
        Turn { _held: self.turn.lock().await, changed: &self.changed }
    }

    fn all(&self) -> Vec<Record> {
        self.book.lock().records.values().cloned().collect()
    }

    fn get(&self, id: ScheduleId) -> Result<Record> {
        self.book.lock().get(id)
    }
}

/// Its runs that have not ended. An old one that a person resumes is among them.
fn unended(core: &Core, record: &Record) -> impl Iterator<Item = (RunId, RunStatus)> {
    let runs = record.course.executions.iter().filter_map(|it| core.runs.get(&it.run?));
    runs.map(|live| (live.run.id, live.run.status())).filter(|(_, status)| !status.has_ended())
}

fn request(work: &ScheduledWork) -> RunRequest {
    let ScheduledWork { folder, workflow, task, args, agent, model, tier } = work.clone();
    RunRequest {
        folder,
        workflow: Some(workflow),
        task,
        args,
        agent,
        model,
        tier,
        // Whatever a person left half done in the evening is no part of the night's work.
        dirty: Some(Dirty::Omit),
        unattended: true,
        ..RunRequest::default()
    }
}

impl Daemon {
    /// Lasts as long as the daemon.
    pub(crate) async fn keep_schedules(self: Arc<Self>) {
        // What cannot be stored now is found again by the next `schedule list`.
        let _ = self.read_schedules(None).await;
        loop {
            let now = clock::now(&self.env);
            if self.do_what_is_due().await.is_err() {
                tokio::time::sleep(RETRY_AFTER).await;
                continue;
            }
            let (wake, is_queued) = {
                let book = self.schedules.book.lock();
                let wake = book.records.values().filter_map(|it| it.wake_at(now)).min();
                (wake, book.records.values().any(|it| it.course.is_queued))
            };
            tokio::select! {
                () = self.schedules.changed.notified() => {}
                () = clock::until(&self.env, now, wake.unwrap_or_default()), if wake.is_some() => {}
                () = self.until_there_is_room(), if is_queued => {}
            }
        }
    }

    async fn do_what_is_due(self: &Arc<Self>) -> Result<()> {
        let _turn = self.schedules.turn.lock().await;
        let mut all = self.schedules.all();
        // Who has waited longest gets a free place first.
        all.sort_by_cached_key(Record::next_at);
        for mut record in all {
            let now = clock::now(&self.env);
            self.recover_claim(&mut record)?;
            record.attune(now);
            self.save_schedule(&mut record)?;
            let is_due = record.wake_at(now).is_some_and(|time| time <= now);
            if is_due || record.course.is_queued && self.has_room() {
                self.attend_to(record).await?;
            }
        }
        Ok(())
    }

    async fn attend_to(self: &Arc<Self>, mut record: Record) -> Result<()> {
        let _working = self.workers.begin(WorkerId::Scheduler);
        let Some(workflow) = self.reread(&mut record).await? else { return Ok(()) };
        let (now, has_room) = (clock::now(&self.env), self.has_room());
        {
            let mut core = self.core.lock();
            let running = count_turns(&mut core, &mut record, now);
            let has_run = |command: &str| core.ledger.receipt(command).is_ok_and(|it| it.is_some());
            record.decide(&Moment { now, running, has_room, has_run: &has_run });
        }
        self.save_schedule(&mut record)?;
        match workflow {
            Ok(workflow) => self.start_claimed(&mut record, workflow).await,
            Err(_) => Ok(()),
        }
    }

    /// Starts the very plan that was read, and stores what came of it. The claim, if there is one, is stored already.
    async fn start_claimed(self: &Arc<Self>, record: &mut Record, read: Workflow) -> Result<()> {
        let Some(claim) = record.course.claim.clone() else { return Ok(()) };
        crash::point(&self.env, "schedule", "requested");
        let limits = record.limits();
        let left = claim.due.map(|_| record.turns_left(claim.at));
        let turns = limits.turns.into_iter().chain(left).min();
        let budget = Some(RunBudget { turns, minutes: limits.minutes, usd: limits.usd });
        let request = RunRequest { budget, ..request(&record.work) };
        let start = RunStart { command: claim.command, request };
        let start = Box::pin(self.start_with(start, Some((read.label, read.loaded))));
        let started = tokio::time::timeout(START_LIMIT, start).await.unwrap_or_else(|_| {
            Err(Error::failed(format!("the start took more than {START_LIMIT:?}")))
        });
        // The claim stays, and the next daemon takes it up.
        self.refuse_while_stopping()?;
        record.settle(started.map(|view| view.id));
        self.save_schedule(record)?;
        crash::point(&self.env, "schedule", "recorded");
        Ok(())
    }

    fn recover_claim(&self, record: &mut Record) -> Result<()> {
        if let Some(claim) = &record.course.claim {
            let stream = self.core.lock().ledger.receipt(&claim.command)?;
            record.recover(stream.and_then(|stream| stream.parse().ok()));
        }
        Ok(())
    }

    fn save_schedule(&self, record: &mut Record) -> Result<()> {
        let mut core = self.core.lock();
        self.schedules.book.lock().save(&mut core.ledger, record)
    }

    fn has_room(&self) -> bool {
        // Settings that cannot be read refuse the start, and say why.
        let settings = self.config().map(|config| config.schedules).unwrap_or_default();
        let core = self.core.lock();
        let book = self.schedules.book.lock();
        let runs = book.records.values().flat_map(|record| unended(&core, record));
        runs.filter(|(_, status)| *status == RunStatus::Running).count()
            < settings.max_running.get()
    }

    async fn until_there_is_room(&self) {
        let mut commits = self.core.lock().ledger.commits();
        while !self.has_room() {
            if commits.changed().await.is_err() {
                pending::<()>().await;
            }
            tokio::time::sleep(board::INTERVAL).await;
        }
    }
}

/// Brings the day's spending up to date, and gives the run that has not ended.
fn count_turns(core: &mut Core, record: &mut Record, now: u64) -> Option<RunId> {
    let running = unended(core, record).next().map(|(run, _)| run);
    if running.is_none() {
        record.course.spent.retain_mut(|spent| {
            spent.turns = spent.turns.or_else(|| Some(core.run_view(spent.run).ok()?.turns));
            spent.turns > Some(0) && spent.at.abs_diff(now) < DAY
        });
        core.forget_idle();
    }
    running
}
