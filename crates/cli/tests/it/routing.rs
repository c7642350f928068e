use serde_json::{Value, json};

use crate::*;

/// `scripted` is the first agent and `second` the next. Both write what the check wants, and it passes before they do.
fn two_agents(routing: &str) -> World {
    let world = world();
    world.config("checks: ['! grep -q bad a.txt']");
    world.agent(json!([{"do": [{"shell": "echo a >> a.txt"}, {"cost": 0.25}, {"say": "Done."}]}]));
    world.second_agent("second", doing("echo b >> a.txt"));
    world.settings(&format!("routing: {routing}"));
    world
}

fn json_of(world: &World, command: &str) -> Value {
    world.run(&format!("flowsmith {command} --json")).exits(0).json()
}

fn next_agent(world: &World, task: &str) -> Value {
    json_of(world, &format!("run '{task}' --agent auto --dry-run"))["agents"][0].clone()
}

/// Newest first.
fn outcomes(world: &World) -> Vec<String> {
    let stats = json_of(world, "routing stats");
    let line = |it: &Value| format!("{} {}", text(&it["agent"]), text(&it["outcome"]));
    stats["recent"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_task_is_routed_with_no_repository_agent_or_model() {
    let world = world();
    world.sh("rm -r .git \"$FLOWSMITH_HOME/config.yaml\"");
    let route = json_of(&world, "route 'write unit tests for the parser'");
    assert_eq!((&route["role"], &route["agent"]), (&json!("tester"), &Value::Null));
    assert!(route["confidence"].as_f64().unwrap() > 0.8, "{route}");
    assert!(text(&route["reason"]).contains("words alone"), "{route}");
    assert_eq!(json_of(&world, "route -t 给订单表的慢查询加索引")["role"], "database-dev");
    assert_eq!(world.sh("ls \"$FLOWSMITH_HOME\" | grep -c routing || true"), "0");
    world.run("flowsmith route ' '").exits(2).says("the task is empty");
    world.run("flowsmith routing learn x --failed").exits(2).says("--agent AGENT");
    world.run("flowsmith chat hi --agent auto").exits(1).says("no coding agent is installed");
}

#[test]
fn with_the_model_the_first_answer_is_the_lasting_one_and_lessons_reach_other_words() {
    let world = world().with_model();
    let first = json_of(&world, "route 'could a stranger impersonate our customers'");
    assert_eq!((&first["role"], &first["embedded"]), (&json!("security-auditor"), &json!(true)));
    assert_eq!(json_of(&world, "route 'could a stranger impersonate our customers'"), first);
    assert!(json_of(&world, "route 'asdf qwer zxcv'")["confidence"].as_f64().unwrap() < 0.2);

    let unseen = "route 'compute the sales levy on receipts'";
    assert_ne!(json_of(&world, unseen)["role"], "reviewer");
    for task in ["calculate tax on invoices", "change the VAT calculation", "round the tax amount"]
    {
        world.sh(&format!("flowsmith routing learn '{task}' --role reviewer"));
    }
    assert_eq!(json_of(&world, unseen)["role"], "reviewer");
}

#[test]
fn gate_answers_change_the_next_choice_and_survive_a_restart() {
    let world = two_agents("{}");
    let task = "fix the parser, token ghp_aB3xY9aB3xY9aB3xY9aB3xY9aB3xY9aB3xY9";
    let run = format!("flowsmith run '{task}' --agent auto");
    world.run(&run).exits(3).says("Routed to scripted, as coder work");
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(outcomes(&world), ["scripted approved"]);
    assert_eq!(next_agent(&world, task), "scripted");

    world.sh("flowsmith undo r1");
    world.kill_daemon();
    assert_eq!(outcomes(&world), ["scripted undone"]);
    world.run(&run).exits(3).says("chance, and second is untried");
    assert_eq!(world.in_worktree("r2", "tail -1 a.txt"), "b");
    assert_eq!(next_agent(&world, "style the footer with CSS"), "scripted");

    world.run("flowsmith send-back g2 -m again; flowsmith wait r2").exits(3);
    world.sh("flowsmith approve g3; flowsmith wait r2");
    let stats = json_of(&world, "routing stats --all");
    let row = |it: &Value| json!([it["agent"], it["success_rate"], it["sent_back"], it["usd"]]);
    let rows = Vec::from_iter(stats["agents"].as_array().unwrap().iter().map(row));
    assert_eq!(rows, [json!(["scripted", 0.0, 0, 0.25]), json!(["second", 1.0, 1, null])]);
    world.run("flowsmith routing").exits(0).says("$0.25").says("unknown");
    world.run("grep -r aB3xY9 \"$FLOWSMITH_HOME/routing\"").exits(1);
}

#[test]
fn unchecked_work_and_a_broken_agent_teach_nothing() {
    let world = two_agents("{}");
    world.workflow("steps: [{id: code, agent: '{{ task }}'}]");
    world.sh("flowsmith run 'fix the parser' -w flow");
    world.agent(json!([{"do": [{"exit": 9}]}]));
    world.run("flowsmith run 'fix the parser' -w flow").exits(1);
    world.sh("flowsmith discard r2");
    assert_eq!(outcomes(&world), ["scripted interrupted", "scripted unverified"]);
    assert_eq!(json_of(&world, "routing patterns"), json!([]));
}

#[test]
fn auto_leaves_an_agent_that_crashes_in_every_run() {
    let world = two_agents("{}");
    world.agent(json!([{"do": [{"exit": 1}]}]));
    let run = "flowsmith run 'fix the parser' --agent auto";
    for _ in 0..3 {
        world.run(run).exits(1).says("Routed to scripted");
    }
    world.run(run).exits(3).says("Routed to second").says("3 times in a row");
}

#[test]
fn with_the_model_a_mention_or_a_lessons_verb_does_not_move_a_coders_task() {
    let world = world().with_model();
    let role = |task: &str| json_of(&world, &format!("route \"{task}\""))["role"].clone();
    for task in ["fix the login bug, don't write tests", "address the review comments on my PR"] {
        assert_eq!(role(task), "coder", "{task}");
    }
    world.sh("flowsmith routing learn 'update the zorblax ledger' --role database-dev");
    for task in
        ["update the docs", "update the changelog", "update the dependencies", "update the parser"]
    {
        assert_eq!(role(task), "coder", "{task}");
    }
    assert_eq!(role("shrink the zorblax ledger"), "database-dev");
}

#[test]
fn mistakes_are_named_and_make_nothing() {
    let world = two_agents("{}");
    world.run("flowsmith routing learn x --agent nosuch").exits(2).says("claude").says("second");
    world.run("flowsmith routing transfer --to ../new/").exits(2).says("there is no folder");
    world.run("test -e ../new").exits(1);
    world.write("$FLOWSMITH_HOME/config.yaml", "routing: {failures: 0}\n");
    world.run("flowsmith route x").exits(2).says("`failures` must be 1 or more");
}

#[test]
fn each_entrant_of_a_race_has_its_own_outcome() {
    let world = two_agents("{}");
    world.agent(doing("echo bad > a.txt"));
    world.run("flowsmith run 'fix the parser' -w race --agents scripted,second").exits(3);
    world.run("flowsmith answer g1 second; flowsmith wait r1").exits(3);
    world.sh("flowsmith approve g2; flowsmith wait r1");
    assert_eq!(outcomes(&world), ["second approved", "scripted failed"]);
}

#[test]
fn the_breaker_moves_up_a_size_then_to_another_agent_and_recovers() {
    let settings = "{bank: false, failures: 1, sizes: {scripted: {medium: mid, large: big}}}";
    let world = two_agents(settings);
    world.workflow(
        "steps: [{id: code, agent: '{{ task }}'}, {id: test, check: '! grep -q bad a.txt'}]",
    );
    let choice = || {
        let route = json_of(&world, "route 'fix the parser'");
        json!([route["agent"], route["model"]])
    };
    let run = "flowsmith run 'fix the parser' -w flow --agent auto";
    world.agent(doing("echo bad > a.txt"));
    world.run(run).exits(1).says("scripted with mid");
    world.run(run).exits(1).says("scripted with big");
    assert_eq!(choice(), json!(["second", null]));
    world.run("flowsmith routing stats").exits(0).says("scripted (large): open for");

    world.sh("sed -i 's/failures: 1/failures: 1, rest: 1ms/' \"$FLOWSMITH_HOME/config.yaml\"");
    world.agent(doing("echo good > a.txt"));
    world.run(run).exits(0).says("scripted with mid");
    world.sh("sed -i 's/, rest: 1ms//' \"$FLOWSMITH_HOME/config.yaml\"");
    assert_eq!(choice(), json!(["scripted", "mid"]));
}

#[test]
fn pins_hold_in_chats_steps_and_the_settings_and_a_named_model_wins() {
    let world = two_agents("{pins: {Tester: {agent: second, model: m2}, reviewer: second}}");
    let turn = json_of(&world, "chat 'write unit tests' --agent auto");
    assert_eq!((&turn["agent"], &turn["model"]), (&json!("second"), &json!("m2")));
    let turn = json_of(&world, "chat 'fix the crash' --session s1 --agent auto");
    assert_eq!((&turn["agent"], &turn["model"]), (&json!("scripted"), &Value::Null));
    assert_eq!(json_of(&world, "chat 'write unit tests' --agent auto --model own")["model"], "own");

    world.workflow("steps: [{id: a, agent: {prompt: go, use: auto}}, {id: b, agent: go}]");
    let run = json_of(&world, "run 'review this pull request' -w flow --dirty omit");
    assert_eq!([&step(&run, "a")["title"], &step(&run, "b")["title"]], ["second", "scripted"]);

    let staged = "run 'review my diff' -w standard --use design=auto --dirty omit --dry-run";
    assert_eq!(json_of(&world, staged)["agents"], json!(["scripted", "second"]));

    world.sh("sed -i 's/^agent: scripted/agent: auto/' \"$FLOWSMITH_HOME/config.yaml\"");
    world.run("flowsmith chat 'review my diff'").exits(0).says("second is pinned for this role");
    world.sh("flowsmith check");
    world.sh("sed -i 's/reviewer: second/reviewer: nobody/' \"$FLOWSMITH_HOME/config.yaml\"");
    world.run("flowsmith route x").exits(2).says("`nobody`, which is no agent");
}

#[test]
fn lessons_are_shared_by_worktrees_and_reach_another_project_only_by_transfer() {
    let world = two_agents("{}");
    world.sh(
        "flowsmith routing learn 'Zephyr is slow' --role database-dev --agent scripted --failed",
    );
    world.sh("git worktree add -q ../tree; git init -q ../web; mkdir ../plain");
    let route_in = |folder: &str| {
        let route = world.run(&format!("cd ../{folder}; flowsmith route 'Zephyr is slow' --json"));
        let route = route.exits(0).json();
        json!([route["role"], route["agent"]])
    };
    let taught = json!(["database-dev", "second"]);
    assert_eq!(route_in("tree"), taught);
    assert_eq!(route_in("web")[1], "scripted");

    assert_eq!(json_of(&world, "routing transfer --to ../web")["added"], 1);
    assert_eq!(json_of(&world, "routing transfer --to ../web")["added"], 0);
    world.sh("flowsmith routing transfer --to '../模式 a.json'");
    world.sh("cd ../plain; flowsmith routing transfer --from '../模式 a.json'");
    assert_eq!([route_in("web"), route_in("plain")], [taught.clone(), taught]);
    assert_eq!(json_of(&world, "routing consolidate")["kept"], 1);

    world.run("flowsmith routing transfer --from a.txt").exits(2).says("a.txt");
    world.run("flowsmith routing transfer --to a.txt").exits(1).says("not a file of patterns");
    assert_eq!(world.sh("cat a.txt"), "old");
}

#[test]
fn a_newer_state_is_left_alone_and_routing_goes_on_without_it() {
    let world = world();
    world.sh("flowsmith routing learn 'Zephyr is slow' --role tester");
    let file = "\"$FLOWSMITH_HOME\"/routing/*.json";
    let newer = world.sh(&format!("sed -i 's/\"version\":1/\"version\":22/' {file}; cat {file}"));
    world.run("flowsmith route 'add an index'").exits(0).says("it is of version 22");
    world.run("flowsmith routing learn x --role coder").exits(2).says("Upgrade Flowsmith");
    assert_eq!(world.sh(&format!("cat {file}")), newer);
}
