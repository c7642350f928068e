//! The project, the person's own folders, and the program that their agents are to start.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use flowsmith_host::{Env, find_program};
use flowsmith_protocol::rpc::Error;

use crate::Result;

/// The program's name, and that of its MCP server.
pub(crate) const NAME: &str = "flowsmith";

#[derive(Clone, Debug)]
pub struct Site {
    /// The real path of the project's top.
    pub root: PathBuf,
    /// The repository's first checkout. It differs from `root` in a linked worktree.
    pub main: PathBuf,
    /// The person's environment: HOME, PATH, and variables such as `CODEX_HOME`.
    pub env: Env,
    /// The Flowsmith to wire.
    pub program: PathBuf,
    /// The folder of the records of what was written.
    pub records: PathBuf,
    /// The ids of the agents that the person has.
    pub installed: Vec<String>,
}

impl Site {
    /// The folder that a variable names. An empty value counts as none.
    pub(crate) fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = self.env.get(OsStr::new(name)).filter(|value| !value.is_empty());
        value.map(|value| self.root.join(value))
    }

    /// An agent's own folder, which `variable` may move.
    pub(crate) fn own_folder(&self, variable: &str, usual: &str) -> Option<PathBuf> {
        self.variable(variable).or_else(|| Some(self.variable("HOME")?.join(usual)))
    }

    /// From the project's top, if it lies inside.
    pub(crate) fn shown(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).unwrap_or(path).into()
    }

    /// The bare name if PATH finds this very program, and otherwise its path.
    pub(crate) fn program(&self) -> Result<Program> {
        let real = |path: &Path| path.canonicalize().ok();
        let found = find_program(NAME, &self.env).and_then(|found| real(&found));
        if found.is_some() && found == real(&self.program) {
            return Ok(Program::new(NAME));
        }
        match self.program.to_str().filter(|path| !path.contains(char::is_control)) {
            Some(path) => Ok(Program::new(path)),
            None => Err(Error::refused(format!(
                "no settings file can hold the path {:?}",
                self.program
            ))
            .hint("Put `flowsmith` on your PATH.")),
        }
    }
}

pub(crate) struct Program {
    pub(crate) path: String,
    /// As one word of a shell.
    pub(crate) quoted: String,
}

impl Program {
    fn new(path: &str) -> Self {
        let quoted = shlex::try_quote(path).unwrap_or(path.into()).into();
        Self { path: path.into(), quoted }
    }

    /// Whether `program` is some Flowsmith: this one, or one that was wired earlier or elsewhere.
    pub(crate) fn is_like(&self, program: &str) -> bool {
        let name = program.rsplit('/').next().unwrap_or(program);
        program == self.path || name == "flo" || name.starts_with(NAME)
    }

    /// The program of a shell command that is some Flowsmith with exactly `args`.
    pub(crate) fn in_command(&self, command: &str, args: &[&str]) -> Option<String> {
        let words = shlex::split(command)?;
        let (program, rest) = words.split_first()?;
        (rest == args && self.is_like(program)).then(|| program.clone())
    }

    /// Markdown whose commands can be run as they stand.
    pub(crate) fn written_into(&self, markdown: &str) -> String {
        markdown.replace("`flowsmith ", &format!("`{} ", self.quoted))
    }
}
