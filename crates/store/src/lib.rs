//! Appends events, views and receipts in one transaction. It knows nothing of what they say.
//!
//! Each run and session is a stream of events. A commit survives the death of the process at any moment; a
//! [`Commit::durable`] one also survives a loss of power, and takes all earlier ones with it.

mod examine;

use std::path::{Path, PathBuf};

use flowsmith_failure::{Explain, FREE_SPACE};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, params};

pub use self::examine::{Condition, examine, open_untouched, require_known};

/// The newest format that this build reads.
pub const FORMAT: usize = MIGRATIONS.len();

/// Entry `n` takes the database from version `n` to `n + 1`. Released entries never change.
const MIGRATIONS: &[&str] = &[
    "
    CREATE TABLE events (
        stream TEXT NOT NULL, seq INTEGER NOT NULL, at INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (stream, seq)
    ) STRICT;
    CREATE TABLE views (stream TEXT PRIMARY KEY, live INTEGER NOT NULL, body TEXT NOT NULL) STRICT;
    CREATE TABLE receipts (command TEXT PRIMARY KEY, reply TEXT NOT NULL) STRICT, WITHOUT ROWID;
    CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
",
    "
    ALTER TABLE views ADD COLUMN list TEXT;
    ALTER TABLE views ADD COLUMN rank INTEGER;
    CREATE INDEX views_by_rank ON views (list, rank);
    CREATE TABLE parts (
        stream TEXT NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL, words TEXT NOT NULL,
        PRIMARY KEY (stream, number)
    ) STRICT;
",
];

/// The statements that make an empty database of a format, unless that is newer than this build.
pub fn schema(format: usize) -> Option<String> {
    Some(MIGRATIONS.get(..format)?.concat())
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write to {path}: no space left on the disk")]
    Full { path: PathBuf },
    #[error("{path} is from a newer Flowsmith: its format is {found}, and this one reads up to {}", MIGRATIONS.len())]
    Newer { path: PathBuf, found: usize },
    #[error("cannot use the database {path}")]
    Sqlite { path: PathBuf, source: rusqlite::Error },
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        match self {
            Self::Full { .. } => Some(FREE_SPACE.into()),
            Self::Newer { .. } => {
                Some("Upgrade Flowsmith, or set FLOWSMITH_HOME to another folder.".into())
            }
            Self::Sqlite { .. } => None,
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// One change, stored whole or not at all.
#[derive(Debug, Default)]
pub struct Commit {
    pub stream: String,
    /// How many events the stream had when the change was decided. If it has more now, nothing is stored.
    pub after: u64,
    pub at: u64,
    pub events: Vec<String>,
    pub view: Option<View>,
    /// Each replaces the stream's part of that number.
    pub parts: Vec<Part>,
    /// A command's id, and the reply to give when it is sent again.
    pub receipt: Option<(String, String)>,
    /// Values to set or, with `None`, to remove.
    pub facts: Vec<(String, Option<String>)>,
    pub durable: bool,
}

/// What can be told of a stream without replaying it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// Whether a restart must take it up.
    pub live: bool,
    pub body: String,
    /// The list that it is in, and its rank there.
    pub listing: Option<(&'static str, u64)>,
}

/// A numbered piece of a long stream, which can be read or searched without a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub number: u32,
    pub body: String,
    /// What a search looks at.
    pub words: String,
}

#[derive(Debug)]
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open(path).map_err(|error| explain(path, error))?;
        let mut store = Self { connection, path: path.into() };
        let found = known_format(&store.connection, path)?;
        store.migrate(found).map_err(|error| explain(path, error))?;
        Ok(store)
    }

    /// A second way into an open store, for long reads that must not hold up its writer.
    pub fn open_to_read(path: &Path) -> Result<Self> {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY);
        let connection = connection.map_err(|error| explain(path, error))?;
        known_format(&connection, path).map(|_| Self { connection, path: path.into() })
    }

    fn migrate(&mut self, from: usize) -> rusqlite::Result<()> {
        self.connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
        for (version, migration) in MIGRATIONS.iter().enumerate().skip(from) {
            let transaction = self.connection.transaction()?;
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", version as u32 + 1)?;
            transaction.commit()?;
        }
        Ok(())
    }

    pub fn commit(&mut self, commit: &Commit) -> Result<()> {
        let mut write = || {
            let level = if commit.durable {
                "PRAGMA synchronous = FULL"
            } else {
                "PRAGMA synchronous = NORMAL"
            };
            self.connection.execute_batch(level)?;
            let transaction = self.connection.transaction()?;
            let run = |sql, values: &[&dyn rusqlite::ToSql]| {
                transaction.prepare_cached(sql)?.execute(values)
            };
            for (seq, body) in (commit.after as i64 + 1..).zip(&commit.events) {
                run(
                    "INSERT INTO events VALUES (?, ?, ?, ?)",
                    params![commit.stream, seq, commit.at as i64, body],
                )?;
            }
            if let Some(View { live, body, listing }) = &commit.view {
                let sql = "INSERT INTO views VALUES (?1, ?2, ?3, ?4, ?5)
                    ON CONFLICT DO UPDATE SET live = ?2, body = ?3, list = ?4, rank = ?5
                    WHERE (live, body, list, rank) IS NOT (?2, ?3, ?4, ?5)";
                let (list, rank) = listing.map(|(list, rank)| (list, rank as i64)).unzip();
                run(sql, params![commit.stream, live, body, list, rank])?;
            }
            for Part { number, body, words } in &commit.parts {
                let sql = "REPLACE INTO parts VALUES (?, ?, ?, ?)";
                run(sql, params![commit.stream, number, body, words])?;
            }
            if let Some((command, reply)) = &commit.receipt {
                run("INSERT INTO receipts VALUES (?, ?)", params![command, reply])?;
            }
            for (key, value) in &commit.facts {
                match value {
                    Some(value) => run("REPLACE INTO facts VALUES (?, ?)", params![key, value])?,
                    None => run("DELETE FROM facts WHERE key = ?", params![key])?,
                };
            }
            transaction.commit()
        };
        write().map_err(|error| explain(&self.path, error))
    }

    /// Hands `fold` the stream's events past the first `after`, each with its time, one at a time.
    pub fn replay<T>(
        &self,
        stream: &str,
        after: u64,
        fold: impl FnOnce(&mut dyn Iterator<Item = (u64, String)>) -> T,
    ) -> Result<T> {
        let read = || {
            let mut query = self.connection.prepare_cached(
                "SELECT at, body FROM events WHERE stream = ? AND seq > ? ORDER BY seq",
            )?;
            let rows = query.query_map(params![stream, after as i64], |row| {
                Ok((row.get::<_, i64>(0)? as u64, row.get(1)?))
            })?;
            let mut failure = Ok(());
            let folded =
                fold(&mut rows.map_while(|row| row.map_err(|error| failure = Err(error)).ok()));
            failure.map(|()| folded)
        };
        read().map_err(|error| explain(&self.path, error))
    }

    /// The streams whose names start with `prefix`, newest first, each with its view.
    pub fn views(&self, prefix: &str, limit: Option<usize>) -> Result<Vec<(String, String)>> {
        let sql = "SELECT stream, body FROM views WHERE substr(stream, 1, length(?1)) = ?1 ORDER BY rowid DESC LIMIT ?2";
        self.rows(sql, params![prefix, most(limit)], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The first of those views that `keep` wants. It reads one at a time, so the others take no memory.
    pub fn views_where(
        &self,
        prefix: &str,
        limit: Option<usize>,
        keep: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        let read = || {
            let sql = "SELECT body FROM views WHERE substr(stream, 1, length(?1)) = ?1 ORDER BY rowid DESC";
            let mut query = self.connection.prepare_cached(sql)?;
            let bodies = query.query_map([prefix], |row| row.get::<_, String>(0))?;
            let kept = bodies.filter(|body| body.as_ref().map_or(true, |body| keep(body)));
            kept.take(limit.unwrap_or(usize::MAX)).collect::<rusqlite::Result<_>>()
        };
        read().map_err(|error| explain(&self.path, error))
    }

    /// The views in a list, highest rank first.
    pub fn listed(&self, list: &str, limit: Option<usize>) -> Result<Vec<String>> {
        let sql = "SELECT body FROM views WHERE list = ? ORDER BY rank DESC, rowid DESC LIMIT ?";
        self.rows(sql, params![list, most(limit)], |row| row.get(0))
    }

    /// The views in a list whose rank is at least `rank`, in no order.
    pub fn ranked_from(&self, list: &str, rank: u64) -> Result<Vec<String>> {
        let sql = "SELECT body FROM views WHERE list = ? AND rank >= ?";
        self.rows(sql, params![list, i64::try_from(rank).unwrap_or(i64::MAX)], |row| row.get(0))
    }

    /// The streams whose views are in no list.
    pub fn unlisted(&self) -> Result<Vec<String>> {
        self.rows("SELECT stream FROM views WHERE list IS NULL", [], |row| row.get(0))
    }

    /// The bodies of the last parts that are numbered below `before`, last first.
    pub fn parts(&self, stream: &str, before: u32, limit: usize) -> Result<Vec<String>> {
        let sql =
            "SELECT body FROM parts WHERE stream = ? AND number < ? ORDER BY number DESC LIMIT ?";
        self.rows(sql, params![stream, before, most(Some(limit))], |row| row.get(0))
    }

    /// The number of the last part in whose words `find` finds something, and what it found.
    pub fn find_part<T>(
        &self,
        stream: &str,
        find: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<(u32, T)>> {
        let read = || {
            let sql = "SELECT number, words FROM parts WHERE stream = ? ORDER BY number DESC";
            let mut query = self.connection.prepare_cached(sql)?;
            let mut rows = query.query([stream])?;
            while let Some(row) = rows.next()? {
                if let Some(found) = find(&row.get::<_, String>(1)?) {
                    return Ok(Some((row.get(0)?, found)));
                }
            }
            Ok(None)
        };
        read().map_err(|error| explain(&self.path, error))
    }

    /// The streams that a restart must take up, oldest first.
    pub fn live(&self) -> Result<Vec<String>> {
        self.rows("SELECT stream FROM views WHERE live ORDER BY rowid", [], |row| row.get(0))
    }

    pub fn view(&self, stream: &str) -> Result<Option<String>> {
        self.text("SELECT body FROM views WHERE stream = ?", stream)
    }

    pub fn receipt(&self, command: &str) -> Result<Option<String>> {
        self.text("SELECT reply FROM receipts WHERE command = ?", command)
    }

    pub fn fact(&self, key: &str) -> Result<Option<String>> {
        self.text("SELECT value FROM facts WHERE key = ?", key)
    }

    fn text(&self, sql: &str, key: &str) -> Result<Option<String>> {
        let read =
            || self.connection.prepare_cached(sql)?.query_row([key], |row| row.get(0)).optional();
        read().map_err(|error| explain(&self.path, error))
    }

    fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        row: fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let read = || {
            self.connection
                .prepare_cached(sql)?
                .query_map(values, row)?
                .collect::<rusqlite::Result<_>>()
        };
        read().map_err(|error| explain(&self.path, error))
    }
}

fn known_format(connection: &Connection, path: &Path) -> Result<usize> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
    match version.map_err(|error| explain(path, error))? as usize {
        found @ ..=FORMAT => Ok(found),
        found => Err(Error::Newer { path: path.into(), found }),
    }
}

/// As SQL's `LIMIT` takes it.
fn most(limit: Option<usize>) -> i64 {
    limit.and_then(|limit| i64::try_from(limit).ok()).unwrap_or(-1)
}

fn explain(path: &Path, source: rusqlite::Error) -> Error {
    // Growing the write-ahead log's index is the first write that a full disk refuses, and it has a code of its own.
    let cannot_grow = source
        .sqlite_error()
        .is_some_and(|error| error.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE);
    if cannot_grow || source.sqlite_error_code() == Some(ErrorCode::DiskFull) {
        return Error::Full { path: path.into() };
    }
    Error::Sqlite { path: path.into(), source }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commit(after: u64, events: &[&str]) -> Commit {
        Commit {
            stream: "r1".into(),
            after,
            at: 7,
            events: events.iter().map(|event| event.to_string()).collect(),
            view: Some(View { live: true, body: format!("after {after}"), listing: None }),
            ..Commit::default()
        }
    }

    fn events(store: &Store) -> Vec<String> {
        store.replay("r1", 0, |events| events.map(|(_, body)| body).collect()).unwrap()
    }

    #[test]
    fn a_commit_is_there_after_reopening() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("项目 it's.db");
        let receipt = Some(("c1".into(), "r1".into()));
        let facts = vec![("ids".into(), Some("3".into()))];
        Store::open(&path)
            .unwrap()
            .commit(&Commit { receipt, facts, durable: true, ..commit(0, &["a", "b"]) })
            .unwrap();

        let store = Store::open(&path).unwrap();
        assert_eq!(events(&store), ["a", "b"]);
        assert_eq!(store.live().unwrap(), ["r1"]);
        assert_eq!(store.views("r", None).unwrap(), [("r1".into(), "after 0".into())]);
        assert_eq!(store.views("s", None).unwrap(), []);
        assert_eq!(store.receipt("c1").unwrap().as_deref(), Some("r1"));
        assert_eq!(store.fact("ids").unwrap().as_deref(), Some("3"));
    }

    #[test]
    fn a_commit_from_an_old_state_stores_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("db")).unwrap();
        store.commit(&commit(0, &["a", "b"])).unwrap();
        store.commit(&commit(1, &["c", "d"])).unwrap_err();
        assert_eq!(events(&store), ["a", "b"]);
        assert_eq!(store.views("r", None).unwrap()[0].1, "after 0");
    }

    #[test]
    fn a_full_disk_is_named_and_the_commit_can_be_made_later() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("db")).unwrap();
        let large = commit(0, &["a", &"b".repeat(1 << 20)]);
        store.connection.pragma_update(None, "max_page_count", 20).unwrap();
        assert!(matches!(store.commit(&large), Err(Error::Full { .. })));
        assert!(events(&store).is_empty());
        store.connection.pragma_update(None, "max_page_count", 10_000).unwrap();
        store.commit(&large).unwrap();
        assert_eq!(events(&store).len(), 2);
    }

    #[test]
    fn a_view_of_the_first_format_is_unlisted_until_it_is_given_a_rank() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        let first = "INSERT INTO views VALUES ('s1', 0, 's1'); PRAGMA user_version = 1";
        Connection::open(&path).unwrap().execute_batch(&[MIGRATIONS[0], first].concat()).unwrap();
        let mut store = Store::open(&path).unwrap();
        assert_eq!(store.unlisted().unwrap(), ["s1"]);
        for (stream, list, rank) in [("s1", "a", 9), ("s2", "a", 3), ("s3", "b", 7), ("s4", "a", 5)]
        {
            let view = Some(View { live: false, body: stream.into(), listing: Some((list, rank)) });
            store.commit(&Commit { stream: stream.into(), view, ..Commit::default() }).unwrap();
        }
        assert!(store.unlisted().unwrap().is_empty());
        assert_eq!(store.listed("a", Some(2)).unwrap(), ["s1", "s4"]);
        assert_eq!(store.ranked_from("a", 9).unwrap(), ["s1"]);
    }

    #[test]
    fn a_newer_database_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
        assert!(matches!(Store::open(&path), Err(Error::Newer { found: 99, .. })));
        assert!(matches!(Store::open_to_read(&path), Err(Error::Newer { found: 99, .. })));
    }
}
