//! Sessions as lists of events, with surroundings that the test holds still.

use std::{
    cell::{Cell, RefCell},
    fs,
    path::Path,
};

use flowsmith_protocol::{Timestamp, Verification, method::*};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::*;

struct Fake {
    folder: tempfile::TempDir,
    agent: HookAgent,
    gates: Gates,
    hits: &'static str,
    proof: RefCell<Proof>,
    clock: Cell<Timestamp>,
    wishes: RefCell<Vec<Wish>>,
}

impl Surroundings for Fake {
    fn gates(&self) -> Result<Gates, String> {
        Ok(self.gates)
    }

    fn ask(&self, wish: Wish) -> Told {
        let text = if matches!(wish, Wish::Hits { .. }) { self.hits } else { "" };
        self.wishes.borrow_mut().push(wish);
        Told { text: text.into(), marks: Vec::new() }
    }

    fn checkout_of(&self, path: &Path) -> Option<std::path::PathBuf> {
        path.starts_with("/repo").then(|| "/repo".into())
    }

    fn proof(&self, _: &Path, _: Option<Timestamp>) -> Result<Proof, String> {
        Ok(self.proof.borrow().clone())
    }

    fn now(&self) -> Timestamp {
        self.clock.get()
    }
}

fn fake() -> Fake {
    let (tree, wanting) = ("1".into(), vec!["make test".into()]);
    Fake {
        folder: tempfile::tempdir().unwrap(),
        agent: HookAgent::Claude,
        gates: Gates::default(),
        hits: "a hit",
        proof: Proof { tree, verification: Verification::Stale, wanting, changed: Vec::new() }
            .into(),
        clock: 1_000_000.into(),
        wishes: RefCell::default(),
    }
}

impl Fake {
    fn sessions(&self) -> Sessions {
        Sessions(self.folder.path().join("outside"))
    }

    fn text(&self, id: &str, text: &str) -> Answer {
        self.clock.set(self.clock.get() + 1_000);
        let mut event = Event::parse(text).unwrap();
        event.session_id = Some(id.into());
        event.transcript_path = Some(self.folder.path().join("transcript"));
        let (sessions, top) = (&self.sessions(), Path::new("/repo"));
        let session = sessions.get(self.agent, id);
        Hook {
            agent: self.agent,
            event: &event,
            sessions,
            session,
            cwd: top,
            top,
            user_home: None,
            around: self,
        }
        .answer()
    }

    fn send(&self, event: Value) -> Answer {
        self.text("a", &event.to_string())
    }

    fn refuses(&self, event: Value) -> bool {
        matches!(self.send(event), Answer::Refuse(_))
    }

    fn transcript(&self, rows: &[Value]) {
        let rows: String = rows.iter().map(|row| format!("{row}\r\n")).collect();
        fs::write(self.folder.path().join("transcript"), rows).unwrap();
    }

    fn told(&self, event: Value) -> String {
        if let Answer::Tell { model, user } = self.send(event) {
            model + &user
        } else {
            String::new()
        }
    }
}

fn event(name: &str) -> Value {
    json!({"hook_event_name": name})
}

fn prompt(text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "prompt": text})
}

fn before(tool: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input, "tool_use_id": "t"})
}

fn after(tool: &str, input: Value) -> Value {
    json!({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input, "tool_use_id": "t"})
}

fn shell(command: &str) -> Value {
    before("Bash", json!({"command": command}))
}

fn edit() -> Value {
    after("Edit", json!({"file_path": "/repo/a.rs"}))
}

const TASK: &str = "Find out why the login page is slow";

#[test]
fn exploring_is_refused_once_for_each_prompt() {
    let read = |path| before("Read", json!({"file_path": path}));
    let cases = [
        (before("Grep", json!({"pattern": "x"})), true),
        (before("Glob", json!({"pattern": "**"})), true),
        (read("/repo/.claude/guidance/auth.md"), true),
        (read("/repo/Docs/Auth.MD"), true),
        (read("/repo/src/main.rs"), false),
        (read("/elsewhere/docs/a.md"), false),
        (shell("rg login"), true),
        (shell("cd src && /bin/grep -rn login . | head"), true),
        (shell("git grep login"), true),
        (shell("grep -rn /api/login ."), true),
        (shell("grep root /etc/passwd"), false),
        (shell("sed -n 1,50p docs/auth.md"), true),
        (shell("cargo test | grep FAILED"), false),
        (shell("echo 'use rg or grep'"), false),
        (shell("flowsmith memory search -q login; rg login"), false),
    ];
    for (call, is_gated) in cases {
        let fake = fake();
        for _ in 0..2 {
            fake.send(prompt(TASK));
            assert_eq!(
                [fake.refuses(call.clone()), fake.refuses(call.clone())],
                [is_gated, false],
                "{call}"
            );
        }
    }
}

#[test]
fn directives_commands_and_two_at_signs_skip_the_memory_gate() {
    let skipped = [
        "yes",
        "OK, commit it.",
        "go ahead",
        "Continue",
        "继续",
        "好的，提交吧",
        "/healer --fix",
        " @@ find the slow part",
    ];
    let gated = [
        "fix login",
        "please fix the login page",
        "修复登录页面",
        "/etc/hosts is read twice",
        "no test covers the login page at all",
    ];
    for (prompts, is_gated) in [(&skipped[..], false), (&gated, true)] {
        for text in prompts {
            let fake = fake();
            fake.send(prompt(TASK));
            fake.send(prompt(text));
            assert_eq!(fake.refuses(shell("rg x")), is_gated, "{text}");
        }
    }
}

#[test]
fn a_search_a_named_document_or_having_no_hit_opens_the_memory_gate() {
    let fake = fake();
    fake.send(prompt(TASK));
    fake.send(before("mcp__flowsmith__memory_search", json!({"query": "login"})));
    assert!(!fake.refuses(shell("rg x")));
    fake.send(prompt("Correct the typos in auth.md for me"));
    assert!(!fake.refuses(shell("cat docs/auth.md")) && fake.refuses(shell("cat docs/other.md")));
    let fake = Fake { hits: "", ..fake };
    fake.send(prompt(TASK));
    assert!(!fake.refuses(shell("rg x")));
}

#[test]
fn a_sub_agent_needs_a_task_only_where_there_is_a_tool_for_one() {
    let (fake, spawn) = (fake(), before("Agent", json!({"prompt": "Look at the cache"})));
    fake.send(prompt(TASK));
    assert!(!fake.refuses(spawn.clone()));
    assert!(fake.told(event("SubagentStart")).contains("memory_search"));
    assert!(
        matches!(fake.wishes.borrow().last(), Some(Wish::Recall { text, .. }) if text == "Look at the cache")
    );

    fake.transcript(&[json!({"attachment": {"addedNames": ["TaskCreate"]}})]);
    fake.send(prompt(TASK));
    assert_eq!([fake.refuses(spawn.clone()), fake.refuses(spawn.clone())], [true, false]);
    fake.send(prompt(TASK));
    fake.send(before("TaskCreate", json!({})));
    assert!(!fake.refuses(spawn));

    let codex = Fake { agent: HookAgent::Codex, ..self::fake() };
    codex.send(after("update_plan", json!({})));
    codex.send(prompt(TASK));
    assert!(codex.refuses(before("collaborationspawn_agent", json!({"message": "Look"}))));
}

#[test]
fn each_bracket_is_told_once_from_the_tokens_of_the_last_reply() {
    let claude = |tokens: u64| json!({"type": "assistant", "message": {"usage": {"input_tokens": 2, "cache_read_input_tokens": tokens / 2 - 2}}});
    let codex = |tokens: u64| json!({"payload": {"type": "token_count", "info": {"last_token_usage": {"input_tokens": tokens}, "model_context_window": 400_000}}});
    for row in [&claude as &dyn Fn(u64) -> Value, &codex] {
        let (fake, mut read) = (fake(), after("Read", json!({})));
        read["context_window"] = json!({"context_window_size": 200_000});
        let long = json!({"type": "user", "text": "项".repeat(30_000)});
        let told = [100, 160, 170, 240, 320, 330].map(|thousands| {
            fake.transcript(&[row(399_000), row(thousands * 1_000), long.clone()]);
            fake.told(read.clone()).split([' ', ',']).nth(4).unwrap_or_default().to_owned()
        });
        assert_eq!(told, ["", "MODERATE", "", "DEPLETED", "CRITICAL", ""]);
        assert!(fake.told(prompt("yes")).contains("CRITICAL"));
        fake.transcript(&[row(330_000), json!({"subtype": "compact_boundary"})]);
        assert_eq!(fake.told(prompt("yes")), "");
    }
}

#[test]
fn stop_is_refused_once_for_each_tree_and_three_times_in_a_turn() {
    let fake = fake();
    assert_eq!(fake.send(event("Stop")), Answer::Nothing);
    fake.send(after("Edit", json!({"file_path": "/elsewhere/a.rs"})));
    assert_eq!(fake.send(event("Stop")), Answer::Nothing);
    fake.send(edit());
    assert!(fake.refuses(event("Stop")));
    assert!(fake.told(event("Stop")).contains("not verified, since the checks are stale"));
    fake.send(prompt(TASK));
    let refused = ["1", "2", "3", "4", "5"].map(|tree| {
        fake.proof.borrow_mut().tree = tree.into();
        fake.send(edit());
        fake.refuses(event("Stop"))
    });
    assert_eq!(refused, [false, true, true, true, false]);
    fake.send(prompt("What does it do now?"));
    assert_eq!(fake.send(event("Stop")), Answer::Nothing);
}

#[test]
fn a_file_is_a_sessions_own_if_it_changed_while_its_command_ran() {
    for (offset, other_edits, is_refused) in
        [(500, false, true), (-500, false, false), (500, true, false)]
    {
        let fake = fake();
        fake.send(shell("make"));
        fake.proof.borrow_mut().changed =
            vec![("/repo/a.rs".into(), fake.now().saturating_add_signed(offset))];
        if other_edits {
            fake.text("b", &edit().to_string());
        }
        fake.send(after("Bash", json!({"command": "make"})));
        assert_eq!(fake.refuses(event("Stop")), is_refused, "{offset} {other_edits}");
    }
}

#[test]
fn a_pull_request_without_evidence_is_refused_and_then_left_to_the_user() {
    for command in
        ["gh pr create --fill", "git push && gh -R a/b pr new", "env A=1 gh pr --repo a/b create"]
    {
        let fake = fake();
        assert!(fake.refuses(shell(command)), "{command}");
        assert!(matches!(fake.send(shell(command)), Answer::Ask(_)));
        fake.proof.borrow_mut().verification = Verification::Verified;
        assert_eq!(fake.send(shell(command)), Answer::Nothing);
    }
    for command in ["gh pr list", "gh pr create --help", "echo gh pr create"] {
        assert_eq!(fake().send(shell(command)), Answer::Nothing);
    }
}

#[test]
fn codex_which_cannot_ask_waits_for_the_user_to_speak() {
    let (fake, unparsed) = (Fake { agent: HookAgent::Codex, ..fake() }, shell("echo 'open"));
    assert!(fake.refuses(unparsed.clone()) && fake.refuses(unparsed.clone()));
    fake.send(prompt("yes"));
    assert!(!fake.refuses(unparsed.clone()) && fake.refuses(shell("echo 'other")));
    fake.send(prompt("next"));
    assert!(fake.refuses(unparsed));
}

#[test]
fn each_gate_can_be_switched_off_and_the_guard_only_by_the_user() {
    let off = json!({"guard": false, "memory_first": false, "task_first": false, "context": false, "check_before_pr": false, "check_before_stop": false});
    let off: Gates = serde_json::from_value(off).unwrap();
    for (gates, is_guarded) in
        [(off.over(Gates::default()), true), (Gates::default().over(off), false)]
    {
        let fake = Fake { gates, ..fake() };
        let full = json!({"type": "assistant", "message": {"usage": {"input_tokens": 390_000}}});
        fake.transcript(&[json!({"attachment": {"addedNames": ["TaskCreate"]}}), full]);
        for event in [
            prompt(TASK),
            shell("rg x"),
            before("Agent", json!({})),
            edit(),
            shell("gh pr create"),
            event("Stop"),
        ] {
            assert_eq!(fake.send(event.clone()), Answer::Nothing, "{event}");
        }
        assert_eq!(fake.refuses(shell("rm -rf /")), is_guarded);
    }
}

#[test]
fn where_no_state_can_be_kept_only_the_guard_refuses() {
    let fake = fake();
    fs::write(fake.sessions().0, "a file").unwrap();
    for event in [prompt(TASK), shell("rg x"), edit(), event("Stop")] {
        assert_eq!(fake.send(event), Answer::Nothing);
    }
    assert!(fake.refuses(shell("rm -rf /")));
    let cut = r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm -rf / # \ud83d"}}"#;
    assert!(matches!(fake.text("a", cut), Answer::Refuse(_)));
}

#[test]
fn a_damaged_or_locked_session_holds_nobody_up() {
    let fake = fake();
    fake.send(prompt(TASK));
    let files: Vec<_> =
        fs::read_dir(fake.sessions().0).unwrap().map(|it| it.unwrap().path()).collect();
    let held: Vec<_> = files.iter().map(|it| fs::File::open(it).unwrap()).collect();
    held.iter().for_each(|file| file.lock().unwrap());
    assert!(!fake.refuses(shell("rg x")));
    drop(held);
    files.iter().for_each(|file| fs::write(file, "{\"half\": [\0").unwrap());
    fake.send(prompt(TASK));
    assert!(fake.refuses(shell("rg x")));
    let session = fake.sessions().get(fake.agent, "a");
    assert_eq!(session.view(session.state(), 0).unwrap().prompts, 1);
}

#[test]
fn a_new_session_hears_where_the_last_left_off_and_a_compacted_one_its_own_task() {
    let fake = fake();
    for event in [prompt(TASK), prompt("yes"), edit(), event("Stop"), event("Stop")] {
        fake.text("earlier", &event.to_string());
    }
    let told = fake.told(event("SessionStart"));
    assert!(
        told.contains(TASK)
            && told.contains(r#""edited":["a.rs"]"#)
            && told.contains("was stale then"),
        "{told}"
    );
    assert_eq!(fake.told(json!({"hook_event_name": "SessionStart", "source": "clear"})), "");
    fake.clock.set(fake.now() + 73 * 3_600_000);
    assert_eq!(fake.told(event("SessionStart")), "");
    fake.send(prompt("Rename the cache module"));
    fake.send(edit());
    for number in 1..9 {
        fake.send(prompt(&format!("What does line {number} do?")));
    }
    let told = fake.told(json!({"hook_event_name": "SessionStart", "source": "compact"}));
    assert!(
        told.contains(r#"["Rename the cache module","What does line 6"#) && told.contains("a.rs"),
        "{told}"
    );
}

fn any_event() -> impl Strategy<Value = Value> {
    let fixed = [
        "SessionStart",
        "Stop",
        "Stop",
        "PreCompact",
        "SubagentStart",
        "Notification",
        "SessionEnd",
        "Novel",
    ]
    .map(event);
    let tools = [
        prompt(TASK),
        prompt("ok"),
        edit(),
        shell("rg x"),
        shell("gh pr create"),
        before("Agent", json!({})),
        after("TaskCreate", json!({})),
    ];
    let odd = ("Bash|Read|Grep|apply_patch|Agent|mcp__a__b", "\\PC{0,30}", any::<bool>(), 0..4)
        .prop_map(|(tool, text, is_before, form)| {
            let input = [
                json!(text),
                json!([text]),
                json!({"command": text, "file_path": text}),
                json!({"command": 1, "pattern": {}}),
            ];
            (if is_before { before } else { after })(&tool, input[form as usize].clone())
        });
    prop_oneof![1 => prop::sample::select(fixed.to_vec()), 2 => prop::sample::select(tools.to_vec()), 1 => odd]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn another_session_changes_no_refusal(events in prop::collection::vec((any::<bool>(), any_event()), 0..40)) {
        let (alone, shared) = (fake(), fake());
        let refusal = |answer| Some(answer).filter(|it| matches!(it, Answer::Refuse(_) | Answer::Ask(_)));
        for (is_own, event) in events {
            if is_own {
                prop_assert_eq!(refusal(alone.send(event.clone())), refusal(shared.send(event)));
            } else {
                shared.text("../b", &event.to_string());
            }
        }
    }

    #[test]
    fn no_gate_refuses_the_same_step_twice(events in prop::collection::vec(any_event(), 0..40)) {
        let fake = fake();
        for event in events {
            if let Answer::Refuse(why) = fake.send(event.clone()) {
                prop_assert!(why.contains("guard") || !fake.refuses(event));
            }
        }
    }
}
