//! The daemon dies at each effect: before it begins, before its result is committed, and after.

use flowsmith_testkit::world::until;
use serde_json::{Value, json};

use crate::*;

/// Takes every kind of effect but those of `undo` and of a pull request.
const WORKFLOW: &str = r#"
steps:
  - { id: plan, agent: { prompt: Plan., tier: read-only, document: plan.md } }
  - { id: make, run: 'echo made >> made.txt' }
  - { id: code, agent: Code. }
  - { id: rest, wait: 1ms }
  - { id: test, check: 'grep -q new a.txt && echo check >> "$ROOT/checks"' }
  - { id: review, gate: {} }
  - { id: land, action: git.merge }
  - { id: after, run: 'echo after >> "$ROOT/after"' }
"#;

fn prepared() -> World {
    let world = world();
    world.config("setup: echo set-up >> \"$ROOT/set-ups\"");
    world.workflow(WORKFLOW);
    world.agent(json!([
        {"when": "Plan.", "do": [{"say": "The plan."}]},
        {"do": [{"shell": "grep -q new a.txt || echo new >> a.txt"}, {"say": "Done."}]},
    ]));
    world.sh("flowsmith trust; flowsmith daemon stop; echo mine > notes.md");
    world
}

/// Answers gates as a careful person would, until the run ends.
fn finish(world: &World) -> Value {
    loop {
        let run = world.run("flowsmith wait r1 --json").json();
        let gate = &run["gates"][0];
        let has_run = |step| match step {
            "make" => !world.in_worktree("r1", "ls made.txt || true").is_empty(),
            "after" => world.root.join("after").exists(),
            _ => false,
        };
        match gate["kind"].as_str() {
            None => return run,
            Some("approval") => world.sh(&format!("flowsmith approve {}", gate["id"])),
            Some("interrupted") if has_run(text(&gate["step"])) => {
                world.sh(&format!("flowsmith answer {} skip", gate["id"]))
            }
            Some("interrupted") => world.sh(&format!("flowsmith answer {} retry", gate["id"])),
            Some(_) => panic!("{gate}"),
        };
    }
}

fn assert_landed_once(world: &World, run: &Value) {
    assert_eq!(
        [&run["status"], &run["verification"], &run["work"]],
        ["done", "verified", "merged"],
        "{run}"
    );
    assert_eq!(
        world.sh("cat a.txt made.txt plan.md notes.md ../after"),
        "old\nnew\nmade\nThe plan.\nmine\nafter"
    );
    assert_eq!(world.sh("git rev-list --count main; git status --porcelain; git worktree list | wc -l; git branch"), "3\n?? notes.md\n1\n* main");
    assert_eq!(
        world.sh("git rev-parse main^{tree}"),
        text(&run["projects"][0]["evidence"][0]["tree"])
    );
}

/// Returns how often the set-up and the check ran.
fn run_and_undo(crash_at: &str) -> [usize; 2] {
    let world = prepared();
    let first = world
        .run(&format!("FLOWSMITH_CRASH_AT={crash_at} flowsmith daemon start --json"))
        .exits(0)
        .json()["pid"]
        .as_u64();
    world.sh("flowsmith run -w flow --detach");
    let run = finish(&world);
    assert_landed_once(&world, &run);
    assert_eq!(world.prompts().len(), 2, "{crash_at}");
    for step in run["steps"].as_array().unwrap() {
        // The command was asked for and had not begun, which only a person can tell. Its file shows one run.
        let was_retried = matches!(
            (crash_at, text(&step["id"])),
            ("command.requested" | "document.recorded", "make")
        );
        assert_eq!(step["attempts"], 1 + u8::from(was_retried), "{crash_at}: {step}");
    }

    world.sh("flowsmith undo r1");
    assert_eq!(
        world.sh("git rev-list --count main; git status --porcelain; cat a.txt"),
        "2\n?? notes.md\nold"
    );
    assert_eq!(world.in_worktree("r1", "cat a.txt made.txt plan.md"), "old\nnew\nmade\nThe plan.");
    assert_eq!(world.daemon() == first, crash_at == "never", "{crash_at}");
    world.until_no_process_is_left();
    ["set-ups", "checks"].map(|name| world.sh(&format!("cat ../{name}")).lines().count())
}

fn survives(kind: &str) {
    let moments = ["requested", "performed", "recorded"];
    if kind == "propose" {
        return moments.into_iter().for_each(pull_requests::survives_a_crash);
    }
    if matches!(kind, "fence" | "join") {
        return moments.iter().for_each(|at| forks::survives_a_crash(&format!("{kind}.{at}")));
    }
    if kind == "act" {
        return moments.into_iter().for_each(reflection::steps::survives_a_crash);
    }
    let [set_ups, checks] = run_and_undo("never");
    for moment in moments {
        // Only work whose result was never committed may be done again.
        let again = |repeated| usize::from(kind == repeated && moment == "performed");
        let crash_at = format!("{kind}.{moment}");
        assert_eq!(
            run_and_undo(&crash_at),
            [set_ups + again("setup"), checks + again("check")],
            "{crash_at}"
        );
    }
}

macro_rules! crash_at {
    ($($kind:ident)+) => {
        const KINDS: &[&str] = &[$(stringify!($kind)),+];

        mod a_run_survives_a_crash_at {
            $(#[test]
            fn $kind() {
                super::survives(stringify!($kind));
            })+
        }
    };
}

crash_at!(prepare setup command turn check document act observe fence join sleep merge advance propose catch_up unland remove restore);

#[test]
fn every_kind_of_effect_has_a_crash_case() {
    // Serde lists the kinds that there are when it meets another.
    let error = serde_json::from_value::<flowsmith_engine::run::Effect>(json!({"type": "?"}))
        .unwrap_err()
        .to_string();
    assert_eq!(error.split('`').skip(3).step_by(2).collect::<Vec<_>>(), KINDS);
}

#[test]
fn a_run_survives_kills_at_arbitrary_moments() {
    for stride in [7, 23, 41] {
        let world = prepared();
        world.sh("flowsmith run -w flow --detach");
        for kill in 0..12 {
            std::thread::sleep(std::time::Duration::from_millis(stride * kill % 170));
            world.kill_daemon();
            let run = world.status("r1");
            if run["gates"][0]["kind"] == "approval" {
                world.sh(&format!("flowsmith approve {}", run["gates"][0]["id"]));
            }
        }
        assert_landed_once(&world, &finish(&world));
        world.until_no_process_is_left();
    }
}

#[test]
fn an_agent_cut_short_resumes_on_its_untouched_edits() {
    let world = checked_world();
    let hashes = "sha256sum a.txt sub/added.txt >> \"$ROOT/hashes\"";
    world.agent(json!([
        {"once": true, "do": [{"shell": format!("echo new > a.txt; mkdir sub; seq 200 > sub/added.txt; {hashes}")}, "hang"]},
        {"do": [{"shell": hashes}, {"say": "Finished."}]},
    ]));
    world.sh("flowsmith run task --detach");
    until("the agent has edited", || world.run("cat ../hashes").stdout.lines().count() == 2);
    world.kill_daemon();
    assert_eq!(world.run("flowsmith wait r1 --json").exits(3).json()["verification"], "verified");
    assert_eq!(world.sh("cat ../hashes | wc -l; sort -u ../hashes | wc -l"), "4\n2");
    let resumed = &world.prompts()[1];
    assert!(
        resumed["resumed"] == true && text(&resumed["prompt"]).contains("cut short by a restart"),
        "{resumed}"
    );
}

#[test]
fn an_open_gate_stays_open_and_a_stopped_daemon_stays_stopped() {
    let world = at_the_gate(checked_world());
    let gates = world.status("r1")["gates"].clone();
    world.kill_daemon();
    assert_eq!(world.status("r1")["gates"], gates);
    world.sh("flowsmith daemon stop");
    until("every process is gone", || world.processes().is_empty());
    assert_eq!(world.status("r1")["gates"], gates);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(world.prompts().len(), 1);
}

#[test]
fn an_interrupted_command_is_run_again_unasked_only_if_it_is_idempotent() {
    let world = world();
    let lane = |id, safe| {
        format!(
            "{{id: {id}, idempotent: {safe}, run: 'echo x >> \"$ROOT/{id}\"; test -f \"$ROOT/go\" || sleep 1000'}}"
        )
    };
    world.workflow(&format!(
        "steps: [{{id: both, parallel: true, steps: [{}, {}]}}]",
        lane("safe", true),
        lane("risky", false)
    ));
    world.sh("flowsmith run -w flow --detach");
    until("both are running", || {
        world.run("cat ../safe ../risky").code == Some(0)
            && world.processes().iter().filter(|line| line.starts_with("sleep")).count() == 2
    });
    world.kill_daemon();
    let run = world.run("touch ../go; flowsmith wait r1 --json").exits(3).json();
    assert_eq!([&run["gates"][0]["kind"], &run["gates"][0]["step"]], ["interrupted", "risky"]);
    world.sh("flowsmith answer g1 skip; flowsmith wait r1");
    assert_eq!(world.sh("cat ../safe | wc -l; cat ../risky | wc -l"), "2\n1");
}
