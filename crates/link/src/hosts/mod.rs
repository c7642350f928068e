//! This machine as a device: the hosts that it is paired with.

mod connection;
mod routes;

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use flowsmith_host::now;
use flowsmith_protocol::{
    DeviceId,
    method::{HostEdit, HostView},
    rpc::{Error, Reason},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

pub use self::routes::StartSsh;
use self::{
    connection::Live,
    routes::{Failure, Target},
};
use crate::{
    Code, Result, address, checked_name,
    code::Card,
    file::File,
    frame::{Refusal, Welcome},
    is_same_name,
    key::{Identity, Key},
    tidy,
};

const MAX_HOSTS: usize = 64;

pub struct Hosts {
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

struct State {
    stored: File<Stored>,
    live: HashMap<Key, Live>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Stored {
    identity: Identity,
    hosts: Vec<Known>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Known {
    key: Key,
    name: String,
    /// In place of the card's.
    ssh: Option<String>,
    /// What it last said.
    welcome: Welcome,
}

impl Known {
    fn target(&self) -> Target {
        let card = self.welcome.card.clone();
        let card = Card { ssh: self.ssh.clone().or(card.ssh), ..card };
        Target { key: self.key, card, room: self.welcome.room, secret: None }
    }
}

fn checked(welcome: Welcome) -> Welcome {
    Welcome { version: tidy(&welcome.version), card: welcome.card.checked(), ..welcome }
}

impl Stored {
    fn find(&self, wanted: &str) -> Result<&Known> {
        let by_key = self.hosts.iter().find(|host| host.key.to_string() == wanted);
        by_key
            .or_else(|| self.hosts.iter().find(|host| is_same_name(&host.name, wanted)))
            .ok_or_else(|| {
                Error::new(Reason::NotFound, format!("there is no host {wanted}")).hint(
                    "`flowsmith hosts` lists them, and `flowsmith hosts add CODE` pairs with one.",
                )
            })
    }

    fn is_free(&self, name: &str, key: Key) -> bool {
        self.hosts.iter().all(|host| host.key == key || !is_same_name(&host.name, name))
    }

    fn free_name(&self, name: &str, key: Key) -> Result<String> {
        let name = checked_name(name)?;
        if !self.is_free(&name, key) {
            return Err(Error::refused(format!("another host is called {name}")));
        }
        Ok(name)
    }
}

impl Hosts {
    pub fn read(file: PathBuf, changed: watch::Sender<()>) -> Arc<Self> {
        let state = State { stored: File::read(file), live: HashMap::new() };
        Arc::new(Self { state: Mutex::new(state), changed })
    }

    /// Fails if the file of hosts could not be read.
    pub fn check(&self) -> Result<()> {
        self.state.lock().stored.check()
    }

    pub fn view(&self) -> Vec<HostView> {
        let state = self.state.lock();
        state.stored.hosts.iter().map(|host| state.show(host)).collect()
    }

    /// By its name or key, with what it calls this machine.
    pub fn find(&self, wanted: &str) -> Result<(HostView, DeviceId)> {
        let state = self.state.lock();
        let host = state.stored.find(wanted)?;
        Ok((state.show(host), host.welcome.device))
    }

    pub async fn add(
        self: &Arc<Self>,
        code: Code,
        name: Option<String>,
        ssh: Option<String>,
        start_ssh: StartSsh,
    ) -> Result<HostView> {
        let Code { key, secret, expiry, card } = code;
        let ssh = ssh.as_deref().map(address::ssh).transpose()?;
        // Stored before the code is spent on it.
        let (identity, name) = self.state.lock().stored.change(|stored| {
            if stored.hosts.iter().filter(|host| host.key != key).count() == MAX_HOSTS {
                return Err(Error::refused(format!(
                    "a machine pairs with at most {MAX_HOSTS} hosts"
                )));
            }
            Ok((
                stored.identity.clone(),
                name.map(|name| stored.free_name(&name, key)).transpose()?,
            ))
        })?;
        let card = Card { ssh: ssh.clone().or(card.ssh), ..card };
        let target = Target { key, card, room: secret.room(), secret: Some(secret) };
        let reached = target.reach(&identity, &start_ssh).await;
        let reached = reached.map_err(|failure| not_paired(failure, &target.card.name, expiry))?;
        let welcome = checked(reached.welcome.clone());
        let mut state = self.state.lock();
        let host = state.stored.change(|stored| {
            let before = stored.hosts.extract_if(.., |host| host.key == key).next();
            let (old_name, old_ssh) = before.map(|host| (host.name, host.ssh)).unzip();
            let own = &welcome.card.name;
            let mut names = name
                .into_iter()
                .chain(old_name)
                .chain([own.clone()])
                .chain((2..).map(|n| format!("{own}-{n}")));
            let name =
                names.find(|name| stored.is_free(name, key)).expect("there is no last number");
            let host =
                Known { key, name, ssh: ssh.or(old_ssh.flatten()), welcome: welcome.clone() };
            stored.hosts.push(host.clone());
            Ok(host)
        })?;
        state.live.remove(&key);
        self.adopt(&mut state, key, reached, start_ssh);
        Ok(state.show(&host))
    }

    pub fn edit(&self, HostEdit { host, name, ssh }: HostEdit) -> Result<HostView> {
        let ssh = ssh
            .map(|ssh| (!ssh.trim().is_empty()).then(|| address::ssh(&ssh)).transpose())
            .transpose()?;
        let mut state = self.state.lock();
        let host = state.stored.change(|stored| {
            let mut host = stored.find(&host)?.clone();
            host.name = name.map_or(Ok(host.name), |name| stored.free_name(&name, host.key))?;
            host.ssh = ssh.unwrap_or(host.ssh);
            stored
                .hosts
                .iter_mut()
                .filter(|it| it.key == host.key)
                .for_each(|it| *it = host.clone());
            Ok(host)
        })?;
        self.changed.send_replace(());
        Ok(state.show(&host))
    }

    pub fn forget(&self, wanted: &str) -> Result<()> {
        let mut state = self.state.lock();
        let key = state.stored.find(wanted)?.key;
        state.stored.change(|stored| {
            stored.hosts.retain(|host| host.key != key);
            Ok(())
        })?;
        state.live.remove(&key);
        self.changed.send_replace(());
        Ok(())
    }
}

impl State {
    fn show(&self, host: &Known) -> HostView {
        let (Card { addresses, ssh, relay, .. }, live) =
            (host.target().card, self.live.get(&host.key));
        HostView {
            key: host.key.to_string(),
            name: host.name.clone(),
            addresses,
            ssh,
            relay,
            rights: host.welcome.rights,
            version: host.welcome.version.clone(),
            route: live.and_then(Live::route),
            problem: live.and_then(|live| Some(live.problem.as_ref()?.1.message.clone())),
        }
    }
}

fn unreachable(name: &str, why: &str) -> Error {
    Error::new(Reason::Unreachable, format!("cannot reach {name}: {why}"))
        .hint("Check that it is awake and that its daemon runs. `flowsmith remote` there shows its routes.")
}

fn not_paired(failure: Failure, name: &str, expiry: u64) -> Error {
    let why = match failure {
        // A host leaves the room of a code when the code expires.
        Failure::Unreachable(_) if now() / 1000 > expiry => "the code has expired",
        Failure::Unreachable(why) => return unreachable(name, &why),
        Failure::Refused(Refusal::Full) => {
            return Error::refused(format!("{name} has too many devices"))
                .hint("Revoke one there, and try this code again.");
        }
        Failure::Refused(Refusal::Expired) => "the code has expired",
        Failure::Refused(Refusal::Used) => "the code has been used",
        Failure::Refused(Refusal::Unknown | Refusal::Revoked) => {
            "the code was withdrawn, or is damaged"
        }
    };
    Error::refused(why).hint(format!("Run `flowsmith pair` on {name} for a new one."))
}
