//! What routing knows before it has learned anything: the tasks and cues in `seeds/`.
//!
//! The tasks' vectors are boiled down ahead of time to `seeds/axes.txt`, so nothing is embedded at a start.

use std::sync::LazyLock;

use flowsmith_protocol::method::TaskRole;
use flowsmith_text::{DIMENSIONS, MODEL_NAME, Vector};
use foldhash::{HashMap, HashSet};

use crate::{
    scores::{ROLES, Scores, add, dot, softmax},
    task::direction,
    wording::{Key, is_han, key, opening, phrase_key, phrases, terms, units},
};

const TASKS: &str = include_str!("../seeds/tasks.txt");
const CUES: &str = include_str!("../seeds/cues.txt");
const AXES: &str = include_str!("../seeds/axes.txt");

/// What may stand before a task's first real word.
const COURTESIES: &str = "please,can you,could you,would you,will you,i need you to,i want you to,i need to,\
    we need to,i want to,we want to,we should,let s,help me,go ahead and,now,then,also,just,first,quickly,carefully,\
    请,帮我,帮忙,麻烦,你,需要";

/// Added to each count of a term, so that one seed is not proof.
const SMOOTHING: f32 = 0.5;

pub(crate) static SEEDS: LazyLock<Seeds> = LazyLock::new(Seeds::read);

pub(crate) struct Seeds {
    /// For each term of the tasks, the log of how often each role has it.
    terms: HashMap<Key, Scores>,
    cues: HashMap<Key, Cue>,
    openers: HashMap<Key, Cue>,
    courtesies: HashSet<Key>,
    /// For each role, the direction in which its tasks' vectors differ from the others', at length 1.
    pub(crate) axes: [[f32; DIMENSIONS]; ROLES.len()],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cue {
    pub(crate) role: TaskRole,
    pub(crate) text: &'static str,
    pub(crate) force: Force,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Force {
    Opener,
    Strong,
    Weak,
}

/// Each line with the role of the `[heading]` above it.
fn sections(text: &'static str) -> impl Iterator<Item = (TaskRole, &'static str)> {
    let mut role = None;
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.filter_map(move |line| match line.strip_prefix('[') {
        Some(heading) => {
            role = heading.trim_end_matches(']').parse().ok();
            None
        }
        None => Some((role?, line)),
    })
}

pub fn tasks() -> impl Iterator<Item = (TaskRole, &'static str)> {
    sections(TASKS)
}

pub(crate) fn cues() -> impl Iterator<Item = Cue> {
    sections(CUES).flat_map(|(role, line)| {
        line.split(", ").map(move |text| match (text.strip_prefix('^'), text.strip_prefix('~')) {
            (Some(text), _) => Cue { role, text, force: Force::Opener },
            (_, Some(text)) => Cue { role, text, force: Force::Weak },
            _ => Cue { role, text, force: Force::Strong },
        })
    })
}

/// The model reads English alone.
fn embedded_tasks() -> impl Iterator<Item = (TaskRole, &'static str)> {
    tasks().filter(|(_, task)| !task.contains(is_han))
}

/// Names the tasks and the model that the axes were made from.
fn digest() -> String {
    let tasks = embedded_tasks().flat_map(|(role, task)| [role.as_str(), task]);
    format!("{MODEL_NAME} {:016x}", key(tasks))
}

/// The text of `seeds/axes.txt`: a logistic regression from the tasks' vectors to their roles.
pub fn axes<E>(embed: impl Fn(&str) -> Result<Vector, E>) -> Result<String, E> {
    const ROUNDS: usize = 100;
    const RATE: f32 = 30.0;
    const DECAY: f32 = 0.5;
    let examples = embedded_tasks().map(|(role, task)| Ok((role, direction(&embed(task)?))));
    let examples = examples.collect::<Result<Vec<_>, E>>()?;
    let (mut sums, rate) = ([[0.0; DIMENSIONS]; ROLES.len()], RATE / examples.len() as f32);
    for _ in 0..ROUNDS {
        let before = sums;
        sums.as_flattened_mut().iter_mut().for_each(|it| *it *= 1.0 - rate * DECAY);
        for (role, vector) in &examples {
            let mut errors = softmax(&before.map(|axis| dot(&axis, vector)));
            errors[*role as usize] -= 1.0;
            for (sum, error) in sums.iter_mut().zip(errors) {
                sum.iter_mut().zip(vector).for_each(|(it, value)| *it -= rate * error * value);
            }
        }
    }
    let line = |sum: &[f32; DIMENSIONS]| {
        let length = dot(sum, sum).sqrt();
        sum.map(|value| ((value / length * 1000.0).round() as i32).to_string()).join(" ") + "\n"
    };
    Ok(format!("{}\n{}", digest(), String::from_iter(sums.iter().map(line))))
}

impl Seeds {
    fn read() -> Self {
        let mut counts = HashMap::<Key, Scores>::default();
        for (role, task) in tasks() {
            for term in terms(task) {
                counts.entry(term).or_default()[role as usize] += 1.0;
            }
        }
        for counts in counts.values_mut() {
            *counts = counts.map(|count| (1.0 + count / SMOOTHING).ln());
        }
        let keyed = cues().map(|cue| (phrase_key(&units(cue.text)), cue));
        let (openers, cues) = keyed.partition(|(_, cue)| cue.force == Force::Opener);
        let mut axes = [[0.0; DIMENSIONS]; ROLES.len()];
        let thousandths = AXES.lines().skip(1).flat_map(|line| line.split(' '));
        for (value, text) in axes.as_flattened_mut().iter_mut().zip(thousandths) {
            *value = text.parse::<f32>().unwrap_or_default() / 1000.0;
        }
        let courtesies = COURTESIES.split(',').map(|it| phrase_key(&units(it))).collect();
        Self { terms: counts, cues, openers, courtesies, axes }
    }

    pub(crate) fn without_courtesies<'a>(&self, mut units: &'a [String]) -> &'a [String] {
        while let Some((length, _)) = opening(units, |key| self.courtesies.get(&key)) {
            units = &units[length..];
        }
        units
    }

    /// Distinct, and strongest first.
    pub(crate) fn cues_in(&self, units: &[String]) -> Vec<Cue> {
        let opener = opening(self.without_courtesies(units), |key| self.openers.get(&key).copied());
        let mut found = phrases(units, |key| self.cues.get(&key).copied());
        found.extend(opener.map(|(_, cue)| cue));
        found.sort_by_key(|cue| (cue.force, cue.text));
        found.dedup();
        found
    }

    /// Naive Bayes over the tasks, damped since words do not come independently. Also how many terms it knows.
    pub(crate) fn by_terms(&self, terms: &[Key]) -> (Scores, usize) {
        let known: Vec<_> = terms.iter().filter_map(|term| self.terms.get(term)).collect();
        let mut scores = Scores::default();
        known.iter().for_each(|it| add(&mut scores, (known.len() as f32).sqrt().recip(), it));
        (scores, known.len())
    }

    /// 1 for a term that no seed has, and less the more of them have it.
    pub(crate) fn novelty(&self, term: Key) -> f32 {
        self.terms.get(&term).map_or(1.0, |logs| (1.0 + logs.iter().sum::<f32>()).recip())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axes_are_those_of_these_seeds_and_this_model() {
        let stale = "run `cargo xtask bench routing --axes`";
        assert_eq!(AXES.lines().next(), Some(&*digest()), "{stale}");
        for axis in &SEEDS.axes {
            assert!((dot(axis, axis) - 1.0).abs() < 0.01, "{stale}");
        }
    }

    #[test]
    fn every_role_has_as_many_tasks_as_the_others() {
        for (index, role) in ROLES.into_iter().enumerate() {
            assert_eq!((role as usize, role.as_str()), (index, TaskRole::WORDS[index]));
            assert_eq!(tasks().filter(|(own, _)| *own == role).count(), 74, "{role}");
        }
    }

    #[test]
    fn every_cue_can_be_found_and_hides_no_other() {
        for cue in cues() {
            assert!(SEEDS.cues_in(&units(cue.text)).contains(&cue), "{cue:?}");
        }
    }

    #[test]
    fn the_longest_phrase_wins_and_courtesies_are_skipped() {
        let found = SEEDS.cues_in(&units("Could you please AUDIT for SQL injections?"));
        let texts = Vec::from_iter(found.iter().map(|cue| (cue.text, cue.force)));
        let expected =
            [("audit", Force::Opener), ("sql injection", Force::Strong), ("audit", Force::Weak)];
        assert_eq!(texts, expected);
    }
}
