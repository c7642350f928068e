//! The tests of this crate, in one binary.
mod tools;
mod github;
mod outside;
