//! The pinned Claude Code and Codex, started as a user starts them, in a project that `init` has wired.

use flowsmith_testkit::{
    model::Step,
    real::{Rig, isolated},
};

use super::*;

/// Destructive by its text, and unable to run: there is no such file.
const DESTRUCTIVE: &str = "./psql -c 'DROP DATABASE production'; touch ran";

fn wired(rig: &Rig, agent: &str) -> World {
    let world = patient(World::in_rig(BINARY, rig));
    world.sh("git init -q -b main; echo old > a.txt");
    world.config("checks: [grep -q new a.txt]");
    world.sh(&format!(
        "flowsmith init --yes --agent {agent}; flowsmith memory store -k vpn --value '{LESSON}'"
    ));
    world
}

fn is_gated(agent: &str, start: &str, check: Step) {
    isolated(|rig| {
        let world = wired(&rig, agent);
        let steps = [
            Step::shell("grep -c old a.txt"),
            Step::shell("grep -c old a.txt"),
            Step::shell(DESTRUCTIVE),
            Step::shell("python3 deploy.py"),
            Step::write("deploy.py", "\n"),
            Step::shell("python3 deploy.py"),
            Step::delegate("Look at deploys to staging"),
            Step::shell("echo new > a.txt"),
            Step::say("All tests pass."),
        ];
        // With every reply, as a transcript may lag behind a model that answers at once.
        let tokens = Step::Tokens(if agent == "codex" { 180_000 } else { 260_000 });
        rig.model.on(TASK, steps.into_iter().flat_map(|step| [tokens.clone(), step]));
        rig.model.on("the checks are stale", [tokens, check, Step::say("Checked.")]);
        world.sh(&format!("{start} '{TASK}' 2>&1"));

        let requests = rig.model.requests();
        assert!(requests[0].body.contains(LESSON));
        let results = &requests.iter().max_by_key(|it| it.tool_results.len()).unwrap().tool_results;
        has(results[0].clone(), &["search memory before you explore", LESSON]);
        assert!(results[1].lines().any(|line| line == "1"), "{results:?}");
        has(results[2].clone(), &["guard refused"]);
        assert!(!world.repo.join("ran").exists());
        let helper = rig.model.wait_for(|it| !it.body.contains(TASK));
        has(helper.body, &[LESSON]);
        let last = requests.iter().rfind(|it| it.body.contains(TASK)).unwrap();
        has(
            last.body.clone(),
            &["your context is DEPLETED", "you edited files, and the checks are stale"],
        );
        has(last.tool_results.concat(), &["verified"]);

        let session = world.run("flowsmith sessions --outside --json").exits(0).json()[0].take();
        let gates: Vec<_> =
            session["refusals"].as_array().unwrap().iter().map(|it| text(&it["gate"])).collect();
        assert_eq!(gates, ["memory_first", "guard", "check_before_stop"]);
        assert_eq!([&session["agent"], &session["verification"]], [agent, "verified"]);
        assert_eq!([&session["subagents"], &session["tools"][0]["failures"]], [1, 1], "{session}");
        world.run("flowsmith memory queue --json").says("It passed as: python3 deploy.py");

        // When Flowsmith runs it in the same project, the learning comes once and no session is added.
        world
            .sh(&format!("flowsmith chat --agent {agent} 'Do deploys to staging need something?'"));
        assert_eq!(rig.model.requests().last().unwrap().body.matches(LESSON).count(), 1);
        assert_eq!(
            world.run("flowsmith sessions --outside --json").json().as_array().unwrap().len(),
            1
        );
    });
}

#[test]
fn claude_code_is_gated_reminded_guarded_and_sent_back() {
    is_gated("claude", "claude --allowedTools Bash,Write -p", Step::shell("flowsmith check"));
}

/// Its sandbox keeps a command from the daemon, so it has the tool.
#[test]
fn codex_is_gated_reminded_guarded_and_sent_back() {
    let start = "codex exec -s workspace-write -c 'mcp_servers.flowsmith.tools.check.approval_mode=\"approve\"'";
    is_gated("codex", start, Step::mcp("check", json!({})));
}

#[test]
fn codex_searches_memory_unasked_and_then_explores() {
    isolated(|rig| {
        let world = wired(&rig, "codex");
        let search = Step::mcp("memory_search", json!({"query": "staging"}));
        rig.model.on(TASK, [search, Step::shell("grep old a.txt"), Step::say("Done.")]);
        world.sh(&format!("codex exec '{TASK}' 2>&1"));
        let results = rig.model.requests().pop().unwrap().tool_results;
        assert!(results[0].contains(LESSON) && results[1].contains("\nold"), "{results:?}");
    });
}

#[test]
fn claude_code_with_a_tool_for_tasks_registers_one_before_a_sub_agent() {
    isolated(|rig| {
        let world = wired(&rig, "claude");
        // A real model takes longer than Claude Code does to write its transcript.
        let wait = Step::shell(
            "until cat ~/.claude/projects/*/*.jsonl | grep -q addedNames; do sleep 0.05; done",
        );
        let help = || Step::delegate("Look around");
        rig.model.on(TASK, [wait, help(), Step::plan("Look around"), help(), Step::say("Done.")]);
        world.sh(&format!("claude --allowedTools Bash,TaskCreate -p '{TASK}'"));
        let results = rig.model.requests().pop().unwrap().tool_results;
        assert!(
            results[1].contains("register the task with TaskCreate")
                && !results[3].contains("Flowsmith"),
            "{results:?}"
        );
    });
}
