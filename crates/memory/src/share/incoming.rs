//! Tells what a file is by its content, and reads all of it before anything is stored.

use std::path::Path;

use flowsmith_protocol::{Timestamp, method::Transfer};

use super::{
    Batch, Error, Exchange, MofloSettings, Result, Whole,
    files::{self, Copy},
    ledger::Ledger,
    lines::BOM,
    moflo, whole,
};
use crate::Memory;

pub enum Incoming {
    Exchange(Exchange),
    Whole(Whole),
    Foreign(Batch),
}

impl Incoming {
    pub fn read(path: &Path, settings: &MofloSettings) -> Result<Self> {
        let mut batch = Batch::default();
        let ours = batch.read(path, settings)?;
        Ok(ours.unwrap_or(Self::Foreign(batch)))
    }

    /// Whether there is nothing to store.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Exchange(file) => file.is_empty(),
            Self::Whole(_) => false,
            Self::Foreign(batch) => batch.is_empty(),
        }
    }
}

impl Batch {
    /// Adds a file of MoFlo's.
    pub fn push_moflo(&mut self, path: &Path, settings: &MofloSettings) -> Result<()> {
        match self.read(path, settings)? {
            None => Ok(()),
            Some(_) => Err(unknown(path, "it is Flowsmith's, and not MoFlo's")),
        }
    }

    /// Gives back a file that is of our own.
    fn read(&mut self, path: &Path, settings: &MofloSettings) -> Result<Option<Incoming>> {
        if files::is_database(path)? {
            let copy = Copy::of(path)?;
            if !copy.has_table(moflo::TABLE)? {
                let whole = Whole::in_database(path, &copy)?;
                let whole =
                    whole.ok_or_else(|| unknown(path, "it is another program's database"))?;
                return Ok(Some(Incoming::Whole(whole)));
            }
            moflo::read_database(path, &copy, settings, self)?;
        } else {
            let bytes = files::read(path)?;
            if let Some(format) = whole::format_of(&bytes) {
                return Ok(Some(Incoming::Whole(Whole::parse(path, &bytes, format)?)));
            }
            let file = Exchange::parse(path, &bytes)?;
            let text = bytes.strip_prefix(BOM).unwrap_or(&bytes);
            if !file.has_header() && (text.trim_ascii().is_empty() || moflo::has_lines(text)) {
                moflo::read_lines(path, text, settings, self);
            } else if file.has_header() || !file.is_empty() {
                return Ok(Some(Incoming::Exchange(file)));
            } else {
                return Err(match serde_json::from_slice::<serde::de::IgnoredAny>(text) {
                    Ok(_) => unknown(path, "it is JSON of another kind"),
                    Err(error) => unknown(path, &format!("read as JSON: {error}")),
                });
            }
        }
        self.report.paths.push(path.into());
        Ok(None)
    }
}

fn unknown(path: &Path, why: &str) -> Error {
    Error::Unknown { path: path.into(), why: why.into() }
}

impl Memory {
    /// All of it is stored, or none. `top` is the checkout whose files the learnings may name.
    pub fn import(
        &self,
        incoming: Incoming,
        top: &Path,
        now: Timestamp,
        dry_run: bool,
    ) -> Result<Transfer> {
        self.transact(dry_run, |db| {
            let ledger = Ledger { db, now };
            match incoming {
                Incoming::Exchange(file) => file.absorb(&ledger),
                Incoming::Whole(whole) => whole.absorb(&ledger),
                Incoming::Foreign(batch) => batch.absorb(&ledger, top),
            }
        })
    }
}
