//! What comes back from an effect.

use flowsmith_discipline::fence::Breach;
use flowsmith_protocol::{CapabilityRow, Changes, Shard, TurnEnd, rpc::Error};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Candidate, ProjectIndex};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Outcome {
    Done,
    Prepared {
        tree: Option<String>,
        included: Option<String>,
        warnings: Vec<String>,
    },
    Ran(Ran),
    Turn(TurnEnd),
    /// One result for each check, in order.
    Checked {
        results: Vec<CheckResult>,
    },
    Document {
        present: bool,
    },
    /// `output` says for a reader what `data` holds.
    Acted {
        output: String,
        data: Value,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        found: Option<Found>,
        /// The step fails with this, and keeps its data.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        failure: Option<String>,
    },
    Fenced(Fenced),
    Observed {
        projects: Vec<Observation>,
    },
    Merged(Candidate),
    Conflict {
        paths: Vec<String>,
    },
    BaseMoved,
    Proposed {
        url: String,
    },
    /// Says what was done to the branch.
    Unlanded {
        how: String,
    },
    /// A restart cut it short.
    Lost,
    Failed(Error),
}

/// What an action adds to the run's record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Found {
    Capabilities(Vec<CapabilityRow>),
    Shards(Vec<Shard>),
    /// Takes the place of the one with its id.
    Shard(Shard),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fenced {
    /// The project as it is left.
    pub seen: Observation,
    /// The files that still differ from the seal.
    pub changed: Vec<String>,
    pub put_back: Vec<Breach>,
    /// The commit that keeps what was put back.
    pub pinned: Option<String>,
    /// Those of the rule's `tests` that the tree lacks, or that hold no test.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ran {
    /// `None` when it ran out of time.
    pub exit_code: Option<i32>,
    /// The end of its standard output.
    pub stdout: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// The end of all that it printed.
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// What it began on: one tree for each project of the place.
    pub trees: Vec<String>,
    /// False when the folder also held files that will not land, such as what an earlier check wrote.
    pub exact: bool,
    /// `None` when it ran out of time.
    pub exit_code: Option<i32>,
    pub output: String,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub project: ProjectIndex,
    pub tree: String,
    pub changes: Option<Changes>,
    /// Those of the project's conflicts that still have markers.
    pub conflicts: Option<Vec<String>>,
}
