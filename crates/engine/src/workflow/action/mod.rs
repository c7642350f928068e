//! The built-in actions: what each takes under `with`, and what later steps can read of it.

mod delivery;
mod outside;

use std::collections::BTreeMap;

use flowsmith_protocol::{Material, words};
use serde_json::{Map, Value};

use super::{
    file::File,
    links::Mention,
    plan::{Arg, ArgType, Kind, StepIndex},
    yaml::{Node, Yaml},
};
use crate::{
    deferred::{self, Deferred},
    template::Form,
    text::{closest, parse_time},
};

words! {
    Action {
        /// Lands the work on its base branch.
        GitMerge = "git.merge",
        /// Fails when the run has changed no file.
        GitChanged = "git.changed",
        /// Runs the checks that the project configures, or the ones detected in it.
        ProjectChecks = "project.checks",
        /// Ranks a race's entrants, and has a person choose the one that goes on.
        RacePick = "race.pick",
        MemoryStore = "memory.store",
        MemoryRead = "memory.read",
        MemorySearch = "memory.search",
        CodeSearch = "code.search",
        CapabilitiesCheck = "capabilities.check",
        ShardsSet = "shards.set",
        ShardsTick = "shards.tick",
        RecordOpen = "record.open",
        RecordNote = "record.note",
        PromptScore = "prompt.score",
        QuestionAsk = "question.ask",
        ContractSet = "contract.set",
        ContractVerify = "contract.verify",
        ContractJudge = "contract.judge",
        PlanSet = "plan.set",
        PlanFallback = "plan.fallback",
        RunBack = "run.back",
        PanelSeat = "panel.seat",
        PanelDecide = "panel.decide",
        TestRed = "test.red",
        TestGreen = "test.green",
        FixReproduce = "fix.reproduce",
        FixConfirm = "fix.confirm",
        IterationStart = "iteration.start",
        IterationJudge = "iteration.judge",
        ValueSet = "value.set",
        ValueCompare = "value.compare",
        ValueDate = "value.date",
        RunFail = "run.fail",
        RunStart = "run.start",
        RunClean = "run.clean",
        BranchFetch = "branch.fetch",
        BranchPush = "branch.push",
        IssueDescribe = "issue.describe",
        EpicRead = "epic.read",
        EpicTick = "epic.tick",
        HttpRequest = "http.request",
        SlackWebhook = "slack.webhook",
        SlackPost = "slack.post",
        ImapRead = "imap.read",
        ImapDownload = "imap.download",
        GraphRead = "graph.read",
        GraphGet = "graph.get",
        GraphDownload = "graph.download",
        GraphSend = "graph.send",
        McpCall = "mcp.call",
        McpTools = "mcp.tools",
        McpServers = "mcp.servers",
        BrowserRun = "browser.run",
        ConnectorRun = "connector.run",
        GithubIssue = "github.issue",
        GithubEdit = "github.edit",
        GithubLabel = "github.label",
        GithubComment = "github.comment",
        GithubClose = "github.close",
        GithubPropose = "github.propose",
        GithubMerge = "github.merge",
        GithubFind = "github.find",
        GithubRepo = "github.repo",
        GithubFeedback = "github.feedback",
    }
}

#[derive(Clone, Copy)]
enum Shape {
    Text,
    /// A list of texts, or one text with commas.
    Words,
    Flag,
    /// A whole number above 0.
    Count,
    /// Becomes whole seconds.
    Time,
    /// Any value, such as a step's `data`. Each text inside a list or map is a template.
    Data,
    /// As `Data`, where an empty text is a value too.
    Any,
    /// The id of an earlier step. From a template, it can be one of a file that calls this one.
    Step,
    /// Is no template.
    OneOf(&'static [&'static str]),
}

/// A key under `with`.
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    shape: Shape,
    is_required: bool,
    /// The credential that serves when it is absent.
    credential: Option<&'static str>,
}

pub(crate) struct Signature {
    pub(crate) takes: &'static [Parameter],
    /// The fields of its `data`, which are fields of the step too.
    pub(crate) gives: &'static [&'static str],
}

const fn needs(name: &'static str, shape: Shape) -> Parameter {
    Parameter { name, shape, is_required: true, credential: None }
}

const fn may(name: &'static str, shape: Shape) -> Parameter {
    Parameter { name, shape, is_required: false, credential: None }
}

const fn secret(name: &'static str, credential: &'static str) -> Parameter {
    Parameter { credential: Some(credential), ..may(name, Shape::Text) }
}

macro_rules! signature {
    ([$($takes:expr),*] -> $gives:expr) => {
        Signature { takes: const { &[$($takes),*] }, gives: &$gives }
    };
}
use signature;

impl Action {
    pub(crate) fn signature(self) -> Signature {
        use Shape::{Count, Data, Flag, OneOf, Step, Text, Time, Words};
        const ROUND: [&str; 6] = ["kept", "met", "stuck", "trend", "failing", "rounds"];
        match self {
            Self::GitMerge => signature!([may("message", Text)] -> ["url", "commit"]),
            Self::RunFail => signature!([needs("message", Text), may("resume_at", Step)] -> []),
            Self::ProjectChecks => signature!([may("only", OneOf(&["unproven"]))] -> []),
            Self::GitChanged | Self::RacePick => signature!([] -> []),
            Self::MemoryStore => signature!([
                needs("key", Text), needs("value", Text), may("namespace", Text), may("tags", Words),
                may("cites", Words), may("ttl", Time), may("everyone", Flag)
            ] -> ["key", "outcome"]),
            Self::MemoryRead => signature!([
                needs("key", Text), may("namespace", Text)
            ] -> ["key", "found", "value"]),
            Self::MemorySearch => signature!([
                needs("query", Text), may("namespace", Text), may("tags", Words), may("limit", Count)
            ] -> ["results", "count"]),
            Self::CodeSearch => signature!([
                needs("query", Text), may("under", Text), may("only", OneOf(Material::WORDS)),
                may("limit", Count), may("budget", Count)
            ] -> ["results", "count"]),
            Self::CapabilitiesCheck => signature!([
                may("task", Text), may("agent", Text), may("without", Words)
            ] -> ["missing", "others_active", "matched"]),
            Self::ShardsSet => signature!([needs("shards", Data)] -> ["shards"]),
            Self::ShardsTick => signature!([
                needs("shard", Data), needs("report", Data)
            ] -> ["conclusions", "leads"]),
            Self::RecordOpen => signature!([may("copy_to", Text)] -> []),
            Self::RecordNote => signature!([needs("title", Text), needs("text", Text)] -> []),
            Self::PromptScore => signature!([
                needs("text", Text), may("judgement", Data)
            ] -> ["score", "quadrant", "rewrite"]),
            Self::QuestionAsk => signature!([
                needs("question", Data), may("topic", Text), may("dialogue", Flag)
            ] -> ["answer", "overruled"]),
            Self::ContractSet => signature!([
                may("contract", Data), may("metric", Text), may("target", Text),
                may("direction", Text), may("guard", Text)
            ] -> []),
            Self::ContractVerify => signature!([] -> ["failing", "unmet"]),
            Self::ContractJudge => signature!([] -> ["rejected"]),
            Self::PlanSet => signature!([
                needs("plan", Data), may("test_first", Flag)
            ] -> ["score", "weaknesses"]),
            Self::PlanFallback => signature!([needs("assumed", Text), needs("found", Text)] -> []),
            Self::RunBack => signature!([needs("to", Step), may("message", Text)] -> []),
            Self::PanelSeat => signature!([
                may("depth", Text), may("roles", Words), may("kind", Text)
            ] -> ["seats"]),
            Self::PanelDecide => signature!([
                needs("title", Text), needs("reports", Data)
            ] -> ["changes", "revise", "partial"]),
            Self::TestRed | Self::TestGreen => {
                signature!([may("command", Text), may("tests", Words)] -> [])
            }
            Self::FixReproduce => signature!([needs("hypothesis", Data)] -> ["given_up"]),
            Self::FixConfirm => signature!([may("command", Text)] -> ["given_up"]),
            Self::IterationStart => signature!([] -> ROUND),
            Self::IterationJudge => signature!([may("description", Text)] -> ROUND),
            _ if self.delivers() => self.delivery_signature(),
            _ => self.outside_signature(),
        }
    }

    /// Whether it is one effect of the daemon's. The engine carries out any other.
    pub(crate) fn is_one_effect(self) -> bool {
        self.is_outside()
            || self.delivers()
            || matches!(self.family(), "memory" | "code" | "capabilities" | "shards")
    }

    /// Puts credentials and the environment in place of their markers, and gives those values their types.
    pub fn fill<E>(
        self,
        with: &Map<String, Value>,
        mut value: impl FnMut(Deferred<'_>) -> Result<String, E>,
        misfit: impl Fn(String) -> E,
    ) -> Result<Map<String, Value>, E> {
        let mut filled = Map::new();
        for parameter in self.signature().takes {
            let Some(given) = with.get(parameter.name) else { continue };
            let given =
                deferred::map_texts(given.clone(), &mut |it| deferred::fill(&it, &mut value))?;
            // The reason would quote the value.
            let given = parameter.accept(given).map_err(|_| {
                misfit(format!("the value of \"{}\" does not fit it", parameter.name))
            })?;
            filled.extend(given.map(|it| (parameter.name.into(), it)));
        }
        Ok(filled)
    }

    pub(crate) fn judges_trees(self) -> bool {
        self.runs_checks()
            || matches!(self.family(), "git" | "race")
            || matches!(self, Self::ContractJudge | Self::PlanFallback)
    }

    pub(crate) fn runs_checks(self) -> bool {
        matches!(self.family(), "project" | "test" | "fix" | "iteration")
            || self == Self::ContractVerify
    }

    /// Whether it adds to the run's record.
    pub(crate) fn records(self) -> bool {
        !self.is_outside()
            && !self.delivers()
            && !matches!(self.family(), "git" | "project" | "race" | "memory" | "code" | "run")
    }

    fn family(self) -> &'static str {
        self.as_str().split('.').next().unwrap_or_default()
    }
}

impl Parameter {
    /// The value in its own type, or `None` for an optional one that is empty.
    pub(crate) fn accept(&self, value: Value) -> Result<Option<Value>, String> {
        let name = self.name;
        if matches!(self.shape, Shape::Any) {
            return Ok(Some(value));
        }
        if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
            return if self.is_required { Err(format!("\"{name}\" is empty")) } else { Ok(None) };
        }
        let typed = |kind, value| Arg { name: name.into(), kind, ..Arg::default() }.accept(value);
        let accepted = match self.shape {
            Shape::Data | Shape::Any => value,
            Shape::Text | Shape::Step | Shape::OneOf(_) => typed(ArgType::String, value)?,
            Shape::Flag => typed(ArgType::Boolean, value)?,
            Shape::Count => Some(typed(ArgType::Integer, value)?)
                .filter(|count| count.as_i64() > Some(0))
                .ok_or(format!("\"{name}\" must be above 0"))?,
            Shape::Time => {
                let time = parse_time(typed(ArgType::String, value)?.as_str().unwrap_or_default())?;
                time.as_secs().max(1).into()
            }
            Shape::Words => {
                let list = typed(
                    ArgType::List,
                    if value.is_number() { value.to_string().into() } else { value },
                )?;
                let items = list.as_array().into_iter().flatten();
                let said = items.filter(|item| !item.is_null() && **item != "");
                said.map(|item| typed(ArgType::String, item.clone())).collect::<Result<_, _>>()?
            }
        };
        Ok(Some(accepted))
    }
}

impl File<'_, '_> {
    pub(super) fn action(
        &mut self,
        node: &Node,
        with: Option<&Node>,
        index: StepIndex,
    ) -> Option<Kind> {
        let action: Action = self.one_of(node, "action", Action::WORDS)?.parse().ok()?;
        self.allows(action, node.referenced);
        if action == Action::RunStart && !self.shared.ceilings.is_empty() {
            self.read.note(
                node.referenced,
                "run.start cannot be held to the \"needs\" around it; use \"call\"",
            );
        }
        let takes = action.signature().takes;
        let known: Vec<_> = takes.iter().map(|parameter| parameter.name).collect();
        let fields =
            with.map(|with| self.read.fields(with, action.as_str(), &known)).unwrap_or_default();
        // A mistyped key is reported once, not again as a key that is missing.
        let is_meant = |name| {
            fields.0.iter().any(|(key, _)| closest(&key.value, known.iter().copied()) == Some(name))
        };
        let mut given = BTreeMap::new();
        for parameter @ Parameter { name, .. } in takes {
            match fields.get(name) {
                Some(value) => {
                    given.extend(self.given(parameter, value, index).map(|it| ((*name).into(), it)))
                }
                None if let Some(credential) = parameter.credential => {
                    given.insert(
                        (*name).into(),
                        format!("{{{{ credentials.{credential} }}}}").into(),
                    );
                }
                None if parameter.is_required && !is_meant(name) => self
                    .read
                    .note(node.referenced, format!("{action} needs \"{name}\" under \"with\"")),
                None => {}
            }
        }
        Some(Kind::Action { action, with: given })
    }

    /// A template, or a list of them. What holds no template is checked now, and the rest once it has a value.
    fn given(&mut self, parameter: &Parameter, node: &Node, index: StepIndex) -> Option<Value> {
        let source = match (parameter.shape, &node.value) {
            (Shape::OneOf(words), _) => return self.one_of(node, "choice", words).map(Value::from),
            (Shape::Step, Yaml::Scalar(id)) if !id.to_string().contains('{') => {
                let id = self.read.text(node)?;
                self.mentions.push((index, node.referenced, Mention::SendBack(Some(id.clone()))));
                return Some(id.into());
            }
            (Shape::Words, Yaml::List(_)) | (Shape::Data | Shape::Any, _) => {
                return self.templates(node, index);
            }
            _ => self.template(node, Form::Text, index)?,
        };
        if !source.contains('{')
            && let Err(error) = parameter.accept(source.as_str().into())
        {
            self.read.note(node.referenced, error);
        }
        Some(source.into())
    }

    fn templates(&mut self, node: &Node, index: StepIndex) -> Option<Value> {
        Some(match &node.value {
            Yaml::List(items) => items.iter().filter_map(|it| self.templates(it, index)).collect(),
            Yaml::Map(fields) => fields
                .iter()
                .filter_map(|(key, it)| Some((key.value.clone(), self.templates(it, index)?)))
                .collect(),
            Yaml::Scalar(Value::String(_)) => self.template(node, Form::Text, index)?.into(),
            Yaml::Scalar(other) => other.clone(),
        })
    }
}
