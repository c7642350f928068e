//! Stores, edits and deletes. A change made on a branch leaves what others see as it is.

use flowsmith_protocol::{Learning, Reach, Timestamp, method::*};
use rusqlite::Connection;

use crate::{
    Error, Files, Memory, Record, Result, Sight,
    rows::{self, Head},
};

impl Memory {
    /// Writes `record` in its stint, which `sight` must have. Its id, times and uses are set here.
    pub fn store(
        &self,
        sight: &Sight,
        mut record: Record,
        only_new: bool,
    ) -> Result<StoredLearning> {
        let redacted = record.clean()? as u64;
        self.write(|db| {
            let versions = rows::heads_of(db, &record.namespace, &record.key)?;
            let before =
                sight.winner(&versions).map(|it| rows::record(db, it.number)).transpose()?;
            (record.id, record.created_at, record.uses) = match &before {
                Some(_) if only_new => {
                    return Ok(Err(Error::Taken { namespace: record.namespace, key: record.key }));
                }
                Some(before) => (before.id.clone(), before.created_at, before.uses),
                None => (String::new(), sight.now, 0),
            };
            let learning = write(db, sight, &versions, record)?;
            let outcome = match before {
                Some(_) => StoreOutcome::Updated,
                None if learning.aliases.is_empty() => StoreOutcome::Created,
                None => StoreOutcome::Merged,
            };
            Ok(Ok(StoredLearning { learning, outcome, redacted }))
        })?
    }

    /// Has `edit` change the learning `id`, in the stint of the asker. One that is not seen from
    /// here stays in its own stint, unless `for_everyone`. `None` if there is no such learning.
    pub fn edit(
        &self,
        sight: &Sight,
        Target { id, seen, stint, for_everyone }: Target,
        edit: impl FnOnce(&mut Record) -> Result<()>,
    ) -> Result<Option<Learning>> {
        self.write(|db| {
            let Some(head) = rows::heads(db, "learnings.id = ? AND NOT deleted", [id])?.pop()
            else {
                return Ok(Ok(None));
            };
            let versions = rows::heads_of(db, &head.namespace, &head.key)?;
            let mut record = rows::record(db, head.number)?;
            let is_replaced = sight.is_replaced(&head, &versions);
            if seen.is_some_and(|seen| seen != record.updated_at || is_replaced && !for_everyone) {
                return Ok(Err(Error::Changed { key: record.key }));
            }
            if let Err(error) = edit(&mut record).and_then(|()| record.clean()) {
                return Ok(Err(error));
            }
            if for_everyone {
                record.stint = None;
                rows::remove(db, head.number)?;
            } else if sight.reaches(&head) {
                record.stint = stint;
            }
            write(db, sight, &versions, record).map(|it| Ok(Some(it)))
        })?
    }

    /// Leaves a tombstone, so that the deletion lands with its branch and travels to others. Gives what was deleted.
    pub fn delete(&self, sight: &Sight, id: &str, stint: Option<i64>) -> Result<Option<Learning>> {
        let Some(learning) = self.by_id(sight, id)? else { return Ok(None) };
        let target = Target { id, seen: None, stint, for_everyone: false };
        let deleted = self.edit(sight, target, |record| {
            record.deleted = true;
            Ok(())
        })?;
        Ok(deleted.map(|_| learning))
    }

    pub fn count_uses(&self, ids: &[String]) -> Result<()> {
        self.write(|db| {
            let mut count =
                db.prepare_cached("UPDATE learnings SET uses = uses + 1 WHERE id = ?")?;
            ids.iter().try_for_each(|id| count.execute([id]).map(drop))
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub id: &'a str,
    /// The edit is refused unless the learning was last changed then.
    pub seen: Option<Timestamp>,
    /// The asker's.
    pub stint: Option<i64>,
    pub for_everyone: bool,
}

fn write(
    db: &Connection,
    sight: &Sight,
    versions: &[Head],
    mut record: Record,
) -> rusqlite::Result<Learning> {
    // It must win, even over a record from a machine whose clock is ahead.
    record.updated_at = sight.now.max(versions.first().map_or(0, |it| it.updated_at + 1));
    // A branch's earlier text is of no more use to anybody, and the id passes on.
    let branch = branch_of(db, record.stint)?;
    for head in versions.iter().filter(|it| it.reach == Reach::Branch && sight.reaches(it)) {
        if branch.is_some() && head.branch == branch {
            rows::remove(db, head.number)?;
        }
    }
    let number = rows::put(db, &record)?;
    sight.show(db, &sight.group_of(db, number)?, &mut Files::new(&sight.top))
}

fn branch_of(db: &Connection, stint: Option<i64>) -> rusqlite::Result<Option<String>> {
    let sql = "SELECT (SELECT branch FROM stints WHERE id = ? AND reach = 'branch')";
    db.query_row(sql, [stint], |row| row.get(0))
}
