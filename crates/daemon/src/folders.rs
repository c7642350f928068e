//! Tells what a check wrote from what others wrote, by knowing who is at work in each folder.
//!
//! What changes while only checks run is their residue. If an agent or a command ran at the same time, nothing is
//! put down to the checks, and their evidence goes stale instead.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use flowsmith_failure::{Explained, Result};
use flowsmith_git::{Git, Snapshot};
use parking_lot::Mutex;

#[derive(Default)]
pub(crate) struct Folders {
    folders: Mutex<HashMap<PathBuf, Weak<Folder>>>,
    edits: Arc<Mutex<Edits>>,
}

#[derive(Default)]
struct Edits {
    /// Where agents and commands are at work, once for each.
    open: Vec<PathBuf>,
    /// Where checks are running, and whether an edit has overlapped them.
    watched: HashMap<PathBuf, bool>,
}

/// Holds the checks under way in one folder. Locking it also orders the git commands that look at the folder.
pub(crate) type Folder = tokio::sync::Mutex<Option<Checking>>;

pub(crate) struct Checking {
    /// Checks that overlap all count as having begun on this.
    pub(crate) before: Snapshot,
    running: usize,
}

/// An agent or command at work, until this is dropped.
pub(crate) struct Editing {
    path: PathBuf,
    edits: Arc<Mutex<Edits>>,
}

/// Checks at work in a folder, until [`Folders::leave`].
pub(crate) struct Visit {
    pub(crate) before: Snapshot,
    folder: Arc<Folder>,
    path: PathBuf,
    residue: PathBuf,
}

fn overlaps(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

impl Folders {
    pub(crate) fn get(&self, path: &Path) -> Arc<Folder> {
        let mut folders = self.folders.lock();
        folders.retain(|_, folder| folder.strong_count() > 0);
        folders.get(path).and_then(Weak::upgrade).unwrap_or_else(|| {
            let folder = Arc::default();
            folders.insert(path.into(), Arc::downgrade(&folder));
            folder
        })
    }

    pub(crate) fn edit(&self, path: &Path) -> Editing {
        let mut edits = self.edits.lock();
        edits.open.push(path.into());
        for (_, is_overlapped) in
            edits.watched.iter_mut().filter(|(folder, _)| overlaps(folder, path))
        {
            *is_overlapped = true;
        }
        Editing { path: path.into(), edits: self.edits.clone() }
    }

    pub(crate) async fn enter(&self, git: &Git, path: &Path, residue: PathBuf) -> Result<Visit> {
        let folder = self.get(path);
        let mut state = folder.lock().await;
        let checking = match &mut *state {
            Some(checking) => checking,
            vacant @ None => {
                {
                    let mut edits = self.edits.lock();
                    let is_overlapped = edits.open.iter().any(|other| overlaps(other, path));
                    edits.watched.insert(path.into(), is_overlapped);
                }
                vacant.insert(Checking {
                    before: git.snapshot(path, Some(&residue)).await.explained()?,
                    running: 0,
                })
            }
        };
        checking.running += 1;
        let before = checking.before.clone();
        drop(state);
        Ok(Visit { before, folder, path: path.into(), residue })
    }

    /// Says whether the folder may have changed during the visit.
    pub(crate) async fn leave(&self, git: &Git, visit: Visit) -> Result<bool> {
        let Visit { folder, path, residue, before } = visit;
        let mut state = folder.lock().await;
        state.iter_mut().for_each(|checking| checking.running -= 1);
        if state.take_if(|checking| checking.running == 0).is_none() {
            return Ok(true);
        }
        let after = git.snapshot(&path, Some(&residue)).await;
        if self.edits.lock().watched.remove(&path) == Some(true) {
            return Ok(true);
        }
        let after = after.explained()?;
        git.record_residue(&path, &residue, &before, &after).await.explained()?;
        Ok(after.raw != before.raw)
    }
}

impl Drop for Editing {
    fn drop(&mut self) {
        let open = &mut self.edits.lock().open;
        if let Some(index) = open.iter().position(|path| *path == self.path) {
            open.swap_remove(index);
        }
    }
}
