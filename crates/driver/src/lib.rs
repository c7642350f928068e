//! Runs one turn of an agent CLI, and keeps the process warm for the next when asked to.

mod agent;
mod detect;
mod driver;
mod exchange;
mod fence;
mod outbox;
mod pool;
mod prompt;
mod reset;
mod start;
mod survey;
mod transcript;
mod turn;
mod update;

pub use driver::Driver;
pub use turn::{Control, Turn, Update};
