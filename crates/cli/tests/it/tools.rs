//! Our tools for agents: over MCP, and as text.

use flowsmith_testkit::world::until;
use serde_json::{Value, json};

use crate::*;

/// The agent calls a tool through `flowsmith mcp`, and adds the result to `$ROOT/results`.
pub(crate) fn call(name: &str, arguments: Value) -> Value {
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let lines = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}}),
    ];
    let lines = lines.map(|line| line.to_string()).join("\n");
    let done = "\"$ROOT/done-$FLOWSMITH_TOKEN\"";
    json!({"shell": format!(
        "{{ cat <<'END'\n{lines}\nEND\nuntil test -f {done}; do sleep 0.01; done; }} | flowsmith mcp |
         {{ read -r _; head -n 1 >> \"$ROOT/results\"; touch {done}; }}; rm {done}"
    )})
}

/// An error's text begins with `!`.
pub(crate) fn results(world: &World) -> Vec<String> {
    let result = |line: &str| {
        let result = serde_json::from_str::<Value>(line).unwrap()["result"].take();
        format!(
            "{}{}",
            if result["isError"] == true { "!" } else { "" },
            text(&result["content"][0]["text"])
        )
    };
    world.sh("cat ../results").lines().map(result).collect()
}

pub(crate) fn as_text(name: &str, arguments: Value) -> Value {
    json!({"say": format!("\n```flowsmith:{name}\n{arguments}\n```\n")})
}

#[test]
fn the_list_is_short_and_the_tools_need_a_turn() {
    let world = world();
    let mut rpc = world.connect_as_owner();
    let list = rpc.result("tool/list", json!({}));
    assert!(list.as_array().unwrap().len() == 19 && list.to_string().len() < 7_500, "{list}");
    for refused in ["$ref", "anyOf", "oneOf", "\"format\"", "\"type\":[", "null"] {
        assert!(!list.to_string().contains(refused), "{refused} in {list}");
    }
    assert!(
        text(&rpc.call("tool/call", json!({"name": "heartbeat"}))["error"]["message"])
            .contains("only inside a turn")
    );
}

#[test]
fn an_agent_reads_asks_saves_and_commits_in_a_run() {
    let world = checked_world();
    world.agent(json!([
        {"when": "Second.", "do": [call("read_context", json!({})), call("read_context", json!({"key": "artifact:设计 v1.md"})), call("read_context", json!({"key": "notes"}))]},
        {"do": [
            call("ask", json!({"question": "Which size?", "options": ["10", "50"]})),
            {"write": {"path": "a.txt", "text": "new\n"}},
            call("commit", json!({"message": "Use the new word"})),
            call("write_artifact", json!({"name": "设计 v1.md", "content": "The design."})),
            call("write_artifact", json!({"name": "../../owner.token", "content": ""})),
            call("handoff", json!({"summary": "Half.", "decisions": ["Use cursors."]})),
            call("heartbeat", json!({"note": "Still here."})),
            call("ask", json!({"questoin": "?"})),
            call("propose_plan", json!({"task": "t", "approach": "a"})),
            {"say": "First is done."},
        ]},
    ]));
    world.workflow("steps: [{id: one, agent: First.}, {id: two, agent: Second.}]");
    let run = world.run("flowsmith run -w flow --json").exits(3).json();
    assert_eq!(
        [
            &run["gates"][0]["title"],
            &run["gates"][0]["step"],
            &run["gates"][0]["choices"][1]["label"]
        ],
        ["Which size?", "one", "50"]
    );
    world
        .run("flowsmith answer g1 50; flowsmith wait r1; flowsmith logs r1")
        .exits(0)
        .says("! Still here.");
    let expected = [
        "The user answered: 50",
        "All your changes are committed",
        "Saved as ",
        "!an artifact's name",
        "Recorded.",
        "Noted.",
        "!bad arguments: questoin: unknown field `questoin`",
        "!you have no tool",
        "task\nconversation\nnotes\nchanges\nchecks\nstep:one\nartifact:设计 v1.md",
        "The design.",
        "[",
    ];
    let results = results(&world);
    assert!(
        results.len() == expected.len()
            && results.iter().zip(expected).all(|(result, start)| result.starts_with(start)),
        "{results:#?}"
    );
    assert!(results[10].contains("Use cursors."));
    assert_eq!(
        world.sh("git log -1 --format=%s flowsmith/r1-flow; git show main:a.txt"),
        "Use the new word\nold"
    );
}

#[test]
fn a_commit_in_the_checkout_waits_for_the_user_and_takes_only_its_files() {
    let world = world();
    world.sh("echo mine > staged.txt; git add staged.txt");
    let commit = call(
        "commit",
        json!({"message": "Change a", "paths": ["a.txt", "b*.txt"], "branch": "paging"}),
    );
    world.agent(json!([{"do": [{"shell": "rm a.txt; touch 'b*.txt' bb.txt"}, commit]}]));
    world.run("flowsmith chat go").exits(3).says("on the new branch paging").says("b*.txt");
    world.sh("flowsmith approve g1; flowsmith wait s1; flowsmith chat -s s1 go --tier read-only");
    assert_eq!(
        world.sh("git show --name-only --format='%D: %an, %s'; git status --porcelain"),
        "HEAD -> paging: Ada, Change a\n\na.txt\nb*.txt\nA  staged.txt\n?? bb.txt"
    );
    assert_eq!(results(&world)[1], "!this turn is read-only.");
}

#[test]
fn the_text_form_brings_results_as_the_next_message() {
    let world = world();
    world.agent(json!([
        {"when": "The user answered: blue", "do": [{"say": "Blue it is."}, as_text("write_artifact", json!({"name": "a.md", "content": "Blue."}))]},
        {"do": [{"say": "One question."}, as_text("ask", json!({"question": "Colour?"})), {"say": "```flowsmith:commit\n{oops\n```"}]},
    ]));
    world.run("flowsmith chat go").exits(3).says("Colour?");
    let turn = world.run("flowsmith answer g1 blue >&2; flowsmith wait s1 --json").exits(0).json();
    assert_eq!((&turn["turn"], text(&turn["text"])), (&json!(1), "Blue it is."));
    let prompts = world.prompts();
    assert!(
        prompts.len() == 2
            && text(&prompts[1]["prompt"]).contains("`commit` failed: the arguments are not JSON"),
        "{prompts:?}"
    );
    assert_eq!(world.sh("cat \"$FLOWSMITH_HOME/artifacts/s1/a.md\""), "Blue.");
}

#[test]
fn an_orchestrator_only_reads_and_its_lanes_can_be_seen_and_stopped() {
    let world = world();
    let tasks = json!([{"task": "Edit it.", "tier": "workspace-write"}, {"task": "Dawdle."}]);
    world.agent(json!([
        {"when": "Edit it.", "do": [{"shell": "echo new > a.txt"}, {"cost": 0.5}, call("delegate", json!({"tasks": [{"task": "More."}]})), {"say": "Edited."}]},
        {"when": "Dawdle.", "do": [{"shell": "touch lane.txt"}, "hang"]},
        {"when": "## s2", "do": [{"say": "Summed up."}]},
        {"do": [{"shell": "touch own.txt"}, call("delegate", json!({"tasks": [{"task": "Escape.", "tier": "full-access"}]})), as_text("delegate", json!({"tasks": tasks}))]},
    ]));
    world.sh("flowsmith chat go --orchestrate --detach");
    until("one lane is done", || {
        world.status("s1")["lanes"][0]["status"] == "done" && world.prompts().len() == 3
    });
    world.run("flowsmith status s1").says("↳ s3  scripted  read-only").says("Dawdle.");
    let turn = world.run("flowsmith abort s3 >&2; flowsmith wait s1 --json").exits(0).json();
    assert_eq!((text(&turn["text"]), &turn["usage"]["usd"]), ("Summed up.", &json!(0.5)));
    let told = world.prompts().pop().unwrap();
    assert!(
        text(&told["prompt"]).contains("finished\n\nEdited.\n\n## s3 (scripted) was stopped"),
        "{told}"
    );
    assert_eq!(world.sh("git status --porcelain"), " M a.txt");
    let results = results(&world);
    assert!(
        results[0].starts_with("!a delegate cannot have full-access")
            && results[1].starts_with("!you have no tool `delegate`")
    );
    let usage = world.run("flowsmith usage --by session --json").json();
    assert_eq!(
        (usage.as_array().unwrap().len(), &usage[0]["group"], &usage[0]["usd"]),
        (1, &json!("s2"), &json!(0.5))
    );
}

#[test]
fn stopping_a_run_stops_its_delegates_whose_gates_are_the_steps() {
    let world = world();
    world.agent(json!([
        {"when": "Look.", "do": [call("ask", json!({"question": "May I?"}))]},
        {"do": [call("delegate", json!({"tasks": [{"task": "Look."}]}))]},
    ]));
    let run = world.run("flowsmith run task --json").exits(3).json();
    assert_eq!(
        [&run["gates"][0]["step"], &run["gates"][0]["session"], &run["delegates"][0]["session"]],
        ["code", "s2", "s2"]
    );
    world.sh("flowsmith abort r1");
    assert_eq!(world.processes().len(), 2, "{:?}", world.processes());
    assert_eq!(world.status("s2")["status"], "interrupted");
}

#[test]
fn a_proposed_run_starts_only_on_the_users_word() {
    let world = checked_world();
    let propose = call(
        "propose_plan",
        json!({"task": "Change a", "approach": "Carefully.", "workflow": "default"}),
    );
    world.agent(json!([{"when": "Change a", "do": [{"shell": "echo new > a.txt"}]}, {"do": [propose, propose]}]));
    world
        .run("echo mine > a.txt; flowsmith chat plan --tier read-only")
        .exits(3)
        .says("Carefully.")
        .says("git.merge");
    world.run("flowsmith send-back g1 -m 'Not like that.'; flowsmith wait s1").exits(3);
    assert_eq!(world.run("flowsmith status --json").json()["runs"], json!([]));
    world
        .run("flowsmith approve g2; flowsmith wait s1")
        .exits(3)
        .says("uncommitted changes to a.txt");
    world.sh("flowsmith answer g3 omit; flowsmith wait s1");
    world.run("flowsmith wait r1").exits(3).says("work verified");
    assert!(
        results(&world)[0].contains("said: Not like that.")
            && results(&world)[1].contains("the run r1")
    );
}

#[test]
fn a_commit_that_a_hook_refuses_leaves_the_branches_as_they_were() {
    let world = world();
    world.sh("mkdir -p .git/hooks; printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit");
    let commit = call("commit", json!({"message": "Change", "branch": "new"}));
    world.agent(json!([{"do": [{"shell": "echo new > a.txt"}, commit]}]));
    world.run("flowsmith chat commit").exits(3);
    world.sh("flowsmith approve g1; flowsmith wait s1");
    assert_eq!(world.sh("git branch; git status --porcelain"), "* main\n M a.txt");
}
