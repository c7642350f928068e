//! A pseudo-terminal, and how a launch gets one as its controlling terminal.

use std::{
    io,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
};

use rustix::{
    fs::{Mode, OFlags},
    io::{Errno, FdFlags},
    pty::{self, OpenptFlags},
    termios::{self, InputModes, OptionalActions, Winsize},
};
use tokio::{io::Interest, net::unix::pipe};

use crate::{Error, Launch, Result, is_executable, path_from_bytes};

/// The first terminal that a session's leader opens becomes its own. `posix_spawn` has no portable way to do that.
const TAKE_TERMINAL: &str = r#"exec "$@" <>"$0" >&0 2>&0"#;

/// Our side of a terminal. Dropping it hangs up on the program.
#[derive(Debug)]
pub struct Pty {
    input: pipe::Sender,
    output: pipe::Receiver,
}

impl Pty {
    /// Also gives the program's side, and its path.
    pub(crate) fn open() -> io::Result<(Self, OwnedFd, PathBuf)> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY;
        #[cfg(target_os = "linux")]
        let flags = flags | OpenptFlags::CLOEXEC;
        let ours = pty::openpt(flags)?;
        rustix::io::fcntl_setfd(&ours, FdFlags::CLOEXEC)?;
        pty::grantpt(&ours)?;
        pty::unlockpt(&ours)?;
        let path = path_from_bytes(pty::ptsname(&ours, Vec::new())?.as_bytes());
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = rustix::fs::open(&path, flags, Mode::empty())?;
        // So that Backspace takes back a whole character.
        let mut modes = termios::tcgetattr(&theirs)?;
        modes.input_modes |= InputModes::IUTF8;
        termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
        rustix::io::ioctl_fionbio(&ours, true)?;
        let input = pipe::Sender::from_owned_fd_unchecked(ours.try_clone()?)?;
        let output = pipe::Receiver::from_owned_fd_unchecked(ours)?;
        Ok((Self { input, output }, theirs, path))
    }

    /// Gives 0 once no process has the terminal open. Safe to cancel.
    pub async fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.output.readable().await?;
            match self.output.try_read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) if Errno::from_io_error(&error) == Some(Errno::IO) => return Ok(0),
                other => return other,
            }
        }
    }

    /// Waits for as long as the program does not read.
    pub async fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            // A closed terminal is always ready, and may never have room.
            if self.input.ready(Interest::WRITABLE).await?.is_write_closed() {
                return Err(io::ErrorKind::BrokenPipe.into());
            }
            match self.input.try_write(bytes) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                written => bytes = &bytes[written?..],
            }
        }
        Ok(())
    }

    /// Tells the program that is in the foreground.
    pub fn resize(&self, columns: u16, rows: u16) -> Result<()> {
        let size = Winsize { ws_col: columns, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 };
        termios::tcsetwinsize(&self.input, size)
            .map_err(|errno| Error::system("resize a terminal")(errno.into()))
    }
}

/// A launch that takes the terminal at `path`, and then becomes `launch`.
pub(crate) fn controlled_by(launch: Launch, path: &Path) -> Result<Launch> {
    let program = launch.cwd.join(launch.executable()?);
    if !is_executable(&program) {
        return Err(Error::NotFound { program: launch.name() });
    }
    let first = ["-c".into(), TAKE_TERMINAL.into(), path.into(), program.into()];
    let args = first.into_iter().chain(launch.args).collect();
    Ok(Launch { program: "/bin/sh".into(), args, ..launch })
}
