//! `hook`, fed events as the user's own agent would. A destructive command is only ever text in an event.

mod real;

use flowsmith_testkit::world::until;

use crate::*;

const LESSON: &str = "Deploys to staging need the VPN";
const TASK: &str = "Why do deploys to staging fail?";

/// So that a busy machine changes no answer.
fn patient(mut world: World) -> World {
    world.env.insert("FLOWSMITH_HOOK_PATIENCE".into(), "60s".into());
    world
}

fn knowing() -> World {
    let world = patient(checked_world());
    world.sh(&format!("flowsmith memory store -k vpn --value '{LESSON}'"));
    world
}

struct Own<'a>(&'a World, &'a str);

impl Own<'_> {
    /// What the hook printed.
    #[track_caller]
    fn send(&self, name: &str, mut event: Value) -> String {
        (event["hook_event_name"], event["session_id"]) = (name.into(), self.1.into());
        event["cwd"] = json!(self.0.repo);
        self.0.write("../event.json", &event.to_string());
        let said = self.0.run("flowsmith hook claude < \"$ROOT/event.json\"").exits(0);
        assert_eq!(said.stderr, "");
        said.stdout
    }

    fn prompt(&self, text: &str) -> String {
        self.send("UserPromptSubmit", json!({"prompt": text}))
    }

    fn asks(&self, command: &str) -> String {
        self.send("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    }

    fn runs(&self, command: &str) {
        assert_eq!(self.asks(command), "");
        let said = self.0.run(command);
        let name = if said.code == Some(0) { "PostToolUse" } else { "PostToolUseFailure" };
        self.send(
            name,
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "error": said.stderr}),
        );
    }

    fn writes(&self, file: &str, text: &str) {
        self.0.write(file, text);
        self.send(
            "PostToolUse",
            json!({"tool_name": "Write", "tool_input": {"file_path": self.0.repo.join(file)}}),
        );
    }

    fn stops(&self) -> String {
        self.send("Stop", json!({"last_assistant_message": "All tests pass."}))
    }
}

#[track_caller]
fn has(text: String, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{words:?} are not all in {text:?}");
}

const DENY: &str = r#""permissionDecision":"deny""#;
const BLOCK: &str = r#""decision":"block""#;

#[test]
fn a_prompt_recalls_once_and_the_refusal_of_exploring_carries_the_hits() {
    let world = knowing();
    world.write("deploy.py", "def deploy_to_staging():\n    fail()\n");
    let (one, other) = (Own(&world, "one"), Own(&world, "other"));
    world.sh("flowsmith index");
    has(one.prompt(TASK), &[LESSON, "additionalContext"]);
    assert!(!one.prompt(TASK).contains(LESSON));
    assert_eq!(other.asks("rg staging"), "");
    has(other.prompt(&format!("@@ {TASK}")), &[LESSON]);
    has(one.asks("rg staging"), &[DENY, LESSON, "deploy.py:1-2"]);
    assert_eq!([one.asks("rg staging"), other.asks("rg staging")], ["", ""]);
    one.send("PreCompact", json!({}));
    has(one.prompt(TASK), &[LESSON]);
}

#[test]
fn a_session_start_indexes_and_takes_in_the_teams_learnings() {
    let author = knowing();
    author.sh("flowsmith memory team-export");
    let world = patient(world());
    world.write(".flowsmith/shared/learnings.jsonl", &author.sh("cat .flowsmith/shared/*.jsonl"));
    let own = Own(&world, "one");
    own.send("SessionStart", json!({"source": "startup"}));
    until("it is indexed", || {
        world.run("flowsmith index --status --json").json()["files"].as_u64() > Some(0)
    });
    world.sh("flowsmith daemon stop");
    has(own.prompt(TASK), &[LESSON]);
}

#[test]
fn with_no_daemon_there_is_recall_and_every_gate_and_the_lessons_wait() {
    let world = knowing();
    world.sh("git switch -qc other; flowsmith memory store -k port --value 'Staging deploys fail on port 81'");
    world.sh("git switch -q main; echo new > a.txt; flowsmith check; flowsmith daemon stop");
    let own = Own(&world, "one");
    let told = own.prompt(TASK);
    assert!(told.contains(LESSON) && !told.contains("port 81"), "{told}");
    has(own.asks("grep -r staging ."), &[DENY, LESSON]);
    has(own.asks("sudo rm -fr /"), &[DENY]);
    own.writes("a.txt", "new\n");
    has(own.stops(), &["Flowsmith: verified"]);
    own.prompt("No, use pnpm and not npm.");
    own.writes("a.txt", "newer\n");
    has(own.stops(), &[BLOCK]);
    assert_eq!(world.daemon(), None);

    has(Own(&world, "next").send("SessionStart", json!({})), &["you left off", "use pnpm"]);
    until("the correction is queued", || {
        world.sh("flowsmith memory queue --json").contains("use pnpm")
    });
}

#[test]
fn a_paused_daemon_and_locked_databases_hold_no_hook() {
    let mut world = knowing();
    world.env.remove(std::ffi::OsStr::new("FLOWSMITH_HOOK_PATIENCE"));
    let (pid, own) = (world.daemon().unwrap(), Own(&world, "one"));
    let all = || {
        own.send("SessionStart", json!({}));
        own.prompt(TASK);
        own.asks("rg staging");
        has(own.asks("rm -rf ~"), &[DENY]);
        own.stops();
    };
    world.sh(&format!("kill -STOP {pid}"));
    let paused = std::panic::catch_unwind(std::panic::AssertUnwindSafe(all));
    world.sh(&format!("kill -CONT {pid}; flowsmith daemon stop"));
    paused.unwrap();

    let lock = "import glob, os, sqlite3, sys\n\
        all = [sqlite3.connect(it) for it in glob.glob(glob.escape(os.environ['FLOWSMITH_HOME']) + '/**/*.db', recursive=True)]\n\
        for db in all: db.executescript('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE')\n\
        print(len(all), flush=True); sys.stdin.read()";
    let piped = std::process::Stdio::piped;
    let mut locker =
        world.command("python3").args(["-c", lock]).stdin(piped()).stdout(piped()).spawn().unwrap();
    let mut count = [0];
    std::io::Read::read_exact(locker.stdout.as_mut().unwrap(), &mut count).unwrap();
    assert!(count[0] >= b'2');
    assert_eq!(own.prompt("Why are deploys to staging so slow?"), "");
    assert_eq!(own.asks("rg staging"), "");
    locker.wait().unwrap();
}

#[test]
fn stop_and_a_pull_request_want_evidence_for_the_very_tree() {
    let world = patient(world());
    world.config("checks: ['grep -q new a.txt', 'echo x > report.txt']");
    let (own, reader) = (Own(&world, "one"), Own(&world, "reader"));
    reader.prompt("What is in a.txt?");
    reader.runs("cat a.txt");
    own.prompt("Make a.txt say new");
    own.runs("echo wrong > a.txt; git commit -qam wrong");
    assert_eq!(reader.stops(), "");
    has(own.stops(), &[BLOCK, "stale", "flowsmith check"]);
    own.runs("flowsmith check");
    has(own.asks("gh pr create"), &[DENY, "a check fails", "grep -q new a.txt"]);
    has(own.stops(), &["systemMessage", "not verified, since a check fails"]);
    own.writes("a.txt", "new\n");
    own.runs("flowsmith check");
    assert_eq!(own.asks("gh pr create"), "");
    has(own.stops(), &["Flowsmith: verified"]);
    own.runs("rm a.txt");
    has(own.stops(), &[BLOCK]);

    world.write(".flowsmith/config.yaml", "\u{feff}checks: []\r\n");
    has(own.stops(), &["unverified, since the project has no checks"]);
    world.write(".flowsmith/config.yaml", "checks: ['false']\ngates: {check_before_stop: false}");
    own.writes("a.txt", "other\n");
    assert_eq!(own.stops(), "");
    world.write(".flowsmith/config.yaml", "gates: {check_before_stp: false}");
    has(own.send("SessionStart", json!({})), &["keeps every gate on", "check_before_stp"]);
}

#[test]
fn stop_judges_the_checkout_that_was_edited_wherever_the_agent_stands() {
    let mut world = patient(checked_world());
    world.sh("echo new > a.txt; echo .trees > .gitignore; git add -A; git commit -qm new");
    world.sh("git worktree add -q .trees/f; git worktree add -q ../beside; flowsmith check");
    for tree in [".trees/f", "../beside"] {
        let own = Own(&world, tree);
        own.prompt("Change a.txt in a worktree");
        own.writes(&format!("{tree}/a.txt"), "newer\n");
        has(own.stops(), &[BLOCK, "`flowsmith check` in /", "a.txt"]);
        own.runs(&format!("cd {tree}; flowsmith check"));
        has(own.stops(), &["Flowsmith: verified"]);
    }
    Own(&world, "moves").runs("echo wrong > a.txt");
    world.repo = world.root.join("beside");
    has(Own(&world, "moves").stops(), &[BLOCK, "/api, or the `check` tool"]);
}

#[test]
fn a_session_is_listed_with_its_figures_and_teaches_memory_and_routing() {
    let world = knowing();
    let own = Own(&world, "one");
    own.prompt(&format!("{TASK} The token is ghp_{}", "a1B2".repeat(9)));
    own.runs("python3 deploy.py");
    own.writes("deploy.py", "");
    own.writes("a.txt", "new\n");
    own.runs("python3 deploy.py");
    own.asks("git push --force origin main");
    own.send(
        "Notification",
        json!({"message": "Claude needs you", "notification_type": "permission_prompt"}),
    );
    let listed = || world.run("flowsmith sessions --outside --json").exits(0).json()[0].take();
    assert_eq!(
        (text(&listed()["status"]), text(&listed()["notice"])),
        ("waiting", "Claude needs you")
    );
    assert_eq!(listed()["verification"], "stale");
    world.sh("flowsmith check");
    own.stops();
    own.send("SessionEnd", json!({}));
    let session = listed();
    assert_eq!(
        session["tools"],
        json!([{"name": "Bash", "calls": 2, "failures": 1}, {"name": "Write", "calls": 2, "failures": 0}])
    );
    assert_eq!(session["files"][0], json!({"path": "a.txt", "reads": 0, "edits": 1}));
    assert_eq!(
        [&session["status"], &session["verification"], &session["refusals"][0]["gate"]],
        ["ended", "verified", "guard"]
    );
    assert!(!session.to_string().contains("a1B2"));
    world.run("flowsmith sessions --outside").says(TASK).says("Bash 2");
    world.run("flowsmith memory queue --json").says("It passed as: python3 deploy.py");
    let stats = world.run("flowsmith routing stats --json").exits(0).json();
    assert_eq!(
        (text(&stats["agents"][0]["agent"]), &stats["agents"][0]["tasks"]),
        ("claude", &1.into()),
        "{stats}"
    );
}

#[test]
fn inside_a_run_of_ours_and_on_bad_input_a_hook_does_nothing() {
    let world = knowing();
    let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": TASK});
    world.write("../event.json", &format!("\u{feff}{event}\r\n"));
    world.agent(doing(
        "flowsmith hook claude < \"$ROOT/event.json\" > \"$ROOT/said\"; echo new > a.txt",
    ));
    world.run("flowsmith run task").exits(3);
    assert_eq!(world.sh("cat ../said; flowsmith sessions --outside --json"), "[]");
    world.run("flowsmith hook Codex < ../event.json").exits(0).says(LESSON);
    for input in ["", "{", "null", "{\"cwd\": 5}"] {
        let said = world
            .run(&format!("echo '{input}' | flowsmith hook claude"))
            .exits(0)
            .says("not a hook's event");
        assert_eq!(said.stdout, "");
    }
}

#[test]
fn moflos_spellings_work_through_a_link_named_flo() {
    let world = knowing();
    world.sh("ln -s flowsmith ../bin/flo");
    world
        .run(&format!("echo '{}' | flo gate prompt-reminder", json!({"prompt": TASK})))
        .exits(0)
        .says(LESSON);
    world.run("flo gate check-before-scan").exits(2).says(LESSON);
    world.sh("flo gate check-before-scan; flo gate check-before-agent");
    world.sh(&format!(
        "echo '{}' | flo gate prompt-reminder; flo gate session-reset; flo gate check-before-scan",
        json!({"prompt": TASK})
    ));
    let route = world
        .run("flo hooks route --task 'write unit tests for the parser' --format json")
        .exits(0)
        .json();
    assert_eq!(route["role"], "tester");
    world.sh("flo hooks learn 'tune the zorblax' --role database-dev; flo hooks consolidate");
    world.run("flo hooks patterns").exits(0).says("zorblax");
    world.run("flo gate check-before-read").exits(1).says("gate check-before-scan");
    world.run("flo hooks transfer --help").exits(0).says("flo routing transfer");
}

/// It knows of Flowsmith only what `init` wrote.
const INTERACTIVE: &str = r#"
import json, os, subprocess, sys
settings, server = json.load(open(".claude/settings.json")), json.load(open(".mcp.json"))["mcpServers"]["flowsmith"]
def run(command, **event):
    event.update(session_id="own", cwd=os.getcwd())
    print(subprocess.run(command, shell=True, input=json.dumps(event), text=True, capture_output=True).stdout)
def hook(name, **event): run(settings["hooks"][name][0]["hooks"][0]["command"], hook_event_name=name, **event)
mcp = subprocess.Popen([server["command"], *server["args"]], stdin=-1, stdout=-1, text=True)
def call(method, **params):
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=mcp.stdin, flush=True)
    print(mcp.stdout.readline())
assert sys.stdin.isatty()
call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "own", "version": "1"})
hook("SessionStart")
hook("UserPromptSubmit", prompt=input())
call("tools/call", name="memory_store", arguments={"key": "new", "value": "a.txt must say new"})
open("a.txt", "w").write("new")
hook("PostToolUse", tool_name="Write", tool_input={"file_path": os.path.abspath("a.txt")})
run(settings["statusLine"]["command"])
hook("Stop")
call("tools/call", name="check", arguments={})
hook("Stop")
run(settings["statusLine"]["command"])
"#;

#[test]
fn an_interactive_agent_gets_memory_status_and_verification_and_none_is_started() {
    let world = knowing();
    world.write("../own.py", INTERACTIVE);
    world.sh("flowsmith init --yes --agent claude");
    let said = world
        .sh(&format!("echo '{TASK}' | SHELL=/bin/sh script -qec 'python3 ../own.py' /dev/null"));
    has(
        said,
        &[
            LESSON,
            "1 recalled · checks stale",
            BLOCK,
            "[passed] grep -q new a.txt",
            "last turn verified",
        ],
    );
    world.run("flowsmith memory search -q a.txt").says("must say new");
    assert!(world.prompts().is_empty());
}
