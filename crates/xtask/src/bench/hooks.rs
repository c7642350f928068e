//! Whole hook processes with real events, in an indexed clone of this repository, against starting Node.js.

use std::{
    fs::File,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Result, ensure};
use flowsmith_testkit::world::World;
use serde_json::{Value, json};

use super::{HEADING, binary, report, speed::output};
use crate::ROOT;

/// Four hooks to a round make a thousand.
const ROUNDS: usize = 250;
const LEARNINGS: usize = 200;
const SUBJECTS: [&str; 10] = [
    "billing", "search", "login", "upload", "export", "invoice", "webhook", "profile", "catalog",
    "report",
];
const FACTS: [&str; 5] = [
    "tests need the fixture database to be migrated first",
    "service times out unless the proxy is switched off",
    "worker retries a job three times and then drops it",
    "cache must be cleared after a schema change",
    "client sends dates in UTC and never local time",
];
const COMMANDS: [&str; 5] = [
    "cargo test --workspace 2>&1 | tail -20",
    "git status --short && git diff --stat",
    "cd web && npm run build",
    "git commit -am \"$(cat <<'EOF'\nMend the paging\nEOF\n)\"",
    "rm -rf target/tmp; python3 tools/gen.py > out.json",
];

fn event(world: &World, session: usize, name: &str, mut event: Value) -> Result<Command> {
    event["hook_event_name"] = name.into();
    event["session_id"] = format!("8596b0e3-cd4c-4a8a-9516-{session:012}").into();
    event["transcript_path"] = json!(world.root.join("transcript.jsonl"));
    event["cwd"] = json!(world.repo);
    event["model"] = "claude-opus-5-6".into();
    event["context_window"] = json!({"context_window_size": 1_000_000});
    let file = world.root.join("event.json");
    std::fs::write(&file, event.to_string())?;
    let mut hook = world.command("flowsmith");
    hook.args(["hook", "claude"]).stdin(File::open(file)?).stderr(Stdio::inherit());
    Ok(hook)
}

/// Adds the milliseconds to `times`, and gives what was printed.
fn time(times: &mut Vec<f64>, mut command: Command) -> Result<String> {
    let start = Instant::now();
    let said = output(&mut command)?;
    times.push(start.elapsed().as_secs_f64() * 1000.0);
    Ok(String::from_utf8(said)?)
}

fn percentile(times: &[f64], percent: usize) -> f64 {
    let mut times = times.to_vec();
    times.sort_by(f64::total_cmp);
    times[(times.len() - 1) * percent / 100]
}

fn project() -> Result<World> {
    let mut world = World::new(binary()).with_model();
    world.env.insert("SOURCE".into(), ROOT.into());
    world.sh("git -c safe.directory='*' fetch -q \"$SOURCE\"; git reset -q --hard FETCH_HEAD");
    let mut rpc = world.connect_as_owner();
    for number in 0..LEARNINGS {
        let (subject, fact) = (SUBJECTS[number % 10], FACTS[number / 10 % 5]);
        let value =
            format!("In release {number} of region {}, the {subject} {fact}.", number * 37 % 101);
        rpc.result(
            "memory/store",
            json!({"folder": world.repo, "key": format!("{subject}-{number}"), "value": value}),
        );
    }
    // With no time limit: the vectors take minutes.
    ensure!(world.command("flowsmith").args(["index", "--wait"]).output()?.status.success());
    let reply = json!({"type": "assistant", "message": {"usage": {"input_tokens": 50_000}}});
    let result = json!({"type": "user", "message": {"content": "a line of output\n".repeat(200)}});
    world.write("../transcript.jsonl", &format!("{reply}\n{result}\n").repeat(1_000));
    Ok(world)
}

pub fn hooks() -> Result<()> {
    let world = project()?;
    std::os::unix::fs::symlink(which::which("node")?, world.root.join("bin/node"))?;
    let prompt = |round: usize| {
        let (subject, fact) = (SUBJECTS[round % 10], FACTS[round / 10 % 5]);
        json!({"prompt": format!("Ticket {round}: find out why the {subject} {fact}, and fix it")})
    };
    let [mut nodes, mut shells, mut reads, mut afters, mut prompts, mut alone, mut paused] =
        Default::default();
    for round in 0..ROUNDS {
        let mut start = world.command("node");
        start.args(["-e", "0"]);
        time(&mut nodes, start)?;
        // Each prompt is new and in a new session, so that no vector is at hand and each recalls.
        let said =
            time(&mut prompts, event(&world, round + 1, "UserPromptSubmit", prompt(round))?)?;
        ensure!(said.contains("<recalled>"), "nothing was recalled: {said}");
        // Meanwhile the model would think, and the daemon counts what it gave.
        std::thread::sleep(std::time::Duration::from_millis(30));
        let mut shell = json!({"tool_name": "Bash", "tool_use_id": format!("toolu_{round}"), "tool_input": {"command": COMMANDS[round % 5]}});
        let mut said = time(&mut shells, event(&world, 0, "PreToolUse", shell.clone())?)?;
        shell["tool_response"] = json!({"stdout": "a line of output\n".repeat(200), "stderr": ""});
        said += &time(&mut afters, event(&world, 0, "PostToolUse", shell)?)?;
        let read = json!({"tool_name": "Read", "tool_input": {"file_path": world.repo.join("Cargo.toml")}});
        said += &time(&mut reads, event(&world, 0, "PreToolUse", read)?)?;
        ensure!(said.is_empty(), "a tool hook spoke: {said}");
    }
    let mut long = Vec::new();
    for round in 0..50 {
        let lines = (round..round + 12).map(|it| prompt(it * 7)["prompt"].to_string());
        let prompt = json!({"prompt": lines.collect::<Vec<_>>().join(".\n")});
        time(&mut long, event(&world, 400 + round, "UserPromptSubmit", prompt)?)?;
    }
    let pid = world.daemon().unwrap_or_default();
    world.sh(&format!("kill -STOP {pid}"));
    let waited = (0..5).try_for_each(|round| {
        time(&mut paused, event(&world, 500 + round, "UserPromptSubmit", prompt(round))?).map(drop)
    });
    world.sh(&format!("kill -CONT {pid}; flowsmith daemon stop"));
    waited?;
    for round in 0..50 {
        let said =
            time(&mut alone, event(&world, 1_000 + round, "UserPromptSubmit", prompt(round))?)?;
        ensure!(said.contains("<recalled>"), "nothing was recalled: {said}");
    }
    let tools = [&shells[..], &reads, &afters].concat();
    let all = [&tools[..], &prompts].concat();
    let rows = [
        ("A tool hook", &tools, 50),
        ("Of those, before a shell command and after a pause", &shells, 50),
        ("Of those, after a shell command", &afters, 50),
        ("Of those, before a read", &reads, 50),
        ("A prompt hook with recall and a route", &prompts, 50),
        ("The 95th percentile of those 1,000", &all, 95),
        ("A prompt hook with 200 words", &long, 50),
        ("A prompt hook with recall and no daemon", &alone, 50),
        ("The slowest prompt hook with the daemon paused", &paused, 100),
    ];
    println!("{HEADING}");
    for (what, times, percent) in rows {
        report(what, percentile(times, percent), ("`node -e 0`", percentile(&nodes, 50)), "ms");
    }
    Ok(())
}
