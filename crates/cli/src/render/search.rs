//! What the index finds, laid out as ripgrep lays out matches.

use flowsmith_protocol::{CodeMap, CoveringTest, SearchHit, SymbolView};

use super::count;
use crate::ui::{Text, Tone};

pub fn hits(hits: &[SearchHit]) -> Text {
    let mut text = Text::default();
    for hit in hits {
        if !text.is_empty() {
            text.end();
        }
        text.put(Tone::Command, &hit.path).put(Tone::Dim, format!(":{}", hit.start_line));
        if hit.end_line > hit.start_line {
            text.put(Tone::Dim, format!("-{}", hit.end_line));
        }
        text.end();
        let width = hit.end_line.to_string().len();
        for (line, number) in hit.text.lines().zip(hit.start_line..) {
            text.put(Tone::Good, format!("{number:>width$}")).put(Tone::Dim, ":");
            text.put(Tone::Plain, line.trim_end()).end();
        }
    }
    text
}

pub fn definitions(symbols: &[SymbolView]) -> Text {
    let mut text = Text::default();
    for symbol in symbols {
        let kind = kind(symbol, symbol.parent.as_ref());
        text.put(Tone::Command, &symbol.path).put(Tone::Dim, format!(":{}: ", symbol.start_line));
        text.put(Tone::Plain, &symbol.text).put(Tone::Dim, format!("  ({kind})"));
        text.end();
    }
    text
}

fn kind(symbol: &SymbolView, parent: Option<&String>) -> String {
    parent.map_or(symbol.kind.to_string(), |parent| format!("{} in {parent}", symbol.kind))
}

/// Each symbol is indented under those whose lines hold it.
pub fn outline(symbols: &[SymbolView]) -> Text {
    let mut open: Vec<&SymbolView> = Vec::new();
    let mut rows = Vec::new();
    for symbol in symbols {
        while open.last().is_some_and(|it| it.end_line < symbol.end_line || symbol.parent.is_none())
        {
            open.pop();
        }
        // As for a method in Go, or in a Rust `impl`.
        let apart = symbol.parent.as_ref().filter(|_| open.is_empty());
        rows.push(vec![
            (Tone::Good, format!("{}-{}", symbol.start_line, symbol.end_line)),
            (Tone::Dim, kind(symbol, apart)),
            (Tone::Plain, "  ".repeat(open.len()) + &symbol.text),
        ]);
        open.push(symbol);
    }
    let mut text = Text::default();
    text.table("", &rows);
    text
}

pub fn tests(tests: &[CoveringTest]) -> Text {
    let mut text = Text::default();
    for test in tests {
        let ties: Vec<_> = test.ties.iter().map(|tie| tie.as_str()).collect();
        text.put(Tone::Command, &test.path);
        text.put(Tone::Dim, format!(":{}  ({})", test.line, ties.join(", "))).end();
        for name in &test.names {
            text.put(Tone::Plain, format!("  {name}")).end();
        }
    }
    text
}

pub fn map(map: &CodeMap) -> Text {
    let mut text = Text::default();
    for file in &map.files {
        text.put(Tone::Command, &file.path);
        if !file.symbols.is_empty() {
            text.put(Tone::Dim, ": ").put(Tone::Plain, file.symbols.join(", "));
        }
        text.end();
    }
    if map.omitted > 0 {
        let more = count(map.omitted as usize, "more file");
        text.put(Tone::Dim, format!("… and {more}. Name a folder, or raise `--budget`.")).end();
    }
    text
}
