//! Reads YAML within limits, keeping each value's position.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;
use serde_saphyr::{Location, Spanned, budget::BudgetBreach};

pub const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 100_000;
const MAX_SHOWN: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub file: String,
    /// 0 for a problem with a launch's choices, which is in no file.
    pub line: u64,
    pub column: u64,
    pub message: String,
}

impl Problem {
    pub fn new(file: &str, at: Option<Location>, message: String) -> Self {
        let (line, column) = at.map_or((1, 1), |at| (at.line().max(1), at.column().max(1)));
        Self { file: file.into(), line, column, message }
    }
}

/// All that is wrong with a file, one `file:line:column: message` to a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub(super) fn sorted(mut self) -> Self {
        self.0.sort();
        self.0.dedup();
        self
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.0.iter().take(MAX_SHOWN).enumerate() {
            let Problem { file, line, column, message } = problem;
            let place =
                if *line == 0 { String::new() } else { format!("{file}:{line}:{column}: ") };
            write!(f, "{}{place}{message}", if index > 0 { "\n" } else { "" })?;
        }
        if self.0.len() > MAX_SHOWN {
            write!(f, "\nand {} more", self.0.len() - MAX_SHOWN)?;
        }
        Ok(())
    }
}

/// Reads any of our YAML files. `file` names it in the problem.
pub fn from_yaml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, Problems> {
    if text.len() > MAX_FILE_BYTES {
        return Err(Problems(vec![Problem::new(
            file,
            None,
            "the file is larger than 1 MB".into(),
        )]));
    }
    read(text).map_err(|error| {
        let mut problem = explain(file, &error, text);
        // In a file that is good YAML, it is a value that does not fit its key.
        if let Ok(top) = read::<Node>(text)
            && let Some(key) = key_at(&top, &problem)
        {
            problem.message = format!("`{}`: {}", key.trim_start_matches('.'), problem.message);
        }
        Problems(lookalike(file, text).into_iter().chain([problem]).collect())
    })
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES,
            max_total_scalar_bytes: 8 * MAX_FILE_BYTES,
        },
    };
    serde_saphyr::from_str_with_options(text, options)
}

/// The keys, each after a dot, that lead to the innermost value at the problem's place.
fn key_at(node: &Node, problem: &Problem) -> Option<String> {
    let is_at = |at: Location| (at.line(), at.column()) == (problem.line, problem.column);
    let within = |item: &Node| key_at(item, problem).or(is_at(item.referenced).then(String::new));
    match &node.value {
        Yaml::Scalar(_) => None,
        Yaml::List(items) => items.iter().find_map(within),
        Yaml::Map(entries) => {
            entries.iter().find_map(|(key, item)| Some(format!(".{}{}", key.value, within(item)?)))
        }
    }
}

/// What the parser wanted, in the words of one who writes the file.
fn expected(error: &serde_saphyr::Error) -> Option<&'static str> {
    use serde_saphyr::Error::{InvalidBooleanStrict, InvalidScalar, Unexpected};
    Some(match error {
        InvalidScalar { ty, .. } if ty.starts_with('u') => "a whole number, 0 or more",
        InvalidBooleanStrict { .. } => "true or false",
        Unexpected { expected: "sequence start", .. } => "a list, such as [a, b]",
        Unexpected { expected: "mapping start", .. } => "keys with values, such as { key: value }",
        Unexpected { expected: "string scalar", .. } => "one value, and no list or keys",
        _ => return None,
    })
}

fn explain(file: &str, error: &serde_saphyr::Error, text: &str) -> Problem {
    let full = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    let message = match error.budget_breach() {
        Some(BudgetBreach::Depth { .. }) => format!("nested more than {MAX_DEPTH} levels deep"),
        Some(_) => format!(
            "too large once its aliases are expanded; the limit is {MAX_NODES} values and 8 MB"
        ),
        None if full.contains("recursion limit") => {
            format!("nested more than {MAX_DEPTH} levels deep")
        }
        None if starts_template(error.location(), text) => {
            "put quotes around text that starts with {{".into()
        }
        None if let Some(expected) = expected(error) => format!("expected {expected}"),
        None => full.rsplit_once(" at line ").map_or(full.as_str(), |(message, _)| message).into(),
    };
    let problem = Problem::new(file, error.location(), message);
    // The parser can blame the value that it was reading, which starts on an earlier line than the tab.
    let blames_tab = problem.message.split(' ').any(|word| word.starts_with("tab"));
    let mut suspects = (1..)
        .zip(text.lines())
        .filter(|(line, _)| *line == problem.line || (blames_tab && *line > problem.line));
    let tab = suspects.find_map(|(line, text)| {
        Some((line, text[..text.len() - text.trim_start().len()].find('\t')?))
    });
    match tab.filter(|_| error.budget_breach().is_none()) {
        Some((line, before)) => {
            let message = "this line is indented with a tab; YAML needs spaces".into();
            Problem { line, column: before as u64 + 1, message, ..problem }
        }
        None => problem,
    }
}

/// The first key whose colon or space only looks like one, as after a paste from a page or with an input method.
pub(super) fn lookalike(file: &str, text: &str) -> Option<Problem> {
    (1..).zip(text.lines()).find_map(|(line, text)| {
        let (column, found) = (1..).zip(text.chars()).find(|(_, c)| !c.is_ascii())?;
        let before = text.split(found).next()?.trim_start_matches([' ', '-']);
        let is_key =
            |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let plain = match found {
            '：' if is_key(before) => "colon",
            _ if found.is_whitespace()
                && (before.is_empty() || before.strip_suffix(':').is_some_and(is_key)) =>
            {
                "space"
            }
            _ => return None,
        };
        let message =
            format!("U+{:04X} only looks like a {plain}; type a plain one", u32::from(found));
        Some(Problem { file: file.into(), line, column, message })
    })
}

/// YAML takes `{{` for a map inside a map, and complains at the second brace.
fn starts_template(at: Option<Location>, text: &str) -> bool {
    let Some(at) = at else { return false };
    let line = text.lines().nth((at.line() as usize).saturating_sub(1)).unwrap_or_default();
    line.chars().skip((at.column() as usize).saturating_sub(2)).take(2).eq(['{', '{'])
}

/// A value with its place in a file.
pub type Node = Spanned<Yaml>;

#[derive(Clone, Debug)]
pub enum Yaml {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<(Spanned<String>, Node)>),
}

impl Yaml {
    pub fn json(&self) -> Value {
        match self {
            Self::Scalar(value) => value.clone(),
            Self::List(items) => items.iter().map(|item| item.value.json()).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(key, item)| (key.value.clone(), item.value.json())).collect()
            }
        }
    }
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyYaml)
    }
}

struct AnyYaml;

macro_rules! scalars {
    ($($visit:ident: $type:ty),+) => {
        $(fn $visit<E>(self, value: $type) -> Result<Yaml, E> {
            Ok(Yaml::Scalar(value.into()))
        })+
    };
}

impl<'de> Visitor<'de> for AnyYaml {
    type Value = Yaml;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Yaml::Map)
    }
}
