//! Private files, and the other parts of file handling that differ between systems.

use std::{
    ffi::OsStr,
    fs::{self, File, Permissions},
    io,
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    },
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// The file that is always empty.
pub const NULL_DEVICE: &str = "/dev/null";

/// Creates a folder and its parents, and leaves it open to its owner alone.
pub fn create_private_dir(path: &Path) -> Result<()> {
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .and_then(|()| fs::set_permissions(path, Permissions::from_mode(0o700)))
        .map_err(Error::file("create", path))
}

/// Opens a file as `options` say. One that this creates has mode 0600.
pub fn open_private(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
    options.mode(0o600).open(path)
}

pub(crate) fn private_draft(folder: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::new_in(folder)
}

pub(crate) fn replace(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.persist(path)?;
    Ok(())
}

/// Whether nobody but its owner has any right to it.
pub fn is_private(path: &Path) -> io::Result<bool> {
    Ok(path.metadata()?.permissions().mode() & 0o077 == 0)
}

/// Gives a file mode 0600, or a folder 0700.
pub fn make_private(path: &Path) -> Result<()> {
    let mode = if path.is_dir() { 0o700 } else { 0o600 };
    fs::set_permissions(path, Permissions::from_mode(mode)).map_err(Error::file("protect", path))
}

/// Asks the system whether this user may write there, and writes nothing.
pub fn can_write(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?)
}

/// The room that an ordinary user has on the disk that holds `path`.
pub fn free_bytes(path: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(path)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Whether `path` is a file with an execute bit.
pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Lets whoever may read a file also run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = path.metadata()?.permissions().mode();
    fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// Creates a symbolic link at `link`.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// The path that a program printed as `bytes`, which need not be UTF-8.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Tells a file from another that later has its path.
pub fn file_id(file: &fs::Metadata) -> u64 {
    file.ino()
}

/// When a file or its attributes last changed. Unlike the time of modification, no copy or archive sets it back.
pub fn changed_at(file: &fs::Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}
