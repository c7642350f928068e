//! Reads the values that the engine leaves untyped: a number may be text, and `null` or empty text is no value.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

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

pub(crate) fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(from)? {
        Value::Array(_) | Value::Object(_) => Err(D::Error::custom("expected text")),
        value => Ok(plain(&value).filter(|text| !text.is_empty())),
    }
}

pub(crate) fn number<'de, D: Deserializer<'de>, T: FromStr>(
    from: D,
) -> Result<Option<T>, D::Error> {
    text(from)?.map(|text| whole(&text)).transpose()
}

pub(crate) fn flag<'de, D: Deserializer<'de>>(from: D) -> Result<Option<bool>, D::Error> {
    let read = |text: String| text.trim().to_lowercase().parse();
    text(from)?.map(read).transpose().map_err(|_| D::Error::custom("expected true or false"))
}

/// A list, or one text with commas, semicolons or line breaks between its items.
pub(crate) fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let items = match Value::deserialize(from)? {
        Value::Array(items) => items,
        one => vec![one],
    };
    let mut found = Vec::new();
    for item in items {
        let item = text(item).map_err(D::Error::custom)?.unwrap_or_default();
        let mut is_quoted = false;
        let parts = item.split(|letter| {
            is_quoted ^= letter == '"';
            !is_quoted && matches!(letter, ',' | ';' | '\n' | '，' | '；')
        });
        found.extend(parts.map(str::trim).filter(|it| !it.is_empty()).map(String::from));
    }
    Ok(found)
}

pub(crate) fn numbers<'de, D: Deserializer<'de>, T: FromStr>(from: D) -> Result<Vec<T>, D::Error> {
    list(from)?.iter().map(|text| whole(text)).collect()
}

fn whole<T: FromStr, E: Error>(text: &str) -> Result<T, E> {
    let text = text.trim();
    let read = text.strip_suffix(".0").unwrap_or(text).parse();
    read.map_err(|_| E::custom(format!("{text:?} is no whole number in the allowed range")))
}
