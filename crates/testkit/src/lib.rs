//! Scratch worlds and a scripted model server, for tests and benchmarks.

pub mod chat;
pub mod github;
mod installed;
pub mod manual;
pub mod model;
pub mod real;
mod served;
pub mod services;
pub mod world;

pub use installed::{chat_sdks, mcp_sdk, model_folder};
pub use served::Served;
