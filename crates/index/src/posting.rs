//! The tokens that go into FTS5, which serves only as a store of postings.
//!
//! Its own ranking would count every worktree's files, and cannot add passages up into files. So a passage has one
//! token for each distinct term, which also says how often the term occurs, and a search reads a term's tokens as a range.

use std::fmt::Write;

use flowsmith_protocol::SymbolKind;
use flowsmith_syntax::Symbol;

pub(crate) type DocId = i64;

/// A passage's number in its file, with that file's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PassageId(pub(crate) i64);

impl PassageId {
    /// The number of the row that holds the terms of a file's path.
    pub(crate) const PATH: usize = 0xffff;

    pub(crate) fn new(doc: DocId, number: usize) -> Self {
        Self(doc << 16 | number as i64)
    }

    pub(crate) fn doc(self) -> DocId {
        self.0 >> 16
    }

    pub(crate) fn number(self) -> usize {
        self.0 as usize & Self::PATH
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Occurs {
    pub(crate) count: u8,
    /// In the name of a symbol or heading that starts in the passage.
    pub(crate) is_named: bool,
}

impl Occurs {
    pub(crate) fn write(self, term: &str, row: &mut String) {
        let _ = write!(row, "{term}_{}{} ", self.count, if self.is_named { "n" } else { "" });
    }

    pub(crate) fn read(suffix: &[u8]) -> Self {
        let digits = suffix.iter().filter(|byte| byte.is_ascii_digit());
        let count =
            digits.fold(0u8, |count, digit| count.saturating_mul(10).saturating_add(digit - b'0'));
        Self { count, is_named: suffix.ends_with(b"n") }
    }
}

/// That a passage defines a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Defines {
    pub(crate) is_member: bool,
    pub(crate) is_capital: bool,
}

impl Defines {
    pub(crate) fn of(symbol: &Symbol) -> Self {
        let is_member = symbol.kind == SymbolKind::Method
            || (symbol.parent.is_some()
                && matches!(symbol.kind, SymbolKind::Constant | SymbolKind::Type));
        Self { is_member, is_capital: is_capital(&symbol.name) }
    }

    /// No term of a text starts with an underscore.
    pub(crate) fn term(name: &str) -> String {
        format!("_{}", flowsmith_text::folded(name))
    }

    pub(crate) fn write(self, name: &str, row: &mut String) {
        let _ = write!(
            row,
            "{}_{}{} ",
            Self::term(name),
            u8::from(self.is_member),
            u8::from(self.is_capital)
        );
    }

    pub(crate) fn read(suffix: &[u8]) -> Self {
        Self { is_member: suffix.starts_with(b"1"), is_capital: suffix.ends_with(b"1") }
    }
}

pub(crate) fn is_capital(name: &str) -> bool {
    name.chars().find(|c| c.is_alphabetic()).is_some_and(char::is_uppercase)
}
