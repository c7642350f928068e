//! Which file a program's name means.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use crate::{Env, Launch};

/// Searched when an environment has no PATH, as a shell would.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The POSIX shell, for a process that no [`Host`](crate::Host) starts.
pub fn system_shell() -> Option<PathBuf> {
    Some("/bin/sh".into())
}

pub(crate) fn executable(launch: &Launch) -> Option<PathBuf> {
    if launch.program.as_encoded_bytes().contains(&b'/') {
        return Some(PathBuf::from(&launch.program));
    }
    let extra =
        launch.extra_env.iter().rev().find(|(name, _)| name == "PATH").map(|(_, value)| value);
    search(&launch.program, extra.or(launch.env.get(OsStr::new("PATH"))), &launch.cwd)
}

pub(crate) fn find(name: &OsStr, env: &Env) -> Option<PathBuf> {
    search(name, env.get(OsStr::new("PATH")), Path::new("/"))
}

fn search(name: &OsStr, path: Option<&OsString>, cwd: &Path) -> Option<PathBuf> {
    let path = path.map_or(OsStr::new(DEFAULT_PATH), OsString::as_os_str);
    // An entry such as `node_modules/.bin` is relative to the child's folder, not ours.
    let folders = std::env::join_paths(std::env::split_paths(path).map(|folder| cwd.join(folder)));
    which::which_in(name, Some(folders.as_deref().unwrap_or(path)), cwd).ok()
}
