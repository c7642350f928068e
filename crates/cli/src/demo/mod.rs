//! `demo`: the default workflow on a fresh sample repository. Only the agent is scripted.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use flowsmith_host::{Host, Launch};
use flowsmith_protocol::{WorkState, method::RunRequest, rpc::Error};

use crate::{
    Exit, Result,
    commands::run::start,
    context::{Context, env_without, environment},
    failure,
    follow::{self, Gates, follow},
    render,
    ui::{Text, Tone},
};

/// The script knows the task by its first words.
const TASK: &str = "Add paging to users.sh, three names to a page";

const FILES: [(&str, &str); 5] = [
    (".flowsmith/config.yaml", "checks: [sh test.sh]\n"),
    ("test.sh", include_str!("sample/test.sh")),
    ("tests/all.sh", include_str!("sample/tests/all.sh")),
    ("users.sh", include_str!("sample/users.sh")),
    ("users.txt", include_str!("sample/users.txt")),
];

/// The local settings keep the user's own signing, hooks and line endings out of the sample.
const GIT: [&[&str]; 8] = [
    &["init", "--quiet", "--initial-branch=main", "--template="],
    &["config", "user.name", "Flowsmith demo"],
    &["config", "user.email", "demo@flowsmith.invalid"],
    &["config", "commit.gpgsign", "false"],
    &["config", "core.hooksPath", ".git/hooks"],
    &["config", "core.autocrlf", "false"],
    &["add", "--force", "."],
    &["commit", "--quiet", "--message", "List the users"],
];

pub async fn demo(cx: &mut Context<'_>, yes: bool) -> Result<Exit> {
    cx.daemon.paths.create()?;
    let repo = sample(&cx.daemon.paths.home.join("demo")).await?;
    let mut intro = Text::of(
        Tone::Strong,
        "The agent in this demo is scripted: no model and no account are used.",
    );
    intro.put(Tone::Plain, "The worktree, the checks, the gate and the merge are real.").end();
    cx.out.tell(&intro);
    cx.out
        .progress(Text::default().end().put(Tone::Dim, "Task      ").put(Tone::Plain, TASK).end());

    let request = RunRequest {
        folder: repo.clone(),
        task: TASK.into(),
        agent: Some("demo".into()),
        env: environment(),
        ..RunRequest::default()
    };
    let id = start(cx, request).await?.id;
    let run = follow(cx, id, if yes { Gates::Approve } else { Gates::Ask }).await?;
    if run.as_ref().is_some_and(|run| run.work == WorkState::Merged) {
        let mut text = Text::default();
        text.end()
            .put(Tone::Plain, format!("The merged work is in {}. To try next:", repo.display()))
            .end();
        cx.out.progress(text.append(render::commands([
            (format!("logs {id}"), "read the failed check and what the agent was told"),
            ("agents".into(), "see which real agents you have"),
            ("run \"TASK\"".into(), "do the same in a repository of your own"),
        ])));
    }
    Ok(follow::exit(run.as_ref()))
}

/// Makes a new repository under `parent`.
async fn sample(parent: &Path) -> Result<PathBuf> {
    const ATTEMPT: &str = "cannot make the sample repository";
    let repo = write_files(parent)
        .map_err(|error| failure(format!("{ATTEMPT} in {}", parent.display()), &error))?;
    // Inside a git hook, these would point git at the user's repository.
    let env = env_without(|name| {
        name.starts_with("GIT_") && !name.starts_with("GIT_CONFIG") && name != "GIT_EXEC_PATH"
    });
    let host = Host::new("demo");
    for args in GIT {
        let git =
            host.output(Launch::new("git", &repo, env.clone()).args(args), b"", 1 << 20).await;
        let git =
            git.map_err(|error| failure(ATTEMPT, &error).hint("Flowsmith needs git on the PATH."))?;
        if !git.exit.success() {
            let said = String::from_utf8_lossy(&git.stderr);
            return Err(Error::failed(format!("{ATTEMPT}: git {}: {}", args[0], said.trim())));
        }
    }
    Ok(repo)
}

fn write_files(parent: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let repo = tempfile::Builder::new().prefix("users-").rand_bytes(4).tempdir_in(parent)?.keep();
    for (name, text) in FILES {
        let file = repo.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&repo))?;
        fs::write(file, text)?;
    }
    repo.canonicalize()
}
