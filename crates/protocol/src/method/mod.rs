//! The method table: each method's name, parameters, result and who may call it.
//!
//! A connection calls `hello` first. Paths are absolute. A method that changes something takes a `command` id of the
//! client's choosing: sent again with the same id, it does nothing twice and answers with the same run or session.

mod inventory;

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use self::inventory::*;
use crate::inventory::{
    AssetView, ExtensionOutcome, ExtensionsView, ImportView, MarketView, MeterReading, MeterView,
    Placement, PreviewView,
};
use crate::{
    AgentView, Answer, Continuity, Dirty, Fault, GateId, GateView, Item, LogEntry, LogId,
    ModelView, RunId, RunPreview, RunSummary, RunView, SessionId, SessionView, Spending, Tier,
    Timestamp, words,
};

/// Who may call a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// No credential needed.
    Anyone,
    /// A person, or an agent about its own run or session.
    Agent,
    Person,
}

/// Implemented by a method's parameters.
pub trait Method: Serialize + DeserializeOwned {
    const NAME: &str;
    type Result: Serialize + DeserializeOwned;
}

macro_rules! methods {
    ($($params:ident = $name:literal -> $result:ty, $access:ident;)+) => {
        $(impl Method for $params {
            const NAME: &str = $name;
            type Result = $result;
        })+

        pub const TABLE: &[(&str, Access)] = &[$(($name, Access::$access)),+];

        /// Any request, parsed.
        #[derive(Clone, Debug)]
        pub enum Call {
            $($params($params)),+
        }

        impl Call {
            /// `None` for a name that is not in the table.
            pub fn parse(name: &str, params: serde_json::Value) -> Option<serde_json::Result<Self>> {
                match name {
                    $($name => Some(serde_json::from_value(params).map(Self::$params)),)+
                    _ => None,
                }
            }
        }
    };
}

methods! {
    Hello = "hello" -> Welcome, Anyone;
    DaemonStatus = "daemon/status" -> DaemonView, Agent;
    DaemonStop = "daemon/stop" -> (), Person;
    AgentList = "agent/list" -> Vec<AgentStatus>, Person;
    ModelList = "model/list" -> Models, Person;
    ProjectTrust = "project/trust" -> TrustView, Person;
    ProjectRelink = "project/relink" -> Relinked, Person;
    RunPlan = "run/plan" -> RunPreview, Person;
    RunStart = "run/start" -> RunView, Person;
    RunList = "run/list" -> Vec<RunSummary>, Person;
    RunGet = "run/get" -> RunView, Agent;
    RunWatch = "run/watch" -> RunView, Agent;
    RunLogs = "run/logs" -> Vec<LogEntry>, Agent;
    RunDiff = "run/diff" -> DiffPage, Agent;
    RunControl = "run/control" -> RunView, Person;
    RunClean = "run/clean" -> Vec<Cleaned>, Person;
    GateList = "gate/list" -> Vec<GateView>, Person;
    GateAnswer = "gate/answer" -> Answered, Person;
    SessionSend = "session/send" -> SessionView, Person;
    SessionList = "session/list" -> Vec<SessionView>, Person;
    SessionWatch = "session/watch" -> SessionView, Agent;
    SessionInterrupt = "session/interrupt" -> SessionView, Person;
    LogRead = "log/read" -> LogPage, Agent;
    ToolList = "tool/list" -> Vec<ToolView>, Agent;
    ToolCall = "tool/call" -> String, Agent;
    UsageList = "usage/list" -> Vec<Spending>, Person;
    AssetList = "asset/list" -> Vec<AssetView>, Person;
    SkillSearch = "skill/search" -> MarketView, Person;
    SkillShow = "skill/show" -> PreviewView, Person;
    SkillInstall = "skill/install" -> Vec<Placement>, Person;
    SkillRemove = "skill/remove" -> Vec<Placement>, Person;
    ImportList = "import/list" -> Vec<ImportView>, Person;
    ImportSession = "import/session" -> Imported, Person;
    ExtensionList = "extension/list" -> ExtensionsView, Person;
    ExtensionAct = "extension/act" -> ExtensionOutcome, Person;
    MeterRead = "meter/read" -> Vec<MeterReading>, Person;
    MeterList = "meter/list" -> MeterCatalogue, Person;
    MeterInstall = "meter/install" -> MeterView, Person;
    MeterRemove = "meter/remove" -> MeterView, Person;
}

/// The caller's environment, for the work to inherit. It is held in memory and never stored.
/// Without it, the work gets the daemon's own with the login shell's `PATH`.
pub type Environment = Option<BTreeMap<String, String>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub token: String,
    pub protocol: u32,
}

words! {
    Role {
        Person = "person",
        Agent = "agent",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub role: Role,
    /// The daemon's release.
    pub version: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DaemonStatus {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DaemonView {
    pub pid: u32,
    /// Holds no secret.
    pub url: String,
    pub version: String,
    pub home: PathBuf,
    /// The runs that are working now.
    pub running: Vec<RunId>,
}

/// Stops every process and exits; the connection closes when it has. Runs go on at the next start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DaemonStop {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentList {
    /// Ask the package registries for newer releases.
    #[serde(default)]
    pub updates: bool,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentStatus {
    #[serde(flatten)]
    pub view: AgentView,
    /// A newer release.
    pub update: Option<String>,
    pub update_error: Option<String>,
}

/// Asks the agent if it has never listed its models, or not for a week. No token is spent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelList {
    pub agent: Option<String>,
    #[serde(default)]
    pub refresh: bool,
    pub change: Option<ModelChange>,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ModelChange {
    Add { id: String },
    Remove { id: String },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Models {
    pub agent: String,
    pub models: Vec<ModelView>,
    /// The ids of those that a person added. A refresh keeps them.
    pub added: Vec<String>,
    /// Why the agent could not be asked.
    pub fault: Option<Fault>,
}

/// Shows the commands that a repository brings and, given their digest, trusts them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectTrust {
    pub folder: PathBuf,
    #[serde(default)]
    pub change: Option<TrustChange>,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TrustChange {
    Grant { digest: String },
    Revoke,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrustView {
    pub repo: PathBuf,
    pub setup: Option<String>,
    /// What it asks of the sandbox, a line each. With none of these and no set-up, nothing needs trust.
    pub grants: Vec<String>,
    pub digest: String,
    pub trusted: bool,
}

/// Tells the daemon that a repository or folder has moved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectRelink {
    pub from: PathBuf,
    pub to: PathBuf,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relinked {
    pub runs: Vec<RunId>,
    pub sessions: Vec<SessionId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRequest {
    /// Where the caller stands. A workflow's path is relative to it, and it is the repository when `repos` is empty.
    pub folder: PathBuf,
    pub task: String,
    /// A name or a file; `default` when absent. `flowsmith check` runs `builtin:check`.
    pub workflow: Option<String>,
    pub repos: Vec<PathBuf>,
    /// The branch to start from and land on, in place of each repository's current one.
    pub base: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub tier: Option<Tier>,
    #[serde(flatten)]
    pub continuity: Continuity,
    /// From `--arg K=V`, as typed.
    pub args: BTreeMap<String, String>,
    /// Words that the client did not know, for the workflow's own flags: `["--ticket", "12", "--quick"]`.
    /// One word that is neither a flag nor a flag's value is the task, when `task` is empty.
    pub flags: Vec<String>,
    pub dirty: Option<Dirty>,
    pub env: Environment,
}

/// Makes every check that `run/start` makes, and changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunPlan {
    #[serde(flatten)]
    pub request: RunRequest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunStart {
    pub command: String,
    #[serde(flatten)]
    pub request: RunRequest,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunList {
    pub limit: Option<usize>,
}

/// Looks at the run's folders first, so that an edit shows as `stale`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunGet {
    pub run: RunId,
}

/// As `run/get`; `run/changed` then follows each change for as long as the connection lasts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunWatch {
    pub run: RunId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunLogs {
    pub run: RunId,
}

/// The run's work as a unified diff, a page at a time. With several projects, paths start with the project's name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunDiff {
    pub run: RunId,
    /// The last page's `next`; absent for the first page.
    pub cursor: Option<String>,
    /// Whether to include the contents of binary files, as `git apply` needs them.
    #[serde(default)]
    pub binary: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DiffPage {
    pub text: String,
    pub next: Option<String>,
}

/// Answers once the action is complete: the processes are gone, the worktrees removed or back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunControl {
    pub command: String,
    pub run: RunId,
    pub action: Control,
    /// For `resume` and `rewind`.
    pub env: Environment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Control {
    /// Stops, and keeps the worktrees and branches.
    Abort,
    /// Goes on from where a failed or aborted run stopped. Finished steps stay finished.
    Resume,
    /// Runs a step and all after it again, on the files as they are.
    Rewind { step: String, message: Option<String> },
    /// Stops, and removes the worktrees and branches.
    Discard,
    /// Takes back the last merge, discard or clean-up.
    Undo,
}

/// Removes the worktrees of runs that ended at least this long ago. Their branches stay.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunClean {
    pub older_than_ms: u64,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cleaned {
    pub run: RunId,
    pub paths: Vec<PathBuf>,
    /// Why the worktrees were left alone.
    pub kept: Option<String>,
}

/// Every open gate, of runs and of sessions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GateList {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GateAnswer {
    pub command: String,
    pub gate: GateId,
    pub answer: Answer,
    /// For a run that lost its environment in a restart.
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answered {
    pub gate: GateId,
    pub run: Option<RunId>,
    pub session: Option<SessionId>,
}

/// Starts a turn, or queues it behind the one that is running, and answers at once with that turn. What is absent
/// carries over from the session's last message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionSend {
    pub command: String,
    /// Absent for a new session in `folder`.
    pub session: Option<SessionId>,
    pub folder: PathBuf,
    pub message: String,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub tier: Option<Tier>,
    /// Images and other files. They are copied.
    #[serde(default)]
    pub attachments: Vec<PathBuf>,
    /// The agent only reads, and has delegates do the work.
    pub orchestrate: Option<bool>,
    #[serde(flatten)]
    pub continuity: Continuity,
    pub env: Environment,
}

/// The chats, newest first, without the sessions of runs and delegates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionList {
    pub limit: Option<usize>,
}

/// `session/changed` follows each change for as long as the connection lasts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionWatch {
    pub session: SessionId,
    /// The turn to show, in place of the latest.
    pub turn: Option<u32>,
}

/// Answers once the turn has ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionInterrupt {
    pub session: SessionId,
}

/// Reads a log from a cursor. The reader sets the pace, so nothing piles up for a slow one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogRead {
    pub log: LogId,
    /// 0, or an earlier page's `next`.
    #[serde(default)]
    pub cursor: u64,
    /// Skips to about this many bytes before the end, if that is past `cursor`.
    pub tail: Option<u64>,
    /// With nothing to read yet, waits until there is or the log ends.
    #[serde(default)]
    pub wait: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogPage {
    pub items: Vec<Item>,
    pub next: u64,
    /// Nothing follows, now or later.
    pub ended: bool,
}

/// The tools that the caller has, as MCP offers them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolList {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolView {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: serde_json::Value,
}

/// For an agent in a turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    #[serde(default)]
    pub arguments: serde_json::Value,
}

/// Oldest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UsageList {
    #[serde(default)]
    pub since: Timestamp,
}
