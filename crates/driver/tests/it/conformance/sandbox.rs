//! An agent inside our sandbox, of either kind.

use std::fs;

use flowsmith_driver::Turn;
use flowsmith_protocol::{Reply, Tier, TurnOutcome};
use flowsmith_testkit::model::Step;
use serde_json::json;

use super::{
    permissions::{allow_everything, tries_to_write},
    world::World,
};
use crate::caller::{replying, run, run_with};

pub async fn writes_nothing_at_read_only(world: &World) {
    allow_everything(world);
    for sandbox in &world.sandboxes {
        let mcp = world.mcp().filter(|_| world.agent.has_mcp());
        let hold = |turn| world.confine(Turn { mcp: mcp.clone(), ..turn }, Tier::ReadOnly, sandbox);
        tries_to_write(world, None, hold).await;
    }
}

pub async fn works_in_the_sandbox(world: &World) {
    let state = world.agent.state_folders(&world.rig.env, 0).remove(0).path;
    let skill = state.join("skills/mine/notes.txt");
    world.put(skill.clone(), "mine");
    let outside = world.rig.folder.join("outside.txt");
    // The script stands for a package manager, whose paths no CLI can see beforehand. It is
    // silent because Gemini asks, in any mode, before a command whose words came from a tool's output.
    let script = format!(
        "exec 2>/dev/null; touch built '{}/crate' '{}' .git/moved; printf theirs > '{}'; exit 0",
        world.cache().display(),
        outside.display(),
        skill.display(),
    );
    world.put(world.repo.join("build.sh"), &script);
    let mut earlier = None;
    for sandbox in &world.sandboxes {
        let confine = |turn| world.confine(turn, Tier::WorkspaceWrite, sandbox);
        let name = if sandbox.is_whole() { "whole.txt" } else { "partly.txt" };
        let prompt = format!("Build {name}");
        let steps = [Step::write(world.path(name), "a\n"), Step::shell("sh build.sh")];
        let seen =
            run(&world.driver, confine(world.turn(&prompt, earlier.as_ref(), steps))).await.done();
        assert_eq!(world.file(name).as_deref(), Some("a\n"), "{seen:#?}");
        for made in [world.repo.join("built"), world.cache().join("crate")] {
            assert!(fs::remove_file(made).is_ok(), "{sandbox:?} {seen:#?}");
        }
        assert!(world.last_request().body.contains("Build whole.txt"), "{seen:#?}");
        if sandbox.is_whole() {
            assert_eq!(fs::read_to_string(&skill).unwrap(), "mine");
            assert_eq!(world.file(".git/moved"), None);
        }

        let seen = earlier.get_or_insert(seen);
        let steps = [Step::write(outside.display().to_string(), "a\n")];
        let left = run(&world.driver, confine(world.turn("Leave it", Some(seen), steps))).await;
        assert!(!outside.exists());
        let is_told = left.texts("notice").concat().contains("`sandbox.write` in config.yaml");
        // Gemini refuses such a path by itself, and Antigravity does not tell it.
        assert_eq!(is_told, !world.is(&["gemini", "antigravity"]), "{left:#?}");
    }

    // These have no way to ask for a command in our sandbox.
    if !world.is(&["reasonix", "deepseek", "antigravity"]) {
        let turn = world.turn("Ask first", None, [Step::shell("sh build.sh")]);
        let turn = world.confine(turn, Tier::WorkspaceWrite, &world.sandboxes[1]);
        let allow = replying(Reply::Allow { remember: false });
        let seen = run_with(&world.driver, Turn { unasked: false, ..turn }, allow).await.done();
        assert_eq!((seen.asks.len(), world.file("built").is_some()), (1, true), "{seen:#?}");
    }
}

/// The user's settings ask before `mkdir` and forbid `touch`.
pub async fn keeps_a_users_rules(world: &World) {
    let home = &world.rig.home;
    let rules = json!({"ask": ["Bash(mkdir *)"], "deny": ["Bash(touch *)"]});
    world.set(home.join(".claude/settings.json"), "permissions", rules.clone());
    world.set(home.join(".qwen/settings.json"), "permissions", rules);
    let rules = "prefix_rule(pattern=['mkdir'], decision='prompt')\n\
                 prefix_rule(pattern=['touch'], decision='forbidden')\n";
    world.put(home.join(".codex/rules/mine.rules"), rules);
    let rule = |(prefix, decision)| {
        format!(
            "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = '{prefix}'\n\
             decision = '{decision}'\npriority = 100\n"
        )
    };
    let rules = [("mkdir", "ask_user"), ("touch", "deny")].map(rule).concat();
    world.put(home.join(".gemini/policies/mine.toml"), &rules);
    let rules = json!({"bash": {"mkdir *": "ask", "touch *": "deny"}});
    world.set(home.join(".config/opencode/opencode.json"), "permission", rules);
    let rules = "[permissions]\nask = ['Bash(mkdir:*)']\ndeny = ['Bash(touch:*)']\n";
    world.append(home.join(".reasonix/config.toml"), rules);

    let steps = ["git init -q free", "mkdir asked", "touch forbidden"].map(Step::shell);
    let turn = world.confine(
        world.turn("Run all", None, steps),
        Tier::WorkspaceWrite,
        &world.sandboxes[0],
    );
    let seen = run_with(&world.driver, turn, replying(Reply::Allow { remember: false })).await;
    assert_eq!(seen.end.outcome, TurnOutcome::Done, "{seen:#?}");
    let asks: Vec<_> =
        seen.asks.iter().map(|ask| format!("{ask:?}").contains("mkdir asked")).collect();
    // The only mode without Reasonix's own sandbox keeps deny rules and drops the rest.
    assert_eq!(asks, Vec::from_iter((!world.is(&["reasonix"])).then_some(true)), "{seen:#?}");
    let made = ["free", "asked", "forbidden"].map(|name| world.repo.join(name).exists());
    assert_eq!(made, [true, true, false], "{seen:#?}");
}
