//! The files that a judgement reads. It notes those it lacks, so that its caller can fetch just these and ask again.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    /// Before the run's first step.
    Start,
    Seal,
    Now,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Absent,
    Text(String),
    /// A folder, a link, or a file that is binary or too large to read.
    Opaque,
}

#[derive(Default)]
pub struct Texts {
    known: BTreeMap<When, BTreeMap<String, Content>>,
    wanted: RefCell<BTreeMap<When, BTreeSet<String>>>,
}

impl Texts {
    pub fn insert(&mut self, when: When, path: String, content: Content) {
        self.known.entry(when).or_default().insert(path, content);
    }

    /// What was asked for and not known since the last call. An answer counts only if this is empty.
    pub fn take_wanted(&mut self) -> BTreeMap<When, BTreeSet<String>> {
        self.wanted.take()
    }

    fn get(&self, when: When, path: &str) -> &Content {
        self.known.get(&when).and_then(|known| known.get(path)).unwrap_or_else(|| {
            self.wanted.borrow_mut().entry(when).or_default().insert(path.into());
            &Content::Absent
        })
    }

    pub(super) fn has(&self, when: When, path: &str) -> bool {
        *self.get(when, path) != Content::Absent
    }

    /// Empty for a file that is absent, and `None` for one that cannot be read.
    pub(super) fn text(&self, when: When, path: &str) -> Option<&str> {
        match self.get(when, path) {
            Content::Absent => Some(""),
            Content::Text(text) => Some(text.trim_start_matches('\u{feff}')),
            Content::Opaque => None,
        }
    }
}
