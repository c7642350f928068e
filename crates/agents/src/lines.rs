//! Cuts a stream of bytes into lines of plain text, wherever the reads happen to end.

use std::io::BufRead;

/// The longest line that a CLI may write. A longer one fails the turn.
pub const MAX_LINE_BYTES: usize = 32 << 20;

pub(crate) struct TooLong;

#[derive(Default)]
pub(crate) struct Lines {
    partial: Vec<u8>,
}

impl Lines {
    /// Takes the next whole line off the front of `bytes`, or keeps them for later and gives `None`.
    pub fn next(&mut self, bytes: &mut &[u8]) -> Option<Result<String, TooLong>> {
        bytes.read_until(b'\n', &mut self.partial).ok()?;
        let is_whole = self.partial.ends_with(b"\n");
        if self.partial.len() - usize::from(is_whole) > MAX_LINE_BYTES {
            self.partial = Vec::new();
            return Some(Err(TooLong));
        }
        is_whole.then(|| Ok(self.rest()))
    }

    /// What has come since the last line, without colour codes, a byte-order mark or a line ending.
    pub fn rest(&mut self) -> String {
        let bytes = std::mem::take(&mut self.partial);
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end();
        if text.contains('\x1b') { console::strip_ansi_codes(text).into() } else { text.into() }
    }
}
