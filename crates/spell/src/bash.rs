//! Bash steps, and commands wherever a spell has them.

use std::{path::Path, sync::LazyLock};

use flowsmith_engine::{Node, Yaml};
use flowsmith_guard::{Around, Decision, judge_in};
use flowsmith_protocol::Capability::{
    self, Credentials, FsRead, FsWrite, Git, Net, Shell, Unguarded,
};
use regex::Regex;
use serde_saphyr::Location;

use crate::{
    Lowering,
    needs::{Needs, relied_on},
    scope::Field,
    step::Step,
    text::{Piece, Place, references},
    tree::Map,
};

pub(crate) const MAY_HAVE: &[Capability] = &[Shell, FsRead, FsWrite, Net, Git, Credentials];
pub(crate) const TIMEOUT_MS: u64 = 30_000;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("it is a pattern")
}

/// `claude` and plain words: nothing that a shell would expand, pipe or redirect.
static JUST_CLAUDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^claude(?:(?:[ \t]|\\\n)+(?:"(?:[^"\\$`]|\\(?s:.))*"|'[^']*'|[A-Za-z0-9_=,.:/{}-])+)+$"#,
    )
});
static QUOTED_DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:^|[^<])<<-?[ \t]*('[A-Za-z0-9_][A-Za-z0-9_.-]*'|"[A-Za-z0-9_][A-Za-z0-9_.-]*"|\\[A-Za-z0-9_][A-Za-z0-9_.-]*)"#,
    )
});
/// Where MoFlo's shell would split a value into words.
static SPLITS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(\{[A-Za-z0-9_.-]+\})(?:\s|$)|for [A-Za-z0-9_]+ in (\{[A-Za-z0-9_.-]+\})")
});

/// The prompt and the model of a command that only asks Claude Code.
fn asked_of_claude(command: &str) -> Option<(String, Option<String>)> {
    let command = command.trim().trim_end_matches("2>&1").trim_end();
    let mut words = shlex::split(JUST_CLAUDE.find(command)?.as_str())?.into_iter().skip(1);
    let (mut prompt, mut model, mut prints) = (None, None, false);
    while let Some(word) = words.next() {
        let (flag, inline) =
            word.split_once('=').map_or((&*word, None), |(flag, it)| (flag, Some(it)));
        let mut value = || inline.map(str::to_owned).or_else(|| words.next());
        match flag {
            "-p" | "--print" => prints = true,
            "--dangerously-skip-permissions" | "--verbose" => {}
            "--model" => model = Some(value()?),
            "--allowedTools" | "--allowed-tools" | "--max-turns" => drop(value()?),
            "--output-format" if value()? == "text" => {}
            _ if prompt.is_none() && !word.starts_with('-') => prompt = Some(word),
            _ => return None,
        }
    }
    Some((prompt.filter(|_| prints)?, model))
}

impl Lowering<'_> {
    pub(crate) fn bash(&mut self, step: &mut Step<'_>) -> Option<()> {
        self.expect(step, &["command", "timeout", "failOnError", "allowDestructive"]);
        self.confine(step, MAY_HAVE);
        let node = self.required(step.config, "command", &step.what())?;
        let (command, at) = (self.read.text(node)?, node.referenced);
        if let Some(starts @ [_, ..]) = step.needs.scope(Shell)
            && !starts.iter().any(|start| command.trim_start().starts_with(start))
        {
            self.read.note(
                at,
                format!(
                    "the step's scope of \"shell\" allows only commands that start with: {}",
                    starts.join(", ")
                ),
            );
        }
        if self.flag(step.config, "failOnError") == Some(false) {
            step.made.set("on_failure", "continue");
        }
        if let Some((prompt, model)) = asked_of_claude(&command) {
            let prompt = self.split(&prompt, at);
            let model = model.map(|model| self.split(&model, at));
            self.ask_agent(step, prompt, model, at);
            step.give([
                ("stdout", Field::Own("(@.output | trim)")),
                ("stderr", Field::fixed("''")),
                ("exitCode", Field::Own("(0 if @.ok else 1)")),
                ("timedOut", Field::Own("@.timed_out")),
            ]);
            return Some(());
        }
        self.tier(step);
        let pieces = self.command(&command, at);
        self.warn_of_lacks(&command, &step.needs, at);
        if step.needs.scope(Credentials) == Some(&[])
            && !pieces.iter().any(|it| matches!(it, Piece::Credential(_)))
        {
            self.warn(
                at,
                "a command gets only the credentials that are named; write `credentials: [NAME]`",
            );
        }
        let mut needs = step.needs.clone();
        self.allow_destructive(step, &command, &mut needs);
        let timeout = self.timeout(step.config, "timeout", TIMEOUT_MS);
        step.made = self.run(step.made.clone(), pieces, needs, at).with("timeout", timeout);
        step.give([
            ("stdout", Field::Own("(@.output | trim)")),
            ("stderr", Field::Own("(@.stderr | trim)")),
            ("exitCode", Field::Own("@.exit_code")),
            ("timedOut", Field::Own("@.timed_out")),
        ]);
        Some(())
    }

    /// With a list of paths, the guard stands aside only if it must, and the sandbox then keeps writes to those paths.
    fn allow_destructive(&mut self, step: &Step<'_>, command: &str, needs: &mut Needs) {
        match step.config.get("allowDestructive") {
            Some(paths @ Node { value: Yaml::List(_), .. }) => {
                let paths = self.scopes(paths);
                // Any folder will do, to tell the paths inside the project from those outside it.
                let around = Around { folder: Some(Path::new("/projects/own")), home: None };
                if !paths.is_empty() && judge_in(command, &around).decision != Decision::Allow {
                    needs.add(Unguarded, Vec::new());
                    needs.add(FsWrite, paths);
                }
            }
            Some(all) if self.read.boolean(all) == Some(true) => needs.add(Unguarded, Vec::new()),
            _ => {}
        }
    }

    pub(crate) fn warn_of_lacks(&mut self, command: &str, needs: &Needs, at: Location) {
        let mut lacks = relied_on(command);
        lacks.retain(|capability, _| needs.scope(*capability).is_none());
        let Some(shown) = lacks.values().next() else { return };
        let what: Vec<_> = lacks
            .keys()
            .map(|it| if *it == Net { "use the network" } else { "write the repository" })
            .collect();
        let lines: Vec<_> = lacks.keys().map(|it| format!("{it}: []")).collect();
        let (what, advice) = (what.join(" or "), needs.advice(&lines));
        self.warn(at, format!("this runs `{shown}`, and may not {what}; {advice}"));
    }

    pub(crate) fn command(&mut self, command: &str, at: Location) -> Vec<Piece> {
        for found in SPLITS.captures_iter(command).filter_map(|it| it.get(1).or(it.get(2))) {
            if self.holds_value(found.as_str(), at) {
                let name = found.as_str();
                self.warn(at, format!("{name} is one word here, whatever it holds; to split it, write $(echo {name})"));
            }
        }
        let command = self.open_documents(command, at);
        self.split(&command, at)
    }

    /// Looks without making the helpers that the value would need.
    fn holds_value(&mut self, text: &str, at: Location) -> bool {
        let helpers = self.scope.before.len();
        let found = references(text).next().is_some()
            && self.split(text, at).iter().any(|it| !matches!(it, Piece::Text(_)));
        for helper in self.scope.before.split_off(helpers) {
            self.scope.taken.remove(helper.text("id").unwrap_or_default());
        }
        found
    }

    /// A value reaches a script in a variable, which a quoted here-document would not expand. So one that holds a
    /// value loses its quotes, and all else in it is escaped.
    fn open_documents(&mut self, command: &str, at: Location) -> String {
        let (mut opened, mut lines) = (String::new(), command.split_inclusive('\n'));
        while let Some(line) = lines.next() {
            let Some(word) = QUOTED_DOCUMENT.captures(line).and_then(|it| it.get(1)) else {
                opened += line;
                continue;
            };
            let end = word.as_str().trim_matches(['\'', '"', '\\']);
            let mut last = "";
            let is_inside =
                |line: &&'_ str| line.trim_start_matches('\t').trim_end_matches('\n') != end;
            let body: String =
                lines.by_ref().inspect(|line| last = line).take_while(is_inside).collect();
            let last = if is_inside(&last) { "" } else { last };
            if self.holds_value(&body, at) {
                let body = body.replace('\\', "\\\\").replace('$', "\\$").replace('`', "\\`");
                opened.extend([&line[..word.start()], end, &line[word.end()..], &body, last]);
            } else {
                opened.extend([line, &body, last]);
            }
        }
        opened
    }

    /// Makes the step run a script, with the credentials that it names.
    pub(crate) fn run(
        &mut self,
        step: Map,
        script: Vec<Piece>,
        mut needs: Needs,
        at: Location,
    ) -> Map {
        let declared = needs.clone();
        for piece in &script {
            match piece {
                Piece::Credential(name) if self.scope.secrets.contains(name) => {
                    needs.add_credential(name)
                }
                Piece::Credential(name) => {
                    let advice = match declared.scope(Credentials) {
                        Some(scope) if scope.is_empty() || scope.contains(name) => {
                            needs.add_credential(name);
                            continue;
                        }
                        Some(_) => {
                            format!("add {name} to \"credentials\" in the step's capabilities")
                        }
                        None => declared.advice(&[format!("credentials: [{name}]")]),
                    };
                    self.read.note(
                        at,
                        format!("a command gets only the credentials that it declares; {advice}"),
                    );
                }
                Piece::Text(text) => {
                    let variables = text.split('$').skip(1).map(|rest| {
                        let mut words = rest
                            .trim_start_matches('{')
                            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                        words.next().unwrap_or_default()
                    });
                    variables
                        .filter(|it| self.scope.secrets.contains(*it))
                        .for_each(|it| needs.add_credential(it));
                }
                Piece::Value { .. } | Piece::Env(_) => {}
            }
        }
        needs.all.retain(|capability, (scope, _)| *capability != Credentials || !scope.is_empty());
        step.with("run", self.template(script, Place::Command, at))
            .with("shell", "bash")
            .with("needs", needs)
    }
}
