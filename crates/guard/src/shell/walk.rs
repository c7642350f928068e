//! Walks the syntax tree: lists, pipelines, loops, functions and redirections. Each step gives what it would print.

use std::rc::Rc;

use brush_parser::ast::{
    self, AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound,
    IoFileRedirectKind as Direction, IoFileRedirectTarget as Target, IoRedirect,
};

use super::{Function, Input, Shell, size};
use crate::{
    Decision,
    holes::{OUTPUT, UNSET},
    options::among,
    rules::{self, deny},
    syntax::{Part, Script, assignment},
};

/// A loop over numbers is followed for this many rounds.
const MAX_PLAIN_ROUNDS: usize = 16;

/// Where a command's redirections send it.
#[derive(Default)]
struct Streams {
    input: Option<String>,
    /// The file that gets the output, and whether it is appended to.
    output: Option<(String, bool)>,
}

impl Shell {
    pub(super) fn program(&mut self, script: &Rc<Script>, input: Input) -> String {
        script.program.complete_commands.iter().map(|list| self.list(script, list, input)).collect()
    }

    fn list(&mut self, script: &Rc<Script>, list: &ast::CompoundList, input: Input) -> String {
        let mut output = String::new();
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let outer = self.nesting;
            self.nesting.forks += usize::from(matches!(separator, ast::SeparatorOperator::Async));
            output += &self.pipeline(script, &chain.first.seq, input);
            self.nesting.conditions += 1;
            for link in &chain.additional {
                output += &match link {
                    AndOr::And(next) => self.pipeline(script, &next.seq, input),
                    // What only a failure prints is left out, so that `$(a || echo b)` is one value.
                    AndOr::Or(next) => {
                        let printed = self.pipeline(script, &next.seq, input);
                        if output.is_empty() { printed } else { String::new() }
                    }
                };
            }
            self.nesting = outer;
        }
        output
    }

    fn pipeline(&mut self, script: &Rc<Script>, commands: &[Command], input: Input) -> String {
        if let [command] = commands {
            return self.command(script, command, input);
        }
        let mut piped: Option<String> = None;
        for command in commands {
            let input = piped.as_deref().map_or(input, |text| Input { text, is_pipe: true });
            piped = Some(self.subshell(|shell| {
                shell.nesting.forks += 1;
                shell.command(script, command, input)
            }));
        }
        piped.unwrap_or_default()
    }

    fn command(&mut self, script: &Rc<Script>, command: &Command, input: Input) -> String {
        if !self.spend(0) {
            return String::new();
        }
        match command {
            Command::Simple(simple) => self.simple(script, simple, input),
            Command::Compound(compound, redirects) => {
                self.group(script, compound, redirects, input)
            }
            Command::Function(definition) => self.define(script, definition),
            // The tokens have made `[[` a plain command.
            Command::ExtendedTest(..) => String::new(),
        }
    }

    fn group(
        &mut self,
        script: &Rc<Script>,
        compound: &Compound,
        redirects: &Option<ast::RedirectList>,
        input: Input,
    ) -> String {
        let streams = self.redirect(script, redirects.iter().flat_map(|list| &list.0), input);
        self.with(streams, input, |shell, input| match compound {
            Compound::Subshell(_) => shell.subshell(|it| it.compound(script, compound, input)),
            _ => shell.deeper(|it| it.compound(script, compound, input)),
        })
    }

    fn compound(&mut self, script: &Rc<Script>, compound: &Compound, input: Input) -> String {
        match compound {
            Compound::BraceGroup(group) => self.list(script, &group.list, input),
            Compound::Subshell(group) => self.list(script, &group.list, input),
            Compound::ForClause(each) => self.each(script, each, input),
            Compound::WhileClause(it) | Compound::UntilClause(it) => {
                self.branches(script, [(Some(&it.0), &it.1.list)], input)
            }
            Compound::IfClause(choice) => {
                let elses =
                    choice.elses.iter().flatten().map(|it| (it.condition.as_ref(), &it.body));
                let first = (Some(&choice.condition), &choice.then);
                self.branches(script, [first].into_iter().chain(elses), input)
            }
            Compound::CaseClause(choice) => {
                let patterns = choice.cases.iter().flat_map(|case| &case.patterns);
                for word in patterns.chain([&choice.value]) {
                    self.text(script.word(word), input);
                }
                let bodies = choice.cases.iter().filter_map(|case| case.cmd.as_ref());
                self.branches(script, bodies.map(|body| (None, body)), input)
            }
            // The tokens have made these plain commands and loops.
            Compound::Arithmetic(_) | Compound::ArithmeticForClause(_) | Compound::Coprocess(_) => {
                String::new()
            }
        }
    }

    /// Follows each condition and its body. A variable keeps the value that would be worst to delete.
    fn branches<'a>(
        &mut self,
        script: &Rc<Script>,
        branches: impl IntoIterator<Item = (Option<&'a ast::CompoundList>, &'a ast::CompoundList)>,
        input: Input,
    ) -> String {
        self.nesting.conditions += 1;
        let (mut output, mut ends) = (String::new(), Vec::new());
        for (condition, body) in branches {
            output
                .extend(condition.into_iter().chain([body]).map(|it| self.list(script, it, input)));
            ends.push(self.scope.variables.clone());
        }
        ends.pop();
        ends.retain(|end| !Rc::ptr_eq(end, &self.scope.variables));
        for (name, then) in ends.iter().flat_map(|end| end.iter()) {
            if !self.spend(name.len()) {
                break;
            }
            let now = self.scope.variables.get(name).cloned().unwrap_or_default();
            if !Rc::ptr_eq(then, &now) && self.harm(then) > self.harm(&now) {
                self.set_all(name, then.to_vec());
            }
        }
        output
    }

    /// The verdict on deleting these paths.
    fn harm(&mut self, paths: &[String]) -> Option<Decision> {
        self.spend(size(paths) + paths.len() * self.scope.folder.len()).then_some(())?;
        let findings = paths.iter().filter_map(|path| rules::delete(&self.site(), path, true));
        findings.map(|finding| finding.decision).max()
    }

    fn each(&mut self, script: &Rc<Script>, each: &ast::ForClauseCommand, input: Input) -> String {
        let mut values: Vec<_> = match &each.values {
            Some(words) => {
                words.iter().flat_map(|it| self.fields(script.word(it), input)).collect()
            }
            None => self.values("@"),
        };
        if values.is_empty() {
            values.push(OUTPUT.into());
        }
        self.nesting.conditions += 1;
        let mut output = String::new();
        for (round, value) in values.into_iter().enumerate() {
            if round < MAX_PLAIN_ROUNDS || value.parse::<u64>().is_err() {
                self.set(&each.variable_name, value);
                output += &self.list(script, &each.body.list, input);
            }
        }
        output
    }

    /// A function is judged where it is defined too, since a later command may call it.
    fn define(&mut self, script: &Rc<Script>, definition: &ast::FunctionDefinition) -> String {
        let name = self.text(script.word(&definition.fname), Input::default());
        let copied: usize = self.scope.functions.keys().map(|name| name.len() + 16).sum();
        if self.spend(copied) {
            let function = Function { script: script.clone(), body: definition.body.clone() };
            Rc::make_mut(&mut self.scope.functions).insert(name.clone(), Rc::new(function));
            let was_defining = std::mem::replace(&mut self.is_defining, true);
            let words = [name, OUTPUT.into()];
            self.subshell(|shell| shell.call(&words, Input::default()).unwrap_or_default());
            self.is_defining = was_defining;
        }
        String::new()
    }

    /// `None` if the first word names no function.
    pub(super) fn call(&mut self, words: &[String], input: Input) -> Option<String> {
        let (name, arguments) = words.split_first()?;
        let function = self.scope.functions.get(name)?.clone();
        if let Some((_, then)) =
            self.calls.iter().find(|(running, _)| Rc::ptr_eq(running, &function))
        {
            let may_end = !arguments.is_empty() && self.nesting.conditions > then.conditions;
            if self.nesting.forks > then.forks && !may_end {
                self.note(deny(
                    "start processes without end (a fork bomb), until the machine stalls",
                ));
            }
            return Some(OUTPUT.into());
        }
        let outer = self.values("@");
        self.set_all("@", arguments.into());
        self.calls.push((function.clone(), self.nesting));
        let output = self.group(&function.script, &function.body.0, &function.body.1, input);
        self.calls.pop();
        self.set_all("@", outer);
        Some(output)
    }

    fn simple(&mut self, script: &Rc<Script>, simple: &ast::SimpleCommand, input: Input) -> String {
        let before = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let items = before.chain(simple.suffix.iter().flat_map(|suffix| &suffix.0));
        let after = items.clone().filter_map(|item| match item {
            Item::Word(word) => Some(word),
            _ => None,
        });
        let (mut assignments, mut words) = (Vec::new(), Vec::<String>::new());
        for word in simple.word_or_name.iter().chain(after).map(|word| script.word(word)) {
            let assigns =
                matches!(word.first(), Some(Part::Bare(text)) if assignment(text).is_some());
            match words.first() {
                None if assigns => assignments.push(word),
                Some(first) if assigns && among(first, "export local declare readonly typeset") => {
                    self.assign(word, input);
                }
                _ => words.extend(self.fields(word, input)),
            }
        }
        let redirects = items.filter_map(|item| match item {
            Item::IoRedirect(redirect) => Some(redirect),
            _ => None,
        });
        let streams = self.redirect(script, redirects, input);
        let outer =
            (!words.is_empty() && !assignments.is_empty()).then(|| self.scope.variables.clone());
        assignments.into_iter().for_each(|word| self.assign(word, input));
        let output = self.with(streams, input, |shell, redirected| match words.is_empty() {
            // As in `$(<file)`.
            true if !std::ptr::eq(redirected.text, input.text) => redirected.text.into(),
            _ => shell.call(&words, redirected).unwrap_or_else(|| shell.launch(&words, redirected)),
        });
        if let Some(outer) = outer {
            self.scope.variables = outer;
        }
        output
    }

    fn redirect<'a>(
        &mut self,
        script: &Script,
        redirects: impl Iterator<Item = &'a IoRedirect>,
        input: Input,
    ) -> Streams {
        let mut streams = Streams::default();
        for redirect in redirects {
            let (number, direction, word) = match redirect {
                IoRedirect::HereString(number, word) => {
                    let text = self.text(script.word(word), input);
                    streams.input = (number.unwrap_or(0) == 0).then_some(text).or(streams.input);
                    continue;
                }
                IoRedirect::File(
                    number,
                    direction,
                    Target::Filename(word) | Target::Duplicate(word),
                ) => (*number, direction, word),
                IoRedirect::OutputAndError(word, true) => (None, &Direction::Append, word),
                IoRedirect::OutputAndError(word, false) => (None, &Direction::Write, word),
                IoRedirect::File(..) | IoRedirect::HereDocument(..) => continue,
            };
            let path = self.text(script.word(word), input);
            self.spend(self.scope.folder.len());
            match direction {
                Direction::Read if number.unwrap_or(0) == 0 => {
                    streams.input = Some(self.file(&path, input));
                }
                Direction::Read | Direction::DuplicateInput => {}
                _ => {
                    let appends = matches!(direction, Direction::Append);
                    self.note(rules::write(&self.site(), &path, appends));
                    let is_stdout = matches!(path.as_str(), "1" | "/dev/stdout");
                    if number.unwrap_or(1) == 1 && !is_stdout {
                        streams.output = Some((path, appends));
                    }
                }
            }
        }
        streams
    }

    fn with(
        &mut self,
        streams: Streams,
        input: Input,
        follow: impl FnOnce(&mut Self, Input) -> String,
    ) -> String {
        let input = streams.input.as_deref().map_or(input, |text| Input { text, is_pipe: false });
        let output = follow(self, input);
        let Some((path, appends)) = streams.output else { return output };
        self.store(&path, &output, appends);
        String::new()
    }

    pub(super) fn store(&mut self, path: &str, text: &str, appends: bool) {
        if self.spend(text.len()) && !path.contains(UNSET) {
            let file = self.files.entry(self.site().resolve(path)).or_default();
            file.truncate(if appends { file.len() } else { 0 });
            *file += text;
        }
    }
}
