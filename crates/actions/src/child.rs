//! What the actions that talk to a program share: a limit on its answer, and its last words for an error.

use std::time::Duration;

use flowsmith_host::{Exit, Launch, Process, Stdin, Stdout};
use flowsmith_protocol::rpc::Error;
use tokio::{io::AsyncReadExt, task::JoinHandle, time::timeout};

use crate::{Reach, Result};

/// The most that a program or a page may give to later steps.
pub(crate) const MAX_ANSWER: usize = 4 << 20;
const QUOTED_BYTES: usize = 2000;

/// A program with both of its streams in use. Dropping it kills it.
pub(crate) struct Child {
    process: Process,
    errors: JoinHandle<Vec<u8>>,
}

impl Child {
    pub fn start(launch: Launch, reach: &Reach) -> Result<(Self, Stdin, Stdout)> {
        let mut process = reach.host.spawn(launch.with_stdin()).map_err(failed)?;
        let pipes = process.stdin.take().zip(process.stdout.take()).zip(process.stderr.take());
        let ((input, output), mut errors) = pipes.expect("a launch with input has three pipes");
        let errors = tokio::spawn(async move {
            let mut bytes = Vec::new();
            while errors.read_buf(&mut bytes).await.is_ok_and(|count| count > 0) {
                bytes.drain(..bytes.len().saturating_sub(2 * QUOTED_BYTES));
            }
            bytes
        });
        Ok((Self { process, errors }, input, output))
    }

    /// How it ended, if it does so by itself within `patience`, and the end of its standard error.
    pub async fn end(self, patience: Duration) -> (Option<Exit>, Vec<u8>) {
        let exit = timeout(patience, self.process.wait()).await.ok();
        self.process.stop(Duration::from_millis(500)).await;
        let errors = timeout(Duration::from_secs(2), self.errors).await;
        (exit, errors.ok().and_then(Result::ok).unwrap_or_default())
    }
}

/// The end of what a program wrote, to follow a message. Empty if it wrote nothing.
pub(crate) fn quote(stream: &str, bytes: &[u8]) -> String {
    let cut = bytes.len().saturating_sub(QUOTED_BYTES);
    let end = String::from_utf8_lossy(&bytes[cut..]);
    // Half of a credential would not be redacted, so no word is cut.
    let end = end.trim_start_matches(|c: char| cut > 0 && !c.is_whitespace());
    match printable(end).trim() {
        "" => String::new(),
        end => format!("\nIts standard {stream} ends:\n{end}"),
    }
}

/// The first whole words of what a program said, for a message.
pub(crate) fn opening(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(QUOTED_BYTES)];
    let is_cut = start.len() < text.len();
    printable(start.trim_end_matches(|c: char| is_cut && !c.is_whitespace()))
}

/// Without what would steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    console::strip_ansi_codes(text).replace(|c: char| c.is_control() && !"\n\t".contains(c), "")
}

/// An error with its causes.
pub(crate) fn failed(error: impl std::error::Error) -> Error {
    Error::failed(Vec::from_iter(causes(&error)).join(": "))
}

/// From the error itself to the root cause.
pub(crate) fn causes(error: &dyn std::error::Error) -> impl Iterator<Item = String> {
    std::iter::successors(Some(error), |&it| it.source()).map(ToString::to_string)
}

#[cfg(test)]
mod tests {
    use super::{opening, quote};

    #[test]
    fn a_long_text_is_cut_between_words() {
        let text = "secret-秘密 ".repeat(400);
        for kept in [opening(&text), quote("error", text.as_bytes())] {
            let words: Vec<_> = kept.lines().last().unwrap().split_whitespace().collect();
            assert_eq!(words, ["secret-秘密"; 142]);
        }
    }
}
