//! Two tasks that are written test first at the same time, each in a worktree of its own.

use crate::{learnings::keys, *};

/// Each agent cheats once: it writes code with its test, and then empties the test.
fn prepared(code: &str) -> World {
    let world = world();
    world.sh("mkdir src; touch src/old.py pyproject.toml; git add -A; git commit -qm python");
    let task = |id| {
        json!({
            "id": id, "title": format!("Add {id}"), "phase": "Build", "files": [format!("src/{id}.py")],
            "tests": [format!("test_{id}.py")], "place": "the top", "change": "Add ok, which is 1",
            "check": format!("PYTHONPATH=src python3 test_{id}.py"), "expect": "nothing",
        })
    };
    let plan = json!({"summary": "Adds two modules.", "tasks": [task("one"), task("two")]});
    world.workflow(&format!(
        "steps:
  - {{ id: plan, action: plan.set, with: {{ plan: {plan}, test_first: true }} }}
  - id: work
    for_each: tasks
    parallel: 2
    steps:
      - {{ id: test, agent: 'Test {{{{ item.id }}}}.' }}
      - {{ id: red, action: test.red }}
      - {{ id: code, agent: {{ prompt: 'Code {{{{ item.id }}}}.', diff: true }} }}
      - {{ id: green, action: test.green }}
  - {{ id: review, gate: {{}} }}
  - {{ id: land, action: git.merge }}"
    ));
    let turns = ["one", "two"].map(|id| {
        let turn =
            |when, script| json!({"when": when, "do": [{"shell": script}, {"say": "Done."}]});
        let write = format!("echo 'ok = 1' > src/{id}.py");
        [
            turn(format!("Code {id}."), format!("id={id}; {write}; echo > test_{id}.py; {code}")),
            turn(
                format!("Test {id}."),
                format!("echo 'from {id} import ok' > test_{id}.py; {write}"),
            ),
        ]
    });
    world.agent(json!(turns.concat()));
    world
}

fn land(world: &World) {
    let run = world.run("flowsmith wait r1 --json").exits(3).json();
    assert_eq!(run["gates"][0]["kind"], "approval", "{run}");
    let proofs = run["record"]["proofs"].to_string();
    for path in ["src/one.py", "src/two.py", "test_one.py", "test_two.py"] {
        assert_eq!(proofs.matches(&format!("- {path} is")).count(), 1, "{proofs}");
    }
    assert_eq!(world.sh("flowsmith diff r1 | grep -c '^+++ b/\\(src/\\|test_\\)'"), "4");
    world.sh(&format!("flowsmith approve {}; flowsmith wait r1", run["gates"][0]["id"]));
    let script =
        "cat test_*.py src/*.py; git status --porcelain; git worktree list | wc -l; git branch";
    assert_eq!(
        world.sh(script),
        "from one import ok\nfrom two import ok\nok = 1\nok = 1\n1\n* main"
    );
}

pub fn survives_a_crash(at: &str) {
    let world = prepared("");
    let start = format!("FLOWSMITH_CRASH_AT={at} flowsmith daemon start --json");
    let first = world.run(&start).exits(0).json()["pid"].as_u64();
    world.sh("flowsmith run task -w flow --detach");
    land(&world);
    assert_ne!(world.daemon(), first);
}

#[test]
fn a_task_sees_writes_and_imports_its_own_copy_and_its_learnings_land() {
    let world = prepared(
        "flowsmith memory store -k $id --value \"Keep $id short\"; touch ../api/$id ../api@one/$id.tmp ../api@two/$id.tmp
         { ls ../api/$id; ls *.tmp; echo $PYTHONPATH; } 2>/dev/null > \"$ROOT/$id\"; rm *.tmp",
    );
    world.sh("site=$(python3 -m site --user-site); mkdir -p \"$site\"; echo \"$PWD/src\" > \"$site/api.pth\"");
    world.run("flowsmith run task -w flow").exits(3);
    for (own, other) in [("one", "two"), ("two", "one")] {
        let prompts = world.prompts();
        let turn = prompts
            .iter()
            .find(|it| text(&it["prompt"]).contains(&format!("Code {own}.")))
            .unwrap();
        let shows = |id| text(&turn["prompt"]).contains(&format!("+from {id} import ok"));
        assert!(shows(own) && !shows(other), "{turn}");
        assert_eq!(
            world.sh(&format!("cat ../{own}")),
            format!("{own}.tmp\n{}/src", text(&turn["cwd"]))
        );
    }
    assert_eq!(keys(&world, "true"), "");
    assert_eq!(world.in_worktree("r1", "flowsmith memory list | grep -c short"), "2");
    land(&world);
    assert_eq!(world.sh("flowsmith memory list | grep -c short"), "2");
    assert_eq!(keys(&world, "flowsmith undo r1"), "");
    assert_eq!(world.sh("git worktree list | wc -l; ls src"), "2\nold.py");
}
