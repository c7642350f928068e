//! Sessions through the protocol: history, search and uploads.

mod questions;
mod reconnecting;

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
