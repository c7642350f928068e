//! Removes a worktree so that it can be restored byte for byte.
//!
//! Its commits and trees are pinned. Then its folder becomes `files` in the kept folder, and only
//! what git can write again, and large ignored output, is deleted from there.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use flowsmith_host::path_from_bytes;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Git, Result, Worktree,
    entry::{listing, path_list, records, shown},
    files, include,
    index::Index,
    leftovers::is_cache,
    lock,
    refs::{head, private},
    site::{Site, write_link},
    status::{self, Kind},
};

/// Ignored folders that a build or an install makes again.
const OUTPUT: [&str; 9] =
    ["node_modules", "target", "build", "dist", ".venv", "venv", ".tox", ".next", ".gradle"];
/// The most bytes in such a folder that is kept.
const SMALL: u64 = 10 << 20;

// The contents of a kept folder.
pub(crate) const FILES: &str = "files";
pub(crate) const ADMIN: &str = "git";
const RECORD: &str = "removed.json";
/// The paths that restoring checks out again.
const CLEAN: &str = "clean";
/// The ignored paths that are too large to keep.
const LARGE: &str = "large";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Removed {
    /// Where the branch was.
    pub tip: Option<String>,
    /// Ignored build output and caches of over 10 MiB, which are gone for good.
    pub dropped: Vec<String>,
}

impl Worktree {
    /// Removes the worktree, and with `delete_branch` its branch unless that is checked out elsewhere.
    /// `kept` is a folder for this worktree alone, on the same file system.
    pub async fn remove(&self, kept: &Path, delete_branch: bool) -> Result<Removed> {
        let repo = &self.repo;
        let site = repo.site(&self.path)?;
        site.require_ours_or_empty()?;
        if !files::exists(&kept.join(FILES)) {
            if site.state()?.is_some() {
                self.set_aside(&site, kept).await?;
            }
        } else if site.holds_ours() {
            return Err(Error::file("keep the worktree in", kept)(
                std::io::ErrorKind::AlreadyExists.into(),
            ));
        }
        site.delete().await?;
        let folder = kept.to_owned();
        files::blocking(move || thin_out(&folder)).await?;
        let removed = match files::read_json::<Removed>(&kept.join(RECORD))? {
            Some(removed) => removed,
            None => Removed { tip: repo.branch_tip(&self.branch).await?, dropped: Vec::new() },
        };
        if delete_branch
            && let Some(tip) = repo.branch_tip(&self.branch).await?
            && removed.tip.as_ref() == Some(&tip)
            && !repo.is_checked_out(&self.branch).await?
        {
            repo.set_ref(&self.deleted_ref(&tip), &tip).await?;
            repo.delete_ref(&head(&self.branch)).await?;
        }
        Ok(removed)
    }

    /// Puts back what [`Worktree::remove`] took: branch, HEAD, index and files. Empties `kept`.
    pub async fn restore(&self, kept: &Path) -> Result<()> {
        let repo = &self.repo;
        let site = repo.site(&self.path)?;
        let folder = kept.join(FILES);
        if files::exists(&folder) {
            if site.holds_ours() {
                return Err(Error::NotOurs { path: self.path.clone() });
            }
            site.delete().await?;
            let removed: Removed = files::read_json(&kept.join(RECORD))?.unwrap_or_default();
            if let Some(tip) = removed.tip {
                match repo.branch_tip(&self.branch).await? {
                    None => repo.set_ref(&head(&self.branch), &tip).await?,
                    Some(now) if now == tip && !repo.is_checked_out(&self.branch).await? => {}
                    Some(_) => return Err(self.branch_taken()),
                }
            }
            files::copy_large(&kept.join(ADMIN), &site.admin).await?;
            write_link(&folder, &site.admin)?;
            let write = repo.git.at(&folder, "checkout-index --force -z --stdin");
            let write = write.config("core.autocrlf", "false").config("core.eol", "lf");
            write.input(files::read(&kept.join(CLEAN))?.unwrap_or_default()).run().await?;
            files::rename(&folder, &site.path)?;
        }
        self.repair().await?;
        files::remove_large(&kept.join(ADMIN)).await?;
        [RECORD, CLEAN, LARGE].iter().try_for_each(|name| files::remove(&kept.join(name)))
    }

    fn deleted_ref(&self, commit: &str) -> String {
        private(&self.key, &format!("removed/{commit}"))
    }

    /// Until the closing rename, the worktree is whole and a repeat looks at it afresh.
    async fn set_aside(&self, site: &Site, kept: &Path) -> Result<()> {
        if !site.holds_ours() {
            // Someone deleted the folder. The record still has its commits and index.
            site.link()?;
            self.repo.git.at(&site.path, "checkout-index --all").run().await?;
        }
        self.repair().await?;
        let _lock = lock::exclusive(&site.admin).await?;
        site.clear_locks().await?;
        let tip = self.pin_everything(site).await?;
        let (clean, large) = disposable(&self.repo.git, site).await?;
        flowsmith_host::create_private_dir(kept)?;
        files::copy_large(&site.admin, &kept.join(ADMIN)).await?;
        // Without this file git ignores the record while it is being copied back.
        files::remove(&kept.join(ADMIN).join("gitdir"))?;
        files::write(&kept.join(CLEAN), path_list(&clean))?;
        files::write(&kept.join(LARGE), path_list(&large))?;
        files::write_json(
            &kept.join(RECORD),
            &Removed { tip, dropped: large.iter().map(shown).collect() },
        )?;
        files::rename(&site.path, &kept.join(FILES))
    }

    /// Pins the files, the index and every commit that HEAD has been at. Returns the branch's tip.
    async fn pin_everything(&self, site: &Site) -> Result<Option<String>> {
        let here = self.repo.git.repo(&site.path);
        let tip = here.branch_tip(&self.branch).await?;
        let mut commits: Vec<String> = tip.iter().cloned().collect();
        commits.extend(here.resolve("MERGE_HEAD").await?);
        if let Some(head) = here.resolve("HEAD").await? {
            commits.push(head);
            let visited =
                here.git("rev-list --walk-reflogs --max-count=1000 HEAD --").text().await?;
            commits.extend(visited.lines().map(Into::into));
        }
        let mut parents = here.independent(commits).await?;

        let index = Index::copy(&here.git, &site.path)?;
        let conflicted = index.entries().await?.into_iter().filter(|(_, staged)| staged.conflicted);
        let unfit: Vec<PathBuf> =
            conflicted.map(|(path, _)| path).chain(include::copied(&site.admin)?).collect();
        index.remove(&unfit).await?;
        parents.push(here.bookkeep(&index.write_tree().await?, &[], "Staged files").await?);

        let snapshot = self.snapshot().await?;
        self.repo.pin(&self.key, &snapshot.tree).await?;
        let commit = here.bookkeep(&snapshot.raw, &parents, "Removed worktree").await?;
        here.set_ref(&self.deleted_ref(&commit), &commit).await?;
        Ok(tip)
    }
}

/// The tracked files that git would write again exactly, and the large ignored paths.
pub(crate) async fn disposable(
    git: &Git,
    site: &Site,
) -> Result<(BTreeSet<PathBuf>, Vec<PathBuf>)> {
    let here = git.repo(&site.path);
    let is_plain = |words: &str| {
        let words: Vec<&str> = words.split_whitespace().collect();
        matches!(
            words[..],
            ["H", "i/lf", "w/lf", ..]
                | ["H", "i/none", "w/none", ..]
                | ["H", "i/-text", "w/-text", ..]
        ) && !words.contains(&"eol=crlf")
    };
    let tracked = here.git("ls-files -z -v --eol").bytes().await?;
    let mut clean: BTreeSet<PathBuf> =
        listing(&tracked).filter(|(words, _)| is_plain(words)).map(|(_, path)| path).collect();
    let copied = include::copied(&site.admin)?;
    clean.retain(|path| !copied.contains(path));
    let mut ignored = Vec::new();
    for item in status::parse(&here.git(status::LIST_ALL).arg("--ignored=matching").bytes().await?)
    {
        clean.remove(&item.path);
        let is_output =
            OUTPUT.iter().any(|name| item.path.ends_with(name)) || is_cache(&site.path, &item.path);
        if item.kind == Kind::Ignored && is_output {
            ignored.push(item.path);
        }
    }
    let root = site.path.clone();
    files::blocking(move || {
        let mut large = Vec::new();
        for path in ignored {
            let mut bytes = 0;
            let mut is_over = |file: &Path| {
                if !copied.contains(file.strip_prefix(&root).unwrap_or(file)) {
                    bytes += file.symlink_metadata().map_or(0, |found| found.len());
                }
                bytes > SMALL
            };
            if files::any_file(&root.join(&path), &mut is_over)? {
                large.push(path);
            }
        }
        Ok((clean, large))
    })
    .await
}

fn thin_out(kept: &Path) -> Result<()> {
    let folder = kept.join(FILES);
    let spared = include::copied(&kept.join(ADMIN))?.iter().map(|path| folder.join(path)).collect();
    for list in [CLEAN, LARGE] {
        for path in records(&files::read(&kept.join(list))?.unwrap_or_default()) {
            files::remove_except(&folder.join(path_from_bytes(path)), &spared)?;
        }
    }
    Ok(())
}
