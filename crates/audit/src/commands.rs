//! Scripts, targets and recipes that an instructions file names, and that the project does not have.

use std::collections::HashSet;

use flowsmith_protocol::method::Hindrance::High;

use crate::{
    Finding,
    guide::Guide,
    markdown::Kind,
    packages::{self, Call},
    project::{Project, folder, join, name},
};

const MAX_MANIFESTS: usize = 2_000;

/// What any manifest defines, since a command may be meant for any folder. `None` where the files cannot tell.
pub(crate) struct Offered {
    scripts: Option<HashSet<String>>,
    programs: Option<HashSet<String>>,
    targets: Option<HashSet<String>>,
    recipes: Option<HashSet<String>>,
}

impl Offered {
    pub(crate) fn by(project: &Project) -> Self {
        let gather = |names: &[&str], read: fn(&str) -> Option<Vec<String>>| {
            let files: Vec<_> = names.iter().flat_map(|name| project.named(name)).collect();
            if files.is_empty() || files.len() > MAX_MANIFESTS {
                return None;
            }
            let each = files.iter().map(|path| read(&project.text(path)?));
            Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        };
        Self {
            scripts: gather(&["package.json"], packages::scripts),
            programs: gather(&["package.json"], packages::programs),
            targets: gather(&["Makefile", "GNUmakefile"], rules),
            recipes: gather(&["justfile", ".justfile"], rules),
        }
    }
}

/// Every word before a colon, which is more than is defined. `None` if rules are included or computed.
fn rules(text: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with(['\t', '#'])) {
        let first = line.split_whitespace().next().unwrap_or_default().trim_matches(['-', '?']);
        if ["include", "import", "mod", "$(eval", "$(foreach"].contains(&first) {
            return None;
        }
        let Some((head, rest)) = line.split_once(':') else { continue };
        let is_computed = head.starts_with(['$', '%']) || head.ends_with('%');
        if is_computed && !head.contains(['.', '/', '=']) && !rest.starts_with('=') {
            return None;
        }
        names.extend(head.split_whitespace().map(|word| word.trim_start_matches('@').to_owned()));
    }
    Some(names)
}

pub(crate) fn check(project: &Project, offered: &Offered, guide: &Guide) -> Option<Finding> {
    let mut dead = Vec::new();
    for mention in guide.mentions(Kind::Code).chain(guide.mentions(Kind::Shell)) {
        let line = mention.text.replace('\u{a0}', " ");
        let line = line.trim_start_matches("$ ");
        let parts = line.split(['&', ';', '|']).filter_map(shlex::split);
        for words in parts.filter(|_| !line.starts_with('#')) {
            let words = words.iter().map(String::as_str).skip_while(|word| word.contains('='));
            if let Some(why) = lacks(project, offered, guide, mention.kind, &Vec::from_iter(words))
                && !guide.is_hypothetical(mention)
            {
                dead.push((mention.span.start, why));
            }
        }
    }
    dead.sort();
    let mut told = HashSet::new();
    dead.retain(|(at, why)| told.insert(guide.place(*at, why)));
    let (path, why) =
        (&guide.path, "An agent runs them, fails, and then guesses, or skips the step.");
    let task = format!(
        "Correct the commands in {path} that do not exist, beginning at line {}. Try each that you write.",
        guide.line_number(dead.first()?.0)
    );
    let title = format!("{path} names commands that do not exist");
    let finding = Finding::new(format!("dead-commands:{path}"), High, title, why);
    Some(finding.details(dead.iter().map(|(at, why)| guide.place(*at, why))).task(task))
}

fn lacks(
    project: &Project,
    offered: &Offered,
    guide: &Guide,
    kind: Kind,
    words: &[&str],
) -> Option<String> {
    let is_name = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    };
    let absent = |known: &Option<HashSet<String>>, word: &str, what: &str| {
        let is_absent = is_name(word) && !known.as_ref()?.contains(word);
        is_absent.then(|| format!("no {what} `{word}`"))
    };
    if let Some(call) = packages::call(words) {
        let script = match call {
            // It is what starts without a script.
            Call::Script("start") if !project.named("server.js").is_empty() => return None,
            Call::Script(script) => script,
            Call::ScriptOrProgram(word) => {
                let is_program = offered.programs.as_ref()?.contains(word)
                    || project.has(&format!("node_modules/.bin/{word}"));
                Some(word).filter(|_| !is_program)?
            }
        };
        return absent(&offered.scripts, script, "package.json has the script");
    }
    match *words {
        // With more words it may be a sentence.
        ["make", target] => absent(&offered.targets, target, "Makefile has the target"),
        ["just", recipe] => absent(&offered.recipes, recipe, "justfile has the recipe"),
        ["sh" | "bash" | "zsh", "-e" | "-x" | "-eu" | "-ex", script, ..]
        | ["sh" | "bash" | "zsh", script, ..]
        | [script, ..] => {
            // Between backticks, a bare `ci/a.sh` is a path, which is checked as one.
            let is_command = script != words[0] || kind == Kind::Shell && script.contains('/');
            let is_run = script.ends_with(".sh")
                && (script.starts_with("./") || is_command && !script.starts_with('/'));
            let is_plain = script.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
            let path = join(folder(&guide.path), script).filter(|_| is_run && is_plain)?;
            let tail = format!("/{}", join("", script)?);
            let is_somewhere =
                project.named(name(script)).iter().any(|it| format!("/{it}").ends_with(&tail));
            let may_appear = project.is_ignored(&path) || project.is_in_submodule(&path);
            (!is_somewhere && !project.has(&path) && !may_appear)
                .then(|| format!("there is no script {script}"))
        }
        [] => None,
    }
}
