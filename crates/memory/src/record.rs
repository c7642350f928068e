//! One key's text as it is stored, and the checks that everything passes on its way in.

use std::{borrow::Cow, collections::HashSet};

use flowsmith_protocol::{LearningOrigin, Timestamp};
use flowsmith_text::secrets;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Cite, Error, Result, cite::is_inside};

pub const DEFAULT_NAMESPACE: &str = "default";
pub const MAX_KEY_CHARS: usize = 1024;
pub const MAX_VALUE_BYTES: usize = 1 << 20;
pub const MAX_CITES: usize = 200;
const MAX_NAME_CHARS: usize = 256;
const MAX_TAGS: usize = 100;
/// The last millisecond of the year 9999. SQLite and JavaScript both hold it exactly.
pub const LAST_TIME: Timestamp = 253_402_300_799_999;

/// A key may have several: one for everyone, and one for each stint. The newest that is seen wins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Means nothing outside this memory. An empty one is filled in.
    pub id: String,
    pub namespace: String,
    pub key: String,
    pub value: String,
    pub tags: Vec<String>,
    pub origin: LearningOrigin,
    pub cites: Vec<Cite>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub uses: u64,
    pub metadata: Option<Value>,
    /// It says only that the key was deleted at `updated_at`.
    pub deleted: bool,
    /// The [`Stint`](crate::Stint) that it was written in.
    pub stint: Option<i64>,
}

impl Record {
    /// Checks the limits, tidies names, and takes secrets out of every field. Gives how many it took out.
    pub fn clean(&mut self) -> Result<usize> {
        if self.deleted {
            *self = self.tombstone();
        }
        self.check_value()?;
        let mut count = self.metadata.as_mut().map_or(0, redact_json);
        let origin = [&mut self.origin.author, &mut self.origin.agent].into_iter().flatten();
        let paths = self.cites.iter_mut().map(|cite| &mut cite.path);
        count += origin.chain(paths).chain([&mut self.value]).map(redact).sum::<usize>();
        let names = [&self.namespace, &self.key].into_iter().chain(&self.tags);
        count += names.map(|name| secrets::redact_name(name).1).sum::<usize>();
        // A mark can be longer than its secret.
        self.check_value()?;

        (self.namespace, self.key) = (namespace_of(&self.namespace), name_of(&self.key));
        if self.key.is_empty() {
            return Err(Error::invalid("the key is empty", "Give the learning a short name."));
        }
        check_name("key", &self.key, MAX_KEY_CHARS)?;
        check_name("namespace", &self.namespace, MAX_NAME_CHARS)?;
        let mut seen = HashSet::new();
        self.tags = self.tags.iter().map(|tag| name_of(tag)).collect();
        self.tags.retain(|tag| !tag.is_empty() && seen.insert(tag.to_lowercase()));
        self.tags.iter().try_for_each(|tag| check_name("tag", tag, MAX_NAME_CHARS))?;
        let mut seen = HashSet::new();
        self.cites.retain(|cite| is_inside(&cite.path) && seen.insert(cite.path.clone()));
        for (what, count, most) in
            [("tags", self.tags.len(), MAX_TAGS), ("cited files", self.cites.len(), MAX_CITES)]
        {
            if count > most {
                let problem = format!("there are {count} {what}, and the most is {most}");
                return Err(Error::invalid(problem, "Keep those that matter."));
            }
        }
        let times = [&mut self.created_at, &mut self.updated_at, &mut self.uses];
        times.into_iter().chain(&mut self.expires_at).for_each(|it| *it = LAST_TIME.min(*it));
        Ok(count)
    }

    fn check_value(&self) -> Result<()> {
        if self.value.trim().is_empty() && !self.deleted {
            return Err(Error::invalid("the value is empty", "Give the text to remember."));
        }
        let metadata = self.metadata.as_ref().map_or(0, |it| it.to_string().len());
        for (what, bytes) in [("value", self.value.len()), ("metadata", metadata)] {
            if bytes > MAX_VALUE_BYTES {
                let problem = format!("the {what} has {bytes} bytes, and the most is 1 MiB");
                return Err(Error::invalid(problem, "Keep the text in a file, and cite that."));
            }
        }
        Ok(())
    }

    pub(crate) fn tombstone(&self) -> Self {
        Self {
            id: self.id.clone(),
            namespace: self.namespace.clone(),
            key: self.key.clone(),
            origin: self.origin.clone(),
            created_at: self.created_at,
            updated_at: self.updated_at,
            stint: self.stint,
            deleted: true,
            ..Self::default()
        }
    }
}

/// A key or a tag as it is stored, so that it is found by what was given.
pub(crate) fn name_of(given: &str) -> String {
    let given = given.trim_start_matches('\u{feff}').trim();
    let name = secrets::redact_name(given).0;
    if secrets::mask(given) == given {
        return name.into();
    }
    // Names that differ in a token stay apart. A token is too long to be guessed from a digest.
    let digest = Sha256::digest(given);
    format!("{name} {:02x}{:02x}{:02x}", digest[0], digest[1], digest[2])
}

pub(crate) fn namespace_of(given: &str) -> String {
    Some(name_of(given)).filter(|name| !name.is_empty()).unwrap_or(DEFAULT_NAMESPACE.into())
}

fn check_name(what: &str, name: &str, most: usize) -> Result<()> {
    let length = name.chars().count();
    let problem = if length > most {
        format!("the {what} has {length} characters, and the most is {most}")
    } else if name.contains(char::is_control) {
        format!("the {what} {name:?} has a line end or another control character")
    } else {
        return Ok(());
    };
    Err(Error::invalid(problem, "Use a short name on one line, and put the rest in the value."))
}

fn redact(text: &mut String) -> usize {
    let (Cow::Owned(hidden), count) = secrets::redact(text) else { return 0 };
    *text = hidden;
    count
}

fn redact_json(value: &mut Value) -> usize {
    match value {
        Value::String(text) => redact(text),
        Value::Array(items) => items.iter_mut().map(redact_json).sum(),
        Value::Object(fields) => {
            let mut count = 0;
            for (mut name, mut value) in std::mem::take(fields) {
                if value.as_str().is_some_and(|text| secrets::is_secret_field(&name, text)) {
                    (value, count) = (secrets::MARK.into(), count + 1);
                }
                count += redact(&mut name) + redact_json(&mut value);
                fields.insert(name, value);
            }
            count
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}
