//! Where a worktree of ours lives: its folder, and its record inside the repository.
//!
//! The record's name derives from the folder's path. That is the proof of ownership, so it holds
//! from the first moment of a creation, and the name is still free when a worktree is restored.

use std::{
    fs,
    path::{Path, PathBuf},
};

use flowsmith_host::path_from_bytes;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Error, Repo, Result, files, lock};

const PREFIX: &str = "flowsmith-";
const STATE: &str = "flowsmith.json";

pub(crate) struct Site {
    pub path: PathBuf,
    /// The worktree's own git folder.
    pub admin: PathBuf,
    pub name: String,
}

/// Written last when a worktree is made: one without it is half-made.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    /// The tree that it began with.
    pub start: String,
    /// Whether it may be deleted with nothing kept.
    pub is_scratch: bool,
    /// The warnings from preparing it, once that is done.
    pub prepared: Option<Vec<String>>,
}

impl Repo {
    pub(crate) fn site(&self, path: &Path) -> Result<Site> {
        Ok(Site::in_git_dir(&self.common_dir()?, path))
    }

    /// The site of a finished worktree of ours.
    pub(crate) fn own_site(&self, path: &Path) -> Result<Site> {
        let site = self.site(path)?;
        if git_dir(&site.path)? == site.admin && site.state()?.is_some() {
            Ok(site)
        } else {
            Err(Error::NotOurs { path: path.to_owned() })
        }
    }
}

impl Site {
    pub fn in_git_dir(common: &Path, path: &Path) -> Self {
        let path = resolved(path);
        let name = format!("{PREFIX}{}", digest(path.as_os_str().as_encoded_bytes()));
        Self { admin: common.join("worktrees").join(&name), path, name }
    }

    /// Whether it is the name of a record of ours, made in this home or another.
    pub fn is_name(&self, name: &std::ffi::OsStr) -> bool {
        name.len() == self.name.len()
            && (name.as_encoded_bytes().strip_prefix(PREFIX.as_bytes()))
                .is_some_and(|digest| digest.iter().all(u8::is_ascii_hexdigit))
    }

    pub fn state(&self) -> Result<Option<State>> {
        files::read_json(&self.admin.join(STATE))
    }

    pub fn save(&self, state: &State) -> Result<()> {
        files::write_json(&self.admin.join(STATE), state)
    }

    /// Whether the folder points at this record, in the repository's present or an earlier place.
    pub fn holds_ours(&self) -> bool {
        link_target(&self.path).is_some_and(|target| target.ends_with(&self.name))
    }

    /// Fails if someone else's files are in the folder.
    pub fn require_ours_or_empty(&self) -> Result<()> {
        if !files::exists(&self.path)
            || self.holds_ours()
            || files::children(&self.path)?.is_empty()
        {
            Ok(())
        } else {
            Err(Error::NotOurs { path: self.path.clone() })
        }
    }

    /// Points the folder and the record at each other.
    pub fn link(&self) -> Result<()> {
        write_link(&self.path, &self.admin)?;
        let back = self.path.join(".git");
        files::write(
            &self.admin.join("gitdir"),
            [back.as_os_str().as_encoded_bytes(), b"\n"].concat(),
        )
    }

    /// Removes the locks that a killed git left in the record.
    pub async fn clear_locks(&self) -> Result<()> {
        for name in ["index.lock", "HEAD.lock", "ORIG_HEAD.lock"] {
            lock::clear_stale(&self.admin.join(name)).await?;
        }
        Ok(())
    }

    /// Where the folder is while it is made or deleted, since git names a record after its folder.
    pub fn aside(&self) -> PathBuf {
        self.path.with_file_name(&self.name)
    }

    /// Deletes the folder and the record, saving nothing.
    pub async fn delete(&self) -> Result<()> {
        self.require_ours_or_empty()?;
        if self.holds_ours() && !self.admin.exists() {
            // The repository has lost the record, so nothing tells which files are work.
            return Err(Error::Unlinked { path: self.path.clone(), missing: self.admin.clone() });
        }
        files::remove_large(&self.aside()).await?;
        if files::exists(&self.path) {
            files::rename(&self.path, &self.aside())?;
            files::remove_large(&self.aside()).await?;
        }
        // Git ignores a record without this file, however little else is left of it.
        files::remove(&self.admin.join("gitdir"))?;
        files::remove_large(&self.admin).await
    }
}

/// The git folder of the checkout whose top is `dir`.
pub(crate) fn git_dir(dir: &Path) -> Result<PathBuf> {
    let path = dir.to_owned();
    match link_target(dir) {
        Some(target) if target.is_dir() => Ok(resolved(&target)),
        Some(missing) => Err(Error::Unlinked { path, missing }),
        None if dir.join(".git").is_dir() => Ok(resolved(&dir.join(".git"))),
        None if dir.is_dir() => Err(Error::NoRepository { path }),
        None => Err(Error::MissingFolder { path }),
    }
}

/// What the `.git` file of a worktree or submodule names.
pub(crate) fn link_target(dir: &Path) -> Option<PathBuf> {
    let link = fs::read(dir.join(".git")).ok()?;
    Some(dir.join(path_from_bytes(link.strip_prefix(b"gitdir: ")?.trim_ascii_end())))
}

pub(crate) fn write_link(dir: &Path, git_dir: &Path) -> Result<()> {
    files::write(
        &dir.join(".git"),
        [b"gitdir: ", git_dir.as_os_str().as_encoded_bytes(), b"\n"].concat(),
    )
}

/// `path` without symbolic links, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    })
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
