//! What a reader has learned of a file, line by line. Rows are counted from 0.

use std::collections::HashSet;

use flowsmith_protocol::SymbolKind;

use crate::Symbol;

/// Bytes. A longer name is cut, and a longer import is left out.
pub(crate) const LONGEST_NAME: usize = 200;

/// A definition, a section, or a block that lends its name to what it holds, such as an `impl`.
pub(crate) struct Scope {
    pub name: String,
    /// None for a block that defines nothing itself.
    pub kind: Option<SymbolKind>,
    /// The type that a method is on, where it is defined outside that type.
    pub owner: Option<String>,
    pub parent: Option<usize>,
    /// The row of its first leading comment or attribute.
    pub first: usize,
    pub name_row: usize,
    pub last: usize,
    pub is_test: bool,
    /// A prototype or an overload's signature, which gives way to a definition of the same name.
    pub is_prototype: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Row {
    /// How deeply nested the outermost statement or block that starts here is.
    pub depth: Option<u8>,
    /// For a comment or an attribute, the first row of the run that it is in.
    pub lead: Option<u32>,
}

pub(crate) struct Layout<'a> {
    pub text: &'a str,
    /// Where each row starts, and then the length of the text.
    pub starts: Vec<usize>,
    pub rows: Vec<Row>,
    /// In order of their starts, so that each comes after its parent.
    pub scopes: Vec<Scope>,
    /// The whole file is test code.
    pub is_test: bool,
    imports: Vec<String>,
}

impl<'a> Layout<'a> {
    /// Every line of `text` ends with `\n`.
    pub(crate) fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        let rows = vec![Row::default(); starts.len() - 1];
        Self { text, starts, rows, scopes: Vec::new(), is_test: false, imports: Vec::new() }
    }

    /// Empty past the end.
    pub(crate) fn line(&self, row: usize) -> &'a str {
        self.starts.get(row + 1).map_or("", |next| &self.text[self.starts[row]..next - 1])
    }

    pub(crate) fn row_at(&self, byte: usize) -> usize {
        self.starts.partition_point(|&start| start <= byte) - 1
    }

    pub(crate) fn mark_start(&mut self, row: usize, depth: u8) {
        if let Some(row) = self.rows.get_mut(row) {
            row.depth = Some(row.depth.map_or(depth, |known| known.min(depth)));
        }
    }

    /// Says that these rows belong with whatever follows them directly.
    pub(crate) fn mark_lead(&mut self, rows: std::ops::Range<usize>) {
        let first = self.lead_of(rows.start) as u32;
        for row in self.rows.get_mut(rows).unwrap_or_default() {
            row.lead = Some(first);
        }
    }

    /// The first row of the comments and attributes directly above `row`, or else `row`.
    pub(crate) fn lead_of(&self, row: usize) -> usize {
        let above = row.checked_sub(1).and_then(|above| self.rows.get(above)?.lead);
        above.map_or(row, |first| first as usize)
    }

    pub(crate) fn import(&mut self, name: &str) {
        if !name.is_empty() && name.len() <= LONGEST_NAME {
            self.imports.push(name.to_owned());
        }
    }

    /// The symbols and the distinct imports.
    pub(crate) fn into_names(self) -> (Vec<Symbol>, Vec<String>) {
        let parent = |scope: &'_ Scope| {
            scope.owner.clone().or_else(|| Some(self.scopes[scope.parent?].name.clone()))
        };
        let mut defined = HashSet::new();
        if self.scopes.iter().any(|scope| scope.is_prototype) {
            let definitions = self.scopes.iter().filter(|scope| !scope.is_prototype);
            defined.extend(definitions.map(|scope| (&scope.name, parent(scope))));
        }
        let symbol = |scope: &Scope| {
            let (kind, parent) = (scope.kind?, parent(scope));
            if scope.is_prototype && defined.contains(&(&scope.name, parent.clone())) {
                return None;
            }
            Some(Symbol {
                name: scope.name.clone(),
                kind,
                parent,
                start_line: scope.name_row as u32 + 1,
                end_line: scope.last as u32 + 1,
                is_test: scope.is_test || self.is_test,
            })
        };
        let mut symbols: Vec<_> = self.scopes.iter().filter_map(symbol).collect();
        symbols.sort_by_key(|symbol| symbol.start_line);
        let mut seen = HashSet::new();
        (symbols, self.imports.iter().filter(|name| seen.insert(*name)).cloned().collect())
    }
}

/// One line of bounded length.
pub(crate) fn tidy(name: &str) -> String {
    let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
    if name.contains(char::is_whitespace) {
        return name.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    name.to_owned()
}
