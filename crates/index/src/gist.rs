//! The text that stands for a passage before the model, which knows English and reads only 128 tokens.
//!
//! Code as it is would spend most of them on punctuation and repeats.

use flowsmith_syntax::{Chunk, Symbol};
use flowsmith_text::{parts, words};
use foldhash::HashSet;

const MAX_WORDS: usize = 128;

/// Words of programming languages and their documentation that say nothing of what the code is for.
const NOISE: &str = "any bool boolean cfg cls const crate def dyn elif else endif export extends false final fn func \
    impl import include int let mut nil none null param private protected pub public readonly self static std str \
    super this true typeof undefined unwrap usize var void";

/// Where it is, what it defines, and then its words, each once.
pub(crate) fn of_passage(path: &str, chunk: &Chunk, symbols: &[Symbol], text: &str) -> String {
    let place = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let place = place.rmatch_indices('/').nth(1).map_or(place, |(at, _)| &place[at..]);
    let names = chunk.within.iter().chain(symbols.iter().map(|symbol| &symbol.name));
    let texts =
        [place].into_iter().chain(names.map(String::as_str)).chain([&text[chunk.bytes.clone()]]);
    let mut seen: HashSet<String> = NOISE.split(' ').map(Into::into).collect();
    let all = texts.flat_map(words).flat_map(parts).map(str::to_lowercase);
    let kept = all.filter(|word| {
        word.len() > 1 && !word.starts_with(char::is_numeric) && seen.insert(word.clone())
    });
    kept.take(MAX_WORDS).collect::<Vec<_>>().join(" ")
}

/// With its identifiers split, as in the passages.
pub(crate) fn of_query(query: &str) -> String {
    words(query).flat_map(parts).take(MAX_WORDS).collect::<Vec<_>>().join(" ")
}
