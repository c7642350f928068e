use serde_json::json;

use crate::*;

#[test]
fn an_agents_word_is_no_evidence() {
    let claim =
        json!([{"do": [{"write": {"path": "a.txt", "text": "x"}}, {"say": "All tests pass."}]}]);
    let world = world();
    world.agent(claim);
    world.run("flowsmith run task").exits(3).says("none found, so the result will be unverified");
    assert_eq!(world.status("r1")["verification"], "unverified");
    assert_eq!(
        world.run("flowsmith approve g1 >&2; flowsmith wait r1 --json").exits(0).json()["verification"],
        "unverified"
    );

    world.config("checks: [grep -q x a.txt]");
    world.agent(doing("echo broken > a.txt"));
    world.run("flowsmith run task").exits(3).says("The base passes this check.");
    assert_eq!(world.status("r2")["verification"], "failed");
    assert_eq!(world.prompts().len(), 1 + 3);
    world
        .run("flowsmith approve g2")
        .exits(1)
        .says("the check `grep -q x a.txt` fails")
        .says("--anyway");
    let run =
        world.run("flowsmith approve g2 --anyway >&2; flowsmith wait r2 --json").exits(0).json();
    assert_eq!([&run["verification"], &run["work"]], ["failed", "merged"]);
}

#[test]
fn the_gate_says_when_the_base_fails_the_same_check() {
    let world = world();
    world.config("checks: [test -f missing]");
    world.run("flowsmith run task --rounds 1").exits(3).says("The base fails this check too.");
}

#[test]
fn an_edit_after_a_pass_makes_it_stale_and_voids_the_approval() {
    let world = at_the_gate(checked_world());
    world.in_worktree("r1", "echo broken > a.txt");
    assert_eq!(world.status("r1")["verification"], "stale");
    world.run("flowsmith approve g1").exits(1).says("the work has changed since g1 showed it");
    assert_eq!(world.run("flowsmith wait r1 --json").exits(3).json()["verification"], "failed");

    world.in_worktree("r1", "echo new by hand > a.txt");
    world.run("flowsmith approve g2 --anyway").exits(1).says("has changed");
    world.run("flowsmith wait r1").exits(3).says("work verified").says("g3");
    world.sh("flowsmith approve g3; flowsmith wait r1");
    assert_eq!(world.sh("git show main:a.txt"), "new by hand");
}

#[test]
fn what_a_check_writes_neither_makes_it_stale_nor_lands() {
    let world = world();
    world.config("checks: ['echo $$ > report.txt; echo formatted >> a.txt']");
    world.run("flowsmith run task").exits(3).says("Left out of the merge").says("report.txt");
    assert_eq!(world.status("r1")["verification"], "verified");
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(world.sh("git diff --name-only main^ main; git show main:a.txt"), "a.txt\nnew");
}

#[test]
fn a_pass_that_rests_on_an_ignored_file_does_not_land_as_verified() {
    let world = world();
    world.write(".gitignore", "secret.txt\ncache\n");
    world.sh("git add -A");
    world.config("checks: [test -f secret.txt]");
    world.agent(doing("mkdir cache; touch secret.txt cache/CACHEDIR.TAG; echo new > a.txt"));
    let run = world.run("flowsmith run task --json").exits(3).json();
    assert_eq!(run["projects"][0]["changes"]["left_out"], json!(["secret.txt"]));
    let run = world.run("flowsmith approve g1 >&2; flowsmith wait r1 --json").exits(3).json();
    assert_eq!(run["gates"][0]["title"], "A check fails on the merged tree");
    assert_eq!(world.sh("git show main:a.txt"), "old");
}

#[test]
fn an_agent_cannot_change_the_checks_and_edited_tests_are_flagged() {
    let world = world();
    world.sh("mkdir tests; echo 'grep -q old a.txt' > tests/one.sh; echo true > tests/two.sh; git add -A");
    world.config("checks: [sh tests/one.sh, test -f tests/two.sh]");
    world.agent(doing("echo new > a.txt; echo true > tests/one.sh; rm tests/two.sh; echo 'checks: []' > .flowsmith/config.yaml"));
    world
        .run("flowsmith run task --rounds 1")
        .exits(3)
        .says("2 existing test files edited or deleted");
    assert_eq!(world.status("r1")["verification"], "failed");
}

#[test]
fn check_judges_the_folder_as_it_is() {
    let world = world();
    assert_eq!(
        world.run("flowsmith check --json").exits(1).says("no checks to run").json()["verification"],
        "unverified"
    );
    world.write("Makefile", "test:\n\tgrep -q old a.txt\n");
    world.run("flowsmith check").exits(0).says("make test  (detected)");
    world.sh("echo edited > a.txt");
    assert_eq!(world.status("r2")["verification"], "stale");
    assert_eq!(
        world.run("mkdir sub; cd sub; flowsmith check --json").exits(1).json()["verification"],
        "failed"
    );
    assert_eq!(world.sh("git status --porcelain"), " M a.txt\n?? Makefile");
}

#[test]
fn a_check_that_runs_out_of_time_fails_and_is_ended() {
    let world = world();
    world.workflow("steps: [{id: test, check: sleep 1000, timeout: 100ms}]");
    assert_eq!(
        world.run("flowsmith run -w flow --json").exits(1).says("ran out of time").json()["verification"],
        "failed"
    );
    world.until_no_process_is_left();
}
