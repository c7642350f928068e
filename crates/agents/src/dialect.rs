//! What every dialect is given, must do, and gives back.

use std::{collections::BTreeMap, ffi::OsString, path::Path};

use flowsmith_protocol::{Ask, Item, NativeSession, Tier, TurnEnd};
use serde_json::Value;

use crate::{
    request::{Decision, Request},
    turn::Turn,
};

/// What is fixed for the life of one process.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    pub model: Option<&'a str>,
    pub tier: Tier,
    pub cwd: &'a Path,
    /// The conversation to continue.
    pub native: Option<&'a NativeSession>,
    /// The environment that the process will get.
    pub env: &'a BTreeMap<OsString, OsString>,
    /// A fresh random word. It locks any server that the CLI opens on loopback.
    pub secret: &'a str,
}

/// Our MCP server, which agents know as `flowsmith`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mcp {
    /// For streamable HTTP.
    pub url: String,
    /// Sent as `Authorization: Bearer`.
    pub token: String,
    /// Its tools' names, for CLIs that do not show them to the model.
    pub tools: Vec<String>,
}

/// What to add to a [`Spec`](crate::Spec)'s own arguments and variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
}

/// What the owner of the process must do or pass on.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Write this line, which ends in a newline, to the process.
    Send(String),
    Item(Item),
    Native(NativeSession),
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
    fn prompt(&mut self, text: String, turn: &mut Turn);

    /// Takes one message. `None` means that it is no part of the protocol.
    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()>;

    /// Answers a request that the dialect raised with [`Turn::raise`].
    fn answer(&mut self, request: &Request, decision: Decision, turn: &mut Turn);

    /// Asks the CLI to stop. `false` means that it has no turn to stop yet.
    fn interrupt(&mut self, turn: &mut Turn) -> bool;
}
