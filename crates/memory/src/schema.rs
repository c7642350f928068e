//! Opens a memory's file and brings it to the present format. Several processes may have it open.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};

use crate::{Error, Result};

/// Entry `n` takes the file from format `n` to `n + 1`. Released entries never change.
const MIGRATIONS: &[&[&str]] = &[&["
    -- A row's number changes with its text. The value is last, so that a scan need not read it.
    CREATE TABLE learnings (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        namespace TEXT NOT NULL, key TEXT NOT NULL, stint INTEGER, deleted INTEGER NOT NULL,
        created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, expires_at INTEGER,
        uses INTEGER NOT NULL, gist INTEGER, length INTEGER NOT NULL,
        tags TEXT NOT NULL, cites TEXT NOT NULL, origin TEXT NOT NULL, metadata TEXT, value TEXT NOT NULL
    ) STRICT;
    CREATE INDEX learnings_by_key ON learnings (namespace, key);
    CREATE INDEX learnings_by_gist ON learnings (gist);
    CREATE VIRTUAL TABLE terms USING fts5 (
        words, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii'
    );
    CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB NOT NULL) STRICT;
    CREATE TABLE stints (id INTEGER PRIMARY KEY, branch TEXT, reach TEXT NOT NULL, trail TEXT NOT NULL) STRICT;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
    CREATE TABLE noticed (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
        at INTEGER NOT NULL, body TEXT
    );
", crate::share::SCHEMA]];

pub const FORMAT: usize = MIGRATIONS.len();

/// The statements that make an empty file of a format, unless that is newer than this build.
pub fn schema(format: usize) -> Option<String> {
    Some(MIGRATIONS.get(..format)?.concat().concat())
}

/// How long a writer waits for the others.
const PATIENCE: Duration = Duration::from_secs(60);

/// The learnings of one repository.
#[derive(Debug)]
pub struct Memory {
    pub(crate) connection: Connection,
    path: PathBuf,
}

impl Memory {
    /// Makes the file if there is none. Its folder must exist.
    pub fn open(path: &Path) -> Result<Self> {
        let explain = |source| Error::Sqlite { path: path.into(), source };
        let connection = Connection::open(path).map_err(explain)?;
        match migrate(&connection).map_err(explain)? {
            FORMAT => Ok(Self { connection, path: path.into() }),
            found => Err(Error::Newer { path: path.into(), found }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// For a file whose rows were put in from outside: no copy of rows carries the index of terms.
    pub fn index_terms(&self) -> Result<()> {
        self.write(crate::rows::index_all)
    }

    pub fn bytes(&self) -> Result<u64> {
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        self.read(|db| db.query_row(sql, [], |row| row.get::<_, i64>(0))).map(|size| size as u64)
    }

    pub fn fact(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM facts WHERE name = ?";
        self.read(|db| db.query_row(sql, [name], |row| row.get(0)).optional())
    }

    pub fn set_fact(&self, name: &str, value: Option<&str>) -> Result<()> {
        self.write(|db| match value {
            Some(value) => db.execute("REPLACE INTO facts VALUES (?, ?)", [name, value]),
            None => db.execute("DELETE FROM facts WHERE name = ?", [name]),
        })
        .map(drop)
    }

    pub(crate) fn explain(&self, source: rusqlite::Error) -> Error {
        Error::Sqlite { path: self.path.clone(), source }
    }

    /// `work` sees one state of the file, whatever others write meanwhile.
    pub(crate) fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        transact(&self.connection, TransactionBehavior::Deferred, work)
            .map_err(|it| self.explain(it))
    }

    /// All of `work` is on the disk when this returns, or none of it.
    pub(crate) fn write<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        transact(&self.connection, TransactionBehavior::Immediate, work)
            .map_err(|it| self.explain(it))
    }
}

fn transact<T>(
    connection: &Connection,
    behavior: TransactionBehavior,
    work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = Transaction::new_unchecked(connection, behavior)?;
    let result = work(&transaction)?;
    transaction.commit().map(|()| result)
}

/// Gives the format that the file has afterwards.
pub(crate) fn migrate(connection: &Connection) -> rusqlite::Result<usize> {
    let format = |db: &Connection| {
        db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
            .map(|it| it as usize)
    };
    connection.busy_timeout(PATIENCE)?;
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")?;
    let found = format(connection)?;
    if found >= FORMAT {
        return Ok(found);
    }
    // SQLite does not wait for the lock that this change needs.
    let (pause, mut waited) = (Duration::from_millis(5), Duration::ZERO);
    while let Err(error) = connection.execute_batch("PRAGMA journal_mode = WAL") {
        if error.sqlite_error_code() != Some(rusqlite::ErrorCode::DatabaseBusy) || waited > PATIENCE
        {
            return Err(error);
        }
        std::thread::sleep(pause);
        waited += pause;
    }
    transact(connection, TransactionBehavior::Immediate, |db| {
        for (before, steps) in MIGRATIONS.iter().enumerate().skip(format(db)?) {
            steps.iter().try_for_each(|step| db.execute_batch(step))?;
            db.pragma_update(None, "user_version", before as u32 + 1)?;
        }
        format(db)
    })
}
