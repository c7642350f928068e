use flowsmith_testkit::world::until;
use serde_json::json;

use crate::*;

#[test]
fn a_failed_check_goes_back_to_the_agent_and_approval_lands_the_tree_that_passed() {
    let world = world();
    world.config("checks: ['grep -q right a.txt || { echo wanted RIGHT; exit 7; }']");
    world.agent(json!([
        {"when": "wanted RIGHT\n", "do": [{"write": {"path": "a.txt", "text": "right\n"}}, {"say": "Mended."}]},
        {"do": [{"write": {"path": "a.txt", "text": "wrong\n"}}, {"say": "All tests pass."}]},
    ]));
    let before = world.sh("git rev-parse main");

    world
        .run("flowsmith run 'add paging to /users'")
        .exits(3)
        .says("Checks    grep -q right")
        .says("✗ test")
        .says("flowsmith approve g1");
    let run = world.status("r1");
    assert_eq!((text(&run["status"]), text(&run["verification"])), ("waiting", "verified"));
    assert_eq!(step(&run, "test")["attempts"], 2);
    assert_eq!(
        (text(&run["gates"][0]["step"]), text(&run["gates"][0]["kind"])),
        ("review", "approval")
    );
    assert_eq!(run["worktrees"][0]["branch"], "flowsmith/r1-add-paging-to-users");
    let prompts = world.prompts();
    assert!(text(&prompts[0]["prompt"]).starts_with("add paging to /users"));
    assert_eq!(
        (&prompts[1]["session"], &prompts[1]["resumed"]),
        (&prompts[0]["session"], &json!(true))
    );
    assert_eq!(world.sh("git rev-parse main; cat a.txt"), format!("{before}\nold"));
    world.run("flowsmith diff r1").exits(0).says("-old\n+right\n");
    world.sh("flowsmith diff r1 | git apply --check");
    world.run("flowsmith logs r1").exits(0).says("All tests pass.").says("wanted RIGHT");

    world
        .run("flowsmith approve g1; flowsmith wait r1")
        .exits(0)
        .says("done, work verified and merged");
    assert_eq!(
        world.sh("git rev-parse main^{tree}"),
        text(&run["projects"][0]["evidence"][0]["tree"])
    );
    assert_eq!(
        world.sh("git log -1 --format='%P %an %s'"),
        format!("{before} Ada add paging to /users")
    );
    assert_eq!(
        world.sh("cat a.txt; git status --porcelain; git branch; git worktree list | wc -l"),
        "right\n* main\n1"
    );
    world.run("flowsmith approve g1").exits(1).says("already been answered");
    world.until_no_process_is_left();
}

#[test]
fn the_demo_needs_no_agent_and_says_that_it_is_scripted() {
    let world = world();
    world.sh("rm \"$FLOWSMITH_HOME/config.yaml\"");
    world
        .run("flowsmith run task")
        .exits(1)
        .says("no coding agent is installed")
        .says("npm install -g")
        .says("flowsmith demo");
    let agents = world.run("flowsmith agents --json").exits(0).json();
    assert_eq!((&agents[0]["id"], &agents[0]["installed"]), (&json!("claude"), &json!(false)));

    let run = world.run("flowsmith demo --yes --json").exits(0).says("is scripted").json();
    assert_eq!(
        [&run["status"], &run["verification"], &run["work"]],
        ["done", "verified", "merged"]
    );
    assert_eq!(step(&run, "test")["attempts"], 2);
    assert_eq!(world.sh("cd \"$FLOWSMITH_HOME\"/demo/*; sh users.sh 3"), "grace");
    world.run("flowsmith demo").exits(3).says("flowsmith approve g2");
}

#[test]
fn sending_back_gives_the_agent_the_feedback_and_opens_a_new_gate() {
    let world = at_the_gate(checked_world());
    world.agent(doing("echo newer > a.txt"));
    world
        .run("flowsmith send-back g1 -m 'Make it newer.'; flowsmith wait r1")
        .exits(3)
        .says("approve g2");
    assert!(text(&world.prompts()[1]["prompt"]).starts_with("Make it newer."));
    world.sh("flowsmith approve g2; flowsmith wait r1");
    assert_eq!(world.sh("git show main:a.txt"), "newer");
}

#[test]
fn a_dry_run_starts_and_changes_nothing() {
    let world = checked_world();
    let before = world.sh("git for-each-ref");
    world.run("flowsmith run task --dry-run").exits(0).says("grep -q new a.txt").says("git.merge");
    assert_eq!(world.sh("git for-each-ref"), before);
    assert!(world.prompts().is_empty());
    assert_eq!(world.run("flowsmith status --json").json()["runs"], json!([]));
}

#[test]
fn work_inherits_the_callers_environment_which_is_never_stored() {
    let world = world();
    world.sh("flowsmith daemon start");
    world.config("checks: ['test \"${#SECRET}\" = 11']");
    world.agent(doing("echo ${#SECRET} > a.txt"));
    let run = world.run("SECRET=zq-hush-991 flowsmith run task --json").exits(3).json();
    assert_eq!(run["verification"], "verified");
    assert_eq!(world.in_worktree("r1", "cat a.txt"), "11");
    world.run("grep -r zq-hush-991 \"$FLOWSMITH_HOME\" -D skip").exits(1);
}

#[test]
fn commands_that_race_to_start_the_daemon_get_the_same_one() {
    let world = world();
    world.run("flowsmith daemon status").exits(1).says("not running");
    let pids = world.sh("for n in 1 2 3 4 5 6; do flowsmith daemon start --json & done | sort -u");
    assert_eq!(pids.lines().count(), 1, "{pids}");
    assert!(!pids.contains(&world.owner_token()));
    world.sh("flowsmith daemon stop");
    until("every process is gone", || world.processes().is_empty());
}

#[test]
fn completions_and_the_schema_need_no_daemon() {
    let world = world();
    world
        .run("flowsmith completions bash | bash -n; flowsmith completions zsh")
        .exits(0)
        .says("send-back");
    assert!(world.run("flowsmith schema").exits(0).json()["properties"]["steps"].is_object());
    assert_eq!(world.daemon(), None);
}

#[test]
fn any_task_reaches_the_agent_as_text_and_a_binary_diff_applies() {
    let world = world();
    world.write(".flowsmith/config.yml", "checks: test -f z.bin");
    world.agent(doing("printf '\\0\\1' > z.bin"));
    world
        .run("flowsmith run '/status returns 500\n\nSince Monday.'")
        .exits(3)
        .says("work verified");
    assert!(text(&world.prompts()[0]["prompt"]).starts_with("The task: /status"));
    world.sh("flowsmith diff r1 --binary | git apply --check");
    world
        .run("cd \"$FLOWSMITH_HOME\"/worktrees/w1/api; flowsmith run task")
        .exits(1)
        .says("another run's worktree");
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(world.sh("git log -1 --format=%B"), "/status returns 500\n\nSince Monday.");
}

#[test]
fn starting_and_listing_runs_take_no_more_memory_after_a_long_history() {
    let world = at_the_gate(checked_world());
    world.sh("flowsmith approve g1; flowsmith wait r1");
    let peak_kb = || -> u64 {
        world.sh("flowsmith daemon stop; flowsmith run task --detach; flowsmith status --limit 1");
        let status = format!("grep VmHWM /proc/{}/status | tr -dc 0-9", world.daemon().unwrap());
        world.sh(&status).parse().unwrap()
    };
    let before = peak_kb();
    // 50 MB each of finished runs and of their sessions.
    world.write(
        "../grow.py",
        r#"import sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=60) as db:
    db.executemany("""INSERT INTO views SELECT stream || ?, 0, body || printf('%100000s', ''), list, 0
        FROM views WHERE stream IN ('r1', 's1')""", [[f"{n:06}"] for n in range(500)])"#,
    );
    world.sh(r#"python3 ../grow.py "$FLOWSMITH_HOME/flowsmith.db""#);
    let after = peak_kb();
    assert!(after < before + 25_000, "from {before} kB to {after} kB");
}
