//! Landlock is Linux's alone.

use std::io;

use super::Fence;
use crate::{Error, Result};

pub(super) fn works() -> bool {
    false
}

pub(super) fn inside<T>(_: &Fence, _: impl FnOnce() -> Result<T>) -> Result<T> {
    Err(Error::system("confine a process")(io::ErrorKind::Unsupported.into()))
}
