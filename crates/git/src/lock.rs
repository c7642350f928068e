//! Locks: ours, which die with the process, and git's, which a killed process leaves behind.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use flowsmith_host::Lock;
use tempfile::NamedTempFile;
use tokio::time::{Instant, sleep};

use crate::{Error, Result, files};

const PAUSE: Duration = Duration::from_millis(10);
/// Git holds a lock for moments. One that lasts this long is abandoned, or waits for an editor.
const PATIENCE: Duration = Duration::from_secs(2);
/// The contents of an `index.lock` of ours.
const SIGNATURE: &[u8] = b"Flowsmith is updating this checkout, and removes this file when done.\n";

/// Waits until no other Flowsmith task is changing the git folder `dir`.
pub(crate) async fn exclusive(dir: &Path) -> Result<Lock> {
    loop {
        if let Some(lock) = Lock::try_acquire(&dir.join("flowsmith-lock"))? {
            return Ok(lock);
        }
        sleep(PAUSE).await;
    }
}

/// Waits for a lock file to go, and says whether it did.
pub(crate) async fn is_released(lock: &Path) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while files::exists(lock) {
        if Instant::now() > deadline {
            return false;
        }
        sleep(PAUSE).await;
    }
    true
}

/// Removes git's lock on something of ours, unless its holder releases it first.
pub(crate) async fn clear_stale(lock: &Path) -> Result<()> {
    if is_released(lock).await { Ok(()) } else { files::remove(lock) }
}

/// Keeps git from changing a checkout's index until dropped.
pub(crate) struct IndexLock(PathBuf);

impl IndexLock {
    /// `None` if another program holds it.
    pub async fn acquire(git_dir: &Path) -> Result<Option<Self>> {
        let path = git_dir.join("index.lock");
        if !is_released(&path).await {
            return Ok(None);
        }
        let create = || -> io::Result<()> {
            let mut file = NamedTempFile::new_in(git_dir)?;
            file.write_all(SIGNATURE)?;
            file.persist_noclobber(&path)?;
            Ok(())
        };
        match create() {
            Ok(()) => Ok(Some(Self(path))),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(None),
            Err(error) => Err(Error::file("create", path)(error)),
        }
    }

    pub fn is_ours(git_dir: &Path) -> bool {
        fs::read(git_dir.join("index.lock")).is_ok_and(|contents| contents == SIGNATURE)
    }
}

impl Drop for IndexLock {
    fn drop(&mut self) {
        // One that stays is known by its signature, and removed by the next landing.
        let _ = fs::remove_file(&self.0);
    }
}
