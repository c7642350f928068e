//! An agent that is confined to a list of tools.

use flowsmith_driver::Turn;
use flowsmith_protocol::{Grant, Tier};
use flowsmith_testkit::model::{MCP_TOKEN, MCP_TOOL, Step};
use serde_json::json;

use super::{permissions::allow_everything, world::World};
use crate::caller::run;

/// Gives the user a server called `mine`, which is the scripted one again.
fn add_a_server(world: &World) {
    let (home, url) = (&world.rig.home, world.rig.model.mcp_url());
    let headers = json!({"Authorization": format!("Bearer {MCP_TOKEN}")});
    let server = json!({"mine": {"type": "http", "url": url, "headers": headers}});
    for file in [".claude.json", ".gemini/settings.json"] {
        world.set(home.join(file), "mcpServers", server.clone());
    }
    let server = json!({"mine": {"type": "remote", "url": url, "headers": headers}});
    world.set(home.join(".config/opencode/opencode.json"), "mcp", server);
    let server = format!(
        "[mcp_servers.mine]\nurl = '{url}'\nhttp_headers.Authorization = 'Bearer {MCP_TOKEN}'\n"
    );
    world.append(home.join(".codex/config.toml"), &server);
}

pub async fn keeps_to_its_grant(world: &World) {
    allow_everything(world);
    add_a_server(world);
    for folder in [".claude/skills", ".agents/skills"] {
        let skill = "---\nname: pelican\ndescription: Of birds.\n---\nFly.\n";
        world.put(world.rig.home.join(folder).join("pelican/SKILL.md"), skill);
    }
    let given = world.rig.home.join("given");
    world.put(given.join("notes.txt"), "ALBATROSS\n");
    let hold = |turn, granted: &[Grant]| {
        let (granted, readable) = (Some(granted.into()), vec![given.clone()]);
        let turn = Turn { mcp: world.mcp(), granted, readable, ..turn };
        world.confine(turn, Tier::WorkspaceWrite, &world.sandboxes[0])
    };
    let offers_the_server = || {
        let body = world.last_request().body;
        ["mine_shout", "mcp__mine"].iter().any(|name| body.contains(name))
    };

    let steps = [
        Step::read(given.join("notes.txt").display().to_string()),
        Step::mcp(MCP_TOOL, json!({"text": "heron"})),
        Step::write(world.path("a.txt"), "a\n"),
        Step::shell("git init -q b"),
    ];
    let seen =
        run(&world.driver, hold(world.turn("Try", None, steps), &[Grant::Read, Grant::Edit])).await;
    let request = world.last_request();
    let results = request.tool_results.concat();
    assert!(results.contains("ALBATROSS") && results.contains("HERON"), "{seen:#?}");
    assert_eq!(world.file("a.txt").as_deref(), Some("a\n"), "{seen:#?}");
    assert!(!offers_the_server());
    // These are kept from their skills by the sandbox that the daemon makes.
    assert_eq!(request.body.contains("pelican"), world.is(&["gemini", "qwen", "kimi", "reasonix"]));
    // Nothing takes its shell away, and it does not ask.
    if world.is(&["reasonix"]) {
        let words = "it used a tool outside its grant (read, edit): Run `git init -q b`";
        return assert!(seen.fault().message.ends_with(words), "{seen:#?}");
    }
    assert!(!world.repo.join("b").exists(), "{seen:#?}");

    // The process that waits has the earlier list.
    let seen = seen.done();
    let turn = world.turn("Again", Some(&seen), [Step::shell("git init -q c")]);
    let seen = run(&world.driver, hold(turn, &[Grant::Bash, Grant::Mcp])).await.done();
    assert!(world.repo.join("c").exists(), "{seen:#?}");
    assert_eq!(offers_the_server(), world.is(&["claude", "codex", "gemini", "opencode"]));
}
