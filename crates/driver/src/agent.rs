//! A live agent process with its conversation: starts it, moves bytes both ways, and stops it.

use std::{collections::VecDeque, time::Duration};

use flowsmith_agents::Conversation;
use flowsmith_host::{Exit, Process, Stdin, Stdout};
use flowsmith_protocol::{Fault, NativeSession};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::timeout,
};

use crate::{
    Driver, Turn,
    start::{Identity, Scratch, cannot_start},
};

/// One read, and so roughly the largest batch of items.
const READ_BYTES: usize = 64 << 10;
/// How long a CLI has to save its session and leave, first when its input ends and then after TERM.
const GRACE: Duration = Duration::from_millis(900);

/// Dropping it kills the process and its descendants.
pub(crate) struct Agent {
    pub conversation: Conversation,
    identity: Identity,
    process: Process,
    unsent: VecDeque<u8>,
    output: Vec<u8>,
    errors: Vec<u8>,
    _scratch: Scratch,
}

impl Agent {
    pub fn start(
        driver: &Driver,
        identity: Identity,
        native: Option<&NativeSession>,
        prompt: &str,
    ) -> Result<Self, Fault> {
        let scratch = Scratch::new(&driver.folder);
        let (conversation, launch) = identity.launch(native, prompt, &scratch)?;
        let process =
            driver.host.spawn(launch).map_err(|error| cannot_start(&identity.agent, &error))?;
        let (output, errors, unsent) = (vec![0; READ_BYTES], vec![0; READ_BYTES], VecDeque::new());
        Ok(Self { conversation, identity, process, unsent, output, errors, _scratch: scratch })
    }

    /// Whether this process holds the conversation that `turn` continues, under the same settings.
    pub fn serves(&self, turn: &Turn) -> bool {
        let ids = self.conversation.native().zip(turn.native.as_ref());
        ids.is_some_and(|(ours, wanted)| ours.id == wanted.id)
            && self.identity == Identity::of(turn)
    }

    /// Reads away what the process wrote since its last turn.
    pub fn catch_up(&mut self) {
        let Some(pipe) = &self.process.stdout else { return };
        // A pipe holds one read's worth, and a process that never stops must not hold us here.
        if let Ok(count) = pipe.try_read(&mut self.output) {
            self.conversation.feed(&self.output[..count]);
        }
    }

    pub fn send(&mut self, line: &str) {
        if self.process.stdin.is_some() {
            self.unsent.extend(line.as_bytes());
        }
    }

    pub fn has_input(&self) -> bool {
        self.process.stdin.is_some()
    }

    pub fn end_input(&mut self) {
        self.process.stdin = None;
        self.unsent.clear();
    }

    /// Makes one read or write. Gives the exit once the process is gone and all it wrote is read.
    /// Safe to cancel.
    pub async fn step(&mut self, may_read: bool) -> Option<Exit> {
        let Process { stdin, stdout, stderr, .. } = &mut self.process;
        if stdout.is_none() && stderr.is_none() {
            return Some(self.process.wait().await);
        }
        tokio::select! {
            written = write(stdin, &self.unsent) => match written {
                Some(count) => drop(self.unsent.drain(..count)),
                // The process has closed its input. Its output or its exit will say why.
                None => self.end_input(),
            },
            bytes = read(stdout, &mut self.output), if may_read => self.conversation.feed(bytes),
            bytes = read(stderr, &mut self.errors), if may_read => {
                self.conversation.feed_errors(bytes);
            }
        }
        None
    }

    /// Returns when the process and all its descendants are gone.
    pub async fn stop(mut self) {
        self.end_input();
        let _ = timeout(GRACE, async { while self.step(true).await.is_none() {} }).await;
        self.process.stop(GRACE).await;
    }
}

async fn write(pipe: &mut Option<Stdin>, bytes: &VecDeque<u8>) -> Option<usize> {
    match pipe {
        Some(pipe) if !bytes.is_empty() => pipe.write(bytes.as_slices().0).await.ok(),
        _ => std::future::pending().await,
    }
}

/// Takes the pipe away at its end.
async fn read<'a>(pipe: &mut Option<Stdout>, buffer: &'a mut [u8]) -> &'a [u8] {
    let Some(open) = pipe else { return std::future::pending().await };
    let count = open.read(buffer).await.unwrap_or(0);
    if count == 0 {
        *pipe = None;
    }
    &buffer[..count]
}
