//! A text as routing reads it: a row of units for phrases, and a set of stemmed terms.

use flowsmith_text::{folded, is_stop_word, query_terms, words};

/// A term or phrase. Never stored in a project's file.
pub(crate) type Key = u64;

const LONGEST_PHRASE: usize = 4;

/// FNV-1a, which is the same on every machine.
pub(crate) fn key<'a>(parts: impl IntoIterator<Item = &'a str>) -> Key {
    let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

pub(crate) fn is_han(c: char) -> bool {
    ('\u{3400}'..='\u{9fff}').contains(&c)
}

/// Each word without its case or plural, and each Chinese character. A stem would make `container` of `contains`.
pub(crate) fn units(text: &str) -> Vec<String> {
    let mut units = Vec::new();
    for word in words(text) {
        if word.starts_with(is_han) {
            units.extend(word.chars().map(String::from));
            continue;
        }
        let word = folded(word);
        units.push(match (word.strip_suffix("ies"), word.strip_suffix('s')) {
            (Some(stem), _) if stem.len() > 2 => format!("{stem}y"),
            (_, Some(stem)) if (stem.len() > 2 || stem == "pr") && !stem.ends_with('s') => {
                stem.into()
            }
            _ => word,
        });
    }
    units
}

pub(crate) fn phrase_key(units: &[String]) -> Key {
    key(units.iter().map(String::as_str))
}

/// The longest phrase that opens `units` and that `find` knows, with its length.
pub(crate) fn opening<T>(units: &[String], find: impl Fn(Key) -> Option<T>) -> Option<(usize, T)> {
    let mut lengths = (1..=units.len().min(LONGEST_PHRASE)).rev();
    lengths.find_map(|length| Some((length, find(phrase_key(&units[..length]))?)))
}

/// What `find` knows, from left to right. No unit counts twice.
pub(crate) fn phrases<T>(mut units: &[String], find: impl Fn(Key) -> Option<T>) -> Vec<T> {
    let mut found = Vec::new();
    while !units.is_empty() {
        let (length, phrase) = opening(units, &find).unzip();
        found.extend(phrase);
        units = &units[length.unwrap_or(1)..];
    }
    found
}

/// Sorted and distinct, without stop words.
pub(crate) fn terms(text: &str) -> Vec<Key> {
    if words(text).all(is_stop_word) {
        return Vec::new();
    }
    let mut terms: Vec<_> = query_terms(text).iter().map(|term| key([&**term])).collect();
    terms.sort_unstable();
    terms
}

/// How many terms two sorted sets share.
pub(crate) fn shared(a: &[Key], b: &[Key]) -> usize {
    a.iter().filter(|term| b.binary_search(term).is_ok()).count()
}
