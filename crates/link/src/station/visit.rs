//! One connection of a device, from its handshake to its end.

use std::{sync::Arc, time::Duration};

use flowsmith_host::now;
use flowsmith_protocol::{DeviceId, VERSION, method::LinkRoute};
use tokio::{sync::OwnedSemaphorePermit, time::timeout};

use super::{State, Station, register::MINUTE};
use crate::{
    RELEASE,
    channels::{Event, Link, Side},
    frame::{Control, Frame, Refusal, Welcome},
    key::{Key, Secret},
    noise,
    wire::Wire,
};

const GREETING_TIME: Duration = Duration::from_secs(15);
/// Of one device. One more ends its oldest.
const MAX_VISITS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Via {
    Lan,
    Loopback,
    Relay,
}

pub struct Visit {
    pub device: DeviceId,
    pub via: Via,
    link: Arc<Link>,
    told: Option<Welcome>,
}

/// A visit ends also by being dropped.
struct Leaving<'a>(&'a Station, DeviceId);

impl Via {
    pub fn route(self) -> LinkRoute {
        if self == Self::Relay { LinkRoute::Relay } else { LinkRoute::Direct }
    }
}

impl Station {
    /// `place` is held while the visitor is a stranger.
    pub(super) async fn receive(
        self: Arc<Self>,
        wire: Wire,
        via: Via,
        place: Option<OwnedSemaphorePermit>,
    ) {
        let identity = self.state.lock().register.identity.clone();
        let greeting = async {
            let mut sealed = noise::handshake(wire, &identity, None).await.ok()?;
            let Frame::Control(Control::Greet { name, secret }) =
                sealed.reader.read().await.ok()?
            else {
                return None;
            };
            let admitted = self.state.lock().admit(sealed.peer, &name, secret);
            match admitted? {
                Ok(device) => return Some((sealed, device)),
                Err(why) => {
                    sealed.writer.write(&Frame::Control(Control::Refused { why })).await.ok()?
                }
            }
            sealed.writer.close().await;
            None
        };
        let Ok(Some((sealed, device))) = timeout(GREETING_TIME, greeting).await else { return };
        drop(place);
        let _leaving = Leaving(&self, device);
        let (link, driver) = Link::new(sealed, Side::Host);
        {
            let mut state = self.state.lock();
            state.visits.push(Visit { device, via, link, told: None });
            let own = state.visits.iter().rev().filter(|visit| visit.device == device);
            own.skip(MAX_VISITS).for_each(|visit| visit.link.end());
            state.saw(device);
            self.settle(&mut state);
        }
        driver
            .run(|event| {
                if let Event::Opened(channel) = event {
                    // Nobody receives while the daemon stops.
                    let _ = self.opened.send((device, channel));
                }
            })
            .await;
    }
}

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.visits.retain(|visit| !visit.link.has_ended());
        state.saw(self.1);
        self.0.changed.send_replace(());
    }
}

impl State {
    /// `None` if a pairing cannot be stored.
    fn admit(
        &mut self,
        key: Key,
        name: &str,
        secret: Option<Secret>,
    ) -> Option<Result<DeviceId, Refusal>> {
        let Some(secret) = secret else { return Some(self.register.recognise(&key)) };
        let now = now();
        // A stranger's guess costs no write.
        if let Err(why) = (*self.register).clone().pair(key, name, &secret, now) {
            return Some(Err(why));
        }
        self.register.change(|register| Ok(register.pair(key, name, &secret, now))).ok()
    }

    fn saw(&mut self, id: DeviceId) {
        let now = now();
        if self.register.device(id).is_some_and(|device| now > device.seen_at + MINUTE) {
            // Nothing depends on the time.
            let _ = self.register.force(|register| {
                register
                    .devices
                    .iter_mut()
                    .filter(|it| it.id == id)
                    .for_each(|it| it.seen_at = now);
            });
        }
    }

    /// Tells each visitor what has changed, and ends the visits that the change forbids.
    pub(super) fn inform_visitors(&mut self) {
        if self.visits.is_empty() {
            return;
        }
        let (card, settings) = (self.card(), &self.register.settings);
        for Visit { device, via, link, told } in &mut self.visits {
            let Some(device) = self.register.device(*device) else {
                link.say(Control::Refused { why: Refusal::Revoked });
                link.end();
                continue;
            };
            let welcome = Welcome {
                device: device.id,
                rights: device.rights,
                room: device.room,
                version: RELEASE.into(),
                protocol: VERSION,
                card: card.clone(),
            };
            let has_other_rights = told.as_ref().is_some_and(|told| told.rights != device.rights);
            if told.as_ref() != Some(&welcome) {
                link.say(Control::Welcome(told.insert(welcome).clone().into()));
            }
            let is_route_on = match via {
                Via::Lan => settings.lan,
                Via::Loopback => settings.lan || settings.ssh.is_some(),
                Via::Relay => settings.relay.is_some(),
            };
            if has_other_rights || !is_route_on {
                link.end();
            }
        }
        self.visits.retain(|visit| !visit.link.has_ended());
    }
}
