//! Calls to a server made with MCP's official TypeScript SDK, and to broken ones.

use flowsmith_actions::mcp;
use flowsmith_protocol::Capability::{Net, Shell};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{Step, fails, passes, with};

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/tools/server.cjs");

fn step(net: &[&str]) -> Step {
    let mut step = Step::new(&[(Shell, &[]), (Net, net)]);
    step.set("NODE_PATH", flowsmith_testkit::mcp_sdk().to_str().unwrap());
    step
}

fn request(server: &Value, tool: &str) -> mcp::Params {
    with(
        json!({"server": "it", "tool": tool, "arguments": {"a": 2, "b": 3}, "servers": {"it": server}}),
    )
}

fn shell(script: &str) -> Value {
    json!({"command": "sh", "args": ["-c", script]})
}

#[tokio::test]
async fn a_server_of_the_projects_file_is_started_with_its_variables() {
    let mut step = step(&[]);
    step.set("SERVER", SERVER);
    step.reach.variables.push(("SECRET".into(), "t1 ${SERVER}".into()));
    let server = json!({
        "command": "${NODE:-node}", "args": ["${SERVER}", "a; $b", 8], "env": {"TOKEN": "<${SECRET}>"},
        "cwd": "sub", "url": null, "alwaysLoad": true,
    });
    let others = json!({"command": "${UNSET}"});
    let file = json!({"mcpServers": {"it": server, "absent": others, "off": {"command": "x", "disabled": true}}});
    step.write(".mcp.json", &format!("\u{feff}// Ours\n{file:#}").replace('\n', "\r\n"));
    let folder = step.write("sub/file", "").with_file_name("");

    let done = passes(mcp::call(with(json!({"server": "it", "tool": "about"})), &step.reach).await);
    let about = json!({"args": ["a; $b", "8"], "token": "<t1 ${SERVER}>", "folder": folder.canonicalize().unwrap()});
    let content = json!([{"type": "text", "text": "Here:"}, {"type": "image", "data": "AA==", "mime_type": "image/png"}]);
    let data = json!({"server": "it", "tool_name": "about", "is_error": false, "content": content, "structured_content": about});
    assert_eq!((done.data, &*done.output), (data, "Here:\n[image]"));
    assert!(!step.has_processes());

    let listed = passes(mcp::servers(with(json!({})), &step.reach).await);
    assert_eq!(listed.data, json!({"servers": ["absent", "it"]}));
    let tools = |name| mcp::tools(with(json!({"server": name})), &step.reach);
    fails(
        &tools("absent").await,
        &["`absent` in .mcp.json needs the variable UNSET", "credentials: [UNSET]"],
    );
    fails(&tools("It").await, &["no MCP server \"It\"", "It has: absent, it."]);
    step.write(".mcp.json", "{\"mcpServers\": {\n\"it\": }}");
    fails(&tools("it").await, &[".mcp.json", "line 2"]);
    step.write(".mcp.json", "{\"servers\": {}}");
    fails(&tools("it").await, &["an object called `mcpServers`"]);
}

#[tokio::test]
async fn a_failed_call_says_why_and_a_tools_error_keeps_its_data() {
    let (step, server) = (step(&[]), json!({"command": "node", "args": [SERVER]}));
    let call = |tool| mcp::call(request(&server, tool), &step.reach);
    let (refused, died, flooded) = tokio::join!(call("refuse"), call("die"), call("flood"));
    fails(&refused, &["`refuse` of the MCP server `it` failed: no such ticket"]);
    let data = refused.unwrap().data;
    assert_eq!((&data["is_error"], &data["structured_content"]), (&json!(true), &json!({"id": 7})));
    fails(&died, &["did not run `die`: it ended with exit code 3", "error ends:\nout of cheese"]);
    fails(&flooded, &["more than 4 MB"]);
}

#[tokio::test]
async fn a_web_server_is_called_with_its_headers_and_all_pages_of_tools_are_read() {
    let step = step(&["127.0.0.1"]);
    let mut process =
        step.reach.host.spawn(step.reach.launch("node").args([SERVER, "http"])).unwrap();
    let port =
        BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let at = |host, token| json!({"type": "http", "url": format!("http://{host}:{port}/mcp?key=hush"), "headers": {"Authorization": token}});
    let server = at("127.0.0.1", "Bearer t1");

    let done = passes(mcp::call(request(&server, "add"), &step.reach).await);
    assert_eq!((&*done.output, &done.data["structured_content"]), ("5", &json!({"theSum": 5})));
    let listed = passes(mcp::tools(request(&server, ""), &step.reach).await);
    assert_eq!(listed.output, "add\nabout\nrefuse\ndie\nflood");
    let last = json!({"name": "flood", "description": "It does flood", "input_schema": {"type": "object"}});
    assert_eq!(listed.data["tools"][4], last);

    let call = async |server: &Value, tool| mcp::call(request(server, tool), &step.reach).await;
    fails(&call(&server, "nope").await, &["did not run `nope`", "Unknown tool nope"]);
    fails(&call(&at("127.0.0.1", "Bearer t2"), "add").await, &["wants a sign-in", "`headers`"]);
    fails(&call(&at("127.0.0.1", "a\r\nX: b"), "add").await, &["header \"Authorization\""]);
    fails(&call(&at("localhost", "Bearer t1"), "add").await, &["`net` does not allow localhost"]);
    drop(process);
    assert!(!fails(&call(&server, "add").await, &["did not start", "refused"]).contains("hush"));
}

#[tokio::test]
async fn a_server_that_has_no_handshake_is_discovered() {
    let script = r#"
import json, sys
results = {
    "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, "ttlMs": 0, "cacheScope": "private"},
    "tools/call": {"content": [], "structuredContent": {"new": True}},
}
for request in map(json.loads, sys.stdin):
    result = results.get(request["method"])
    reply = {"result": {"resultType": "complete", **result}} if result else {"error": {"code": -32601, "message": "no"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request.get("id"), **reply}), flush=True)
"#;
    let server = json!({"command": "python3", "args": ["-c", script]});
    assert_eq!(
        passes(mcp::call(request(&server, "add"), &step(&[]).reach).await).output,
        r#"{"new":true}"#
    );
}

#[tokio::test]
async fn a_server_that_does_not_start_is_quoted() {
    let mut step = step(&[]);
    let cases: [(Value, &[&str]); 7] = [
        (
            shell("echo \"no ${KEY:-key}\" >&2; exit 9"),
            &["`it` did not start: it ended with exit code 9", "no key"],
        ),
        (shell("echo usage: server DIR"), &["exit code 0", "output ends:\nusage: server DIR"]),
        (shell("yes junk"), &["keeps printing what is not MCP", "junk\njunk"]),
        (json!({"command": "no-such-server"}), &["the program no-such-server was not found"]),
        (json!({"command": "node", "args": "a b"}), &["args: invalid type"]),
        (
            json!({"type": "sse", "url": "http://127.0.0.1/sse"}),
            &["transport `sse`", "streamable HTTP"],
        ),
        (json!({"url": "file:///mcp"}), &["no http or https address"]),
    ];
    for (server, words) in cases {
        fails(&mcp::call(request(&server, "add"), &step.reach).await, words);
    }
    step.set("MCP_TIMEOUT", "50");
    let silent =
        mcp::call(request(&shell("cat >/dev/null; echo waited >&2"), "add"), &step.reach).await;
    fails(&silent, &["no answer came in 50 ms", "MCP_TIMEOUT"]);
    assert!(!step.has_processes());
}
