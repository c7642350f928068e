//! A run's stored history.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use flowsmith_protocol::{Answer, GateId, RunStatus, StepStatus, rpc::Error};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    effect::{EffectId, Observation, Outcome, Pending},
    gate::Gate,
    handover::Handed,
    record::Entry,
    state::{Lane, NodeId, ProjectIndex, ProjectSpec, Spec},
};
use crate::StepIndex;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Started {
        spec: Arc<Spec>,
        root: PathBuf,
        projects: Vec<ProjectSpec>,
    },
    ProjectReady {
        project: ProjectIndex,
    },
    StepStarted {
        node: NodeId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        args: Option<BTreeMap<String, Value>>,
    },
    LanesMade {
        node: NodeId,
        lanes: Vec<Lane>,
    },
    /// A task's lane gets a worktree of its own.
    Forked {
        node: NodeId,
        spec: Box<ProjectSpec>,
    },
    /// A task's lane begins, on its tree as that is now.
    LaneOpened {
        node: NodeId,
    },
    /// How many of the group's steps may run at once, now and at most.
    Paced {
        node: NodeId,
        width: usize,
        most: usize,
    },
    Recorded {
        node: NodeId,
        entry: Entry,
    },
    /// The trees as they are now are what a review is about.
    ReviewSeated,
    RoundStarted {
        node: NodeId,
    },
    /// A result that no effect gave: an answer, typed data, a note.
    StepGave {
        node: NodeId,
        output: Option<String>,
        data: Option<Value>,
    },
    /// The step stays running, to be tried again.
    AttemptFailed {
        node: NodeId,
        error: Error,
    },
    StepEnded {
        node: NodeId,
        status: StepStatus,
        /// Whether what follows may rely on it.
        ok: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        tolerated: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<Error>,
    },
    /// The node and all inside it are to run again.
    StepReset {
        node: NodeId,
        stale: bool,
    },
    /// A group that had ended goes on.
    GroupReopened {
        node: NodeId,
    },
    FeedbackGiven {
        node: NodeId,
        text: String,
    },
    /// A person wants the node done again, so nothing inside it is reused.
    Recalled {
        node: NodeId,
    },
    /// A stale step's result still holds.
    Reused {
        node: NodeId,
    },
    /// The agent of a stage or hook gets its instructions, with any follow-ups that wait.
    Briefed {
        node: NodeId,
        basis: String,
    },
    /// A person's follow-up. `is_briefed` tells that the agent needs no instructions with it.
    Said {
        node: NodeId,
        text: String,
        is_briefed: bool,
    },
    /// The follow-ups that wait go to the agent.
    FollowedUp {
        node: NodeId,
    },
    HandedOver {
        node: NodeId,
        handed: Handed,
    },
    PaperEdited {
        node: NodeId,
        path: String,
        text: String,
    },
    AutoSet {
        on: bool,
    },
    /// `None` opens the race again.
    Won {
        entrant: Option<String>,
    },
    /// A branch would not move. A person is told once the other branches are back.
    LandingRefused {
        node: NodeId,
        error: Error,
    },
    Requested {
        id: EffectId,
        pending: Pending,
    },
    Settled {
        id: EffectId,
        outcome: Outcome,
    },
    Cancelled {
        id: EffectId,
    },
    Observed {
        projects: Vec<Observation>,
    },
    GateOpened {
        id: GateId,
        gate: Gate,
    },
    /// Without an answer, the gate was withdrawn.
    GateClosed {
        id: GateId,
        answer: Option<Answer>,
    },
    Approved {
        trees: Vec<(ProjectIndex, String)>,
        excused: Vec<usize>,
        send_back: Option<StepIndex>,
    },
    BudgetGranted,
    /// The commit message that a person chose has landed.
    MessageUsed,
    Warned {
        text: String,
    },
    Ending {
        status: RunStatus,
        error: Option<Error>,
    },
    Ended,
    /// A person set the run going again.
    Continued,
    Troubled {
        error: Option<Error>,
    },
    /// The daemon restarted. The time that it was down is not the run's.
    Recovered,
    Relinked {
        from: PathBuf,
        to: PathBuf,
    },
}
