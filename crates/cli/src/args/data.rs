//! The commands about the home folder as a whole.

use std::{path::PathBuf, time::Duration};

use clap::{Subcommand, ValueHint};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum DataCommand {
    /// Show what takes room, and remove the worktrees of runs that ended a while ago; their branches stay
    Clean {
        /// How long ago a run must have ended, such as 12h or 30d
        #[arg(long, default_value = "7d", value_name = "AGE", value_parser = super::length_of_time)]
        older_than: Duration,
        /// Also delete those runs' logs and transcripts, for good
        #[arg(long)]
        logs: bool,
        /// Show what would go and remove nothing
        #[arg(long)]
        dry_run: bool,
        /// Only show the size of each part of the home folder
        #[arg(long, conflicts_with_all = ["older_than", "logs", "dry_run"])]
        sizes: bool,
    },
    /// Write everything that cannot be made again to one file of JSON lines
    Export {
        /// A new file, or a folder for it
        #[arg(default_value = ".", value_hint = ValueHint::AnyPath)]
        path: PathBuf,
        /// Include credentials, pairings and the files that .worktreeinclude copied
        #[arg(long)]
        secrets: bool,
    },
}
