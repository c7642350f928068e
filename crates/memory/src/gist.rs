//! Tells near-duplicates: texts that say the same words in the same order.
//!
//! Vectors cannot do this. They put "before" beside "after", 30 beside 60, and a rule beside its opposite.

use std::sync::LazyLock;

use regex::Regex;
use sha2::{Digest, Sha256};

/// Shorter values, such as "done", are the same by chance.
const FEWEST_WORDS: usize = 3;
const MAX_BYTES: usize = 16 << 10;

const OPENINGS: &[&str] = &[
    "please",
    "note that",
    "note",
    "remember that",
    "remember to",
    "remember",
    "make sure that",
    "make sure to",
    "make sure you",
    "make sure",
    "be sure to",
    "you should",
    "you must",
    "you need to",
    "you have to",
    "we should",
    "we must",
    "always",
    "请",
    "记 得",
    "注 意",
    "务 必",
];

/// Punctuation goes only where it ends a word, so `-v`, `1.5`, `!x` and `a.b` stay as they are.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\p{Han}|[^\s\p{Han}，。；：！、“”]+").expect("the pattern is valid")
});

/// The same for near-duplicates. `None` for a text that is never taken for one.
pub(crate) fn gist(text: &str) -> Option<i64> {
    if text.len() > MAX_BYTES || text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let text = text.trim_start_matches('\u{feff}').replace('’', "'");
    let words =
        WORD.find_iter(&text).enumerate().filter_map(|(at, it)| plain(it.as_str(), at == 0));
    let words = words.collect::<Vec<_>>().join(" ");
    let mut rest = words.as_str();
    while let Some(after) = OPENINGS.iter().find_map(|it| rest.strip_prefix(it)?.strip_prefix(' '))
    {
        rest = after;
    }
    let digest = Sha256::digest(rest);
    let first = digest.first_chunk().copied().map(i64::from_le_bytes);
    first.filter(|_| rest.split(' ').count() >= FEWEST_WORDS)
}

fn plain(word: &str, is_first: bool) -> Option<String> {
    let bare = word.trim_end_matches(['.', ',', ';', ':', '!']).trim_matches(['`', '"']);
    if bare.is_empty() {
        return Some(word.into());
    }
    let lower = bare.to_lowercase();
    let is_prose = bare.chars().all(|c| c.is_alphabetic() || c == '\'');
    Some(match lower.as_str() {
        "the" | "an" | "please" => return None,
        // "Plan A" has a name in it.
        "a" if is_first || word == "a" => return None,
        "can't" | "cannot" => "can not".into(),
        "won't" => "will not".into(),
        _ if !is_prose => bare.into(),
        _ => lower.replace("n't", " not"),
    })
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn only_the_manner_may_differ() {
        for (a, b, is_same) in [
            ("Run the migrations before the tests.", "always run migrations  before tests", true),
            ("Don't edit `gen.rs`, ever!", "Please do not edit gen.rs ever\r\n", true),
            ("请先运行迁移，再测试。", "先运行迁移再测试", true),
            ("Run migrations before tests", "Run tests before migrations", false),
            ("The timeout is 30 seconds", "The timeout is 60 seconds", false),
            ("The offset is -1.5 here", "The offset is 1.5 here", false),
            ("Ask Alice about deploys", "Ask Alicia about deploys", false),
            ("Lock the user table first", "Lock the users table first", false),
            ("Do run it as root", "Do not run it as root", false),
            ("It is always safe", "It is safe", false),
            ("Pass -v to the tool", "Pass -V to the tool", false),
            ("可以直接部署", "不可以直接部署", false),
        ] {
            assert!(gist(a).is_some());
            assert_eq!(gist(a) == gist(b), is_same, "{a} | {b}");
        }
        assert_eq!([gist("done"), gist(r#"{"a": 1, "b": 2}"#)], [None, None]);
    }
}
