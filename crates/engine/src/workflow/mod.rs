//! Workflow files: read whole, checked whole, and frozen into a [`Plan`].

mod action;
mod args;
mod file;
mod hook;
mod launch;
mod library;
mod links;
mod lower;
mod needs;
mod plan;
mod reader;
mod schedule;
mod schemas;
mod stage;
mod step;
mod yaml;

pub use action::Action;
pub use args::Invocation;
pub use file::{Catalog, Lowered, Source, load};
pub use launch::Remark;
pub use library::{load_hook, load_stage, workspace_hooks};
pub use plan::*;
pub use reader::{Fields, Reader};
pub use schedule::FileSchedule;
pub use yaml::{MAX_FILE_BYTES, Node, Problem, Problems, Yaml, from_yaml};
