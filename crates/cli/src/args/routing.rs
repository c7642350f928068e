//! The arguments of the commands about routing. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};
use flowsmith_protocol::method::{ModelSize, TaskRole};

use super::word;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum RoutingCommand {
    /// Recommend a role, an agent and a model for a task
    Route(RoutedTask),
    /// Teach routing, and see what it has learned
    Routing {
        #[command(subcommand)]
        command: Option<RoutingAction>,
    },
}

#[derive(Debug, Args)]
pub struct RoutedTask {
    /// What is to be done, or `-` to read it from standard input
    #[arg(value_name = "TASK", required_unless_present = "task")]
    pub words: Vec<String>,
    /// The same, as a flag
    #[arg(short, long, conflicts_with = "words", allow_hyphen_values = true)]
    pub task: Option<String>,
}

#[derive(Debug, Subcommand)]
pub enum RoutingAction {
    /// Give a task's role, or say how an agent did on it
    Learn {
        #[command(flatten)]
        task: RoutedTask,
        /// The role that such a task has in this project
        #[arg(long, ignore_case = true, value_parser = word::<TaskRole>(TaskRole::WORDS))]
        role: Option<TaskRole>,
        /// The agent that did it; it succeeded, unless you add --failed
        #[arg(long)]
        agent: Option<String>,
        /// The size of that agent's model
        #[arg(long, ignore_case = true, value_parser = word::<ModelSize>(ModelSize::WORDS))]
        size: Option<ModelSize>,
        /// That agent failed
        #[arg(long)]
        failed: bool,
    },
    /// List the kinds of task that this project has seen
    Patterns {
        /// Only those of this role
        #[arg(long, ignore_case = true, value_parser = word::<TaskRole>(TaskRole::WORDS))]
        role: Option<TaskRole>,
    },
    /// Merge patterns that say the same, and drop stale ones
    Consolidate,
    /// Copy patterns to or from another project or a file
    Transfer {
        /// A project's folder, or a file that --to wrote [default: this project]
        #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
        from: Option<PathBuf>,
        /// A project's folder, or a file to write [default: this project]
        #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
        to: Option<PathBuf>,
    },
    /// Show each agent's success and cost, the breakers and the pins [the default]
    Stats {
        /// Of all projects together
        #[arg(long)]
        all: bool,
    },
}
