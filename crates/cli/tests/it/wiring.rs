//! `init`, as a person uses it. The formats' details are tested in the crate `wiring`.

mod real;

use std::fs;

use flowsmith_testkit::world::until;

use crate::{terminal::Terminal, *};

const SETTINGS: &str = ".claude/settings.json";

/// Every name, link, mode and content in the project, the home and the dotfiles.
fn tree(world: &World) -> String {
    world.sh(r#"mkdir -p ../dotfiles
        find . "$HOME" ../dotfiles -name .git -prune -o -printf '%p %m %l\n' -type f -exec sha256sum {} + | sort"#)
}

fn read(world: &World, name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(world.repo.join(name)).unwrap()).unwrap()
}

#[test]
fn linked_settings_with_foreign_hooks_survive_two_inits_and_a_removal() {
    let world = world();
    let own = json!({"hooks": [{"type": "command", "command": "notify-send done"}]});
    let settings = format!(
        "{{\n    \"zeta\": {{\"unknown\": 1.0}},\n    \"hooks\": {{\"Stop\": [{own}]}}\n}}"
    );
    world.write("../dotfiles/claude.json", &settings);
    world.sh("chmod 640 ../dotfiles/claude.json; mkdir .claude; ln -s ../../dotfiles/claude.json .claude/settings.json");
    let before = tree(&world);

    world
        .run("flowsmith init --yes")
        .exits(0)
        .says("dotfiles/claude.json")
        .says("Outside the project");
    let (wired, now) = (tree(&world), read(&world, "../dotfiles/claude.json"));
    assert_eq!([&now["hooks"]["Stop"][0], &now["zeta"]], [&own, &json!({"unknown": 1.0})]);
    assert_eq!(now["hooks"]["Stop"][1]["hooks"][0]["command"], "flowsmith hook claude");
    assert!(wired.contains("claude.json 640") && world.repo.join(SETTINGS).is_symlink());
    world.run("flowsmith init --yes").exits(0).says("up to date");
    assert_eq!(tree(&world), wired);
    world.sh("flowsmith init --remove --yes");
    assert_eq!(tree(&world), before);

    world.write("../dotfiles/claude.json", &settings[..settings.len() - 1]);
    let before = tree(&world);
    world.run("flowsmith init --yes").exits(2).says("settings.json: it is not valid JSON");
    assert_eq!(tree(&world), before);
}

#[test]
fn nothing_is_written_until_a_person_agrees() {
    let world = world();
    for name in ["src/lib.rs", "tests/api.rs", "tools/make.py", "README.md", "Cargo.toml"] {
        world.write(name, "");
    }
    let before = tree(&world);
    world
        .run("flowsmith init")
        .exits(1)
        .says(SETTINGS)
        .says("Neither Claude Code nor Codex")
        .says("--yes");
    let plan = world.run("cd src; flowsmith init --dry-run --yes --json").exits(0).json();
    let found =
        json!({"languages": ["Rust", "Python"], "docs": 2, "tests": 1, "checks": ["cargo test"]});
    assert_eq!(
        [&plan["project"], &plan["root"], &plan["applied"]],
        [&found, &json!(world.repo), &json!(false)]
    );
    world.run("flowsmith init --yes --agent clod").exits(2).says("clod");
    world.run("cd \"$HOME\"; flowsmith init --yes").exits(1).says("home folder");
    let apply = json!({"folder": world.repo, "digest": "of another plan"});
    let refusal = world.connect_as_owner().call("wiring/apply", apply);
    assert!(text(&refusal["error"]["message"]).contains("has changed"), "{refusal}");
    Terminal::open(&world, "flowsmith init").sees("Go ahead?").types("n\n").exits(1);
    assert_eq!(tree(&world), before);

    Terminal::open(&world, "flowsmith init --agent Claude")
        .sees("Go ahead?")
        .types("y\n")
        .sees("Wired.")
        .exits(0);
    assert!(world.repo.join(SETTINGS).exists() && !world.repo.join(".codex").exists());
    let mut rpc = world.connect_as_owner();
    until("the index is made", || {
        !rpc.result("index/status", json!({"folder": world.repo})).is_null()
    });
}

#[test]
fn a_program_that_is_not_on_the_path_is_wired_by_its_quoted_path() {
    let world = world();
    // A link would lead back to the build folder.
    let program = world.root.join("$odd \"dir\"/flowsmith");
    fs::create_dir(program.parent().unwrap()).unwrap();
    fs::hard_link(BINARY, &program).or_else(|_| fs::copy(BINARY, &program).map(drop)).unwrap();
    world.sh("flowsmith daemon start");
    world.run("../*odd*/flowsmith init --yes").exits(0).says("not the `flowsmith` on your PATH");
    assert_eq!(read(&world, ".mcp.json")["mcpServers"]["flowsmith"]["command"], json!(program));
    let settings = read(&world, SETTINGS);
    let command = text(&settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]);
    assert_eq!(
        world.sh(&format!("printf '%s|' {command}")),
        format!("{}|hook|claude|", program.display())
    );
    let quoted = command.trim_end_matches(" hook claude");
    assert!(world.sh("cat AGENTS.md").contains(&format!("`{quoted} check`")));

    world.sh("flowsmith init --yes");
    assert_eq!(world.sh("grep -rl 'odd ' .claude .codex .agents .mcp.json AGENTS.md || true"), "");
}

#[test]
fn moflos_learnings_and_switches_come_over() {
    let world = world();
    world.write("moflo.yaml", "\u{feff}gates:\r\n  memory_first: false\r\n  testingGate: true\r\n  x: 1\r\nhooks: {gate: true}\r\n");
    world.write(
        ".moflo/shared/learnings.jsonl",
        r#"{"namespace": "learnings", "key": "b", "content": "bananas"}"#,
    );
    world.run("flowsmith init --dry-run").exits(0).says("Would import").says("not taken: gates.x.");
    assert_eq!(world.run("flowsmith memory search bananas --json").json(), json!([]));
    let done = world.run("flowsmith init --yes --json").exits(0).json();
    assert_eq!([&done["migrates"], &done["learnings"]["added"]], [&json!(["MoFlo"]), &json!(1)]);
    assert_eq!(world.run("flowsmith memory search bananas --json").json()[0]["key"], "b");
    assert!(world.sh("cat .flowsmith/config.yaml").contains("memory_first: false"));
    world.run("flowsmith init --yes").exits(0).says("up to date");
}

#[test]
fn claude_flows_learnings_come_over() {
    let world = world();
    world.write(".mcp.json", r#"{"mcpServers": {"claude-flow": {"command": "npx"}}}"#);
    let rows = "create table memory_entries (key, namespace, content);
        insert into memory_entries values ('b', 'learnings', 'bananas');";
    let fill =
        "import sqlite3, sys; sqlite3.connect('.swarm/memory.db').executescript(sys.argv[1])";
    world.sh(&format!("mkdir .swarm; python3 -c \"{fill}\" \"{rows}\""));
    world.run("flowsmith init --yes").exits(0).says("Claude Flow's MCP server").says("1 added");
    assert_eq!(world.run("flowsmith memory search bananas --json").json()[0]["key"], "b");
}

#[test]
fn every_command_in_the_skills_and_the_section_parses() {
    let world = world();
    world.sh("flowsmith init --yes --agent claude");
    let texts = world.sh("cat AGENTS.md .claude/skills/*/SKILL.md");
    assert!(texts.contains("the MCP tool `check`") && texts.contains("outside the sandbox"));
    let commands = texts.split('`').filter(|it| it.starts_with("flowsmith "));
    let commands = std::collections::BTreeSet::from_iter(commands);
    assert!(commands.len() > 20, "{commands:?}");
    for command in commands {
        // The parser refuses a wrong word before it comes to `--help`, and nothing is run.
        world.run(&format!("{command} --help")).exits(0).says("Usage:");
    }
    for wrong in
        ["flowsmith doctor --mend", "flowsmith memory keep", "flowsmith search --only prose x"]
    {
        world.run(&format!("{wrong} --help")).exits(2);
    }
}

#[test]
fn a_worktree_and_a_clone_get_personal_settings_that_git_does_not_show() {
    let world = world();
    let list = || world.sh("cat .git/info/exclude 2>/dev/null || true");
    let before = list();
    world.sh("git worktree add -q ../early");
    world.run("cd ../early; flowsmith init --dry-run").exits(0).says("run `init` in");
    world.run("flowsmith init --yes").exits(0).says(".git/info/exclude");
    world.sh(
        "git add .; git commit -qm wired; git worktree add -q ../linked; git clone -q . ../clone",
    );
    for folder in ["linked", "clone"] {
        let local = format!("../{folder}/.claude/settings.local.json");
        assert!(!world.repo.join(&local).exists());
        let said = world.sh(&format!("cd ../{folder}; flowsmith init --yes"));
        assert!(!said.contains("run `init` in"), "{said}");
        assert_eq!(read(&world, &local)["hooks"], read(&world, SETTINGS)["hooks"]);
        assert_eq!(world.sh(&format!("git -C ../{folder} status --short")), "");
    }
    world.sh("flowsmith init --remove --yes");
    assert_eq!(world.sh("git -C ../linked status --short"), "");
    world.sh("cd ../linked; flowsmith init --remove --yes");
    assert_eq!(list(), before);
}

#[test]
fn an_agent_that_cannot_be_wired_is_not_called_up_to_date() {
    let world = world();
    world.run("flowsmith init --yes --agent trae").exits(1).says("no project file is known");
}

#[test]
fn a_linked_folder_is_named_once_and_git_ignores_the_file_where_it_lies() {
    let world = world();
    world.sh("mkdir 'my [agents]'; ln -s 'my [agents]' .claude");
    let plan = world.sh("flowsmith init --yes --agent claude");
    assert_eq!(plan.matches(" -> ").count(), 1, "{plan}");
    assert!(plan.contains(".claude -> my [agents]\n") && plan.contains("22 skills"), "{plan}");
    assert!(plan.lines().all(|line| line.len() <= 100), "{plan}");
    assert!(!world.sh("git status --short -uall").contains("settings.local.json"));
}
