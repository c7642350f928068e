//! Keeps an index of a folder current, and searches it.
//!
//! A file's content, with its path in the repository, is parsed and embedded once, whichever worktrees have it. Locks
//! are taken in this order: scanner, writer, catalog, reader.

mod catalog;
mod coverage;
mod covering;
mod document;
mod error;
mod excerpt;
mod fill;
mod folder;
mod gist;
mod keywords;
mod lag;
mod naming;
mod posting;
mod query;
mod rank;
mod scan;
mod search;
mod select;
mod source;
mod store;
mod symbols;
mod update;
mod watch;

pub use error::{Error, Result};
pub use folder::{Folder, Place};
pub use lag::Lag;
pub use query::Query;
pub use search::search;
pub use store::delete;
