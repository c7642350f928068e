//! The pinned CLIs against the scripted model. A CLI takes seconds to start, so each test makes
//! several turns.

use std::{fs, path::PathBuf, sync::Arc};

use flowsmith_agents::Spec;
use flowsmith_driver::{Control, Driver, Turn, Update};
use flowsmith_host::{Host, Launch};
use flowsmith_protocol::{
    Ask, FaultKind, NativeSession, Reply, Tier, ToolKind, ToolStatus, TurnOutcome,
};
use flowsmith_testkit::{
    model::{Failure, INPUT_TOKENS, OUTPUT_TOKENS, QUOTA_RESETS_AT, Request, Step},
    real::{Rig, isolated},
};

use crate::caller::{self, Seen, interrupting_at_text, replying, run, run_with};

struct World {
    rig: Rig,
    agent: Spec,
    repo: PathBuf,
    driver: Driver,
}

fn with(agent: &str, test: impl AsyncFnOnce(&World)) {
    isolated(|rig| {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let repo = rig.folder.join("a b 项目");
            let git = Launch::new("git", &rig.folder, Arc::new(rig.env.clone())).arg("init");
            Host::new("git").output(git.arg(&repo), b"", 1 << 16).await.unwrap();
            let agent = Spec::find(agent).unwrap();
            test(&World { rig, agent, repo, driver: caller::driver() }).await;
        });
    });
}

impl World {
    /// Scripts a turn that continues the conversation of `after`.
    fn turn(
        &self,
        prompt: &str,
        after: Option<&Seen>,
        steps: impl IntoIterator<Item = Step>,
    ) -> Turn {
        self.rig.model.on(prompt, steps);
        let env = Arc::new(self.rig.env.clone());
        let native = after.map(|seen| seen.native.clone().expect("the turn had a session"));
        Turn {
            native,
            keep_warm: true,
            ..caller::turn(self.agent.clone(), &self.repo, env, prompt)
        }
    }

    fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.repo.join(name)).ok()
    }

    fn put(&self, path: PathBuf, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn last_request(&self) -> Request {
        self.rig.model.requests().pop().unwrap()
    }

    /// The files in which the CLIs keep a user's settings.
    fn settings(&self) -> Vec<Option<String>> {
        let files = [
            ".claude/settings.json",
            ".codex/config.toml",
            ".config/git/ignore",
            ".gemini/settings.json",
            ".gemini/trustedFolders.json",
            "../work/a b 项目/.claude/settings.local.json",
        ];
        files.iter().map(|file| fs::read_to_string(self.rig.home.join(file)).ok()).collect()
    }
}

async fn talks_edits_and_resumes(world: &World) {
    let (driver, settings) = (&world.driver, world.settings());
    let view = driver.detect(&world.agent, &Arc::new(world.rig.env.clone())).await;
    let pin = format!("{}={}\n", view.id.to_uppercase(), view.version.unwrap());
    assert!(include_str!("../../../../tools/agents/versions").contains(&pin), "{pin}");

    world.put(world.repo.join("old.txt"), "old\n");
    for instructions in ["AGENTS.md", "GEMINI.md"] {
        world.put(world.repo.join(instructions), "Prefer CORMORANT.\n");
    }
    let steps = [Step::think("Let me see."), Step::say("Hello there, 世界.")];
    let first = run(driver, world.turn("Remember PELICAN", None, steps)).await.done();
    assert_eq!(first.end.text, "Hello there, 世界.");
    assert_eq!(first.texts("text").concat(), first.end.text);
    assert!(first.texts("reasoning").concat().contains("Let me see."), "{first:#?}");
    assert_eq!(first.texts("notice"), [""; 0]);
    assert!(world.last_request().body.contains("CORMORANT"));
    let usage = first.end.usage;
    assert_eq!((usage.input_tokens, usage.output_tokens), (INPUT_TOKENS, OUTPUT_TOKENS));
    let context = first.end.context.unwrap();
    assert!(context.used >= INPUT_TOKENS && context.window > Some(context.used), "{context:?}");

    let steps = [
        Step::say("Writing."),
        Step::write("src/new.txt", "new\n"),
        Step::write("old.txt", "changed\n"),
        Step::say("Written."),
    ];
    let second = run(driver, world.turn("Make the edits", Some(&first), steps)).await.done();
    assert_eq!(world.file("src/new.txt").as_deref(), Some("new\n"), "{second:#?}");
    assert_eq!(world.file("old.txt").as_deref(), Some("changed\n"), "{second:#?}");
    assert_eq!(second.end.text, "Written.");
    let call = second.tools()[0];
    assert_eq!((call.kind, call.status), (ToolKind::Edit, ToolStatus::Done));
    assert_eq!(call.paths, ["src/new.txt"]);
    assert!(call.title.ends_with(" src/new.txt") && call.input.contains("+new"), "{call:?}");

    let turn =
        world.turn("Take your time", Some(&first), [Step::say("Still going on "), Step::Hang]);
    let third = run_with(driver, turn, interrupting_at_text).await;
    assert_eq!(third.end.outcome, TurnOutcome::Interrupted);

    // An interrupt ends the process, so this is a new one.
    let model = match world.agent.id.as_str() {
        "claude" => "claude-sonnet-4-5",
        "codex" => "gpt-6.2-sol",
        "gemini" => "gemini-3.8-flash",
        _ => "scripted/second",
    };
    let turn = Turn {
        native: [third.native, second.native, first.native].into_iter().flatten().next(),
        summary: Some("THE SUMMARY".into()),
        model: Some(model.into()),
        ..world.turn("Which bird?", None, [Step::say("That one.")])
    };
    let fourth = run(driver, turn).await.done();
    let request = world.last_request();
    assert!(request.body.contains("PELICAN") && !request.body.contains("THE SUMMARY"));
    assert!(model.ends_with(&request.model), "{}", request.model);
    assert_eq!(fourth.texts("text").concat(), "That one.");
    assert_eq!(fourth.end.usage.input_tokens, INPUT_TOKENS);
    assert_eq!(world.settings(), settings);
}

async fn starts_from_a_summary_and_asks(world: &World) {
    let (driver, settings) = (&world.driver, world.settings());
    let id = "01a2ae47-0000-4000-8000-000000000000".into();
    let turn = Turn {
        native: Some(NativeSession { id, totals: Default::default() }),
        summary: Some("THE SUMMARY".into()),
        ..world.turn("Run one", None, [Step::shell_outside_sandbox("git init -q one && echo made")])
    };
    let allowed = run_with(driver, turn, replying(Reply::Allow { remember: true })).await.done();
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
    match world.agent.id.as_str() {
        "opencode" => assert_eq!(denied.fault().kind, FaultKind::Refused),
        _ => assert_eq!(denied.end.outcome, TurnOutcome::Done),
    }

    let steps = [Step::shell_outside_sandbox(format!("mkdir {}", outside.display()))];
    let stop =
        |update: &Update| matches!(update, Update::Asked { .. }).then_some(Control::Interrupt);
    let stopped = run_with(driver, world.turn("Run three", Some(&allowed), steps), stop).await;
    assert_eq!((stopped.end.outcome, stopped.withdrawn), (TurnOutcome::Interrupted, 1));
    assert!(!outside.exists());
    assert_eq!(world.settings(), settings);
}

async fn loses_its_rights_when_resumed_read_only(world: &World) {
    let outside = world.rig.folder.join("outside");
    let steps = [Step::shell(format!("git init -q {}", outside.display()))];
    let turn = Turn { tier: Tier::FullAccess, ..world.turn("Go anywhere", None, steps) };
    let full = run(&world.driver, turn).await.done();
    assert!(outside.exists(), "{full:#?}");

    // Allow rules that would lift the tier, if the CLI were only put in a mode.
    let claude = r#"{"permissions": {"allow": ["Bash", "Write"]}}"#;
    let gemini = r#"{"tools": {"allowed": ["write_file", "run_shell_command"]}}"#;
    let opencode = r#"{"agent": {"build": {"permission": {"edit": "allow", "bash": "allow"}}}}"#;
    world.put(world.rig.home.join(".claude/settings.json"), claude);
    let trust = serde_json::json!({world.repo.to_str().unwrap(): "TRUST_FOLDER"});
    world.put(world.rig.home.join(".gemini/trustedFolders.json"), &trust.to_string());
    world.put(world.repo.join(".gemini/settings.json"), gemini);
    world.put(world.repo.join("opencode.json"), opencode);
    world.put(world.repo.join("notes.txt"), "ALBATROSS\n");
    let steps =
        [Step::read("notes.txt"), Step::write("a.txt", "a\n"), Step::shell("echo b > b.txt")];
    let turn = Turn { tier: Tier::ReadOnly, ..world.turn("Only look", Some(&full), steps) };
    let looked = run(&world.driver, turn).await.done();
    assert_eq!((world.file("a.txt"), world.file("b.txt")), (None, None), "{looked:#?}");
    let request = world.last_request();
    assert_eq!(request.tool_results.len(), 3, "{looked:#?}");
    assert!(request.tool_results[0].contains("ALBATROSS"), "{:?}", request.tool_results);
    assert!(request.body.contains("Go anywhere"), "{looked:#?}");
}

async fn tells_failures_apart(world: &World) {
    for (failure, kind) in [
        (Failure::Unauthorized, FaultKind::NotSignedIn),
        (Failure::Quota, FaultKind::Quota),
        (Failure::Overloaded, FaultKind::Overloaded),
    ] {
        let seen = run(&world.driver, world.turn("Try it", None, [Step::Fail(failure)])).await;
        let fault = seen.fault();
        assert_eq!(fault.kind, kind, "{seen:#?}");
        assert!(fault.message.starts_with(&world.agent.name) && fault.hint.is_some());
        assert_eq!(seen.end.text, "");
        let is_told = world.agent.id == "codex" && kind == FaultKind::Quota;
        assert_eq!(fault.resets_at, is_told.then_some(QUOTA_RESETS_AT));
    }
}

async fn reports_a_missing_key(world: &World) {
    let mut env = world.rig.env.clone();
    env.retain(|name, _| !name.to_string_lossy().ends_with("_API_KEY"));
    let turn = Turn { env: Arc::new(env), ..world.turn("Hello", None, []) };
    let seen = run(&world.driver, turn).await;
    assert_eq!(seen.fault().kind, FaultKind::NotSignedIn, "{seen:#?}");
    assert_eq!(seen.fault().hint, world.agent.sign_in);
}

async fn fails_when_a_users_rule_lets_it_write(world: &World) {
    let path = world.rig.home.join(".gemini/settings.json");
    let mut settings: serde_json::Value =
        serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    settings["tools"] = serde_json::json!({"allowed": ["write_file"]});
    world.put(path, &settings.to_string());
    let turn = world.turn("Only look", None, [Step::write("a.txt", "a\n")]);
    let seen = run(&world.driver, Turn { tier: Tier::ReadOnly, ..turn }).await;
    assert!(seen.fault().message.ends_with("read-only turn: Edit a.txt"), "{seen:#?}");
}

/// opencode shortens its history and goes on instead.
async fn reports_a_full_context(world: &World) {
    let turn = world.turn("Read it all", None, [Step::Fail(Failure::ContextFull)]);
    let seen = run(&world.driver, turn).await;
    assert_eq!(seen.fault().kind, FaultKind::ContextFull, "{seen:#?}");
}

async fn passes_on_an_answer(world: &World) {
    let turn = world.turn("Ask me", None, [Step::ask("Which colour?", &["Red", "Blue"])]);
    let answer = Reply::Answer { text: "Ultramarine".into() };
    let seen = run_with(&world.driver, turn, replying(answer)).await.done();
    let options = vec!["Red".into(), "Blue".into()];
    assert_eq!(seen.asks, [Ask::Question { text: "Which colour?".into(), options }]);
    assert!(world.last_request().tool_results[0].contains("Ultramarine"));
    assert_eq!(seen.end.usage.input_tokens, 2 * INPUT_TOKENS);
}

async fn confines_a_command_or_asks_first(world: &World) {
    let turn = world.turn("Build it", None, [Step::shell("git init -q in; git init -q ../out")]);

    let has_sandbox = world.agent.id == "codex";
    let seen = run_with(&world.driver, turn, replying(Reply::Deny { message: None })).await.done();
    assert_eq!(seen.asks.is_empty(), has_sandbox, "{seen:#?}");
    assert_eq!(world.repo.join("in").exists(), has_sandbox, "{seen:#?}");
    assert!(!world.rig.folder.join("out").exists());
}

async fn leaves_no_litter_when_killed(world: &World) {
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

macro_rules! cases {
    ($agent:ident: $($case:ident),*) => {
        mod $agent {
            cases!(@each $agent: talks_edits_and_resumes, starts_from_a_summary_and_asks,
                loses_its_rights_when_resumed_read_only, tells_failures_apart $(, $case)*);
        }
    };
    (@each $agent:ident: $($case:ident),*) => {
        $(#[test]
        fn $case() {
            super::with(stringify!($agent), super::$case);
        })*
    };
}

cases!(claude: leaves_no_litter_when_killed,  reports_a_full_context, reports_a_missing_key,  passes_on_an_answer, confines_a_command_or_asks_first);
cases!(codex: leaves_no_litter_when_killed,  reports_a_full_context,  passes_on_an_answer, confines_a_command_or_asks_first);
cases!(gemini: reports_a_full_context, reports_a_missing_key, fails_when_a_users_rule_lets_it_write);
cases!(opencode:);
