//! Local sockets that only their owner can open, at paths of any length.

use std::{
    fs::{self, File, Permissions},
    io,
    os::{fd::AsRawFd, unix::fs::PermissionsExt},
    path::{Path, PathBuf},
};

use crate::{Error, Result};

/// The daemon's end of a local socket.
pub type Listener = tokio::net::UnixListener;
/// A connection over a local socket.
pub type Stream = tokio::net::UnixStream;

/// The longest path that fits a socket address on every system.
const LONGEST_ADDRESS: usize = 103;

/// Listens at `path` with mode 0600, replacing what is there: hold the home's [`Lock`](crate::Lock).
/// Must be called inside the runtime.
pub fn listen(path: &Path) -> Result<Listener> {
    let bind = || -> io::Result<Listener> {
        match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let (address, _folder) = address(path)?;
        let listener = Listener::bind(address)?;
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Ok(listener)
    };
    bind().map_err(Error::file("listen at", path))
}

/// Connects to `path`. With no listener, the error's kind is `NotFound` or `ConnectionRefused`.
pub async fn connect(path: &Path) -> io::Result<Stream> {
    let (address, _folder) = address(path)?;
    Stream::connect(address).await
}

/// The process that listens at `path`, by the system's word. It need not answer.
pub async fn listener_pid(path: &Path) -> Option<u32> {
    let pid = connect(path).await.ok()?.peer_cred().ok()?.pid()?;
    pid.try_into().ok().filter(|&pid| pid > 0)
}

/// A name for `path` that fits a socket address, valid while the returned folder is open.
fn address(path: &Path) -> io::Result<(PathBuf, Option<File>)> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name))
            if cfg!(target_os = "linux") && path.as_os_str().len() > LONGEST_ADDRESS =>
        {
            let folder = File::open(folder)?;
            Ok((
                Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name),
                Some(folder),
            ))
        }
        _ => Ok((path.to_owned(), None)),
    }
}
