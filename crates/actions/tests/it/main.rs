//! The tests of this crate, in one binary.
mod github;
mod outside;
mod tools;
