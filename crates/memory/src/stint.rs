//! Stretches of work on a branch. What is learnt in one shares its fate, which the caller works out from git.

use flowsmith_protocol::Reach;
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Memory, Result,
    rows::{json, to_json},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stint {
    pub id: i64,
    /// `None` for a detached HEAD.
    pub branch: Option<String>,
    pub reach: Reach,
    /// What the caller needs to follow the work.
    pub trail: Value,
}

pub(crate) fn reach(word: &str) -> Reach {
    let known = [Reach::Everyone, Reach::Branch].into_iter().find(|it| it.as_str() == word);
    known.unwrap_or(Reach::Hidden)
}

pub(crate) fn stints(db: &Connection, with_landed: bool) -> rusqlite::Result<Vec<Stint>> {
    let stint = |row: &Row| {
        let reach = reach(row.get_ref(2)?.as_str()?);
        Ok(Stint { id: row.get(0)?, branch: row.get(1)?, reach, trail: json(row, 3)? })
    };
    let sql =
        "SELECT id, branch, reach, trail FROM stints WHERE ? OR reach != 'everyone' ORDER BY id";
    db.prepare_cached(sql)?.query_map([with_landed], stint)?.collect()
}

pub(crate) fn put(db: &Connection, stint: &Stint) -> rusqlite::Result<()> {
    let values = params![stint.id, stint.branch, stint.reach.as_str(), to_json(&stint.trail)?];
    db.prepare_cached("REPLACE INTO stints VALUES (?, ?, ?, ?)")?.execute(values).map(drop)
}

impl Memory {
    pub fn stints(&self, with_landed: bool) -> Result<Vec<Stint>> {
        self.read(|db| stints(db, with_landed))
    }

    /// Adds each, or replaces the one with its id.
    pub fn put_stints(&self, stints: &[Stint]) -> Result<()> {
        self.write(|db| stints.iter().try_for_each(|stint| put(db, stint)))
    }
}
