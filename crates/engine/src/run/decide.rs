//! The one door into a run: an input goes in, and events come out.

use std::{collections::VecDeque, path::PathBuf, sync::Arc};

use flowsmith_protocol::{Answer, GateId, LogId, RunId, Timestamp, method::Control, rpc::Error};

use super::{
    effect::{Effect, EffectId, Observation, Outcome, Pending, Recovery, Then},
    event::Event,
    state::{NodeId, ProjectSpec, Run, Spec},
};
use crate::{Context, Decision, Ids};

#[derive(Clone, Debug)]
pub enum Input {
    /// An effect's result. One that is late, doubled or cancelled changes nothing.
    Settled(EffectId, Outcome),
    /// A look at the trees that no step asked for. Send one before an approval.
    Observed(Vec<Observation>),
    /// What the file of a stage's document holds. Send it before an answer or a follow-up.
    Edited {
        path: String,
        text: String,
    },
    Answer(GateId, Answer),
    Control(Control),
    /// Removes an ended run's worktrees.
    Clean,
    /// The daemon has restarted, and is about to perform the effects that remain.
    Recovered,
    Relink {
        from: PathBuf,
        to: PathBuf,
    },
}

/// One decision under way. Each event is applied as it is made, so later rules see it.
pub(super) struct Decider<'a> {
    pub(super) run: &'a mut Run,
    pub(super) now: Timestamp,
    pub(super) ids: &'a mut Ids,
    /// Groups in which something changed. A queue keeps the stack flat however many steps end at once.
    pub(super) stirred: VecDeque<NodeId>,
    events: Vec<Event>,
}

impl Run {
    pub fn start(
        id: RunId,
        spec: Spec,
        root: PathBuf,
        projects: Vec<ProjectSpec>,
        cx: Context<'_>,
    ) -> (Self, Vec<Event>) {
        let spec = Arc::new(spec);
        let mut run = Self::new(id, spec.clone(), root.clone(), projects.clone(), cx.now);
        let mut decider = Decider::new(&mut run, cx);
        decider.events.push(Event::Started { spec, root, projects });
        decider.prepare();
        let events = decider.finish();
        (run, events)
    }

    pub fn decide(&mut self, input: Input, cx: Context<'_>) -> Decision<Event> {
        let mut decider = Decider::new(self, cx);
        let mut reply = Ok(());
        match input {
            Input::Settled(id, outcome) => decider.settle(id, outcome),
            Input::Observed(projects) => decider.notice(projects),
            Input::Edited { path, text } => decider.take_edit(path, &text),
            Input::Answer(gate, answer) => reply = decider.answer(gate, answer),
            Input::Control(control) => reply = decider.control(control),
            Input::Clean => reply = decider.clean(),
            Input::Recovered => decider.recover(),
            Input::Relink { from, to } => decider.emit(Event::Relinked { from, to }),
        }
        Decision { events: decider.finish(), reply }
    }
}

impl<'a> Decider<'a> {
    fn new<'b: 'a>(run: &'a mut Run, cx: Context<'b>) -> Self {
        Self { run, now: cx.now, ids: cx.ids, stirred: VecDeque::new(), events: Vec::new() }
    }

    fn finish(mut self) -> Vec<Event> {
        while let Some(group) = self.stirred.pop_front() {
            self.advance(group);
        }
        self.mind_the_time();
        self.events
    }

    pub(super) fn emit(&mut self, event: Event) {
        let lifts_a_hold = matches!(&event, Event::GateClosed { id, .. }
            if self.run.gates.get(id).is_some_and(|gate| gate.purpose.holds_the_run()));
        self.run.apply(&event, self.now);
        self.events.push(event);
        if lifts_a_hold {
            self.stir_all();
        }
    }

    pub(super) fn request(&mut self, node: impl Into<Option<NodeId>>, effect: Effect, then: Then) {
        let pending = Pending { node: node.into(), effect, then };
        self.emit(Event::Requested { id: self.run.last_effect + 1, pending });
    }

    pub(super) fn sleep(&mut self, node: impl Into<Option<NodeId>>, ms: u64, then: Then) {
        self.request(node, Effect::Sleep { until: self.now.saturating_add(ms) }, then);
    }

    pub(super) fn new_log(&self) -> LogId {
        LogId::Output(self.run.id, self.run.logs.len() as u32 + 1)
    }

    pub(super) fn cancel(&mut self, wanted: impl Fn(&Run, &Pending) -> bool) {
        let chosen = self.run.pending.iter().filter(|(_, pending)| wanted(self.run, pending));
        for id in chosen.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.emit(Event::Cancelled { id });
        }
    }

    /// Whether the node, or the run itself, still waits for a result.
    pub(super) fn is_busy(&self, node: Option<NodeId>) -> bool {
        self.run.pending.values().any(|pending| pending.node == node && !pending.then.is_alarm())
    }

    fn settle(&mut self, id: EffectId, outcome: Outcome) {
        let Some(Pending { node, effect, then }) = self.run.pending.get(&id).cloned() else {
            return;
        };
        self.emit(Event::Settled { id, outcome: outcome.clone() });
        let Some(node) = node else { return self.after_own_work(effect, then, outcome) };
        match (then, outcome) {
            (_, Outcome::Lost) => self.lost(node, effect, then),
            (Then::Lane(phase), outcome) => self.lane_went(node, phase, effect, outcome),
            // Knowing whether the base fails too is a help, not a need.
            (Then::AskApproval, Outcome::Failed(error)) => {
                self.emit(Event::Warned {
                    text: format!("The checks could not run on the base: {error}"),
                });
                self.go_on(node, then);
            }
            (Then::Land { moves, .. }, Outcome::Failed(error)) => self.refused(node, error, moves),
            (Then::RollBack { moves }, Outcome::Failed(error)) => {
                self.stuck_halfway(node, &error, moves)
            }
            (Then::Resolve | Then::Reland, Outcome::Failed(error)) => self.block(node, &error),
            (_, Outcome::Failed(error)) => self.fail(node, error),
            (Then::Judge, outcome) => self.judge(node, &effect, &outcome),
            (Then::Reply { reasks }, outcome) => self.replied(node, &effect, outcome, reasks),
            (Then::Land { proven, moves }, outcome) => {
                self.landing_went(node, &effect, outcome, proven, moves)
            }
            (Then::Reland, Outcome::Turn(end)) => self.resolved(node, end),
            (Then::TimeOut, _) => self.time_out(node),
            // Until it is looked at, the steps after a merge would find its evidence stale.
            (Then::Landed, _) if let Effect::CatchUp { project } = effect => {
                self.request(node, Effect::Observe { place: super::Place::Project(project) }, then)
            }
            _ => self.go_on(node, then),
        }
    }

    pub(super) fn go_on(&mut self, node: NodeId, then: Then) {
        if self.is_busy(Some(node)) {
            return;
        }
        match then {
            Then::Retry => self.begin(node),
            Then::BackOff => self.after_backing_off(node),
            Then::Act(phase) => self.perform(node, phase),
            Then::Review => self.review(node),
            Then::CompareWithBase => self.compare_with_base(node),
            Then::AskApproval => self.ask_approval(node),
            Then::StartLanding => self.start_landing(node),
            Then::Land { proven, moves } => self.land(node, proven, moves),
            Then::RollBack { moves } => self.roll_back(node, moves),
            Then::OpenStage => self.stirred.push_back(node),
            Then::CloseStage => self.close_stage(node),
            Then::Pick => self.ask_for_winner(node),
            Then::Resolve => self.ask_to_resolve(node),
            Then::Landed => self.succeed(node),
            Then::Prepare
            | Then::Lane(_)
            | Then::Judge
            | Then::Reply { .. }
            | Then::TimeOut
            | Then::Budget
            | Then::Reland
            | Then::Tidy
            | Then::Undo
            | Then::Rest => {}
        }
    }

    fn notice(&mut self, mut projects: Vec<Observation>) {
        projects.retain(|seen| {
            let project = &self.run.projects[seen.project];
            let is_landed = project.is_landed()
                && project.landings.last().is_some_and(|it| it.work == seen.tree);
            project.unsure || (project.tree.as_ref() != Some(&seen.tree) && !is_landed)
        });
        if !projects.is_empty() {
            self.emit(Event::Observed { projects });
        }
    }

    fn recover(&mut self) {
        if self.run.pending.is_empty() {
            return;
        }
        // A time limit is for the step's work, so the time that the daemon was down is given back.
        let down_ms = self.now.saturating_sub(self.run.last_event_at);
        self.emit(Event::Recovered);
        for (id, Pending { node, effect, then }) in self.run.pending.clone() {
            match effect {
                Effect::Sleep { until } if then.is_alarm() => {
                    self.emit(Event::Cancelled { id });
                    self.request(node, Effect::Sleep { until: until + down_ms }, then);
                }
                _ if effect.recovery() == Recovery::Ask => self.settle(id, Outcome::Lost),
                _ => {}
            }
        }
    }

    /// A base branch is being moved, which must not be cut short.
    pub(super) fn refuse_while_landing(&self) -> Result<(), Error> {
        let moves_a_branch = |pending: &Pending| {
            matches!(pending.effect, Effect::Advance { .. } | Effect::Propose { .. })
                || matches!(pending.then, Then::RollBack { .. })
        };
        if self.run.pending.values().any(moves_a_branch) {
            return Err(Error::refused(format!("{} is landing right now", self.run.id))
                .hint("Try again in a moment."));
        }
        Ok(())
    }
}
