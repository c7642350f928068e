//! Lowers a MoFlo spell to a workflow. No IO.
//!
//! Both are YAML trees, and each value of the workflow keeps the place in the spell that it came from. So whatever the
//! engine finds later is reported by the spell's line and column too.

mod bash;
mod checks;
mod custom;
mod groups;
mod jumps;
mod keys;
mod local;
mod needs;
mod outside;
mod scope;
mod step;
mod text;
mod top;
mod tree;

use flowsmith_engine::{Node, Problem, Problems, Reader, Source, Yaml};
use serde_saphyr::Location;
pub use tree::to_yaml;

use crate::{keys::Keys, scope::Scope};

/// What a step type that is not built in stands for.
#[derive(Clone, Debug)]
pub enum Custom {
    /// The file of a custom YAML step.
    Step(Source),
    /// An executable, for `connector.run`.
    Connector,
}

/// Whether the file has a key that only a spell has, and none that only a workflow has.
pub fn is_spell(top: &Node) -> bool {
    let top = Keys::of(top);
    let steps = match top.get("steps").map(|steps| &steps.value) {
        Some(Yaml::List(steps)) => &steps[..],
        _ => &[],
    };
    let has = |keys: Keys<'_>, names: &[&str]| names.iter().any(|name| keys.get(name).is_some());
    let a_step_has = |names: &[&str]| steps.iter().any(|step| has(Keys::of(step), names));
    let is_ours = has(top, &["args", "isolation", "stages", "task", "landing"])
        || a_step_has(&["run", "check", "gate", "call", "wait", "agent", "action", "for_each"]);
    let is_typed = steps.iter().map(Keys::of).any(|it| has(it, &["type"]) && has(it, &["config"]));
    let is_theirs = a_step_has(&["type", "config", "command"])
        || has(top, &["arguments", "mofloLevel", "prerequisites"]);
    is_typed || (is_theirs && !is_ours)
}

/// Reports every problem. `custom` is asked about each step type that is not built in.
pub fn lower(
    source: &Source,
    top: &Node,
    custom: &dyn Fn(&str) -> Option<Custom>,
) -> Result<Node, Problems> {
    let mut lowering = Lowering::new(source, custom);
    let workflow = lowering.top(top, &source.name);
    let mut problems = lowering.read.problems;
    problems.sort();
    problems.dedup();
    if problems.is_empty() { Ok(workflow) } else { Err(Problems(problems)) }
}

/// What is probably not as its author meant, each as `file:line:column: message`.
pub fn warnings(
    source: &Source,
    top: &Node,
    custom: &dyn Fn(&str) -> Option<Custom>,
) -> Vec<String> {
    let mut lowering = Lowering::new(source, custom);
    lowering.top(top, &source.name);
    lowering.warnings.sort();
    lowering.warnings.dedup();
    lowering.warnings.into_iter().map(|it| Problems(vec![it]).to_string()).collect()
}

/// The reading of one file: a spell, or a custom step that it uses.
struct Lowering<'a> {
    read: Reader<'a>,
    custom: &'a dyn Fn(&str) -> Option<Custom>,
    warnings: Vec<Problem>,
    scope: Scope,
}

impl<'a> Lowering<'a> {
    fn new(source: &'a Source, custom: &'a dyn Fn(&str) -> Option<Custom>) -> Self {
        let text = source.text.trim_start_matches('\u{feff}');
        let read = Reader { file: &source.label, source: text, problems: Vec::new() };
        Self { read, custom, warnings: Vec::new(), scope: Scope::default() }
    }

    fn warn(&mut self, at: Location, message: impl Into<String>) {
        self.warnings.push(Problem::new(self.read.file, Some(at), message.into()));
    }
}
