//! What is read from files of each format.

mod chunks;
mod documents;
mod languages;
mod samples;

use expect_test::Expect;
use flowsmith_syntax::read;

/// Compares a file's symbols and imports.
fn check((path, text): (&str, &str), expected: Expect) {
    let outline = read(path, text);
    let mut found = String::new();
    for it in outline.symbols {
        let parent = it.parent.map(|parent| format!(" in {parent}")).unwrap_or_default();
        let test = if it.is_test { " (test)" } else { "" };
        found +=
            &format!("{}-{} {} {}{parent}{test}\n", it.start_line, it.end_line, it.kind, it.name);
    }
    if !outline.imports.is_empty() {
        found += &format!("imports {}\n", outline.imports.join(" "));
    }
    expected.assert_eq(&found);
}
