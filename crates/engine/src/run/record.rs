//! A run's record: its entries, and how each changes what the run knows.

use std::collections::BTreeMap;

use flowsmith_discipline::failure::Tally;
use flowsmith_protocol::{
    AskedQuestion, Contract, CriterionStatus, Fallback, Hypothesis, HypothesisStatus, Iteration,
    IterationRound, LogId, PanelReport, PlanTask, PlanTaskStatus, Proof, ProofKind, RecordNote,
    RunRecord, TaskPlan, method::PromptScore,
};
use serde::{Deserialize, Serialize};

use super::{
    effect::{CheckResult, Fenced, Found, Place, Subject},
    state::{NodeId, ProjectIndex, Run},
};
use crate::Shell;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Opened {
        copy_to: Option<String>,
    },
    Note(RecordNote),
    Prompt(Box<PromptScore>),
    Question(Box<AskedQuestion>),
    Contract(Box<Contract>),
    /// The contract's commands have run, so there is a result to show.
    Tried,
    Judged(Judgement),
    Plan(Box<TaskPlan>),
    Fallback(Box<Fallback>),
    /// The run went back to an earlier step.
    Rethought,
    Review(PanelReport),
    /// Takes the place of the last review.
    Ruled(PanelReport),
    Proof(Proof),
    /// What the runner counted when the task's test failed.
    Red(Tally),
    /// The person had the edits that this step put back restored.
    Restored,
    /// A command that was tried has passed, and is evidence from now on.
    Proved(Probe),
    Hypothesis(Hypothesis),
    /// Closes the last hypothesis of the node's task.
    Concluded {
        status: HypothesisStatus,
        note: String,
    },
    Escalated,
    Iteration(Iteration),
    Round(IterationRound),
    Standing(Standing),
    Sealed {
        project: ProjectIndex,
        tree: String,
    },
}

/// A person's word on a criterion, which holds for these trees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub(super) criterion: String,
    pub(super) status: CriterionStatus,
    pub(super) words: String,
    pub(super) trees: Vec<String>,
}

/// A command that ran without becoming evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub(super) place: Place,
    pub(super) shell: Shell,
    pub(super) result: CheckResult,
    pub(super) log: LogId,
}

/// How the commands stand on the best tree of an iteration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// The criterion whose number is the metric.
    pub(super) measured: Option<String>,
    pub(super) passing: Vec<String>,
    /// Those that fail, other than by a target that is not met.
    pub(super) failing: usize,
    pub(super) is_met: bool,
    /// What those that do not pass printed.
    pub(super) report: String,
}

/// The record, and what the engine keeps beside it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Dossier {
    pub(super) record: RunRecord,
    pub(super) is_tried: bool,
    /// By the text of the criterion, as ids can be given anew.
    pub(super) judged: BTreeMap<String, Judgement>,
    /// The fallbacks before this one belong to earlier thinking.
    pub(super) rethought_at: usize,
    pub(super) standing: Standing,
    /// The projects' trees when the last review was seated.
    pub(super) under_review: BTreeMap<ProjectIndex, String>,
    /// By a task's id, the tree on which it was first begun.
    pub(super) begun_on: BTreeMap<String, String>,
    /// By its id, each task whose failing test is sealed in the run's own worktree, where it outlives the lane.
    pub(super) reds: BTreeMap<String, (PlanTask, Tally)>,
}

/// What the present attempt at an action has seen.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Seen {
    pub(super) probes: Vec<Probe>,
    pub(super) fenced: Vec<Fenced>,
}

fn commands(contract: Option<&Contract>) -> Vec<String> {
    contract.iter().flat_map(|it| &it.criteria).filter_map(|it| it.command.clone()).collect()
}

impl Run {
    /// Without the result, which the view works out.
    pub fn record(&self) -> Option<&RunRecord> {
        self.spec.plan.keeps_record().then_some(&self.dossier.record)
    }

    /// The plan's task that the node works on.
    pub(super) fn task(&self, node: NodeId) -> Option<&PlanTask> {
        let id = self.task_id(node)?;
        self.tasks().iter().find(|task| task.id == id)
    }

    pub(super) fn task_id(&self, node: NodeId) -> Option<String> {
        let lane = self.nodes[self.task_lane(node)?].lane.as_ref()?;
        lane.item["id"].as_str().map(Into::into)
    }

    pub(super) fn tasks(&self) -> &[PlanTask] {
        self.dossier.record.plan.as_ref().map_or(&[], |plan| &plan.tasks)
    }

    pub(super) fn open_tasks(&self) -> impl Iterator<Item = &PlanTask> {
        self.tasks().iter().filter(|it| it.status != PlanTaskStatus::Done)
    }

    /// Those of the node's task, or of no task.
    pub(super) fn hypotheses(&self, node: NodeId) -> impl DoubleEndedIterator<Item = &Hypothesis> {
        let task = self.task_id(node);
        self.dossier.record.hypotheses.iter().filter(move |it| it.task == task)
    }

    pub(super) fn set_task_status(&mut self, lane: NodeId, status: PlanTaskStatus) {
        let id = self.task_id(lane);
        let mut tasks = self.dossier.record.plan.iter_mut().flat_map(|plan| &mut plan.tasks);
        if let Some(task) = tasks.find(|task| Some(&task.id) == id.as_ref()) {
            task.status = status;
        }
    }

    pub(super) fn enter_found(&mut self, found: &Found) {
        let record = &mut self.dossier.record;
        match found {
            Found::Capabilities(rows) => record.capabilities.clone_from(rows),
            Found::Shards(shards) => record.shards.clone_from(shards),
            Found::Shard(shard) => match record.shards.iter_mut().find(|it| it.id == shard.id) {
                Some(known) => known.clone_from(shard),
                None => record.shards.push(shard.clone()),
            },
        }
    }

    pub(super) fn enter(&mut self, node: NodeId, entry: Entry) {
        let (task, lane) = (self.task_id(node), self.task_lane(node));
        let dossier = &mut self.dossier;
        let record = &mut dossier.record;
        let mut own_hypotheses = record.hypotheses.iter_mut().filter(|it| it.task == task);
        match entry {
            Entry::Opened { copy_to } => record.copy_to = copy_to,
            Entry::Note(note) => {
                record.notes.retain(|it| it.title != note.title);
                record.notes.push(note);
            }
            Entry::Prompt(score) => record.prompt = Some(*score),
            Entry::Question(question) => record.questions.push(*question),
            Entry::Contract(contract) => self.change_contract(*contract),
            Entry::Tried => dossier.is_tried = true,
            Entry::Judged(it) => drop(dossier.judged.insert(it.criterion.clone(), it)),
            Entry::Plan(plan) => {
                record.plan = Some(*plan);
                record.fallbacks.iter_mut().for_each(|it| it.is_amended = true);
            }
            Entry::Fallback(fallback) => {
                dossier.reds.remove(&fallback.task);
                record.fallbacks.push(*fallback);
            }
            Entry::Red(tally) => self.note_red(node, tally),
            Entry::Restored => self.nodes[node].seen.fenced.clear(),
            Entry::Rethought => dossier.rethought_at = record.fallbacks.len(),
            Entry::Review(report) => record.reviews.push(report),
            Entry::Ruled(report) => {
                record.reviews.pop();
                record.reviews.push(report);
            }
            Entry::Proof(proof) => {
                if let Some(shift) = lane.map(|lane| &mut self.nodes[lane].shift) {
                    shift.is_red |= proof.kind == ProofKind::Red;
                    shift.is_green = proof.kind == ProofKind::Green
                        || (shift.is_green && proof.kind == ProofKind::PutBack);
                }
                record.proofs.push(proof);
            }
            Entry::Proved(Probe { place, shell, result, log }) => {
                self.register(place, &shell, self.step(node).timeout_ms);
                self.record_result(place, &Subject::Work, &shell, &result, log);
            }
            Entry::Hypothesis(hypothesis) => record.hypotheses.push(hypothesis),
            Entry::Concluded { status, note } => {
                if let Some(last) = own_hypotheses.next_back() {
                    (last.status, last.note) = (status, note);
                }
            }
            Entry::Escalated => own_hypotheses.for_each(|it| it.is_escalated = true),
            Entry::Iteration(iteration) => record.iteration = Some(iteration),
            Entry::Round(round) => {
                record.iteration.iter_mut().for_each(|it| it.rounds.push(round.clone()))
            }
            Entry::Standing(standing) => dossier.standing = standing,
            Entry::Sealed { project, tree } => {
                self.projects[project].seal_at(Some(tree));
                self.projects[project].has_open_task &= lane.is_some();
            }
        }
    }

    fn note_red(&mut self, node: NodeId, tally: Tally) {
        let (Some(lane), Some(task)) = (self.task_lane(node), self.task(node).cloned()) else {
            return;
        };
        self.nodes[lane].shift.tally = tally;
        if self.fork(lane).is_none() {
            self.dossier.reds.insert(task.id.clone(), (task, tally));
        }
    }

    /// A command that only the old goal asked for no longer has to pass.
    fn change_contract(&mut self, contract: Contract) {
        let mut dropped = commands(self.dossier.record.contract.as_ref());
        let kept = commands(Some(&contract));
        dropped.retain(|command| {
            !kept.contains(command)
                && !self.tasks().iter().any(|task| task.check == *command)
                && !self.projects.iter().any(|it| it.spec.checks.contains(command))
        });
        self.checks.retain(|check| !dropped.contains(&check.shell.script));
        self.dossier.record.contract = Some(contract);
    }
}
