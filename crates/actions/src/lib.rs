//! Built-in steps that reach outside. Each takes values and a [`Reach`], and touches nothing that it does not allow.

pub mod browser;
mod child;
pub mod connector;
mod draft;
pub mod github;
mod given;
pub mod http;
pub mod issues;
mod mail;
pub mod mcp;
mod reach;
pub mod slack;
pub mod value;

use flowsmith_protocol::rpc::Error;
use serde_json::Value;

pub use self::mail::{graph, imap};
pub use self::reach::{Proxy, Reach, line_to_add, resolve, scoped_paths, undeclared};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What an action gave.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Done {
    /// For a reader.
    pub output: String,
    /// For later steps.
    pub data: Value,
    /// The step fails with this, and keeps its data.
    pub failure: Option<String>,
}

impl Done {
    pub fn new(output: impl Into<String>, data: Value) -> Self {
        Self { output: output.into(), data, failure: None }
    }
}
