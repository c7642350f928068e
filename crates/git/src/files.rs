//! File operations whose errors name the file. None follows a symbolic link.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use tempfile::TempDir;

use crate::{Error, Result};

pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub(crate) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// The first folder on the way from `root` to `path` that is in fact a file or a link.
pub(crate) fn blocker<'a>(root: &Path, path: &'a Path) -> Option<&'a Path> {
    let folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    folders.filter(|folder| exists(&root.join(folder)) && !is_folder(&root.join(folder))).last()
}

pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(Error::file("read", path)),
    }
}

/// Replaces a file in one step, creating its folder if need be.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    create_parent(path)?;
    Ok(flowsmith_host::write_private(path, contents)?)
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(io::Error::from);
    read(path)?.map(parse).transpose().map_err(Error::file("read", path))
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(value).map_err(io::Error::from);
    write(path, bytes.map_err(Error::file("write", path))?)
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(Error::file("create", path))
}

pub(crate) fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), create_folder)
}

pub(crate) fn temporary_folder() -> Result<TempDir> {
    TempDir::with_prefix("flowsmith-git-").map_err(Error::file("create", "a temporary folder"))
}

pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    create_parent(to)?;
    fs::rename(from, to).map_err(Error::file("move a file to", to))
}

pub(crate) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = fs::read_dir(folder).and_then(|list| list.map(|child| Ok(child?.path())).collect());
    list.map_err(Error::file("list", folder))
}

/// Whether `test` holds for anything at or below `path` that is not a folder.
pub(crate) fn any_file(path: &Path, test: &mut impl FnMut(&Path) -> bool) -> Result<bool> {
    if !is_folder(path) {
        return Ok(test(path));
    }
    for child in children(path)? {
        if any_file(&child, test)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Copies a file, a link or a folder to where nothing is yet. Sockets and pipes are skipped.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    let found = from.symlink_metadata().map_err(Error::file("read", from))?;
    create_parent(to)?;
    if found.is_dir() {
        create_folder(to)?;
        let copy_child =
            |child: &PathBuf| copy(child, &to.join(child.file_name().unwrap_or_default()));
        children(from)?.iter().try_for_each(copy_child)
    } else if found.is_symlink() {
        let link = fs::read_link(from).and_then(|target| flowsmith_host::symlink(&target, to));
        link.map_err(Error::file("copy", from))
    } else if found.is_file() {
        // Git trusts an index by its time. Taken first, the time errs on the careful side.
        let copied =
            fs::copy(from, to).and_then(|_| fs::File::open(to)?.set_modified(found.modified()?));
        copied.map_err(Error::file("copy", from))
    } else {
        Ok(())
    }
}

/// Removes whatever is at `path`, if anything.
pub(crate) fn remove(path: &Path) -> Result<()> {
    remove_except(path, &BTreeSet::new())
}

pub(crate) fn remove_except(path: &Path, spared: &BTreeSet<PathBuf>) -> Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    if spared.contains(path) {
        return Ok(());
    }
    if !found.is_dir() {
        return fs::remove_file(path).map_err(Error::file("remove", path));
    }
    if found.permissions().readonly() {
        // Go's module cache, for one, makes its folders read-only.
        flowsmith_host::create_private_dir(path)?;
    }
    children(path)?.iter().try_for_each(|child| remove_except(child, spared))?;
    if spared.range(path.to_owned()..).next().is_some_and(|next| next.starts_with(path)) {
        return Ok(());
    }
    fs::remove_dir(path).map_err(Error::file("remove", path))
}

/// Runs file work that may take long away from the runtime's threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and drops this future next.
        Err(Err(_)) => std::future::pending().await,
    }
}

pub(crate) async fn remove_large(path: &Path) -> Result<()> {
    let path = path.to_owned();
    blocking(move || remove(&path)).await
}

pub(crate) async fn copy_large(from: &Path, to: &Path) -> Result<()> {
    let (from, to) = (from.to_owned(), to.to_owned());
    blocking(move || remove(&to).and_then(|()| copy(&from, &to))).await
}
