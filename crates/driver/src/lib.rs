//! Runs one turn of an agent CLI, and keeps the process warm for the next when asked to.

mod agent;
mod detect;
mod driver;
mod exchange;
mod outbox;
mod pool;
mod turn;

pub use driver::Driver;
pub use turn::{Control, Turn, Update};
