//! Residue: what a check or set-up writes. It neither makes evidence stale nor lands.
//!
//! A residue file is a raw git diff. A path is masked back to its old side while it equals its new side.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use crate::{
    Git, Result, Snapshot,
    entry::{Change, Diff, parse_diff, print_diff},
    files,
    index::Index,
    lock,
    site::git_dir,
};

impl Git {
    /// Adds to the `residue` file what changed in `folder` between two snapshots taken with that file.
    /// Until something else changes, later snapshots have the tree `before.tree`.
    pub async fn record_residue(
        &self,
        folder: &Path,
        residue: &Path,
        before: &Snapshot,
        after: &Snapshot,
    ) -> Result<()> {
        if before.raw == after.raw {
            return Ok(());
        }
        let _lock = lock::exclusive(&git_dir(folder)?).await?;
        let mut known = read(residue)?;
        for (path, change) in self.diff(folder, &before.tree, &after.raw).await? {
            // A check that ran beside another may have begun on that one's half-written output.
            if known.get(&path).is_none_or(|earlier| earlier.after != change.after) {
                known.insert(path, change);
            }
        }
        files::write(residue, print_diff(&known))
    }
}

/// Marks the residue so far as the set-up's, which [`adopt_residue`] leaves alone.
pub fn seal_residue(residue: &Path) -> Result<()> {
    files::write(&sealed(residue), print_diff(&read(residue)?))
}

/// Lets what checks made of existing files count as work, such as a formatter's edits or an updated lock file.
pub fn adopt_residue(residue: &Path) -> Result<()> {
    let (mut known, sealed) = (read(residue)?, read(&sealed(residue))?);
    let count = known.len();
    known.retain(|path, change| !is_edit(change) || sealed.get(path) == Some(change));
    if known.len() < count { files::write(residue, print_diff(&known)) } else { Ok(()) }
}

/// Where the set-up's residue is recorded.
pub(crate) fn sealed(residue: &Path) -> PathBuf {
    residue.with_extension("sealed")
}

/// Lets whatever is at these paths count as work.
pub(crate) fn forget<'a>(residue: &Path, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let mut known = read(residue)?;
    let count = paths.filter(|path| known.remove(*path).is_some()).count();
    if count > 0 { files::write(residue, print_diff(&known)) } else { Ok(()) }
}

fn is_edit(change: &Change) -> bool {
    change.before.is_file() && change.after.is_file()
}

fn read(file: &Path) -> Result<Diff> {
    Ok(parse_diff(&files::read(file)?.unwrap_or_default()))
}

/// Takes the residue out of `index`, and lists its paths. An edit that is not among the `unstaged` was staged or
/// committed, and so is wanted. New files are not: `git add -A` sweeps them up unseen.
pub(crate) async fn mask(index: &Index, file: &Path, unstaged: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut residue = read(file)?;
    let unstaged: BTreeSet<_> = unstaged.iter().collect();
    residue.retain(|path, change| !is_edit(change) || unstaged.contains(path));
    if residue.is_empty() {
        return Ok(Vec::new());
    }
    let entries = index.entries().await?;
    residue
        .retain(|path, change| change.after.matches(entries.get(path).map(|staged| &staged.entry)));
    let originals: Vec<_> =
        residue.into_iter().map(|(path, change)| (path, change.before)).collect();
    index.set(&originals).await?;
    Ok(originals.into_iter().map(|(path, _)| path).collect())
}
