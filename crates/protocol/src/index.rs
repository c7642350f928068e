//! What the index of a folder finds, and how it is doing.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::words;

words! {
    /// What a passage is part of.
    Material {
        Code = "code",
        Docs = "docs",
        Tests = "tests",
    }
}

words! {
    #[derive(Default)]
    SearchMode {
        #[default]
        Both = "both",
        Keywords = "keywords",
        Vectors = "vectors",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SearchHit {
    /// Relative to the folder searched, with `/`.
    pub path: String,
    /// Counted from 1, and both included.
    pub start_line: u32,
    pub end_line: u32,
    /// Higher is better. It compares only the hits of one search.
    pub score: f32,
    /// Exactly those lines, except that a very long one is cut.
    pub text: String,
    pub material: Material,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SearchResults {
    pub hits: Vec<SearchHit>,
    pub vectors: VectorProgress,
}

words! {
    SymbolKind {
        Function = "function",
        Method = "method",
        Class = "class",
        Struct = "struct",
        Enum = "enum",
        /// Also a trait or a protocol.
        Interface = "interface",
        Type = "type",
        Module = "module",
        Constant = "constant",
        Macro = "macro",
        Heading = "heading",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SymbolView {
    pub path: String,
    pub name: String,
    pub kind: SymbolKind,
    /// The type, module or heading that holds it.
    pub parent: Option<String>,
    pub start_line: u32,
    pub end_line: u32,
    /// Its first line, trimmed.
    pub text: String,
}

/// A file of the code map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct MappedFile {
    pub path: String,
    /// The names that it defines at its top level.
    pub symbols: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CodeMap {
    pub files: Vec<MappedFile>,
    /// Files that the budget left out.
    pub omitted: u64,
}

words! {
    /// Why a test is taken to cover something. It is read from the text: no test is run.
    TestTie {
        /// It lies in the same file.
        Inline = "inline",
        /// Its file is named after the source.
        Named = "named",
        Imports = "imports",
        /// It uses the symbol, or one that only the source defines.
        Mentions = "mentions",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CoveringTest {
    pub path: String,
    pub line: u32,
    /// The test functions that use it, where they have names.
    pub names: Vec<String>,
    pub ties: Vec<TestTie>,
}

words! {
    ModelState {
        Ready = "ready",
        Downloading = "downloading",
        /// Nothing has needed it yet.
        Absent = "absent",
        /// The settings say to do without.
        Off = "off",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct EmbedderView {
    pub state: ModelState,
    /// Bytes, while it downloads.
    pub received: u64,
    pub size: u64,
    /// Why it cannot be had, and what to do.
    pub problem: Option<String>,
}

/// Until `done` reaches `total`, part of a search goes by keywords alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct VectorProgress {
    pub model: EmbedderView,
    pub done: u64,
    pub total: u64,
}

words! {
    SkipReason {
        Secret = "secret",
        Binary = "binary",
        Generated = "generated",
        TooLarge = "too-large",
        NotUtf8 = "not-utf-8",
        Unreadable = "unreadable",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SkippedFile {
    pub path: String,
    pub reason: SkipReason,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct IndexView {
    pub folder: PathBuf,
    pub files: u64,
    /// Of the files, those that are tests and those that are documents.
    pub tests: u64,
    pub docs: u64,
    pub symbols: u64,
    /// Files that are still to be read for keywords.
    pub pending: u64,
    /// Files that the last scan had to parse. The others' content was known.
    pub parsed: u64,
    /// `total` is the number of passages.
    pub vectors: VectorProgress,
    /// The first 500, with those that a person may want to mend first. Ignored files are not among them.
    pub skipped: Vec<SkippedFile>,
    pub skipped_count: u64,
    /// The size on disk, which the repository's worktrees share.
    pub bytes: u64,
    /// Such as that the folder cannot be watched, or why vectors have stopped.
    pub warnings: Vec<String>,
}
