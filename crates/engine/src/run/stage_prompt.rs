//! What the agent of a stage or hook is told.

use flowsmith_protocol::{Lens, StageInfo, Tier};

use super::{
    effect::Place,
    markup,
    papers::Paper,
    prompt::{data_wanted, feedback_first, fenced},
    state::{NodeId, Run},
};
use crate::{Agent, digest, session::abridge};

/// Of a document that is no contract. The file has all of it.
const PAPER_BYTES: usize = 64 << 10;

const BLOCKED: &str = "If you lack a fact that only the person has, use the `ask` tool; do not guess. If you cannot \
    do the work at all, say why on a line that starts with \"BLOCKED:\".";

const DOUBT: &str = "It is the contract for this work, which a person has agreed to, and you cannot edit it. If a part \
    of it is wrong or cannot be built, do not work around it: do what does not depend on that part, and say what is \
    wrong on a line that starts with \"DOUBT:\". That holds the run for the person.";

fn subject(lens: Lens) -> &'static str {
    match lens {
        Lens::Correctness => {
            "whether the code does what was asked for every input: boundaries, empty and huge values, errors on the \
             way, concurrent use, callers that the change breaks, and tests that would not notice"
        }
        Lens::Security => {
            "what a hostile user or input could do: text that becomes a query, command, path or markup, a missing \
             check of who may do what, secrets in code or logs, and new dependencies"
        }
        Lens::Performance => {
            "what happens at a hundred times the data: work that grows faster than its input, a query or request in \
             a loop, memory without a bound, and blocking where others wait"
        }
        Lens::Conventions => {
            "whether it reads like the code around it: the repository's written rules, its names and layout, helpers \
             that it should have used, dead code, and docs that it makes untrue"
        }
    }
}

fn whole(path: &str, text: &str) -> String {
    format!("This is {path}, in full:\n\n{}", fenced(text))
}

impl Run {
    /// `own` is the stage's or hook's prompt. A person's feedback comes before all else.
    pub(super) fn stage_briefing(
        &self,
        node: NodeId,
        step: &Agent,
        own: &str,
        tier: Tier,
    ) -> String {
        let (stage, place) = (self.stage_of(node).map(|(_, info)| info), self.place(node));
        let mut parts = Vec::from_iter(self.feedback(node).map(|feedback| {
            let paper = self.paper_of(node).map(|paper| &paper.text);
            feedback_first(feedback, paper.unwrap_or(&self.nodes[node].last.output))
        }));
        parts.push(self.part_played(node, stage, tier));
        parts.push(own.trim().into());
        if !self.spec.task.is_empty() {
            parts.push(format!("The task, in the person's words:\n\n{}", fenced(&self.spec.task)));
        }
        let is_first =
            self.stage_of(node).is_some_and(|(stage, _)| self.stage_before(stage).is_none());
        if is_first && !self.spec.background.is_empty() {
            parts.push(format!(
                "The end of the chat that led to it:\n\n{}",
                fenced(&self.spec.background)
            ));
        }
        if let Some(handed) = self.handed_to(node).filter(|handed| !handed.note.is_empty()) {
            parts.push(format!(
                "The handoff note from the stage before:\n\n{}",
                fenced(&handed.note)
            ));
        }
        if let Some(brief) = self.brief_for(node).filter(|brief| !brief.text.is_empty()) {
            parts.push(format!("The brief for your project:\n\n{}", fenced(&brief.text)));
        }
        parts.extend(self.papers_before(node).map(|paper| self.quoted(paper, stage.is_some())));
        if tier != Tier::ReadOnly && stage.is_none() {
            parts.push("Do only what the hook says.".into());
        } else if stage.is_some() {
            parts.extend(self.failed_checks(place, tier));
        }
        parts.push(BLOCKED.into());
        parts.extend(
            self.nodes[node].talk.queue.iter().map(|text| format!("The person adds:\n\n{text}")),
        );
        parts.extend(self.paper_path(node).map(|path| {
            format!("Write no file for the document. Your final reply is saved as {path}, so make it the whole document and nothing else.{}", self.sections_wanted(node))
        }));
        parts.extend(step.schema.as_ref().map(data_wanted));
        parts.extend(
            stage.is_none().then(|| "End your reply with one line that says what you did.".into()),
        );
        parts.join("\n\n")
    }

    fn quoted(&self, paper: &Paper, is_for_a_stage: bool) -> String {
        let path = self.root.join(&paper.path).display().to_string();
        match self.is_contract(paper) {
            true => format!("{}\n\n{DOUBT}", whole(&path, &paper.text)),
            false if is_for_a_stage && paper.text.len() <= PAPER_BYTES => whole(&path, &paper.text),
            false => format!("An earlier stage wrote {path}. Read it before you start."),
        }
    }

    /// The agent that a person's question about the present stage goes to, with its model.
    pub fn spokesman(&self) -> (Option<String>, Option<String>) {
        let stage = self.present_stage().and_then(|node| self.step(node).stage());
        self.or_the_runs(
            stage.and_then(|it| it.agent.clone()),
            stage.and_then(|it| it.model.clone()),
        )
    }

    /// For an agent that joins a staged run outside its stages.
    pub fn contract_passage(&self) -> Option<String> {
        self.contract().map(|(path, text)| whole(path, text))
    }

    fn part_played(&self, node: NodeId, stage: Option<&StageInfo>, tier: Tier) -> String {
        let mut lines = vec![match (stage, self.step(node).hook()) {
            (Some(stage), _) => {
                let all: Vec<_> = self.stages().map(|(_, info)| &*info.title).collect();
                format!(
                    "You are at the stage \"{}\" of a run whose stages are: {}. Do this stage's work and no other's.",
                    stage.title,
                    all.join(", ")
                )
            }
            (_, hook) => format!("You are the hook \"{}\".", hook.map_or("", |hook| &hook.title)),
        }];
        let lens = stage
            .into_iter()
            .flat_map(|it| &it.lenses)
            .find(|it| self.lane_label(node).as_deref() == Some(it.as_str()));
        match (lens, self.lane_label(node)) {
            (Some(lens), _) => lines.push(format!(
                "Your lens is {lens}: {}. Other reviewers have the other lenses.",
                subject(*lens)
            )),
            (None, Some(lane)) => {
                lines.push(format!("Your project is {lane}. Other agents have the others."))
            }
            (None, None) => {}
        }
        let writes = self
            .writable(node, self.place(node))
            .filter(|_| tier != Tier::ReadOnly)
            .unwrap_or_default();
        lines.push("The projects are:".into());
        lines.extend(self.projects.iter().enumerate().map(|(index, project)| {
            let right =
                if writes.contains(&index) { "which you may change" } else { "to read only" };
            format!("- {}, in {}, {right}", project.spec.name, project.spec.folder.display())
        }));
        lines.join("\n")
    }

    fn sections_wanted(&self, node: NodeId) -> String {
        if !self.stage_of(node).is_some_and(|(_, stage)| stage.contract) {
            return String::new();
        }
        let headings: Vec<_> =
            self.projects.iter().map(|it| format!("\"## {}\"", it.spec.name)).collect();
        let names = self.projects.iter().map(|project| &*project.spec.name);
        let fixed: Vec<_> = names.filter(|name| !self.spec.plan.may_change(name)).collect();
        let limit =
            (!fixed.is_empty()).then(|| format!(" This run cannot change {}.", fixed.join(", ")));
        format!(
            " It must have a section for each project, under exactly these headings: {}. Under the heading of a project \
             that needs no work, write \"No change.\" and nothing else.{}",
            headings.join(", "),
            limit.unwrap_or_default()
        )
    }

    /// The follow-ups that wait, for an agent that knows its instructions.
    pub(super) fn follow_up(&self, node: NodeId, step: &Agent) -> String {
        let said = self.nodes[node].talk.queue.join("\n\n");
        // A CLI would take it for one of its own commands.
        let mut parts =
            vec![if said.starts_with('/') { format!("The person says: {said}") } else { said }];
        if let Some(path) = self.paper_path(node) {
            let reply = &self.nodes[node].last.output;
            let last = markup::tagged(reply).map_or(reply.trim(), |(document, _)| document);
            let paper = self.paper_of(node).filter(|paper| paper.text != markup::unfenced(last));
            parts.extend(paper.map(|paper| whole(&path, &paper.text)));
            parts.push(format!(
                "If that calls for a change to {path}, give the whole new document between a line <document> and a line \
                 </document>. Otherwise just answer, and the document stays as it is."
            ));
        }
        parts.extend(step.schema.as_ref().map(|schema| {
            format!("If your report stays as it is, just answer. If it changes, give all of it again. {}", data_wanted(schema))
        }));
        parts.join("\n\n")
    }

    pub(super) fn paper_again(&self, node: NodeId, fault: &str) -> String {
        format!(
            "The document {fault}. Give the whole of it again, between a line <document> and a line </document>.{}",
            self.sections_wanted(node)
        )
    }

    /// What the conversation shows as the person's side of the first turn.
    pub(super) fn opening(&self, node: NodeId) -> Option<String> {
        let (stage, info) = self.stage_of(node)?;
        let is_later_round = self.lineage(node).any(|node| self.nodes[node].round > 1);
        let queue = &self.nodes[node].talk.queue;
        let handed = self.handed_to(node).filter(|handed| handed.edited).map(|handed| &handed.note);
        let said = [self.brief_for(node).map(|brief| &brief.text), handed]
            .into_iter()
            .flatten()
            .find(|it| !it.is_empty());
        Some(match (self.feedback(node), said) {
            _ if !queue.is_empty() => queue.join("\n\n"),
            _ if is_later_round => "A check fails. Mend it.".into(),
            (Some(feedback), _) => feedback.into(),
            _ if self.stage_before(stage).is_none() => self.spec.task.clone(),
            (None, Some(said)) => abridge(said, 4_000).to_string(),
            (None, None) => info.description.clone().unwrap_or(info.title.clone()),
        })
    }

    /// Two tries with the same basis were asked the same thing.
    pub(super) fn basis(&self, node: NodeId, own: &str) -> String {
        let place = self.place(node);
        let mut parts = vec![own];
        parts.extend(self.papers_before(node).flat_map(|paper| self.bearing_on(paper, place)));
        parts.push(
            self.handed_to(node).filter(|handed| handed.edited).map_or("", |handed| &handed.note),
        );
        parts.push(self.brief_for(node).map_or("", |brief| &brief.text));
        let is_review = self.stage_of(node).is_some_and(|(_, stage)| !stage.lenses.is_empty());
        let trees = if is_review { self.trees(Place::Root) } else { Vec::new() };
        digest(parts.into_iter().chain(trees.iter().map(String::as_str)))
    }
}
