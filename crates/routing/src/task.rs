//! A task, read once, and what the seeds make of it.

use flowsmith_protocol::method::TaskRole;
use flowsmith_text::{DIMENSIONS, Embedder, Vector, mask};

use crate::{
    request::{Coding, asked},
    scores::{Scores, add, dot, ramp},
    seeds::{Cue, Force, SEEDS},
    wording::{Key, terms, units},
};

/// A task says what it is at its start. What follows is mostly detail, logs and code.
const GIST_BYTES: usize = 400;
/// Searched for secrets, so that one which the gist cuts in half is still known for what it is.
const MASKED_BYTES: usize = 8 << 10;

/// How much each sign counts. They are rounded from a fit by likelihood on `eval/routing/tune.jsonl`.
struct Weights {
    meaning: f32,
    terms: f32,
    opener: f32,
    strong: f32,
    weak: f32,
    /// Most tasks are a coder's, and have no words of their own.
    coder: f32,
}

const WITH_MEANING: Weights =
    Weights { meaning: 13.0, terms: 1.6, opener: 0.5, strong: 1.1, weak: 0.8, coder: 0.4 };
const BY_WORDS: Weights =
    Weights { meaning: 0.0, terms: 2.1, opener: 1.0, strong: 1.9, weak: 1.0, coder: 0.3 };

/// The log-odds of a vector that lies along a role's axis.
pub(crate) const MEANING: f32 = WITH_MEANING.meaning;

#[derive(Clone, Debug)]
pub struct Task {
    pub(crate) text: String,
    pub(crate) units: Vec<String>,
    pub(crate) terms: Vec<Key>,
    pub(crate) vector: Option<Vector>,
    pub(crate) cues: Vec<Cue>,
    /// Each role's log-odds by the seeds.
    pub(crate) prior: Scores,
    /// From 0 for what looks like no task at all, to 1.
    pub(crate) familiarity: f32,
}

/// The part of a task that is read and kept: its start, on one line and without secrets.
pub fn gist(text: &str) -> String {
    let text = text.trim_start();
    let masked = mask(&text[..text.floor_char_boundary(MASKED_BYTES)]);
    let line = Vec::from_iter(masked.split_whitespace()).join(" ");
    line[..line.floor_char_boundary(GIST_BYTES)].trim_end().into()
}

/// At length 1.
pub(crate) fn direction(vector: &Vector) -> [f32; DIMENSIONS] {
    let values = vector.map(f32::from);
    let length = dot(&values, &values).sqrt().max(1.0);
    values.map(|value| value / length)
}

/// `None` unless most of the text is in Latin letters, as the model reads little else.
pub(crate) fn embed(text: &str, embedder: Option<&Embedder>) -> Option<Vector> {
    let letters = text.chars().filter(|c| c.is_alphabetic());
    // A Chinese character says about as much as three letters.
    let lead: i32 = letters.map(|c| if c.is_ascii() { 1 } else { -3 }).sum();
    embedder.filter(|_| lead > 0)?.embed(&asked(text)).ok()
}

impl Task {
    /// Blocks for one embedding.
    pub fn new(text: &str, embedder: Option<&Embedder>) -> Self {
        let text = gist(text);
        let vector = embed(&text, embedder);
        Self::with_vector(text, vector)
    }

    pub(crate) fn with_vector(text: String, vector: Option<Vector>) -> Self {
        let asked = asked(&text);
        let units = units(&asked);
        let mut cues = SEEDS.cues_in(&units);
        let by_cues = |force: Force| {
            let mut counts = Scores::default();
            for cue in cues.iter().filter(|cue| cue.force == force) {
                counts[cue.role as usize] += 1.0;
            }
            counts.map(f32::sqrt)
        };
        let (by_terms, known) = SEEDS.by_terms(&terms(&asked));
        let by_meaning = vector.as_ref().map(direction).map(|it| SEEDS.axes.map(|c| dot(&c, &it)));
        let weights = if vector.is_some() { WITH_MEANING } else { BY_WORDS };
        let mut prior = Scores::default();
        prior[TaskRole::Coder as usize] = weights.coder;
        add(&mut prior, weights.meaning, &by_meaning.unwrap_or_default());
        add(&mut prior, weights.terms, &by_terms);
        add(&mut prior, weights.opener, &by_cues(Force::Opener));
        add(&mut prior, weights.strong, &by_cues(Force::Strong));
        add(&mut prior, weights.weak, &by_cues(Force::Weak));

        let telling = cues.iter().filter(|cue| cue.force == Force::Strong).count();
        let familiarity = ramp((known + telling) as f32, 0.0, 3.0);
        if let Some(coding) = Coding::of(&units, &cues) {
            coding.correct(&mut prior);
            // A Chinese phrase is listed with spaces, and the seeds have its like.
            cues.splice(..0, Some(coding.cue).filter(|cue| cue.text.is_ascii()));
        }
        Self { terms: terms(&text), text, units, vector, cues, prior, familiarity }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_embedded(&self) -> bool {
        self.vector.is_some()
    }
}
