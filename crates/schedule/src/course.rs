//! What a schedule does at a given moment. It reads no clock and no file.
//!
//! `cursor` parts the due times that have an execution from those that have none yet. A start is stored as a
//! `claim` first, so that after a crash its receipt tells whether it happened.

use flowsmith_failure::Result;
use flowsmith_protocol::{
    RunId, Timestamp,
    method::{Execution, ExecutionCause as Cause, ExecutionOutcome as Outcome, Timing, TimingKind},
    rpc::Error,
};
use serde::{Deserialize, Serialize};

use crate::record::{HOUR, MINUTE, Record};

/// For each schedule. The oldest go first.
pub const EXECUTIONS_KEPT: usize = 100;
/// Missed times are counted one by one, up to this many.
const MOST_COUNTED: usize = 10_000;
/// A clock that goes back further than this was wrong before, and its old times are not waited for.
const SET_BACK: u64 = 3 * HOUR;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Course {
    /// When it first came into force.
    pub begun: Option<Timestamp>,
    pub is_in_force: bool,
    cursor: Timestamp,
    /// A due time waits for another schedule's run to end.
    pub is_queued: bool,
    pub claim: Option<Claim>,
    /// Oldest first. One that is numbered 0 is not stored yet.
    pub executions: Vec<Execution>,
    /// Its runs of the last day that took turns, and the latest one, whose turns are not known yet.
    pub spent: Vec<Spent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub command: String,
    /// `None` for "run now".
    pub due: Option<Timestamp>,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub run: RunId,
    pub at: Timestamp,
    pub turns: Option<u32>,
}

/// What a decision depends on besides the record.
pub struct Moment<'a> {
    pub now: Timestamp,
    /// Its own run that has not ended.
    pub running: Option<RunId>,
    pub has_room: bool,
    /// Whether a command has started a run.
    pub has_run: &'a dyn Fn(&str) -> bool,
}

impl Record {
    /// Makes the course agree with the settings and the clock. One that was never trusted has no due times at all.
    pub fn attune(&mut self, now: Timestamp) {
        let is_new = self.course.begun.is_none();
        let is_in_force = !(self.is_disabled || self.seen.is_off || is_new && self.is_stuck());
        let was_in_force = std::mem::replace(&mut self.course.is_in_force, is_in_force);
        let Course { begun, cursor, .. } = &mut self.course;
        if is_in_force && is_new {
            *begun = Some(now);
            *cursor = match self.timing.kind {
                TimingKind::Cron => now,
                TimingKind::Interval => now.saturating_sub(1),
                TimingKind::At => 0,
            };
        } else if is_in_force && !was_in_force {
            *cursor = now.max(*cursor);
        }
        if *cursor > now + SET_BACK && self.timing.kind != TimingKind::At {
            *cursor = now;
        }
        self.course.is_queued &= is_in_force;
    }

    /// A new timing counts from now.
    pub fn retime(&mut self, timing: Timing, zone: String, now: Timestamp) {
        (self.timing, self.zone) = (timing, zone);
        self.course.begun = self.course.begun.map(|_| now);
        (self.course.cursor, self.course.is_queued) = (now.max(self.course.cursor), false);
    }

    pub fn next_at(&self) -> Option<Timestamp> {
        self.upcoming(1).pop()
    }

    pub fn upcoming(&self, count: usize) -> Vec<Timestamp> {
        let times = self.times().ok().filter(|_| self.course.is_in_force);
        times.iter().flat_map(|it| it.all_after(self.course.cursor)).take(count).collect()
    }

    /// When there is next something to decide.
    pub fn wake_at(&self, now: Timestamp) -> Option<Timestamp> {
        let next = self.next_at()?;
        if self.course.is_queued {
            let expiry = next + self.window() + 1;
            return Some(self.times().ok()?.after(next).map_or(expiry, |it| it.min(expiry)));
        }
        // However short its interval, a file that cannot run is read only once a minute.
        let last = self.course.executions.last().filter(|it| self.is_stuck() && it.at <= now);
        Some(next.max(last.map_or(0, |it| it.at + MINUTE)))
    }

    /// No timer is exact, so a minute late is always in time.
    fn window(&self) -> u64 {
        self.catch_up_ms.max(MINUTE)
    }

    /// Gives every due time up to now its execution, or leaves the last one queued or claimed.
    pub fn decide(&mut self, moment: &Moment<'_>) {
        let (now, was_queued) = (moment.now, std::mem::take(&mut self.course.is_queued));
        let Some(times) = self.times().ok().filter(|_| self.course.is_in_force) else { return };
        let Some(first) = times.after(self.course.cursor).filter(|it| *it <= now) else { return };
        let due = times.latest(now).map_or(first, |last| last.max(first));
        let earlier = times.all_after(self.course.cursor).take_while(|time| *time < due);
        let earlier = earlier.take(MOST_COUNTED).count() as u64;
        let stuck = self.obstacle().map(|(cause, why)| (Outcome::Skipped, cause, why));
        let missed = stuck.clone().unwrap_or_else(|| missed(was_queued));
        if let Some(before) = times.latest(due - 1).filter(|_| earlier > 0) {
            self.pass(before, earlier, now, missed.clone());
        }
        let command = format!("schedule/{}/{due}", self.id);
        let skip = |cause, why| (Outcome::Skipped, cause, why);
        let passed = if (moment.has_run)(&command) {
            skip(Cause::Repeated, Error::refused("it ran before the clock was set back"))
        } else if stuck.is_some() || now - due > self.window() {
            missed
        } else if let Some(run) = moment.running {
            skip(Cause::Overlap, overlap(run))
        } else if self.turns_left(now) == 0 {
            let why = Error::refused("its runs of the last 24 hours have spent the day's turns");
            skip(Cause::Budget, why.hint("It goes on by itself once those are a day old."))
        } else {
            self.course.is_queued = !moment.has_room;
            self.course.claim =
                moment.has_room.then_some(Claim { command, due: Some(due), at: now });
            return;
        };
        self.pass(due, 1, now, passed);
    }

    pub fn obstacle(&self) -> Option<(Cause, Error)> {
        let why = match self.trusted {
            Some(_) => "has changed since you trusted it",
            None => "comes from a repository and is not trusted yet",
        };
        let held = || {
            let hint =
                format!("Read it, and run `flowsmith trust` in {}.", self.seen.root.display());
            (Cause::Held, Error::refused(format!("{} {why}", self.seen.name)).hint(hint))
        };
        let broken = self.seen.problem.clone().map(|problem| (Cause::Broken, problem));
        broken.or_else(|| self.is_held().then(held))
    }

    fn pass(&mut self, due: Timestamp, times: u64, now: Timestamp, how: (Outcome, Cause, Error)) {
        let execution = self.execution(Some(due), now, how.0, Some(how.2));
        self.course.add(Execution { times, cause: Some(how.1), ..execution });
    }

    /// Ends the claim with what came of its start.
    pub fn settle(&mut self, started: Result<RunId>) {
        let Some(Claim { due, at, .. }) = self.course.claim.take() else { return };
        let execution = match started {
            Ok(run) => {
                self.course.spent.push(Spent { run, at, turns: None });
                Execution { run: Some(run), ..self.execution(due, at, Outcome::Started, None) }
            }
            Err(error) => self.execution(due, at, Outcome::Refused, Some(error)),
        };
        self.course.add(execution);
    }

    /// After a crash: `run` is what the claim's command started. If nothing, its time is still due.
    pub fn recover(&mut self, run: Option<RunId>) {
        match run {
            Some(run) => self.settle(Ok(run)),
            None => self.course.claim = None,
        }
    }

    fn execution(
        &self,
        due_at: Option<Timestamp>,
        at: Timestamp,
        outcome: Outcome,
        why: Option<Error>,
    ) -> Execution {
        let (reason, hint) = why.map(|it| (it.message, it.data.hint)).unzip();
        Execution {
            number: 0,
            schedule: self.id,
            name: self.seen.name.clone(),
            due_at,
            at,
            outcome,
            times: 1,
            cause: None,
            reason: reason.map(|it| flowsmith_engine::session::abridge(&it, 2000)),
            hint: hint.flatten(),
            run: None,
            status: None,
            ended_at: None,
        }
    }
}

impl Course {
    /// One that ends as the last did joins it, so that a long stoppage does not push the runs out.
    fn add(&mut self, mut new: Execution) {
        self.cursor = self.cursor.max(new.due_at.unwrap_or_default());
        let kind = |it: &Execution| (it.outcome, it.due_at.is_some(), it.reason.clone());
        let same = self.executions.pop_if(|last| last.run.is_none() && kind(last) == kind(&new));
        new.times += same.map_or(0, |last| last.times);
        self.executions.push(new);
        self.executions.drain(..self.executions.len().saturating_sub(EXECUTIONS_KEPT));
    }
}

fn missed(was_queued: bool) -> (Outcome, Cause, Error) {
    if was_queued {
        let why = Error::refused("other schedules' runs took every place");
        let hint = "Raise `schedules.max_running` in your settings, or spread the times.";
        return (Outcome::Missed, Cause::Limit, why.hint(hint));
    }
    let why = "the daemon was stopped, the machine slept or the clock was set forward";
    (Outcome::Missed, Cause::Late, Error::refused(why))
}

pub fn overlap(run: RunId) -> Error {
    Error::refused(format!("its last run, {run}, has not ended"))
        .hint(format!("`flowsmith status {run}` shows it, and `flowsmith abort {run}` ends it."))
}
