//! Describes a process to start. Nothing is inherited from the process that starts it.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    fs::File,
    io::Read,
    path::PathBuf,
    sync::Arc,
};

use crate::{Confined, Error, Result, sys::programs};

/// A whole environment, shared between launches.
pub type Env = Arc<BTreeMap<OsString, OsString>>;

/// A process to start. Its standard output and error are pipes.
#[derive(Debug, Clone)]
pub struct Launch {
    /// A name to look up on the launch's PATH, or a path, which may be relative to `cwd`.
    pub program: OsString,
    /// Passed as they are; no shell reads them.
    pub args: Vec<OsString>,
    /// The working folder.
    pub cwd: PathBuf,
    /// The child's environment. The host adds only `FLOWSMITH_OWNER`, by which it finds descendants.
    pub env: Env,
    /// Laid over `env`; the last entry of a name wins.
    pub extra_env: Vec<(OsString, OsString)>,
    /// Whether standard input is a pipe. Otherwise it is empty.
    pub stdin: bool,
    /// Without it, the process has all of our rights.
    pub confined: Option<Confined>,
}

impl Launch {
    /// A launch with no arguments and no input.
    pub fn new(program: impl Into<OsString>, cwd: impl Into<PathBuf>, env: Env) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            cwd: cwd.into(),
            env,
            extra_env: Vec::new(),
            stdin: false,
            confined: None,
        }
    }

    /// Runs `script` with `/bin/sh -c`. On Windows, `/bin/sh` means the one of Git for Windows.
    pub fn shell(script: impl Into<OsString>, cwd: impl Into<PathBuf>, env: Env) -> Self {
        Self::new("/bin/sh", cwd, env).arg("-c").arg(script)
    }

    /// Appends one argument.
    #[must_use]
    pub fn arg(mut self, arg: impl Into<OsString>) -> Self {
        self.args.push(arg.into());
        self
    }

    /// Appends arguments.
    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Sets one variable.
    #[must_use]
    pub fn var(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.extra_env.push((name.into(), value.into()));
        self
    }

    /// Makes standard input a pipe.
    #[must_use]
    pub fn with_stdin(mut self) -> Self {
        self.stdin = true;
        self
    }

    /// Sets what holds the process and its descendants.
    #[must_use]
    pub fn confined(self, confined: Option<Confined>) -> Self {
        Self { confined, ..self }
    }

    pub(crate) fn name(&self) -> String {
        self.program.to_string_lossy().into_owned()
    }

    /// The file to execute, as seen from `cwd`.
    pub(crate) fn executable(&self) -> Result<PathBuf> {
        programs::executable(self).ok_or_else(|| Error::NotFound { program: self.name() })
    }
}

/// The executable that `name` means on the PATH of `env`.
pub fn find_program(name: impl AsRef<OsStr>, env: &Env) -> Option<PathBuf> {
    programs::find(name.as_ref(), env)
}

/// Whether the program is on the PATH of `env`, and with it any interpreter that it asks `env` for.
pub fn can_start(name: impl AsRef<OsStr>, env: &Env) -> bool {
    let Some(path) = find_program(name, env) else { return false };
    let mut start = Vec::new();
    // A file that can be run and not read has no first line for us.
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    let line = String::from_utf8_lossy(&start);
    let mut words = line
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("#!"))
        .unwrap_or_default()
        .split_whitespace();
    let interpreter = words
        .next()
        .filter(|first| first.ends_with("/env"))
        .and_then(|_| words.find(|word| !word.starts_with('-') && !word.contains('=')));
    interpreter.is_none_or(|interpreter| find_program(interpreter, env).is_some())
}
