//! The run's own work, before its first step and after its last.

use flowsmith_protocol::{RunStatus, StepStatus, rpc::Error};

use super::{
    decide::Decider,
    effect::{Effect, Outcome, Place, Removal, Then},
    event::Event,
    gate::Purpose,
    state::{ROOT, Stage},
    step::quote,
};
use crate::Shell;

pub(super) const STAYS: &str = "The work stays in its folder as it is: ";

impl Decider<'_> {
    /// Moves each project towards being ready, and starts the steps when all are.
    pub(super) fn prepare(&mut self) {
        for project in 0..self.run.own_projects().len() {
            let is_under_way = self.run.effects().any(|(_, effect)| {
                matches!(effect, Effect::Prepare { project: other } | Effect::Setup { project: other, .. } if *other == project)
            });
            if is_under_way
                || self.run.gates.values().any(|gate| gate.purpose == Purpose::Setup { project })
            {
                continue;
            }
            let state = &self.run.projects[project];
            match (state.stage, &state.spec.setup) {
                (Stage::Ready, _) => {}
                (Stage::New, _) if state.spec.is_git && self.run.watches_trees() => {
                    self.request(None, Effect::Prepare { project }, Then::Prepare);
                }
                (Stage::Made, Some(setup)) => {
                    self.request(
                        None,
                        Effect::Setup { project, shell: Shell::plain(setup), log: self.new_log() },
                        Then::Prepare,
                    );
                }
                (Stage::New | Stage::Made, _) => self.emit(Event::ProjectReady { project }),
            }
        }
        let is_ready = self.run.own_projects().iter().all(|project| project.stage == Stage::Ready);
        if is_ready && self.run.nodes[ROOT].status == StepStatus::Pending {
            self.begin(ROOT);
        }
    }

    pub(super) fn after_own_work(&mut self, effect: Effect, then: Then, outcome: Outcome) {
        match (then, effect, outcome) {
            (Then::Prepare, _, Outcome::Failed(error)) => self.end(RunStatus::Failed, Some(error)),
            (Then::Prepare, Effect::Setup { project, shell, .. }, Outcome::Ran(ran))
                if ran.exit_code != Some(0) =>
            {
                let title =
                    format!("The set-up of {} failed", self.run.projects[project].spec.name);
                let detail = quote(
                    &shell,
                    &format!("exited with {}", ran.exit_code.unwrap_or(-1)),
                    &ran.output,
                );
                self.open_gate(None, Purpose::Setup { project }, title, detail);
            }
            (Then::Prepare, effect, _) => {
                if let Effect::Setup { project, .. } = effect {
                    self.emit(Event::ProjectReady { project });
                }
                self.prepare();
            }
            (Then::Budget, ..) => {}
            (
                _,
                Effect::Observe { .. } | Effect::Remove { why: Removal::Landed, .. },
                Outcome::Failed(error),
            ) => {
                self.emit(Event::Warned { text: format!("{STAYS}{error}") });
                self.rest();
            }
            (.., Outcome::Failed(error)) => {
                self.emit(Event::Troubled { error: Some(error) });
                self.rest();
            }
            (Then::Tidy, ..) => self.tidy(),
            (Then::Undo, ..) => self.restore(),
            _ => self.rest(),
        }
    }

    /// Stops all work, then takes a last look at it, which also commits it on its branch.
    pub(super) fn end(&mut self, status: RunStatus, error: Option<Error>) {
        self.stop(status, error);
        self.take_back_halves();
        if self.run.watches_trees() {
            self.request(None, Effect::Observe { place: Place::Root }, Then::Tidy);
        }
        self.rest();
    }

    pub(super) fn stop(&mut self, status: RunStatus, error: Option<Error>) {
        if self.run.nodes[ROOT].status == StepStatus::Running {
            let error = error.clone().unwrap_or_else(|| Error::failed("aborted"));
            self.halt(ROOT, &error);
            self.emit(Event::StepEnded {
                node: ROOT,
                status: StepStatus::Failed,
                ok: false,
                tolerated: false,
                error: Some(error),
            });
        }
        self.cancel(|_, _| true);
        self.close_gates(|_, _| true);
        self.emit(Event::Ending { status, error });
    }

    /// Worktrees whose work has all landed have nothing more to give.
    fn tidy(&mut self) {
        let projects = &self.run.projects[self.run.contenders()];
        let has_landed =
            projects.iter().any(|it| it.is_landed()) && !projects.iter().any(|it| it.has_work());
        if has_landed && matches!(self.run.end, Some((RunStatus::Done, _))) {
            self.remove(Removal::Landed);
        }
        self.rest();
    }

    pub(super) fn remove(&mut self, why: Removal) {
        for project in 0..self.run.projects.len() {
            if self.run.projects[project]
                .removed
                .is_none_or(|before| before == Removal::Clean && why != before)
            {
                self.request(None, Effect::Remove { project, why }, Then::Rest);
            }
        }
    }

    pub(super) fn restore(&mut self) {
        if self.is_busy(None) || self.run.trouble.is_some() {
            return;
        }
        for project in 0..self.run.projects.len() {
            let state = &self.run.projects[project];
            let has_joined = state.spec.fork_of.is_some() && state.removed == Some(Removal::Landed);
            if state.removed.is_some() && !has_joined {
                self.request(None, Effect::Restore { project }, Then::Rest);
            }
        }
    }

    fn rest(&mut self) {
        if !self.is_busy(None) && self.run.ended_at.is_none() {
            self.emit(Event::Ended);
        }
    }
}
