//! Pipes to a child. An anonymous pipe cannot be waited on, so each is a named one that only we can open.
#![allow(unsafe_code)]

use std::{io, os::windows::io::OwnedHandle};

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient};
use windows_sys::Win32::{
    Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX},
    System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS},
};

use super::{security::Descriptor, spawn::owned, wide};

pub(super) const PREFIX: &str = r"\\.\pipe\flowsmith-";
const BUFFER_BYTES: u32 = 64 * 1024;

pub(super) fn new_name() -> String {
    format!("{PREFIX}{}", uuid::Uuid::new_v4().simple())
}

/// Our end, and the child's, which blocks as programs expect.
pub(super) fn pair() -> io::Result<(NamedPipeClient, OwnedHandle)> {
    let (name, private) = (new_name(), Descriptor::for_pipe()?);
    let text = wide(&name)?;
    // SAFETY: the name ends in NUL, the descriptor outlives the call, and the handle is new.
    let theirs = unsafe {
        owned(CreateNamedPipeW(
            text.as_ptr(),
            PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
            PIPE_REJECT_REMOTE_CLIENTS,
            1,
            BUFFER_BYTES,
            BUFFER_BYTES,
            0,
            &private.attributes(),
        ))?
    };
    Ok((ClientOptions::new().open(name)?, theirs))
}
