//! The index on disk: one SQLite file for all the folders and worktrees of a repository.
//!
//! It is a cache, so one of another format, or a damaged one, is deleted. Each change is one transaction, so a kill
//! leaves what was committed, and the next scan does the rest.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use flowsmith_protocol::SkipReason;
use flowsmith_text::Vector;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::{
    Error, Result,
    document::{Details, Document, Shape},
    posting::{DocId, PassageId},
    source::{Key, Stamp},
};

/// Raised with any change to the tables, the terms or the text that is embedded.
const FORMAT: u32 = 1 << 16 | flowsmith_syntax::FORMAT;

/// Contents that no file has now are kept up to this number, so that going back to a branch costs nothing.
const SPARE_DOCS: i64 = 2_000;

const SCHEMA: &str = "
    CREATE TABLE roots (id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE);
    CREATE TABLE files (
        root INTEGER NOT NULL, path TEXT NOT NULL, stamp INTEGER, doc INTEGER, skipped TEXT,
        PRIMARY KEY (root, path)) WITHOUT ROWID;
    CREATE TABLE docs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB NOT NULL UNIQUE, shape TEXT NOT NULL, details TEXT NOT NULL);
    CREATE TABLE vectors (passage INTEGER PRIMARY KEY, gist BLOB NOT NULL, vector BLOB NOT NULL);
    CREATE INDEX vectors_by_gist ON vectors (gist);
    CREATE VIRTUAL TABLE tokens USING fts5(
        row, content='', contentless_delete=1, detail=none, tokenize=\"ascii tokenchars '_'\");
    CREATE VIRTUAL TABLE postings USING fts5vocab(tokens, instance);
    INSERT INTO tokens (tokens, rank) VALUES ('hashsize', 8388608);";

pub(crate) type RootId = i64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) stamp: Stamp,
    pub(crate) content: Result<DocId, SkipReason>,
}

pub(crate) struct Store(Connection);

fn files_of(path: &Path) -> [PathBuf; 3] {
    ["db", "db-wal", "db-shm"].map(|extension| path.with_extension(extension))
}

pub(crate) fn size(path: &Path) -> u64 {
    files_of(path).iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

/// Deletes a stored index. Close its folders first.
pub fn delete(path: &Path) -> Result<()> {
    files_of(path).into_iter().try_for_each(|path| match std::fs::remove_file(&path) {
        Err(source) if source.kind() != io::ErrorKind::NotFound => {
            Err(Error::Write { path, source })
        }
        _ => Ok(()),
    })
}

impl Store {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let store = Self(Connection::open(path)?);
        store.0.busy_timeout(Duration::from_secs(60))?;
        store.0.set_prepared_statement_cache_capacity(32);
        store.0.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304")?;
        if store.format()? == 0 {
            store.write(|| match store.format()? {
                0 => Ok(store
                    .0
                    .execute_batch(&format!("{SCHEMA} PRAGMA user_version = {FORMAT}"))?),
                _ => Ok(()),
            })?;
        }
        if store.format()? == FORMAT {
            return Ok(store);
        }
        drop(store);
        delete(path)?;
        Self::open(path)
    }

    /// `None` if it has another format.
    pub(crate) fn over(connection: Connection) -> Result<Option<Self>> {
        let store = Self(connection);
        Ok((store.format()? == FORMAT).then_some(store))
    }

    fn format(&self) -> Result<u32> {
        Ok(self.0.pragma_query_value(None, "user_version", |row| row.get(0))?)
    }

    pub(crate) fn write<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction =
            rusqlite::Transaction::new_unchecked(&self.0, TransactionBehavior::Immediate)?;
        let result = change()?;
        transaction.commit()?;
        Ok(result)
    }

    pub(crate) fn root(&self, path: &Path) -> Result<Option<RootId>> {
        let path = path.as_os_str().as_encoded_bytes();
        Ok(self
            .0
            .query_row("SELECT id FROM roots WHERE path = ?", [path], |row| row.get(0))
            .optional()?)
    }

    pub(crate) fn add_root(&self, path: &Path) -> Result<RootId> {
        let sql = "INSERT INTO roots (path) VALUES (?) ON CONFLICT DO UPDATE SET path = path RETURNING id";
        Ok(self.0.query_row(sql, [path.as_os_str().as_encoded_bytes()], |row| row.get(0))?)
    }

    pub(crate) fn files(&self, root: RootId) -> Result<Vec<(String, Entry)>> {
        let mut query =
            self.0.prepare("SELECT path, stamp, doc, skipped FROM files WHERE root = ?")?;
        let rows = query.query_map([root], |row| {
            let reason = row.get::<_, Option<String>>(3)?.and_then(|word| word.parse().ok());
            let content =
                row.get::<_, Option<DocId>>(2)?.ok_or(reason.unwrap_or(SkipReason::Unreadable));
            Ok((row.get(0)?, Entry { stamp: row.get(1)?, content }))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub(crate) fn set_file(&self, root: RootId, path: &str, entry: Option<Entry>) -> Result<()> {
        match entry {
            Some(Entry { stamp, content }) => {
                self.0.prepare_cached("REPLACE INTO files VALUES (?, ?, ?, ?, ?)")?.execute(
                    params![root, path, stamp, content.ok(), content.err().map(SkipReason::as_str)],
                )
            }
            None => self
                .0
                .prepare_cached("DELETE FROM files WHERE root = ? AND path = ?")?
                .execute(params![root, path]),
        }?;
        Ok(())
    }

    pub(crate) fn find(&self, key: &Key) -> Result<Option<DocId>> {
        Ok(self
            .0
            .prepare_cached("SELECT id FROM docs WHERE key = ?")?
            .query_row([key], |row| row.get(0))
            .optional()?)
    }

    pub(crate) fn add(&self, key: &Key, document: &Document) -> Result<DocId> {
        let (shape, details) =
            (serde_json::to_string(&document.shape)?, serde_json::to_string(&document.details)?);
        let sql = "INSERT INTO docs (key, shape, details) VALUES (?, ?, ?)";
        let doc = self.0.prepare_cached(sql)?.insert(params![key, shape, details])?;
        let mut insert = self.0.prepare_cached("INSERT INTO tokens (rowid, row) VALUES (?, ?)")?;
        for (number, row) in &document.rows {
            insert.execute(params![PassageId::new(doc, *number).0, row])?;
        }
        Ok(doc)
    }

    pub(crate) fn shape(&self, doc: DocId) -> Result<Shape> {
        self.json("SELECT shape FROM docs WHERE id = ?", doc)
    }

    pub(crate) fn details(&self, doc: DocId) -> Result<Details> {
        self.json("SELECT details FROM docs WHERE id = ?", doc)
    }

    fn json<T: serde::de::DeserializeOwned>(&self, sql: &str, doc: DocId) -> Result<T> {
        let text: String = self.0.prepare_cached(sql)?.query_row([doc], |row| row.get(0))?;
        Ok(serde_json::from_str(&text)?)
    }

    /// Each passage that has the term, of any folder, with the rest of its token.
    pub(crate) fn postings(
        &self,
        term: &str,
        mut take: impl FnMut(PassageId, &[u8]),
    ) -> Result<()> {
        let mut query = self
            .0
            .prepare_cached("SELECT doc, term FROM postings WHERE term >= ? AND term <= ?")?;
        let mut rows = query.query([format!("{term}_"), format!("{term}_z")])?;
        while let Some(row) = rows.next()? {
            let token = row.get_ref(1)?.as_bytes().map_err(rusqlite::Error::from)?;
            take(PassageId(row.get(0)?), token.get(term.len() + 1..).unwrap_or_default());
        }
        Ok(())
    }

    /// Those of its first passages, since they are made in order.
    pub(crate) fn vectors(&self, doc: DocId) -> Result<Vec<Vector>> {
        let sql = "SELECT vector FROM vectors WHERE passage BETWEEN ? AND ? ORDER BY passage";
        let mut query = self.0.prepare_cached(sql)?;
        let mut vectors = query.query_map(span(doc), vector)?.collect::<Result<Vec<_>, _>>()?;
        vectors.shrink_to_fit();
        Ok(vectors)
    }

    pub(crate) fn vector_of_gist(&self, gist: &Key) -> Result<Option<Vector>> {
        Ok(self
            .0
            .prepare_cached("SELECT vector FROM vectors WHERE gist = ?")?
            .query_row([gist], vector)
            .optional()?)
    }

    pub(crate) fn add_vector(&self, passage: PassageId, gist: &Key, vector: &Vector) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO vectors SELECT ?, ?, ? FROM docs WHERE id = ?";
        let bytes = flowsmith_text::to_bytes(vector);
        self.0.prepare_cached(sql)?.execute(params![passage.0, gist, bytes, passage.doc()])?;
        Ok(())
    }

    /// Forgets the folders that are gone, and all but the newest of the contents that no file has.
    pub(crate) fn collect_garbage(&self) -> Result<()> {
        self.write(|| {
            let mut roots = self.0.prepare("SELECT id, path FROM roots")?;
            let roots = roots
                .query_map([], |row| Ok((row.get::<_, RootId>(0)?, row.get::<_, Vec<u8>>(1)?)))?;
            for (root, path) in roots.collect::<Result<Vec<_>, _>>()? {
                if !flowsmith_host::path_from_bytes(&path).is_dir() {
                    self.0.execute("DELETE FROM files WHERE root = ?", [root])?;
                    self.0.execute("DELETE FROM roots WHERE id = ?", [root])?;
                }
            }
            let mut unused = self.0.prepare(
                "SELECT id FROM docs WHERE id NOT IN (SELECT doc FROM files WHERE doc NOT NULL) \
                 ORDER BY id DESC LIMIT -1 OFFSET ?",
            )?;
            let unused =
                unused.query_map([SPARE_DOCS], |row| row.get(0))?.collect::<Result<Vec<_>, _>>()?;
            unused.into_iter().rev().try_for_each(|doc| self.remove(doc))
        })
    }

    fn remove(&self, doc: DocId) -> Result<()> {
        let mut rows = self.0.prepare_cached("DELETE FROM tokens WHERE rowid = ?")?;
        for number in (0..self.shape(doc)?.passages.len()).chain([PassageId::PATH]) {
            rows.execute([PassageId::new(doc, number).0])?;
        }
        self.0
            .prepare_cached("DELETE FROM vectors WHERE passage BETWEEN ? AND ?")?
            .execute(span(doc))?;
        self.0.prepare_cached("DELETE FROM docs WHERE id = ?")?.execute([doc])?;
        Ok(())
    }
}

fn span(doc: DocId) -> [i64; 2] {
    [0, PassageId::PATH].map(|number| PassageId::new(doc, number).0)
}

fn vector(row: &rusqlite::Row) -> rusqlite::Result<Vector> {
    Ok(row.get::<_, [u8; flowsmith_text::DIMENSIONS]>(0)?.map(u8::cast_signed))
}
