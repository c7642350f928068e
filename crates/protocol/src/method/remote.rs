//! Parameters and results of the methods about other machines: the devices that may reach this one, and the hosts
//! that this one may reach.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{DeviceId, Timestamp, words};

words! {
    /// What a paired device may do. Each includes those before it.
    Rights {
        View = "view",
        Gates = "gates",
        Full = "full",
    }
}

/// What changes nothing, and shows no secret.
const FOR_VIEWING: &str = "hello request/cancel daemon/status overview/watch agent/list workspace/list \
    change/list change/diff file/list file/read file/find workflow/list library/list library/read \
    library/check spell/list run/list run/get run/watch run/logs run/diff run/document schedule/list \
    schedule/watch schedule/preview schedule/executions worker/list gate/list session/list session/watch \
    session/turns session/search attachment/read log/read usage/list meter/read memory/get memory/search \
    memory/list memory/stats outside/list push/set push/test push/hold device/revoke";

impl Rights {
    /// `None` for a method that is only for someone at the machine.
    pub fn needed_for(method: &str) -> Option<Self> {
        match method {
            _ if method.starts_with("browser/") || method == "editor/open" => None,
            _ if method.starts_with("appearance/") => None,
            _ if FOR_VIEWING.split(' ').any(|name| name == method) => Some(Self::View),
            "gate/answer" | "gate/ask" => Some(Self::Gates),
            _ => Some(Self::Full),
        }
    }
}

words! {
    /// The best first.
    LinkRoute {
        Direct = "direct",
        Ssh = "ssh",
        Relay = "relay",
    }
}

/// How devices reach this machine. With no route, nothing listens and nothing is dialled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RemoteSettings {
    /// What devices call this machine.
    pub name: String,
    /// Listens on every interface.
    pub lan: bool,
    /// For `lan`, and on loopback for `ssh`. With 0 a free one is picked, and kept.
    pub port: u16,
    /// Announced for `lan` in place of the interfaces' own: `HOST`, `HOST:PORT` or a proxy's URL.
    pub addresses: Vec<String>,
    /// This machine as `ssh` names it: `USER@HOST` or `ssh://USER@HOST:PORT`.
    pub ssh: Option<String>,
    /// The relay's URL.
    pub relay: Option<String>,
    /// Where the phone app is served.
    pub app: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RemoteGet {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RemoteWatch {}

/// Takes effect at once. Refused, with nothing changed, if the port cannot be had.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RemoteSet {
    pub settings: RemoteSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RemoteView {
    pub settings: RemoteSettings,
    /// The direct addresses that devices are told.
    pub addresses: Vec<String>,
    pub listen_problem: Option<String>,
    /// The relay is dialled only while a device is paired or a code waits, and for a week after a revocation.
    pub is_on_relay: bool,
    pub relay_problem: Option<String>,
    pub devices: Vec<DeviceView>,
    pub hosts: Vec<HostView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DeviceView {
    pub id: DeviceId,
    pub name: String,
    pub rights: Rights,
    /// The id of the invitation that it took.
    pub invitation: String,
    pub paired_at: Timestamp,
    pub seen_at: Timestamp,
    /// While it is connected. An SSH tunnel shows as direct here.
    pub route: Option<LinkRoute>,
}

/// Makes a code that pairs one device. Refused while no route is on.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DeviceInvite {
    pub rights: Rights,
    /// How long it lasts: 10 by default, and at most a day.
    pub minutes: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Invitation {
    /// No secret.
    pub id: String,
    /// To paste: `flowsmith://pair?…`.
    pub code: String,
    /// The phone app's address with the code after its `#`, if the app is served anywhere.
    pub link: Option<String>,
    /// `link`, or else `code`, as a QR code with no margin: rows of `1` for dark and `0` for light.
    pub qr: Vec<String>,
    pub expires_at: Timestamp,
}

/// Ends a code that has not been used.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DeviceUninvite {
    pub invitation: String,
}

/// A change of rights ends the device's connections, so that it learns of it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DeviceEdit {
    /// Its id or name.
    pub device: String,
    pub name: Option<String>,
    pub rights: Option<Rights>,
}

/// Ends its connections at once. Any device may revoke itself.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DeviceRevoke {
    /// Its id or name.
    pub device: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HostView {
    /// Its public key, which stays when it is renamed.
    pub key: String,
    pub name: String,
    pub addresses: Vec<String>,
    pub ssh: Option<String>,
    pub relay: Option<String>,
    /// As it last said.
    pub rights: Rights,
    pub version: String,
    /// While a connection is open. One is, only while some client uses it.
    pub route: Option<LinkRoute>,
    /// Why the last try failed.
    pub problem: Option<String>,
}

/// Pairs this machine with another. A code of a known host replaces that pairing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct HostAdd {
    pub code: String,
    pub name: Option<String>,
    /// In place of the destination that the host announces.
    pub ssh: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct HostEdit {
    /// Its name or key.
    pub host: String,
    pub name: Option<String>,
    /// Empty goes back to what the host announces.
    pub ssh: Option<String>,
}

/// Forgets a host, which is asked to revoke this machine if it can be reached.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct HostRemove {
    /// Its name or key.
    pub host: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct HostRemoved {
    pub name: String,
    pub is_revoked: bool,
}
