//! Windows 10 (1809) and later: job objects, access lists, named pipes and pseudoconsoles.

pub(crate) mod desktop;
pub(crate) mod detached;
pub(crate) mod files;
pub(crate) mod guardian;
mod pipe;
pub(crate) mod programs;
pub(crate) mod pty;
mod security;
pub(crate) mod socket;
mod spawn;
pub(crate) mod start;
pub(crate) mod system;
pub(crate) mod tree;

use std::{ffi::OsStr, io, os::windows::ffi::OsStrExt};

/// For the calls that return 0 when they fail.
fn check(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn is_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}

/// UTF-16, ended by a NUL.
fn wide(text: impl AsRef<OsStr>) -> io::Result<Vec<u16>> {
    if text.as_ref().as_encoded_bytes().contains(&0) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "a path, argument or variable holds a NUL byte",
        ));
    }
    Ok(text.as_ref().encode_wide().chain([0]).collect())
}
