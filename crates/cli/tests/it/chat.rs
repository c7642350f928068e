use flowsmith_testkit::world::until;
use serde_json::json;

use crate::*;

#[test]
fn the_reply_alone_goes_to_standard_output_and_the_next_turn_is_warm() {
    let world = world();
    world.agent(
        json!([{"do": [{"think": "Hm."}, {"shell": "ls"}, {"say": "Hello, "}, {"say": "世界."}]}]),
    );
    assert_eq!(
        world.run("flowsmith chat hi").exits(0).says("chat --session s1").stdout,
        "Hello, 世界.\n"
    );
    let turn = world
        .run("printf '\\357\\273\\277again' | flowsmith chat - --session s1 --json")
        .exits(0)
        .json();
    assert_eq!([&turn["session"], &turn["status"], &turn["text"]], ["s1", "done", "Hello, 世界."]);
    let prompts = world.prompts();
    assert_eq!(
        (&prompts[1]["prompt"], &prompts[1]["resumed"], &prompts[1]["session"]),
        (&json!("again"), &json!(false), &prompts[0]["session"])
    );
}

#[test]
fn a_turn_under_a_killed_daemon_is_interrupted_and_can_be_resumed() {
    let world = world();
    world.agent(
        json!([{"once": true, "do": [{"say": "Working."}, "hang"]}, {"do": [{"say": "Back."}]}]),
    );
    let mut chat = world
        .command("flowsmith")
        .args(["chat", "hi", "--json"])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    until("the turn is under way", || {
        world.prompts().len() == 1 && world.run("flowsmith logs s1").stdout.contains("Working.")
    });
    world.kill_daemon();
    assert_eq!(chat.wait().unwrap().code(), Some(1));
    assert_eq!(world.status("s1")["status"], "interrupted");
    world.run("flowsmith chat -s s1 'go on'").exits(0).says("Back.");
    assert_eq!(world.prompts()[1]["resumed"], true);
}

#[test]
fn a_message_sent_twice_reaches_the_agent_once() {
    let world = world();
    let message = json!({"command": "c1", "folder": world.repo, "message": "hello"});
    world.connect_as_owner().result("session/send", message.clone());
    world.sh("flowsmith wait s1");
    world.kill_daemon();
    assert_eq!(world.connect_as_owner().result("session/send", message)["id"], "s1");
    assert_eq!((world.status("s1")["turn"].clone(), world.prompts().len()), (json!(1), 1));
}

#[test]
fn an_agents_proxy_and_time_zone_are_inherited_when_blank_and_removed_when_empty() {
    let world = world();
    world.agent(doing("echo \"${HTTPS_PROXY-none} ${TZ-none}\" >> seen"));
    let command = json!(["flowsmith", "scripted-agent", world.root.join("script.json")]);
    for settings in [
        "proxy:\n    time_zone:",
        "proxy: ''\n    time_zone: Asia/Shanghai",
        "proxy: http://other.invalid\n    time_zone: ''",
    ] {
        world.write(
            "$FLOWSMITH_HOME/config.yaml",
            &format!(
                "agents:\n  a:\n    command: {command}\n    state: {}\n    {settings}\n",
                json!([world.root])
            ),
        );
        world.sh("HTTPS_PROXY=http://own.invalid TZ=UTC flowsmith chat hi");
    }
    assert_eq!(
        world.sh("cat seen"),
        "http://own.invalid UTC\nnone Asia/Shanghai\nhttp://other.invalid none"
    );
}

#[test]
fn a_chat_is_renamed_and_archived_and_gives_a_queued_message_back() {
    let world = world();
    world.agent(json!([{"do": ["hang"]}]));
    world.run("flowsmith chat first --detach").exits(0).says("flowsmith wait s1");
    world.run("flowsmith session unqueue s1").exits(1).says("no queued message");
    world.sh("printf 'two\\n\\033 lines' | flowsmith chat -s s1 - --detach; flowsmith chat -s s1 third --detach");
    world.run("flowsmith status s1").says("turn 2  two").says("flowsmith session unqueue s1 3");
    assert_eq!(
        world.run("flowsmith session unqueue s1 --json").exits(0).json()["message"],
        "third"
    );
    assert_eq!(world.status("s1")["queue"], json!([{"turn": 2, "message": "two\n\u{1b} lines"}]));
    assert_eq!(world.sh("flowsmith session unqueue s1 2"), "two\n\u{1b} lines");
    world
        .run("flowsmith session unqueue s1 1")
        .exits(1)
        .says("is not queued")
        .says("flowsmith abort s1");
    let script = "flowsmith chat -s s1 fourth & until flowsmith session unqueue s1; do sleep 0.05; done; wait $!";
    world.run(script).exits(1).says("The message was not sent.");
    world.sh("flowsmith abort s1");

    world
        .run("flowsmith sessions rename s1 'My plan'")
        .says("`flowsmith session rename s1 'My plan'`");
    world.run("flowsmith session rename s1 '分页 plan'").exits(0).says("Renamed s1: 分页 plan");
    world.sh("flowsmith chat other --detach; flowsmith abort s2; flowsmith session archive s2");
    world.run("flowsmith status --limit 1").says("分页 plan");
    world.run("flowsmith session archive s1").exits(0).says("flowsmith session restore s1");
    assert!(!world.sh("flowsmith status").contains("s1"));
    world.run("flowsmith sessions plan").says("s1  archived");
    assert_eq!(world.run("flowsmith session restore s1 --json").exits(0).json()["archived"], false);
    world.run("flowsmith status").says("api  分页 plan");
}
