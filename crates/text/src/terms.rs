//! The terms by which a text is found: lower case, stemmed, and made of letters and digits alone.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use crate::words::{is_cjk, parts, words};

/// Anything longer is a hash or encoded data.
const MAX_TERM_BYTES: usize = 80;
const MAX_REMEMBERED: usize = 50_000;

const STOP_WORDS: &str = "a about after all also an and any are as at be been before being between but by can could did do \
    does doing done each for from had has have how i if in inside into is it its me my of on or our should so some such \
    than that the their them then there these they this those to via was we were what when where whether which while \
    who whose why will with would you your 的 了 吗 呢 在 是 哪里 哪儿 怎么 如何 什么";

/// Makes terms, and remembers them for words that come again.
#[derive(Default)]
pub struct Splitter(HashMap<Box<str>, Box<[Rc<str>]>>);

impl Splitter {
    pub fn each(&mut self, text: &str, mut take: impl FnMut(&Rc<str>)) {
        for word in words(text) {
            if let Some(known) = self.0.get(word) {
                known.iter().for_each(&mut take);
                continue;
            }
            let made: Box<[Rc<str>]> = of_word(word, true).into_iter().map(Rc::from).collect();
            made.iter().for_each(&mut take);
            if self.0.len() == MAX_REMEMBERED {
                self.0.clear();
            }
            if word.len() <= MAX_TERM_BYTES {
                self.0.insert(word.into(), made);
            }
        }
    }
}

/// An identifier gives its parts and itself whole. CJK gives each character and each pair.
pub fn terms(text: &str) -> Vec<String> {
    words(text).flat_map(|word| of_word(word, true)).collect()
}

/// Distinct, and without stop words unless there is nothing else. CJK gives pairs, since single characters match too much.
pub fn query_terms(text: &str) -> Vec<String> {
    let mut all: Vec<_> = words(text)
        .filter(|word| !is_stop_word(word))
        .flat_map(|word| of_word(word, false))
        .filter(|term| !(term.starts_with(is_cjk) && is_stop_word(term)))
        .collect();
    if all.is_empty() {
        all = words(text).flat_map(|word| of_word(word, false)).collect();
    }
    let mut seen = HashSet::default();
    all.retain(|term| seen.insert(term.clone()));
    all
}

pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.split(' ').any(|stop| stop.eq_ignore_ascii_case(word))
}

/// A word without its letter case, accents and underscores.
pub fn folded(word: &str) -> String {
    if word.is_ascii() {
        return word
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .map(|c| c.to_ascii_lowercase())
            .collect();
    }
    let plain = word.nfkd().filter(|c| !('\u{300}'..'\u{370}').contains(c)).nfc();
    plain.flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}

fn of_word(word: &str, with_singles: bool) -> Vec<String> {
    if word.starts_with(is_cjk) {
        let run: Vec<_> = word.nfkc().filter(|c| c.is_alphanumeric()).collect();
        let singles = run.chunks(1).filter(|_| with_singles || run.len() == 1);
        return singles.chain(run.windows(2)).map(String::from_iter).collect();
    }
    let mut pieces: Vec<_> = parts(word).collect();
    if pieces.len() > 1 {
        pieces.push(word);
    }
    let stemmer = Stemmer::create(Algorithm::English);
    let pieces = pieces.into_iter().filter(|piece| piece.len() <= MAX_TERM_BYTES).map(folded);
    pieces.filter(|piece| !piece.is_empty()).map(|piece| stemmer.stem(&piece).into()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn identifiers_are_split_stemmed_and_kept_whole() {
        for (text, expected) in [
            ("maxRetries", "max retri maxretri"),
            ("MAX_RETRY", "max retri maxretri"),
            ("HTTPServer", "http server httpserver"),
            ("parseURLs utf8", "pars url parseurl utf 8 utf8"),
            ("__init__ a.b-c", "init a b c"),
            ("Café Cafe\u{301} ＡＢＣ", "cafe cafe abc"),
            ("用户id", "用 户 用户 id"),
        ] {
            assert_eq!(terms(text).join(" "), expected);
        }
    }

    #[test]
    fn a_query_drops_stop_words_unless_it_has_no_others() {
        assert_eq!(query_terms("Where are the retries, and is a retry logged?"), ["retri", "log"]);
        assert_eq!(query_terms("where"), ["where"]);
        assert_eq!(query_terms("用户身份 锁"), ["用户", "户身", "身份", "锁"]);
        assert_eq!(query_terms("\"*\" ( ) ^"), [""; 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..Default::default() })]

        #[test]
        fn a_text_has_every_term_that_it_would_ask_for(text in "(\\PC|[a-zA-Z_0-9 用户]){0,60}") {
            let (all, mut remembered) = (terms(&text), Vec::new());
            Splitter::default().each(&text, |term| remembered.push(term.to_string()));
            prop_assert_eq!(&remembered, &all);
            prop_assert!(all.iter().all(|term| !term.is_empty() && term.chars().all(char::is_alphanumeric)));
            prop_assert!(query_terms(&text).iter().all(|term| all.contains(term)));
        }
    }
}
