//! Turns a database into rows, and rows into a database of the same format.
//!
//! Tables and columns are asked of SQLite, so a new one is carried with no change here. An import makes the format that
//! was exported, and leaves migrating to the code that does it for any older home.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::rpc::Error;
use rusqlite::{
    Connection,
    types::{Value, ValueRef},
};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Cannot, Result, layout::DATABASE, lines::newer, moves::Moves, record::Row};

/// SQLite's own counters of rows that must never be numbered twice.
const COUNTERS: &str = "sqlite_sequence";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Main,
    Memory,
}

impl Kind {
    /// Of a path from the home.
    pub fn of(path: &Path) -> Option<Self> {
        let is_memory =
            path.parent() == Some("memory".as_ref()) && path.extension() == Some("db".as_ref());
        if path == Path::new(DATABASE) {
            Some(Self::Main)
        } else {
            is_memory.then_some(Self::Memory)
        }
    }

    /// `file` is what an error names.
    pub fn schema(self, format: usize, file: &Path) -> Result<String> {
        let (schema, known) = match self {
            Self::Main => (flowsmith_store::schema(format), flowsmith_store::FORMAT),
            Self::Memory => (flowsmith_memory::schema(format), flowsmith_memory::FORMAT),
        };
        schema.ok_or_else(|| newer(file, format as u64, known as u64))
    }
}

/// Whether an object or a list in this column is written as itself, and not inside a string.
fn holds_json(table: &str, column: &str) -> bool {
    table == "facts"
        || ["body", "tags", "cites", "origin", "metadata", "trail", "history"].contains(&column)
}

/// Without those of a full-text index, which is made again. The counters come last.
fn tables(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'
        AND (name NOT GLOB 'sqlite_*' OR name = ?1) ORDER BY name = ?1, name";
    db.prepare(sql)?.query_map([COUNTERS], |row| row.get(0))?.collect()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A database as it was at one moment, whatever is written to it afterwards.
pub(crate) struct Snapshot {
    db: Connection,
    path: PathBuf,
    pub format: usize,
}

impl Snapshot {
    pub fn of(path: &Path, kind: Kind) -> Result<Self> {
        let db = flowsmith_store::open_untouched(path).cannot("open", path)?;
        let format = db
            .execute_batch("BEGIN; SELECT 1 FROM sqlite_schema WHERE 0")
            .and_then(|()| db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)));
        let format = format.cannot("read", path)? as usize;
        kind.schema(format, path)?;
        Ok(Self { db, path: path.into(), format })
    }

    /// Moves the moment to now, and runs `look` before anyone can commit again.
    pub fn renew<T>(&self, look: impl FnOnce() -> Result<T>) -> Result<T> {
        // Nobody else can write to a file that this user cannot.
        let writer = flowsmith_host::can_write(&self.path).is_ok().then(|| {
            Connection::open(&self.path)
                .and_then(|it| it.execute_batch("BEGIN IMMEDIATE").map(|()| it))
        });
        let _writer = writer.transpose().cannot("lock", &self.path)?;
        let again = "ROLLBACK; BEGIN; SELECT 1 FROM sqlite_schema WHERE 0";
        self.db.execute_batch(again).cannot("read", &self.path)?;
        look()
    }

    /// Whether the main database has anything that a person did.
    pub fn has_records(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM events) OR EXISTS (SELECT 1 FROM views)
            OR EXISTS (SELECT 1 FROM facts WHERE key GLOB 'trust/*' OR key GLOB 'schedule/*')";
        Ok(self.format > 0
            && self.db.query_row(sql, [], |row| row.get(0)).cannot("read", &self.path)?)
    }

    /// In the order in which they are stored.
    pub fn rows(&self, mut each: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let path = &self.path;
        for table in tables(&self.db).cannot("read", path)? {
            let sql = format!("SELECT * FROM {} NOT INDEXED", quoted(&table));
            let mut query = self.db.prepare(&sql).cannot("read", path)?;
            let columns = Vec::from_iter(query.column_names().map(String::from));
            let mut rows = query.query([]).cannot("read", path)?;
            while let Some(found) = rows.next().cannot("read", path)? {
                let mut row =
                    Row { table: table.clone(), values: BTreeMap::new(), blobs: BTreeMap::new() };
                for (index, column) in columns.iter().enumerate() {
                    let value = match found.get_ref(index).cannot("read", path)? {
                        ValueRef::Null => to_raw_value(&()),
                        ValueRef::Integer(number) => to_raw_value(&number),
                        ValueRef::Real(number) => to_raw_value(&number),
                        ValueRef::Blob(bytes) => {
                            row.blobs.insert(column.clone(), BASE64_STANDARD.encode(bytes));
                            continue;
                        }
                        _ => {
                            let text: String = found.get(index).cannot("read", path)?;
                            let json = holds_json(&table, column).then(|| embedded(&text));
                            json.flatten().map_or_else(|| to_raw_value(&text), Ok)
                        }
                    };
                    row.values.insert(column.clone(), value.cannot("read", path)?);
                }
                each(row)?;
            }
        }
        Ok(())
    }
}

/// Only what will come back byte for byte.
fn embedded(text: &str) -> Option<Box<RawValue>> {
    let fits =
        text.starts_with(['{', '[']) && text.ends_with(['}', ']']) && !text.contains(['\n', '\r']);
    fits.then(|| RawValue::from_string(text.into()).ok())?
}

/// A database that is being made.
pub(crate) struct Filling {
    db: Connection,
    path: PathBuf,
    kind: Kind,
    tables: BTreeSet<String>,
}

impl Filling {
    pub fn new(path: &Path, kind: Kind, format: usize, schema: &str) -> Result<Self> {
        let make = || {
            let db = Connection::open(path)?;
            db.execute_batch(&format!("BEGIN; {schema}; PRAGMA user_version = {format}"))?;
            tables(&db).map(|tables| Self {
                db,
                path: path.into(),
                kind,
                tables: tables.into_iter().collect(),
            })
        };
        make().cannot("make", path)
    }

    /// The inner error says what is wrong with the row.
    pub fn insert(
        &self,
        Row { table, values, blobs }: &Row,
        moves: &Moves,
    ) -> Result<Result<(), String>> {
        if !self.tables.contains(table) {
            return Ok(Err(format!("there is no table {table:?}")));
        }
        let value = |raw: &RawValue| {
            if raw.get().starts_with(['{', '[']) {
                return Some(Value::Text(moves.json(raw.get()).into()));
            }
            Some(match serde_json::from_str(raw.get()).ok()? {
                serde_json::Value::Null => Value::Null,
                // A learning's words are kept as they were written.
                serde_json::Value::String(text) if table != "facts" => Value::Text(text),
                serde_json::Value::String(text) => Value::Text(moves.text(&text).into()),
                other => other.as_i64().map(Value::Integer).or(other.as_f64().map(Value::Real))?,
            })
        };
        let blob = |text: &String| BASE64_STANDARD.decode(text).ok().map(Value::Blob);
        let cells = values.values().map(|raw| value(raw)).chain(blobs.values().map(blob));
        let Some(cells) = cells.collect::<Option<Vec<_>>>() else {
            return Ok(Err("a value cannot be read".into()));
        };
        let columns =
            Vec::from_iter(values.keys().chain(blobs.keys()).map(|it| quoted(it))).join(", ");
        let sql = format!(
            "INSERT INTO {} ({columns}) VALUES ({})",
            quoted(table),
            vec!["?"; cells.len()].join(", ")
        );
        let insert = || {
            if table == COUNTERS {
                // Inserting the counted rows has made one already. Its name is the first value.
                self.db.execute("DELETE FROM sqlite_sequence WHERE name = ?", [cells.first()])?;
            }
            self.db.prepare_cached(&sql)?.execute(rusqlite::params_from_iter(&cells)).map(drop)
        };
        use rusqlite::ErrorCode::{DiskFull, SystemIoFailure};
        match insert() {
            Err(error)
                if !matches!(error.sqlite_error_code(), Some(DiskFull | SystemIoFailure)) =>
            {
                Ok(Err(error.to_string()))
            }
            other => other.cannot("write", &self.path).map(Ok),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.db.execute_batch("COMMIT; PRAGMA journal_mode = WAL").cannot("write", &self.path)?;
        drop(self.db);
        if self.kind == Kind::Memory {
            let indexed =
                flowsmith_memory::Memory::open(&self.path).and_then(|it| it.index_terms());
            indexed.map_err(|it| {
                Error::invalid(format!("cannot take the learnings: {}", crate::causes(&it)))
            })?;
        }
        Ok(())
    }
}
