//! Linux and macOS: sessions, signals, modes and local sockets.

mod census;
pub(crate) mod desktop;
pub(crate) mod detached;
pub(crate) mod files;
pub(crate) mod guardian;
mod leftovers;
pub(crate) mod programs;
pub(crate) mod pty;
pub(crate) mod socket;
mod spawn;
pub(crate) mod start;
mod supervise;
pub(crate) mod system;
pub(crate) mod tree;
