//! The arguments of the tools that work only inside a turn.

use flowsmith_protocol::Tier;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadContext {
    #[serde(default)]
    pub key: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WriteArtifact {
    /// A file name, such as review.md
    pub name: String,
    pub content: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    pub question: String,
    /// Answers to pick from. The user may give another
    #[serde(default)]
    pub options: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handoff {
    pub summary: String,
    #[serde(default)]
    pub decisions: Vec<String>,
    #[serde(default)]
    pub open_steps: Vec<String>,
    /// Have a fresh context go on with the task once you end your turn
    #[serde(default)]
    pub successor: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Heartbeat {
    #[serde(default)]
    pub note: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Commit {
    pub message: String,
    /// In the user's own checkout: the files to commit. By default, all that changed
    #[serde(default)]
    pub paths: Vec<String>,
    /// In the user's own checkout: a new branch to commit on
    #[serde(default)]
    pub branch: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Delegate {
    /// Up to 8. They share your files, so give each its own
    pub tasks: Vec<Task>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub task: String,
    /// read-only (the default), workspace-write or full-access; at most the session's own
    #[serde(default = "read_only")]
    #[schemars(with = "String")]
    pub tier: Tier,
    /// By default, the one that you are
    #[serde(default)]
    pub agent: String,
    #[serde(default)]
    pub model: String,
    /// A folder inside yours to work in, such as one project
    #[serde(default)]
    pub folder: String,
}

fn read_only() -> Tier {
    Tier::ReadOnly
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposePlan {
    /// Complete in itself
    pub task: String,
    /// How you would go about it, for the user
    pub approach: String,
    /// If absent, standard: the stages requirement, design, develop, test, review. Or `default`: one agent and checks
    #[serde(default)]
    pub workflow: String,
    /// The stages to keep. By default, all
    #[serde(default)]
    pub stages: Vec<String>,
    /// Names or paths of the repositories to read. By default, all here
    #[serde(default)]
    pub repos: Vec<String>,
    /// Names of those to change. By default, all
    #[serde(default)]
    pub write_in: Vec<String>,
}
