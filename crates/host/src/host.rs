//! Starts processes under one mark, by which a later start finds what a crash left.

use std::{
    io,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    task::JoinSet,
};

use crate::{
    Error, Exit, Launch, Process, Pty, Result, Stderr,
    sys::{start, tree::Tree},
};

/// How much of the end of standard error [`Host::output`] keeps.
const STDERR_KEPT: usize = 64 * 1024;

/// Starts processes. Clones share them.
#[derive(Debug, Clone)]
pub struct Host {
    pub(crate) marker: Arc<str>,
    trees: Arc<Mutex<Vec<Weak<Tree>>>>,
}

/// What a finished command wrote.
#[derive(Debug, Clone)]
pub struct Output {
    /// How it ended.
    pub exit: Exit,
    /// All of its standard output.
    pub stdout: Vec<u8>,
    /// The last 64 KiB of its standard error.
    pub stderr: Vec<u8>,
}

/// A process that carries a host's mark, or shares a session with one or descends from one that does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leftover {
    pub pid: u32,
    /// The system's short name for its program.
    pub name: String,
}

impl Host {
    /// A host whose processes carry `marker`. A daemon passes what identifies its home, the same at
    /// every start; anyone else passes a word that no daemon uses.
    pub fn new(marker: impl AsRef<str>) -> Self {
        Self { marker: marker.as_ref().into(), trees: Arc::default() }
    }

    /// Starts a process with no controlling terminal. Must be called inside the runtime.
    pub fn spawn(&self, launch: Launch) -> Result<Process> {
        start::on_pipes(launch, &self.marker).inspect(|process| self.remember(process))
    }

    /// Starts a process on a new terminal, in place of pipes. Must be called inside the runtime.
    pub fn spawn_on_terminal(
        &self,
        launch: Launch,
        columns: u16,
        rows: u16,
    ) -> Result<(Process, Pty)> {
        start::on_terminal(launch, &self.marker, columns, rows)
            .inspect(|(process, _)| self.remember(process))
    }

    fn remember(&self, process: &Process) {
        let mut trees = self.trees.lock();
        trees.retain(|tree| tree.strong_count() > 0);
        trees.push(Arc::downgrade(&process.tree));
    }

    /// Runs a short command on `stdin` to its end. More than `limit` bytes of standard output kill it
    /// and are an error; a failing exit is not. Dropping the future kills it.
    pub async fn output(&self, mut launch: Launch, stdin: &[u8], limit: usize) -> Result<Output> {
        let program = launch.name();
        let broken = |source| Error::Pipe { program: program.clone(), source };
        launch.stdin = !stdin.is_empty();
        let mut process = self.spawn(launch)?;
        let (input, output, errors) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take());
        let feed = async {
            let Some(mut input) = input else { return Ok(()) };
            match input.write_all(stdin).await {
                // A command may finish without reading all its input.
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(broken(error)),
                _ => Ok(()),
            }
        };
        let read = async {
            let mut bytes = Vec::new();
            if let Some(output) = output {
                output
                    .take((limit as u64).saturating_add(1))
                    .read_to_end(&mut bytes)
                    .await
                    .map_err(broken)?;
            }
            if bytes.len() > limit {
                Err(Error::TooMuchOutput { program: program.clone(), limit })
            } else {
                Ok(bytes)
            }
        };
        let ((), stdout, stderr) =
            tokio::try_join!(feed, read, async { tail(errors).await.map_err(broken) })?;
        Ok(Output { exit: process.wait().await, stdout, stderr })
    }

    /// Stops every process of this host at once, as [`Process::stop`] does.
    pub async fn stop_all(&self, grace: Duration) {
        let trees: Vec<_> = self.trees.lock().iter().filter_map(Weak::upgrade).collect();
        let stops: JoinSet<_> =
            trees.into_iter().map(|tree| async move { tree.stop(grace).await }).collect();
        stops.join_all().await;
    }
}

async fn tail(pipe: Option<Stderr>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let Some(mut pipe) = pipe else { return Ok(bytes) };
    while pipe.read_buf(&mut bytes).await? > 0 {
        bytes.drain(..bytes.len().saturating_sub(STDERR_KEPT));
    }
    Ok(bytes)
}
