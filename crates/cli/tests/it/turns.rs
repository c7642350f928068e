//! Agents that ask, fail, hang and litter.

use flowsmith_testkit::world::until;
use serde_json::json;

use crate::*;

/// Leaves one process that ignores TERM, and one in a session of its own with an empty environment.
const LITTER: &str = r#"cd "$ROOT"
    sh -c 'trap "" TERM; echo $$ >> pids; while :; do sleep 1; done' &
    setsid env -i "$ROOT/bin/sh" -c 'echo $$ >> pids; exec "$0" 1000' "$ROOT/bin/sleep" &"#;

fn until_littered(count: usize) -> String {
    format!("{LITTER}\nuntil test $(cat pids | wc -l) = {count}; do sleep 0.01; done")
}

fn helpers(world: &World) -> usize {
    world
        .processes()
        .iter()
        .filter(|line| line.starts_with("sh -c trap") || line.ends_with("/bin/sleep 1000 "))
        .count()
}

/// Bubblewrap ends them all by itself, and would hide a fault in our own clean-up.
fn worlds() -> impl Iterator<Item = World> {
    ["off", "bubblewrap"].into_iter().map(|means| {
        let world = world();
        world.settings(&format!("sandbox: {{use: {means}}}"));
        world
    })
}

#[test]
fn no_helper_outlives_a_stop_or_a_killed_daemon_and_a_bystander_lives() {
    for world in worlds() {
        let mut bystander = world.command("sleep").arg("999").spawn().unwrap();
        world.agent(json!([{"do": [{"shell": LITTER}, "freeze"]}]));
        let start = || {
            world.sh("flowsmith run task --detach");
            until("the agent has started its helpers", || helpers(&world) >= 2);
        };
        start();
        world.sh("flowsmith abort r1");
        assert_eq!(world.processes().len(), 3, "{:?}", world.processes());

        start();
        world.kill_daemon();
        until("only the bystander is left", || world.processes().len() == 1);
        assert!(bystander.try_wait().unwrap().is_none());
        bystander.kill().unwrap();
        bystander.wait().unwrap();
    }
}

#[test]
fn no_helper_outlives_a_turn_or_a_command_that_ends_well() {
    for world in worlds() {
        world.agent(doing(&until_littered(2)));
        world.workflow(&format!(
            "steps: [{{id: one, agent: Go.}}, {{id: two, run: {}}}]",
            json!(until_littered(4))
        ));
        assert_eq!(world.sh("flowsmith run -w flow >&2; wc -l < ../pids"), "4");
        assert_eq!(helpers(&world), 0);
    }
}

#[test]
fn a_turn_that_failed_or_did_nothing_is_no_success() {
    let cases = [
        (json!([]), "no reply and no"),
        (json!([{"exit": 0}]), "ended before its turn did: exit code 0"),
        (json!([{"say": "Looks fine as it is."}]), "no file was changed"),
        (
            json!([{"error": {"code": -32000, "message": "Authentication required"}}]),
            "not signed in",
        ),
        (json!([{"error": {"code": 429, "message": "Rate limit exceeded"}}]), "limit"),
        (json!([{"error": {"code": 503, "message": "The model is overloaded"}}]), "overloaded"),
    ];
    let world = world();
    world.config("checks: ['true']");
    for (actions, words) in cases {
        world.agent(json!([{"do": actions}]));
        let run = world.run("flowsmith run task --json").exits(1).json();
        assert!(
            run["status"] == "failed" && text(&run["error"]).contains(words),
            "{}",
            run["error"]
        );
    }
}

#[test]
fn a_silent_agent_is_stalled_at_the_limit() {
    let world = world();
    world.settings("stall: 300ms");
    world.agent(json!([{"do": [{"say": "Thinking."}, "hang"]}]));
    let turn = world.run("flowsmith chat hello --json").exits(1).json();
    assert_eq!([&turn["status"], &turn["fault"]["kind"]], ["failed", "stalled"]);
    world.until_no_process_is_left();
}

#[test]
fn a_permission_is_a_gate_whose_first_answer_wins() {
    let world = checked_world();
    let write = json!({"write": {"path": "a.txt", "text": "new\n"}});
    world.agent(json!([{"do": [{"ask": {"title": "make install", "then": [write], "else": [{"say": "Denied."}]}}]}]));
    let run = world.run("flowsmith run task --rounds 1 --json").exits(3).json();
    assert_eq!([&run["gates"][0]["kind"], &run["gates"][0]["step"]], ["permission", "code"]);
    assert_eq!(step(&run, "code")["status"], "waiting");
    world.run("flowsmith status").says("make install");
    world.run("flowsmith answer g1 perhaps").exits(1).says("allow, always, deny");
    world.sh("flowsmith approve g1");
    world.run("flowsmith answer g1 deny").exits(1).says("already been answered");
    assert_eq!(world.run("flowsmith wait r1 --json").exits(3).json()["verification"], "verified");
}

#[test]
fn noise_in_the_stream_is_kept_as_log_and_cannot_reach_the_terminal() {
    let world = world();
    let long = "x".repeat(10 << 20);
    world.agent(json!([{"do": [
        {"raw": "\u{1b}[32mWelcome!\u{1b}[0m"}, {"say": "one \u{1b}]0;title\u{7}"}, {"raw": long},
        {"raw": r#"{"jsonrpc":"2.0","method":"novel/event"}"#}, {"say": "世界"},
    ]}]));
    let said = world
        .run("flowsmith chat hello; flowsmith logs s1")
        .exits(0)
        .says("one ")
        .says("世界")
        .says("? Welcome!");
    assert!(!said.stdout.contains('\u{1b}'));
}

#[test]
fn a_long_log_is_whole_and_a_client_that_never_reads_holds_nothing_up() {
    let world = world();
    world.agent(json!([{"do": [{"ask": {"title": "go", "then": [{"flood": {"bytes": 4 << 20, "chunk": 256}}]}}]}]));
    world.run("flowsmith chat hello").exits(3);
    let mut deaf = world.connect_as_owner();
    deaf.send("session/watch", json!({"session": "s1"}));
    for _ in 0..100 {
        deaf.send("log/read", json!({"log": "s1/1", "cursor": 1 << 20, "wait": true}));
    }
    world.sh("flowsmith approve g1; flowsmith wait s1 > /dev/null; flowsmith daemon stop");
    assert_eq!(world.sh("flowsmith logs s1 | grep -c '^x*$'"), ((4 << 20) / 256).to_string());
    assert_eq!(world.sh("flowsmith logs s1 --tail 3 | wc -l"), "4");
}

#[test]
fn a_hidden_helper_cannot_hold_a_step_open_while_other_work_goes_on() {
    for world in worlds() {
        world.workflow(
            "isolation: none\nsteps: [{id: older, run: 'touch \"$ROOT/begun\"; sleep 999'}]",
        );
        world.sh("flowsmith run -w flow --detach");
        until("the older step runs", || world.root.join("begun").exists());
        world.workflow(&format!(
            "isolation: none\nsteps: [{{id: newer, run: {}}}]",
            json!(until_littered(2))
        ));
        world.sh("flowsmith run -w flow");
        assert_eq!((helpers(&world), &world.status("r1")["status"]), (0, &json!("running")));
    }
}
