//! The arguments of the search, memory and spell tools. Those of `memory_*` are MoFlo's.

use flowsmith_protocol::Material;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchCode {
    pub query: String,
    /// code, docs or tests
    #[schemars(with = "Option<String>")]
    pub only: Option<Material>,
    /// A folder
    pub under: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindDefinition {
    pub name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindTests {
    pub target: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Outline {
    pub path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryStore {
    pub key: String,
    // Any JSON is taken. Not every vendor takes a schema that says so.
    #[schemars(with = "String")]
    pub value: Value,
    pub namespace: Option<String>,
    pub tags: Option<Vec<String>>,
    /// Seconds
    pub ttl: Option<u64>,
    pub upsert: Option<bool>,
    pub metadata: Option<Map<String, Value>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryRetrieve {
    pub key: String,
    pub namespace: Option<String>,
}

pub type MemoryDelete = MemoryRetrieve;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemorySearch {
    pub query: String,
    pub namespace: Option<String>,
    pub limit: Option<usize>,
    pub threshold: Option<f32>,
    pub expand: Option<Expand>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Expand {
    None,
    Neighbors,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryGetNeighbors {
    pub key: String,
    pub namespace: Option<String>,
    pub include: Option<Vec<Relation>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Prev,
    Next,
    Siblings,
    Parent,
    Children,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryList {
    pub namespace: Option<String>,
    pub limit: Option<usize>,
    pub offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryStats {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListSpells {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ValidateSpell {
    pub name: Option<String>,
    /// In place of a name
    pub file: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CastSpell {
    pub name: Option<String>,
    /// In place of a name
    pub file: Option<String>,
    pub args: Option<Map<String, Value>>,
    /// In place of both: an earlier cast, such as r3, to wait for
    pub run: Option<String>,
}
