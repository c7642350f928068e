use std::{
    io::{Read, Write},
    net::TcpStream,
};

use flowsmith_protocol::method::{Access, TABLE};
use flowsmith_testkit::world::{Rpc, until};
use serde_json::{Value, json};

use crate::*;

fn refusal(rpc: &mut Rpc, method: &str, params: Value) -> Value {
    rpc.call(method, params)["error"]["data"]["reason"].take()
}

#[test]
fn every_method_tells_a_person_an_agent_a_stale_token_and_none_apart() {
    let world = at_the_gate(checked_world());
    world.agent(json!([{"do": [{"shell": "echo $FLOWSMITH_TOKEN > \"$ROOT/t\"; mv \"$ROOT/t\" \"$ROOT/token\""}, "hang"]}]));
    world.sh("flowsmith run task --detach");
    until("the agent has its token", || world.root.join("token").exists());
    let hello = json!({"token": world.sh("cat ../token"), "protocol": 1});
    let (mut nobody, mut agent) = (world.connect(), world.connect());
    assert_eq!(agent.result("hello", hello.clone())["role"], "agent");

    let about = |n| json!({"run": format!("r{n}"), "session": format!("s{n}"), "log": format!("s{n}/1"), "name": "heartbeat"});
    let guarded = || TABLE.iter().filter(|(_, access)| *access != Access::Anyone);
    for &(method, access) in guarded() {
        assert_eq!(refusal(&mut nobody, method, about(2)), "unauthenticated", "{method}");
        let own = if access == Access::Person { json!("forbidden") } else { Value::Null };
        assert_eq!(refusal(&mut agent, method, about(2)), own, "{method}");
        if method != "daemon/status" && !method.starts_with("tool/") {
            assert_eq!(refusal(&mut agent, method, about(1)), "forbidden", "{method}");
        }
    }
    world
        .run("FLOWSMITH_TOKEN=$(cat ../token) flowsmith approve g1")
        .exits(1)
        .says("only a person");

    world.sh("flowsmith abort r2");
    assert_eq!(refusal(&mut nobody, "hello", hello), "unauthenticated");
    for (method, _) in guarded() {
        assert_eq!(refusal(&mut agent, method, about(2)), "unauthenticated", "{method}");
    }
    assert_eq!(world.status("r1")["gates"][0]["id"], "g1");
    assert_eq!(
        world.sh("cd \"$FLOWSMITH_HOME\"; find . owner.token daemon.sock -maxdepth 0 -perm /077"),
        ""
    );
}

#[test]
fn a_malformed_request_gets_an_error_and_the_connection_goes_on() {
    let world = world();
    let mut rpc = world.connect_as_owner();
    for line in
        ["{", "[]", r#"{"jsonrpc":"1.0","id":1,"method":"gate/list"}"#, &"[".repeat(100_000)]
    {
        rpc.send_line(line);
        assert_eq!(rpc.receive()["error"]["code"], -32700);
    }
    assert_eq!(refusal(&mut rpc, "run/explode", json!({})), "unknown-method");
    assert_eq!(refusal(&mut rpc, "run/get", json!({"run": 7})), "invalid");
    assert_eq!(rpc.result("gate/list", Value::Null), json!([]));
}

#[test]
fn the_port_refuses_foreign_hosts_and_origins_and_still_wants_a_token() {
    let world = world();
    let url = world.run("flowsmith daemon start --json").json()["url"].take();
    let ours = text(&url).trim_start_matches("http://");
    let upgrade = |headers: String| {
        let mut stream = TcpStream::connect(ours).unwrap();
        let keys = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        write!(stream, "GET /rpc HTTP/1.1\r\n{headers}\r\n{keys}\r\n\r\n").unwrap();
        let head = read_until(&mut stream, "\r\n\r\n");
        (head[9..12].to_owned(), stream)
    };
    for origin in ["http://example.test", "null", "http://127.0.0.1:1"] {
        assert_eq!(upgrade(format!("Host: {ours}\r\nOrigin: {origin}")).0, "403", "{origin}");
    }
    assert_eq!(upgrade("Host: example.test".into()).0, "403");

    let (status, mut socket) = upgrade(format!("Host: {ours}\r\nOrigin: http://{ours}"));
    assert_eq!(status, "101");
    let mut call = |method, params| {
        let request =
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
        // One short text frame, masked with zeroes.
        socket
            .write_all(
                &[&[0x81, 0x80 | request.len() as u8, 0, 0, 0, 0], request.as_bytes()].concat(),
            )
            .unwrap();
        read_until(&mut socket, "}}")
    };
    assert!(call("daemon/status", json!({})).contains("unauthenticated"));
    assert!(call("hello", json!({"token": world.owner_token(), "protocol": 1})).contains("person"));
    assert!(call("daemon/status", json!({})).contains(ours));
}

fn read_until(stream: &mut TcpStream, end: &str) -> String {
    let mut bytes = Vec::new();
    while !bytes.ends_with(end.as_bytes()) {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap();
        bytes.extend(byte);
    }
    String::from_utf8_lossy(&bytes).into()
}
