//! All that one project has learned, and the role that follows from it.

use flowsmith_protocol::{
    Timestamp,
    method::{Consolidated, RoleChance, RoutePattern, RoutingParts, TaskRole, Trajectory},
};
use flowsmith_text::Embedder;
use serde::{Deserialize, Serialize};

use crate::{
    adapter::Adapter,
    bank::{Bank, Deed, Pattern},
    file::Patterns,
    outcome::credit,
    scores::{ROLES, add, best, highest, ramp, softmax},
    stats::hundredths,
    task::{Task, embed},
};

/// The oldest go. What they taught stays in the bank.
pub(crate) const MAX_TRAJECTORIES: usize = 1_000;
/// Some tasks are two roles' work, so no guess is certain.
const SUREST: f32 = 0.97;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    pub(crate) bank: Bank,
    pub(crate) adapter: Option<Adapter>,
    /// Oldest first.
    pub(crate) trajectories: Vec<Trajectory>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Guess {
    pub role: TaskRole,
    pub confidence: f64,
    pub alternatives: Vec<RoleChance>,
    /// One sentence.
    pub reason: String,
}

impl Learned {
    pub fn guess(&self, task: &Task, parts: RoutingParts) -> Guess {
        let mut scores = task.prior;
        let adapter = self.adapter.as_ref().filter(|_| parts.adapter);
        if let Some((adapter, vector)) = adapter.zip(task.vector.as_ref()) {
            add(&mut scores, 1.0, &adapter.shift(vector));
        }
        let (votes, taught) = if parts.bank { self.bank.vote(task) } else { Default::default() };
        add(&mut scores, 1.0, &votes);

        let familiarity = task.familiarity.max(ramp(highest(&votes), 1.0, 6.0));
        let (trust, blind) = (SUREST * familiarity, 1.0 / ROLES.len() as f32);
        let chances = softmax(&scores).map(|chance| trust * chance + (1.0 - trust) * blind);
        let role = if familiarity > 0.0 { best(&scores) } else { TaskRole::Coder };
        let chance = |role| RoleChance { role, confidence: hundredths(chances[role as usize]) };
        let mut others = Vec::from_iter(ROLES.into_iter().filter(|other| *other != role));
        others.sort_by(|a, b| scores[*b as usize].total_cmp(&scores[*a as usize]));

        let lesson = taught.iter().filter(|it| it.0.role == role && votes[role as usize] > 2.0);
        let mut cues = Vec::new();
        for cue in task.cues.iter().filter(|cue| cue.role == role) {
            cues.extend(Some(format!("\"{}\"", cue.text)).filter(|text| !cues.contains(text)));
        }
        cues.truncate(3);
        let reason = match lesson.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((pattern, _)) => {
                format!("It is like \"{}\", which you gave this role.", pattern.task)
            }
            None if familiarity < 0.4 => "Little in it points to a role.".into(),
            None if role != best(&task.prior) => "This project's lessons lean to this role.".into(),
            None if cues.is_empty() => "It resembles this role's usual tasks.".into(),
            None => format!("It says {}.", cues.join(", ")),
        };
        let alternatives = others.into_iter().take(2).map(chance).collect();
        Guess { role, confidence: chance(role).confidence, alternatives, reason }
    }

    /// A person's word on a task's role.
    pub fn teach(&mut self, task: &Task, role: TaskRole, parts: RoutingParts, now: Timestamp) {
        if parts.bank {
            // Later than every lesson so far, whatever the clocks said.
            let newest = self.bank.0.iter().filter_map(|it| it.taught_at).max().unwrap_or(0);
            let taught_at = Some(now.max(newest.saturating_add(1)));
            self.bank.add(Pattern { taught_at, ..Pattern::new(task, role) }, now);
        }
        self.adapt(task, role, parts);
    }

    fn adapt(&mut self, task: &Task, role: TaskRole, parts: RoutingParts) {
        if let Some(vector) = task.vector.as_ref().filter(|_| parts.adapter) {
            self.adapter.get_or_insert_default().learn(vector, &task.prior, role, parts.penalty);
        }
    }

    /// Takes the place of an earlier one with the same source, and of all that it taught.
    pub fn record(&mut self, task: &Task, mut done: Trajectory, parts: RoutingParts) {
        if let Some(at) = self.trajectories.iter().position(|it| it.source == done.source) {
            let before = self.trajectories.remove(at);
            // Told again, it is no newer, and keeps no breaker open for longer.
            if (before.outcome, before.sent_back) == (done.outcome, done.sent_back) {
                done.at = before.at;
            }
        }
        self.bank.retract(&done.source);
        let (success, failure) = credit(&done);
        if parts.bank && success + failure > 0.0 {
            let Trajectory { source, agent, size, at, .. } = done.clone();
            let deeds = vec![Deed { source, agent, size, success, failure, at }];
            self.bank.add(Pattern { deeds, ..Pattern::new(task, done.role) }, at);
        }
        let place = self.trajectories.partition_point(|it| it.at <= done.at);
        self.trajectories.insert(place, done);
        self.trajectories.drain(..self.trajectories.len().saturating_sub(MAX_TRAJECTORIES));
    }

    pub fn trajectories(&self) -> &[Trajectory] {
        &self.trajectories
    }

    /// Newest first.
    pub fn patterns(&self) -> Vec<RoutePattern> {
        self.bank.views()
    }

    pub fn consolidate(&mut self, now: Timestamp) -> Consolidated {
        self.bank.consolidate(now)
    }

    /// For the patterns that were learned without the model.
    pub fn fill_vectors(&mut self, embedder: &Embedder) {
        for pattern in self.bank.0.iter_mut().filter(|pattern| pattern.vector.is_none()) {
            pattern.vector = embed(&pattern.task, Some(embedder));
        }
    }

    pub fn export(&self) -> Patterns {
        Patterns(self.bank.0.iter().map(|it| Pattern { vector: None, ..it.clone() }).collect())
    }

    /// Returns how many of the patterns were news. Their lessons train the adapter too.
    pub fn import(
        &mut self,
        patterns: Patterns,
        embedder: Option<&Embedder>,
        parts: RoutingParts,
        now: Timestamp,
    ) -> usize {
        let mut added = 0;
        for pattern in patterns.0 {
            let (task, role) = (Task::new(&pattern.task, embedder), pattern.role);
            let Pattern { taught_at, deeds, .. } = pattern;
            if self.bank.add(Pattern { taught_at, deeds, ..Pattern::new(&task, role) }, now) {
                added += 1;
                if self.bank.0.iter().any(|it| it.task == task.text && it.role == role)
                    && taught_at.is_some()
                {
                    self.adapt(&task, role, parts);
                }
            }
        }
        added
    }
}
