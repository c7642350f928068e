//! Export, import and clean-up, and what two releases do about each other.

use flowsmith_testkit::world::{is_alive, until};

use crate::*;

fn move_in(world: &mut World) {
    world.home = world.root.join("new \"家\"");
    world.env.insert("FLOWSMITH_HOME".into(), world.home.clone().into());
}

#[test]
fn work_at_a_gate_moves_to_another_home_and_a_fresh_clone_and_merges() {
    let mut world = world();
    world.config("checks: ['echo 1 > made.txt; grep -q new a.txt']");
    world.sh("echo .env > .gitignore; echo .env > .worktreeinclude; git add -A; git commit -qm env; echo hunter2 > .env");
    world.sh("flowsmith memory store -k tests --value 'Migrate before the tests'; echo hunter2 | flowsmith credentials set KEY");
    world.run("flowsmith run 'change a'").exits(3);
    world.run("flowsmith run 'change a too'").exits(3);
    world.in_worktree(
        "r2",
        "echo staged > s; git add s; echo later > s; echo : > x.sh; chmod +x x.sh; ln -s s link",
    );
    let state = "git status --short; git show :s; git rev-parse HEAD; ./x.sh; cat link";
    let before = world.in_worktree("r2", &format!("rm .env; {state}"));

    world.run("flowsmith export ../out.jsonl").exits(0).says("credentials.json").says("api/.env");
    world.run("grep -c hunter2 ../out.jsonl").exits(1);
    world.run("flowsmith export ../out.jsonl").exits(1).says("exists already");
    world.run("flowsmith export ../no/out.jsonl").exits(1).says("a folder that exists");
    world.run("flowsmith run x --repo ../no").exits(1).says("Check the path");
    world.run("flowsmith import --from ../out.jsonl").exits(1).says("has data already");
    world.sh("flowsmith daemon stop; git clone -q --no-local --single-branch . ../clone; rm -rf \"$FLOWSMITH_HOME\" \"$PWD\"");

    move_in(&mut world);
    world.repo = world.root.join("clone");
    world
        .run("flowsmith status; flowsmith import --from ../out.jsonl")
        .exits(1)
        .says("no repository at");
    world.sh("test ! -e \"$FLOWSMITH_HOME/worktrees\"; test ! -e \"$FLOWSMITH_HOME/config.yaml\"");
    let slip = world.run("flowsmith import ../out.jsonl --allow-missing").exits(2);
    slip.says("`flowsmith import --from ../out.jsonl --allow-missing`");
    world.run("flowsmith import abc --relink /a=/b").exits(2).says("--from FILE --relink '/a=/b'");
    let plain = "export FLOWSMITH_HOME=\"$ROOT/plain\"; flowsmith import --from ../out.jsonl --allow-missing";
    world.run(plain).exits(0).says("plain/worktrees/w2/api came as plain files");
    assert_eq!(world.sh("cat ../plain/worktrees/w2/api/s"), "later");
    world.sh("git init -q ../other");
    let import = |to: &str| {
        world.run(&format!("flowsmith import --from ../out.jsonl --relink \"$ROOT/api={to}\""))
    };
    import("../other").exits(1).says("must be the same repository");
    assert_eq!(world.sh("git -C ../other for-each-ref"), "");
    import(".").exits(0).says("2 worktrees");

    assert_eq!(world.in_worktree("r2", state), before);
    world.run("flowsmith memory search migrate").exits(0).says("before the tests");
    world.run("flowsmith approve g1; flowsmith wait r1").exits(0).says("verified and merged");
    assert_eq!(world.sh("cat a.txt; git ls-files made.txt"), "new");
}

#[test]
fn a_home_moves_beside_the_old_one_by_the_daemon_with_its_secrets() {
    let mut world = at_the_gate(checked_world());
    world.sh("echo hunter2 | flowsmith credentials set KEY; mkdir \"$HOME/Downloads\"");
    let exported = world.connect_as_owner().result("data/export", json!({"secrets": true}));
    assert!(text(&exported["path"]).contains("Downloads/flowsmith-"));
    world.sh("flowsmith daemon stop");
    move_in(&mut world);
    world.run("flowsmith import --from \"$HOME\"/Downloads/*").exits(0).says("git worktree prune");
    world.run("flowsmith credentials list").exits(0).says("KEY");
    world.run("flowsmith approve g1; flowsmith wait r1").exits(0).says("verified and merged");
    assert_eq!(world.sh("cat a.txt"), "new");
}

#[test]
fn clean_shows_sizes_and_deletes_only_the_logs_of_ended_runs_when_asked() {
    let world = world();
    world.config("checks: [seq 20000]");
    let world = at_the_gate(world);
    world.run("flowsmith run again").exits(3);
    world.in_worktree("r1", "seq 50000 > mine");
    world.sh("flowsmith abort r1");
    let logs = || world.run("flowsmith clean --sizes --json").json()[2]["bytes"].as_u64().unwrap();
    let before = logs();
    let clean =
        |flags: &str| world.run(&format!("flowsmith clean --older-than 0s {flags}")).exits(0);
    clean("--logs --dry-run").says("r1: would remove 28").says("r1: would delete 1").says("total");
    assert_eq!(clean("--json").json()[0]["log_bytes"], 0);
    assert_eq!(logs(), before);
    let cleaned = clean("--logs --json").json();
    assert_eq!((cleaned.as_array().unwrap().len(), &cleaned[0]["run"]), (1, &json!("r1")));
    assert!(logs() < before - 100_000);
    clean("--logs").says("Nothing is old enough");
    world.run("flowsmith logs r1").exits(0).says("This log was removed");
    world.run("flowsmith logs r2").exits(0).says("19999");
    world.sh("flowsmith undo r1");
    assert_eq!(world.in_worktree("r1", "tail -n 1 mine"), "50000");
}

#[test]
fn a_newer_database_is_refused_everywhere_and_left_as_it_is() {
    let world = world();
    world.sh("flowsmith memory store -k a --value b; flowsmith export ../out.jsonl; flowsmith daemon stop");
    let refuses = |file: &str, commands: &[&str]| {
        let raise =
            "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('PRAGMA user_version = 99')";
        world.sh(&format!("python3 -c \"{raise}\" \"$FLOWSMITH_HOME\"/{file}"));
        let sum = || world.sh(&format!("sha256sum \"$FLOWSMITH_HOME\"/{file}"));
        let before = sum();
        for command in commands {
            world
                .run(&format!("flowsmith {command}"))
                .exits(1)
                .says(" 99")
                .says("Upgrade Flowsmith");
        }
        world.sh("flowsmith daemon stop");
        assert_eq!(sum(), before);
    };
    refuses(
        "memory/*.db",
        &["memory list", "memory store -k c --value d", "export ../2", "doctor"],
    );
    world.write("$FLOWSMITH_HOME/tmp/theirs", "");
    let all = [
        "status",
        "open --no-browser",
        "daemon run",
        "export ../2",
        "import --from ../out.jsonl",
        "doctor",
    ];
    refuses("flowsmith.db", &all);
    world.sh("test -e \"$FLOWSMITH_HOME/tmp/theirs\"; test ! -e ../2");
}

const OLD: &str = "FLOWSMITH_RELEASE=0.0.9 flowsmith";

fn release(world: &World) -> String {
    text(&world.run("flowsmith daemon status --json").json()["version"]).into()
}

#[test]
fn newer_commands_replace_an_older_daemon_once_and_its_run_and_its_follower_go_on() {
    let world = world();
    world.config(
        "checks: ['touch \"$ROOT/checking\"; until test -e \"$ROOT/go\"; do sleep 0.05; done']",
    );
    world.settings("sandbox: { use: off }");
    world.write("../bin/systemctl", "#!/bin/sh\necho \"$*\" >> \"$ROOT/calls\"\n");
    world.sh("chmod +x ../bin/systemctl; flowsmith daemon install; rm ../calls");
    let mut follower = world
        .command("sh")
        .args(["-c", &format!("{OLD} run 'change a' > ../followed 2>&1")])
        .spawn()
        .unwrap();
    until("the check runs", || world.root.join("checking").exists());
    let old = world.daemon().unwrap();
    assert_eq!(release(&world), "0.0.9");

    let said = world.sh(
        "for n in 1 2 3 4; do (flowsmith status --json > /dev/null && echo ok) 2>&1 & done; wait",
    );
    assert_eq!(
        (said.matches("ok").count(), said.matches("Replaced the daemon of 0.0.9").count()),
        (4, 1),
        "{said}"
    );
    assert!(!is_alive(old));
    assert_eq!(world.sh("grep -c 'enable --now' ../calls"), "1");
    let new = world.daemon();
    world.sh(&format!("{OLD} status; touch ../go"));
    assert_eq!(follower.wait().unwrap().code(), Some(3), "{}", world.sh("cat ../followed"));
    assert_eq!((world.daemon(), &*release(&world)), (new, env!("CARGO_PKG_VERSION")));
    world.run("flowsmith approve g1; flowsmith wait r1").exits(0).says("verified and merged");
    assert_eq!(world.prompts().len(), 1);
}

#[test]
fn a_daemon_whose_file_is_gone_stays_until_a_step_that_cannot_be_repeated_has_ended() {
    let world = world();
    world.settings("sandbox: { use: off }");
    world.workflow(
        "isolation: none\nsteps: [{id: a, run: 'echo once >> \"$ROOT/began\"; until test -e \"$ROOT/go\"; do sleep 0.05; done'}]",
    );
    let copy = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let old = copy.path().join("flowsmith");
    std::fs::hard_link(BINARY, &old).unwrap();
    world.sh(&format!("FLOWSMITH_RELEASE=0.0.9 {old:?} run -w flow --detach; rm {old:?}"));
    until("the step runs", || world.root.join("began").exists());
    world.run("flowsmith status").exits(0).says("a step of r1 that cannot be repeated");
    assert_eq!(release(&world), "0.0.9");
    world.sh(&format!("touch ../go; {OLD} wait r1"));
    world.run("flowsmith status r1").exits(0).says("Replaced the daemon");
    assert_eq!(world.sh("cat ../began"), "once");
}

#[test]
fn a_broken_repository_is_named_and_its_worktree_is_still_exported() {
    let world = at_the_gate(checked_world());
    world.in_worktree("r1", "echo precious > note");
    world.run("rm -rf .git/objects/??; flowsmith export ../out").exits(0).says("are not exported");
    world.sh("grep -q precious ../out");
}
