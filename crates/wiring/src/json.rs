//! Edits JSON in place, so that its layout, order and comments stay.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::Value;

use crate::Edited;

/// Comments and trailing commas, which some agents take, and nothing looser.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(crate) struct Document {
    root: CstRootNode,
    pub(crate) top: CstObject,
}

impl Document {
    pub(crate) fn parse(text: &str) -> Edited<Self> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let root = CstRootNode::parse(text, &OPTIONS)
            .map_err(|error| format!("it is not valid JSON: {error}"))?;
        let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
        Ok(Self { root, top })
    }

    pub(crate) fn text(&self) -> String {
        self.root.to_string()
    }

    /// The text once our parts are out, or none if nothing else is in it. opencode adds `$schema` by itself.
    pub(crate) fn rest(&self) -> String {
        let text = self.text();
        let has_comments = serde_json::from_str::<Value>(&text).is_err();
        let is_idle = |it: &CstObjectProp| it.decoded_name().as_deref() == Some("$schema");
        if !has_comments && self.top.properties().iter().all(is_idle) {
            String::new()
        } else {
            text
        }
    }
}

/// What a file says, or null if it does not parse.
pub(crate) fn value(text: &str) -> Value {
    Document::parse(text).ok().and_then(|it| it.top.to_serde_value()).unwrap_or_default()
}

pub(crate) fn value_of(node: &CstNode) -> Value {
    node.to_serde_value().unwrap_or_default()
}

/// Agents differ on which of two counts, so a key that is there twice is refused.
pub(crate) fn property(object: &CstObject, key: &str) -> Edited<Option<CstObjectProp>> {
    let all = object.properties().into_iter();
    let mut named = all.filter(|it| it.decoded_name().as_deref() == Some(key));
    match (named.next(), named.next()) {
        (_, Some(_)) => Err(format!("it has the key \"{key}\" twice")),
        (first, None) => Ok(first),
    }
}

/// The object at `key`, which is made if it is missing.
pub(crate) fn object(parent: &CstObject, key: &str) -> Edited<CstObject> {
    property(parent, key)?;
    parent.object_value_or_create(key).ok_or_else(|| format!("its \"{key}\" is not an object"))
}

/// The list at `key`, which is made if it is missing.
pub(crate) fn list(parent: &CstObject, key: &str) -> Edited<CstArray> {
    property(parent, key)?;
    parent.array_value_or_create(key).ok_or_else(|| format!("its \"{key}\" is not a list"))
}

/// Whether that changed anything.
pub(crate) fn set(object: &CstObject, key: &str, value: &Value) -> Edited<bool> {
    match property(object, key)? {
        Some(old) if old.to_serde_value().as_ref() == Some(value) => return Ok(false),
        Some(old) => old.set_value(input(value)),
        None => drop(object.append(key, input(value))),
    }
    Ok(true)
}

/// Drops `key` if it holds an empty list or object that `original` did not have.
pub(crate) fn prune(object: &CstObject, key: &str, original: &Value) {
    let Some(property) = object.get(key).filter(|_| original.get(key).is_none()) else { return };
    let inside = property.value().map(|value| value.to_string()).unwrap_or_default();
    if inside.chars().all(|it| it.is_whitespace() || "[]{}".contains(it)) {
        property.remove();
    }
}

/// With keys in the order in which people write them.
pub(crate) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => (*it).into(),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => it.into(),
        Value::Array(all) => CstInputValue::Array(all.iter().map(input).collect()),
        Value::Object(all) => {
            let mut all: Vec<_> = all.iter().map(|(key, it)| (key.clone(), input(it))).collect();
            let first = ["matcher", "type", "command", "args"];
            all.sort_by_key(|(key, _)| first.iter().position(|it| it == key).unwrap_or(usize::MAX));
            CstInputValue::Object(all)
        }
    }
}
