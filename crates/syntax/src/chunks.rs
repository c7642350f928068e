//! Cuts a file into chunks. A cut above each line has a cost, and so has a chunk's size: the chunks
//! are those with the least total, which serves code, documents and plain text alike.

use std::ops::Range;

use flowsmith_protocol::SymbolKind;

use crate::Chunk;
use crate::layout::{Layout, Scope};

/// Bytes, counted without carriage returns.
pub(crate) const LARGEST: usize = 1500;
const USUAL: usize = 900;
const SMALL: usize = 400;
/// A member that starts within so many bytes of its parent stays with the parent's first lines.
pub(crate) const HEAD: usize = 160;

// What a cut costs. One that is below zero is made unless it leaves a small chunk.
const AROUND_TEST_MODULE: i64 = -10_000;
const AROUND_DEFINITION: i64 = -50;
const ABOVE_STATEMENT: i64 = 60;
const PER_DEPTH: i64 = 30;
const BETWEEN_COMMENT_PARAGRAPHS: i64 = 350;
const BELOW_COMMENT: i64 = 600;
const BELOW_BLANK: i64 = 700;
const ELSEWHERE: i64 = 1000;

/// `original` has the same lines as the layout's text, with its own byte-order mark and endings.
pub(crate) fn cut(layout: &Layout, original: &str) -> Vec<Chunk> {
    let filled: Vec<usize> =
        (0..layout.rows.len()).filter(|&row| !layout.line(row).trim_start().is_empty()).collect();
    let mut at = original.len() - original.trim_start_matches('\u{feff}').len();
    let mut starts = Vec::with_capacity(layout.rows.len());
    for line in original[at..].split_inclusive('\n') {
        starts.push(at);
        at += line.len();
    }

    let tests = test_rows(layout);
    let mut chunks = Vec::new();
    let (mut open, mut scopes) = (Vec::<&Scope>::new(), layout.scopes.iter().peekable());
    for part in cheapest(layout, &filled, &costs(layout, &filled)) {
        let rows = &filled[part];
        let (first, last) = (rows[0], rows[rows.len() - 1]);
        while let Some(scope) = scopes.next_if(|scope| scope.first <= first) {
            // What is left open is this scope's chain of parents.
            let parent = scope.parent.map(|parent| &layout.scopes[parent]);
            while open.pop_if(|it| !parent.is_some_and(|p| std::ptr::eq(*it, p))).is_some() {}
            open.push(scope);
        }
        let around = open.iter().filter(|scope| scope.last >= first);
        let chunk = Chunk {
            bytes: starts[first]..starts[last] + layout.line(last).len(),
            start_line: first as u32 + 1,
            end_line: last as u32 + 1,
            within: around.flat_map(|it| it.owner.iter().chain([&it.name])).cloned().collect(),
            is_test: 2 * rows.iter().filter(|&&row| tests[row]).count() > rows.len(),
        };
        if first == last && chunk.bytes.len() > LARGEST {
            let parts = parts_of_line(original, chunk.bytes.clone());
            chunks.extend(parts.map(|bytes| Chunk { bytes, ..chunk.clone() }));
        } else {
            chunks.push(chunk);
        }
    }
    chunks
}

/// The cost of a cut above each of the `filled` rows.
fn costs(layout: &Layout, filled: &[usize]) -> Vec<i64> {
    let plain = |&row: &usize| {
        let Some(above) = row.checked_sub(1) else { return 0 };
        let (this, text_above) = (layout.rows[row], layout.line(above));
        if layout.rows[above].lead.is_some() {
            let is_bare = |line: &str| line.chars().all(|it| " \t/*#!".contains(it));
            return match this.lead {
                None => BELOW_COMMENT,
                Some(first) if first as usize == above || is_bare(layout.line(row)) => ELSEWHERE,
                Some(_) if is_bare(text_above) => BETWEEN_COMMENT_PARAGRAPHS,
                Some(_) => BELOW_COMMENT,
            };
        }
        let is_spaced = text_above.trim_start().is_empty();
        match this.depth {
            Some(depth) => {
                ABOVE_STATEMENT + PER_DEPTH * i64::from(depth.min(12) + !is_spaced as u8)
            }
            None if is_spaced => BELOW_BLANK,
            None => ELSEWHERE,
        }
    };
    let mut costs: Vec<i64> = filled.iter().map(plain).collect();
    let mut lower = |row: usize, cost: i64| {
        if let Some(known) = costs.get_mut(filled.partition_point(|&it| it < row)) {
            *known = cost.min(*known);
        }
    };
    let bytes = |from: usize, to: usize| layout.starts[to].saturating_sub(layout.starts[from]);
    let mut has_member = vec![false; layout.scopes.len()];
    for scope in &layout.scopes {
        let parent = scope.parent.map(|parent| &layout.scopes[parent]);
        let is_first = scope.parent.is_some_and(|it| !std::mem::replace(&mut has_member[it], true));
        let is_test_module = scope.is_test
            && scope.kind == Some(SymbolKind::Module)
            && !parent.is_some_and(|parent| parent.is_test);
        if is_test_module {
            lower(scope.first, AROUND_TEST_MODULE);
            lower(scope.last + 1, AROUND_TEST_MODULE);
        }
        match parent {
            None => {
                lower(scope.first, AROUND_DEFINITION);
                lower(scope.last + 1, AROUND_DEFINITION);
            }
            Some(parent) if bytes(parent.first, parent.last + 1) <= LARGEST => {}
            Some(parent) if is_first && bytes(parent.name_row, scope.first) < HEAD => {}
            Some(_) => lower(scope.first, AROUND_DEFINITION + PER_DEPTH),
        }
    }
    costs
}

/// The chunks, as ranges of `filled`. No chunk has more than [`LARGEST`] bytes, so the work for each
/// row is bounded.
fn cheapest(layout: &Layout, filled: &[usize], costs: &[i64]) -> Vec<Range<usize>> {
    let size_cost = |size: usize| {
        let off = (size.abs_diff(USUAL).min(USUAL) as i64).pow(2) / 10_000;
        off + if size < SMALL { 60 + (SMALL - size) as i64 / 2 } else { 0 }
    };
    // For each number of rows: the least that they cost, and where their last chunk starts.
    let mut best = vec![(0, 0)];
    for (end, &last) in filled.iter().enumerate() {
        let mut least = (i64::MAX, end);
        for start in (0..=end).rev() {
            let size = layout.starts[last + 1] - 1 - layout.starts[filled[start]];
            if size > LARGEST && start < end {
                break;
            }
            let total = best[start].0 + costs[start] + size_cost(size);
            if total < least.0 {
                least = (total, start);
            }
        }
        best.push(least);
    }
    let (mut parts, mut end) = (Vec::new(), filled.len());
    while end > 0 {
        parts.push(best[end].1..end);
        end = best[end].1;
    }
    parts.reverse();
    parts
}

fn test_rows(layout: &Layout) -> Vec<bool> {
    let mut rows = vec![layout.is_test; layout.rows.len()];
    let mut done = 0;
    for scope in layout.scopes.iter().filter(|scope| scope.is_test) {
        rows.get_mut(scope.first.max(done)..=scope.last).unwrap_or_default().fill(true);
        done = done.max(scope.last + 1);
    }
    rows
}

/// Parts of about equal size, which end between words where there are any.
fn parts_of_line(text: &str, mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let line = Some(&text[rest.clone()]).filter(|line| !line.is_empty())?;
        let mut length = line.floor_char_boundary(line.len() / line.len().div_ceil(LARGEST));
        if length < line.len() {
            let gap = line[..length].rfind([' ', '\t', ',', ';']);
            length = gap.filter(|&gap| gap > length / 2).map_or(length, |gap| gap + 1);
        }
        rest.start += length;
        Some(rest.start - length..rest.start)
    })
}
