//! A race: each entrant has a worktree of every repository, and only the winner's go on.

use std::{collections::BTreeMap, ops::Range};

use flowsmith_protocol::{
    ChangeSize, Choice, EntrantView, StepStatus, Usage, Verification, rpc::Error,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    decide::Decider,
    effect::Place,
    gate::Purpose,
    state::{NodeId, ProjectIndex, ProjectSpec, Run},
};
use crate::{Action, Kind, Plan};

const ENTRANTS: std::ops::RangeInclusive<usize> = 2..=8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub name: String,
    pub agent: String,
    pub model: Option<String>,
}

impl Entrant {
    /// Serves in the name of a folder or branch.
    pub fn slug(&self) -> String {
        self.name.replace(|c: char| !c.is_alphanumeric(), "-")
    }

    /// Its own copy of a project.
    pub fn copy(&self, project: &ProjectSpec) -> ProjectSpec {
        let name = format!("{}@{}", project.name, self.slug());
        ProjectSpec { name, entrant: Some(self.clone()), ..project.clone() }
    }
}

impl Plan {
    /// From the race's argument, whose items are `AGENT` or `AGENT:MODEL`. Empty for any other workflow.
    pub fn entrants(&self, args: &BTreeMap<String, Value>) -> Result<Vec<Entrant>, String> {
        let Some(arg) = &self.race else { return Ok(Vec::new()) };
        let items = args.get(arg).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        if !ENTRANTS.contains(&items.len()) {
            let (least, most) = ENTRANTS.into_inner();
            return Err(format!(
                "a race takes {least} to {most} entrants, as in --{arg} claude,codex"
            ));
        }
        let mut all = Vec::<Entrant>::new();
        for item in items {
            let text = item.as_str().ok_or(format!("{item} is not an agent's name"))?.trim();
            let (agent, model) =
                text.split_once(':').map_or((text, ""), |(a, b)| (a.trim(), b.trim()));
            let (agent, model) =
                (agent.to_lowercase(), Some(model.to_owned()).filter(|it| !it.is_empty()));
            let name = model.iter().fold(agent.clone(), |agent, model| format!("{agent}:{model}"));
            let mut entrant = Entrant { name: name.clone(), agent, model };
            for repeat in 2.. {
                if all.iter().all(|other| !other.slug().eq_ignore_ascii_case(&entrant.slug())) {
                    break;
                }
                entrant.name = format!("{name}-{repeat}");
            }
            all.push(entrant);
        }
        Ok(all)
    }
}

impl Run {
    /// Each entrant with its projects, which stand together.
    fn field(&self) -> Vec<(&Entrant, Range<ProjectIndex>)> {
        let mut start = 0;
        let teams = self.own_projects().chunk_by(|a, b| a.spec.entrant == b.spec.entrant);
        let placed = teams.filter_map(|team| {
            start += team.len();
            Some((team[0].spec.entrant.as_ref()?, start - team.len()..start))
        });
        placed.collect()
    }

    /// All projects or, once a race is won, the winner's.
    pub(super) fn contenders(&self) -> Range<ProjectIndex> {
        let won =
            |name: &String| self.field().into_iter().find(|(entrant, _)| entrant.name == *name);
        self.winner
            .as_ref()
            .and_then(won)
            .map_or(0..self.own_projects().len(), |(_, projects)| projects)
    }

    pub(super) fn is_pick(&self, node: NodeId) -> bool {
        matches!(self.step(node).kind, Kind::Action { action: Action::RacePick, .. })
    }

    fn entrant_view(&self, entrant: &Entrant, projects: Range<ProjectIndex>) -> EntrantView {
        let is_ours =
            |node: NodeId| matches!(self.place(node), Place::Project(it) if projects.contains(&it));
        let ours =
            || (0..self.nodes.len()).filter(|&node| is_ours(node)).map(|node| &self.nodes[node]);
        let lanes =
            || ours().filter(|node| node.lane.as_ref().is_some_and(|it| it.project.is_some()));
        let has_failed = |node: &super::state::Node| {
            node.status == StepStatus::Failed
                && matches!(self.spec.plan.steps[node.step].kind, Kind::Agent(_))
        };
        let status = match lanes().map(|lane| lane.status).find(|it| *it == StepStatus::Running) {
            Some(running) => running,
            None if ours().any(has_failed) => StepStatus::Failed,
            None if lanes().any(|lane| lane.attempts > 0) => StepStatus::Done,
            None => StepStatus::Pending,
        };
        let mut usage = Usage::default();
        ours().for_each(|node| usage += node.usage);
        let changed = projects
            .clone()
            .filter(|&it| self.projects[it].changes.as_ref().is_some_and(|it| it.file_count > 0));
        let verifications = changed.map(|project| self.verification_of(Place::Project(project)));
        EntrantView {
            name: entrant.name.clone(),
            agent: entrant.agent.clone(),
            model: entrant.model.clone(),
            rank: None,
            projects: projects.clone().map(|it| self.projects[it].spec.name.clone()).collect(),
            status,
            verification: verifications
                .max_by_key(|it| doubtfulness(*it))
                .unwrap_or(Verification::Unverified),
            size: self.size(projects.clone()),
            usage,
            duration_ms: lanes().map(|lane| lane.worked_ms).max().unwrap_or(0),
            won: self.winner.as_ref() == Some(&entrant.name),
        }
    }

    /// Checks decide. Then come an agent that finished, tests left alone, a smaller diff, a lower cost and less time.
    pub(super) fn entrant_views(&self) -> Vec<EntrantView> {
        let field = self.field().into_iter();
        let mut views: Vec<_> = field
            .map(|(entrant, projects)| (self.entrant_view(entrant, projects.clone()), projects))
            .collect();
        let is_reached = |node: NodeId| {
            !matches!(self.nodes[node].status, StepStatus::Pending | StepStatus::Stale)
        };
        let is_judged = self.winner.is_some()
            || (0..self.nodes.len()).any(|node| self.is_pick(node) && is_reached(node));
        // Changes that the run was started with are nobody's work.
        let has_worked = |projects: &Range<ProjectIndex>| {
            self.projects[projects.clone()].iter().any(|it| it.tree != it.start_tree)
        };
        if is_judged {
            views.sort_by_cached_key(|(view, projects)| {
                let ChangeSize { added, removed, .. } = view.size;
                let changes = projects.clone().filter_map(|it| self.projects[it].changes.as_ref());
                let touches_tests = changes.into_iter().any(|it| !it.tests.is_empty());
                let cost = view.usage.usd.map_or(u64::MAX, |usd| (usd * 1e6) as u64);
                (
                    !has_worked(projects),
                    doubtfulness(view.verification),
                    view.status == StepStatus::Failed,
                    touches_tests,
                    added + removed,
                    cost,
                    view.duration_ms,
                )
            });
            let ranked = views.iter_mut().filter(|(_, projects)| has_worked(projects));
            ranked.zip(1..).for_each(|((view, _), rank)| view.rank = Some(rank));
        }
        views.into_iter().map(|(view, _)| view).collect()
    }
}

fn doubtfulness(verification: Verification) -> u8 {
    match verification {
        Verification::Verified => 0,
        Verification::Unverified => 1,
        Verification::Stale => 2,
        Verification::Failed => 3,
    }
}

impl Decider<'_> {
    pub(super) fn ask_for_winner(&mut self, node: NodeId) {
        if self.run.winner.is_some() {
            return self.succeed(node);
        }
        let choice = |view: EntrantView| {
            let (ChangeSize { added, removed, .. }, verification) = (view.size, view.verification);
            let label = format!("{}: {verification}, +{added} -{removed}", view.name);
            view.rank.map(|_| Choice { id: view.name, label })
        };
        let ranked: Vec<_> = self.run.entrant_views().into_iter().filter_map(choice).collect();
        if ranked.is_empty() {
            return self.give_up(node, Error::failed("no entrant changed a file"));
        }
        self.open_gate(node, Purpose::Race { ranked }, "Pick the winner".into(), String::new());
    }
}
