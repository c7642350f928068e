//! Reads what a person types, a line at a time. The terminal's mode is never changed, so nothing needs restoring.

use std::time::Duration;

use tokio::{
    io::{AsyncBufReadExt, BufReader, Split, Stdin},
    time::timeout,
};

use super::{Out, Text, Tone};

/// Lines that follow each other this closely were pasted, or typed earlier.
const BURST: Duration = Duration::from_millis(25);

pub struct Keyboard(Split<BufReader<Stdin>>);

impl Keyboard {
    pub fn new() -> Self {
        Self(BufReader::new(tokio::io::stdin()).split(b'\n'))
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

    async fn pending_line(&mut self) -> Option<String> {
        timeout(BURST, self.line()).await.ok()?
    }

    async fn line(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(&self.0.next_segment().await.ok()??).into())
    }
}
