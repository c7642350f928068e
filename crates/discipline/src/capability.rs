//! The registry of capabilities: which exist here, and which a task calls for. Nothing in a registry is ever run.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_protocol::{CapabilityRow, CapabilityState, words};
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Value;

use crate::Faults;

/// The layer of those that every run needs.
pub const REQUIRED: u8 = 1;
const MAX_ENTRIES: usize = 200;
const MAX_KEYWORDS: usize = 50;
const MAX_UNLISTED: usize = 200;
/// Keywords are looked for in this many characters of a task.
const MAX_TASK: usize = 20_000;

words! {
    Kind {
        /// Directs others. Nothing may call it.
        Orchestrator = "orchestrator",
        Discipline = "discipline",
        Tool = "tool",
    }
}

/// As a file has it. What it leaves out stays as an earlier file has it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    id: String,
    name: Option<String>,
    kind: Option<String>,
    /// A number, perhaps in quotes.
    layer: Option<Value>,
    stage: Option<String>,
    /// Without any, it applies to every task.
    trigger: Option<Words>,
    presence: Option<Presence>,
    routing: Option<String>,
    depends_on: Option<Words>,
    excludes: Option<Words>,
}

/// Any one of these will do.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Presence {
    built_in: bool,
    skill: Words,
    mcp: Words,
    program: Words,
}

/// A list, or one text with commas.
#[derive(Clone, Debug, Default)]
struct Words(Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let word = |value| match value {
            Value::String(text) => Ok(text),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(D::Error::custom("expected a word, or a list of words")),
        };
        let words: Vec<String> = match Value::deserialize(from)? {
            Value::Null => Vec::new(),
            Value::Array(list) => list.into_iter().map(word).collect::<Result<_, _>>()?,
            one => word(one)?.split([',', '，', '、']).map(Into::into).collect(),
        };
        Ok(Self(words.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect()))
    }
}

fn all(words: &Option<Words>) -> &[String] {
    words.as_ref().map_or(&[], |it| &it.0)
}

/// What is installed, by name.
pub struct Installed<'a> {
    /// Each with its description.
    pub skills: BTreeMap<String, String>,
    pub servers: BTreeSet<String>,
    pub has_program: &'a dyn Fn(&str) -> bool,
}

#[derive(Debug, Default)]
pub struct Registry {
    entries: Vec<Entry>,
    /// By id, in lower case.
    positions: BTreeMap<String, usize>,
}

impl Registry {
    /// Adds a file's entries, or lays them over those with their ids. The result must be sound.
    pub fn extend(mut self, entries: Vec<Entry>) -> Result<Self, Faults> {
        if self.entries.len() + entries.len() > MAX_ENTRIES {
            return Err(vec![format!("a registry has at most {MAX_ENTRIES} entries")]);
        }
        let (mut faults, mut seen) = (Faults::new(), BTreeSet::new());
        for mut new in entries {
            new.id = new.id.trim().into();
            if new.id.is_empty() {
                faults.push("an entry has no `id`".into());
            } else if !seen.insert(new.id.to_lowercase()) {
                faults.push(format!("{} is listed twice", new.id));
            } else if let Some(at) = self.position(&new.id) {
                self.entries[at] = new.over(self.entries[at].clone());
            } else {
                self.positions.insert(new.id.to_lowercase(), self.entries.len());
                self.entries.push(new);
            }
        }
        for (at, entry) in self.entries.iter().enumerate() {
            faults.extend(self.faults_of(at).into_iter().map(|it| format!("{} {it}", entry.id)));
        }
        if faults.is_empty() { Ok(self) } else { Err(faults) }
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(&id.trim().to_lowercase()).copied()
    }

    /// All that an entry depends on, however far.
    fn needs(&self, at: usize) -> BTreeSet<usize> {
        let (mut found, mut open) = (BTreeSet::new(), vec![at]);
        while let Some(next) = open.pop() {
            let direct =
                all(&self.entries[next].depends_on).iter().filter_map(|id| self.position(id));
            open.extend(direct.filter(|it| found.insert(*it)));
        }
        found
    }

    fn faults_of(&self, at: usize) -> Faults {
        let (entry, mut faults) = (&self.entries[at], Faults::new());
        if let Err(error) = entry.kind() {
            faults.push(format!("has no valid `kind`: {error}"));
        }
        if !(1..=5).contains(&entry.layer()) {
            faults.push("needs a `layer` from 1 to 5".into());
        }
        let Presence { built_in, skill, mcp, program } = entry.presence.clone().unwrap_or_default();
        if !built_in && [&skill, &mcp, &program].iter().all(|it| it.0.is_empty()) {
            faults.push("needs a `presence` with `skill`, `mcp`, `program` or `built_in`".into());
        }
        for name in program.0.iter().filter(|it| it.contains(['/', '\\', ' '])) {
            faults.push(format!("has the program `{name}`; give only a name to look for on PATH"));
        }
        let lists = [all(&entry.trigger), all(&entry.depends_on), all(&entry.excludes), &program.0];
        if lists.iter().any(|it| it.len() > MAX_KEYWORDS) {
            return vec![format!("has a list of more than {MAX_KEYWORDS} words")];
        }
        let needs = self.needs(at);
        if needs.contains(&at) {
            faults.push("depends on itself".into());
        }
        for id in all(&entry.depends_on) {
            match self.position(id).map(|it| self.entries[it].kind()) {
                None => faults.push(format!("depends on {id}, which is not listed")),
                Some(Ok(Kind::Orchestrator)) => faults.push(format!(
                    "depends on the orchestrator {id}; an orchestrator calls disciplines and tools, and nothing calls it"
                )),
                Some(_) => {}
            }
        }
        for id in all(&entry.excludes) {
            match self.position(id) {
                None => faults.push(format!("excludes {id}, which is not listed")),
                Some(it)
                    if it == at || needs.contains(&it) || self.entries[it].layer() == REQUIRED =>
                {
                    faults.push(format!("excludes {id}, which it cannot do without"));
                }
                Some(_) => {}
            }
        }
        faults
    }

    /// A row for each entry, then one for each other skill. `without` has the ids that this run does not want.
    pub fn survey(
        &self,
        task: &str,
        without: &[String],
        installed: &Installed<'_>,
    ) -> Result<Vec<CapabilityRow>, String> {
        let task = task.chars().take(MAX_TASK).collect::<String>().to_lowercase();
        let mut rows: Vec<_> =
            self.entries.iter().map(|entry| entry.row(&task, installed)).collect();
        let is_absent: Vec<_> =
            rows.iter().map(|it| it.state == CapabilityState::Missing).collect();
        for (at, row) in rows.iter_mut().enumerate().filter(|(at, _)| !is_absent[*at]) {
            if let Some(absent) = self.needs(at).into_iter().find(|it| is_absent[*it]) {
                row.state = CapabilityState::Missing;
                row.note = format!("It depends on {}, which is missing.", self.entries[absent].id);
            }
        }
        for id in without {
            let at =
                self.position(id).ok_or(format!("`without` names {id}, which is not listed"))?;
            (rows[at].applies, rows[at].note) = (false, "It is off for this run.".into());
        }
        for (at, entry) in self.entries.iter().enumerate() {
            if rows[at].applies && rows[at].state != CapabilityState::Missing {
                for other in all(&entry.excludes).iter().filter_map(|id| self.position(id)) {
                    rows[other].applies = false;
                    rows[other].note = format!("{} takes its place.", entry.id);
                }
            }
        }
        let listed: Vec<_> =
            self.entries.iter().flat_map(|it| &it.presence).flat_map(|it| &it.skill.0).collect();
        let others =
            installed.skills.iter().filter(|(name, _)| !listed.iter().any(|it| is_named(name, it)));
        rows.extend(others.take(MAX_UNLISTED).map(|(name, about)| CapabilityRow {
            id: format!("skill:{name}"),
            name: name.clone(),
            layer: 0,
            state: CapabilityState::Unlisted,
            applies: mentions(&task, name),
            note: about.clone(),
        }));
        Ok(rows)
    }
}

impl Entry {
    fn over(self, old: Self) -> Self {
        Self {
            id: old.id,
            name: self.name.or(old.name),
            kind: self.kind.or(old.kind),
            layer: self.layer.or(old.layer),
            stage: self.stage.or(old.stage),
            trigger: self.trigger.or(old.trigger),
            presence: self.presence.or(old.presence),
            routing: self.routing.or(old.routing),
            depends_on: self.depends_on.or(old.depends_on),
            excludes: self.excludes.or(old.excludes),
        }
    }

    /// 0 if it has none that can be read.
    fn layer(&self) -> u8 {
        let text = self.layer.as_ref().map(Value::to_string).unwrap_or_default();
        text.trim_matches(['"', ' ']).parse().unwrap_or(0)
    }

    fn kind(&self) -> Result<Kind, String> {
        self.kind.as_ref().map_or(Ok(Kind::Tool), |it| it.trim().to_lowercase().parse())
    }

    fn row(&self, task: &str, installed: &Installed<'_>) -> CapabilityRow {
        let Presence { built_in, skill, mcp, program } = self.presence.clone().unwrap_or_default();
        let has_skill = |it: &str| installed.skills.keys().any(|name| is_named(name, it));
        let has_server = |it: &str| installed.servers.iter().any(|name| is_named(name, it));
        let ways = [
            ("skill", skill, &has_skill as &dyn Fn(&str) -> bool),
            ("MCP server", mcp, &has_server),
            ("program", program, installed.has_program),
        ];
        let wanted = ways.iter().flat_map(|(way, names, has)| {
            names.0.iter().map(move |name| (format!("the {way} `{name}`"), has(name)))
        });
        let (found, absent): (Vec<_>, Vec<_>) = wanted.partition(|(_, is_there)| *is_there);
        let stage = self.stage.iter().map(|stage| format!("Stage: {}.", stage.trim()));
        let mut note: Vec<_> =
            self.routing.iter().map(|it| it.trim().to_owned()).chain(stage).collect();
        let state = match found.first() {
            _ if built_in => CapabilityState::BuiltIn,
            Some((way, _)) => {
                note.push(format!("It is {way}."));
                CapabilityState::Present
            }
            None => {
                let ways: Vec<_> = absent.into_iter().map(|(way, _)| way).collect();
                note = vec![format!("It needs {}.", ways.join(" or "))];
                CapabilityState::Missing
            }
        };
        let keywords = all(&self.trigger);
        CapabilityRow {
            id: self.id.clone(),
            name: self.name.clone().unwrap_or_else(|| self.id.clone()),
            layer: self.layer(),
            state,
            applies: keywords.is_empty() || keywords.iter().any(|word| mentions(task, word)),
            note: note.join(" "),
        }
    }
}

/// A plugin's skill is `PLUGIN:NAME`.
fn is_named(installed: &str, wanted: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    let (installed, wanted) = (plain(installed), plain(wanted));
    installed == wanted || installed.rsplit(':').next() == Some(&wanted)
}

/// As a whole word or its plural. Chinese has no spaces, so only Latin letters and digits join a word.
fn mentions(task: &str, word: &str) -> bool {
    let (word, joins) = (word.to_lowercase(), |it: char| it.is_ascii_alphanumeric());
    task.match_indices(&word).any(|(at, _)| {
        let after = &task[at + word.len()..];
        let after = after.strip_prefix('s').unwrap_or(after);
        let runs_on = word.ends_with(joins) && after.starts_with(joins);
        !(runs_on || word.starts_with(joins) && task[..at].ends_with(joins))
    })
}

/// Markdown: what the task calls for that is not built in, as a table, and all else by name.
pub fn matrix(rows: &[CapabilityRow]) -> String {
    let cell =
        |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    let name = |row: &CapabilityRow| match row.layer == 0 || row.id == row.name {
        true => cell(&row.name),
        false => cell(&format!("{} {}", row.id, row.name)),
    };
    let (used, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.applies);
    let mut parts =
        vec![format!("The task calls for {} of {} capabilities.", used.len(), rows.len())];
    let (own, outside): (Vec<_>, Vec<_>) =
        used.into_iter().partition(|row| row.state == CapabilityState::BuiltIn);
    if !outside.is_empty() {
        let lines = outside.into_iter().map(|row| {
            let required = if row.layer == REQUIRED { ", required" } else { "" };
            format!("\n| {} | {}{required} | {} |", name(row), row.state, cell(&row.note))
        });
        parts.push(
            "| Capability | State | Use |\n|---|---|---|".to_owned() + &lines.collect::<String>(),
        );
    }
    let (unlisted, unused) = others.into_iter().partition(|row| row.layer == 0);
    for (lead, rows) in
        [("Built in", own), ("Not called for", unused), ("Other installed skills", unlisted)]
    {
        let names: Vec<_> = rows.into_iter().map(name).collect();
        parts.extend((!names.is_empty()).then(|| format!("{lead}: {}.", names.join(", "))));
    }
    parts.join("\n\n")
}
