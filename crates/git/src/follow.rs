//! Keeps a long-lived worktree up with its base, while copies of its work land there and are taken back.
//!
//! A copy can be edited before it lands, so a merge from the fork point would meet the work's own lines as a
//! conflict. The worktree's *basis* is the tree to merge from instead, until it has next followed.

use crate::{
    Error, Obstacle, Result, Worktree, advance::unfinished, files, merge::JOURNAL, refs::private,
    site::Site,
};

impl Worktree {
    /// How many commits `base` has after `fork`.
    pub async fn behind(&self, fork: &str, base: &str) -> Result<u64> {
        let Some(tip) = self.repo.branch_tip(base).await?.filter(|tip| tip != fork) else {
            return Ok(0);
        };
        let count = self.repo.git("rev-list --count").arg(format!("{fork}..{tip}"));
        Ok(count.text().await?.parse().unwrap_or(0))
    }

    /// The commit `landed` on `base` was made from `copy`, a tree that this worktree had.
    pub async fn note_landing(&self, base: &str, copy: &str, landed: &str) -> Result<()> {
        if self.repo.contains(&self.fork_point(base).await?, landed).await? {
            return Ok(());
        }
        self.set_basis(copy).await
    }

    /// Such a commit was taken back, so what it held counts as this worktree's changes again.
    pub async fn note_undo(&self, base: &str, landed: &str) -> Result<()> {
        let (repo, fork) = (&self.repo, self.fork_point(base).await?);
        let parent = repo.git("rev-parse --verify").arg(format!("{landed}^")).text().await?;
        if fork == landed && !repo.contains(&repo.tip(base).await?, landed).await? {
            repo.set_ref(&self.fork_ref(), &parent).await?;
        } else if repo.contains(&fork, landed).await? {
            let basis = repo.resolve(&self.basis_ref()).await?.unwrap_or(fork);
            let (tree, conflicts) = repo.merge_trees(landed, &basis, &parent).await?;
            return self.set_basis(if conflicts.is_empty() { &tree } else { &parent }).await;
        }
        self.forget_basis().await
    }

    /// As [`Self::note_undo`], for a commit that was never noted. It matters only if a person has merged it in.
    pub async fn note_roll_back(&self, base: &str, landed: &str) -> Result<()> {
        if self.repo.contains(&self.fork_point(base).await?, landed).await? {
            return self.note_undo(base, landed).await;
        }
        Ok(())
    }

    /// Merges `base` in and keeps the work, which is committed on the branch. Gives the files that conflict.
    ///
    /// `unasked`, it changes nothing and gives `None` if one would, or if a person is using git there.
    pub async fn follow(&self, base: &str, unasked: bool) -> Result<Option<Vec<String>>> {
        let (repo, site) = (&self.repo, self.repo.own_site(&self.path)?);
        if let Some(merged) = self.finish_merge(&site).await? {
            self.followed(&site).await?;
            return Ok(Some(merged.conflicts));
        }
        let (fork, tip) = (self.fork_point(base).await?, repo.tip(base).await?);
        let basis = repo.resolve(&self.basis_ref()).await?;
        if fork == tip && basis.is_none() {
            return Ok(Some(Vec::new()));
        }
        let busy = unfinished(&site.admin);
        if unasked {
            let (from, work) = (basis.as_ref().unwrap_or(&fork), self.snapshot().await?.tree);
            if busy.is_some()
                || files::exists(&site.admin.join("index.lock"))
                || repo.git.branch_of(&site.path).await?.as_ref() != Some(&self.branch)
                || !repo.merge_trees(from, &work, &tip).await?.1.is_empty()
            {
                return Ok(None);
            }
        } else if let Some(with) = busy {
            let checkout = self.path.clone();
            return Err(Error::Obstructed(Obstacle::Busy { checkout, with: with.into() }));
        }
        let merged = self.merge_in(&site, (base, tip), basis, Vec::new()).await?;
        self.followed(&site).await?;
        Ok(Some(merged.conflicts))
    }

    /// The journal goes too: played again, it would move the fork point from where an undo has since put it.
    async fn followed(&self, site: &Site) -> Result<()> {
        self.forget_basis().await?;
        files::remove(&site.admin.join(JOURNAL))
    }

    async fn set_basis(&self, tree: &str) -> Result<()> {
        let commit = self.repo.bookkeep(&self.repo.tree_of(tree).await?, &[], "Basis").await?;
        self.repo.set_ref(&self.basis_ref(), &commit).await
    }

    async fn forget_basis(&self) -> Result<()> {
        match self.repo.resolve(&self.basis_ref()).await? {
            Some(_) => self.repo.delete_ref(&self.basis_ref()).await,
            None => Ok(()),
        }
    }

    fn basis_ref(&self) -> String {
        private(&self.key, "basis")
    }
}
