//! Starts the person's own windows, such as an editor, which must outlive the daemon and its guard.
//!
//! Both adopt every orphan below them, and kill it. So a window is started under a keeper, which adopts those orphans
//! first, stays for as long as any of them, and is the one child that both leave alone.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    os::fd::AsFd,
    path::{Path, PathBuf},
    process::Command,
};

use rustix::process::{Pid, WaitOptions, wait};
use tokio::signal::unix::{SignalKind, signal};

use super::{
    census::{self, Entry},
    tree::{reap_keeper, start_keeper},
};
use crate::{Env, Error, Exit, Launch, Result, find_program, is_executable, process::OWNER};

/// A keeper's mark, which names no host.
const NOBODY: &str = "nobody";

/// Starts `keeper`, a program that calls [`keep`], with no input or output. The future gives its exit, and may be
/// dropped. Must be called inside the runtime.
pub fn spawn_keeper(keeper: Launch) -> Result<impl Future<Output = Option<Exit>>> {
    let mut exits = signal(SignalKind::child()).map_err(Error::system("watch child processes"))?;
    let null = File::options().read(true).write(true).open("/dev/null");
    let null = null.map_err(Error::file("open", "/dev/null"))?;
    let pid = start_keeper(&keeper.var(OWNER, NOBODY), [null.as_fd(); 3])?;
    let reaping = tokio::spawn(async move {
        loop {
            if let Some(exit) = reap_keeper(pid) {
                return Some(exit);
            }
            exits.recv().await?;
        }
    });
    Ok(async { reaping.await.ok()? })
}

pub(crate) fn is_keeper(entry: &Entry) -> bool {
    entry.owner().is_some_and(|owner| owner == NOBODY)
}

/// Runs `program`, and returns its exit code once all that it started has ended too.
///
/// Call it outside any runtime, as the only job of this process.
pub fn keep(program: &OsStr, args: &[OsString]) -> Result<i32> {
    census::adopt().map_err(Error::system("adopt orphaned processes"))?;
    #[expect(clippy::disallowed_methods, reason = "it is meant to have no owner")]
    let child = Command::new(program).args(args).env_remove(OWNER).spawn().map_err(|source| {
        Error::Spawn { program: program.to_string_lossy().into_owned(), source }
    })?;
    let mut code = 0;
    while let Ok(Some((pid, status))) = wait(WaitOptions::empty()) {
        if pid == Pid::from_child(&child) {
            code = Exit::of(status).code();
        }
    }
    Ok(code)
}

/// The program that shows a folder or an address as the desktop would. `None` where there is no desktop.
pub fn desktop_opener(env: &Env) -> Option<PathBuf> {
    let has = |name| env.get(OsStr::new(name)).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "macos") {
        return find_program("open", env).filter(|_| !has("SSH_CONNECTION"));
    }
    let windows = find_program("wslview", env).filter(|_| has("WSL_DISTRO_NAME"));
    windows.or(find_program("xdg-open", env).filter(|_| has("DISPLAY") || has("WAYLAND_DISPLAY")))
}

/// A program inside a macOS application, which is often not on PATH.
pub fn in_applications(path: &str, env: &Env) -> Option<PathBuf> {
    let homes = env.get(OsStr::new("HOME")).map(Path::new).into_iter().chain([Path::new("/")]);
    let mut places = homes.map(|home| home.join("Applications").join(path));
    places.find(|place| cfg!(target_os = "macos") && is_executable(place))
}
