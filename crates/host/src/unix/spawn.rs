//! The one call that creates a process: `posix_spawn`, in a session of its own.
//!
//! The standard library can start a session only through `fork`, whose cost grows with our memory.
#![allow(unsafe_code)]

use std::{
    collections::BTreeMap,
    ffi::{CString, OsStr, c_char, c_int},
    io,
    mem::MaybeUninit,
    os::fd::{AsRawFd, BorrowedFd, RawFd},
    path::Path,
    ptr,
};

use rustix::process::Pid;

use crate::{Error, Launch, Result};

#[cfg(target_os = "linux")]
const NEW_SESSION: c_int = 0x80;
#[cfg(not(target_os = "linux"))]
const NEW_SESSION: c_int = 0x400;

/// macOS cannot make a pipe and mark it close-on-exec in one step, so another thread's child could keep it open.
#[cfg(target_os = "macos")]
const ONLY_STDIO: c_int = libc::POSIX_SPAWN_CLOEXEC_DEFAULT;
#[cfg(not(target_os = "macos"))]
const ONLY_STDIO: c_int = 0;

unsafe extern "C" {
    fn posix_spawn_file_actions_addchdir_np(
        actions: *mut libc::posix_spawn_file_actions_t,
        path: *const c_char,
    ) -> c_int;
}

impl Launch {
    fn variables(&self) -> BTreeMap<&OsStr, &OsStr> {
        let extra = self.extra_env.iter().map(|(name, value)| (name, value));
        let mut all = BTreeMap::new();
        all.extend(
            self.env.iter().chain(extra).map(|(name, value)| (name.as_os_str(), value.as_os_str())),
        );
        all
    }
}

/// Starts `launch` on the three `stdio` descriptors, with those in `close` closed.
pub(crate) fn spawn(launch: &Launch, stdio: [BorrowedFd<'_>; 3], close: &[RawFd]) -> Result<Pid> {
    let started = launch.executable().and_then(|executable| {
        start(launch, &executable, stdio, close)
            .map_err(|source| explain(launch, &executable, source))
    });
    // The system reports a missing folder as it does a missing program.
    started.map_err(|error| {
        if launch.cwd.is_dir() { error } else { Error::MissingCwd { path: launch.cwd.clone() } }
    })
}

fn explain(launch: &Launch, executable: &Path, source: io::Error) -> Error {
    let program = launch.name();
    match source.kind() {
        io::ErrorKind::NotFound if launch.cwd.join(executable).exists() => {
            Error::NoInterpreter { program: executable.to_owned() }
        }
        io::ErrorKind::NotFound => Error::NotFound { program },
        io::ErrorKind::ArgumentListTooLong => {
            let values = launch.variables().into_values().map(OsStr::len);
            let largest = launch.args.iter().map(|arg| arg.len()).chain(values).max().unwrap_or(0);
            Error::TooLarge { program, largest }
        }
        _ => Error::Spawn { program, source },
    }
}

fn start(
    launch: &Launch,
    executable: &Path,
    stdio: [BorrowedFd<'_>; 3],
    close: &[RawFd],
) -> io::Result<Pid> {
    // Given a folder to change to, macOS starts a relative path and yet reports it as missing.
    #[cfg(target_os = "macos")]
    let executable = &std::path::absolute(launch.cwd.join(executable))?;
    let file = c_string(&[executable.as_os_str()])?;
    let cwd = c_string(&[launch.cwd.as_os_str()])?;
    let args = launch.args.iter().map(|arg| c_string(&[arg]));
    let args = std::iter::once(Ok(file.clone())).chain(args).collect::<io::Result<Vec<_>>>()?;
    let variables = launch
        .variables()
        .into_iter()
        .map(|(name, value)| c_string(&[name, OsStr::new("="), value]));
    let variables = variables.collect::<io::Result<Vec<_>>>()?;
    let (argv, envp) = (pointers(&args), pointers(&variables));

    let (mut actions, mut attributes) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let (mut none, mut all) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let mut pid = 0;
    // SAFETY: each structure is initialised by its own function before use, stays in place, and is
    // destroyed once by its guard. The strings and both null-terminated arrays outlive the call.
    unsafe {
        check(libc::posix_spawn_file_actions_init(actions.as_mut_ptr()))?;
        let actions = Guard(actions.as_mut_ptr(), libc::posix_spawn_file_actions_destroy);
        check(libc::posix_spawnattr_init(attributes.as_mut_ptr()))?;
        let attributes = Guard(attributes.as_mut_ptr(), libc::posix_spawnattr_destroy);

        for (target, source) in (0..).zip(stdio) {
            check(libc::posix_spawn_file_actions_adddup2(actions.0, source.as_raw_fd(), target))?;
        }
        for &descriptor in close {
            check(libc::posix_spawn_file_actions_addclose(actions.0, descriptor))?;
        }
        check(posix_spawn_file_actions_addchdir_np(actions.0, cwd.as_ptr()))?;

        // Rust ignores SIGPIPE, and whoever started us may have ignored or blocked more.
        libc::sigemptyset(none.as_mut_ptr());
        libc::sigfillset(all.as_mut_ptr());
        check(libc::posix_spawnattr_setsigmask(attributes.0, none.as_ptr()))?;
        check(libc::posix_spawnattr_setsigdefault(attributes.0, all.as_ptr()))?;
        let flags =
            NEW_SESSION | ONLY_STDIO | libc::POSIX_SPAWN_SETSIGMASK | libc::POSIX_SPAWN_SETSIGDEF;
        check(libc::posix_spawnattr_setflags(attributes.0, flags as libc::c_short))?;

        check(libc::posix_spawn(
            &mut pid,
            file.as_ptr(),
            actions.0,
            attributes.0,
            argv.as_ptr(),
            envp.as_ptr(),
        ))?;
    }
    Pid::from_raw(pid).ok_or_else(|| io::Error::other("the system gave no process id"))
}

/// An initialised structure and the function that destroys it.
struct Guard<T>(*mut T, unsafe extern "C" fn(*mut T) -> c_int);

impl<T> Drop for Guard<T> {
    fn drop(&mut self) {
        // SAFETY: a guard is made only after initialisation, and is dropped before its structure.
        unsafe { (self.1)(self.0) };
    }
}

fn check(code: c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}

fn c_string(parts: &[&OsStr]) -> io::Result<CString> {
    let mut bytes = Vec::with_capacity(parts.iter().map(|part| part.len()).sum::<usize>() + 1);
    parts.iter().for_each(|part| bytes.extend_from_slice(part.as_encoded_bytes()));
    CString::new(bytes).map_err(|_| {
        io::Error::new(io::ErrorKind::InvalidInput, "an argument or variable holds a NUL byte")
    })
}

fn pointers(strings: &[CString]) -> Vec<*mut c_char> {
    strings.iter().map(|string| string.as_ptr().cast_mut()).chain([ptr::null_mut()]).collect()
}
