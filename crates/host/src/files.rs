//! Locks, and files that are replaced whole.

use std::{
    fs::{File, TryLockError},
    io::{self, Write},
    path::Path,
};

use crate::{Error, Result, open_private, sys::files};

/// An exclusive lock on a file, released on drop or when this process dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Takes the lock, creating the file if need be. `None` means that someone else holds it.
    pub fn try_acquire(path: &Path) -> Result<Option<Self>> {
        let file = Self::open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(source)) => Err(Error::file("lock", path)(source)),
        }
    }

    /// Blocks for as long as someone else holds it.
    pub fn acquire(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        file.lock().map_err(Error::file("lock", path)).map(|()| Self(file))
    }

    fn open(path: &Path) -> Result<File> {
        // Windows cannot lock a file that is open only for appending.
        open_private(path, File::options().create(true).append(true).read(cfg!(windows)))
            .map_err(Error::file("open", path))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing would do, but for a child that is being started and still shares the descriptor.
        let _ = self.0.unlock();
    }
}

/// Replaces a file with `contents`, mode 0600. A crash leaves the old file or the new one.
pub fn write_private(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = files::private_draft(path.parent().unwrap_or(path))?;
        file.write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        files::replace(file, path)
    };
    write().map_err(Error::file("write", path))
}
