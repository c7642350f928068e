//! Takes all records out of a memory, and puts many in.

use flowsmith_protocol::Reach;
use serde::{Deserialize, Serialize};

use crate::{Memory, Record, Result, Stint, rows, stint};

/// All that is stored, but for vectors and the queue of what was noticed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dump {
    pub records: Vec<Record>,
    pub stints: Vec<Stint>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Merged {
    Added,
    Updated,
    Deleted,
    Unchanged,
    Refused(String),
}

impl Memory {
    /// Everyone's record of each key, tombstones and expired ones too, by namespace and key.
    pub fn shared(&self) -> Result<Vec<Record>> {
        self.read(|db| {
            let mut heads = rows::heads(db, "true", [])?;
            heads.retain(|head| head.reach == Reach::Everyone);
            heads.dedup_by(|a, b| (&a.key, &a.namespace) == (&b.key, &b.namespace));
            heads.iter().map(|head| rows::record(db, head.number)).collect()
        })
    }

    /// Gives everyone each record that supersedes the present one, and says what became of each.
    pub fn merge(&mut self, records: Vec<Record>, dry_run: bool) -> Result<Vec<Merged>> {
        self.write(|db| {
            db.execute_batch("SAVEPOINT merge")?;
            let merge = |mut record: Record| {
                if let Err(error) = record.clean() {
                    return Ok(Merged::Refused(error.to_string()));
                }
                let own = rows::shared(db, &record.namespace, &record.key)?;
                if own.as_ref().is_some_and(|own| !record.supersedes(own)) {
                    return Ok(Merged::Unchanged);
                }
                let own = own.filter(|own| !own.deleted);
                if let Some(own) = &own {
                    (record.id, record.uses) = (own.id.clone(), own.uses);
                }
                record.stint = None;
                rows::put(db, &record)?;
                Ok(match (own, record.deleted) {
                    (None, false) => Merged::Added,
                    (None, true) => Merged::Unchanged,
                    (Some(_), false) => Merged::Updated,
                    (Some(_), true) => Merged::Deleted,
                })
            };
            let merged = records.into_iter().map(merge).collect();
            if dry_run {
                db.execute_batch("ROLLBACK TO merge")?;
            }
            merged
        })
    }

    pub fn dump(&self) -> Result<Dump> {
        self.read(|db| {
            let heads = rows::heads(db, "true", [])?;
            let records = heads.iter().map(|head| rows::record(db, head.number));
            Ok(Dump {
                records: records.collect::<rusqlite::Result<_>>()?,
                stints: stint::stints(db, true)?,
            })
        })
    }

    /// Nothing changes if any record is refused.
    pub fn replace(&mut self, Dump { mut records, stints }: Dump) -> Result<()> {
        records.iter_mut().try_for_each(|record| record.clean().map(drop))?;
        self.write(|db| {
            db.execute_batch(
                "DELETE FROM learnings; DELETE FROM vectors; DELETE FROM stints;
                INSERT INTO terms (terms) VALUES ('delete-all')",
            )?;
            stints.iter().try_for_each(|it| stint::put(db, it))?;
            // Of two with the same time the later row wins, and a dump has the winner first.
            records.iter().rev().try_for_each(|record| rows::insert(db, record).map(drop))
        })
    }
}
