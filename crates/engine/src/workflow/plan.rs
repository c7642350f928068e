//! A checked workflow, with the workflows that it calls inlined. A run stores its plan.

use std::collections::BTreeMap;

use flowsmith_protocol::{
    Grant, HookInfo, Isolation, Landing, Permit, StageInfo, StageScope, StepKind, Tier, words,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Action, FileSchedule, Remark};

/// A place in [`Plan::steps`].
pub type StepIndex = usize;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    #[serde(default)]
    pub description: Option<String>,
    pub isolation: Isolation,
    pub needs_task: bool,
    pub args: Vec<Arg>,
    pub budget: Budget,
    /// Whether stages without a gate pass on unasked.
    #[serde(default)]
    pub auto: bool,
    #[serde(default)]
    pub landing: Landing,
    /// The argument that lists a race's entrants.
    #[serde(default)]
    pub race: Option<String>,
    /// The stages of the library that it refers to.
    #[serde(default)]
    pub references: Vec<String>,
    /// It is for other workflows to call, and no list offers it.
    #[serde(default)]
    pub is_part: bool,
    #[serde(default)]
    pub launch: Vec<Remark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abbreviation: Option<String>,
    /// It does not start where it would be unconfined.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_sandbox: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<FileSchedule>,
    /// Every step at any depth. The first is a group that stands for the workflow itself.
    pub steps: Vec<Step>,
}

words! {
    #[derive(Default)]
    ArgType {
        #[default]
        String = "string",
        Number = "number",
        Integer = "integer",
        Boolean = "boolean",
        List = "list",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arg {
    pub name: String,
    pub kind: ArgType,
    /// Without one, the argument is required.
    pub default: Option<Value>,
    pub description: Option<String>,
    /// The values that it, or each item of a list, may have. Without any, all of its type.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub turns: Option<u32>,
    pub minutes: Option<f64>,
    pub usd: Option<f64>,
    /// For a schedule: across its runs of 24 hours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub daily_turns: Option<u32>,
}

words! {
    #[derive(Default)]
    OnFailure {
        #[default]
        Fail = "fail",
        Continue = "continue",
        Ask = "ask",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub parent: Option<StepIndex>,
    /// The group that stands for the file this step is in: the first step, or a call. Ids are unique within it.
    pub file: StepIndex,
    pub kind: Kind,
    pub condition: Option<String>,
    pub depends_on: Vec<StepIndex>,
    /// Further tries after the first.
    pub retries: u32,
    pub retry_delay_ms: u64,
    /// Above 1, each delay is this many times the last.
    pub retry_growth: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_max_delay_ms: Option<u64>,
    pub timeout_ms: Option<u64>,
    /// `None` where it has just what its kind has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) permit: Option<Permit>,
    pub on_failure: OnFailure,
    pub project: Option<String>,
    /// Safe to run again when it is not known whether it finished.
    pub idempotent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
}

/// What a step was lowered from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A group of the stage's work, and then a gate.
    Stage(Box<StageInfo>),
    Hook(Box<HookInfo>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Kind {
    Agent(Agent),
    Run {
        command: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        bash: bool,
    },
    Check {
        command: String,
    },
    Action {
        action: Action,
        with: BTreeMap<String, Value>,
    },
    Gate(Gate),
    Wait {
        ms: u64,
        /// Gives the time in place of `ms`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        template: Option<String>,
    },
    Group(Group),
}

impl Default for Kind {
    fn default() -> Self {
        Self::Group(Group::default())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agent {
    pub prompt: String,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub tier: Option<Tier>,
    pub document: Option<String>,
    pub schema: Option<Value>,
    pub skills: Vec<String>,
    /// All that it may use. `None` leaves it its own.
    pub tools: Option<Vec<Grant>>,
    /// The run's diff follows the prompt.
    pub with_diff: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gate {
    pub send_back: Option<StepIndex>,
    pub message: Option<String>,
    /// Makes the gate ask for text in place of an approval.
    pub question: Option<String>,
    /// Templates. One that gives a list stands for its items.
    pub options: Vec<String>,
    /// The answer when none is given, or nobody is there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// Makes the gate ask for agreement to this, and approve no files.
    pub confirm: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Group {
    /// In the order that they run: after what they depend on, and otherwise as written.
    pub steps: Vec<StepIndex>,
    /// How many steps, or lanes of a `for_each`, run at once.
    pub width: usize,
    /// An expression that lowers `width` when the group starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parallel: Option<String>,
    /// For the group that stands for a file: what each agent inside it is told as well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    pub for_each: Option<Items>,
    pub repeat: Option<Repeat>,
    pub call: Option<Call>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Items {
    Projects,
    /// Those of the record's plan that are not done.
    Tasks,
    List(Vec<Value>),
    Expression(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    pub until: String,
    pub max: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub workflow: String,
    pub args: Vec<Arg>,
    /// Strings are templates.
    pub with: BTreeMap<String, Value>,
}

impl Budget {
    /// Each limit is the lower of the two.
    pub fn lower_to(&mut self, asked: flowsmith_protocol::method::RunBudget) {
        let least = |a: Option<f64>, b| a.into_iter().chain(b).reduce(f64::min);
        self.turns = self.turns.into_iter().chain(asked.turns).min();
        (self.minutes, self.usd) = (least(self.minutes, asked.minutes), least(self.usd, asked.usd));
    }
}

impl Agent {
    /// The run's tier serves where the step names none, and is the most that any gets.
    pub fn tier_under(&self, run: Option<Tier>) -> Tier {
        self.tier.into_iter().chain(run).min().unwrap_or_default()
    }
}

impl Step {
    pub fn group(&self) -> Option<&Group> {
        if let Kind::Group(group) = &self.kind { Some(group) } else { None }
    }

    fn agent(&self) -> Option<&Agent> {
        if let Kind::Agent(agent) = &self.kind { Some(agent) } else { None }
    }

    pub fn stage(&self) -> Option<&StageInfo> {
        if let Some(Role::Stage(stage)) = &self.role { Some(stage) } else { None }
    }

    pub fn hook(&self) -> Option<&HookInfo> {
        if let Some(Role::Hook(hook)) = &self.role { Some(hook) } else { None }
    }

    /// The fields that it has beyond those of every step.
    pub(crate) fn gives(&self) -> &'static [&'static str] {
        if let Kind::Action { action, .. } = self.kind { action.signature().gives } else { &[] }
    }

    pub(crate) fn step_kind(&self) -> StepKind {
        match &self.kind {
            Kind::Agent(_) => StepKind::Agent,
            Kind::Run { .. } => StepKind::Run,
            Kind::Check { .. } => StepKind::Check,
            Kind::Action { .. } => StepKind::Action,
            Kind::Gate(_) => StepKind::Gate,
            Kind::Wait { .. } => StepKind::Wait,
            Kind::Group(Group { call: Some(_), .. }) => StepKind::Call,
            Kind::Group(_) => StepKind::Group,
        }
    }
}

impl Plan {
    pub fn uses(&self, wanted: Action) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(step.kind, Kind::Action { action, .. } if action == wanted))
    }

    pub fn keeps_record(&self) -> bool {
        let records =
            |step: &Step| matches!(step.kind, Kind::Action { action, .. } if action.records());
        self.steps.iter().any(records)
    }

    /// Whether the run judges git trees, which a plain folder does not have.
    pub fn needs_git(&self) -> bool {
        let judges = |step: &Step| match step.kind {
            Kind::Action { action, .. } => action.judges_trees(),
            _ => matches!(step.kind, Kind::Check { .. }),
        };
        self.isolation == Isolation::Worktree || self.steps.iter().any(judges)
    }

    pub fn stages(&self) -> impl Iterator<Item = &StageInfo> {
        self.steps.iter().filter_map(Step::stage)
    }

    /// Its stages, each with the tier that it gets in a run of this one.
    pub fn stages_under(&self, run: Option<Tier>) -> impl Iterator<Item = StageInfo> {
        self.steps.iter().enumerate().filter_map(move |(index, step)| {
            let stage = step.stage()?;
            let agent = self.steps[index..].iter().find_map(Step::agent)?;
            Some(StageInfo { tier: agent.tier_under(run), ..stage.clone() })
        })
    }

    pub fn hooks(&self) -> impl Iterator<Item = &HookInfo> {
        self.steps.iter().filter_map(Step::hook)
    }

    /// False for a project that the stages that write all leave out, which hooks then only read too.
    pub fn may_change(&self, project: &str) -> bool {
        let mut writers = self.stages().filter(|stage| stage.tier != Tier::ReadOnly).peekable();
        writers.peek().is_none()
            || writers.any(|stage| stage.projects.iter().any(|it| it == project))
    }

    pub fn is_staged(&self) -> bool {
        self.stages().next().is_some()
    }

    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.steps.iter().filter_map(Step::agent)
    }
}

/// The step itself, then each group around it.
pub(crate) fn lineage(steps: &[Step], step: StepIndex) -> impl Iterator<Item = StepIndex> {
    std::iter::successors(Some(step), |&step| steps[step].parent)
}

/// The stage before the step `before` that writes the code: the first that may write, preferably with lanes.
pub(crate) fn developer(steps: &[Step], before: StepIndex) -> Option<StepIndex> {
    let stages =
        steps[..before].iter().enumerate().filter_map(|(index, it)| Some((index, it.stage()?)));
    let writers = stages.filter(|(_, stage)| stage.tier != Tier::ReadOnly);
    writers.min_by_key(|(_, stage)| stage.scope != StageScope::Projects).map(|(index, _)| index)
}

pub(crate) fn has_agent(steps: &[Step], step: StepIndex) -> bool {
    match steps[step].group() {
        Some(group) => group.steps.iter().any(|&inner| has_agent(steps, inner)),
        None => matches!(steps[step].kind, Kind::Agent(_)),
    }
}
