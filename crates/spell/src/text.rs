//! Turns a spell's text into a template or an expression that gives the same, whatever braces the text holds.

use std::sync::LazyLock;

use flowsmith_engine::{Node, Yaml};
use regex::Regex;
use serde_json::Value;
use serde_saphyr::{Location, Spanned};

use crate::{
    Lowering,
    scope::dictionary,
    tree::{Map, node},
};

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{[A-Za-z_][A-Za-z0-9_.-]*\}").expect("it is a pattern"));

#[derive(Clone)]
pub(crate) enum Piece {
    Text(String),
    /// `is_snake`: MoFlo's keys are in snake_case inside it.
    Value {
        expression: String,
        is_snake: bool,
    },
    Env(String),
    Credential(String),
}

/// Where a template goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Command,
    /// Under the `with` of an action that may be given a credential.
    With,
    /// Where the value would be stored or shown.
    Open,
}

impl Piece {
    pub(crate) fn value(expression: String) -> Self {
        Self::Value { expression, is_snake: false }
    }

    /// Text that stands in for a reference is a value, and never a part of a script.
    pub(crate) fn into_data(self) -> Self {
        if let Self::Text(text) = self { Self::value(quoted(&text)) } else { self }
    }

    /// Whether the engine sees its value.
    pub(crate) fn is_known(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Value { .. })
    }

    pub(crate) fn size(&self) -> usize {
        let (Self::Text(text)
        | Self::Env(text)
        | Self::Credential(text)
        | Self::Value { expression: text, .. }) = self;
        text.len()
    }
}

/// The text as an expression.
pub(crate) fn quoted(text: &str) -> String {
    let mut quoted = String::from("'");
    for c in text.chars() {
        match c {
            '\'' | '\\' => quoted.extend(['\\', c]),
            _ if c.is_control() || "{}".contains(c) => {
                quoted += &format!("\\u{:04x}", u32::from(c))
            }
            _ => quoted.push(c),
        }
    }
    quoted + "'"
}

pub(crate) fn attribute(value: &str, key: &str) -> String {
    let is_name = key.starts_with(|c: char| !c.is_ascii_digit())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name { format!("{value}.{key}") } else { format!("{value}[{}]", quoted(key)) }
}

/// A template that gives the text, also beside a `{{ … }}`.
pub(crate) fn verbatim(text: &str, place: Place) -> String {
    let is_markup = ["{{", "{%"].iter().any(|mark| text.contains(mark))
        || (text.contains("{#") && place != Place::Command)
        || text.ends_with('{');
    if is_markup { raw(text) } else { text.into() }
}

fn raw(text: &str) -> String {
    // The one word would end the block, and the engine looks for the other in a template's source.
    let text = text
        .replace("endraw", "end{% endraw %}{% raw %}raw")
        .replace("credentials", "cred{% endraw %}{% raw %}entials");
    format!("{{% raw %}}{text}{{% endraw %}}")
}

/// Where `{name}` stands in the text.
pub(crate) fn references(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    REFERENCE.find_iter(text).filter(|found| !text[..found.start()].ends_with('$'))
}

impl Lowering<'_> {
    pub(crate) fn split(&mut self, text: &str, at: Location) -> Vec<Piece> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for found in references(text) {
            if let Some(value) = self.resolve(&text[found.start() + 1..found.end() - 1], at) {
                pieces.extend(
                    (done < found.start()).then(|| Piece::Text(text[done..found.start()].into())),
                );
                pieces.extend(value);
                done = found.end();
            }
        }
        pieces.extend((done < text.len()).then(|| Piece::Text(text[done..].into())));
        pieces
    }

    /// A text that is no command. If it is all one name in braces, that was meant as a variable.
    pub(crate) fn split_value(&mut self, text: &str, at: Location) -> Vec<Piece> {
        let pieces = self.split(text, at);
        if let [Piece::Text(text)] = &pieces[..]
            && references(text).any(|found| found.len() == text.len())
        {
            self.read
                .note(at, format!("{text} names no argument, earlier step or variable of a loop"));
        }
        pieces
    }

    /// A value of any type. YAML reads `{name}` without quotes as a map.
    pub(crate) fn pieces(&mut self, node: &Node) -> Vec<Piece> {
        match (&node.value, unquoted_reference(node)) {
            (_, Some(text)) => self.split_value(&text, node.referenced),
            (Yaml::Scalar(Value::String(text)), _) => self.split_value(text, node.referenced),
            (Yaml::Scalar(Value::Null), _) => vec![Piece::value("none".into())],
            (Yaml::Scalar(value), _) => vec![Piece::value(value.to_string())],
            (Yaml::List(items), _) => {
                let items: Vec<_> = items.iter().map(|item| self.expression(item)).collect();
                vec![Piece::value(format!("[{}]", items.join(", ")))]
            }
            (Yaml::Map(entries), _) => {
                let entries =
                    entries.iter().map(|(key, it)| (key.value.clone(), self.expression(it)));
                vec![Piece::value(dictionary(entries.collect()))]
            }
        }
    }

    /// A value that is text, or a number as it was typed.
    pub(crate) fn words(&mut self, node: &Node) -> Vec<Piece> {
        let text = unquoted_reference(node).or_else(|| self.read.text(node));
        self.split_value(&text.unwrap_or_default(), node.referenced)
    }

    pub(crate) fn expression(&mut self, node: &Node) -> String {
        let pieces = self.pieces(node);
        self.joined(pieces, node.referenced)
    }

    /// The pieces as one expression. One alone keeps its type.
    pub(crate) fn joined(&mut self, pieces: Vec<Piece>, at: Location) -> String {
        let mut parts: Vec<_> =
            pieces.into_iter().map(|it| self.part(it, Place::Open, at)).collect();
        match parts.len() {
            0 => "''".into(),
            1 => parts.remove(0),
            _ => format!("({})", parts.join(" ~ ")),
        }
    }

    fn part(&mut self, piece: Piece, place: Place, at: Location) -> String {
        match (piece, place) {
            (Piece::Text(text), _) => quoted(&text),
            (Piece::Value { expression, .. }, _) => expression,
            (Piece::Env(name), Place::Command | Place::With) => attribute("env", &name),
            (Piece::Credential(name), Place::Command | Place::With) => {
                attribute("credentials", &name)
            }
            // Only a command or an action is given the environment.
            (Piece::Env(name), Place::Open) => {
                let (helper, step) = self.scope.helper("env", at);
                let with =
                    Map::new(at).with("value", format!("{{{{ {} }}}}", attribute("env", &name)));
                self.scope.before.push(helper.action("value.set", with));
                format!("{step}.value")
            }
            (Piece::Credential(name), Place::Open) => {
                let message = format!(
                    "the credential {name} would be stored or shown here; it can go in a command, a condition, or a step that reaches a service"
                );
                self.read.note(at, message);
                "''".into()
            }
        }
    }

    /// The innermost loop's variables have short names.
    pub(crate) fn shortened(&self, expression: String) -> String {
        let Some(inner) = self.scope.loops.last() else { return expression };
        let short = expression.strip_prefix(&format!("{}.", attribute("steps", &inner.id)));
        short.map_or(expression.clone(), str::to_owned)
    }

    pub(crate) fn template(&mut self, pieces: Vec<Piece>, place: Place, at: Location) -> Node {
        let (mut template, last) = (String::new(), pieces.len().saturating_sub(1));
        for (index, piece) in pieces.into_iter().enumerate() {
            template += &match piece {
                // From `{{` to `}}`, the whole would read as one expression.
                Piece::Text(text)
                    if index == last
                        && template.trim_start().starts_with("{{")
                        && text.trim_end().ends_with('}') =>
                {
                    raw(&text)
                }
                Piece::Text(text) => verbatim(&text, place),
                other => {
                    let part = self.part(other, place, at);
                    format!("{{{{ {} }}}}", self.shortened(part))
                }
            };
        }
        node(Yaml::Scalar(template.into()), at)
    }

    pub(crate) fn text(&mut self, text: &Node, place: Place) -> Node {
        let pieces = self.words(text);
        self.template(pieces, place, text.referenced)
    }

    /// The value with each text in it as a template.
    pub(crate) fn data(&mut self, value: &Node, place: Place) -> Node {
        let lowered = match &value.value {
            _ if unquoted_reference(value).is_some() => return self.text(value, place),
            Yaml::Scalar(Value::String(_)) => return self.text(value, place),
            Yaml::Scalar(other) => Yaml::Scalar(other.clone()),
            Yaml::List(items) => Yaml::List(items.iter().map(|it| self.data(it, place)).collect()),
            Yaml::Map(entries) => Yaml::Map(
                entries.iter().map(|(key, it)| (key.clone(), self.data(it, place))).collect(),
            ),
        };
        node(lowered, value.referenced)
    }

    /// As `data`, but a number that reading would change, such as `1.10`, stays as it was typed.
    pub(crate) fn setting(&mut self, value: &Node, place: Place) -> Node {
        match &value.value {
            Yaml::Scalar(Value::Number(number))
                if self.read.text(value) != Some(number.to_string()) =>
            {
                self.text(value, place)
            }
            _ => self.data(value, place),
        }
    }
}

fn unquoted_reference(node: &Node) -> Option<String> {
    let Yaml::Map(entries) = &node.value else { return None };
    let [(key, Spanned { value: Yaml::Scalar(Value::Null), .. })] = &entries[..] else {
        return None;
    };
    // `{args.x}` has a dot; `{ "cursor": null }` is a map.
    key.value
        .contains('.')
        .then(|| format!("{{{}}}", key.value))
        .filter(|text| references(text).any(|found| found.len() == text.len()))
}
