//! Local sockets as named pipes that only their owner can open.
//!
//! A pipe has no place in a folder. So a private file at the socket's path holds the pipe's name, which is new each
//! time and cannot be taken beforehand. The file comes, goes and goes stale as a socket's would.
#![allow(unsafe_code)]

use std::{
    fs, io, mem,
    os::windows::io::{AsHandle, AsRawHandle},
    path::Path,
    time::{Duration, Instant},
};

use tokio::{
    net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions},
    sync::Mutex,
};
use windows_sys::Win32::{Foundation::ERROR_PIPE_BUSY, System::Pipes::GetNamedPipeServerProcessId};

use super::{
    check, is_code, pipe,
    security::{Descriptor, is_ours},
};
use crate::{Error, Result, write_private};

/// A pipe has no queue: a client tries again until the listener is ready for it.
const BUSY_PAUSE: Duration = Duration::from_millis(5);
const BUSY_PATIENCE: Duration = Duration::from_secs(10);

/// A client's connection over a local socket.
pub type Stream = NamedPipeClient;

/// The daemon's end of a local socket.
#[derive(Debug)]
pub struct Listener {
    name: String,
    /// There always is one, so that the name stays ours.
    waiting: Mutex<NamedPipeServer>,
}

impl Listener {
    /// The next connection. A client has no address. Safe to cancel.
    pub async fn accept(&self) -> io::Result<(NamedPipeServer, ())> {
        let mut waiting = self.waiting.lock().await;
        let connected = waiting.connect().await;
        let taken = mem::replace(&mut *waiting, instance(&self.name, false)?);
        connected.map(|()| (taken, ()))
    }
}

/// Listens at `path`, replacing what is there: hold the home's [`Lock`](crate::Lock). Must be called inside the runtime.
pub fn listen(path: &Path) -> Result<Listener> {
    let name = pipe::new_name();
    let first = instance(&name, true).map_err(Error::file("listen at", path))?;
    write_private(path, &name)?;
    Ok(Listener { name, waiting: Mutex::new(first) })
}

/// Connects to `path`. With no listener, the error's kind is `NotFound` or `ConnectionRefused`.
pub async fn connect(path: &Path) -> io::Result<Stream> {
    let refused = || io::Error::from(io::ErrorKind::ConnectionRefused);
    let name = String::from_utf8(fs::read(path)?).map_err(|_| refused())?;
    let id = name.strip_prefix(pipe::PREFIX).ok_or_else(refused)?;
    uuid::Uuid::try_parse(id).map_err(|_| refused())?;
    let deadline = Instant::now() + BUSY_PATIENCE;
    loop {
        match ClientOptions::new().open(&name) {
            // Once a listener has died, another user could take its name, and would be sent our token.
            Ok(stream) if is_ours(stream.as_handle())? => return Ok(stream),
            Ok(_) => return Err(refused()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(refused()),
            Err(error) if is_code(&error, ERROR_PIPE_BUSY) && Instant::now() < deadline => {
                tokio::time::sleep(BUSY_PAUSE).await;
            }
            Err(error) => return Err(error),
        }
    }
}

/// The process that listens at `path`, by the system's word.
pub async fn listener_pid(path: &Path) -> Option<u32> {
    let (stream, mut pid) = (connect(path).await.ok()?, 0);
    // SAFETY: the handle is open.
    check(unsafe { GetNamedPipeServerProcessId(stream.as_raw_handle(), &mut pid) }).ok()?;
    Some(pid)
}

fn instance(name: &str, is_first: bool) -> io::Result<NamedPipeServer> {
    let private = Descriptor::for_pipe()?;
    let mut attributes = private.attributes();
    let mut options = ServerOptions::new();
    options.first_pipe_instance(is_first).reject_remote_clients(true);
    // SAFETY: the attributes and their descriptor outlive the call.
    unsafe { options.create_with_security_attributes_raw(name, (&raw mut attributes).cast()) }
}
