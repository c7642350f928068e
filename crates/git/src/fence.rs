//! Puts back the edits that a rule forbids. They are pinned before any file changes.

use std::path::{Path, PathBuf};

use flowsmith_discipline::fence::{Breach, Edit, Fence, Kind, Rule, Ruling, steers_a_runner};
use serde::{Deserialize, Serialize};

use crate::{
    Repo, Result, Snapshot, Worktree,
    checkout::{move_in, place},
    entry::{Entry, path_list, shown},
    files, include,
    index::Index,
    residue,
    site::git_dir,
    texts::Reader,
};

/// In a checkout's git folder: files on their way back, and ignored ones that stood in their way.
const STAGING: &str = "flowsmith-fence";
const DISPLACED: &str = "flowsmith-displaced";
/// What a runner may read in a folder that git ignores whole.
const PROBED: [&str; 5] = ["conftest.py", "__init__.py", "__main__.py", "config.toml", "config"];

pub struct Fencing<'a> {
    /// The top of the worktree, or of the checkout that is worked on in place.
    pub folder: &'a Path,
    pub worktree: Option<&'a Worktree>,
    pub residue: &'a Path,
    /// Names the private refs.
    pub key: &'a str,
    /// The trees of the run's start and of the seal.
    pub start: &'a str,
    pub seal: &'a str,
    pub rule: &'a Rule,
    /// The same for a repeat, which then also reports what the earlier try put back.
    pub attempt: &'a str,
    /// For the worktree's commits.
    pub message: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fenced {
    /// The folder as it is left. A worktree's branch has it.
    pub snapshot: Snapshot,
    pub changed: Vec<String>,
    pub put_back: Vec<Breach>,
    /// The commit that has the files as they were found.
    pub pinned: Option<String>,
    pub missing: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Journal {
    attempt: String,
    put_back: Vec<Breach>,
    pinned: Option<String>,
}

impl Repo {
    pub async fn fence(&self, fencing: &Fencing<'_>) -> Result<Fenced> {
        let Fencing { folder, seal, attempt, .. } = *fencing;
        let (reader, journal_file) = (
            self.reader(fencing.rule, fencing.start, seal),
            fencing.residue.with_extension("fenced"),
        );
        let earlier =
            files::read_json::<Journal>(&journal_file)?.filter(|it| it.attempt == attempt);
        let mut journal =
            earlier.unwrap_or(Journal { attempt: attempt.into(), ..Journal::default() });
        let mut snapshot = self.look(fencing).await?;
        let unseen = self.unseen(fencing, &snapshot, &reader).await?;
        let (unseen, deleted): (Vec<_>, Vec<_>) =
            unseen.into_iter().partition(|path| is_on_disk(folder, path));
        let mut now = self.with_files(folder, &snapshot.tree, unseen).await?;
        if !deleted.is_empty() {
            let index = Index::of_tree(&self.git, folder, &now).await?;
            index.remove(&deleted).await?;
            now = index.write_tree().await?;
        }

        let diff = self.git.diff(folder, seal, &now).await?;
        let edits = diff.iter().map(|(path, change)| Edit {
            path: shown(path),
            before: kind(&change.before),
            after: kind(&change.after),
            is_ignored: change.after.is_absent() && is_on_disk(folder, path),
        });
        let edits: Vec<_> = edits.collect();
        let rulings = reader.ask(&now, |fence| fence.judge(&edits)).await?;
        let (mut entries, mut breaches) = (Vec::new(), Vec::new());
        for ((path, change), ruling) in diff.into_iter().zip(rulings) {
            let (entry, why) = match ruling {
                Ruling::Keep => continue,
                Ruling::Sweep => (change.before, None),
                Ruling::PutBack(why) => (change.before, Some(why)),
                Ruling::Mend { text, why } => {
                    let id =
                        self.git("hash-object -w --stdin --no-filters").input(text).text().await?;
                    let mode = if change.before.is_file() {
                        change.before.mode
                    } else {
                        change.after.mode
                    };
                    (Entry::new(&mode, &id), Some(why))
                }
            };
            breaches.extend(why.map(|why| Breach { path: shown(&path), why }));
            entries.push((path, entry));
        }

        if !breaches.is_empty() {
            let paths =
                entries.iter().flat_map(|(path, _)| [Some(&**path), files::blocker(folder, path)]);
            let found =
                self.with_files(folder, &now, paths.flatten().map(Into::into).collect()).await?;
            let pinned = self.resolve(&self.pin(fencing.key, &found).await?).await?;
            journal.pinned = journal.pinned.or(pinned);
            journal.put_back.extend(breaches);
            journal.put_back.sort_by(|a, b| a.path.cmp(&b.path));
            journal.put_back.dedup_by(|a, b| a.path == b.path);
            files::write_json(&journal_file, &journal)?;
        }
        if !entries.is_empty() {
            self.write_back(fencing, &entries).await?;
            snapshot = self.look(fencing).await?;
        }
        Ok(Fenced {
            changed: self.git.diff(folder, seal, &snapshot.tree).await?.keys().map(shown).collect(),
            missing: reader.ask(&snapshot.tree, |fence| fence.missing()).await?,
            snapshot,
            put_back: journal.put_back,
            pinned: journal.pinned,
        })
    }

    /// `tree` with each file that one of `edits`, a tree before and one after, has changed.
    pub async fn with_edits(
        &self,
        folder: &Path,
        tree: &str,
        edits: &[(String, String)],
    ) -> Result<String> {
        if edits.is_empty() {
            return Ok(tree.into());
        }
        let index = Index::of_tree(&self.git, folder, tree).await?;
        for (before, after) in edits {
            let diff = self.git.diff(folder, before, after).await?.into_iter();
            index.set(&diff.map(|(path, change)| (path, change.after)).collect::<Vec<_>>()).await?;
        }
        index.write_tree().await
    }

    async fn look(&self, fencing: &Fencing<'_>) -> Result<Snapshot> {
        match fencing.worktree {
            Some(worktree) => Ok(worktree.checkpoint(fencing.message).await?.snapshot),
            None => self.git.snapshot(fencing.folder, Some(fencing.residue)).await,
        }
    }

    /// What a check would read and the tree does not show: a runner's settings that are ignored or that a check wrote,
    /// and masked edits to protected files, or their deletion.
    /// What the set-up wrote is spared, as are a person's own ignored files.
    async fn unseen(
        &self,
        fencing: &Fencing<'_>,
        snapshot: &Snapshot,
        reader: &Reader<'_>,
    ) -> Result<Vec<PathBuf>> {
        let (folder, mut paths) = (fencing.folder, Vec::new());
        if snapshot.raw != snapshot.tree {
            paths.extend(self.git.diff(folder, &snapshot.tree, &snapshot.raw).await?.into_keys());
        }
        let deleted: Vec<_> = paths.extract_if(.., |path| !is_on_disk(folder, path)).collect();
        if let Some(worktree) = fencing.worktree {
            for path in worktree.leftovers().await?.into_iter().map(PathBuf::from) {
                paths.extend(PROBED.map(|name| path.join(name)));
                paths.push(path);
            }
        }
        let modified = |path: &Path| path.symlink_metadata().and_then(|it| it.modified()).ok();
        let (set_up, copied) =
            (modified(&residue::sealed(fencing.residue)), include::copied(&git_dir(folder)?)?);
        paths.retain(|path| {
            is_on_disk(folder, path)
                && !copied.contains(path)
                && modified(&folder.join(path)) > set_up
        });
        paths.extend(deleted);
        if paths.is_empty() {
            return Ok(paths);
        }
        let matters = |fence: &Fence, path: &str| steers_a_runner(path) || fence.protects(path);
        let chosen =
            |fence: &Fence| paths.iter().filter(|it| matters(fence, &shown(it))).cloned().collect();
        reader.ask(&snapshot.tree, chosen).await
    }

    /// `tree` with those of `paths` that are on disk, ignored or not.
    async fn with_files(
        &self,
        folder: &Path,
        tree: &str,
        mut paths: Vec<PathBuf>,
    ) -> Result<String> {
        paths.retain(|path| is_on_disk(folder, path));
        if paths.is_empty() {
            return Ok(tree.into());
        }
        let index = Index::of_tree(&self.git, folder, tree).await?;
        index.add(&paths).await?;
        index.write_tree().await
    }

    async fn write_back(&self, fencing: &Fencing<'_>, entries: &[(PathBuf, Entry)]) -> Result<()> {
        let (folder, git_dir) = (fencing.folder, git_dir(fencing.folder)?);
        let staging = git_dir.join(STAGING);
        let (kept, gone): (Vec<_>, Vec<_>) = entries.iter().cloned().partition(|it| it.1.is_file());
        files::remove_large(&staging).await?;
        let source = Index::empty(&self.git, folder)?;
        source.set(&kept).await?;
        source
            .export(&staging)
            .args(["-z", "--stdin"])
            .input(path_list(kept.iter().map(|it| &it.0)))
            .run()
            .await?;
        residue::forget(fencing.residue, entries.iter().map(|it| &it.0))?;
        place(&staging, folder, &gone)?;
        for (path, _) in &kept {
            // What git does not hold may still be in the way, and nothing is written through a link.
            let obstacle = files::blocker(folder, path)
                .or(files::is_folder(&folder.join(path)).then_some(path));
            if let Some(obstacle) = obstacle {
                let aside = git_dir.join(DISPLACED).join(fencing.attempt).join(obstacle);
                move_in(&folder.join(obstacle), &aside)?;
            }
        }
        place(&staging, folder, &kept)?;
        files::remove_large(&staging).await?;
        // A worktree's index is ours. With the file in it again, no rule of ignoring and no flag can hide it.
        if fencing.worktree.is_some() {
            let index = Index::copy(&self.git, folder)?;
            index.set(entries).await?;
            files::copy(&index.path(), &staging)?;
            files::rename(&staging, &git_dir.join("index"))?;
        }
        Ok(())
    }
}

fn is_on_disk(folder: &Path, path: &Path) -> bool {
    let file = folder.join(path);
    files::exists(&file) && !files::is_folder(&file) && files::blocker(folder, path).is_none()
}

fn kind(entry: &Entry) -> Kind {
    match &*entry.mode {
        _ if entry.is_absent() => Kind::Absent,
        "100644" => Kind::File,
        "100755" => Kind::Executable,
        _ => Kind::Link,
    }
}
