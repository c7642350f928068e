//! Private files, and the other parts of file handling that differ between systems.

use std::{
    fs::{self, File},
    io,
    os::windows::fs::{MetadataExt, OpenOptionsExt, symlink_dir, symlink_file},
    path::{Component, Path, PathBuf, Prefix},
    ptr,
    time::SystemTime,
};

use tempfile::NamedTempFile;
use windows_sys::Win32::{
    Foundation::ERROR_PRIVILEGE_NOT_HELD,
    Storage::FileSystem::{FILE_FLAG_BACKUP_SEMANTICS, FILE_WRITE_DATA, GetDiskFreeSpaceExW},
};

use super::{
    check, is_code,
    programs::{has_extension, is_script},
    security::{is_restricted, restrict},
    wide,
};
use crate::{Error, Result};

/// The file that is always empty.
pub const NULL_DEVICE: &str = r"\\.\NUL";

/// Creates a folder and its parents, and leaves it open to its owner alone.
pub fn create_private_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).and_then(|()| protect(path)).map_err(Error::file("create", path))
}

/// Opens a file as `options` say. One that this creates is open to its owner alone.
pub fn open_private(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
    let is_new = path != Path::new(NULL_DEVICE) && !path.exists();
    let file = options.open(path)?;
    if is_new {
        protect(path)?;
    }
    Ok(file)
}

pub(crate) fn private_draft(folder: &Path) -> io::Result<NamedTempFile> {
    let draft = NamedTempFile::new_in(folder)?;
    protect(draft.path()).map(|()| draft)
}

/// Unlike `persist`, the standard library's rename replaces a file that someone is reading.
pub(crate) fn replace(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let (_, draft) = draft.keep()?;
    fs::rename(&draft, path).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A folder's new list is written to all below it, which takes long, so one that is good already is left.
fn protect(path: &Path) -> io::Result<()> {
    if is_restricted(path)? { Ok(()) } else { restrict(path) }
}

/// Whether nobody but its owner, the system and its administrators has any right to it.
pub fn is_private(path: &Path) -> io::Result<bool> {
    is_restricted(path)
}

/// Leaves a file or folder open to its owner alone.
pub fn make_private(path: &Path) -> Result<()> {
    restrict(path).map_err(Error::file("protect", path))
}

/// Asks the system whether this user may write there, and writes nothing.
pub fn can_write(path: &Path) -> io::Result<()> {
    // For a folder, this is the right to add a file.
    File::options()
        .access_mode(FILE_WRITE_DATA)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
        .map(drop)
}

/// The room that this user has on the disk that holds `path`.
#[allow(unsafe_code)]
pub fn free_bytes(path: &Path) -> io::Result<u64> {
    let folder = wide(path.parent().filter(|_| path.is_file()).unwrap_or(path))?;
    let (mut free, none) = (0, ptr::null_mut());
    // SAFETY: the path ends in NUL, and the other figures are optional.
    check(unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &mut free, none, none) })?;
    Ok(free)
}

/// Whether `path` is a program, a batch file, or a script that begins with `#!`.
pub fn is_executable(path: &Path) -> bool {
    path.is_file() && (has_extension(path, &["exe", "com", "cmd", "bat"]) || is_script(path))
}

/// Whoever may read a file may run it already, so this only requires that it is there.
pub fn make_executable(path: &Path) -> io::Result<()> {
    path.metadata().map(drop)
}

/// Creates a symbolic link at `link`.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    // A link's target may not have forward slashes.
    let target: PathBuf = target.components().collect();
    let is_folder = link.parent().unwrap_or(link).join(&target).is_dir();
    match if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) } {
        Err(error) if is_code(&error, ERROR_PRIVILEGE_NOT_HELD) => Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            "Windows allows symbolic links only with Developer Mode on",
        )),
        made => made,
    }
}

/// The path that a program printed as `bytes`. One on a drive takes the form that `canonicalize` gives, so that the two
/// can be compared.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    let path = PathBuf::from(&*String::from_utf8_lossy(bytes));
    let mut parts = path.components();
    match parts.next() {
        Some(Component::Prefix(prefix))
            if let Prefix::Disk(drive) = prefix.kind()
                && path.has_root() =>
        {
            let mut whole = PathBuf::from(format!(r"\\?\{}:\", char::from(drive)));
            whole.extend(parts.skip(1));
            whole
        }
        _ => path,
    }
}

/// Tells a file from another that later has its path. The standard library does not give a file's number here, so
/// its time of creation serves.
pub fn file_id(file: &fs::Metadata) -> u64 {
    file.creation_time()
}

/// When a file was last written or came to be here. A copy keeps the first, but not the second.
pub fn changed_at(file: &fs::Metadata) -> SystemTime {
    file.modified().ok().max(file.created().ok()).unwrap_or(SystemTime::UNIX_EPOCH)
}
