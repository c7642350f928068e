//! Reads a step's values, each of which a template may have turned into text. Null is as good as absent.

use std::{str::FromStr, time::Duration};

use flowsmith_protocol::rpc::Error;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Result;

/// A single value as text.
pub(crate) fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// Any value but null as text, with a list or map as JSON.
pub(crate) fn spelled(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| plain(value).unwrap_or_else(|| value.to_string()))
}

/// A template's arithmetic gives `3.0` for 3.
pub(crate) fn whole<T: FromStr>(word: &str) -> Option<T> {
    word.strip_suffix(".0").unwrap_or(word).parse().ok()
}

const WHOLE: &str = "a whole number in the allowed range";

fn misfit(name: &str, wanted: &str, word: &str) -> Error {
    Error::invalid(format!("`{name}` must be {wanted}, not {word:?}"))
}

#[derive(Debug, Default, Deserialize)]
pub struct With(pub(crate) Map<String, Value>);

impl With {
    /// As it was given, even if empty.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        spelled(self.0.get(name)?)
    }

    /// Trimmed, and not empty.
    pub(crate) fn word(&self, name: &str) -> Option<String> {
        self.text(name).map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
    }

    pub(crate) fn required(&self, name: &str) -> Result<String> {
        let given = self.text(name).filter(|it| !it.trim().is_empty());
        given.ok_or_else(|| Error::invalid(format!("`{name}` is missing or empty")))
    }

    /// `read` gets the word in lower case.
    pub(crate) fn parsed<T>(
        &self,
        name: &str,
        wanted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let read =
            |word: String| read(&word.to_lowercase()).ok_or_else(|| misfit(name, wanted, &word));
        self.word(name).map(read).transpose()
    }

    /// The first is the default.
    pub(crate) fn choice(&self, name: &str, words: &[&'static str]) -> Result<&'static str> {
        let find =
            |given: &str| words.iter().copied().find(|it| *it == given.replace([' ', '-'], "_"));
        Ok(self.parsed(name, &format!("one of {}", words.join(", ")), find)?.unwrap_or(words[0]))
    }

    pub(crate) fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.parsed(name, "true or false", |word| word.parse().ok())
    }

    pub(crate) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.parsed(name, WHOLE, whole)
    }

    pub(crate) fn time(&self, name: &str) -> Result<Option<Duration>> {
        self.parsed(name, "milliseconds, or a time such as 20m", |word| {
            let spelled = || word.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
            whole(word).map(Duration::from_millis).or_else(spelled)
        })
    }

    /// A list, whose items stay whole, or a text with commas.
    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        let all: Vec<String> = match self.0.get(name) {
            Some(Value::Array(all)) => all.iter().filter_map(spelled).collect(),
            _ => self.text(name).unwrap_or_default().split(',').map(String::from).collect(),
        };
        all.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect()
    }

    /// Items that hold a comma, semicolon or line break only in quotes.
    pub(crate) fn parts(&self, name: &str) -> Vec<String> {
        // The engine has cut a text at every comma, in quotes too.
        let (all, mut is_quoted) = (self.list(name).join(","), false);
        let parts = all.split(|letter| {
            is_quoted ^= letter == '"';
            !is_quoted && matches!(letter, ',' | ';' | '\n' | '，' | '；')
        });
        parts.map(str::trim).filter(|it| !it.is_empty()).map(String::from).collect()
    }

    pub(crate) fn numbers<T: FromStr>(&self, name: &str) -> Result<Vec<T>> {
        let read = |word: &String| whole(word).ok_or_else(|| misfit(name, WHOLE, word));
        self.parts(name).iter().map(read).collect()
    }
}
