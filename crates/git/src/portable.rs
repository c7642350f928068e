//! Carries worktrees to another home, and their unmerged commits to another copy of the repository.
//!
//! Packing only reads. Adopting moves no ref that exists, and can be taken back.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use flowsmith_host::path_from_bytes;

use crate::{
    Error, Git, Result,
    command::Command,
    files, include, is_object_id,
    remove::{ADMIN, FILES},
    site::{Site, link_target},
};

const OURS: [&str; 2] = ["refs/flowsmith/", "refs/heads/flowsmith/"];
/// The length of a pack with no object is at most this.
const EMPTY_PACK: u64 = 44;

/// A worktree of ours, or what is kept of one.
pub struct Found {
    files: PathBuf,
    is_kept: bool,
    /// Its HEAD and index.
    pub record: PathBuf,
    /// The folder that the repository's worktrees share.
    pub git_dir: PathBuf,
}

pub fn worktree_record(folder: &Path, is_kept: bool) -> Option<Found> {
    let files = if is_kept { folder.join(FILES) } else { folder.into() };
    let link = link_target(&files)?;
    let git_dir = link.parent().filter(|it| it.ends_with("worktrees"))?.parent()?.into();
    Some(Found { files, is_kept, record: if is_kept { folder.join(ADMIN) } else { link }, git_dir })
}

/// What in a worktree is not its work, by whole paths.
pub struct Spare {
    /// What `.worktreeinclude` brought, which is often secret.
    pub copied: Vec<PathBuf>,
    /// Large folders that a build makes again.
    pub output: Vec<PathBuf>,
}

impl Git {
    fn within(&self, git_dir: &Path, words: &str) -> Command {
        self.at(git_dir, words).anywhere().var("GIT_DIR", git_dir)
    }

    pub async fn spare(&self, found: &Found) -> Result<Spare> {
        let whole = |path: PathBuf| found.files.join(path);
        let copied = include::copied(&found.record)?.into_iter().map(whole).collect();
        let mut output = Vec::new();
        if !found.is_kept && found.record.is_dir() {
            let site = Site::in_git_dir(&found.git_dir, &found.files);
            // Where git cannot tell, all of it counts as work.
            let (_, large) = crate::remove::disposable(self, &site).await.unwrap_or_default();
            output.extend(large.into_iter().map(whole));
        }
        Ok(Spare { copied, output })
    }

    async fn refs_within(&self, git_dir: &Path) -> Result<BTreeMap<String, String>> {
        let list = self.within(git_dir, "for-each-ref").arg("--format=%(refname) %(objectname)");
        let list = list.text().await?;
        Ok(list
            .lines()
            .filter_map(|it| it.split_once(' '))
            .map(|(name, id)| (name.into(), id.into()))
            .collect())
    }

    /// Writes what our refs and the worktrees with these records need, less what a clone would have. Gives those refs.
    pub async fn pack_work(
        &self,
        git_dir: &Path,
        records: &[&Path],
        pack: &Path,
    ) -> Result<BTreeMap<String, String>> {
        let (mut branches, mut wanted) = (Vec::new(), Vec::new());
        for record in records {
            for name in ["HEAD", "MERGE_HEAD"] {
                let text = files::read(&record.join(name))?.unwrap_or_default();
                let text = String::from_utf8_lossy(text.trim_ascii());
                branches.extend(text.strip_prefix("ref: ").map(String::from));
                wanted.extend(text.lines().filter(|it| is_object_id(it)).map(String::from));
            }
        }
        let (ours, others): (BTreeMap<_, _>, BTreeMap<_, _>) =
            (self.refs_within(git_dir).await?.into_iter()).partition(|(name, _)| {
                OURS.iter().any(|it| name.starts_with(it)) || branches.contains(name)
            });
        let has_remote = others.keys().any(|it| it.starts_with("refs/remotes/"));
        let cloned = if has_remote { "refs/remotes/" } else { "refs/heads/" };
        let had = others.iter().filter(|(name, _)| name.starts_with(cloned));
        wanted.extend(ours.values().cloned());
        wanted.extend(had.flat_map(|(_, id)| [format!("^{id}"), format!("^{id}^{{tree}}")]));
        let lines = String::from_iter(wanted.into_iter().map(|it| it + "\n"));
        let write = self.within(git_dir, "pack-objects --quiet --revs --indexed-objects --stdout");
        write.input(lines).write_to(pack).await.map(|()| ours)
    }
}

/// What has been added to one repository so far.
pub struct Adopted {
    git_dir: PathBuf,
    refs: Vec<String>,
    records: Vec<PathBuf>,
    /// The records of the old home's worktrees that are no longer this repository's.
    stale: Vec<PathBuf>,
    is_shared: bool,
}

impl Adopted {
    pub fn new(git_dir: &Path) -> Self {
        let git_dir = crate::site::resolved(git_dir);
        Self { git_dir, refs: Vec::new(), records: Vec::new(), stale: Vec::new(), is_shared: false }
    }

    /// Whether a worktree of the old home still has one of the branches checked out.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Adds the pack's objects, and the refs that are missing. Gives the branches that are elsewhere by now.
    pub async fn unpack(
        &mut self,
        git: &Git,
        pack: &Path,
        refs: &BTreeMap<String, String>,
    ) -> Result<Vec<String>> {
        let within = |words| git.within(&self.git_dir, words);
        if pack.symlink_metadata().map_err(Error::file("read", pack))?.len() > EMPTY_PACK {
            let name = format!("pack-{}", within("index-pack").arg(pack).text().await?);
            // Git does not see a pack until its index is there.
            for extension in ["pack", "idx"] {
                let to = self.git_dir.join("objects/pack").join(&name).with_extension(extension);
                if !files::exists(&to) {
                    let part = to.with_file_name(format!("tmp_{name}"));
                    files::create_parent(&to)?;
                    files::remove(&part)?;
                    files::copy(&pack.with_extension(extension), &part)?;
                    files::rename(&part, &to)?;
                }
            }
        }
        let now = git.refs_within(&self.git_dir).await?;
        let is_plain = |(name, id): &(&String, &String)| {
            (name.starts_with(OURS[0]) || name.starts_with("refs/heads/")) && is_object_id(id)
        };
        let (missing, there): (Vec<_>, Vec<_>) =
            refs.iter().filter(is_plain).partition(|it| !now.contains_key(it.0));
        let ids = String::from_iter(missing.iter().map(|(_, id)| format!("{id}\n")));
        within("rev-list --objects --quiet --stdin --not --all").input(ids).run().await?;
        let create = missing.iter().map(|(name, id)| format!("create {name}\0{id}\0"));
        within("update-ref -z --stdin").input(String::from_iter(create)).run().await?;
        self.refs.extend(missing.into_iter().map(|it| it.0.clone()));
        let moved = there.into_iter().filter(|(name, id)| now.get(*name) != Some(id));
        Ok(moved.filter_map(|(name, _)| name.strip_prefix("refs/heads/").map(Into::into)).collect())
    }

    /// Makes the files at `path` a worktree with this `record`. They were at `old` before.
    pub async fn attach(
        &mut self,
        git: &Git,
        path: &Path,
        record: &Path,
        old: &Path,
    ) -> Result<()> {
        let (site, before) =
            (Site::in_git_dir(&self.git_dir, path), Site::in_git_dir(&self.git_dir, old));
        if before.admin != site.admin && files::exists(&before.admin) {
            let back = files::read(&before.admin.join("gitdir"))?
                .map(|it| path_from_bytes(it.trim_ascii_end()));
            let in_use =
                back.and_then(|it| link_target(it.parent()?)).is_some_and(|it| it == before.admin);
            self.is_shared |= in_use;
            self.stale.extend((!in_use).then_some(before.admin));
        }
        // One that is there is of an earlier home at this path, since this one was empty.
        files::remove_large(&site.admin).await?;
        self.records.push(site.admin.clone());
        files::create_parent(&site.admin)?;
        for link in [record.join("gitdir"), record.join("commondir"), path.join(".git")] {
            files::remove(&link)?;
        }
        files::copy_large(record, &site.admin).await?;
        files::write(&site.admin.join("commondir"), "../..\n")?;
        site.link()?;
        git.relink_submodules(&site).await?;
        git.at(&site.path, "update-index -q --unmerged --refresh").answer().await.map(drop)
    }

    pub fn settle(self) -> Result<()> {
        self.stale.iter().try_for_each(|record| files::remove(record))
    }

    /// The objects stay, until git collects them.
    pub async fn take_back(self, git: &Git) -> Result<()> {
        self.records.iter().try_for_each(|record| files::remove(record))?;
        let delete = String::from_iter(self.refs.iter().map(|name| format!("delete {name}\0\0")));
        git.within(&self.git_dir, "update-ref -z --stdin").input(delete).run().await
    }
}
