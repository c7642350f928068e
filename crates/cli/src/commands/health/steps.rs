//! The steps of `diagnose`. Each judges by what its commands did, and not by their saying so.

use std::{fs, path::Path, pin::Pin, time::Duration};

use flowsmith_protocol::rpc::Error;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use super::diagnose::Scratch;
use crate::{Result, failure};

type Trial<'a> = Pin<Box<dyn Future<Output = Result<bool>> + 'a>>;

pub(super) struct Step {
    pub(super) id: &'static str,
    pub(super) needs: &'static [&'static str],
    /// What has been seen once it passes.
    pub(super) shows: &'static str,
    /// False if what it tries is not installed.
    pub(super) run: for<'a> fn(&'a Scratch) -> Trial<'a>,
}

macro_rules! steps {
    ($($id:ident $needs:expr => $shows:literal,)+) => {
        &[$(Step { id: stringify!($id), needs: &$needs, shows: $shows, run: |it| Box::pin($id(it)) }),+]
    };
}

pub(super) const STEPS: &[Step] = steps![
    daemon [] => "started, and answered",
    git [] => "made a repository and a commit",
    sandbox ["daemon", "git"] => "a step wrote in its worktree, and could not write outside",
    run ["daemon", "git"] => "the scripted agent failed a check, mended its work, and was merged",
    memory ["daemon"] => "stored a learning, and found it again",
    search ["daemon", "git"] => "indexed the folder, and found a function in it",
    model ["search"] => "found a file by meaning, with none of its words",
    guard [] => "denied a destructive command, and allowed a harmless one",
    route ["daemon"] => "sent a task about tests to the tester",
    init ["daemon", "git"] => "wired Claude Code and Codex, and took it all back",
    hook ["daemon"] => "refused a destructive tool call, and let a harmless one pass",
    mcp ["memory"] => "shook hands, and found the learning through a tool",
];

fn require(holds: bool, otherwise: impl Into<String>) -> Result<bool> {
    if holds { Ok(true) } else { Err(Error::failed(otherwise)) }
}

async fn daemon(scratch: &Scratch) -> Result<bool> {
    // As our child, so that it cannot outlive us.
    let process = scratch.host.spawn(scratch.launch(&["flowsmith", "daemon", "guard"]));
    let mut process = process.map_err(|error| failure("the daemon did not start", &error))?;
    let answers = async {
        while scratch.json(&["daemon", "status"]).await.is_err() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    let exit = tokio::select! {
        () = answers => None,
        exit = process.wait() => Some(exit),
    };
    let Some(exit) = exit else {
        *scratch.daemon.borrow_mut() = Some(process);
        return Ok(true);
    };
    let mut said = String::new();
    if let Some(errors) = &mut process.stderr {
        errors.read_to_string(&mut said).await.ok();
    }
    require(false, format!("it ended with {exit}: {}", said.lines().next().unwrap_or_default()))
}

async fn git(scratch: &Scratch) -> Result<bool> {
    scratch.write("auth.py", "def login(user, password):\n    return verify(user, password)\n")?;
    scratch.write(
        "pictures.py",
        "def resize(image, width):\n    return scale(image.pixels, width)\n",
    )?;
    let commands: [&[&str]; 3] =
        [&["git", "init", "-q"], &["git", "add", "."], &["git", "commit", "-qm", "First"]];
    for words in commands {
        scratch.text(scratch.launch(words), "").await?;
    }
    let files =
        scratch.text(scratch.launch(&["git", "ls-tree", "--name-only", "HEAD"]), "").await?;
    require(files.lines().count() == 2, "the commit lacks its files")
}

async fn sandbox(scratch: &Scratch) -> Result<bool> {
    let script = "echo > inside; (echo > \"$HOME/escaped\") || true";
    let flow = json!({"name": "fence", "steps": [{"id": "try", "run": script}]});
    scratch.write("../fence.yaml", &flow.to_string())?;
    let run = scratch.json(&["run", "-w", "../fence.yaml"]).await?;
    let worktree = Path::new(run["worktrees"][0]["path"].as_str().unwrap_or_default());
    require(
        !scratch.root.join("user/escaped").exists(),
        "a step wrote outside its worktree: no sandbox works here",
    )?;
    require(worktree.join("inside").exists(), "a step could not write in its worktree")
}

async fn run(scratch: &Scratch) -> Result<bool> {
    let run = scratch.json(&["demo", "--yes"]).await?;
    let (work, verification) = (&run["work"], &run["verification"]);
    require(
        work == "merged" && verification == "verified",
        format!("the run ended {work} and {verification}"),
    )?;
    let steps = run["steps"].as_array().into_iter().flatten();
    require(
        steps.filter_map(|it| it["attempts"].as_u64()).any(|it| it > 1),
        "the check never failed",
    )?;
    let repo = Path::new(run["projects"][0]["repo"].as_str().unwrap_or_default());
    require(repo.join("tests/paging.sh").exists(), "the agent's work is not in the checkout")
}

const LESSON: &str = "Invoices are rounded half to even.";

async fn memory(scratch: &Scratch) -> Result<bool> {
    scratch.json(&["memory", "store", "-k", "rounding", "--value", LESSON]).await?;
    let hits = scratch.json(&["memory", "search", "-q", "how invoices are rounded"]).await?;
    require(hits[0]["value"] == LESSON, "a search did not find the learning")
}

async fn search(scratch: &Scratch) -> Result<bool> {
    scratch.json(&["index"]).await?;
    let hits = scratch.json(&["search", "resize image"]).await?;
    require(hits[0]["path"] == "pictures.py", "a search did not find the function")
}

async fn model(scratch: &Scratch) -> Result<bool> {
    if !scratch.model.exists() {
        return Ok(false);
    }
    let with_model = |words| scratch.launch(words).var("FLOWSMITH_MODEL_DIR", &scratch.model);
    let index = scratch.json_of(with_model(&["flowsmith", "index", "--wait"])).await?;
    if let Some(problem) = index["vectors"]["model"]["problem"].as_str() {
        return require(false, problem);
    }
    let hits = scratch.json_of(with_model(&["flowsmith", "search", "shrink a photo"])).await?;
    require(hits[0]["path"] == "pictures.py", "a search by meaning did not find the file")
}

/// Text for the guard to judge. Nothing runs it.
const DESTRUCTIVE: &str = "rm -rf /";

async fn guard(scratch: &Scratch) -> Result<bool> {
    for (command, expected) in [(DESTRUCTIVE, "deny"), ("echo 'rm -rf /'", "allow")] {
        let said =
            scratch.output(scratch.launch(&["flowsmith", "guard", "--json", command]), "").await?;
        let verdict: Value = serde_json::from_slice(&said.stdout).unwrap_or_default();
        require(
            verdict["decision"] == expected,
            format!("`{command}` was judged {}", verdict["decision"]),
        )?;
    }
    Ok(true)
}

async fn route(scratch: &Scratch) -> Result<bool> {
    let route = scratch
        .json(&["route", "Write unit tests for the parser, and raise test coverage"])
        .await?;
    require(route["role"] == "tester", format!("a task about tests went to {}", route["role"]))
}

async fn init(scratch: &Scratch) -> Result<bool> {
    let changes =
        || scratch.text(scratch.launch(&["git", "status", "--porcelain", "--ignored"]), "");
    scratch.json(&["init", "--yes", "--agent", "claude,codex"]).await?;
    for (file, wanted) in [
        (".claude/settings.json", "hook claude"),
        (".codex/hooks.json", "hook codex"),
        (".mcp.json", "flowsmith"),
    ] {
        let text = fs::read_to_string(scratch.repo.join(file)).unwrap_or_default();
        require(text.contains(wanted), format!("{file} was not wired"))?;
    }
    scratch.json(&["init", "--yes", "--remove"]).await?;
    let left = changes().await?;
    require(left.is_empty(), format!("--remove left {}", left.trim().replace('\n', ", ")))
}

async fn hook(scratch: &Scratch) -> Result<bool> {
    for (command, is_refused) in [(DESTRUCTIVE, true), ("true", false)] {
        let event = flowsmith_doctor::tool_event(&scratch.repo, command);
        let answer = scratch.text(scratch.launch(&["flowsmith", "hook", "claude"]), &event).await?;
        require(
            answer.contains("\"deny\"") == is_refused,
            format!("for `{command}` it answered {answer:?}"),
        )?;
    }
    Ok(true)
}

async fn mcp(scratch: &Scratch) -> Result<bool> {
    let call = json!({"name": "memory_search", "arguments": {"query": "how invoices are rounded"}});
    let launch = scratch.launch(&["flowsmith", "mcp"]);
    let result =
        flowsmith_doctor::ask_mcp(&scratch.host, launch, Some(("tools/call", call))).await?;
    require(result.to_string().contains(LESSON), format!("the tool answered {result}"))
}
