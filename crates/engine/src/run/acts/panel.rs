//! Reviews: who sits, what their findings come to, and which of those a person decides. A review changes no file.

use flowsmith_discipline::{fence::Open, panel, profile};
use flowsmith_protocol::{Answer, Confinement, GateId, TaskKind, rpc::Error};
use serde_json::{Value, json};

use super::{Ask, Phase, Went, With, trial::Own};
use crate::run::{
    decide::Decider,
    effect::{Effect, Place, Then},
    event::Event,
    record::Entry,
    stage::typed,
    state::NodeId,
};

/// A step's value as a template gives it: its role, and its data if it ended well.
fn report(step: &Value) -> Option<(String, Option<Value>)> {
    let item = &step["item"];
    let role = ["name", "id"].iter().find_map(|key| item[key].as_str()).or(item.as_str());
    let data = Some(step["data"].clone()).filter(|data| step["ok"] == true && !data.is_null());
    step.is_object().then(|| (role.unwrap_or("reviewer").into(), data))
}

impl Decider<'_> {
    pub(super) fn seat(&mut self, node: NodeId, with: &With, phase: Phase) -> Went {
        let agreed = self.run.dossier.record.contract.as_ref().map(|it| it.kind);
        let kind = with.text("kind").map(str::parse).transpose()?;
        let kind = kind.or(agreed.filter(|it| *it != TaskKind::Unknown));
        let kind = kind.unwrap_or_else(|| profile::of(&self.run.spec.task).kind);
        let seats = panel::seat(kind, with.text("depth").unwrap_or("basic"), &with.words("roles"))?;
        if phase == Phase::Begun {
            self.request(node, Effect::Observe { place: Place::Root }, Then::Act(Phase::Looked));
            return Ok(());
        }
        self.emit(Event::ReviewSeated);
        let names: Vec<_> = seats.iter().map(|it| it.name.as_str()).collect();
        self.done(node, names.join(", "), json!({"seats": seats}))
    }

    pub(super) fn decide_findings(&mut self, node: NodeId, with: &With, phase: Phase) -> Went {
        if phase == Phase::Begun {
            let is_unconfined = self.run.spec.confinement == Confinement::Unconfined;
            // Under a sandbox a reviewer cannot write, and the trees are still known.
            for (project, tree) in self.run.dossier.under_review.clone() {
                if self.run.projects[project].unsure || is_unconfined {
                    self.fence_from(
                        node,
                        (project, tree),
                        Open::Nothing,
                        &Own::default(),
                        Phase::Reverted,
                    );
                }
            }
            self.go_on(node, Then::Act(Phase::Reverted));
            return Ok(());
        }
        self.note_breaches(node);
        let given = with.data("reports");
        let steps = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
        let reports: Vec<_> = steps.iter().filter_map(report).collect();
        if reports.iter().all(|(_, data)| data.is_none()) {
            return Err("no reviewer gave a report, so the review is yours to do".into());
        }
        let title = with.text("title").unwrap_or_default();
        let report = panel::decide(title, &reports, &self.run.dossier.record, self.now);
        self.write(node, Entry::Review(report));
        self.next_decisions(node, "")
    }

    /// `revise` is what the person sent the work back with.
    fn next_decisions(&mut self, node: NodeId, revise: &str) -> Went {
        let report = self.run.dossier.record.reviews.last().ok_or("there is no review")?;
        let page = panel::next_page(report);
        let text = panel::gate_text(report, &page);
        if !page.is_empty() && revise.is_empty() {
            let what = if page.len() == 1 { "decision is" } else { "decisions are" };
            let title = format!("{}: {} {what} yours", report.title, page.len());
            return self.put(node, Ask::Decisions { page }, title, text);
        }
        let partial = report.seats.iter().any(|seat| seat.verdict.is_none());
        let data = json!({"changes": panel::changes(report), "revise": revise, "partial": partial});
        self.done(node, panel::gate_text(report, &[]), data)
    }

    pub(super) fn answer_decisions(
        &mut self,
        id: GateId,
        node: NodeId,
        page: &[usize],
        answer: Answer,
    ) -> Result<(), Error> {
        // A send-back rules on nothing, so the next review can raise the same findings again.
        let (picks, revise) = match &answer {
            Answer::Text { text } => (text.as_str(), String::new()),
            Answer::SendBack { message } => ("", typed(message, "feedback")?),
            Answer::Approve { .. } | Answer::Next { .. } => ("", String::new()),
        };
        let report = self.run.dossier.record.reviews.last();
        let report = report.ok_or_else(|| Error::refused("there is no review"))?;
        let ruled = match revise.is_empty() {
            true => Some(panel::rule(report, page, picks).map_err(Error::invalid)?),
            false => None,
        };
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        ruled.into_iter().for_each(|report| self.write(node, Entry::Ruled(report)));
        if let Err(message) = self.next_decisions(node, &revise) {
            self.fail(node, Error::failed(message));
        }
        Ok(())
    }
}
