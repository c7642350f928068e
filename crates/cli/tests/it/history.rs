//! Sessions through the protocol: history, search, uploads, questions at a gate, and clients that come and go.

use std::sync::atomic::{AtomicU32, Ordering};

use flowsmith_testkit::{
    model::Step,
    real::isolated,
    world::{Rpc, until},
};

use crate::*;

/// An agent that waits on a permission in every turn.
pub const ASKING: &str = r#"[{"do": [{"ask": {"title": "git push", "then": [{"say": "Allowed."}], "else": [{"say": "Denied."}]}}]}]"#;

pub fn send(rpc: &mut Rpc, world: &World, session: Option<&str>, message: &str) -> Value {
    static SENT: AtomicU32 = AtomicU32::new(0);
    let command = format!("send-{}", SENT.fetch_add(1, Ordering::Relaxed));
    rpc.result(
        "session/send",
        json!({"command": command, "session": session, "folder": world.repo, "message": message}),
    )
}

#[track_caller]
pub fn refusal(rpc: &mut Rpc, method: &str, params: Value) -> String {
    let reply = rpc.call(method, params);
    reply["error"]["message"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
}

pub fn until_view(
    rpc: &mut Rpc,
    watch: &str,
    params: Value,
    holds: impl Fn(&Value) -> bool,
) -> Value {
    let mut view = rpc.result(watch, params);
    while !holds(&view) {
        view = rpc.receive()["params"].take();
    }
    view
}

fn until_session(world: &World, id: &str, holds: impl Fn(&Value) -> bool) -> Value {
    until_view(&mut world.connect_as_owner(), "session/watch", json!({"session": id}), holds)
}

fn until_idle(world: &World, id: &str) -> Value {
    until_session(world, id, |view| view["turn"]["ended_at"].is_u64())
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

fn told_after_the_first(world: &World) -> Vec<Value> {
    world.prompts()[1..].iter().map(|told| told["prompt"].clone()).collect()
}

/// The turn that is told `hold` goes on when the file `$ROOT/go` is there.
fn holding() -> Value {
    json!([
        {"when": "hold", "do": [{"say": "Early."}, {"shell": "until test -f \"$ROOT/go\"; do sleep 0.01; done"}]},
        {"do": [{"say": "Done."}]},
    ])
}

#[test]
fn turns_are_paged_to_any_depth_and_a_long_session_goes_on_after_a_restart() {
    let world = world();
    world.agent(json!([{"do": [{"say": "Done."}]}]));
    let (mut rpc, mut watcher) = (world.connect_as_owner(), world.connect_as_owner());
    send(&mut rpc, &world, None, "message 1");
    watcher.result("session/watch", json!({"session": "s1"}));
    for number in 2..=150 {
        send(&mut rpc, &world, Some("s1"), &format!("message {number}"));
        if number % 30 == 0 {
            while watcher.receive()["params"]["turn"]["number"] != number {}
        }
    }
    let last = until_idle(&world, "s1");
    world.kill_daemon();
    assert_eq!(until_idle(&world, "s1"), last);

    let (mut rpc, mut turns) = (world.connect_as_owner(), Vec::<Value>::new());
    for _ in 0..4 {
        let before = turns.first().map(|turn| &turn["number"]);
        let page =
            rpc.result("session/turns", json!({"session": "s1", "before": before, "limit": 40}));
        turns.splice(..0, page.as_array().unwrap().clone());
    }
    assert_eq!(turns.len(), 150);
    for (number, turn) in (1..).zip(&turns) {
        assert_eq!(
            [&turn["message"], &turn["status"], &turn["text"]],
            [&format!("message {number}"), "done", ""]
        );
        assert!(
            Some(0) < turn["started_at"].as_u64()
                && turn["started_at"].as_u64() <= turn["ended_at"].as_u64()
        );
    }
    world.run("flowsmith chat -s s1 again").exits(0).says("Done.");
    assert_eq!(world.prompts()[150]["resumed"], true);
    assert_eq!(
        refusal(&mut rpc, "session/turns", json!({"session": "s9", "limit": 1})),
        "there is no session s9"
    );
}

#[test]
fn a_turn_shows_what_was_typed_and_its_log_what_was_told_even_across_a_line_of_10_mb() {
    let world = world();
    world.write(
        ".agents/skills/tidy/SKILL.md",
        "---\nname: tidy\ndescription: Tidies\n---\nSweep the floor.\n",
    );
    let mut rpc = world.connect_as_owner();
    assert_eq!(send(&mut rpc, &world, None, "/tidy 厨房")["turn"]["message"], "/tidy 厨房");
    until_idle(&world, "s1");
    assert!(text(&world.prompts()[0]["prompt"]).contains("Sweep the floor."));

    let huge = format!("start {} end", "世".repeat(3_500_000));
    let shown = send(&mut rpc, &world, Some("s1"), &huge)["turn"]["message"].take();
    assert!(
        text(&shown).len() < 33_000
            && text(&shown).starts_with("start 世")
            && text(&shown).ends_with("世 end")
    );
    until_idle(&world, "s1");
    let (mut items, mut before) = (Vec::new(), json!(1u64 << 53));
    while before != 0 {
        let mut page = rpc.result("log/read", json!({"log": "s1/2", "before": before}));
        items.splice(..0, page["items"].as_array().unwrap().clone());
        before = page["start"].take();
    }
    assert!(items[0]["text"] == huge && items.last().unwrap()["text"] == "Done.");
}

#[test]
fn text_arrives_during_the_turn_and_a_queued_message_can_be_taken_back() {
    let world = world();
    world.agent(holding());
    let mut rpc = world.connect_as_owner();
    send(&mut rpc, &world, None, "hold");
    let mut page = json!({"next": 0, "items": []});
    while !page["items"].to_string().contains("Early.") {
        page = rpc.result("log/read", json!({"log": "s1/1", "cursor": page["next"], "wait": true}));
    }
    let long = "long ".repeat(20_000);
    for message in ["second", &long] {
        send(&mut rpc, &world, Some("s1"), message);
    }
    for _ in 0..2 {
        let view = rpc.result("session/unqueue", json!({"session": "s1", "turn": 3}));
        assert!(
            view["turn"]["message"] == long
                && column(&view["queue"], "message") == json!(["second"])
        );
    }
    assert_eq!(rpc.result("log/read", json!({"log": "s1/3", "wait": true}))["ended"], true);
    assert!(
        refusal(&mut rpc, "session/unqueue", json!({"session": "s1", "turn": 1}))
            .contains("is not queued")
    );
    send(&mut rpc, &world, Some("s1"), "fourth");
    let begun = json!({"session": "s1", "limit": 9});
    assert_eq!(column(&rpc.result("session/turns", begun.clone()), "status"), json!(["running"]));
    world.sh("touch ../go");
    until_idle(&world, "s1");
    assert_eq!(column(&rpc.result("session/turns", begun), "number"), json!([1, 2, 4]));
    assert_eq!(told_after_the_first(&world), ["second", "fourth"]);
}

#[test]
fn chats_are_named_archived_and_found_by_plain_words() {
    let world = world();
    world.agent(json!([{"when": "alpha", "do": [{"say": "用户列表的分页 is 100% ÉASY"}]}, {"do": [{"say": "Done."}]}]));
    world.sh("flowsmith chat alpha; flowsmith chat -s s1 later; flowsmith chat 'two \"OR\" a_b'; flowsmith run hidden || true");
    let mut rpc = world.connect_as_owner();
    let edited = rpc
        .result("session/edit", json!({"session": "s1", "title": " My\nPlan ", "archived": true}));
    assert_eq!(
        (text(&edited["title"]), &edited["archived"], &edited["turns"]),
        ("My Plan", &json!(true), &json!(2))
    );
    assert!(
        refusal(&mut rpc, "session/edit", json!({"session": "s1", "title": "长".repeat(201)}))
            .contains("at most 200")
    );
    assert!(
        refusal(&mut rpc, "session/edit", json!({"session": "s3", "archived": true}))
            .contains("works for a run")
    );
    for (query, expected) in [
        ("", "s2 null,s1 null"),
        ("分页 éasy ALPHA", "s1 1"),
        ("done", "s2 1,s1 2"),
        ("plan", "s1 null"),
        ("%", "s1 1"),
        ("_ \"or", "s2 1"),
        ("分页 later", ""),
        ("hidden", ""),
        ("t*", ""),
    ] {
        let found = rpc.result("session/search", json!({"query": query, "limit": 9}));
        let line = |it: &Value| format!("{} {}", text(&it["chat"]["id"]), it["turn"]);
        assert_eq!(
            found.as_array().unwrap().iter().map(line).collect::<Vec<_>>().join(","),
            expected,
            "{query}"
        );
    }
    assert_eq!(
        rpc.result("session/search", json!({"query": "", "workspace": "w7", "limit": 9})),
        json!([])
    );
    world.sh("flowsmith chat -s s1 back");
    let edited = rpc.result("session/edit", json!({"session": "s1", "title": ""}));
    assert_eq!((text(&edited["title"]), &edited["archived"]), ("alpha", &json!(false)));
}

#[test]
fn an_upload_goes_with_a_message_and_nothing_else_can_be_read_or_written() {
    let world = world();
    let mut rpc = world.connect_as_owner();
    let part = |base64: &str, append: Value| json!({"name": "../../设计 it's.txt", "base64": base64, "append": append});
    let path = rpc.result("attachment/upload", part("YWJj", Value::Null));
    assert!(
        text(&path).starts_with(world.home.join("uploads").to_str().unwrap())
            && text(&path).ends_with("/.._.._设计 it's.txt")
    );
    for _ in 0..2 {
        assert_eq!(rpc.result("attachment/upload", part("ZGVm", json!([path, 3]))), path);
    }
    assert!(
        refusal(&mut rpc, "attachment/upload", part("ZGVm", json!([path, 7])))
            .contains("has 6 bytes")
    );
    assert!(refusal(&mut rpc, "attachment/upload", part("!", Value::Null)).contains("not base64"));
    world.sh("for it in \"$FLOWSMITH_HOME\"/uploads/*; do ln -s \"$PWD/a.txt\" \"$it/link\"; done");
    let upload = std::path::Path::new(text(&path));
    for other in [
        world.repo.join("a.txt"),
        upload.with_file_name("link"),
        upload.with_file_name("../../config.yaml"),
    ] {
        assert!(refusal(&mut rpc, "attachment/read", json!({"path": other})).contains("no upload"));
        assert!(
            refusal(&mut rpc, "attachment/upload", part("ZGVm", json!([other, 0])))
                .contains("no upload")
        );
    }

    let message =
        json!({"command": "c", "folder": world.repo, "message": "see", "attachments": [path]});
    let copy = rpc.result("session/send", message.clone())["turn"]["attachments"][0].take();
    assert_eq!(rpc.result("attachment/read", json!({"path": copy}))["text"], "abcdef");
    assert!(
        !upload.exists() && rpc.result("session/send", message)["turn"]["attachments"][0] == copy
    );

    let unsent = rpc.result("attachment/upload", part("YWJj", Value::Null));
    world.sh("touch -d '8 days ago' \"$FLOWSMITH_HOME\"/uploads/*");
    let large = rpc.result("attachment/upload", part("YWJj", Value::Null));
    assert!(refusal(&mut rpc, "attachment/read", json!({"path": unsent})).contains("no upload"));
    std::fs::File::options().write(true).open(text(&large)).unwrap().set_len(100 << 20).unwrap();
    assert!(
        refusal(&mut rpc, "attachment/upload", part("YWJj", json!([large, 100 << 20])))
            .contains("at most 100 MiB")
    );
}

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

#[test]
fn a_client_that_is_cut_off_at_random_points_ends_with_what_the_server_has() {
    let world = world();
    let lines =
        |turn: usize| (turn * 2_000..(turn + 1) * 2_000).map(|number| format!("{number} 行\n"));
    let turn = |turn: usize| {
        let steps = lines(turn).enumerate().flat_map(|(index, line)| {
            // Text and reasoning alternate so that no two are joined, and the pauses let cuts fall while it streams.
            [json!({["say", "think"][index % 2]: line})]
                .into_iter()
                .chain((index % 50 == 0).then(|| json!({"pause": 10})))
        });
        json!({"when": format!("<{turn}>"), "do": steps.collect::<Vec<_>>()})
    };
    world.agent((0..5).map(turn).collect());
    let mut rpc = world.connect_as_owner();
    for turn in 0..5 {
        send(&mut rpc, &world, (turn > 0).then_some("s1"), &format!("<{turn}>"));
    }
    let mut seed = 40u64;
    let mut random = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % below
    };
    let (mut items, mut cuts, mut view) = (Vec::new(), 0, json!({"seq": 0}));
    for number in 1..=5 {
        let mut page = json!({"next": 0, "ended": false});
        while page["ended"] == false {
            let read = json!({"log": format!("s1/{number}"), "cursor": page["next"], "wait": true});
            // The cut comes between two requests, or while a page is on its way.
            while random(3) == 0 {
                if random(2) == 0 {
                    rpc.send("log/read", read.clone());
                }
                (rpc, cuts) = (world.connect_as_owner(), cuts + 1);
                let newer = rpc.result("session/watch", json!({"session": "s1"}));
                assert!(newer["seq"].as_u64() >= view["seq"].as_u64());
                view = newer;
            }
            page = rpc.result("log/read", read);
            items.extend(page["items"].as_array().unwrap().clone());
        }
    }
    assert_eq!(rpc.result("session/watch", json!({"session": "s1"})), until_idle(&world, "s1"));
    let stored = world.sh("cat \"$FLOWSMITH_HOME\"/logs/s1/*.jsonl");
    assert!(
        cuts > 0
            && items == stored.lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>()
    );
    let said: Vec<_> = items
        .iter()
        .filter(|it| it["type"] != "prompt")
        .map(|it| text(&it["text"]).trim())
        .filter(|it| !it.is_empty())
        .collect();
    assert!(said == (0..5).flat_map(lines).map(|line| line.trim().to_owned()).collect::<Vec<_>>());
}

#[test]
fn a_queued_message_survives_its_client_and_the_daemon_and_is_delivered_once() {
    let world = world();
    world.agent(holding());
    send(&mut world.connect_as_owner(), &world, None, "hold");
    until("the turn is under way", || world.run("flowsmith logs s1").stdout.contains("Early."));
    let message = json!({"command": "phone-1", "session": "s1", "folder": world.repo, "message": "from the phone"});
    let mut phone = world.connect_as_owner();
    phone.send("session/send", message.clone());
    until_session(&world, "s1", |view| view["queued"] == 1);
    drop(phone);
    world.kill_daemon();
    assert_eq!(world.connect_as_owner().result("session/send", message)["turn"]["number"], 2);
    assert_eq!(until_idle(&world, "s1")["turn"]["number"], 2);
    assert_eq!(told_after_the_first(&world), ["from the phone"]);
}

#[test]
fn a_permission_raised_with_no_client_reaches_two_and_the_first_answer_wins() {
    let world = world();
    world.agent(ASKING.parse().unwrap());
    world.settings("sandbox: { ask: true }");
    world.sh("flowsmith chat push --detach");
    until("the agent asks", || world.status("s1")["status"] == "waiting");
    let [mut first, mut second] = [(); 2].map(|()| world.connect_as_owner());
    for client in [&mut first, &mut second] {
        assert_eq!(
            column(&client.result("overview/watch", json!({}))["gates"], "id"),
            json!(["g1"])
        );
    }
    let answer = |command: &str, text: &str| json!({"command": command, "gate": "g1", "answer": {"type": "text", "text": text}});
    first.result("gate/answer", answer("a", "deny"));
    while second.receive()["params"]["gates"] != json!([]) {}
    assert!(
        refusal(&mut second, "gate/answer", answer("b", "allow")).contains("already been answered")
    );
    first.result("gate/answer", answer("a", "deny"));
    assert_eq!(until_idle(&world, "s1")["turn"]["text"], "Denied.");
}

#[test]
fn an_edit_by_a_real_agent_is_logged_with_its_file_and_its_lines() {
    isolated(|rig| {
        let world = World::in_rig(BINARY, &rig);
        world.sh("git init -q -b main");
        let mut rpc = world.connect_as_owner();
        for (agent, session, header) in [("claude", "s1", ""), ("codex", "s2", "codex.txt\n")] {
            let file = format!("{agent}.txt");
            rig.model.on(&file, [Step::write(&file, "one\n二\n"), Step::say("Written.")]);
            world.run(&format!("flowsmith chat 'Write {file}' --agent {agent}")).exits(0);
            let page = rpc.result("log/read", json!({"log": format!("{session}/1")}));
            let edit = page["items"].as_array().unwrap().iter().rfind(|it| it["kind"] == "edit");
            let edit = edit.unwrap_or_else(|| panic!("{page}"));
            assert_eq!(
                [&edit["paths"][0], &edit["status"], &edit["input"]],
                [&file, "done", &format!("{header}+one\n+二\n")]
            );
        }
    });
}
