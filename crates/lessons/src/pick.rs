//! Picks the learnings that a conversation does not have yet.

use std::collections::HashSet;

use flowsmith_engine::digest;
use flowsmith_protocol::{Learning, RecalledLearning, method::Told};

use crate::quote;

/// One that has been edited, or has gone stale, is news again.
fn mark(learning: &Learning) -> String {
    let is_stale = if learning.stale.is_empty() { "" } else { "stale" };
    digest([&*learning.id, &learning.value, is_stale]).chars().take(16).collect()
}

/// The learnings that fit a budget, quoted.
pub struct Pick {
    pub passage: String,
    pub marks: Vec<String>,
    pub learnings: Vec<RecalledLearning>,
}

impl Pick {
    /// `None` if there is none whose mark has not been `seen`.
    pub fn of(mut found: Vec<Learning>, mut seen: HashSet<String>, budget: usize) -> Option<Self> {
        found.sort_by(|one, other| other.score.unwrap_or(0.0).total_cmp(&one.score.unwrap_or(0.0)));
        found.retain(|learning| seen.insert(mark(learning)));
        let (passage, learnings) = quote::quote(&found, budget)?;
        let is_given = |it: &&Learning| learnings.iter().any(|given| given.id == it.id);
        Some(Self { marks: found.iter().filter(is_given).map(mark).collect(), passage, learnings })
    }

    pub fn ids(&self) -> Vec<String> {
        self.learnings.iter().map(|it| it.id.clone()).collect()
    }
}

impl From<Pick> for Told {
    fn from(pick: Pick) -> Self {
        Self { text: pick.passage, marks: pick.marks }
    }
}
