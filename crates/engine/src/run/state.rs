//! What a run knows. Only events change it.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use flowsmith_protocol::{
    Changes, Confinement, Continuity, FailedAttempt, GateId, Isolation, LogEntry, LogId, RunId,
    RunStatus, SessionId, StepStatus, Tier, Timestamp, Usage, WorkState, WorkspaceId, rpc::Error,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    budget::Spent,
    effect::{Candidate, Effect, EffectId, Pending, Place, Removal, Then},
    evidence::Check,
    gate::Gate,
    handover::Handed,
    papers::Paper,
    race::Entrant,
    record::{Dossier, Seen},
    stage::Talk,
    tasks::Shift,
};
use crate::{Group, Plan, Step, StepIndex};

pub type ProjectIndex = usize;
pub(super) type NodeId = usize;
/// The node that stands for the workflow itself.
pub(super) const ROOT: NodeId = 0;

/// What starting a run freezes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    pub plan: Plan,
    pub task: String,
    pub args: BTreeMap<String, Value>,
    /// For steps that name none. `None` when no agent is installed.
    pub agent: Option<String>,
    pub model: Option<String>,
    #[serde(default)]
    pub effort: Option<String>,
    #[serde(default)]
    pub continuity: Continuity,
    #[serde(default)]
    pub confinement: Confinement,
    /// For steps that name none, and the most that any step gets.
    pub tier: Option<Tier>,
    pub workspace: WorkspaceId,
    /// The person's workspace that it was started in.
    #[serde(default)]
    pub started_in: Option<WorkspaceId>,
    /// For a merge of that workspace: the earlier merges whose place it takes. `None` for any other run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Vec<RunId>>,
    /// The chat that it was started from, and the end of that conversation.
    #[serde(default)]
    pub chat: Option<SessionId>,
    #[serde(default)]
    pub background: String,
    /// Nobody is there to ask.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unattended: bool,
    pub ports: Option<(u16, u16)>,
    /// Names its private refs. Unlike its id, no run of another home has it.
    pub key: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectSpec {
    pub name: String,
    /// The person's own checkout.
    pub repo: PathBuf,
    /// Where steps run: the worktree, or the checkout itself.
    pub folder: PathBuf,
    pub is_git: bool,
    pub base: Option<String>,
    pub base_commit: Option<String>,
    /// The worktree's branch.
    pub branch: Option<String>,
    pub include_dirty: bool,
    /// The tree of a workspace's own changes on `base_commit`, which the worktree begins with.
    #[serde(default)]
    pub seed: Option<String>,
    pub setup: Option<String>,
    pub checks: Vec<String>,
    /// The folders that Python imports from the checkout, relative to it.
    #[serde(default)]
    pub python_paths: Vec<PathBuf>,
    /// Whose copy it is, in a race.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entrant: Option<Entrant>,
    /// For a task's own worktree: the project that it is forked from and joins. `base` is that one's branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fork_of: Option<ProjectIndex>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    New,
    /// Its folder exists, and set-up has not finished.
    Made,
    Ready,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Project {
    pub spec: ProjectSpec,
    /// The tree before any step ran.
    pub start_tree: Option<String>,
    /// The checkout's tree, when its uncommitted changes were included.
    pub included: Option<String>,
    /// The tree as last seen.
    pub tree: Option<String>,
    pub landings: Vec<Candidate>,
    /// How many of the last of them still wait for other projects, and go back if those cannot land.
    pub halfway: usize,
    /// The address of its pull request, and the work that is in it.
    pub proposed: Option<(String, String)>,
    /// The commit that its pull request was last given.
    pub(super) pushed: Option<String>,
    pub removed: Option<Removal>,
    /// How its last landing was taken back.
    pub undone: Option<String>,
    /// Files that a merge left with conflict markers.
    pub conflicts: Vec<String>,
    pub(super) stage: Stage,
    /// A step may have written to it since `tree` was seen.
    pub(super) unsure: bool,
    pub(super) changes: Option<Changes>,
    pub(super) approved: Option<String>,
    /// The tree whose tests and check files count, whatever an agent has made of them since.
    pub(super) seal: Option<String>,
    pub(super) since_seal: super::seal::SinceSeal,
    /// A task has begun in this very folder, and has not ended well.
    pub(super) has_open_task: bool,
}

impl Project {
    /// Whether its folder is there to work in and look at.
    pub fn is_present(&self) -> bool {
        self.stage != Stage::New && self.removed.is_none()
    }

    pub(super) fn is_landed(&self) -> bool {
        self.landings.last().is_some_and(|landing| Some(&landing.tree) == self.tree.as_ref())
    }

    /// Whether it holds work that has not landed, as of the last look at its changes.
    pub(super) fn has_work(&self) -> bool {
        !self.is_landed() && self.changes.as_ref().is_some_and(|changes| changes.file_count > 0)
    }
}

/// One item of a `for_each`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub(super) label: String,
    pub(super) item: Value,
    pub(super) project: Option<ProjectIndex>,
}

/// A step in one lane. A lane is a node too, with the step of its `for_each`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node {
    pub(super) step: StepIndex,
    pub(super) parent: Option<NodeId>,
    pub(super) children: Vec<NodeId>,
    pub(super) lane: Option<Lane>,
    pub(super) status: StepStatus,
    /// It failed, and the run went on.
    pub(super) tolerated: bool,
    pub(super) attempts: u32,
    /// Attempts since it was last put back; `retry` counts these.
    pub(super) tries: u32,
    pub(super) round: u32,
    pub(super) last: Last,
    pub(super) last_failure: Option<FailedAttempt>,
    pub(super) feedback: Option<String>,
    /// A call's arguments.
    pub(super) args: Option<BTreeMap<String, Value>>,
    pub(super) title: Option<String>,
    /// Its session, and how many turns that has had.
    pub(super) session: Option<(SessionId, u32)>,
    pub(super) usage: Usage,
    pub(super) log: Option<LogId>,
    pub(super) candidates: BTreeMap<ProjectIndex, Candidate>,
    /// Why its landing is being taken back.
    pub(super) refusal: Option<Error>,
    /// It ran to its end, or a person let the run go on without it.
    pub(super) finished: bool,
    pub(super) reused: bool,
    pub(super) talk: Talk,
    pub(super) seen: Seen,
    pub(super) shift: Shift,
    /// For a group whose width can change: that, and the most it can be.
    pub(super) pace: Option<(usize, usize)>,
    /// For a stage that has been left.
    pub(super) handed: Option<Handed>,
    /// The sum over its attempts that have ended.
    pub(super) worked_ms: u64,
    pub(super) started_at: Option<Timestamp>,
    pub(super) ended_at: Option<Timestamp>,
}

impl Node {
    pub(super) fn note_failure(&mut self, error: &Error) {
        let error = crate::text::headline(&error.message, 200);
        self.last_failure = Some(FailedAttempt { attempt: self.attempts, error });
    }
}

/// How a step last ended. It lasts into the next round of a `repeat`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Last {
    pub(super) status: Option<StepStatus>,
    pub(super) ok: bool,
    pub(super) output: String,
    pub(super) stderr: String,
    pub(super) data: Option<Value>,
    pub(super) exit_code: Option<i32>,
    pub(super) error: Option<Error>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub id: RunId,
    /// How many events it has had.
    pub seq: u64,
    pub spec: Arc<Spec>,
    /// Holds the projects' folders.
    pub root: PathBuf,
    pub projects: Vec<Project>,
    pub logs: Vec<LogEntry>,
    /// Why the last discard, clean-up or undo did not go through.
    pub trouble: Option<Error>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// How it ended, or is about to.
    pub(super) end: Option<(RunStatus, Option<Error>)>,
    pub(super) nodes: Vec<Node>,
    pub(super) pending: BTreeMap<EffectId, Pending>,
    pub(super) last_effect: EffectId,
    pub(super) gates: BTreeMap<GateId, Gate>,
    pub(super) checks: Vec<Check>,
    /// Where the last approval gate would have sent the work.
    pub(super) send_back: Option<StepIndex>,
    /// What a person chose for the next commit that lands.
    pub(super) commit_message: Option<String>,
    pub(super) last_agent: Option<String>,
    /// What earlier steps wrote for later ones, and where.
    pub(super) documents: Vec<(Place, String)>,
    pub(super) papers: Vec<Paper>,
    pub(super) dossier: Dossier,
    pub(super) auto: bool,
    /// The entrant that has won its race.
    pub(super) winner: Option<String>,
    pub(super) warnings: Vec<String>,
    pub(super) turns: u32,
    pub(super) usage: Usage,
    pub(super) active_ms: u64,
    /// What had been spent when the budget was last granted.
    pub(super) granted_at: Spent,
    /// Steps started or skipped since a person last set the run going.
    pub(super) steps_taken: u32,
    pub(super) last_event_at: Timestamp,
}

impl Run {
    /// Leaves out the worktrees of its tasks, which come last.
    pub fn own_projects(&self) -> &[Project] {
        &self.projects[..self.projects.partition_point(|it| it.spec.fork_of.is_none())]
    }

    pub fn effect(&self, id: EffectId) -> Option<&Effect> {
        self.pending.get(&id).map(|pending| &pending.effect)
    }

    /// The effects that were requested and have no result.
    pub fn effects(&self) -> impl Iterator<Item = (EffectId, &Effect)> {
        self.pending.iter().map(|(id, pending)| (*id, &pending.effect))
    }

    pub fn open_gates(&self) -> impl Iterator<Item = GateId> {
        self.gates.keys().copied()
    }

    pub fn awaits_approval(&self) -> bool {
        self.gates.values().any(|gate| matches!(gate.purpose, super::gate::Purpose::Approval(_)))
    }

    /// What each step that has said anything last said, by its id and lane.
    pub fn outputs(&self) -> Vec<(String, String)> {
        let name = |node| {
            [Some(self.step(node).id.clone()), self.lane_label(node)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("/")
        };
        let telling =
            self.nodes.iter().enumerate().filter(|(_, node)| !node.last.output.is_empty());
        telling.map(|(id, node)| (name(id), node.last.output.clone())).collect()
    }

    pub fn sessions(&self) -> impl Iterator<Item = SessionId> {
        self.nodes.iter().filter_map(|node| Some(node.session?.0))
    }

    /// Whether it is between building a merge and moving a branch.
    pub fn is_landing(&self) -> bool {
        self.pending
            .values()
            .any(|pending| matches!(pending.then, Then::Land { .. } | Then::RollBack { .. }))
    }

    /// Whether it has ended, and has nothing left to tidy.
    pub fn is_at_rest(&self) -> bool {
        self.ended_at.is_some() && self.pending.is_empty()
    }

    /// Whether its end is decided, and work on its worktrees is still under way.
    pub fn is_winding_down(&self) -> bool {
        self.end.is_some() && !self.is_at_rest()
    }

    /// Whether it has ended well, or is about to.
    pub fn is_done(&self) -> bool {
        matches!(self.end, Some((RunStatus::Done, _)))
    }

    /// Whether anything depends on knowing the projects' trees.
    pub fn watches_trees(&self) -> bool {
        let shows_work = |step: &Step| matches!(step.kind, crate::Kind::Gate(_));
        self.spec.plan.needs_git() || self.spec.plan.steps.iter().any(shows_work)
    }

    pub fn in_place(&self) -> bool {
        self.spec.plan.isolation == Isolation::None
    }

    pub fn work(&self) -> WorkState {
        let any = |test: fn(&Project) -> bool| self.own_projects().iter().any(test);
        if any(|project| project.removed == Some(Removal::Discard)) {
            WorkState::Discarded
        } else if any(|project| !project.landings.is_empty()) {
            WorkState::Merged
        } else if any(|project| project.removed.is_some()) {
            WorkState::Cleaned
        } else {
            WorkState::Open
        }
    }

    pub fn folder(&self, place: Place) -> &PathBuf {
        match place {
            Place::Project(project) => &self.projects[project].spec.folder,
            Place::Root => &self.root,
        }
    }

    /// The projects that work in `place` can touch.
    pub fn within(&self, place: Place) -> std::ops::Range<ProjectIndex> {
        if place == Place::Root { self.contenders() } else { place.projects(self.projects.len()) }
    }

    pub(super) fn step(&self, node: NodeId) -> &Step {
        &self.spec.plan.steps[self.nodes[node].step]
    }

    /// The `for_each` whose lanes are this node's children.
    pub(super) fn fan(&self, node: NodeId) -> Option<&Group> {
        self.step(node)
            .group()
            .filter(|group| group.for_each.is_some() && self.nodes[node].lane.is_none())
    }

    /// The node itself, then each one around it.
    pub(super) fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    pub(super) fn is_inside(&self, node: Option<NodeId>, outer: NodeId) -> bool {
        node.is_some_and(|node| self.lineage(node).any(|node| node == outer))
    }

    pub(super) fn place(&self, node: NodeId) -> Place {
        let named = |node: NodeId| {
            let lane = self.nodes[node].lane.as_ref().and_then(|lane| lane.project);
            self.fork(node)
                .or(lane)
                .or_else(|| self.project_named(self.step(node).project.as_ref()))
        };
        self.lineage(node).find_map(named).map_or_else(|| self.place_named(None), Place::Project)
    }

    fn project_named(&self, name: Option<&String>) -> Option<ProjectIndex> {
        self.own_projects().iter().position(|project| Some(&project.spec.name) == name)
    }

    /// That project, or else the only one, or else the root.
    pub(super) fn place_named(&self, name: Option<&String>) -> Place {
        let only = (self.own_projects().len() == 1).then_some(0);
        self.project_named(name).or(only).map_or(Place::Root, Place::Project)
    }

    pub(super) fn project_names(&self) -> Vec<&str> {
        self.own_projects().iter().map(|project| &*project.spec.name).collect()
    }

    pub(super) fn lane_label(&self, node: NodeId) -> Option<String> {
        let lanes = self.lineage(node).filter_map(|node| self.nodes[node].lane.as_ref());
        lanes.map(|lane| lane.label.clone()).reduce(|inner, outer| format!("{outer}/{inner}"))
    }
}
