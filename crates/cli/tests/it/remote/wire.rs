//! What a relay sees and can do, and what outlives a lost link.

use std::net::TcpStream;

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_testkit::world::until;
use tokio_tungstenite::tungstenite::{self, Message};

use super::{tap::*, *};

fn on_the_relay(desk: &World) -> (Tap, Rpc, World, String) {
    let (tap, mut owner, laptop) = (Tap::start(desk), desk.connect_as_owner(), world());
    set(&mut owner, json!({"name": "the-desk", "relay": tap.url}));
    let code = invite(&mut owner, "full");
    assert_eq!(add(&laptop, &code)["result"]["route"], "relay");
    (tap, owner, laptop, code)
}

fn field<'a>(code: &'a str, name: &str) -> &'a str {
    code.split('&').find_map(|pair| pair.strip_prefix(name)).unwrap()
}

fn message(desk: &World, words: &str) -> Value {
    json!({"command": words, "folder": desk.sh("pwd"), "message": words})
}

#[test]
fn a_relay_reads_nothing_and_what_it_changes_repeats_or_reorders_is_refused() {
    let desk = world();
    let (tap, mut owner, laptop, code) = on_the_relay(&desk);
    let chats = |owner: &mut Rpc| owner.result("session/list", json!({})).as_array().unwrap().len();
    // Without a command id, so that a second delivery would show.
    let invitations = || desk.sh("grep -c digest \"$FLOWSMITH_HOME/remote.json\"");
    for (harm, acted) in [(Harm::Tamper, "1"), (Harm::Reorder, "1"), (Harm::Replay, "2")] {
        let mut rpc = at_desk(&laptop);
        tap.seen.lock().unwrap().harm = Some((true, harm));
        rpc.send("device/invite", json!({"rights": "view"}));
        rpc.offer("session/send", message(&desk, "never"));
        while rpc.try_receive().is_some() {}
        until("the first delivery has acted", || invitations() == acted);
        assert_eq!(chats(&mut owner), 0, "{harm:?}");
    }
    for (harm, delivered) in [(Harm::Tamper, 0), (Harm::Reorder, 0), (Harm::Replay, 1)] {
        let mut rpc = at_desk(&laptop);
        tap.seen.lock().unwrap().harm = Some((false, harm));
        (0..2).for_each(|_| rpc.offer("daemon/status", json!({})));
        assert_eq!(std::iter::from_fn(|| rpc.try_receive()).count(), delivered, "{harm:?}");
    }

    // A whole recorded connection, played again.
    at_desk(&laptop).result("device/invite", json!({"rights": "view"}));
    let is_client =
        |frames: &&Vec<(bool, String)>| frames.iter().any(|it| it.1.contains("\"client\""));
    let recorded = tap.seen.lock().unwrap().connections.iter().rfind(is_client).unwrap().clone();
    let stream = TcpStream::connect(tap.url.trim_start_matches("ws://")).unwrap();
    let mut replay = tungstenite::client("ws://relay/", stream).unwrap().0;
    for (_, frame) in recorded.into_iter().filter(|(is_up, _)| *is_up) {
        let _ = replay.send(Message::text(frame));
    }
    let answers = std::iter::from_fn(|| replay.read().ok()).filter(Message::is_text);
    assert!(answers.count() <= 2, "only the relay's status and a handshake are answered");
    assert_eq!(invitations(), "3");

    at_desk(&laptop).result("session/send", message(&desk, "the launch is on Tuesday"));
    until("the agent was told", || desk.prompts().len() == 1);
    let secrets =
        ["Tuesday", "jsonrpc", "the-desk", "welcome", field(&code, "s="), field(&code, "k=")];
    let mut ciphertexts = 0;
    for (_, frame) in tap.seen.lock().unwrap().connections.iter().flatten() {
        let envelope: Value = serde_json::from_str(frame).unwrap_or(json!({"d": frame}));
        let bytes = envelope["d"].as_str().map(|it| BASE64_STANDARD.decode(it).unwrap());
        ciphertexts += usize::from(bytes.is_some());
        let all = format!("{frame}{}", String::from_utf8_lossy(&bytes.unwrap_or_default()));
        assert_eq!(secrets.iter().find(|secret| all.contains(**secret)), None);
    }
    assert!(ciphertexts > 50);
}

#[test]
fn a_used_code_another_host_key_and_a_revoked_device_are_refused() {
    let desk = world();
    let (_tap, mut owner, laptop, code) = on_the_relay(&desk);
    let (other, why) = (world(), |reply: Value| text(&reply["error"]["message"]).to_owned());
    assert_eq!(why(add(&other, &code)), "the code has been used");
    assert_eq!(why(add(&desk, &code)), "this code is this machine's own");
    let fresh = invite(&mut owner, "full");
    let forged = fresh.replace(field(&fresh, "k="), &format!("{}A", "B".repeat(42)));
    assert!(why(add(&other, &forged)).ends_with("a host with another key answers there"));
    assert_eq!(owner.result("remote/get", json!({}))["devices"].as_array().unwrap().len(), 1);

    let mut rpc = at_desk(&laptop);
    owner.result("device/revoke", json!({"device": "d1"}));
    assert_eq!(rpc.try_receive(), None);
    desk.kill_daemon();
    desk.sh("flowsmith daemon start");
    assert_eq!(try_desk(&laptop).err().unwrap()["data"]["reason"], "revoked");
    // The code outlived the restart, and the forgery did not spend it.
    assert_eq!(add(&laptop, &fresh)["result"]["rights"], "full");
    let removed = laptop.connect_as_owner().result("host/remove", json!({"host": "desk"}));
    assert_eq!(removed, json!({"name": "desk", "is_revoked": true}));
    assert_eq!(desk.connect_as_owner().result("remote/get", json!({}))["devices"], json!([]));
    assert_eq!(desk.sh("find \"$FLOWSMITH_HOME/remote.json\" -perm /077"), "");
}

/// R40 and R41.
#[test]
fn cuts_a_restart_and_a_move_to_the_lan_lose_nothing_and_double_nothing() {
    let desk = world();
    let mut events: Vec<_> = (0..10_000).map(|n| json!({"say": format!("{n} ")})).collect();
    (1..10).rev().for_each(|n| events.insert(n * 1000, json!({"pause": 150})));
    desk.agent(json!([{"do": events}]));
    let (tap, mut owner, laptop, _) = on_the_relay(&desk);
    let mut rpc = at_desk(&laptop);
    rpc.result("session/send", message(&desk, "count"));
    let (mut heard, mut cursor, mut asked, mut cuts) = (String::new(), json!(0), 0u32, 0);
    loop {
        asked += 1;
        rpc.offer("log/read", json!({"log": "s1/1", "cursor": cursor, "wait": true}));
        if asked == 2 || asked.wrapping_mul(2_654_435_761) >> 30 == 0 {
            tap.cut();
        }
        let Some(reply) = rpc.try_receive() else {
            cuts += 1;
            until("the link is back", || try_desk(&laptop).map(|new| rpc = new).is_ok());
            continue;
        };
        let page = &reply["result"];
        let items = page["items"].as_array().unwrap().iter();
        heard.extend(items.filter(|item| item["type"] == "text").map(|item| text(&item["text"])));
        cursor = page["next"].clone();
        if page["ended"] == true && cuts > 0 {
            break;
        }
    }
    assert!(heard == (0..10_000).map(|n| format!("{n} ")).collect::<String>());

    let mut watcher = at_desk(&laptop);
    let port = set(&mut owner, json!({"lan": true, "port": 0, "addresses": ["127.0.0.1"]}))["settings"]["port"].take();
    assert_eq!(watcher.try_receive(), None, "the connection over the relay ends");
    let route =
        || laptop.connect_as_owner().result("remote/get", json!({}))["hosts"][0]["route"].take();
    assert_eq!(route(), "direct");

    desk.kill_daemon();
    let mut owner = desk.connect_as_owner();
    assert_eq!(at_desk(&laptop).result("session/send", message(&desk, "count"))["id"], "s1");
    assert_eq!(desk.prompts().len(), 1);
    set(&mut owner, json!({"lan": false}));
    assert!(TcpStream::connect(format!("127.0.0.1:{port}")).is_err());
    until("the link is on the relay", || try_desk(&laptop).is_ok() && route() == "relay");
}
