//! Replacing a set-up of MoFlo or Claude Flow, and bringing it back.

use crate::*;

const GATE: &str = "node \"$CLAUDE_PROJECT_DIR/.claude/helpers/gate-hook.mjs\" check-before-scan";
const CONFIG: &str = ".flowsmith/config.yaml";
const BLOCK: &str = "<!-- MOFLO:INJECTED:START -->\nCall `mcp__moflo__memory_search`.\n<!-- MOFLO:INJECTED:END -->\n";

fn settings() -> Value {
    let mine = ["node .claude/helpers/mine.cjs", "~/.claude/statusline.sh", "cat moflo.yaml"];
    json!({
        "hooks": {
            "PreToolUse": [hook(mine[0]), hook(mine[1]), hook(mine[2]), {"matcher": "^Grep$", "hooks": [{"type": "command", "command": GATE, "timeout": 3000}]}],
            "TaskCreated": [hook("npx flo gate record-task-created")],
        },
        "statusLine": {"type": "command", "command": "node .claude/helpers/statusline.cjs"},
        "permissions": {"allow": ["Bash(*)"]},
        "enabledMcpjsonServers": ["mine", "moflo"],
    })
}

fn moflo() -> Project {
    Project::with(&[
        (
            "moflo.yaml",
            "gates:\n  memoryFirst: false\n  task_create_first: true\n  verify_before_done: no\n",
        ),
        (CONFIG, "checks: [make]"),
        (SETTINGS, &format!("{:#}", settings())),
        (".claude/settings.local.json", &json!({"hooks": {"Stop": [hook(GATE)]}}).to_string()),
        (
            ".mcp.json",
            r#"{"mcpServers": {"moflo": {"command": "node"}, "mine": {"command": "x"}}}"#,
        ),
        ("CLAUDE.md", &format!("Mine.\n\n{BLOCK}")),
        ("AGENTS.md", "Also mine.\n\n<!-- MOFLO:AGENTS:START -->\nx\n<!-- MOFLO:AGENTS:END -->\n"),
        (".claude/skills/quicken/SKILL.md", "Search with mcp__moflo__memory_search."),
        (".claude/skills/perf-audit/SKILL.md", "See quicken."),
        (".claude/skills/guidance/SKILL.md", "Mine."),
    ])
}

#[test]
fn moflo_is_replaced_and_comes_back_to_the_byte() {
    let project = moflo();
    let before = project.tree();
    let view = project.wire();
    assert_eq!(view.migrates, ["MoFlo"]);
    assert_noted(&view, "`Bash(*)`");
    let now = project.json(SETTINGS);
    let groups = now["hooks"]["PreToolUse"].as_array().unwrap();
    assert_eq!(groups[..3], settings()["hooks"]["PreToolUse"].as_array().unwrap()[..3]);
    assert_eq!((groups.len(), &now["hooks"]["TaskCreated"]), (4, &Value::Null));
    assert_eq!(now["enabledMcpjsonServers"], json!(["mine", "flowsmith"]));
    assert_eq!(now["statusLine"]["command"], "flowsmith statusline");
    assert_eq!(project.json(".claude/settings.local.json"), json!({}));
    let servers = project.json(".mcp.json");
    assert_eq!(
        Vec::from_iter(servers["mcpServers"].as_object().unwrap().keys()),
        ["flowsmith", "mine"]
    );
    assert!(!(project.read("CLAUDE.md") + &project.read("AGENTS.md")).contains("MOFLO"));
    assert!(project.read(".claude/skills/perf-audit/SKILL.md").contains("flowsmith check"));
    assert_eq!(project.read(".claude/skills/guidance/SKILL.md"), "Mine.");
    assert!(
        project
            .read(CONFIG)
            .contains("\ngates:\n  memory_first: false\n  check_before_stop: false\n#")
    );

    let again = project.wire();
    assert!(again.changes.is_empty() && again.migrates.is_empty());
    project.remove();
    assert_eq!(project.tree(), before);
}

#[test]
fn moflo_comes_back_into_files_that_were_edited() {
    let project = moflo();
    project.wire();
    project.edit(SETTINGS, "Bash(*)", "Read");
    project.edit(".mcp.json", "\"x\"", "\"y\"");
    project.edit("CLAUDE.md", "Mine.", "All mine.");
    project.edit(CONFIG, "make", "just");
    project.remove();
    let mut expected = settings();
    expected["permissions"]["allow"][0] = "Read".into();
    assert_eq!(project.json(SETTINGS), expected);
    assert_eq!(
        project.json(".mcp.json"),
        json!({"mcpServers": {"moflo": {"command": "node"}, "mine": {"command": "y"}}})
    );
    assert_eq!(project.read("CLAUDE.md"), format!("All mine.\n\n{BLOCK}"));
    assert_eq!(project.read(CONFIG), "checks: [just]\n");
}

#[test]
fn gates_are_only_named_where_they_cannot_be_added() {
    for own in ["gates: {guard: true}\n", "{checks: [make]}\n"] {
        let project = moflo();
        project.write(CONFIG, own);
        assert_noted(&project.wire(), "memory_first, check_before_stop");
        assert_eq!(project.read(CONFIG), own);
    }
}

#[test]
fn claude_flow_loses_only_the_chapters_that_name_it() {
    let command = "cat | jq -r .x | xargs -I {} npx claude-flow@alpha hooks pre-edit --file {}";
    let project = Project::with(&[
        (SETTINGS, &json!({"hooks": {"PreToolUse": [hook(command)]}}).to_string()),
        (".mcp.json", r#"{"mcpServers": {"claude-flow@alpha": {"command": "npx"}}}"#),
        (
            "CLAUDE.md",
            "# Claude Code Configuration - RuFlo V3\n\n## Swarms\n\n```\n# start\nnpx claude-flow swarm\n```\n\n## Ours\n\nTabs.\n",
        ),
    ]);
    let before = project.tree();
    assert_eq!(project.wire().migrates, ["Claude Flow"]);
    assert!(project.tree().values().all(|text| !text.contains("claude-flow")));
    assert!(project.read("CLAUDE.md").contains("V3\n\n## Ours\n\nTabs.\n"));
    assert!(project.wire().changes.is_empty());
    project.remove();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_script_with_one_of_their_names_is_the_persons_where_they_never_were() {
    let project =
        Project::with(&[(SETTINGS, &json!({"hooks": {"Stop": [hook(GATE)]}}).to_string())]);
    assert!(project.wire().migrates.is_empty());
    assert_eq!(project.json(SETTINGS)["hooks"]["Stop"][0], hook(GATE));
}

#[test]
fn a_command_that_also_does_something_of_the_persons_is_kept_and_named() {
    let shared = [
        "./lint.sh && npx moflo hooks post-edit",
        "npx moflo hooks post-edit || bash lint.sh",
        "npx moflo hooks post-edit\nnpm run lint",
        "sh -c 'node .claude/helpers/gate.cjs x; node mine.js'",
        "jq -r .x | xargs prettier --write; flo hooks post-edit",
        "npx moflo hooks notify --message \"$(./mine)\"",
        "jq -r .x >> edits.log; npx moflo hooks post-edit",
    ];
    let theirs = [
        GATE,
        "cat | jq -r '.x // empty' | tr '\\n' '\\0' | xargs -0 -I {} npx claude-flow@alpha hooks pre-edit --file '{}'",
        "[ -n \"$X\" ] && npx -y @claude-flow/cli@latest hooks route --task \"$X\" 2>/dev/null || true",
        "cd \"$CLAUDE_PROJECT_DIR\" && pnpm exec flo gate x >/dev/null 2>&1; exit 0",
        "\"$CLAUDE_PROJECT_DIR\"/.claude/statusline-command.sh",
        "bash .claude/statusline.sh",
        "node node_modules/moflo/bin/hooks.mjs post-edit",
    ];
    let cases = shared.map(|it| (it, true)).into_iter().chain(theirs.map(|it| (it, false)));
    for (command, is_kept) in cases {
        let file = json!({"hooks": {"Stop": [hook(command)]}, "statusLine": {"command": command}});
        let project = Project::with(&[("moflo.yaml", ""), (SETTINGS, &file.to_string())]);
        let (view, now) = (project.wire(), project.json(SETTINGS));
        let is_named = view.notes.iter().any(|note| note.ends_with(command));
        let has_hook = now["hooks"]["Stop"][0] == hook(command);
        let has_line = now["statusLine"]["command"] == command;
        assert_eq!([is_named, has_hook, has_line], [is_kept; 3], "{command}");
    }
}
