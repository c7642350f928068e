//! What was written in a project and what was there before, so that it can be taken back to the byte.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
};

use flowsmith_engine::digest;
use flowsmith_host::{create_private_dir, write_private};
use flowsmith_protocol::rpc::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Result, Site, draft::cannot};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    root: PathBuf,
    pub(crate) agents: BTreeSet<String>,
    /// The tools whose set-up was replaced.
    pub(crate) rivals: BTreeSet<String>,
    /// By their real paths.
    pub(crate) files: BTreeMap<PathBuf, Entry>,
    /// Those that are there only for our files.
    pub(crate) folders: BTreeSet<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// What takes the place of `written`. None where there was no file.
    pub(crate) original: Option<String>,
    pub(crate) written: String,
}

fn file(records: &Path, root: &Path) -> PathBuf {
    records.join(digest([root.as_os_str().as_encoded_bytes()])).with_extension("json")
}

/// Whether `root` is the top of a project that was wired on this machine.
pub fn is_recorded(records: &Path, root: &Path) -> bool {
    file(records, root).exists()
}

impl Record {
    /// An empty one if there is none.
    pub(crate) fn read(site: &Site) -> Result<Self> {
        let path = file(&site.records, &site.root);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Self { version: VERSION, root: site.root.clone(), ..Self::default() });
            }
            bytes => bytes.map_err(cannot("read", &path))?,
        };
        let value: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if value["version"].as_u64() > Some(VERSION.into()) {
            let message = format!("a newer Flowsmith wired this project, says {}", path.display());
            return Err(Error::refused(message).hint("Upgrade Flowsmith."));
        }
        serde_json::from_value(value).map_err(|_| {
            Error::invalid(format!(
                "{}, the record of this project's wiring, is damaged",
                path.display()
            ))
            .hint("Move it away. Without it `--remove` takes out our parts, and restores nothing.")
        })
    }

    /// Only its owner can read it: it holds copies of their settings.
    pub(crate) fn write(&self, site: &Site) -> Result<()> {
        let path = file(&site.records, &site.root);
        if self.files.is_empty() {
            return fs::remove_file(&path).map_err(cannot("remove", &path));
        }
        let text = serde_json::to_string(self)
            .map_err(io::Error::other)
            .map_err(cannot("write", &path))?;
        let written = create_private_dir(&site.records).and_then(|()| write_private(&path, text));
        written.map_err(|error| {
            let cause = std::error::Error::source(&error).map(ToString::to_string);
            Error::failed(format!("{error}: {}", cause.unwrap_or_default()))
        })
    }
}
