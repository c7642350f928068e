//! Chat platforms, as clients of the protocol.

pub mod platform;
