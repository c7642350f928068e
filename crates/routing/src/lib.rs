//! Learns which role, agent and model suit a task. No IO or clock.
//!
//! Roles are learned only from what a person says, so a guess never confirms itself. Agents and sizes are learned
//! only from outcomes.

mod adapter;
mod bank;
mod breaker;
mod choice;
mod file;
mod learned;
mod outcome;
mod request;
mod scores;
pub mod seeds;
mod size;
mod stats;
mod task;
#[cfg(test)]
mod tests;
mod wording;

pub use breaker::Breaker;
pub use choice::{Candidate, Choice, Policy};
pub use file::{Error, MAX_FILE_BYTES, Patterns};
pub use learned::{Guess, Learned};
pub use outcome::Ending;
pub use size::difficulty;
pub use stats::tally;
pub use task::{Task, gist};

use flowsmith_protocol::method::RoutingParts;

/// What is on unless the settings say otherwise. `cargo xtask bench routing` measures the three that learn roles.
pub const DEFAULT_PARTS: RoutingParts =
    RoutingParts { learn: true, bank: true, adapter: true, penalty: true, breaker: true };

const DAY_MS: u64 = 24 * 60 * 60 * 1000;
