//! Moves learnings between a memory and files. Whatever comes in is checked and redacted, and no
//! file of another kind is written over.

mod backup;
mod error;
mod exchange;
mod files;
mod foreign;
mod incoming;
mod ledger;
mod lines;
mod moflo;
mod moflo_settings;
mod queue;
mod rows;
#[cfg(test)]
mod tests;
mod version;
mod whole;

use std::path::Path;

use flowsmith_protocol::method::Transfer;
use rusqlite::{Connection, Transaction, TransactionBehavior};

pub use self::{
    error::{Error, Result},
    exchange::{Exchange, TEAM_FILE},
    files::MAX_TEXT_BYTES,
    foreign::Batch,
    incoming::Incoming,
    moflo_settings::MofloSettings,
    whole::Whole,
};
use crate::Memory;

const MAX_NOTES: usize = 50;
const MAX_SHOWN_CHARS: usize = 200;

/// `shared` has the history of each key that was ever exported or merged in. `imported` has what
/// other tools' files said, so that saying it again changes nothing.
pub(crate) const SCHEMA: &str = "
    CREATE TABLE shared (
        namespace TEXT NOT NULL,
        key TEXT NOT NULL,
        history TEXT NOT NULL,
        has_rivals INTEGER NOT NULL,
        PRIMARY KEY (namespace, key)
    );
    CREATE TABLE imported (
        namespace TEXT NOT NULL,
        key TEXT NOT NULL,
        digest TEXT NOT NULL,
        PRIMARY KEY (namespace, key, digest)
    ) WITHOUT ROWID;
";

impl Memory {
    /// An empty one with no file, to stand in for a repository that has none yet.
    pub fn throwaway() -> Result<Self> {
        Ok(Self::open(Path::new(":memory:"))?)
    }

    /// A sentence for each edit that lost to another, and that nobody has dealt with.
    pub fn conflicts(&self) -> Result<Vec<String>> {
        ledger::conflicts(&*self.connection.unchecked_transaction()?)
    }

    /// Unlike [`Memory::write`], it takes everything back on a failure of any kind.
    fn transact<T>(&self, dry_run: bool, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let result = work(&transaction)?;
        if !dry_run {
            transaction.commit()?;
        }
        Ok(result)
    }
}

/// For notes that a file can cause any number of.
fn note(report: &mut Transfer, text: String) {
    match report.notes.len() {
        ..MAX_NOTES => report.notes.push(text),
        MAX_NOTES => report.notes.push("Further notes of this kind are left out.".into()),
        _ => {}
    }
}

/// A file's words, fit for a message.
fn shown(text: &str) -> String {
    let text = flowsmith_text::mask(text);
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_SHOWN_CHARS).collect()
}
