//! Step types of the user's own: YAML files of actions, and connectors.

use flowsmith_engine::{Node, Source, from_yaml};
use flowsmith_protocol::Capability;

use crate::{
    Custom, Lowering,
    bash::MAY_HAVE,
    keys::{Keys, is_same, time},
    outside::{self, RUNNER_TIMEOUT_MS},
    scope::{Field, Known, dictionary},
    step::Step,
    text::{Piece, Place},
    tree::Map,
};

/// The tools of MoFlo's that have another name as a step type.
const TOOLS: &[(&str, &str)] = &[("github-cli", "github"), ("local-outlook", "outlook")];
/// No step can have this id.
const INPUTS: &str = " inputs";

impl Lowering<'_> {
    /// Its `action` is the connector's, and the rest of the config are the inputs.
    pub(crate) fn connector(&mut self, step: &mut Step<'_>) -> Option<()> {
        let mut inputs = Map::new(step.config.at);
        if step.keys.get("config").is_some() || step.keys.get("type").is_none() {
            for (key, value) in step.config.entries.iter().filter(|(key, _)| key.value != "action")
            {
                inputs.set(&key.value, self.data(value, Place::With));
            }
        }
        let action = step.config.get("action").map(|it| self.text(it, Place::With));
        let with = Map::new(step.at).with("name", step.kind.as_str()).with("action", action);
        step.act("connector.run", with.with("inputs", inputs));
        self.grant(step, MAY_HAVE);
        step.made.set("timeout", time(RUNNER_TIMEOUT_MS));
        step.gives.rest = Some(Field::Own("@.outputs"));
        Some(())
    }

    /// A group of the file's actions. Problems in the file are reported by its own lines.
    pub(crate) fn custom_step(&mut self, step: &mut Step<'_>, file: &Source) -> Option<()> {
        let mut inner = Lowering::new(file, self.custom);
        let top = from_yaml::<Node>(&file.label, inner.read.source);
        let top = top.map_err(|problems| self.read.problems.extend(problems.0)).ok()?;
        let keys = inner.keys(&top, "a custom step", &["tool", "inputs", "actions"]);
        let inputs = self.inputs(step, keys, &mut inner);

        inner.scope = std::mem::take(&mut self.scope);
        let seen = inner.scope.names.len();
        inner
            .scope
            .steps
            .insert(INPUTS.into(), Known { fields: inputs.clone(), ..Known::default() });
        inner.scope.name("inputs", &[INPUTS]);
        let actions = inner.required(keys, "actions", "a custom step");
        let (mut steps, mut results) = (Vec::new(), Vec::new());
        for (number, action) in (1..).zip(actions.map_or(&[][..], |it| inner.read.items(it))) {
            let id = inner.scope.fresh(&format!("{}-{number}", step.gives.id));
            steps.extend(
                inner
                    .custom_action(step, &id, action, keys.get("tool"))
                    .map(|it| it.moved(step.at)),
            );
            let result = inner.output(&format!(" {id}"), None, &[], action.referenced);
            results.push(inner.joined(result.unwrap_or_default(), action.referenced));
        }
        if actions.is_some() && results.is_empty() {
            inner.read.note(keys.at, "\"actions\" is empty");
        }
        inner.scope.names.truncate(seen);
        self.scope = inner.scope;
        self.read.problems.extend(inner.read.problems);
        self.warnings.extend(inner.warnings);

        let mut told = Vec::new();
        for (name, input) in inputs {
            if let Field::Given(pieces) = input
                && pieces.iter().all(Piece::is_known)
            {
                told.push((name, self.joined(pieces, step.at)));
            }
        }
        step.made.set("steps", steps);
        step.give([
            ("actionCount", Field::fixed(results.len())),
            ("results", Field::fixed(format!("[{}]", results.join(", ")))),
            ("inputs", Field::fixed(dictionary(told))),
        ]);
        Some(())
    }

    /// The value of each input that the file declares, and of any other that the step gives.
    fn inputs(
        &mut self,
        step: &Step<'_>,
        file: Keys<'_>,
        inner: &mut Lowering<'_>,
    ) -> Vec<(String, Field)> {
        let declared = file.get("inputs").map_or(&[][..], |it| inner.map(it, "\"inputs\"").entries);
        let mut inputs = Vec::new();
        for (name, input) in declared {
            let input = inner.keys(input, "an input", &["type", "required", "default"]);
            let given = match (input.get("default"), inner.flag(input, "required")) {
                (None, Some(true)) => self.required(step.config, &name.value, &step.what()),
                _ => step.config.get(&name.value),
            };
            if let Some((given, kind)) = given.zip(inner.plain(input, "type")) {
                let value = given.value.json();
                let fits = match kind.to_lowercase().as_str() {
                    _ if value.to_string().contains('{') => true,
                    "number" => {
                        value.is_number()
                            || value.as_str().is_some_and(|it| it.parse::<f64>().is_ok())
                    }
                    "boolean" => value.is_boolean() || value == "true" || value == "false",
                    "array" => value.is_array(),
                    _ => true,
                };
                if !fits {
                    self.read.note(
                        given.referenced,
                        format!(
                            "the input \"{}\" is of type {kind}, and {value} is not",
                            name.value
                        ),
                    );
                }
            }
            let pieces = match (given, input.get("default")) {
                (Some(given), _) => self.pieces(given),
                (None, Some(default)) => inner.pieces(default),
                (None, None) => vec![Piece::Text(String::new())],
            };
            inputs.push((name.value.clone(), Field::Given(pieces)));
        }
        for (name, value) in step.keys.get("config").map_or(&[][..], |it| Keys::of(it).entries) {
            if inputs.iter().all(|(known, _)| !is_same(known, &name.value)) {
                inputs.push((name.value.clone(), Field::Given(self.pieces(value))));
            }
        }
        inputs
    }

    /// A command, or an action of a tool. It has those of the calling step's capabilities that it can.
    fn custom_action(
        &mut self,
        caller: &Step<'_>,
        id: &str,
        action: &Node,
        tool: Option<&Node>,
    ) -> Option<Map> {
        let keys =
            self.keys(action, "an action", &["tool", "action", "command", "params", "timeout"]);
        let mut config =
            keys.get("params").map_or(&[][..], |it| self.map(it, "\"params\"").entries).to_vec();
        let own = ["action", "command", "timeout"];
        config.extend(
            keys.entries
                .iter()
                .filter(|(key, _)| own.iter().any(|it| is_same(it, &key.value)))
                .cloned(),
        );
        let kind = match (keys.get("command"), keys.get("tool").or(tool)) {
            (Some(_), _) => "bash".into(),
            (None, Some(tool)) => self.read.text(tool)?,
            (None, None) => {
                return self.read.problem(keys.at, "an action needs a \"command\" or a \"tool\"");
            }
        };
        let config = Keys { entries: &config, at: keys.at };
        let mut step =
            Step::new(format!(" {id}"), id, kind, Keys { entries: &[], at: keys.at }, config);
        let alias = TOOLS.iter().find(|(tool, _)| is_same(tool, &step.kind));
        let kind = alias.map_or(step.kind.to_lowercase(), |(_, kind)| (*kind).into());
        let has: Option<&[Capability]> =
            if kind == "bash" { Some(MAY_HAVE) } else { outside::capabilities(&kind) };
        step.needs = caller.needs.only(has.unwrap_or(MAY_HAVE));
        match has {
            Some(_) => {
                step.kind = kind;
                self.built_in(&mut step)
            }
            None if matches!((self.custom)(&step.kind), Some(Custom::Connector)) => {
                self.connector(&mut step)
            }
            None => {
                self.read.problem(keys.at, format!("no tool or connector named \"{}\"", step.kind))
            }
        }?;
        self.learn(step.name, step.gives);
        Some(step.made)
    }
}
