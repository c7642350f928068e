//! The versions of one key, and which of them counts. The outcome depends on the set of versions
//! alone: not on the order in which they arrived, and not on any clock.

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_protocol::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::Cite;

/// Revisions need differ only among the versions of one key.
const REV_BYTES: usize = 6;

/// A namespace and a key.
pub(super) type Name = (String, String);

/// The part of a learning that travels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Content {
    pub value: String,
    pub tags: Vec<String>,
    pub cites: Vec<Cite>,
    pub expires_at: Option<Timestamp>,
    pub metadata: Option<Value>,
}

impl Content {
    /// Leaves out the state of the cited files: two that differ only in that are not in conflict.
    pub fn digest(&self) -> String {
        let paths: Vec<_> = self.cites.iter().map(|cite| &cite.path).collect();
        digest(json!([self.value, self.tags, paths, self.expires_at, self.metadata]))
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }
}

/// Who wrote a version, and when. It is shown, and decides nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Credit {
    pub author: Option<String>,
    pub agent: Option<String>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Version {
    /// A hash of `content` and `after`.
    pub rev: String,
    /// Every version that this one replaces, directly or not.
    pub after: BTreeSet<String>,
    /// None for a deletion.
    pub content: Option<Content>,
    pub credit: Credit,
    /// Fields that a person added to its line. They stay in that file.
    #[serde(skip)]
    pub extra: Map<String, Value>,
    /// Its line did not have this `rev`, so a person wrote it.
    #[serde(skip)]
    pub is_by_hand: bool,
}

impl Version {
    pub fn new(content: Option<Content>, after: BTreeSet<String>, credit: Credit) -> Self {
        let hashes: Vec<_> = content.iter().flat_map(|it| &it.cites).map(|it| &it.hash).collect();
        let rev = digest(json!([content.as_ref().map(Content::digest), hashes, after]));
        Self { rev, after, content, credit, extra: Map::new(), is_by_hand: false }
    }

    /// Its own revision and those before it.
    pub fn lineage(&self) -> impl Iterator<Item = String> {
        self.after.iter().chain([&self.rev]).cloned()
    }

    fn deletion(&self) -> Self {
        Self::new(None, self.lineage().collect(), Credit::default())
    }
}

/// All that is known of one key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct History {
    /// The versions that no other replaces, by revision.
    heads: BTreeMap<String, Version>,
    past: BTreeSet<String>,
    /// The head that came from a line of the team file that a person wrote, and what that line replaced.
    by_hand: Option<(String, BTreeSet<String>)>,
}

impl History {
    pub fn heads(&self) -> impl Iterator<Item = &Version> {
        self.heads.values()
    }

    pub fn knows(&self, rev: &str) -> bool {
        self.heads.contains_key(rev) || self.past.contains(rev)
    }

    pub fn add(&mut self, version: Version) {
        for rev in &version.after {
            self.heads.remove(rev);
            self.past.insert(rev.clone());
        }
        if !self.knows(&version.rev) {
            self.heads.insert(version.rev.clone(), version);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for rev in &other.past {
            self.heads.remove(rev);
            self.past.insert(rev.clone());
        }
        other.heads().for_each(|version| self.add(version.clone()));
    }

    /// Merges what the team file says. A line that is edited by hand twice names the same `rev` both
    /// times, so only one who saw the first edit can tell that the second replaces it.
    pub fn follow(&mut self, file: &Self) {
        let only = file.heads().next().filter(|_| file.heads.len() == 1);
        let written = only.filter(|line| line.is_by_hand && !self.knows(&line.rev));
        self.merge(file);
        let Some(line) = written else { return };
        let mut rev = line.rev.clone();
        if let Some((earlier, base)) = &self.by_hand
            && let Some(earlier) = self.heads.get(earlier).filter(|_| *base == line.after)
        {
            let after = earlier.lineage().chain(line.lineage()).collect();
            let both = Version::new(line.content.clone(), after, line.credit.clone());
            rev.clone_from(&both.rev);
            self.add(both);
        }
        self.by_hand = Some((rev, line.after.clone()));
    }

    /// The heads that are no deletions, each content once. The first counts, and the others are its
    /// rivals. So an edit beats a deletion that did not know of it, and the longer history wins.
    pub fn ranked(&self) -> Vec<(&Version, &Content)> {
        let live = self.heads().filter_map(|head| Some((head, head.content.as_ref()?)));
        let mut ranked: Vec<_> = live.collect();
        ranked.sort_by_key(|(head, _)| std::cmp::Reverse((head.after.len(), &head.rev)));
        let mut seen = BTreeSet::new();
        ranked.retain(|(_, content)| seen.insert(content.digest()));
        ranked
    }

    pub fn content(&self) -> Option<&Content> {
        self.ranked().first().map(|&(_, content)| content)
    }

    /// Records an edit or a deletion that was made here. An edit leaves rivals that say something else.
    pub fn change(&mut self, content: Option<Content>, credit: Credit) {
        let [old, new] = [self.content(), content.as_ref()].map(|it| it.map(Content::digest));
        let replaced = self.heads().filter(|head| {
            let says = head.content.as_ref().map(Content::digest);
            new.is_none() || says.is_none() || says == old || says == new
        });
        let after = replaced.map(|head| &head.rev).chain(&self.past).cloned().collect();
        self.add(Version::new(content, after, credit));
    }

    /// Gives a learning's new line the fields that a person added to its old one.
    pub fn keep_extra(&mut self, before: &Self) {
        for head in self.heads.values_mut().filter(|it| it.content.is_some() && it.extra.is_empty())
        {
            let replaced = before.heads().filter(|old| head.after.contains(&old.rev));
            head.extra = replaced.flat_map(|old| old.extra.clone()).collect();
        }
    }

    /// Deletes some heads, in the way that any other machine would.
    pub fn retire(&mut self, is_over: impl Fn(&Content) -> bool) {
        let over = self.heads().filter(|head| head.content.as_ref().is_some_and(&is_over));
        for deletion in over.map(Version::deletion).collect::<Vec<_>>() {
            self.add(deletion);
        }
    }
}

fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    let hash = Sha256::digest(value.to_string());
    hash[..REV_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}
