//! The tree of a folder as it is now. The folder and its index are only read.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use flowsmith_protocol::MAX_LISTED_FILES;
use serde::{Deserialize, Serialize};

use crate::{
    Git, Result,
    entry::{Entry, SUBMODULE, shown},
    include,
    index::Index,
    residue,
    site::git_dir,
    status::{self, Item, Kind},
};

/// The tracked and untracked files of a folder, without ignored and `.worktreeinclude` files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The tree with residue.
    pub raw: String,
    /// The tree without residue: what evidence is about, and what lands.
    pub tree: String,
    /// The first 500 paths that `tree` does not hold as they are on disk: work inside submodules and
    /// nested repositories, then residue.
    pub left_out: Vec<String>,
}

impl Git {
    /// Snapshots the checkout or worktree whose top is `folder`, masking what the `residue` file records.
    pub async fn snapshot(&self, folder: &Path, residue: Option<&Path>) -> Result<Snapshot> {
        let copied = include::copied(&git_dir(folder)?)?;
        self.snapshot_without(folder, residue, &copied).await
    }

    pub(crate) async fn snapshot_without(
        &self,
        folder: &Path,
        residue: Option<&Path>,
        hidden: &BTreeSet<PathBuf>,
    ) -> Result<Snapshot> {
        let index = Index::copy(self, folder)?;
        let mut removed: Vec<PathBuf> = hidden.iter().cloned().collect();
        let (mut added, mut submodules, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for Item { path, kind } in status::parse(&index.git(status::LIST_ALL).bytes().await?) {
            match kind {
                _ if hidden.contains(&path) => {}
                Kind::Staged | Kind::Ignored => {}
                Kind::Deleted => removed.push(path),
                Kind::Edited | Kind::Conflicted | Kind::Untracked => added.push(path),
                Kind::Repository => left_out.push(path),
                Kind::Submodule { committed, has_edits } => {
                    let entry = self.shared_commit(&folder.join(&path), &committed).await?;
                    if has_edits || entry.is_none() {
                        left_out.push(path.clone());
                    }
                    submodules.push((path, entry.unwrap_or(committed)));
                }
            }
        }
        // A submodule that is not checked out stays as the index has it.
        submodules.retain(|(path, _)| folder.join(path).join(".git").exists());
        left_out.retain(|path| folder.join(path).join(".git").exists());
        index.remove(&removed).await?;
        index.add(&added).await?;
        index.set(&submodules).await?;
        let raw = index.write_tree().await?;
        let masked = match residue {
            Some(file) => residue::mask(&index, file, &added).await?,
            None => Vec::new(),
        };
        let tree = if masked.is_empty() { raw.clone() } else { index.write_tree().await? };
        let left_out = left_out.iter().chain(&masked).take(MAX_LISTED_FILES).map(shown).collect();
        Ok(Snapshot { raw, tree, left_out })
    }

    /// The commit that a submodule is at, unless it exists only there: nobody could check that out.
    async fn shared_commit(&self, submodule: &Path, committed: &Entry) -> Result<Option<Entry>> {
        if git_dir(submodule).is_err() {
            return Ok(None);
        }
        let Some(commit) = self.repo(submodule).resolve("HEAD").await? else { return Ok(None) };
        let holders =
            self.at(submodule, "for-each-ref --count=1 --contains HEAD refs/remotes refs/tags");
        let is_shared = commit == committed.id || !holders.bytes().await?.is_empty();
        Ok(is_shared.then(|| Entry::new(SUBMODULE, &commit)))
    }
}
