//! Copies a memory while others write to it, and puts a copy back.

use std::{fs::File, io::Read, path::Path};

use flowsmith_protocol::method::Transfer;
use rusqlite::Connection;

use super::{
    Error, Result,
    files::{self, Copy},
    whole::{self, Whole},
};
use crate::{FORMAT, Memory, schema::migrate};

/// SQLite's `application_id`. A memory that is in use lacks it, and so is never written over.
const MARK: [u8; 4] = *b"FSlb";
const MARK_AT: usize = 68;

impl Memory {
    pub fn back_up(&self, path: &Path) -> Result<Transfer> {
        if !files::is_vacant(path) && !is_backup(path)? {
            return Err(Error::Occupied { path: path.into(), wanted: "a backup" });
        }
        let mut report = Transfer::default();
        files::replace(path, |file| {
            let name = file.path().as_os_str().as_encoded_bytes();
            self.connection.execute("VACUUM INTO CAST(? AS TEXT)", [name])?;
            let copy = Connection::open(file.path())?;
            copy.pragma_update(None, "application_id", i32::from_be_bytes(MARK))?;
            report = Whole::of(&copy)?.against(&Whole::default());
            Ok(())
        })?;
        Ok(Transfer { paths: vec![path.into()], ..report })
    }

    /// Replaces all that is stored, after a backup of it to `present`. With no `present`, it only
    /// says what would change.
    pub fn restore(&self, backup: &Whole, present: Option<&Path>) -> Result<Transfer> {
        self.transact(present.is_none(), |db| {
            let mut report = backup.against(&Whole::of(db)?);
            if let Some(present) = present {
                // The lock is held, so no write falls between this copy and the change.
                Self::open(self.path())?.back_up(present)?;
                backup.fill(db)?;
                report.paths.push(present.into());
            }
            Ok(report)
        })
    }
}

impl Whole {
    /// Reads and checks a backup or a full export.
    pub fn read(path: &Path) -> Result<Self> {
        let no_backup = || Error::NoBackup { path: path.into() };
        if files::is_database(path)? {
            return Self::in_database(path, &Copy::of(path)?)?.ok_or_else(no_backup);
        }
        let bytes = files::read(path)?;
        Self::parse(path, &bytes, whole::format_of(&bytes).ok_or_else(no_backup)?)
    }

    /// `None` if the database is not one of ours.
    pub(super) fn in_database(path: &Path, copy: &Copy) -> Result<Option<Self>> {
        if !(is_backup(path)? || copy.has_table("learnings")? && copy.has_table("stints")?) {
            return Ok(None);
        }
        match migrate(&copy.db).map_err(Error::damaged(path))? {
            FORMAT => Self::of(&copy.db).map_err(Error::damaged(path))?.checked(path).map(Some),
            found => {
                Err(Error::Newer { path: path.into(), found: found as u64, known: FORMAT as u64 })
            }
        }
    }
}

fn is_backup(path: &Path) -> Result<bool> {
    let mut start = [0; MARK_AT + MARK.len()];
    let is_read = files::is_database(path)?
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    Ok(is_read && start.ends_with(&MARK))
}
