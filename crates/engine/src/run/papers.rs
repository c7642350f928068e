//! The documents of stages. The run's history holds their text, so what later agents are given is what a person passed.

use flowsmith_protocol::{DocumentView, StepStatus};

use super::{
    decide::Decider,
    effect::Place,
    event::Event,
    markup,
    state::{NodeId, Run},
};
use crate::digest;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Paper {
    /// Relative to the run's folder.
    pub(super) path: String,
    pub(super) text: String,
    pub(super) stage: NodeId,
}

impl Run {
    /// Each document's path and text, and whether its stage has been left.
    pub fn papers(&self) -> impl Iterator<Item = (&str, &str, bool)> {
        self.papers.iter().map(|paper| (&*paper.path, &*paper.text, self.is_sealed(paper)))
    }

    /// Those of the stage that waits at its gate, which a person may edit.
    pub fn editable_papers(&self) -> impl Iterator<Item = &str> {
        let stage = self.stage_gate().map(|(_, stage)| stage);
        self.papers.iter().filter(move |paper| Some(paper.stage) == stage).map(|paper| &*paper.path)
    }

    /// The contract that holds for the run as it stands.
    pub(super) fn contract(&self) -> Option<(&str, &str)> {
        let paper = self.papers.iter().rfind(|paper| self.is_contract(paper))?;
        Some((&paper.path, &paper.text))
    }

    fn is_sealed(&self, paper: &Paper) -> bool {
        self.nodes[paper.stage].status != StepStatus::Running
    }

    pub(super) fn is_contract(&self, paper: &Paper) -> bool {
        self.step(paper.stage).stage().is_some_and(|stage| stage.contract)
    }

    /// Where the node's reply is saved. Lanes get a folder each.
    pub(super) fn paper_path(&self, node: NodeId) -> Option<String> {
        let path = self.stage_of(node)?.1.document.as_ref()?;
        Some(match (self.lane_label(node), path.rsplit_once('/')) {
            (Some(lane), Some((folder, name))) => format!("{folder}/{lane}/{name}"),
            _ => path.clone(),
        })
    }

    pub(super) fn paper_of(&self, node: NodeId) -> Option<&Paper> {
        let path = self.paper_path(node)?;
        self.papers.iter().find(|paper| paper.path == path)
    }

    /// Those of the stages before the node's.
    pub(super) fn papers_before(&self, node: NodeId) -> impl DoubleEndedIterator<Item = &Paper> {
        let own = self.nodes[self.stage_of(node).map_or(node, |(stage, _)| stage)].step;
        self.papers.iter().filter(move |paper| self.nodes[paper.stage].step < own)
    }

    pub(super) fn contract_for(&self, node: NodeId) -> Option<&Paper> {
        self.papers_before(node).rfind(|paper| self.is_contract(paper))
    }

    /// The projects that a contract has no section for.
    pub(super) fn uncovered(&self, text: &str) -> Vec<&str> {
        let names = self.project_names();
        let sections = markup::sections(text, &names);
        names
            .into_iter()
            .zip(sections)
            .filter(|(_, at)| at.is_none())
            .map(|(name, _)| name)
            .collect()
    }

    pub(super) fn sections<'t>(&self, text: &'t str) -> Vec<Option<&'t str>> {
        let found = markup::sections(text, &self.project_names());
        found.into_iter().map(|at| Some(text[at?].trim())).collect()
    }

    /// The parts of a paper that work in `place` rests on: of a contract, all but other projects' sections.
    pub(super) fn bearing_on<'t>(&self, paper: &'t Paper, place: Place) -> Vec<&'t str> {
        let (Place::Project(own), true) = (place, self.is_contract(paper)) else {
            return vec![&paper.text];
        };
        let sections = markup::sections(&paper.text, &self.project_names()).into_iter().enumerate();
        let mut others: Vec<_> =
            sections.filter(|(it, _)| *it != own).filter_map(|(_, at)| at).collect();
        others.sort_by_key(|at| at.start);
        let starts = [0].into_iter().chain(others.iter().map(|at| at.end));
        let ends = others.iter().map(|at| at.start).chain([paper.text.len()]);
        starts.zip(ends).map(|(start, end)| paper.text[start..end].trim()).collect()
    }

    pub(super) fn file_paper(&mut self, stage: NodeId, path: &str, text: &str) {
        self.papers.retain(|paper| paper.path != path);
        self.papers.push(Paper { path: path.into(), text: text.trim().into(), stage });
        self.papers.sort_by(|a, b| (a.stage, &a.path).cmp(&(b.stage, &b.path)));
    }

    pub(super) fn document_views(&self) -> Vec<DocumentView> {
        let view = |paper: &Paper| DocumentView {
            path: paper.path.clone(),
            file: self.root.join(&paper.path),
            stage: self.step(paper.stage).id.clone(),
            contract: self.is_contract(paper),
            sealed: self.is_sealed(paper),
            digest: digest([&paper.text]),
        };
        self.papers.iter().map(view).collect()
    }
}

impl Decider<'_> {
    pub(super) fn take_edit(&mut self, path: String, text: &str) {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let is_open = self.run.editable_papers().any(|own| own == path);
        let paper = self.run.papers.iter().find(|paper| is_open && paper.path == path);
        if let Some(paper) = paper.filter(|paper| paper.text.replace("\r\n", "\n") != text.trim()) {
            self.emit(Event::PaperEdited { node: paper.stage, path, text });
        }
    }
}
