//! Splits a Rust file into its tests, which it tells by their attributes, and the rest.

use std::ops::Range;

use super::paths::among;

/// Whether a line of the old Rust file's tests is changed or gone, or a test is newly switched off.
/// Adding tests is no edit.
pub fn edits_inline_tests(old: &str, new: &str) -> bool {
    let tests = |source: &str| {
        let tests = Halves::of(source.trim_start_matches('\u{feff}')).tests();
        tests.lines().map(str::trim).collect::<Vec<_>>().join("\n")
    };
    super::weaken::weakening(["", &tests(old), &tests(new)], super::weaken::Leave::Add).is_some()
}

pub(super) struct Halves<'a> {
    source: &'a str,
    /// The items marked `#[cfg(test)]` or `#[test]`, with all their attributes.
    spans: Vec<Range<usize>>,
    /// Its brackets match, and no span lies inside another item.
    is_flat: bool,
    /// How many spans lie inside no other item. `None` if its brackets do not match.
    outermost: Option<usize>,
}

impl<'a> Halves<'a> {
    pub(super) fn of(source: &'a str) -> Self {
        let (mut spans, mut is_flat, mut at, mut depth) = (Vec::new(), true, 0, 0);
        // Where the attributes before the next item begin.
        let (mut attributes, mut outermost) = (None, 0);
        while let Some(&byte) = source.as_bytes().get(at) {
            let rest = &source[at..];
            if let Some(attribute) = rest.strip_prefix("#[") {
                let start = *attributes.get_or_insert(at);
                let name = attribute.split([']', '(']).next().unwrap_or_default();
                let is_test =
                    among(name.rsplit("::").next().unwrap_or_default(), "test rstest test_case")
                        || ["cfg(test)", "cfg(all(test"].iter().any(|it| attribute.starts_with(it));
                let (length, is_whole) = item_length(rest, if is_test { b"};" } else { b"]" });
                at += length;
                is_flat &= is_whole && (!is_test || depth == 0);
                if is_test {
                    spans.push(start..at);
                    (attributes, outermost) = (None, outermost + usize::from(depth == 0));
                }
                continue;
            }
            depth += nesting(byte);
            attributes =
                attributes.filter(|_| byte.is_ascii_whitespace() || rest.starts_with("//"));
            at += token_length(rest);
        }
        Self {
            source,
            spans,
            is_flat: is_flat && depth == 0,
            outermost: (depth == 0).then_some(outermost),
        }
    }

    pub(super) fn has_tests(&self) -> bool {
        !self.spans.is_empty()
    }

    /// Whether tests that `old` has at its top are now inside something, such as a macro that is never used.
    pub(super) fn buries(&self, old: &Self) -> bool {
        let inner = |it: &Self| Some(it.spans.len() - it.outermost?);
        inner(self).zip(inner(old)).is_some_and(|(new, old)| new > old)
            && self.outermost < old.outermost
    }

    pub(super) fn tests(&self) -> String {
        self.spans.iter().map(|span| format!("{}\n", &self.source[span.clone()])).collect()
    }

    pub(super) fn code(&self) -> String {
        self.with(std::iter::empty())
    }

    /// This file with the other's tests in place of its own, if both come apart cleanly.
    pub(super) fn with_tests_of(&self, other: &Self) -> Option<String> {
        let is_exact = |it: &Self| it.is_flat && !it.source.contains('\u{fffd}');
        let tests = other.spans.iter().map(|span| &other.source[span.clone()]);
        (is_exact(self) && is_exact(other)).then(|| self.with(tests))
    }

    /// Tests for which there is no place go at the end.
    fn with(&self, mut tests: impl Iterator<Item = &'a str>) -> String {
        let (mut text, mut at) = (String::new(), 0);
        for span in &self.spans {
            text += &self.source[at..span.start];
            text += tests.next().unwrap_or_default();
            at = span.end;
        }
        text += &self.source[at..];
        let end = if self.source.contains("\r\n") { "\r\n" } else { "\n" };
        for test in tests {
            text += &format!("{}{test}{end}", if text.is_empty() { "" } else { end });
        }
        text
    }
}

/// The name in a line such as `pub mod cart;`.
pub(super) fn declared_module(line: &str) -> Option<&str> {
    let (before, name) = line.trim().strip_suffix(';')?.split_once("mod ")?;
    let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_item = before.is_empty() || among(before.trim(), "pub pub(crate) pub(super)");
    (is_name && is_item).then_some(name)
}

fn nesting(byte: u8) -> i64 {
    i64::from(b"{[(".contains(&byte)) - i64::from(b"}])".contains(&byte))
}

/// The bytes up to the first of `ends` outside any brackets, and whether there is one.
fn item_length(source: &str, ends: &[u8]) -> (usize, bool) {
    let (mut at, mut depth, mut is_item) = (0, 0, false);
    while let Some(&byte) = source.as_bytes().get(at) {
        depth += nesting(byte);
        // A field or a variant ends with what holds it.
        if depth < 0 {
            return (at, false);
        }
        at += token_length(&source[at..]);
        if depth == 0 && ends.contains(&byte) {
            return (at, true);
        }
        is_item |= depth == 0
            && ["fn ", "impl", "struct ", "type ", "const ", "static "]
                .iter()
                .any(|it| source[at..].starts_with(it));
        if depth == 0 && byte == b',' && !is_item {
            return (at, false);
        }
    }
    (at, false)
}

/// The bytes of the comment, literal or single character that `source` starts with.
fn token_length(source: &str) -> usize {
    let through = |from: usize, end: &str| {
        source[from..].find(end).map_or(source.len(), |at| from + at + end.len())
    };
    match source.as_bytes() {
        [b'/', b'/', ..] => through(2, "\n"),
        bytes @ [b'/', b'*', ..] => {
            let (mut at, mut depth) = (2, 1);
            while depth > 0 && at < bytes.len() {
                let step = i32::from(bytes[at..].starts_with(b"/*"))
                    - i32::from(bytes[at..].starts_with(b"*/"));
                (at, depth) = (at + 1 + usize::from(step != 0), depth + step);
            }
            at
        }
        [b'\'', b'\\', b'\'', b'\'', ..] => 4,
        [b'\'', b'\\', ..] => through(2, "'"),
        [b'\'', _, b'\'', ..] => 3,
        [b'"', rest @ ..] => {
            let mut escaped = false;
            let mut is_end = |&byte: &u8| {
                let is_end = byte == b'"' && !escaped;
                escaped = byte == b'\\' && !escaped;
                is_end
            };
            rest.iter().position(&mut is_end).map_or(source.len(), |at| at + 2)
        }
        [b'r', rest @ ..] => {
            let hashes = rest.iter().take_while(|&&byte| byte == b'#').count();
            match rest.get(hashes) {
                Some(b'"') => through(hashes + 2, &format!("\"{}", "#".repeat(hashes))),
                _ => 1,
            }
        }
        _ => source.chars().next().map_or(0, char::len_utf8),
    }
}
