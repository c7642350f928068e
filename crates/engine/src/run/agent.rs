//! Agent steps: each turn that a step asks for, and whether the reply gives what the step needs.

use std::path::{Component, Path};

use flowsmith_protocol::{FaultKind, Tier, TurnEnd, TurnOutcome, rpc::Error};
use serde_json::Value;

use super::{
    decide::Decider,
    effect::{Effect, Outcome, Place, Then, Turn},
    event::Event,
    prompt,
    state::NodeId,
};
use crate::{Agent, Capability, Kind};

/// How often an agent is asked again for a missing document or for data that does not fit.
const MAX_REASKS: u32 = 2;
/// How often a turn is taken up again after a restart before a person is asked.
pub(super) const MAX_LOSSES: u32 = 3;
/// How many places in a reply are tried as the start of its JSON.
const MAX_JSON_STARTS: usize = 200;

impl Decider<'_> {
    pub(super) fn brief(&mut self, node: NodeId, step: &Agent) -> Result<(), String> {
        let document = self.document(node, step)?;
        let own = self.run.text(node, &step.prompt)?;
        if own.trim().is_empty() {
            return Err("the prompt is empty".into());
        }
        // A CLI would take a task such as "/status returns 500" for one of its own commands.
        let is_mistakable =
            own.trim_start().starts_with('/') && !step.prompt.trim_start().starts_with('/');
        let own = if is_mistakable { format!("The task: {}", own.trim_start()) } else { own };
        let prompt = self.run.briefing(
            node,
            &own,
            document.as_deref(),
            self.tier(step),
            step.schema.as_ref(),
        );
        self.ask(node, step, self.run.place(node), prompt, Then::Reply { reasks: 0 })
    }

    fn document(&self, node: NodeId, step: &Agent) -> Result<Option<String>, String> {
        let Some(source) = &step.document else { return Ok(None) };
        let path = self.run.text(node, source)?.trim().to_owned();
        let is_plain = |part: Component<'_>| match part {
            Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
            other => other == Component::CurDir,
        };
        if path.is_empty() || !Path::new(&path).components().all(is_plain) {
            return Err(format!("the document \"{path}\" is not a path inside the project"));
        }
        Ok(Some(path))
    }

    fn tier(&self, step: &Agent) -> Tier {
        step.tier.into_iter().chain(self.run.spec.tier).min().unwrap_or_default()
    }

    pub(super) fn ask(
        &mut self,
        node: NodeId,
        step: &Agent,
        place: Place,
        prompt: String,
        then: Then,
    ) -> Result<(), String> {
        let chosen = |source: &Option<String>| -> Result<_, String> {
            let text = self.run.text(node, source.as_deref().unwrap_or_default())?;
            Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
        };
        let spec = &self.run.spec;
        let agent = chosen(&step.agent)?.or(spec.agent.clone()).ok_or("no agent is installed")?;
        // A model belongs to one vendor, so the run's model goes only to the run's agent.
        let model = chosen(&step.model)?
            .or(spec.model.clone().filter(|_| spec.agent.as_ref() == Some(&agent)));
        let effort = chosen(&step.effort)?
            .or(spec.effort.clone().filter(|_| spec.agent.as_ref() == Some(&agent)));
        let (session, turns) =
            self.run.nodes[node].session.unwrap_or_else(|| (self.ids.next_session(), 0));
        let turn = Turn {
            session,
            number: turns + 1,
            place,
            agent,
            model,
            effort,
            tier: self.tier(step),
            needs_git: self.run.step(node).needs.contains(&Capability::Git),
            prompt,
            losses: 0,
        };
        self.request(node, Effect::Turn(turn), then);
        Ok(())
    }

    pub(super) fn resume_turn(&mut self, node: NodeId, lost: Turn, then: Then) {
        if !self.is_held(node, true) {
            let prompt =
                if lost.losses == 0 { prompt::after_restart(&lost.prompt) } else { lost.prompt };
            let turn = Turn { number: lost.number + 1, losses: lost.losses + 1, prompt, ..lost };
            self.request(node, Effect::Turn(turn), then);
        }
    }

    pub(super) fn replied(&mut self, node: NodeId, effect: &Effect, outcome: Outcome, reasks: u32) {
        let spec = self.run.spec.clone();
        let Kind::Agent(step) = &spec.plan.steps[self.run.nodes[node].step].kind else { return };
        let complaint = match (effect, outcome) {
            (_, Outcome::Turn(end)) => {
                if let Some((error, may_pass)) = failure(&end) {
                    return if may_pass {
                        self.fail(node, error)
                    } else {
                        self.give_up(node, error)
                    };
                }
                match step.schema.as_ref().map(|schema| fitting(&end.text, schema)).transpose() {
                    Ok(data) => return self.accept(node, step, end.text, data, reasks),
                    Err(misfit) => (
                        prompt::data_again(&misfit),
                        format!("the reply does not fit the schema: {misfit}"),
                    ),
                }
            }
            (Effect::Document { path, .. }, Outcome::Document { present: false }) => (
                prompt::document_again(path, step.schema.as_ref()),
                format!("the agent did not write {path}"),
            ),
            _ => return self.succeed(node),
        };
        if reasks >= MAX_REASKS {
            self.fail(node, Error::failed(complaint.1));
        } else if !self.is_held(node, true)
            && let Err(error) = self.ask(
                node,
                step,
                self.run.place(node),
                complaint.0,
                Then::Reply { reasks: reasks + 1 },
            )
        {
            self.give_up(node, Error::failed(error));
        }
    }

    fn accept(
        &mut self,
        node: NodeId,
        step: &Agent,
        reply: String,
        data: Option<Value>,
        reasks: u32,
    ) {
        if data.is_some() {
            self.emit(Event::StepGave { node, output: None, data });
        }
        match self.document(node, step) {
            Ok(Some(path)) => {
                let text = (self.tier(step) == Tier::ReadOnly).then_some(reply);
                self.request(
                    node,
                    Effect::Document { place: self.run.place(node), path, text },
                    Then::Reply { reasks },
                );
            }
            Ok(None) => self.succeed(node),
            Err(error) => self.give_up(node, Error::failed(error)),
        }
    }
}

/// Why the turn did not finish, and whether trying again at once could help.
pub(super) fn failure(end: &TurnEnd) -> Option<(Error, bool)> {
    let fault = match &end.outcome {
        TurnOutcome::Done => return None,
        TurnOutcome::Interrupted => {
            return Some((Error::failed("the turn was interrupted"), false));
        }
        TurnOutcome::Failed { fault } => fault,
    };
    let may_pass = match fault.kind {
        FaultKind::NotInstalled | FaultKind::NotSignedIn | FaultKind::Quota => false,
        FaultKind::Overloaded
        | FaultKind::ContextFull
        | FaultKind::Stalled
        | FaultKind::Exited
        | FaultKind::Empty
        | FaultKind::Refused
        | FaultKind::Other => true,
    };
    let mut error = Error::failed(&fault.message);
    error.data.hint.clone_from(&fault.hint);
    Some((error, may_pass))
}

/// The last JSON value in the reply that fits the schema, or what is wrong with the last one.
fn fitting(reply: &str, schema: &Value) -> Result<Value, String> {
    let validator = jsonschema::validator_for(schema).map_err(|error| error.to_string())?;
    let mut values = Vec::new();
    let mut rest = reply;
    for _ in 0..MAX_JSON_STARTS {
        let Some(start) = rest.find(['{', '[']) else { break };
        let mut stream = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let value = stream.next().and_then(Result::ok);
        rest = &rest[start + value.as_ref().map_or(1, |_| stream.byte_offset())..];
        values.extend(value);
    }
    let last_block =
        reply.rsplit("```").nth(1).map(|block| block.split_once('\n').map_or(block, |it| it.1));
    values.extend(serde_json::from_str(last_block.unwrap_or(reply)).ok());
    if let Some(value) = values.iter().rfind(|value| validator.is_valid(value)) {
        return Ok(value.clone());
    }
    let last = values.last().ok_or("it holds no JSON value")?;
    let errors = validator.iter_errors(last).take(10).map(|error| {
        crate::text::headline(&format!("at \"{}\": {error}", error.instance_path()), 300)
    });
    Err(errors.collect::<Vec<_>>().join("; "))
}
