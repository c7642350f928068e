//! A person's commands about schedules.

use std::{path::Path, sync::Arc};

use flowsmith_failure::Result;
use flowsmith_protocol::{
    method::{
        BroughtSchedule, NextTimes, ScheduleAction, ScheduleBudget, ScheduleControl,
        ScheduleCreate, ScheduleCreated, SchedulePreview, ScheduleView, Timing, TimingKind,
    },
    rpc::{Error, Reason},
};
use flowsmith_schedule::{Claim, DAY, Record, Times, overlap, zone_name};

use super::{board::view, clock, count_turns, request};
use crate::daemon::Daemon;

const TIMES_SHOWN: usize = 5;
/// It is stored again with each execution.
const MAX_WORK_BYTES: usize = 64 << 10;

/// Refuses a timing that is invalid or never due.
fn next_times(timing: &Timing, now: u64) -> Result<NextTimes> {
    let time_zone = zone_name(timing.time_zone.as_deref())?;
    // An interval's first time is now.
    let from = now - u64::from(timing.kind == TimingKind::Interval);
    let times: Vec<_> =
        Times::read(timing, &time_zone, now)?.all_after(from).take(TIMES_SHOWN).collect();
    if times.is_empty() {
        let Timing { kind, text, .. } = timing;
        let why = format!("{kind} \"{text}\" has no time to come in {time_zone}");
        return Err(Error::invalid(why).hint("Give a day that exists, and is not past."));
    }
    Ok(NextTimes { time_zone, times })
}

fn require_sound(ScheduleCreate { work, budget, catch_up_ms, .. }: &ScheduleCreate) -> Result<()> {
    let ScheduleBudget { turns, minutes, usd, daily_turns } = *budget;
    let amounts = [turns.map(f64::from), daily_turns.map(f64::from), minutes, usd];
    let args = work.args.iter().map(|(name, value)| name.len() + value.len());
    let why = if amounts.into_iter().flatten().any(|it| !(it > 0.0 && it < 1e9)) {
        "each part of a budget is more than zero, and less than a billion"
    } else if catch_up_ms.is_some_and(|window| window > 366 * DAY) {
        "a catch-up window is at most a year"
    } else if work.task.len() + args.sum::<usize>() > MAX_WORK_BYTES {
        "a schedule's task and arguments have at most 64 kB; put more in a file"
    } else if !work.folder.is_absolute() {
        "a schedule's folder is given by its whole path"
    } else {
        return Ok(());
    };
    Err(Error::invalid(why))
}

impl Daemon {
    pub(crate) fn preview_schedule(&self, params: SchedulePreview) -> Result<NextTimes> {
        next_times(&params.timing, clock::now(&self.env))
    }

    pub(crate) async fn list_schedules(
        self: &Arc<Self>,
        folder: Option<&Path>,
    ) -> Result<Vec<ScheduleView>> {
        self.read_schedules(folder).await?;
        // Watchers hear of a service that has come or gone.
        self.core.lock().ledger.stir();
        Ok(self.schedule_views())
    }

    pub(crate) async fn create_schedule(
        self: &Arc<Self>,
        params: ScheduleCreate,
    ) -> Result<ScheduleCreated> {
        require_sound(&params)?;
        let ScheduleCreate { command, work, timing, catch_up_ms, budget, dry_run } = params;
        let _turn = self.schedules.take_turn().await;
        // For its check of the id.
        self.core.lock().ledger.receipt(&command)?;
        let (all, now) = (self.schedules.all(), clock::now(&self.env));
        if let Some(record) = all.iter().find(|it| it.made_by.as_ref() == Some(&command)) {
            let (schedule, times) = (view(&self.core.lock(), record), record.upcoming(TIMES_SHOWN));
            return Ok(ScheduleCreated { schedule, times, preview: None, warnings: Vec::new() });
        }
        let NextTimes { time_zone, times } = next_times(&timing, now)?;
        let mut record = Record::new(work, timing, time_zone, now);
        (record.made_by, record.budget) = (Some(command), budget);
        record.catch_up_ms = catch_up_ms.unwrap_or(record.catch_up_ms);
        record.id = self.schedules.book.lock().next_id()?;
        record.seen = self.read_source(&record).await?.seen;
        let is_same =
            |it: &&Record| it.seen.root == record.seen.root && it.trusted == record.seen.digest;
        record.trusted = all.iter().find(is_same).and_then(|it| it.trusted.clone());
        record.attune(now);

        let mut warnings = Vec::new();
        let preview = match self.preview(request(&record.work)).await {
            Err(error) if error.data.reason == Reason::Untrusted => {
                warnings.push(format!("No run can start until `flowsmith trust`: {error}"));
                None
            }
            other => Some(other?),
        };
        for name in preview.iter().flat_map(|it| &it.credentials) {
            warnings
                .push(format!("It needs a credential: run `flowsmith credentials set {name}`."));
        }
        if record.is_held() {
            let name = &record.seen.name;
            warnings.push(format!(
                "{name} comes from a repository, so it is held until you run `flowsmith trust`."
            ));
        }
        if let Some(twin) =
            all.iter().find(|it| it.work == record.work && it.timing == record.timing)
        {
            warnings.push(format!("{} does the same at the same times.", twin.id));
        }
        if !flowsmith_home::service::view(&self.paths, &self.env).installed {
            warnings.push(
                "The daemon does not start at login, so schedules stop when the machine restarts. \
                 `flowsmith daemon install` mends that."
                    .into(),
            );
        }
        if !dry_run {
            self.save_schedule(&mut record)?;
        }
        Ok(ScheduleCreated { schedule: record.view(None, None), times, preview, warnings })
    }

    pub(crate) async fn control_schedule(
        self: &Arc<Self>,
        ScheduleControl { command, schedule: id, action }: ScheduleControl,
    ) -> Result<ScheduleView> {
        let _turn = self.schedules.take_turn().await;
        let mut record = self.schedules.get(id)?;
        self.recover_claim(&mut record)?;
        let workflow = self.reread(&mut record).await?;
        let (name, now) = (record.seen.name.clone(), clock::now(&self.env));
        match (action, workflow) {
            (ScheduleAction::Delete, None) => {}
            (_, None) => return Err(Error::refused(format!("{name} has no `schedule` any more"))),
            (ScheduleAction::Delete, Some(Ok(_))) if record.is_from_file() => {
                let hint = format!("Take it out there, or run `flowsmith schedule disable {id}`.");
                return Err(Error::refused(format!("{id} is in the file of {name}")).hint(hint));
            }
            (ScheduleAction::Delete, _) => self.remove_schedule(id)?,
            (ScheduleAction::Enable, _) if record.seen.is_off => {
                return Err(Error::refused(format!("the file of {name} says `enabled: false`"))
                    .hint("Change it there."));
            }
            (ScheduleAction::Enable | ScheduleAction::Disable, _) => {
                record.is_disabled = action == ScheduleAction::Disable;
                record.attune(now);
                self.save_schedule(&mut record)?;
            }
            (ScheduleAction::Run, _) if self.core.lock().ledger.receipt(&command)?.is_some() => {}
            (ScheduleAction::Run, Some(workflow)) => {
                let workflow = workflow?;
                if let Some(run) = count_turns(&mut self.core.lock(), &mut record, now) {
                    return Err(overlap(run));
                }
                record.course.claim = Some(Claim { command, due: None, at: now });
                self.save_schedule(&mut record)?;
                self.start_claimed(&mut record, workflow).await?;
                if let Some(last) = record.course.executions.last()
                    && let Some(reason) = &last.reason
                {
                    let mut error = Error::refused(reason);
                    error.data.hint.clone_from(&last.hint);
                    return Err(error);
                }
            }
        }
        Ok(view(&self.core.lock(), &record))
    }

    /// The schedules of the project at `root` that need trust. Those with a digest in `granted` get it, and with
    /// `revoke` all lose it.
    pub(crate) async fn trust_schedules(
        &self,
        root: &Path,
        granted: &[String],
        revoke: bool,
    ) -> Result<Vec<BroughtSchedule>> {
        let _turn = self.schedules.take_turn().await;
        self.discover(Some(root)).await?;
        let mut brought = Vec::new();
        for mut record in self.schedules.all().into_iter().filter(|it| it.seen.root == root) {
            record.trusted.take_if(|_| revoke);
            let Some(Ok(workflow)) = self.reread(&mut record).await? else { continue };
            let Some(digest) = record.seen.digest.clone() else { continue };
            if granted.contains(&digest) {
                record.trusted = Some(digest.clone());
                record.attune(clock::now(&self.env));
                self.save_schedule(&mut record)?;
            }
            let permissions = workflow.loaded.plan.permits(record.work.tier);
            brought.push(BroughtSchedule {
                schedule: view(&self.core.lock(), &record),
                deeds: workflow.deeds(&permissions),
                permissions,
                trusted: !record.is_held(),
                digest,
            });
        }
        Ok(brought)
    }

    /// Takes the schedules at or below `from` along to where they have moved.
    pub(crate) async fn relink_schedules(&self, from: &Path, to: &Path) -> Result<()> {
        let _turn = self.schedules.take_turn().await;
        for mut record in self.schedules.all() {
            let mut file = record.work.workflow.clone().into();
            let places = [&mut record.work.folder, &mut record.seen.root, &mut file];
            for path in places.into_iter().chain(&mut record.seen.path) {
                flowsmith_engine::relink(path, from, to);
            }
            record.work.workflow = file.to_string_lossy().into();
            self.save_schedule(&mut record)?;
        }
        Ok(())
    }
}
