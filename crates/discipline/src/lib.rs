//! The rules of disciplined work, as pure functions. The engine applies them, and workflows choose which.

pub mod capability;
pub mod contract;
mod draft;
pub mod failure;
pub mod fence;
pub mod files;
#[cfg(test)]
mod honest;
pub mod iteration;
mod likeness;
mod markdown;
pub mod panel;
pub mod plan;
pub mod profile;
pub mod prompt;
pub mod question;
pub mod shard;

/// Everything that is wrong with a value, each in words that tell its author what to do.
pub type Faults = Vec<String>;
