//! Pairs devices, and carries the protocol between machines, encrypted. `docs/link.md` has the formats.
//!
//! A [`Station`] is this machine as a host, and [`Hosts`] is this machine as a device. Both hand out [`Channel`]s.

mod address;
mod channels;
mod code;
mod file;
mod frame;
mod hosts;
mod key;
mod noise;
mod room;
pub mod socket;
mod station;
mod wire;

use flowsmith_protocol::rpc::Error;

pub use self::{
    channels::{Channel, Receiver, Sender},
    code::Code,
    hosts::{Hosts, StartSsh},
    station::Station,
};

type Result<T, E = Error> = std::result::Result<T, E>;

const RELEASE: &str = env!("CARGO_PKG_VERSION");
const MAX_NAME_CHARS: usize = 64;

fn machine_name() -> String {
    tidy(&hostname::get().unwrap_or_default().to_string_lossy())
}

/// Makes what another machine calls itself fit to print.
fn tidy(name: &str) -> String {
    let name: String = name.chars().filter(|it| !it.is_control()).take(MAX_NAME_CHARS).collect();
    Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("unnamed").into()
}

/// A name that a person typed.
fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    if tidy(name) != name {
        return Err(Error::invalid(format!(
            "a name is one line of 1 to {MAX_NAME_CHARS} characters"
        )));
    }
    Ok(name.into())
}

fn is_same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}
