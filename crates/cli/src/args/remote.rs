//! The arguments about other machines. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};
use flowsmith_protocol::method::{RemoteSettings, Rights};

use super::word;

#[derive(Debug, Default, Args)]
pub struct TargetArgs {
    /// Act on this paired host; '' is this machine [env: FLOWSMITH_HOST]
    #[arg(id = "on_host", long = "host", global = true, value_name = "NAME", display_order = 101)]
    pub host: Option<String>,
    /// Stand in this folder, which with --host is that machine's
    #[arg(id = "in_folder", short = 'C', global = true, value_name = "FOLDER", display_order = 102,
        value_hint = ValueHint::DirPath)]
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum RemoteCommand {
    /// Show a code that lets one phone or computer reach this machine
    Pair {
        /// What the device may do: look, also answer gates, or everything
        #[arg(long, default_value = "full", ignore_case = true, value_parser = word::<Rights>(Rights::WORDS))]
        rights: Rights,
        /// How long the code lasts
        #[arg(long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1440))]
        minutes: u32,
        #[command(flatten)]
        routes: RouteArgs,
    },
    /// Show or change the routes by which devices reach this machine
    Remote {
        #[command(subcommand)]
        command: Option<RoutesCommand>,
    },
    /// List, rename, limit and revoke the devices that may reach this machine
    Devices {
        #[command(subcommand)]
        command: Option<DevicesCommand>,
    },
    /// List, add and remove the machines that `--host` can name
    Hosts {
        #[command(subcommand)]
        command: Option<HostsCommand>,
    },
}

#[derive(Debug, Subcommand)]
pub enum RoutesCommand {
    /// Show each route and how it stands
    Show,
    /// Turn routes on or off; what is not named stays
    Set {
        #[command(flatten)]
        on: RouteArgs,
        #[command(flatten)]
        off: NoRouteArgs,
    },
    /// Turn every route off; devices stay paired
    Off,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Routes, which stay on")]
pub struct RouteArgs {
    /// Listen on every network of this machine
    #[arg(long)]
    lan: bool,
    /// Be reached through this relay
    #[arg(long, value_name = "URL")]
    relay: Option<String>,
    /// Be reached through SSH, as USER@HOST or ssh://USER@HOST:PORT
    #[arg(long, value_name = "DEST")]
    ssh: Option<String>,
    /// Where the phone app is served, for the QR code to open
    #[arg(long, value_name = "URL")]
    app: Option<String>,
    /// The port for --lan and --ssh; 0 picks a free one [at first: 7767]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// With --lan, tell devices this address in place of the machine's own; repeat it for several
    #[arg(long, value_name = "HOST[:PORT]|URL")]
    address: Vec<String>,
    /// What devices call this machine
    #[arg(long)]
    name: Option<String>,
}

impl RouteArgs {
    pub fn apply(self, to: &mut RemoteSettings) {
        let Self { lan, relay, ssh, app, port, address, name } = self;
        to.lan |= lan;
        to.relay = relay.or(to.relay.take());
        to.ssh = ssh.or(to.ssh.take());
        to.app = app.or(to.app.take());
        to.port = port.unwrap_or(to.port);
        if !address.is_empty() {
            to.addresses = address;
        }
        if let Some(name) = name {
            to.name = name;
        }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "To turn off")]
pub struct NoRouteArgs {
    /// Stop listening on this machine's networks
    #[arg(long, conflicts_with = "lan")]
    no_lan: bool,
    /// Leave the relay
    #[arg(long, conflicts_with = "relay")]
    no_relay: bool,
    /// Stop offering SSH
    #[arg(long, conflicts_with = "ssh")]
    no_ssh: bool,
    /// Forget where the phone app is served
    #[arg(long, conflicts_with = "app")]
    no_app: bool,
    /// Tell devices the machine's own addresses again
    #[arg(long, conflicts_with = "address")]
    no_address: bool,
}

impl NoRouteArgs {
    pub fn apply(self, to: &mut RemoteSettings) {
        to.lan &= !self.no_lan;
        to.relay.take_if(|_| self.no_relay);
        to.ssh.take_if(|_| self.no_ssh);
        to.app.take_if(|_| self.no_app);
        to.addresses.retain(|_| !self.no_address);
    }
}

#[derive(Debug, Subcommand)]
pub enum DevicesCommand {
    /// List them, with their rights and whether they are connected
    List,
    /// Give one another name
    Rename {
        /// Its id or name
        device: String,
        /// The new name
        name: String,
    },
    /// Set what one may do
    Limit {
        /// Its id or name
        device: String,
        /// Look, also answer gates, or everything
        #[arg(ignore_case = true, value_parser = word::<Rights>(Rights::WORDS))]
        rights: Rights,
    },
    /// Shut one out at once
    Revoke {
        /// Its id or name
        device: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum HostsCommand {
    /// List them, and try to reach each
    List,
    /// Pair with the machine whose `flowsmith pair` showed this code
    Add {
        /// The code in quotes [default: asked for, or read from standard input]
        code: Option<String>,
        /// What to call it here [default: its own name]
        #[arg(long)]
        name: Option<String>,
        /// Its SSH destination, in place of the one that it announces
        #[arg(long, value_name = "DEST")]
        ssh: Option<String>,
    },
    /// Give one another name
    Rename {
        /// Its name on this machine
        host: String,
        /// The new name
        name: String,
    },
    /// Set the SSH destination of one; with none, use the one that it announces
    Ssh {
        /// Its name on this machine
        host: String,
        /// USER@HOST, ssh://USER@HOST:PORT or a name from ~/.ssh/config
        #[arg(value_name = "DEST")]
        destination: Option<String>,
    },
    /// Forget one, and have it revoke this machine if it can be reached
    Remove {
        /// Its name on this machine
        host: String,
    },
}
