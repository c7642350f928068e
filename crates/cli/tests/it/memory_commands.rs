//! The commands for code search and learnings, as a person or a script sees them.

use std::net::TcpListener;

use expect_test::expect;

use crate::{terminal::Terminal, *};

fn project() -> World {
    let world = world();
    world.write("src/net.py", "class Client:\r\n    def retry(self):\r\n        return 3\r\n");
    world.write("tests/test_net.py", "from net import Client\ndef test_it():\n    Client()\n");
    world.write("guide.md", "# Waiting\n\nA backoff \x1b[2Jdoubles with --patience.\n");
    world
}

fn json_of(world: &World, words: &str) -> Value {
    world.run(&format!("flowsmith --json {words}")).exits(0).json()
}

/// A model's download that hangs for as long as the listener lives.
fn with_silent_hub(world: &mut World) -> TcpListener {
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    world.env.remove(std::ffi::OsStr::new("FLOWSMITH_MODEL_DIR"));
    world.env.insert("HF_ENDPOINT".into(), format!("http://{}", hub.local_addr().unwrap()).into());
    hub
}

#[test]
fn the_report_names_every_file_that_is_not_utf_8_and_counts_binaries() {
    let world = project();
    assert_eq!(json_of(&world, "index --status"), Value::Null);
    world.sh(
        r"for n in 1 2 3 4 5 6 7; do printf 'caf\351\n' > old$n.txt; printf 'a\0b' > blob$n; done",
    );
    let said = world.run("flowsmith index --wait").exits(0);
    assert!((1..=7).all(|n| said.stdout.contains(&format!("not UTF-8  old{n}.txt\n"))), "{said}");
    assert!(said.stdout.contains("binary     … and 2 more\n"), "{said}");
    assert!(said.stderr.contains("keywords alone: FLOWSMITH_MODEL_DIR"), "{said}");
    assert_eq!(json_of(&world, "index --status")["skipped_count"], 14);
}

#[test]
fn a_search_numbers_lines_defuses_escapes_and_says_that_vectors_are_missing() {
    let world = project();
    expect![[r##"
        guide.md:1-3
        1:# Waiting
        2:
        3:A backoff ^[[2Jdoubles with --patience."##]]
    .assert_eq(&world.sh("flowsmith search --only docs -- --patience"));
    let said = world.run("flowsmith search retry --json --under ./tests/../src/").exits(0);
    assert_eq!(said.json()[0]["path"], "src/net.py");
    assert_eq!(said.stderr.lines().count(), 1, "{said}");
    let said = world.run("flowsmith search zebra --json --mode keywords").exits(0);
    assert_eq!((said.json(), said.stderr.as_str()), (json!([]), ""));
    world.run("flowsmith search retry --under ..").exits(2).says("outside the folder");
    world.run("flowsmith search retry --under srcc").exits(2).says("srcc does not exist");
}

#[test]
fn definitions_outlines_tests_and_the_map_each_have_a_command() {
    let world = project();
    let script =
        "flowsmith define Client.retry; flowsmith outline \"$PWD/src/net.py\"; flowsmith map src";
    expect![[r"
        src/net.py:2: def retry(self):  (method in Client)
        1-3  class   class Client:
        2-3  method    def retry(self):
        src/net.py: Client"]]
    .assert_eq(&world.sh(script));
    world.run("flowsmith tests ./src/net.py").exits(0).says("tests/test_net.py:");
    let said = world.run("flowsmith define Absent").exits(0).says("No definition of Absent");
    assert_eq!(said.stdout, "");
}

#[test]
fn a_wait_shows_the_download_and_ctrl_c_leaves_the_work_going() {
    let mut world = project();
    let _hub = with_silent_hub(&mut world);
    let mut terminal = Terminal::open(&world, "flowsmith index --wait");
    terminal.sees("Downloading the model").types("\x03").sees("Indexing goes on.").exits(130);
    assert_eq!(json_of(&world, "index --status")["vectors"]["model"]["state"], "downloading");
}

#[test]
fn a_wait_fails_when_the_daemon_dies() {
    let mut world = project();
    let _hub = with_silent_hub(&mut world);
    let mut terminal = Terminal::open(&world, "flowsmith index --wait");
    terminal.sees("Downloading the model");
    world.kill_daemon();
    terminal.sees("the daemon ended before this was done").exits(1);
}

#[test]
fn moflos_command_lines_work() {
    let world = project();
    world.sh("flowsmith memory store -k wait --value 'Retry slowly' -n tests --tags 'a, b,' --ttl 600 --upsert --vector
        flowsmith memory index-guidance --force --no-embeddings --file guide.md --overlap 20
        flowsmith memory code-map --verbose; flowsmith memory code-map --stats
        flowsmith memory rebuild-index -f -n guidance; flowsmith memory refresh --skip-cleanup -v");
    let got = world.run("flowsmith memory retrieve -k wait -n tests --format json").exits(0).json();
    assert_eq!(got["tags"], json!(["a", "b"]));
    let found = json_of(&world, "memory search -q slowly -n all -l 1 --threshold 0.01 -t keyword");
    assert_eq!((text(&found[0]["key"]), text(&found[0]["value"])), ("wait", "Retry slowly"));
    assert!(found[0]["score"].is_number());
    let found = json_of(&world, "memory search -q backoff -n guidance");
    assert_eq!(
        (text(&found[0]["key"]), text(&found[0]["namespace"])),
        ("guide.md:1-3", "guidance")
    );
    assert_eq!(json_of(&world, "memory search -q 'retry slowly' -n tests")[0]["key"], "wait");
    assert_eq!(json_of(&world, "memory search -q zebra"), json!([]));
}

#[test]
fn a_value_comes_from_standard_input_and_bad_arguments_store_nothing() {
    let world = world();
    world.sh(r"printf '\357\273\277one\r\n二\r\n\r\n' | flowsmith memory store -k piped");
    assert_eq!(json_of(&world, "memory get piped")["value"], "one\n二");
    for (script, words) in [
        ("flowsmith memory store -k k", "has no text"),
        (r"printf 'caf\351' | flowsmith memory store -k k --value -", "not UTF-8"),
        ("flowsmith memory store -k k --value v --ttl soon", "such as 12h"),
        ("flowsmith memory search -q k --threshold 50", "from 0 to 1"),
        ("flowsmith memory edit piped", "nothing says what to change"),
    ] {
        world.run(script).exits(2).says(words);
    }
    world.run("flowsmith memory store -k piped --value other --no-upsert").exits(1);
    assert_eq!(world.sh("flowsmith memory list"), "piped  one…");
}

#[test]
fn what_limits_a_learning_is_shown_with_it() {
    let world = world();
    world.sh("git switch -qc topic; echo b > b.txt; git add b.txt; git commit -qm b; mkdir sub");
    world
        .run("cd sub; flowsmith memory store -k k --value 'Keep it short' --cites ../a.txt --ttl 30d")
        .says("Stored k [private to topic until it lands] [expires in 30d");
    world.run("flowsmith memory store -k twin --value 'Keep it short'").says("Merged with");
    world.sh("echo changed > a.txt");
    for words in ["get k", "list --stale", "search short"] {
        world.run(&format!("flowsmith memory {words}")).says("[stale: a.txt changed]");
    }
    assert_eq!(json_of(&world, "memory edit k --confirm")["stale"], json!([]));
    let secret = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let said = world.run(&format!("flowsmith memory store -k login --value 'Use {secret} here'"));
    assert!(!said.says("Redacted 1 secret.").stdout.contains(&secret));

    let id = json_of(&world, "memory get k")["id"].take();
    world.sh("git switch -q main");
    world.run("flowsmith memory get k").exits(1);
    world.run("flowsmith memory list --all").says(text(&id));
    world.run(&format!("flowsmith memory delete --id {id}")).exits(0).says("Keep it short");
}

#[test]
fn an_edit_in_the_editor_is_saved_or_else_kept_in_a_file() {
    let world = world();
    world.sh("flowsmith memory store -k k --value first");
    let edit = |script: &str| {
        world.write("../editor", script);
        world.run(r#"TMPDIR="$ROOT" EDITOR='sh ../editor' flowsmith memory edit k"#)
    };
    edit("true").exits(0).says("No change to k");
    edit(r#"sed -i s/first/second/ "$1""#).exits(0).says("Saved k\n  second");
    edit(r#"echo mine > "$1"; flowsmith memory store -k k --value theirs"#)
        .exits(1)
        .says("What you wrote is kept in");
    assert_eq!(world.sh("cat ../learning-*.md"), "mine");
    edit(r#": > "$1""#).exits(1).says("the file is empty");
    assert_eq!(json_of(&world, "memory get k")["value"], "theirs");
}

#[test]
fn a_restore_needs_a_yes_and_takes_a_relative_path() {
    let world = world();
    world.sh("flowsmith memory store -k k --value kept; flowsmith memory backup ../saved
        flowsmith memory delete k");
    world.run("flowsmith memory restore ../saved").exits(1).says("Add `--yes`");
    let ask = || Terminal::open(&world, "flowsmith memory restore --from ../saved");
    ask().sees("1 added").sees("[yes/no]").types("n\n").exits(1);
    assert_eq!(json_of(&world, "memory list"), json!([]));
    ask().sees("[yes/no]").types("y\n").sees("Restored").exits(0);
    assert_eq!(json_of(&world, "memory get k")["value"], "kept");
}
