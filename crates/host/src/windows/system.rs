//! Facts about this process and others, and its console.
#![allow(unsafe_code)]

use std::{
    env,
    ffi::{OsStr, OsString},
    io::{self, IsTerminal},
    os::windows::io::{AsHandle, AsRawHandle},
    path::{Path, PathBuf},
    process::{self, Command, ExitStatus},
    ptr,
};

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
use windows_sys::Win32::System::{Console::*, Pipes::PeekNamedPipe, Threading::*};

use super::{
    check, security,
    spawn::{exit_within, owned},
};
use crate::{Error, Result, system_shell};

/// How many handles a process may have.
const MOST_HANDLES: usize = 1 << 24;
/// How far into what was typed ahead we look for the end of a line.
const MOST_EVENTS: usize = 4096;

/// A future that ends at the first Ctrl-C or Ctrl-Break, or when the console closes or the machine shuts down. All are
/// caught from this call on. Must be called inside the runtime.
pub fn terminated() -> Result<impl Future<Output = ()> + Send + 'static> {
    let watch = || io::Result::Ok((ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_shutdown()?));
    let (mut interrupt, mut broken, mut closed, mut shutdown) =
        watch().map_err(Error::system("watch signals"))?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = broken.recv() => {}
            _ = closed.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}

/// Whoever started us may have switched Ctrl-C off, which our children would inherit.
pub(super) fn heed_interrupts() {
    // SAFETY: with no handler, it only clears that switch.
    unsafe { SetConsoleCtrlHandler(None, 0) };
}

/// Runs a program on our console, and leaves Ctrl-C to it.
pub(super) fn in_foreground(
    program: &OsStr,
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> io::Result<ExitStatus> {
    extern "system" fn ignore(event: u32) -> i32 {
        matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT).into()
    }
    // SAFETY: the handler touches nothing.
    check(unsafe { SetConsoleCtrlHandler(Some(ignore), 1) })?;
    #[expect(clippy::disallowed_methods, reason = "it needs our console, and is waited for")]
    let status = Command::new(program).args(args).status();
    // SAFETY: as above.
    unsafe { SetConsoleCtrlHandler(Some(ignore), 0) };
    status
}

/// Gives how many files this process may open. There is no limit to raise.
pub fn raise_descriptor_limit() -> usize {
    MOST_HANDLES
}

/// Gives our console to a program, and exits as it does. Returns only if it does not start.
pub fn become_program(program: &Path, args: &[String]) -> io::Error {
    match in_foreground(program.as_os_str(), args) {
        Ok(status) => process::exit(shell_code(status)),
        Err(error) => error,
    }
}

/// Gives this process's console to an editor until it ends. `editor` is a command for `sh`, as it is for git.
pub fn edit_file(editor: &str, file: &Path) -> io::Result<ExitStatus> {
    let missing = || io::Error::new(io::ErrorKind::NotFound, "it needs the sh of Git for Windows");
    let (script, file) = (format!("{editor} \"$1\""), file.to_string_lossy().replace('\\', "/"));
    in_foreground(system_shell().ok_or_else(missing)?.as_os_str(), ["-c", &script, "sh", &file])
}

/// Whether standard input has bytes to read at once. On a console, those of whole lines.
pub fn input_waits() -> bool {
    let (input, mut count) = (io::stdin().as_raw_handle(), 0);
    if !io::stdin().is_terminal() {
        // SAFETY: with no buffer, it writes only the count, and for anything but a pipe it fails.
        unsafe {
            PeekNamedPipe(input, ptr::null_mut(), 0, ptr::null_mut(), &mut count, ptr::null_mut())
        };
        return count > 0;
    }
    let mut events = vec![INPUT_RECORD::default(); MOST_EVENTS];
    // SAFETY: the buffer has room for that many.
    unsafe { PeekConsoleInputW(input, events.as_mut_ptr(), MOST_EVENTS as u32, &mut count) };
    let keys =
        events[..count as usize].iter().filter(|event| u32::from(event.EventType) == KEY_EVENT);
    // SAFETY: these are events of keys, which were read as UTF-16.
    let mut keys = keys.map(|event| unsafe {
        (event.Event.KeyEvent.bKeyDown, event.Event.KeyEvent.uChar.UnicodeChar)
    });
    keys.any(|(is_down, letter)| is_down != 0 && letter == u16::from(b'\r'))
}

/// Windows has no superuser.
pub fn is_root() -> bool {
    false
}

/// The number of the user that this process runs as: the last part of their security identifier.
pub fn user_id() -> u32 {
    security::user().ok().and_then(|user| user.rsplit('-').next()?.parse().ok()).unwrap_or(u32::MAX)
}

/// No group owns a user's files here.
pub(crate) fn group_id() -> u32 {
    user_id()
}

pub(crate) fn shell_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(-1)
}

/// This process's environment. On every system, PATH and HOME go by those names.
pub fn own_variables() -> impl Iterator<Item = (OsString, OsString)> {
    let home = env::var_os("HOME").filter(|home| Path::new(home).is_absolute());
    let known =
        [("PATH", env::var_os("PATH")), ("HOME", home.or_else(|| Some(env::home_dir()?.into())))];
    let others = env::vars_os()
        .filter(|(name, _)| !["PATH", "HOME"].iter().any(|it| name.eq_ignore_ascii_case(it)));
    others.chain(known.into_iter().filter_map(|(name, value)| Some((name.into(), value?))))
}

/// Whether one of the user's processes has this id and has not exited.
pub fn is_running(pid: u32) -> bool {
    // SAFETY: the handle is new.
    let process = unsafe {
        owned(OpenProcess(PROCESS_SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, 0, pid))
    };
    process.is_ok_and(|process| exit_within(process.as_handle(), 0).is_none())
}

/// A path that starts this very program.
pub fn current_exe() -> Result<PathBuf> {
    env::current_exe().map_err(Error::system("find this program's file"))
}

/// Lets all other work go before this thread.
pub fn yield_to_others() {
    // SAFETY: it acts on this thread alone. Nothing is lost if it is refused.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST) };
}

/// Keeps the console on standard input from showing what is typed, until the result is dropped.
pub fn hide_typing() -> Result<impl Drop> {
    struct Restore(CONSOLE_MODE);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: it only sets a mode. A console that is gone needs no restoring.
            unsafe { SetConsoleMode(io::stdin().as_raw_handle(), self.0) };
        }
    }
    let (input, mut mode) = (io::stdin().as_raw_handle(), 0);
    // SAFETY: both only read or set a mode, and fail for anything but a console.
    let hidden = unsafe {
        check(GetConsoleMode(input, &mut mode))
            .and_then(|()| check(SetConsoleMode(input, mode & !ENABLE_ECHO_INPUT)))
    };
    hidden.map(|()| Restore(mode)).map_err(Error::system("set the terminal's mode"))
}
