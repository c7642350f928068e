//! Whose files are read, and from which folder.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use flowsmith_host::Env;

use crate::{Error, Result};

/// Where a person stands.
#[derive(Clone, Debug)]
pub struct Site {
    /// Their whole environment: HOME, PATH, and variables such as `CODEX_HOME`.
    pub env: Env,
    /// An absolute path. Its project is the git checkout around it, or else the folder itself.
    pub folder: PathBuf,
}

impl Site {
    /// The folder that a variable names. An empty value counts as none.
    pub(crate) fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = self.env.get(OsStr::new(name)).filter(|value| !value.is_empty());
        value.map(|value| self.folder.join(value))
    }

    pub(crate) fn home(&self) -> Result<PathBuf> {
        self.variable("HOME").ok_or(Error::NoHome)
    }

    pub(crate) fn project(&self) -> &Path {
        self.folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&self.folder)
    }

    /// A path as a person writes it: absolute, relative or under `~`.
    pub fn resolve(&self, path: &str) -> Result<PathBuf> {
        Ok(match Path::new(path).strip_prefix("~") {
            Ok(rest) => self.home()?.join(rest),
            Err(_) => self.folder.join(path).components().collect(),
        })
    }
}

/// `path` with the links resolved in as much of it as exists, so that two spellings compare equal.
pub(crate) fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or_else(|| path.into())
}
