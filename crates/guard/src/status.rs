//! Works out whether a script's exit status can tell of a failure. What it cannot follow is taken to be able to.

use brush_parser::ast::{
    self, AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound,
};

use crate::{
    options::among,
    syntax::{self, Part, Script},
};

/// Their status says nothing about any work.
const INERT: &str = "true : echo printf sleep pwd cd export unset set date whoami";
/// At the end of a pipe, they succeed whatever became of the command before.
const FILTERS: &str = "cat tee head tail wc sort uniq cut tr less more";

pub(crate) fn can_fail(text: &str, mut state: State) -> bool {
    state.depth += 1;
    let Ok(script) = syntax::parse(text, state.depth) else { return true };
    let items = script.program.complete_commands.iter().flat_map(|list| &list.0);
    state.items(&script, items) || state.may_leave_failing
}

#[derive(Default)]
pub(crate) struct State {
    depth: usize,
    errexit: bool,
    pipefail: bool,
    /// An `exit`, or `set -e`, may have ended the script with a failure by now.
    may_leave_failing: bool,
}

impl State {
    fn items<'a>(
        &mut self,
        script: &Script,
        items: impl IntoIterator<Item = &'a ast::CompoundListItem>,
    ) -> bool {
        let mut fails = false;
        for ast::CompoundListItem(chain, separator) in items {
            if let [Command::Simple(first)] = &chain.first.seq[..]
                && matches!(&words(script, first)[..], [Some(a), Some(b)] if a == "exit" && b == "0")
            {
                return false;
            }
            fails = self.pipeline(script, &chain.first);
            for link in &chain.additional {
                fails = match link {
                    AndOr::And(next) => self.pipeline(script, next) || fails,
                    AndOr::Or(next) => fails && self.pipeline(script, next),
                };
            }
            fails &= !matches!(separator, ast::SeparatorOperator::Async);
            self.may_leave_failing |= fails && self.errexit;
        }
        fails
    }

    fn pipeline(&mut self, script: &Script, pipeline: &ast::Pipeline) -> bool {
        let mut fails = false;
        for (place, command) in pipeline.seq.iter().enumerate() {
            fails = self.command(script, command, place > 0) || (fails && self.pipefail);
        }
        fails || pipeline.bang
    }

    fn command(&mut self, script: &Script, command: &Command, is_piped_into: bool) -> bool {
        match command {
            Command::Simple(simple) => self.simple(&words(script, simple), is_piped_into),
            Command::Compound(Compound::BraceGroup(it), _) => self.items(script, &it.list.0),
            Command::Compound(Compound::Subshell(it), _) => {
                let mut inner = Self { may_leave_failing: false, ..*self };
                inner.items(script, &it.list.0) || inner.may_leave_failing
            }
            Command::Compound(Compound::ForClause(it), _) => self.items(script, &it.body.list.0),
            Command::Compound(Compound::IfClause(it), _) => {
                let bodies = it.elses.iter().flatten().map(|it| &it.body).chain([&it.then]);
                bodies.filter(|body| self.items(script, &body.0)).count() > 0
            }
            Command::Compound(..) | Command::Function(_) | Command::ExtendedTest(..) => {
                self.may_leave_failing = true;
                true
            }
        }
    }

    fn simple(&mut self, words: &[Option<String>], is_piped_into: bool) -> bool {
        let Some((Some(path), arguments)) = words.split_first() else { return true };
        let known: Option<Vec<&str>> = arguments.iter().map(Option::as_deref).collect();
        let name = ["/bin/", "/usr/bin/"].iter().find_map(|it| path.strip_prefix(it));
        match (name.unwrap_or(path), known.as_deref()) {
            ("exit", Some(["0"])) => false,
            ("exit", _) => {
                self.may_leave_failing = true;
                true
            }
            ("set", Some(options)) => self.set(options),
            ("sh" | "bash" | "zsh" | "dash", Some([options @ .., text]))
                if options.last().is_some_and(|it| it.starts_with('-') && it.contains('c')) =>
            {
                let mut inner = Self { depth: self.depth, ..Self::default() };
                inner.set(options);
                can_fail(text, inner)
            }
            ("env" | "command" | "exec" | "time", Some([next, ..])) if among(next, INERT) => false,
            ("test" | "[" | "[[", Some([a, "=" | "==" | "-eq", b, ..])) => a != b,
            (name, _) => !(among(name, INERT) || (is_piped_into && among(name, FILTERS))),
        }
    }

    fn set(&mut self, options: &[&str]) -> bool {
        let is_short = |it: &&str| it.starts_with('-') && !it.starts_with("--");
        self.errexit |=
            options.iter().any(|it| is_short(it) && it.contains('e') || *it == "errexit");
        self.pipefail |= options.contains(&"pipefail");
        false
    }
}

/// The program and its arguments. `None` stands for a word that is known only at run time.
fn words(script: &Script, simple: &ast::SimpleCommand) -> Vec<Option<String>> {
    let arguments = simple.suffix.iter().flat_map(|it| &it.0).filter_map(|item| match item {
        Item::Word(word) => Some(word),
        _ => None,
    });
    let text = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        _ => None,
    };
    let all = simple.word_or_name.iter().chain(arguments);
    let all = all.map(|word| script.word(word).iter().map(text).collect::<Option<String>>());
    all.skip_while(|word| word.as_deref().is_some_and(|it| syntax::assignment(it).is_some()))
        .collect()
}
