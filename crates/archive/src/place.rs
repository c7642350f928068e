//! Moves what was unpacked into the home, so that it can all be taken back, even after a crash.
//!
//! A journal names every path before any is made. While it is there no daemon starts, and the next import begins by
//! removing what it names.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use flowsmith_protocol::rpc::Error;

use crate::{Cannot, Result, children, layout::STAGE, name_of, present};

fn journal(home: &Path) -> PathBuf {
    home.join(STAGE).join("placed.json")
}

pub fn require_no_half_import(home: &Path) -> Result<()> {
    if !is_half_done(home) {
        return Ok(());
    }
    Err(Error::refused(format!("an import into {} has not finished", home.display()))
        .hint("If it was cut short, run `flowsmith import --from FILE` again."))
}

pub(crate) fn is_half_done(home: &Path) -> bool {
    journal(home).exists()
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    let is_folder = path.symlink_metadata().is_ok_and(|it| it.is_dir());
    let removed = if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    present(removed).map(drop).cannot("remove", path)
}

/// Removes the stage, and what has been placed from it.
pub(crate) fn take_back(home: &Path) -> Result<()> {
    let path = journal(home);
    if let Some(text) = present(fs::read(&path)).cannot("read", &path)? {
        let placed: Vec<PathBuf> = serde_json::from_slice(&text).cannot("read", &path)?;
        placed.iter().try_for_each(|path| remove(path))?;
    }
    remove(&home.join(STAGE))
}

/// From here the import counts.
pub(crate) fn settle(home: &Path) -> Result<()> {
    remove(&journal(home))
}

/// Pairs of a path in the stage and its place.
#[derive(Default)]
pub(crate) struct Placing {
    pairs: Vec<(PathBuf, PathBuf)>,
    pub notes: Vec<String>,
}

impl Placing {
    /// A file that is there already stays. One that differs from it is put beside it.
    pub fn add(&mut self, from: &Path, to: &Path) -> Result<()> {
        for from in children(from)? {
            let mut to = to.join(from.file_name().unwrap_or_default());
            if from.symlink_metadata().is_ok_and(|it| it.is_dir()) && to.is_dir() {
                self.add(&from, &to)?;
                continue;
            }
            if to.symlink_metadata().is_ok() {
                if fs::read(&from).is_ok_and(|new| fs::read(&to).is_ok_and(|old| old == new)) {
                    continue;
                }
                let taken = to.clone();
                while to.symlink_metadata().is_ok() {
                    to.set_file_name(name_of(&to) + ".imported");
                }
                self.notes.push(format!(
                    "{} was there already, so the export's is {}.",
                    taken.display(),
                    name_of(&to)
                ));
            }
            self.pairs.push((from, to));
        }
        Ok(())
    }

    pub fn carry_out(&self, home: &Path) -> Result<()> {
        let (path, places) = (journal(home), Vec::from_iter(self.pairs.iter().map(|it| &it.1)));
        let text = serde_json::to_vec(&places).cannot("write", &path)?;
        flowsmith_host::write_private(&path, text).cannot("write", &path)?;
        self.pairs.iter().try_for_each(|(from, to)| match fs::rename(from, to) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => copy(from, to),
            moved => moved.cannot("create", to),
        })
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if let Ok(target) = fs::read_link(from) {
        return flowsmith_host::symlink(&target, to).cannot("create", to);
    }
    if !from.is_dir() {
        return fs::copy(from, to).map(drop).cannot("create", to);
    }
    fs::create_dir(to).cannot("create", to)?;
    children(from)?.iter().try_for_each(|it| copy(it, &to.join(it.file_name().unwrap_or_default())))
}
