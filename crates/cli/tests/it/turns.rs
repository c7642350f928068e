//! Agents that ask, fail, hang and litter.

use flowsmith_testkit::world::{is_alive, until};
use serde_json::json;

use crate::*;

/// Leaves one process that ignores TERM, and one in a session of its own with an empty environment.
const LITTER: &str = r#"cd "$ROOT"
    sh -c 'trap "" TERM; echo $$ >> pids; while :; do sleep 1; done' &
    setsid env -i "$ROOT/bin/sh" -c 'echo $$ >> pids; exec "$0" 1000' "$ROOT/bin/sleep" &"#;

fn litter(world: &World, count: usize) -> Vec<u64> {
    let pids = || -> Vec<u64> {
        world.run("cat ../pids").stdout.lines().map(|pid| pid.parse().unwrap()).collect()
    };
    until("the agent has started its helpers", || pids().len() == count);
    pids()
}

#[test]
fn no_helper_outlives_a_stop_or_a_killed_daemon_and_a_bystander_lives() {
    let world = world();
    let mut bystander = world.command("sleep").arg("1000").env_clear().spawn().unwrap();
    world.agent(json!([{"do": [{"shell": LITTER}, "freeze"]}]));
    world.sh("flowsmith run task --detach");
    let pids = litter(&world, 2);
    world.sh("flowsmith abort r1");
    assert!(!pids.into_iter().any(is_alive));
    assert!(!is_alive(world.prompts()[0]["pid"].as_u64().unwrap()));

    world.sh("flowsmith run task --detach");
    let pids = litter(&world, 4);
    world.kill_daemon();
    until("the helpers are gone", || !pids.iter().copied().any(is_alive));
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn no_helper_outlives_a_turn_or_a_command_that_ends_well() {
    let world = world();
    let wait =
        |count| format!("{LITTER}\nuntil test $(cat pids | wc -l) = {count}; do sleep 0.01; done");
    world.agent(doing(&wait(2)));
    world.workflow(&format!(
        "steps: [{{id: one, agent: Go.}}, {{id: two, run: {}}}]",
        json!(wait(4))
    ));
    world.sh("flowsmith run -w flow");
    assert!(!litter(&world, 4).into_iter().any(is_alive));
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
    world.sh("echo 'stall: 300ms' >> \"$FLOWSMITH_HOME/config.yaml\"");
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
    let world = world();
    world.workflow(
        "isolation: none\nsteps: [{id: older, run: 'touch \"$ROOT/begun\"; sleep 1000'}]",
    );
    world.sh("flowsmith run -w flow --detach");
    until("the older step runs", || world.root.join("begun").exists());
    let script = format!("{LITTER}\nuntil test $(cat pids | wc -l) = 2; do sleep 0.01; done");
    world.workflow(&format!("isolation: none\nsteps: [{{id: newer, run: {}}}]", json!(script)));
    world.sh("flowsmith run -w flow");
    assert!(!litter(&world, 2).into_iter().any(is_alive));
    assert_eq!(world.status("r1")["status"], "running");
}
