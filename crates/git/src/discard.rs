//! Takes back changes to files of a checkout or worktree, and takes that back in turn.
//!
//! Only the chosen paths change, on disk and in the index, and only while they hold what was pinned.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    Obstacle, Repo, Result, Snapshot,
    advance::locked,
    checkout::{Plan, Update, move_in},
    entry::{Change, Diff, shown},
    files,
    index::Index,
    lock::{self, IndexLock},
    site::git_dir,
};

/// Three pinned trees. The paths that it concerns are those in which the first two differ.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Discard {
    before: String,
    after: String,
    staged: String,
}

impl Repo {
    /// Pins what taking `paths` (or all) of the snapshot back to `from` would lose, and changes no file. `None` if
    /// that leaves nothing to do: submodules are left alone.
    ///
    /// Git's filters can change a file's line ends, so the files are also copied to `kept`, a folder for this alone.
    pub async fn plan_discard(
        &self,
        key: &str,
        (from, snapshot): (&str, &Snapshot),
        paths: Option<&[String]>,
        kept: &Path,
    ) -> Result<Option<Discard>> {
        let mut changes = self.git.diff(&self.root, from, &snapshot.tree).await?;
        let wanted: Option<std::collections::BTreeSet<_>> = paths.map(|it| it.iter().collect());
        changes.retain(|path, Change { before, after }| {
            !before.is_submodule()
                && !after.is_submodule()
                && wanted.as_ref().is_none_or(|wanted| wanted.contains(&shown(path)))
        });
        if changes.is_empty() {
            return Ok(None);
        }
        let index = Index::of_tree(&self.git, &self.root, &snapshot.raw).await?;
        let originals: Vec<_> =
            changes.iter().map(|(path, change)| (path.clone(), change.before.clone())).collect();
        index.set(&originals).await?;
        let staged = Index::copy(&self.git, &self.root)?;
        let conflicted = staged.entries().await?.into_iter().filter(|(_, it)| it.conflicted);
        staged.remove(&conflicted.map(|(path, _)| path).collect::<Vec<_>>()).await?;
        let discard = Discard {
            before: snapshot.raw.clone(),
            after: index.write_tree().await?,
            staged: staged.write_tree().await?,
        };
        // A file that comes back can take the place of a folder, whose files were not chosen.
        if let Some(path) =
            self.concerned(&discard).await?.keys().find(|it| !changes.contains_key(*it))
        {
            return Err(crate::Error::InTheWay { path: self.root.join(path) });
        }
        for tree in [&discard.before, &discard.after, &discard.staged] {
            self.pin(key, tree).await?;
        }
        let (root, kept) = (self.root.clone(), kept.to_owned());
        files::blocking(move || {
            let present = changes.iter().filter(|(_, change)| change.after.is_file());
            present
                .filter(|(path, _)| files::exists(&root.join(path)))
                .try_for_each(|(path, _)| files::copy(&root.join(path), &kept.join(path)))
        })
        .await?;
        Ok(Some(discard))
    }

    /// With an obstacle, nothing was changed.
    pub async fn discard(&self, discard: &Discard) -> Result<Option<Obstacle>> {
        let changes = self.concerned(discard).await?;
        // Whatever is staged at these paths is pinned, or is only the intent to add them.
        let staged = Index::copy(&self.git, &self.root)?.entries().await?;
        let included = staged.into_iter().map(|(path, staged)| (path, staged.entry)).collect();
        self.rewrite(&Plan { changes, included, restored: BTreeMap::new() }).await
    }

    /// Brings back the files, and what was staged of them. With an obstacle, nothing was changed.
    pub async fn undo_discard(&self, discard: &Discard, kept: &Path) -> Result<Option<Obstacle>> {
        let mut staged = self.git.diff(&self.root, &discard.after, &discard.staged).await?;
        let (mut changes, mut restored) = (Diff::new(), BTreeMap::new());
        for (path, Change { before, after }) in self.concerned(discard).await? {
            let in_index = staged.remove(&path).map_or(after.clone(), |change| change.after);
            changes.insert(path.clone(), Change { before: after, after: in_index });
            restored.insert(path, before);
        }
        let plan = Plan { changes, included: BTreeMap::new(), restored };
        if let Some(obstacle) = self.rewrite(&plan).await? {
            return Ok(Some(obstacle));
        }
        let files = plan.restored.into_iter().filter(|(_, entry)| entry.is_file());
        let files: Vec<PathBuf> = files.map(|(path, _)| path).collect();
        for path in files.iter().filter(|path| files::exists(&kept.join(path))) {
            move_in(&kept.join(path), &self.root.join(path))?;
        }
        files::remove_large(kept).await?;
        Ok(None)
    }

    async fn concerned(&self, discard: &Discard) -> Result<Diff> {
        self.git.diff(&self.root, &discard.before, &discard.after).await
    }

    async fn rewrite(&self, plan: &Plan) -> Result<Option<Obstacle>> {
        let _lock = lock::exclusive(&self.common_dir()?).await?;
        self.clear_own_locks().await?;
        let git_dir = git_dir(&self.root)?;
        let Some(_index) = IndexLock::acquire(&git_dir).await? else {
            return Ok(Some(locked(&self.root, &git_dir)));
        };
        let update = Update::survey(&self.git, &self.root, plan).await?;
        if !update.overlaps.is_empty() {
            let checkout = self.root.clone();
            return Ok(Some(Obstacle::Overlap { checkout, files: update.overlaps }));
        }
        update.apply(&self.git).await?;
        Ok(None)
    }
}
