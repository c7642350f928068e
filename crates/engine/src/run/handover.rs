//! Leaving a stage: whether it waits for a person, and what Next hands over.

use flowsmith_protocol::{
    Answer, Brief, GateId, Handover, StageScope, StepStatus, Tier, Verdict, rpc::Error,
};
use serde::{Deserialize, Serialize};

use super::{
    decide::Decider,
    event::Event,
    gate::Purpose,
    markup,
    stage::typed,
    state::{NodeId, Run},
};
use crate::{Kind, session::abridge, text::suggestion};

/// Of a note that the engine drafts.
const NOTE_BYTES: usize = 4_000;

const TAKE_BACK: &str =
    "The design now asks for no change here. Take back what you built for the earlier design.";

/// What a stage was left with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handed {
    pub(super) note: String,
    /// The note is a person's own. A draft differs from one try to the next, and so tells nothing.
    pub(super) edited: bool,
    pub(super) briefs: Vec<Brief>,
    /// The briefs before a person edited them.
    drafts: Vec<Brief>,
}

impl Run {
    fn back_to(&self, stage: NodeId) -> NodeId {
        let is_review = self.step(stage).stage().is_some_and(|it| !it.lenses.is_empty());
        self.fixer(stage).filter(|_| is_review).unwrap_or(stage)
    }

    /// Why leaving the stage takes an `anyway`, if it does.
    pub(super) fn objection(&self, stage: NodeId) -> Option<Error> {
        let (info, run) = (self.step(stage).stage()?, self.id);
        let refuse = |why: String, way: String| {
            Some(
                Error::refused(why)
                    .hint(format!("{way}, or go on with `flowsmith next {run} --anyway`.")),
            )
        };
        let again = format!("Run it again with `flowsmith rewind {run} {}`", info.id);
        if self.lacks_its_contract(stage) {
            return refuse(
                format!(
                    "there is no {}, so later stages would have no contract",
                    info.document.as_deref()?
                ),
                again,
            );
        }
        let report = (!info.lenses.is_empty()).then(|| self.report(stage))?;
        let verdict = format!("the review's verdict is {}", report.verdict);
        match report.verdict {
            Verdict::MustFix => {
                refuse(verdict, format!("Send the findings back with `flowsmith fix {run}`"))
            }
            Verdict::Incomplete => refuse(verdict, again),
            Verdict::CanMerge if report.stale => {
                refuse("the work has changed since the review".into(), again)
            }
            Verdict::CanMerge => None,
        }
    }

    fn lacks_its_contract(&self, stage: NodeId) -> bool {
        self.step(stage).stage().is_some_and(|it| it.contract)
            && self.papers.iter().all(|paper| paper.stage != stage)
    }

    /// Whether checks that the stage itself ran still fail.
    fn is_red(&self, stage: NodeId) -> bool {
        let has_failed = |node: NodeId| {
            self.nodes[node].status == StepStatus::Failed
                && matches!(self.step(node).kind, Kind::Action { .. })
        };
        (stage..self.nodes.len()).any(|node| has_failed(node) && self.is_inside(Some(node), stage))
    }

    /// Whether it waits for a person even when the run goes on by itself.
    fn needs_a_person(&self, stage: NodeId) -> bool {
        self.step(stage).stage().is_some_and(|it| it.gate)
            || self.objection(stage).is_some()
            || self.is_red(stage)
    }

    fn stage_after(&self, stage: NodeId) -> Option<NodeId> {
        self.stages().map(|(node, _)| node).skip_while(|&node| node != stage).nth(1)
    }

    /// After a rollback, what a person wrote here before is offered again: a brief, unless its section has changed.
    pub(super) fn handover(&self, stage: NodeId) -> Handover {
        let (next, before) = (self.stage_after(stage), self.nodes[stage].handed.as_ref());
        let kept = |draft: Brief| {
            let mut pairs = before.into_iter().flat_map(|it| it.drafts.iter().zip(&it.briefs));
            pairs.find(|(old, _)| **old == draft).map_or(draft, |(_, edited)| edited.clone())
        };
        let mut briefs: Vec<_> =
            next.into_iter().flat_map(|next| self.draft_briefs(next)).map(kept).collect();
        if briefs.iter().all(|brief| brief.skip) {
            briefs.iter_mut().for_each(|brief| brief.skip = false);
        }
        Handover {
            to: next.map(|next| self.step(next).id.clone()),
            note: before
                .filter(|it| it.edited)
                .map_or_else(|| self.draft_note(stage), |it| it.note.clone()),
            briefs,
            back_to: Some(self.step(self.back_to(stage)).id.clone()),
        }
    }

    /// Each agent's account of its work and its last answer, apart from documents. It costs no turn.
    fn draft_note(&self, stage: NodeId) -> String {
        if self.step(stage).stage().is_some_and(|it| !it.lenses.is_empty()) {
            return super::findings::listed(self.report(stage).findings.iter());
        }
        let workers = self.workers(stage);
        let said = |&worker: &NodeId| {
            let (node, has_paper) = (&self.nodes[worker], self.paper_path(worker).is_some());
            let beside_the_paper = |reply: &str, is_paper: bool| match markup::tagged(reply) {
                Some((_, rest)) if has_paper => rest,
                _ if is_paper => String::new(),
                _ => reply.trim().into(),
            };
            let answer = node.talk.is_following.then(|| beside_the_paper(&node.last.output, false));
            let said = format!(
                "{}\n\n{}",
                beside_the_paper(&node.talk.account, has_paper),
                answer.unwrap_or_default()
            );
            let said = said.trim();
            let is_left_out = node.status == StepStatus::Skipped;
            let lane = self.lane_label(worker).map(|lane| format!("{lane}: ")).unwrap_or_default();
            (!said.is_empty() && !is_left_out)
                .then(|| format!("{lane}{}", abridge(said, NOTE_BYTES)))
        };
        workers.iter().filter_map(said).collect::<Vec<_>>().join("\n\n")
    }

    /// Whether the stage's lane has run before, and the project still differs from how the run found it.
    fn has_built(&self, stage: NodeId, index: usize) -> bool {
        let project = &self.projects[index];
        let has_run = |&node: &NodeId| {
            self.place(node) == super::Place::Project(index) && self.nodes[node].attempts > 0
        };
        project.tree != project.start_tree && self.workers(stage).iter().any(has_run)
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
            let is_unwanted = section.is_some_and(markup::asks_nothing);
            let (text, skip) = match section.unwrap_or_default() {
                // The section asks for what has by then been built.
                _ if had_its_turn => ("", !project.has_work()),
                _ if is_unwanted && self.has_built(stage, index) => (TAKE_BACK, false),
                text => (text, is_unwanted),
            };
            Brief { project: name.clone(), text: text.into(), skip }
        };
        chosen.map(brief).collect()
    }
}

impl Decider<'_> {
    /// The stage's work is done and has been looked at.
    pub(super) fn close_stage(&mut self, gate: NodeId) {
        let Some((stage, info)) = self.run.stage_of(gate) else { return };
        if self.run.auto && !self.run.needs_a_person(stage) {
            let Handover { note, briefs, .. } = self.run.handover(stage);
            self.hand_over(stage, note, briefs);
            return self.succeed(gate);
        }
        let title = if self.run.lacks_its_contract(stage) {
            format!("{} has no document", info.title)
        } else if self.run.is_red(stage) {
            format!("{} fails its checks", info.title)
        } else {
            format!("{} is ready", info.title)
        };
        self.open_gate(gate, Purpose::Stage, title, String::new());
    }

    fn hand_over(&mut self, stage: NodeId, note: String, briefs: Vec<Brief>) {
        let drafts =
            self.run.stage_after(stage).map(|next| self.run.draft_briefs(next)).unwrap_or_default();
        let edited = note.trim() != self.run.draft_note(stage).trim();
        self.emit(Event::HandedOver {
            node: stage,
            handed: Handed { note, edited, briefs, drafts },
        });
    }

    pub(super) fn set_auto(&mut self, on: bool) {
        self.emit(Event::AutoSet { on });
        let waiting = self.run.stage_gate().filter(|(_, stage)| {
            let info = self.run.step(*stage).stage();
            on && info.is_some_and(|it| !it.contract) && !self.run.needs_a_person(*stage)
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
        if let Some(objection) = self.run.objection(stage).filter(|_| !anyway) {
            return Err(objection);
        }
        let draft = self.run.handover(stage);
        let briefs = edit_briefs(draft.briefs, edits)?;
        let note = note.map_or(Ok(draft.note), |note| typed_or_empty(note, "note"))?;
        // As an approval, its message would be taken for a commit's.
        let answer = Answer::Next { note: None, briefs: Vec::new(), anyway };
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        self.hand_over(stage, note, briefs);
        self.succeed(gate);
        Ok(())
    }
}

fn typed_or_empty(text: &str, what: &str) -> Result<String, Error> {
    if text.trim().is_empty() { Ok(String::new()) } else { typed(text, what) }
}

fn edit_briefs(mut briefs: Vec<Brief>, edits: &[Brief]) -> Result<Vec<Brief>, Error> {
    let names: Vec<_> = briefs.iter().map(|brief| brief.project.clone()).collect();
    for Brief { project, text, skip } in edits {
        let Some(brief) = briefs.iter_mut().find(|it| it.project.eq_ignore_ascii_case(project))
        else {
            let help = suggestion(project, &names.iter().map(String::as_str).collect::<Vec<_>>());
            return Err(Error::invalid(format!("the next stage has no lane \"{project}\"{help}")));
        };
        brief.text = typed_or_empty(text, "brief")?;
        brief.skip = *skip;
    }
    if !briefs.is_empty() && briefs.iter().all(|brief| brief.skip) {
        return Err(
            Error::invalid("every project is skipped").hint("Leave one for the next stage.")
        );
    }
    Ok(briefs)
}
