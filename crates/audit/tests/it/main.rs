//! Each rule on a small project: what it finds, what it lets pass, and that its fix ends the finding.

mod mentions;

use std::{fs, path::PathBuf};

use expect_test::{Expect, expect};
use flowsmith_audit::audit;
use proptest::{prelude::*, test_runner::RngSeed};

type Files<'a> = &'a [(&'a str, &'a str)];

struct Project(PathBuf, #[expect(dead_code, reason = "it removes the folder")] tempfile::TempDir);

impl Project {
    fn of(files: Files<'_>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("项目 it's");
        fs::create_dir(&root).unwrap();
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        Self(root, folder)
    }

    fn findings(&self) -> String {
        let lines = audit(&self.0).findings.into_iter().map(|finding| {
            let view = finding.view;
            let details = String::from_iter(view.details.iter().map(|line| format!("  {line}\n")));
            let (fix, task) = (view.fix.map_or("", |_| " fix"), view.task.map_or("", |_| " task"));
            format!("{} {}{fix}{task}\n{details}", view.severity, view.id)
        });
        lines.collect()
    }

    fn fix(&self) {
        let findings = audit(&self.0).findings;
        findings
            .into_iter()
            .find_map(|it| it.edit)
            .expect("there is a fix")
            .apply(&self.0)
            .unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.join(path)).unwrap()
    }
}

/// The same must be found in files that were saved on Windows.
#[track_caller]
fn check(files: Files<'_>, expected: Expect) {
    let found = Project::of(files).findings();
    expected.assert_eq(&found);
    let saved = Vec::from_iter(
        files.iter().map(|(_, text)| format!("\u{feff}{}", text.replace('\n', "\r\n"))),
    );
    let files = Vec::from_iter(files.iter().zip(&saved).map(|((path, _), text)| (*path, &**text)));
    assert_eq!(Project::of(&files).findings(), found);
}

/// The fix gives `path` this text, and leaves nothing to find.
#[track_caller]
fn check_fix(files: Files<'_>, path: &str, text: &str) {
    let project = Project::of(files);
    project.fix();
    assert_eq!((&*project.read(path), &*project.findings()), (text, ""));
}

const SECTION: &str = "<!-- flowsmith:start -->\nSearch first.\n<!-- flowsmith:end -->\n";

#[test]
fn a_blank_file_or_our_own_section_is_no_instructions() {
    let missing = || expect!["high no-instructions task\n"];
    check(&[], missing());
    check(&[("AGENTS.md", SECTION), ("CLAUDE.md", "@AGENTS.md\n\n")], missing());
    check(&[("CLAUDE.md", "@docs/rules.md\n"), ("docs/rules.md", "Be brief.\n")], expect![""]);
}

#[test]
fn every_agent_is_led_to_the_same_instructions() {
    let rules = "Be brief.\n";
    check_fix(&[("agents.md", rules)], "AGENTS.md", rules);
    check_fix(
        &[("AGENTS.md", rules), ("CLAUDE.md", "\u{feff}Be kind.\r\n")],
        "CLAUDE.md",
        "\u{feff}@AGENTS.md\r\n\r\nBe kind.\r\n",
    );
    let pointer = "Read [CLAUDE.md](CLAUDE.md) first: its instructions hold for every agent.\n";
    check_fix(&[("CLAUDE.md", rules)], "AGENTS.md", pointer);
    check_fix(
        &[("CLAUDE.md", rules), ("AGENTS.md", SECTION)],
        "AGENTS.md",
        &format!("{pointer}\n{SECTION}"),
    );
    check(&[("AGENTS.md", "# A\nBe brief.\n"), ("CLAUDE.md", "# C\nBe brief.\n")], expect![""]);
}

#[test]
fn a_link_is_read_once_and_never_written_outside_the_project() {
    let project = Project::of(&[("AGENTS.md", "[a](a.md)\n")]);
    let link = |target| std::os::unix::fs::symlink(target, project.0.join("CLAUDE.md")).unwrap();
    link("AGENTS.md");
    assert_eq!(project.findings(), "medium dead-paths:AGENTS.md task\n  AGENTS.md:1: a.md\n");
    fs::remove_file(project.0.join("CLAUDE.md")).unwrap();
    link("../theirs.md");
    assert!(project.findings().contains("CLAUDE.md: it is a link that leads nowhere"));
    fs::write(project.0.join("../theirs.md"), "Mine.\n").unwrap();
    let edit = audit(&project.0).findings.into_iter().find_map(|it| it.edit).unwrap();
    assert_eq!(
        edit.apply(&project.0).unwrap_err().to_string(),
        "CLAUDE.md leads out of the project"
    );
    assert_eq!(project.read("../theirs.md"), "Mine.\n");
}

#[test]
fn a_file_that_is_not_text_is_named() {
    check(
        &[("AGENTS.md", "B\0e\0")],
        expect![[r#"
        high unreadable:AGENTS.md
          AGENTS.md: it is not UTF-8 text; save it as UTF-8
    "#]],
    );
}

#[test]
fn size_counts_imports_and_the_files_above() {
    let page = |bytes: usize| "word ".repeat(bytes / 5);
    let found = |files: Files<'_>| Project::of(files).findings();
    assert_eq!(found(&[("AGENTS.md", &page(20_000))]), "");
    expect![[r#"
        high oversized:api/AGENTS.md task
          AGENTS.md: 18000 bytes
          api/AGENTS.md: 18000 bytes
    "#]]
    .assert_eq(&found(&[
        ("AGENTS.md", &page(18_000)),
        ("api/AGENTS.md", &page(18_000)),
        ("ap/AGENTS.md", "Hi"),
    ]));
    expect![[r#"
        medium oversized:CLAUDE.md task
          CLAUDE.md: 16 bytes
          AGENTS.md: 12000 bytes
          a.md: 12000 bytes
    "#]]
    .assert_eq(&found(&[
        ("CLAUDE.md", "@AGENTS.md @a.md"),
        ("AGENTS.md", &page(12_000)),
        ("a.md", &page(12_000)),
    ]));
    assert_eq!(found(&[("AGENTS.md", &page(2_000_000))]), "high oversized:AGENTS.md task\n");
}

#[test]
fn what_is_never_closed_is_found() {
    let text = "<!-- start here -->\n<!-- BEGIN:a -->\n<!-- END:a -->\n<!-- flowsmith:start -->\n`<!-- b:end -->`\n\
        <<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other\n\n```sh\nls\n\n## Rules\n";
    check(
        &[("AGENTS.md", text)],
        expect![[r#"
        high conflict:AGENTS.md task
          AGENTS.md:6: <<<<<<<
        medium unclosed-fence:AGENTS.md task
          AGENTS.md:12: ```sh
        medium unclosed-marker:AGENTS.md task
          AGENTS.md:4: nothing ends `flowsmith:start`
    "#]],
    );
    check(
        &[("AGENTS.md", "A\n\n<!-- note\n\nB\n")],
        expect![[r#"
        medium unclosed-marker:AGENTS.md task
          AGENTS.md:3: this comment never ends
    "#]],
    );
    check(
        &[("AGENTS.md", "````\n```\n<<<<<<< a\n>>>>>>> b\n````\n- a\n  ~~~\n  b\n  ~~~\n")],
        expect![""],
    );
    check_fix(
        &[("AGENTS.md", "Run:\r\n~~~~\r\nls")],
        "AGENTS.md",
        "Run:\r\n~~~~\r\nls\r\n~~~~\r\n",
    );
}

#[test]
fn only_paths_that_are_provably_dead_are_reported() {
    let text = "\
[gone](docs/gone.md#top), [here](docs/a%20b.md), [web](https://a.test/x.md), [top](#top), [wiki](../wiki), <a@b.test>
@docs/lost_page.md and @scope/package and a@b.md and `@docs/quoted.md`
`src/old.rs:12` `src/kept.rs` `src/*.rs` `src/foo.rs` `origin/main` `text/a.b` `src/deep.rs` `dist/out.js` `src/gen/` `.git/own/`
Put it in its own file, e.g. `src/paging.rs`.
";
    let files = [
        ("AGENTS.md", text),
        ("docs/a b.md", ""),
        ("src/kept.rs", ""),
        ("api/src/deep.rs", ""),
        ("dist/other.js", ""),
        (".git/HEAD", ""),
        (".gitignore", "#\ndist\nsrc/gen/\n"),
    ];
    check(
        &files,
        expect![[r#"
        high dead-paths:AGENTS.md task
          AGENTS.md:1: docs/gone.md
          AGENTS.md:2: docs/lost_page.md
          AGENTS.md:3: src/old.rs
    "#]],
    );
}

#[test]
fn a_moved_file_is_followed_only_if_its_name_is_unique() {
    check_fix(
        &[
            ("AGENTS.md", "Hi"),
            ("api/AGENTS.md", "[`docs/Style.md`](docs/Style.md#a)\n"),
            ("docs/guides/style.md", ""),
        ],
        "api/AGENTS.md",
        "[`docs/guides/style.md`](../docs/guides/style.md#a)\n",
    );
    check(
        &[
            ("AGENTS.md", "[s](style.md) [r](x/README.md)"),
            ("a/style.md", ""),
            ("b/style.md", ""),
            ("README.md", ""),
        ],
        expect![[r#"
            medium dead-paths:AGENTS.md task
              AGENTS.md:1: style.md
              AGENTS.md:1: x/README.md
        "#]],
    );
}

#[test]
fn a_fix_is_refused_once_the_file_has_changed() {
    let project = Project::of(&[("AGENTS.md", "```\nls")]);
    let edit = audit(&project.0).findings.remove(0).edit.unwrap();
    fs::write(project.0.join("AGENTS.md"), "Newer").unwrap();
    assert!(edit.apply(&project.0).is_err());
    assert_eq!(project.read("AGENTS.md"), "Newer");
}

#[test]
fn commands_are_looked_up_in_every_manifest() {
    let text = "`npm run lint`, `npm run e2e`, `npm run <script>`, `make docs`, `just anything`\n\
        ```sh\n$ CI=1 pnpm run tset && make all\n# make believe\ncd web && ./up.sh\nbash ci/gone.sh\n```\n";
    let files = [
        ("AGENTS.md", text),
        ("package.json", r#"{"scripts": {"lint": ""}}"#),
        ("web/package.json", r#"{"scripts": {"e2e": ""}}"#),
        ("web/up.sh", ""),
        ("Makefile", "all test: a\n\ttrue\n%.o: %.c\n"),
        ("justfile", "import 'more.just'\n"),
    ];
    check(
        &files,
        expect![[r#"
        high dead-commands:AGENTS.md task
          AGENTS.md:1: no Makefile has the target `docs`
          AGENTS.md:3: no package.json has the script `tset`
          AGENTS.md:6: there is no script ci/gone.sh
    "#]],
    );
}

#[test]
fn a_technology_is_guided_by_any_page_that_the_instructions_name() {
    let files = [
        ("AGENTS.md", "Run `cargo test`. Read [this](docs/web.md).\n"),
        ("docs/web.md", "React, with npm.\n"),
        ("Cargo.toml", "[workspace.dependencies]\nsqlx = \"1\"\naxum = { optional = true }\n"),
        ("web/package.json", r#"{"dependencies": {"react": "", "@prisma/client": ""}}"#),
        ("api/pyproject.toml", "[project]\ndependencies = [\"Django>=5\"]\n"),
        ("examples/go.mod", ""),
    ];
    check(
        &files,
        expect![[r#"
        low unguided task
          api/pyproject.toml: Django
          web/package.json: Prisma
          api/pyproject.toml: Python
          Cargo.toml: SQLx
    "#]],
    );
}

#[test]
fn what_was_not_checked_is_said() {
    let project = Project::of(&[("AGENTS.md", &"`npm` ".repeat(2_001)), ("package.json", "{,}")]);
    expect![[r#"
        [
            "Only the first 2000 links and pieces of code in AGENTS.md were checked.",
            "package.json cannot be parsed, so what it defines was not checked.",
        ]
    "#]]
    .assert_debug_eq(&audit(&project.0).unchecked);
}

#[test]
fn one_long_import_does_not_hide_the_others() {
    let [long, half] = [21_000, 11_000].map(|bytes| "a".repeat(bytes));
    let files =
        [("CLAUDE.md", "@a.md @b.md @c.md"), ("a.md", &long), ("b.md", &half), ("c.md", &half)];
    let found = Project::of(&files).findings();
    assert!(found.contains("oversized:CLAUDE.md") && found.contains("oversized:a.md"), "{found}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_audited_and_each_fix_makes_progress(
        text in r"(```|~~~|`|\n|\r\n|\r| |> |- |@|<!--|-->|a:end|\[a\]\(|\)|docs/|moved\.md|\.\./|项|\x{feff}|%|make |<<<<<<< ){0,30}"
    ) {
        let project = Project::of(&[("AGENTS.md", &text), ("docs/new/moved.md", "")]);
        if let Some(finding) = audit(&project.0).findings.into_iter().find(|it| it.edit.is_some()) {
            finding.edit.unwrap().apply(&project.0).unwrap();
            let again = audit(&project.0).findings;
            prop_assert!(!again.iter().any(|it| it.view.id == finding.view.id && it.edit.is_some()));
        }
    }
}
