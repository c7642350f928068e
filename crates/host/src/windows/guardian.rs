//! The daemon's parent. It has nothing to clean up here: the daemon's jobs end with the daemon.

use std::ffi::OsStr;

use super::system::{in_foreground, shell_code};
use crate::{Error, Result};

/// Runs `program` with our environment, streams and console, from which it gets Ctrl-C itself. Returns its exit code.
pub fn guard(
    program: impl AsRef<OsStr>,
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<i32> {
    let program = program.as_ref();
    let failed = |source| Error::Spawn { program: program.to_string_lossy().into_owned(), source };
    in_foreground(program, args).map(shell_code).map_err(failed)
}
