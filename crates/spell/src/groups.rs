//! Loops and parallel steps.

use flowsmith_engine::{Node, Yaml};

use crate::{
    Lowering,
    scope::{Field, Loop},
    step::{Step, children},
    text::{Piece, Place, attribute, quoted, verbatim},
    tree::Map,
};

/// The engine's limits.
const MAX_LANES: u64 = 1_000;
const MAX_WIDTH: u64 = 256;

impl Lowering<'_> {
    fn body<'n>(&mut self, step: &Step<'n>) -> Option<&'n Node> {
        children(step.keys).or_else(|| self.required(step.keys, "steps", &step.what()))
    }

    fn names_in(&mut self, list: &Node) -> Vec<String> {
        self.read.items(list).iter().filter_map(|step| self.name_of(step)).collect()
    }

    pub(crate) fn each(&mut self, step: &mut Step<'_>) -> Option<()> {
        self.expect(step, &["over", "maxIterations", "itemVar", "indexVar", "steps"]);
        self.grant(step, &[]);
        let (config, at) = (step.config, step.at);
        let over = self.required(config, "over", "a loop");
        let pieces = over.map(|over| self.pieces(over)).unwrap_or_default();
        let is_snake = matches!(pieces[..], [Piece::Value { is_snake: true, .. }]);
        if let (Some(over), [Piece::Text(_)]) = (over, &pieces[..]) {
            self.read.note(over.referenced, "\"over\" is a list, or a variable that holds one");
        }
        let mut all = self.joined(pieces, at);
        // A command's output is a list if it is one in JSON, and otherwise its lines are.
        let is_written_out = over.is_some_and(|over| matches!(over.value, Yaml::List(_)));
        if !is_written_out && !is_snake && !self.scope.lists.contains(&all) {
            all = format!(
                "({all} | from_json | lines | map('trim') | select | list if {all} | from_json is string else {all} | from_json)"
            );
        }
        let most = match config.get("maxIterations") {
            Some(most) if most.value.json().to_string().contains('{') => {
                format!("({} | int)", self.expression(most))
            }
            _ => self.count(config, "maxIterations", 1).unwrap_or(100).to_string(),
        };
        if most.parse().is_ok_and(|most: u64| most > MAX_LANES) {
            self.warn(
                config.at,
                format!("a loop fails when it has more than {MAX_LANES} items to go through"),
            );
        }
        let items = format!("{all}[:{most}]");
        step.made.set("for_each", items.as_str());

        let item = self.plain(config, "itemVar").unwrap_or("item".into());
        let index = self.plain(config, "indexVar").unwrap_or("index".into());
        let variables =
            [("itemVar", Field::fixed(quoted(&item))), ("indexVar", Field::fixed(quoted(&index)))];
        let body = self.body(step)?;
        self.scope.loops.push(Loop { id: step.gives.id.clone(), item, index, is_snake });
        let mut steps = self.in_turn(body);
        self.scope.loops.pop();
        // A failure then ends only its own round.
        if self.flag(step.keys, "continueOnError") == Some(true) {
            steps = vec![
                self.scope
                    .helper("round", at)
                    .0
                    .with("steps", steps)
                    .with("on_failure", "continue"),
            ];
        }
        step.made.set("steps", steps);
        step.give([
            ("totalItems", Field::fixed(format!("({all} | length)"))),
            ("iterations", Field::fixed(format!("({items} | length)"))),
            ("truncated", Field::fixed(format!("({all} | length > {most})"))),
            ("items", Field::Given(vec![Piece::Value { expression: items, is_snake }])),
            ("iterationOutputs", Field::Rounds(self.names_in(body))),
        ]);
        step.give(variables);
        Some(())
    }

    pub(crate) fn parallel(&mut self, step: &mut Step<'_>) -> Option<()> {
        self.expect(step, &["maxConcurrency", "failFast", "steps"]);
        self.grant(step, &[]);
        let (config, at) = (step.config, step.at);
        let fails_fast = self.flag(config, "failFast") != Some(false);
        let body = self.body(step)?;
        let members = self.listed(body);
        let width = match config.get("maxConcurrency") {
            Some(most) if most.value.json().to_string().contains('{') => {
                let width = format!("({} | int)", self.expression(most));
                step.made.set("parallel", width.as_str());
                width
            }
            _ => {
                let width = self.count(config, "maxConcurrency", 0).filter(|width| *width > 0);
                let width = width.unwrap_or(members.len() as u64).clamp(1, MAX_WIDTH);
                step.made.set("parallel", width);
                width.to_string()
            }
        };
        for jump in self.jumps(&members) {
            self.read.note(jump.at, "steps that run at once have no order to jump in");
        }
        let (mut steps, mut names, mut needed) = (Vec::new(), Vec::new(), Vec::new());
        for (name, member) in &members {
            let known = self.scope.names.len();
            let mut parts = self.step(name, member);
            names.extend(self.scope.names.split_off(known));
            let is_needed = parts.last().is_some_and(|it| !it.has("on_failure"));
            // Its helpers must end before it starts.
            if parts.len() > 1 {
                let id = self.scope.fresh(&format!("{name}-steps"));
                parts = vec![Map::step(&id, at).with("steps", parts)];
            }
            for mut part in parts {
                if is_needed && !fails_fast {
                    needed.extend(part.text("id").map(|id| (name, id.to_owned())));
                    part.set("on_failure", "continue");
                }
                steps.push(part);
            }
        }
        self.scope.names.extend(names);
        if !needed.is_empty() {
            let is_ok = |id: &str| format!("{}.ok", attribute("steps", id));
            let all: Vec<_> = needed.iter().map(|(_, id)| is_ok(id)).collect();
            let failed = needed.iter().map(|(name, id)| {
                format!("{{% if not {} %}} {}{{% endif %}}", is_ok(id), verbatim(name, Place::Open))
            });
            let message = format!("these steps failed:{}", failed.collect::<String>());
            let (helper, _) = self.scope.helper("result", at);
            steps.push(
                helper
                    .with("if", format!("not ({})", all.join(" and ")))
                    .action("run.fail", Map::new(at).with("message", message))
                    .with("depends_on", needed.into_iter().map(|(_, id)| id).collect::<Vec<_>>()),
            );
        }
        step.made.set("steps", steps);
        step.give([
            ("maxConcurrency", Field::fixed(width)),
            ("failFast", Field::fixed(fails_fast)),
            ("stepOutputs", Field::Members(self.names_in(body))),
        ]);
        Some(())
    }
}
