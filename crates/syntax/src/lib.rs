//! Cuts a file into passages, and finds its symbols and imports. No IO.

use std::ops::Range;

use flowsmith_protocol::SymbolKind;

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
    pub bytes: Range<usize>,
    /// Counted from 1, and both included.
    pub start_line: u32,
    pub end_line: u32,
    /// The names of the definitions or headings that its first line lies inside, outermost first.
    pub within: Vec<String>,
    /// It is test code inside a file of other code, such as a Rust `#[cfg(test)]` module.
    pub is_test: bool,
}

#[derive(Clone, Debug, PartialEq)]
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

/// `path` chooses the language.
pub fn read(_path: &str, _text: &str) -> Outline {
    Outline::default()
}
