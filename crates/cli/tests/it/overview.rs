//! What a client sees and sets across all work: the overview, settings, workflows and the demo.

use flowsmith_testkit::world::Rpc;

use crate::{
    history::{ASKING, refusal, send, until_view},
    *,
};

fn until_overview(rpc: &mut Rpc, holds: impl Fn(&Value) -> bool) -> Value {
    until_view(rpc, "overview/watch", json!({}), holds)
}

fn open(rpc: &mut Rpc, folder: &std::path::Path) -> Value {
    let command = folder.file_name().unwrap().to_str();
    rpc.result(
        "workspace/create",
        json!({"command": command, "isolation": "none", "folders": [folder]}),
    )["id"]
        .take()
}

#[test]
fn work_that_waits_on_an_agents_permission_shows_as_waiting_in_its_workspace() {
    let world = world();
    world.agent(ASKING.parse().unwrap());
    world.settings("sandbox: { ask: true }");
    let (mut rpc, mut watcher) = (world.connect_as_owner(), world.connect_as_owner());
    assert_eq!(
        watcher.result("overview/watch", json!({})),
        json!({"workspaces": [], "chats": [], "runs": [], "gates": []})
    );
    let [_, inner] = [&world.root, &world.repo].map(|folder| open(&mut rpc, folder));
    world.sh("flowsmith run task --detach");
    send(&mut rpc, &world, None, "\n 分页 first\nsecond line");

    let mut last = Value::Null;
    while last["gates"].as_array().map(Vec::len) != Some(2) {
        let next = watcher.receive()["params"].take();
        assert_ne!(next, last);
        last = next;
    }
    let (chat, run) = (&last["chats"][0], &last["runs"][0]);
    assert_eq!(last["chats"].as_array().unwrap().len(), 1);
    assert_eq!(
        [&chat["title"], &chat["status"], &chat["agent"]],
        ["分页 first", "waiting", "scripted"]
    );
    assert_eq!(
        (&chat["workspace"], &run["started_in"], text(&run["status"])),
        (&inner, &inner, "waiting")
    );

    rpc.result("session/interrupt", json!({"session": chat["id"]}));
    world.sh("flowsmith abort r1");
    let ended = until_overview(&mut rpc, |all| all["gates"] == json!([]));
    assert_eq!(
        [&ended["chats"][0]["status"], &ended["runs"][0]["status"]],
        ["interrupted", "aborted"]
    );
}

#[test]
fn a_delegates_gate_names_the_chat_that_it_works_for() {
    let world = world();
    let call = "```flowsmith:delegate\n{\"tasks\": [{\"task\": \"Probe\", \"tier\": \"workspace-write\"}]}\n```\n";
    world.agent(json!([{"when": "Probe", "do": [{"ask": {"title": "curl example.invalid"}}]}, {"do": [{"say": call}]}]));
    world.settings("sandbox: { ask: true }");
    let mut rpc = world.connect_as_owner();
    send(&mut rpc, &world, None, "go");
    let all = until_overview(&mut rpc, |all| all["gates"] != json!([]));
    assert_eq!([&all["gates"][0]["session"], &all["chats"][0]["status"]], ["s1", "waiting"]);
    assert_eq!(all["chats"].as_array().unwrap().len(), 1);
}

#[test]
fn the_overview_holds_the_latest_chats_and_every_one_that_waits() {
    let world = world();
    world.agent(ASKING.parse().unwrap());
    world.settings("sandbox: { ask: true }");
    let mut rpc = world.connect_as_owner();
    send(&mut rpc, &world, None, "the oldest");
    until_overview(&mut world.connect_as_owner(), |all| all["gates"] != json!([]));
    // An agent that ends at once makes a chat quickly.
    world.write(
        "$FLOWSMITH_HOME/config.yaml",
        "agent: a\nagents: { a: { command: [uname] } }\nsandbox: { use: off }",
    );
    for number in 0..205 {
        send(&mut rpc, &world, None, &format!("chat {number}"));
    }
    let all = until_overview(&mut rpc, |all| {
        all["chats"].as_array().unwrap().iter().all(|it| it["status"] != "running")
    });
    let chats = all["chats"].as_array().unwrap();
    assert_eq!((chats.len(), text(&chats[200]["title"])), (201, "the oldest"));
    let found = rpc.result("session/search", json!({"query": "", "limit": 1000}));
    assert_eq!(found.as_array().unwrap().len(), 206);
}

#[test]
fn chats_of_the_first_stored_format_have_titles_turns_and_can_be_found() {
    let mut world = world();
    world.env.insert(
        "ARCHIVE".into(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/stored/1.tar.gz").into(),
    );
    // Only its sessions: the runs know where their worktrees were.
    world.sh(r#"cd "$FLOWSMITH_HOME"; python3 -c '
import os, sqlite3, tarfile
for file in (archive := tarfile.open(os.environ["ARCHIVE"])):
    if "flowsmith.db" in file.name:
        open(os.path.basename(file.name), "wb").write(archive.extractfile(file).read())
sqlite3.connect("flowsmith.db", isolation_level=None).execute("DELETE FROM views WHERE stream LIKE ?", ["r%"])'"#);
    let mut rpc = world.connect_as_owner();
    let chats = rpc.result("overview/watch", json!({}))["chats"].take();
    let [chat] = &chats.as_array().unwrap()[..] else { panic!("{chats}") };
    assert_eq!(
        [&chat["id"], &chat["title"], &chat["agent"], &chat["status"]],
        ["s4", "hello", "demo", "done"]
    );
    let turns = rpc.result("session/turns", json!({"session": "s4", "limit": 9}));
    assert_eq!((&turns[0]["ended_at"], text(&turns[0]["message"])), (&chat["updated_at"], "hello"));
    assert_eq!(
        rpc.result("session/search", json!({"query": "SCRIPTED", "limit": 9}))[0]["turn"],
        1
    );
}

#[test]
fn settings_are_replaced_behind_their_link_only_when_valid_and_unchanged() {
    let world = world();
    let mut rpc = world.connect_as_owner();
    world.sh("cd \"$FLOWSMITH_HOME\"; mv config.yaml '../my 设置'; chmod 640 '../my 设置'; ln -s '../my 设置' config.yaml");
    let read = rpc.result("settings/read", json!({}));
    assert!(text(&read["text"]).starts_with("agent: scripted") && read["problem"].is_null());
    let write = |text: &str, digest: &Value| json!({"text": text, "digest": digest});
    for (bad, words) in [
        ("warm: { max: lots }", "config.yaml:1:14: `warm.max`: expected a whole number"),
        ("park: maybe", "`park`: expected true or false"),
        ("failover: codex", "`failover`: expected a list"),
        ("agent: [a]", "`agent`: expected one value"),
        ("agents:\n  claude:\n    env: x", "`agents.claude.env`: expected keys with values"),
        ("stall: soon", "`stall`: expected a time"),
        ("sandbox:\n  ask: true\n  use: jail", "`sandbox.use`: `jail` is not one of"),
        ("failover: [nobody]", "which is no agent"),
        ("prak: true", "prak"),
    ] {
        let said = refusal(&mut rpc, "settings/write", write(bad, &read["digest"]));
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(rpc.result("settings/read", json!({})), read);

    let new = "\u{feff}# 我的\r\npark: true\r\n";
    let written = rpc.result("settings/write", write(new, &read["digest"]));
    assert_eq!(rpc.result("settings/write", write(new, &read["digest"])), written);
    assert!(
        refusal(&mut rpc, "settings/write", write("park: false", &read["digest"]))
            .contains("has changed")
    );
    assert_eq!(
        world
            .run(
                "test -L \"$FLOWSMITH_HOME/config.yaml\"; cat \"$(find .. -maxdepth 1 -perm 640)\""
            )
            .exits(0)
            .stdout,
        new
    );

    world.sh("printf '\\377' > '../my 设置'");
    let broken = rpc.result("settings/read", json!({}));
    assert!(text(&broken["problem"]).contains("not UTF-8"));
    assert!(
        refusal(&mut rpc, "settings/write", write(new, &broken["digest"])).contains("not UTF-8")
    );
    world.sh("rm \"$FLOWSMITH_HOME/config.yaml\"");
    let none = rpc.result("settings/read", json!({}));
    assert_eq!(
        rpc.result("settings/write", write(new, &none["digest"]))["digest"],
        written["digest"]
    );
}

#[test]
fn workflows_are_listed_by_the_names_that_start_them_with_their_problems() {
    let world = world();
    world.workflow("steps: [{id: a, run: 'true'}]");
    world.write("$FLOWSMITH_HOME/workflows/broken.yml", "stpes: []");
    world.write(
        ".flowsmith/workflows/Flow.yaml",
        "description: 发布\nargs: { to: {}, n: { type: integer, default: 2 } }\nsteps: [{id: a, run: 'true'}]",
    );
    let list = world
        .connect_as_owner()
        .result("workflow/list", json!({"folder": world.repo.join(".flowsmith")}));
    let line = |it: &Value| {
        format!("{} {} {}", text(&it["name"]), text(&it["source"]), it["problem"].is_null())
    };
    assert_eq!(
        list.as_array().unwrap().iter().map(line).collect::<Vec<_>>(),
        [
            "Flow project true",
            "broken user false",
            "default built-in true",
            "standard built-in true",
            "race built-in true",
            "builtin:check built-in true",
            "builtin:merge built-in true",
            "builtin:flow built-in true",
            "flow-deep built-in true",
            "multi-agent built-in true",
            "issue built-in true",
            "ticket built-in true",
            "epic built-in true"
        ]
    );
    assert_eq!(
        (
            text(&list[0]["description"]),
            &list[0]["args"][0]["default"],
            text(&list[0]["args"][1]["default"])
        ),
        ("发布", &Value::Null, "2")
    );
    assert!(text(&list[1]["problem"]).contains("broken.yml:1:1") && list[2]["needs_task"] == true);
}

#[test]
fn the_demo_starts_once_in_a_workspace_and_its_agent_says_that_it_is_scripted() {
    for sandbox in ["auto", "off"] {
        let world = world();
        world.settings(&format!("sandbox: {{ use: {sandbox} }}"));
        let mut rpc = world.connect_as_owner();
        for _ in 0..2 {
            assert_eq!(rpc.result("demo/start", json!({"command": "c"}))["id"], "r1");
        }
        let all = until_overview(&mut rpc, |all| all["gates"] != json!([]));
        let [workspace] = &all["workspaces"].as_array().unwrap()[..] else { panic!("{all}") };
        assert_eq!(all["runs"][0]["started_in"], workspace["id"]);
        for question in ["Why?", "Add paging to users.sh"] {
            let asked = rpc.result(
                "gate/ask",
                json!({"command": question, "gate": "g1", "question": question}),
            );
            world
                .run(&format!("flowsmith wait {}", text(&asked["id"])))
                .exits(0)
                .says("scripted agent, so I cannot");
        }
        world.run("flowsmith approve g1; flowsmith wait r1").exits(0).says("verified and merged");
    }
}
