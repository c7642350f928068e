//! A step's capabilities, and which of them a command plainly relies on.

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_engine::{Node, Yaml};
use flowsmith_protocol::Capability::{self, Browser, BrowserEvaluate, Git, Net, Shell};
use serde_json::Value;
use serde_saphyr::Location;

use crate::{
    Lowering,
    keys::Keys,
    step::Step,
    text::references,
    tree::{Item, Map, node},
};

/// Programs that need the network, each with the commands of it that do. Without any, all do.
const ONLINE: &[(&str, &str)] = &[
    ("curl wget gh glab ssh scp sftp claude codex aws gcloud az kubectl", ""),
    ("git", "push pull fetch clone ls-remote"),
    ("npm pnpm yarn bun", "install i ci add audit outdated update upgrade publish view info"),
    ("pip pip3", "install download"),
    ("cargo", "install update fetch publish audit search"),
];
const WRITES_GIT: &str = "add am checkout cherry-pick commit fetch merge mv pull push rebase reset restore revert rm stash switch";

/// Each capability with its scope, which is whole if it is empty.
#[derive(Clone)]
pub(crate) struct Needs {
    at: Location,
    pub(crate) all: BTreeMap<Capability, (Vec<String>, Location)>,
    /// Those that the step gives up, with `false`.
    without: BTreeSet<Capability>,
}

impl Needs {
    pub(crate) fn new(at: Location) -> Self {
        Self { at, all: BTreeMap::new(), without: BTreeSet::new() }
    }

    pub(crate) fn scope(&self, capability: Capability) -> Option<&[String]> {
        self.all.get(&capability).map(|(scope, _)| &scope[..])
    }

    /// Adds the capability, unless it is there.
    pub(crate) fn add(&mut self, capability: Capability, scope: Vec<String>) {
        self.all.entry(capability).or_insert((scope, self.at));
    }

    pub(crate) fn add_credential(&mut self, name: &str) {
        self.add(Capability::Credentials, vec![name.into()]);
        if let Some((scope, _)) = self.all.get_mut(&Capability::Credentials)
            && !scope.iter().any(|it| it == name)
        {
            scope.push(name.into());
        }
    }

    pub(crate) fn only(&self, kept: &[Capability]) -> Self {
        let mut needs = self.clone();
        needs.all.retain(|capability, _| kept.contains(capability));
        needs.without.retain(|capability| kept.contains(capability));
        needs
    }

    /// How to add `lines` to the step, in the spell's own syntax.
    pub(crate) fn advice(&self, lines: &[String]) -> String {
        match self.all.is_empty() {
            true => format!("add `capabilities: {{ {} }}` to the step", lines.join(", ")),
            false => format!("add `{}` to the step's capabilities", lines.join("` and `")),
        }
    }
}

impl Item for Needs {
    fn place(self, _: Location) -> Option<Node> {
        let mut map = Map::new(self.at);
        self.without.iter().for_each(|capability| map.set(capability.as_str(), false));
        for (capability, (mut scope, at)) in self.all {
            // The engine holds these to no scope. A command is held to that of `shell` as it is lowered.
            if [Shell, Git, Browser, BrowserEvaluate].contains(&capability) {
                scope.clear();
            }
            let scope = scope.into_iter().map(|it| node(Yaml::Scalar(it.into()), at));
            map.set(capability.as_str(), node(Yaml::List(scope.collect()), at));
        }
        map.place(self.at)
    }
}

/// What the command cannot work without, each with the words that show it.
pub(crate) fn relied_on(command: &str) -> BTreeMap<Capability, String> {
    let mut found = BTreeMap::new();
    let is_in = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    for invocation in flowsmith_guard::judge(command).commands {
        let Some((program, rest)) = invocation.words.split_first() else { continue };
        let is_value = |at: usize| at > 0 && ["-C", "-c"].contains(&rest[at - 1].as_str());
        let place = (0..rest.len()).find(|&at| !rest[at].starts_with('-') && !is_value(at));
        let (verb, after) = place.map_or(("", &[][..]), |at| (rest[at].as_str(), &rest[at + 1..]));
        let has = |list: &str| after.iter().any(|word| is_in(list, word));
        if rest.iter().any(|word| word == "--version") {
            continue;
        }
        for (_, verbs) in ONLINE.iter().filter(|(programs, _)| is_in(programs, program)) {
            if verbs.is_empty() {
                found.entry(Net).or_insert(program.clone());
            } else if is_in(verbs, verb) {
                found.entry(Net).or_insert(format!("{program} {verb}"));
            }
        }
        let writes = match verb {
            "branch" => has("-d -D -m -M -f --delete"),
            "tag" => {
                !after.is_empty()
                    && !has("-l --list --contains --points-at")
                    && !after[0].starts_with("--sort")
            }
            "stash" => !has("list show"),
            _ => is_in(WRITES_GIT, verb),
        };
        if program == "git" && writes {
            found.entry(Git).or_insert(format!("git {verb}"));
        }
    }
    found
}

impl Lowering<'_> {
    pub(crate) fn capabilities(&mut self, keys: Keys<'_>) -> Needs {
        let Some(declared) = keys.get("capabilities") else { return Needs::new(keys.at) };
        let mut needs = Needs::new(declared.referenced);
        let entries: Vec<_> = match &declared.value {
            Yaml::Map(entries) => entries
                .iter()
                .map(|(name, scope)| {
                    (node(Yaml::Scalar(name.value.as_str().into()), name.referenced), Some(scope))
                })
                .collect(),
            _ => self.read.items(declared).iter().map(|name| (name.clone(), None)).collect(),
        };
        let known: Vec<_> =
            Capability::WORDS.iter().copied().filter(|it| *it != "unguarded").collect();
        for (name, scope) in entries {
            let capability = self.word(&name, "capability", &known).and_then(|it| it.parse().ok());
            let Some(capability) = capability else { continue };
            let scope = match scope.map(|it| (it, &it.value)) {
                Some((_, Yaml::Scalar(Value::Bool(false)))) => {
                    needs.without.insert(capability);
                    continue;
                }
                Some((_, Yaml::Scalar(Value::Bool(true)))) | None => Vec::new(),
                Some((list, _)) => self.scopes(list),
            };
            if !scope.is_empty() && [Git, Browser, BrowserEvaluate].contains(&capability) {
                self.warn(name.referenced, format!("a scope of \"{capability}\" has no effect"));
            }
            needs.all.insert(capability, (scope, name.referenced));
        }
        needs
    }

    pub(crate) fn scopes(&mut self, list: &Node) -> Vec<String> {
        let mut scopes = Vec::new();
        for entry in self.read.items(list) {
            let Some(text) = self.read.text(entry) else { continue };
            if references(&text).next().is_some() {
                self.read.note(
                    entry.referenced,
                    "a scope is known before the run, so it takes no variable",
                );
            }
            scopes.push(text.trim_end_matches("/**").trim_end_matches("/*").to_owned());
        }
        if scopes.iter().any(|it| it == "*") { Vec::new() } else { scopes }
    }

    /// Refuses what the step's type cannot have, and gives it the rest.
    pub(crate) fn grant(&mut self, step: &mut Step<'_>, has: &[Capability]) {
        self.confine(step, has);
        step.made.set("needs", step.needs.clone());
    }

    pub(crate) fn confine(&mut self, step: &Step<'_>, has: &[Capability]) {
        let known: BTreeSet<_> = has.iter().map(|it| it.as_str()).collect();
        for (capability, (_, at)) in step.needs.all.iter().filter(|(it, _)| !has.contains(it)) {
            let help = match Vec::from_iter(known.iter().copied()).join(", ") {
                all if all.is_empty() => "it has no capabilities".into(),
                all => format!("it can have: {all}"),
            };
            self.read.note(*at, format!("{} cannot have \"{capability}\"; {help}", step.what()));
        }
    }
}
