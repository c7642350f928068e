//! A schedule as it is stored, and as clients see it.

use std::path::PathBuf;

use flowsmith_failure::Result;
use flowsmith_protocol::{
    RunId, ScheduleId, Timestamp,
    method::{
        Execution, ExecutionCause as Cause, ScheduleBudget, ScheduleState, ScheduleView,
        ScheduledWork, Timing,
    },
    rpc::Error,
};
use serde::{Deserialize, Serialize};

use crate::{course::Course, times::Times};

pub const MINUTE: u64 = 60_000;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: ScheduleId,
    /// The command that made it. `None` for a file's own.
    pub made_by: Option<String>,
    pub work: ScheduledWork,
    /// As it was given.
    pub timing: Timing,
    pub zone: String,
    pub catch_up_ms: u64,
    /// As it was given.
    pub budget: ScheduleBudget,
    pub created_at: Timestamp,
    pub is_disabled: bool,
    /// The digest that a person has trusted.
    pub trusted: Option<String>,
    pub seen: Seen,
    pub course: Course,
}

/// Its file, as last read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub name: String,
    pub path: Option<PathBuf>,
    /// The top of its project.
    pub root: PathBuf,
    pub budget: ScheduleBudget,
    /// The file says `enabled: false`.
    pub is_off: bool,
    /// For what needs trust.
    pub digest: Option<String>,
    pub problem: Option<Error>,
}

impl Record {
    pub fn new(work: ScheduledWork, timing: Timing, zone: String, now: Timestamp) -> Self {
        let (id, budget, seen, course) = Default::default();
        Self {
            id,
            made_by: None,
            work,
            timing,
            zone,
            catch_up_ms: HOUR,
            budget,
            created_at: now,
            is_disabled: false,
            trusted: None,
            seen,
            course,
        }
    }

    pub fn is_from_file(&self) -> bool {
        self.made_by.is_none()
    }

    pub fn times(&self) -> Result<Times> {
        Times::read(&self.timing, &self.zone, self.course.begun.unwrap_or(self.created_at))
    }

    pub fn is_held(&self) -> bool {
        self.seen.digest.is_some() && self.seen.digest != self.trusted
    }

    pub fn is_stuck(&self) -> bool {
        self.is_held() || self.seen.problem.is_some()
    }

    /// The lower of what was given and what the file says, or else the default.
    pub fn limits(&self) -> ScheduleBudget {
        let (given, file) = (self.budget, self.seen.budget);
        let count = |a: Option<u32>, b| a.into_iter().chain(b).min();
        let amount = |a: Option<f64>, b| a.into_iter().chain(b).reduce(f64::min);
        ScheduleBudget {
            turns: count(given.turns, file.turns).or(Some(30)),
            minutes: amount(given.minutes, file.minutes).or(Some(40.0)),
            usd: amount(given.usd, file.usd),
            daily_turns: count(given.daily_turns, file.daily_turns).or(Some(300)),
        }
    }

    pub fn turns_left(&self, now: Timestamp) -> u32 {
        let recent = self.course.spent.iter().filter(|it| it.at.abs_diff(now) < DAY);
        let spent = recent.filter_map(|it| it.turns).fold(0, u32::saturating_add);
        self.limits().daily_turns.unwrap_or_default().saturating_sub(spent)
    }

    pub fn view(&self, running: Option<RunId>, last: Option<Execution>) -> ScheduleView {
        let (next_at, obstacle) = (self.next_at(), self.obstacle());
        let state = match &obstacle {
            _ if self.is_disabled || self.seen.is_off => ScheduleState::Disabled,
            _ if self.course.is_in_force && next_at.is_none() => ScheduleState::Finished,
            Some((Cause::Held, _)) => ScheduleState::Held,
            Some(_) => ScheduleState::Broken,
            None => ScheduleState::Active,
        };
        let queued = || Error::refused("it is due, and waits for another schedule's run to end");
        let problem = obstacle.map(|(_, why)| why).or(self.course.is_queued.then(queued));
        let (problem, hint) = problem.map(|it| (it.message, it.data.hint)).unzip();
        ScheduleView {
            id: self.id,
            name: self.seen.name.clone(),
            work: self.work.clone(),
            path: self.seen.path.clone(),
            from_file: self.is_from_file(),
            timing: Timing { time_zone: Some(self.zone.clone()), ..self.timing.clone() },
            catch_up_ms: self.catch_up_ms,
            budget: self.limits(),
            state,
            problem,
            hint: hint.flatten(),
            next_at,
            running,
            last,
            created_at: self.created_at,
        }
    }
}
