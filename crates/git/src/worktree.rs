//! Makes worktrees: a run's own, on a branch, and scratch ones for checking a tree.

use std::path::{Path, PathBuf};

use crate::{
    Error, Repo, Result, Snapshot, files, lock,
    refs::{head, private},
    site::{Site, State},
};

/// A run's worktree of one project. The value only names it; [`Worktree::create`] makes it.
#[derive(Debug, Clone)]
pub struct Worktree {
    pub repo: Repo,
    /// An absolute path outside the checkout.
    pub path: PathBuf,
    /// Its own branch, from [`Repo::free_branch`].
    pub branch: String,
    /// Names its private refs, such as `r3/api`.
    pub key: String,
    /// The file for [`Git::record_residue`](crate::Git::record_residue), outside the worktree.
    pub residue: PathBuf,
}

impl Worktree {
    /// Creates the branch at `commit` and checks it out. [`Repo::prepare`] comes next.
    ///
    /// With `include_dirty`, the checkout's uncommitted changes and untracked files come along, and
    /// the tree that holds them is returned: pass it to [`Repo::advance`] as `included`.
    pub async fn create(&self, commit: &str, include_dirty: bool) -> Result<Option<String>> {
        let start = async || {
            if !include_dirty {
                return self.repo.tree_of(commit).await;
            }
            let tree = self.with_dirty(commit).await?;
            self.repo.pin(&self.key, &tree).await.map(|_| tree)
        };
        Ok(Some(self.make(commit, start()).await?).filter(|_| include_dirty))
    }

    /// As [`Self::create`], with the files of `tree`, which the caller has pinned.
    pub async fn create_with(&self, commit: &str, tree: &str) -> Result<()> {
        self.make(commit, self.repo.tree_of(tree)).await.map(drop)
    }

    /// Gives the tree that it began with.
    async fn make(
        &self,
        commit: &str,
        start: impl Future<Output = Result<String>>,
    ) -> Result<String> {
        let repo = &self.repo;
        let site = repo.site(&self.path)?;
        if let Some(state) = site.state()?.filter(|_| site.holds_ours()) {
            return Ok(state.start);
        }
        site.delete().await?;
        let start = start.await?;
        {
            let _lock = lock::exclusive(&repo.common_dir()?).await?;
            let is_elsewhere =
                repo.branch_tip(&self.branch).await?.is_some_and(|tip| tip != commit);
            if is_elsewhere || repo.is_checked_out(&self.branch).await? {
                return Err(self.branch_taken());
            }
            repo.set_ref(&head(&self.branch), commit).await?;
            repo.set_ref(&self.fork_ref(), commit).await?;
            repo.add_worktree(&site, commit).await?;
            repo.git.at(&site.path, "symbolic-ref HEAD").arg(head(&self.branch)).run().await?;
        }
        repo.fill(&site, &start, false).await?;
        Ok(start)
    }

    /// The tree of `commit` with the checkout's uncommitted changes.
    async fn with_dirty(&self, commit: &str) -> Result<String> {
        let repo = &self.repo;
        // A landing writes the checkout's files before it moves the branch, and they are not the user's changes.
        let _lock = lock::exclusive(&repo.common_dir()?).await?;
        let hidden = repo.files_to_include().await?;
        let dirty = repo.git.snapshot_without(&repo.root, None, &hidden).await?.tree;
        let (tree, files) = repo.merge_trees("HEAD", commit, &dirty).await?;
        if files.is_empty() {
            Ok(tree)
        } else {
            Err(Error::DirtyConflict { path: repo.root.clone(), files })
        }
    }

    /// The worktree as it is now, with its residue masked.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let site = self.repo.own_site(&self.path)?;
        self.repo.git.snapshot(&site.path, Some(&self.residue)).await
    }

    /// Reconnects the worktree to its repository, which has moved to the root of `self.repo`.
    pub async fn repair(&self) -> Result<()> {
        let site = self.repo.site(&self.path)?;
        if !site.path.is_dir() {
            return Err(Error::MissingFolder { path: self.path.clone() });
        }
        let is_anothers = !site.holds_ours() && files::exists(&site.path.join(".git"));
        if is_anothers || site.state()?.is_none() {
            return Err(Error::NotOurs { path: self.path.clone() });
        }
        site.link()?;
        self.repo.git.relink_submodules(&site).await
    }

    /// The ref that remembers which commit of the base the work builds on.
    pub(crate) fn fork_ref(&self) -> String {
        private(&self.key, "fork")
    }

    pub(crate) fn branch_taken(&self) -> Error {
        Error::BranchTaken { path: self.repo.root.clone(), branch: self.branch.clone() }
    }
}

impl Repo {
    /// Copies `.worktreeinclude` files into a new worktree or scratch worktree, and fills its
    /// submodules. Returns warnings. Once it has finished, it only returns them again.
    pub async fn prepare(&self, worktree: &Path) -> Result<Vec<String>> {
        let site = self.own_site(worktree)?;
        let mut state = site.state()?.unwrap_or_default();
        if let Some(warnings) = state.prepared {
            return Ok(warnings);
        }
        let mut warnings = self.copy_included(&site).await?;
        self.git.empty_submodules(&site).await?;
        warnings.extend(self.git.fill_submodules(&site.path, &self.root, |_| true).await?);
        state.prepared = Some(warnings.clone());
        site.save(&state)?;
        Ok(warnings)
    }

    /// Makes a prepared worktree at `path`, detached at `commit`, with the files of `tree` (or of the
    /// commit). It replaces an earlier scratch worktree there. Returns warnings.
    pub async fn create_scratch(
        &self,
        path: &Path,
        commit: &str,
        tree: Option<&str>,
    ) -> Result<Vec<String>> {
        self.remove_scratch(path).await?;
        let site = self.site(path)?;
        {
            let _lock = lock::exclusive(&self.common_dir()?).await?;
            self.add_worktree(&site, commit).await?;
        }
        self.fill(&site, &self.tree_of(tree.unwrap_or(commit)).await?, true).await?;
        self.prepare(path).await
    }

    /// Takes back what a check did to the files of a scratch worktree's tree. What it added stays.
    pub async fn reset_scratch(&self, path: &Path) -> Result<()> {
        self.git.at(path, "checkout-index --all --force").run().await
    }

    /// Deletes a scratch worktree, if there is one, and keeps nothing of it.
    pub async fn remove_scratch(&self, path: &Path) -> Result<()> {
        let site = self.site(path)?;
        if site.state()?.is_some_and(|state| !state.is_scratch) {
            return Err(Error::NotScratch { path: path.to_owned() });
        }
        site.delete().await
    }

    async fn add_worktree(&self, site: &Site, commit: &str) -> Result<()> {
        let add = self.git("worktree add --quiet --force --detach --no-checkout");
        add.arg(site.aside()).arg(commit).run().await?;
        files::rename(&site.aside(), &site.path)?;
        site.link()
    }

    async fn fill(&self, site: &Site, tree: &str, is_scratch: bool) -> Result<()> {
        self.git.at(&site.path, "read-tree --reset -u").arg(tree).run().await?;
        site.save(&State { start: tree.to_owned(), is_scratch, prepared: None })
    }
}
