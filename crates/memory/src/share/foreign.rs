//! Takes in what other tools have stored. Their files have no history, so each thing that they say
//! is taken once, and never over what was written or deleted here.

use std::{collections::BTreeMap, path::Path};

use flowsmith_protocol::{LearningSource, Timestamp, method::Transfer};
use rusqlite::Connection;

use super::{
    Result,
    ledger::Ledger,
    note, rows, shown,
    version::{Content, Credit, Name},
};
use crate::Files;

pub(super) struct Entry {
    pub namespace: Option<String>,
    pub key: String,
    pub content: Content,
    pub credit: Credit,
    pub source: LearningSource,
}

/// Entries that are checked and redacted, from one file or several.
#[derive(Default)]
pub struct Batch {
    entries: BTreeMap<Name, Vec<Entry>>,
    pub(super) report: Transfer,
}

impl Batch {
    /// Adds one of Claude Code's notes.
    pub fn push_note(&mut self, key: String, text: String, changed_at: Timestamp) {
        let credit = Credit {
            author: None,
            agent: Some("claude".into()),
            created_at: Some(changed_at),
            updated_at: Some(changed_at),
        };
        let content = Content { value: text, ..Content::default() };
        let place = format!("The note `{}`", shown(&key));
        let (namespace, source) = (Some("claude".into()), LearningSource::Claude);
        self.push(&place, Entry { namespace, key, content, credit, source });
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn skip(&mut self, place: &str, why: &str) {
        self.report.skipped += 1;
        note(&mut self.report, format!("{place} is skipped: {why}."));
    }

    pub(super) fn push(&mut self, place: &str, entry: Entry) {
        let Entry { namespace, key, content, credit, source } = entry;
        match rows::clean(namespace, key, Some(content), credit) {
            Ok((name, content, credit)) => {
                let (key, content) = (name.1.clone(), content.unwrap_or_default());
                let entry = Entry { namespace: None, key, content, credit, source };
                self.entries.entry(name).or_default().push(entry);
            }
            Err(why) => self.skip(place, &why),
        }
    }

    pub(super) fn absorb(self, ledger: &Ledger, top: &Path) -> Result<Transfer> {
        let Self { entries, mut report } = self;
        let Ledger { db, now } = *ledger;
        let (mut expired, mut files) = (0, Files::new(top));
        for (name, copies) in entries {
            // The first of the newest, since the files are read in the order of their authority.
            let Some(entry) = copies.iter().rev().max_by_key(|it| it.credit.updated_at) else {
                continue;
            };
            let seen = digests(db, &name)?;
            let is_seen = |content: &Content| seen.contains(&content.digest());
            let mut row = rows::get(db, &name)?;
            // They are ours: no entry has any.
            row.iter_mut().for_each(|row| row.content.cites.clear());
            let mut refuse = |why| {
                report.skipped += 1;
                let (namespace, key) = (shown(&name.0), shown(&name.1));
                note(&mut report, format!("`{key}` in `{namespace}` is skipped: {why}."));
            };
            let mut put = || {
                let cites = files.named_in(top, &entry.content.value);
                let content = Content { cites, ..entry.content.clone() };
                rows::put(db, &name, &content, &entry.credit, entry.source, now)
            };
            match &row {
                _ if entry.content.has_expired(now) => {
                    expired += 1;
                    continue;
                }
                None if ledger.was_deleted(&name)? => {
                    refuse("it was deleted here");
                }
                None => {
                    put()?;
                    report.added += 1;
                }
                Some(row) if is_seen(&entry.content) || row.content == entry.content => {
                    report.unchanged += 1;
                }
                Some(row) if !is_seen(&row.content) && row.content.value == entry.content.value => {
                    report.unchanged += 1;
                }
                Some(row) if !is_seen(&row.content) => refuse("the one here says something else"),
                Some(row) if entry.credit.updated_at < row.credit.updated_at => {
                    refuse("the one here is newer");
                }
                Some(_) => {
                    put()?;
                    report.updated += 1;
                }
            }
            for copy in &copies {
                remember(db, &name, &copy.content.digest())?;
            }
        }
        if expired > 0 {
            report.skipped += expired;
            report.notes.push(format!("Left out {expired} expired."));
        }
        Ok(report)
    }
}

fn digests(db: &Connection, (namespace, key): &Name) -> Result<Vec<String>> {
    let mut all =
        db.prepare_cached("SELECT digest FROM imported WHERE namespace = ? AND key = ?")?;
    Ok(all.query_map([namespace, key], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Whether it is new.
pub(super) fn remember(db: &Connection, (namespace, key): &Name, digest: &str) -> Result<bool> {
    let mut insert = db.prepare_cached("INSERT OR IGNORE INTO imported VALUES (?, ?, ?)")?;
    Ok(insert.execute([namespace, key, digest])? > 0)
}
