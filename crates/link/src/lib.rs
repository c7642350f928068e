//! Pairs devices, and carries the protocol between machines, encrypted.

pub mod socket;
