//! The text of a team or sync file: a header, and a line of JSON for each version of a learning.
//! Lines may come in any order and any number of times, so whatever git makes of two copies is valid.

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_protocol::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    rows::clean,
    version::{Content, Credit, History, Name, Version},
};
use crate::Cite;

pub(super) const VERSION: u64 = 1;
const KIND: &str = "learnings";
pub(super) const BOM: &[u8] = "\u{feff}".as_bytes();
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Line {
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    key: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
    #[serde(alias = "content", skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cites: Vec<Cited>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rev: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    after: BTreeSet<String>,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a cite is a path, or an object with `path` and `hash`")]
enum Cited {
    Path(String),
    Pinned(Cite),
}

pub(super) struct Unreadable {
    pub number: usize,
    pub why: String,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Lines {
    /// The highest that a header names.
    pub format: Option<u64>,
    pub histories: BTreeMap<Name, History>,
    pub unreadable: Vec<Unreadable>,
    /// It has conflict markers, or lines that are repeated, replaced or written by hand.
    pub is_untidy: bool,
    has_crlf: bool,
}

impl Lines {
    pub fn parse(bytes: &[u8]) -> Self {
        let first = bytes.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let mut file = Self { has_crlf: first.ends_with(b"\r\n"), ..Self::default() };
        let (mut versions, mut struck) = (0, Vec::new());
        for (number, line) in numbered(bytes) {
            if CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker.as_bytes())) {
                file.is_untidy = true;
                continue;
            }
            match object(line).and_then(entry) {
                Ok(Entry::Header(format)) => {
                    file.is_untidy |= file.format.is_some();
                    file.format = file.format.max(Some(format));
                }
                Ok(Entry::Version(name, version)) => {
                    versions += 1;
                    file.is_untidy |= version.is_by_hand;
                    if version.content.is_none() && version.after.is_empty() {
                        struck.push(name.clone());
                    }
                    file.histories.entry(name).or_default().add(*version);
                }
                Err(why) => file.unreadable.push(Unreadable { number, why, bytes: line.into() }),
            }
        }
        // A deletion that names no version means those beside it.
        for name in struck {
            file.histories.entry(name).or_default().retire(|_| true);
        }
        file.is_untidy |= versions != file.histories.values().flat_map(History::heads).count();
        file
    }

    pub fn write(&self) -> serde_json::Result<Vec<u8>> {
        let end: &[u8] = if self.has_crlf { b"\r\n" } else { b"\n" };
        let mut bytes = format!(r#"{{"flowsmith":"{KIND}","version":{VERSION}}}"#).into_bytes();
        bytes.extend(end);
        for (name, history) in &self.histories {
            for version in history.heads() {
                serde_json::to_writer(&mut bytes, &Line::of(name, version))?;
                bytes.extend(end);
            }
        }
        for line in &self.unreadable {
            bytes.extend(line.bytes.iter().chain(end));
        }
        Ok(bytes)
    }
}

/// The lines that are not blank. Each may have a byte-order mark, since a merge can move the first.
pub(super) fn numbered(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = bytes.split(|&byte| byte == b'\n');
    let lines = lines.map(|line| line.strip_prefix(BOM).unwrap_or(line));
    let lines = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    (1..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty())
}

/// With the names of its fields in lower case. The reason for a failure quotes nothing of the line.
pub(super) fn object(line: &[u8]) -> Result<Map<String, Value>, String> {
    let text = str::from_utf8(line).map_err(|_| "it is not UTF-8 text")?;
    match serde_json::from_str(text) {
        Ok(Value::Object(fields)) => {
            Ok(fields.into_iter().map(|(name, value)| (name.to_lowercase(), value)).collect())
        }
        Ok(_) => Err("it is not a JSON object".into()),
        Err(error) => Err(format!("it is not valid JSON at column {}", error.column())),
    }
}

pub(super) enum Entry {
    Header(u64),
    Version(Name, Box<Version>),
}

pub(super) fn entry(mut fields: Map<String, Value>) -> Result<Entry, String> {
    if fields.get("flowsmith").is_some_and(|kind| kind == KIND) {
        let format = fields.get("version").and_then(Value::as_u64);
        return format.map(Entry::Header).ok_or("its `version` is not a whole number".into());
    }
    fields.retain(|_, value| !value.is_null());
    let mut line: Line = serde_json::from_value(fields.into()).map_err(|error| {
        format!("a field has the wrong type: {}", super::shown(&error.to_string()))
    })?;
    let content = match line.value {
        _ if line.deleted => None,
        None => return Err("it has no `value`".into()),
        Some(value) => {
            let Line { tags, cites, expires_at, metadata, .. } = line;
            let cite = |cited| match cited {
                Cited::Path(path) => Cite { path, hash: None },
                Cited::Pinned(cite) => cite,
            };
            let cites = cites.into_iter().map(cite).collect();
            Some(Content { value, tags, cites, expires_at, metadata })
        }
    };
    let Line { author, agent, created_at, updated_at, .. } = line;
    let credit = Credit { author, agent, created_at, updated_at };
    let (name, content, credit) = clean(line.namespace, line.key, content, credit)?;
    let mut version = Version::new(content, line.after.clone(), credit);
    if line.rev.as_ref() != Some(&version.rev) {
        line.after.extend(line.rev);
        version = Version::new(version.content, line.after, version.credit);
        version.is_by_hand = true;
    }
    version.extra = line.extra;
    Ok(Entry::Version(name, Box::new(version)))
}

impl Line {
    pub fn of((namespace, key): &Name, version: &Version) -> Self {
        let Version { rev, after, content, credit, extra, .. } = version.clone();
        let Credit { author, agent, created_at, updated_at } = credit;
        let deleted = content.is_none();
        let Content { value, tags, cites, expires_at, metadata } = content.unwrap_or_default();
        Self {
            namespace: Some(namespace.clone()),
            key: key.clone(),
            deleted,
            value: (!deleted).then_some(value),
            tags,
            cites: cites.into_iter().map(Cited::Pinned).collect(),
            expires_at,
            metadata,
            author,
            agent,
            created_at,
            updated_at,
            rev: Some(rev),
            after,
            extra,
        }
    }
}
