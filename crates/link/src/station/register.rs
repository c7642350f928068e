//! What a host keeps: its key, its settings, and who may come in. No IO or clock.

use flowsmith_protocol::{
    DeviceId, Timestamp,
    method::{RemoteSettings, Rights},
    rpc::{Error, Reason},
};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    address::DEFAULT_PORT,
    frame::Refusal,
    is_same_name,
    key::{Identity, Key, Secret},
    machine_name, tidy,
};

pub const MINUTE: Timestamp = 60_000;
pub const DAY: Timestamp = 24 * 60 * MINUTE;
const MAX_DEVICES: usize = 64;
/// One more ends the oldest.
const MAX_CODES: usize = 16;
const MAX_REVOKED: usize = 16;
/// How long a host stays in a revoked device's room, to tell it so.
const TELLING_TIME: Timestamp = 7 * DAY;

#[derive(Clone, Serialize, Deserialize)]
pub struct Register {
    pub identity: Identity,
    pub settings: RemoteSettings,
    pub devices: Vec<Device>,
    last_device: DeviceId,
    codes: Vec<Issued>,
    revoked: Vec<Revoked>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Device {
    pub id: DeviceId,
    pub name: String,
    pub rights: Rights,
    pub key: Key,
    pub room: Key,
    pub invitation: String,
    pub paired_at: Timestamp,
    pub seen_at: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
struct Issued {
    id: String,
    digest: Key,
    room: Key,
    rights: Rights,
    expires_at: Timestamp,
    taken_by: Option<Key>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Revoked {
    key: Key,
    room: Key,
    at: Timestamp,
}

impl Default for Register {
    fn default() -> Self {
        Self {
            identity: Identity::default(),
            settings: RemoteSettings {
                name: machine_name(),
                lan: false,
                port: DEFAULT_PORT,
                addresses: Vec::new(),
                ssh: None,
                relay: None,
                app: None,
            },
            devices: Vec::new(),
            last_device: DeviceId(0),
            codes: Vec::new(),
            revoked: Vec::new(),
        }
    }
}

fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

impl Register {
    /// Returns the invitation's id.
    pub fn issue(&mut self, secret: &Secret, rights: Rights, expires_at: Timestamp) -> String {
        let (id, digest, room) = (Secret::random().to_string(), secret.digest(), secret.room());
        self.codes.push(Issued {
            id: id.clone(),
            digest,
            room,
            rights,
            expires_at,
            taken_by: None,
        });
        keep_last(&mut self.codes, MAX_CODES);
        id
    }

    pub fn withdraw(&mut self, invitation: &str) {
        self.codes.retain(|code| code.id != invitation || code.taken_by.is_some());
    }

    pub fn recognise(&self, key: &Key) -> Result<DeviceId, Refusal> {
        let device = self.devices.iter().find(|device| device.key == *key);
        let is_revoked = self.revoked.iter().any(|it| it.key == *key);
        device.map(|it| it.id).ok_or(if is_revoked { Refusal::Revoked } else { Refusal::Unknown })
    }

    /// The key that took a code may show it again, since its welcome may have been lost.
    pub fn pair(
        &mut self,
        key: Key,
        name: &str,
        secret: &Secret,
        now: Timestamp,
    ) -> Result<DeviceId, Refusal> {
        let (known, digest) = (self.recognise(&key), secret.digest());
        let code = self.codes.iter_mut().find(|it| it.digest == digest).ok_or(Refusal::Unknown)?;
        match code.taken_by {
            Some(taker) if taker == key => return known.or(Err(Refusal::Used)),
            Some(_) => return Err(Refusal::Used),
            None if now >= code.expires_at => return Err(Refusal::Expired),
            None if known.is_err() && self.devices.len() == MAX_DEVICES => {
                return Err(Refusal::Full);
            }
            None => code.taken_by = Some(key),
        }
        let (rights, invitation) = (code.rights, code.id.clone());
        if let Some(device) = self.devices.iter_mut().find(|device| device.key == key) {
            (device.rights, device.invitation) = (rights, invitation);
            return Ok(device.id);
        }
        self.revoked.retain(|it| it.key != key);
        self.last_device.0 += 1;
        self.devices.push(Device {
            id: self.last_device,
            name: tidy(name),
            rights,
            key,
            room: Secret::random().room(),
            invitation,
            paired_at: now,
            seen_at: now,
        });
        Ok(self.last_device)
    }

    pub fn revoke(&mut self, id: DeviceId, now: Timestamp) {
        let gone = self.devices.extract_if(.., |device| device.id == id);
        self.revoked.extend(gone.map(|Device { key, room, .. }| Revoked { key, room, at: now }));
        keep_last(&mut self.revoked, MAX_REVOKED);
    }

    pub fn device(&self, id: DeviceId) -> Option<&Device> {
        self.devices.iter().find(|device| device.id == id)
    }

    /// By its id, or else by its name.
    pub fn find(&self, wanted: &str) -> Result<&Device> {
        if let Some(device) = wanted.parse().ok().and_then(|id| self.device(id)) {
            return Ok(device);
        }
        let mut named = self.devices.iter().filter(|device| is_same_name(&device.name, wanted));
        let error = match (named.next(), named.next()) {
            (Some(device), None) => return Ok(device),
            (None, _) => Error::new(Reason::NotFound, format!("there is no device {wanted}")),
            _ => Error::invalid(format!("several devices are called {wanted}")),
        };
        Err(error.hint("`flowsmith devices` lists them with their ids."))
    }

    /// The rooms to be in, each with the time to leave it.
    pub fn rooms(&self, now: Timestamp) -> Vec<(Key, Option<Timestamp>)> {
        let codes = self.codes.iter().map(|code| (code.room, Some(code.expires_at)));
        let revoked = self.revoked.iter().map(|it| (it.room, Some(it.at + TELLING_TIME)));
        let passing = codes.chain(revoked).filter(|(_, until)| *until > Some(now));
        self.devices.iter().map(|device| (device.room, None)).chain(passing).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_pairs_one_key_before_it_expires_and_never_undoes_a_revocation() {
        let mut register = Register::default();
        let [phone, thief] = [Key::random(), Key::random()];
        let [first, second, withdrawn] = [(); 3].map(|()| Secret::random());
        register.issue(&first, Rights::View, 100);
        register.issue(&second, Rights::Full, 100);
        let id = register.issue(&withdrawn, Rights::Full, 100);
        register.withdraw(&id);
        assert_eq!(register.pair(thief, "t", &withdrawn, 0), Err(Refusal::Unknown));
        assert_eq!(register.pair(phone, "p", &first, 100), Err(Refusal::Expired));
        assert_eq!(register.pair(phone, "p", &first, 99), Ok(DeviceId(1)));
        assert_eq!(register.pair(phone, "p", &first, 99), Ok(DeviceId(1)));
        assert_eq!(register.pair(thief, "t", &first, 99), Err(Refusal::Used));
        assert_eq!(register.recognise(&thief), Err(Refusal::Unknown));

        let room = register.devices[0].room;
        assert_eq!(register.rooms(100), [(room, None)]);
        register.revoke(DeviceId(1), 0);
        assert_eq!(register.recognise(&phone), Err(Refusal::Revoked));
        assert_eq!(register.pair(phone, "p", &first, 99), Err(Refusal::Used));
        assert_eq!(register.rooms(TELLING_TIME), []);
        assert_eq!(register.pair(phone, "p", &second, 99), Ok(DeviceId(2)));
        assert_ne!(register.devices[0].room, room);
    }

    #[test]
    fn a_device_too_many_is_refused_and_leaves_its_code_unspent() {
        let mut register = Register::default();
        let pair = |register: &mut Register| {
            let secret = Secret::random();
            register.issue(&secret, Rights::View, 1);
            (register.pair(Key::random(), "phone", &secret, 0), secret)
        };
        (0..MAX_DEVICES).for_each(|_| assert!(pair(&mut register).0.is_ok()));
        let (refused, secret) = pair(&mut register);
        assert_eq!(refused, Err(Refusal::Full));
        assert!(register.find("Phone").is_err_and(|it| it.message.contains("several")));
        register.revoke(register.find("D3").unwrap().id, 0);
        assert!(register.pair(Key::random(), "late", &secret, 0).is_ok());
    }
}
