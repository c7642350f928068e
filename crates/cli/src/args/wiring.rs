//! The arguments of `init`. Doc comments here are the help text.

use clap::{Args, Subcommand};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum WiringCommand {
    /// Give your own agent sessions in this project memory, gates, search and skills
    Init(InitArgs),
}

#[derive(Debug, Args)]
pub struct InitArgs {
    /// Write without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Take the wiring back
    #[arg(long)]
    pub remove: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Only this agent; repeat it for several [default: those installed or wired]
    #[arg(long, value_delimiter = ',')]
    pub agent: Vec<String>,
}
