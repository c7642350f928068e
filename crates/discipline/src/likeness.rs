//! How far two short texts say the same, by the words that they share, in English or Chinese.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

const FILLERS: &[&str] = &[
    "a", "an", "the", "is", "are", "be", "of", "to", "in", "on", "for", "and", "or", "it", "its",
    "this", "that", "we", "you", "do", "does", "should", "has", "have", "with", "by", "at",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Words(BTreeSet<String>);

pub(crate) fn is_han(letter: char) -> bool {
    ('\u{3400}'..='\u{9fff}').contains(&letter)
}

/// A length that is alike for the same thing said in English and in Chinese.
pub(crate) fn length(text: &str) -> usize {
    text.chars().map(|letter| if is_han(letter) { 3 } else { 1 }).sum()
}

impl Words {
    /// Chinese has no spaces, so each pair of its characters counts as a word.
    pub fn of(text: &str) -> Self {
        let text: String = text.nfkc().take(500).flat_map(char::to_lowercase).collect();
        let spaced = text.split(|it: char| !it.is_alphanumeric() || is_han(it));
        let spaced = spaced.filter(|word| !word.is_empty() && !FILLERS.contains(word));
        let mut words: BTreeSet<String> = spaced.map(|word| stem(word).into()).collect();
        for run in text.split(|it| !is_han(it)).filter(|run| !run.is_empty()) {
            let letters: Vec<char> = run.chars().collect();
            words.extend(letters.windows(letters.len().min(2)).map(String::from_iter));
        }
        Self(words)
    }

    /// From 0, with no word in common, to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        let shared = self.0.intersection(&other.0).count();
        shared as f64 / (self.0.len() + other.0.len() - shared).max(1) as f64
    }

    pub fn is_within(&self, other: &Self) -> bool {
        !self.0.is_empty() && self.0.is_subset(&other.0)
    }
}

fn stem(word: &str) -> &str {
    let cut = ["ing", "ed", "es", "s", "e"].iter().filter_map(|end| word.strip_suffix(end));
    cut.into_iter().find(|stem| stem.len() >= 3).unwrap_or(word)
}
