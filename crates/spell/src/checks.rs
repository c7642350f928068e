//! Prerequisites and preflight checks, which run before the spell's first step.

use std::collections::BTreeSet;

use flowsmith_engine::{Node, headline};
use flowsmith_protocol::Capability::{Credentials, Git, Net};

use crate::{
    Lowering,
    bash::TIMEOUT_MS,
    keys::{Keys, time},
    needs::{Needs, relied_on},
    step::Step,
    text::{Piece, Place, verbatim},
    tree::Map,
};

/// A variable with one of these words in its name is a credential.
const SECRET_WORDS: &[&str] = &["TOKEN", "SECRET", "PASSWORD", "PASS", "KEY", "WEBHOOK", "PAT"];
/// The choice at a failed check that ends the run, and the one that an unattended run takes.
const STOP: &str = "Stop";

/// The text as one word of a script.
fn word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn script(text: String) -> Vec<Piece> {
    vec![Piece::Text(text)]
}

impl Lowering<'_> {
    /// One step that names all that is missing.
    pub(crate) fn prerequisites(&mut self, lists: &[&Node]) {
        let Some(at) = lists.first().map(|list| list.referenced) else { return };
        let (mut lines, mut seen, mut needs) = (String::new(), BTreeSet::new(), Needs::new(at));
        for entry in lists.iter().flat_map(|list| self.read.items(list)).collect::<Vec<_>>() {
            let known = ["detect", "docsUrl", "promptOnMissing", "format"];
            let keys = self.keys(entry, "a prerequisite", &known);
            let Some((test, lack)) = self.detection(keys, &mut needs) else { continue };
            let about = ["name", "description", "docsUrl"].map(|key| self.plain(keys, key));
            let [name, description, url] = about.map(|it| it.map(|text| text.trim().to_owned()));
            let message =
                [name.map(|it| format!("{it}:")), Some(format!("{lack}.")), description, url];
            let message = word(&message.into_iter().flatten().collect::<Vec<_>>().join(" "));
            if seen.insert(test.clone()) {
                lines += &format!("{test} || {{ echo {message} >&2; missing=1; }}\n");
            }
        }
        if !lines.is_empty() {
            let step = Map::step(&self.scope.fresh("prerequisites"), at);
            let lines = script(format!("# Prerequisites\nmissing=0\n{lines}exit $missing\n"));
            let step = self.run(step, lines, needs, at).with("timeout", time(TIMEOUT_MS));
            self.scope.checks.push(step.with("idempotent", true));
        }
    }

    /// A test for the shell, and what it means if that fails.
    fn detection(&mut self, keys: Keys<'_>, needs: &mut Needs) -> Option<(String, String)> {
        let detect = self.required(keys, "detect", "a prerequisite")?;
        let detect = self.keys(detect, "\"detect\"", &["type", "key", "command", "path"]);
        let kind = self.required(detect, "type", "\"detect\"")?;
        let kind = self.word(kind, "type of prerequisite", &["env", "command", "file"])?;
        let key = match kind {
            "env" => "key",
            "file" => "path",
            _ => "command",
        };
        let node = self.required(detect, key, "\"detect\"")?;
        let name = self.read.text(node)?;
        let name = name.trim();
        Some(match kind {
            "command" if name.contains(' ') => {
                (format!("({name}\n) > /dev/null 2>&1"), format!("`{name}` fails"))
            }
            "command" => (
                format!("command -v {} > /dev/null", word(name)),
                format!("the program {name} is not installed"),
            ),
            "file" => {
                let path =
                    name.strip_prefix("~/").map_or(word(name), |rest| format!("~/{}", word(rest)));
                (format!("[ -e {path} ]"), format!("there is no {name}"))
            }
            _ if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                || name.is_empty() =>
            {
                return self
                    .read
                    .problem(node.referenced, "a variable's name is letters, digits and _");
            }
            _ => {
                let format = keys.get("format").and_then(|it| self.word(it, "format", &["jwt"]));
                let is_secret = format.is_some()
                    || self.flag(keys, "promptOnMissing") == Some(true)
                    || name
                        .split('_')
                        .any(|part| SECRET_WORDS.contains(&part.to_uppercase().as_str()))
                    || self.read.source.contains(&format!("{{credentials.{name}}}"));
                if is_secret {
                    needs.add_credential(name);
                    self.scope.secrets.insert(name.into());
                }
                match format {
                    Some(_) => {
                        (format!("[[ ${name} == ?*.?*.* ]]"), format!("{name} is not a JWT"))
                    }
                    None => {
                        (format!("[ -n \"${name}\" ]"), format!("the variable {name} is not set"))
                    }
                }
            }
        })
    }

    /// A check that needs an earlier step's output runs just before its own step.
    pub(crate) fn preflight(&mut self, step: &Step<'_>) {
        for check in step.keys.get("preflight").map_or(&[][..], |all| self.read.items(all)) {
            let used = self.scope.results_used;
            let steps = self.check(step, check).unwrap_or_default();
            let is_early = used == self.scope.results_used;
            if is_early { &mut self.scope.checks } else { &mut self.scope.before }.extend(steps);
        }
    }

    fn check(&mut self, step: &Step<'_>, check: &Node) -> Option<Vec<Map>> {
        let known = ["command", "expectExitCode", "timeoutMs", "hint", "severity", "resolutions"];
        let keys = self.keys(check, "a preflight check", &known);
        let node = self.required(keys, "command", "a preflight check")?;
        let (command, at) = (self.read.text(node)?, node.referenced);
        let severity =
            keys.get("severity").and_then(|it| self.word(it, "severity", &["fatal", "warning"]));
        let name = self.plain(keys, "name");
        let mut failure =
            format!("The check \"{}\" failed.", name.as_deref().unwrap_or(command.trim()));
        failure.extend(self.plain(keys, "hint").map(|hint| format!(" {}", hint.trim())));

        // It may do what its step may.
        let mut needs = step.needs.only(&[Net, Git, Credentials]);
        if ["github", "mcp", "browser", "slack", "imap", "graph", "outlook"]
            .contains(&step.kind.as_str())
        {
            needs.add(Net, Vec::new());
        } else if step.kind == "bash" {
            self.warn_of_lacks(&command, &needs, at);
        }
        // A step is shown by its first line.
        let title = headline(name.as_deref().unwrap_or(&command), 60);
        let code = self.count(keys, "expectExitCode", 0).unwrap_or(0);
        let verdict =
            format!("\n)\n[ $? -eq {code} ] || {{ echo {} >&2; exit 1; }}\n", word(&failure));
        let lines = [
            script(format!("# Preflight: {title}\n(\n")),
            self.command(command.trim_end(), at),
            script(verdict),
        ]
        .concat();
        let (made, result) = self.scope.helper("preflight", keys.at);
        let made = self
            .run(made.with("title", name), lines, needs.clone(), at)
            .with("timeout", self.timeout(keys, "timeoutMs", TIMEOUT_MS))
            .with("idempotent", true);
        let resolutions = keys.get("resolutions").map_or(&[][..], |all| self.read.items(all));
        if severity != Some("warning") {
            if let Some(first) = resolutions.first() {
                self.warn(
                    first.referenced,
                    "resolutions are offered only with `severity: warning`",
                );
            }
            return Some(vec![made]);
        }
        let mut steps = vec![made.with("on_failure", "continue")];
        if !resolutions.is_empty() {
            let offer = self.resolutions(resolutions, &failure, needs, keys);
            steps.extend(offer.map(|step| step.only_if(&format!("not {result}.ok"))));
        }
        Some(steps)
    }

    /// A question, and a step that does what was chosen. The person sees each command, so it gets what it relies on.
    fn resolutions(
        &mut self,
        all: &[Node],
        failure: &str,
        mut needs: Needs,
        check: Keys<'_>,
    ) -> [Map; 2] {
        let at = check.at;
        let (question, answer) = self.scope.helper("choose", at);
        let mut lines = vec![
            Piece::Text("# Resolution\ncase ".into()),
            Piece::value(format!("{answer}.output")),
        ];
        let (mut options, mut shown, mut longest, mut text) =
            (Vec::new(), Vec::new(), 0, String::from(" in\n"));
        for resolution in all {
            let keys = self.keys(resolution, "a resolution", &["label", "command", "timeoutMs"]);
            let label =
                self.required(keys, "label", "a resolution").and_then(|it| self.read.text(it));
            let label = label.unwrap_or_default().trim().to_owned();
            text += &format!("{})", word(&label));
            if let Some((command, node)) = self.plain(keys, "command").zip(keys.get("command")) {
                relied_on(&command).into_keys().for_each(|it| needs.add(it, Vec::new()));
                lines.push(Piece::Text(std::mem::take(&mut text) + "\n"));
                lines.extend(self.command(command.trim_end(), node.referenced));
                shown.push(format!("{label}: {}", command.trim()));
            }
            text += "\n;;\n";
            longest = longest.max(self.milliseconds(keys, "timeoutMs").unwrap_or(TIMEOUT_MS));
            options.push(verbatim(&label, Place::Open));
        }
        lines.push(Piece::Text(format!("{text}*) echo {} >&2; exit 1 ;;\nesac\n", word(failure))));
        options.push(STOP.into());
        let gate = Map::new(at)
            .with("question", verbatim(failure, Place::Open))
            .with("message", (!shown.is_empty()).then(|| verbatim(&shown.join("\n"), Place::Open)))
            .with("options", options)
            .with("default", STOP);
        let (resolve, _) = self.scope.helper("resolve", at);
        let timeout = (longest > 0).then(|| time(longest));
        [question.with("gate", gate), self.run(resolve, lines, needs, at).with("timeout", timeout)]
    }
}
