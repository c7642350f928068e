//! Commits a worktree's work on its branch. No file changes, and no commit is lost.

use serde::{Deserialize, Serialize};

use crate::{
    Result, Snapshot, Worktree, files, lock,
    refs::{head, private},
};

/// A commit of the worktree's branch whose tree is `snapshot.tree`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub commit: String,
    pub snapshot: Snapshot,
}

impl Worktree {
    /// Commits the work without hooks or signing, unless the branch already has it, and pins the commit.
    /// If an agent left the branch, its commits are joined in and the worktree is put back on it.
    pub async fn checkpoint(&self, message: &str) -> Result<Checkpoint> {
        let site = self.repo.own_site(&self.path)?;
        let _lock = lock::exclusive(&site.admin).await?;
        site.clear_locks().await?;
        let snapshot = self.snapshot().await?;
        let here = self.repo.git.repo(&site.path);

        let mut tips: Vec<String> = here.branch_tip(&self.branch).await?.into_iter().collect();
        tips.extend(here.resolve("HEAD").await?);
        if files::exists(&site.admin.join("MERGE_HEAD")) {
            tips.extend(here.resolve("MERGE_HEAD").await?);
        }
        let parents = here.independent(tips).await?;
        let commit = match &parents[..] {
            [only] if here.tree_of(only).await? == snapshot.tree => only.clone(),
            _ => here.bookkeep(&snapshot.tree, &parents, message).await?,
        };
        // An agent can reset the branch; the pin outlasts that.
        here.set_ref(&private(&self.key, &format!("checkpoints/{commit}")), &commit).await?;
        here.set_ref(&head(&self.branch), &commit).await?;
        here.git("symbolic-ref HEAD").arg(head(&self.branch)).run().await?;
        for unfinished in ["rebase-merge", "rebase-apply", "sequencer"] {
            files::remove(&site.admin.join(unfinished))?;
        }
        if files::exists(&site.admin.join("MERGE_HEAD")) {
            here.git("merge --quit").run().await?;
        }
        // Unlike `reset`, these take no lock that the user's checkout shares.
        here.git("read-tree --reset").arg(&commit).run().await?;
        here.git("update-index -q --ignore-submodules --refresh").answer().await?;
        Ok(Checkpoint { commit, snapshot })
    }
}
