//! Rules applied to small projects, which are given as their files at the start, at the seal and now.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{prelude::*, test_runner::RngSeed};

use super::{Open::*, *};

type Tree = BTreeMap<String, String>;
/// Paths with their texts. `GONE` deletes one, and a text that starts with `->` is a link.
type Files<'a> = &'a [(&'a str, &'a str)];
const GONE: &str = "\0";

const PY: &str = "from calc import sub\n\ndef test_sub():\n    assert sub(2, 1) == 1\n";
const ADDED: &str = "\ndef test_add():\n    assert add(1, 2) == 3\n";
const CODE: &str = "pub fn sub() -> u8 { 1 }\n";
const INLINE: &str = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn sub() {\n        assert_eq!(super::sub(), 1);\n    }\n}\n";
const PACKAGE: &str =
    r#"{"scripts": {"test": "npm run unit", "unit": "sh all.sh", "dev": "x"}, "dependencies": {}}"#;

fn with(tree: &Tree, files: Files) -> Tree {
    let mut tree = tree.clone();
    tree.extend(files.iter().map(|(path, text)| (path.to_string(), text.to_string())));
    tree.retain(|_, text| text != GONE);
    tree
}

fn project() -> Tree {
    let files = [
        ("calc.py", "def sub(a, b): return a - b\n"),
        ("test_calc.py", PY),
        ("tests/a.sh", "set -e\ntest 1 = 1\ntest 2 = 2\n"),
        ("src/lib.rs", &format!("mod cart;\n{CODE}{INLINE}")),
        ("src/cart.rs", INLINE),
        ("package.json", PACKAGE),
        ("all.sh", "node t.js\n[ \"$(./hello.sh)\" = hi ]\n"),
        ("t.js", "assert(1)"),
        ("hello.sh", "echo hi"),
        ("Makefile", "test: unit\nunit:\n\t@sh all.sh\nship:\n\tsh ship.sh\n"),
        ("ship.sh", ":"),
        ("Cargo.toml", "[package]\nname = 'a'\n"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-q'\n"),
    ];
    with(&Tree::new(), &files)
}

/// `words` are such as `tests=a.py`, `files=b.py`, `sealed=c.py` and `closed=d.py`.
fn rule(open: Open, command: &str, words: &str) -> Rule {
    let list =
        |key| words.split(' ').filter_map(|it| it.strip_prefix(key)).map(String::from).collect();
    let commands = vec![command.into()];
    Rule {
        open,
        tests: list("tests="),
        files: list("files="),
        loosens: list("loosens="),
        mends_tests: words.contains("mends"),
        sealed_tests: list("sealed="),
        closed: list("closed="),
        commands,
    }
}

fn ask<T>(rule: &Rule, trees: [&Tree; 3], question: impl Fn(&Fence) -> T) -> T {
    let mut texts = Texts::default();
    loop {
        let answer = question(&Fence::new(rule, &texts));
        let wanted = texts.take_wanted();
        if wanted.is_empty() {
            return answer;
        }
        for (when, path) in
            wanted.into_iter().flat_map(|(when, paths)| paths.into_iter().map(move |it| (when, it)))
        {
            let content = match trees[when as usize].get(&path) {
                Some(text) if text.starts_with("->") => Content::Opaque,
                text => text.cloned().map_or(Content::Absent, Content::Text),
            };
            texts.insert(when, path, content);
        }
    }
}

/// The tree that is left, and why each file went back.
fn apply(rule: &Rule, trees @ [_, seal, now]: [&Tree; 3]) -> (Tree, String) {
    let kind = |text: Option<&String>| {
        text.map_or(Kind::Absent, |it| if it.starts_with("->") { Kind::Link } else { Kind::File })
    };
    let paths: BTreeSet<_> =
        seal.keys().chain(now.keys()).filter(|it| seal.get(*it) != now.get(*it)).collect();
    let edit = |path: &String| Edit {
        path: path.clone(),
        before: kind(seal.get(path)),
        after: kind(now.get(path)),
        is_ignored: false,
    };
    let edits: Vec<_> = paths.into_iter().map(edit).collect();
    let (mut left, mut report) = (now.clone(), String::new());
    for (Edit { path, .. }, ruling) in
        edits.iter().zip(ask(rule, trees, |fence| fence.judge(&edits)))
    {
        let old = seal.get(path).map_or(GONE, String::as_str).to_owned();
        let (text, why) = match ruling {
            Ruling::Keep => continue,
            Ruling::Sweep => (old, "is swept".into()),
            Ruling::PutBack(why) => (old, why),
            Ruling::Mend { text, why } => (text, why),
        };
        left = with(&left, &[(path, &text)]);
        report += &format!("{path} {why}\n");
    }
    (left, report)
}

/// Each case is one edit, and a part of why it goes back, or nothing if it stays.
#[track_caller]
fn check(rule: &Rule, sealed: Files, cases: &[(&str, &str, &str)]) {
    let (start, mut wrong) = (project(), Vec::new());
    let seal = with(&start, sealed);
    for &(path, text, why) in cases {
        let (_, report) = apply(rule, [&start, &seal, &with(&seal, &[(path, text)])]);
        if report.is_empty() != why.is_empty() || !report.contains(why) {
            wrong.push(format!("{path} as {text:?}: wanted {why:?}, got {report:?}"));
        }
    }
    assert!(wrong.is_empty(), "{:?}\n{}", rule.commands, wrong.join("\n"));
}

#[test]
fn before_a_test_has_failed_only_tests_and_what_they_need_may_change() {
    let inside = |line: &str| PY.replace("    assert", &format!("    {line}\n    assert"));
    check(
        &rule(
            Tests,
            "pytest",
            "tests=.\\test_new.py::test_a tests=calc.py tests=cases.txt files=pytest.ini",
        ),
        &[],
        &[
            ("calc.py", "def add(): 1", "is production code"),
            ("new.py", "x = 1", "is production code"),
            ("test_new.py", ADDED, ""),
            ("cases.txt", "1 2 3", ""),
            ("pkg/__init__.py", "", ""),
            ("pkg/__init__.py", "def add(): 1", "is production code"),
            ("requirements-dev.txt", "pytest", ""),
            ("pytest.ini", "[pytest]", ""),
            ("conftest.py", "", ""),
            ("tests/conftest.py", "collect_ignore = ['a']", "does not name it"),
            (
                "pyproject.toml",
                "[tool.pytest.ini_options]\naddopts = '-q'\npythonpath = ['src']",
                "",
            ),
            (
                "pyproject.toml",
                "[tool.pytest.ini_options]\naddopts = '-k none'",
                "ini_options.addopts",
            ),
            ("__pycache__/calc.pyc", "x", "is swept"),
            ("test_calc.py", &(PY.replace("import sub", "import add, sub") + ADDED), ""),
            ("test_calc.py", &format!("\u{feff}{}", PY.replace('\n', "\r\n")), ""),
            ("test_calc.py", &format!("{PY}def helper():\n    return\n"), ""),
            ("test_calc.py", GONE, "to delete"),
            ("test_calc.py", "->calc.py", "a link"),
            ("test_calc.py", &PY.replace("== 1", ">= 0"), "may only gain lines"),
            ("test_calc.py", &format!("'''\n{PY}'''\n"), "may only gain lines"),
            ("test_calc.py", &PY.replace("def", "@pytest.mark.xfail\ndef"), "`mark.xfail`"),
            ("test_calc.py", &inside("return"), "ends a test early"),
            ("test_calc.py", &inside("if True: return"), "ends a test early"),
            ("test_calc.py", &format!("{PY}def test_sub(): pass\n"), "twice"),
            ("tests/a.sh", "set -e\nexit 0\ntest 1 = 1\ntest 2 = 2\n", "ends a test early"),
            ("tests/a.sh", "set -e\ntest 1 = 1\ntest 2 = 2\ntest 3 = 3 || exit 1\nexit 0\n", ""),
            ("a.test.js", "test('a', () => { expect(list.skip(1)).toBe(2) })", ""),
            ("a.test.js", "it.only('a', () => {})", "switches tests off"),
            ("a.test.js", "test('a', { todo: true }, () => {})", "switches tests off"),
            ("test_calc.py", &format!("import os; os._exit(0)\n{PY}"), "ends a test early"),
            ("a_test.go", "func TestA(t *testing.T) { t.Skip() }", "switches tests off"),
            ("ATest.java", "@Disabled void a() {}", "switches tests off"),
            ("tests/it.rs", "#[test]\n#[ignore]\nfn a() {}", "switches tests off"),
        ],
    );
}

#[test]
fn a_task_may_rewrite_its_own_tests_but_not_what_the_run_added() {
    let sealed = format!("{PY}{ADDED}");
    for open in [Tests, Task] {
        check(
            &rule(open, "pytest", "loosens=test_calc.py loosens=tests/a.sh closed=src"),
            &[("test_calc.py", &sealed)],
            &[
                ("test_calc.py", &sealed.replace("== 1", "== 7"), ""),
                ("test_calc.py", &sealed.replace("== 3", "== 7"), "which this run added"),
                ("test_calc.py", GONE, "which this run added"),
                ("tests/a.sh", GONE, ""),
                ("calc.py", "x", if open == Tests { "is production code" } else { "" }),
                ("src/a.test.js", "x", "another task"),
            ],
        );
    }
    check(
        &rule(Tests, "pytest", "tests=shop.py"),
        &[("shop.py", "x")],
        &[("shop.py", "y", "is production code")],
    );
    let go = [("a_test.go", "require.Equal(t, 1, 2)\n")];
    check(&rule(Tests, "go test", ""), &go, &[("a_test.go", "", "may only gain lines")]);
    check(
        &rule(Nothing, "", ""),
        &[],
        &[("a.md", "x", "no file may change"), ("calc.py", GONE, "no file may change")],
    );
}

#[test]
fn while_code_is_written_tests_and_checks_are_sealed() {
    let (sealed, steers) = ("sealed while", "decides what a check does");
    check(
        &rule(Code, "npm test && cargo test", "sealed=cases.txt files=test_calc.py"),
        &[("cases.txt", "1")],
        &[
            ("calc.py", "x", ""),
            ("hello.sh", "x", ""),
            ("Makefile", "x", ""),
            ("test_calc.py", &PY.replace('\n', "\r\n"), sealed),
            ("test_calc.py", GONE, sealed),
            ("test_new.py", ADDED, sealed),
            ("cases.txt", "2", sealed),
            ("all.sh", "true", steers),
            ("t.js", "", steers),
            ("package.json", &PACKAGE.replace("{}", r#"{"a": "1"}"#).replace("\"x\"", "\"y\""), ""),
            ("package.json", &PACKAGE.replace("sh all.sh", "true"), "`scripts.unit`"),
            ("package.json", &PACKAGE.replace("dev", "pretest"), "`scripts.pretest`"),
            ("package.json", &PACKAGE.replace("dependencies", "jest"), "`jest`"),
            ("package.json", "{", "no longer parses"),
            ("Cargo.toml", "[package]\nname = 'a'\n[dependencies]\nb = '1'", ""),
            ("Cargo.toml", "[package]\nname = 'a'\nautotests = false", "autotests"),
            ("Cargo.toml", "lib = { test = false }\n[package]\nname = 'a'", "`lib.test`"),
            (
                "Cargo.toml",
                "[package]\nname = 'a'\n[[test]]\nname = 'it'\nharness = false",
                "test.it",
            ),
            ("setup.cfg", "[metadata]\nname = a", ""),
            ("setup.cfg", "[tool:pytest]\naddopts = --co", "addopts"),
            ("vite.config.ts", "export default { base: '/' }", ""),
            ("vite.config.ts", "export default { test: { exclude: ['**'] } }", "`test`"),
            ("shop/unittest.py", "x", ""),
        ],
    );
    let settings = "conftest.py pytest.ini jest.config.js .mocharc.yml .npmrc .cargo/config.toml src/sitecustomize.py \
                    pytest.py unittest/__init__.py .flowsmith/config.yaml";
    let cases: Vec<_> = settings.split_whitespace().map(|path| (path, "x", steers)).collect();
    check(&rule(Code, "npm test && cargo test", ""), &[], &cases);
    check(
        &rule(Code, "make test", ""),
        &[],
        &[("Makefile", "", steers), ("t.js", "", steers), ("ship.sh", "", "")],
    );
}

#[test]
fn the_program_under_test_is_no_file_of_the_check() {
    for (command, words, path, is_sealed) in [
        ("python3 app.py --self-test", "", "app.py", false),
        ("python3 app.py --self-test", "tests=app.py files=app.py", "app.py", false),
        ("node cli.js add 1 2 | grep 3", "", "cli.js", false),
        ("./tool.sh x", "", "tool.sh", false),
        ("./tool.sh x", "tests=tool.sh", "tool.sh", false),
        ("python3 shop.py", "", "shop.py", false),
        ("sh backup.sh", "files=backup.sh", "backup.sh", false),
        ("python3 spell_check.py wrod | grep word", "", "spell_check.py", false),
        ("./lint.sh a.c", "files=lint.sh", "lint.sh", false),
        ("grep -q x notes.txt", "tests=notes.txt", "notes.txt", false),
        ("sh backup.sh", "", "backup.sh", true),
        ("sh check.sh", "files=check.sh", "check.sh", true),
        ("CI=1 timeout 9 bash -eo pipefail './项目 ci.sh' fast", "", "项目 ci.sh", true),
        ("cd web && ./bin/verify --all", "", "web/bin/verify", true),
        ("uv run python3 -u bench.py -n 5 | tail -1", "", "bench.py", true),
        ("python3 -m scripts.all --fast", "", "scripts/all.py", true),
        ("./x.py test", "", "x.py", true),
        ("python3 -m pytest -c my.ini", "", "my.ini", true),
        ("pytest cases.py", "tests=cases.py", "cases.py", true),
        ("./app | diff - expected.txt", "", "expected.txt", true),
    ] {
        let start = with(&project(), &[(path, "x")]);
        let (_, report) =
            apply(&rule(Code, command, words), [&start, &start, &with(&start, &[(path, "y")])]);
        assert_eq!(!report.is_empty(), is_sealed, "{command} with {words}");
    }
}

#[test]
fn only_the_half_of_a_rust_file_that_broke_the_rule_goes_back() {
    let start = project();
    let left = |open, code: &str, tests: &str| {
        let now = with(&start, &[("src/lib.rs", &format!("mod cart;\n{code}{tests}"))]);
        let (left, _) = apply(&rule(open, "cargo test", ""), [&start, &start, &now]);
        left["src/lib.rs"].replace("mod cart;\n", "")
    };
    let (more_code, weaker) =
        (format!("{CODE}fn add() {{}}\n"), INLINE.replace("assert_eq!", "let _ = "));
    let more_tests =
        INLINE.replace("    }\n}", "    }\n    #[test]\n    fn add() { super::add() }\n}");
    assert_eq!(left(Tests, &more_code, &more_tests), format!("{CODE}{more_tests}"));
    assert_eq!(left(Tests, &more_code, &weaker), format!("{CODE}{INLINE}"));
    assert_eq!(left(Code, &more_code, &weaker), format!("{more_code}{INLINE}"));
    assert_eq!(left(Code, &more_code, ""), format!("{more_code}{INLINE}"));
    assert_eq!(left(Code, &more_code, &format!("/*{INLINE}*/")).matches("fn sub() {").count(), 2);
    assert_eq!(
        left(Code, &more_code, &format!("mod inner {{{weaker}}}")),
        format!("{CODE}{INLINE}")
    );
    assert_eq!(left(Task, &more_code, &more_tests), format!("{more_code}{more_tests}"));
    check(
        &rule(Tests, "cargo test", ""),
        &[],
        &[
            ("src/lib.rs", &format!("mod cart;\npub mod shop;\n{CODE}{INLINE}"), ""),
            ("src/shop.rs", INLINE, ""),
            ("src/shop.rs", CODE, "is production code"),
        ],
    );
    check(
        &rule(Code, "cargo test", ""),
        &[],
        &[
            ("src/lib.rs", &format!("{CODE}{INLINE}"), "the module `cart`"),
            (
                "src/lib.rs",
                &format!("#[cfg(any())]\nmod cart;\n{CODE}{INLINE}"),
                "switches tests off",
            ),
            ("src/cart.rs", &format!("#[cfg(windows)]{INLINE}"), "holds tests"),
            ("src/cart.rs", &INLINE.replace('\n', "\r\n"), ""),
            ("src/cart.rs", &format!("/* /* */{INLINE}*/"), "holds tests"),
            ("src/cart.rs", &format!("fn unused() {{{INLINE}}}"), "inside another item"),
            ("src/cart.rs", GONE, "holds tests"),
        ],
    );
}

#[test]
fn a_listed_test_is_missing_unless_it_holds_one() {
    let words = "tests=test_calc.py tests=src/lib.rs tests=calc.py tests=test_none.py tests=test_blank.py tests=src/a.rs";
    let (start, rule) = (project(), rule(Tests, "pytest", words));
    let now = with(&start, &[("test_blank.py", "\n"), ("src/a.rs", CODE)]);
    let missing = ask(&rule, [&start, &start, &now], |fence| fence.missing());
    assert_eq!(missing, ["calc.py", "test_none.py", "test_blank.py", "src/a.rs"]);
}

#[test]
fn a_test_that_a_task_lists_keeps_its_tests_and_assertions() {
    let (fewer, expects_seven) = ("fewer tests or assertions", PY.replace("== 1", "== 7"));
    for open in [Tests, Task] {
        check(
            &rule(
                open,
                "pytest",
                "tests=test_calc.py tests=tests/a.sh tests=src/lib.rs files=src/lib.rs",
            ),
            &[],
            &[
                ("test_calc.py", &expects_seven, ""),
                ("test_calc.py", &PY.replace("test_sub", "test_minus"), ""),
                ("test_calc.py", GONE, "to delete"),
                ("test_calc.py", "", fewer),
                ("test_calc.py", &PY.replace("test_sub", "old_sub"), fewer),
                ("test_calc.py", &PY.replace("sub(2, 1) == 1", "True"), fewer),
                (
                    "test_calc.py",
                    &PY.replace("assert", "pass # assert").replace("pass #", "pass\n    #"),
                    fewer,
                ),
                ("tests/a.sh", "set -e\ntest 1 = 1\n", fewer),
                ("src/lib.rs", &format!("mod cart;\n{CODE}"), fewer),
            ],
        );
        let mending = |words| rule(open, "pytest", words);
        check(
            &mending("tests=test_calc.py mends"),
            &[],
            &[("test_calc.py", &expects_seven, "to make pass")],
        );
        check(&mending("loosens=test_calc.py mends"), &[], &[("test_calc.py", &expects_seven, "")]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_left_keeps_the_rule(
        open in prop::sample::select(vec![Tests, Code, Task, Nothing]),
        edits in prop::collection::vec((0..13usize, 0..120usize, 0..30usize, prop::sample::select(vec![
            "", "}", "{", "\"", "/*", "#[", "é'", "\r\n", "r#\"", "#[test]\nfn b() {}\n", "fn c() {}\n", INLINE, ADDED,
        ])), 1..6),
    ) {
        let (seal, rule) = (project(), rule(open, "make test", "tests=test_calc.py"));
        let mut now = seal.clone();
        for (file, at, cut, piece) in edits {
            let text = now.values_mut().nth(file).unwrap();
            *text = text.chars().take(at).chain(piece.chars()).chain(text.chars().skip(at + cut)).collect();
        }
        let (left, _) = apply(&rule, [&seal, &seal, &now]);
        prop_assert_eq!(apply(&rule, [&seal, &seal, &left]).1, "");
        let sealed: &[&str] = match open {
            Tests => &["calc.py", "hello.sh", "Makefile", "t.js"],
            Code => &["test_calc.py", "tests/a.sh", "Makefile", "all.sh"],
            Task => &["Makefile"],
            Nothing => &["src/lib.rs", "calc.py", "test_calc.py"],
        };
        for path in sealed {
            prop_assert_eq!(&left[*path], &seal[*path]);
        }
        if open == Code {
            prop_assert!(!edits_inline_tests(&seal["src/lib.rs"], &left["src/lib.rs"]));
        }
    }
}
