//! Reads and writes the table of learnings, keeping terms and vectors in step with it.

use std::collections::BTreeSet;

use flowsmith_protocol::{Reach, Timestamp};
use rusqlite::{Connection, Params, Result, Row, params, types::Type};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Record, gist::gist};

/// What is needed to decide whether a record is seen, without its text.
#[derive(Clone, Debug)]
pub(crate) struct Head {
    pub number: i64,
    pub namespace: String,
    pub key: String,
    pub stint: Option<i64>,
    pub branch: Option<String>,
    pub reach: Reach,
    pub deleted: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub gist: Option<i64>,
    /// How many different terms it has.
    pub length: u32,
    pub tags: Vec<String>,
    pub has_cites: bool,
    pub has_vector: bool,
}

pub(crate) fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str_or_null()?.unwrap_or("null")).map_err(
        |error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()),
    )
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn unsigned(row: &Row, column: usize) -> Result<u64> {
    row.get::<_, i64>(column).map(|number| number as u64)
}

/// By namespace and key, and the newest of each key first.
pub(crate) fn heads(db: &Connection, condition: &str, values: impl Params) -> Result<Vec<Head>> {
    let sql = format!(
        "SELECT number, namespace, key, stint, branch, reach, deleted, created_at, updated_at, expires_at, gist,
            length, tags, cites != '[]', number IN (SELECT number FROM vectors)
        FROM learnings LEFT JOIN stints ON stints.id = stint
        WHERE {condition} ORDER BY namespace, key, updated_at DESC, number DESC"
    );
    let head = |row: &Row| {
        let stint: Option<i64> = row.get(3)?;
        let unknown = if stint.is_some() { Reach::Hidden } else { Reach::Everyone };
        Ok(Head {
            number: row.get(0)?,
            namespace: row.get(1)?,
            key: row.get(2)?,
            stint,
            branch: row.get(4)?,
            reach: row.get_ref(5)?.as_str_or_null()?.map_or(unknown, crate::stint::reach),
            deleted: row.get(6)?,
            created_at: unsigned(row, 7)?,
            updated_at: unsigned(row, 8)?,
            expires_at: row.get::<_, Option<i64>>(9)?.map(|time| time as u64),
            gist: row.get(10)?,
            length: row.get(11)?,
            tags: json(row, 12)?,
            has_cites: row.get(13)?,
            has_vector: row.get(14)?,
        })
    };
    db.prepare_cached(&sql)?.query_map(values, head)?.collect()
}

pub(crate) fn heads_of(db: &Connection, namespace: &str, key: &str) -> Result<Vec<Head>> {
    heads(db, "namespace = ? AND key = ?", [namespace, key])
}

pub(crate) fn record(db: &Connection, number: i64) -> Result<Record> {
    let sql = "SELECT id, namespace, key, value, tags, origin, cites, created_at, updated_at, expires_at, uses,
        metadata, deleted, stint FROM learnings WHERE number = ?";
    db.prepare_cached(sql)?.query_row([number], |row| {
        Ok(Record {
            id: row.get(0)?,
            namespace: row.get(1)?,
            key: row.get(2)?,
            value: row.get(3)?,
            tags: json(row, 4)?,
            origin: json(row, 5)?,
            cites: json(row, 6)?,
            created_at: unsigned(row, 7)?,
            updated_at: unsigned(row, 8)?,
            expires_at: row.get::<_, Option<i64>>(9)?.map(|time| time as u64),
            uses: unsigned(row, 10)?,
            metadata: json(row, 11)?,
            deleted: row.get(12)?,
            stint: row.get(13)?,
        })
    })
}

/// Adds a record that [`Record::clean`] has passed, and gives its number. An id that is empty or taken is replaced.
pub(crate) fn insert(db: &Connection, record: &Record) -> Result<i64> {
    let Record { id, namespace, key, value, tags, stint, deleted, .. } = record;
    let terms = terms_of(key, value, tags, *deleted);
    let is_id = (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let sql = "INSERT INTO learnings VALUES (NULL,
        iif(?1 IS NULL OR ?1 IN (SELECT id FROM learnings), lower(hex(randomblob(8))), ?1),
        ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let number = db.prepare_cached(sql)?.insert(params![
        is_id.then_some(id),
        namespace,
        key,
        stint,
        deleted,
        record.created_at as i64,
        record.updated_at as i64,
        record.expires_at.map(|time| time as i64),
        record.uses as i64,
        gist(value),
        terms.len() as i64,
        to_json(tags)?,
        to_json(&record.cites)?,
        to_json(&record.origin)?,
        record.metadata.as_ref().map(to_json).transpose()?,
        value,
    ])?;
    index(db, number, terms).map(|()| number)
}

fn terms_of(key: &str, value: &str, tags: &[String], deleted: bool) -> BTreeSet<String> {
    let texts = [key, value].into_iter().chain(tags.iter().map(String::as_str));
    texts.filter(|_| !deleted).flat_map(flowsmith_text::terms).collect()
}

fn index(db: &Connection, number: i64, terms: BTreeSet<String>) -> Result<()> {
    let sql = "INSERT INTO terms (rowid, words) VALUES (?, ?)";
    db.prepare_cached(sql)?.execute(params![number, Vec::from_iter(terms).join(" ")]).map(drop)
}

pub(crate) fn index_all(db: &Connection) -> Result<()> {
    db.execute_batch("INSERT INTO terms (terms) VALUES ('delete-all')")?;
    let mut select = db.prepare("SELECT number, key, value, tags, deleted FROM learnings")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let (key, value, tags): (String, String, Vec<_>) =
            (row.get(1)?, row.get(2)?, json(row, 3)?);
        index(db, row.get(0)?, terms_of(&key, &value, &tags, row.get(4)?))?;
    }
    Ok(())
}

pub(crate) fn remove(db: &Connection, number: i64) -> Result<()> {
    for table in ["learnings", "terms", "vectors"] {
        db.prepare_cached(&format!("DELETE FROM {table} WHERE rowid = ?"))?.execute([number])?;
    }
    Ok(())
}

/// Writes a clean record in place of its key's others in the same stint; with no stint, of all that everyone has.
pub(crate) fn put(db: &Connection, record: &Record) -> Result<i64> {
    for head in heads_of(db, &record.namespace, &record.key)? {
        if head.stint == record.stint || record.stint.is_none() && head.reach == Reach::Everyone {
            remove(db, head.number)?;
        }
    }
    insert(db, record)
}

/// Everyone's record of a key, which may be a tombstone.
pub(crate) fn shared(db: &Connection, namespace: &str, key: &str) -> Result<Option<Record>> {
    let winner = heads_of(db, namespace, key)?.into_iter().find(|it| it.reach == Reach::Everyone);
    winner.map(|head| record(db, head.number)).transpose()
}
