//! Picks the process for a turn: the warm one, one that resumes, or one that starts from a summary.

use std::{ffi::OsStr, path::PathBuf, time::Duration};

use flowsmith_agents::Spec;
use flowsmith_host::{Env, Host};
use flowsmith_protocol::{
    AgentView, Fault, FaultKind, Item, ModelView, SessionId, TurnEnd, TurnOutcome,
};
use tokio::sync::mpsc;

use crate::{
    Control, Turn, Update,
    agent::Agent,
    exchange::{Ending, Exchange},
    pool::Pool,
    prompt::prompt,
    reset::{reset_time, zone_named},
    start::Identity,
    transcript,
};

const MODELS_LIMIT: Duration = Duration::from_secs(60);

/// Runs turns. Clones share the warm processes, and dropping the last clone kills those.
#[derive(Clone)]
pub struct Driver {
    pub(crate) host: Host,
    pub(crate) folder: PathBuf,
    pool: Pool,
}

impl Driver {
    /// `folder` will hold the files that agents are started with. What a CLI loads from there can run outside
    /// our sandbox, so confined work must not be able to write in it.
    pub fn new(host: Host, folder: PathBuf) -> Self {
        Self { host, folder, pool: Pool::default() }
    }

    /// How many processes are warm.
    pub fn warm(&self) -> tokio::sync::watch::Receiver<usize> {
        self.pool.count()
    }

    /// Runs a turn to its end. Unless it is kept warm, the process and its descendants are gone by
    /// then; dropping the future kills them. Read `updates` meanwhile: the agent waits while it is full.
    pub async fn turn(
        &self,
        turn: Turn,
        updates: mpsc::Sender<Update>,
        controls: mpsc::UnboundedReceiver<Control>,
    ) -> TurnEnd {
        let mut exchange = Exchange::new(updates, controls, turn.stall);
        let zone = Identity::of(&turn).env.remove(OsStr::new("TZ"));
        let mut end = self.converse(turn, &mut exchange).await;
        if let TurnOutcome::Failed {
            fault: fault @ Fault { kind: FaultKind::Quota, resets_at: None, .. },
        } = &mut end.outcome
        {
            let zone = zone_named(zone.as_deref().and_then(OsStr::to_str));
            fault.resets_at = reset_time(&fault.message, jiff::Timestamp::now(), &zone);
        }
        exchange.finish().await;
        end
    }

    /// Stops the session's warm process, if it has one, and returns when that is gone.
    pub async fn close(&self, session: SessionId) {
        if let Some(agent) = self.pool.take(session) {
            agent.stop().await;
        }
    }

    /// Whether the agent is on the PATH of `env`, and its version and sign-in if it tells them within
    /// 20 seconds.
    pub async fn detect(&self, spec: &Spec, env: &Env) -> AgentView {
        crate::detect::detect(self, spec, env).await
    }

    /// The models that the agent offers, within a minute and without a model call.
    pub async fn models(&self, spec: &Spec, env: &Env) -> Result<Vec<ModelView>, Fault> {
        Ok(crate::survey::survey(self, spec, env, MODELS_LIMIT).await?.models)
    }

    /// The newest release, if it is newer than `installed`. The npm or pip of `env` asks its registry,
    /// and has 20 seconds.
    pub async fn available_update(
        &self,
        spec: &Spec,
        env: &Env,
        installed: &str,
    ) -> Result<Option<String>, Fault> {
        crate::update::newer(&self.host, spec, env, installed).await
    }

    /// How many processes may wait for a next turn, and for how long. Those over the number go at once;
    /// the time holds from each one's next turn.
    pub fn set_limits(&self, max_warm: usize, idle: Duration) {
        self.pool.set_limits(max_warm, idle);
    }

    async fn converse(&self, mut turn: Turn, exchange: &mut Exchange) -> TurnEnd {
        let began = jiff::Timestamp::now().as_millisecond().unsigned_abs();
        let mut warm = self.pool.take(turn.session);
        if let Some(unfit) = warm.take_if(|agent| !agent.serves(&turn)) {
            unfit.stop().await;
        }
        loop {
            let was_warm = warm.is_some();
            let prompt = match prompt(&turn).await {
                Ok(prompt) => prompt,
                Err(fault) => return TurnEnd::bare(TurnOutcome::Failed { fault }),
            };
            let start =
                || Agent::start(self, Identity::of(&turn), turn.native.as_ref(), &prompt.text);
            let mut agent = match warm.take().map_or_else(start, Ok) {
                Ok(agent) => agent,
                Err(fault) => return TurnEnd::bare(TurnOutcome::Failed { fault }),
            };
            if was_warm {
                agent.catch_up();
            }
            let progress = agent.conversation.progress();
            match exchange.run(&mut agent, prompt).await {
                // It died while it waited, and so never saw the prompt.
                Ending::Over(end)
                    if was_warm
                        && agent.conversation.progress() == progress
                        && has_exited(&end) => {}
                Ending::Over(mut end) => {
                    let native = agent.conversation.native().cloned();
                    // After anything but success, commands that it started may still be running.
                    let stays =
                        turn.keep_warm && end.outcome == TurnOutcome::Done && agent.has_input();
                    let leaving =
                        if stays { self.pool.put(turn.session, agent) } else { Some(agent) };
                    if let Some(agent) = leaving {
                        tokio::join!(agent.stop(), exchange.finish());
                    }
                    if let (TurnOutcome::Failed { fault }, Some(native)) =
                        (&mut end.outcome, native)
                        && fault.kind == FaultKind::Other
                        && let Some(cause) =
                            transcript::failure(&Identity::of(&turn), &native.id, began)
                    {
                        *fault = cause;
                    }
                    return end;
                }
                Ending::ResumeRejected(_) if exchange.is_interrupted() => {
                    return TurnEnd::bare(TurnOutcome::Interrupted);
                }
                Ending::ResumeRejected(reason) => {
                    if turn.native.take().is_none() {
                        let fault = turn.agent.fault(FaultKind::Other, &reason);
                        return TurnEnd::bare(TurnOutcome::Failed { fault });
                    }
                    let from = if turn.summary.is_some() { "from a summary" } else { "afresh" };
                    let name = &turn.agent.name;
                    let text = format!(
                        "{name} could not resume its conversation, so it starts {from}: {reason}"
                    );
                    exchange.outbox.item(Item::Notice { text });
                }
            }
        }
    }
}

fn has_exited(end: &TurnEnd) -> bool {
    matches!(&end.outcome, TurnOutcome::Failed { fault } if fault.kind == FaultKind::Exited)
}
