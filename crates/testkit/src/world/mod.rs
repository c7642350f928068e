//! A scratch home, a repository and the real `flowsmith` binary, driven by shell commands.
//!
//! Every path holds a space, a quote and Chinese. PATH holds only [`TOOLS`], so that no agent of the
//! machine can be found.

#![expect(
    clippy::disallowed_methods,
    reason = "these children are waited for, outside any runtime"
)]

mod browser;
mod port;
mod rpc;
mod said;

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::{
    port::{Page, Port, WebSocket},
    rpc::Rpc,
    said::Said,
};
use crate::real::Rig;

const TOOLS: &str = "basename bash cat chmod cp cut dd dirname env find git grep head ln ls make mkdir mount mv \
    python3 readlink rm script sed seq setsid sh sha256sum sleep sort tail tee timeout touch tr uname wc";

/// How long anything may take before it counts as hung.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct World {
    /// `$ROOT`. It holds everything else, and is outside every repository.
    pub root: PathBuf,
    /// `$FLOWSMITH_HOME`.
    pub home: PathBuf,
    /// Where commands run.
    pub repo: PathBuf,
    pub env: BTreeMap<OsString, OsString>,
    _folder: TempDir,
}

impl World {
    /// The repository `api` has `a.txt` on `main`, and the default agent is the scripted one.
    pub fn new(binary: impl AsRef<Path>) -> Self {
        let world = Self::empty(binary.as_ref(), &env::temp_dir(), BTreeMap::new());
        world.name_agents(&[("scripted", "script.json")]);
        world.agent(
            json!([{"do": [{"write": {"path": "a.txt", "text": "new\n"}}, {"say": "Done."}]}]),
        );
        world.sh("git init -q -b main; echo old > a.txt; git add -A; git commit -qm first");
        world
    }

    /// With the real embedding model.
    #[must_use]
    pub fn with_model(mut self) -> Self {
        self.env.insert("FLOWSMITH_MODEL_DIR".into(), crate::model_folder().into());
        self
    }

    fn name_agents(&self, agents: &[(&str, &str)]) {
        let agent = |&(id, script): &(&str, &str)| {
            let command =
                json!([self.root.join("bin/flowsmith"), "scripted-agent", self.root.join(script)]);
            (id.to_owned(), json!({"command": command, "state": [self.root]}))
        };
        let agents = Value::Object(agents.iter().map(agent).collect());
        self.write("$FLOWSMITH_HOME/config.yaml", &format!("agent: scripted\nagents: {agents}\n"));
    }

    /// Another scripted agent, whose prompts join the first one's. Replaces the user's settings.
    pub fn second_agent(&self, id: &str, turns: Value) {
        self.name_agents(&[("scripted", "script.json"), (id, "second.json")]);
        self.write(
            "../second.json",
            &json!({"record": "prompts.jsonl", "turns": turns}).to_string(),
        );
    }

    /// Adds to the user's settings.
    pub fn settings(&self, yaml: &str) {
        let before = fs::read_to_string(self.home.join("config.yaml")).unwrap_or_default();
        self.write("$FLOWSMITH_HOME/config.yaml", &format!("{before}{yaml}\n"));
    }

    /// With the real agents, and an empty folder in place of the repository.
    pub fn in_rig(binary: impl AsRef<Path>, rig: &Rig) -> Self {
        Self::empty(binary.as_ref(), &rig.folder, rig.env.clone())
    }

    fn empty(binary: &Path, parent: &Path, mut env: BTreeMap<OsString, OsString>) -> Self {
        let folder = TempDir::new_in(parent).expect("the scratch folder is writable");
        let root = folder.path().canonicalize().expect("it was just made").join("a b/项目 it's");
        let [home, repo, bin, user] = ["home", "api", "bin", "user"].map(|name| root.join(name));
        for folder in [&home, &repo, &bin, &user] {
            fs::create_dir_all(folder).expect("the scratch folder is writable");
        }
        for name in TOOLS.split_whitespace() {
            let path = env::var_os("PATH").unwrap_or_default();
            // The system's own copy comes first: a version manager's stand-in would not work here.
            let found = ["/usr/bin".into()]
                .into_iter()
                .chain(env::split_paths(&path))
                .map(|folder| folder.join(name))
                .find(|it| it.is_file());
            symlink(found.unwrap_or_else(|| panic!("the tests need `{name}`")), bin.join(name))
                .expect("a link can be made");
        }
        symlink(binary, bin.join("flowsmith")).expect("a link can be made");
        let inherited = env.get(&OsString::from("PATH")).into_iter().flat_map(env::split_paths);
        let path = env::join_paths([bin].into_iter().chain(inherited));
        env.insert("PATH".into(), path.expect("no folder has a colon"));
        env.entry("HOME".into()).or_insert(user.into());
        env.entry("SHELL".into()).or_insert("/bin/false".into());
        env.insert("ROOT".into(), root.clone().into());
        env.insert("FLOWSMITH_HOME".into(), home.clone().into());
        // So that no test downloads it.
        env.insert("FLOWSMITH_MODEL_DIR".into(), root.join("no model").into());
        env.insert("GIT_CONFIG_NOSYSTEM".into(), "1".into());
        env.insert("GIT_CONFIG_GLOBAL".into(), root.join("gitconfig").into());
        let world = Self { root, home, repo, env, _folder: folder };
        world.write("../gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n");
        world
    }

    /// A program in the repository, with this world's environment and no input.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.root.join("bin").join(program));
        let folder = if self.repo.is_dir() { &self.repo } else { &self.root };
        command.current_dir(folder).env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }

    /// Runs a script that stops at its first failure.
    pub fn run(&self, script: &str) -> Said {
        let mut command = self.command("timeout");
        command.arg(PATIENCE.as_secs().to_string()).args(["sh", "-ec", script]);
        Said::new(script, command.output().expect("sh runs"))
    }

    /// The output of a script that must succeed, without its last line break.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.run(script).exits(0).stdout.trim_end_matches('\n').into()
    }

    /// `path` is relative to the repository, or starts with `$FLOWSMITH_HOME/`.
    pub fn write(&self, path: &str, text: &str) {
        let path = path
            .strip_prefix("$FLOWSMITH_HOME/")
            .map_or(self.repo.join(path), |rest| self.home.join(rest));
        fs::create_dir_all(path.parent().expect("a file has a folder"))
            .expect("the folder is writable");
        fs::write(path, text).expect("the folder is writable");
    }

    /// Commits the project's settings.
    pub fn config(&self, yaml: &str) {
        self.write(".flowsmith/config.yaml", yaml);
        self.sh("git add .flowsmith; git commit -qm settings");
    }

    /// Saves the user's workflow `flow`.
    pub fn workflow(&self, yaml: &str) {
        self.write("$FLOWSMITH_HOME/workflows/flow.yaml", yaml);
    }

    /// Sets the `turns` of the scripted agent's script.
    pub fn agent(&self, turns: Value) {
        self.write(
            "../script.json",
            &json!({"record": "prompts.jsonl", "turns": turns}).to_string(),
        );
    }

    /// What the scripted agent has been told so far: `{prompt, cwd, session, resumed, pid}` for each turn.
    pub fn prompts(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.root.join("prompts.jsonl")).unwrap_or_default();
        text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    #[track_caller]
    pub fn status(&self, id: &str) -> Value {
        self.run(&format!("flowsmith status {id} --json")).exits(0).json()
    }

    /// Runs a script in the first worktree of a run.
    #[track_caller]
    pub fn in_worktree(&self, run: &str, script: &str) -> String {
        let path = self.status(run)["worktrees"][0]["path"].clone();
        let path = path.as_str().expect("the run has a worktree").replace('\'', r"'\''");
        self.sh(&format!("cd '{path}'; {script}"))
    }

    /// The daemon's process id, if one is running.
    pub fn daemon(&self) -> Option<u64> {
        self.run("flowsmith daemon status --json").json()["pid"].as_u64()
    }

    pub fn kill_daemon(&self) {
        let pid = self.daemon().expect("the daemon is running");
        self.sh(&format!("kill -KILL {pid}"));
        until("the daemon is gone", || !is_alive(pid));
    }

    /// The command lines of the live processes whose environment or arguments name this world.
    pub fn processes(&self) -> Vec<String> {
        let read = |path: PathBuf| {
            String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).replace('\0', " ")
        };
        let all = fs::read_dir("/proc")
            .expect("the tests need Linux")
            .flatten()
            .map(|entry| entry.path());
        let all = all.map(|path| [read(path.join("cmdline")), read(path.join("environ"))]);
        let ours = all
            .filter(|texts| texts.iter().any(|text| text.contains(&*self.root.to_string_lossy())));
        ours.map(|[line, _]| line).collect()
    }

    /// Waits until nothing runs but the daemon and its guard.
    #[track_caller]
    pub fn until_no_process_is_left(&self) {
        let is_daemon =
            |line: &String| line.ends_with(" daemon guard ") || line.ends_with(" daemon serve ");
        until("no process is left", || self.processes().iter().all(is_daemon));
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.run("flowsmith daemon stop");
    }
}

/// A zombie is not alive.
pub fn is_alive(pid: u64) -> bool {
    fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE / 3, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
