//! `doctor` on a project's hooks and MCP server.

use super::*;

fn wired(agents: &str) -> World {
    let world = world();
    assert_eq!(statuses(&doctor(&world, "-c hooks,mcp --fix")), "skipped, skipped");
    world.sh(&format!("flowsmith init --yes --agent {agents}"));
    world
}

#[test]
fn the_wired_commands_are_tried_and_what_is_gone_comes_back() {
    let world = wired("claude,codex");
    world.run("flowsmith doctor -c hooks,mcp").exits(0).says("4 ok").says("and listed");
    world.sh("flowsmith daemon stop; rm .mcp.json .claude/settings.json");
    assert_eq!(statuses(&doctor(&world, "-c hooks,mcp")), "failed fix, ok, failed fix, ok");
    assert_eq!(statuses(&doctor(&world, "-c hooks,mcp --fix")), "ok, ok, ok, ok");
    let before = snapshot(&world);
    doctor(&world, "-c hooks,mcp");
    assert_eq!((snapshot(&world), world.processes()), (before, Vec::new()));
}

#[test]
fn codex_is_not_made_to_trust_a_project_unasked() {
    let world = wired("codex");
    world.sh("rm ~/.codex/config.toml");
    world
        .run("flowsmith doctor -c hooks --fix")
        .exits(1)
        .says("does not trust")
        .says("flowsmith init");
    assert!(!world.root.join("user/.codex/config.toml").exists());
}

#[test]
fn a_program_that_the_repository_brings_is_never_run() {
    let world = wired("claude");
    program(&world, "tools/flowsmith", "echo > \"$ROOT/ran\"");
    let first = "PATH=\"$PWD/tools:$PATH\" ../bin/flowsmith doctor -c hooks,mcp --fix";
    world.run(first).exits(0).says("2 unknown");
    let theirs = world.repo.join("tools/flowsmith");
    world.write(
        ".mcp.json",
        &json!({"mcpServers": {"flowsmith": {"command": theirs, "args": ["mcp"]}}}).to_string(),
    );
    assert!(statuses(&doctor(&world, "-c mcp")).contains("unknown"));
    assert!(!world.root.join("ran").exists());
}

#[test]
fn a_flowsmith_on_the_path_that_does_not_work_fails() {
    let world = wired("claude");
    program(&world, "../old/flowsmith", "echo 'Error: unknown command' >&2; exit 2");
    let said = world.run("PATH=\"$ROOT/old:$PATH\" ../bin/flowsmith doctor -c hooks,mcp");
    said.exits(1).says("2 failed").says("unknown command");
}

#[test]
fn a_setting_that_switches_the_wiring_off_fails_by_its_file_and_key() {
    let world = wired("claude,codex");
    let fails = |seen: &str| {
        world.run("flowsmith doctor -c hooks,mcp --fix").exits(1).says("1 failed").says(seen);
    };
    let (own, local) = ("../user/.claude/settings.json", ".claude/settings.local.json");
    world.write(own, "\u{feff}{\"disableAllHooks\": true}\r\n");
    fails("user/.claude/settings.json sets `disableAllHooks`");
    world.write(local, r#"{"disableAllHooks": false, "disabledMcpjsonServers": ["flowsmith"]}"#);
    fails("settings.local.json names `flowsmith` in `disabledMcpjsonServers`");
    world.sh(&format!("rm {own} {local}; cp .claude/settings.json ../saved"));
    world.sh("sed -i '1s/{/{\"disableAllHooks\": true,/' .claude/settings.json");
    fails("since .claude/settings.json sets `disableAllHooks`");

    world.sh("cp ../saved .claude/settings.json; printf '[features]\\nhooks = false\\n' >> ~/.codex/config.toml");
    fails("user/.codex/config.toml sets `features.hooks = false`");
    world.sh("printf 'enabled = false\\n[features]\\nhooks = true\\n' >> .codex/config.toml");
    fails("sets `mcp_servers.flowsmith.enabled = false`");
}
