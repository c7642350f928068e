//! Passes frames between a host and its clients, and keeps nothing.

mod addresses;
mod connection;
mod frames;
mod limits;
mod peer;
mod rooms;
mod server;
mod wire;

pub use self::{
    limits::{BadSetting, Limits, setting},
    server::{listen, serve},
};
