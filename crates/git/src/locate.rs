//! Knows a checkout by its files alone, for questions that are asked too often to start git.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use flowsmith_host::{changed_at, file_id};

use crate::{Git, Repo, Result, command::text, files, site::git_dir};

/// A checkout or worktree. It need not have a commit.
#[derive(Debug, Clone)]
pub struct Checkout {
    pub(crate) repo: Repo,
    pub(crate) own: PathBuf,
    pub(crate) common: PathBuf,
}

impl Git {
    pub fn checkout(&self, top: &Path) -> Result<Checkout> {
        let repo = self.repo(top);
        Ok(Checkout { own: git_dir(top)?, common: repo.common_dir()?, repo })
    }
}

impl Checkout {
    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// The same for all worktrees: the first checkout, or else the git folder.
    pub fn home(&self) -> &Path {
        self.common.parent().filter(|_| self.common.ends_with(".git")).unwrap_or(&self.common)
    }

    /// A note in the git folder, which moves with the repository and is not cloned.
    pub fn note(&self, name: &str) -> Result<Option<String>> {
        Ok(files::read(&self.notes().join(name))?.map(|bytes| text(bytes.trim_ascii())))
    }

    pub fn set_note(&self, name: &str, note: &str) -> Result<()> {
        files::write(&self.notes().join(name), note)
    }

    pub(crate) fn notes(&self) -> PathBuf {
        self.common.join("flowsmith")
    }

    /// Changes when HEAD or any branch does. Git replaces the file of a ref that it moves.
    pub fn stamp(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let shared = ["packed-refs", "refs/heads", "refs/remotes", "reftable/tables.list"];
        let own = ["HEAD", "reftable/tables.list"].map(|name| self.own.join(name));
        let mut paths: Vec<_> =
            shared.iter().map(|name| self.common.join(name)).chain(own).collect();
        while let Some(path) = paths.pop() {
            let Ok(found) = path.symlink_metadata() else { continue };
            (&path, file_id(&found), changed_at(&found), found.len()).hash(&mut hasher);
            if found.is_dir() {
                paths.extend(files::children(&path).unwrap_or_default());
            }
        }
        hasher.finish()
    }

    /// The first commit of HEAD, if there is one.
    pub async fn first_commit(&self) -> Result<Option<String>> {
        let list =
            self.repo.git("rev-list --ignore-missing --first-parent --max-parents=0 HEAD --");
        Ok(list.text().await?.lines().next().map(Into::into))
    }

    pub async fn has_commit(&self, commit: &str) -> Result<bool> {
        Ok(self.repo.resolve(&format!("{commit}^{{commit}}")).await?.is_some())
    }

    pub async fn ignores(&self, path: &str) -> Result<bool> {
        let ask = self.repo.git("check-ignore --").var("GIT_LITERAL_PATHSPECS", "0");
        Ok(ask.arg(path).answer().await?.is_some())
    }

    pub async fn origin_url(&self) -> Result<Option<String>> {
        self.repo.git("config --get remote.origin.url").answer().await
    }

    /// As in `Name <address>`.
    pub async fn author(&self) -> Option<String> {
        let ask =
            self.repo.git("var GIT_AUTHOR_IDENT").for_user().config("user.useConfigOnly", "true");
        Some(format!("{}>", ask.text().await.ok()?.rsplit_once('>')?.0))
    }
}
