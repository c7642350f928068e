//! The stored records as sharing sees them: everyone's learning of a key, or none.

use flowsmith_protocol::{LearningOrigin, LearningSource, Reach, Timestamp};
use rusqlite::Connection;

use super::{
    Result,
    version::{Content, Credit, Name},
};
use crate::{Record, rows};

#[derive(Clone)]
pub(super) struct Shared {
    pub content: Content,
    pub credit: Credit,
}

impl From<Record> for Shared {
    fn from(record: Record) -> Self {
        let Record { value, tags, cites, expires_at, metadata, origin, .. } = record;
        let time = |time| Some(time).filter(|&time| time > 0);
        let credit = Credit {
            author: origin.author,
            agent: origin.agent,
            created_at: time(record.created_at),
            updated_at: time(record.updated_at),
        };
        Self { content: Content { value, tags, cites, expires_at, metadata }, credit }
    }
}

fn record((namespace, key): Name, content: Option<Content>, credit: Credit) -> Record {
    let deleted = content.is_none();
    let Content { value, tags, cites, expires_at, metadata } = content.unwrap_or_default();
    let Credit { author, agent, created_at, updated_at } = credit;
    Record {
        namespace,
        key,
        value,
        tags,
        cites,
        expires_at,
        metadata,
        deleted,
        origin: LearningOrigin { author, agent, ..LearningOrigin::default() },
        created_at: created_at.unwrap_or_default(),
        updated_at: updated_at.unwrap_or_default(),
        ..Record::default()
    }
}

/// Checks and redacts what comes from a file, as if it were stored here.
pub(super) fn clean(
    namespace: Option<String>,
    key: String,
    content: Option<Content>,
    credit: Credit,
) -> Result<(Name, Option<Content>, Credit), String> {
    let mut record = record((namespace.unwrap_or_default(), key), content, credit);
    record.clean().map_err(|error| super::shown(&error.to_string()))?;
    let (name, is_live) = ((record.namespace.clone(), record.key.clone()), !record.deleted);
    let Shared { content, credit } = record.into();
    Ok((name, is_live.then_some(content), credit))
}

/// It may have expired.
pub(super) fn get(db: &Connection, (namespace, key): &Name) -> Result<Option<Shared>> {
    Ok(rows::shared(db, namespace, key)?.filter(|it| !it.deleted).map(Shared::from))
}

pub(super) fn names(db: &Connection) -> Result<impl Iterator<Item = Name>> {
    let heads = rows::heads(db, "NOT deleted", [])?.into_iter();
    Ok(heads.filter(|it| it.reach == Reach::Everyone).map(|it| (it.namespace, it.key)))
}

/// How many learnings wait for their branch to land.
pub(super) fn private(db: &Connection) -> Result<usize> {
    let heads = rows::heads(db, "NOT deleted", [])?;
    Ok(heads.iter().filter(|it| it.reach == Reach::Branch).count())
}

pub(super) fn put(
    db: &Connection,
    name: &Name,
    content: &Content,
    credit: &Credit,
    source: LearningSource,
    now: Timestamp,
) -> Result<()> {
    let mut record = record(name.clone(), Some(content.clone()), credit.clone());
    record.origin.source = source;
    write(db, record, now)
}

pub(super) fn remove(db: &Connection, name: &Name, now: Timestamp) -> Result<()> {
    write(db, record(name.clone(), None, Credit::default()), now)
}

fn write(db: &Connection, mut record: Record, now: Timestamp) -> Result<()> {
    // A time from a clock that is ahead would hide what a branch writes next.
    for time in [&mut record.created_at, &mut record.updated_at] {
        *time = if *time == 0 { now } else { now.min(*time) };
    }
    if let Some(before) = rows::shared(db, &record.namespace, &record.key)? {
        record.updated_at = record.updated_at.max(before.updated_at + 1);
        if !before.deleted {
            (record.id, record.uses) = (before.id, before.uses);
        }
    }
    rows::put(db, &record)?;
    Ok(())
}
