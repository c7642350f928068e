//! Gives a launch its pipes or its terminal.

use std::{
    fs::File,
    io,
    os::windows::io::{AsHandle, OwnedHandle},
};

use tokio::net::windows::named_pipe::NamedPipeClient;

use super::{pipe, pty::Pty, spawn::Streams, system::heed_interrupts, tree::Tree};
use crate::{Error, Launch, NULL_DEVICE, Process, Result};

/// The pipe to a process, an `AsyncWrite`. Dropping it ends the input.
pub type Stdin = NamedPipeClient;
/// The pipe from a process, an `AsyncRead`.
pub type Stdout = NamedPipeClient;
/// The pipe of a process's errors, an `AsyncRead`.
pub type Stderr = NamedPipeClient;

pub(crate) fn on_pipes(launch: Launch, host: &str) -> Result<Process> {
    let failed = |source| Error::Spawn { program: launch.name(), source };
    let (stdin, input) = input(launch.stdin).map_err(failed)?;
    let (stdout, output) = pipe::pair().map_err(failed)?;
    let (stderr, errors) = pipe::pair().map_err(failed)?;
    let streams = Streams::Handles([input.as_handle(), output.as_handle(), errors.as_handle()]);
    let tree = Tree::start(launch, host, streams)?;
    Ok(Process { stdin, stdout: Some(stdout), stderr: Some(stderr), tree })
}

pub(crate) fn on_terminal(
    launch: Launch,
    host: &str,
    columns: u16,
    rows: u16,
) -> Result<(Process, Pty)> {
    heed_interrupts();
    let (pty, console) = Pty::open(columns, rows).map_err(Error::system("open a terminal"))?;
    let tree = Tree::start(launch, host, Streams::Terminal(console))?;
    pty.close_after(tree.clone());
    Ok((Process { stdin: None, stdout: None, stderr: None, tree }, pty))
}

fn input(piped: bool) -> io::Result<(Option<Stdin>, OwnedHandle)> {
    if piped {
        pipe::pair().map(|(ours, theirs)| (Some(ours), theirs))
    } else {
        Ok((None, File::open(NULL_DEVICE)?.into()))
    }
}
