//! The arguments of the search and memory tools. Those of `memory_*` are MoFlo's.

use flowsmith_protocol::Material;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SearchCode {
    pub(super) query: String,
    /// code, docs or tests
    #[schemars(with = "Option<String>")]
    pub(super) only: Option<Material>,
    /// A folder
    pub(super) under: Option<String>,
    pub(super) limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FindDefinition {
    pub(super) name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FindTests {
    pub(super) target: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Outline {
    pub(super) path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MemoryStore {
    pub(super) key: String,
    // Any JSON is taken. Not every vendor takes a schema that says so.
    #[schemars(with = "String")]
    pub(super) value: Value,
    pub(super) namespace: Option<String>,
    pub(super) tags: Option<Vec<String>>,
    /// Seconds
    pub(super) ttl: Option<u64>,
    pub(super) upsert: Option<bool>,
    pub(super) metadata: Option<Map<String, Value>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MemoryRetrieve {
    pub(super) key: String,
    pub(super) namespace: Option<String>,
}

pub(super) type MemoryDelete = MemoryRetrieve;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MemorySearch {
    pub(super) query: String,
    pub(super) namespace: Option<String>,
    pub(super) limit: Option<usize>,
    pub(super) threshold: Option<f32>,
    pub(super) expand: Option<Expand>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Expand {
    None,
    Neighbors,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MemoryGetNeighbors {
    pub(super) key: String,
    pub(super) namespace: Option<String>,
    pub(super) include: Option<Vec<Relation>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Relation {
    Prev,
    Next,
    Siblings,
    Parent,
    Children,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MemoryList {
    pub(super) namespace: Option<String>,
    pub(super) limit: Option<usize>,
    pub(super) offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MemoryStats {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {}
