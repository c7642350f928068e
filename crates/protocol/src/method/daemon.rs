//! Parameters and results of the methods about the connection, the daemon, its agents and its settings.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{BroughtSchedule, DeviceView, Environment, ServiceView};
use crate::{AgentView, Fault, ModelView, RunId, SessionId, WorkspaceId, words};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Hello {
    pub token: String,
    pub protocol: u32,
    /// The name or key of a paired host. The rest of the connection, from this reply on, is then with that host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub host: Option<String>,
}

words! {
    Role {
        Person = "person",
        Agent = "agent",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Welcome {
    pub role: Role,
    /// The daemon's release.
    pub version: String,
    /// Set when the caller is a paired device.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub device: Option<DeviceView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DaemonStatus {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DaemonView {
    pub pid: u32,
    /// Holds no secret.
    pub url: String,
    pub version: String,
    pub home: PathBuf,
    /// The runs that are working now.
    pub running: Vec<RunId>,
    #[serde(default)]
    pub service: ServiceView,
}

/// Stops every process and exits; the connection closes when it has. Runs go on at the next start.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DaemonStop {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AgentList {
    /// Ask the package registries for newer releases.
    #[serde(default)]
    pub updates: bool,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AgentStatus {
    #[serde(flatten)]
    pub view: AgentView,
    /// A newer release.
    pub update: Option<String>,
    pub update_error: Option<String>,
}

/// Asks the agent if it has never listed its models, or not for a week. No token is spent.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ModelList {
    pub agent: Option<String>,
    #[serde(default)]
    pub refresh: bool,
    pub change: Option<ModelChange>,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ModelChange {
    Add { id: String },
    Remove { id: String },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Models {
    pub agent: String,
    pub models: Vec<ModelView>,
    /// The ids of those that a person added. A refresh keeps them.
    pub added: Vec<String>,
    /// Why the agent could not be asked.
    pub fault: Option<Fault>,
}

/// Shows the commands that a repository brings and, given their digest, trusts them.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ProjectTrust {
    pub folder: PathBuf,
    #[serde(default)]
    pub change: Option<TrustChange>,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TrustChange {
    Grant {
        digest: String,
        /// The digests of the schedules that were shown too. Others stay as they are.
        #[serde(default)]
        #[ts(optional)]
        schedules: Option<Vec<String>>,
    },
    Revoke,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TrustView {
    pub repo: PathBuf,
    pub setup: Option<String>,
    /// What it asks of the sandbox, a line each. With none of these and no set-up, nothing needs trust.
    pub grants: Vec<String>,
    pub digest: String,
    /// About the set-up and the grants. Each schedule is trusted by itself.
    pub trusted: bool,
    #[serde(default)]
    pub schedules: Vec<BroughtSchedule>,
}

/// Tells the daemon that a repository or folder has moved.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ProjectRelink {
    pub from: PathBuf,
    pub to: PathBuf,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Relinked {
    pub runs: Vec<RunId>,
    pub sessions: Vec<SessionId>,
    #[serde(default)]
    pub workspaces: Vec<WorkspaceId>,
}

/// Ends a watch, or stops waiting for a reply. `id` is that request's, which then gets no reply. A request that
/// changes something in several steps is not ended, and is answered as usual.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RequestCancel {
    pub id: serde_json::Value,
}

/// The cockpit's address, with a code that one browser can swap for a token.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BrowserInvite {}

/// Swaps a code for a token.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BrowserSignIn {
    pub code: String,
}

/// Ends every browser's token.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BrowserSignOut {}

/// `overview/changed` follows each change.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct OverviewWatch {}

/// The person's `config.yaml`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SettingsRead {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SettingsView {
    pub path: PathBuf,
    /// Empty when there is no file.
    pub text: String,
    pub digest: String,
    /// Why the file is not valid.
    pub problem: Option<String>,
}

/// Refused if `text` is not valid, or if the file no longer has `digest`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SettingsWrite {
    pub text: String,
    pub digest: String,
}
