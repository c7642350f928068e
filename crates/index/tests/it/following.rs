//! The index follows the files.

use std::fs;

use flowsmith_index::{Folder, Place, Query};
use flowsmith_protocol::SkipReason;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{Tree, ask, paths, search, view};

const PATHS: &[&str] = &[
    "a",
    "a.py",
    "a/b",
    "a/b.py",
    "a/b/c.rs",
    "a-b/c.md",
    "d",
    "d/b/c.rs",
    "d/e f.txt",
    "node_modules/x.js",
];
const WORDS: &[&str] = &["apple", "pearTree", "用户", "def plum(): pass", "# Fig", "\0"];

#[derive(Clone, Debug)]
enum Change {
    Write(&'static str, Vec<&'static str>),
    Remove(&'static str),
    Move(&'static str, &'static str),
    Link(&'static str, &'static str),
    Ignore(&'static str, &'static str),
    Look,
    Reopen,
}

fn change() -> impl Strategy<Value = Change> {
    let path = || prop::sample::select(PATHS);
    let rule = prop::sample::select(&["", "b", "*.py", "/d/", "*\n!*/\n!*.rs"][..]);
    prop_oneof![
        6 => (path(), prop::collection::vec(prop::sample::select(WORDS), 0..4)).prop_map(|(path, words)| Change::Write(path, words)),
        2 => path().prop_map(Change::Remove),
        3 => (path(), path()).prop_map(|(from, to)| Change::Move(from, to)),
        1 => (path(), path()).prop_map(|(from, to)| Change::Link(from, to)),
        1 => (prop::sample::select(&[".gitignore", "a/.gitignore"][..]), rule).prop_map(|(at, rule)| Change::Ignore(at, rule)),
        4 => Just(Change::Look),
        1 => Just(Change::Reopen),
    ]
}

fn everything(folder: &Folder) -> impl PartialEq + std::fmt::Debug + use<> {
    let hits = ask(
        folder,
        Query { text: "apple pear 用户 plum fig".into(), limit: Some(99), ..Query::default() },
    );
    let view = view(folder);
    (hits, view.files, view.symbols, view.vectors.total, view.skipped)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), cases: 40, ..Default::default() })]

    #[test]
    fn after_any_changes_it_equals_a_fresh_index(changes in prop::collection::vec(change(), 1..40)) {
        let tree = Tree::with(&[]);
        let mut folder = tree.open("kept");
        let at = |path: &str| tree.root.join(path);
        let write = |path: &str, text: &str| fs::create_dir_all(at(path).parent().unwrap()).and_then(|()| fs::write(at(path), text));
        for change in changes {
            // Many are impossible, such as writing inside a file.
            let _ = match change {
                Change::Write(path, words) => write(path, &words.join("\n")),
                Change::Ignore(path, rule) => write(path, rule),
                Change::Remove(path) => fs::remove_dir_all(at(path)).or_else(|_| fs::remove_file(at(path))),
                Change::Move(from, to) => fs::rename(at(from), at(to)),
                Change::Link(from, to) => flowsmith_host::symlink(&at(to), &at(from)).map_err(std::io::Error::other),
                Change::Look => folder.update().map_err(|error| panic!("{error}")),
                Change::Reopen => {
                    folder = tree.open("kept");
                    Ok(())
                }
            };
        }
        prop_assert_eq!(everything(&folder), everything(&tree.open("fresh")));
    }
}

#[test]
fn a_folder_that_is_replaced_or_made_again_is_followed() {
    let tree = Tree::with(&[("a.txt", "apple")]);
    let folder = tree.open("kept");
    fs::rename(&tree.root, tree.scratch.path().join("old")).unwrap();
    tree.write("b.txt", "apple");
    assert_eq!(paths(&folder, "apple"), ["b.txt"]);
    fs::remove_dir_all(&tree.root).unwrap();
    assert!(folder.update().unwrap_err().to_string().starts_with("cannot read"));
    tree.write("c.txt", "apple");
    assert_eq!(paths(&folder, "apple"), ["c.txt"]);
}

#[test]
fn another_worktree_parses_only_what_differs_and_changes_no_score() {
    let main = Tree::with(&[("a.py", "def apple(): pass"), ("b.py", "apple()"), ("c.py", "pear")]);
    let other =
        Tree::with(&[("a.py", "def apple(): pass"), ("b.py", "apple()"), ("c.py", "apple plum")]);
    let folder = main.open("kept");
    let before = search(&folder, "apple pear");
    let place =
        Place::new(&main.scratch.path().join("kept"), other.root.clone(), &other.root, &main.root);
    let second = Folder::open(place, other.scratch.path().join("tmp")).unwrap();
    second.update().unwrap();
    assert_eq!((view(&folder).parsed, view(&second).parsed, view(&second).files), (3, 1, 3));
    assert_eq!((paths(&folder, "plum"), paths(&second, "plum")), (vec![], vec!["c.py".into()]));
    assert_eq!(search(&folder, "apple pear"), before);
}

#[test]
fn old_contents_are_collected_and_present_ones_stay() {
    let tree = Tree::with(&[("kept.txt", "apple")]);
    let folder = tree.open("kept");
    let many = |word: &str| (0..2_100).for_each(|n| tree.write(&format!("many/{n:04}.txt"), word));
    many("pear");
    folder.update().unwrap();
    many("plum");
    folder.update().unwrap();
    assert_eq!(
        (paths(&folder, "apple").len(), paths(&folder, "pear").len(), paths(&folder, "plum").len()),
        (1, 0, 10)
    );
    many("pear");
    folder.update().unwrap();
    assert_eq!(view(&folder).parsed, 100);
}

#[test]
fn what_is_left_out_is_named_and_never_found() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let tree = Tree::with(&[
        (".gitignore", "out/\r\n"),
        ("out/a.txt", "apple"),
        (".env", "apple=1"),
        ("app.min.js", "apple"),
        (".flowsmith/shared/learnings.jsonl", "apple"),
        ("client.py", &format!("apple = '{token}'")),
    ]);
    tree.write("latin.py", b"# apple caf\xe9");
    tree.write("wide.txt", b"\xff\xfea\0p\0p\0l\0e\0");
    tree.write("data", b"apple\0\x01");
    let folder = tree.open("kept");
    let skipped = view(&folder).skipped;
    assert_eq!(
        Vec::from_iter(skipped.iter().map(|file| (file.path.as_str(), file.reason))),
        [
            ("latin.py", SkipReason::NotUtf8),
            ("wide.txt", SkipReason::NotUtf8),
            (".env", SkipReason::Secret),
            (".flowsmith/shared/learnings.jsonl", SkipReason::Generated),
            ("app.min.js", SkipReason::Generated),
            ("data", SkipReason::Binary),
        ]
    );
    assert_eq!(
        Vec::from_iter(search(&folder, "apple").into_iter().map(|hit| hit.text)),
        ["apple = '[redacted]'"]
    );
    assert_eq!(paths(&folder, &token), [""; 0]);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_no_hit() {
    let text = "# Orchard\n\nApples grow here.\n\n## Pears\n\nSo do pears.\n";
    let [clean, windows] = [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
        .map(|text: String| search(&Tree::with(&[("a.md", &text)]).open("kept"), "orchard pears"));
    assert!(clean[0].text.contains("# Orchard") && clean == windows, "{clean:?} {windows:?}");
}
