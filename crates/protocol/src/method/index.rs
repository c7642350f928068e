//! Parameters of the methods about a folder's index. Each brings the keywords up to date first, except `index/status`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Environment;
use crate::{Material, SearchMode};

/// Where a request about the index or the learnings stands.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Standpoint {
    pub folder: PathBuf,
    #[serde(default)]
    pub env: Environment,
}

/// Looks at every file again. It answers when the keywords are current; vectors go on behind.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct IndexRefresh {
    #[serde(flatten)]
    pub at: Standpoint,
    /// Forgets all that was stored first, vectors too.
    #[serde(default)]
    pub rebuild: bool,
}

/// Answers at once, and starts nothing for a folder that has never been indexed: then the result is null.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct IndexStatus {
    #[serde(flatten)]
    pub at: Standpoint,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct IndexSearch {
    #[serde(flatten)]
    pub at: Standpoint,
    pub query: String,
    /// 10 by default, and at most 500.
    #[serde(default)]
    pub limit: Option<usize>,
    /// Tokens for all the hits' text, 2,000 by default. Past it a hit has only its best line.
    #[serde(default)]
    pub budget: Option<usize>,
    #[serde(default)]
    pub mode: SearchMode,
    #[serde(default)]
    pub only: Option<Material>,
    /// A folder or file to keep to, relative to `folder`.
    #[serde(default)]
    pub under: Option<String>,
}

/// Where a symbol is defined. The name may have its parent, as in `Router::nest` or `Flask.run`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct IndexDefine {
    #[serde(flatten)]
    pub at: Standpoint,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct IndexOutline {
    #[serde(flatten)]
    pub at: Standpoint,
    pub path: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct IndexTests {
    #[serde(flatten)]
    pub at: Standpoint,
    /// A file's path or a symbol's name.
    pub target: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct IndexMap {
    #[serde(flatten)]
    pub at: Standpoint,
    #[serde(default)]
    pub under: Option<String>,
    /// Tokens, 4,000 by default.
    #[serde(default)]
    pub budget: Option<usize>,
}
