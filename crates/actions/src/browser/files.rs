//! What a browser leaves on disk: its profile and screenshots.

use std::path::{Path, PathBuf};

use flowsmith_host::{Lock, make_private, write_private};
use flowsmith_protocol::{Capability, rpc::Error};

use crate::{Reach, Result, child::failed, resolve, scoped_paths};

const SCREENSHOTS: &str = ".flowsmith/screenshots";

/// Where cookies and sign-ins are kept.
pub(super) struct Profile {
    pub folder: PathBuf,
    _lock: Option<Lock>,
}

impl Profile {
    /// Without a folder, it ends with the step.
    pub fn take(folder: Option<&str>, reach: &Reach) -> Result<Self> {
        let Some(folder) = folder else {
            return Ok(Self { folder: reach.scratch.join("profile"), _lock: None });
        };
        // Chromium's own lock names a process, which means nothing to another sandbox.
        let file = kept_apart(folder.as_ref(), "flowsmith.lock", reach)?;
        let folder = file.parent().unwrap_or(&file).to_owned();
        let lock = Lock::try_acquire(&file).map_err(failed)?.ok_or_else(|| {
            Error::failed(format!("another step is using the browser profile {}", folder.display()))
                .hint("Run the steps one after the other, or give each its own `profile`.")
        })?;
        Ok(Self { folder, _lock: Some(lock) })
    }
}

/// Without a `path`, it goes to the step's `fs:write` scope, or where it has none, to a folder of ours.
pub(super) fn save_screenshot(path: Option<&str>, png: &[u8], reach: &Reach) -> Result<PathBuf> {
    let scope = scoped_paths(&reach.permit, Capability::FsWrite, &reach.folder, &reach.env);
    let name = format!("screenshot-{}.png", uuid::Uuid::new_v4());
    let path = match (path, scope.into_iter().flatten().find(|path| !path.is_file())) {
        (Some(path), _) => reach.writable(path)?,
        (None, Some(folder)) => reach.writable(folder.join(name))?,
        (None, None) => kept_apart(SCREENSHOTS.as_ref(), &name, reach)?,
    };
    write_private(&path, png).map_err(failed).map(|()| path)
}

/// The real path of a file to write. A folder that is made for it is for no other user, and for no commit.
fn kept_apart(folder: &Path, name: &str, reach: &Reach) -> Result<PathBuf> {
    let real = resolve(folder, &reach.folder, &reach.env);
    let is_new = !real.exists();
    let file = reach.writable(real.join(name))?;
    if is_new {
        make_private(&real)
            .and_then(|()| write_private(&real.join(".gitignore"), "*\n"))
            .map_err(failed)?;
    }
    Ok(file)
}
