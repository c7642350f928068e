//! A lesson that is kept for a repository.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{RunId, SessionId, Timestamp, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Learning {
    /// Names this one among those with its key, which several branches may have.
    pub id: String,
    pub key: String,
    /// Other keys that say the same, and are shown as one with it.
    #[serde(default)]
    pub aliases: Vec<String>,
    pub namespace: String,
    pub value: String,
    pub tags: Vec<String>,
    pub origin: LearningOrigin,
    pub reach: Reach,
    /// The branch that it was made on, unless that was the main one.
    pub branch: Option<String>,
    /// The asker's branch has edited or deleted it, and so does not see this text.
    #[serde(default)]
    pub is_replaced: bool,
    /// Files that it speaks of, from the top of the repository.
    pub cites: Vec<String>,
    /// Those of them that have changed since. With any, the learning is stale.
    pub stale: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// How often it was retrieved or recalled.
    pub uses: u64,
    pub has_vector: bool,
    pub metadata: Option<Value>,
    /// In a search: from 0 to 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
}

words! {
    /// Who sees a learning.
    Reach {
        Everyone = "everyone",
        /// Only checkouts of its branch, until that lands.
        Branch = "branch",
        /// Its branch was discarded.
        Hidden = "hidden",
    }
}

words! {
    #[derive(Default)]
    LearningSource {
        #[default]
        Person = "person",
        Agent = "agent",
        /// A workflow's `memory` step.
        Step = "step",
        Meditation = "meditation",
        Team = "team",
        Moflo = "moflo",
        Claude = "claude",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct LearningOrigin {
    pub source: LearningSource,
    /// As git knows the person.
    pub author: Option<String>,
    pub agent: Option<String>,
    pub session: Option<SessionId>,
    pub run: Option<RunId>,
}
