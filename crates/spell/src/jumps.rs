//! Conditions, and the jumps that they make in a list of steps.
//!
//! A jump forward becomes an `if` on each step that it passes. A jump back becomes `run.back`.

use flowsmith_engine::{Node, suggestion};
use serde_saphyr::Location;

use crate::{
    Lowering,
    keys::{Keys, is_same},
    scope::Field,
    step::Step,
    text::{Place, attribute, quoted},
    tree::Map,
};

/// The longer ones first.
const OPERATORS: &[&str] = &["==", "!=", ">=", "<=", ">", "<"];
/// In one list. Each adds to the condition of every step that it passes.
const MAX_JUMPS: usize = 100;
/// How many steps a list may take, for each that it has.
const STEPS_TAKEN: usize = 10;

/// From and to are places in the list.
pub(crate) struct Jump {
    from: usize,
    to: usize,
    /// Holds once the condition has chosen this way, and until it is passed again.
    is_taken: String,
    pub(crate) at: Location,
}

impl Jump {
    fn is_back(&self) -> bool {
        self.to <= self.from
    }

    /// Whether this jump back runs a step that `other` passed, without running `other` again.
    fn enters(&self, other: &Self, step: usize) -> bool {
        self.is_back() && (other.from + 1..=step).contains(&self.to)
    }
}

/// The condition on which the step runs, if a jump can pass it.
fn guard(jumps: &[Jump], step: usize) -> Option<String> {
    let passing = jumps.iter().filter(|jump| (jump.from + 1..jump.to).contains(&step));
    let parts: Vec<_> = passing
        .map(|jump| {
            let entering = jumps.iter().filter(|back| back.enters(jump, step));
            let or_entered: String =
                entering.map(|back| format!(" or {}", back.is_taken)).collect();
            let not_taken = jump.is_taken.replace(".result is ", ".result is not ");
            if or_entered.is_empty() { not_taken } else { format!("({not_taken}{or_entered})") }
        })
        .collect();
    (!parts.is_empty()).then(|| parts.join(" and "))
}

impl Lowering<'_> {
    pub(crate) fn condition(&mut self, step: &mut Step<'_>) -> Option<()> {
        self.expect(step, &["if", "left", "op", "right", "then", "else"]);
        self.grant(step, &[]);
        let (config, mut with) = (step.config, Map::new(step.at));
        if let (None, Some(left)) = (config.get("if"), config.get("left")) {
            with.set("left", self.setting(left, Place::With));
            if config.get("right").is_some() {
                self.required(config, "op", "a condition with \"right\"");
            }
            with.set("op", config.get("op").and_then(|op| self.word(op, "operator", OPERATORS)));
            with.set("right", config.get("right").map(|right| self.setting(right, Place::With)));
        } else {
            let test = self.required(config, "if", "a condition")?;
            self.comparison(test, &mut with)?;
        }
        step.act("value.compare", with);
        let mut target = |key| self.plain(config, key).map_or("none".into(), |id| quoted(&id));
        step.give([
            ("result", Field::Own("@.result")),
            ("branch", Field::Either("'then'".into(), "'else'".into())),
            ("nextStep", Field::Either(target("then"), target("else"))),
        ]);
        Some(())
    }

    /// The operator is looked for in the spell's own text, so no value can bring one.
    fn comparison(&mut self, test: &Node, with: &mut Map) -> Option<()> {
        let at = test.referenced;
        if !matches!(test.value.json(), serde_json::Value::String(_)) {
            with.set("left", self.text(test, Place::With));
            return Some(());
        }
        let text = self.read.text(test)?;
        if ["&&", "||", "===", "!=="].iter().any(|it| text.contains(it)) {
            self.warn(at, "a condition is one comparison, with ==, !=, >=, <=, > or <; all after the first is text");
        }
        let found = OPERATORS.iter().filter_map(|op| Some((text.find(op)?, *op)));
        let (left, op, right) = match found.min_by_key(|(start, _)| *start) {
            Some((start, op)) => (text[..start].trim(), Some(op), text[start + op.len()..].trim()),
            None => (text.trim(), None, ""),
        };
        if op.is_some() && left.starts_with(['"', '\'']) != right.starts_with(['"', '\'']) {
            self.warn(
                at,
                "quotes in a condition are compared too; put them on both sides or on neither",
            );
        }
        let mut side = |text| {
            let pieces = self.split_value(text, at);
            self.template(pieces, Place::With, at)
        };
        with.set("left", side(left));
        with.set("op", op);
        with.set("right", op.map(|_| side(right)));
        Some(())
    }

    pub(crate) fn jumps(&mut self, steps: &[(String, &Node)]) -> Vec<Jump> {
        let mut jumps = Vec::new();
        for (from, (name, step)) in steps.iter().enumerate() {
            let keys = Keys::of(step);
            if !self.plain(keys, "type").is_some_and(|kind| is_same(kind.trim(), "condition")) {
                continue;
            }
            let config = keys.get("config").map_or(keys, Keys::of);
            let own = attribute("steps", self.scope.ids.get(name).unwrap_or(name));
            for (key, result) in [("then", true), ("else", false)] {
                let Some((target, node)) = self.plain(config, key).zip(config.get(key)) else {
                    continue;
                };
                let (at, is_taken) = (node.referenced, format!("{own}.result is {result}"));
                match steps.iter().position(|(name, _)| *name == target) {
                    Some(_) if jumps.len() == MAX_JUMPS => {
                        self.read.note(at, format!("a list of steps has at most {MAX_JUMPS} jumps"));
                        return Vec::new();
                    }
                    Some(to) => jumps.push(Jump { from, to, is_taken, at }),
                    None if self.scope.ids.contains_key(&target) => self.read.note(
                        at,
                        format!("\"{target}\" is in another list of steps; a jump neither enters nor leaves a loop or a parallel step"),
                    ),
                    None => {
                        let known: Vec<_> = steps.iter().map(|(name, _)| name.as_str()).collect();
                        self.read.note(at, format!("no step named \"{target}\"{}", suggestion(&target, &known)));
                    }
                }
            }
        }
        jumps
    }

    /// A jump back that entered the passed steps would still count as taken after a second one has gone further back.
    fn refuse_tangles(&mut self, jumps: &[Jump]) {
        for forward in jumps.iter().filter(|jump| !jump.is_back()) {
            for back in jumps.iter().filter(|back| back.enters(forward, forward.to - 1)) {
                let leaves =
                    |it: &&Jump| (back.to..back.from).contains(&it.from) && it.to <= forward.from;
                if jumps.iter().any(|it| leaves(&it)) {
                    let message = "this jumps back among steps that an earlier condition passes, and a third jump leaves them backwards; let one of the three go elsewhere";
                    self.read.note(back.at, message);
                }
            }
        }
    }

    /// Steps that run one after another.
    pub(crate) fn in_turn(&mut self, list: &Node) -> Vec<Map> {
        let steps = self.listed(list);
        let jumps = self.jumps(&steps);
        self.refuse_tangles(&jumps);
        let (mut lowered, mut starts) = (Vec::new(), Vec::new());
        for (place, (name, step)) in steps.iter().enumerate() {
            let (guard, depth) = (guard(&jumps, place), self.scope.guards.len());
            self.scope.guards.extend(guard.clone());
            let parts = self.step(name, step);
            self.scope.guards.truncate(depth);
            starts.push(parts.first().and_then(|it| it.text("id")).unwrap_or_default().to_owned());
            lowered.extend(
                parts.into_iter().map(|part| guard.iter().fold(part, |part, it| part.only_if(it))),
            );
            for jump in jumps.iter().filter(|jump| jump.from == place && jump.is_back()) {
                lowered.extend(self.go_back(jump, &steps, &starts[jump.to]));
            }
        }
        lowered
    }

    fn go_back(&mut self, jump: &Jump, steps: &[(String, &Node)], to: &str) -> [Map; 2] {
        let (name, most) = (&steps[jump.from].0, STEPS_TAKEN * steps.len());
        let ids = steps.iter().filter_map(|(name, _)| self.scope.ids.get(name));
        let taken: Vec<_> = ids.map(|id| format!("{}.attempts", attribute("steps", id))).collect();
        let mut helper = |job| Map::step(&self.scope.fresh(&format!("{name}-{job}")), jump.at);
        let message = format!(
            "the jumps back do not end: {most} steps have run, {STEPS_TAKEN} for each in the list"
        );
        [
            helper("limit")
                .with("if", format!("{} and [{}] | sum >= {most}", jump.is_taken, taken.join(", ")))
                .action("run.fail", Map::new(jump.at).with("message", message)),
            helper("back")
                .with("if", jump.is_taken.as_str())
                .action("run.back", Map::new(jump.at).with("to", to)),
        ]
    }
}
