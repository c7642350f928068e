//! Values that the engine never sees: credentials and the environment.
//!
//! A template leaves a marker for each, which the daemon swaps just before the effect. Every other value loses the
//! marker's first character on its way in, so no text can ask for a secret.

use std::{borrow::Cow, fmt, sync::Arc};

use minijinja::value::{Object, ObjectRepr};
use serde_json::Value;

/// Unicode keeps these two for a program's own use.
const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';

pub(crate) const ROOTS: [&str; 2] = ["credentials", "env"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deferred<'a> {
    Credential(&'a str),
    Env(&'a str),
}

impl<'a> Deferred<'a> {
    /// Reads `credentials.NAME` or `env['NAME']`.
    fn parse(text: &'a str) -> Option<Self> {
        let (root, rest) = text.split_at(text.find(['.', '['])?);
        let quoted = |quote| {
            rest.strip_prefix('[')?.strip_suffix(']')?.strip_prefix(quote)?.strip_suffix(quote)
        };
        let name = rest.strip_prefix('.').or_else(|| quoted('\'')).or_else(|| quoted('"'))?;
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        match root {
            "credentials" if is_name => Some(Self::Credential(name)),
            "env" if is_name => Some(Self::Env(name)),
            _ => None,
        }
    }
}

/// The references that stand alone between `{{` and `}}`, and the template without them.
pub(crate) fn references(source: &str) -> (Vec<Deferred<'_>>, String) {
    let mut parts = source.split("{{");
    let (mut found, mut rest) = (Vec::new(), String::from(parts.next().unwrap_or_default()));
    for part in parts {
        let bare = part.split_once("}}").and_then(|(inner, after)| {
            let inner = inner.trim();
            // To a template, the dash in `env.A-B` is a minus.
            let is_plain =
                inner.ends_with(']') || (!inner.contains('-') && inner.matches('.').count() == 1);
            Some((Deferred::parse(inner).filter(|_| is_plain)?, after))
        });
        found.extend(bare.map(|(reference, _)| reference));
        rest.extend(bare.map_or(["{{", part], |(_, after)| [" ", after]));
    }
    (found, rest)
}

/// `credentials` or `env` in a template, or with a name one of their values.
#[derive(Debug)]
pub(crate) struct Marker(pub(crate) String);

impl Object for Marker {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &minijinja::Value) -> Option<minijinja::Value> {
        Some(minijinja::Value::from_object(Self(format!("{}.{}", self.0, key.as_str()?))))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{OPEN}{}{CLOSE}", self.0)
    }
}

pub(crate) fn disarm(text: String) -> String {
    if is_marked(&text) { text.replace(OPEN, "\u{fffd}") } else { text }
}

pub(crate) fn is_marked(text: &str) -> bool {
    text.contains(OPEN)
}

pub(crate) fn has_marker(value: &Value) -> bool {
    match value {
        Value::String(text) => is_marked(text),
        Value::Array(items) => items.iter().any(has_marker),
        Value::Object(fields) => fields.values().any(has_marker),
        _ => false,
    }
}

pub(crate) fn disarm_all(value: Value) -> Value {
    let Ok(value) = map_texts(value, &mut |text| Ok::<_, std::convert::Infallible>(disarm(text)));
    value
}

pub(crate) fn map_texts<E>(
    value: Value,
    change: &mut impl FnMut(String) -> Result<String, E>,
) -> Result<Value, E> {
    match value {
        Value::String(text) => change(text).map(Value::from),
        Value::Array(items) => items.into_iter().map(|it| map_texts(it, change)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, it)| Ok((key, map_texts(it, change)?))).collect()
        }
        other => Ok(other),
    }
}

/// What a value holds is not read for markers.
pub(crate) fn fill<E>(
    text: &str,
    value: &mut impl FnMut(Deferred<'_>) -> Result<String, E>,
) -> Result<String, E> {
    let mut parts = text.split(OPEN);
    let mut filled = String::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.split_once(CLOSE).and_then(|(name, after)| Some((Deferred::parse(name)?, after)))
        {
            Some((reference, after)) => filled.extend([&*value(reference)?, after]),
            None => filled += part,
        }
    }
    Ok(filled)
}

/// For people: each marker as `{credentials.NAME}`.
pub(crate) fn shown(text: &str) -> Cow<'_, str> {
    if is_marked(text) { text.replace(OPEN, "{").replace(CLOSE, "}").into() } else { text.into() }
}
