//! A temporary index, in which trees are built without touching the user's.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{
    Error, Git, Result,
    command::Command,
    entry::{Entry, listing, path_list},
    files,
    site::git_dir,
};

const ADD_TRIES: usize = 4;

pub(crate) struct Index {
    git: Git,
    dir: PathBuf,
    folder: TempDir,
}

/// One path of an index.
pub(crate) struct Staged {
    pub entry: Entry,
    pub conflicted: bool,
    /// A sparse checkout leaves it off the disk.
    pub skipped: bool,
}

impl Index {
    pub fn empty(git: &Git, dir: &Path) -> Result<Self> {
        Ok(Self { git: git.clone(), dir: dir.to_owned(), folder: files::temporary_folder()? })
    }

    /// A copy of the index of the checkout `dir`, with its record of which files are unchanged.
    pub fn copy(git: &Git, dir: &Path) -> Result<Self> {
        let index = Self::empty(git, dir)?;
        let original = git_dir(dir)?.join("index");
        if original.exists() {
            files::copy(&original, &index.path())?;
        }
        Ok(index)
    }

    pub async fn of_tree(git: &Git, dir: &Path, tree: &str) -> Result<Self> {
        let index = Self::empty(git, dir)?;
        index.git("read-tree --no-sparse-checkout").arg(tree).run().await?;
        Ok(index)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub fn git(&self, words: &str) -> Command {
        self.git.at(&self.dir, words).var("GIT_INDEX_FILE", self.path())
    }

    pub async fn entries(&self) -> Result<BTreeMap<PathBuf, Staged>> {
        let list = self.git("ls-files -z -t --stage").bytes().await?;
        let parse = |(words, path): (String, PathBuf)| {
            let [tag, mode, id, stage] = words.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let entry = Entry::new(mode, id);
            Some((path, Staged { entry, conflicted: stage != "0", skipped: tag == "S" }))
        };
        Ok(listing(&list).filter_map(parse).collect())
    }

    /// Puts entries at paths; an absent entry removes its path.
    pub async fn set(&self, entries: &[(PathBuf, Entry)]) -> Result<()> {
        let (removed, added): (Vec<_>, Vec<_>) =
            entries.iter().partition(|(_, entry)| entry.is_absent());
        let mut input = Vec::new();
        for (path, entry) in removed.into_iter().chain(added) {
            input.extend(format!("{} {}\t", entry.mode, entry.id).bytes());
            input.extend(path_list([path]));
        }
        self.feed("update-index -z --index-info", input).await
    }

    /// Takes these paths as they are on disk. Git gives up on a file that is cut short or removed while it reads,
    /// as when an editor or an agent saves it, so it gets a few tries.
    pub async fn add(&self, paths: &[PathBuf]) -> Result<()> {
        let add =
            || self.feed("update-index -z --add --remove --replace --stdin", path_list(paths));
        for _ in 1..ADD_TRIES {
            match add().await {
                Err(Error::Failed { .. }) => {}
                done => return done,
            }
        }
        add().await
    }

    pub async fn remove(&self, paths: &[PathBuf]) -> Result<()> {
        self.feed("update-index -z --force-remove --stdin", path_list(paths)).await
    }

    async fn feed(&self, words: &str, input: Vec<u8>) -> Result<()> {
        if input.is_empty() { Ok(()) } else { self.git(words).input(input).run().await }
    }

    /// A command that writes files below `folder` instead of into the checkout.
    pub fn export(&self, folder: &Path) -> Command {
        let mut prefix = OsString::from("--prefix=");
        prefix.push(folder.join(""));
        self.git("checkout-index --force --ignore-skip-worktree-bits").arg(prefix)
    }

    pub async fn write_tree(&self) -> Result<String> {
        self.git("write-tree").text().await
    }
}
