//! How to launch each agent CLI and how its lines map to ours. Nothing here does IO or reads a clock.
//!
//! A [`Spec`] names an agent. [`Conversation::open`] gives the command that starts it, and a state
//! machine that takes the process's bytes and gives back [`Event`]s.

mod acp;
mod antigravity;
mod catalogue;
mod claude;
mod codex;
mod conversation;
mod dialect;
mod fault;
mod grant;
mod json;
mod lines;
mod mcp;
mod pi;
mod policy;
mod request;
mod settings;
mod setup;
mod spec;
mod state;
mod text;
mod turn;

pub use conversation::Conversation;
pub use dialect::{Event, Survey};
pub use lines::MAX_LINE_BYTES;
pub use mcp::Mcp;
pub use settings::Settings;
pub use setup::{Command, Image, Locate, Place, Prompt, Setup, Walls};
pub use spec::{Package, Spec, UnknownAgent};
pub use state::{SETTINGS, StateFolder};
pub use text::MAX_FIELD_BYTES;
