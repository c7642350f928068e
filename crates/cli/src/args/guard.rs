//! The arguments of `guard`.

use clap::Subcommand;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum GuardCommand {
    /// Say whether a shell command is destructive, without running it
    Guard {
        /// The command in quotes, or - to read it from standard input
        #[arg(allow_hyphen_values = true)]
        command: String,
    },
}
