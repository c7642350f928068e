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

    let folders = ["r1", "r2"].map(|run| world.in_worktree(run, "pwd"));
    let about = |n: usize| json!({"folder": folders[n - 1], "query": "a", "target": "a.txt", "key": "none", "value": "v", "run": format!("r{n}"), "session": format!("s{n}"), "log": format!("s{n}/1"), "path": "none", "name": "heartbeat", "id": 0});
    let guarded = || TABLE.iter().filter(|(_, access)| *access != Access::Anyone);
    for &(method, access) in guarded() {
        let about = |n| {
            let mut params = about(n);
            match method {
                "index/outline" => params["path"] = "a.txt".into(),
                "memory/delete" => params["id"] = "none".into(),
                _ => {}
            }
            params
        };
        assert_eq!(refusal(&mut nobody, method, about(2)), "unauthenticated", "{method}");
        let own = match (access, method) {
            (Access::Person, _) => json!("forbidden"),
            // It may ask, and its run has no such document.
            (_, "run/document") => json!("invalid"),
            (_, "memory/delete") => json!("not-found"),
            _ => Value::Null,
        };
        assert_eq!(refusal(&mut agent, method, about(2)), own, "{method}");
        if !["daemon/status", "request/cancel"].contains(&method) && !method.starts_with("tool/") {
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
fn an_agent_searches_and_remembers_from_its_shell_but_only_in_its_own_folders() {
    let world = world();
    world.sh(
        "git init -q ../other; mkdir src; ln -s ../other link; echo 'fn retry() {}' > src/lib.rs",
    );
    world.sh("mkdir posing; echo \"gitdir: $ROOT/other/.git\" > posing/.git");
    let script = "cd src; flowsmith search retry > \"$ROOT/found\"; flowsmith memory store -k mine --value 'Retries are rare.'
        echo $FLOWSMITH_TOKEN > \"$ROOT/t\"; mv \"$ROOT/t\" \"$ROOT/token\"";
    world.agent(json!([{"do": [{"shell": script}, "hang"]}]));
    let connect = |tier| {
        world.sh(&format!("rm -f ../token; flowsmith chat go --detach --tier {tier}"));
        until("the agent has its token", || world.root.join("token").exists());
        let mut agent = world.connect_to("for-agents/agent.sock");
        agent.result("hello", json!({"token": world.sh("cat ../token"), "protocol": 1}));
        agent
    };
    let (mut agent, top) = (connect("workspace-write"), world.sh("pwd"));
    assert!(world.sh("cat ../found").contains("fn retry"));
    let mine = world.run("flowsmith memory get mine --json").exits(0).json();
    let origin = &mine["origin"];
    assert_eq!(
        [&origin["source"], &origin["agent"], &origin["session"]],
        ["agent", "scripted", "s1"]
    );

    for folder in ["..", "../other", "link", "src/../..", "posing", "missing"] {
        let params =
            json!({"folder": format!("{top}/{folder}"), "query": "a", "key": "k", "value": "v"});
        for method in ["index/search", "memory/store", "memory/list"] {
            assert_eq!(
                refusal(&mut agent, method, params.clone()),
                "forbidden",
                "{method} {folder}"
            );
        }
    }
    let wide = json!({"folder": top, "key": "k", "value": "v", "everyone": true, "all": true});
    for method in ["memory/store", "memory/list"] {
        assert_eq!(refusal(&mut agent, method, wide.clone()), "forbidden", "{method}");
    }
    // With this environment git would not be found.
    let lesson = json!({"folder": top, "key": "k", "value": "Paging starts at one.", "env": {"PATH": "/none"}, "origin": {"source": "person"}});
    assert_eq!(agent.result("memory/store", lesson)["origin"], *origin);
    let elsewhere = json!({"name": "memory_stats", "at": {"folder": format!("{top}/../other")}});
    assert!(text(&agent.result("tool/call", elsewhere)).contains("\"totalEntries\":2"));
    world.sh("flowsmith abort s1");

    world.agent(json!([{"do": [{"shell": script.lines().last()}, "hang"]}]));
    let mut reader = connect("read-only");
    let lesson = |key| json!({"folder": top, "key": key, "value": "Read only.", "id": mine["id"]});
    assert_eq!(refusal(&mut reader, "memory/delete", lesson("mine")), "forbidden");
    assert_ne!(refusal(&mut reader, "memory/store", lesson("mine")), Value::Null);
    assert_eq!(reader.result("memory/store", lesson("new"))["outcome"], "created");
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
fn only_hello_and_a_sign_in_need_no_token_and_the_agents_socket_gives_no_person_either() {
    let open = TABLE.iter().filter(|(_, access)| *access == Access::Anyone);
    assert_eq!(open.map(|(name, _)| *name).collect::<Vec<_>>(), ["hello", "browser/sign-in"]);

    let world = world();
    let code = json!({"code": cockpit::code(&world)});
    let mut agent = world.connect_to("for-agents/agent.sock");
    assert_eq!(refusal(&mut agent, "browser/sign-in", code.clone()), "forbidden");
    let browser = world.connect().result("browser/sign-in", code);
    for token in [browser, world.owner_token().into()] {
        assert_eq!(
            refusal(&mut agent, "hello", json!({"token": token, "protocol": 1})),
            "forbidden"
        );
    }
}

#[test]
fn the_port_refuses_foreign_hosts_and_origins_and_still_wants_a_token() {
    let world = world();
    let port = world.port();
    let ours = &port.address;
    let strangers =
        ["http://example.test", "null", "http://127.0.0.1:1", &format!("https://{ours}")]
            .map(|origin| format!("Host: {ours}\r\nOrigin: {origin}"));
    let hosts = ["example.test", "127.0.0.1", &format!("{ours}.example.test")]
        .map(|host| format!("Host: {host}"));
    for headers in strangers.iter().chain(&hosts) {
        assert_eq!(port.upgrade(headers).0, 403, "{headers}");
        for target in ["GET /", "GET /r/r1", "GET /assets/a.js", "POST /mcp"] {
            assert_eq!(port.request(target, headers).status, 403, "{target} {headers}");
        }
    }
    assert_eq!(port.request("POST /mcp", &format!("Host: {ours}")).status, 401);

    let (status, mut socket) = port.upgrade(&format!("Host: {ours}\r\nOrigin: http://{ours}"));
    assert_eq!(status, 101);
    let code = cockpit::code(&world);
    let shell = json!({"command": "c", "folder": "/", "columns": 80, "rows": 24});
    for (method, params) in [
        ("daemon/status", json!({})),
        ("terminal/open", shell),
        ("browser/invite", json!({})),
        ("browser/sign-in", json!({"code": "unknown"})),
        ("browser/sign-in", json!({"code": ""})),
        ("hello", json!({"token": code, "protocol": 1})),
    ] {
        assert_eq!(
            socket.call(method, params)["error"]["data"]["reason"],
            "unauthenticated",
            "{method}"
        );
    }
    let token = socket.call("browser/sign-in", json!({"code": code}))["result"].take();
    let again = socket.call("browser/sign-in", json!({"code": code}));
    assert_eq!(again["error"]["data"]["reason"], "unauthenticated");
    for token in [token, world.owner_token().into()] {
        assert_eq!(
            socket.call("hello", json!({"token": token, "protocol": 1}))["result"]["role"],
            "person"
        );
        assert!(text(&socket.call("daemon/status", json!({}))["result"]["url"]).ends_with(ours));
    }
}
