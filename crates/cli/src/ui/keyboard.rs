//! Reads what a person types, a line at a time. The terminal's mode is never changed, so nothing needs restoring.

use std::time::Duration;

use flowsmith_protocol::rpc::Error;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Stdin},
    time::{sleep, timeout},
};

use super::{Out, Text, Tone};
use crate::Result;

/// Lines that follow each other this closely were pasted, or typed earlier.
const BURST: Duration = Duration::from_millis(25);

/// Linux drops what is typed on one line beyond this.
const LINE_BYTES: usize = 4095;

pub struct Keyboard {
    input: BufReader<Stdin>,
    line: Vec<u8>,
    /// A read cannot be called off: one that we stopped waiting for takes what is typed next.
    is_reading: bool,
}

impl Keyboard {
    pub fn new() -> Self {
        Self { input: BufReader::new(tokio::io::stdin()), line: Vec::new(), is_reading: false }
    }

    /// Drops what was typed before a question was shown, which must not answer it.
    pub async fn forget(&mut self) {
        while self.pending_line().await.is_some() {}
    }

    /// Prompts and reads a line, or several pasted ones. `None` is Ctrl-D.
    pub async fn read(&mut self, out: &Out, prompt: &str) -> Option<String> {
        out.tell(Text::default().put(Tone::Strong, prompt).put(Tone::Plain, " "));
        let Some(mut text) = self.line().await else {
            out.tell(Text::default().end());
            return None;
        };
        while let Some(line) = self.pending_line().await {
            text.extend(["\n", &line]);
        }
        Some(text.trim().into())
    }

    /// Asks until the answer is one of `words` or its first letter. `None` is Ctrl-D.
    pub async fn pick<'a>(
        &mut self,
        out: &Out,
        question: &str,
        words: &[&'a str],
    ) -> Option<&'a str> {
        self.forget().await;
        loop {
            let typed =
                self.read(out, &format!("{question} [{}]", words.join("/"))).await?.to_lowercase();
            if let Some(word) = words.iter().find(|word| **word == typed || word[..1] == typed) {
                return Some(word);
            }
        }
    }

    /// Starts no read while nothing waits, since that would take the first keys meant for an editor.
    async fn pending_line(&mut self) -> Option<String> {
        if !self.is_reading && self.input.buffer().is_empty() && !flowsmith_host::input_waits() {
            sleep(BURST).await;
            if !flowsmith_host::input_waits() {
                return None;
            }
        }
        timeout(BURST, self.line()).await.ok()?
    }

    async fn line(&mut self) -> Option<String> {
        self.is_reading = true;
        let read = self.input.read_until(b'\n', &mut self.line).await;
        self.is_reading = false;
        let line = std::mem::take(&mut self.line);
        (read.is_ok() && !line.is_empty())
            .then(|| String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line)).into())
    }
}

/// Refuses a message that the terminal has mangled.
pub fn require_whole(typed: &str) -> Result<()> {
    if typed.lines().any(|line| line.len() >= LINE_BYTES) {
        return Err(Error::invalid("the terminal cut that line short, so it was not sent")
            .hint("Break it into lines, or give it to a command as an argument."));
    }
    if typed.contains('\x1b') {
        return Err(Error::invalid("that line has an arrow key or Esc in it, so it was not sent")
            .hint("Backspace, Ctrl-W and Ctrl-U edit a line."));
    }
    Ok(())
}
