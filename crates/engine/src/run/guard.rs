//! Lets a `run` step's command start only once the guard, a person or the step's `needs` has let it through.

use flowsmith_guard::{Around, Decision, Verdict};
use flowsmith_protocol::rpc::Error;

use super::{
    decide::Decider,
    effect::{Effect, Then},
    gate::Purpose,
    state::NodeId,
};
use crate::{Capability, Kind, Plan, Shell, Step, text};

const REMEDY: &str = "If that is meant, give the step `needs: [unguarded]`.";

/// `None` if the command may start.
fn objection(step: &Step, shell: &Shell, around: &Around) -> Option<Verdict> {
    let is_guarded = !step.permit().has(Capability::Unguarded);
    let verdict =
        is_guarded.then(|| flowsmith_guard::judge_with(&shell.script, around, shell.variables()));
    verdict.filter(|verdict| verdict.decision != Decision::Allow)
}

impl Plan {
    /// The steps that the guard will stop, of those whose commands are known before the run.
    pub fn guard_warnings(&self) -> impl Iterator<Item = String> {
        self.steps.iter().filter_map(|step| {
            let Kind::Run { command, .. } = &step.kind else { return None };
            if command.contains("{{") || command.contains("{%") {
                return None;
            }
            let Verdict { decision, reason, .. } =
                objection(step, &Shell::plain(command), &Around::default())?;
            let verb = if decision == Decision::Deny { "refuse" } else { "ask before" };
            Some(format!("The guard will {verb} the step \"{}\". {reason} {REMEDY}", step.id))
        })
    }
}

impl Decider<'_> {
    pub(super) fn guard(&mut self, node: NodeId, shell: Shell) {
        let around = Around { folder: Some(self.run.folder(self.run.place(node))), home: None };
        let Some(Verdict { decision, reason, .. }) =
            objection(self.run.step(node), &shell, &around)
        else {
            return self.run_command(node, shell);
        };
        if decision == Decision::Deny {
            let command = text::headline(shell.shown(), 120);
            let error = Error::failed(format!("the guard refused `{command}`. {reason}"));
            return self.give_up(node, error.hint(REMEDY));
        }
        // The wait for a person does not count against the step's timeout.
        self.withdraw(node);
        let title = format!("The guard asks before the {}", self.run.called(node));
        let detail = format!("{reason}\n\n{}", shell.shown());
        self.open_gate(node, Purpose::Guard { shell }, title, detail);
    }

    pub(super) fn run_command(&mut self, node: NodeId, shell: Shell) {
        let (place, step) = (self.run.place(node), self.run.step(node));
        let (idempotent, permit) = (step.idempotent, step.permit());
        let effect = Effect::Command { place, shell, log: self.new_log(), idempotent, permit };
        self.request(node, effect, Then::Judge);
    }
}
