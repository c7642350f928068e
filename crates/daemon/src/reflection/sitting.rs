//! The one turn of a meditation. Nobody is there to answer its agent, and it has a time limit.

use std::{path::PathBuf, sync::Arc, time::Duration};

use flowsmith_engine::session::{Input, Message};
use flowsmith_failure::Result;
use flowsmith_protocol::{
    Answer, GateKind, Grant, SessionId, Tier, TurnEnd, TurnOutcome, rpc::Error,
};

use crate::{daemon::Daemon, sessions::Opening};

const MINUTES: u64 = 10;
const NOBODY: &str = "Nobody can answer. Go on with what you have.";

/// Keeps a second meditation from spending tokens on the same memory.
pub(super) struct Seat(Arc<Daemon>, PathBuf);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.reflection.sitting.lock().remove(&self.1);
    }
}

impl Daemon {
    pub(super) fn seat(self: &Arc<Self>, memory: PathBuf) -> Result<Seat> {
        if !self.reflection.sitting.lock().insert(memory.clone()) {
            return Err(Error::refused("a meditation on this repository is under way")
                .hint("Try again when it has ended."));
        }
        Ok(Seat(self.clone(), memory))
    }

    /// Gives the session and its agent's reply.
    pub(super) async fn sit(
        self: &Arc<Self>,
        opening: Opening,
        message: Message,
    ) -> Result<(SessionId, String)> {
        let message = Message {
            number: 1,
            meditates: true,
            tier: Tier::ReadOnly,
            tools: Some(vec![Grant::Read, Grant::Grep]),
            confinement: self.warden().confinement(Tier::ReadOnly).await?,
            ..message
        };
        let (id, mut changes) = {
            let mut core = self.core.lock();
            let id = core.ledger.ids.next_session();
            self.open_session(&mut core, id, opening, message)?;
            (id, core.session(id)?.changed.subscribe())
        };
        let ended = async {
            loop {
                if let Some(end) = self.turn_away(id)? {
                    return Result::<_>::Ok(end);
                }
                // The sender stays for as long as this receiver does.
                let _ = changes.changed().await;
            }
        };
        let Ok(end) = tokio::time::timeout(Duration::from_mins(MINUTES), ended).await else {
            self.interrupt(id).await?;
            return Err(failure(id, &format!("took more than {MINUTES} minutes")));
        };
        let TurnEnd { outcome, text, .. } = end?;
        match outcome {
            TurnOutcome::Done => Ok((id, text)),
            TurnOutcome::Interrupted => Err(failure(id, "was interrupted")),
            TurnOutcome::Failed { fault } => {
                let error = failure(id, &format!("failed: {}", fault.message));
                // The hint for a spent quota names flags that only chats and runs have.
                let own = fault.hint.filter(|_| fault.kind != flowsmith_protocol::FaultKind::Quota);
                let hints: Vec<_> = own.into_iter().chain(error.data.hint.clone()).collect();
                Err(error.hint(hints.join(" ")))
            }
        }
    }

    /// Denies what the agent asks for, and tells how the turn ended if it has.
    fn turn_away(self: &Arc<Self>, id: SessionId) -> Result<Option<TurnEnd>> {
        let mut core = self.core.lock();
        for gate in core.session(id)?.session.gates() {
            let answer = match gate.kind {
                GateKind::Question => Answer::Text { text: NOBODY.into() },
                _ => Answer::SendBack { message: NOBODY.into() },
            };
            // One that cannot be answered so is left to a person, or to the time limit.
            let _ = self.feed_session(&mut core, id, Input::Answer(gate.id, answer), None);
        }
        Ok(core.session(id)?.session.end.clone())
    }
}

pub(super) fn failure(id: SessionId, how: &str) -> Error {
    Error::failed(format!("the meditation {how}")).hint(format!(
        "The queue is kept. `flowsmith logs {id}` shows what the agent said; `flowsmith meditate --agent AGENT` tries another."
    ))
}
