//! Parameters and results of the methods about schedules and the daemon's background workers.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{RunId, RunPreview, RunStatus, ScheduleId, StepPermit, Tier, Timestamp, words};

words! {
    TimingKind {
        /// Five fields, such as `0 3 * * *`.
        Cron = "cron",
        /// A length of time, such as `6h`.
        Interval = "interval",
        /// One date and time, such as `2027-03-01T09:00`.
        At = "at",
    }
}

/// When a schedule is due, as a person writes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Timing {
    pub kind: TimingKind,
    pub text: String,
    /// An IANA name. Absent in a request, it is the machine's; a view always has it.
    #[serde(default)]
    #[ts(optional = nullable)]
    pub time_zone: Option<String>,
    /// For cron: the day of the month and the weekday must both match, where either is usually enough.
    #[serde(default)]
    pub both_days: bool,
}

/// In a request, what is absent comes from the file, or else from the defaults. A view lacks only `usd`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ScheduleBudget {
    /// For each run, as are `minutes` and `usd`.
    pub turns: Option<u32>,
    pub minutes: Option<f64>,
    pub usd: Option<f64>,
    /// Over the schedule's runs of the last 24 hours.
    pub daily_turns: Option<u32>,
}

/// What a schedule starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ScheduledWork {
    /// Where it runs.
    pub folder: PathBuf,
    /// As `run/start` takes it: a name, a file or `spell:NAME`.
    pub workflow: String,
    pub task: String,
    pub args: BTreeMap<String, String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub tier: Option<Tier>,
}

words! {
    ScheduleState {
        Active = "active",
        Disabled = "disabled",
        /// It comes from a repository, and waits for `project/trust`.
        Held = "held",
        /// Its file is gone or invalid.
        Broken = "broken",
        /// It has no time left.
        Finished = "finished",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ScheduleView {
    pub id: ScheduleId,
    /// The workflow's or spell's.
    pub name: String,
    #[serde(flatten)]
    pub work: ScheduledWork,
    /// `None` for a shipped one.
    pub path: Option<PathBuf>,
    /// It is the file's own `schedule:`, so it can be disabled and not deleted.
    pub from_file: bool,
    pub timing: Timing,
    /// How late a run may still start.
    pub catch_up_ms: u64,
    pub budget: ScheduleBudget,
    pub state: ScheduleState,
    /// Why it is held or broken, or why a run that is due has not started.
    pub problem: Option<String>,
    pub hint: Option<String>,
    /// `None` when it is disabled or finished.
    pub next_at: Option<Timestamp>,
    /// Its run that has not ended.
    pub running: Option<RunId>,
    pub last: Option<Execution>,
    pub created_at: Timestamp,
}

words! {
    ExecutionOutcome {
        /// See `run` and `status`.
        Started = "started",
        Skipped = "skipped",
        /// The catch-up window had passed.
        Missed = "missed",
        /// The run could not start.
        Refused = "refused",
    }
}

words! {
    /// Why a due time was skipped or missed.
    ExecutionCause {
        /// The last run had not ended.
        Overlap = "overlap",
        /// The day's turns were spent.
        Budget = "budget",
        Held = "held",
        Broken = "broken",
        /// It had run before the clock was set back.
        Repeated = "repeated",
        /// The daemon was stopped, the machine slept or the clock was set forward.
        Late = "late",
        /// Other schedules' runs took every place.
        Limit = "limit",
    }
}

/// What became of a due time, or of a "run now".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Execution {
    /// Grows with each one, over all schedules.
    pub number: u64,
    pub schedule: ScheduleId,
    pub name: String,
    /// `None` for "run now".
    pub due_at: Option<Timestamp>,
    pub at: Timestamp,
    pub outcome: ExecutionOutcome,
    /// How many due times in a row ended like this. `due_at` is the last of them.
    pub times: u64,
    pub cause: Option<ExecutionCause>,
    /// Why it did not start, in words.
    pub reason: Option<String>,
    pub hint: Option<String>,
    pub run: Option<RunId>,
    pub status: Option<RunStatus>,
    pub ended_at: Option<Timestamp>,
}

/// Whether the daemon starts at login.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ServiceView {
    pub installed: bool,
    /// Its systemd unit or launchd agent. `None` on a system that has neither.
    pub path: Option<PathBuf>,
}

words! {
    WorkerId {
        Scheduler = "scheduler",
        Indexing = "indexing",
        Embedding = "embedding",
        Reflection = "reflection",
        Meditation = "meditation",
        Routing = "routing",
        WarmAgents = "warm-agents",
    }
}

words! {
    WorkerState {
        Idle = "idle",
        Working = "working",
        /// A setting turns it off.
        Off = "off",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BackgroundWorker {
    pub id: WorkerId,
    /// What it does, and what wakes it.
    pub description: String,
    pub state: WorkerState,
    /// When it last began, since the daemon started.
    pub last_at: Option<Timestamp>,
    pub next_at: Option<Timestamp>,
    pub spends_tokens: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ScheduleBoard {
    pub schedules: Vec<ScheduleView>,
    /// The latest 50, newest first.
    pub executions: Vec<Execution>,
    pub workers: Vec<BackgroundWorker>,
    pub service: ServiceView,
}

/// Of every project. It first reads their files again, and those of the project that `folder` is in.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ScheduleList {
    #[serde(default)]
    #[ts(optional)]
    pub folder: Option<PathBuf>,
}

/// `schedule/changed` follows each change.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ScheduleWatch {}

/// Makes every check that a start would make.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ScheduleCreate {
    pub command: String,
    #[serde(flatten)]
    pub work: ScheduledWork,
    pub timing: Timing,
    #[serde(default)]
    #[ts(optional = nullable)]
    pub catch_up_ms: Option<u64>,
    #[serde(default)]
    pub budget: ScheduleBudget,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ScheduleCreated {
    #[serde(flatten)]
    pub schedule: ScheduleView,
    /// Its first few times.
    pub times: Vec<Timestamp>,
    /// `None` when the repository's set-up is not trusted yet, or the command was sent before.
    pub preview: Option<RunPreview>,
    pub warnings: Vec<String>,
}

words! {
    ScheduleAction {
        /// From now on. Times that passed while it was disabled are not made up for.
        Enable = "enable",
        /// A run that has started goes on.
        Disable = "disable",
        /// Refused while its last run has not ended. The answer's `last` has the run.
        Run = "run",
        Delete = "delete",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ScheduleControl {
    pub command: String,
    pub schedule: ScheduleId,
    pub action: ScheduleAction,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ScheduleExecutions {
    #[serde(default)]
    #[ts(optional)]
    pub schedule: Option<ScheduleId>,
    #[serde(default)]
    #[ts(optional)]
    pub limit: Option<usize>,
}

/// The next five times, or why the timing is not valid.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SchedulePreview {
    pub timing: Timing,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NextTimes {
    pub time_zone: String,
    pub times: Vec<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WorkerList {}

/// A schedule of a repository's file, as `project/trust` shows it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BroughtSchedule {
    #[serde(flatten)]
    pub schedule: ScheduleView,
    pub permissions: Vec<StepPermit>,
    /// The commands, prompts and requests of those steps, each after its id.
    pub deeds: Vec<String>,
    /// Of all that it would run.
    pub digest: String,
    pub trusted: bool,
}
