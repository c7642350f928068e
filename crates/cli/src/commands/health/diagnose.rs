//! `diagnose`: drives this very program through each of its parts, in a scratch folder with a scratch home.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    ffi::OsString,
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use flowsmith_host::{Env, Host, Launch, Output, Process};
use flowsmith_protocol::{method::Health, rpc::Error};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::steps::STEPS;
use crate::{
    Exit, Result,
    context::{HOME, env_without, paths},
    failure,
    render::health::{self as render, Tried},
    ui::Out,
};

const STEP_LIMIT: Duration = Duration::from_secs(120);
/// All that a step inherits.
const KEPT: &[&str] = &["PATH", "LANG", "LD_LIBRARY_PATH", "DEVELOPER_DIR", "GIT_EXEC_PATH"];
const IDENTITY: &str = "[user]\nname = Flowsmith\nemail = diagnose@flowsmith.invalid\n";

pub(super) struct Scratch {
    /// Before the folder, so that it is gone when that is removed.
    pub(super) daemon: RefCell<Option<Process>>,
    pub(super) host: Host,
    pub(super) root: PathBuf,
    pub(super) repo: PathBuf,
    /// The user's copy of the embedding model, which is only read.
    pub(super) model: PathBuf,
    env: Env,
    folder: TempDir,
}

pub async fn diagnose(out: &Out) -> Result<Exit> {
    let scratch = Scratch::new().map_err(|error| {
        failure("cannot make a scratch folder", &*error)
            .hint("TMPDIR must name a folder that you can write in.")
    })?;
    let mut tried: Vec<Tried> = Vec::new();
    for step in STEPS {
        let began = Instant::now();
        let lacking =
            tried.iter().find(|it| it.status != Health::Ok && step.needs.contains(&it.id));
        let (status, seen) = match lacking {
            Some(needed) => (Health::Skipped, format!("it needs the step `{}`", needed.id)),
            None => match tokio::time::timeout(STEP_LIMIT, (step.run)(&scratch)).await {
                Ok(Ok(true)) => (Health::Ok, step.shows.into()),
                Ok(Ok(false)) => (Health::Skipped, "it is not installed".into()),
                Ok(Err(error)) => (Health::Failed, error.message),
                Err(_) => {
                    (Health::Failed, format!("it took more than {} seconds", STEP_LIMIT.as_secs()))
                }
            },
        };
        let done = Tried { id: step.id, status, seen, ms: began.elapsed().as_millis() as u64 };
        if !out.json {
            out.print(&render::tried(&done));
        }
        tried.push(done);
    }
    let status = tried.iter().map(|it| it.status).max();
    let cleaned = scratch.clean().await;
    out.result(&json!({"status": status, "steps": tried}), &render::diagnosis(&tried))?;
    cleaned.map(|()| if status == Some(Health::Failed) { Exit::FAILED } else { Exit::DONE })
}

impl Scratch {
    fn new() -> Result<Self, Box<dyn std::error::Error>> {
        let folder = tempfile::Builder::new().prefix("flowsmith-diagnose-").tempdir()?;
        let root = folder.path().canonicalize()?;
        let [repo, user, bin, tmp] = ["repo", "user", "bin", "tmp"].map(|name| root.join(name));
        [&repo, &user, &bin, &tmp].into_iter().try_for_each(fs::create_dir)?;
        fs::write(user.join(".gitconfig"), IDENTITY)?;
        flowsmith_host::symlink(&flowsmith_host::current_exe()?, &bin.join("flowsmith"))?;
        let model = flowsmith_doctor::model_folder(&paths()?, &env_without(|_| false));
        let mut env = BTreeMap::clone(&env_without(|_| false));
        env.retain(|name, _| KEPT.iter().any(|kept| name == kept));
        let own: [(&str, OsString); 6] = [
            ("HOME", user.into()),
            (HOME, root.join("home").into()),
            ("TMPDIR", tmp.into()),
            // A folder that is named is never downloaded to.
            ("FLOWSMITH_MODEL_DIR", root.join("no model").into()),
            ("SHELL", "/bin/false".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ];
        env.extend(own.map(|(name, value)| (name.into(), value)));
        let path = env.insert("PATH".into(), bin.into()).unwrap_or_default();
        let env = flowsmith_host::with_path_added(&env.into(), &path);
        Ok(Self {
            daemon: None.into(),
            host: Host::new("diagnose"),
            root,
            repo,
            model,
            env,
            folder,
        })
    }

    async fn clean(self) -> Result<()> {
        self.host.stop_all(Duration::from_secs(5)).await;
        let removed = self.folder.close();
        removed.map_err(|error| failure(format!("cannot remove {}", self.root.display()), &error))
    }

    /// The program and then its arguments.
    pub(super) fn launch(&self, words: &[&str]) -> Launch {
        Launch::new(words[0], &self.repo, self.env.clone()).args(&words[1..])
    }

    /// Whatever its exit code.
    pub(super) async fn output(&self, launch: Launch, input: &str) -> Result<Output> {
        let output = self.host.output(launch, input.as_bytes(), 16 << 20).await;
        output.map_err(|error| failure("a command did not run", &error))
    }

    /// What a command that must succeed printed.
    pub(super) async fn text(&self, launch: Launch, input: &str) -> Result<String> {
        let name =
            [&launch.program].into_iter().chain(launch.args.first()).map(|it| it.to_string_lossy());
        let name = Vec::from_iter(name).join(" ");
        let Output { exit, stdout, stderr } = self.output(launch, input).await?;
        let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        if exit.success() {
            return Ok(stdout);
        }
        let reported: Value = serde_json::from_str(&stdout).unwrap_or_default();
        let error = reported["error"]["message"].as_str().or(reported["error"].as_str());
        let why = error.or(stderr.trim().lines().last()).unwrap_or_default();
        Err(Error::failed(format!("`{name}` ended with {exit}: {why}")))
    }

    /// The result of one of our commands, which must succeed.
    pub(super) async fn json(&self, args: &[&str]) -> Result<Value> {
        self.json_of(self.launch(&["flowsmith"]).args(args)).await
    }

    pub(super) async fn json_of(&self, launch: Launch) -> Result<Value> {
        let text = self.text(launch.arg("--json"), "").await?;
        serde_json::from_str(&text).map_err(|error| failure("a command printed no JSON", &error))
    }

    pub(super) fn write(&self, path: &str, text: &str) -> Result<()> {
        fs::write(self.repo.join(path), text)
            .map_err(|error| failure(format!("cannot write {path}"), &error))
    }
}
