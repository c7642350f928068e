//! Stages: where one stands, and a person's follow-ups.

use flowsmith_protocol::{Brief, GateId, StageInfo, StepStatus, rpc::Error};

use super::{
    decide::Decider,
    event::Event,
    gate::Purpose,
    handover::Handed,
    state::{NodeId, ROOT, Run},
};
use crate::{Kind, developer, text::suggestion};

/// Of what a person types.
const MAX_MESSAGE_BYTES: usize = 1 << 20;
const MAX_QUEUED: usize = 32;

/// An agent step's conversation, beyond its first prompt.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Talk {
    /// Follow-ups that have no reply yet. The first `sent` are with the agent.
    pub(super) queue: Vec<String>,
    pub(super) sent: usize,
    /// The agent has answered its instructions, so a follow-up goes without them.
    pub(super) is_briefed: bool,
    /// The latest turn answers a follow-up.
    pub(super) is_following: bool,
    /// Its reply to its instructions.
    pub(super) account: String,
    /// Names all that its result rests on. `None` once that result is not to be used again.
    pub(super) basis: Option<String>,
    /// The trees as they were when it was briefed.
    pub(super) trees: Vec<String>,
}

impl Talk {
    pub(super) fn goes_on(&self) -> bool {
        self.is_briefed && !self.queue.is_empty()
    }
}

impl Run {
    pub(super) fn stages(&self) -> impl DoubleEndedIterator<Item = (NodeId, &StageInfo)> {
        self.nodes[ROOT].children.iter().filter_map(|&node| Some((node, self.step(node).stage()?)))
    }

    pub(super) fn stage_of(&self, node: NodeId) -> Option<(NodeId, &StageInfo)> {
        self.lineage(node).find_map(|node| Some((node, self.step(node).stage()?)))
    }

    /// The step as a person knows it, such as `stage "Design"`.
    pub(super) fn called(&self, node: NodeId) -> String {
        match (self.stage_of(node), self.step(node).hook()) {
            (Some((_, stage)), _) => format!("stage \"{}\"", stage.title),
            (_, Some(hook)) => format!("hook \"{}\"", hook.title),
            _ => format!("step \"{}\"", self.step(node).id),
        }
    }

    /// Whether the node's stage or hook, if it has one, works in the project.
    pub(super) fn is_chosen(&self, node: NodeId, project: usize) -> bool {
        let name = &self.projects[project].spec.name;
        match self.stage_of(node) {
            Some((_, stage)) => stage.projects.contains(name),
            None => self.step(node).hook().is_none() || self.spec.plan.may_change(name),
        }
    }

    /// In a staged run, agents write in projects alone, and so never in a document.
    pub(super) fn writable(&self, node: NodeId, place: super::Place) -> Option<Vec<usize>> {
        let chosen = self.within(place).filter(|&project| self.is_chosen(node, project));
        self.spec.plan.is_staged().then(|| chosen.collect())
    }

    pub(super) fn present_stage(&self) -> Option<NodeId> {
        self.stages().map(|(node, _)| node).find(|&it| self.nodes[it].status == StepStatus::Running)
    }

    pub(super) fn stage_before(&self, stage: NodeId) -> Option<NodeId> {
        self.stages().map(|(node, _)| node).take_while(|&node| node != stage).last()
    }

    /// The open gate of a stage, and that stage.
    pub(super) fn stage_gate(&self) -> Option<(GateId, NodeId)> {
        let (id, gate) = self.gates.iter().find(|(_, gate)| gate.purpose == Purpose::Stage)?;
        Some((*id, self.stage_of(gate.node?)?.0))
    }

    /// The agent steps inside a node, one for each lane.
    pub(super) fn workers(&self, node: NodeId) -> Vec<NodeId> {
        match self.step(node).kind {
            Kind::Agent(_) => vec![node],
            _ => self.nodes[node].children.iter().flat_map(|&child| self.workers(child)).collect(),
        }
    }

    /// The stage that mends what a review finds.
    pub(super) fn fixer(&self, review: NodeId) -> Option<NodeId> {
        let step = developer(&self.spec.plan.steps, self.nodes[review].step)?;
        self.find(ROOT, step).0.pop()
    }

    /// What the stage before the node's was left with.
    pub(super) fn handed_to(&self, node: NodeId) -> Option<&Handed> {
        self.nodes[self.stage_before(self.stage_of(node)?.0)?].handed.as_ref()
    }

    pub(super) fn brief_for(&self, node: NodeId) -> Option<&Brief> {
        let lane = self.lane_label(node)?;
        self.handed_to(node)?.briefs.iter().find(|brief| brief.project == lane)
    }

    fn addressed(&self, stage: NodeId, lane: Option<&str>) -> Result<Vec<NodeId>, Error> {
        let mut workers = self.workers(stage);
        let lanes: Vec<_> = workers.iter().filter_map(|&node| self.lane_label(node)).collect();
        workers.retain(|&node| match (lane, self.lane_label(node)) {
            (Some(wanted), own) => own.is_some_and(|own| own.eq_ignore_ascii_case(wanted.trim())),
            (None, None) => true,
            (None, Some(_)) => match self.nodes[node].status {
                StepStatus::Skipped => false,
                StepStatus::Pending | StepStatus::Stale => {
                    self.brief_for(node).is_none_or(|it| !it.skip)
                }
                _ => true,
            },
        });
        let id = &self.step(stage).id;
        match lane {
            _ if workers.iter().any(|&node| self.nodes[node].talk.queue.len() >= MAX_QUEUED) => {
                Err(Error::refused(format!("{MAX_QUEUED} follow-ups already wait for the agent")))
            }
            _ if !workers.is_empty() => Ok(workers),
            Some(lane) => {
                let known: Vec<_> = lanes.iter().map(String::as_str).collect();
                Err(Error::invalid(format!(
                    "the stage \"{id}\" has no lane \"{lane}\"{}",
                    suggestion(lane, &known)
                )))
            }
            None => Err(Error::refused(format!("no agent of the stage \"{id}\" is at work"))
                .hint("Name a lane, or try again in a moment.")),
        }
    }
}

/// A person's words, trimmed.
pub(super) fn typed(text: &str, what: &str) -> Result<String, Error> {
    match text.trim() {
        "" => Err(Error::invalid(format!("the {what} is empty"))),
        text if text.len() > MAX_MESSAGE_BYTES => {
            Err(Error::invalid(format!("the {what} is longer than 1 MB")))
        }
        text => Ok(text.into()),
    }
}

impl Decider<'_> {
    pub(super) fn say(&mut self, message: &str, lane: Option<&str>) -> Result<(), Error> {
        let text = typed(message, "message")?;
        let Some(stage) = self.run.present_stage() else { return Ok(()) };
        for node in self.run.addressed(stage, lane)? {
            let is_briefed = self.run.nodes[node].talk.is_briefed;
            let is_at_work = match self.run.nodes[node].status {
                StepStatus::Running => self.is_busy(Some(node)),
                status => matches!(status, StepStatus::Pending | StepStatus::Stale),
            };
            if !is_at_work {
                self.redo(node);
            }
            self.emit(Event::Said { node, text: text.clone(), is_briefed });
        }
        Ok(())
    }
}
