//! Takes known values out of text, whole or as it streams. How a stream is cut makes no difference.

use std::{collections::BTreeSet, sync::Arc};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use flowsmith_failure::Result;
use flowsmith_protocol::{Item, rpc::Error};
use flowsmith_text::secrets::MARK;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::forms::forms;

#[derive(Clone, Default)]
pub struct Redactor(Option<Arc<Forms>>);

struct Forms {
    sorted: Vec<Vec<u8>>,
    longest: usize,
    finder: AhoCorasick,
}

impl Redactor {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let all: BTreeSet<_> = values.into_iter().flat_map(forms).map(String::into_bytes).collect();
        let Some(longest) = all.iter().map(Vec::len).max() else { return Ok(Self(None)) };
        // A table of states would take a kilobyte for each byte of a key.
        let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&all);
        let finder =
            finder.map_err(|_| Error::refused("the run's secrets are too large to hide"))?;
        Ok(Self(Some(Arc::new(Forms { sorted: all.into_iter().collect(), longest, finder }))))
    }

    pub fn stream(&self) -> Stream {
        Stream { redactor: self.clone(), held: Vec::new(), covered: 0 }
    }

    pub fn text(&self, text: &mut String) {
        if self.0.as_ref().is_some_and(|forms| forms.finder.is_match(text.as_str())) {
            *text = lossy(self.stream().pass(text.as_bytes(), true));
        }
    }

    /// In keys and numbers too.
    pub fn value(&self, value: &mut Value) {
        if self.0.is_none() {
            return;
        }
        match value {
            Value::String(text) => self.text(text),
            Value::Number(number) => {
                let mut text = number.to_string();
                self.text(&mut text);
                if text.contains(MARK) {
                    *value = text.into();
                }
            }
            Value::Array(list) => list.iter_mut().for_each(|it| self.value(it)),
            Value::Object(map) => {
                for (mut key, mut value) in std::mem::take(map) {
                    self.text(&mut key);
                    self.value(&mut value);
                    map.insert(key, value);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    pub fn error(&self, mut error: Error) -> Error {
        std::iter::once(&mut error.message)
            .chain(&mut error.data.hint)
            .for_each(|it| self.text(it));
        error
    }

    /// In the texts of one of our own types.
    pub fn fields<T: Serialize + DeserializeOwned>(&self, whole: T) -> T {
        fn walk(redactor: &Redactor, value: &mut Value) {
            const OURS: [&str; 3] = ["type", "kind", "status"];
            match value {
                Value::String(text) => redactor.text(text),
                Value::Array(list) => list.iter_mut().for_each(|it| walk(redactor, it)),
                Value::Object(map) => map
                    .iter_mut()
                    .filter(|(key, _)| !OURS.contains(&key.as_str()))
                    .for_each(|(_, it)| walk(redactor, it)),
                Value::Null | Value::Bool(_) | Value::Number(_) => {}
            }
        }
        let redacted = self.0.as_ref().and_then(|_| {
            let mut value = serde_json::to_value(&whole).ok()?;
            walk(self, &mut value);
            serde_json::from_value(value).ok()
        });
        redacted.unwrap_or(whole)
    }
}

impl Forms {
    /// Where the longest end of `bytes` begins that more bytes could make a secret of.
    fn undecided(&self, bytes: &[u8]) -> usize {
        let begins_one = |&at: &usize| {
            let next = self.sorted.partition_point(|form| form.as_slice() <= &bytes[at..]);
            self.sorted.get(next).is_some_and(|form| form.starts_with(&bytes[at..]))
        };
        (bytes.len().saturating_sub(self.longest)..bytes.len())
            .find(begins_one)
            .unwrap_or(bytes.len())
    }
}

/// Holds back only what may be the start of a secret.
pub struct Stream {
    redactor: Redactor,
    held: Vec<u8>,
    /// How much of `held` the last mark stands for.
    covered: usize,
}

impl Stream {
    /// What may be shown now. With `is_last`, all that is left.
    pub fn pass(&mut self, chunk: &[u8], is_last: bool) -> Vec<u8> {
        let Some(forms) = &self.redactor.0 else { return chunk.to_vec() };
        self.held.extend(chunk);
        let cut = if is_last { self.held.len() } else { forms.undecided(&self.held) };
        let found = forms.finder.find_overlapping_iter(&self.held).filter(|it| it.start() < cut);
        let mut found: Vec<_> = found.map(|it| (it.start(), it.end())).collect();
        found.sort_unstable();
        let (mut shown, mut at) = (Vec::new(), self.covered);
        for (start, end) in found {
            if start >= at {
                shown.extend(&self.held[at..start]);
                shown.extend(MARK.as_bytes());
            }
            at = at.max(end);
        }
        shown.extend(&self.held[at.min(cut)..cut]);
        self.held.drain(..cut);
        self.covered = at.saturating_sub(cut);
        shown
    }
}

/// An agent's items, whose passages come in fragments.
pub struct Transcript {
    passage: Stream,
    is_reasoning: bool,
}

impl Transcript {
    pub fn new(redactor: &Redactor) -> Self {
        Self { passage: redactor.stream(), is_reasoning: false }
    }

    pub fn redactor(&self) -> &Redactor {
        &self.passage.redactor
    }

    pub fn pass(&mut self, items: Vec<Item>) -> Vec<Item> {
        if self.redactor().0.is_none() {
            return items;
        }
        let mut shown = Vec::new();
        for item in items {
            let is_reasoning = matches!(item, Item::Reasoning { .. });
            if let Item::Text { text } | Item::Reasoning { text } = &item {
                if is_reasoning != self.is_reasoning {
                    shown.extend(self.rest());
                    self.is_reasoning = is_reasoning;
                }
                shown.extend(self.fragment(text, false));
            } else {
                shown.extend(self.rest());
                shown.push(self.redactor().fields(item));
            }
        }
        shown
    }

    /// What was held back.
    pub fn rest(&mut self) -> Option<Item> {
        self.fragment("", true)
    }

    fn fragment(&mut self, text: &str, is_last: bool) -> Option<Item> {
        let text =
            Some(lossy(self.passage.pass(text.as_bytes(), is_last))).filter(|it| !it.is_empty())?;
        Some(if self.is_reasoning { Item::Reasoning { text } } else { Item::Text { text } })
    }
}

fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), cases: 128, failure_persistence: None, ..Default::default() })]

        /// Two letters, so that values overlap themselves and each other.
        #[test]
        fn a_stream_gives_what_the_whole_does_however_it_is_cut(
            values in prop::collection::vec("[xy]{4,7}", 1..3),
            chunks in prop::collection::vec("[xy]{0,6}", 0..12),
        ) {
            let redactor = Redactor::new(values.iter().map(String::as_str)).unwrap();
            let (mut whole, mut stream) = (chunks.concat(), redactor.stream());
            let has_one = values.iter().any(|value| whole.contains(value));
            redactor.text(&mut whole);
            let mut shown: Vec<_> = chunks.iter().flat_map(|it| stream.pass(it.as_bytes(), false)).collect();
            shown.extend(stream.pass(b"", true));
            prop_assert_eq!(lossy(shown), whole.clone());
            prop_assert!(values.iter().all(|value| !whole.contains(value)));
            prop_assert!(if has_one { whole.contains(MARK) } else { whole == chunks.concat() }, "{}", whole);
        }
    }

    #[test]
    fn only_what_may_begin_a_secret_waits() {
        let mut stream = Redactor::new(["hunter2!"]).unwrap().stream();
        assert_eq!(stream.pass(b"ready: hun", false), b"ready: ");
        assert_eq!(stream.pass(b"gry\n", false), b"hungry\n");
    }
}
