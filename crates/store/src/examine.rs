//! Looks at any SQLite file of ours, and leaves it as it was.

use std::path::Path;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::{Error, Result, explain, known_format};

#[derive(Debug, PartialEq, Eq)]
pub enum Condition {
    /// With the number of its format.
    Sound(usize),
    /// In SQLite's words.
    Damaged(String),
}

/// Makes no file, migrates nothing, and refuses every write.
pub fn open_untouched(path: &Path) -> Result<Connection> {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    // At its close a writer would fold a log into the file, and a reader would leave an empty one behind.
    let flags = if Path::new(&log).exists() {
        OpenFlags::SQLITE_OPEN_READ_ONLY
    } else {
        OpenFlags::SQLITE_OPEN_READ_WRITE
    };
    let open = || {
        let connection = Connection::open_with_flags(path, flags)?;
        connection.pragma_update(None, "query_only", true).map(|()| connection)
    };
    open().map_err(|error| explain(path, error))
}

/// Refuses the main database of a newer release. Any other trouble is left for opening it to report.
pub fn require_known(path: &Path) -> Result<()> {
    match open_untouched(path).and_then(|connection| known_format(&connection, path)) {
        Err(error @ Error::Newer { .. }) => Err(error),
        _ => Ok(()),
    }
}

/// Reads every page.
pub fn examine(path: &Path) -> Result<Condition> {
    let connection = open_untouched(path)?;
    let look = || -> rusqlite::Result<Condition> {
        let verdict: String =
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Ok(Condition::Damaged(verdict.lines().last().unwrap_or_default().into()));
        }
        let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        Ok(Condition::Sound(format as usize))
    };
    look().or_else(|error| match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            Ok(Condition::Damaged(error.to_string()))
        }
        _ => Err(explain(path, error)),
    })
}
