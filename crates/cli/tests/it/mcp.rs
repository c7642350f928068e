//! The official MCP conformance suite, against the daemon's HTTP endpoint.

use flowsmith_testkit::real::isolated;

use crate::*;

/// The others need the suite's own sample tools, or sessions, resources, prompts, logging and completion, which we do not offer.
const SCENARIOS: [&str; 4] =
    ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"];

/// The suite cannot send a token. This adds one, and puts the daemon's port for its own in `Host` and `Origin`.
const PROXY: &str = r#"
const [, , url, token] = process.argv, http = require("http"), theirs = new URL(url).port;
http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${token}` };
  for (const name of ["host", "origin"]) headers[name] &&= headers[name].replace(":18080", `:${theirs}`);
  request.pipe(http.request(url + request.url, { method: request.method, headers }, (reply) => {
    reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  }));
}).listen(18080, "127.0.0.1", () => console.log("ready"));
"#;

#[test]
fn the_applicable_server_scenarios_pass_and_no_token_gets_nothing() {
    #[expect(clippy::disallowed_methods, reason = "it is waited for, outside any runtime")]
    let install = || {
        std::process::Command::new(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../tools/mcp-conformance"
        ))
        .output()
        .unwrap()
    };
    // Inside the namespace there is no network to install from.
    if !flowsmith_testkit::real::is_isolated() {
        let installed = install();
        assert!(installed.status.success(), "{installed:?}");
    }
    isolated(|rig| {
        let world = World::in_rig(BINARY, &rig);
        let url = world.run("flowsmith daemon start --json").json()["url"].take();
        let anonymous = format!(
            "node -e 'fetch(\"{}/mcp\", {{method: \"POST\"}}).then(reply => console.log(reply.status))'",
            text(&url)
        );
        assert_eq!(world.sh(&anonymous), "401");

        world.write("proxy.js", PROXY);
        let mut proxy = world.command("env");
        let mut proxy = proxy
            .args(["node", "proxy.js", text(&url), &world.owner_token()])
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        std::io::Read::read_exact(proxy.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        let suite = "\"$(dirname \"$(command -v node)\")\"/../mcp-conformance/node_modules/.bin/conformance";
        let results = SCENARIOS.map(|name| {
            world.run(&format!("{suite} server --url http://127.0.0.1:18080/mcp --scenario {name}"))
        });
        proxy.kill().unwrap();
        proxy.wait().unwrap();
        for result in results {
            let result = result.exits(0).says(", 0 failed");
            assert!(!result.stdout.contains("Passed: 0/"), "{result}");
        }
    });
}
