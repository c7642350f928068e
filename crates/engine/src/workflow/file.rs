//! Reads a workflow file's top level, and the files that it calls.

use std::collections::BTreeMap;

use flowsmith_protocol::{Isolation, Tailoring};
use serde_saphyr::Location;

use super::{
    Action,
    links::Mention,
    needs::Needs,
    plan::{Arg, ArgType, Budget, Group, Items, Kind, Plan, Step, StepIndex, lineage},
    reader::{Fields, Reader},
    yaml::{Node, Problem, Problems, Yaml, from_yaml, lookalike},
};
use crate::template::Form;

#[rustfmt::skip]
pub(super) const TOP_KEYS: &[&str] = &[
    "version", "name", "description", "task", "args", "isolation", "budget", "landing", "race", "steps", "stages",
    "hooks", "auto", "listed", "instructions", "launch", "needs", "sandbox", "abbreviation", "schedule",
];
pub(super) const ARG_KEYS: &[&str] = &["type", "default", "required", "description", "options"];
pub(super) const BUDGET_KEYS: &[&str] = &["turns", "minutes", "usd", "daily_turns"];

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

/// The workflow that a file of another format stands for. `None` for a file in ours.
pub type Lowered = Option<Result<Node, Problems>>;

/// What a workflow may refer to outside itself.
pub struct Catalog<'a> {
    /// Finds what a `call` names, given the calling file.
    pub find: &'a (dyn Fn(&str, &Source) -> Result<Source, String> + Sync),
    /// Finds a stage of the library, given the file that refers to it.
    pub stage: &'a (dyn Fn(&str, &Source) -> Result<Source, String> + Sync),
    pub lower: &'a (dyn Fn(&Source, &Node) -> Lowered + Sync),
    /// The hooks of the workspace, which join a staged workflow's own.
    pub hooks: &'a [Source],
    pub tailoring: &'a Tailoring,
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
    pub(super) references: Vec<String>,
    /// A stage or hook is being checked outside any workflow.
    pub(super) is_fragment: bool,
    /// The `needs` of the files and groups being read, outermost first.
    pub(super) ceilings: Vec<Needs>,
    /// One of the files says so.
    pub(super) needs_sandbox: bool,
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

impl<'a> Shared<'a> {
    pub(super) fn new(catalog: &'a Catalog<'a>) -> Self {
        let root = Kind::Group(Group { width: 1, ..Group::default() });
        let steps = vec![Step { kind: root, ..Step::default() }];
        let (callers, isolation, references, is_fragment, ceilings) = Default::default();
        Self {
            catalog,
            steps,
            callers,
            isolation,
            references,
            is_fragment,
            ceilings,
            needs_sandbox: false,
        }
    }
}

/// Checks a workflow whole, and reports every problem.
pub fn load(source: &Source, catalog: &Catalog<'_>) -> Result<Plan, Problems> {
    let mut shared = Shared::new(catalog);
    let plan = read(source, &mut shared, 0).map_err(Problems::sorted)?;
    Ok(Plan { steps: shared.steps, references: shared.references, ..plan })
}

/// Makes the file's steps the members of the group `root`. The plan that it returns holds the rest of the file.
pub(super) fn read(
    source: &Source,
    shared: &mut Shared<'_>,
    root: StepIndex,
) -> Result<Plan, Problems> {
    within(source, shared, root, |file, top| match (file.shared.catalog.lower)(source, top) {
        None => file.top(top),
        Some(Ok(lowered)) => {
            // Its values are no longer those that were typed at its places.
            file.read.source = "";
            file.top(&lowered)
        }
        Some(Err(problems)) => {
            file.read.problems = problems.0;
            Plan::default()
        }
    })
}

/// Opens a file of any kind for `take`, and fails with the problems that it noted.
pub(super) fn within<T>(
    source: &Source,
    shared: &mut Shared<'_>,
    root: StepIndex,
    take: impl FnOnce(&mut File<'_, '_>, &Node) -> T,
) -> Result<T, Problems> {
    let text = source.text.trim_start_matches('\u{feff}');
    let top: Node = from_yaml(&source.label, text)?;
    shared.callers.push(source.label.clone());
    let read = Reader { file: &source.label, source: text, problems: Vec::new() };
    let (args, ids, mentions) = Default::default();
    let mut file = File { read, source, shared, root, args, ids, mentions };
    let taken = take(&mut file, &top);
    file.shared.callers.pop();
    if file.read.problems.is_empty() {
        return Ok(taken);
    }
    file.read.problems.extend(lookalike(&source.label, text));
    Err(Problems(file.read.problems))
}

impl File<'_, '_> {
    /// Reads a file of a library, whose problems become this one's.
    pub(super) fn other<T>(
        &mut self,
        source: &Source,
        take: impl FnOnce(&mut File<'_, '_>, &Node) -> Option<T>,
    ) -> Option<T> {
        let taken = within(source, self.shared, self.root, take);
        taken.map_err(|problems| self.read.problems.extend(problems.0)).ok()?
    }

    /// Notes a problem with the launch's choices.
    pub(super) fn refuse(&mut self, message: String) {
        self.read.problems.push(Problem { file: String::new(), line: 0, column: 0, message });
    }

    pub(super) fn version(&mut self, top: Fields<'_>) {
        if let Some(node) = top.get("version")
            && self.read.text(node).is_some_and(|version| version != FORMAT)
        {
            let message = format!("this Flowsmith reads version {FORMAT} of the workflow format");
            self.read.note(node.referenced, message);
        }
    }

    fn top(&mut self, node: &Node) -> Plan {
        let top = self.read.fields(node, "a workflow", TOP_KEYS);
        self.version(top);
        let name = top.get("name").and_then(|node| self.read.text(node));
        let description = top.get("description").and_then(|node| self.read.text(node));
        let isolation =
            top.get("isolation").and_then(|node| self.read.word(node)).unwrap_or_default();
        if self.root == 0 {
            self.shared.isolation = isolation;
        }
        let needs_task = top.get("task").and_then(|node| self.is_required("task", node));
        self.shared.needs_sandbox |=
            top.get("sandbox").and_then(|node| self.is_required("sandbox", node)) == Some(true);
        let args = top.get("args").and_then(|node| self.read.map(node, "args")).unwrap_or_default();
        self.args = args.0.iter().map(|(name, node)| self.arg(&name.value, node)).collect();
        let budget = top.get("budget").map(|node| self.budget(node)).unwrap_or_default();
        let needs = top.get("needs").map(|node| self.needs(node));
        self.under(needs, |file| file.members(node, top));
        let instructions =
            top.get("instructions").and_then(|node| self.template(node, Form::Text, self.root));
        if let Kind::Group(group) = &mut self.shared.steps[self.root].kind {
            group.instructions = instructions;
        }
        let launch = top.get("launch").map(|node| self.launch(node)).unwrap_or_default();
        self.link();
        let auto = top.get("auto").and_then(|node| self.read.boolean(node));
        Plan {
            name: name.unwrap_or_else(|| self.source.name.clone()),
            description,
            isolation,
            needs_task: needs_task.unwrap_or(top.get("stages").is_some()),
            args: self.args.clone(),
            budget,
            auto: self.shared.catalog.tailoring.auto.or(auto).unwrap_or(false),
            landing: top.get("landing").and_then(|node| self.read.word(node)).unwrap_or_default(),
            race: self.race(node, top),
            is_part: top.get("listed").and_then(|node| self.read.boolean(node)) == Some(false),
            launch,
            abbreviation: top.get("abbreviation").and_then(|node| self.read.text(node)),
            needs_sandbox: self.shared.needs_sandbox,
            schedule: top.get("schedule").map(|node| self.schedule(node)),
            ..Plan::default()
        }
    }

    /// Reads steps that may have no more than `ceiling`.
    pub(super) fn under<T>(
        &mut self,
        ceiling: Option<Needs>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let depth = self.shared.ceilings.len();
        self.shared.ceilings.extend(ceiling);
        let read = read(self);
        self.shared.ceilings.truncate(depth);
        read
    }

    fn members(&mut self, node: &Node, top: Fields<'_>) {
        if let (Some(stages), None) = (top.get("stages"), top.get("steps")) {
            if let Some(at) = top.key("instructions") {
                self.read.note(at, "with \"stages\", each stage has its own \"instructions\"");
            }
            return self.staged(stages, top.get("hooks"));
        }
        let steps = match top.get("steps") {
            Some(steps) => self.steps(steps, self.root),
            None if self.read.problems.is_empty() => {
                let message = "a workflow needs \"steps\" or \"stages\"";
                self.read.problem(node.referenced, message).unwrap_or_default()
            }
            None => Vec::new(),
        };
        self.shared.steps[self.root].kind =
            Kind::Group(Group { steps, width: 1, ..Group::default() });
        for key in ["stages", "hooks", "auto"] {
            if let Some(at) = top.key(key) {
                self.read.note(at, format!("\"{key}\" does not go with \"steps\""));
            }
        }
        if self.root == 0 && *self.shared.catalog.tailoring != Tailoring::default() {
            self.refuse(format!(
                "the workflow \"{}\" has no stages or hooks to choose from",
                self.source.name
            ));
        }
    }

    fn race(&mut self, node: &Node, top: Fields<'_>) -> Option<String> {
        let steps = &self.shared.steps;
        let picks =
            steps.iter().any(|it| matches!(it.kind, Kind::Action { action: Action::RacePick, .. }));
        let Some(race) = top.get("race") else {
            let is_astray = picks && self.root == 0;
            return is_astray.then(|| {
                self.read.problem(node.referenced, "race.pick needs \"race\" at the top")
            })?;
        };
        let in_a_lane = |step| {
            lineage(steps, step)
                .any(|it| steps[it].group().is_some_and(|it| it.for_each == Some(Items::Projects)))
        };
        let is_astray = |step: usize| {
            steps[step].project.is_some()
                || (matches!(steps[step].kind, Kind::Check { .. }) && !in_a_lane(step))
        };
        let first = |wanted| {
            steps
                .iter()
                .position(|it| matches!(it.kind, Kind::Action { action, .. } if action == wanted))
        };
        let merges_all =
            first(Action::GitMerge).is_some_and(|merge| Some(merge) < first(Action::RacePick));
        let fault =
            if !picks || merges_all || self.root != 0 || self.shared.isolation == Isolation::None {
                "a race needs worktrees and a race.pick step before any merge, and cannot be called"
            } else if (0..steps.len()).any(is_astray) {
                "in a race, checks go inside \"for_each: projects\", and no step names a project"
            } else {
                let name = self.read.text(race)?;
                if self.args.iter().any(|arg| arg.name == name && arg.kind == ArgType::List) {
                    return Some(name);
                }
                "\"race\" names an argument of type list"
            };
        self.read.problem(race.referenced, fault)
    }

    fn is_required(&mut self, key: &str, node: &Node) -> Option<bool> {
        match self.read.text(node)?.to_lowercase().as_str() {
            "required" => Some(true),
            "optional" => Some(false),
            _ => self.read.problem(node.referenced, format!("\"{key}\" is required or optional")),
        }
    }

    fn arg(&mut self, name: &str, node: &Node) -> Arg {
        let fields = self.read.fields(node, "an argument", ARG_KEYS);
        let kind = fields.get("type").and_then(|node| self.read.word(node));
        let description = fields.get("description").and_then(|node| self.read.text(node));
        let required = fields.get("required").and_then(|node| self.read.boolean(node));
        let kind = kind.unwrap_or(ArgType::String);
        let mut arg = Arg { name: name.into(), kind, description, ..Arg::default() };
        let item =
            Arg { kind: if kind == ArgType::List { ArgType::String } else { kind }, ..arg.clone() };
        for node in fields.get("options").map_or(&[][..], |node| self.read.items(node)) {
            match self.read.text(node).map(|text| item.accept(text.into())) {
                Some(Err(error)) => self.read.note(node.referenced, error),
                option => arg.options.extend(option.and_then(Result::ok)),
            }
        }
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
            (None, Some(false)) if !arg.options.is_empty() => {
                arg.default = Arg { options: Vec::new(), ..arg.clone() }.accept(empty).ok();
                return arg;
            }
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
            daily_turns: fields.get("daily_turns").and_then(|it| self.read.count(it, 1..=100_000)),
        }
    }

    pub(super) fn allows(&mut self, action: Action, at: Location) {
        if action == Action::GitMerge && self.shared.isolation == Isolation::None {
            self.read.note(at, "git.merge has nothing to merge with \"isolation: none\"");
        }
    }
}
