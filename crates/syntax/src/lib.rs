//! Cuts a file into passages, and finds its symbols and imports. No IO.

mod chunks;
mod documents;
mod format;
mod hazards;
mod languages;
mod layout;
mod parse;
mod walk;

use std::borrow::Cow;
use std::ops::Range;

use flowsmith_protocol::SymbolKind;

use crate::format::Format;
use crate::layout::Layout;

/// Raised whenever the same file would be read differently, so that stored indexes are made again.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// In order and without overlap. Together they hold every line that is not blank.
    pub chunks: Vec<Chunk>,
    /// In order of their first lines. A document's are its headings.
    pub symbols: Vec<Symbol>,
    /// As written, such as `../core/axios.js`, `flask.app` or `crate::routing::Router`.
    pub imports: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    /// Whole lines without the last one's ending, or a part of one line that is too long for a chunk.
    pub bytes: Range<usize>,
    /// Counted from 1, and both included.
    pub start_line: u32,
    pub end_line: u32,
    /// The names of the definitions or headings that its first line lies inside, outermost first.
    pub within: Vec<String>,
    /// It is test code inside a file of other code, such as a Rust `#[cfg(test)]` module.
    pub is_test: bool,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// The type, module or heading that holds it. For a Rust or Go method, the type that it is on.
    pub parent: Option<String>,
    /// The line that has its name.
    pub start_line: u32,
    pub end_line: u32,
    pub is_test: bool,
}

/// `path` chooses the language, or else a `#!` line does. Code that takes too much work to parse is
/// read as plain text.
pub fn read(path: &str, text: &str) -> Outline {
    let clean = clean(text);
    let mut layout = Layout::new(&clean);
    match Format::of_path(path).or_else(|| Format::of_shebang(&clean)) {
        Some(Format::Code(language)) => walk::read(language, &mut layout),
        Some(Format::Markdown) => documents::markdown(&mut layout),
        Some(Format::Rst) => documents::rst(&mut layout),
        Some(Format::AsciiDoc) => documents::asciidoc(&mut layout),
        Some(Format::Prose) | None => {}
    }
    let chunks = chunks::cut(&layout, text);
    let (symbols, imports) = layout.into_names();
    Outline { chunks, symbols, imports }
}

/// Whether the name is that of something written to be read, such as Markdown or a `README`.
pub fn is_doc(path: &str) -> bool {
    Format::of_path(path).is_some_and(|format| !matches!(format, Format::Code(_)))
}

/// Whether the name is that of a file in one of the languages that are parsed.
pub fn is_code(path: &str) -> bool {
    matches!(Format::of_path(path), Some(Format::Code(_)))
}

/// The same lines with no byte-order mark, each ended by `\n`.
fn clean(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.ends_with('\n') && !text.contains('\r') {
        return text.into();
    }
    text.lines().flat_map(|line| [line, "\n"]).collect()
}
