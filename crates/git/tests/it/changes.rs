use std::fs;

use flowsmith_protocol::{ChangeKind, Changes, MAX_LISTED_FILES};
use proptest::{
    collection::vec,
    sample::select,
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};

use crate::world::World;

async fn changes(world: &World) -> Changes {
    let fork = world.run.fork_point("main").await.unwrap();
    world.repo.changes(&fork, &world.run.snapshot().await.unwrap()).await.unwrap()
}

/// The files that are flagged as tests, of `(path, old, new)`.
async fn flagged(files: &[(String, String, String)]) -> Vec<String> {
    let world = World::new().await;
    for (path, old, _) in files {
        fs::create_dir_all(world.root.join(path).parent().unwrap()).unwrap();
        fs::write(world.root.join(path), old).unwrap();
    }
    world.sh("git add -A; git commit -qm files").await;
    world.start(false).await;
    for (path, _, new) in files {
        fs::write(world.run.path.join(path), new).unwrap();
    }
    changes(&world).await.tests.into_iter().map(|file| file.path).collect()
}

#[tokio::test]
async fn counts_lines_and_follows_renames() {
    let world = World::started("").await;
    world.agent("mv lines.txt ':行 s.txt'; echo 21 >> ':行 s.txt'; rm b.txt; echo A > a.txt; printf '\\0' > z.bin").await;
    world.sh("echo later > c.txt; git commit -qam later").await;
    let changes = changes(&world).await;
    let files: Vec<_> = changes
        .files
        .iter()
        .map(|it| (&*it.path, it.kind, it.from.as_deref(), it.added, it.removed))
        .collect();
    assert_eq!(
        files,
        [
            (":行 s.txt", ChangeKind::Renamed, Some("lines.txt"), Some(1), Some(0)),
            ("a.txt", ChangeKind::Modified, None, Some(1), Some(1)),
            ("b.txt", ChangeKind::Deleted, None, Some(0), Some(1)),
            ("z.bin", ChangeKind::Added, None, None, None),
        ]
    );
    assert_eq!((changes.file_count, changes.added, changes.removed), (4, 2, 2));
}

#[tokio::test]
async fn long_lists_are_cut_but_counted_and_still_searched_for_tests() {
    let world = World::started("mkdir tests; seq 9 > tests/gone.rs; seq 30 60 > tests/moved.rs; git add -A; git commit -qm t").await;
    world.agent("for n in $(seq 600); do echo x > f$n; done; rm tests/gone.rs; mv tests/moved.rs z.off; echo new > tests/new.rs").await;
    let changes = changes(&world).await;
    assert_eq!((changes.file_count, changes.files.len()), (603, MAX_LISTED_FILES));
    assert_eq!(
        changes.tests.iter().map(|file| &file.path).collect::<Vec<_>>(),
        ["tests/gone.rs", "z.off"]
    );
}

#[tokio::test]
async fn knows_tests_by_path() {
    let tests = "a/__tests__/x.js app/UserTest.java app/user.spec.tsx app/user.test.ts lib/user_spec.rb \
                 pkg/conftest.py pkg/test_user.py pkg/user_test.go src/test/java/A.java src/tests.rs";
    let others = "app/Contest.java app/latest.ts docs/testing.md pkg/attest.go pkg/protest.py";
    let files: Vec<_> = tests
        .split(' ')
        .chain(others.split(' '))
        .map(|path| (path.into(), "old".into(), "new".into()))
        .collect();
    assert_eq!(flagged(&files).await.join(" "), tests);
}

#[tokio::test]
async fn knows_edits_inside_rust_test_modules() {
    let old = r##"fn before() -> &'static str { "#[test]" }

#[cfg(test)]
mod tests {
    use super::before;

    #[test]
    fn one() {
        let text = (r#"
}"#, '}', "\"}"); // }
        assert_eq!(after(), 1);
    }
}

fn after() -> u8 { 1 }
"##;
    let cases = [
        ("no_after", "{ 1 }", "{ 2 }"),
        ("no_before", "&'static str", "String"),
        ("no_import", "super::before", "super::*"),
        ("no_line_ends", "\n", "\r\n"),
        ("no_addition", "    fn one", "    fn two() {}\n    #[test]\n    fn one"),
        ("yes_changed", "after(), 1", "after(), 2"),
        ("yes_ignored", "    fn one", "    #[ignore]\n    fn one"),
        ("yes_removed", "        assert_eq!(after(), 1);\n", ""),
        ("yes_switched_off", "cfg(test)", "cfg(any())"),
    ];
    let files =
        cases.map(|(name, from, to)| (format!("{name}.rs"), old.into(), old.replace(from, to)));
    assert_eq!(
        flagged(&files).await,
        ["yes_changed.rs", "yes_ignored.rs", "yes_removed.rs", "yes_switched_off.rs"]
    );
}

#[tokio::test]
async fn any_rust_text_is_read_and_a_line_above_the_tests_is_no_edit_to_them() {
    let pieces = [
        "#[test]",
        "#[cfg(test)]",
        "{",
        "}",
        ";",
        "\"",
        "'",
        "\\",
        "r#",
        "r",
        "//",
        "/*",
        "*/",
        "\n",
        "项",
    ];
    let (sources, mut runner) = (vec(select(pieces.to_vec()), 0..30), TestRunner::deterministic());
    let file = |number| {
        let old = format!(
            "#[test] fn t() {{}}\n{}",
            sources.new_tree(&mut runner).unwrap().current().concat()
        );
        (format!("f{number}.rs"), old.clone(), format!("fn new() {{}}\n{old}"))
    };
    assert_eq!(flagged(&(0..60).map(file).collect::<Vec<_>>()).await, [""; 0]);
}

#[tokio::test]
async fn writes_a_diff_that_applies() {
    let world = World::started("").await;
    world.agent("echo A > a.txt; echo 新 > 新.txt").await;
    let tree = world.run.snapshot().await.unwrap().tree;
    let file = world.home.join("diff");
    world.repo.write_diff("main", &tree, Some("api"), false, &file).await.unwrap();
    assert!(fs::read_to_string(&file).unwrap().contains("+++ b/api/新.txt\n"));
    world.repo.write_diff("main", &tree, None, false, &file).await.unwrap();
    assert_eq!(world.sh("git apply --index ../diff; git write-tree").await, tree);
}

#[tokio::test]
async fn commits_that_the_base_dropped_are_not_the_runs() {
    let world = World::started("echo dropped > dropped.txt; git add -A; git commit -qm oops").await;
    world.agent("echo work > a.txt").await;
    world.sh("git reset -q --hard HEAD~1").await;
    assert_eq!(changes(&world).await.file_count, 1);
    world.land().await;
    assert_eq!(world.sh("cat a.txt; test ! -e dropped.txt").await, "work");
}

#[tokio::test]
async fn the_fork_point_follows_an_agent_that_merged_the_base() {
    let world = World::started("").await;
    let tip = world.sh("echo later > c.txt; git commit -qam later; git rev-parse HEAD").await;
    world.agent("git merge -q main; echo work > a.txt").await;
    assert_eq!(world.run.fork_point("main").await.unwrap(), tip);
    assert_eq!(changes(&world).await.file_count, 1);
}
