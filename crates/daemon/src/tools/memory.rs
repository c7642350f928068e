//! The `memory_*` tools that deal in learnings alone. Results are JSON, with those of MoFlo's fields that we can fill.

use std::time::{Duration, SystemTime};

use flowsmith_failure::Result;
use flowsmith_memory::DEFAULT_NAMESPACE;
use flowsmith_protocol::{
    Learning, Timestamp,
    method::{self, IndexStatus, Lesson, MemoryGet},
    rpc::{Error, Reason},
};
use flowsmith_tools::{
    arguments::{MemoryDelete, MemoryList, MemoryStore},
    explain,
};
use serde_json::{Value, json};

use super::knowledge::{Knowledge, given, require_at_most};

const MAX_LISTED: usize = 500;

fn time(at: Timestamp) -> String {
    humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + Duration::from_millis(at)).to_string()
}

/// What was stored as an object or a list comes back as one, unless that would change a number in it.
pub(super) fn revived(value: &str) -> Value {
    let digits = |text: &str| Vec::from_iter(('0'..='9').map(|digit| text.matches(digit).count()));
    let parsed =
        serde_json::from_str(value).ok().filter(|it: &Value| it.is_object() || it.is_array());
    parsed.filter(|it| digits(&it.to_string()) == digits(value)).unwrap_or_else(|| value.into())
}

/// A failure that MoFlo's callers can read too.
pub(super) fn failure(key: &str, namespace: &str, error: Error) -> Error {
    let key: String = key.chars().take(200).collect();
    let json =
        json!({"success": false, "key": key, "namespace": namespace, "error": explain(&error)});
    Error::new(error.data.reason, json.to_string())
}

/// The fields that every result has for a learning.
pub(super) fn named(learning: &Learning) -> Value {
    let mut entry = json!({"key": learning.key, "namespace": learning.namespace});
    if !learning.stale.is_empty() {
        entry["stale"] = json!(learning.stale);
    }
    entry
}

pub(super) fn described(learning: &Learning) -> Value {
    let mut entry = named(learning);
    entry["storedAt"] = time(learning.created_at).into();
    entry["updatedAt"] = time(learning.updated_at).into();
    entry["accessCount"] = learning.uses.into();
    entry["hasEmbedding"] = learning.has_vector.into();
    entry
}

impl Knowledge {
    pub(super) async fn learning(&self, key: &str, namespace: &str) -> Result<Option<Learning>> {
        let params = MemoryGet {
            at: self.at(),
            key: key.into(),
            namespace: Some(namespace.into()),
            peek: false,
        };
        match self.daemon.get_learning(params).await {
            Err(error) if error.data.reason == Reason::NotFound => Ok(None),
            found => found.map(Some),
        }
    }

    pub(super) async fn store(&self, args: MemoryStore) -> Result<Value> {
        let MemoryStore { key, value, namespace, tags, ttl, upsert, metadata } = args;
        let namespace = given(namespace).unwrap_or(DEFAULT_NAMESPACE.into());
        let lesson = Lesson {
            key: key.clone(),
            value: match value {
                Value::String(text) => text,
                Value::Null => String::new(),
                other => other.to_string(),
            },
            namespace: Some(namespace.clone()),
            tags: tags.unwrap_or_default(),
            ttl: ttl.filter(|seconds| *seconds > 0),
            only_new: upsert == Some(false) || self.standing.is_read_only,
            metadata: metadata.map(Value::Object),
            ..Lesson::default()
        };
        let params = method::MemoryStore { at: self.at(), lesson };
        let stored = self.daemon.store_learning(params, self.standing.origin.clone()).await;
        let stored = stored.map_err(|error| failure(&key, &namespace, error))?;
        let learning = stored.learning;
        let mut result = json!({
            "success": true,
            "stored": true,
            "key": learning.key,
            "namespace": learning.namespace,
            "storedAt": time(learning.updated_at),
            "hasEmbedding": learning.has_vector,
            "embeddingDimensions": learning.has_vector.then_some(flowsmith_text::DIMENSIONS),
            "outcome": stored.outcome,
        });
        if stored.redacted > 0 {
            result["redacted"] = stored.redacted.into();
        }
        Ok(result)
    }

    pub(super) async fn delete(&self, args: MemoryDelete) -> Result<Value> {
        let MemoryDelete { key, namespace } = args;
        let namespace = given(namespace).unwrap_or(DEFAULT_NAMESPACE.into());
        let deleted = async {
            self.standing.require_writer()?;
            let Some(learning) = self.learning(&key, &namespace).await? else { return Ok(false) };
            let params = method::MemoryDelete { at: self.at(), id: learning.id };
            self.daemon.delete_learning(params).await.map(|_| true)
        };
        let deleted = deleted.await.map_err(|error| failure(&key, &namespace, error))?;
        let mut result =
            json!({"success": deleted, "key": key, "namespace": namespace, "deleted": deleted});
        if !deleted {
            result["error"] = "No learning has that key in that namespace.".into();
        }
        Ok(result)
    }

    pub(super) async fn list(&self, args: MemoryList) -> Result<Value> {
        let limit = require_at_most(args.limit.unwrap_or(50), MAX_LISTED)?;
        let offset = args.offset.unwrap_or(0);
        let params = method::MemoryList {
            at: self.at(),
            namespace: given(args.namespace),
            tags: Vec::new(),
            all: false,
            only_stale: false,
            limit: Some(limit),
            offset,
        };
        let page = self.daemon.list_learnings(params).await?;
        let entries = page.learnings.iter().map(|learning| {
            let mut entry = described(learning);
            entry["size"] = learning.value.len().into();
            entry
        });
        let entries: Vec<_> = entries.collect();
        Ok(json!({"entries": entries, "total": page.total, "limit": limit, "offset": offset}))
    }

    pub(super) async fn stats(&self) -> Result<Value> {
        let view = self.daemon.memory_stats(method::MemoryStats { at: self.at() }).await?;
        let mut stats = json!({
            "totalEntries": view.total,
            "entriesWithEmbeddings": view.with_vectors,
            "staleEntries": view.stale,
            "namespaces": view.namespaces,
        });
        if let Some(it) = self.daemon.index_status(IndexStatus { at: self.at() }).await? {
            stats["index"] = json!({"files": it.files, "docs": it.docs, "tests": it.tests, "symbols": it.symbols});
        }
        Ok(stats)
    }
}
