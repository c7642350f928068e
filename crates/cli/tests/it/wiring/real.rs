//! What the pinned agent CLIs make of a wired project.

use flowsmith_testkit::{
    model::Step,
    real::{Rig, isolated},
};

use crate::*;

const LESSON: &str = "Pages are counted from one.";

/// The project is committed as `init` leaves it, and has a learning.
fn wired(rig: &Rig, agent: &str) -> World {
    let world = World::in_rig(BINARY, rig);
    world.write("AGENTS.md", "Indent with tabs.\n");
    world.sh(&format!(
        "git init -qb main; flowsmith init --yes --agent {agent}; git add .; git commit -qm wired
        flowsmith memory store -k paging --value '{LESSON}'"
    ));
    world
}

/// What the last tool call returned to the model.
fn last_result(rig: &Rig) -> String {
    rig.model.requests().pop().unwrap().tool_results.pop().unwrap_or_default()
}

/// `start` takes a prompt, and `sign` makes a skill's name a call of it.
fn has_our_skills_and_server(agent: &str, start: &str, sign: char) {
    isolated(|rig| {
        let world = wired(&rig, agent);
        rig.model.on("Go", [Step::mcp("memory_list", json!({}))]);
        world.sh(&format!("{start} '{sign}distill Go'"));
        let first = &rig.model.requests()[0].body;
        let listed = "healer eldar meditate guidance flo-simplify perf-audit test-gaps commune divine cockpit prompt flow flow-deep multi-agent flo";
        for words in listed.split(' ').map(|name| format!("- {name}: ")) {
            assert!(first.contains(&words), "{words}");
        }
        assert!(!first.contains("quicken"), "a second name costs no tokens");
        for words in ["Three sub-agents at once", "Indent with tabs.", "## Flowsmith"] {
            assert!(first.contains(words), "{words}");
        }
        assert!(last_result(&rig).contains("paging"), "{}", last_result(&rig));
        world.sh("flowsmith init --remove --yes");
    });
}

#[test]
fn claude_code_has_our_skills_and_server() {
    has_our_skills_and_server("claude", "claude --allowedTools=mcp__flowsmith -p", '/');
}

#[test]
fn codex_has_our_skills_and_server() {
    // `init` permits nothing, and `exec` cannot ask.
    let start = "codex exec -c mcp_servers.flowsmith.default_tools_approval_mode=approve";
    has_our_skills_and_server("codex", start, '$');
}

#[test]
fn claude_code_runs_each_hook_once_wherever_it_starts() {
    isolated(|rig| {
        let world = wired(&rig, "claude");
        world.sh("mkdir -p src/deep; git clone -q . ../clone");
        let prompts = |folder: &str| {
            let start = format!("cd {folder}; claude -p Go --output-format json");
            let id = world.run(&start).exits(0).json()["session_id"].take();
            let list = format!("cd {folder}; flowsmith sessions --outside --json");
            let all = world.run(&list).exits(0).json();
            let own = all.as_array().unwrap().iter().find(|it| it.to_string().contains(text(&id)));
            own.map(|session| session["prompts"].as_u64().unwrap())
        };
        assert_eq!([".", "src/deep", "../clone"].map(prompts), [Some(1); 3]);
        world.sh("git worktree add -q ../linked; cd ../linked; mkdir src; flowsmith init --yes");
        assert_eq!(["../linked", "../linked/src"].map(prompts), [Some(1); 2]);
        world.sh("rm .claude/settings.local.json");
        assert_eq!(prompts("src/deep"), None, "the shared file alone does not reach a subfolder");
    });
}

/// Only the server of a turn has `write_artifact`.
fn gets_the_turns_server_alone(agent: &str) {
    isolated(|rig| {
        let world = wired(&rig, agent);
        rig.model
            .on("Look", [Step::mcp("write_artifact", json!({"name": "seen.md", "content": "x"}))]);
        world.sh(&format!("flowsmith chat Look --agent {agent}"));
        assert!(world.home.join("artifacts/s1/seen.md").exists(), "{}", last_result(&rig));
        world.sh("flowsmith daemon stop; rm \"$FLOWSMITH_HOME\"/artifacts/s1/seen.md");
        world.sh("flowsmith chat Look --session s1");
        assert!(world.home.join("artifacts/s1/seen.md").exists(), "{}", last_result(&rig));
        let body = rig.model.requests().pop().unwrap().body;
        assert!(body.matches("Search lessons, and the namespaces").count() <= 1);
    });
}

#[test]
fn claude_code_driven_by_us_gets_the_turns_server_alone() {
    gets_the_turns_server_alone("claude");
}

#[test]
fn codex_driven_by_us_gets_the_turns_server_alone() {
    gets_the_turns_server_alone("codex");
}

#[test]
fn codex_trusts_our_hooks_and_no_other() {
    isolated(|rig| {
        let world = World::in_rig(BINARY, &rig);
        world.write(
            ".codex/hooks.json",
            r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#,
        );
        world.write(
            "../list.py",
            r#"import json, os, subprocess
codex = subprocess.Popen(["codex", "app-server"], stdin=-1, stdout=-1, text=True)
for id, method, params in [(1, "initialize", {"clientInfo": {"name": "t", "version": "1"}}), (2, "hooks/list", {"cwds": [os.getcwd()]})]:
    print(json.dumps({"id": id, "method": method, "params": params}), file=codex.stdin, flush=True)
    reply = next(it for it in map(json.loads, codex.stdout) if it.get("id") == id)
codex.communicate()
print(json.dumps(reply["result"]["data"][0]))
"#,
        );
        world.sh("git init -q; flowsmith init --yes --agent codex");
        let list = world.run("python3 ../list.py").exits(0).json();
        assert_eq!(list["warnings"], json!([]));
        let hooks = list["hooks"].as_array().unwrap();
        assert_eq!(hooks.len(), 9);
        for hook in hooks {
            assert_eq!(
                hook["trustStatus"] == "trusted",
                hook["command"] == "flowsmith hook codex",
                "{hook}"
            );
        }
    });
}
