//! What a turn brings besides its prompt, and what it reports besides its reply.

use std::fs;

use base64::{Engine, engine::general_purpose::STANDARD};
use flowsmith_driver::Turn;
use flowsmith_protocol::{Tier, ToolStatus};
use flowsmith_testkit::model::{MCP_TOKEN, MCP_TOOL, Step};
use serde_json::{Value, json};

use super::world::World;
use crate::caller::run;

/// One red pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

pub async fn calls_our_tools_at_every_tier(world: &World) {
    let (settings, mut earlier) = (world.settings(), None);
    let [whole, partly] = &world.sandboxes;
    for (tier, sandbox) in [
        (Tier::ReadOnly, Some(partly)),
        (Tier::WorkspaceWrite, Some(whole)),
        (Tier::FullAccess, None),
    ] {
        let steps = [Step::mcp(MCP_TOOL, json!({"text": tier.to_string()}))];
        let turn = world.turn(&format!("Call us at {tier}"), earlier.as_ref(), steps);
        let turn = Turn { mcp: world.mcp(), tier, ..turn };
        let turn =
            sandbox.into_iter().fold(turn, |turn, sandbox| world.confine(turn, tier, sandbox));
        let seen = run(&world.driver, turn).await.done();
        let request = world.last_request();
        let shouted = tier.to_string().to_uppercase();
        assert!(
            request.tool_results.concat().contains(&shouted),
            "{:?} {seen:#?}",
            request.tool_results
        );
        let calls: Vec<_> = seen.tools().iter().map(|call| (&*call.title, call.status)).collect();
        assert_eq!(calls, [("Flowsmith: shout", ToolStatus::Done)], "{seen:#?}");
        assert!(!request.body.contains(MCP_TOKEN));
        if earlier.is_none() {
            let first = world.rig.model.requests().remove(0).body;
            assert!(first.contains(MCP_TOOL), "the model was not told of the tool");
        }
        earlier.get_or_insert(seen);
    }
    for process in fs::read_dir("/proc").unwrap().flatten() {
        let command = fs::read(process.path().join("cmdline")).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&command).contains(MCP_TOKEN));
    }
    assert_eq!(world.settings(), settings);
    let names = fs::read_dir(&world.repo).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.collect::<Vec<_>>(), [".git"]);
}

/// Most MCP clients give up after a minute, and our own limit on silence is shorter here too.
#[cfg(feature = "every-agent")]
pub async fn waits_for_a_slow_tool(world: &World) {
    let steps = [Step::mcp(MCP_TOOL, json!({"text": "at last", "seconds": 70}))];
    let stall = std::time::Duration::from_secs(60);
    let turn = Turn { mcp: world.mcp(), stall, ..world.turn("Wait for it", None, steps) };
    let seen = run(&world.driver, turn).await.done();
    assert!(world.last_request().tool_results.concat().contains("AT LAST"), "{seen:#?}");
}

pub async fn takes_effort_and_attachments(world: &World) {
    let [image, notes] = ["dot.png", "my notes.txt"].map(|name| world.rig.folder.join(name));
    fs::write(&image, STANDARD.decode(PNG).unwrap()).unwrap();
    fs::write(&notes, "GUILLEMOT\n").unwrap();
    let turn = world.turn("Look at these", None, [Step::read(notes.display().to_string())]);
    let turn = Turn { attachments: vec![image, notes.clone()], effort: Some("low".into()), ..turn };
    let turn = world.confine(turn, Tier::ReadOnly, &world.sandboxes[0]);
    let seen = run(&world.driver, turn).await.done();
    let request = world.last_request();
    assert!(
        request.prompt.contains(notes.to_str().unwrap()) && request.body.contains("GUILLEMOT"),
        "{seen:#?}"
    );
    // Some CLIs encode the image again, and every PNG begins alike.
    assert_eq!(
        request.body.contains(&PNG[..10]),
        !world.is(&["reasonix", "deepseek"]),
        "{seen:#?}"
    );

    let body: Value = request.body.parse().unwrap();
    let places = ["/output_config/effort", "/reasoning/effort", "/reasoning_effort"];
    let is_sent = places.iter().any(|place| body.pointer(place).is_some_and(|one| one == "low"));
    let is_ignored = seen.texts("notice").concat().contains("`low` is ignored");
    let has_levels = !world.is(&["gemini", "opencode", "kimi", "reasonix"]);
    assert_eq!((is_sent, is_ignored), (has_levels, !has_levels), "{seen:#?}");
}

pub async fn gives_up_its_sub_agents(world: &World) {
    let tool = match world.agent.id.as_str() {
        "claude" => "Agent",
        "codex" => "spawn_agent",
        "gemini" => "invoke_agent",
        "qwen" => "agent",
        "deepseek" => "subagent",
        _ => "task",
    };
    for sub_agents in [true, false] {
        run(&world.driver, Turn { sub_agents, ..world.turn("Alone?", None, []) }).await.done();
        let is_offered = world.last_request().body.contains(&format!("\"name\":\"{tool}\""));
        assert_eq!(is_offered, sub_agents);
    }
}

pub async fn reports_its_plan_and_fill(world: &World) {
    let steps = [
        Step::Tokens(50_000),
        Step::plan("Feed the gannet"),
        Step::Tokens(60_000),
        Step::say("Planned."),
    ];
    let turn = Turn { tier: Tier::FullAccess, ..world.turn("Plan it", None, steps) };
    let seen = run(&world.driver, turn).await.done();
    // Gemini tells only how many steps its plan has.
    let expected = Vec::from_iter((!world.is(&["gemini"])).then_some("Feed the gannet"));
    assert_eq!(seen.open_steps, expected, "{seen:#?}");
    let fills: Vec<_> = seen.contexts.iter().map(|fill| fill.used / 10_000).collect();
    assert_eq!(fills.last(), Some(&6), "{seen:#?}");
    // opencode reports only at the end of a turn.
    assert_eq!(fills.contains(&5), !world.is(&["opencode"]), "{seen:#?}");
    if world.is(&["claude"]) {
        // Its model takes a million, but it would compact here.
        assert!(seen.contexts.iter().all(|fill| fill.window == Some(367_000)), "{seen:#?}");
    }
}
