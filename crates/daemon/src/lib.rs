//! Authenticates, turns the loop, performs effects and serves sockets. It holds no workflow rule.
//!
//! Every change takes one path: an input goes to the engine, the events are committed, and only then are clients
//! told and effects started. One lock covers that path, so the log has one writer.

mod agents;
mod attachments;
mod auth;
mod bots;
mod browsers;
mod config;
mod confine;
mod content;
mod control;
mod crash;
mod credentials;
mod daemon;
mod data;
mod demo;
mod desk;
mod diff;
mod documents;
mod effects;
mod ensure;
mod failure;
mod folders;
pub mod github;
pub mod health;
mod inventory;
mod issues;
mod ledger;
mod library;
mod logs;
mod memory;
mod models;
mod outside;
mod overview;
mod paths;
mod pets;
mod push;
mod questions;
mod recall;
mod record;
mod reflection;
mod remote;
mod review;
mod routing;
mod runs;
mod schedules;
mod search;
mod server;
pub mod service;
mod sessions;
mod settings;
mod spells;
mod standing;
mod start;
mod terminals;
mod tools;
mod trust;
pub mod wiring;
mod workers;
mod workspaces;

pub use confine::is_checkout;
pub use data::{export, release};
pub use outside::Alone;
pub use paths::Paths;
pub use schedules::zone_name;
pub use server::{serve, wait_for_home};
pub use tools::mcp::{Tools, serve_mcp};

/// The JSON Schema of workflow files.
pub const WORKFLOW_SCHEMA: &str = include_str!("../../../workflows/schema.json");
