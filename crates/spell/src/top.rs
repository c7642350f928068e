//! A spell's top level: its arguments, budget and schedule.

use flowsmith_engine::{Node, Yaml};
use serde_json::Value;

use crate::{
    Lowering,
    keys::{Keys, time},
    text::attribute,
    tree::{Map, node},
};

#[rustfmt::skip]
const TOP_KEYS: &[&str] = &[
    "name", "abbreviation", "description", "arguments", "steps", "mofloLevel", "schedule", "prerequisites", "sandbox",
    "budget",
];
/// Ascending.
const LEVELS: &[&str] = &["none", "memory", "hooks", "full", "recursive"];

impl Lowering<'_> {
    pub(crate) fn top(&mut self, spell: &Node, file_name: &str) -> Node {
        let top = self.keys(spell, "a spell", TOP_KEYS);
        self.scope.level = self.level(top);
        let mut workflow = Map::new(top.at)
            .with("name", self.plain(top, "name").unwrap_or_else(|| file_name.into()))
            .with("abbreviation", self.plain(top, "abbreviation"))
            .with("description", self.plain(top, "description"))
            .with("isolation", "none");
        if let Some(sandbox) = top.get("sandbox") {
            let sandbox = self.keys(sandbox, "\"sandbox\"", &["required"]);
            let is_required = self.flag(sandbox, "required") == Some(true);
            workflow.set("sandbox", is_required.then_some("required"));
        }
        workflow.set("args", top.get("arguments").map(|it| self.arguments(it)));
        workflow.set("budget", top.get("budget").map(|it| self.budget(it)));
        workflow.set("schedule", top.get("schedule").and_then(|it| self.schedule(it, top)));
        if let Some(steps) = self.required(top, "steps", "a spell") {
            let mut prerequisites: Vec<_> = top.get("prerequisites").into_iter().collect();
            self.survey(steps, &mut prerequisites);
            self.prerequisites(&prerequisites);
            let steps = self.in_turn(steps);
            let checks = std::mem::take(&mut self.scope.checks);
            workflow.set("steps", checks.into_iter().chain(steps).collect::<Vec<_>>());
        }
        workflow.into_node()
    }

    /// Checks the `mofloLevel` of the spell, or of a part, which may not exceed it.
    pub(crate) fn level(&mut self, keys: Keys<'_>) -> Option<&'static str> {
        let node = keys.get("mofloLevel")?;
        let level = self.word(node, "mofloLevel", LEVELS)?;
        let rank = |level: &str| LEVELS.iter().position(|it| *it == level);
        if let Some(most) = self.scope.level.filter(|most| rank(most) < rank(level)) {
            self.read.note(
                node.referenced,
                format!("\"{level}\" exceeds the spell's mofloLevel, \"{most}\""),
            );
        }
        Some(level)
    }

    fn arguments(&mut self, arguments: &Node) -> Map {
        let mut args = Map::new(arguments.referenced);
        for (name, declared) in self.map(arguments, "\"arguments\"").entries {
            let keys = self.keys(declared, "an argument", &["type", "required", "default", "enum"]);
            let default = keys.get("default");
            let kinds = &["string", "number", "boolean", "string[]"];
            let kind = match (keys.get("type"), default.map(|it| &it.value)) {
                (Some(kind), _) => self.word(kind, "type of argument", kinds),
                (None, Some(Yaml::List(_))) => Some("string[]"),
                (None, Some(Yaml::Scalar(Value::Bool(_)))) => Some("boolean"),
                (None, Some(Yaml::Scalar(Value::Number(_)))) => Some("number"),
                (None, _) => None,
            };
            let kind = kind.unwrap_or("string");
            let is_required = self.flag(keys, "required") == Some(true);
            let options = keys.get("enum").map(|all| self.read.items(all));
            let options =
                options.map(|all| all.iter().map(|it| self.constant(it, kind)).collect::<Vec<_>>());
            let arg = Map::new(name.referenced)
                .with("type", if kind == "string[]" { "list" } else { kind })
                .with("description", self.plain(keys, "description"))
                .with("required", default.is_none().then_some(is_required))
                .with("default", default.map(|it| self.constant(it, kind)))
                .with("options", options);
            args.set(&name.value, arg);
            self.scope.args.push(name.value.clone());
            self.scope.lists.extend((kind == "string[]").then(|| attribute("args", &name.value)));
        }
        args
    }

    /// A value that is no template. As a string, `1.10` keeps its zero.
    fn constant(&mut self, value: &Node, kind: &str) -> Node {
        let lowered = match &value.value {
            Yaml::Scalar(_) if kind.starts_with("string") => {
                Yaml::Scalar(self.read.text(value).into())
            }
            Yaml::Scalar(other) => Yaml::Scalar(other.clone()),
            Yaml::List(items) => Yaml::List(items.iter().map(|it| self.constant(it, "")).collect()),
            Yaml::Map(entries) => Yaml::Map(
                entries.iter().map(|(key, it)| (key.clone(), self.constant(it, ""))).collect(),
            ),
        };
        node(lowered, value.referenced)
    }

    fn budget(&mut self, budget: &Node) -> Map {
        let known = ["maxModelInvocations", "maxWallClockMs", "dailyModelInvocations"];
        let keys = self.keys(budget, "a budget", &known);
        Map::new(keys.at)
            .with("turns", self.count(keys, known[0], 1))
            .with("minutes", self.milliseconds(keys, known[1]).map(|ms| ms as f64 / 60_000.0))
            .with("daily_turns", self.count(keys, known[2], 1))
    }

    /// `None` for one that could never start, which is no reason to refuse a cast.
    fn schedule(&mut self, schedule: &Node, top: Keys<'_>) -> Option<Map> {
        let known = [
            "cron",
            "interval",
            "at",
            "enabled",
            "mofloLevel",
            "timeZone",
            "catchUpWindowMs",
            "args",
        ];
        let keys = self.keys(schedule, "a schedule", &known);
        self.level(keys);
        let mut lowered = Map::new(keys.at);
        let given: Vec<_> =
            known[..3].iter().filter_map(|key| Some((key, keys.get(key)?))).collect();
        match given[..] {
            [(key, when)] => lowered.set(key, self.constant(when, "string")),
            _ => self.read.note(keys.at, "a schedule takes exactly one of: cron, interval, at"),
        }
        for (name, declared) in top.get("arguments").map_or(&[][..], |it| Keys::of(it).entries) {
            let (name, declared) = (&name.value, Keys::of(declared));
            let is_given = keys.get("args").and_then(|it| Keys::of(it).get(name)).is_some();
            if !is_given
                && declared.get("default").is_none()
                && self.flag(declared, "required") == Some(true)
            {
                let message = format!(
                    "this schedule has no effect, as \"{name}\" is required; add `args: {{ {name}: VALUE }}` to it"
                );
                self.warn(keys.at, message);
                return None;
            }
        }
        let lowered = lowered
            .with("days", keys.get("cron").map(|_| "both"))
            .with("time_zone", keys.get("timeZone").map(|it| self.constant(it, "string")))
            .with("catch_up", self.milliseconds(keys, "catchUpWindowMs").map(time))
            .with("enabled", self.flag(keys, "enabled"))
            .with("args", keys.get("args").map(|it| self.constant(it, "")));
        Some(lowered)
    }
}
