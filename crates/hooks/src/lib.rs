//! Decides what a hook of the user's own agent answers, and keeps each session's state and journal.
//!
//! A hook has about a millisecond. So the usual event reads no settings and asks nobody: all that is slow is behind
//! [`Surroundings`]. Whatever fails leaves a gate open, and the guard depends on none of it.

mod answer;
mod call;
mod event;
mod gates;
mod hook;
mod journal;
mod proof;
mod session;
mod summary;
#[cfg(test)]
mod tests;
mod tool;
mod transcript;
mod words;

pub use answer::Answer;
pub use event::Event;
pub use gates::Gates;
pub use hook::{Hook, Proof, Surroundings};
pub use journal::{Call, Deed, Line};
pub use session::{Session, Sessions, State};
pub use words::{is_command, shown, starts_work};
