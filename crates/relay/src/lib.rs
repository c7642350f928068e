//! Passes frames between a host and its clients, and keeps nothing.
