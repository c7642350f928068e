//! What steps of every type share: ids, order, retries, and the names that they give.

use std::collections::BTreeSet;

use flowsmith_engine::{Node, Yaml, suggestion};
use serde_saphyr::Location;

use crate::{
    Custom, Lowering,
    keys::{Keys, is_same, time},
    needs::Needs,
    scope::{Field, Known},
    tree::{Map, node},
};

#[rustfmt::skip]
const STEP_KEYS: &[&str] = &[
    "id", "type", "config", "output", "continueOnError", "steps", "capabilities", "mofloLevel", "permissionLevel",
    "preflight", "prerequisites", "retry", "depends_on",
];
#[rustfmt::skip]
pub(crate) const TYPES: &[&str] = &[
    "bash", "agent", "condition", "loop", "parallel", "wait", "prompt", "memory", "github", "mcp", "browser", "slack",
    "imap", "graph", "outlook",
];
const MAX_STEPS: usize = 1_000;

/// A step of the spell, as it is being lowered.
pub(crate) struct Step<'n> {
    pub(crate) at: Location,
    /// Its id in the spell.
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) keys: Keys<'n>,
    /// In the short form, these are the step's own keys.
    pub(crate) config: Keys<'n>,
    pub(crate) needs: Needs,
    /// The workflow's step.
    pub(crate) made: Map,
    pub(crate) gives: Known,
    /// Variables that it sets, each with its output.
    pub(crate) sets: Vec<(String, Vec<String>)>,
}

impl<'n> Step<'n> {
    pub(crate) fn new(
        name: String,
        id: &str,
        kind: String,
        keys: Keys<'n>,
        config: Keys<'n>,
    ) -> Self {
        let (at, gives) = (keys.at, Known { id: id.into(), ..Known::default() });
        let (made, needs) = (Map::step(id, at), Needs::new(at));
        Self { at, name, kind, keys, config, needs, made, gives, sets: Vec::new() }
    }

    pub(crate) fn give(&mut self, fields: impl IntoIterator<Item = (&'static str, Field)>) {
        self.gives.fields.extend(fields.into_iter().map(|(name, field)| (name.into(), field)));
    }

    pub(crate) fn act(&mut self, action: &str, with: Map) {
        self.made.set("action", action);
        self.made.set("with", with);
    }

    pub(crate) fn what(&self) -> String {
        let article = if self.kind.starts_with(['a', 'e', 'i', 'o']) || self.kind == "mcp" {
            "an"
        } else {
            "a"
        };
        format!("{article} {} step", self.kind)
    }
}

/// Loops and parallel steps may have their steps in their config too.
pub(crate) fn children(keys: Keys<'_>) -> Option<&Node> {
    let is_group = |kind: &Node| {
        let kind = kind.value.json();
        ["loop", "parallel"].iter().any(|it| kind.as_str().is_some_and(|kind| is_same(it, kind)))
    };
    keys.get("type").filter(|kind| is_group(kind))?;
    keys.get("steps").or_else(|| Keys::of(keys.get("config")?).get("steps"))
}

impl Lowering<'_> {
    /// The `id`, or the `name` of the short form.
    pub(crate) fn name_of(&mut self, step: &Node) -> Option<String> {
        let keys = Keys::of(step);
        self.read.text(keys.get("id").or(keys.get("name"))?).filter(|name| !name.trim().is_empty())
    }

    /// Gives out the ids before any helper takes one, and collects the lists of prerequisites.
    pub(crate) fn survey<'n>(&mut self, list: &'n Node, prerequisites: &mut Vec<&'n Node>) {
        let Yaml::List(steps) = &list.value else { return };
        for step in steps {
            if self.scope.ids.len() == MAX_STEPS {
                return self
                    .read
                    .note(list.referenced, format!("a spell has at most {MAX_STEPS} steps"));
            }
            let keys = Keys::of(step);
            if let Some(name) = self.name_of(step) {
                let id = self.scope.fresh(&name);
                if self.scope.ids.insert(name.clone(), id).is_some() {
                    self.read.note(
                        step.referenced,
                        format!("another step already has the id \"{name}\""),
                    );
                }
                let output = self.plain(keys, "output");
                self.scope.promised.extend(output.into_iter().chain([name]));
            }
            prerequisites.extend(keys.get("prerequisites"));
            children(keys).into_iter().for_each(|it| self.survey(it, prerequisites));
        }
    }

    /// The steps that have an id, in the order that they run: as written, but each after those that it depends on.
    pub(crate) fn listed<'n>(&mut self, list: &'n Node) -> Vec<(String, &'n Node)> {
        let steps = match &list.value {
            Yaml::List(steps) if !steps.is_empty() => &steps[..steps.len().min(MAX_STEPS)],
            Yaml::List(_) => {
                self.read.problem(list.referenced, "\"steps\" is empty").unwrap_or_default()
            }
            _ => {
                let message = "\"steps\" must be a list: start each step with \"- \"";
                self.read.problem(list.referenced, message).unwrap_or_default()
            }
        };
        let mut named = Vec::new();
        for step in steps {
            match (self.read.map(step, "a step"), self.name_of(step)) {
                (Some(_), None) => self.read.note(step.referenced, "a step needs an \"id\""),
                (_, name) => named.extend(name.map(|name| (name, step))),
            }
        }
        let mut waits_for = Vec::new();
        for (_, step) in &named {
            let names = self.dependencies(Keys::of(step));
            let places =
                names.iter().filter_map(|(name, _)| named.iter().position(|it| it.0 == *name));
            waits_for.push(places.collect::<Vec<_>>());
        }
        // The engine reports a cycle.
        let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
        for first in 0..named.len() {
            let mut path = Vec::from_iter(seen.insert(first).then_some(first));
            while let Some(&step) = path.last() {
                match waits_for[step].iter().find(|other| seen.insert(**other)) {
                    Some(&other) => path.push(other),
                    None => order.extend(path.pop().map(|step| named[step].clone())),
                }
            }
        }
        order
    }

    fn dependencies(&mut self, keys: Keys<'_>) -> Vec<(String, Location)> {
        let names = keys.get("depends_on").map_or(&[][..], |it| self.read.items(it));
        names.iter().filter_map(|it| Some((self.read.text(it)?, it.referenced))).collect()
    }

    /// The step, after the helpers that it needs. Empty if it is of no known type.
    pub(crate) fn step(&mut self, name: &str, step: &Node) -> Vec<Map> {
        let keys = Keys::of(step);
        let Some(id) = self.scope.ids.get(name).cloned() else { return Vec::new() };
        let outer = std::mem::replace(&mut self.scope.current, id.clone());
        let outer_helpers = std::mem::take(&mut self.scope.before);
        let kind = match (keys.get("type"), keys.get("command"), keys.get("prompt")) {
            (None, Some(_), _) => Some("bash".into()),
            (None, None, Some(_)) => Some("agent".into()),
            _ => self.required(keys, "type", "a step").and_then(|kind| self.read.text(kind)),
        };
        let config = keys.get("config").map_or(keys, |config| self.map(config, "\"config\""));
        let step =
            kind.and_then(|kind| self.typed(Step::new(name.into(), &id, kind, keys, config)));
        let output = self.plain(keys, "output");
        output.iter().map(String::as_str).chain([name]).for_each(|it| self.scope.name(it, &[name]));
        let mut lowered = std::mem::replace(&mut self.scope.before, outer_helpers);
        lowered.extend(step.map(|step| self.finish(step)));
        self.scope.current = outer;
        lowered
    }

    fn typed<'n>(&mut self, mut step: Step<'n>) -> Option<Step<'n>> {
        let keys = step.keys;
        let built_in = TYPES.iter().find(|it| is_same(it, step.kind.trim()));
        let custom = if built_in.is_none() { (self.custom)(&step.kind) } else { None };
        if built_in.is_none() && custom.is_none() {
            let help = suggestion(&step.kind, TYPES);
            let message =
                format!("no step type, custom step or connector named \"{}\"{help}", step.kind);
            return self.read.problem(keys.get("type")?.referenced, message);
        }
        step.kind = built_in.map_or(step.kind, |kind| (*kind).into());
        if keys.get("config").is_some() {
            self.pass_over(keys, "a step", STEP_KEYS);
        }
        self.level(keys);
        // What the short form calls a step may be no id.
        let title = self.plain(keys, "name").filter(|name| *name != step.gives.id);
        step.made.set("title", title);
        step.needs = self.capabilities(keys);
        self.preflight(&step);
        match custom {
            Some(Custom::Step(file)) => self.custom_step(&mut step, &file),
            Some(Custom::Connector) => self.connector(&mut step),
            None => self.built_in(&mut step),
        };
        Some(step)
    }

    /// `None` after a problem.
    pub(crate) fn built_in(&mut self, step: &mut Step<'_>) -> Option<()> {
        match step.kind.as_str() {
            "bash" => self.bash(step),
            "agent" => self.agent(step),
            "condition" => self.condition(step),
            "loop" => self.each(step),
            "parallel" => self.parallel(step),
            "wait" => self.wait(step),
            "prompt" => self.prompt(step),
            "memory" => self.memory(step),
            _ => self.outside(step),
        }
    }

    /// Warns of the keys of the step's config that are not `known`.
    pub(crate) fn expect(&mut self, step: &Step<'_>, known: &[&str]) {
        let own = if step.keys.get("config").is_none() { STEP_KEYS } else { &[] };
        self.pass_over(step.config, &step.what(), &[known, own].concat());
    }

    fn finish(&mut self, step: Step<'_>) -> Map {
        let Step { name, keys, mut made, gives, sets, .. } = step;
        let mut after = Vec::new();
        for (other, at) in self.dependencies(keys) {
            let id = self.scope.ids.get(&other).unwrap_or(&other);
            after.push(node(Yaml::Scalar(id.as_str().into()), at));
        }
        made.set("depends_on", (!after.is_empty()).then_some(after));
        made.set(
            "retry",
            keys.get("retry").and_then(|it| self.retry(it)).filter(|_| !made.has("on_failure")),
        );
        made.set(
            "on_failure",
            (self.flag(keys, "continueOnError") == Some(true)).then_some("continue"),
        );
        for (variable, path) in sets {
            self.scope.names.push((variable, [vec![name.clone()], path].concat()));
        }
        self.learn(name, gives);
        made
    }

    pub(crate) fn learn(&mut self, name: String, gives: Known) {
        let within = self.scope.loops.last().map(|it| it.id.clone());
        if !gives.fields.is_empty() || gives.rest.is_some() {
            self.scope
                .steps
                .insert(name, Known { within, guards: self.scope.guards.clone(), ..gives });
        }
    }

    /// Each delay is twice the last. A try whose delay would pass the total is left out.
    fn retry(&mut self, retry: &Node) -> Option<Map> {
        let known = ["attempts", "backoffMs", "maxDelayMs", "maxTotalDelayMs"];
        let (keys, attempts) = match retry.value {
            Yaml::Scalar(_) => (Keys::of(retry), retry),
            _ => {
                let keys = self.keys(retry, "\"retry\"", &known);
                (keys, self.required(keys, "attempts", "\"retry\"")?)
            }
        };
        let attempts = self.read.count(attempts, 1..=101)?;
        let mut ms = |key, default| self.milliseconds(keys, key).unwrap_or(default);
        let (first, most, mut left) =
            (ms(known[1], 1_000), ms(known[2], 30_000), ms(known[3], 60_000));
        let delays =
            (0..attempts - 1).map(|n| first.saturating_mul(2u64.saturating_pow(n)).min(most));
        let max =
            delays.map_while(|ms| left.checked_sub(ms).map(|rest| left = rest)).count() as u64;
        let retry = Map::new(keys.at).with("max", max).with("delay", time(first.min(most)));
        (max > 0).then(|| retry.with("growth", 2).with("max_delay", time(most)))
    }
}
