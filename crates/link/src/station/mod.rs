//! This machine as a host: its settings, its codes and its devices.

mod port;
mod register;
mod rooms;
mod visit;

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use flowsmith_host::now;
use flowsmith_protocol::{
    DeviceId,
    method::{
        DeviceEdit, DeviceInvite, DeviceView, Invitation, RemoteSettings, RemoteView, Rights,
    },
    rpc::Error,
};
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use self::{
    port::Port,
    register::{DAY, Device, MINUTE, Register},
    rooms::Room,
    visit::Visit,
};
use crate::{
    Channel, Code, Result,
    address::{self, MAX_ADDRESSES},
    checked_name,
    code::{Card, qr},
    file::File,
    key::{Key, Secret},
};

const CODE_MINUTES: u32 = 10;

pub struct Station {
    state: Mutex<State>,
    /// Held while the settings change.
    port: tokio::sync::Mutex<Option<Port>>,
    changed: watch::Sender<()>,
    opened: mpsc::UnboundedSender<(DeviceId, Channel)>,
    /// Served in place of the embedded phone app.
    page: Option<PathBuf>,
}

struct State {
    register: File<Register>,
    visits: Vec<Visit>,
    rooms: HashMap<(String, Key), Room>,
    listen_problem: Option<String>,
}

impl Station {
    /// Takes up the routes that `file` has turned on. The channels that devices open go to `opened`.
    pub async fn start(
        file: PathBuf,
        page: Option<PathBuf>,
        changed: watch::Sender<()>,
        opened: mpsc::UnboundedSender<(DeviceId, Channel)>,
    ) -> Arc<Self> {
        let register = File::<Register>::read(file);
        let listen_problem = register.check().err().map(|error| error.message);
        let settings = register.settings.clone();
        let state = State { register, visits: Vec::new(), rooms: HashMap::new(), listen_problem };
        let station = Arc::new(Self {
            state: Mutex::new(state),
            port: Default::default(),
            changed,
            opened,
            page,
        });
        *station.port.lock().await = Port::keep(&station, &settings, None);
        station.settle(&mut station.state.lock());
        station
    }

    /// Brings the rooms and the connected devices in line with the register, and tells the watchers.
    fn settle(self: &Arc<Self>, state: &mut State) {
        state.inform_visitors();
        self.arrange_rooms(state);
        self.changed.send_replace(());
    }

    pub fn key(&self) -> String {
        self.state.lock().register.identity.public.to_string()
    }

    /// `None` once it is revoked.
    pub fn rights(&self, id: DeviceId) -> Option<Rights> {
        Some(self.state.lock().register.device(id)?.rights)
    }

    /// By its id or name.
    pub fn device(&self, wanted: &str) -> Result<DeviceView> {
        let state = self.state.lock();
        Ok(state.show(state.register.find(wanted)?))
    }

    /// With no hosts.
    pub fn view(&self) -> RemoteView {
        let state = self.state.lock();
        RemoteView {
            settings: state.register.settings.clone(),
            addresses: state.card().addresses,
            listen_problem: state.listen_problem.clone(),
            is_on_relay: state.rooms.values().any(|room| room.is_joined),
            relay_problem: state.rooms.values().find_map(|room| room.problem.clone()),
            devices: state.register.devices.iter().map(|device| state.show(device)).collect(),
            hosts: Vec::new(),
        }
    }

    pub async fn set(self: &Arc<Self>, settings: RemoteSettings) -> Result<()> {
        let mut settings = checked(settings)?;
        let mut port = self.port.lock().await;
        let (before, was_deaf) = {
            let state = self.state.lock();
            state.register.check()?;
            (state.register.settings.clone(), state.listen_problem.is_some())
        };
        let is_moved = was_deaf || Port::address(&settings) != Port::address(&before);
        if is_moved && let Some(old) = port.take() {
            old.close().await;
        }
        let mut state = self.state.lock();
        let listener = state.register.change(|register| {
            let listener = if is_moved { Port::take(&mut settings)? } else { None };
            register.settings = settings;
            Ok(listener)
        });
        let (listener, result) = match listener {
            Ok(listener) => (listener, Ok(())),
            Err(error) => (None, Err(error)),
        };
        if is_moved {
            state.listen_problem = None;
            *port = Port::keep(self, &state.register.settings, listener);
        }
        self.settle(&mut state);
        result
    }

    pub fn invite(
        self: &Arc<Self>,
        DeviceInvite { rights, minutes }: DeviceInvite,
    ) -> Result<Invitation> {
        let life = u64::from(minutes.unwrap_or(CODE_MINUTES)) * MINUTE;
        if !(MINUTE..=DAY).contains(&life) {
            return Err(Error::invalid(format!("a code lasts 1 to {} minutes", DAY / MINUTE)));
        }
        let mut state = self.state.lock();
        state.register.check()?;
        let (card, settings) = (state.card(), &state.register.settings);
        if !card.has_route() {
            let why = if settings.lan { "it has no network address" } else { "no route is on" };
            let error = Error::refused(format!("no device could reach this machine: {why}"));
            return Err(
                error.hint("Run `flowsmith pair` with --lan, --relay URL or --ssh USER@HOST.")
            );
        }
        let own_page = card.addresses.first().filter(|_| !flowsmith_web::IS_HEADLESS);
        let app = settings.app.clone().or_else(|| address::page_at(own_page?));
        let (secret, expires_at) = (Secret::random(), now() + life);
        let code =
            Code { key: state.register.identity.public, secret, expiry: expires_at / 1000, card };
        let (code, link) =
            (code.after("flowsmith://"), app.map(|app| code.after(&format!("{app}#"))));
        let qr = qr(link.as_ref().unwrap_or(&code))?;
        let id =
            state.register.change(|register| Ok(register.issue(&secret, rights, expires_at)))?;
        self.settle(&mut state);
        Ok(Invitation { id, code, link, qr, expires_at })
    }

    pub fn uninvite(self: &Arc<Self>, invitation: &str) -> Result<()> {
        let mut state = self.state.lock();
        let saved = state.register.force(|register| register.withdraw(invitation));
        self.settle(&mut state);
        saved
    }

    pub fn edit(
        self: &Arc<Self>,
        DeviceEdit { device, name, rights }: DeviceEdit,
    ) -> Result<DeviceView> {
        let name = name.as_deref().map(checked_name).transpose()?;
        let mut state = self.state.lock();
        let id = state.register.find(&device)?.id;
        state.register.change(|register| {
            for device in register.devices.iter_mut().filter(|device| device.id == id) {
                device.name = name.clone().unwrap_or_else(|| device.name.clone());
                device.rights = rights.unwrap_or(device.rights);
            }
            Ok(())
        })?;
        self.settle(&mut state);
        Ok(state.show(state.register.find(&id.to_string())?))
    }

    /// From this call on the device has no rights. Call [`Self::disconnect_revoked`] next.
    pub fn revoke(&self, id: DeviceId) -> Result<()> {
        let saved = self.state.lock().register.force(|register| register.revoke(id, now()));
        saved.map_err(|error| {
            error.hint("The device is shut out only until the daemon stops. Mend the cause, then change any remote setting.")
        })
    }

    pub fn disconnect_revoked(self: &Arc<Self>) {
        self.settle(&mut self.state.lock());
    }
}

impl State {
    fn card(&self) -> Card {
        let RemoteSettings { name, lan, port, addresses, ssh, relay, .. } =
            self.register.settings.clone();
        let addresses = match lan {
            false => Vec::new(),
            true if addresses.is_empty() => address::of_interfaces(port),
            true => addresses.iter().flat_map(|it| address::direct(it, port)).collect(),
        };
        Card { name, addresses, ssh, port, relay }
    }

    fn show(&self, device: &Device) -> DeviceView {
        let Device { id, name, rights, invitation, paired_at, seen_at, .. } = device.clone();
        let route = self.visits.iter().filter(|it| it.device == id).map(|it| it.via.route()).min();
        DeviceView { id, name, rights, invitation, paired_at, seen_at, route }
    }
}

fn checked(settings: RemoteSettings) -> Result<RemoteSettings> {
    let RemoteSettings { name, lan, port, addresses, ssh, relay, app } = settings;
    let is_given = |text: &String| !text.trim().is_empty();
    let optional = |text: Option<String>, check: fn(&str) -> Result<String>| {
        text.filter(is_given).as_deref().map(check).transpose()
    };
    let addresses: Vec<_> =
        addresses.into_iter().filter(is_given).map(|it| it.trim().to_owned()).collect();
    if addresses.len() > MAX_ADDRESSES {
        return Err(Error::invalid(format!("a host announces at most {MAX_ADDRESSES} addresses")));
    }
    addresses.iter().try_for_each(|it| address::direct(it, port).map(drop))?;
    Ok(RemoteSettings {
        name: checked_name(&name)?,
        lan,
        port,
        addresses,
        ssh: optional(ssh, address::ssh)?,
        relay: optional(relay, address::relay)?,
        app: optional(app, address::app)?,
    })
}
