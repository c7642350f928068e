//! Files as they are and as they will be. None is replaced until all the new ones are on the disk.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use flowsmith_protocol::rpc::Error;
use tempfile::TempPath;

use crate::{Result, text::plain};

const MAX_BYTES: u64 = 1 << 20;
const MAX_LINKS: usize = 40;

#[derive(Debug)]
pub(crate) struct Draft {
    /// As the agent names it.
    pub(crate) path: PathBuf,
    /// Where its links lead. That file is replaced, so the links stay.
    pub(crate) real: PathBuf,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
    pub(crate) agents: Vec<String>,
    pub(crate) parts: Vec<String>,
}

impl Draft {
    pub(crate) fn is_change(&self) -> bool {
        self.before != self.after
    }
}

pub(crate) fn cannot(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    let start = format!("cannot {action} {}", path.display());
    move |error| Error::failed(format!("{start}: {error}"))
}

pub(crate) fn unreadable(path: &Path, why: &str) -> Error {
    Error::invalid(format!("{}: {why}", path.display()))
        .hint("Correct it or move it away, and try again. Nothing was written.")
}

/// With every link followed, even one to a file that does not exist yet.
pub(crate) fn real(path: &Path) -> PathBuf {
    fn follow(path: &Path, links: &mut usize) -> PathBuf {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(part);
            if let Some(target) = real.read_link().ok().filter(|_| *links < MAX_LINKS) {
                *links += 1;
                real.pop();
                real = follow(&real.join(target), links);
            }
        }
        real
    }
    follow(path, &mut 0)
}

/// None if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    let refuse = |why: &str| Err(unreadable(path, why));
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return refuse(&error.to_string()),
        Ok(file) if !file.is_file() => return refuse("it is not a file"),
        Ok(file) if file.len() > MAX_BYTES => return refuse("it is larger than 1 MB"),
        Ok(_) => {}
    }
    match String::from_utf8(fs::read(path).map_err(cannot("read", path))?) {
        Ok(text) if !text.contains('\0') => Ok(Some(text)),
        _ => refuse("it is not UTF-8 text"),
    }
}

/// The plain text of a file that is only looked at. Empty if it cannot be read.
pub(crate) fn read_if_there(path: &Path) -> String {
    plain(&read(path).ok().flatten().unwrap_or_default())
}

/// The folders that have to be made for `file`.
pub(crate) fn missing_folders(file: &Path) -> impl Iterator<Item = PathBuf> {
    file.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Into::into)
}

/// Removes those that are empty, the innermost first.
pub(crate) fn prune(folders: &BTreeSet<PathBuf>) {
    // One that holds anything refuses, which is as it should be.
    folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
}

fn stage(draft: &Draft, text: &str) -> io::Result<TempPath> {
    let folder = draft.real.parent().unwrap_or(&draft.real);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(".flowsmith-")
        .make_in(folder, |path| File::create_new(path))?;
    if draft.before.is_some() {
        file.as_file().set_permissions(draft.real.metadata()?.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    // Only a file that replaces another can lose anything in a crash.
    if draft.before.is_some() {
        file.as_file().sync_all()?;
    }
    Ok(file.into_temp_path())
}

/// Calls `ready` when nothing but renames and removals are left. If it or anything before it fails, no file changes.
pub(crate) fn write(drafts: &[Draft], ready: impl FnOnce() -> Result<()>) -> Result<()> {
    let changes = || drafts.iter().filter(|draft| draft.is_change());
    let made = changes().flat_map(|draft| missing_folders(&draft.real)).collect();
    let prepare = || {
        let mut staged = Vec::new();
        for draft in changes() {
            let file = draft.after.as_ref().map(|text| stage(draft, text)).transpose();
            staged.push(file.map_err(cannot("write", &draft.real))?);
        }
        for draft in changes() {
            if read(&draft.real)? != draft.before {
                return Err(Error::refused(format!("{} has just changed", draft.path.display())));
            }
        }
        ready().map(|()| staged)
    };
    let staged = prepare().map_err(|error| {
        prune(&made);
        error.hint("Nothing was written. Mend the cause, and try again.")
    })?;
    for (draft, file) in changes().zip(staged) {
        let done = match file {
            Some(file) => file.persist(&draft.real).map_err(|error| error.error),
            None => fs::remove_file(&draft.real),
        };
        done.map_err(cannot("replace", &draft.real))
            .map_err(|error| error.hint("Mend the cause, and run the same command to finish."))?;
    }
    Ok(())
}
