//! The commands that steer a staged run. Doc comments here are the help text.

use std::str::FromStr;

use clap::{Args, Subcommand, ValueEnum};
use flowsmith_protocol::{GateId, RunId};

use super::pair;

#[derive(Debug, Subcommand)]
pub enum StageCommand {
    /// Leave the stage that waits, and hand over to the next
    Next(NextArgs),
    /// Send the present stage's agent a follow-up, and print its reply
    Say {
        /// The run, such as r1
        run: RunId,
        /// Your message, in quotes
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Only the agent of this project or lens [default: all]
        #[arg(long)]
        lane: Option<String>,
    },
    /// Print a document that a stage wrote, or one of a run's .plan files
    Document {
        /// The run, such as r1
        run: RunId,
        /// Its stage, file name or path [default: the last stage's, or STATE.md]
        name: Option<String>,
    },
    /// Print the findings of a run's reviews, with those that were decided for you
    Findings {
        /// The run, such as r1
        run: RunId,
    },
    /// Send findings to the stage that wrote the code
    Fix {
        /// The run, such as r1
        run: RunId,
        /// As `flowsmith findings` numbers them [default: those that must be fixed]
        #[arg(value_name = "NUMBER", value_delimiter = ',')]
        findings: Vec<usize>,
        /// What the agent is told besides
        #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
    },
    /// Set whether a staged run goes on by itself between gates
    Auto {
        /// The run, such as r1
        run: RunId,
        /// With off, it waits after every stage
        #[arg(ignore_case = true)]
        switch: Switch,
    },
    /// Let the running steps finish, and start no other until `resume`
    Pause {
        /// The run, such as r1
        run: RunId,
    },
}

#[derive(Debug, Args)]
pub struct NextArgs {
    /// The run, or its gate, with which no later stage is passed by mistake
    #[arg(value_name = "RUN|GATE")]
    pub at: GateOrRun,
    /// The handoff note [default: what the stage's agents last said]
    #[arg(short, long, value_name = "NOTE", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// Edit the note and the briefs in $VISUAL or $EDITOR first
    #[arg(short, long)]
    pub edit: bool,
    /// What one project's agent is told of its part; the project is not skipped
    #[arg(long, value_name = "PROJECT=TEXT", value_parser = pair)]
    pub brief: Vec<(String, String)>,
    /// Give this project no agent in the next stage
    #[arg(long, value_name = "PROJECT")]
    pub skip: Vec<String>,
    /// Give it one, although it would be skipped
    #[arg(long, value_name = "PROJECT")]
    pub no_skip: Vec<String>,
    /// Go on past a review that is stale or not can-merge, or without the contract
    #[arg(long)]
    pub anyway: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

/// A run stands for the gate at which it waits.
#[derive(Clone, Copy, Debug)]
pub enum GateOrRun {
    Gate(GateId),
    Run(RunId),
}

impl FromStr for GateOrRun {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let at = text.parse().map(Self::Gate).or_else(|_| text.parse().map(Self::Run));
        at.map_err(|_| "a run id looks like r1, and a gate id like g1")
    }
}
