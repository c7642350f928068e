//! Workflow files: read whole, checked whole, and frozen into a [`Plan`].

mod args;
mod file;
mod links;
mod plan;
mod reader;
mod step;
mod yaml;

pub use args::Invocation;
pub use file::{Catalog, Source, load};
pub use plan::*;
pub use yaml::{MAX_FILE_BYTES, Problem, Problems, from_yaml};
