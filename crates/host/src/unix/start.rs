//! Gives a launch its pipes or its terminal, and has it supervised.

use std::{
    fs::File,
    io,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    sync::Arc,
};

use tokio::{
    net::unix::pipe,
    signal::unix::{SignalKind, signal},
};

use super::{
    pty::{Pty, controlled_by},
    supervise::supervise,
    tree::Tree,
};
use crate::{Error, Launch, Process, Result};

/// The pipe to a process, an `AsyncWrite`. Dropping it ends the input.
pub type Stdin = pipe::Sender;
/// The pipe from a process, an `AsyncRead`.
pub type Stdout = pipe::Receiver;
/// The pipe of a process's errors, an `AsyncRead`.
pub type Stderr = pipe::Receiver;

pub(crate) fn on_pipes(launch: Launch, host: &str) -> Result<Process> {
    let program = launch.name();
    let failed = |source| Error::Spawn { program: program.clone(), source };
    let (input, stdin) = input(launch.stdin).map_err(failed)?;
    let (stdout, output) = output().map_err(failed)?;
    let (stderr, errors) = self::output().map_err(failed)?;
    let tree = start(launch, host, [input.as_fd(), output.as_fd(), errors.as_fd()])?;
    Ok(Process { stdin, stdout: Some(stdout), stderr: Some(stderr), tree })
}

pub(crate) fn on_terminal(
    launch: Launch,
    host: &str,
    columns: u16,
    rows: u16,
) -> Result<(Process, Pty)> {
    let (pty, theirs, path) = Pty::open().map_err(Error::system("open a terminal"))?;
    pty.resize(columns, rows)?;
    let tree = start(controlled_by(launch, &path)?, host, [theirs.as_fd(); 3])?;
    Ok((Process { stdin: None, stdout: None, stderr: None, tree }, pty))
}

fn start(launch: Launch, host: &str, stdio: [BorrowedFd<'_>; 3]) -> Result<Arc<Tree>> {
    let exits = signal(SignalKind::child());
    let exits = exits.map_err(|source| Error::Spawn { program: launch.name(), source })?;
    let tree = Arc::new(Tree::start(launch, host, stdio)?);
    tokio::spawn(supervise(tree.clone(), exits));
    Ok(tree)
}

fn input(piped: bool) -> io::Result<(OwnedFd, Option<Stdin>)> {
    if !piped {
        return Ok((File::open("/dev/null")?.into(), None));
    }
    let (theirs, ours) = io::pipe()?;
    rustix::io::ioctl_fionbio(&ours, true)?;
    Ok((theirs.into(), Some(Stdin::from_owned_fd_unchecked(ours.into())?)))
}

fn output() -> io::Result<(Stdout, OwnedFd)> {
    let (ours, theirs) = io::pipe()?;
    rustix::io::ioctl_fionbio(&ours, true)?;
    Ok((Stdout::from_owned_fd_unchecked(ours.into())?, theirs.into()))
}
