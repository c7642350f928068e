//! Keeps from the grammars' scanners what they are known to mishandle. They are C code, where a failed
//! assertion ends the whole process.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::languages::{Language, others::SHELL, python::PYTHON, ruby::RUBY};

/// The bytes to parse, at the same offsets as in `text`. None if the file must be read as plain text.
pub(crate) fn defuse<'a>(language: &Language, text: &'a str) -> Option<Cow<'a, [u8]>> {
    let is = |other: &Language| std::ptr::eq(language, other);
    if is(&SHELL) && !text.is_ascii() {
        // Its scanner looks any character up in a table of 256.
        return Some(text.bytes().map(|byte| if byte.is_ascii() { byte } else { b'x' }).collect());
    }
    let overflows =
        is(&PYTHON) && indentations(text) > 300 || is(&RUBY) && heredoc_bytes(text) > 250;
    (!overflows).then_some(text.as_bytes().into())
}

/// How many widths of indentation there are. The scanner has room for under 400 open ones.
fn indentations(text: &str) -> usize {
    let (mut widths, mut width) = (HashSet::new(), 0);
    for line in text.lines() {
        let code = line.trim_start_matches([' ', '\t']);
        let indent = line[..line.len() - code.len()].bytes();
        width += indent.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum::<usize>();
        if code != "\\" && width > 0 {
            widths.insert(std::mem::take(&mut width));
        }
    }
    widths.len()
}

/// The most bytes that the names of one line's heredocs take. The scanner counts a name's in one byte.
fn heredoc_bytes(text: &str) -> usize {
    let (mut most, mut on_line, mut previous) = (0, 0, 0);
    for (at, _) in text.match_indices("<<") {
        let rest =
            text[at..].trim_start_matches('<').trim_start_matches(['~', '-']).bytes().take(256);
        let mut rest = rest.peekable();
        let length = match rest.next_if(|byte| b"'\"`".contains(byte)) {
            Some(quote) => rest.take_while(|&byte| byte != quote).count(),
            None => {
                rest.take_while(|&it| it.is_ascii_alphanumeric() || it == b'_' || it > 127).count()
            }
        };
        if text[std::mem::replace(&mut previous, at)..at].contains('\n') {
            on_line = 0;
        }
        on_line += length + 4;
        most = most.max(on_line);
        if most > 255 {
            break;
        }
    }
    most
}
