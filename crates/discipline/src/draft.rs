//! Reads the JSON that a model wrote, forgiving its form, and builds the schemas that ask for it.

use serde_json::{Map, Value, json};

/// An object whose fields may be absent, null, or named in another letter case.
#[derive(Clone, Copy)]
pub(crate) struct Draft<'a>(pub &'a Value);

impl<'a> Draft<'a> {
    pub fn get(self, name: &str) -> Self {
        let letters = |key: &str| key.replace(['_', '-', ' '], "").to_lowercase();
        let loose = || {
            let name = letters(name);
            self.0.as_object()?.iter().find(|(key, _)| letters(key) == name).map(|it| it.1)
        };
        Self(self.0.get(name).or_else(loose).unwrap_or(&Value::Null))
    }

    pub fn own_text(self) -> String {
        match self.0 {
            Value::String(text) => text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n"),
            Value::Number(_) | Value::Bool(true) => self.0.to_string(),
            Value::Array(_) => self.texts().join("\n"),
            Value::Null | Value::Bool(false) | Value::Object(_) => String::new(),
        }
    }

    pub fn text(self, name: &str) -> String {
        self.get(name).own_text()
    }

    /// `None` also for the words that models put in a field that they have no use for.
    pub fn optional(self, name: &str) -> Option<String> {
        Some(self.text(name)).filter(|text| !is_nothing(text))
    }

    pub fn flag(self, name: &str) -> bool {
        matches!(self.text(name).to_lowercase().as_str(), "true" | "yes" | "1")
    }

    /// One value counts as a list of one.
    pub fn items(self, name: &str) -> Vec<Self> {
        match self.get(name).0 {
            Value::Array(items) => items.iter().filter(|it| !it.is_null()).map(Self).collect(),
            Value::Null => Vec::new(),
            one => vec![Self(one)],
        }
    }

    pub fn list(self, name: &str) -> Vec<String> {
        let texts = self.items(name).into_iter().map(Self::own_text);
        texts.filter(|text| !is_nothing(text)).collect()
    }

    fn texts(self) -> Vec<String> {
        self.0.as_array().into_iter().flatten().map(|it| Self(it).own_text()).collect()
    }

    /// The field `text`, or the item itself where it is written as a string.
    pub fn wording(self) -> String {
        if self.0.is_string() { self.own_text() } else { self.text("text") }
    }

    /// Refuses what is no object, or too large to be read.
    pub fn open(value: &'a Value, noun: &str, max_kb: usize) -> Result<Self, crate::Faults> {
        if !value.is_object() {
            return Err(vec![format!("Write the {noun} as one JSON object.")]);
        }
        if value.to_string().len() > max_kb * 1000 {
            return Err(vec![format!("The {noun} is over {max_kb} KB. Shorten it.")]);
        }
        Ok(Self(value))
    }
}

fn is_nothing(text: &str) -> bool {
    let word = text.trim_end_matches(['.', '。']).to_lowercase();
    matches!(word.as_str(), "" | "-" | "none" | "null" | "n/a" | "no" | "false" | "无" | "没有")
}

/// The same for `FR-001`, `fr1` and `FR 01`.
pub(crate) fn id_key(id: &str) -> String {
    let (name, number) = id.split_at(id.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    name.replace(['-', '_', ' '], "").to_lowercase() + number.trim_start_matches('0')
}

/// The project as the run spells it, which only a run of several needs.
pub(crate) fn project(named: Option<String>, projects: &[&str]) -> Result<Option<String>, String> {
    let all = projects.join(", ");
    match named.filter(|name| name != ".") {
        None if projects.len() > 1 => Err(format!("set `project` to one of: {all}.")),
        None => Ok(None),
        Some(name) => {
            let exact = projects.iter().find(|it| **it == name);
            let loose = projects.iter().find(|it| it.to_lowercase() == name.to_lowercase());
            match exact.or(loose) {
                Some(known) => Ok((projects.len() > 1).then(|| (*known).to_owned())),
                None => Err(format!("there is no project `{name}`. Use one of: {all}.")),
            }
        }
    }
}

/// A field that is not required may also be null.
pub(crate) fn object<const N: usize>(required: &[&str], fields: [(&str, Value); N]) -> Value {
    let mut properties = Map::new();
    for (name, mut field) in fields {
        if !required.contains(&name) {
            let mut types =
                field["type"].as_array().cloned().unwrap_or(vec![field["type"].clone()]);
            types.push("null".into());
            field["type"] = types.into();
        }
        properties.insert(name.into(), field);
    }
    json!({"type": "object", "required": required, "properties": properties})
}

pub(crate) fn typed(kind: impl Into<Value>, description: &str) -> Value {
    json!({"type": kind.into(), "description": description})
}

pub(crate) fn string(description: &str) -> Value {
    typed("string", description)
}

pub(crate) fn array(items: Value, description: &str) -> Value {
    json!({"type": "array", "items": items, "description": description})
}

pub(crate) fn strings(description: &str) -> Value {
    array(json!({"type": "string"}), description)
}
