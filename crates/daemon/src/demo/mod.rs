//! The demo: the default workflow on a fresh sample repository. Only the agent is scripted.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_failure::{Explained, Result};
use flowsmith_home::config::DEMO;
use flowsmith_host::{Env, Launch};
use flowsmith_protocol::{
    Isolation, RunView,
    method::{DemoStart, RunRequest, RunStart, WorkspaceCreate},
    rpc::Error,
};

use crate::{
    auth::new_token,
    daemon::{Daemon, inherit},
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

impl Daemon {
    pub(crate) async fn start_demo(self: &Arc<Self>, params: DemoStart) -> Result<RunView> {
        let DemoStart { command, env } = params;
        let started = self.core.lock().ledger.receipt(&command)?;
        if let Some(run) = started.and_then(|stream| stream.parse().ok()) {
            return self.core.lock().run_view(run);
        }
        let parent = self.paths.home.join("demo");
        let repo = write_files(&parent).cannot("make the sample repository in", &parent)?;
        let open = async {
            self.commit_sample(&repo, &self.env_or_own(inherit(env.clone())).await).await?;
            self.create_workspace(WorkspaceCreate {
                hooks: Vec::new(),
                // A demo that was cut short and is asked for again goes on in the same workspace.
                command: flowsmith_engine::digest(["demo", &command]),
                name: None,
                isolation: Isolation::None,
                folders: vec![repo.clone()],
                env: env.clone(),
            })
            .await
        };
        let workspace = open.await;
        if !workspace.as_ref().is_ok_and(|workspace| workspace.folder == repo) {
            // It holds only the sample, and at worst takes a little space.
            let _ = fs::remove_dir_all(&repo);
        }
        let workspace = workspace?;
        let request = RunRequest {
            folder: workspace.folder,
            workspace: Some(workspace.id),
            task: TASK.into(),
            // A person's own default may name agents that cost money.
            workflow: Some("builtin:default".into()),
            agent: Some(DEMO.into()),
            env,
            ..RunRequest::default()
        };
        self.start(RunStart { command, request }).await
    }

    async fn commit_sample(&self, repo: &Path, env: &Env) -> Result<()> {
        // Inside a git hook, these would point git at the user's repository.
        let mut env = (**env).clone();
        env.retain(|name, _| {
            let name = name.to_string_lossy();
            !name.starts_with("GIT_") || name.starts_with("GIT_CONFIG") || name == "GIT_EXEC_PATH"
        });
        let env = Arc::new(env);
        for args in GIT {
            let git =
                self.host.output(Launch::new("git", repo, env.clone()).args(args), b"", 1 << 20);
            let git = git
                .await
                .cannot("make the sample repository", repo)
                .map_err(|error| error.hint("Flowsmith needs git on the PATH."))?;
            if !git.exit.success() {
                let said = String::from_utf8_lossy(&git.stderr);
                return Err(Error::failed(format!(
                    "cannot make the sample repository: git {}: {}",
                    args[0],
                    said.trim()
                )));
            }
        }
        Ok(())
    }
}

fn write_files(parent: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let repo = loop {
        let repo = parent.join(format!("users-{}", &new_token()[..4]));
        match fs::create_dir(&repo) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            made => break made.map(|()| repo)?,
        }
    };
    for (name, text) in FILES {
        let file = repo.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&repo))?;
        fs::write(file, text)?;
    }
    repo.canonicalize()
}
