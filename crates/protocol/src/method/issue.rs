//! Parameters and results of the methods behind `issue` and `epic`.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{RunRequest, Standpoint};
use crate::{RunSummary, RunView, words};

/// Goes on with the newest run that has this workflow, task and repository and still has its work. Starts one only if
/// there is none, so it is safe to send again.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunEnsure {
    /// A run that has ended after reaching this step goes back to it. Otherwise one that is done is left alone.
    #[serde(default)]
    pub again: Option<String>,
    /// Only a run that is under way serves.
    #[serde(default)]
    pub afresh: bool,
    #[serde(flatten)]
    pub request: RunRequest,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Ensured {
    pub how: EnsuredBy,
    pub run: RunView,
}

words! {
    EnsuredBy {
        Started = "started",
        /// It was under way.
        Found = "found",
        Resumed = "resumed",
        Rewound = "rewound",
    }
}

/// Asks GitHub, and changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct IssueGet {
    pub number: u64,
    /// Whether to read an epic's stories too.
    #[serde(default)]
    pub stories: bool,
    #[serde(flatten)]
    pub at: Standpoint,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct IssueView {
    pub number: u64,
    pub title: String,
    pub url: String,
    pub is_closed: bool,
    pub is_pull_request: bool,
    pub is_epic: bool,
    /// In the order of work.
    pub stories: Vec<Story>,
    /// What the epic lists and is no story, each with the reason.
    pub left_out: Vec<String>,
    /// The branch that collects an epic's stories, which may not exist yet.
    pub branch: String,
    /// The runs in this repository whose task starts with this issue or one of its stories, newest first.
    pub runs: Vec<RunSummary>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[ts(rename = "EpicStory")]
pub struct Story {
    pub number: u64,
    pub title: String,
    pub is_closed: bool,
    pub is_ticked: bool,
    /// Its commit is on the epic's branch.
    pub is_landed: bool,
}
