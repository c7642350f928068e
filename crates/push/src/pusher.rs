//! Each device's subscription, and what is still to be sent to it.
//!
//! A gate is recorded once its push has been taken, so a restart neither loses nor repeats it. A crash between
//! the two repeats one, which replaces the first on the phone.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use flowsmith_protocol::{DeviceId, GateId, Overview, method::PushSubscription, rpc::Error};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::{
    news::{News, Origin},
    service::{Fault, Target},
};

const FORMAT: u32 = 1;
/// While a service is down, the oldest completions give way. Gates never do.
const MAX_ENDINGS: usize = 20;
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub struct Pusher {
    path: PathBuf,
    mock: Option<String>,
    state: Mutex<State>,
    is_wanted: watch::Sender<bool>,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    version: u32,
    devices: BTreeMap<DeviceId, Device>,
    #[serde(skip)]
    origin: Origin,
    #[serde(skip)]
    holds: HashMap<DeviceId, usize>,
    /// Those that have a task which sends to them.
    #[serde(skip)]
    served: BTreeSet<DeviceId>,
}

#[derive(Serialize, Deserialize)]
struct Device {
    subscription: PushSubscription,
    /// The open gates that need no push any more.
    told: BTreeSet<GateId>,
    #[serde(skip)]
    gates: Vec<News>,
    #[serde(skip)]
    endings: Vec<News>,
}

/// While it lasts, a device gets no push. The gates that are still open at its end are pushed then.
pub struct Hold(Arc<Pusher>, DeviceId);

impl Drop for Hold {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.holds.entry(self.1).and_modify(|count| *count -= 1);
        state.holds.retain(|_, count| *count > 0);
        self.0.serve_all(&mut state);
    }
}

impl Pusher {
    /// A file that cannot be read counts as empty, since a device subscribes again whenever it connects.
    /// `mock` is the origin of a push service for tests.
    pub fn open(path: PathBuf, mock: Option<String>) -> Arc<Self> {
        let stored = std::fs::read(&path).ok().and_then(|it| serde_json::from_slice(&it).ok());
        let state = stored.filter(|it: &State| it.version == FORMAT);
        let state = state.unwrap_or(State { version: FORMAT, ..State::default() });
        let is_wanted = watch::Sender::new(!state.devices.is_empty());
        Arc::new(Self { path, mock, state: Mutex::new(state), is_wanted })
    }

    /// Whether any device has a subscription.
    pub fn is_wanted(&self) -> watch::Receiver<bool> {
        self.is_wanted.subscribe()
    }

    /// The gates that are `open` when a device first subscribes are no news to it.
    pub fn subscribe(
        &self,
        id: DeviceId,
        subscription: PushSubscription,
        open: BTreeSet<GateId>,
    ) -> Result<(), Error> {
        Target::check(&subscription, self.mock.as_deref())?;
        let mut state = self.state.lock();
        let told = match state.devices.get(&id) {
            Some(known) if known.subscription == subscription => return Ok(()),
            // It is looking at the app, so what is open is no news to it either.
            Some(known) => &known.told | &open,
            None => open,
        };
        let device = Device { subscription, told, gates: Vec::new(), endings: Vec::new() };
        state.devices.insert(id, device);
        self.save(&state)
    }

    /// Ends the subscriptions of all other devices.
    pub fn retain(&self, is_kept: impl Fn(DeviceId) -> bool) -> Result<(), Error> {
        let mut state = self.state.lock();
        let before = state.devices.len();
        state.devices.retain(|id, _| is_kept(*id));
        if state.devices.len() == before { Ok(()) } else { self.save(&state) }
    }

    pub fn hold(self: &Arc<Self>, id: DeviceId) -> Hold {
        *self.state.lock().holds.entry(id).or_default() += 1;
        Hold(self.clone(), id)
    }

    /// Sends one push now, held or not.
    pub async fn test(&self, id: DeviceId, origin: &Origin) -> Result<(), Error> {
        let again = "Turn notifications off and on again in the app.";
        let subscription = self.state.lock().devices.get(&id).map(|it| it.subscription.clone());
        let subscription = subscription
            .ok_or_else(|| Error::refused("this device has no push subscription").hint(again))?;
        self.send(id, &subscription, &News::trial(), origin).await.map_err(|fault| match fault {
            Fault::Gone => {
                Error::failed("the push service has ended this subscription").hint(again)
            }
            Fault::Refused(why) => Error::failed(why).hint(again),
            Fault::Passing(why, _) => Error::failed(why)
                .hint("The host must reach the push service. Its daemon follows HTTPS_PROXY."),
        })
    }

    /// Starts to send what is new in `now`.
    pub fn look(self: &Arc<Self>, origin: Origin, before: &Overview, now: &Overview) {
        let endings = News::endings(before, now);
        let state = &mut *self.state.lock();
        state.origin = origin;
        let newest = now.gates.iter().map(|gate| gate.id).max();
        for (id, device) in &mut state.devices {
            // A subscription may know of a gate that is newer than this overview.
            device
                .told
                .retain(|it| Some(*it) > newest || now.gates.iter().any(|gate| gate.id == *it));
            let due = now
                .gates
                .iter()
                .filter(|it| device.subscription.gates && !device.told.contains(&it.id));
            device.gates = due.map(|gate| News::of_gate(gate, now)).collect();
            if device.subscription.completions && !state.holds.contains_key(id) {
                device.endings.extend_from_slice(&endings);
                device.endings.drain(..device.endings.len().saturating_sub(MAX_ENDINGS));
            }
        }
        self.serve_all(state);
    }

    fn serve_all(self: &Arc<Self>, state: &mut State) {
        for &id in state.devices.keys() {
            if state.next(id).is_some() && state.served.insert(id) {
                tokio::spawn(self.clone().serve(id));
            }
        }
    }

    async fn serve(self: Arc<Self>, id: DeviceId) {
        let mut wait = FIRST_WAIT;
        while let Some((subscription, news, origin)) = self.take_turn(id) {
            match self.send(id, &subscription, &news, &origin).await {
                Err(Fault::Passing(_, asked)) => {
                    tokio::time::sleep(wait.max(asked.unwrap_or_default())).await;
                    wait = (wait * 2).min(LONGEST_WAIT);
                }
                // What is refused would be refused again. `test` gives the cause.
                Ok(()) | Err(Fault::Gone | Fault::Refused(_)) => {
                    wait = FIRST_WAIT;
                    self.settle(id, &news);
                }
            }
        }
    }

    fn take_turn(&self, id: DeviceId) -> Option<(PushSubscription, News, Origin)> {
        let mut state = self.state.lock();
        let next =
            state.next(id).map(|(to, news)| (to.clone(), news.clone(), state.origin.clone()));
        if next.is_none() {
            state.served.remove(&id);
        }
        next
    }

    fn settle(&self, id: DeviceId, news: &News) {
        let mut state = self.state.lock();
        let Some(device) = state.devices.get_mut(&id) else { return };
        let Some(gate) = news.gate else { return device.endings.retain(|it| it != news) };
        device.gates.retain(|it| it.gate != news.gate);
        device.told.insert(gate);
        // Unsaved, the gate is at worst pushed again after a restart.
        let _ = self.save(&state);
    }

    async fn send(
        &self,
        id: DeviceId,
        to: &PushSubscription,
        news: &News,
        origin: &Origin,
    ) -> Result<(), Fault> {
        let target =
            Target::check(to, self.mock.as_deref()).map_err(|it| Fault::Refused(it.message))?;
        let sent = target.send(news.payload(origin, to.language)).await;
        if let Err(Fault::Gone) = sent {
            let mut state = self.state.lock();
            state
                .devices
                .retain(|it, device| *it != id || device.subscription.endpoint != to.endpoint);
            // Unsaved, the service says so again after a restart.
            let _ = self.save(&state);
        }
        sent
    }

    fn save(&self, state: &State) -> Result<(), Error> {
        self.is_wanted.send_replace(!state.devices.is_empty());
        let failed = |cause: &dyn std::error::Error| {
            let cause = cause.source().unwrap_or(cause);
            Error::failed(format!("cannot write {}: {cause}", self.path.display()))
        };
        let text = serde_json::to_vec(state).map_err(|error| failed(&error))?;
        flowsmith_host::write_private(&self.path, text).map_err(|error| failed(&error))
    }
}

impl State {
    fn next(&self, id: DeviceId) -> Option<(&PushSubscription, &News)> {
        let device = self.devices.get(&id).filter(|_| !self.holds.contains_key(&id))?;
        Some((&device.subscription, device.gates.first().or(device.endings.first())?))
    }
}
