//! All that a memory holds but for its vectors: what a full export writes and a restore puts back.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use flowsmith_protocol::{LearningSource, Reach, Timestamp, method::Transfer};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Error, Result, files, foreign,
    ledger::{self, Ledger},
    lines::{BOM, Entry, Line, entry},
    queue,
    rows::Shared,
    version::{Content, History, Name},
};
use crate::{Memory, Record, Stint, rows, stint};

const KIND: &str = "export";
const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Whole {
    flowsmith: String,
    version: u64,
    /// Of each key, the newest first.
    learnings: Vec<Record>,
    stints: Vec<Stint>,
    noticed: Vec<queue::Moment>,
    /// Lines as a sync file has them.
    history: Vec<Value>,
    imported: Vec<Imported>,
}

#[derive(Serialize, Deserialize)]
struct Imported {
    namespace: String,
    key: String,
    digest: String,
}

/// The format of a full export, or `None` if this is none.
pub(super) fn format_of(bytes: &[u8]) -> Option<u64> {
    #[derive(Deserialize)]
    struct Head {
        flowsmith: String,
        version: u64,
    }
    let head: Head = serde_json::from_slice(bytes.strip_prefix(BOM).unwrap_or(bytes)).ok()?;
    (head.flowsmith == KIND).then_some(head.version)
}

impl Whole {
    pub(super) fn of(db: &Connection) -> Result<Self> {
        let heads = rows::heads(db, "true", [])?;
        let learnings = heads.iter().map(|head| rows::record(db, head.number));
        let mut history = Vec::new();
        for (name, versions) in ledger::stored(db, "")? {
            for version in versions.heads() {
                history.push(serde_json::to_value(Line::of(&name, version))?);
            }
        }
        let mut imported = db.prepare("SELECT namespace, key, digest FROM imported")?;
        let imported = imported.query_map([], |row| {
            Ok(Imported { namespace: row.get(0)?, key: row.get(1)?, digest: row.get(2)? })
        })?;
        Ok(Self {
            flowsmith: KIND.into(),
            version: VERSION,
            learnings: learnings.collect::<Result<_, _>>()?,
            stints: stint::stints(db, true)?,
            noticed: queue::all(db)?,
            history,
            imported: imported.collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn parse(path: &Path, bytes: &[u8], found: u64) -> Result<Self> {
        if found > VERSION {
            return Err(Error::Newer { path: path.into(), found, known: VERSION });
        }
        let whole: Self = serde_json::from_slice(bytes.strip_prefix(BOM).unwrap_or(bytes))
            .map_err(Error::damaged(path))?;
        whole.checked(path)
    }

    /// Redacts it, and proves that it can be stored. Any fault refuses all of it.
    pub(super) fn checked(mut self, path: &Path) -> Result<Self> {
        for (number, record) in (1..).zip(&mut self.learnings) {
            let damaged = |why| Error::damaged(path)(format!("learning {number}: {why}"));
            record.clean().map_err(damaged)?;
        }
        let trial = Memory::throwaway()?;
        trial.transact(false, |db| self.fill(db)).map_err(|error| match error {
            Error::Sqlite(cause) => Error::damaged(path)(cause.to_string()),
            Error::Json(cause) => Error::damaged(path)(cause.to_string()),
            other => other,
        })?;
        Ok(self)
    }

    fn histories(&self) -> serde_json::Result<BTreeMap<Name, History>> {
        let mut histories = BTreeMap::<Name, History>::new();
        for line in &self.history {
            let line = entry(serde_json::from_value(line.clone())?);
            if let Entry::Version(name, version) = line.map_err(serde::de::Error::custom)? {
                histories.entry(name).or_default().add(*version);
            }
        }
        Ok(histories)
    }

    /// Puts it in place of all that `db` has.
    pub(super) fn fill(&self, db: &Connection) -> Result<()> {
        db.execute_batch(
            "DELETE FROM learnings; DELETE FROM vectors; DELETE FROM stints; DELETE FROM noticed;
            DELETE FROM shared; DELETE FROM imported; INSERT INTO terms (terms) VALUES ('delete-all')",
        )?;
        self.stints.iter().try_for_each(|it| stint::put(db, it))?;
        // Of two with the same time, the later row wins.
        self.learnings.iter().rev().try_for_each(|it| rows::insert(db, it).map(drop))?;
        self.histories()?.iter().try_for_each(|(name, it)| ledger::save(db, name, it))?;
        self.add_the_rest(db)
    }

    fn add_the_rest(&self, db: &Connection) -> Result<()> {
        for Imported { namespace, key, digest } in &self.imported {
            foreign::remember(db, &(namespace.clone(), key.clone()), digest)?;
        }
        self.noticed.iter().try_for_each(|row| queue::add(db, row))
    }

    /// Everyone's learnings merge as a sync file's do, and any other is added once.
    pub(super) fn absorb(&self, ledger: &Ledger) -> Result<Transfer> {
        let Ledger { db, now } = *ledger;
        let histories = Memory::throwaway()?.transact(false, |db| {
            self.fill(db)?;
            Ledger { db, now }.everything()
        })?;
        let had: BTreeSet<Name> = rows::heads(db, "true", [])?
            .into_iter()
            .filter(|it| it.reach == Reach::Everyone)
            .map(|it| (it.namespace, it.key))
            .collect();
        let mut report = Transfer::default();
        ledger.absorb(&histories, History::merge, LearningSource::Team, &mut report)?;

        // Their ids are random, so an equal one is the same stint.
        let mut stints: BTreeSet<_> = stint::stints(db, true)?.iter().map(|it| it.id).collect();
        for theirs in self.stints.iter().filter(|it| stints.insert(it.id)) {
            stint::put(db, theirs)?;
        }
        let (landed, mut met) = (self.landed(), BTreeSet::new());
        for record in &self.learnings {
            let name = (record.namespace.clone(), record.key.clone());
            if record.stint.is_none_or(|id| landed.contains(&id)) {
                if met.insert(name.clone()) && !had.contains(&name) {
                    keep_details(db, record, now, &mut report)?;
                }
                continue;
            }
            // The mark remembers one that has since been given to everyone, or replaced.
            let here = rows::heads_of(db, &name.0, &name.1)?;
            let is_here = here.iter().any(|it| it.stint == record.stint);
            let mark = format!("{}@{}", record.id, record.updated_at);
            let is_new = foreign::remember(db, &name, &mark)? && !is_here;
            if is_new {
                rows::insert(db, record)?;
            }
            let count = if is_new { &mut report.added } else { &mut report.unchanged };
            *count += u64::from(!record.deleted);
        }
        self.add_the_rest(db)?;
        Ok(report)
    }

    fn landed(&self) -> BTreeSet<i64> {
        self.stints.iter().filter(|it| it.reach == Reach::Everyone).map(|it| it.id).collect()
    }

    /// What [`Whole::fill`] would do to the learnings of `present`.
    pub(super) fn against(&self, present: &Self) -> Transfer {
        let (new, old) = (self.live(), present.live());
        let mut report = Transfer::default();
        for place in new.keys().chain(old.keys()).collect::<BTreeSet<_>>() {
            ledger::count(&mut report, old.get(place), new.get(place), false);
        }
        report
    }

    /// By name, and by stint for those that are not everyone's.
    fn live(&self) -> BTreeMap<(Name, Option<i64>), Content> {
        let landed = self.landed();
        let place = |it: &Record| {
            ((it.namespace.clone(), it.key.clone()), it.stint.filter(|id| !landed.contains(id)))
        };
        let newest: BTreeMap<_, _> =
            self.learnings.iter().rev().map(|it| (place(it), it)).collect();
        let live = newest.into_iter().filter(|(_, it)| !it.deleted);
        live.map(|(place, it)| (place, Shared::from(it.clone()).content)).collect()
    }
}

/// A history has no id, uses or origin, and nothing of what has expired or was never shared.
fn keep_details(
    db: &Connection,
    record: &Record,
    now: Timestamp,
    report: &mut Transfer,
) -> Result<()> {
    let content = Shared::from(record.clone()).content;
    match rows::heads_of(db, &record.namespace, &record.key)?
        .iter()
        .find(|it| it.reach == Reach::Everyone)
    {
        Some(head) if Shared::from(rows::record(db, head.number)?).content == content => {
            rows::remove(db, head.number)?;
        }
        None if record.deleted || content.has_expired(now) => {
            report.added += u64::from(!record.deleted)
        }
        Some(_) | None => return Ok(()),
    }
    rows::insert(db, record)?;
    Ok(())
}

impl Memory {
    /// Writes all that is stored as JSON.
    pub fn export_whole(&self, path: &Path) -> Result<Transfer> {
        if !files::is_vacant(path) {
            let found = (!files::is_database(path)?).then(|| files::read(path)).transpose()?;
            match found.and_then(|bytes| format_of(&bytes)) {
                None => return Err(Error::Occupied { path: path.into(), wanted: "a full export" }),
                Some(found) if found > VERSION => {
                    return Err(Error::Newer { path: path.into(), found, known: VERSION });
                }
                Some(_) => {}
            }
        }
        let whole = self.transact(true, Whole::of)?;
        let mut bytes = serde_json::to_vec_pretty(&whole)?;
        bytes.push(b'\n');
        files::write(path, &bytes)?;
        Ok(Transfer { paths: vec![path.into()], ..whole.against(&Whole::default()) })
    }
}
