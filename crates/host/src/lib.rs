//! Starts, confines and stops processes; all platform-specific code.
//!
//! No child outlives its [`Process`] or the daemon. On Linux three layers hold that promise:
//!
//! | What ends | Who cleans up |
//! |---|---|
//! | A process exits, is stopped or is dropped | Its [`Host`], best after [`adopt_strays`] |
//! | The daemon is killed | Its parent, which runs [`guard`] |
//! | Both are killed | [`Host::sweep`] at the next start |
//!
//! macOS lets nobody adopt orphans, so it lacks the second. On Windows a job object does the work of all three.
//! Only the person's own windows are exempt: see [`spawn_keeper`].
//!
//! `unix` and `windows` give the same names, and the other modules are written against those.

mod alarm;
#[cfg(any(windows, test))]
mod command_line;
mod error;
mod files;
mod host;
mod keychain;
mod launch;
mod login;
mod port;
mod process;
mod sandbox;
mod service;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod sys;

pub use alarm::alarm;
pub use error::{Error, Result};
pub use files::{Lock, write_private};
pub use host::{Host, Leftover, Output};
pub use keychain::{keychain_read, keychain_write};
pub use launch::{Env, Launch, can_start, find_program};
pub use login::{login_path, with_path_added};
pub use port::port_is_free;
pub use process::{Exit, Process};
pub use sandbox::{Access, Confined, Container, Fence, Sandbox, forward, real_path};
pub use service::Service;
pub use sys::{
    desktop::{desktop_opener, in_applications, keep, spawn_keeper},
    detached::{Detached, spawn_detached},
    files::{
        NULL_DEVICE, can_write, changed_at, create_private_dir, file_id, free_bytes, is_executable,
        is_private, make_executable, make_private, open_private, path_from_bytes, symlink,
    },
    guardian::guard,
    programs::system_shell,
    pty::Pty,
    socket::{Listener, Stream, connect, listen, listener_pid},
    start::{Stderr, Stdin, Stdout},
    system::{
        become_program, current_exe, edit_file, hide_typing, input_waits, is_root, is_running,
        own_variables, raise_descriptor_limit, terminated, user_id, yield_to_others,
    },
    tree::adopt_strays,
};

/// Milliseconds since 1970.
pub fn now() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}
