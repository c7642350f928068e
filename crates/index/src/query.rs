//! What a query asks for.

use flowsmith_protocol::{Material, SearchMode};
use flowsmith_text::{folded, is_stop_word, parts, query_terms, terms, words};

use crate::{Error, Result, posting::is_capital};

const MAX_CHARS: usize = 4_096;
const MAX_TERMS: usize = 64;
const MAX_HITS: usize = 500;
const DEFAULT_HITS: usize = 10;
const DEFAULT_BUDGET: usize = 2_000;
/// When many hits are asked for and no budget is given, each still gets a few lines.
const DEFAULT_PER_HIT: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub text: String,
    pub limit: Option<usize>,
    /// In tokens.
    pub budget: Option<usize>,
    pub mode: SearchMode,
    pub only: Option<Material>,
    pub under: Option<String>,
}

impl Query {
    pub fn check(&self) -> Result<()> {
        let problem = if self.text.trim().is_empty() {
            "the query is empty".into()
        } else if self.text.chars().nth(MAX_CHARS).is_some() {
            format!("the query is longer than {MAX_CHARS} characters")
        } else if !(1..=MAX_HITS).contains(&self.limit()) {
            format!("the limit must be from 1 to {MAX_HITS}")
        } else if self.budget() == 0 {
            "the budget must be more than 0".into()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(problem))
    }

    pub(crate) fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_HITS)
    }

    pub(crate) fn budget(&self) -> usize {
        self.budget.unwrap_or(DEFAULT_BUDGET.max(self.limit() * DEFAULT_PER_HIT))
    }
}

/// Words that only ask for a definition, as in "where is the class Cart defined".
const ASKING: &str = "define defined defines definition declared declaration implemented implementation find \
    class struct enum trait interface type function fn func def method macro constant";

/// A query's words, as the ranking reads them.
pub(crate) struct Asked {
    pub(crate) terms: Vec<String>,
    /// Neighbouring words as one term, for code that writes `time out` as `timeout`.
    pub(crate) joined: Vec<String>,
    /// Words that are written as symbols are, or the one word that is asked for.
    pub(crate) names: Vec<String>,
    /// The query is one word or a path such as `a::b`, perhaps among words that ask for a definition.
    pub(crate) is_name: bool,
    pub(crate) wants_tests: bool,
    pub(crate) wants_examples: bool,
    pub(crate) wants_docs: bool,
}

impl Asked {
    pub(crate) fn read(text: &str) -> Self {
        let is_asking =
            |word: &str| is_stop_word(word) || ASKING.split_whitespace().any(|it| it == word);
        let subjects =
            Vec::from_iter(text.split_whitespace().filter(|phrase| !words(phrase).all(is_asking)));
        let name = match subjects[..] {
            [one]
                if is_code(one, text)
                    || text.split_whitespace().count() == 1
                    || words(text).any(is_stop_word) =>
            {
                Some(one)
            }
            [] => text.split_whitespace().last(),
            _ => None,
        };
        let text = name.unwrap_or(text);
        let all = Vec::from_iter(words(text).take(MAX_TERMS));
        let names = match name {
            Some(_) => Vec::from_iter(all.last()),
            None => {
                Vec::from_iter(all.iter().filter(|word| is_code(word, text) && !is_stop_word(word)))
            }
        };
        let mut asked = query_terms(text);
        asked.truncate(MAX_TERMS);
        let pairs = all
            .windows(2)
            .filter(|pair| pair.iter().all(|word| word.is_ascii() && !is_stop_word(word)));
        let mut joined =
            Vec::from_iter(pairs.filter_map(|pair| terms(&folded(&pair.concat())).pop()));
        joined.retain(|term| !asked.contains(term));
        let has = |any: &str| query_terms(any).iter().any(|term| asked.contains(term));
        Self {
            wants_tests: has("test spec fixture mock 测试"),
            wants_examples: has("example sample demo benchmark changelog 示例"),
            wants_docs: has("docs documentation readme guide tutorial manual 文档"),
            names: names.into_iter().map(|name| (*name).into()).collect(),
            is_name: name.is_some(),
            terms: asked,
            joined,
        }
    }
}

/// Whether a word is written as no plain English word is.
fn is_code(word: &str, text: &str) -> bool {
    is_capital(word)
        || parts(word).count() > 1
        || word.contains(['_', '`'])
        || text.contains(&format!("`{word}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_told_from_a_sentence() {
        for (text, is_name, names) in [
            ("Router::nest", true, "nest"),
            ("where is the class Cart defined?", true, "Cart"),
            ("where is spawn defined", true, "spawn"),
            ("type", true, "type"),
            ("reducer type definition", false, ""),
            ("How does safeParse call `run` on a Schema", false, "safeParse run Schema"),
        ] {
            let asked = Asked::read(text);
            assert_eq!((asked.is_name, asked.names.join(" ")), (is_name, names.into()), "{text}");
        }
    }
}
