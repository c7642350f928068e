//! The browser, MCP servers and connectors, through the real binary and inside its sandbox.

use flowsmith_testkit::services::{Site, reply};

use super::cast;
use crate::*;

const SDK_SERVER: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../actions/tests/it/tools/server.cjs");

/// The world's own PATH has only a few programs.
pub(super) fn with_programs(mut world: World) -> World {
    let path = [world.env[std::ffi::OsStr::new("PATH")].clone(), std::env::var_os("PATH").unwrap()];
    world.env.insert("PATH".into(), path.join(":".as_ref()));
    world.env.extend(std::env::vars_os().filter(|(name, _)| name == "FLOWSMITH_CHROMIUM"));
    world
}

fn store_token(world: &World) {
    world.sh("printf hush-hush-1234 | flowsmith credentials set TOKEN");
}

#[test]
fn a_spell_signs_in_with_a_browser_that_stays_in_its_scope() {
    let (world, other) = (with_programs(world()), Site::start(|_| reply(200, &[], "")));
    let image = other.url("/pixel");
    let site = Site::start(move |heard| {
        let page = match heard.method.as_str() {
            "POST" => format!("<h1>Balance: 12</h1><img src='{image}'>"),
            _ => "<form method=post action=/account><input name=who><input name=key type=password><button>Sign in</button>".into(),
        };
        reply(200, &[("content-type", "text/html")], page)
    });
    store_token(&world);
    let spell = r#"
name: balance
arguments:
  who: { type: string, required: true }
steps:
  - id: bank
    type: browser
    capabilities: { net: ["SITE"] }
    config:
      userDataDir: profile
      actions:
        - { action: open, url: "SITE" }
        - { action: fill, selector: "[name=who]", value: "{args.who}" }
        - { action: type, selector: "[name=key]", value: "{credentials.TOKEN}" }
        - { action: click, selector: "text=Sign in" }
        - { action: wait, urlPattern: "**/account" }
        - { action: get-text, selector: h1, outputVar: balance }
        - { action: evaluate, expression: "document.images[0].naturalWidth", outputVar: width }
        - { action: screenshot }
  - id: keep
    type: bash
    config:
      command: echo "{bank.balance} {bank.width} {bank.actionsExecuted}" > seen; head -c 4 "{bank.screenshot_path}" | tail -c 3 >> seen
"#;
    let said = cast(&world, &spell.replace("SITE", &site.url("/")), "--arg \"who=a');x\"").exits(0);
    assert!(!said.to_string().contains("hush"), "{said}");
    assert_eq!(world.sh("cat seen"), "Balance: 12 0 8\nPNG");
    let posted = site.heard().into_iter().find(|it| it.method == "POST").unwrap();
    assert_eq!(posted.body, "who=a%27%29%3Bx&key=hush-hush-1234");
    assert!(other.heard().is_empty());
    assert_eq!(
        world.sh("git status --porcelain -uall"),
        "?? seen",
        "no cookie or screenshot gets committed"
    );
    world.run("grep -rl hush-hush \"$FLOWSMITH_HOME\"").exits(1);
}

#[test]
fn a_spell_calls_the_projects_mcp_server_with_a_credential() {
    let mut world = with_programs(world());
    world.env.insert("NODE_PATH".into(), flowsmith_testkit::mcp_sdk().into());
    store_token(&world);
    let server = serde_json::json!({"command": "node", "args": [SDK_SERVER], "env": {"TOKEN": "${TOKEN:-none}"}});
    world.write(".mcp.json", &serde_json::json!({"mcpServers": {"sdk": server}}).to_string());
    let spell = r#"
name: calls
steps:
  - { id: all, type: mcp, config: { action: list-servers } }
  - { id: list, type: mcp, config: { action: list-tools, server: "{all.servers.0}" } }
  - { id: sum, type: mcp, config: { server: sdk, tool: "{list.tools.0.name}", arguments: { a: 2, b: 3 } } }
  - { id: plain, type: mcp, config: { server: sdk, tool: about } }
  - { id: named, type: mcp, capabilities: { credentials: [TOKEN] }, config: { server: sdk, tool: about } }
  - { id: bad, type: mcp, continueOnError: true, config: { server: sdk, tool: refuse } }
  - id: keep
    type: bash
    config:
      command: |
        echo "{list.tools.4.inputSchema.type} {sum.structuredContent.theSum} {bad.isError} {bad.content.0.text}" > seen
        echo "{plain.content.1.mimeType} {plain.structuredContent.token} {named.structuredContent.token}" >> seen
"#;
    cast(&world, spell, "").exits(0);
    // Only the step that names the credential gets it, and what comes back of it is hidden.
    assert_eq!(world.sh("cat seen"), "object 5 true no such ticket\nimage/png none [redacted]");
}

#[test]
fn our_own_mcp_server_serves_a_step_only_outside_the_sandbox() {
    let world = world();
    world.write(
        ".mcp.json",
        r#"{"mcpServers": {"flowsmith": {"command": "flowsmith", "args": ["mcp"]}}}"#,
    );
    let spell = "name: own\nsteps:\n  - id: keep\n    type: mcp\n    \
        config: { server: flowsmith, tool: memory_store, arguments: { key: tea, value: Green tea wants 80 degrees } }";
    // The sandbox hides the daemon, whose tools would get round the step's permit.
    cast(&world, spell, "").exits(1).says("`memory_store` of the MCP server `flowsmith` failed");
    world.settings("sandbox: { use: off }");
    cast(&world, spell, "").exits(0);
    world.run("flowsmith memory list").exits(0).says("tea");
}

#[test]
fn a_personal_connector_runs_in_the_sandbox_that_hides_the_other_settings() {
    let (world, site) = (world(), Site::start(|_| reply(200, &[], "up")));
    let connector = r#"#!/bin/sh
here=$(dirname "$0")
settings=$(cat "$here/../config.yaml" | wc -c)
touch "$here/written"
site=$(python3 -c 'import urllib.request as web; print(web.urlopen("SITE").read().decode())')
printf '{"outputs": {"request": %s, "beside": "%s", "settings": %d, "site": "%s"}}' "$(cat)" "$(cat "$here/lib/word")" "$settings" "$site"
"#;
    world.write("$FLOWSMITH_HOME/connectors/probe.sh", &connector.replace("SITE", &site.url("/")));
    world.write("$FLOWSMITH_HOME/connectors/lib/word", "hello");
    world.sh("chmod +x \"$FLOWSMITH_HOME/connectors/probe.sh\"");
    let spell = r#"
name: probes
steps:
  - { id: off, type: probe, config: { action: look, someText: "x; touch marker" } }
  - { id: up, type: probe, capabilities: { net: [] } }
  - id: keep
    type: bash
    config:
      command: echo "{off.request.action}|{off.request.inputs.someText}|{off.beside}|{off.settings}|{off.site}|{up.site}" > seen
"#;
    cast(&world, spell, "").exits(0);
    assert_eq!(world.sh("cat seen"), "look|x; touch marker|hello|0||up");
    assert_eq!(
        world.sh("ls \"$FLOWSMITH_HOME/connectors\" . | grep -c 'written\\|marker' || :"),
        "0"
    );
    assert_eq!(site.heard().len(), 1);

    world.write(".flowsmith/connectors/greet.js", "export default { type: 'greet' }");
    cast(&world, "name: old\nsteps: [{ id: a, type: greet }]", "")
        .exits(1)
        .says("#!/usr/bin/env node");
}
