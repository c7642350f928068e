//! How each event changes a run's state. Applying an event decides nothing.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use flowsmith_protocol::{Answer, RunId, RunRecord, StepStatus, Timestamp, Usage};

use super::{
    budget::Spent,
    event::Event,
    record::Dossier,
    record_view,
    state::{Lane, Last, Node, NodeId, Project, ProjectSpec, Run, Spec, Stage},
};
use crate::StepIndex;

impl Run {
    /// `None` unless the first event is `Started`.
    pub fn replay(id: RunId, events: impl IntoIterator<Item = (Timestamp, Event)>) -> Option<Self> {
        let mut events = events.into_iter();
        let (at, Event::Started { spec, root, projects }) = events.next()? else { return None };
        let mut run = Self::new(id, spec, root, projects, at);
        events.for_each(|(at, event)| run.apply(&event, at));
        Some(run)
    }

    pub(super) fn new(
        id: RunId,
        spec: Arc<Spec>,
        root: PathBuf,
        projects: Vec<ProjectSpec>,
        at: Timestamp,
    ) -> Self {
        let mut run = Self {
            id,
            seq: 1,
            auto: spec.plan.auto,
            spec,
            dossier: Dossier {
                record: RunRecord { folder: record_view::folder(&root), ..RunRecord::default() },
                ..Dossier::default()
            },
            root,
            projects: projects
                .into_iter()
                .map(|spec| Project { spec, ..Project::default() })
                .collect(),
            logs: Vec::new(),
            trouble: None,
            started_at: at,
            ended_at: None,
            end: None,
            nodes: Vec::new(),
            pending: BTreeMap::new(),
            last_effect: 0,
            gates: BTreeMap::new(),
            checks: Vec::new(),
            send_back: None,
            commit_message: None,
            last_agent: None,
            documents: Vec::new(),
            papers: Vec::new(),
            winner: None,
            warnings: Vec::new(),
            turns: 0,
            usage: Usage::default(),
            active_ms: 0,
            granted_at: Spent::default(),
            steps_taken: 0,
            last_event_at: at,
        };
        run.grow(0, None, None);
        run
    }

    pub(super) fn apply(&mut self, event: &Event, at: Timestamp) {
        self.seq += 1;
        if !matches!(event, Event::Recovered) {
            self.active_ms = self.spent(at).ms;
        }
        self.last_event_at = at;
        match event {
            Event::Started { .. } | Event::Recovered => {}
            Event::ProjectReady { project } => self.projects[*project].stage = Stage::Ready,
            Event::StepStarted { node: id, args } => {
                self.steps_taken += 1;
                let fork = self.fork(*id);
                let node = &mut self.nodes[*id];
                (node.seen, node.shift, node.pace) = Default::default();
                node.shift.fork = fork;
                (node.status, node.tolerated, node.round) = (StepStatus::Running, false, 1);
                (node.started_at, node.ended_at) = (Some(at), None);
                (node.finished, node.reused, node.refusal) = (false, false, None);
                node.attempts += u32::from(!node.talk.goes_on());
                node.tries += 1;
                node.args.clone_from(args);
                node.candidates.clear();
                self.follow_lane(*id);
            }
            Event::LanesMade { node, lanes } => {
                let step = self.nodes[*node].step;
                let lanes =
                    lanes.iter().map(|lane| self.grow(step, Some(*node), Some(lane.clone())));
                self.nodes[*node].children = lanes.collect();
            }
            Event::Forked { node, spec } => self.add_fork(*node, spec),
            Event::LaneOpened { node } => {
                for project in self.within(self.place(*node)) {
                    let tree = self.projects[project].tree.clone();
                    self.projects[project].seal_at(tree.clone());
                    self.projects[project].has_open_task = true;
                    if let Some((id, tree)) = self.task_id(*node).zip(tree.clone()) {
                        self.dossier.begun_on.entry(id).or_insert(tree);
                    }
                    self.nodes[*node].shift.origin = tree;
                }
            }
            Event::Paced { node, width, most } => self.nodes[*node].pace = Some((*width, *most)),
            Event::Recorded { node, entry } => self.enter(*node, entry.clone()),
            Event::ReviewSeated => {
                let trees =
                    self.contenders().filter_map(|it| Some((it, self.projects[it].tree.clone()?)));
                self.dossier.under_review = trees.collect();
            }
            Event::RoundStarted { node } => self.nodes[*node].round += 1,
            Event::StepGave { node, output, data } => {
                let last = &mut self.nodes[*node].last;
                last.data.clone_from(data);
                if let Some(output) = output {
                    last.output.clone_from(output);
                }
            }
            Event::AttemptFailed { node, error } => self.nodes[*node].note_failure(error),
            Event::StepEnded { node: id, status, ok, tolerated, error } => {
                let node = &mut self.nodes[*id];
                if node.status != StepStatus::Running {
                    self.steps_taken += 1;
                    (node.last, node.started_at) = (Last::default(), None);
                }
                node.worked_ms += node
                    .started_at
                    .filter(|_| !node.reused)
                    .map_or(0, |start| at.saturating_sub(start));
                node.finished = *status == StepStatus::Done || *tolerated;
                if *status != StepStatus::Done {
                    node.talk.basis = None;
                }
                (node.status, node.tolerated, node.ended_at) = (*status, *tolerated, Some(at));
                (node.last.status, node.last.ok, node.last.error) =
                    (Some(*status), *ok, error.clone());
                match error.as_ref().filter(|_| *status == StepStatus::Failed) {
                    Some(error) => node.note_failure(error),
                    None => node.feedback = None,
                }
                self.follow_lane(*id);
                if *ok {
                    self.widen_around(*id);
                }
            }
            Event::StepReset { node, stale } => self.reset(*node, *stale),
            Event::GroupReopened { node: id } => {
                let node = &mut self.nodes[*id];
                (node.status, node.tolerated, node.ended_at) = (StepStatus::Running, false, None);
                (node.tries, node.round) = (1, 1);
                self.follow_lane(*id);
            }
            Event::FeedbackGiven { node, text } => self.nodes[*node].feedback = Some(text.clone()),
            Event::Recalled { node } => self.recall(*node),
            Event::Reused { node } => {
                let node = &mut self.nodes[*node];
                (node.status, node.reused, node.talk.is_briefed) =
                    (StepStatus::Running, true, true);
            }
            Event::Briefed { node, basis } => {
                let trees = self.trees(super::Place::Root);
                self.nodes[*node].last.data = None;
                let talk = &mut self.nodes[*node].talk;
                (talk.is_briefed, talk.is_following, talk.sent) = (false, false, talk.queue.len());
                (talk.basis, talk.trees) = (Some(basis.clone()), trees);
            }
            Event::Said { node, text, is_briefed } => {
                let talk = &mut self.nodes[*node].talk;
                talk.queue.push(text.clone());
                talk.is_briefed = *is_briefed;
            }
            Event::FollowedUp { node } => {
                let talk = &mut self.nodes[*node].talk;
                (talk.is_following, talk.sent) = (true, talk.queue.len());
            }
            Event::HandedOver { node, handed } => {
                self.nodes[*node].last.output.clone_from(&handed.note);
                self.nodes[*node].handed = Some(handed.clone());
            }
            Event::PaperEdited { node, path, text } => self.file_paper(*node, path, text),
            Event::AutoSet { on } => self.auto = *on,
            Event::Won { entrant } => self.winner.clone_from(entrant),
            Event::LandingRefused { node, error } => {
                self.nodes[*node].refusal = Some(error.clone())
            }
            Event::Requested { id, pending } => self.requested(*id, pending),
            Event::Settled { id, outcome } => {
                if let Some(pending) = self.pending.remove(id) {
                    self.settled(&pending, outcome);
                }
            }
            Event::Cancelled { id } => {
                if let Some(pending) = self.pending.remove(id) {
                    self.doubt(&pending.effect);
                }
            }
            Event::Observed { projects } => projects.iter().for_each(|seen| self.noticed(seen)),
            Event::GateOpened { id, gate } => drop(self.gates.insert(*id, gate.clone())),
            Event::GateClosed { id, answer } => {
                self.gates.remove(id);
                if let Some(Answer::Approve { message: Some(message), .. }) = answer {
                    self.commit_message = Some(message.clone());
                }
            }
            Event::Approved { trees, excused, send_back } => {
                for (project, tree) in trees {
                    self.projects[*project].approved = Some(tree.clone());
                }
                for index in 0..self.checks.len() {
                    let covered = self.within(self.checks[index].place);
                    if trees.iter().any(|(project, _)| covered.contains(project)) {
                        self.checks[index].excused = excused.contains(&index);
                    }
                }
                self.send_back = *send_back;
            }
            Event::BudgetGranted => self.granted_at = self.spent(at),
            Event::MessageUsed => self.commit_message = None,
            Event::Warned { text } => self.warnings.push(text.clone()),
            Event::Ending { status, error } => self.end = Some((*status, error.clone())),
            Event::Ended => self.ended_at = Some(at),
            Event::Continued => (self.end, self.ended_at, self.steps_taken) = (None, None, 0),
            Event::Troubled { error } => self.trouble.clone_from(error),
            Event::Relinked { from, to } => {
                let specs = self.projects.iter_mut().map(|project| &mut project.spec);
                let paths = specs.flat_map(|spec| [&mut spec.repo, &mut spec.folder]);
                paths.chain([&mut self.root]).for_each(|path| crate::relink(path, from, to));
                self.dossier.record.folder = record_view::folder(&self.root);
            }
        }
    }

    fn grow(&mut self, step: StepIndex, parent: Option<NodeId>, lane: Option<Lane>) -> NodeId {
        let id = self.nodes.len();
        self.nodes.push(Node {
            step,
            parent,
            children: Vec::new(),
            lane,
            status: StepStatus::Pending,
            tolerated: false,
            attempts: 0,
            tries: 0,
            round: 0,
            last: Last::default(),
            last_failure: None,
            feedback: None,
            args: None,
            title: None,
            session: None,
            usage: Usage::default(),
            log: None,
            candidates: BTreeMap::new(),
            refusal: None,
            finished: false,
            reused: false,
            talk: Default::default(),
            seen: Default::default(),
            shift: Default::default(),
            pace: None,
            handed: None,
            worked_ms: 0,
            started_at: None,
            ended_at: None,
        });
        if self.fan(id).is_none() {
            let members =
                self.step(id).group().map(|group| group.steps.clone()).unwrap_or_default();
            self.nodes[id].children =
                members.into_iter().map(|step| self.grow(step, Some(id), None)).collect();
        }
        id
    }

    fn reset(&mut self, id: NodeId, stale: bool) {
        let node = &mut self.nodes[id];
        node.status =
            if stale && node.attempts > 0 { StepStatus::Stale } else { StepStatus::Pending };
        (node.tolerated, node.reused, node.tries, node.round) = (false, false, 0, 0);
        if stale {
            (node.last.status, node.last.ok, node.talk.is_briefed) = (None, false, false);
        }
        for child in node.children.clone() {
            self.reset(child, stale);
        }
        self.follow_lane(id);
    }

    fn recall(&mut self, id: NodeId) {
        (self.nodes[id].finished, self.nodes[id].talk.basis) = (false, None);
        self.nodes[id].children.clone().into_iter().for_each(|child| self.recall(child));
    }
}
