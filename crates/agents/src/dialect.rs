//! What every dialect must do, and gives back.

use flowsmith_protocol::{Ask, ContextFill, Item, ModelView, NativeSession, QuotaWindow, TurnEnd};
use serde_json::Value;

use crate::{
    Prompt,
    request::{Decision, Request},
    turn::Turn,
};

/// What a CLI tells of itself without calling a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Survey {
    pub signed_in: Option<bool>,
    pub models: Vec<ModelView>,
}

/// What the owner of the process must do or pass on.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Write this line, which ends in a newline, to the process.
    Send(String),
    Item(Item),
    Native(NativeSession),
    Context(ContextFill),
    /// The steps of the agent's own plan that are not done.
    OpenSteps(Vec<String>),
    Quota(Vec<QuotaWindow>),
    /// The last event of a survey that did not fail.
    Surveyed(Survey),
    Asked {
        key: String,
        ask: Ask,
    },
    /// The agent no longer waits for this answer.
    Withdrawn {
        key: String,
    },
    /// The CLI will not continue the native session, and has not acted on the prompt. The turn is over
    /// for this process.
    ResumeRejected {
        reason: String,
    },
    /// The last event of a turn. Only after `Done` may the process take another.
    End(TurnEnd),
}

pub(crate) trait Dialect: Send + Sync {
    /// Begins a turn, after a handshake if this is the first.
    fn prompt(&mut self, prompt: Prompt, turn: &mut Turn);

    /// Asks for the models and the account, in place of any turn.
    fn survey(&mut self, turn: &mut Turn);

    /// Takes one message. `None` means that it is no part of the protocol.
    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()>;

    /// Answers a request that the dialect raised with [`Turn::raise`].
    fn answer(&mut self, request: &Request, decision: Decision, turn: &mut Turn);

    /// Asks the CLI to stop. `false` means that it has no turn to stop yet.
    fn interrupt(&mut self, turn: &mut Turn) -> bool;
}
