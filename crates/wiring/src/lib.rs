//! Wires a project's own agents to Flowsmith, and takes that back.
//!
//! A [`Plan`] reads every file and works out every change, so a file that cannot be parsed stops it before anything is
//! written. Nothing here starts a process or reads the process's environment.

mod agents;
mod claude;
mod codex;
mod draft;
mod exclude;
mod gates;
mod hooks;
mod instructions;
mod json;
mod part;
mod plan;
pub mod project;
mod record;
mod rivals;
mod servers;
mod site;
mod skills;
mod status;
mod switches;
mod text;
mod toml;
mod traits;
mod trust;

pub use plan::Plan;
pub use record::is_recorded;
pub use rivals::{MOFLO, MOFLO_SETTINGS};
pub use site::Site;
pub use skills::{SKILLS, Skill};
pub use status::{AgentStatus, Status, status};
pub use switches::Switch;
pub use traits::traits;

pub type Result<T> = std::result::Result<T, flowsmith_protocol::rpc::Error>;

/// What an edit of a text gives, or else what is wrong with that text.
type Edited<T> = std::result::Result<T, String>;
