//! Facts about this process and others.

use std::{
    ffi::OsString,
    os::unix::process::{CommandExt, ExitStatusExt},
    path::{Path, PathBuf},
    process::ExitStatus,
};

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit, test_kill_process};
use tokio::signal::unix::{SignalKind, signal};

use super::census::Entry;
use crate::{Error, Result};

/// A future that ends at the first TERM or INT. Both are caught from this call on, not from the first
/// poll: `let stop = terminated()?; ...; stop.await`. Must be called inside the runtime.
pub fn terminated() -> Result<impl Future<Output = ()> + Send + 'static> {
    let mut terminate = signal(SignalKind::terminate()).map_err(Error::system("watch signals"))?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Error::system("watch signals"))?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Lets this process open as many files as it may, and gives that number.
pub fn raise_descriptor_limit() -> usize {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    // macOS has no hard limit, and yet refuses a soft one above its own.
    let wishes = [maximum, Some(1 << 16), Some(10_240)].into_iter().flatten();
    let raised = wishes
        .filter(|&wish| current.is_some_and(|current| wish > current))
        .find(|&wish| setrlimit(Resource::Nofile, Rlimit { current: Some(wish), maximum }).is_ok());
    raised.or(current).and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}

/// Replaces this process with a program that is to have its terminal. Returns only if that fails.
pub fn become_program(program: &Path, args: &[String]) -> std::io::Error {
    #[expect(clippy::disallowed_methods, reason = "it is no child")]
    std::process::Command::new(program).args(args).exec()
}

/// Gives this process's terminal to an editor until it ends. `editor` is a shell command, as in `$EDITOR`.
pub fn edit_file(editor: &str, file: &Path) -> std::io::Result<ExitStatus> {
    #[expect(clippy::disallowed_methods, reason = "it needs our terminal, and is waited for")]
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", &format!("{editor} \"$1\""), editor]).arg(file).status()
}

/// Whether standard input has bytes to read at once. On a terminal, those of whole lines.
pub fn input_waits() -> bool {
    rustix::io::ioctl_fionread(std::io::stdin()).is_ok_and(|bytes| bytes > 0)
}

/// Whether this process runs as the superuser.
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// The number of the user that this process runs as.
pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub(crate) fn group_id() -> u32 {
    rustix::process::getegid().as_raw()
}

/// The code that a shell would report.
pub(crate) fn shell_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(128 + status.signal().unwrap_or(0))
}

/// This process's environment. On every system, PATH and HOME go by those names.
pub fn own_variables() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os()
}

/// Whether one of the user's processes has this id and has not exited.
pub fn is_running(pid: u32) -> bool {
    pid.try_into().ok().and_then(Pid::from_raw).is_some_and(|pid| {
        test_kill_process(pid).is_ok() && !Entry::read(pid).is_some_and(|entry| entry.dead)
    })
}

/// A path that starts this very program. If an upgrade has replaced the file, the path lasts only as
/// long as this process, so do not store it.
pub fn current_exe() -> Result<PathBuf> {
    let path = std::env::current_exe().map_err(Error::system("find this program's file"))?;
    // Linux reports a replaced file as "<path> (deleted)".
    Ok(if cfg!(target_os = "linux") && !path.exists() {
        format!("/proc/{}/exe", std::process::id()).into()
    } else {
        path
    })
}

/// Lets all other work go before this thread, and before the threads that it starts. Only Linux can do so for one thread.
pub fn yield_to_others() {
    if cfg!(target_os = "linux") {
        // Nothing is lost if it is refused.
        let _ = rustix::process::setpriority_process(None, 19);
    }
}

/// Keeps the terminal on standard input from showing what is typed, until the result is dropped.
pub fn hide_typing() -> Result<impl Drop> {
    use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};
    struct Restore(Termios);
    impl Drop for Restore {
        fn drop(&mut self) {
            // A terminal that is gone needs no restoring.
            let _ = tcsetattr(std::io::stdin(), OptionalActions::Now, &self.0);
        }
    }
    let hide = || -> std::io::Result<Restore> {
        let mut modes = tcgetattr(std::io::stdin())?;
        let restore = Restore(modes.clone());
        modes.local_modes.remove(LocalModes::ECHO);
        modes.local_modes.insert(LocalModes::ECHONL);
        tcsetattr(std::io::stdin(), OptionalActions::Now, &modes)?;
        Ok(restore)
    };
    hide().map_err(Error::system("set the terminal's mode"))
}
