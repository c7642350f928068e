//! Runs one turn of an agent CLI.
