//! Reads a stage: from the library, from the workflow over that, and from the launch over both.

use std::collections::BTreeMap;

use flowsmith_protocol::{Lens, StageChoice, StageInfo, StageScope, Tier, Worker};
use serde_saphyr::Location;

use super::{
    file::File,
    reader::Fields,
    yaml::{Node, Yaml},
};
use crate::text::{is_inner_path, suggestion};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "title", "description", "prompt", "instructions", "use", "model", "effort", "tier", "skills", "gate", "scope",
    "projects", "document", "contract", "checks", "lenses",
];

/// What is `None` has not been said.
#[derive(Default)]
pub(super) struct Stage {
    pub(super) id: String,
    title: Option<String>,
    description: Option<String>,
    /// The prompt and the instructions, each with where it was written.
    pub(super) texts: [Option<(String, Location)>; 2],
    pub(super) worker: Worker,
    pub(super) effort: Option<String>,
    pub(super) tier: Option<Tier>,
    skills: Vec<String>,
    gate: bool,
    scope: StageScope,
    projects: Option<Vec<String>>,
    document: Option<String>,
    contract: bool,
    pub(super) checks: bool,
    lenses: Vec<Lens>,
    lanes: BTreeMap<String, Worker>,
}

impl File<'_, '_> {
    /// An item of `stages`.
    pub(super) fn stage(&mut self, node: &Node) -> Option<Stage> {
        let fields = match node.value {
            Yaml::Scalar(_) => None,
            _ => Some(self.read.fields(node, "a stage", &[&["id", "stage"], KEYS].concat())),
        };
        let mut stage = Stage::default();
        if let Some(node) = fields.map_or(Some(node), |fields| fields.get("stage")) {
            let name = self.read.text(node)?;
            let found = (self.shared.catalog.stage)(&name, self.source);
            let source =
                found.map_or_else(|error| self.read.problem(node.referenced, error), Some)?;
            stage = self.other(&source, |file, top| Some(file.library_stage(top)))?;
            // A name that its templates lack is a fault of the workflow that uses it.
            stage.texts.iter_mut().flatten().for_each(|(_, at)| *at = node.referenced);
            self.shared.references.push(source.name);
        }
        let fields = fields.unwrap_or_default();
        if let Some(id) = fields.get("id") {
            stage.id = self.name(id)?;
        }
        self.overlay(&mut stage, fields);
        if stage.id.is_empty() {
            let message = "a stage needs an \"id\", or \"stage\" with a name from the library";
            return self.read.problem(node.referenced, message);
        }
        Some(stage)
    }

    pub(super) fn library_stage(&mut self, top: &Node) -> Stage {
        let fields = self.read.fields(top, "a stage", &[&["version"], KEYS].concat());
        self.version(fields);
        let mut stage = Stage { id: self.source.name.clone(), ..Stage::default() };
        self.overlay(&mut stage, fields);
        stage
    }

    fn overlay(&mut self, stage: &mut Stage, fields: Fields<'_>) {
        for (key, node) in fields.0 {
            // An empty value takes back what the library says.
            let given = Some(node).filter(
                |node| !matches!(&node.value, Yaml::Scalar(it) if it.is_null() || it == ""),
            );
            let flag = |this: &mut Self| given.and_then(|it| this.read.boolean(it)) == Some(true);
            let text = |this: &mut Self| given.and_then(|node| this.read.text(node));
            let placed = |this: &mut Self| Some((text(this)?, node.referenced));
            let items = given.map_or(&[][..], |node| self.read.items(node));
            match &*key.value {
                "title" => stage.title = text(self),
                "description" => stage.description = text(self),
                "prompt" => stage.texts[0] = placed(self),
                "instructions" => stage.texts[1] = placed(self),
                "use" => {
                    let agents = self.shared.catalog.agents;
                    let agent = given.and_then(|it| self.one_of(it, "agent", agents));
                    if agent != stage.worker.agent && fields.get("model").is_none() {
                        stage.worker.model = None;
                    }
                    stage.worker.agent = agent;
                }
                "model" => stage.worker.model = text(self),
                "effort" => stage.effort = text(self),
                "tier" => stage.tier = given.and_then(|node| self.read.word(node)),
                "skills" => {
                    stage.skills = items.iter().filter_map(|it| self.read.text(it)).collect()
                }
                "gate" => stage.gate = flag(self),
                "scope" => {
                    stage.scope = given.and_then(|it| self.read.word(it)).unwrap_or_default()
                }
                "projects" => {
                    let named = items.iter().filter_map(|node| self.project(node));
                    stage.projects = given.and(Some(named.collect()));
                }
                "document" => stage.document = text(self),
                "contract" => stage.contract = flag(self),
                "checks" => stage.checks = flag(self),
                "lenses" => {
                    stage.lenses = items.iter().filter_map(|it| self.read.word(it)).collect()
                }
                _ => {}
            }
        }
    }

    /// Leaves a stage that may write only these of its projects.
    pub(super) fn narrow(stage: &mut Stage, projects: &[String]) {
        if stage.lenses.is_empty() && stage.tier != Some(Tier::ReadOnly) {
            stage
                .projects
                .get_or_insert_with(|| projects.to_vec())
                .retain(|it| projects.contains(it));
        }
    }

    pub(super) fn tailor(&mut self, stage: &mut Stage, choice: &StageChoice) {
        let StageChoice { agent, model, tier, gate, scope, projects, lenses, lanes } =
            choice.clone();
        self.assign(&mut stage.worker, &Worker { agent, model });
        stage.tier = tier.or(stage.tier);
        stage.gate = gate.unwrap_or(stage.gate);
        stage.scope = scope.unwrap_or(stage.scope);
        let known = self.shared.catalog.projects;
        if let Some(projects) = projects {
            stage.projects =
                Some(projects.iter().filter_map(|it| self.chosen(it, "project", known)).collect());
        }
        match lenses {
            Some(lenses) if lenses.is_empty() != stage.lenses.is_empty() => {
                let why = if lenses.is_empty() {
                    "needs a lens; leave the stage out instead"
                } else {
                    "is no review, and has no lenses"
                };
                self.refuse(format!("the stage \"{}\" {why}", stage.id));
            }
            Some(lenses) => stage.lenses = lenses,
            None => {}
        }
        let known = if stage.lenses.is_empty() { known } else { Lens::WORDS };
        if !lanes.is_empty() && stage.lenses.is_empty() && stage.scope == StageScope::Root {
            self.refuse(format!("the stage \"{}\" has one agent, and no lanes", stage.id));
        }
        for (lane, choice) in lanes {
            let mut worker = stage.worker.clone();
            self.assign(&mut worker, &choice);
            stage.lanes.extend(self.chosen(&lane, "lane", known).map(|lane| (lane, worker)));
        }
    }

    /// A model belongs to one vendor, so it does not outlast a change of agent.
    pub(super) fn assign(&mut self, worker: &mut Worker, choice: &Worker) {
        let agents = self.shared.catalog.agents;
        let agent = choice.agent.as_ref().and_then(|agent| self.chosen(agent, "agent", agents));
        if agent.is_some() && agent != worker.agent {
            *worker = Worker { agent, model: None };
        }
        worker.model = choice.model.clone().or(worker.model.take()).filter(|it| !it.is_empty());
    }

    /// One of `known` that the launch names, in its own spelling.
    pub(super) fn chosen(&mut self, name: &str, what: &str, known: &[&str]) -> Option<String> {
        let found = super::reader::spelling(name.trim(), known);
        if found.is_none() {
            self.refuse(format!("no {what} named \"{name}\"{}", suggestion(name, known)));
        }
        found
    }

    /// Checks that what has been said of the stage goes together.
    pub(super) fn settle(&mut self, stage: &mut Stage, at: Location) -> StageInfo {
        let is_review = !stage.lenses.is_empty();
        let is_per_project = stage.scope == StageScope::Projects;
        let faults = [
            (
                stage.texts[0].as_ref().is_none_or(|(it, _)| it.trim().is_empty()),
                "needs a \"prompt\"",
            ),
            (
                stage.projects.as_ref().is_some_and(Vec::is_empty),
                "needs a project; leave the stage out instead",
            ),
            (
                stage.contract && stage.document.is_none(),
                "is a contract, which needs a \"document\"",
            ),
            (stage.contract && is_per_project, "is a contract, which one agent writes at the root"),
            (
                stage.document.as_ref().is_some_and(|it| {
                    !is_inner_path(it) || !it.starts_with("forge-docs/") || it.ends_with('/')
                }),
                "needs a \"document\" inside forge-docs/, such as forge-docs/notes.md",
            ),
            (
                is_review && (is_per_project || stage.document.is_some() || stage.checks),
                "is a review, which runs at the root with no document or checks",
            ),
            (
                is_review && stage.tier.is_some_and(|it| it != Tier::ReadOnly),
                "is a review, which is always read-only",
            ),
        ];
        for (_, fault) in faults.into_iter().filter(|(is_so, _)| *is_so) {
            self.read.note(at, format!("the stage \"{}\" {fault}", stage.id));
        }
        if is_review {
            stage.tier = Some(Tier::ReadOnly);
        }
        if let (Some(some), false) = (&stage.projects, is_review) {
            stage.lanes.retain(|lane, _| some.contains(lane));
        }
        stage.lenses.sort();
        stage.lenses.dedup();
        let all = self.shared.catalog.projects.iter().map(|name| (*name).to_owned());
        StageInfo {
            id: stage.id.clone(),
            title: stage.title.clone().unwrap_or(stage.id.clone()),
            description: stage.description.clone(),
            agent: stage.worker.agent.clone(),
            model: stage.worker.model.clone(),
            tier: stage.tier.unwrap_or_default(),
            skills: stage.skills.clone(),
            gate: stage.gate,
            scope: stage.scope,
            projects: all
                .filter(|it| stage.projects.as_ref().is_none_or(|some| some.contains(it)))
                .collect(),
            document: stage.document.clone(),
            contract: stage.contract,
            lenses: stage.lenses.clone(),
            lanes: stage.lanes.clone(),
        }
    }
}
