//! The arguments of `library`. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};
use flowsmith_protocol::method::LibraryKind;

use super::word;

#[derive(Debug, Args)]
pub struct Entry {
    /// What it is
    #[arg(ignore_case = true, value_parser = word::<LibraryKind>(LibraryKind::WORDS))]
    pub kind: LibraryKind,
    /// Its name, which is its file's
    pub name: String,
    /// In the library of the project you stand in, not in your own
    #[arg(long)]
    pub project: bool,
}

#[derive(Debug, Subcommand)]
pub enum LibraryCommand {
    /// List this project's, your own and the shipped ones
    List {
        /// Only this kind
        #[arg(ignore_case = true, value_parser = word::<LibraryKind>(LibraryKind::WORDS))]
        kind: Option<LibraryKind>,
    },
    /// Print a file: the project's, else your own, else the shipped one
    Show(Entry),
    /// Make a file to edit
    New {
        #[command(flatten)]
        entry: Entry,
        /// A template or another entry to copy
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
        /// A file to copy
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "from")]
        file: Option<PathBuf>,
    },
    /// Report the problems of every entry, or of one file
    Check {
        /// Only this kind
        #[arg(ignore_case = true, value_parser = word::<LibraryKind>(LibraryKind::WORDS))]
        kind: Option<LibraryKind>,
        /// Checked as if it were in this project's library
        #[arg(value_hint = ValueHint::FilePath)]
        file: Option<PathBuf>,
    },
    /// Give a file another name
    Rename {
        #[command(flatten)]
        entry: Entry,
        /// The new name; workflows that refer to it are not edited
        new_name: String,
    },
    /// Delete a file, and say where a copy is kept
    Remove(Entry),
}
