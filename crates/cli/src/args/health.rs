//! The arguments of the commands that examine an installation or a project. Doc comments here are the help text.

use clap::{Args, Subcommand};
use flowsmith_protocol::method::Component;

use super::word;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum HealthCommand {
    /// Check git, the agents, the daemon and all else that Flowsmith needs
    #[command(visible_alias = "healer")]
    Doctor(DoctorArgs),
    /// Try each part of Flowsmith in a scratch folder
    Diagnose,
    /// Rank what makes this project hard for agents
    Audit {
        /// Mend these findings; with no id, pick them on the terminal and see each change first
        #[arg(long, value_name = "ID", num_args = 0..)]
        fix: Option<Vec<String>>,
    },
}

#[derive(Debug, Args)]
pub struct DoctorArgs {
    /// Mend what is safe to mend, and check again
    #[arg(short, long)]
    pub fix: bool,
    /// Check only this; may be repeated
    #[arg(short, long = "component", value_name = "COMPONENT", value_delimiter = ',', ignore_case = true,
        value_parser = word::<Component>(Component::WORDS))]
    pub components: Vec<Component>,
    /// Install what is missing: the embedding model, and AGENT or else the default agent
    #[arg(short, long, value_name = "AGENT")]
    pub install: Option<Option<String>>,
    /// Run the command that installs an agent without asking
    #[arg(short, long, requires = "install")]
    pub yes: bool,
    /// End the leftover processes that are provably Flowsmith's
    #[arg(short, long)]
    pub kill_zombies: bool,
}
