//! The arguments of `schedule`. Doc comments here are the help text.

use std::{path::PathBuf, time::Duration};

use clap::{ArgGroup, Args, Subcommand, ValueHint};
use flowsmith_protocol::{ScheduleId, Tier};

use super::{pair, word};

#[derive(Debug, Subcommand)]
pub enum ScheduleCommand {
    /// Run a spell or a workflow in this folder at set times
    Create(Box<ScheduleArgs>),
    /// List the schedules of all projects
    #[command(visible_alias = "ls")]
    List,
    /// Show a schedule and its latest executions
    Show {
        /// The schedule, such as a1
        schedule: ScheduleId,
    },
    /// Start a schedule's run now, and follow it
    Run {
        /// The schedule, such as a1
        schedule: ScheduleId,
        /// Return once the run has started
        #[arg(long)]
        detach: bool,
    },
    /// Put a disabled schedule back to work, from now on
    Enable {
        /// The schedule, such as a1
        schedule: ScheduleId,
    },
    /// Keep a schedule, and start no more runs for it
    Disable {
        /// The schedule, such as a1
        schedule: ScheduleId,
    },
    /// Delete a schedule; its runs stay
    #[command(visible_alias = "delete")]
    Cancel {
        /// The schedule, such as a1
        schedule: ScheduleId,
    },
    /// List what became of each due time, newest first
    #[command(visible_alias = "history")]
    Executions {
        /// Only this schedule's
        schedule: Option<ScheduleId>,
        #[arg(short = 's', long = "schedule", hide = true, conflicts_with = "schedule")]
        named: Option<ScheduleId>,
        /// How many to list
        #[arg(short, long, default_value_t = 20, value_name = "N")]
        limit: usize,
    },
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("what").required(true), group = ArgGroup::new("when").required(true))]
pub struct ScheduleArgs {
    /// What to do, for a workflow that takes a task
    pub task: Option<String>,
    /// A spell, by its name or abbreviation
    #[arg(short, long, group = "what")]
    pub name: Option<String>,
    /// A workflow, by its name
    #[arg(short, long, group = "what", value_name = "NAME")]
    pub workflow: Option<String>,
    /// A spell's or a workflow's file
    #[arg(short, long, group = "what", value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// Minute, hour, day, month and weekday, as in "30 2 * * 1-5"
    #[arg(short, long, group = "when", value_name = "LINE")]
    pub cron: Option<String>,
    /// Now, and then each time that this has passed, as in 6h
    #[arg(short, long, group = "when", value_name = "TIME")]
    pub interval: Option<String>,
    /// Once, as in 2027-03-01T09:00
    #[arg(short, long, group = "when", value_name = "DATE")]
    pub at: Option<String>,
    /// An IANA name, as in Europe/Paris [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    pub time_zone: Option<String>,
    /// The cron line's day and weekday must both match, as in MoFlo
    #[arg(long, requires = "cron")]
    pub both_days: bool,
    /// How late a run may still start, as after a sleep [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = super::length_of_time)]
    pub catch_up: Option<Duration>,
    /// Set one of its arguments
    #[arg(long, value_name = "K=V", value_parser = pair)]
    pub arg: Vec<(String, String)>,
    /// The agent of the steps that name none
    #[arg(long)]
    pub agent: Option<String>,
    /// The model, by the agent's own name for it
    #[arg(long)]
    pub model: Option<String>,
    /// What the agents may do
    #[arg(long, ignore_case = true, value_parser = word::<Tier>(Tier::WORDS))]
    pub tier: Option<Tier>,
    /// The most agent turns in a run [default: the file's, or 30]
    #[arg(long, value_name = "N")]
    pub turns: Option<u32>,
    /// The most minutes of work in a run [default: the file's, or 40]
    #[arg(long, value_name = "N", value_parser = amount)]
    pub minutes: Option<f64>,
    /// The most dollars in a run, where the agent reports its cost
    #[arg(long, value_name = "N", value_parser = amount)]
    pub usd: Option<f64>,
    /// The most agent turns in any 24 hours [default: the file's, or 300]
    #[arg(long, value_name = "N")]
    pub daily_turns: Option<u32>,
    /// Show the next times and the plan, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// JSON has no word for what is not finite, and would send it as no limit at all.
fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it: &f64| it.is_finite()).ok_or("write a number more than zero")
}
