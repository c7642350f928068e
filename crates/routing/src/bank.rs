//! The pattern bank: the kinds of task that a project has seen, the roles that a person gave them, and how agents did.

use std::{cmp::Reverse, sync::LazyLock};

use flowsmith_protocol::{
    Timestamp,
    method::{Consolidated, ModelSize, PatternResult, RoutePattern, TaskRole},
};
use flowsmith_text::{Vector, similarity};
use serde::{Deserialize, Serialize};

use crate::{
    DAY_MS,
    scores::{Scores, add, ramp},
    seeds::SEEDS,
    stats::hundredths,
    task::Task,
    wording::{Key, shared, terms},
};

pub(crate) const MAX_PATTERNS: usize = 500;
/// A full bank is cut to this, so that it is not consolidated again at each task.
const AFTER_PRUNING: usize = 450;
/// Of one pattern. The oldest go.
pub(crate) const MAX_DEEDS: usize = 16;
const STALE_MS: u64 = 180 * DAY_MS;
/// From this likeness on, two tasks are the same one.
const SAME: f32 = 0.95;
/// From this likeness on, two patterns of one role are of one kind.
const KINDRED: f32 = 0.75;
/// More log-odds than the seeds can give, so that a task which was taught gets its role.
const TAUGHT: f32 = 100.0;
/// The log-odds from a kindred lesson. They fall to nothing at the likeness `UNLIKE`.
const ALIKE: f32 = 10.0;
const UNLIKE: f32 = 0.15;
/// The most log-odds from one word.
const OWN_WORD: f32 = 8.0;

/// Verbs that any role's task may have. They carry no lesson.
static COMMON: LazyLock<Vec<Key>> = LazyLock::new(|| {
    terms(
        "add adjust build bump change check clean correct create delete edit extend finish fix get handle \
        implement improve keep make modify move need new please put refresh remove rename replace rewrite run set \
        show support take tidy tweak up update upgrade use work write 更新 修改 添加 增加 删除 修复 实现 新增",
    )
});

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Bank(pub(crate) Vec<Pattern>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pattern {
    pub(crate) task: String,
    pub(crate) role: TaskRole,
    /// When a person gave the role.
    #[serde(default)]
    pub(crate) taught_at: Option<Timestamp>,
    #[serde(default)]
    pub(crate) deeds: Vec<Deed>,
    #[serde(default, with = "crate::file::packed", skip_serializing_if = "Option::is_none")]
    pub(crate) vector: Option<Vector>,
    #[serde(skip)]
    pub(crate) terms: Vec<Key>,
}

/// How an agent did on one task. It keeps its source, so that it counts once and can be taken back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deed {
    pub(crate) source: String,
    pub(crate) agent: String,
    pub(crate) size: Option<ModelSize>,
    pub(crate) success: f32,
    pub(crate) failure: f32,
    pub(crate) at: Timestamp,
}

impl Pattern {
    pub(crate) fn new(task: &Task, role: TaskRole) -> Self {
        let (text, terms) = (task.text.clone(), task.terms.clone());
        Self { task: text, role, taught_at: None, deeds: Vec::new(), vector: task.vector, terms }
    }

    /// From 0 to 1: the mean of the cosines by words and by meaning, or the first alone.
    pub(crate) fn likeness(&self, text: &str, terms: &[Key], vector: Option<&Vector>) -> f32 {
        if self.task == text {
            return 1.0;
        }
        let sizes = (self.terms.len() * terms.len()).max(1) as f32;
        let by_words = shared(&self.terms, terms) as f32 / sizes.sqrt();
        match self.vector.as_ref().zip(vector) {
            Some((a, b)) => (by_words + similarity(a, b).max(0.0)) / 2.0,
            None => by_words,
        }
    }

    fn likeness_to(&self, other: &Self) -> f32 {
        self.likeness(&other.task, &other.terms, other.vector.as_ref())
    }

    fn at(&self) -> Timestamp {
        self.deeds.iter().map(|deed| deed.at).chain(self.taught_at).max().unwrap_or(0)
    }

    /// The newest lesson gives the role, and a guess never replaces one.
    fn absorb(&mut self, mut other: Self) {
        if other.taught_at > self.taught_at {
            std::mem::swap(self, &mut other);
        }
        self.deeds.append(&mut other.deeds);
        self.deeds.sort_by_key(|deed| deed.at);
        self.deeds.drain(..self.deeds.len().saturating_sub(MAX_DEEDS));
    }

    fn view(&self) -> RoutePattern {
        let mut deeds = Vec::from_iter(&self.deeds);
        deeds.sort_by_key(|deed| (&deed.agent, deed.size));
        let result = |deeds: &[&Deed]| PatternResult {
            agent: deeds[0].agent.clone(),
            size: deeds[0].size,
            successes: hundredths(deeds.iter().map(|deed| deed.success).sum()),
            failures: hundredths(deeds.iter().map(|deed| deed.failure).sum()),
        };
        let teams = deeds.chunk_by(|a, b| a.agent == b.agent && a.size == b.size);
        RoutePattern {
            task: self.task.clone(),
            role: self.role,
            taught: self.taught_at.is_some(),
            tasks: self.deeds.len() as u32,
            results: teams.map(result).collect(),
            at: self.at(),
        }
    }
}

impl Bank {
    /// What the taught patterns add to each role's log-odds, and how near each of them is to the task.
    pub(crate) fn vote(&self, task: &Task) -> (Scores, Vec<(&Pattern, f32)>) {
        let taught = self.0.iter().filter(|pattern| pattern.taught_at.is_some());
        let mut telling = task.terms.clone();
        telling.retain(|term| COMMON.binary_search(term).is_err());
        let near = |it: &Pattern| {
            let terms = if shared(&it.terms, &telling) > 0 { &*task.terms } else { &[] };
            it.likeness(&task.text, terms, task.vector.as_ref())
        };
        let taught: Vec<_> = taught.map(|pattern| (pattern, near(pattern))).collect();
        let mut scores = Scores::default();
        for (pattern, likeness) in &taught {
            let own = &mut scores[pattern.role as usize];
            let pull = ALIKE * ramp(*likeness, UNLIKE, KINDRED);
            *own = own.max(if *likeness >= SAME { TAUGHT * likeness.powi(8) } else { pull });
        }
        // A word that the seeds lack and one role's lessons share is the project's own name for something.
        for term in &telling {
            let mut counts = Scores::default();
            for (pattern, _) in taught.iter().filter(|it| it.0.terms.binary_search(term).is_ok()) {
                counts[pattern.role as usize] += 1.0;
            }
            let all: f32 = counts.iter().sum();
            let shares = counts.map(|count| (count / (all + 1.0)).powi(2));
            add(&mut scores, OWN_WORD * SEEDS.novelty(*term), &shares);
        }
        (scores, taught)
    }

    /// Takes back what a task had taught.
    pub(crate) fn retract(&mut self, source: &str) {
        self.0.iter_mut().for_each(|pattern| pattern.deeds.retain(|deed| deed.source != source));
        self.0.retain(|pattern| pattern.taught_at.is_some() || !pattern.deeds.is_empty());
    }

    /// Returns whether the bank has changed.
    pub(crate) fn add(&mut self, mut new: Pattern, now: Timestamp) -> bool {
        let known = || self.0.iter().flat_map(|pattern| &pattern.deeds);
        new.deeds.retain(|deed| known().all(|known| known.source != deed.source));
        let same = self.0.iter_mut().map(|pattern| (pattern.likeness_to(&new), pattern));
        match same.filter(|it| it.0 >= SAME).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, same)) => {
                let before = same.clone();
                same.absorb(new);
                return *same != before;
            }
            None if new.taught_at.is_none() && new.deeds.is_empty() => return false,
            None => self.0.push(new),
        }
        if self.0.len() > MAX_PATTERNS {
            self.consolidate(now);
            self.0.truncate(AFTER_PRUNING);
        }
        true
    }

    /// Leaves the patterns in order of worth: those that were taught, and then the newest.
    pub(crate) fn consolidate(&mut self, now: Timestamp) -> Consolidated {
        let mut all = std::mem::take(&mut self.0);
        all.sort_by_key(|pattern| Reverse((pattern.taught_at, pattern.at())));
        let mut done = Consolidated::default();
        for mut pattern in all {
            pattern.deeds.retain(|deed| now.saturating_sub(deed.at) < STALE_MS);
            if pattern.taught_at.is_none() && pattern.deeds.is_empty() {
                done.pruned += 1;
                continue;
            }
            let is_kindred = |kept: &&mut Pattern| {
                kept.role == pattern.role && kept.likeness_to(&pattern) >= KINDRED
            };
            match self.0.iter_mut().find(is_kindred) {
                Some(kept) => {
                    kept.absorb(pattern);
                    done.merged += 1;
                }
                None => self.0.push(pattern),
            }
        }
        Consolidated { kept: self.0.len(), ..done }
    }

    /// Newest first.
    pub(crate) fn views(&self) -> Vec<RoutePattern> {
        let mut views = Vec::from_iter(self.0.iter().map(Pattern::view));
        views.sort_by_key(|view| Reverse(view.at));
        views
    }
}
