//! Where files are cut, and what holds for any input.

use flowsmith_syntax::{Outline, read};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use crate::samples::ALL;

/// The first line of each chunk, with what it lies within.
fn starts(path: &str, text: &str) -> Vec<String> {
    let chunks = sound(path, text).chunks.into_iter();
    let lines = chunks.map(|chunk| {
        let line = text[chunk.bytes].lines().next().unwrap().trim();
        let test = if chunk.is_test { " (test)" } else { "" };
        format!("{line} [{}]{test}", chunk.within.join(" > "))
    });
    lines.collect()
}

/// Reads a file, and checks what is promised of every outline.
fn sound(path: &str, text: &str) -> Outline {
    let outline = read(path, text);
    let (mut at, mut line) = (text.len() - text.trim_start_matches('\u{feff}').len(), 1);
    let top = at;
    for chunk in &outline.chunks {
        let (gap, body) = (&text[at..chunk.bytes.start], &text[chunk.bytes.clone()]);
        assert_eq!(gap.trim(), "");
        line += gap.matches('\n').count() as u32;
        assert_eq!(chunk.start_line, line);
        line += body.matches('\n').count() as u32;
        assert_eq!(chunk.end_line, line);
        assert!((1..=1500).contains(&body.replace("\r\n", "\n").len()));
        if chunk.start_line < chunk.end_line {
            assert!(chunk.bytes.start == top || gap.ends_with('\n'));
            assert_eq!(text[chunk.bytes.end..].lines().next().unwrap_or_default(), "");
        }
        at = chunk.bytes.end;
    }
    assert_eq!(text[at..].trim(), "");
    assert!(outline.symbols.is_sorted_by_key(|symbol| symbol.start_line));
    for symbol in &outline.symbols {
        assert!(!symbol.name.is_empty());
        assert!(symbol.start_line <= symbol.end_line);
        assert!(symbol.end_line as usize <= text.lines().count());
    }
    outline
}

/// Statements of 50 bytes each.
fn body(lines: usize) -> String {
    format!("    call({});\n", "x".repeat(38)).repeat(lines)
}

#[test]
fn a_definition_keeps_its_comments_and_attributes() {
    let body = body(18);
    let text = format!(
        "//! Header.\n\nuse a::b;\n\nfn a() {{\n{body}}}\n\n/// Doc.\n#[inline]\nfn b() {{\n{body}}}\n\
         cfg_rt! {{\n/// Spawns.\n#[inline]\nfn c() {{\n{body}}}\n/// Joins.\nfn d() {{\n{body}}}\n}}\n"
    );
    assert_eq!(
        starts("a.rs", &text),
        ["//! Header. []", "/// Doc. [b]", "cfg_rt! { [c]", "/// Joins. [d]"]
    );
    let text = format!("def a():\n{body}\n# Why.\n@route(\n  1)\ndef b():\n{body}");
    assert_eq!(starts("a.py", &text), ["def a(): [a]", "# Why. [b]"]);
}

#[test]
fn a_long_comment_is_cut_between_its_paragraphs() {
    let words = " * Some words of a paragraph that is wrapped in lines.\n".repeat(12);
    let text =
        format!("/**\n{words} *\n * More.\n{words} *\n */\nfunction a() {{\n{}}}\n", body(12));
    assert_eq!(starts("a.js", &text), ["/** [a]", "* More. [a]"]);
}

#[test]
fn small_neighbours_are_merged() {
    let text: String = (0..100).map(|n| format!("function f{n}() {{\n{}}}\n", body(1))).collect();
    for chunk in sound("a.js", &text).chunks {
        assert!(chunk.bytes.len() >= 400 && text[chunk.bytes].starts_with("function"));
    }
}

#[test]
fn a_large_definition_is_cut_at_its_members_and_then_its_statements() {
    let (short, long) = (body(16), format!("if (a) {{\n{}}}\n", body(16)).repeat(2));
    let text =
        format!("class A {{\nvoid a() {{\n{short}}}\n/** B. */\nvoid b() {{\n{long}}}\n}}\n");
    assert_eq!(starts("A.java", &text), ["class A { [A]", "/** B. */ [A > b]", "if (a) { [A > b]"]);
}

#[test]
fn a_test_module_has_chunks_of_its_own() {
    let text = "fn a() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn b() {}\n}\nfn c() {}\n";
    assert_eq!(
        starts("a.rs", text),
        ["fn a() {} [a]", "#[cfg(test)] [tests] (test)", "fn c() {} [c]"]
    );
    assert_eq!(starts("a.rs", "#![cfg(test)]\nfn a() {}\n"), ["#![cfg(test)] [] (test)"]);
}

#[test]
fn documents_are_cut_at_headings_and_then_at_paragraphs() {
    let words = "Some words of a paragraph that is wrapped in lines.\n".repeat(16);
    let text = format!("# A\n\n## B\n\n{words}\n## C\n\n{words}\nMore.\n{words}\n# D\n{words}");
    assert_eq!(starts("a.md", &text), ["# A [A]", "## C [A > C]", "More. [A > C]", "# D [D]"]);
}

#[test]
fn other_text_is_cut_at_blank_lines_and_a_huge_line_into_parts() {
    let text = format!("one\n{0}\ntwo\n{0}", body(20));
    assert_eq!(starts("a.conf", &text), ["one []", "two []"]);
    let outline = sound("a.conf", &format!("{}\nend", "字".repeat(1400)));
    assert_eq!(outline.chunks.iter().map(|it| it.start_line).collect::<Vec<_>>(), [1, 1, 1, 2]);
    assert_eq!(sound("a.rs", "\u{feff} \r\n\n"), Outline::default());
    assert_eq!(sound("a.rs", ""), Outline::default());
}

#[test]
fn crlf_a_byte_order_mark_and_letter_case_change_nothing() {
    let lines = |mut outline: Outline| {
        outline.chunks.iter_mut().for_each(|chunk| chunk.bytes = 0..0);
        outline
    };
    for (path, text) in ALL {
        let text = text.repeat(8);
        let saved = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        assert_eq!(lines(sound(&path.to_uppercase(), &saved)), lines(sound(path, &text)), "{path}");
    }
}

#[test]
fn deep_nesting_is_read_down_to_a_limit() {
    for (path, open, close) in [
        ("a.rs", "mod a {\n", "}\n"),
        ("a.rs", "m! { mod a {\n", "}}\n"),
        ("a.cpp", "namespace a {\n", "}\n"),
        ("a.js", "describe('a', () => {\n", "})\n"),
    ] {
        let found = sound(path, &(open.repeat(5000) + &close.repeat(5000))).symbols.len();
        assert!((10..=64).contains(&found), "{path}: {found}");
    }
    assert_eq!(sound("a.md", &format!("{} # a", ">".repeat(20_000))).symbols, []);
}

#[test]
fn a_file_that_takes_too_much_work_is_plain_text_and_spoils_no_other() {
    // Each `/*` sends the lexer to the end of the file.
    let text = format!("function a() {{}}\n{}", "/* a\n".repeat(5000));
    assert_eq!(sound("a.js", &text).symbols, []);
    assert_eq!(sound("a.js", "function b() {}").symbols[0].name, "b");
}

#[test]
fn what_a_scanner_would_die_of_is_kept_from_it() {
    let stairs: String = (0..600).map(|n| format!("{}if 'a':\n", " ".repeat(n))).collect();
    for (path, text) in [
        ("a.py", stairs),
        ("a.rb", format!("a <<\"{}\"\nb\n", "x".repeat(300))),
        ("a.rb", format!("a({})\n", "<<AB,".repeat(300))),
        ("a.sh", "echo {\u{10ffff}..1}".into()),
        ("a.kt", "class A {\n val a: Int\n @B(".into()),
    ] {
        assert!(!sound(path, &text).chunks.is_empty());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn chunks_cover_any_text_in_order(
        (path, text) in proptest::sample::select(ALL),
        copies in 1..6usize,
        edits in proptest::collection::vec(
            (any::<Index>(), 0..40usize, "[ -~\n\r\t\0é字😀\u{feff}\u{2028}]{0,4}", 0..12usize),
            0..8,
        ),
    ) {
        let mut text = text.repeat(copies);
        for (at, length, new, times) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            let end = text.floor_char_boundary(start + length);
            text.replace_range(start..end, &new.repeat(if times == 0 { 500 } else { 1 }));
        }
        prop_assert_eq!(sound(path, &text), read(path, &text));
    }
}
