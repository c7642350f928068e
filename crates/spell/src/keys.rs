//! Reads a spell's keys and words in any letter case. A key that MoFlo would pass over refuses nothing.

use flowsmith_engine::{Node, Yaml, closest, parse_time, suggestion};
use serde_json::Value;
use serde_saphyr::{Location, Spanned};

use crate::Lowering;

/// Keys that only people read.
#[rustfmt::skip]
const REMARKS: &[&str] = &[
    "name", "title", "description", "comment", "note", "notes", "author", "tags", "version", "license", "metadata",
    "$schema",
];

/// `continueOnError` is `continue_on_error` and `Continue-On-Error`.
pub(crate) fn is_same(one: &str, other: &str) -> bool {
    let letters =
        |word| str::chars(word).filter(|c| !"_-".contains(*c)).map(|c| c.to_ascii_lowercase());
    letters(one).eq(letters(other))
}

pub(crate) fn snake_case(word: &str) -> String {
    let mut snake = String::new();
    for c in word.chars() {
        if c.is_ascii_uppercase() && snake.ends_with(|last: char| last != '_') {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}

#[derive(Clone, Copy)]
pub(crate) struct Keys<'n> {
    pub(crate) entries: &'n [(Spanned<String>, Node)],
    pub(crate) at: Location,
}

impl<'n> Keys<'n> {
    /// What is no map has none.
    pub(crate) fn of(node: &'n Node) -> Self {
        let entries = if let Yaml::Map(entries) = &node.value { &entries[..] } else { &[] };
        Self { entries, at: node.referenced }
    }

    /// Null counts as absent.
    pub(crate) fn get(self, key: &str) -> Option<&'n Node> {
        let exact = self.entries.iter().find(|(name, _)| name.value == key);
        let (_, node) =
            exact.or_else(|| self.entries.iter().find(|(it, _)| is_same(&it.value, key)))?;
        (!matches!(node.value, Yaml::Scalar(Value::Null))).then_some(node)
    }
}

impl Lowering<'_> {
    pub(crate) fn map<'n>(&mut self, node: &'n Node, what: &str) -> Keys<'n> {
        self.read.map(node, what);
        Keys::of(node)
    }

    /// A map in which keys other than `known` have no effect.
    pub(crate) fn keys<'n>(&mut self, node: &'n Node, what: &str, known: &[&str]) -> Keys<'n> {
        let keys = self.map(node, what);
        self.pass_over(keys, what, known);
        keys
    }

    pub(crate) fn pass_over(&mut self, keys: Keys<'_>, what: &str, known: &[&str]) {
        for (key, _) in keys.entries {
            let name = key.value.as_str();
            if !known.iter().chain(REMARKS).any(|it| is_same(it, name)) && !name.starts_with("x-") {
                let slip = closest(name, known.iter().copied());
                let help = slip.map(|it| format!("; did you mean \"{it}\"?")).unwrap_or_default();
                self.warn(key.referenced, format!("\"{name}\" has no effect in {what}{help}"));
            }
        }
    }

    pub(crate) fn required<'n>(
        &mut self,
        keys: Keys<'n>,
        key: &str,
        what: &str,
    ) -> Option<&'n Node> {
        keys.get(key).or_else(|| {
            let is_slip = |name: &str| !is_same(name, key) && closest(name, [key]).is_some();
            match keys.entries.iter().find(|(name, _)| is_slip(&name.value)) {
                Some((slip, _)) => self.read.problem(
                    slip.referenced,
                    format!("unknown key \"{}\" in {what}; did you mean \"{key}\"?", slip.value),
                ),
                None => self.read.problem(keys.at, format!("{what} needs \"{key}\"")),
            }
        })
    }

    pub(crate) fn plain(&mut self, keys: Keys<'_>, key: &str) -> Option<String> {
        self.read.text(keys.get(key)?)
    }

    pub(crate) fn flag(&mut self, keys: Keys<'_>, key: &str) -> Option<bool> {
        self.read.boolean(keys.get(key)?)
    }

    pub(crate) fn count(&mut self, keys: Keys<'_>, key: &str, least: u32) -> Option<u64> {
        self.read.count(keys.get(key)?, least..=1_000_000).map(u64::from)
    }

    pub(crate) fn word(
        &mut self,
        node: &Node,
        what: &str,
        known: &[&'static str],
    ) -> Option<&'static str> {
        let word = self.read.text(node)?;
        known.iter().copied().find(|it| is_same(it, word.trim())).or_else(|| {
            let message = format!("no {what} named \"{word}\"{}", suggestion(&word, known));
            self.read.problem(node.referenced, message)
        })
    }

    /// A number of milliseconds, or a time with its unit.
    pub(crate) fn milliseconds(&mut self, keys: Keys<'_>, key: &str) -> Option<u64> {
        let node = keys.get(key)?;
        let text = self.read.text(node)?;
        let time = match text.trim().parse::<f64>() {
            Ok(ms) => parse_time(&(ms / 1000.0).to_string()),
            Err(_) => parse_time(&text),
        };
        time.ok().map(|time| (time.as_secs_f64() * 1000.0).round() as u64).or_else(|| {
            let why = if text.contains('{') { ", and takes no variable" } else { ", up to a year" };
            self.read
                .problem(node.referenced, format!("\"{key}\" is a number of milliseconds{why}"))
        })
    }

    /// The engine's `timeout`, of which 0 means none.
    pub(crate) fn timeout(&mut self, keys: Keys<'_>, key: &str, default: u64) -> Option<String> {
        Some(self.milliseconds(keys, key).unwrap_or(default)).filter(|ms| *ms > 0).map(time)
    }
}

pub(crate) fn time(ms: u64) -> String {
    match ms {
        1.. if ms.is_multiple_of(60_000) => format!("{}m", ms / 60_000),
        _ if ms.is_multiple_of(1_000) => format!("{}s", ms / 1_000),
        _ => format!("{ms}ms"),
    }
}
