//! Starts one command from its expanded words: finds the program behind wrappers and shells, and has it judged.

use super::{Input, Shell, size};
use crate::{
    Decision, Invocation,
    holes::{FOREIGN, OUTPUT, is_hole, is_unknown, shown},
    options::{Options, among},
    rules::{self, Call, ask},
};

const SHELLS: &str = "sh bash zsh dash ksh mksh ash fish csh tcsh yash rbash";

impl Shell {
    pub(super) fn launch(&mut self, words: &[String], input: Input) -> String {
        let Some((path, arguments)) = words.split_first() else { return String::new() };
        // Each argument may be resolved against the folder.
        if !self.spend(size(words) + words.len() * self.scope.folder.len()) {
            return String::new();
        }
        let alias = format!("alias {path}");
        if let Some(text) =
            self.scope.variables.get(&alias).map(|it| it.concat()).filter(|it| !it.is_empty())
        {
            return self.subshell(|shell| {
                shell.set(&alias, String::new());
                shell.child(&format!("{text} \"$@\""), arguments, input)
            });
        }
        let name = path.rsplit('/').next().unwrap_or(path);
        // macOS finds `RM` too.
        let program = name.to_ascii_lowercase();
        let program = program.strip_suffix(".exe").unwrap_or(&program);
        if let Some(output) = self.nested(program, arguments, input) {
            return output;
        }
        if !self.is_defining {
            let words = [name].into_iter().chain(arguments.iter().map(String::as_str)).map(shown);
            self.commands.push(Invocation { words: words.collect(), is_piped_into: input.is_pipe });
        }
        if name.contains(is_hole) || (name.contains(['*', '?', '[']) && !among(name, "[ [[")) {
            return self.unknown_program(name, arguments, input);
        }
        if path.contains('/')
            && let Some(output) = self.written(path, arguments, input)
        {
            return output;
        }
        if let Some(output) = self.builtin(program, arguments, input) {
            return output;
        }
        self.judge(program, arguments, input);
        self.output(program, arguments, input)
    }

    fn judge(&mut self, program: &str, arguments: &[String], input: Input) {
        let mut text = String::new();
        if rules::reads_code(program) && self.spend(input.text.len()) {
            text += input.text;
            // Such as a file of SQL that this command has written.
            for argument in arguments {
                let path = argument.strip_prefix("--file=").unwrap_or(argument);
                if path != "-" && self.files.contains_key(&self.site().resolve(path)) {
                    text = text + "\n;" + &self.file(path, input).replace(FOREIGN, "");
                }
            }
        }
        let mut call = Call::new(self.site(), program, arguments, &text);
        let finding = rules::judge(&mut call);
        let Call { scripts, branch, .. } = call;
        self.note(finding);
        if let Some(branch) = branch {
            self.scope.branch = Some(branch.into());
        }
        for script in scripts {
            self.subshell(|shell| shell.script(&script, Input::default()));
        }
    }

    fn unknown_program(&mut self, name: &str, arguments: &[String], input: Input) -> String {
        if name.contains(FOREIGN) {
            self.note(rules::foreign_code());
        }
        let is_ruinous = |program: &&str| {
            let finding = rules::judge(&mut Call::new(self.site(), program, arguments, ""));
            finding.is_some_and(|finding| finding.decision == Decision::Deny)
        };
        if let Some(program) = ["rm", "git", "dd"].into_iter().find(is_ruinous) {
            self.note(ask(format!(
                "destroy data if its program, which is not named plainly, is {program}"
            )));
        }
        // Such as `$SUDO`, which may be empty or a wrapper.
        if is_unknown(name) && arguments.first().is_some_and(|next| !next.starts_with('-')) {
            let listed = self.commands.len();
            self.subshell(|shell| shell.launch(arguments, input));
            self.commands.truncate(listed);
        }
        OUTPUT.into()
    }

    /// Follows a shell script that the command has written and now runs by its path.
    fn written(&mut self, path: &str, arguments: &[String], input: Input) -> Option<String> {
        let text = self.files.get(&self.site().resolve(path))?;
        let first = text.lines().next().unwrap_or_default();
        let is_shell = match first.strip_prefix("#!") {
            Some(line) => line.split(['/', ' ']).any(|word| among(word, SHELLS)),
            None => !text.contains(OUTPUT),
        };
        is_shell.then(|| {
            let text = self.file(path, input);
            self.child(&text, arguments, input)
        })
    }

    /// Follows a script in a shell of its own.
    pub(super) fn child(&mut self, text: &str, arguments: &[String], input: Input) -> String {
        self.subshell(|shell| {
            shell.set_all("@", arguments.into());
            shell.script(text, input)
        })
    }

    /// `None` unless the program's work is to run another command.
    fn nested(&mut self, program: &str, arguments: &[String], input: Input) -> Option<String> {
        if program == "eval" {
            let text = arguments[usize::from(arguments.first()? == "--")..].join(" ");
            return Some(self.deeper(|shell| shell.script(&text, input)));
        }
        if !among(program, SHELLS) {
            return self.wrapped(program, arguments, input);
        }
        let dashed: Vec<_> = arguments
            .iter()
            .map(|it| if among(it, "+o +O +e +u +x") { it.replace('+', "-") } else { it.clone() })
            .collect();
        let (options, rest) = Options::leading(&dashed, "-o -O --rcfile --init-file");
        let rest = rest.strip_prefix(&["-".to_owned()]).unwrap_or(rest);
        match rest.split_first() {
            _ if options.has("-n --version --help") => None,
            Some((text, rest)) if options.has("-c --command") => {
                Some(self.child(text, rest.get(1..).unwrap_or_default(), input))
            }
            Some((path, rest)) if !options.has("-s") => {
                let text = self.file(path, input);
                (!text.chars().eq([OUTPUT])).then(|| self.child(&text, rest, Input::default()))
            }
            _ if input.text.is_empty() || input.text.chars().eq([OUTPUT]) => None,
            _ => Some(self.child(input.text, rest, Input::default())),
        }
    }
}
