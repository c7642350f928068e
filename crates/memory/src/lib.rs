//! Keeps, finds and shares the learnings of a repository.
//!
//! It is synchronous, reads no clock or environment and runs no git. Several processes may use one file.

mod change;
mod cite;
mod error;
mod gist;
pub mod notice;
mod noticed;
mod record;
mod rows;
mod schema;
mod search;
pub mod share;
mod sight;
mod stint;
#[cfg(test)]
mod tests;

pub use change::Target;
pub use cite::{Cite, Files};
pub use error::{Error, Result};
pub use noticed::{Scene, Waiting};
pub use record::{DEFAULT_NAMESPACE, LAST_TIME, MAX_CITES, MAX_KEY_CHARS, MAX_VALUE_BYTES, Record};
pub use schema::{FORMAT, Memory, schema};
pub use search::{MAX_QUERY_CHARS, Query};
pub use sight::{Filter, Listing, Sight};
pub use stint::Stint;
