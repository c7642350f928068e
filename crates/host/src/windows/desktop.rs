//! Starts the person's own windows, such as an editor, which must outlive the daemon. They are in none of its jobs.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    thread,
};

use tokio::sync::oneshot;

use super::programs::windows_folder;
use crate::{Env, Error, Exit, Launch, NULL_DEVICE, Result, own_variables, spawn_detached};

/// Starts `keeper`, a program that calls [`keep`], with no input or output. The future gives its exit, and may be dropped.
pub fn spawn_keeper(keeper: Launch) -> Result<impl Future<Output = Option<Exit>>> {
    let started = spawn_detached(&keeper, Path::new(NULL_DEVICE))?;
    let (ended, exit) = oneshot::channel();
    // Not the runtime's thread, whose shutdown would wait for the window to close.
    let waiting = thread::Builder::new().spawn(move || ended.send(started.0.wait()));
    waiting.map_err(Error::system("watch child processes"))?;
    Ok(async { exit.await.ok() })
}

/// Runs `program`, and returns its exit code.
pub fn keep(program: &OsStr, args: &[OsString]) -> Result<i32> {
    let launch = Launch::new(program, ".", Env::new(own_variables().collect())).args(args);
    let code = spawn_detached(&launch, Path::new(NULL_DEVICE))?.0.wait().code();
    // Explorer exits with 1 once it has handed its window to the desktop.
    Ok(if code == 1 && program == explorer() { 0 } else { code })
}

/// The program that shows a folder or an address as the desktop would. `None` where there is no desktop.
pub fn desktop_opener(env: &Env) -> Option<PathBuf> {
    Some(explorer()).filter(|it| it.is_file() && !env.contains_key(OsStr::new("SSH_CONNECTION")))
}

/// A program inside a macOS application, so none here.
pub fn in_applications(_path: &str, _env: &Env) -> Option<PathBuf> {
    None
}

fn explorer() -> PathBuf {
    windows_folder().join("explorer.exe")
}
