//! Reads a workflow file's top level, and the files that it calls.

use std::collections::BTreeMap;

use flowsmith_protocol::Isolation;
use serde_saphyr::Location;

use super::{
    links::Mention,
    plan::{Action, Arg, ArgType, Budget, Group, Kind, Plan, Step, StepIndex},
    reader::Reader,
    yaml::{Node, Problems, Yaml, from_yaml, lookalike},
};

pub(super) const TOP_KEYS: &[&str] =
    &["version", "name", "description", "task", "args", "isolation", "budget", "steps"];
pub(super) const ARG_KEYS: &[&str] = &["type", "default", "required", "description"];
pub(super) const BUDGET_KEYS: &[&str] = &["turns", "minutes", "usd"];

/// The one version of the format so far.
const FORMAT: &str = "1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Names the file in problems. The same file always has the same label.
    pub label: String,
    /// The workflow's name, when the file gives none.
    pub name: String,
    pub text: String,
}

/// What a workflow may refer to outside itself.
pub struct Catalog<'a> {
    /// Finds what a `call` names, given the calling file.
    pub find: &'a (dyn Fn(&str, &Source) -> Result<Source, String> + Sync),
    pub agents: &'a [&'a str],
    pub projects: &'a [&'a str],
}

/// What all the files of one plan share.
pub(super) struct Shared<'a> {
    pub(super) catalog: &'a Catalog<'a>,
    pub(super) steps: Vec<Step>,
    /// The labels of the files being read, outermost first.
    pub(super) callers: Vec<String>,
    pub(super) isolation: Isolation,
}

/// The reading of one file.
pub(super) struct File<'a, 's> {
    pub(super) read: Reader<'a>,
    pub(super) source: &'a Source,
    pub(super) shared: &'a mut Shared<'s>,
    /// The group that stands for this file.
    pub(super) root: StepIndex,
    pub(super) args: Vec<Arg>,
    pub(super) ids: BTreeMap<String, StepIndex>,
    /// Checked once every step of the file is known.
    pub(super) mentions: Vec<(StepIndex, Location, Mention)>,
}

/// Checks a workflow whole, and reports every problem.
pub fn load(source: &Source, catalog: &Catalog<'_>) -> Result<Plan, Problems> {
    let steps = vec![Step::default()];
    let mut shared =
        Shared { catalog, steps, callers: Vec::new(), isolation: Isolation::default() };
    match read(source, &mut shared, 0) {
        Ok(plan) => Ok(Plan { steps: shared.steps, ..plan }),
        Err(Problems(mut problems)) => {
            problems.sort();
            problems.dedup();
            Err(Problems(problems))
        }
    }
}

/// Makes the file's steps the members of the group `root`. The plan that it returns holds the rest of the file.
pub(super) fn read(
    source: &Source,
    shared: &mut Shared<'_>,
    root: StepIndex,
) -> Result<Plan, Problems> {
    let text = source.text.trim_start_matches('\u{feff}');
    let top: Node = from_yaml(&source.label, text)?;
    shared.callers.push(source.label.clone());
    let read = Reader { file: &source.label, source: text, problems: Vec::new() };
    let (args, ids, mentions) = Default::default();
    let mut file = File { read, source, shared, root, args, ids, mentions };
    let plan = file.top(&top);
    file.shared.callers.pop();
    if file.read.problems.is_empty() {
        return Ok(plan);
    }
    file.read.problems.extend(lookalike(&source.label, text));
    Err(Problems(file.read.problems))
}

impl File<'_, '_> {
    fn top(&mut self, node: &Node) -> Plan {
        let top = self.read.fields(node, "a workflow", TOP_KEYS);
        if let Some(node) = top.get("version")
            && self.read.text(node).is_some_and(|version| version != FORMAT)
        {
            let message = format!("this Flowsmith reads version {FORMAT} of the workflow format");
            self.read.note(node.referenced, message);
        }
        let name = top.get("name").and_then(|node| self.read.text(node));
        let description = top.get("description").and_then(|node| self.read.text(node));
        let isolation =
            top.get("isolation").and_then(|node| self.read.word(node)).unwrap_or_default();
        if self.root == 0 {
            self.shared.isolation = isolation;
        }
        let needs_task = top.get("task").and_then(|node| self.needs_task(node)).unwrap_or(false);
        let args = top.get("args").and_then(|node| self.read.map(node, "args")).unwrap_or_default();
        self.args = args.0.iter().map(|(name, node)| self.arg(&name.value, node)).collect();
        let budget = top.get("budget").map(|node| self.budget(node)).unwrap_or_default();
        let steps = match top.get("steps") {
            Some(steps) => self.steps(steps, self.root),
            None if self.read.problems.is_empty() => {
                self.read.problem(node.referenced, "a workflow needs \"steps\"").unwrap_or_default()
            }
            None => Vec::new(),
        };
        self.shared.steps[self.root].kind =
            Kind::Group(Group { steps, width: 1, ..Group::default() });
        self.link();
        let name = name.unwrap_or_else(|| self.source.name.clone());
        Plan {
            name,
            description,
            isolation,
            needs_task,
            args: self.args.clone(),
            budget,
            steps: Vec::new(),
        }
    }

    fn needs_task(&mut self, node: &Node) -> Option<bool> {
        match self.read.text(node)?.to_lowercase().as_str() {
            "required" => Some(true),
            "optional" => Some(false),
            _ => self.read.problem(node.referenced, "\"task\" is required or optional"),
        }
    }

    fn arg(&mut self, name: &str, node: &Node) -> Arg {
        let fields = self.read.fields(node, "an argument", ARG_KEYS);
        let kind = fields.get("type").and_then(|node| self.read.word(node));
        let description = fields.get("description").and_then(|node| self.read.text(node));
        let required = fields.get("required").and_then(|node| self.read.boolean(node));
        let kind = kind.unwrap_or(ArgType::String);
        let mut arg = Arg { name: name.into(), kind, default: None, description };
        let empty = match kind {
            ArgType::Boolean => false.into(),
            ArgType::Number | ArgType::Integer => 0.into(),
            ArgType::String | ArgType::List => "".into(),
        };
        let default = match (fields.get("default"), required) {
            (Some(node), Some(true)) => {
                self.read.problem(node.referenced, "a required argument has no default")
            }
            (Some(node), _) => match &node.value {
                Yaml::Scalar(serde_json::Value::Null) => Some(empty),
                Yaml::Scalar(_) => self.read.text(node).map(Into::into),
                other => Some(other.json()),
            },
            (None, Some(false)) => Some(empty),
            (None, None) if kind == ArgType::Boolean => Some(empty),
            (None, _) => None,
        };
        let at = fields.get("default").unwrap_or(node).referenced;
        arg.default = default.and_then(|value| {
            arg.accept(value).map_or_else(|error| self.read.problem(at, error), Some)
        });
        arg
    }

    fn budget(&mut self, node: &Node) -> Budget {
        let fields = self.read.fields(node, "a budget", BUDGET_KEYS);
        Budget {
            turns: fields.get("turns").and_then(|node| self.read.count(node, 1..=100_000)),
            minutes: fields.get("minutes").and_then(|node| self.read.amount(node)),
            usd: fields.get("usd").and_then(|node| self.read.amount(node)),
        }
    }

    pub(super) fn allows(&mut self, action: Action, at: Location) {
        if action == Action::GitMerge && self.shared.isolation == Isolation::None {
            self.read.note(at, "git.merge has nothing to merge with \"isolation: none\"");
        }
    }
}
