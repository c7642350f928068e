//! Reads MoFlo's databases and its `learnings.jsonl`. Their vectors come from another pooling than
//! ours, and are never read.

use std::{collections::BTreeMap, path::Path};

use flowsmith_protocol::{LearningSource, Timestamp};
use rusqlite::types::ValueRef;
use serde_json::{Map, Value};

use super::{
    Error, MofloSettings, Result,
    files::Copy,
    foreign::{Batch, Entry},
    lines::{numbered, object},
    shown,
    version::{Content, Credit},
};

pub(super) const TABLE: &str = "memory_entries";
const COLUMNS: [&str; 10] = [
    "namespace",
    "key",
    "content",
    "tags",
    "metadata",
    "owner_id",
    "created_at",
    "updated_at",
    "expires_at",
    "status",
];
const INDEX_NAMESPACES: [&str; 4] = ["guidance", "code-map", "tests", "reference"];

type Fields = Map<String, Value>;

struct Reader<'a> {
    settings: &'a MofloSettings,
    batch: &'a mut Batch,
    left_out: BTreeMap<String, u64>,
}

pub(super) fn read_database(
    path: &Path,
    copy: &Copy,
    settings: &MofloSettings,
    batch: &mut Batch,
) -> Result<()> {
    let mut reader = Reader { settings, batch, left_out: BTreeMap::new() };
    // Older releases lack some columns.
    let mut all =
        copy.db.prepare(&format!("SELECT * FROM {TABLE}")).map_err(Error::damaged(path))?;
    let columns: Vec<_> =
        COLUMNS.iter().filter_map(|&name| Some((name, all.column_index(name).ok()?))).collect();
    let (mut rows, mut number) = (all.query([])?, 0);
    while let Some(row) = rows.next().map_err(Error::damaged(path))? {
        number += 1;
        let fields = columns.iter().map(|&(name, at)| {
            let value = match row.get_ref_unwrap(at) {
                ValueRef::Null => Value::Null,
                ValueRef::Integer(number) => number.into(),
                ValueRef::Real(number) => number.into(),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => str::from_utf8(bytes)
                    .map_err(|_| format!("its `{name}` is not UTF-8 text"))?
                    .into(),
            };
            Ok((name.to_owned(), value))
        });
        reader.take(format!("{}, row {number}", path.display()), fields.collect());
    }
    reader.finish(path);
    Ok(())
}

pub(super) fn read_lines(path: &Path, bytes: &[u8], settings: &MofloSettings, batch: &mut Batch) {
    let mut reader = Reader { settings, batch, left_out: BTreeMap::new() };
    for (number, line) in numbered(bytes) {
        reader.take(format!("{}:{number}", path.display()), object(line));
    }
    reader.finish(path);
}

/// Whether any line has the shape of MoFlo's.
pub(super) fn has_lines(bytes: &[u8]) -> bool {
    let mut lines = numbered(bytes).filter_map(|(_, line)| object(line).ok());
    lines.any(|fields| fields.contains_key("key") && fields.contains_key("content"))
}

impl Reader<'_> {
    fn take(&mut self, place: String, fields: Result<Fields, String>) {
        let fields = match fields {
            Ok(fields) => fields,
            Err(why) => return self.batch.skip(&place, &why),
        };
        let text = |name| fields.get(name).and_then(Value::as_str).filter(|text| !text.is_empty());
        let Some(key) = text("key") else { return self.batch.skip(&place, "it has no `key`") };
        let namespace = text("namespace").or(self.settings.namespace.as_deref());
        if let Some(namespace) = namespace.filter(|namespace| self.is_index(namespace, key)) {
            let why =
                format!("in `{}`, which the index rebuilds from your files", shown(namespace));
            return *self.left_out.entry(why).or_default() += 1;
        }
        if let Some(status) = text("status").filter(|it| !it.eq_ignore_ascii_case("active")) {
            return *self.left_out.entry(shown(status)).or_default() += 1;
        }
        let value = match fields.get("content") {
            None | Some(Value::Null) => return self.batch.skip(&place, "it has no `content`"),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        let tags = match nested(&fields, "tags") {
            Value::Array(tags) => tags.iter().filter_map(Value::as_str).map(Into::into).collect(),
            Value::String(tags) => tags.split(',').map(Into::into).collect(),
            _ => Vec::new(),
        };
        let mut metadata = nested(&fields, "metadata").as_object().cloned().unwrap_or_default();
        // It names a machine.
        let provenance = metadata.remove("provenance").unwrap_or(nested(&fields, "provenance"));
        metadata.remove("sharedFrom");
        let time = |name| {
            let time = nested(&fields, name).as_f64();
            time.filter(|&time| time > 0.0).map(|time| time as Timestamp)
        };
        let entry = Entry {
            namespace: namespace.map(Into::into),
            key: key.into(),
            content: Content {
                value,
                tags,
                cites: Vec::new(),
                expires_at: time("expires_at"),
                metadata: (!metadata.is_empty()).then(|| metadata.into()),
            },
            credit: Credit {
                author: provenance["author"].as_str().or(text("owner_id")).map(Into::into),
                agent: None,
                created_at: time("created_at"),
                updated_at: time("updated_at").or(time("created_at")),
            },
            source: LearningSource::Moflo,
        };
        self.batch.push(&place, entry);
    }

    fn is_index(&self, namespace: &str, key: &str) -> bool {
        INDEX_NAMESPACES.contains(&namespace)
            || self.settings.index_namespaces.iter().any(|name| name == namespace)
            // Agents store lessons of their own beside the mined ones.
            || namespace == "patterns" && (key.starts_with("pattern:") || key.starts_with("pattern-"))
    }

    fn finish(self, path: &Path) {
        for (why, count) in self.left_out {
            self.batch.report.skipped += count;
            self.batch.report.notes.push(format!("{}: left out {count} {why}.", path.display()));
        }
    }
}

/// A field that a database holds as JSON text.
fn nested(fields: &Fields, name: &str) -> Value {
    let value = fields.get(name).cloned().unwrap_or_default();
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value)
}
