//! Keeps the schedules in step with their files. It looks only when asked, and only in the folders of workflows and spells.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_engine::FileSchedule;
use flowsmith_failure::Result;
use flowsmith_home::config::read_text;
use flowsmith_protocol::{
    ScheduleId,
    method::{LibraryKind, ScheduledWork, Timing, TimingKind, WorkflowSource},
    rpc::Error,
};
use flowsmith_schedule::{DAY, HOUR, MINUTE, Record, Times, zone_name};

use super::{clock, source::Workflow};
use crate::daemon::Daemon;

fn timing_of(schedule: &FileSchedule) -> Timing {
    let every = |ms: u64| {
        let mut units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (1000, "s")].into_iter();
        let (size, unit) = units.find(|(size, _)| ms.is_multiple_of(*size)).unwrap_or((1, "ms"));
        format!("{}{unit}", ms / size)
    };
    let (kind, text) = match (&schedule.cron, schedule.interval_ms) {
        (Some(line), _) => (TimingKind::Cron, line.clone()),
        (None, Some(ms)) => (TimingKind::Interval, every(ms)),
        (None, None) => (TimingKind::At, schedule.at.clone().unwrap_or_default()),
    };
    Timing { kind, text, time_zone: schedule.time_zone.clone(), both_days: schedule.both_days }
}

/// Takes over what the file's `schedule` says.
fn follow(record: &mut Record, schedule: &FileSchedule, label: &str, now: u64) -> Result<()> {
    let timing = timing_of(schedule);
    if timing != record.timing {
        let placed = |error: Error| Error {
            message: format!("{label}:{}: {}", schedule.line, error.message),
            ..error
        };
        let zone = zone_name(timing.time_zone.as_deref()).map_err(placed)?;
        Times::read(&timing, &zone, now).map_err(placed)?;
        record.retime(timing, zone, now);
    }
    record.catch_up_ms = schedule.catch_up_ms.unwrap_or(HOUR);
    record.work.args.clone_from(&schedule.args);
    Ok(())
}

/// For a file that cannot be loaded.
fn seems_scheduled(text: &str) -> bool {
    text.contains("\"schedule\"")
        || text.trim_start_matches('\u{feff}').lines().any(|line| line.starts_with("schedule:"))
}

impl Daemon {
    /// Reads the schedules again behind the caller's back, with those of the project around `folder`.
    pub(crate) fn notice_schedules(self: &Arc<Self>, folder: Option<PathBuf>) {
        let daemon = self.clone();
        // What cannot be stored now is found again by the next `schedule list`, which then says why.
        tokio::spawn(async move { daemon.read_schedules(folder.as_deref()).await });
    }

    /// Reads every schedule's file, and looks for new ones: the person's, those of projects that have one already,
    /// and those of the project around `folder`.
    pub(super) async fn read_schedules(&self, folder: Option<&Path>) -> Result<()> {
        let _turn = self.schedules.take_turn().await;
        let mut roots = BTreeSet::new();
        for mut record in self.schedules.all() {
            if self.reread(&mut record).await?.is_some_and(|read| read.is_ok()) {
                roots.insert(record.seen.root);
            }
        }
        if let Some(folder) = folder.filter(|it| it.is_absolute()) {
            let top = folder.ancestors().find(|it| flowsmith_home::is_checkout(it));
            // Each worktree has a copy of its repository's files. Only `trust` takes one for a project of its own.
            roots.extend(
                top.map_or(Some(folder), |it| it.join(".git").is_dir().then_some(it))
                    .map(Into::into),
            );
        }
        self.discover(None).await?;
        for root in roots {
            self.discover(Some(&root)).await?;
        }
        Ok(())
    }

    /// Adds the schedules in a project's files, or else in the person's.
    pub(super) async fn discover(&self, project: Option<&Path>) -> Result<()> {
        if project.is_some_and(|root| root.starts_with(&self.paths.home)) {
            return Ok(());
        }
        for path in self.workflow_files(project) {
            let (workflow, now) = (path.to_string_lossy().into_owned(), clock::now(&self.env));
            let is_known = |it: &Record| it.is_from_file() && it.work.workflow == workflow;
            if self.schedules.book.lock().records.values().any(is_known) {
                continue;
            }
            let text = read_text(&path).ok().flatten().unwrap_or_default().to_lowercase();
            if !text.contains("schedule") {
                continue;
            }
            // With no room, those that there are must still be listed, to be deleted.
            let Ok(id) = self.schedules.book.lock().next_id() else { break };
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let folder = project.map_or(self.paths.scheduled().join(&name), Into::into);
            let unknown = Timing {
                kind: TimingKind::Cron,
                text: String::new(),
                time_zone: None,
                both_days: false,
            };
            let work = ScheduledWork { folder: folder.clone(), workflow, ..Default::default() };
            let mut record = Record { id, ..Record::new(work, unknown, String::new(), now) };
            (record.seen.name, record.seen.path, record.seen.root) = (name, Some(path), folder);
            if self
                .refresh(&mut record)
                .await
                .is_some_and(|it| it.is_ok() || seems_scheduled(&text))
            {
                self.save_schedule(&mut record)?;
            }
        }
        Ok(())
    }

    /// Settings that cannot be read name no files, and say so to every other command.
    pub(super) fn workflow_files(&self, project: Option<&Path>) -> Vec<PathBuf> {
        let wanted = project.map_or(WorkflowSource::User, |_| WorkflowSource::Project);
        let Ok(library) = self.library(project) else { return Vec::new() };
        let own = library.shelves().into_iter().filter(|shelf| shelf.source == wanted);
        let items = own.flat_map(|shelf| shelf.items(LibraryKind::Workflow));
        let workflows = items.filter_map(|item| item.path().map(PathBuf::from));
        workflows.chain(library.spell_files(wanted).unwrap_or_default()).collect()
    }

    /// Stores what [`Self::refresh`] finds, which deletes a schedule that its file no longer has.
    pub(super) async fn reread(&self, record: &mut Record) -> Result<Option<Result<Workflow>>> {
        let read = self.refresh(record).await;
        match read {
            Some(_) => self.save_schedule(record)?,
            None => self.remove_schedule(record.id)?,
        }
        Ok(read)
    }

    /// `None` when the record has lost its reason to be. One that has been in force outlives its file, which may be
    /// back with the next change of branch.
    async fn refresh(&self, record: &mut Record) -> Option<Result<Workflow>> {
        let mut read = self.read_source(record).await;
        let now = clock::now(&self.env);
        match &read {
            Ok(Workflow { label, loaded, seen }) => {
                record.seen = seen.clone();
                if record.is_from_file()
                    && let Err(error) = follow(record, loaded.plan.schedule.as_ref()?, label, now)
                {
                    read = Err(error);
                }
            }
            Err(_) if record.is_from_file() && record.course.begun.is_none() => {
                record.seen.path.as_ref().filter(|path| path.exists())?;
            }
            Err(_) => {}
        }
        record.seen.problem = read.as_ref().err().cloned();
        record.attune(now);
        Some(read)
    }

    pub(super) fn remove_schedule(&self, id: ScheduleId) -> Result<()> {
        let mut core = self.core.lock();
        self.schedules.book.lock().remove(&mut core.ledger, id)
    }
}
