//! Other machines: the devices that reach this daemon, and the hosts that it reaches for its clients.

use std::{ffi::OsStr, path::PathBuf, sync::Arc, time::Duration};

use flowsmith_failure::{Explain, Result};
use flowsmith_home::Paths;
use flowsmith_host::{Env, Launch};
use flowsmith_library::is_path;
use flowsmith_link::{Channel, Code, Hosts, StartSsh, Station};
use flowsmith_protocol::{
    DeviceId, VERSION,
    method::{
        Call, DeviceRevoke, Hello, HostAdd, HostRemove, HostRemoved, HostView, LibraryCheck,
        Method, RemoteView, Rights, SPELL, SpellList, WorkflowList,
    },
    rpc::{Error, Reason},
};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use crate::daemon::Daemon;

/// How long a host that is removed has to revoke this machine.
const PARTING_TIME: Duration = Duration::from_secs(8);

pub(crate) struct Remote {
    pub(crate) station: Arc<Station>,
    pub(crate) hosts: Arc<Hosts>,
    changed: watch::Sender<()>,
}

impl Remote {
    /// Also returns the channels that devices open.
    pub(crate) async fn start(
        paths: &Paths,
        env: &Env,
    ) -> (Self, mpsc::UnboundedReceiver<(DeviceId, Channel)>) {
        let (changed, (opened, channels)) = (watch::Sender::new(()), mpsc::unbounded_channel());
        let page = env.get(OsStr::new(flowsmith_web::FOLDER_VARIABLE)).map(PathBuf::from);
        let station =
            Station::start(paths.home.join("remote.json"), page, changed.clone(), opened).await;
        let hosts = Hosts::read(paths.home.join("hosts.json"), changed.clone());
        (Self { station, hosts, changed }, channels)
    }

    pub(crate) fn view(&self) -> RemoteView {
        RemoteView { hosts: self.hosts.view(), ..self.station.view() }
    }

    /// Fails if the hosts could not be read, since a list without them would mislead.
    pub(crate) fn checked_view(&self) -> Result<RemoteView> {
        self.hosts.check().map(|()| self.view())
    }

    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub(crate) fn key(&self) -> String {
        self.station.key()
    }

    pub(crate) fn rights(&self, device: DeviceId) -> Result<Rights> {
        self.station
            .rights(device)
            .ok_or_else(|| Error::new(Reason::Revoked, "this device was revoked"))
    }

    pub(crate) fn allow(&self, device: DeviceId, method: &str) -> Result<()> {
        let has = self.rights(device)?;
        let Some(needed) = Rights::needed_for(method) else {
            return Err(Error::new(
                Reason::Forbidden,
                format!("{method} works only at the host itself"),
            ));
        };
        if has >= needed {
            return Ok(());
        }
        let limit = if has == Rights::View { "view" } else { "view and answer gates" };
        Err(Error::new(Reason::Forbidden, format!("this device may only {limit}"))
            .hint(remedy(device, needed)))
    }
}

fn remedy(device: DeviceId, needed: Rights) -> String {
    format!("On the host, `flowsmith devices limit {device} {needed}` allows it.")
}

pub(crate) fn request<M: Method>(id: Value, params: M) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": M::NAME, "params": params}).to_string()
}

impl Daemon {
    fn ssh(self: &Arc<Self>) -> StartSsh {
        let daemon = self.clone();
        Arc::new(move |args| {
            let daemon = daemon.clone();
            Box::pin(async move {
                let launch = Launch::new("ssh", &daemon.paths.home, daemon.env_or_own(None).await);
                daemon.host.spawn(launch.args(args).with_stdin()).map_err(|it| it.explain().message)
            })
        })
    }

    /// A channel to a host, and its reply to a `hello` under `id`.
    pub(crate) async fn greet_host(
        self: &Arc<Self>,
        host: &str,
        id: Value,
    ) -> Result<(Channel, String)> {
        let hello = request(id, Hello { token: String::new(), protocol: VERSION, host: None });
        // The kept link may have died unnoticed, as when a laptop changes networks. A new one tries every route.
        for _ in 0..2 {
            let mut channel = self.remote.hosts.open(host, self.ssh()).await?;
            channel.sender.send(&hello).await;
            if let Some(reply) = channel.receiver.receive().await {
                return Ok((channel, reply));
            }
        }
        Err(Error::new(Reason::Unreachable, format!("the link to {host} keeps closing")))
    }

    pub(crate) async fn add_host(self: &Arc<Self>, params: HostAdd) -> Result<HostView> {
        let code: Code = params.code.parse()?;
        if code.key.to_string() == self.remote.key() {
            return Err(Error::invalid("this code is this machine's own").hint(
                "Give it to the other device, or run `flowsmith pair` on the other machine.",
            ));
        }
        self.remote.hosts.add(code, params.name, params.ssh, self.ssh()).await
    }

    pub(crate) async fn remove_host(self: &Arc<Self>, params: HostRemove) -> Result<HostRemoved> {
        let (HostView { key, name, .. }, device) = self.remote.hosts.find(&params.host)?;
        let revoke = async {
            let mut channel = match self.greet_host(&key, json!(1)).await {
                Ok((channel, _)) => channel,
                Err(error) => return error.data.reason == Reason::Revoked,
            };
            channel
                .sender
                .send(&request(json!(2), DeviceRevoke { device: device.to_string() }))
                .await;
            let reply = channel.receiver.receive().await.unwrap_or_default();
            serde_json::from_str::<Value>(&reply).is_ok_and(|reply| reply.get("result").is_some())
        };
        let is_revoked = tokio::time::timeout(PARTING_TIME, revoke).await.unwrap_or(false);
        self.remote.hosts.forget(&key)?;
        Ok(HostRemoved { name, is_revoked })
    }

    /// What a method's name does not settle, for a device with limited rights. It revokes only itself. And it reads no
    /// project that holds a home folder, where the keys to more rights lie. Nor does it have a file of its choice
    /// read as a workflow, since the problems quote the file.
    pub(crate) async fn hold_to_rights(
        self: &Arc<Self>,
        device: DeviceId,
        call: &Call,
    ) -> Result<()> {
        if self.remote.rights(device)? == Rights::Full {
            return Ok(());
        }
        let forbidden =
            |why| Err(Error::new(Reason::Forbidden, why).hint(remedy(device, Rights::Full)));
        let place = match call {
            Call::DeviceRevoke(params) if params.device.parse().ok() != Some(device) => {
                return forbidden("this device may revoke only itself, by its id");
            }
            Call::WorkflowList(WorkflowList { only: Some(name), .. }) if is_path(name) => {
                return forbidden("a device with limited rights names a workflow, not a file");
            }
            Call::SpellList(SpellList { only: Some(name), .. }) if !name.starts_with(SPELL) => {
                return forbidden("a device with limited rights names a spell, not a file");
            }
            Call::LibraryCheck(LibraryCheck { key, text })
                if !self
                    .library_place(key.clone())
                    .await
                    .and_then(|it| it.read())
                    .is_ok_and(|it| it.text == *text) =>
            {
                return forbidden("a device with limited rights checks only what is saved");
            }
            Call::ChangeDiff(params) => params.of,
            Call::FileList(params) => params.of,
            Call::FileRead(params) => params.of,
            Call::FileFind(params) => params.of,
            _ => return Ok(()),
        };
        let user = self.env.get(OsStr::new("HOME")).map(PathBuf::from);
        let homes = [self.paths.home.clone(), self.paths.settings.clone()].into_iter().chain(user);
        let homes: Vec<_> = homes.flat_map(|home| home.canonicalize()).collect();
        let mut tops = self.tops_of(place).await?.into_iter().flat_map(|top| top.canonicalize());
        if tops.any(|top| homes.iter().any(|home| home.starts_with(&top))) {
            return forbidden("a device with limited rights reads no files in a home folder");
        }
        Ok(())
    }
}
