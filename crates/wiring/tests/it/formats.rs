//! What is written into each kind of file, and which files are refused.

use flowsmith_protocol::rpc::Reason;
use flowsmith_wiring::status;

use crate::*;

const SECTION: &str = "<!-- flowsmith:start -->";

#[test]
fn hooks_are_for_all_tools_with_timeouts_in_seconds_and_nothing_is_permitted() {
    let project = Project::with(&[]);
    project.wire();
    let (claude, codex) = (project.json(SETTINGS), project.json(HOOKS));
    let keys: Vec<_> = claude.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["enabledMcpjsonServers", "hooks", "statusLine"]);
    assert_eq!(claude["enabledMcpjsonServers"], json!(["flowsmith"]));
    for (file, agent, events, end) in [(&claude, "claude", 10, 5), (&codex, "codex", 8, 3)] {
        assert_eq!(file["hooks"].as_object().unwrap().len(), events);
        for (event, timeout) in
            [("SessionStart", 5), ("PreToolUse", 20), ("Stop", 20), ("SessionEnd", end)]
        {
            let handler = json!({"type": "command", "command": format!("flowsmith hook {agent}"), "timeout": timeout});
            assert_eq!(file["hooks"][event], json!([{"hooks": [handler]}]));
        }
    }
}

#[test]
fn layout_comments_line_endings_and_the_mark_stay() {
    let settings = "\u{feff}{\r\n\t// mine\r\n\t\"z\": 1.50,\r\n\t\"a\": [1,  2] /* too */\r\n}";
    let config = "\u{feff}model   = 'x' # mine\r\n\r\n[tui]\r\n# off = 1\r\n";
    let project =
        Project::with(&[(SETTINGS, settings), (TRUST, config), ("AGENTS.md", "# Mine\r\n")]);
    project.wire();
    let wired = project.read(SETTINGS);
    assert!(wired.starts_with("\u{feff}{\r\n\t// mine\r\n\t\"z\": 1.50,\r\n\t\"a\": [1,  2], /* too */\r\n\t\"hooks\": {\r\n\t\t\""), "{wired}");
    assert!(project.read(TRUST).starts_with(config), "{}", project.read(TRUST));
    for name in [SETTINGS, TRUST, "AGENTS.md"] {
        assert!(!project.read(name).replace("\r\n", "").contains('\n'), "{name}");
    }
}

#[test]
fn a_file_that_cannot_be_parsed_stops_every_write() {
    let deep = format!("{{\"a\": {}{}}}", "[".repeat(5000), "]".repeat(5000));
    let large = " ".repeat(2 << 20);
    for (name, text, why) in [
        (SETTINGS, "{\"a\": 1", "not valid JSON"),
        (SETTINGS, "{\"a\": 1 \"b\": 2}", "line 1"),
        (SETTINGS, "[]", "not a JSON object"),
        (SETTINGS, "{\"hooks\": []}", "\"hooks\" is not an object"),
        (SETTINGS, "{\"hooks\": {\"Stop\": {}}}", "\"Stop\" is not a list"),
        (SETTINGS, "{\"hooks\": {}, \"hooks\": {}}", "twice"),
        (SETTINGS, &deep, "nesting"),
        (".mcp.json", &large, "larger than 1 MB"),
        (HOOKS, "{\0}\0", "not UTF-8"),
        (".codex/config.toml", "mcp_servers = 1", "`mcp_servers` is not a table"),
        (TRUST, "a = 1\n[b\n", "line 2"),
        ("AGENTS.md", "# A\n<!-- flowsmith:start -->\nmine\n", "line 2"),
        ("CLAUDE.md", "# A\rb\r", "CR alone"),
        (".agents", "", "Not a directory"),
    ] {
        let project = Project::with(&[(name, text)]);
        let before = project.tree();
        let error = Plan::wiring(&project.site, &[]).and_then(Plan::apply).unwrap_err();
        assert_eq!(error.data.reason, Reason::Invalid, "{error}");
        assert!(
            error.message.contains(name.trim_start_matches("..")) && error.message.contains(why),
            "{error}"
        );
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_file_that_changes_under_the_plan_stops_every_write() {
    let project = Project::with(&[("AGENTS.md", "a\n")]);
    let plan = Plan::wiring(&project.site, &[]).unwrap();
    project.append("AGENTS.md", "b\n");
    let before = project.tree();
    assert!(plan.apply().unwrap_err().message.contains("has just changed"));
    assert_eq!(project.tree(), before);
}

#[test]
fn older_entries_of_ours_are_updated_and_not_doubled() {
    let old = hook("'/old place/flowsmith' hook claude");
    let mut narrow = hook("flo hook claude");
    narrow["matcher"] = "Bash".into();
    let hooks =
        json!({"hooks": {"Stop": [old, hook("mine"), old], "PreToolUse": [narrow], "Gone": [old]}});
    let server = json!({"mcpServers": {"flowsmith": {"command": "/old/flowsmith", "args": ["mcp"], "env": {"A": "b"}}}});
    let project = Project::with(&[
        (SETTINGS, &hooks.to_string()),
        (".mcp.json", &server.to_string()),
        ("AGENTS.md", "a\n<!-- flowsmith:start -->\nold\n<!-- flowsmith:end -->\nb\n"),
    ]);
    project.wire();
    let hooks = &project.json(SETTINGS)["hooks"];
    let ours =
        json!({"hooks": [{"type": "command", "command": "flowsmith hook claude", "timeout": 20}]});
    assert_eq!(
        [&hooks["Stop"], &hooks["PreToolUse"], &hooks["Gone"]],
        [&json!([ours, hook("mine")]), &json!([ours]), &Value::Null]
    );
    let server = json!({"command": "flowsmith", "args": ["mcp"], "env": {"A": "b"}});
    assert_eq!(project.json(".mcp.json")["mcpServers"]["flowsmith"], server);
    let text = project.read("AGENTS.md");
    assert!(
        text.starts_with(&format!("a\n{SECTION}\n## Flowsmith")) && text.ends_with("-->\nb\n"),
        "{text}"
    );
}

#[test]
fn a_status_line_in_any_scope_stays() {
    let own = r#"{"statusLine": {"type": "command", "command": "mine"}}"#;
    for name in [SETTINGS, ".claude/settings.local.json", "../home/.claude/settings.json"] {
        let project = Project::with(&[(name, own)]);
        assert_noted(&project.wire(), "status line");
        assert!(!project.read(SETTINGS).contains("statusline"), "{name}");
    }
}

#[test]
fn the_section_goes_where_each_agent_reads_and_hides_nothing() {
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: &[(Files<'_>, Files<'_>, &[&str])] = &[
        (&[], &[], &["AGENTS.md"]),
        (&[("AGENTS.md", "a")], &[], &["AGENTS.md"]),
        (&[("CLAUDE.md", "c")], &[], &["AGENTS.md", "CLAUDE.md"]),
        (
            &[(".claude/CLAUDE.md", "c"), ("AGENTS.md", "a")],
            &[],
            &[".claude/CLAUDE.md", "AGENTS.md"],
        ),
        (&[("CLAUDE.md", "See @AGENTS.md."), ("AGENTS.md", "a")], &[], &["AGENTS.md"]),
        (
            &[("AGENTS.override.md", "o"), ("CLAUDE.md", "c")],
            &[],
            &["AGENTS.override.md", "CLAUDE.md"],
        ),
        (&[("AGENTS.md", "a")], &[("CLAUDE.md", "AGENTS.md")], &["AGENTS.md"]),
        (&[("CLAUDE.md", "c")], &[("AGENTS.md", "CLAUDE.md")], &["CLAUDE.md"]),
        (&[], &[("CLAUDE.md", "AGENTS.md")], &["AGENTS.md"]),
    ];
    for (files, links, expected) in cases {
        let project = Project::with(files);
        links.iter().for_each(|(name, target)| project.link(name, target));
        let before = project.tree();
        project.wire();
        let tree = project.tree();
        let holders =
            tree.iter().flat_map(|(name, text)| text.matches(SECTION).map(|_| &name[4..]));
        assert_eq!(holders.collect::<Vec<_>>(), *expected, "{files:?}");
        assert!(project.wire().changes.is_empty());
        project.remove();
        assert_eq!(project.tree(), before);
    }
    let project = Project::with(&[("CLAUDE.md", "c")]);
    project.wire();
    assert!(project.read("AGENTS.md").contains("instructions are in CLAUDE.md"));
}

#[test]
fn what_keeps_an_agent_from_reading_our_parts_is_named() {
    for (name, text, note) in [
        (SETTINGS, "{} // c", "Claude Code ignores .claude/settings.json"),
        (HOOKS, "\u{feff}{}", "Codex ignores .codex/hooks.json"),
        ("CLAUDE.local.md", "", "CLAUDE.local.md keeps Claude Code from reading AGENTS.md"),
        ("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#, "stops ours too"),
        (SETTINGS, r#"{"disabledMcpjsonServers": ["flowsmith"]}"#, "disables our MCP server"),
        (".codex/config.toml", "features.hooks = false\n", "sets `features.hooks = false`"),
    ] {
        assert_noted(&Project::with(&[(name, text)]).wire(), note);
    }
    assert_eq!(Project::with(&[(SETTINGS, "\u{feff}{}")]).wire().notes, [""; 0]);
}

#[test]
fn markers_in_a_code_block_are_text() {
    let text = "```\n<!-- flowsmith:start -->\nmine\n<!-- flowsmith:end -->\n```\n";
    let project = Project::with(&[("AGENTS.md", text)]);
    project.wire();
    assert!(project.read("AGENTS.md").starts_with(text));
}

#[test]
fn no_section_follows_a_link_to_another_kind_of_file_outside() {
    let project = Project::with(&[("../home/.profile", "")]);
    project.link("CLAUDE.md", "../home/.profile");
    assert!(Plan::wiring(&project.site, &[]).err().unwrap().message.contains("not Markdown"));
}

#[test]
fn a_project_that_codex_is_told_to_distrust_stays_so() {
    let project = Project::with(&[]);
    project.write(
        TRUST,
        &format!("[projects.\"{}\"]\ntrust_level = \"untrusted\"\n", project.site.root.display()),
    );
    assert_noted(&project.wire(), "`untrusted`");
    assert!(!project.read(TRUST).contains("\"trusted\""));
    assert_eq!(status(&project.site).unwrap().agents[1].is_trusted, Some(false));
}

#[test]
fn the_status_tells_what_is_missing_stale_or_untrusted() {
    let mut project = Project::with(&[]);
    assert!(status(&project.site).unwrap().agents.is_empty());
    project.wire();
    let facts = |site: &Site| {
        let agents = status(site).unwrap().agents.into_iter();
        json!(
            agents
                .map(|it| json!([
                    it.id,
                    it.has_hooks,
                    it.has_mcp,
                    it.is_found,
                    it.is_trusted,
                    it.stale
                ]))
                .collect::<Vec<_>>()
        )
    };
    let well =
        json!([["claude", true, true, true, null, []], ["codex", true, true, true, true, []]]);
    assert_eq!(facts(&project.site), well);

    fs::remove_file(project.path(".mcp.json")).unwrap();
    project.edit(HOOKS, "\"timeout\": 20", "\"timeout\": 20000");
    let ill = json!([
        ["claude", true, false, true, null, [".mcp.json"]],
        ["codex", true, true, true, false, [HOOKS]]
    ]);
    assert_eq!(facts(&project.site), ill);
    project.wire();
    assert_eq!(facts(&project.site), well);

    Arc::make_mut(&mut project.site.env).insert("PATH".into(), "/nowhere".into());
    assert_eq!(facts(&project.site)[0][3], false);
}
