//! Reads a step's values, each of which a template may have turned into text. Null is as good as absent.

use std::time::Duration;

use flowsmith_protocol::rpc::Error;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Gh;
use crate::{Reach, Result, given::spelled};

#[derive(Debug, Deserialize)]
pub struct With(Map<String, Value>);

impl With {
    /// As it was given, even if empty.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        spelled(self.0.get(name)?)
    }

    /// Trimmed, and not empty.
    pub(super) fn word(&self, name: &str) -> Option<String> {
        self.text(name).map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
    }

    pub(super) fn required(&self, name: &str) -> Result<String> {
        let given = self.text(name).filter(|it| !it.trim().is_empty());
        given.ok_or_else(|| Error::invalid(format!("`{name}` is missing or empty")))
    }

    fn parsed<T>(
        &self,
        name: &str,
        wanted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let read = |word: String| {
            read(&word.to_lowercase())
                .ok_or_else(|| Error::invalid(format!("`{name}` must be {wanted}, not {word:?}")))
        };
        self.word(name).map(read).transpose()
    }

    /// The first is the default.
    pub(super) fn choice(&self, name: &str, words: &[&'static str]) -> Result<&'static str> {
        let find =
            |given: &str| words.iter().copied().find(|it| *it == given.replace([' ', '-'], "_"));
        Ok(self.parsed(name, &format!("one of {}", words.join(", ")), find)?.unwrap_or(words[0]))
    }

    pub(super) fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.parsed(name, "true or false", |word| word.parse().ok())
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<u64>> {
        self.parsed(name, "a number above 0", number)
    }

    pub(super) fn commit(&self) -> Result<Option<String>> {
        let is_hash = |it: &str| it.len() >= 7 && it.bytes().all(|byte| byte.is_ascii_hexdigit());
        self.parsed("commit", "a commit's hash", |word| is_hash(word).then(|| word.into()))
    }

    pub(super) fn time(&self, name: &str) -> Result<Option<Duration>> {
        self.parsed(name, "milliseconds, or a time such as 20m", |word| {
            let spelled = || word.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
            word.parse().ok().map(Duration::from_millis).or_else(spelled)
        })
    }

    /// A list, or a text with commas.
    pub(super) fn list(&self, name: &str) -> Vec<String> {
        let all: Vec<String> = match self.0.get(name) {
            Some(Value::Array(all)) => all.iter().filter_map(spelled).collect(),
            _ => self.text(name).unwrap_or_default().split(',').map(String::from).collect(),
        };
        all.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect()
    }

    pub(super) async fn repo(&self, reach: &Reach) -> Result<Gh> {
        Gh::open(reach, self.word("repo").as_deref()).await
    }

    /// The issue or pull request under the first of `names` that is given. An address names its repository too.
    pub(super) async fn target(&self, reach: &Reach, names: [&str; 2]) -> Result<(Gh, u64)> {
        let given = names.into_iter().find_map(|name| Some((name, self.word(name)?)));
        let (name, given) =
            given.ok_or_else(|| Error::invalid(format!("`{}` is missing or empty", names[0])))?;
        let (repo, number) = reference(&given).ok_or_else(|| {
            Error::invalid(format!("`{name}` must be a number or an address, not {given:?}"))
        })?;
        let gh = match repo {
            Some(repo) => Gh::open(reach, Some(&repo)).await?,
            None => self.repo(reach).await?,
        };
        Ok((gh, number))
    }
}

fn number(text: &str) -> Option<u64> {
    text.strip_prefix('#').unwrap_or(text).parse().ok().filter(|it| *it > 0)
}

/// `42`, `#42`, `acme/api#42` or a web address.
fn reference(text: &str) -> Option<(Option<String>, u64)> {
    if let Some(number) = number(text) {
        return Some((None, number));
    }
    let Ok(url) = url::Url::parse(text) else {
        let (repo, last) = text.split_once('#')?;
        return Some((Some(repo.into()), number(last)?));
    };
    let parts: Vec<_> = url.path_segments()?.collect();
    let [owner, name, "issues" | "pull", last, ..] = parts[..] else { return None };
    Some((Some(format!("{}/{owner}/{name}", url.host_str()?)), number(last)?))
}
