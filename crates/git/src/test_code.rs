//! Finds edits to the tests inside Rust files, which it tells by their attributes.

/// Whether a line of the old Rust file's tests is changed or gone, or a test is newly switched off.
/// Adding tests is no edit.
pub(crate) fn edits_inline_tests(old: &str, new: &str) -> bool {
    let (old, new) = (test_lines(old), test_lines(new));
    let switched_off =
        |lines: &[&str]| lines.iter().filter(|line| line.contains("#[ignore")).count();
    let mut remaining = new.iter();
    switched_off(&new) > switched_off(&old)
        || !old.iter().all(|line| remaining.any(|kept| kept == line))
}

/// The trimmed lines of the items marked `#[cfg(test)]` or `#[test]`, without blank ones and imports.
fn test_lines(source: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut rest = source.trim_start_matches('\u{feff}');
    while !rest.is_empty() {
        let is_test = rest.strip_prefix("#[").is_some_and(|attribute| {
            let name = attribute.split([']', '(']).next().unwrap_or_default();
            let conditions = ["cfg(test)", "cfg(all(test"];
            name.rsplit("::").next() == Some("test")
                || conditions.iter().any(|it| attribute.starts_with(it))
        });
        let (taken, after) =
            rest.split_at(if is_test { item_length(rest) } else { token_length(rest) });
        if is_test {
            lines.extend(taken.lines().map(str::trim));
        }
        rest = after;
    }
    lines.retain(|line| !line.is_empty() && !line.starts_with("use "));
    lines
}

/// The bytes up to the end of the first item: its closing brace or its semicolon.
fn item_length(source: &str) -> usize {
    let (mut at, mut depth) = (0, 0);
    while let Some(&byte) = source.as_bytes().get(at) {
        at += token_length(&source[at..]);
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth -= 1,
            _ => {}
        }
        if depth <= 0 && matches!(byte, b'}' | b';') {
            break;
        }
    }
    at
}

/// The bytes of the comment, literal or single character that `source` starts with.
fn token_length(source: &str) -> usize {
    let through = |from: usize, end: &str| {
        source[from..].find(end).map_or(source.len(), |at| from + at + end.len())
    };
    match source.as_bytes() {
        [b'/', b'/', ..] => through(2, "\n"),
        [b'/', b'*', ..] => through(2, "*/"),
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
