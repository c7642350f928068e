//! How to launch each agent CLI and how its lines map to ours. Nothing here does IO or reads a clock.
//!
//! A [`Spec`] names an agent. [`Conversation::open`] gives the command that starts it, and a state
//! machine that takes the process's bytes and gives back [`Event`]s.

mod acp;
mod claude;
mod codex;
mod conversation;
mod dialect;
mod fault;
mod json;
mod lines;
mod request;
mod spec;
mod text;
mod turn;

pub use conversation::Conversation;
pub use dialect::{Command, Event, Mcp, Setup};
pub use lines::MAX_LINE_BYTES;
pub use spec::{ALL_IDS, Spec, UnknownAgent};
pub use text::MAX_FIELD_BYTES;
