//! Keeps the stored learnings and their histories in step.
//!
//! A key's learning says what the first of its history's heads says, and each rival is a learning of
//! its own. So whatever differs from that was changed here, and nothing else need record its writes.

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_protocol::{LearningSource, Timestamp, method::Transfer};
use rusqlite::{Connection, OptionalExtension, params};

use super::{
    Result, note, rows, shown,
    version::{Content, History, Name, Version},
};
use crate::MAX_KEY_CHARS;

const MARK_CHARS: usize = 6;

pub(super) struct Ledger<'a> {
    pub db: &'a Connection,
    pub now: Timestamp,
}

impl Ledger<'_> {
    /// The history of every key, with what was changed here since it was last looked at.
    pub fn everything(&self) -> Result<BTreeMap<Name, History>> {
        let mut names: BTreeSet<Name> = stored(self.db, "")?.into_keys().collect();
        names.extend(rows::names(self.db)?);
        let (mut all, mut rival_names) = (BTreeMap::new(), BTreeSet::new());
        // A key sorts before those of its rivals.
        for name in names {
            if rival_names.contains(&name) {
                continue;
            }
            let history = self.current(&name)?;
            rival_names.extend(rivals(&name, &history).into_keys());
            if history.heads().next().is_some() {
                all.insert(name, history);
            }
        }
        Ok(all)
    }

    /// Merges what a file says into the learnings. `merge` is [`History::merge`] or [`History::follow`].
    pub fn absorb(
        &self,
        file: &BTreeMap<Name, History>,
        merge: fn(&mut History, &History),
        source: LearningSource,
        report: &mut Transfer,
    ) -> Result<()> {
        for (name, theirs) in file {
            let before = self.current(name)?;
            let mut after = before.clone();
            merge(&mut after, theirs);
            after.retire(|content| content.has_expired(self.now));
            count(report, before.content(), after.content(), theirs.content().is_some());
            if after == before {
                continue;
            }
            self.show(name, &before, &after, source)?;
            save(self.db, name, &after)?;
            let had = rivals(name, &before);
            for rival in rivals(name, &after).into_keys().filter(|it| !had.contains_key(it)) {
                note(report, conflict(name, &rival));
            }
        }
        Ok(())
    }

    /// Whether a key that has no learning had one, here or for the team.
    pub fn was_deleted(&self, name: &Name) -> Result<bool> {
        Ok(crate::rows::shared(self.db, &name.0, &name.1)?.is_some()
            || load(self.db, name)?.heads().next().is_some())
    }

    /// One key's history, with what was changed here.
    fn current(&self, name: &Name) -> Result<History> {
        let saved = load(self.db, name)?;
        let mut history = saved.clone();
        let (mut untouched, mut settled) = (Vec::new(), BTreeSet::new());
        for (rival, (_, content)) in rivals(name, &saved) {
            if rows::get(self.db, &rival)?.is_some_and(|row| row.content == *content) {
                untouched.push(rival);
            } else {
                settled.insert(content.digest());
            }
        }
        history.retire(|it| !settled.is_empty() && settled.contains(&it.digest()));
        let row = rows::get(self.db, name)?;
        let content = row.as_ref().map(|row| &row.content);
        let is_unborn = saved.content().is_none()
            && content.is_some_and(|content| content.has_expired(self.now));
        if content != saved.content() && !is_unborn {
            history.change(content.cloned(), row.clone().map(|row| row.credit).unwrap_or_default());
        }
        let shown = history.content().cloned();
        history.retire(|content| content.has_expired(self.now));
        if history == saved {
            return Ok(history);
        }
        let left = rivals(name, &history);
        for rival in untouched.iter().filter(|rival| !left.contains_key(rival)) {
            rows::remove(self.db, rival, self.now)?;
        }
        // A rival outlives one that has expired.
        if let Some(&(next, content)) = history.ranked().first()
            && Some(content) != shown.as_ref()
        {
            rows::put(self.db, name, content, &next.credit, LearningSource::Team, self.now)?;
        }
        save(self.db, name, &history)?;
        Ok(history)
    }

    fn show(
        &self,
        name: &Name,
        before: &History,
        after: &History,
        source: LearningSource,
    ) -> Result<()> {
        let rows_of = |history| {
            let mut rows = rivals(name, history);
            rows.extend(History::ranked(history).first().map(|&first| (name.clone(), first)));
            rows
        };
        let (old, new) = (rows_of(before), rows_of(after));
        for name in old.keys().filter(|name| !new.contains_key(name)) {
            rows::remove(self.db, name, self.now)?;
        }
        for (name, &(version, content)) in &new {
            if old.get(name).is_none_or(|&(_, was)| was != content) {
                rows::put(self.db, name, content, &version.credit, source, self.now)?;
            }
        }
        Ok(())
    }
}

pub(super) fn conflicts(db: &Connection) -> Result<Vec<String>> {
    let mut open = Vec::new();
    for (name, history) in stored(db, "WHERE has_rivals")? {
        let Some(row) = rows::get(db, &name)? else { continue };
        for (rival, (_, content)) in rivals(&name, &history) {
            let is_untouched = rows::get(db, &rival)?.is_some_and(|it| it.content == *content);
            if is_untouched && row.content.digest() != content.digest() {
                open.push(conflict(&name, &rival));
            }
        }
    }
    Ok(open)
}

fn conflict((namespace, key): &Name, (_, rival): &Name) -> String {
    format!(
        "`{}` in `{}` was changed in two places. The other version is kept as `{}`: take what you need from it, and delete it.",
        shown(key),
        shown(namespace),
        shown(rival)
    )
}

/// By the names under which they are shown.
fn rivals<'a>(name: &Name, history: &'a History) -> BTreeMap<Name, (&'a Version, &'a Content)> {
    let named = |rival: (_, &'a Content)| {
        let start: String = name.1.chars().take(MAX_KEY_CHARS - 1 - MARK_CHARS).collect();
        ((name.0.clone(), format!("{start}~{}", &rival.1.digest()[..MARK_CHARS])), rival)
    };
    history.ranked().into_iter().skip(1).map(named).collect()
}

/// `is_news` is whether the change offers a learning, and not only a deletion.
pub(super) fn count(
    report: &mut Transfer,
    before: Option<&Content>,
    after: Option<&Content>,
    is_news: bool,
) {
    match (before, after) {
        (None, Some(_)) => report.added += 1,
        (Some(_), None) => report.deleted += 1,
        (Some(before), Some(after)) if before != after => report.updated += 1,
        (None, None) if !is_news => {}
        _ => report.unchanged += 1,
    }
}

pub(super) fn stored(db: &Connection, filter: &str) -> Result<BTreeMap<Name, History>> {
    let mut all = db.prepare(&format!("SELECT namespace, key, history FROM shared {filter}"))?;
    let rows =
        all.query_map([], |row| Ok(((row.get(0)?, row.get(1)?), row.get::<_, String>(2)?)))?;
    rows.map(|row| {
        let (name, history) = row?;
        Ok((name, serde_json::from_str(&history)?))
    })
    .collect()
}

fn load(db: &Connection, (namespace, key): &Name) -> Result<History> {
    let mut one =
        db.prepare_cached("SELECT history FROM shared WHERE namespace = ? AND key = ?")?;
    let text: Option<String> = one.query_row([namespace, key], |row| row.get(0)).optional()?;
    Ok(text.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default())
}

pub(super) fn save(db: &Connection, (namespace, key): &Name, history: &History) -> Result<()> {
    let row = params![namespace, key, serde_json::to_string(history)?, history.ranked().len() > 1];
    db.prepare_cached("INSERT OR REPLACE INTO shared VALUES (?, ?, ?, ?)")?.execute(row)?;
    Ok(())
}
