//! Moves a branch, and with it every checkout that is on it. Refuses rather than touch the user's edits.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

use flowsmith_host::path_from_bytes;
use serde::{Deserialize, Serialize};

use crate::{
    Repo, Result,
    checkout::{Plan, Update},
    entry::records,
    files,
    index::Index,
    lock::{self, IndexLock},
    refs::{head, private},
    site::git_dir,
};

/// In the shared git folder, while git moves the branch that it names.
const MOVING: &str = "flowsmith-moving";
/// How many files a message names.
const NAMED_FILES: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Advance {
    Landed,
    /// Nothing was changed.
    Refused(Obstacle),
}

/// Why a branch cannot move now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    /// The branch is no longer at the expected commit.
    BaseMoved { tip: String },
    /// The user has uncommitted changes to files that the move would write.
    Overlap { checkout: PathBuf, files: Vec<String> },
    /// A checkout is in the middle of something, such as "a rebase".
    Busy { checkout: PathBuf, with: String },
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BaseMoved { tip } => write!(f, "the branch has moved to {tip:.12}"),
            Self::Overlap { checkout, files } => {
                let (named, others) = files.split_at(files.len().min(NAMED_FILES));
                write!(
                    f,
                    "{} has uncommitted changes to {}",
                    checkout.display(),
                    named.join(", ")
                )?;
                if others.is_empty() { Ok(()) } else { write!(f, " and {} more", others.len()) }
            }
            Self::Busy { checkout, with } => {
                write!(f, "{} is in the middle of {with}", checkout.display())
            }
        }
    }
}

impl Obstacle {
    /// What the user can do about it.
    pub fn hint(&self) -> String {
        let hint = match self {
            Self::BaseMoved { .. } => "Try again.",
            Self::Overlap { .. } => "Commit, stash or move those files, then try again.",
            Self::Busy { .. } => "Finish or abort that, then try again.",
        };
        hint.to_owned()
    }
}

pub(crate) struct Move<'a> {
    pub branch: &'a str,
    pub from: &'a str,
    pub to: &'a str,
    /// A tree whose files count as no edit.
    pub included: Option<&'a str>,
    /// Whether to pin the uncommitted edits that the move takes in.
    pub is_landing: bool,
    /// A landing whose pinned edits go back on disk.
    pub undoes: Option<&'a str>,
}

impl<'a> Move<'a> {
    pub fn new(branch: &'a str, from: &'a str, to: &'a str) -> Self {
        Self { branch, from, to, included: None, is_landing: false, undoes: None }
    }
}

/// The ref to the user's uncommitted edits that `landed` took in, as a commit on its parent.
pub(crate) fn edits_ref(landed: &str) -> String {
    private("edits", landed)
}

impl Repo {
    /// What would stop [`Repo::advance`] to `tree` (or a commit) now. Changes nothing.
    pub async fn preflight(
        &self,
        branch: &str,
        expected: &str,
        tree: &str,
        included: Option<&str>,
    ) -> Result<Option<Obstacle>> {
        let tip = self.tip(branch).await?;
        if tip != expected {
            return Ok(Some(Obstacle::BaseMoved { tip }));
        }
        let checkouts = self.checkouts_of(branch).await?;
        for checkout in &checkouts {
            let git_dir = git_dir(checkout)?;
            if !IndexLock::is_ours(&git_dir)
                && !lock::is_released(&git_dir.join("index.lock")).await
            {
                return Ok(Some(locked(checkout, &git_dir)));
            }
        }
        let step = Move { included, ..Move::new(branch, expected, tree) };
        Ok(self.survey(&checkouts, &self.plan(&step).await?).await?.err())
    }

    /// Moves `branch` from `expected` to `commit`, and updates the checkouts that are on it.
    /// `included` is what [`Worktree::create`](crate::Worktree::create) returned.
    pub async fn advance(
        &self,
        branch: &str,
        expected: &str,
        commit: &str,
        included: Option<&str>,
    ) -> Result<Advance> {
        self.move_branch(&Move {
            included,
            is_landing: true,
            ..Move::new(branch, expected, commit)
        })
        .await
    }

    pub(crate) async fn move_branch(&self, step: &Move<'_>) -> Result<Advance> {
        let lock = lock::exclusive(&self.common_dir()?).await?;
        self.clear_own_locks().await?;
        let checkouts = self.checkouts_of(step.branch).await?;
        let tip = self.tip(step.branch).await?;
        if tip != step.from {
            let is_done =
                tip == step.to || (step.undoes.is_none() && self.contains(&tip, step.to).await?);
            return Ok(if is_done {
                Advance::Landed
            } else {
                Advance::Refused(Obstacle::BaseMoved { tip })
            });
        }
        let mut locks = Vec::new();
        for checkout in &checkouts {
            let git_dir = git_dir(checkout)?;
            match IndexLock::acquire(&git_dir).await? {
                Some(lock) => locks.push(lock),
                None => return Ok(Advance::Refused(locked(checkout, &git_dir))),
            }
        }
        // The user may have switched or committed while we waited for the locks.
        let tip = self.tip(step.branch).await?;
        if tip != step.from || self.checkouts_of(step.branch).await? != checkouts {
            return Ok(Advance::Refused(Obstacle::BaseMoved { tip }));
        }
        let plan = self.plan(step).await?;
        let updates = match self.survey(&checkouts, &plan).await? {
            Ok(updates) => updates,
            Err(obstacle) => return Ok(Advance::Refused(obstacle)),
        };
        let was_cut_short = step.is_landing && self.resolve(&edits_ref(step.to)).await?.is_some();
        // Only the first try sees the user's files: a later one may find ours in their place.
        if step.is_landing && !was_cut_short {
            self.pin_edits(step, &plan, &updates).await?;
        }
        let Err(error) = self.apply(step, &updates).await else { return Ok(Advance::Landed) };
        let tip = self.tip(step.branch).await?;
        if tip == step.to {
            return Ok(Advance::Landed);
        }
        for update in &updates {
            update.revert(&self.git).await?;
        }
        // Those updates began from the files that the killed try had written.
        if was_cut_short {
            let back = Move { undoes: Some(step.to), ..Move::new(step.branch, step.to, step.from) };
            let updates = self.survey(&checkouts, &self.plan(&back).await?).await?;
            for update in updates.unwrap_or_default() {
                update.apply(&self.git).await?;
            }
        }
        if step.is_landing {
            // Deleting a ref takes the repository's lock itself.
            drop((locks, lock));
            self.delete_ref(&edits_ref(step.to)).await?;
        }
        if tip == step.from {
            Err(error)
        } else {
            Ok(Advance::Refused(Obstacle::BaseMoved { tip }))
        }
    }

    async fn apply(&self, step: &Move<'_>, updates: &[Update]) -> Result<()> {
        for update in updates {
            update.apply(&self.git).await?;
        }
        let moving = self.common_dir()?.join(MOVING);
        files::write(&moving, head(step.branch))?;
        let swap =
            self.git("update-ref -m flowsmith").arg(head(step.branch)).args([step.to, step.from]);
        swap.run().await.and(files::remove(&moving))
    }

    /// Removes the locks of a move that was killed. Hold the repository's own lock.
    pub(crate) async fn clear_own_locks(&self) -> Result<()> {
        let moving = self.common_dir()?.join(MOVING);
        if let Some(name) = files::read(&moving)? {
            self.clear_ref_lock(&crate::command::text(&name)).await?;
            lock::clear_stale(&git_dir(&self.root)?.join("HEAD.lock")).await?;
            files::remove(&moving)?;
        }
        for (checkout, _) in self.checkouts().await? {
            let git_dir = git_dir(&checkout)?;
            if IndexLock::is_ours(&git_dir) {
                files::remove(&git_dir.join("index.lock"))?;
            }
        }
        Ok(())
    }

    async fn plan(&self, step: &Move<'_>) -> Result<Plan> {
        let changes = self.git.diff(&self.root, step.from, step.to).await?;
        let (mut included, mut restored) = (BTreeMap::new(), BTreeMap::new());
        if let Some(tree) = step.included {
            let edits = self.git.diff(&self.root, step.from, tree).await?;
            included.extend(edits.into_iter().map(|(path, edit)| (path, edit.after)));
        }
        if let Some(landed) = step.undoes
            && let Some(edits) = self.resolve(&edits_ref(landed)).await?
        {
            let mut edits = self.git.diff(&self.root, &format!("{edits}^"), &edits).await?;
            edits.retain(|path, edit| {
                changes.get(path).is_some_and(|change| change.after == edit.before)
            });
            restored.extend(edits.into_iter().map(|(path, edit)| (path, edit.after)));
        }
        Ok(Plan { changes, included, restored })
    }

    async fn survey(
        &self,
        checkouts: &[PathBuf],
        plan: &Plan,
    ) -> Result<Result<Vec<Update>, Obstacle>> {
        let mut updates = Vec::new();
        for checkout in checkouts.iter().cloned() {
            if let Some(with) = unfinished(&git_dir(&checkout)?) {
                return Ok(Err(Obstacle::Busy { checkout, with: with.to_owned() }));
            }
            let update = Update::survey(&self.git, &checkout, plan).await?;
            if !update.overlaps.is_empty() {
                return Ok(Err(Obstacle::Overlap { checkout, files: update.overlaps }));
            }
            updates.push(update);
        }
        Ok(Ok(updates))
    }

    async fn pin_edits(&self, step: &Move<'_>, plan: &Plan, updates: &[Update]) -> Result<()> {
        let mut edits = Vec::new();
        for (path, file) in updates.iter().flat_map(|update| &update.files) {
            if plan.changes[path].before != file.before {
                edits.push((path.clone(), file.before.clone()));
            }
        }
        let index = Index::of_tree(&self.git, &self.root, step.from).await?;
        index.set(&edits).await?;
        let commit = self
            .bookkeep(&index.write_tree().await?, &[step.from.to_owned()], "Uncommitted edits")
            .await?;
        self.set_ref(&edits_ref(step.to), &commit).await
    }

    pub(crate) async fn is_checked_out(&self, branch: &str) -> Result<bool> {
        Ok(!self.checkouts_of(branch).await?.is_empty())
    }

    async fn checkouts_of(&self, branch: &str) -> Result<Vec<PathBuf>> {
        let name = Some(head(branch).into_bytes());
        let checkouts = self.checkouts().await?.into_iter();
        Ok(checkouts.filter(|(_, on)| *on == name).map(|(path, _)| path).collect())
    }

    /// Each checkout that is on disk, with the ref that it is on or is rebasing.
    async fn checkouts(&self) -> Result<Vec<(PathBuf, Option<Vec<u8>>)>> {
        let list = self.git("worktree list --porcelain -z").bytes().await?;
        let mut checkouts = Vec::new();
        for record in records(&list) {
            if let Some(path) = record.strip_prefix(b"worktree ") {
                checkouts.push((path_from_bytes(path), None));
            } else if let (Some(name), Some((_, on))) =
                (record.strip_prefix(b"branch "), checkouts.last_mut())
            {
                *on = Some(name.to_vec());
            }
        }
        // Git lists a submodule, or a repository with a separate git folder, by that folder.
        if let Some((main, _)) = checkouts.first_mut()
            && git_dir(&self.root)? == self.common_dir()?
        {
            main.clone_from(&self.root);
        }
        checkouts.retain(|(path, _)| git_dir(path).is_ok());
        for (path, on) in checkouts.iter_mut().filter(|(_, on)| on.is_none()) {
            // Another run's scratch worktree can go at any moment.
            let Ok(folder) = git_dir(path) else { continue };
            for file in ["rebase-merge/head-name", "rebase-apply/head-name"] {
                if let Some(name) = files::read(&folder.join(file))? {
                    *on = Some(name.trim_ascii_end().to_vec());
                }
            }
        }
        Ok(checkouts)
    }
}

pub(crate) fn unfinished(git_dir: &Path) -> Option<&'static str> {
    let signs = [
        ("rebase-merge", "a rebase"),
        ("rebase-apply", "a rebase"),
        ("MERGE_HEAD", "a merge"),
        ("CHERRY_PICK_HEAD", "a cherry-pick"),
        ("REVERT_HEAD", "a revert"),
    ];
    signs.into_iter().find(|(file, _)| git_dir.join(file).exists()).map(|(_, what)| what)
}

pub(crate) fn locked(checkout: &Path, git_dir: &Path) -> Obstacle {
    let with = format!("a git command that holds {}", git_dir.join("index.lock").display());
    Obstacle::Busy { checkout: checkout.to_owned(), with }
}
