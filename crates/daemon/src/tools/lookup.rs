//! `memory_search`, `memory_retrieve` and `memory_get_neighbors`, which reach learnings and the index's passages alike.

use std::collections::HashMap;

use flowsmith_failure::Result;
use flowsmith_home::config::read_text;
use flowsmith_memory::DEFAULT_NAMESPACE;
use flowsmith_protocol::{
    Material, SearchHit,
    method::{self, IndexOutline, IndexSearch},
    rpc::{Error, Reason},
};
use flowsmith_text::secrets::mask;
use flowsmith_tools::{
    arguments::{Expand, MemoryGetNeighbors, MemoryRetrieve, MemorySearch, Relation},
    explain,
    passages::{Document, Lines, material_of, namespace_of, parse_key},
};
use serde_json::{Value, json};

use super::{
    knowledge::{BUDGET, Knowledge, given, require_at_most, spend},
    memory::{described, failure, named, revived},
};
use crate::recall::RELEVANT;

const MAX_RESULTS: usize = 100;
const NEXT_STEP: &str =
    "memory_retrieve gives all of a key, and memory_get_neighbors what lies around a passage.";

/// Puts in as much of `text` as the budget has left.
fn fill(entry: &mut Value, text: &str, budget: &mut usize) {
    let start = spend(budget, text);
    entry["value"] = start.into();
    if start.len() < text.len() {
        entry["truncated"] = true.into();
    }
}

fn neighbors(
    document: &Document,
    lines: Lines,
    relations: &[Relation],
    budget: &mut usize,
) -> Vec<Value> {
    // A parent holds the others, so it comes last, with what they leave of the budget.
    let order =
        [Relation::Prev, Relation::Next, Relation::Children, Relation::Siblings, Relation::Parent];
    let mut entries = Vec::new();
    for relation in order.into_iter().filter(|relation| relations.contains(relation)) {
        for related in document.related(lines, relation) {
            let mut entry = json!({"key": document.key(related), "position": relation});
            fill(&mut entry, &document.text(related), budget);
            entries.push(entry);
        }
    }
    entries
}

impl Knowledge {
    /// Only a file of the index is read, so a key reaches no secret and nothing that is ignored.
    async fn document(&self, path: &str) -> Result<Option<Document>> {
        let (at, path) = (self.at(), self.relative(path.into()));
        let real = at.folder.join(&path).canonicalize().ok();
        let real = real.filter(|real| real.is_file() && real.starts_with(&at.folder));
        let Some(real) = real.filter(|_| self.reads_files) else { return Ok(None) };
        // A link is judged by what it leads to.
        let path = self.relative(real.to_string_lossy().into());
        match self.daemon.outline(IndexOutline { at, path: path.clone() }).await {
            Ok(symbols) => {
                Ok(read_text(&real)?.map(|text| Document::new(path, &mask(&text), symbols)))
            }
            Err(error) if matches!(error.data.reason, Reason::NotFound | Reason::Invalid) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    async fn passage(&self, key: &str) -> Result<Option<(Document, Lines)>> {
        let (path, lines) = parse_key(key);
        let document = self.document(path).await?;
        Ok(document.and_then(|document| document.find(lines).map(|lines| (document, lines))))
    }

    async fn hits(
        &self,
        query: &str,
        only: Option<Material>,
        limit: usize,
    ) -> Result<Vec<SearchHit>> {
        let search = IndexSearch {
            at: self.at(),
            query: query.into(),
            limit: Some(limit),
            budget: Some(BUDGET),
            mode: Default::default(),
            only,
            under: None,
        };
        Ok(self.daemon.search_code(search).await?.hits)
    }

    pub(super) async fn search(&self, args: MemorySearch) -> Result<Value> {
        let MemorySearch { query, namespace, limit, threshold, expand } = args;
        let limit = require_at_most(limit.unwrap_or(8), MAX_RESULTS)?;
        let namespace = given(namespace).filter(|name| name != "all");
        let search = method::MemorySearch {
            at: self.at(),
            query: query.clone(),
            namespace: namespace.clone(),
            tags: Vec::new(),
            limit: Some(limit),
            threshold: threshold.or(Some(RELEVANT)),
        };
        let mut learnings = self.daemon.search_learnings(search).await?;

        let mut answer = json!({"query": query});
        let only = namespace.as_deref().and_then(material_of);
        let mut hits = Vec::new();
        if self.reads_files && (namespace.is_none() || only.is_some()) {
            match self.hits(&query, only, limit).await {
                Ok(found) => hits = found,
                // A folder that cannot be indexed still has its learnings.
                Err(error) if only.is_none() => answer["warning"] = explain(&error).into(),
                Err(error) => return Err(error),
            }
        }
        // The two kinds of score do not compare, so each kind has a claim to half of the places.
        learnings.truncate(limit - hits.len().min(limit / 2));
        hits.truncate(limit - learnings.len());

        let (mut results, mut budget) = (Vec::new(), BUDGET);
        for learning in &learnings {
            let mut entry = named(learning);
            entry["similarity"] =
                learning.score.map(|it| (f64::from(it) * 100.0).round() / 100.0).into();
            // One long value leaves the others their half.
            let mut share = if learnings.len() + hits.len() > 1 { budget / 2 } else { budget };
            budget -= share;
            fill(&mut entry, &learning.value, &mut share);
            budget += share;
            if entry.get("truncated").is_none() {
                entry["value"] = revived(&learning.value);
            }
            results.push(entry);
        }
        results.extend(self.passages(&hits, expand == Some(Expand::Neighbors), budget).await?);
        if !hits.is_empty() || results.iter().any(|entry| entry.get("truncated").is_some()) {
            answer["nextStep"] = NEXT_STEP.into();
        }
        (answer["total"], answer["results"]) = (results.len().into(), results.into());
        Ok(answer)
    }

    async fn passages(
        &self,
        hits: &[SearchHit],
        expands: bool,
        mut budget: usize,
    ) -> Result<Vec<Value>> {
        let mut documents = HashMap::new();
        let mut entries = Vec::new();
        for SearchHit { path, start_line, end_line, text, material, .. } in hits {
            if !documents.contains_key(path) {
                // A hit is of use without its navigation.
                documents.insert(path, self.document(path).await.ok().flatten());
            }
            let key = format!("{path}:{start_line}-{end_line}");
            let mut entry = json!({"key": key, "namespace": namespace_of(*material)});
            fill(&mut entry, text, &mut budget);
            entries.push(entry);
        }
        for (entry, hit) in entries.iter_mut().zip(hits) {
            let Some(document) = &documents[&hit.path] else { continue };
            let Some(lines) = document.find(Some((hit.start_line, hit.end_line))) else { continue };
            entry["navigation"] = document.navigation(lines, false);
            if expands {
                let relations = [Relation::Prev, Relation::Next];
                entry["expanded"] = neighbors(document, lines, &relations, &mut budget).into();
            }
        }
        Ok(entries)
    }

    pub(super) async fn retrieve(&self, args: MemoryRetrieve) -> Result<Value> {
        let MemoryRetrieve { key, namespace } = args;
        let namespace = given(namespace);
        let may_be_passage = namespace.as_deref().is_none_or(|name| material_of(name).is_some());
        let namespace = namespace.unwrap_or(DEFAULT_NAMESPACE.into());
        if let Some(learning) = self.learning(&key, &namespace).await? {
            let mut entry = described(&learning);
            (entry["found"], entry["value"]) = (true.into(), revived(&learning.value));
            (entry["tags"], entry["metadata"]) = (json!(learning.tags), json!(learning.metadata));
            return Ok(entry);
        }
        let mut entry = json!({"key": key, "namespace": namespace, "found": false, "value": null});
        if may_be_passage && let Some((document, lines)) = self.passage(&key).await? {
            (entry["found"], entry["navigation"]) = (true.into(), document.navigation(lines, true));
            fill(&mut entry, &document.text(lines), &mut { BUDGET });
        }
        Ok(entry)
    }

    pub(super) async fn neighbors(&self, args: MemoryGetNeighbors) -> Result<Value> {
        let MemoryGetNeighbors { key, namespace, include } = args;
        let namespace = given(namespace).unwrap_or(DEFAULT_NAMESPACE.into());
        let include = include.filter(|all| !all.is_empty());
        let include = include.unwrap_or(vec![Relation::Prev, Relation::Next]);
        let (document, lines) = self.passage(&key).await?.ok_or_else(|| {
            let error = Error::new(Reason::NotFound, "no passage has that key").hint(
                "Give one such as docs/a.md:10-24 from memory_search. A learning has no neighbors.",
            );
            failure(&key, &namespace, error)
        })?;
        let mut found = neighbors(&document, lines, &include, &mut { BUDGET });
        found.iter_mut().for_each(|entry| entry["namespace"] = namespace.as_str().into());
        Ok(json!({
            "success": true,
            "source": {"key": key, "namespace": namespace},
            "include": include,
            "total": found.len(),
            "neighbors": found,
        }))
    }
}
