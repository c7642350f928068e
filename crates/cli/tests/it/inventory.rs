//! The commands about what the CLIs already have. The inventory's own tests cover each CLI's files.

use flowsmith_testkit::{model::Step, real::isolated};
use serde_json::json;

use crate::*;

#[test]
fn a_skill_goes_from_a_catalogue_to_an_agent_and_runs_by_name_with_any() {
    let world = world();
    world.write(
        "../shop/分页/SKILL.md",
        "---\nname: paging\ndescription: 给列表加分页\n---\nUse CURSORS.\n",
    );
    world.write(".claude/commands/review/deep.md", "Review $ARGUMENTS deeply.");
    world.run("flowsmith skills search").exits(2).says("no catalogue is set");
    world.settings(&format!("catalogues: [{}]", json!(world.root.join("shop"))));
    world
        .run("flowsmith skills search 分页; flowsmith skills show paging")
        .exits(0)
        .says("给列表加分页")
        .says("Use CURSORS.");
    world
        .run("flowsmith skills install paging --agent claude")
        .exits(0)
        .says(".claude/skills/paging");
    world.run("flowsmith skills").exits(0).says("/paging").says("/review:deep");

    world.sh("flowsmith chat '/review:deep the router'; flowsmith chat '/paging users'; flowsmith chat '/users is slow'");
    let told: Vec<_> =
        world.prompts().iter().map(|prompt| text(&prompt["prompt"]).to_owned()).collect();
    assert!(
        told[0].starts_with("Review the router deeply.")
            && told[1].contains("Use CURSORS.")
            && told[2].starts_with("/users is slow"),
        "{told:?}"
    );
    assert_eq!(world.sh("flowsmith skills remove paging >&2; ls -A ~/.claude/skills"), "");
}

#[test]
fn a_meter_is_installed_read_and_removed() {
    let world = world();
    world.write(
        "../meter/manifest.json",
        r#"{"id": "mine", "name": "Mine", "type": "statusbar-usage", "entry": "read"}"#,
    );
    world.write("../meter/read", "#!/bin/sh\necho '{\"window5h\": {\"used\": 1, \"limit\": 4}}'\n");
    world
        .run("chmod +x ../meter/read; flowsmith meters install ../meter; flowsmith meters")
        .exits(0)
        .says("25% of 5h");
    world
        .run("flowsmith meters remove mine >&2; flowsmith meters list --json | grep -c mine")
        .exits(1);
}

#[test]
fn a_session_of_claude_codes_own_goes_on_with_codex_and_is_left_as_it_was() {
    isolated(|rig| {
        let world = real::clone(&rig);
        rig.model.on("OTTER", [Step::say("HERON")]).on("MARTEN", [Step::say("IBIS")]);
        let stored = "cat ~/.claude/projects/*/*.jsonl | sha256sum";
        let before = world.sh(&format!("claude -p OTTER >&2; {stored}"));
        let found = world.run("flowsmith import --json").exits(0).json();
        assert_eq!([&found[0]["agent"], &found[0]["title"]], ["claude", "OTTER"]);
        world
            .run(&format!("flowsmith import {}; flowsmith logs s1", found[0]["id"]))
            .exits(0)
            .says("chat --session s1")
            .says("HERON");
        assert_eq!(world.sh("flowsmith chat -s s1 MARTEN --agent codex"), "IBIS");
        assert_eq!(
            (rig.model.requests().pop().unwrap().body.matches("HERON").count(), world.sh(stored)),
            (1, before)
        );

        world
            .run("codex mcp add docs -- true; flowsmith extensions codex")
            .exits(0)
            .says("docs  MCP server")
            .says("extensions codex login NAME");
    });
}
