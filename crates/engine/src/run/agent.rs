//! Agent steps: each turn that a step asks for, and whether the reply gives what the step needs.

use flowsmith_protocol::{FaultKind, Tier, TurnEnd, TurnOutcome, Worker, rpc::Error};
use serde_json::Value;

use super::{
    decide::Decider,
    effect::{Effect, Outcome, Place, Then, Turn},
    event::Event,
    markup, prompt,
    state::{NodeId, Run},
};
use crate::{Agent, Capability, Kind, text::is_inner_path};

/// How often an agent is asked again for a missing document or for data that does not fit.
const MAX_REASKS: u32 = 2;
/// How often a turn is taken up again after a restart before a person is asked.
pub(super) const MAX_LOSSES: u32 = 3;
/// How many places in a reply are tried as the start of its JSON.
const MAX_JSON_STARTS: usize = 200;

/// What a turn is given.
#[derive(Default)]
pub(super) struct Words {
    prompt: String,
    typed: Option<String>,
    with_diff: bool,
}

impl From<String> for Words {
    fn from(prompt: String) -> Self {
        Self { prompt, ..Self::default() }
    }
}

/// What a reply lacks: how the agent is asked again, and how the step fails if that does not help.
struct Complaint {
    request: String,
    fault: String,
}

impl Run {
    /// Whether it is the agent of a stage or hook, for which a person is at hand.
    fn is_attended(&self, node: NodeId) -> bool {
        self.stage_of(node).is_some() || self.step(node).hook().is_some()
    }

    /// The agent that a launch has given to the node's lane.
    fn assigned(&self, node: NodeId, place: Place) -> Option<Worker> {
        let of_the_stage = || self.stage_of(node)?.1.lanes.get(&self.lane_label(node)?).cloned();
        of_the_stage().or_else(|| {
            let Place::Project(project) = place else { return None };
            let entrant = self.projects[project].spec.entrant.clone()?;
            Some(Worker { agent: Some(entrant.agent), model: entrant.model })
        })
    }

    /// A model belongs to one vendor, so the run's model goes only to the run's agent.
    pub(super) fn or_the_runs(
        &self,
        agent: Option<String>,
        model: Option<String>,
    ) -> (Option<String>, Option<String>) {
        let agent = agent.or(self.spec.agent.clone());
        let model = model.or(self.spec.model.clone().filter(|_| self.spec.agent == agent));
        (agent, model)
    }
}

impl Decider<'_> {
    pub(super) fn brief(&mut self, node: NodeId, step: &Agent) -> Result<(), String> {
        let words = if self.run.nodes[node].talk.goes_on() {
            self.emit(Event::FollowedUp { node });
            let typed = Some(self.run.nodes[node].talk.queue.join("\n\n"));
            Words { prompt: self.run.follow_up(node, step), typed, with_diff: false }
        } else {
            self.instructions(node, step)?
        };
        self.ask(node, step, self.run.place(node), words, Then::Reply { reasks: 0 })
    }

    fn instructions(&mut self, node: NodeId, step: &Agent) -> Result<Words, String> {
        let document = self.document(node, step)?;
        let own = self.run.text(node, &step.prompt)?;
        if own.trim().is_empty() {
            return Err("the prompt is empty".into());
        }
        if self.run.is_attended(node) {
            self.emit(Event::Briefed { node, basis: self.run.basis(node, &own) });
            return Ok(Words {
                prompt: self.run.stage_briefing(node, step, &own, self.tier(step)),
                typed: self.run.opening(node),
                with_diff: self.run.stage_of(node).is_some_and(|(_, it)| !it.lenses.is_empty()),
            });
        }
        // A CLI would take a task such as "/status returns 500" for one of its own commands.
        let is_mistakable =
            own.trim_start().starts_with('/') && !step.prompt.trim_start().starts_with('/');
        let own = if is_mistakable { format!("The task: {}", own.trim_start()) } else { own };
        let prompt = self.run.briefing(
            node,
            &self.run.with_instructions(node, own)?,
            document.as_deref(),
            self.tier(step),
            step.schema.as_ref(),
        );
        Ok(Words { prompt, typed: None, with_diff: step.with_diff })
    }

    fn document(&self, node: NodeId, step: &Agent) -> Result<Option<String>, String> {
        let Some(source) = &step.document else { return Ok(None) };
        let path = self.run.text(node, source)?.trim().to_owned();
        if !is_inner_path(&path) {
            return Err(format!("the document \"{path}\" is not a path inside the project"));
        }
        Ok(Some(path))
    }

    fn tier(&self, step: &Agent) -> Tier {
        step.tier_under(self.run.spec.tier)
    }

    pub(super) fn ask(
        &mut self,
        node: NodeId,
        step: &Agent,
        place: Place,
        words: impl Into<Words>,
        then: Then,
    ) -> Result<(), String> {
        let chosen = |source: &Option<String>| -> Result<_, String> {
            let text = self.run.text(node, source.as_deref().unwrap_or_default())?;
            Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
        };
        let own = match self.run.assigned(node, place) {
            Some(worker) if step.agent.is_none() || self.run.stage_of(node).is_some() => worker,
            _ => Worker { agent: chosen(&step.agent)?, model: chosen(&step.model)? },
        };
        let (agent, model) = self.run.or_the_runs(own.agent, own.model);
        let (spec, agent) = (&self.run.spec, agent.ok_or("no agent is installed")?);
        let permit = self.run.step(node).permit();
        if permit.scope(Capability::Agent).is_some()
            && !permit.allows(Capability::Agent, |it| it.eq_ignore_ascii_case(&agent))
        {
            return Err(format!("\"{agent}\" is outside the step's scope of `agent`"));
        }
        let effort = chosen(&step.effort)?
            .or(spec.effort.clone().filter(|_| spec.agent.as_ref() == Some(&agent)));
        let (session, turns) =
            self.run.nodes[node].session.unwrap_or_else(|| (self.ids.next_session(), 0));
        let Words { prompt, typed, with_diff } = words.into();
        let turn = Turn {
            session,
            number: turns + 1,
            place,
            agent,
            model,
            effort,
            tier: self.tier(step),
            needs_git: permit.has(Capability::Git),
            prompt,
            typed,
            skills: step.skills.clone(),
            tools: step.tools.clone(),
            writes: self.run.writable(node, place),
            with_diff,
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
        let judged = match (effect, outcome) {
            (_, Outcome::Turn(end)) => self.judge_reply(node, step, end, reasks),
            (Effect::Document { path, .. }, Outcome::Document { present: false }) => {
                Err(Complaint {
                    request: prompt::document_again(path, step.schema.as_ref()),
                    fault: format!("the agent did not write {path}"),
                })
            }
            _ => return self.finish_turn(node),
        };
        let Err(Complaint { request, fault }) = judged else { return };
        if reasks >= MAX_REASKS {
            self.falter(node, Error::failed(fault), !self.run.is_attended(node));
        } else if !self.is_held(node, true)
            && let Err(error) = self.ask(
                node,
                step,
                self.run.place(node),
                request,
                Then::Reply { reasks: reasks + 1 },
            )
        {
            self.give_up(node, Error::failed(error));
        }
    }

    fn falter(&mut self, node: NodeId, error: Error, may_pass: bool) {
        if may_pass { self.fail(node, error) } else { self.give_up(node, error) }
    }

    fn judge_reply(
        &mut self,
        node: NodeId,
        step: &Agent,
        end: TurnEnd,
        reasks: u32,
    ) -> Result<(), Complaint> {
        let is_attended = self.run.is_attended(node);
        if let Some((error, may_pass)) = failure(&end) {
            if !is_attended && self.backs_off(node, &end, &error) {
                return Ok(());
            }
            let is_weather = matches!(&end.outcome, TurnOutcome::Failed { fault } if matches!(fault.kind, FaultKind::Overloaded | FaultKind::Stalled));
            self.falter(node, error, if is_attended { is_weather } else { may_pass });
            return Ok(());
        }
        let blockers = if is_attended { markup::marked(&end.text, "BLOCKED") } else { Vec::new() };
        if !blockers.is_empty() {
            self.give_up(node, Error::failed(blockers.join("\n\n")));
            return Ok(());
        }
        // An example of an empty report must not hide the real one.
        let weight: fn(&Value) -> usize =
            if is_attended { |it| it["findings"].as_array().map_or(0, Vec::len) } else { |_| 0 };
        let this = &self.run.nodes[node];
        // A reviewer may answer a follow-up in prose, and its report then stands.
        let stands = this.talk.is_following
            && this.last.data.is_some()
            && !end.text.contains("\"findings\"");
        if let Some(schema) = step.schema.as_ref().filter(|_| !stands) {
            let data = fitting(&end.text, schema, weight).map_err(|misfit| Complaint {
                request: prompt::data_again(&misfit),
                fault: format!("the reply does not fit the schema: {misfit}"),
            })?;
            self.emit(Event::StepGave { node, output: None, data: Some(data) });
        }
        let effect = match (self.paper_in(node, &end.text)?, self.document(node, step)) {
            (Some(effect), _) => effect,
            (_, Ok(Some(path))) => {
                let text = (self.tier(step) == Tier::ReadOnly).then_some(end.text);
                Effect::Document { place: self.run.place(node), path, text }
            }
            (_, Ok(None)) => {
                self.finish_turn(node);
                return Ok(());
            }
            (_, Err(error)) => {
                self.give_up(node, Error::failed(error));
                return Ok(());
            }
        };
        self.request(node, effect, Then::Reply { reasks });
        Ok(())
    }

    /// Saves the stage's document that the reply holds. A follow-up may leave the document as it is.
    fn paper_in(&self, node: NodeId, reply: &str) -> Result<Option<Effect>, Complaint> {
        let Some(path) = self.run.paper_path(node) else { return Ok(None) };
        let may_stay = self.run.nodes[node].talk.is_following && self.run.paper_of(node).is_some();
        let text = match markup::tagged(reply) {
            Some((document, _)) => document,
            None if may_stay => return Ok(None),
            None => reply.trim(),
        };
        let text = markup::unfenced(text);
        let is_contract = self.run.stage_of(node).is_some_and(|(_, stage)| stage.contract);
        let missing = if is_contract { self.run.uncovered(text) } else { Vec::new() };
        let fault = match &missing[..] {
            _ if text.is_empty() => "is empty".into(),
            [] if self
                .run
                .paper_of(node)
                .is_some_and(|old| markup::is_a_remark(text, &old.text)) =>
            {
                "was not in that reply, which would replace it".into()
            }
            [] => {
                return Ok(Some(Effect::Document {
                    place: Place::Root,
                    path,
                    text: Some(text.into()),
                }));
            }
            names => format!("has no section for {}", names.join(", ")),
        };
        Err(Complaint {
            request: self.run.paper_again(node, &fault),
            fault: format!("{path} {fault}"),
        })
    }

    fn finish_turn(&mut self, node: NodeId) {
        if !self.raise_doubt(node) {
            self.finish_talk(node);
        }
    }

    /// Follow-ups that came during the turn get the next one.
    pub(super) fn finish_talk(&mut self, node: NodeId) {
        if self.run.nodes[node].talk.queue.is_empty() {
            return self.succeed(node);
        }
        self.put_back(node);
        self.stirred.extend(self.run.nodes[node].parent);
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

/// The JSON values in a reply, in order, whatever stands around them. One can come twice.
pub fn json_values(reply: &str) -> Vec<Value> {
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
    values
}

/// The last of the weightiest JSON values in the reply that fit the schema, or what is wrong with the last one.
fn fitting(reply: &str, schema: &Value, weight: fn(&Value) -> usize) -> Result<Value, String> {
    let validator = jsonschema::validator_for(schema).map_err(|error| error.to_string())?;
    let values = json_values(reply);
    if let Some(value) =
        values.iter().filter(|it| validator.is_valid(it)).max_by_key(|it| weight(it))
    {
        return Ok(value.clone());
    }
    Err(super::misfit::of(reply, &values, &validator))
}
