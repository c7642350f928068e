//! Keeps text from an agent within bounds.

/// The most that is kept of a tool call's input or output, or of a line outside the protocol.
pub const MAX_FIELD_BYTES: usize = 64 << 10;

const MAX_TITLE_BYTES: usize = 200;

/// Drops the middle of a text that is longer than `limit`, and says so there.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    // Leaves room for the mark, so that clipping twice changes nothing.
    let half = limit.saturating_sub(64) / 2;
    let (head, tail) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}

/// Whether this is what [`clip`] left of a field.
pub(crate) fn is_clipped(text: &str) -> bool {
    text.len() > MAX_FIELD_BYTES / 2 && text.contains(" bytes left out]\n")
}

/// The last `limit` bytes at most.
pub(crate) fn keep_end(text: &mut String, limit: usize) {
    let start = text.ceil_char_boundary(text.len().saturating_sub(limit));
    text.drain(..start);
}

/// The start of the first line, with an ellipsis if there was more.
pub(crate) fn title(text: &str) -> String {
    let text = text.trim();
    let line = text.lines().next().unwrap_or_default();
    let line = &line[..line.floor_char_boundary(MAX_TITLE_BYTES)];
    if line.len() < text.len() { format!("{line}…") } else { line.into() }
}

/// The title of a shell command.
pub(crate) fn run(command: &str) -> String {
    format!("Run `{}`", title(command))
}

/// A replacement as a person reads it: the old lines, then the new.
pub(crate) fn diff(old: &str, new: &str) -> String {
    let old = old.lines().map(|line| ["-", line, "\n"]);
    old.chain(new.lines().map(|line| ["+", line, "\n"])).flatten().collect()
}
