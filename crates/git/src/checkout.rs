//! Brings a checkout's files and index from one commit to another, around the user's own edits.
//!
//! Git rewrites a file in place, so a kill can leave half of it, which would then pass for an edit.
//! Here each file is written aside and renamed: it is always the old one or the new one.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
};

use crate::{
    Error, Git, Result,
    entry::{Change, Diff, Entry, path_list, shown},
    files,
    index::Index,
    site::git_dir,
};

/// In a checkout's git folder: files on their way in.
const STAGING: &str = "flowsmith-staging";

/// What a move does to any checkout of the branch.
pub(crate) struct Plan {
    pub changes: Diff,
    /// Uncommitted versions that the new commit builds on, and so may replace.
    pub included: BTreeMap<PathBuf, Entry>,
    /// Uncommitted versions to leave on disk instead of the new commit's.
    pub restored: BTreeMap<PathBuf, Entry>,
}

/// A plan held against one checkout.
pub(crate) struct Update {
    dir: PathBuf,
    /// From what is on disk to what should be.
    pub files: Diff,
    /// Where the user's edits are in the way. Apply the update only if there are none.
    pub overlaps: Vec<String>,
    original: Index,
    updated: Index,
}

impl Update {
    /// Reads the checkout and changes nothing.
    pub async fn survey(git: &Git, dir: &Path, plan: &Plan) -> Result<Self> {
        let original = Index::copy(git, dir)?;
        let staged = original.entries().await?;
        let on_disk = on_disk(git, dir, &plan.changes).await?;
        let (mut files, mut overlaps) = (Diff::new(), BTreeSet::new());
        for (path, Change { before, after }) in &plan.changes {
            let wanted = plan.restored.get(path).unwrap_or(after);
            let known = [Some(before), Some(after), Some(wanted), plan.included.get(path)];
            let is_known = |found| known.iter().flatten().any(|entry| entry.matches(found));
            let in_index = staged.get(path);
            let found = match on_disk.get(path) {
                None if before.is_submodule() || in_index.is_some_and(|it| it.skipped) => {
                    Some(before)
                }
                found => found,
            };
            if !is_known(found)
                || !is_known(in_index.map(|it| &it.entry))
                || in_index.is_some_and(|it| it.conflicted)
            {
                overlaps.insert(path.clone());
            }
            let before = found.cloned().unwrap_or_else(|| Entry::absent(&after.id));
            files.insert(path.clone(), Change { before, after: wanted.clone() });
        }

        // A file cannot go where a folder with files stays, nor below a file that stays.
        let stays = |path: &Path| files.get(path).is_none_or(|change| change.after.is_file());
        for (path, change) in files.iter().filter(|(_, change)| !change.after.is_absent()) {
            let staged_above = path.ancestors().skip(1).find(|above| staged.contains_key(*above));
            let above = [files::blocker(dir, path), staged_above].into_iter().flatten();
            overlaps.extend(above.filter(|above| stays(above)).map(Path::to_owned));
            let staged_below = staged.range(path.clone()..).map(|(below, _)| below);
            let staged_below = staged_below.take_while(|below| below.starts_with(path));
            overlaps.extend(staged_below.filter(|below| *below != path && stays(below)).cloned());
            let target = dir.join(path);
            if change.after.is_file()
                && files::is_folder(&target)
                && files::any_file(&target, &mut |file| {
                    stays(file.strip_prefix(dir).unwrap_or(file))
                })?
            {
                overlaps.insert(path.clone());
            }
        }

        let updated = Index::copy(git, dir)?;
        let entries: Vec<_> = plan
            .changes
            .iter()
            .map(|(path, change)| (path.clone(), change.after.clone()))
            .collect();
        updated.set(&entries).await?;
        let overlaps = overlaps.iter().map(shown).collect();
        Ok(Self { dir: dir.to_owned(), files, overlaps, original, updated })
    }

    /// Hold the checkout's index lock from the survey on.
    pub async fn apply(&self, git: &Git) -> Result<()> {
        self.write(git, &self.updated, |change| &change.after).await
    }

    /// Takes back all or part of [`Self::apply`].
    pub async fn revert(&self, git: &Git) -> Result<()> {
        self.write(git, &self.original, |change| &change.before).await
    }

    async fn write(&self, git: &Git, index: &Index, side: fn(&Change) -> &Entry) -> Result<()> {
        let differing = self.files.iter().filter(|(_, change)| change.before != change.after);
        let entries: Vec<_> =
            differing.map(|(path, change)| (path.clone(), side(change).clone())).collect();
        let git_dir = git_dir(&self.dir)?;
        let staging = git_dir.join(STAGING);
        let written = async {
            files::remove_large(&staging).await?;
            let source = Index::copy(git, &self.dir)?;
            source.set(&entries).await?;
            let paths = path_list(
                entries.iter().filter(|(_, entry)| entry.is_file()).map(|(path, _)| path),
            );
            source
                .export(&staging.join("files"))
                .args(["-z", "--stdin"])
                .input(paths)
                .run()
                .await?;
            // Not on another thread, which would go on after a cancellation had released the lock.
            place(&staging.join("files"), &self.dir, &entries)?;
            index.git("update-index -q --unmerged --ignore-submodules --refresh").answer().await?;
            files::copy(&index.path(), &staging.join("index"))?;
            files::rename(&staging.join("index"), &git_dir.join("index"))
        };
        let written = written.await;
        written.and(files::remove_large(&staging).await)
    }
}

/// The files and links that are at the changed paths, ignored or not.
async fn on_disk(git: &Git, dir: &Path, changes: &Diff) -> Result<BTreeMap<PathBuf, Entry>> {
    let is_file = |path: &Path| {
        let target = dir.join(path);
        files::exists(&target) && !files::is_folder(&target) && files::blocker(dir, path).is_none()
    };
    let present: Vec<PathBuf> = changes.keys().filter(|path| is_file(path)).cloned().collect();
    // The old entries tell git the modes and line ends to expect, and carry no "assume unchanged" mark.
    let old: Vec<_> =
        present.iter().map(|path| (path.clone(), changes[path].before.clone())).collect();
    let index = Index::empty(git, dir)?;
    index.set(&old).await?;
    index.add(&present).await?;
    Ok(index.entries().await?.into_iter().map(|(path, staged)| (path, staged.entry)).collect())
}

pub(crate) fn place(staging: &Path, dir: &Path, entries: &[(PathBuf, Entry)]) -> Result<()> {
    for (path, _) in entries.iter().filter(|(_, entry)| !entry.is_file()) {
        if files::blocker(dir, path).is_some() {
            continue;
        }
        // A submodule's files stay, as they do when git merges.
        if !files::is_folder(&dir.join(path)) {
            files::remove(&dir.join(path))?;
        }
        for folder in path.ancestors().filter(|folder| !folder.as_os_str().is_empty()) {
            // This fails for a folder that still holds something, which is to stay.
            let _ = fs::remove_dir(dir.join(folder));
        }
    }
    for (path, entry) in entries {
        let target = dir.join(path);
        if entry.is_submodule() {
            files::create_folder(&target)?;
        } else if entry.is_file() {
            if files::is_folder(&target) && !files::any_file(&target, &mut |_| true)? {
                files::remove(&target)?;
            }
            move_in(&staging.join(path), &target)?;
        }
    }
    Ok(())
}

pub(crate) fn move_in(from: &Path, to: &Path) -> Result<()> {
    match files::rename(from, to) {
        // A worktree can be on another disk than its git folder.
        Err(Error::File { source, .. }) if source.kind() == io::ErrorKind::CrossesDevices => {
            let beside = to.with_file_name(format!(".{STAGING}"));
            files::remove(&beside)?;
            files::copy(from, &beside)?;
            files::rename(&beside, to)
        }
        moved => moved,
    }
}
