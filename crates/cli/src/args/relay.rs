//! The arguments of `relay` and `app`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};

const RELAY_HELP: &str = "\
It speaks no TLS, so it listens on loopback, for a proxy that does. HOST=0.0.0.0 opens it to the network.
Limits are variables too: RELAY_MAX_CONNECTIONS, RELAY_MAX_ROOMS, RELAY_MEMORY and others in docs/relay.md.";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum RelayCommand {
    /// Pass encrypted frames between hosts and devices that cannot reach each other
    #[command(after_help = RELAY_HELP)]
    Relay(RelayArgs),
    /// Put the phone app on a web server of your own
    #[command(subcommand)]
    App(AppCommand),
}

#[derive(Debug, Args)]
pub struct RelayArgs {
    /// Also serve the phone app; whoever serves it can read its keys
    #[arg(long)]
    pub app: bool,
    /// The address to listen on [default: $HOST, or 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    pub bind: Option<String>,
    /// The port, or 0 for any free one [default: $PORT, or 8787]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
}

#[derive(Debug, Subcommand)]
pub enum AppCommand {
    /// Write it as a static site, or update an earlier export
    Export {
        /// The site's folder
        #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
}
