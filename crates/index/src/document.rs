//! What is stored of one file's content.

use std::rc::Rc;

use flowsmith_protocol::SymbolKind;
use flowsmith_syntax::{Chunk, Outline, Symbol};
use flowsmith_text::Splitter;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::posting::{Defines, Occurs, PassageId};

/// What a search needs of every file, and so holds in memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) passages: Vec<Passage>,
    pub(crate) symbols: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "(u32, u32, u32, bool)", into = "(u32, u32, u32, bool)")]
pub(crate) struct Passage {
    pub(crate) start_line: u32,
    pub(crate) end_line: u32,
    /// In terms.
    pub(crate) length: u32,
    pub(crate) is_test: bool,
}

impl From<(u32, u32, u32, bool)> for Passage {
    fn from((start_line, end_line, length, is_test): (u32, u32, u32, bool)) -> Self {
        Self { start_line, end_line, length, is_test }
    }
}

impl From<Passage> for (u32, u32, u32, bool) {
    fn from(it: Passage) -> Self {
        (it.start_line, it.end_line, it.length, it.is_test)
    }
}

/// What is read only for the file that is asked about.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Details {
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) imports: Vec<String>,
}

pub(crate) struct Document {
    pub(crate) shape: Shape,
    pub(crate) details: Details,
    /// The tokens of each passage, and of the path, by their numbers.
    pub(crate) rows: Vec<(usize, String)>,
}

pub(crate) fn outline(path: &str, text: &str) -> Outline {
    let mut outline = flowsmith_syntax::read(path, text);
    outline.chunks.truncate(PassageId::PATH);
    outline
}

/// Each chunk with the symbols that start in it.
pub(crate) fn chunks_with_symbols(outline: &Outline) -> impl Iterator<Item = (&Chunk, &[Symbol])> {
    let mut rest = outline.symbols.as_slice();
    outline.chunks.iter().map(move |chunk| {
        let (own, later) =
            rest.split_at(rest.partition_point(|symbol| symbol.start_line <= chunk.end_line));
        rest = later;
        (chunk, own)
    })
}

pub(crate) fn analyse(splitter: &mut Splitter, path: &str, text: &str) -> Document {
    let outline = outline(path, text);
    let mut counts = Counts::default();
    let (mut passages, mut rows) = (Vec::new(), Vec::new());
    for (chunk, symbols) in chunks_with_symbols(&outline) {
        let mut length = counts.add(splitter, &text[chunk.bytes.clone()]);
        // So that a method is found by its class's name, and a paragraph by its heading.
        for name in &chunk.within {
            length += counts.add(splitter, name);
        }
        let mut row = String::new();
        for symbol in symbols {
            splitter.each(&symbol.name, |term| {
                counts.0.entry(term.clone()).or_default().is_named = true
            });
            if symbol.kind != SymbolKind::Heading {
                Defines::of(symbol).write(&symbol.name, &mut row);
            }
        }
        rows.push((passages.len(), counts.drain_into(row)));
        let (start_line, end_line, is_test) = (chunk.start_line, chunk.end_line, chunk.is_test);
        passages.push(Passage { start_line, end_line, length, is_test });
    }
    counts.add(splitter, path);
    rows.push((PassageId::PATH, counts.drain_into(String::new())));
    let symbols =
        outline.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Heading).count() as u32;
    Document {
        shape: Shape { passages, symbols },
        details: Details { symbols: outline.symbols, imports: outline.imports },
        rows,
    }
}

#[derive(Default)]
struct Counts(HashMap<Rc<str>, Occurs>);

impl Counts {
    fn add(&mut self, splitter: &mut Splitter, text: &str) -> u32 {
        let mut length = 0;
        splitter.each(text, |term| {
            let occurs = self.0.entry(term.clone()).or_default();
            occurs.count = occurs.count.saturating_add(1);
            length += 1;
        });
        length
    }

    fn drain_into(&mut self, mut row: String) -> String {
        self.0.drain().for_each(|(term, occurs)| occurs.write(&term, &mut row));
        row
    }
}
