//! What the agent CLIs already have: skills, commands, rules, sessions, MCP servers and plugins, and
//! the meters of their quotas.
//!
//! Nothing here reads the process's environment, prints, or opens a vendor's credentials. File work
//! runs off the runtime's threads.

pub mod assets;
mod bundle;
mod catalogue;
mod error;
pub mod extensions;
pub mod import;
pub mod market;
pub mod meters;
mod run;
mod site;
mod text;

pub use catalogue::{Catalogue, Catalogues};
pub use error::{Error, Result};
pub use site::Site;
pub use text::{fold, one_line};
