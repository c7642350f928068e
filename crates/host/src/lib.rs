//! Starts, confines and stops processes; all platform-specific code.
//!
//! No child outlives its [`Process`] or the daemon. Three layers hold that promise:
//!
//! | What ends | Who cleans up |
//! |---|---|
//! | A process exits, is stopped or is dropped | Its [`Host`], best after [`adopt_strays`] |
//! | The daemon is killed | Its parent, which runs [`guard`] |
//! | Both are killed | [`Host::sweep`] at the next start |
//!
//! Outside Linux only the process group is followed. Only the person's own windows are exempt: see [`spawn_keeper`].

mod alarm;
#[cfg_attr(target_os = "linux", path = "census/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "census/other.rs")]
mod census;
mod desktop;
mod detached;
mod error;
mod files;
mod guardian;
mod host;
mod keychain;
mod launch;
mod leftovers;
mod login;
mod process;
mod pty;
mod sandbox;
mod service;
mod socket;
mod spawn;
mod system;
mod tree;

pub use alarm::alarm;
pub use desktop::{desktop_opener, in_applications, keep, spawn_keeper};
pub use detached::{Detached, spawn_detached};
pub use error::{Error, Result};
pub use files::{
    Lock, can_write, changed_at, create_private_dir, file_id, free_bytes, is_executable,
    is_private, make_private, open_private, path_from_bytes, symlink, write_private,
};
pub use guardian::guard;
pub use host::{Host, Output};
pub use keychain::{keychain_read, keychain_write};
pub use launch::{Env, Launch, can_start, find_program};
pub use leftovers::Leftover;
pub use login::{login_path, with_path_added};
pub use process::{Exit, Process, Stderr, Stdin, Stdout};
pub use pty::Pty;
pub use sandbox::{Access, Confined, Container, Fence, Sandbox, forward, real_path};
pub use service::Service;
pub use socket::{Listener, Stream, connect, listen, listener_pid, port_is_free};
pub use system::{
    become_program, current_exe, edit_file, hide_typing, input_waits, is_root, is_running,
    raise_descriptor_limit, terminated, user_id, yield_to_others,
};
pub use tree::adopt_strays;
