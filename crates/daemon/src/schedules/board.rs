//! What clients see of the schedules, their executions and the workers. It reads no workflow file.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use flowsmith_failure::Result;
use flowsmith_protocol::method::{Execution, ScheduleBoard, ScheduleExecutions, ScheduleView};
use flowsmith_schedule::Record;
use tokio::sync::watch;

use super::unended;
use crate::{
    daemon::{Core, Daemon},
    workers::Activities,
};

const LATEST: usize = 50;
/// The least time between two looks.
pub(super) const INTERVAL: Duration = Duration::from_millis(100);

/// One watcher's boards.
pub(crate) struct Boards {
    daemon: Arc<Daemon>,
    commits: watch::Receiver<u64>,
    workers: watch::Receiver<Activities>,
    pub(crate) last: ScheduleBoard,
}

/// With its run as it stands now.
fn completed(core: &Core, execution: &Execution) -> Execution {
    let run = execution.run.and_then(|run| core.ledger.run_summary(run).ok());
    let (status, ended_at) = run.map(|run| (run.status, run.ended_at)).unzip();
    Execution { status, ended_at: ended_at.flatten(), ..execution.clone() }
}

pub(super) fn view(core: &Core, record: &Record) -> ScheduleView {
    let last = record.course.executions.last().map(|it| completed(core, it));
    record.view(unended(core, record).next().map(|(run, _)| run), last)
}

impl Daemon {
    pub(super) fn schedule_views(&self) -> Vec<ScheduleView> {
        let core = self.core.lock();
        self.schedules.book.lock().records.values().map(|record| view(&core, record)).collect()
    }

    pub(crate) fn executions(&self, params: ScheduleExecutions) -> Result<Vec<Execution>> {
        params.schedule.map(|id| self.schedules.get(id)).transpose()?;
        let core = self.core.lock();
        let book = self.schedules.book.lock();
        let records =
            book.records.values().filter(|it| params.schedule.is_none_or(|id| id == it.id));
        let mut all: Vec<_> = records.flat_map(|record| &record.course.executions).collect();
        all.sort_by_key(|it| Reverse(it.number));
        all.truncate(params.limit.unwrap_or(LATEST));
        Ok(all.into_iter().map(|it| completed(&core, it)).collect())
    }

    pub(crate) fn next_scheduled(&self) -> Option<u64> {
        self.schedules.book.lock().records.values().filter_map(Record::next_at).min()
    }

    fn board(&self) -> Result<ScheduleBoard> {
        Ok(ScheduleBoard {
            schedules: self.schedule_views(),
            executions: self.executions(ScheduleExecutions { schedule: None, limit: None })?,
            workers: self.list_workers(),
            service: flowsmith_home::service::view(&self.paths, &self.env),
        })
    }

    pub(crate) fn watch_schedules(self: &Arc<Self>) -> Result<Boards> {
        let (commits, workers) = (self.core.lock().ledger.commits(), self.workers.changes());
        Ok(Boards { daemon: self.clone(), commits, workers, last: self.board()? })
    }
}

impl Boards {
    /// Waits for one that differs from the last.
    pub(crate) async fn next(&mut self) -> Option<ScheduleBoard> {
        loop {
            tokio::select! {
                changed = self.commits.changed() => changed.ok()?,
                changed = self.workers.changed() => changed.ok()?,
            }
            tokio::time::sleep(INTERVAL).await;
            self.commits.mark_unchanged();
            self.workers.mark_unchanged();
            if let Some(board) = self.daemon.board().ok().filter(|new| *new != self.last) {
                self.last.clone_from(&board);
                return Some(board);
            }
        }
    }
}
