//! Follows a script as a shell would, through every branch, and keeps the worst thing that it finds.

mod builtins;
mod expand;
mod find;
mod launch;
mod output;
mod walk;
mod wrappers;

use std::{collections::BTreeMap, path::Path, rc::Rc};

use brush_parser::ast;

use crate::{
    Around, Decision, Invocation, Verdict,
    holes::{FILTERED, FOREIGN, OUTPUT, SOME_FOLDER, SOME_HOME, UNSET, is_unknown},
    rules::{Finding, Site, ask, foreign_code, resolve},
    syntax::{self, MAX_DEPTH, Script, Unreadable},
};

/// The work that one command may cause, counted in bytes of text handled.
const FUEL: usize = 8 << 20;
/// What a step costs beside its text.
const STEP: usize = 64;

pub(crate) struct Shell {
    scope: Scope,
    /// The folder that the command starts in.
    start: String,
    home: String,
    /// What the command has written to files and to the pipes of `<(…)`.
    files: BTreeMap<String, String>,
    /// The functions that are running, each with the counts from when it was called.
    calls: Vec<(Rc<Function>, Nesting)>,
    nesting: Nesting,
    /// Whether a function is being read at its definition, where nothing runs.
    is_defining: bool,
    fuel: usize,
    worst: Option<Finding>,
    commands: Vec<Invocation>,
}

/// What a subshell cannot change for its parent.
#[derive(Clone, Default)]
struct Scope {
    /// Each value is an array. `@` has the positional parameters.
    variables: Rc<BTreeMap<String, Rc<[String]>>>,
    functions: Rc<BTreeMap<String, Rc<Function>>>,
    folder: Rc<str>,
    /// The git branch that the command has switched to.
    branch: Option<Rc<str>>,
}

struct Function {
    script: Rc<Script>,
    body: ast::FunctionBody,
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    /// How many pipelines and background jobs are around this point.
    forks: usize,
    /// How many conditions are around this point.
    conditions: usize,
}

/// A command's standard input.
#[derive(Clone, Copy, Default)]
struct Input<'a> {
    text: &'a str,
    is_pipe: bool,
}

impl Shell {
    pub fn new(around: &Around) -> Self {
        let absolute = |path: Option<&Path>, otherwise: &str| {
            let path = path.and_then(Path::to_str).filter(|path| path.starts_with('/'));
            path.map_or_else(|| otherwise.into(), |path| resolve("/", path))
        };
        let start = absolute(around.folder, SOME_FOLDER);
        Self {
            scope: Scope { folder: start.as_str().into(), ..Scope::default() },
            start,
            home: absolute(around.home, SOME_HOME),
            files: BTreeMap::new(),
            calls: Vec::new(),
            nesting: Nesting::default(),
            is_defining: false,
            fuel: FUEL,
            worst: None,
            commands: Vec::new(),
        }
    }

    pub fn verdict(mut self, command: &str) -> Verdict {
        self.script(command, Input::default());
        let Finding { decision, reason } = self.worst.unwrap_or_else(|| Finding {
            decision: Decision::Allow,
            reason: "Nothing destructive was found.".into(),
        });
        Verdict { decision, reason, commands: self.commands }
    }

    /// Follows text as a script, and gives what it prints.
    fn script(&mut self, text: &str, input: Input) -> String {
        if text.contains(FOREIGN) {
            self.note(foreign_code());
        } else if text.contains([UNSET, FILTERED]) && text.split_whitespace().all(is_unknown) {
            self.note(ask(
                "run commands that are put together at run time, which cannot be checked",
            ));
        }
        if !self.spend(text.len()) {
            return String::new();
        }
        match syntax::parse(text, self.nesting.depth) {
            Ok(script) => self.program(&script, input),
            Err(why) => {
                self.give_up(why);
                OUTPUT.into()
            }
        }
    }

    fn note(&mut self, finding: Option<Finding>) {
        if finding.as_ref().map(|it| it.decision) > self.worst.as_ref().map(|it| it.decision) {
            self.worst = finding;
        }
    }

    fn give_up(&mut self, why: Unreadable) {
        self.note(Some(Finding { decision: Decision::Ask, reason: why.reason() }));
    }

    /// Pays for a step that handles this many bytes, and tells whether to go on.
    fn spend(&mut self, bytes: usize) -> bool {
        let had_fuel = self.fuel > 0;
        self.fuel = self.fuel.saturating_sub(bytes + STEP);
        if had_fuel && self.fuel == 0 {
            self.give_up(Unreadable::TooLarge);
        }
        self.fuel > 0
    }

    /// Every recursion passes through here.
    fn deeper(&mut self, follow: impl FnOnce(&mut Self) -> String) -> String {
        if self.nesting.depth >= MAX_DEPTH {
            self.give_up(Unreadable::TooDeep);
            return String::new();
        }
        let outer = self.nesting;
        self.nesting.depth += 1;
        let output = if self.spend(0) { follow(self) } else { String::new() };
        self.nesting = outer;
        if self.spend(output.len()) { output } else { String::new() }
    }

    fn subshell(&mut self, follow: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.clone();
        let output = self.deeper(follow);
        self.scope = outer;
        output
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.set_all(name, vec![value]);
    }

    fn set_all(&mut self, name: &str, values: Vec<String>) {
        let is_shared = Rc::strong_count(&self.scope.variables) > 1;
        let copied =
            if is_shared { self.scope.variables.keys().map(|it| it.len() + 16).sum() } else { 0 };
        if self.spend(copied + size(&values)) {
            Rc::make_mut(&mut self.scope.variables).insert(name.into(), values.into());
        }
    }

    fn site(&self) -> Site<'_> {
        let Scope { folder, branch, .. } = &self.scope;
        Site { folder, start: &self.start, home: &self.home, branch: branch.as_deref() }
    }

    /// What reading a file gives.
    fn file(&mut self, path: &str, input: Input) -> String {
        let text = match path {
            "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => input.text,
            "/dev/null" => "",
            _ => match self.files.get(&self.site().resolve(path)) {
                Some(text) => text,
                None => return OUTPUT.into(),
            },
        };
        let text = if self.fuel > 0 { text.to_owned() } else { String::new() };
        self.spend(text.len());
        text
    }
}

/// What it costs to handle these words.
fn size(words: &[String]) -> usize {
    words.iter().map(|word| word.len() + 16).sum()
}
