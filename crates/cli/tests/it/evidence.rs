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
    assert_eq!(world.run("flowsmith status --json").json()["runs"][0]["verification"], "stale");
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

#[test]
fn what_git_does_not_see_is_listed_and_proves_nothing() {
    let cases = [
        ("echo NEW >> .env", "grep -q NEW .env", ".env"),
        ("mkdir out", "test -d out", "out"),
        (
            "echo good > a.txt; git update-index --assume-unchanged a.txt",
            "grep -q good a.txt",
            "a.txt",
        ),
    ];
    for (script, check, path) in cases {
        let world = world();
        world.sh("echo .env | tee .gitignore .env > .worktreeinclude; git add -A");
        world.config(&format!("checks: {check}"));
        world.workflow(&format!("steps: [{{id: a, run: 'touch n.txt; {script}', needs: git}}, {{id: t, action: project.checks}}, {{id: g, gate: {{}}}}, {{id: m, action: git.merge}}]"));
        let run = world.run("flowsmith run -w flow --json").exits(3).json();
        assert_eq!(text(&run["projects"][0]["changes"]["left_out"][0]).trim_end_matches('/'), path);
        world
            .run("flowsmith approve g1; flowsmith wait r1")
            .exits(3)
            .says("A check fails on the merged tree");
    }
}

#[test]
fn a_check_that_mends_a_file_does_not_make_the_next_one_pass_for_what_lands() {
    let world = world();
    world.config("checks: [sed -i s/bad/good/ n.txt, grep -q good n.txt]");
    world.agent(doing("test -f n.txt || echo bad > n.txt"));
    let world = at_the_gate(world);
    world
        .run("flowsmith approve g1; flowsmith wait r1")
        .exits(3)
        .says("A check fails on the merged tree");
    world.run("flowsmith answer g2 resolve; flowsmith wait r1").exits(3);
    assert_eq!(world.sh("(flowsmith approve g3; flowsmith wait r1) >&2; cat n.txt"), "good");
}

#[test]
fn a_checks_edit_lands_once_it_is_staged_or_an_agent_has_seen_it_and_a_set_ups_never_does() {
    for keep in ["git add lock", "flowsmith send-back g1 -m 'Keep the lock.'"] {
        let world = world();
        world.sh("echo 1 | tee lock > other; git add -A");
        world.config("setup: echo 2 > other\nchecks: [echo 2 > lock]");
        world.sh("flowsmith trust");
        let world = at_the_gate(world);
        world.in_worktree("r1", keep);
        world.run("flowsmith approve g1 || true; flowsmith wait r1").exits(3);
        assert_eq!(
            world.sh("(flowsmith approve g2; flowsmith wait r1) >&2; cat lock other"),
            "2\n1"
        );
    }
}

#[test]
fn an_edit_to_what_a_check_runs_is_flagged() {
    let world = world();
    world
        .write("package.json", "{\"scripts\": {\n\"test\": \"node t.js\"},\n\"version\": \"1\"}\n");
    world.sh("touch ci.sh; git add -A");
    world.config("checks: [sh ./ci.sh, 'true || npm test']");
    for (script, count) in [
        ("sed -i s/1/2/ package.json", 0),
        ("sed -i 's/node t.js/true/' package.json; echo : > ci.sh", 2),
    ] {
        world.agent(doing(script));
        let run = world.run("flowsmith run task --json").exits(3).json();
        assert_eq!(run["projects"][0]["changes"]["tests"].as_array().unwrap().len(), count);
    }
}

#[test]
fn checks_import_and_build_the_work_and_not_another_copy() {
    let world = world();
    world.sh("mkdir -p src/pkg; echo 'ok = True' > src/pkg/__init__.py; echo __pycache__ > .gitignore; touch pyproject.toml; git add -A");
    world
        .config("checks: ['echo $CARGO_TARGET_DIR >> \"$ROOT/targets\"', python3 -c 'import pkg']");
    world.sh("site=$(python3 -m site --user-site); mkdir -p \"$site\"; echo \"$PWD/src\" > \"$site/pkg.pth\"; python3 -c 'import pkg'");
    world.agent(doing("echo 'not Python' is > src/pkg/__init__.py"));
    for _ in 0..2 {
        let run = world
            .run("CARGO_TARGET_DIR=/shared LANG=C.UTF-8 flowsmith run task --rounds 1 --json")
            .exits(3)
            .json();
        assert_eq!(
            [&run["verification"], &run["projects"][0]["evidence"][1]["fails_on_base"]],
            [&json!("failed"), &json!(false)]
        );
    }
    assert_eq!(world.sh("sort -u ../targets | grep -vc '^/shared$'"), "2");
}

#[test]
fn a_failed_commands_output_is_printed_once() {
    let world = world();
    world.config("checks: ['n=5; echo wanted-$n; false']");
    world.write("../spell.yaml", "steps: [{name: a, command: 'n=5; echo wanted-$n; false'}]");
    for command in ["check", "status r1", "spell cast ../spell.yaml"] {
        let said = world.sh(&format!("flowsmith {command} 2>&1 || true"));
        assert_eq!(said.matches("wanted-5").count(), 1, "{said}");
        assert!(said.contains("exited with 1") && !said.contains("0 files changed"), "{said}");
    }
    world.run("flowsmith status").says("r1  failed  failed  api").says("r2  failed          api");
}
