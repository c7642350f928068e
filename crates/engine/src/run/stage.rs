//! Stages: where one stands, what Next hands over, and a person's follow-ups.

use flowsmith_protocol::{
    Answer, Brief, GateId, Handover, StageInfo, StageScope, StepStatus, Tier, Verdict, rpc::Error,
};
use serde::{Deserialize, Serialize};

use super::{
    decide::Decider,
    event::Event,
    gate::Purpose,
    markup,
    state::{NodeId, ROOT, Run},
};
use crate::{Kind, developer, session::abridge, text::suggestion};

/// Of a note that the engine drafts.
const NOTE_BYTES: usize = 4_000;
/// Of what a person types.
const MAX_MESSAGE_BYTES: usize = 1 << 20;
const MAX_QUEUED: usize = 32;

/// What a stage was left with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handed {
    pub(super) note: String,
    /// The note is a person's own. A draft differs from one try to the next, and so tells nothing.
    pub(super) edited: bool,
    pub(super) briefs: Vec<Brief>,
}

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

    fn back_to(&self, stage: NodeId) -> NodeId {
        let is_review = self.step(stage).stage().is_some_and(|it| !it.lenses.is_empty());
        self.fixer(stage).filter(|_| is_review).unwrap_or(stage)
    }

    pub(super) fn is_objected_to(&self, stage: NodeId) -> bool {
        let is_review = self.step(stage).stage().is_some_and(|it| !it.lenses.is_empty());
        is_review && self.report(stage).verdict != Verdict::CanMerge
    }

    pub(super) fn handover(&self, stage: NodeId) -> Handover {
        let next = self.stages().skip_while(|(node, _)| *node != stage).nth(1);
        Handover {
            to: next.map(|(_, info)| info.id.clone()),
            note: self.draft_note(stage),
            briefs: next.map(|(node, _)| self.draft_briefs(node)).unwrap_or_default(),
            back_to: Some(self.step(self.back_to(stage)).id.clone()),
        }
    }

    /// What its agents last said, apart from their documents. It costs no turn.
    fn draft_note(&self, stage: NodeId) -> String {
        if self.step(stage).stage().is_some_and(|it| !it.lenses.is_empty()) {
            return super::findings::listed(self.report(stage).findings.iter());
        }
        let workers = self.workers(stage);
        let said = |&worker: &NodeId| {
            let reply = &self.nodes[worker].last.output;
            let said = match (self.paper_path(worker), markup::tagged(reply)) {
                (Some(_), Some((_, rest))) => rest,
                (Some(_), None) if !self.nodes[worker].talk.is_following => String::new(),
                _ => reply.trim().into(),
            };
            let lane = self.lane_label(worker).map(|lane| format!("{lane}: ")).unwrap_or_default();
            (!said.is_empty()).then(|| format!("{lane}{}", abridge(&said, NOTE_BYTES)))
        };
        workers.iter().filter_map(said).collect::<Vec<_>>().join("\n\n")
    }

    fn draft_briefs(&self, stage: NodeId) -> Vec<Brief> {
        let Some(info) = self.step(stage).stage().filter(|it| it.scope == StageScope::Projects)
        else {
            return Vec::new();
        };
        let sections =
            self.contract_for(stage).map(|paper| self.sections(&paper.text)).unwrap_or_default();
        let earlier = || self.stages().take_while(|(node, _)| *node != stage).map(|(_, info)| info);
        let chosen = self
            .projects
            .iter()
            .enumerate()
            .filter(|(_, it)| info.projects.contains(&it.spec.name));
        let brief = |(index, project): (usize, &super::Project)| {
            let (name, section) = (&project.spec.name, sections.get(index).copied().flatten());
            let had_its_turn =
                earlier().any(|it| it.scope == StageScope::Projects && it.tier != Tier::ReadOnly);
            let skip =
                !project.has_work() && (had_its_turn || section.is_some_and(markup::asks_nothing));
            // The section asks for what has by then been built.
            let text = section.filter(|_| !had_its_turn).unwrap_or_default();
            Brief { project: name.clone(), text: text.into(), skip }
        };
        let mut briefs: Vec<_> = chosen.map(brief).collect();
        if briefs.iter().all(|brief| brief.skip) {
            briefs.iter_mut().for_each(|brief| brief.skip = false);
        }
        briefs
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
    /// The stage's work is done and has been looked at.
    pub(super) fn close_stage(&mut self, gate: NodeId) {
        let Some((stage, info)) = self.run.stage_of(gate) else { return };
        if self.run.auto && !info.gate && !self.run.is_objected_to(stage) {
            let Handover { note, briefs, .. } = self.run.handover(stage);
            self.emit(Event::HandedOver {
                node: stage,
                handed: Handed { note, edited: false, briefs },
            });
            return self.succeed(gate);
        }
        self.open_gate(gate, Purpose::Stage, format!("{} is ready", info.title), String::new());
    }

    pub(super) fn set_auto(&mut self, on: bool) {
        self.emit(Event::AutoSet { on });
        let waiting = self.run.stage_gate().filter(|(_, stage)| {
            let info = self.run.step(*stage).stage();
            on && info.is_some_and(|it| !it.gate && !it.contract)
                && !self.run.is_objected_to(*stage)
        });
        if let Some((id, gate)) = waiting.and_then(|(id, _)| Some((id, self.run.gates[&id].node?)))
        {
            self.emit(Event::GateClosed { id, answer: None });
            self.close_stage(gate);
        }
    }

    pub(super) fn answer_stage(
        &mut self,
        id: GateId,
        gate: NodeId,
        answer: Answer,
    ) -> Result<(), Error> {
        let Some((stage, info)) = self.run.stage_of(gate) else { return Ok(()) };
        let (note, edits, anyway) = match &answer {
            Answer::Next { note, briefs, anyway } => (note.as_deref(), &briefs[..], *anyway),
            Answer::Approve { anyway, message, .. } => (message.as_deref(), &[][..], *anyway),
            Answer::SendBack { message } => {
                let (feedback, target) = (typed(message, "feedback")?, self.run.back_to(stage));
                self.emit(Event::GateClosed { id, answer: Some(answer) });
                let work = self.run.nodes[stage].children[0];
                self.rewind(vec![if target == stage { work } else { target }], Some(feedback));
                return Ok(());
            }
            Answer::Text { .. } => {
                let run = self.run.id;
                return Err(Error::refused(format!("{id} waits for Next, not an answer"))
                    .hint(format!("Use `flowsmith next {run}`, or `flowsmith say {run} TEXT` to talk to the stage.")));
            }
        };
        for paper in self.run.papers.iter().filter(|paper| paper.stage == stage) {
            let missing = if info.contract { self.run.uncovered(&paper.text) } else { Vec::new() };
            let fault = match &missing[..] {
                _ if paper.text.is_empty() => "is missing or empty".into(),
                [] => continue,
                names => format!("has no section for {}", names.join(", ")),
            };
            return Err(Error::refused(format!("{} {fault}", paper.path))
                .hint("Mend the file, or send the stage back."));
        }
        if !anyway && self.run.is_objected_to(stage) {
            let (run, verdict) = (self.run.id, self.run.report(stage).verdict);
            let hint = format!(
                "Send the findings back with `flowsmith fix {run}`, or go on with `flowsmith next {run} --anyway`."
            );
            return Err(Error::refused(format!("the review's verdict is {verdict}")).hint(hint));
        }
        let draft = self.run.handover(stage);
        let briefs = edit_briefs(draft.briefs, edits)?;
        let note = note.map(str::trim).filter(|note| *note != draft.note.trim());
        note.filter(|note| !note.is_empty()).map(|note| typed(note, "note")).transpose()?;
        let handed =
            Handed { edited: note.is_some(), note: note.map_or(draft.note, Into::into), briefs };
        // As an approval, its message would be taken for a commit's.
        let answer = Answer::Next { note: None, briefs: Vec::new(), anyway };
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        self.emit(Event::HandedOver { node: stage, handed });
        self.succeed(gate);
        Ok(())
    }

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

fn edit_briefs(mut briefs: Vec<Brief>, edits: &[Brief]) -> Result<Vec<Brief>, Error> {
    let names: Vec<_> = briefs.iter().map(|brief| brief.project.clone()).collect();
    for Brief { project, text, skip } in edits {
        let Some(brief) = briefs.iter_mut().find(|it| it.project.eq_ignore_ascii_case(project))
        else {
            let help = suggestion(project, &names.iter().map(String::as_str).collect::<Vec<_>>());
            return Err(Error::invalid(format!("the next stage has no lane \"{project}\"{help}")));
        };
        brief.text = if text.trim().is_empty() { String::new() } else { typed(text, "brief")? };
        brief.skip = *skip;
    }
    if !briefs.is_empty() && briefs.iter().all(|brief| brief.skip) {
        return Err(
            Error::invalid("every project is skipped").hint("Leave one for the next stage.")
        );
    }
    Ok(briefs)
}
