//! Starts an attempt at one step, and judges the results of commands, checks and actions.

use std::collections::BTreeMap;

use flowsmith_protocol::{CheckStatus, StepStatus, Tier, rpc::Error};
use serde_json::Value;

use super::{
    acts::Phase,
    decide::Decider,
    effect::{Effect, Outcome, Place, Subject, Then},
    event::Event,
    gate::Purpose,
    state::NodeId,
};
use crate::{Action, Arg, Call, Kind, Shell, text};

/// How much of a failed command's output goes into its error.
const QUOTED_BYTES: usize = 2_000;

impl Decider<'_> {
    pub(super) fn begin(&mut self, node: NodeId) {
        let spec = self.run.spec.clone();
        let step = &spec.plan.steps[self.run.nodes[node].step];
        if step.group().is_none() && self.is_held(node, matches!(step.kind, Kind::Agent(_))) {
            return;
        }
        if step.group().is_none() && self.run.is_on_hold() {
            if self.run.nodes[node].status == StepStatus::Running {
                self.put_back(node);
            }
            return;
        }
        if self.still_holds(node) {
            self.emit(Event::Reused { node });
            return match self.run.nodes[node].last.error.clone() {
                Some(error) => self.pass_over(node, StepStatus::Skipped, error),
                None => self.succeed(node),
            };
        }
        let call = step.group().and_then(|group| group.call.as_ref());
        let args = call.map(|call| self.arguments(node, call)).transpose();
        self.emit(Event::StepStarted { node, args: args.clone().unwrap_or_default() });
        self.start_timer(node);
        if let Err(error) = args.and_then(|_| self.act(node, &step.kind)) {
            self.give_up(node, Error::failed(error));
        }
    }

    /// After a rollback a hook runs again only on new work, and a stage's agent only if it would be asked something new.
    fn still_holds(&self, id: NodeId) -> bool {
        let (node, step) = (&self.run.nodes[id], self.run.step(id));
        let is_asked_the_same = |agent: &crate::Agent| {
            let basis = self.run.text(id, &agent.prompt).map(|own| self.run.basis(id, &own));
            node.talk.basis.is_some()
                && node.talk.basis == basis.ok()
                && node.talk.queue.is_empty()
                && self.run.feedback(id).is_none()
        };
        node.status == StepStatus::Stale
            && node.finished
            && (step.hook().is_some()
                || matches!(&step.kind, Kind::Agent(agent) if is_asked_the_same(agent)))
    }

    pub(super) fn start_timer(&mut self, node: NodeId) {
        let step = self.run.step(node);
        // A check keeps its own time, so that running out of it is evidence too.
        let is_check = match step.kind {
            Kind::Action { action, .. } => action.runs_checks(),
            _ => matches!(step.kind, Kind::Check { .. }),
        };
        if let Some(ms) =
            step.timeout_ms.filter(|_| !is_check && self.run.nodes[node].lane.is_none())
        {
            self.sleep(node, ms, Then::TimeOut);
        }
    }

    fn act(&mut self, node: NodeId, kind: &Kind) -> Result<(), String> {
        let place = self.run.place(node);
        match kind {
            Kind::Agent(agent) => self.brief(node, agent)?,
            Kind::Run { command, bash } => {
                let mut shell = self.run.command(node, command)?;
                shell.bash = *bash;
                self.guard(node, shell)
            }
            Kind::Check { command } => {
                let shells = vec![self.run.command(node, command)?];
                self.check(
                    node,
                    place,
                    Subject::Work,
                    shells,
                    self.run.step(node).timeout_ms,
                    Then::Judge,
                );
            }
            Kind::Action { action: Action::ProjectChecks, with } => {
                self.check_projects(node, place, with.contains_key("only"))
            }
            Kind::Action { action: Action::RacePick, .. } => {
                self.request(node, Effect::Observe { place }, Then::Pick)
            }
            Kind::Action { action: Action::GitChanged, .. } => {
                self.request(node, Effect::Observe { place }, Then::Judge)
            }
            Kind::Action { action: Action::GitMerge, .. } => {
                self.request(node, Effect::Observe { place }, Then::StartLanding)
            }
            Kind::Action { action, .. } if !action.is_one_effect() => {
                // What an earlier round found must not pass for this one's.
                self.emit(Event::StepGave { node, output: Some(String::new()), data: None });
                self.perform(node, Phase::Begun)
            }
            Kind::Action { action, with } => {
                let with = self.run.values(node, *action, with)?;
                let step = self.run.step(node);
                let (permit, once) = (step.permit(), action.is_once(&with) && !step.idempotent);
                let effect =
                    Effect::Act { place, action: *action, with, log: self.new_log(), permit, once };
                self.request(node, effect, Then::Judge)
            }
            Kind::Gate(_) if self.run.stage_of(node).is_some() => {
                self.request(node, Effect::Observe { place }, Then::CloseStage)
            }
            Kind::Gate(gate) => match gate.question.as_ref().or(gate.confirm.as_ref()) {
                Some(title) => {
                    let detail =
                        self.run.text(node, gate.message.as_deref().unwrap_or_default())?;
                    let default =
                        gate.default.as_ref().map(|it| self.run.text(node, it)).transpose()?;
                    let purpose = match default {
                        _ if gate.confirm.is_some() => {
                            Purpose::Confirm { send_back: gate.send_back }
                        }
                        Some(answer) if self.run.spec.unattended => {
                            self.take_reply(node, answer);
                            return Ok(());
                        }
                        default => Purpose::Question {
                            options: self.options(node, &gate.options)?,
                            default,
                        },
                    };
                    self.open_gate(node, purpose, self.run.text(node, title)?, detail);
                }
                None => self.review(node),
            },
            Kind::Wait { ms, template: None } => self.sleep(node, *ms, Then::Judge),
            Kind::Wait { template: Some(source), .. } => {
                let time = text::parse_time(&self.run.text(node, source)?)?;
                self.sleep(node, time.as_millis() as u64, Then::Judge)
            }
            Kind::Group(_) => self.enter(node)?,
        }
        Ok(())
    }

    fn options(&self, node: NodeId, sources: &[String]) -> Result<Vec<String>, String> {
        let mut options = Vec::new();
        for source in sources {
            let value = self.run.value(node, source)?;
            let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            options.extend(
                items.iter().map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into)),
            );
        }
        Ok(options)
    }

    fn arguments(&self, node: NodeId, call: &Call) -> Result<BTreeMap<String, Value>, String> {
        let given = call.with.iter().map(|(name, value)| {
            let value = value
                .as_str()
                .map_or_else(|| Ok(value.clone()), |source| self.run.value(node, source))?;
            Ok((name.clone(), value))
        });
        Arg::bind(&call.args, given.collect::<Result<_, String>>()?)
    }

    pub(super) fn check(
        &mut self,
        node: NodeId,
        place: Place,
        on: Subject,
        checks: Vec<Shell>,
        timeout_ms: Option<u64>,
        then: Then,
    ) {
        self.request(
            node,
            Effect::Check { place, on, checks, log: self.new_log(), timeout_ms },
            then,
        );
    }

    fn check_projects(&mut self, node: NodeId, place: Place, only_unproven: bool) {
        for project in self.run.within(place) {
            let (state, own) = (&self.run.projects[project], Place::Project(project));
            let is_known = |script: &String| {
                let mut checks = self.run.checks_about(own).map(|(_, check)| check);
                checks.any(|it| {
                    it.shell.script == *script && self.run.status_of(it) == CheckStatus::Passed
                })
            };
            let is_untouched = !state.unsure
                && !state.has_work()
                && state.tree == state.start_tree
                && self.run.checks_about(own).next().is_none();
            if !self.run.is_chosen(node, project)
                || (only_unproven && (is_untouched || state.spec.checks.iter().all(is_known)))
            {
                continue;
            }
            let shells: Vec<_> =
                self.run.projects[project].spec.checks.iter().map(Shell::plain).collect();
            if !shells.is_empty() {
                self.check(
                    node,
                    Place::Project(project),
                    Subject::Work,
                    shells,
                    self.run.step(node).timeout_ms,
                    Then::Judge,
                );
            }
        }
        if !self.is_busy(Some(node)) {
            // Nothing failed, so a loop on `ok` ends; nothing ran, so the work stays unverified.
            self.conclude(node, StepStatus::Skipped, true, None);
        }
    }

    pub(super) fn judge(&mut self, node: NodeId, effect: &Effect, outcome: &Outcome) {
        if self.is_busy(Some(node)) {
            return;
        }
        let place = self.run.place(node);
        let failure = match (effect, outcome) {
            (Effect::Command { shell, .. }, Outcome::Ran(ran)) => {
                (ran.exit_code != Some(0)).then(|| {
                    quote(
                        shell,
                        &format!("exited with {}", ran.exit_code.unwrap_or(-1)),
                        &ran.output,
                    )
                })
            }
            (_, Outcome::Acted { failure, .. }) => failure.clone(),
            (Effect::Check { checks, .. }, _) => self.failed_check(node, place, checks),
            (Effect::Observe { .. }, _) => {
                // Where no step edits files, the work is what the run was started with.
                let edits =
                    |step: &crate::Step| matches!(step.kind, Kind::Agent(_) | Kind::Run { .. });
                let only_brings = !self.run.spec.plan.steps.iter().any(edits);
                let is_changed = |project: usize| {
                    let project = &self.run.projects[project];
                    project.tree != project.start_tree || (only_brings && project.has_work())
                };
                (!self.run.within(place).any(is_changed)).then(|| match self.run.spec.tier {
                    Some(Tier::ReadOnly) => "no file was changed, as the run is read-only".into(),
                    _ => "no file was changed".into(),
                })
            }
            _ => None,
        };
        match failure {
            Some(message) => self.fail(node, Error::failed(message)),
            None => self.succeed(node),
        }
    }

    fn failed_check(&self, node: NodeId, place: Place, shells: &[Shell]) -> Option<String> {
        let is_own = matches!(self.run.step(node).kind, Kind::Check { .. });
        self.run.checks_about(place).find_map(|(_, check)| {
            let is_ours = match check.place {
                _ if is_own => check.place == place && shells.contains(&check.shell),
                Place::Project(project) => {
                    self.run.projects[project].spec.checks.contains(&check.shell.script)
                }
                Place::Root => false,
            };
            let (result, _) =
                check.results.last().filter(|(result, _)| is_ours && !result.passed())?;
            Some(quote(&check.shell, &result.ending(), &result.output))
        })
    }

    /// A command was running when the daemon stopped, and nobody knows how far it got.
    pub(super) fn lost(&mut self, node: NodeId, effect: Effect, then: Then) {
        let what = match effect {
            Effect::Turn(turn) if turn.losses < super::agent::MAX_LOSSES => {
                return self.resume_turn(node, turn, then);
            }
            Effect::Turn(turn) => format!(
                "The daemon stopped {} times during this turn of {}.",
                turn.losses + 1,
                turn.agent
            ),
            _ => format!(
                "The daemon stopped while `{}` was running, so it may have done none, some or all of its work.",
                self.run.nodes[node].title.as_deref().unwrap_or_default()
            ),
        };
        self.withdraw(node);
        let title = format!("The {} was interrupted", self.run.called(node));
        self.open_gate(node, Purpose::Interrupted, title, what);
    }
}

/// Says how a command ended, with the last of what it printed.
pub(super) fn quote(shell: &Shell, ending: &str, output: &str) -> String {
    // A longer script's first line would pass for the one that failed.
    let name = match text::past_preamble(shell.shown()) {
        script if script.contains('\n') => "the script".into(),
        command => format!("`{}`", text::headline(command, 120)),
    };
    let message = format!("{name} {ending}\n{}", text::tail(output, QUOTED_BYTES));
    message.trim_end().into()
}
