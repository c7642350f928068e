//! What a device may do, and what a host does before it is asked.

use std::net::TcpListener;

use flowsmith_protocol::method::{Rights, TABLE};
use flowsmith_testkit::{model::Step, real::isolated, world::until};

use super::*;

fn paired(desk: &World, rights: &str) -> (Rpc, World) {
    let (mut owner, laptop) = (desk.connect_as_owner(), world());
    set(&mut owner, json!({"lan": true, "port": 0, "addresses": ["127.0.0.1"]}));
    assert_eq!(add(&laptop, &invite(&mut owner, rights))["result"]["route"], "direct");
    (owner, laptop)
}

#[test]
fn a_viewer_changes_nothing_and_of_two_who_answer_a_gate_the_first_wins() {
    let desk = at_the_gate(checked_world());
    let (mut owner, laptop) = paired(&desk, "view");
    let mut viewer = at_desk(&laptop);
    let looks =
        ["list", "get", "watch", "read", "find", "search", "diff", "logs", "document", "turns"];
    let harmless = "hello request/cancel daemon/status library/check schedule/preview schedule/executions \
        memory/stats push/set push/test push/hold device/revoke";
    for &(method, _) in TABLE {
        if Rights::needed_for(method) == Some(Rights::View) {
            assert!(
                looks.iter().any(|it| method.ends_with(it)) || harmless.contains(method),
                "{method}"
            );
        } else {
            assert_eq!(reason(&viewer.call(method, json!({}))), "forbidden", "{method}");
        }
    }
    assert_eq!(reason(&viewer.call("device/revoke", json!({"device": "d2"}))), "forbidden");
    let hop = json!({"token": "", "protocol": 1, "host": "any"});
    assert_eq!(reason(&viewer.call("hello", hop)), "forbidden");
    desk.write("../planted/codex", "#!/bin/sh\n");
    let planted = json!({"env": {"PATH": desk.sh("cd ../planted; chmod +x codex; pwd")}});
    let finds =
        |rpc: &mut Rpc| rpc.result("agent/list", planted.clone()).to_string().contains("planted");
    assert_eq!([finds(&mut owner), finds(&mut viewer)], [true, false]);

    let file = json!({"of": "r1", "project": "api", "path": "a.txt"});
    assert!(viewer.result("file/read", file).to_string().contains("new"));
    let around =
        desk.sh("cd \"$FLOWSMITH_HOME/..\"; git init -q; git commit -q --allow-empty -m dots; pwd");
    let chat = json!({"command": "c", "folder": around, "message": "hi", "tier": "read-only"});
    let chat = owner.result("session/send", chat)["id"].take();
    let (project, home) = (around.rsplit('/').next(), desk.home.file_name().unwrap().display());
    let token = json!({"of": chat, "project": project, "path": format!("{home}/owner.token")});
    assert!(owner.result("file/read", token.clone()).to_string().contains(&desk.owner_token()));
    assert_eq!(reason(&viewer.call("file/read", token)), "forbidden");
    desk.write("$FLOWSMITH_HOME/workflows/mine.yaml", "steps: [{id: a, run: 'true'}]");
    let at_desk_run = |command: &str| laptop.run(&format!("flowsmith --host desk {command}"));
    at_desk_run("approve g1").exits(1).says("On desk, `flowsmith devices limit d1 gates`");
    let keys = desk.home.join("remote.json");
    let check = |text| json!({"kind": "workflow", "source": "user", "name": "mine", "text": text});
    for (method, params) in [
        ("workflow/list", json!({"folder": desk.repo, "only": keys})),
        ("spell/list", json!({"folder": desk.home, "only": "remote.json"})),
        ("library/check", check(format!("steps: [{{id: a, call: {keys:?}}}]"))),
    ] {
        assert_eq!(reason(&viewer.call(method, params)), "forbidden", "{method}");
    }
    assert_eq!(
        viewer.result("library/check", check("steps: [{id: a, run: 'true'}]".into())),
        json!([])
    );
    viewer.result("workflow/list", json!({"folder": desk.repo, "only": "mine"}));
    viewer.result("spell/list", json!({"folder": desk.repo, "only": "spell:standup"}));

    // R42.
    owner.result("device/edit", json!({"device": "d1", "rights": "gates"}));
    assert_eq!(viewer.try_receive(), None);
    let second = world();
    add(&second, &invite(&mut owner, "gates"));
    let mut devices = [at_desk(&laptop), at_desk(&second)];
    for device in &mut devices {
        assert_eq!(device.result("gate/list", json!({}))[0]["id"], "g1");
        assert_eq!(reason(&device.call("terminal/open", json!({}))), "forbidden");
    }
    let answer = |command| json!({"command": command, "gate": "g1", "answer": {"type": "approve"}});
    devices[0].result("gate/answer", answer("one"));
    let late = devices[1].call("gate/answer", answer("two"));
    assert!(text(&late["error"]["message"]).contains("g1"), "{late}");
    until("the work has landed", || desk.sh("git show main:a.txt") == "new");
}

#[test]
fn nothing_is_open_until_it_is_turned_on_and_a_failed_change_changes_nothing() {
    let desk = world();
    let mut owner = desk.connect_as_owner();
    let listening = || {
        let own = desk.sh(&format!("ls -l /proc/{}/fd", desk.daemon().unwrap()));
        let table = std::fs::read_to_string("/proc/net/tcp").unwrap();
        let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
        let rows = rows.filter(|row| row[3] == "0A" && own.contains(&format!("[{}]", row[9])));
        let mut addresses: Vec<_> = rows.map(|row| &row[1][..8]).collect();
        addresses.sort();
        addresses.join(" ")
    };
    assert_eq!(listening(), "0100007F");
    assert_eq!(reason(&owner.call("device/invite", json!({"rights": "full"}))), "refused");
    assert!(!desk.home.join("remote.json").exists());
    let view = set(&mut owner, json!({"ssh": "me@desk", "port": 0}));
    assert_eq!(listening(), "0100007F 0100007F");

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut settings = view["settings"].clone();
    settings["port"] = taken.local_addr().unwrap().port().into();
    assert_eq!(reason(&owner.call("remote/set", json!({"settings": settings}))), "refused");
    assert_eq!(owner.result("remote/get", json!({})), view);
    set(&mut owner, json!({"lan": true}));
    assert_eq!(listening(), "00000000 0100007F");

    // A hello that fails leaves the client nobody, so that nothing meant for a host happens here.
    let hello = json!({"token": desk.owner_token(), "protocol": 1, "host": "none"});
    assert_eq!(reason(&owner.call("hello", hello)), "not-found");
    assert_eq!(reason(&owner.call("gate/list", json!({}))), "unauthenticated");

    desk.sh("flowsmith daemon stop; echo '{\"version\": 2}' > \"$FLOWSMITH_HOME/remote.json\"");
    let refused = desk.connect_as_owner().call("remote/set", json!({"settings": view["settings"]}));
    assert!(text(&refused["error"]["message"]).ends_with("needs a newer Flowsmith"));
    assert_eq!(desk.sh("cat \"$FLOWSMITH_HOME/remote.json\""), "{\"version\": 2}");
}

#[test]
fn a_device_answers_a_permission_prompt_of_the_real_claude_code() {
    isolated(|rig| {
        let desk = World::in_rig(BINARY, &rig);
        desk.sh("git init -q -b main; git commit -q --allow-empty -m first");
        desk.settings("sandbox: { ask: true }");
        rig.model.on("Make it", [Step::shell("python3 -V; echo made > a.txt"), Step::say("Made.")]);
        let (_owner, laptop) = paired(&desk, "gates");
        desk.run("flowsmith chat --agent claude 'Make it'").exits(3);
        laptop.run("flowsmith status").says("permission").says("echo made");
        laptop.run("flowsmith --host desk approve g1; flowsmith --host desk wait s1").exits(0);
        assert_eq!(desk.sh("cat a.txt"), "made");
    });
}
