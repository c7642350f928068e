//! The method table: each method's name, parameters, result and who may call it.
//!
//! A connection calls `hello` first. Paths are absolute. A method that changes something takes a `command` id of the
//! client's choosing: sent again with the same id, it does nothing twice and answers with the same run or session.

mod appearance;
mod bot;
mod credential;
mod daemon;
mod data;
mod health;
mod index;
mod inventory;
mod issue;
mod library;
mod memory;
mod outside;
mod pet;
mod prompt;
mod push;
mod reflection;
mod remote;
mod routing;
mod run;
mod schedule;
mod session;
mod sharing;
mod spell;
mod terminal;
mod wiring;
mod workspace;

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Serialize, de::DeserializeOwned};

pub use self::{
    appearance::*, bot::*, credential::*, daemon::*, data::*, health::*, index::*, inventory::*,
    issue::*, library::*, memory::*, outside::*, pet::*, prompt::*, push::*, reflection::*,
    remote::*, routing::*, run::*, schedule::*, session::*, sharing::*, spell::*, terminal::*,
    wiring::*, workspace::*,
};
use crate::{
    ChatMatch, ChatSummary, CodeMap, CoveringTest, EditorView, FileContent, FileDiff, FolderView,
    GateView, IndexView, Learning, LogEntry, Overview, ProjectChanges, RunPreview, RunSummary,
    RunView, SearchResults, SessionView, Spending, SymbolView, TurnView, WorkspaceView,
    inventory::{
        AssetView, ExtensionOutcome, ExtensionsView, ImportView, MarketView, MeterReading,
        MeterView, Placement, PreviewView,
    },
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

        #[cfg(test)]
        pub(crate) fn describe(to: &mut crate::typescript::Declarations) {
            $(to.method::<$params, $result>($name);)+
        }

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
    RequestCancel = "request/cancel" -> (), Agent;
    BrowserInvite = "browser/invite" -> String, Person;
    BrowserSignIn = "browser/sign-in" -> String, Anyone;
    BrowserSignOut = "browser/sign-out" -> (), Person;
    DaemonStatus = "daemon/status" -> DaemonView, Agent;
    DaemonStop = "daemon/stop" -> (), Person;
    DaemonRetire = "daemon/retire" -> Vec<String>, Person;
    DataUsage = "data/usage" -> Vec<DataPart>, Person;
    DataExport = "data/export" -> Exported, Person;
    OverviewWatch = "overview/watch" -> Overview, Person;
    SettingsRead = "settings/read" -> SettingsView, Person;
    SettingsWrite = "settings/write" -> SettingsView, Person;
    AppearanceGet = "appearance/get" -> AppearanceView, Person;
    AppearanceWatch = "appearance/watch" -> AppearanceView, Person;
    AppearanceSet = "appearance/set" -> AppearanceView, Person;
    AppearanceReset = "appearance/reset" -> AppearanceView, Person;
    AppearanceFile = "appearance/file" -> String, Person;
    CredentialList = "credential/list" -> Vec<CredentialView>, Person;
    CredentialSet = "credential/set" -> CredentialView, Person;
    CredentialDelete = "credential/delete" -> CredentialView, Person;
    RemoteGet = "remote/get" -> RemoteView, Person;
    RemoteWatch = "remote/watch" -> RemoteView, Person;
    RemoteSet = "remote/set" -> RemoteView, Person;
    DeviceInvite = "device/invite" -> Invitation, Person;
    DeviceUninvite = "device/uninvite" -> (), Person;
    DeviceEdit = "device/edit" -> DeviceView, Person;
    DeviceRevoke = "device/revoke" -> DeviceView, Person;
    HostAdd = "host/add" -> HostView, Person;
    HostEdit = "host/edit" -> HostView, Person;
    HostRemove = "host/remove" -> HostRemoved, Person;
    PushSet = "push/set" -> (), Person;
    PushTest = "push/test" -> (), Person;
    PushHold = "push/hold" -> (), Person;
    BotList = "bot/list" -> Vec<BotView>, Person;
    BotAdd = "bot/add" -> BotView, Person;
    BotRemove = "bot/remove" -> (), Person;
    BotInvite = "bot/invite" -> BotCode, Person;
    BotUnbind = "bot/unbind" -> BotPerson, Person;
    AgentList = "agent/list" -> Vec<AgentStatus>, Person;
    ModelList = "model/list" -> Models, Person;
    ProjectTrust = "project/trust" -> TrustView, Person;
    ProjectRelink = "project/relink" -> Relinked, Person;
    WorkspaceCreate = "workspace/create" -> WorkspaceView, Person;
    WorkspaceList = "workspace/list" -> Vec<WorkspaceView>, Person;
    WorkspaceControl = "workspace/control" -> WorkspaceView, Person;
    ChangeList = "change/list" -> Vec<ProjectChanges>, Person;
    ChangeDiff = "change/diff" -> FileDiff, Person;
    FileList = "file/list" -> FolderView, Person;
    FileRead = "file/read" -> FileContent, Person;
    FileFind = "file/find" -> Vec<String>, Person;
    FolderList = "folder/list" -> FolderView, Person;
    EditorList = "editor/list" -> Vec<EditorView>, Person;
    EditorOpen = "editor/open" -> (), Person;
    WorkflowList = "workflow/list" -> Vec<WorkflowView>, Person;
    LibraryList = "library/list" -> Vec<LibraryEntry>, Person;
    LibraryRead = "library/read" -> LibraryFile, Person;
    LibraryCheck = "library/check" -> Vec<LibraryProblem>, Person;
    LibraryWrite = "library/write" -> LibraryFile, Person;
    LibraryDelete = "library/delete" -> LibraryDeleted, Person;
    SpellList = "spell/list" -> Vec<SpellView>, Person;
    SpellConvert = "spell/convert" -> String, Person;
    DemoStart = "demo/start" -> RunView, Person;
    RunPlan = "run/plan" -> RunPreview, Person;
    RunStart = "run/start" -> RunView, Person;
    RunEnsure = "run/ensure" -> Ensured, Person;
    IssueGet = "issue/get" -> IssueView, Person;
    RunList = "run/list" -> Vec<RunSummary>, Person;
    RunGet = "run/get" -> RunView, Agent;
    RunWatch = "run/watch" -> RunView, Agent;
    RunLogs = "run/logs" -> Vec<LogEntry>, Agent;
    RunDiff = "run/diff" -> DiffPage, Agent;
    RunDocument = "run/document" -> String, Agent;
    RunControl = "run/control" -> RunView, Person;
    RunClean = "run/clean" -> Vec<Cleaned>, Person;
    ScheduleList = "schedule/list" -> Vec<ScheduleView>, Person;
    ScheduleWatch = "schedule/watch" -> ScheduleBoard, Person;
    SchedulePreview = "schedule/preview" -> NextTimes, Person;
    ScheduleCreate = "schedule/create" -> ScheduleCreated, Person;
    ScheduleControl = "schedule/control" -> ScheduleView, Person;
    ScheduleExecutions = "schedule/executions" -> Vec<Execution>, Person;
    WorkerList = "worker/list" -> Vec<BackgroundWorker>, Person;
    GateList = "gate/list" -> Vec<GateView>, Person;
    GateAnswer = "gate/answer" -> Answered, Person;
    GateAsk = "gate/ask" -> SessionView, Person;
    SessionSend = "session/send" -> SessionView, Person;
    SessionList = "session/list" -> Vec<SessionView>, Person;
    SessionWatch = "session/watch" -> SessionView, Agent;
    SessionInterrupt = "session/interrupt" -> SessionView, Person;
    SessionTurns = "session/turns" -> Vec<TurnView>, Person;
    SessionUnqueue = "session/unqueue" -> SessionView, Person;
    SessionEdit = "session/edit" -> ChatSummary, Person;
    SessionSearch = "session/search" -> Vec<ChatMatch>, Person;
    AttachmentUpload = "attachment/upload" -> PathBuf, Person;
    AttachmentRead = "attachment/read" -> FileContent, Person;
    TerminalOpen = "terminal/open" -> TerminalView, Person;
    TerminalList = "terminal/list" -> Vec<TerminalView>, Person;
    TerminalRead = "terminal/read" -> TerminalPage, Person;
    TerminalWrite = "terminal/write" -> (), Person;
    TerminalResize = "terminal/resize" -> (), Person;
    TerminalClose = "terminal/close" -> (), Person;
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
    PetList = "pet/list" -> PetsView, Person;
    PetWatch = "pet/watch" -> PetsView, Person;
    PetSet = "pet/set" -> PetsView, Person;
    PetRead = "pet/read" -> PetPicture, Person;
    PetSearch = "pet/search" -> PetOffers, Person;
    PetShow = "pet/show" -> PetPicture, Person;
    PetAdd = "pet/add" -> PetView, Person;
    PetRemove = "pet/remove" -> PetView, Person;
    IndexRefresh = "index/refresh" -> IndexView, Person;
    IndexStatus = "index/status" -> Option<IndexView>, Agent;
    IndexSearch = "index/search" -> SearchResults, Agent;
    IndexDefine = "index/define" -> Vec<SymbolView>, Agent;
    IndexOutline = "index/outline" -> Vec<SymbolView>, Agent;
    IndexTests = "index/tests" -> Vec<CoveringTest>, Agent;
    IndexMap = "index/map" -> CodeMap, Agent;
    MemoryStore = "memory/store" -> StoredLearning, Agent;
    MemoryGet = "memory/get" -> Learning, Agent;
    MemorySearch = "memory/search" -> Vec<Learning>, Agent;
    MemoryList = "memory/list" -> LearningPage, Agent;
    MemoryEdit = "memory/edit" -> Learning, Person;
    MemoryDelete = "memory/delete" -> Learning, Agent;
    MemoryStats = "memory/stats" -> MemoryView, Agent;
    MemoryExport = "memory/export" -> Transfer, Person;
    MemoryImport = "memory/import" -> Transfer, Person;
    MemoryQueue = "memory/queue" -> Vec<Noticed>, Person;
    MemoryMeditate = "memory/meditate" -> Meditation, Person;
    OutsideAsk = "outside/ask" -> Told, Person;
    OutsideList = "outside/list" -> Vec<OutsideSession>, Person;
    RouteAsk = "route/ask" -> Route, Person;
    RouteLearn = "route/learn" -> Route, Person;
    RoutePatterns = "route/patterns" -> Vec<RoutePattern>, Person;
    RouteConsolidate = "route/consolidate" -> Consolidated, Person;
    RouteTransfer = "route/transfer" -> Transferred, Person;
    RouteStats = "route/stats" -> RoutingView, Person;
    WiringPlan = "wiring/plan" -> WiringView, Person;
    WiringApply = "wiring/apply" -> WiringView, Person;
    DoctorCheck = "doctor/check" -> DoctorView, Person;
    AuditList = "audit/list" -> AuditView, Person;
    AuditFix = "audit/fix" -> AuditView, Person;
}

/// The caller's environment, for the work to inherit. It is held in memory and never stored.
/// Without it, the work gets the daemon's own with the login shell's `PATH`.
pub type Environment = Option<BTreeMap<String, String>>;
