//! Tells a paired browser of gates and completions, through Web Push.
//!
//! A push is encrypted for that browser alone (RFC 8291), and signed with the key that its device gave (RFC 8292).

mod news;
mod pusher;
mod service;

pub use news::Origin;
pub use pusher::{Hold, Pusher};
