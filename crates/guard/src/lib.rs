//! Judges the text of a shell command.
