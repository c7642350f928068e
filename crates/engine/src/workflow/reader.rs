//! Takes typed values out of a YAML tree. A bad value is noted and reading goes on, so one pass finds every problem.

use std::{ops::RangeInclusive, str::FromStr};

use serde_json::Value;
use serde_saphyr::{Location, Spanned};

use super::yaml::{Node, Problem, Yaml};
use crate::text::{parse_time, suggestion};

pub struct Reader<'a> {
    pub file: &'a str,
    pub source: &'a str,
    pub problems: Vec<Problem>,
}

/// The entries of a map whose keys have been checked.
#[derive(Clone, Copy, Default)]
pub struct Fields<'n>(pub &'n [(Spanned<String>, Node)]);

impl<'n> Fields<'n> {
    pub fn get(self, key: &str) -> Option<&'n Node> {
        self.0.iter().find(|(name, _)| name.value == key).map(|(_, node)| node)
    }

    pub fn key(self, key: &str) -> Option<Location> {
        self.0.iter().find(|(name, _)| name.value == key).map(|(name, _)| name.referenced)
    }
}

impl Reader<'_> {
    /// Returns `None`, so that a reader can end with it.
    pub fn problem<T>(&mut self, at: Location, message: impl Into<String>) -> Option<T> {
        self.problems.push(Problem::new(self.file, Some(at), message.into()));
        None
    }

    pub fn note(&mut self, at: Location, message: impl Into<String>) {
        self.problem::<()>(at, message);
    }

    /// A map with keys of the author's choosing. An empty value counts as an empty map.
    pub fn map<'n>(&mut self, node: &'n Node, what: &str) -> Option<Fields<'n>> {
        match &node.value {
            Yaml::Map(entries) => Some(Fields(entries)),
            Yaml::Scalar(Value::Null) => Some(Fields::default()),
            _ => self.problem(node.referenced, format!("{what} must be a map of keys and values")),
        }
    }

    pub fn fields<'n>(&mut self, node: &'n Node, what: &str, known: &[&str]) -> Fields<'n> {
        let fields = self.map(node, what).unwrap_or_default();
        for (key, _) in fields.0.iter().filter(|(key, _)| !known.contains(&key.value.as_str())) {
            let help = suggestion(&key.value, known);
            self.note(key.referenced, format!("unknown key \"{}\" in {what}{help}", key.value));
        }
        fields
    }

    /// Any scalar, as it was typed: `run: true` is a command, and `1.10` keeps its zero.
    pub fn text(&mut self, node: &Node) -> Option<String> {
        match &node.value {
            Yaml::Scalar(Value::String(text)) => Some(text.clone()),
            Yaml::Scalar(Value::Null) => self.problem(node.referenced, "a value is missing here"),
            Yaml::Scalar(value) => {
                let span = node.defined.span();
                let range = span.byte_offset().zip(span.byte_len());
                let typed = range.and_then(|(at, n)| self.source.get(at as usize..(at + n) as usize));
                Some(typed.map_or_else(|| value.to_string(), str::to_owned))
            }
            Yaml::List(_) => self.problem(node.referenced, "expected text, found a list"),
            Yaml::Map(_) => self.problem(
                node.referenced,
                "expected text, found a map; put quotes around text that starts with { or holds \": \"",
            ),
        }
    }

    /// A list, or one item that stands for a list of one.
    pub fn items<'n>(&self, node: &'n Node) -> &'n [Node] {
        match &node.value {
            Yaml::List(items) => items,
            Yaml::Scalar(Value::Null) => &[],
            _ => std::slice::from_ref(node),
        }
    }

    pub fn word<T: FromStr<Err = String>>(&mut self, node: &Node) -> Option<T> {
        self.text(node)?.parse().map_or_else(|error| self.problem(node.referenced, error), Some)
    }

    pub fn boolean(&mut self, node: &Node) -> Option<bool> {
        super::args::boolean(&self.text(node)?)
            .or_else(|| self.problem(node.referenced, "expected true or false"))
    }

    pub fn count(&mut self, node: &Node, range: RangeInclusive<u32>) -> Option<u32> {
        self.text(node)?.parse().ok().filter(|count| range.contains(count)).or_else(|| {
            let (least, most) = range.into_inner();
            self.problem(node.referenced, format!("expected a whole number from {least} to {most}"))
        })
    }

    pub fn amount(&mut self, node: &Node) -> Option<f64> {
        let amount = self.text(node)?.parse().ok();
        amount
            .filter(|amount: &f64| amount.is_finite() && *amount > 0.0)
            .or_else(|| self.problem(node.referenced, "expected a number above 0"))
    }

    pub fn milliseconds(&mut self, node: &Node) -> Option<u64> {
        match parse_time(&self.text(node)?) {
            Ok(time) => Some(time.as_millis() as u64),
            Err(error) => self.problem(node.referenced, error),
        }
    }
}

/// The one of `known` that `name` is, in any letter case.
pub fn spelling(name: &str, known: &[&str]) -> Option<String> {
    let exact = known.iter().find(|other| **other == name);
    exact
        .or_else(|| known.iter().find(|other| other.eq_ignore_ascii_case(name)))
        .map(|it| (*it).into())
}
