//! What a checkout sees: the newest record of each key that reaches it, with near-duplicates folded into one.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::PathBuf,
};

use flowsmith_protocol::{Learning, Reach, Timestamp, method::*};
use rusqlite::{Connection, params};

use crate::{
    Cite, Files, Memory, Result,
    record::{name_of, namespace_of},
    rows::{self, Head},
};

/// Who is asking, and when.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    /// The checkout whose files decide what is stale.
    pub top: PathBuf,
    /// The stints that it sees although they have not landed.
    pub stints: BTreeSet<i64>,
    pub now: Timestamp,
}

/// Which learnings are wanted.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub namespace: Option<String>,
    /// A learning must have them all.
    pub tags: Vec<String>,
}

/// Records that say the same. The first is the one that is shown.
pub(crate) type Group = Vec<Head>;

impl Filter {
    pub(crate) fn apply(&self, groups: &mut Vec<Group>) {
        let namespace = self.namespace.as_deref().map(namespace_of);
        let tags: Vec<_> = self.tags.iter().map(|tag| name_of(tag).to_lowercase()).collect();
        groups.retain(|group| {
            let has = |tag: &String| {
                group.iter().flat_map(|head| &head.tags).any(|it| it.to_lowercase() == *tag)
            };
            namespace.as_ref().is_none_or(|it| *it == group[0].namespace)
                && tags.iter().all(|tag| tag.is_empty() || has(tag))
        });
    }
}

fn by_key(heads: &[Head]) -> impl Iterator<Item = &[Head]> {
    heads.chunk_by(|a, b| (&a.key, &a.namespace) == (&b.key, &b.namespace))
}

impl Sight {
    pub(crate) fn reaches(&self, head: &Head) -> bool {
        head.reach == Reach::Everyone || head.stint.is_some_and(|it| self.stints.contains(&it))
    }

    pub(crate) fn is_live(&self, head: &Head) -> bool {
        !head.deleted && head.expires_at.is_none_or(|time| time > self.now)
    }

    /// The one of a key's records that is seen.
    pub(crate) fn winner<'a>(&self, versions: &'a [Head]) -> Option<&'a Head> {
        versions.iter().find(|it| self.reaches(it)).filter(|it| self.is_live(it))
    }

    /// Whether it would be seen, but for a newer one among its key's records.
    pub(crate) fn is_replaced(&self, head: &Head, versions: &[Head]) -> bool {
        let newest = versions.iter().find(|it| self.reaches(it));
        self.reaches(head) && newest.is_some_and(|it| it.number != head.number)
    }

    pub(crate) fn groups(&self, heads: &[Head]) -> Vec<Group> {
        let mut winners: Vec<_> = by_key(heads).filter_map(|it| self.winner(it)).collect();
        winners.sort_by_key(|head| (head.created_at, head.number));
        let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::new());
        for head in winners {
            let new = groups.len();
            let known = |gist| *places.entry((&head.namespace, gist)).or_insert(new);
            match groups.get_mut(head.gist.map_or(new, known)) {
                Some(group) => group.push(head.clone()),
                None => groups.push(vec![head.clone()]),
            }
        }
        groups
    }

    /// The records that are not seen, but for those that a newer one of the same branch has replaced.
    fn unseen(&self, heads: &[Head]) -> Vec<Group> {
        let mut unseen = Vec::new();
        for versions in by_key(heads) {
            let (winner, mut met) = (self.winner(versions).map(|it| it.number), HashSet::new());
            for head in versions {
                let line = match head.reach {
                    Reach::Everyone => (None, None),
                    Reach::Branch if head.branch.is_some() => (head.branch.as_ref(), None),
                    Reach::Branch | Reach::Hidden => (None, head.stint),
                };
                if met.insert(line) && !head.deleted && winner != Some(head.number) {
                    unseen.push(vec![head.clone()]);
                }
            }
        }
        unseen
    }

    /// A record, and after it those that are seen and say the same.
    pub(crate) fn group_of(&self, db: &Connection, number: i64) -> rusqlite::Result<Group> {
        let mut group = rows::heads(db, "number = ?", [number])?;
        let Some(Head { namespace, gist: Some(gist), .. }) = group.first() else {
            return Ok(group);
        };
        let alike = "(namespace, key) IN (SELECT namespace, key FROM learnings WHERE gist = ? AND +namespace = ?)";
        let groups = self.groups(&rows::heads(db, alike, params![gist, namespace])?);
        let own = groups.into_iter().find(|it| it.iter().any(|head| head.number == number));
        group.extend(own.into_iter().flatten().filter(|head| head.number != number));
        Ok(group)
    }

    pub(crate) fn show(
        &self,
        db: &Connection,
        group: &[Head],
        files: &mut Files,
    ) -> rusqlite::Result<Learning> {
        let head = group.first().ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        let (record, cites) = (rows::record(db, head.number)?, cites(db, group)?);
        let versions = rows::heads_of(db, &head.namespace, &head.key)?;
        let mut met = HashSet::new();
        let tags =
            group.iter().flat_map(|it| &it.tags).filter(|tag| met.insert(tag.to_lowercase()));
        Ok(Learning {
            id: record.id,
            key: record.key,
            aliases: group[1..].iter().map(|it| it.key.clone()).collect(),
            namespace: record.namespace,
            value: record.value,
            tags: tags.cloned().collect(),
            origin: record.origin,
            reach: match head.reach {
                Reach::Hidden if self.reaches(head) => Reach::Branch,
                Reach::Everyone | Reach::Branch | Reach::Hidden => head.reach,
            },
            branch: head.branch.clone(),
            is_replaced: self.is_replaced(head, &versions),
            stale: cites
                .iter()
                .filter(|it| files.has_changed(it))
                .map(|it| it.path.clone())
                .collect(),
            cites: cites.into_iter().map(|cite| cite.path).collect(),
            created_at: record.created_at,
            updated_at: record.updated_at,
            expires_at: record.expires_at,
            uses: record.uses,
            has_vector: head.has_vector,
            metadata: record.metadata,
            score: None,
        })
    }
}

/// Saying a thing again confirms it, so a file's latest hash counts.
fn cites(db: &Connection, group: &[Head]) -> rusqlite::Result<Vec<Cite>> {
    let mut citing: Vec<_> = group.iter().filter(|head| head.has_cites).collect();
    citing.sort_by_key(|head| head.updated_at);
    let mut latest = BTreeMap::new();
    for head in citing {
        let mut select = db.prepare_cached("SELECT cites FROM learnings WHERE number = ?")?;
        let cites: Vec<Cite> = select.query_row([head.number], |row| rows::json(row, 0))?;
        latest.extend(cites.into_iter().map(|cite| (cite.path.clone(), cite)));
    }
    Ok(latest.into_values().collect())
}

pub(crate) fn is_stale(
    db: &Connection,
    group: &[Head],
    files: &mut Files,
) -> rusqlite::Result<bool> {
    Ok(cites(db, group)?.iter().any(|cite| files.has_changed(cite)))
}

impl Memory {
    pub fn get(&self, sight: &Sight, namespace: &str, key: &str) -> Result<Option<Learning>> {
        self.read(|db| {
            let versions = rows::heads_of(db, &namespace_of(namespace), &name_of(key))?;
            let Some(head) = sight.winner(&versions) else { return Ok(None) };
            sight.show(db, &sight.group_of(db, head.number)?, &mut Files::new(&sight.top)).map(Some)
        })
    }

    /// Whether or not it is seen.
    pub fn by_id(&self, sight: &Sight, id: &str) -> Result<Option<Learning>> {
        self.read(|db| {
            let found = rows::heads(db, "learnings.id = ? AND NOT deleted", [id])?;
            let Some(head) = found.first() else { return Ok(None) };
            sight.show(db, &sight.group_of(db, head.number)?, &mut Files::new(&sight.top)).map(Some)
        })
    }

    /// Newest first. `all` adds those that are not seen.
    pub fn list(
        &self,
        sight: &Sight,
        filter: &Filter,
        Listing { all, only_stale, offset, limit }: Listing,
    ) -> Result<LearningPage> {
        self.read(|db| {
            let (heads, mut files) = (rows::heads(db, "true", [])?, Files::new(&sight.top));
            let mut groups = sight.groups(&heads);
            if all {
                groups.extend(sight.unseen(&heads));
            }
            filter.apply(&mut groups);
            groups.sort_by_key(|it| std::cmp::Reverse((it[0].updated_at, it[0].number)));
            let mut page = LearningPage { learnings: Vec::new(), total: 0, warnings: Vec::new() };
            for group in groups {
                if only_stale && !is_stale(db, &group, &mut files)? {
                    continue;
                }
                if page.total >= offset as u64 && page.learnings.len() < limit {
                    page.learnings.push(sight.show(db, &group, &mut files)?);
                }
                page.total += 1;
            }
            Ok(page)
        })
    }

    /// Adds this memory's figures to `view`.
    pub fn count(&self, sight: &Sight, view: &mut MemoryView) -> Result<()> {
        view.bytes += self.bytes()?;
        self.read(|db| {
            let (heads, mut files) = (rows::heads(db, "true", [])?, Files::new(&sight.top));
            for group in sight.groups(&heads) {
                view.total += 1;
                *view.namespaces.entry(group[0].namespace.clone()).or_default() += 1;
                view.stale += u64::from(is_stale(db, &group, &mut files)?);
                view.private += u64::from(group.iter().all(|it| it.reach != Reach::Everyone));
                view.with_vectors += u64::from(group[0].has_vector);
            }
            view.unseen += sight.unseen(&heads).len() as u64;
            let noticed = "SELECT count(*) FROM noticed WHERE body IS NOT NULL";
            view.noticed += db.query_row(noticed, [], |row| row.get::<_, i64>(0))? as u64;
            Ok(())
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Listing {
    pub all: bool,
    pub only_stale: bool,
    pub offset: usize,
    pub limit: usize,
}
