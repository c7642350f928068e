//! The records of an export, one to a line. `docs/data.md` describes them for other programs.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_protocol::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The newest version that this build reads, and the one that it writes.
pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    FlowsmithExport(Header),
    /// Its rows follow.
    Database {
        path: Bytes,
        format: usize,
    },
    Row(Row),
    Repository(Repository),
    Folder {
        root: Root,
        path: Bytes,
    },
    /// Its data follows.
    File {
        root: Root,
        path: Bytes,
        #[serde(default)]
        executable: bool,
        modified_at: Option<Timestamp>,
    },
    Data(Bytes),
    Link {
        root: Root,
        path: Bytes,
        target: Bytes,
    },
    /// `sha256` covers the lines before it, each with one line feed.
    End {
        sha256: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub version: u32,
    pub release: String,
    pub at: Timestamp,
    pub home: PathBuf,
    pub settings: PathBuf,
    pub secrets: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Row {
    pub table: String,
    pub values: BTreeMap<String, Box<RawValue>>,
    /// The binary columns, in Base64.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub blobs: BTreeMap<String, String>,
}

/// What a repository holds for the home. The nth one's files are under `n/` in the root `git`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Repository {
    /// The folder that its worktrees share, usually `.git`.
    pub git_dir: PathBuf,
    pub refs: BTreeMap<String, String>,
    /// From the home. The mth one's record in git is the folder `n/m`.
    pub worktrees: Vec<Bytes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Root {
    Home,
    Settings,
    Git,
}

impl Root {
    pub fn name(self) -> &'static str {
        match self {
            Self::Home => "home",
            Self::Settings => "settings",
            Self::Git => "git",
        }
    }
}

/// The name of a repository's objects among its files.
pub(crate) const PACK: &str = "objects.pack";

/// Text where it can be.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Bytes {
    Text(String),
    Binary { base64: String },
}

impl Bytes {
    pub fn of(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => Self::Text(text.into()),
            _ => Self::Binary { base64: BASE64_STANDARD.encode(bytes) },
        }
    }

    /// With `/` between its parts on every system.
    pub fn of_inner(path: &Path) -> Self {
        Self::of(&Vec::from_iter(path.iter().map(|it| it.as_encoded_bytes())).join(&b'/'))
    }

    pub fn get(&self) -> Option<Cow<'_, [u8]>> {
        match self {
            Self::Text(text) => Some(text.as_bytes().into()),
            Self::Binary { base64 } => BASE64_STANDARD.decode(base64).ok().map(Cow::Owned),
        }
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.get().map(|bytes| flowsmith_host::path_from_bytes(&bytes))
    }
}
