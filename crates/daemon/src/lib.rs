//! Authenticates, turns the loop, performs effects and serves sockets. It holds no workflow rule.
//!
//! Every change takes one path: an input goes to the engine, the events are committed, and only then are clients
//! told and effects started. One lock covers that path, so the log has one writer.

mod agents;
mod attachments;
mod audit;
mod auth;
mod bots;
mod browsers;
mod content;
mod control;
mod crash;
mod daemon;
mod data;
mod demo;
mod desk;
mod diff;
mod doctor;
mod documents;
mod effects;
mod ensure;
mod folders;
mod inventory;
mod issues;
mod ledger;
mod library;
mod logs;
mod memory;
mod models;
mod outside;
mod overview;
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
mod sessions;
mod spells;
mod standing;
mod start;
mod terminals;
mod tools;
mod trust;
mod wiring;
mod workers;
mod workspaces;

pub use data::{archive, export, release};
pub use outside::Alone;
pub use server::{serve, wait_for_home};
