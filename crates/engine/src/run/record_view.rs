//! The record as people, files and templates see it, with the result that the evidence gives it now.

use std::collections::BTreeSet;

use flowsmith_discipline::{contract, files, iteration};
use flowsmith_protocol::{
    CheckStatus, Criterion, CriterionRow, CriterionStatus, GoalResult, GoalStatus,
    HypothesisStatus, MetricTarget, RunRecord, RunStatus,
};
use serde_json::{Map, Value, json};

use super::{
    acts::{Ask, ESCALATION},
    effect::Place,
    gate::Purpose,
    record::Judgement,
    state::{NodeId, Project, Run},
};
use crate::Shell;
use crate::session::{DEFAULT_HANDOFFS, Session};

/// In the run's root.
pub const RECORD_FOLDER: &str = ".plan";

#[rustfmt::skip]
pub(crate) const RECORD_FIELDS: &[&str] = &[
    "folder", "copy_to", "capabilities", "prompt", "contract", "result", "questions", "plan", "fallbacks", "reviews",
    "proofs", "hypotheses", "iteration", "shards", "notes", "fallback", "open_tasks", "waivers", "text",
];
pub(crate) const RECORD_TEXTS: &[&str] =
    &["contract", "plan", "result", "decisions", "iteration", "hypotheses", "task"];

/// A command that the finished work must pass.
#[derive(Clone, Debug)]
pub(super) struct Goal {
    pub(super) place: Place,
    pub(super) shell: Shell,
    pub(super) target: Option<MetricTarget>,
    /// The id of its criterion.
    pub(super) criterion: Option<String>,
}

pub(super) fn folder(root: &std::path::Path) -> std::path::PathBuf {
    root.join(RECORD_FOLDER)
}

impl Run {
    fn criteria(&self) -> &[Criterion] {
        self.dossier.record.contract.as_ref().map_or(&[], |contract| &contract.criteria)
    }

    /// The contract's commands, then the projects' own checks, then whatever else has become evidence.
    pub(super) fn goals(&self) -> Vec<Goal> {
        let of_criterion = |it: &Criterion| {
            let (place, shell) =
                (self.place_named(it.project.as_ref()), Shell::plain(it.command.as_ref()?));
            Some(Goal { place, shell, target: it.target, criterion: Some(it.id.clone()) })
        };
        let mut goals: Vec<_> = self.criteria().iter().filter_map(of_criterion).collect();
        let configured = self.contenders().flat_map(|project| {
            let checks = self.projects[project].spec.checks.iter();
            checks.map(move |script| (Place::Project(project), Shell::plain(script)))
        });
        let known = self.checks_about(Place::Root).map(|(_, it)| (it.place, it.shell.clone()));
        for (place, shell) in configured.chain(known) {
            if !goals.iter().any(|it| it.place == place && it.shell == shell) {
                goals.push(Goal { place, shell, target: None, criterion: None });
            }
        }
        goals
    }

    /// The person's word on the criterion, if it is about the work as it is.
    pub(super) fn judgement(&self, criterion: &Criterion) -> Option<&Judgement> {
        self.dossier.judged.get(&criterion.text).filter(|judged| {
            self.contenders().zip(&judged.trees).all(|(project, tree)| {
                let project = &self.projects[project];
                let landed = project.landings.last().filter(|_| project.is_landed());
                !project.unsure && landed.map(|it| &it.work).or(project.tree.as_ref()) == Some(tree)
            })
        })
    }

    pub(super) fn for_a_person(&self) -> impl Iterator<Item = &Criterion> {
        self.criteria().iter().filter(|it| it.command.is_none())
    }

    pub(super) fn row(&self, goal: &Goal) -> CriterionRow {
        let check = self.checks.iter().find(|it| it.place == goal.place && it.shell == goal.shell);
        let status = check.map_or(CheckStatus::Pending, |check| self.status_of(check));
        let current = check.filter(|_| matches!(status, CheckStatus::Passed | CheckStatus::Failed));
        let current = current.and_then(|check| check.on(&self.trees(check.place)));
        let (status, evidence) = match current {
            Some((result, _)) => {
                let (status, words) = result.verdict(goal.target, &goal.shell);
                let trees: Vec<_> = result.trees.iter().map(|it| short(it)).collect();
                (status, format!("{words}, on tree {}", trees.join(", ")))
            }
            None if status == CheckStatus::Stale => {
                (CriterionStatus::NeedsReview, "the tree has changed since it ran".into())
            }
            None => (CriterionStatus::NeedsReview, "not run yet".into()),
        };
        let criterion = self.criteria().iter().find(|it| Some(&it.id) == goal.criterion.as_ref());
        let text = match (criterion, goal.place) {
            (Some(criterion), _) => criterion.text.clone(),
            (_, Place::Project(it))
                if self.projects[it].spec.checks.contains(&goal.shell.script) =>
            {
                format!("The checks of {}", self.projects[it].spec.name)
            }
            _ => match self.tasks().iter().find(|it| it.check == goal.shell.script) {
                Some(task) => format!("The check of {}", task.id),
                None => "A check of the run".into(),
            },
        };
        CriterionRow {
            id: goal.criterion.clone().unwrap_or_default(),
            text,
            command: Some(goal.shell.shown().into()),
            status,
            evidence,
            log: current.map(|(_, log)| *log),
        }
    }

    fn judged_row(&self, criterion: &Criterion) -> CriterionRow {
        let (status, evidence) = match self.judgement(criterion) {
            Some(it) if it.words.is_empty() => (it.status, "judged by you".into()),
            Some(it) => (it.status, format!("judged by you: {}", crate::headline(&it.words, 200))),
            None => (CriterionStatus::NeedsReview, "you have not judged this tree".into()),
        };
        let (id, text) = (criterion.id.clone(), criterion.text.clone());
        CriterionRow { id, text, command: None, status, evidence, log: None }
    }

    /// Whether nothing has changed, where no person judges the work and no plan says that it only reads.
    fn shows_no_work(&self) -> bool {
        let is_untouched = |it: &Project| {
            it.tree == it.start_tree && it.landings.is_empty() && it.included.is_none()
        };
        let only_reads = !self.tasks().is_empty()
            && self.tasks().iter().all(|it| it.files.is_empty() && it.tests.is_empty());
        self.own_projects().iter().all(is_untouched)
            && self.for_a_person().next().is_none()
            && !only_reads
    }

    pub(super) fn goal_result(&self) -> Option<GoalResult> {
        self.dossier.record.contract.as_ref()?;
        let mut rows: Vec<_> = self.goals().iter().map(|goal| self.row(goal)).collect();
        rows.extend(self.for_a_person().map(|it| self.judged_row(it)));
        rows.sort_by_key(|row| {
            self.criteria().iter().position(|it| it.id == row.id).unwrap_or(usize::MAX)
        });
        let waits_for = self.gates.values().find_map(|gate| {
            let is_stuck = matches!(
                gate.purpose,
                Purpose::Ask(Ask::Stuck) | Purpose::Failed | Purpose::Budget { .. }
            );
            is_stuck.then_some(gate.title.as_str())
        });
        let is_verified = self.verification() == flowsmith_protocol::Verification::Verified;
        let mut result = contract::result(rows, is_verified, waits_for);
        for task in self.open_tasks() {
            result.remains.push(format!("The task {} is not done: {}", task.id, task.title));
            result.status = result.status.max(Some(GoalStatus::Partial));
        }
        if result.remains.is_empty() && self.shows_no_work() {
            result
                .remains
                .push("No file has changed, so the commands show only what was so before".into());
            result.status = Some(GoalStatus::Partial);
        }
        let has_stopped = self.end.as_ref().is_some_and(|(status, _)| *status != RunStatus::Done);
        if !self.dossier.is_tried && !has_stopped && waits_for.is_none() {
            (result.status, result.remains) = (None, Vec::new());
        }
        Some(result)
    }

    pub(super) fn record_view(&self) -> Option<Box<RunRecord>> {
        let mut record = RunRecord { result: self.goal_result(), ..self.record()?.clone() };
        record.notes.iter_mut().for_each(|note| note.text = String::new());
        Some(record.into())
    }

    /// One of the record's files, by its name.
    pub fn record_file(&self, name: &str, carryover: &files::Carryover) -> Option<String> {
        let mut view = self.view(Vec::new());
        view.record.as_mut()?.notes.clone_from(&self.dossier.record.notes);
        files::file(name, &view, carryover)
    }

    /// Read from the two sessions that began last, since the newest may have reported nothing yet.
    pub fn carryover(
        &self,
        task: String,
        load: impl FnMut(flowsmith_protocol::SessionId) -> Option<Session>,
    ) -> files::Carryover {
        let ids: BTreeSet<_> = self.nodes.iter().filter_map(|it| Some(it.session?.0)).collect();
        let mut sessions = ids.into_iter().rev().take(2).filter_map(load);
        let (newest, settings) = (sessions.next(), &self.spec.continuity);
        files::Carryover {
            task,
            is_automatic: settings.auto_handoff != Some(false)
                && settings.context_guard != Some(false),
            handoffs: newest.as_ref().map_or(0, Session::handoffs),
            handoff_max: settings.handoff_max.unwrap_or(DEFAULT_HANDOFFS),
            context: newest.into_iter().chain(sessions).find_map(|it| it.last_percent()),
        }
    }

    /// Only the fields that the template names.
    pub(super) fn record_value(&self, node: NodeId, names: &BTreeSet<String>) -> Value {
        let is_named = |path: &str| {
            let is_part = |a: &str, b: &str| {
                a.strip_prefix(b).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            let path = format!("record.{path}");
            names.iter().any(|name| is_part(name, &path) || is_part(&path, name))
        };
        let record = &self.dossier.record;
        let text = |name: &&str| {
            (name.to_string(), self.record_text(node, name).unwrap_or_default().into())
        };
        let field = |name: &str| match name {
            "folder" => json!(record.folder),
            "copy_to" => json!(record.copy_to),
            "capabilities" => json!(record.capabilities),
            "prompt" => json!(record.prompt),
            "contract" => json!(record.contract),
            "result" => json!(self.goal_result()),
            "questions" => json!(record.questions),
            "plan" => json!(record.plan),
            "fallbacks" => json!(record.fallbacks),
            "reviews" => json!(record.reviews),
            "proofs" => json!(record.proofs),
            "hypotheses" => json!(record.hypotheses),
            "iteration" => json!(record.iteration),
            "shards" => json!(record.shards),
            "notes" => json!(record.notes),
            "fallback" => {
                json!(
                    record
                        .fallbacks
                        .iter()
                        .filter(|it| !it.is_amended)
                        .max_by_key(|it| it.is_second)
                )
            }
            "waivers" => {
                let open = self.open_tasks();
                json!(open.filter(|it| it.exempt.is_some() || !it.loosens.is_empty()).count())
            }
            "open_tasks" => {
                json!(self.open_tasks().count())
            }
            _ => {
                let named = RECORD_TEXTS.iter().filter(|name| is_named(&format!("text.{name}")));
                named.map(text).collect::<Map<_, _>>().into()
            }
        };
        RECORD_FIELDS
            .iter()
            .filter(|name| is_named(name))
            .map(|name| (*name, field(name)))
            .collect()
    }

    pub(super) fn record_text(&self, node: NodeId, name: &str) -> Option<String> {
        let record = &self.dossier.record;
        match name {
            "contract" => record.contract.as_ref().map(files::contract),
            "plan" => record.plan.as_ref().map(files::plan),
            "result" => self.goal_result().as_ref().map(files::result),
            "decisions" => Some(files::decisions(record)),
            "iteration" => record.iteration.as_ref().map(iteration::history),
            "task" => self.task(node).map(files::task),
            _ => Some(self.hypotheses_text(node)),
        }
    }

    /// What has been tried, and what the person last said about it.
    fn hypotheses_text(&self, node: NodeId) -> String {
        let mut lines: Vec<_> = self
            .hypotheses(node)
            .rev()
            .take(10)
            .map(|it| {
                let end = match it.status {
                    HypothesisStatus::Failed => format!("Failed: {}", it.note),
                    HypothesisStatus::Confirmed => "Confirmed and mended.".into(),
                    HypothesisStatus::Reproduced => "Reproduced.".into(),
                };
                format!(
                    "- {}\n  Reproduction: `{}`\n  {end}",
                    it.cause.replace('\n', " "),
                    it.reproduction
                )
            })
            .collect();
        lines.reverse();
        let said = self.dossier.record.questions.iter().rfind(|it| it.topic == ESCALATION);
        let said =
            said.filter(|it| it.overruled && self.hypotheses(node).any(|it| it.is_escalated));
        lines.extend(said.map(|it| format!("\nThe person's guidance: {}", it.answer)));
        lines.join("\n")
    }
}

pub(super) fn short(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}
