//! Scratch worlds and a scripted model server, for tests and benchmarks.

mod installed;
pub mod model;
pub mod real;
pub mod world;

pub use installed::model_folder;
