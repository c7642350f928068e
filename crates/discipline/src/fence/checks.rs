//! Follows commands through scripts, Makefiles and package.json, and tells a check's files from the program it tries.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::LazyLock,
};

use flowsmith_protocol::is_test_path;
use regex::Regex;

use super::{
    Texts, When,
    paths::{Listed, among, fits, resolve, split},
};

/// How many commands, scripts and recipes are followed.
const MAX_SCRIPTS: usize = 200;
/// How many folders one of them is taken to work in.
const MAX_FOLDERS: usize = 8;
/// How many of a script's distinct commands are followed, each of which is looked for in its text.
const MAX_CALLS: usize = 300;

const SHELLS: &str = "sh bash dash zsh ksh";
const INTERPRETERS: &str =
    "python pypy py node nodejs tsx ts-node deno bun ruby perl php lua Rscript source .";
const RUNNERS: &str =
    "pytest py.test unittest nose2 jest vitest mocha ava tap bats rspec phpunit prove";
const LAUNCHERS: &str = "npx bunx uv uvx poetry pipenv pdm hatch bundle coverage cross-env c8 nyc";
pub(super) const PACKAGE_MANAGERS: &str =
    "npm pnpm yarn bun npx npm-run-all run-s run-p concurrently turbo lerna";
/// Options whose value is the next word, and no script.
const VALUED: &str = "-W -X -o -O -r --require --import --loader -I --with --python";
const CHECK_WORDS: &str = "test tests runtests selftest spec check checks verify validate lint ci smoke e2e repro \
    reproduce reproduction guard assert bench benchmark measure metric score eval evaluate grade";
const PRODUCT_NAMES: &str = "main __main__ app cli index server";

/// What some commands run, as of the seal.
#[derive(Default)]
pub(super) struct Checks {
    /// Scripts, Makefiles, settings and expected output.
    pub(super) files: BTreeSet<String>,
    /// Every file that is started or given to a test runner, the program under test too.
    pub(super) run: BTreeSet<String>,
    /// Those of them that are plainly the program under test.
    pub(super) tried: BTreeSet<String>,
    /// Patterns for the names of scripts in package.json.
    pub(super) scripts: BTreeSet<String>,
    pub(super) programs: BTreeSet<String>,
    pub(super) folders: BTreeSet<String>,
}

struct Walk<'a> {
    found: Checks,
    own: &'a Listed,
    texts: &'a Texts,
    /// Shell text, with the folders that it may run in.
    queue: VecDeque<(String, Vec<String>)>,
}

/// One program's start, within `text`.
struct Call<'a> {
    text: &'a str,
    folders: &'a [String],
    /// The program that reads its output.
    reader: Option<&'a str>,
}

impl Checks {
    /// `own` are the files that the task is to change.
    pub(super) fn of(commands: &[String], own: &Listed, texts: &Texts) -> Self {
        let queue = commands.iter().map(|it| (it.clone(), vec![String::new()])).collect();
        let (mut walk, mut seen) =
            (Walk { found: Self::default(), own, texts, queue }, BTreeSet::new());
        while let Some(script) = walk.queue.pop_front() {
            if seen.len() < MAX_SCRIPTS + commands.len() && seen.insert(script.clone()) {
                walk.script(&script.0.replace('\r', ""), script.1);
            }
        }
        walk.found
    }

    pub(super) fn runs_any(&self, programs: &str) -> bool {
        self.programs.iter().any(|it| among(it, programs))
    }
}

impl Walk<'_> {
    fn script(&mut self, text: &str, mut folders: Vec<String>) {
        let commands = flowsmith_guard::judge(text).commands;
        let mut seen = BTreeSet::new();
        let distinct = commands.iter().enumerate().filter(|it| seen.insert(&it.1.words));
        for (index, command) in distinct.take(MAX_CALLS) {
            let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
            // The end of a subshell cannot be seen from here, so the earlier folders still count.
            for pair in words.windows(2) {
                if among(pair[0], "cd pushd -C --prefix --cwd --dir --directory") {
                    folders.extend(paths(&folders, pair[1]));
                    folders.dedup();
                    folders.truncate(MAX_FOLDERS);
                }
            }
            let next = commands.get(index + 1).filter(|next| next.is_piped_into);
            let reader = next.and_then(|next| next.words.first()).map(String::as_str);
            self.call(&words, &Call { text, folders: &folders, reader });
        }
        self.found.folders.extend(folders);
    }

    fn call(&mut self, mut words: &[&str], call: &Call) {
        while let [first, rest @ ..] = words
            && (among(first, LAUNCHERS) || rest.first() == Some(&"exec"))
        {
            self.found.programs.insert((*first).into());
            words = operands(rest);
            while words.first().is_some_and(|it| among(it, "run exec") || it.contains('=')) {
                words = operands(&words[1..]);
            }
        }
        let [written, rest @ ..] = words else { return };
        let name = split(written).1;
        let program = if name.starts_with("python") { "python" } else { name };
        self.found.programs.insert(program.into());
        let is_expected = |word: &&&str| ["expected", "golden"].iter().any(|it| word.contains(it));
        if among(program, "diff cmp") {
            self.protect(rest.iter().filter(is_expected).flat_map(|it| paths(call.folders, it)));
        }
        if among(program, PACKAGE_MANAGERS) {
            self.package_scripts(rest, call.folders);
        }
        if among(program, "make gmake just") {
            self.recipes(program, rest, call.folders);
        } else if among(program, RUNNERS) || (program == "node" && rest.contains(&"--test")) {
            self.runner(rest, call.folders);
        } else if let ("python", Some(at)) = (program, rest.iter().position(|it| *it == "-m")) {
            match &rest[at + 1..] {
                module @ [name, ..] if among(name, RUNNERS) || *name == "coverage" => {
                    self.call(module, call)
                }
                [module, args @ ..] => {
                    self.start(&format!("{}.py", module.replace('.', "/")), args, false, call)
                }
                [] => {}
            }
        } else if among(program, SHELLS) || among(program, INTERPRETERS) {
            let is_inline =
                !among(program, SHELLS) && rest.first().is_some_and(|it| among(it, "-c -e -p"));
            let rest = operands(rest.strip_prefix(&["run"]).unwrap_or(rest));
            if let ([file, args @ ..], false) = (rest, is_inline) {
                // What a check sources is as often the library under test.
                let args = if among(program, "source .") { &[""] } else { args };
                self.start(file, args, among(program, SHELLS), call);
            }
        } else if written.contains('/') {
            self.start(written, rest, false, call);
        } else {
            // The guard gives a program's name without its folder.
            let tokens = call.text.split(|c: char| c.is_whitespace() || "\"'`;&|()".contains(c));
            let mut spelt =
                tokens.filter(|it| it.strip_suffix(name).is_some_and(|it| it.ends_with('/')));
            if let Some(path) = spelt.next() {
                let is_relative =
                    !call.text.contains(&format!("){path}")) && !path.starts_with('$');
                let path =
                    if is_relative { path } else { path.split_once('/').map_or(path, |it| it.1) };
                self.start(path, rest, false, call);
            }
        }
    }

    fn protect(&mut self, paths: impl IntoIterator<Item = String>) {
        self.found.files.extend(paths);
    }

    fn runner(&mut self, words: &[&str], folders: &[String]) {
        let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
        while let Some(word) = words.next() {
            if among(word, "-c --config --config-file") {
                self.protect(words.next().into_iter().flat_map(|it| paths(folders, it)));
            } else if !word.starts_with('-') {
                let named = paths(folders, word).into_iter();
                self.found.run.extend(named.flat_map(|path| [format!("{path}.py"), path]));
            }
        }
    }

    fn start(&mut self, written: &str, args: &[&str], by_shell: bool, call: &Call) {
        for path in paths(call.folders, written).into_iter().filter(|it| !it.is_empty()) {
            let is_shell = by_shell || [".sh", ".bash"].iter().any(|it| path.ends_with(it));
            self.found.run.insert(path.clone());
            if !is_test_path(&path) && !self.is_check(&path, args, is_shell, call) {
                let is_plain = !args.is_empty() || call.reader.is_some() || is_product(&path);
                self.found.tried.extend(is_plain.then_some(path));
                continue;
            }
            let text = self.texts.text(When::Seal, &path).unwrap_or_default();
            let first = text.lines().next().unwrap_or_default();
            if is_shell || (first.starts_with("#!") && first.contains("sh")) {
                let own = split(&path).0.to_owned();
                let folders = call.folders.iter().cloned().chain([own]).collect::<BTreeSet<_>>();
                self.queue.push_back((text.into(), folders.into_iter().collect()));
            }
            self.protect((!is_test_path(&path)).then_some(path));
        }
    }

    /// A check gives the verdict itself. The program under test is given input, or has its output read.
    fn is_check(&self, path: &str, args: &[&str], is_shell: bool, call: &Call) -> bool {
        static ASSERTS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\bassert|\bexpect\(|\bFAIL|\bPASS\b").expect("valid"));
        let (folder, name) = split(path);
        let stem = name.rsplit_once('.').map_or(name, |it| it.0).to_lowercase();
        let is_named_so = stem.split(['-', '_', '.', ' ']).any(|word| among(word, CHECK_WORDS));
        let is_read = call.reader.is_some() || is_captured(call.text, name);
        let is_driven = is_read || !args.is_empty();
        let top = folder.split('/').next().unwrap_or_default();
        if self.own.covers(path) {
            is_named_so && !is_driven
        } else if is_named_so {
            is_shell || args.is_empty() || !call.reader.is_some_and(|it| among(it, "grep diff cmp"))
        } else if is_product(path) {
            false
        } else if among(top, "scripts script tools ci .ci .github hack")
            || args.first().is_some_and(|it| among(it, "test tests check ci"))
        {
            !is_read
        } else {
            let asserts =
                || self.texts.text(When::Seal, path).is_some_and(|it| ASSERTS.is_match(it));
            !is_driven && self.texts.has(When::Seal, path) && (is_shell || asserts())
        }
    }

    fn package_scripts(&mut self, words: &[&str], folders: &[String]) {
        for word in words.iter().take_while(|it| **it != "--").filter(|it| !it.starts_with('-')) {
            let name = if among(word, "t tst") { "test" } else { word.trim_start_matches("npm:") };
            self.found.scripts.insert(name.into());
            for folder in folders {
                let text =
                    resolve(folder, "package.json").and_then(|it| self.texts.text(When::Seal, &it));
                let package: serde_json::Value =
                    text.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
                for (script, body) in package["scripts"].as_object().into_iter().flatten() {
                    if let Some(body) = body.as_str().filter(|_| reaches(name, script)) {
                        self.queue.push_back((body.into(), vec![folder.clone()]));
                    }
                }
            }
        }
    }

    /// Protects the file, and follows the recipes of the targets that are named and of all that they need.
    fn recipes(&mut self, program: &str, words: &[&str], folders: &[String]) {
        let usual = if program == "just" {
            ["justfile", "Justfile", ".justfile"]
        } else {
            ["Makefile", "makefile", "GNUmakefile"]
        };
        let named =
            words.windows(2).filter(|it| among(it[0], "-f --file --justfile")).map(|it| it[1]);
        for path in named.chain(usual).flat_map(|name| paths(folders, name)) {
            let text = self
                .texts
                .text(When::Seal, &path)
                .unwrap_or_default()
                .replace('\r', "")
                .replace("\\\n", " ");
            let folder = [split(&path).0.to_owned()];
            // Each rule's targets, what they need, and its recipe.
            let mut rules: Vec<(&str, &str, String)> = Vec::new();
            for line in text.lines() {
                if let Some(list) =
                    ["include ", "-include ", "import "].iter().find_map(|it| line.strip_prefix(it))
                {
                    let names = list.split_whitespace().map(|it| it.trim_matches(['"', '\'']));
                    self.protect(names.flat_map(|it| paths(&folder, it)));
                } else if let (true, Some(rule)) = (line.starts_with([' ', '\t']), rules.last_mut())
                {
                    let line = line.trim().trim_start_matches(['@', '-', '+']);
                    rule.2 +=
                        &(line.replace("$(MAKE)", "make").replace("$(PYTHON)", "python") + "\n");
                } else if let Some((targets, needs)) = line.split_once(':')
                    && !line.starts_with(['.', '#'])
                    && !needs.starts_with('=')
                    && !targets.contains('=')
                {
                    let (needs, recipe) = needs.split_once(';').unwrap_or((needs, ""));
                    rules.push((targets, needs, format!("{recipe}\n")));
                }
            }
            let mut wanted: Vec<&str> = words.to_vec();
            if !rules.iter().any(|rule| words.iter().any(|word| among(word, rule.0))) {
                wanted.extend(rules.first().and_then(|rule| rule.0.split_whitespace().next()));
            }
            for _ in 0..MAX_SCRIPTS {
                let Some(target) = wanted.pop() else { break };
                for (_, needs, recipe) in rules.extract_if(.., |rule| among(target, rule.0)) {
                    wanted.extend(needs.split_whitespace());
                    self.queue.push_back((recipe.replace("$$", "$"), folder.to_vec()));
                }
            }
            self.protect([path]);
        }
    }
}

fn is_product(path: &str) -> bool {
    split(path).1.split('.').next().is_some_and(|stem| among(stem, PRODUCT_NAMES))
        || path.split_once('/').is_some_and(|(top, _)| among(top, "src lib bin cmd app"))
}

/// Whether running the scripts that fit `pattern` runs `script`.
pub(super) fn reaches(pattern: &str, script: &str) -> bool {
    ["", "pre", "post"]
        .iter()
        .any(|hook| script.strip_prefix(hook).is_some_and(|it| fits(pattern, it)))
}

/// The words from the first that is no option.
fn operands<'a, 'b>(mut words: &'a [&'b str]) -> &'a [&'b str] {
    while let Some(option) = words.first().filter(|it| it.starts_with('-')) {
        let has_value = among(option, VALUED) || words.get(1) == Some(&"pipefail");
        words = words.get(1 + usize::from(has_value)..).unwrap_or_default();
    }
    words
}

/// What a word may name. A folder that is known only at run time is taken for one of `folders`.
fn paths(folders: &[String], word: &str) -> Vec<String> {
    let word = word.rsplit_once("…/").map_or(word, |it| it.1);
    folders.iter().filter_map(|folder| resolve(folder, word)).collect()
}

/// Whether `text` substitutes the program's output, or redirects it or its input.
fn is_captured(text: &str, name: &str) -> bool {
    text.lines().filter_map(|line| line.split_once(name)).any(|(before, after)| {
        let after = after.trim_start();
        before.matches('(').count() > before.matches(')').count()
            && (before.contains("$(") || before.contains("<("))
            || before.matches('`').count() % 2 == 1
            || after.starts_with('<')
            || after.starts_with('>') && !after.contains("/dev/null")
    })
}
