//! What a person can do to a whole run: abort, pause, resume, rewind, discard, clean up and undo.

use flowsmith_protocol::{
    RunAction, RunStatus, StepStatus, WorkState, method::Control, rpc::Error,
};

use super::{
    decide::Decider,
    effect::{Effect, Removal, Then},
    event::Event,
    state::{NodeId, ROOT, Run},
};
use crate::text::suggestion;

impl Run {
    /// Why the action is not possible now, if it is not.
    pub(super) fn allows(&self, action: RunAction) -> Result<(), Error> {
        let id = self.id;
        let refuse =
            |why: &str, hint: String| Err(Error::refused(format!("{id} {why}")).hint(hint));
        let status = self.end.as_ref().map(|(status, _)| *status);
        let is_gone = self.own_projects().iter().any(|project| project.removed.is_some());
        let undo = || format!("`flowsmith undo {id}` takes that back.");
        match (action, status, self.work()) {
            _ if self.is_winding_down() => {
                refuse("is busy with its worktrees", "Try again in a moment.".into())
            }
            (RunAction::Say, ..) if !self.spec.plan.is_staged() => refuse(
                "has no stages",
                format!("Give its agent feedback with `flowsmith rewind {id} STEP -m TEXT`."),
            ),
            (RunAction::Say, None, _) if self.present_stage().is_none() => refuse(
                "is at no stage",
                format!("Go back to one with `flowsmith rewind {id} STAGE -m TEXT`."),
            ),
            (RunAction::Pause, None, _) if self.pause_gate().is_some() => {
                refuse("is already paused", format!("`flowsmith resume {id}` lets it go on."))
            }
            (RunAction::Abort | RunAction::Pause | RunAction::Say, Some(status), _) => refuse(
                &format!("has already ended ({status})"),
                format!("See `flowsmith status {id}`."),
            ),
            (RunAction::Resume, None, _) if self.pause_gate().is_none() => {
                refuse("has not stopped", format!("`flowsmith wait {id}` follows it."))
            }
            (RunAction::Resume, Some(RunStatus::Done), _) => refuse(
                "is done",
                format!("`flowsmith rewind {id} STEP` runs it again from a step."),
            ),
            (RunAction::Resume | RunAction::Rewind, _, work) if is_gone => {
                refuse(&format!("is {work}, and its worktrees are gone"), undo())
            }
            (RunAction::Discard | RunAction::Undo, ..) if self.in_place() => refuse(
                "worked in place, where its edits cannot be told from yours or another session's",
                "Nothing was changed. Use git to take back the edits that you do not want.".into(),
            ),
            (RunAction::Discard, _, WorkState::Discarded) => refuse("is already discarded", undo()),
            (RunAction::Discard, _, WorkState::Merged) if is_gone => refuse("is merged", undo()),
            (RunAction::Undo, None, _) => refuse(
                "is still under way",
                format!(
                    "Let it end with `flowsmith wait {id}`, or stop it with `flowsmith abort {id}`."
                ),
            ),
            (RunAction::Undo, _, WorkState::Open) => refuse(
                "has no merge, discard or clean-up to take back",
                format!("See `flowsmith status {id}`."),
            ),
            _ => Ok(()),
        }
    }

    /// The nodes of the step with this id that have been reached. The workflow's own steps come before a called one's.
    fn reached(&self, name: &str) -> Result<Vec<NodeId>, Error> {
        let steps = || self.spec.plan.steps.iter().enumerate().skip(1);
        let Some((step, _)) = steps()
            .filter(|(_, step)| step.id.eq_ignore_ascii_case(name))
            .min_by_key(|(_, step)| (step.id != name, step.file))
        else {
            let is_named = |step: &crate::Step| step.role.is_some() || !self.spec.plan.is_staged();
            let known: Vec<_> =
                steps().filter(|(_, it)| is_named(it)).map(|(_, it)| it.id.as_str()).collect();
            return Err(Error::invalid(format!(
                "no step named \"{name}\"{}",
                suggestion(name, &known)
            )));
        };
        let mut nodes = self.find(ROOT, step).0;
        nodes.retain(|&node| {
            !matches!(self.nodes[node].status, StepStatus::Pending | StepStatus::Stale)
        });
        if nodes.is_empty() {
            return Err(Error::refused(format!("{} has not reached \"{name}\"", self.id))
                .hint("Name an earlier step."));
        }
        Ok(nodes)
    }
}

impl Decider<'_> {
    pub(super) fn control(&mut self, control: Control) -> Result<(), Error> {
        self.run.allows(match control {
            Control::Abort => RunAction::Abort,
            Control::Pause => RunAction::Pause,
            Control::Resume => RunAction::Resume,
            Control::Auto { .. } if !self.run.spec.plan.is_staged() => {
                let error = Error::refused(format!("{} has no stages", self.run.id));
                return Err(error.hint("It already goes on by itself between gates."));
            }
            // Like an abort, it is for any run that has not ended.
            Control::Auto { .. } => RunAction::Abort,
            Control::Say { .. } => RunAction::Say,
            Control::Rewind { .. } | Control::Fix { .. } => RunAction::Rewind,
            Control::Discard => RunAction::Discard,
            Control::Undo => RunAction::Undo,
        })?;
        self.refuse_while_landing()?;
        let targets = if let Control::Rewind { step, .. } = &control {
            self.run.reached(step)?
        } else {
            Vec::new()
        };
        self.forget_trouble();
        match control {
            Control::Abort => self.end(RunStatus::Aborted, None),
            Control::Pause => self.pause(),
            Control::Resume => match self.run.pause_gate() {
                Some(id) => self.emit(Event::GateClosed { id, answer: None }),
                None => {
                    let points = self.resume_points(ROOT);
                    self.go_on_if_ended();
                    self.rewind(points, None);
                }
            },
            Control::Auto { on } => self.set_auto(on),
            Control::Say { message, lane } => self.say(&message, lane.as_deref())?,
            Control::Fix { findings, message } => self.fix(&findings, message.as_deref())?,
            Control::Rewind { message, .. } => {
                self.go_on_if_ended();
                if targets.iter().any(|&node| self.run.is_pick(node)) {
                    self.emit(Event::Won { entrant: None });
                }
                self.rewind(targets, message.filter(|message| !message.trim().is_empty()));
            }
            Control::Discard => {
                if self.run.end.is_none() {
                    self.stop(RunStatus::Aborted, None);
                }
                self.take_back_halves();
                self.remove(Removal::Discard);
            }
            Control::Undo => self.undo(),
        }
        Ok(())
    }

    pub(super) fn clean(&mut self) -> Result<(), Error> {
        if !self.run.is_at_rest() || self.run.in_place() {
            return Err(Error::refused(format!("{} has no worktree at rest", self.run.id)));
        }
        self.forget_trouble();
        self.remove(Removal::Clean);
        Ok(())
    }

    fn forget_trouble(&mut self) {
        if self.run.trouble.is_some() {
            self.emit(Event::Troubled { error: None });
        }
    }

    pub(super) fn go_on_if_ended(&mut self) {
        if self.run.end.is_none() {
            return;
        }
        self.emit(Event::Continued);
        if self.has_stopped(ROOT) {
            self.revive(ROOT);
        }
        self.prepare();
    }

    fn undo(&mut self) {
        let is_merged = self.run.work() == WorkState::Merged;
        for project in 0..self.run.projects.len() {
            let state = &self.run.projects[project];
            let landing = state.landings.last().filter(|_| is_merged || state.halfway > 0);
            if let Some(landing) = landing.cloned() {
                self.request(None, Effect::Unland { project, landing }, Then::Undo);
            }
        }
        self.restore();
    }
}
