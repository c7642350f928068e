//! Whose a learning is, how it is found, and what is never stored.

use std::collections::BTreeSet;

use crate::*;

/// `learn KEY` stores something, and `commit FILE` commits a new line in a file.
pub(crate) const WORDS: &str = r#"learn() { flowsmith memory store -k "$1" --value "${2:-about $1}" >&2; }
    commit() { echo "${2:-line of $1}" >> "$1"; git add -A; git commit -qm "change $1"; }
"#;

/// What is listed where `script` ends, as sorted keys.
#[track_caller]
pub(crate) fn keys(world: &World, script: &str) -> String {
    let script = format!("{WORDS} {{ {script}\n }} >&2; flowsmith memory list --json");
    let listed = world.run(&script).exits(0).json();
    let keys: BTreeSet<_> = listed.as_array().unwrap().iter().map(|it| text(&it["key"])).collect();
    Vec::from_iter(keys).join(" ")
}

#[track_caller]
pub(crate) fn memory(world: &World, words: &str) -> Value {
    world.run(&format!("flowsmith memory {words} --json")).exits(0).json()
}

#[track_caller]
fn found(world: &World, words: &str) -> Vec<String> {
    let hits = memory(world, &format!("search {words}"));
    hits.as_array().unwrap().iter().map(|it| text(&it["key"]).into()).collect()
}

#[test]
fn what_is_learnt_in_a_worktree_outlives_it_and_stays_with_its_repository() {
    let world = world();
    let work =
        "git worktree add -q ../wt -b work; cd ../wt; mkdir sub; cd sub; learn one; commit b.txt";
    assert_eq!(keys(&world, work), "one");
    let merge = "git merge -q work; git worktree remove ../wt; git branch -qd work";
    assert_eq!(keys(&world, merge), "one");
    assert_eq!(memory(&world, "get one")["origin"]["author"], "Ada <ada@example.com>");
    assert_eq!(keys(&world, "git init -q ../other/api; cd ../other/api; learn two"), "two");

    assert_eq!(keys(&world, "cd ..; mv api moved; cd moved"), "one");
    assert_eq!(keys(&world, "cd \"$ROOT\"; git clone -q moved api; cd api"), "one");
    assert_eq!(keys(&world, "cd ..; rm -rf api; git init -q api; cd api; commit c.txt"), "");
}

#[test]
fn a_plain_folder_has_a_memory_that_survives_a_relink_and_git_init() {
    let world = world();
    assert_eq!(keys(&world, "mkdir -p ../notes/sub; cd ../notes"), "");
    assert!(!world.home.join("memory").exists(), "asking makes no file");
    assert_eq!(keys(&world, "cd ../notes; learn one; cd sub"), "one");
    let moved = "cd ..; mv notes moved; flowsmith relink \"$ROOT/notes\" moved; cd moved";
    assert_eq!(keys(&world, moved), "one");
    assert_eq!(keys(&world, "cd ../moved; git init -q; learn two"), "one two");
}

#[test]
fn a_workspace_reads_all_its_projects_and_stores_where_the_files_are() {
    let world = world();
    keys(&world, "learn api; git init -q -b main ../web; cd ../web; commit page.js; learn web");
    world.sh("flowsmith workspace create . ../web --name both");
    let root = "cd \"$FLOWSMITH_HOME/worktrees/w1\"";
    let stored = format!("{root}; learn page 'see web/page.js:1'; learn all");
    assert_eq!(keys(&world, &stored), "all api page web");
    assert_eq!(world.run(&format!("{root}; flowsmith memory stats --json")).json()["total"], 4);
    assert_eq!(keys(&world, &format!("{root}/api")), "all api");
    assert_eq!(
        keys(&world, &format!("{root}; mkdir x; cd x; flowsmith memory delete all; cd ../web")),
        "page web"
    );
    assert_eq!(world.sh("ls \"$FLOWSMITH_HOME\"/memory/*.db | wc -l"), "2");
}

#[test]
fn chinese_phrases_are_found_without_the_model_and_a_query_is_only_text() {
    let world = world();
    keys(&world, "learn fix 修复用户身份后重跑gen-itgc; learn other 'Deploy with the blue script'");
    for query in ["用户", "用户身份", "itgc"] {
        assert_eq!(found(&world, &format!("-q {query} --threshold 0.5")), ["fix"], "{query}");
    }
    assert_eq!(found(&world, "-q '\"blue* AND (script NEAR terms:'"), ["other"]);
    assert_eq!(found(&world, "-q '\"*^'"), [""; 0]);
}

#[test]
fn the_model_finds_other_words_for_what_was_stored_without_it() {
    let world = world();
    keys(
        &world,
        "learn flaky 'The suite fails at random when the laptop is slow'; learn css 'Buttons are blue'",
    );
    let query = "-q 'intermittent test failures' --threshold 0.5";
    assert_eq!(found(&world, "-q 'intermittent test failures' --threshold 0.5"), [""; 0]);
    let world = world.with_model();
    assert_eq!(found(&world, query), ["flaky"]);
    assert_eq!(found(&world, "-q 'recipe for pancakes'"), [""; 0]);
    assert_eq!(memory(&world, "stats")["with_vectors"], 2);
}

#[test]
fn a_learning_is_stale_where_its_files_differ_until_it_is_confirmed() {
    let world = world();
    keys(
        &world,
        "commit '说明 b.md'; learn cited 'Retries are in a.txt:12.'; learn plain 'Retries are capped at three here'",
    );
    assert_eq!(
        memory(&world, "store -k given --value x --cites '说明 b.md'")["cites"],
        json!(["说明 b.md"])
    );
    world.write("a.txt", "old\r\n");
    assert_eq!(memory(&world, "list --stale"), json!([]));
    world.sh("git worktree add -q ../wt; echo new > a.txt; rm 说明*");
    assert_eq!(memory(&world, "get cited")["stale"], json!(["a.txt"]));
    assert_eq!(memory(&world, "stats")["stale"], 2);
    assert_eq!(found(&world, "retries --threshold 0.5"), ["plain", "cited"]);
    assert_eq!(world.run("cd ../wt; flowsmith memory stats --json").json()["stale"], 0);
    assert_eq!(memory(&world, "edit cited --confirm")["stale"], json!([]));
    world
        .run("flowsmith memory store -k k --value v --cites ../gitconfig")
        .exits(2)
        .says("not a file of this project");
}

#[test]
fn no_secret_reaches_the_disk() {
    let world = world();
    let token = format!("ghp_{}", "Zq7".repeat(12));
    let fields = format!("-k {token} --value 'password = Zq7Zq7Zq7' --tags {token}");
    let stored =
        memory(&world, &format!("store {fields} --metadata '{{\"api_key\": \"Zq7Zq7\"}}'"));
    assert_eq!((&stored["redacted"], text(&stored["value"])), (&json!(4), "password = [redacted]"));
    memory(&world, &format!("edit {token} --value 'use {token}'"));
    world.run("grep -ri Zq7Zq7 \"$FLOWSMITH_HOME\"").exits(1);

    let names = [&format!("{token}b"), "token:refresh-v2", "token:expiry-v2"];
    for name in names {
        assert_eq!(memory(&world, &format!("store -k {name} --value x"))["outcome"], "created");
    }
    assert_eq!(memory(&world, "get token:refresh-v2")["key"], "token:refresh-v2");
}

#[test]
fn twenty_writers_and_a_kill_lose_nothing_that_was_acknowledged() {
    let world = world();
    world.sh("git checkout -qb work; flowsmith daemon start; : > ../acknowledged");
    let write = "for w in $(seq 20); do for n in 1 2 3; do
        flowsmith memory store -k $w-$n --value x >&2 && echo $w-$n >> ../acknowledged || :; done & done; wait";
    let acknowledged = || std::fs::read_to_string(world.root.join("acknowledged")).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| world.sh(write));
        flowsmith_testkit::world::until("some are stored", || acknowledged().lines().count() >= 5);
        world.kill_daemon();
    });
    let listed = memory(&world, "list -l 100");
    let listed: BTreeSet<_> =
        listed.as_array().unwrap().iter().map(|it| text(&it["key"])).collect();
    let acknowledged = acknowledged();
    assert!(acknowledged.lines().count() >= 20, "{acknowledged}");
    assert!(acknowledged.lines().all(|key| listed.contains(key)), "{acknowledged} {listed:?}");
}
