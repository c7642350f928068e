//! Scratch worlds and a scripted model server, for tests and benchmarks.

pub mod model;
pub mod real;
pub mod world;
