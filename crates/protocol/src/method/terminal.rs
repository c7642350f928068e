//! Parameters and results of the methods about terminals. A terminal outlives its clients, and ends with the daemon.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::TerminalId;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TerminalOpen {
    pub command: String,
    pub folder: PathBuf,
    /// A program and its arguments, in place of the person's shell.
    pub program: Option<Vec<String>>,
    /// The agent whose proxy and variables it gets, as a sign-in needs them.
    pub agent: Option<String>,
    pub columns: u16,
    pub rows: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TerminalView {
    pub id: TerminalId,
    pub folder: PathBuf,
    /// The program's name.
    pub title: String,
    pub ended: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TerminalList {}

/// Waits until there is output past `cursor`, or the program has ended.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TerminalRead {
    pub terminal: TerminalId,
    /// 0, or an earlier page's `next`.
    pub cursor: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TerminalPage {
    pub base64: String,
    /// Past `cursor` when older output is no longer kept.
    pub start: u64,
    pub next: u64,
    /// Nothing follows, now or later.
    pub ended: bool,
}

/// Requests are not ordered, so wait for each reply before the next.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TerminalWrite {
    pub terminal: TerminalId,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TerminalResize {
    pub terminal: TerminalId,
    pub columns: u16,
    pub rows: u16,
}

/// Ends all that it started.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TerminalClose {
    pub terminal: TerminalId,
}
