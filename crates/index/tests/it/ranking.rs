//! What comes first, and what a hit shows.

use flowsmith_index::Query;
use flowsmith_protocol::Material;
use flowsmith_text::tokens;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{Tree, ask, paths, search};

#[test]
fn a_definition_beats_files_that_use_the_name_more() {
    let uses = "fn a() { RetryPolicy::new(); RetryPolicy::new(); RetryPolicy::new(); }";
    let tree = Tree::with(&[
        ("a.rs", uses),
        ("b.rs", "/// Waits.\npub struct RetryPolicy { tries: u8 }"),
        ("c.md", "RetryPolicy"),
    ]);
    let folder = tree.open("kept");
    for query in ["RetryPolicy", "retry_policy", "where is RetryPolicy defined?"] {
        assert_eq!(paths(&folder, query)[0], "b.rs", "{query}");
    }
}

#[test]
fn a_file_named_for_the_subject_comes_first() {
    let text = "def load():\n    return configuration";
    let tree = Tree::with(&[
        ("app.py", text),
        ("config.py", text),
        ("zoo/__init__.py", text),
        ("empty_quarry.py", "x = 1"),
    ]);
    let folder = tree.open("kept");
    assert_eq!(paths(&folder, "configuration loading")[0], "config.py");
    assert_eq!(paths(&folder, "zoo loading")[0], "zoo/__init__.py");
    assert_eq!(paths(&folder, "quarry"), ["empty_quarry.py"]);
}

#[test]
fn tests_and_examples_come_later_unless_asked_for() {
    let text = "def run():\n    return backoff(delay)";
    let folder = &Tree::with(&[("examples/a.py", text), ("tests/a.py", text), ("z.py", text)]);
    let folder = folder.open("kept");
    assert_eq!(paths(&folder, "backoff delay")[0], "z.py");
    assert_eq!(paths(&folder, "tests of the backoff delay")[0], "tests/a.py");
    assert_eq!(paths(&folder, "an example of backoff")[0], "examples/a.py");
    let only = |only, under: Option<&str>| {
        let query = Query {
            text: "backoff".into(),
            only,
            under: under.map(Into::into),
            ..Query::default()
        };
        Vec::from_iter(ask(&folder, query).into_iter().map(|hit| hit.path))
    };
    assert_eq!(only(Some(Material::Tests), None), ["tests/a.py"]);
    assert_eq!(only(None, Some("./examples/")), ["examples/a.py"]);
}

#[test]
fn words_that_only_a_test_has_put_it_first() {
    let tree = Tree::with(&[
        ("tests/a.py", "def test_it():\n    assert status == 'quince is overripe'"),
        ("b.py", "def status():\n    return 1"),
    ]);
    assert_eq!(paths(&tree.open("kept"), "status quince overripe"), ["tests/a.py", "b.py"]);
}

#[test]
fn any_part_of_a_chinese_sentence_finds_it() {
    let tree =
        Tree::with(&[("a.md", "修复用户身份后重跑gen-itgc"), ("b.md", "使用门户，身体一份")]);
    let folder = tree.open("kept");
    for query in ["用户", "用户身份", "itgc", "跑", "用户身份在哪里修复？"] {
        assert_eq!(paths(&folder, query), ["a.md"], "{query}");
    }
}

#[test]
fn hits_keep_to_the_budget_and_show_the_line_that_matches() {
    let filler = "a line that is only here to take up some room\n".repeat(12);
    let text = format!("{filler}the quince is here\n{filler}");
    let tree = Tree::with(&Vec::from_iter(
        ["a.txt", "b.txt", "c.txt", "d.txt"].map(|path| (path, text.as_str())),
    ));
    let hits = ask(
        &tree.open("kept"),
        Query { text: "quince".into(), budget: Some(120), ..Query::default() },
    );
    assert_eq!(hits.len(), 4);
    assert!(hits.iter().map(|hit| tokens(&hit.text)).sum::<usize>() <= 120);
    for hit in hits {
        let lines = Vec::from_iter(
            text.lines().take(hit.end_line as usize).skip(hit.start_line as usize - 1),
        );
        assert!(hit.text.contains("quince") && hit.text == lines.join("\n"), "{hit:?}");
    }
}

#[test]
fn query_text_is_never_syntax() {
    let tree = Tree::with(&[("a.txt", "apple"), ("b.txt", "pear")]);
    let folder = tree.open("kept");
    assert_eq!(paths(&folder, "apple NOT pear"), ["a.txt", "b.txt"]);
    assert_eq!(paths(&folder, "row: app*"), [""; 0]);
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(6), ..Default::default() };
    proptest!(config, |(noise in r#"(["'*^(){}:;,+%_`\\\x00-]| NEAR | OR | AND |\PC){0,12}"#)| {
        let query = format!("{noise} apple {noise}");
        prop_assert!(search(&folder, &query).iter().any(|hit| hit.path == "a.txt"));
    });
}
