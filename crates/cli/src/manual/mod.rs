//! Holds the manual to the parser, and its pages to each other. `tests/it/manual.rs` runs its examples.

mod command_lines;
mod links;
mod reference;
