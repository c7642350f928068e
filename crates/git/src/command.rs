//! Runs git: a few processes at a time, unaffected by the user's settings and variables.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_host::{Env, Exit, Host, Launch, Output};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    sync::Semaphore,
};

use crate::{Error, Result, site::git_dir};

const MAX_PROCESSES: usize = 4;
/// Enough for a listing of about two million files.
const MAX_OUTPUT: usize = 256 << 20;
const MAX_ERRORS: u64 = 1 << 20;

/// Beginnings of the `GIT_` variables that say who the user is and how to reach remotes. The others
/// describe the command that started us, perhaps a hook of another repository.
const KEPT_VARIABLES: &[&str] = &[
    "ALLOW_PROTOCOL",
    "ASKPASS",
    "AUTHOR_EMAIL",
    "AUTHOR_NAME",
    "CEILING_DIRECTORIES",
    "COMMITTER_EMAIL",
    "COMMITTER_NAME",
    "CONFIG_COUNT",
    "CONFIG_GLOBAL",
    "CONFIG_KEY_",
    "CONFIG_NOSYSTEM",
    "CONFIG_SYSTEM",
    "CONFIG_VALUE_",
    "EXEC_PATH",
    "LFS_",
    "PROXY_",
    "SSH",
    "SSL_",
];

/// For every command: nothing may linger in the background, and names are printed as they are.
const SETTINGS: &[&str] = &[
    "color.ui=false",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "gc.auto=0",
    "maintenance.auto=false",
];

/// For commands that are not made in the user's name.
const BOOKKEEPING: &[&str] = &[
    "core.filesRefLockTimeout=2000",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "diff.suppressBlankEmpty=false",
    "i18n.commitEncoding=UTF-8",
    "merge.conflictStyle=merge",
    "merge.renames=true",
    "submodule.recurse=false",
    "worktree.useRelativePaths=false",
];

const BOOKKEEPING_VARIABLES: &[(&str, &str)] = &[
    ("GIT_AUTHOR_NAME", "Flowsmith"),
    ("GIT_AUTHOR_EMAIL", "flowsmith@localhost"),
    ("GIT_COMMITTER_NAME", "Flowsmith"),
    ("GIT_COMMITTER_EMAIL", "flowsmith@localhost"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("LC_ALL", "C"),
];

/// The git on an environment's PATH. Clones share a limit of four processes at once.
#[derive(Debug, Clone)]
pub struct Git {
    host: Host,
    env: Env,
    slots: Arc<Semaphore>,
}

impl Git {
    pub fn new(host: Host, env: Env) -> Self {
        Self { host, env: cleaned(env), slots: Arc::new(Semaphore::new(MAX_PROCESSES)) }
    }

    /// The same host and limit with another environment.
    #[must_use]
    pub fn with_env(&self, env: Env) -> Self {
        Self { env: cleaned(env), ..self.clone() }
    }

    /// A command in `dir`, the top of a checkout. `words` is split at spaces.
    pub(crate) fn at(&self, dir: &Path, words: &str) -> Command {
        Command {
            git: self.clone(),
            dir: dir.to_owned(),
            options: Vec::new(),
            args: words.split(' ').map(Into::into).collect(),
            vars: Vec::new(),
            input: Vec::new(),
            for_user: false,
            anywhere: false,
        }
    }
}

fn cleaned(env: Env) -> Env {
    let is_kept = |name: &OsStr| {
        let rest = name.to_str().and_then(|name| name.strip_prefix("GIT_"));
        rest.is_none_or(|rest| KEPT_VARIABLES.iter().any(|kept| rest.starts_with(kept)))
    };
    if env.keys().all(|name| is_kept(name)) {
        return env;
    }
    let mut variables = BTreeMap::clone(&env);
    variables.retain(|name, _| is_kept(name));
    Arc::new(variables)
}

#[must_use]
pub(crate) struct Command {
    git: Git,
    dir: PathBuf,
    options: Vec<OsString>,
    args: Vec<OsString>,
    vars: Vec<(OsString, OsString)>,
    input: Vec<u8>,
    for_user: bool,
    anywhere: bool,
}

impl Command {
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().to_owned());
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub fn var(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.vars.push((name.as_ref().to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Overrides a setting. Unlike `-c`, this allows `=` in its name.
    pub fn config(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let variable = format!("FLOWSMITH_GIT_SETTING_{}", self.options.len());
        self.options.push(format!("--config-env={name}={variable}").into());
        self.var(variable, value)
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Runs with the user's identity, hooks and language.
    pub fn for_user(mut self) -> Self {
        self.for_user = true;
        self
    }

    /// Lets git look for the repository above the folder, or do without one.
    pub fn anywhere(mut self) -> Self {
        self.anywhere = true;
        self
    }

    fn launch(&self) -> Result<Launch> {
        if !self.anywhere {
            // Without its `.git`, a folder would pass for a part of whatever repository lies above.
            git_dir(&self.dir)?;
        }
        let (settings, variables) =
            if self.for_user { (&[][..], &[][..]) } else { (BOOKKEEPING, BOOKKEEPING_VARIABLES) };
        let mut launch = Launch::new("git", &self.dir, self.git.env.clone())
            .args(SETTINGS.iter().chain(settings).flat_map(|setting| ["-c", setting]))
            .args(&self.options)
            .args(&self.args)
            .var("GIT_TERMINAL_PROMPT", "0");
        launch.extra_env.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
        launch.extra_env.extend(self.vars.iter().cloned());
        Ok(launch)
    }

    /// Runs to the end, whatever the exit code.
    pub async fn output(&self) -> Result<Output> {
        let _slot = self.git.slots.acquire().await;
        self.git.host.output(self.launch()?, &self.input, MAX_OUTPUT).await.map_err(not_started)
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        let output = self.output().await?;
        if output.exit.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    pub async fn run(self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    /// The output without its last line end.
    pub async fn text(self) -> Result<String> {
        Ok(text(self.bytes().await?.trim_ascii_end()))
    }

    /// As [`Self::text`], for a command that says "no" with exit code 1.
    pub async fn answer(self) -> Result<Option<String>> {
        let output = self.output().await?;
        match output.exit {
            Exit::Code(0) => Ok(Some(text(output.stdout.trim_ascii_end()))),
            Exit::Code(1) => Ok(None),
            _ => Err(self.failure(&output)),
        }
    }

    /// The output as far as `limit`, where git is stopped.
    pub async fn first_bytes(self, limit: u64) -> Result<Vec<u8>> {
        let _slot = self.git.slots.acquire().await;
        let mut process = self.git.host.spawn(self.launch()?).map_err(not_started)?;
        let pipes = (process.stdout.take(), process.stderr.take());
        // Git ends when the pipe that it writes to is closed.
        let (stdout, stderr) = tokio::try_join!(read(pipes.0, limit), read(pipes.1, MAX_ERRORS))
            .map_err(Error::file("read git's output in", &self.dir))?;
        let output = Output { exit: process.wait().await, stdout, stderr };
        let is_cut = output.stdout.len() as u64 == limit;
        if is_cut || output.exit.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    /// Streams the output into `path`, replacing it.
    pub async fn write_to(self, path: &Path) -> Result<()> {
        let _slot = self.git.slots.acquire().await;
        let launch = Launch { stdin: !self.input.is_empty(), ..self.launch()? };
        let mut process = self.git.host.spawn(launch).map_err(not_started)?;
        let (stdout, stderr) = (process.stdout.take(), process.stderr.take());
        let stdin = process.stdin.take();
        let feed = async {
            if let Some(mut stdin) = stdin {
                // Git reads it all unless it fails, which its exit tells.
                let _ = stdin.write_all(&self.input).await;
            }
            Ok(())
        };
        let copy = async {
            let mut file = tokio::fs::File::create(path).await?;
            if let Some(mut stdout) = stdout {
                tokio::io::copy(&mut stdout, &mut file).await?;
            }
            file.flush().await
        };
        let errors = read(stderr, MAX_ERRORS);
        let ((), (), stderr) =
            tokio::try_join!(feed, copy, errors).map_err(Error::file("write", path))?;
        let output = Output { exit: process.wait().await, stdout: Vec::new(), stderr };
        if output.exit.success() { Ok(()) } else { Err(self.failure(&output)) }
    }

    pub fn failure(&self, output: &Output) -> Error {
        let command = self.args[0].to_string_lossy().into_owned();
        let path = self.dir.clone();
        let mut message = text(output.stderr.trim_ascii());
        if message.is_empty() {
            message = output.exit.to_string();
        }
        let signs = ["No space left on device", "Out of diskspace", "quota exceeded"];
        if signs.iter().any(|sign| message.contains(sign)) {
            Error::DiskFull { command, path, message }
        } else {
            Error::Failed { command, path, message }
        }
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, limit: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(limit).read_to_end(&mut bytes).await?;
    }
    Ok(bytes)
}

fn not_started(error: flowsmith_host::Error) -> Error {
    match error {
        flowsmith_host::Error::NotFound { .. } => Error::NotInstalled,
        flowsmith_host::Error::MissingCwd { path } => Error::MissingFolder { path },
        other => other.into(),
    }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
