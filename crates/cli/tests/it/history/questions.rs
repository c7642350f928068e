//! Questions at a run's gate.

use super::*;

fn ask(question: &str) -> Value {
    json!({"command": question, "gate": "g1", "question": question})
}

#[test]
fn a_question_at_a_gate_is_answered_read_only_and_leaves_the_gate_as_it_was() {
    let world = at_the_gate(checked_world());
    world.agent(
        json!([{"do": [{"shell": "echo spoilt > a.txt"}, {"cost": 0.25}, {"say": "Because."}]}]),
    );
    let (mut rpc, mut watcher) = (world.connect_as_owner(), world.connect_as_owner());
    let before = watcher.result("run/watch", json!({"run": "r1"}));
    for question in ["为什么?", "为什么?", "And then?"] {
        let view = rpc.result("gate/ask", ask(question));
        assert_eq!(
            [&view["id"], &view["turn"]["message"], &view["turn"]["tier"]],
            ["s2", question, "read-only"]
        );
        assert_eq!(until_idle(&world, "s2")["turn"]["text"], "Because.");
    }
    while watcher.receive()["params"]["questions"] != "s2" {}
    let [_, first, second] = &world.prompts()[..] else { panic!("{:?}", world.prompts()) };
    for words in [
        "change a",
        "approval",
        "a.txt (modified)",
        "`grep -q new a.txt` in api: passed",
        "为什么?",
    ] {
        assert!(text(&first["prompt"]).contains(words), "{words}: {first}");
    }
    assert!(second["session"] == first["session"] && !text(&second["prompt"]).contains("change a"));
    assert_eq!(first["cwd"], before["worktrees"][0]["path"]);

    let after = world.status("r1");
    assert_eq!(
        [&after["gates"], &after["steps"], &after["projects"]],
        [&before["gates"], &before["steps"], &before["projects"]]
    );
    assert_eq!(rpc.result("session/list", json!({})), json!([]));
    let spent = rpc.result("usage/list", json!({}));
    assert!(
        spent.as_array().unwrap().iter().any(|it| it["session"] == "s2" && it["run"] == "r1"),
        "{spent}"
    );
    world.run("flowsmith approve g1; flowsmith wait r1").exits(0).says("verified and merged");
    assert!(refusal(&mut rpc, "gate/ask", ask("Late?")).contains("already been answered"));
}

#[test]
fn an_answer_that_is_under_way_ends_with_the_run() {
    for action in ["discard", "abort"] {
        let world = at_the_gate(checked_world());
        world.agent(json!([{"do": ["hang"]}]));
        let mut rpc = world.connect_as_owner();
        for question in ["First?", "Queued?"] {
            rpc.result("gate/ask", ask(question));
        }
        until("the agent has the question", || world.prompts().len() == 2);
        world.sh(&format!("flowsmith {action} r1"));
        assert_eq!(until_idle(&world, "s2")["turn"]["status"], "interrupted");
        world.until_no_process_is_left();
        assert_eq!(world.prompts().len(), 2);
    }
}
