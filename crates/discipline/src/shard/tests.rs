//! Drafts and reports as models write them.

use expect_test::expect;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const PATHS: [&str; 6] =
    ["README.md", "src/a.rs", "src/b.rs", "src-old/a.rs", "src/cli/main.rs", "文档/说 明.md"];

fn files() -> Files {
    Files::new("/w/app", Vec::new(), PATHS.map(String::from).into())
}

fn ticked(paths: &[&str], report: Value) -> String {
    assert!(jsonschema::is_valid(&report_schema(), &report));
    let paths = paths.iter().map(|&it| it.into()).collect();
    let shard = Shard { id: "a".into(), title: "A".into(), paths, ..Shard::default() };
    tick(shard, &report, &files(), |_| 10)
        .map_or_else(|faults| faults.join("\n"), |it| findings(&it))
}

#[test]
fn shards_may_be_folders_files_and_topics() {
    let draft = json!({"scope": ["./"], "shards": [
        {"id": 1, "title": "Code\r\nitself", "paths": ["./src/**", "src\\cli\\", "/w/app/src-old"]},
        {"id": "docs", "title": "Docs", "paths": ["`README.md`", "文档/", ""]},
        {"id": "web", "title": "Prior art", "paths": null},
    ]});
    assert!(jsonschema::is_valid(&schema(), &draft));
    expect![[r#"
        - 1: Code itself (4 files: src, src-old, src/cli)
        - docs: Docs (2 files: README.md, 文档)
        - web: Prior art"#]]
    .assert_eq(&outline(&divide(&draft, &files()).unwrap()));
}

#[test]
fn faults_name_the_files_of_an_overlap_and_of_a_hole() {
    let draft = json!({"scope": ["src", "README.md", "../other"], "shards": [
        {"id": "a", "title": "A", "paths": ["src/a.rs", "src/cli"]},
        {"id": "b", "title": "B", "paths": ["src/cli/main.rs", "src/*.rs"]},
        {"id": "B", "title": "Again"},
    ]});
    expect![[r#"
        The scope names ../other, where there is no tracked file. Name whole files and folders, with no patterns.
        Shard b names src/*.rs, where there is no tracked file. Name whole files and folders, with no patterns.
        Two shards have the id B.
        Shards a and b overlap in src/cli/main.rs. Give each file to one.
        No shard has README.md, src/b.rs, which the scope has."#]]
    .assert_eq(&divide(&draft, &files()).unwrap_err().join("\n"));
    let unscoped = json!({"scope": [], "shards": [{"id": "a", "title": "A", "paths": ["src"]}]});
    assert!(divide(&unscoped, &files()).unwrap_err()[0].starts_with("State the scope"));
}

#[test]
fn anchors_are_read_in_their_usual_forms() {
    let anchors = [
        "`./src/a.rs:3`",
        "src\\b.rs#L2-L10",
        "/w/app/src/a.rs:4:17",
        "文档/说 明.md：1–2",
        "<HTTPS://example.org/a:1>",
        "src/a.rs:2,5-6; `src/b.rs:1`",
        "src/a.rs:1-11",
    ];
    let mut said: Vec<_> = anchors.iter().map(|it| json!({"text": "Seen", "anchor": it})).collect();
    said.push(json!({"text": "Likely", "anchor": "src/none.rs:1", "is_guess": true}));
    let report = json!({"covered": ["src/", "文档/说 明.md"], "conclusions": said, "leads": ["README is old"]});
    expect![[r#"
        a: A
        - Seen (src/a.rs:3)
        - Seen (src/b.rs:2-10)
        - Seen (src/a.rs:4)
        - Seen (文档/说 明.md:1-2)
        - Seen (HTTPS://example.org/a:1)
        - Seen (src/a.rs:2, src/a.rs:5-6, src/b.rs:1)
        - Seen (src/a.rs:1-10)
        - Guess: Likely
        - Lead: README is old"#]]
    .assert_eq(&ticked(&["src", "文档"], report));
}

#[test]
fn a_thin_report_goes_back() {
    let anchors = [
        json!(null),
        json!("src/a.rs"),
        json!("src/a.rs:0"),
        json!("src/a.rs:9-12"),
        json!("src/c.rs:1"),
        json!("README.md:1"),
        json!("src/a.rs:2, 11"),
    ];
    let said: Vec<_> = anchors.iter().map(|it| json!({"text": "Seen", "anchor": it})).collect();
    expect![[r#"
        The report does not cover src/b.rs, src/cli/main.rs. Read all of the shard, and list it in `covered`.
        Conclusion 1: it has no anchor. Anchor it to what you saw, or set `is_guess`.
        Conclusion 2: `src/a.rs` is not one PATH:LINE, PATH:FIRST-LAST or URL. Anchor it to what you saw, or set `is_guess`.
        Conclusion 3: `src/a.rs:0` is not one PATH:LINE, PATH:FIRST-LAST or URL. Anchor it to what you saw, or set `is_guess`.
        Conclusion 4: src/a.rs ends at line 10. Anchor it to what you saw, or set `is_guess`.
        Conclusion 5: there is no file src/c.rs. Anchor it to what you saw, or set `is_guess`.
        Conclusion 6: README.md is outside the shard, so this belongs under `leads`. Anchor it to what you saw, or set `is_guess`.
        Conclusion 7: src/a.rs ends at line 10. Anchor it to what you saw, or set `is_guess`."#]]
    .assert_eq(&ticked(&["src"], json!({"covered": ["src/a.rs"], "conclusions": said})));
}

#[test]
fn a_topic_may_point_at_any_file() {
    let report = json!({"conclusions": [{"text": "Seen", "anchor": "README.md:1"}]});
    assert_eq!(ticked(&[], report), "a: A\n- Seen (README.md:1)");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn shards_pass_only_when_each_file_has_one_owner(owners in prop::array::uniform6(prop_oneof![8 => 1..3u8, 1 => 0..4u8])) {
        let shard = |bit: u8| {
            let own = PATHS.iter().zip(owners).filter(|(_, owner)| owner & bit != 0);
            json!({"id": bit, "title": "T", "paths": own.map(|(path, _)| path).collect::<Vec<_>>()})
        };
        let divided = divide(&json!({"scope": ["."], "shards": [shard(1), shard(2)]}), &files());
        prop_assert_eq!(divided.is_ok(), owners.iter().all(|it| it.count_ones() == 1));
    }

    #[test]
    fn an_anchor_that_passes_is_in_the_shard(anchor in "(src/a.rs|README.md|\\PC{0,4})[:#]L?[0-9]{1,2}(-[0-9]{1,12})?") {
        let told = ticked(&["src/a.rs"], json!({"covered": ["."], "conclusions": [{"text": "Seen", "anchor": anchor}]}));
        let lines = told.strip_prefix("a: A\n- Seen (src/a.rs:").map(|it| it.trim_end_matches(')').split('-'));
        match lines {
            Some(mut lines) => prop_assert!(lines.all(|it| (1..=10).contains(&it.parse::<u32>().unwrap()))),
            None => prop_assert!(told.starts_with("Conclusion 1: ")),
        }
    }
}
