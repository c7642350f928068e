//! Judges the text of a shell command: follows what a shell would do with it, and runs nothing.
//!
//! `syntax` parses, `shell` works out which programs would run with which arguments, and `rules` says what each of them
//! would destroy. There is no IO, and the work on any input is bounded.

mod holes;
mod options;
mod rules;
mod shell;
mod status;
mod syntax;

use std::path::Path;

/// A longer command is not read.
pub const MAX_BYTES: usize = 1 << 20;

/// Ordered by severity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    /// Nothing destructive was found. This is no permission to run it.
    Allow,
    Ask,
    Deny,
}

impl Decision {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    pub decision: Decision,
    /// One sentence, on one line.
    pub reason: String,
    /// Each simple command that would run, in order.
    pub commands: Vec<Invocation>,
}

/// A program with its arguments, without the wrappers and shells that start it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    /// Unquoted, and the first is the program's base name. `…` stands for what is known only at run time.
    pub words: Vec<String>,
    pub is_piped_into: bool,
}

/// Where the command would run. Only absolute paths count.
#[derive(Debug, Clone, Copy, Default)]
pub struct Around<'a> {
    pub folder: Option<&'a Path>,
    pub home: Option<&'a Path>,
}

pub fn judge(command: &str) -> Verdict {
    judge_in(command, &Around::default())
}

/// False for a command that exits with 0 whatever it finds, such as `echo ok`, `make || true` or `make | tail`.
pub fn can_fail(command: &str) -> bool {
    status::can_fail(command.trim_start_matches('\u{feff}'), status::State::default())
}

pub fn judge_in(command: &str, around: &Around) -> Verdict {
    judge_with(command, around, [])
}

/// As [`judge_in`], with variables that the command will find in its environment.
pub fn judge_with<'a>(
    command: &str,
    around: &Around,
    variables: impl IntoIterator<Item = (String, &'a str)>,
) -> Verdict {
    let plain = |text: &str| text.chars().map(holes::disarm).collect::<String>();
    let mut shell = shell::Shell::new(around);
    for (name, value) in variables {
        shell.set(&name, plain(value));
    }
    shell.verdict(&plain(command.trim_start_matches('\u{feff}')))
}
