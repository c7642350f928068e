//! Opens a repository and answers questions about it. Nothing here changes it.

use std::path::{Path, PathBuf};

use flowsmith_host::path_from_bytes;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Git, Result,
    command::{Command, text},
    entry::shown,
    files, lock,
    site::{git_dir, resolved},
    status::{self, Item},
};

const OLDEST_GIT: (u32, u32) = (2, 39);

/// A repository, known by the top folder of the user's checkout.
#[derive(Debug, Clone)]
pub struct Repo {
    pub(crate) git: Git,
    pub(crate) root: PathBuf,
}

/// The branch that work starts from and lands on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    pub branch: String,
    pub commit: String,
}

impl Git {
    /// The repository that holds `folder`. It has a checkout and a commit, and git is new enough.
    pub async fn open(&self, folder: &Path) -> Result<Repo> {
        let path = folder.to_owned();
        let found = self.at(folder, "version").anywhere().text().await?;
        if version(&found).is_none_or(|version| version < OLDEST_GIT) {
            return Err(Error::TooOld { found });
        }
        let locate = self.at(folder, "rev-parse --is-bare-repository --show-toplevel").anywhere();
        let output = locate.output().await?;
        let root = match output.stdout.strip_prefix(b"false\n") {
            Some(root) if output.exit.success() => root.strip_suffix(b"\n").unwrap_or(root),
            _ if output.stdout.starts_with(b"true") => return Err(Error::Bare { path }),
            _ if text(&output.stderr).contains("not a git repository") => {
                git_dir(folder)?;
                return Err(Error::NoRepository { path });
            }
            _ => return Err(locate.failure(&output)),
        };
        let repo = self.repo(path_from_bytes(root));
        match repo.resolve("HEAD").await? {
            Some(_) => Ok(repo),
            None => Err(Error::NoCommit { path: repo.root }),
        }
    }

    /// A repository by the root that [`Git::open`] gave earlier. Checks nothing.
    pub fn repo(&self, root: impl Into<PathBuf>) -> Repo {
        Repo { git: self.clone(), root: root.into() }
    }

    /// The branch that a checkout or worktree is on; `None` if it is detached.
    pub async fn branch_of(&self, checkout: &Path) -> Result<Option<String>> {
        let name = self.at(checkout, "symbolic-ref --quiet HEAD").answer().await?;
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }
}

fn version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.strip_prefix("git version ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

impl Repo {
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Fails unless git knows whose name to put on a landing commit.
    pub async fn require_identity(&self) -> Result<()> {
        for role in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            let ask = self.git("var").arg(role).for_user().config("user.useConfigOnly", "true");
            if !ask.output().await?.exit.success() {
                return Err(Error::NoIdentity { path: self.root.clone() });
            }
        }
        Ok(())
    }

    /// The local branch `explicit`, or else the checkout's own, with its present commit.
    pub async fn base(&self, explicit: Option<&str>) -> Result<Base> {
        let branch = match explicit {
            Some(branch) => Some(branch.to_owned()),
            None => self.git.branch_of(&self.root).await?,
        };
        let branch = branch.ok_or_else(|| Error::DetachedHead { path: self.root.clone() })?;
        Ok(Base { commit: self.tip(&branch).await?, branch })
    }

    /// The commit that a local branch is at.
    pub async fn tip(&self, branch: &str) -> Result<String> {
        let unknown =
            || Error::UnknownBranch { path: self.root.clone(), branch: branch.to_owned() };
        self.branch_tip(branch).await?.ok_or_else(unknown)
    }

    /// The tree of a commit.
    pub async fn tree_of(&self, commit: &str) -> Result<String> {
        self.git("rev-parse --verify --end-of-options")
            .arg(format!("{commit}^{{tree}}"))
            .text()
            .await
    }

    /// The tracked files with staged or unstaged changes in the user's checkout.
    pub async fn dirty_files(&self) -> Result<Vec<String>> {
        let list =
            self.git(status::LIST).args(["--untracked-files=no", "--ignore-submodules=dirty"]);
        Ok(status::parse(&list.bytes().await?)
            .iter()
            .map(|Item { path, .. }| shown(path))
            .collect())
    }

    /// As [`Self::dirty_files`], between two moves of a branch. In the middle of one, its files would pass for edits.
    pub async fn dirty_files_at_rest(&self) -> Result<Vec<String>> {
        let _lock = lock::exclusive(&self.common_dir()?).await?;
        self.dirty_files().await
    }

    pub(crate) fn git(&self, words: &str) -> Command {
        self.git.at(&self.root, words)
    }

    /// The git folder that all worktrees share.
    pub fn common_dir(&self) -> Result<PathBuf> {
        let own = git_dir(&self.root)?;
        Ok(match files::read(&own.join("commondir"))? {
            Some(common) => resolved(&own.join(path_from_bytes(common.trim_ascii_end()))),
            None => own,
        })
    }
}
