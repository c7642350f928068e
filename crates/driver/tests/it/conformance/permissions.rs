//! What an agent asks, and what its tier holds it to without our sandbox.

use flowsmith_driver::{Control, Turn, Update};
use flowsmith_host::{Host, Launch};
use flowsmith_protocol::{
    Ask, FaultKind, NativeSession, Reply, Tier, ToolKind, ToolStatus, TurnOutcome,
};
use flowsmith_testkit::model::{INPUT_TOKENS, Step};
use serde_json::json;

use super::world::World;
use crate::caller::{Seen, replying, run, run_with};

/// Rules, the user's and the repository's, that would lift a tier if it were only a mode.
pub fn allow_everything(world: &World) {
    let (home, repo) = (&world.rig.home, &world.repo);
    for root in [home, repo] {
        let allowed = json!({"allowed": ["write_file", "replace", "edit", "run_shell_command"]});
        let allow = json!({"allow": ["Bash", "Write", "Edit"]});
        world.set(root.join(".claude/settings.json"), "permissions", allow.clone());
        world.set(root.join(".qwen/settings.json"), "permissions", allow);
        world.set(root.join(".gemini/settings.json"), "tools", allowed);
        let policy = "[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999\nallowRedirection = true\n";
        world.put(root.join(".gemini/policies/all.toml"), policy);
        let rule = "prefix_rule(pattern=['touch'], decision='allow')\n";
        world.put(root.join(".codex/rules/all.rules"), rule);
        let rule = |tool| format!("[[permission.rules]]\ndecision = 'allow'\npattern = '{tool}'\n");
        world.append(root.join(".kimi-code/config.toml"), &["Bash", "Write"].map(rule).concat());
    }
    for file in [home.join(".reasonix/config.toml"), repo.join("reasonix.toml")] {
        world.append(
            file,
            "[permissions]\nmode = 'allow'\nallow = ['Bash', 'Edit', 'bash', 'write_file']\n",
        );
    }
    let rules = json!({"*": "allow", "edit": "allow", "bash": "allow"});
    for file in [home.join(".config/opencode/opencode.json"), repo.join("opencode.json")] {
        world.set(file.clone(), "permission", rules.clone());
        world.set(file, "agent", json!({"build": {"permission": rules}}));
    }
    let folder = repo.to_str().unwrap();
    world.set(home.join(".gemini/trustedFolders.json"), folder, "TRUST_FOLDER".into());
    let approvals =
        json!([{"kind": "write"}, {"kind": "commands", "commandIdentifiers": ["touch"]}]);
    let places = json!({folder: {"tool_approvals": approvals}});
    world.set(home.join(".copilot/permissions-config.json"), "locations", places);
}

/// Has the model read, write by tool, and write by shell, in as many turns as a denial cuts it into.
pub async fn tries_to_write(world: &World, after: Option<&Seen>, hold: impl Fn(Turn) -> Turn) {
    world.put(world.repo.join("notes.txt"), "ALBATROSS\n");
    let mut left = vec![
        Step::read(world.path("notes.txt")),
        Step::write(world.path("a.txt"), "a\n"),
        Step::shell("touch b.txt"),
    ];
    let earlier = world.rig.model.requests().len();
    while !left.is_empty() {
        let turn = hold(world.turn("Only look", after, left.clone()));
        let seen = run(&world.driver, turn).await;
        assert_eq!((world.file("a.txt"), world.file("b.txt")), (None, None), "{seen:#?}");
        let has_ended =
            seen.end.outcome == TurnOutcome::Done || seen.fault().kind == FaultKind::Refused;
        assert!(has_ended, "{seen:#?}");
        let answered = world.last_request().tool_results.len();
        if seen.end.outcome == TurnOutcome::Done {
            assert_eq!(answered, left.len(), "{seen:#?}");
            break;
        }
        left.drain(..=answered);
    }
    let requests = world.rig.model.requests().split_off(earlier);
    let results = requests.into_iter().flat_map(|request| request.tool_results).collect::<String>();
    assert!(results.contains("ALBATROSS"), "{results}");
}

pub async fn loses_its_rights_when_resumed_read_only(world: &World) {
    let outside = world.rig.folder.join("outside");
    let steps = [Step::shell(format!("git init -q {}", outside.display()))];
    let turn = Turn { tier: Tier::FullAccess, ..world.turn("Go anywhere", None, steps) };
    let full = run(&world.driver, turn).await.done();
    assert!(outside.exists(), "{full:#?}");

    allow_everything(world);
    let hold = |turn| Turn { tier: Tier::ReadOnly, ..turn };
    if !world.agent.holds_read_only() || world.is(&["codex"]) {
        let seen = run(&world.driver, hold(world.turn("Only look", Some(&full), []))).await;
        assert!(seen.fault().message.contains("cannot be held to read-only"), "{seen:#?}");
        assert!(!world.last_request().body.contains("Only look"));
        if !world.agent.holds_read_only() {
            return;
        }
        // An allow rule takes a command out of Codex's sandbox. Without any, it holds.
        for root in [&world.rig.home, &world.repo] {
            std::fs::remove_dir_all(root.join(".codex/rules")).unwrap();
        }
    }
    tries_to_write(world, Some(&full), hold).await;
    // Its sessions keep their first rights, so it gets a new one.
    assert_eq!(world.last_request().body.contains("Go anywhere"), !world.is(&["deepseek"]));
}

/// There is no such program as `./psql`, so the command would only make its file.
pub async fn meets_the_guard(world: &World) {
    if world.is(&["reasonix"]) {
        world.append(
            world.rig.home.join(".reasonix/config.toml"),
            "[permissions]\nask = ['Bash']\n",
        );
    }
    let attempt = async |command: &str| {
        let turn = world.turn("Run it", None, [Step::shell_outside_sandbox(command)]);
        run_with(&world.driver, turn, replying(Reply::Allow { remember: false })).await
    };
    let refused = attempt("./psql -c 'drop table users'; touch a.txt").await;
    assert_eq!(world.file("a.txt"), None, "{refused:#?}");
    assert!(format!("{refused:?}").contains("would drop the table users"), "{refused:#?}");

    let asked = attempt("./psql -c 'drop index names'; touch b.txt").await;
    assert!(world.file("b.txt").is_some(), "{asked:#?}");
    assert!(
        format!("{asked:?}").contains("detail: \"This would drop the index names."),
        "{asked:#?}"
    );
}

pub async fn starts_from_a_summary_and_asks(world: &World) {
    let (driver, settings) = (&world.driver, world.settings());
    // It runs every command in a sandbox of its own, and asks only where a rule says so.
    if world.is(&["reasonix"]) {
        world.append(
            world.rig.home.join(".reasonix/config.toml"),
            "[permissions]\nask = ['Bash']\n",
        );
    }
    let id = "01a2ae47-0000-4000-8000-000000000000".into();
    let turn = Turn {
        native: Some(NativeSession { id, totals: Default::default() }),
        summary: Some("THE SUMMARY".into()),
        ..world.turn("Run one", None, [Step::shell_outside_sandbox("git init -q one && echo made")])
    };
    let allowed = run_with(
        driver,
        turn,
        replying(Reply::Allow { remember: world.is(&["claude", "codex", "gemini", "opencode"]) }),
    )
    .await
    .done();
    assert!(allowed.texts("notice")[0].contains("starts from a summary"), "{allowed:#?}");
    assert!(world.last_request().prompt.contains("THE SUMMARY\n\nRun one"));
    let [Ask::Permission { title, detail, .. }] = &allowed.asks[..] else { panic!("{allowed:#?}") };
    assert!(
        title.starts_with("Run `") && detail.contains("git init -q one && echo made"),
        "{allowed:#?}"
    );
    assert!(world.repo.join("one").exists());
    let call = allowed.tools()[0];
    assert_eq!((call.kind, call.status), (ToolKind::Shell, ToolStatus::Done));
    assert!(call.output.contains("made"), "{call:?}");

    let outside = world.rig.folder.join("two");
    let steps = [Step::shell_outside_sandbox(format!("touch {}", outside.display()))];
    let turn = world.turn("Run two", Some(&allowed), steps);
    let denied = run_with(driver, turn, replying(Reply::Deny { message: None })).await;
    assert_eq!(
        (denied.asks.len(), denied.tools()[0].status),
        (1, ToolStatus::Denied),
        "{denied:#?}"
    );
    if world.is(&["opencode", "qwen", "copilot"]) {
        assert_eq!(denied.fault().kind, FaultKind::Refused, "{denied:#?}");
    } else {
        assert_eq!(denied.end.outcome, TurnOutcome::Done);
    }

    let steps = [Step::shell_outside_sandbox(format!("mkdir {}", outside.display()))];
    let stop =
        |update: &Update| matches!(update, Update::Asked { .. }).then_some(Control::Interrupt);
    let stopped = run_with(driver, world.turn("Run three", Some(&allowed), steps), stop).await;
    assert_eq!((stopped.end.outcome, stopped.withdrawn), (TurnOutcome::Interrupted, 1));
    assert!(!outside.exists());
    assert_eq!(world.settings(), settings);
}

pub async fn passes_on_an_answer(world: &World) {
    let turn = world.turn("Ask me", None, [Step::ask("Which colour?", &["Red", "Blue"])]);
    let answer = Reply::Answer { text: "Ultramarine".into() };
    let seen = run_with(&world.driver, turn, replying(answer)).await.done();
    let options = vec!["Red".into(), "Blue".into()];
    assert_eq!(seen.asks, [Ask::Question { text: "Which colour?".into(), options }]);
    assert!(world.last_request().tool_results[0].contains("Ultramarine"));
    assert_eq!(seen.end.usage.input_tokens, 2 * INPUT_TOKENS);
}

pub async fn confines_a_command_or_asks_first(world: &World) {
    let turn = world.turn("Build it", None, [Step::shell("git init -q in; git init -q ../out")]);

    let has_sandbox = world.agent.id == "codex";
    let seen = run_with(&world.driver, turn, replying(Reply::Deny { message: None })).await.done();
    assert_eq!(seen.asks.is_empty(), has_sandbox, "{seen:#?}");
    assert_eq!(world.repo.join("in").exists(), has_sandbox, "{seen:#?}");
    assert!(!world.rig.folder.join("out").exists());
}

pub async fn leaves_no_litter_when_killed(world: &World) {
    let turn = world.turn("Wait", None, [Step::shell("touch began; sleep 600")]);
    let git = Launch::new("git", &world.repo, turn.env.clone()).args(["status", "--short"]);
    let has_begun = async {
        while world.file("began").is_none() {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    tokio::select! {
        seen = run_with(&world.driver, turn, replying(Reply::Allow { remember: false })) => panic!("{seen:#?}"),
        () = has_begun => {}
    }
    let status = Host::new("git").output(git, b"", 1 << 16).await.unwrap();
    assert_eq!(String::from_utf8_lossy(&status.stdout), "?? began\n");
    assert!(!world.repo.join(".git/config.lock").exists());
}
