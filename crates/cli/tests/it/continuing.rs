//! Work outlives a full context, a spent quota and a change of agent, and spends nothing unasked.

use flowsmith_testkit::world::until;
use serde_json::{Value, json};

use crate::*;

fn full(percent: u64) -> Value {
    json!({"context": {"used": percent * 1000, "size": 100_000}})
}

fn limit(words: &str) -> Value {
    json!({"error": {"code": 429, "message": format!("Quota exceeded. {words}")}})
}

fn told(world: &World, number: usize) -> String {
    text(&world.prompts()[number]["prompt"]).into()
}

fn conversations(world: &World) -> usize {
    world
        .prompts()
        .iter()
        .map(|prompt| text(&prompt["session"]).to_owned())
        .collect::<std::collections::BTreeSet<_>>()
        .len()
}

const NOTES: &str = "context is nearly full";

#[test]
fn a_full_context_gets_exactly_one_successor_that_knows_where_the_work_stands() {
    let world = world();
    world.config("checks: ['grep -q new a.txt || { echo WANTED; false; }']");
    world.agent(json!([
        {"when": "began earlier", "do": [{"write": {"path": "a.txt", "text": "new\n"}}, full(10)]},
        {"when": NOTES, "do": [{"say": "Decided on CURSORS. Still to do: DOCS."}]},
        {"do": [{"write": {"path": "half.txt", "text": ""}}, {"say": "Half done."}, full(80)]},
    ]));
    assert_eq!(
        world.run("flowsmith run 'add PAGING' --json").exits(3).json()["verification"],
        "verified"
    );
    assert_eq!((world.prompts().len(), conversations(&world)), (3, 2));
    for fact in ["PAGING", "CURSORS", "DOCS", "half.txt (added)", "WANTED\n"] {
        assert!(told(&world, 2).contains(fact), "{fact}: {}", told(&world, 2));
    }
    world.run("flowsmith logs r1").says("80% full").says("generation 2");
}

#[test]
fn an_agent_that_fills_its_context_in_the_middle_of_a_turn_is_replaced_up_to_the_cap() {
    let world = world();
    world.agent(json!([
        {"when": NOTES, "do": [{"say": "Notes."}]},
        {"once": true, "do": [full(80), {"shell": "true"}, "hang"]},
        {"once": true, "do": [{"error": {"code": 400, "message": "prompt is too long"}}]},
        {"do": [full(90), {"shell": "true"}, {"pause": 200}, {"say": "Finished."}]},
    ]));
    let turn = world
        .run("flowsmith chat 'the GOAL' --auto-handoff --handoff-max 2 --json")
        .exits(0)
        .json();
    assert_eq!(
        (text(&turn["text"]), &turn["generation"], conversations(&world)),
        ("Finished.", &json!(3), 3)
    );
    assert!(told(&world, 3).contains("was cut short") && told(&world, 3).contains("the GOAL"));
    assert_eq!(turn["gates"][0]["title"], "scripted's context is 90% full");
}

#[test]
fn a_chat_asks_at_70_percent_and_does_nothing_unasked() {
    for (choice, prompts, expected) in
        [("skip", 2, 1), ("save", 3, 1), ("handoff", 3, 2), ("auto", 5, 3)]
    {
        let world = world();
        world.agent(json!([{"when": "ONWARD", "do": [{"say": "Fine."}, full(80)]}, {"when": NOTES, "do": [{"say": "NOTED"}]}, {"do": [{"say": "Hi."}, full(70)]}]));
        world
            .run("flowsmith chat hello")
            .exits(0)
            .says("context is 70% full")
            .says("flowsmith answer g1 handoff");
        world.kill_daemon();
        world.run("flowsmith status").says("g1");
        assert_eq!(world.prompts().len(), 1);
        world.sh(&format!(
            "flowsmith answer g1 {choice}; flowsmith wait s1; flowsmith chat -s s1 ONWARD"
        ));
        if choice == "auto" {
            world.sh("flowsmith chat -s s1 ONWARD");
        }
        assert_eq!((world.prompts().len(), conversations(&world)), (prompts, expected), "{choice}");
    }
}

#[test]
fn a_run_that_may_not_hand_off_by_itself_asks() {
    let world = checked_world();
    world.agent(json!([{"once": true, "do": [{"say": "Hm."}, full(80)]}, {"do": [{"shell": "echo new > a.txt"}]}]));
    world.run("flowsmith run task --no-auto-handoff").exits(3).says("context is 80% full");
    world.kill_daemon();
    world.run("flowsmith answer g1 skip; flowsmith wait r1").exits(3).says("work verified");
    assert_eq!((world.prompts().len(), conversations(&world)), (2, 1));
}

#[test]
fn a_spent_quota_fails_over_only_when_asked() {
    let world = checked_world();
    world.second_agent("spare", json!([{"do": [{"shell": "echo new > a.txt"}]}]));
    world.agent(json!([{"do": [{"shell": "touch half.txt"}, {"say": "Begun."}, limit("")]}]));
    world.run("flowsmith run task").exits(1).says("usage limit").says("--failover");
    assert_eq!(world.prompts().len(), 1);
    world.run("flowsmith run task --failover nobody").exits(2).says("nobody");

    let run = world
        .run("flowsmith run 'the GOAL' --failover scripted,claude,spare --json")
        .exits(3)
        .json();
    assert_eq!(
        (text(&run["verification"]), &step(&run, "code")["attempts"]),
        ("verified", &json!(1))
    );
    assert!(
        ["the GOAL", "half.txt", "Begun."].iter().all(|fact| told(&world, 2).contains(fact)),
        "{}",
        told(&world, 2)
    );
    world.run("flowsmith logs r2").says("spare takes over");
}

#[test]
fn a_parked_run_survives_a_restart_uses_no_retry_and_resumes_once() {
    let world = checked_world();
    let script = |words| json!([{"once": true, "do": [limit(words)]}, {"do": [{"shell": "echo new > a.txt"}]}]);
    world.agent(script("Please retry in 2s."));
    world.sh("flowsmith run task --park --detach");
    until("it has been refused", || world.status("r1")["status"] == "waiting");
    world.kill_daemon();
    until("it has gone on", || world.status("r1")["gates"][0]["kind"] == "approval");
    assert_eq!(
        (world.prompts().len(), &step(&world.status("r1"), "code")["attempts"]),
        (2, &json!(1))
    );

    world.agent(script("Please retry in 5h."));
    world.settings("park: true");
    world.run("rm ../script.json.once-0; flowsmith run task").exits(3).says("Parked until");
    world.kill_daemon();
    world.run("flowsmith answer g3 cancel; flowsmith wait r2").exits(1);
    assert_eq!(world.prompts().len(), 3);
}

#[test]
fn each_agent_hears_what_the_others_said_once() {
    let world = world();
    world.agent(json!([{"do": [{"say": "ALPHA"}]}]));
    world.second_agent("other", json!([{"do": [{"say": "BETA"}]}]));
    world.sh("flowsmith chat one; for turn in 'two --agent other' three 'four --agent scripted' five; do flowsmith chat -s s1 $turn; done");
    let heard = |number| {
        ["User: one", "ALPHA", "User: two", "BETA"]
            .map(|words| told(&world, number).matches(words).count())
    };
    assert_eq!(
        [heard(1), heard(2), heard(3), heard(4)],
        [[1, 1, 0, 0], [0; 4], [0, 0, 1, 2], [0; 4]]
    );
    assert_eq!(conversations(&world), 2);
}

#[test]
fn messages_sent_during_a_turn_wait_for_it_across_a_restart() {
    let world = world();
    world.agent(json!([{"once": true, "do": ["hang"]}, {"when": "third", "do": [{"say": "Three."}]}, {"do": [{"say": "Two."}]}]));
    world.sh("flowsmith chat first --detach");
    assert_eq!(world.run("flowsmith chat -s s1 second --detach --json").json()["status"], "queued");
    let mut third = world.command("flowsmith");
    let third = third
        .args(["chat", "-s", "s1", "third"])
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    until("both are queued", || world.status("s1")["queued"] == 2 && world.prompts().len() == 1);
    world.run("flowsmith status").says("s1  running  2 queued  scripted  api");
    world.kill_daemon();
    assert_eq!(third.wait_with_output().unwrap().stdout, b"Three.\n");
    assert_eq!(world.prompts().len(), 3);
    assert!(told(&world, 1).contains("second") && told(&world, 2) == "third");
}

#[test]
fn an_attachment_is_copied_to_where_the_agent_can_read_it() {
    let world = world();
    world.agent(doing("cat \"$FLOWSMITH_HOME\"/artifacts/s1/attached/*/* > seen.txt"));
    world.sh("echo text > ~/'说明 1.txt'; flowsmith chat look --attach ~/说明*");
    assert!(told(&world, 0).contains("说明 1.txt") && world.sh("cat seen.txt") == "text");
    world.run("flowsmith chat look --attach missing.png").exits(2).says("missing.png");
}

#[test]
fn an_agent_that_only_the_login_shell_finds_is_detected_and_launched() {
    let world = world();
    world.write("../rc/bin/mine", "#!/usr/bin/env interpreter\ntest \"$1\" = --version && echo mine 1.2.3 && exit\nexec flowsmith scripted-agent \"$ROOT/script.json\"\n");
    world.write(
        "../user/.bash_profile",
        "echo Welcome; case $- in *i*) PATH=\"$ROOT/rc/bin:$PATH\";; esac\n",
    );
    world.write(
        "$FLOWSMITH_HOME/config.yaml",
        &format!("agents: {{mine: {}}}", json!({"command": ["mine"], "state": [world.root]})),
    );
    // The system's own profile would put this machine's programs on the PATH.
    world.write("../shell", "#!/bin/sh\nexec bash --rcfile ~/.bash_profile -i -c \"$4\"\n");
    world.sh("chmod +x ../shell ../rc/bin/mine; ln -s /bin/sh ../rc/bin/interpreter; SHELL=\"$ROOT/shell\" flowsmith daemon start");
    world.run("flowsmith agents").says("1.2.3");
    world.run("flowsmith chat hello").exits(0).says("Done.");
}

#[test]
fn waiting_runs_launch_no_agent_however_often_the_daemon_starts() {
    let world = checked_world();
    world.sh("for n in $(seq 10); do flowsmith run task || test $? = 3; done");
    world.sh("for n in 1 2 3; do flowsmith daemon stop; flowsmith status; done");
    assert_eq!(world.prompts().len(), 10);
    world.until_no_process_is_left();
}

#[test]
fn a_failover_to_an_agent_that_is_missing_reports_the_quota_and_keeps_the_first_agent() {
    let world = world();
    world.agent(
        json!([{"once": true, "do": [limit("Please retry in 5h.")]}, {"do": [{"say": "Back."}]}]),
    );
    world
        .run("flowsmith chat one --failover trae")
        .exits(1)
        .says("It resets at")
        .says("not installed");
    let turn = world.run("flowsmith chat -s s1 two --json").exits(0).json();
    assert_eq!([&turn["agent"], &turn["text"]], ["scripted", "Back."]);
}

#[test]
fn queued_messages_are_not_sent_after_a_stop() {
    for (first, stop) in
        [(json!("hang"), "abort s1"), (limit("Please retry in 5h."), "answer g1 cancel")]
    {
        let world = world();
        world.agent(json!([{"do": [first]}]));
        world.sh("flowsmith chat one --park --detach; flowsmith chat -s s1 two --detach");
        until("it is under way", || {
            world.prompts().len() == 1
                && (stop == "abort s1" || world.status("s1")["status"] == "waiting")
        });
        world.run(&format!("flowsmith {stop}; flowsmith wait s1")).exits(1);
        let turn = world.status("s1");
        assert_eq!(
            json!([turn["turn"], turn["status"], world.prompts().len()]),
            json!([2, "interrupted", 1])
        );
    }
}

#[test]
fn a_turn_that_the_daemon_stopped_under_says_so() {
    let world = world();
    world.agent(json!([{"do": ["hang"]}]));
    world.sh("flowsmith chat one --detach");
    world.kill_daemon();
    world.run("flowsmith wait s1").exits(1).says("The daemon stopped during this turn");
}
