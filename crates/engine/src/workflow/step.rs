//! Reads steps of every kind.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    file::{self, File},
    links::Mention,
    plan::{Agent, Call, Gate, Group, Items, Kind, Repeat, Step, StepIndex},
    reader::{Fields, spelling},
    yaml::{Node, Yaml},
};
use crate::{
    template::Form,
    text::{closest, suggestion},
};

const KINDS: &[&str] = &["agent", "run", "check", "action", "gate", "wait", "call", "steps"];
#[rustfmt::skip]
pub(super) const STEP_KEYS: &[&str] = &[
    "id", "agent", "run", "check", "action", "gate", "wait", "call", "steps", "with", "parallel", "for_each",
    "repeat", "if", "depends_on", "retry", "timeout", "needs", "on_failure", "project", "idempotent", "title",
    "shell",
];
pub(super) const AGENT_KEYS: &[&str] =
    &["prompt", "use", "model", "effort", "tier", "document", "schema", "skills", "tools", "diff"];
pub(super) const GATE_KEYS: &[&str] =
    &["send_back", "message", "question", "options", "confirm", "default"];
pub(super) const REPEAT_KEYS: &[&str] = &["until", "max"];
pub(super) const RETRY_KEYS: &[&str] = &["max", "delay", "growth", "max_delay"];

/// In one plan, with its calls inlined.
const MAX_STEPS: usize = 5_000;
const MAX_CALL_DEPTH: usize = 8;
/// What `parallel: true` means. A number can ask for more.
pub(super) const DEFAULT_WIDTH: usize = 16;
const MAX_WIDTH: u32 = 256;

impl File<'_, '_> {
    pub(super) fn steps(&mut self, node: &Node, parent: StepIndex) -> Vec<StepIndex> {
        let Yaml::List(items) = &node.value else {
            let message = "\"steps\" must be a list: start each step with \"- \"";
            return self.read.problem(node.referenced, message).unwrap_or_default();
        };
        if items.is_empty() {
            self.read.note(node.referenced, "\"steps\" is empty");
        }
        let mut steps = Vec::new();
        for item in items {
            if self.shared.steps.len() > MAX_STEPS {
                self.read
                    .note(node.referenced, format!("a workflow has at most {MAX_STEPS} steps"));
                break;
            }
            steps.push(self.step(item, parent));
        }
        steps
    }

    fn step(&mut self, node: &Node, parent: StepIndex) -> StepIndex {
        let index = self.shared.steps.len();
        let mut step = Step { parent: Some(parent), file: self.root, ..Step::default() };
        self.shared.steps.push(step.clone());
        let fields = self.read.fields(node, "a step", STEP_KEYS);
        // A mistyped key is reported once, not again as a key that is missing.
        let lacks = |keys: &[&str]| {
            let is_slip = |key: &str| closest(key, keys.iter().copied()).is_some();
            matches!(node.value, Yaml::Map(_) | Yaml::Scalar(Value::Null))
                && !fields
                    .0
                    .iter()
                    .any(|(key, _)| !STEP_KEYS.contains(&&*key.value) && is_slip(&key.value))
        };
        match fields.get("id") {
            Some(id) => step.id = self.id(id, index).unwrap_or_default(),
            None if lacks(&["id"]) => self.read.note(node.referenced, "a step needs an \"id\""),
            None => {}
        }
        let kinds: Vec<_> =
            fields.0.iter().filter(|(key, _)| KINDS.contains(&&*key.value)).collect();
        if let [(first, _), (second, _), ..] = kinds[..] {
            let message =
                format!("a step cannot be both \"{}\" and \"{}\"", first.value, second.value);
            self.read.note(second.referenced, message);
        }
        let needs = fields.get("needs").map(|node| self.needs(node));
        match kinds.first() {
            Some((key, value)) => {
                let kind =
                    self.under(needs.clone(), |it| it.kind(&key.value, value, fields, index));
                step.kind = kind.unwrap_or_default();
                self.grant(&mut step, &needs.unwrap_or_default(), value.referenced);
            }
            None if lacks(KINDS) => {
                self.read
                    .note(node.referenced, format!("a step needs one of: {}", KINDS.join(", ")));
            }
            None => {}
        }
        self.options(&mut step, fields, index);
        self.shared.steps[index] = step;
        index
    }

    pub(super) fn name(&mut self, node: &Node) -> Option<String> {
        let id = self.read.text(node)?;
        let is_plain = id.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        if !is_plain || !(1..=64).contains(&id.chars().count()) {
            self.read.note(node.referenced, "an id is up to 64 letters, digits, _ and -");
        }
        Some(id)
    }

    fn id(&mut self, node: &Node, index: StepIndex) -> Option<String> {
        let id = self.name(node)?;
        if self.ids.insert(id.clone(), index).is_some() {
            self.read.note(node.referenced, format!("another step already has the id \"{id}\""));
        }
        Some(id)
    }

    fn options(&mut self, step: &mut Step, fields: Fields<'_>, index: StepIndex) {
        step.condition =
            fields.get("if").and_then(|node| self.template(node, Form::Expression, index));
        step.title = fields.get("title").and_then(|node| self.read.text(node));
        step.timeout_ms = fields.get("timeout").and_then(|node| self.read.milliseconds(node));
        step.on_failure =
            fields.get("on_failure").and_then(|node| self.read.word(node)).unwrap_or_default();
        step.idempotent =
            fields.get("idempotent").and_then(|node| self.read.boolean(node)) == Some(true);
        for node in fields.get("depends_on").map_or(&[][..], |node| self.read.items(node)) {
            let name = self.read.text(node);
            self.mentions
                .extend(name.map(|name| (index, node.referenced, Mention::DependsOn(name))));
        }
        if let Some(node) = fields.get("retry") {
            let mut max = Some(node);
            if matches!(node.value, Yaml::Map(_)) {
                let retry = self.read.fields(node, "retry", RETRY_KEYS);
                step.retry_delay_ms =
                    retry.get("delay").and_then(|it| self.read.milliseconds(it)).unwrap_or(0);
                step.retry_growth = retry
                    .get("growth")
                    .and_then(|it| self.read.count(it, 1..=10))
                    .unwrap_or(1)
                    .into();
                step.retry_max_delay_ms =
                    retry.get("max_delay").and_then(|it| self.read.milliseconds(it));
                max = retry
                    .get("max")
                    .or_else(|| self.read.problem(node.referenced, "retry needs \"max\""));
            }
            step.retries = max.and_then(|node| self.read.count(node, 0..=100)).unwrap_or(0);
        }
        step.project = fields.get("project").and_then(|node| self.project(node));
        let has = |key| fields.get(key).is_some();
        let misplaced = [
            ("with", has("action") || has("call"), "\"action\" or \"call\""),
            ("shell", has("run"), "\"run\""),
            ("parallel", has("steps"), "\"steps\""),
            ("for_each", has("steps"), "\"steps\""),
            ("repeat", has("steps"), "\"steps\""),
        ];
        for (key, fits, home) in misplaced {
            if let (Some(at), false) = (fields.key(key), fits) {
                self.read.note(at, format!("\"{key}\" goes on a step that has {home}"));
            }
        }
    }

    /// Where no project is known, as in the library, any name will do.
    pub(super) fn project(&mut self, node: &Node) -> Option<String> {
        match self.shared.catalog.projects {
            [] => self.read.text(node),
            projects => self.one_of(node, "project", projects),
        }
    }

    /// One of `known`, in its own spelling.
    pub(super) fn one_of(&mut self, node: &Node, what: &str, known: &[&str]) -> Option<String> {
        let name = self.read.text(node)?;
        match spelling(&name, known) {
            Some(name) => Some(name),
            None => self.read.problem(
                node.referenced,
                format!("no {what} named \"{name}\"{}", suggestion(&name, known)),
            ),
        }
    }

    pub(super) fn template(&mut self, node: &Node, form: Form, index: StepIndex) -> Option<String> {
        let source = self.read.text(node)?;
        self.mentions.push((index, node.referenced, Mention::Template(source.clone(), form)));
        Some(source)
    }

    /// A template that must say something.
    pub(super) fn body(&mut self, node: &Node, form: Form, index: StepIndex) -> Option<String> {
        let source = self.template(node, form, index)?;
        if source.trim().is_empty() {
            return self.read.problem(node.referenced, "this is empty");
        }
        Some(source)
    }

    fn kind(
        &mut self,
        key: &str,
        node: &Node,
        fields: Fields<'_>,
        index: StepIndex,
    ) -> Option<Kind> {
        Some(match key {
            "agent" => Kind::Agent(self.agent(node, index)?),
            "run" => {
                let shell =
                    fields.get("shell").and_then(|it| self.one_of(it, "shell", &["sh", "bash"]));
                let bash = shell.as_deref() == Some("bash");
                Kind::Run { command: self.body(node, Form::Command, index)?, bash }
            }
            "check" => Kind::Check { command: self.body(node, Form::Command, index)? },
            "action" => self.action(node, fields.get("with"), index)?,
            "gate" => Kind::Gate(self.gate(node, index)),
            "wait" if node.value.json().as_str().is_some_and(|text| text.contains('{')) => {
                Kind::Wait { ms: 0, template: self.template(node, Form::Text, index) }
            }
            "wait" => Kind::Wait { ms: self.read.milliseconds(node)?, template: None },
            "call" => Kind::Group(self.call(node, fields.get("with"), index)?),
            _ => Kind::Group(self.group(node, fields, index)),
        })
    }

    fn agent(&mut self, node: &Node, index: StepIndex) -> Option<Agent> {
        if !matches!(node.value, Yaml::Map(_)) {
            return Some(Agent { prompt: self.body(node, Form::Text, index)?, ..Agent::default() });
        }
        let fields = self.read.fields(node, "an agent step", AGENT_KEYS);
        let prompt = match fields.get("prompt") {
            Some(prompt) => self.body(prompt, Form::Text, index),
            None => self.read.problem(node.referenced, "an agent step needs a \"prompt\""),
        };
        let agent = fields.get("use").and_then(|node| match &node.value {
            Yaml::Scalar(Value::String(text)) if text.contains('{') => {
                self.template(node, Form::Text, index)
            }
            _ => self.one_of(node, "agent", self.shared.catalog.agents),
        });
        let schema = fields.get("schema").and_then(|node| {
            let schema = super::schemas::resolve(node.value.json());
            schema.map_or_else(|error| self.read.problem(node.referenced, error), Some)
        });
        let skills = fields.get("skills").map_or(&[][..], |node| self.read.items(node));
        let tools = fields.get("tools").map(|node| self.read.items(node));
        Some(Agent {
            skills: skills.iter().filter_map(|node| self.read.text(node)).collect(),
            tools: tools.map(|all| all.iter().filter_map(|node| self.read.word(node)).collect()),
            agent,
            schema,
            with_diff: fields.get("diff").and_then(|node| self.read.boolean(node)) == Some(true),
            model: fields.get("model").and_then(|node| self.template(node, Form::Text, index)),
            effort: fields.get("effort").and_then(|node| self.template(node, Form::Text, index)),
            tier: fields.get("tier").and_then(|node| self.read.word(node)),
            document: fields.get("document").and_then(|node| self.body(node, Form::Text, index)),
            prompt: prompt?,
        })
    }

    fn gate(&mut self, node: &Node, index: StepIndex) -> Gate {
        let fields = self.read.fields(node, "a gate", GATE_KEYS);
        let target =
            fields.get("send_back").and_then(|node| Some((node.referenced, self.read.text(node)?)));
        let (at, target) = target.map_or((node.referenced, None), |(at, name)| (at, Some(name)));
        self.mentions.push((index, at, Mention::SendBack(target)));
        for key in ["options", "default"] {
            if let (Some(at), None) = (fields.key(key), fields.get("question")) {
                self.read.note(at, format!("\"{key}\" goes with a \"question\""));
            }
        }
        if let (Some(at), Some(_)) = (fields.key("confirm"), fields.get("question")) {
            self.read.note(at, "a gate cannot have both \"confirm\" and \"question\"");
        }
        let options = fields.get("options").map_or(&[][..], |node| self.read.items(node));
        Gate {
            send_back: None,
            confirm: fields.get("confirm").and_then(|node| self.body(node, Form::Text, index)),
            message: fields.get("message").and_then(|node| self.template(node, Form::Text, index)),
            question: fields.get("question").and_then(|node| self.body(node, Form::Text, index)),
            options: options.iter().filter_map(|it| self.template(it, Form::Text, index)).collect(),
            default: fields.get("default").and_then(|node| self.template(node, Form::Text, index)),
        }
    }

    fn group(&mut self, node: &Node, fields: Fields<'_>, index: StepIndex) -> Group {
        let for_each = fields.get("for_each").and_then(|node| match node.value.json() {
            Value::Array(items) => Some(Items::List(items)),
            Value::String(text) if text.trim().eq_ignore_ascii_case("projects") => {
                Some(Items::Projects)
            }
            Value::String(text) if text.trim().eq_ignore_ascii_case("tasks") => Some(Items::Tasks),
            _ => self.body(node, Form::Expression, index).map(Items::Expression),
        });
        let mut expression = None;
        let parallel = fields.get("parallel").and_then(|node| match &node.value {
            Yaml::Scalar(Value::Number(_)) => {
                self.read.count(node, 1..=MAX_WIDTH).map(|width| width as usize)
            }
            Yaml::Scalar(Value::String(text)) if super::args::boolean(text).is_none() => {
                expression = self.body(node, Form::Expression, index);
                Some(MAX_WIDTH as usize)
            }
            _ => self.read.boolean(node).map(|yes| if yes { DEFAULT_WIDTH } else { 1 }),
        });
        // Projects have separate folders. Other lanes share one, so they take turns unless told otherwise.
        let width =
            parallel.unwrap_or(if for_each == Some(Items::Projects) { DEFAULT_WIDTH } else { 1 });
        if let (Some(at), Some(_)) = (fields.key("repeat"), fields.get("for_each")) {
            self.read
                .note(at, "\"repeat\" and \"for_each\" need a group each, one inside the other");
        }
        let repeat = fields.get("repeat").and_then(|node| {
            let fields = self.read.fields(node, "repeat", REPEAT_KEYS);
            let until = fields.get("until").map(|node| self.body(node, Form::Expression, index));
            let max = fields.get("max").map(|node| self.read.count(node, 1..=1000));
            match (until, max) {
                (Some(until), Some(max)) => Some(Repeat { until: until?, max: max? }),
                _ => self.read.problem(node.referenced, "repeat needs \"until\" and \"max\""),
            }
        });
        let steps = self.steps(node, index);
        Group { steps, width, parallel: expression, for_each, repeat, ..Group::default() }
    }

    fn call(&mut self, node: &Node, with: Option<&Node>, index: StepIndex) -> Option<Group> {
        let at = node.referenced;
        let name = self.read.text(node)?;
        let source = match (self.shared.catalog.find)(&name, self.source) {
            Ok(source) => source,
            Err(error) => return self.read.problem(at, error),
        };
        let callers = &self.shared.callers;
        if callers.contains(&source.label) {
            let chain = callers.join(" → ");
            return self
                .read
                .problem(at, format!("the calls form a cycle: {chain} → {}", source.label));
        }
        if callers.len() > MAX_CALL_DEPTH {
            return self.read.problem(at, format!("calls nest more than {MAX_CALL_DEPTH} deep"));
        }
        let callee = file::read(&source, self.shared, index);
        let callee = callee.map_err(|problems| self.read.problems.extend(problems.0)).ok()?;
        let known: Vec<_> = callee.args.iter().map(|arg| arg.name.as_str()).collect();
        let what = format!("the arguments of {}", callee.name);
        let fields = with.map(|with| self.read.fields(with, &what, &known)).unwrap_or_default();
        let mut given = BTreeMap::new();
        for (key, node) in fields.0 {
            let value = match node.value {
                Yaml::Scalar(_) => self.template(node, Form::Text, index)?.into(),
                _ => node.value.json(),
            };
            given.insert(key.value.clone(), value);
        }
        for arg in
            callee.args.iter().filter(|arg| arg.default.is_none() && !given.contains_key(&arg.name))
        {
            self.read.note(at, format!("{} needs \"{}\" under \"with\"", callee.name, arg.name));
        }
        let call = Call { workflow: callee.name, args: callee.args, with: given };
        Some(Group { call: Some(call), ..self.shared.steps[index].group()?.clone() })
    }
}
