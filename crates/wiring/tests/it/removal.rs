//! Taking the wiring back from files that have been edited since, or that came with a clone.

use crate::*;

const HEALER: &str = ".claude/skills/healer/SKILL.md";

#[test]
fn what_was_made_goes_and_an_empty_folder_that_was_there_stays() {
    let mut project = Project::with(&[]);
    project
        .site
        .installed
        .extend(["gemini", "opencode", "pi", "cursor", "kimi", "trae"].map(Into::into));
    fs::create_dir(project.path(".claude")).unwrap();
    let before = project.tree();
    assert_noted(&project.wire(), "No project file is known for trae");
    assert_eq!(
        project.json("opencode.json")["mcp"]["flowsmith"]["command"],
        json!(["flowsmith", "mcp"])
    );
    project.remove();
    assert_eq!(project.tree(), before);
    assert_eq!(project.site.records.read_dir().unwrap().count(), 0);
    assert!(project.remove().changes.is_empty());
}

#[test]
fn later_edits_stay_even_if_init_has_run_over_them() {
    for repeats in [false, true] {
        let project = Project::with(&[(SETTINGS, "{\n  \"a\": 1\n}\n"), (TRUST, "a = 1\n")]);
        project.wire();
        project.edit(SETTINGS, "\"a\": 1", "\"a\": 2");
        project.append("AGENTS.md", "Mine.\n");
        project.append(TRUST, "\n[tui]\nb = 2\n");
        project.edit(HEALER, "1. Run", "1. Always run");
        project.write(".agents/skills/eldar/notes.txt", "mine");
        if repeats {
            assert_noted(&project.wire(), &format!("{HEALER} has your edits"));
        }
        assert_noted(&project.remove(), &format!("{HEALER} has your edits"));
        assert_eq!(project.read(SETTINGS), "{\n  \"a\": 2\n}\n");
        assert_eq!(project.read("AGENTS.md"), "Mine.\n");
        assert_eq!(project.read(TRUST), "a = 1\n\n[tui]\nb = 2\n");
        let tree = project.tree();
        let files = tree.iter().filter(|(name, text)| name.starts_with("api/") && *text != "/");
        let files: Vec<_> = files.map(|(name, _)| &name[4..]).collect();
        assert_eq!(files, [".agents/skills/eldar/notes.txt", SETTINGS, HEALER, "AGENTS.md"]);
    }
}

#[test]
fn a_fresh_clone_is_unwired_with_no_record() {
    for wires_again in [false, true] {
        let project =
            Project::with(&[("CLAUDE.md", "Mine.\r\n"), (".mcp.json", "{\r\n  \"a\": 1\r\n}\r\n")]);
        let before = project.tree();
        project.wire();
        project.forget();
        fs::remove_dir_all(project.path("../home/.codex")).unwrap();
        project.write(HEALER, &project.read(HEALER).replace('\n', "\r\n"));
        if wires_again {
            assert_eq!(project.wire().changes.len(), 1, "only Codex's trust is new");
        }
        project.remove();
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_skill_or_server_of_the_persons_own_is_never_touched() {
    let server = r#"{"mcpServers": {"flowsmith": {"command": "flowsmith", "args": ["mcp"]}}}"#;
    let project = Project::with(&[
        (HEALER, "Mine."),
        (".agents/skills/ward/SKILL.md", "Mine."),
        (".mcp.json", server),
        (".codex/config.toml", "[mcp_servers.flowsmith]\ncommand = 'wrapper'\n"),
    ]);
    let before = project.tree();
    let view = project.wire();
    assert_noted(&view, &format!("{HEALER} has a skill of your own"));
    assert_noted(&view, "its own MCP server");
    assert_eq!(project.read(HEALER), "Mine.");
    assert!(!project.path(".agents/skills/ward/agents").exists());
    project.remove();
    assert_eq!(project.tree(), before);
}

#[test]
fn one_agent_goes_and_leaves_what_the_other_reads() {
    let (both, alone) = (Project::with(&[]), Project::with(&[]));
    both.wire();
    Plan::removal(&both.site, &["codex".into()]).unwrap().apply().unwrap();
    Plan::wiring(&alone.site, &["claude".into()]).unwrap().apply().unwrap();
    assert_eq!(both.tree(), alone.tree());
    both.remove();
    assert_eq!(both.tree(), Project::with(&[]).tree());
}

#[test]
fn each_project_takes_back_only_its_own_trust() {
    let first = Project::with(&[(TRUST, "a = 1\n# last\n")]);
    let root = first.site.root.with_file_name("测试");
    fs::create_dir(&root).unwrap();
    let second = Site { main: root.clone(), root, ..first.site.clone() };
    first.wire();
    Plan::wiring(&second, &[]).unwrap().apply().unwrap();
    first.remove();
    assert!(!first.read(TRUST).contains("/api"));
    assert_eq!(flowsmith_wiring::status(&second).unwrap().agents[1].is_trusted, Some(true));
    Plan::removal(&second, &[]).unwrap().apply().unwrap();
    assert_eq!(first.read(TRUST), "a = 1\n# last\n");
}

#[test]
fn a_hook_that_moves_up_stays_trusted() {
    let project = Project::with(&[]);
    project.wire();
    let mut hooks = project.json(HOOKS);
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(hook("mine"));
    project.write(HOOKS, &hooks.to_string());
    let trust = |place| {
        format!(
            "[hooks.state.\"{}:stop:{place}:0\"]\ntrusted_hash = \"sha256:mine\"",
            project.path(HOOKS).display()
        )
    };
    project.append(TRUST, &format!("\n{}\n", trust(1)));
    project.remove();
    assert_eq!(project.json(HOOKS), json!({"hooks": {"Stop": [hook("mine")]}}));
    assert_eq!(project.read(TRUST).trim(), trust(0));
}

#[test]
fn a_record_that_is_newer_or_damaged_is_refused() {
    let project = Project::with(&[]);
    project.wire();
    let record = project.site.records.read_dir().unwrap().next().unwrap().unwrap().path();
    for (text, why) in [("{\"version\": 2}", "a newer Flowsmith"), ("{\"version\": 1", "damaged")] {
        fs::write(&record, text).unwrap();
        assert!(Plan::removal(&project.site, &[]).err().unwrap().message.contains(why));
    }
}
