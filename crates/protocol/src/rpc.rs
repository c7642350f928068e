//! The JSON-RPC 2.0 envelope: one message per line on the local socket, one per frame on the WebSocket.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{
    Overview, RunView, SessionView,
    method::{RemoteView, ScheduleBoard},
    words,
};

/// The largest request that the daemon reads.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum JsonRpc {
    #[default]
    #[serde(rename = "2.0")]
    V2,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub jsonrpc: JsonRpc,
    pub id: Value,
    pub method: String,
    #[serde(default)]
    pub params: Value,
}

/// Replies can come in any order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response {
    pub jsonrpc: JsonRpc,
    pub id: Value,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Result(Value),
    Error(Error),
}

/// What a watch sends. Each holds the whole newest view, so a slow client skips views and misses nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "method", content = "params")]
pub enum Change {
    #[serde(rename = "run/changed")]
    Run(Box<RunView>),
    #[serde(rename = "session/changed")]
    Session(Box<SessionView>),
    #[serde(rename = "overview/changed")]
    Overview(Box<Overview>),
    #[serde(rename = "schedule/changed")]
    Schedule(Box<ScheduleBoard>),
    #[serde(rename = "remote/changed")]
    Remote(Box<RemoteView>),
    #[serde(rename = "pet/changed")]
    Pet(Box<crate::method::PetsView>),
    #[serde(rename = "appearance/changed")]
    Appearance(Box<crate::method::AppearanceView>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notification {
    pub jsonrpc: JsonRpc,
    #[serde(flatten)]
    pub change: Change,
}

words! {
    /// What a client can act on without reading the message.
    Reason {
        Malformed = "malformed",
        UnknownMethod = "unknown-method",
        /// Bad parameters or an invalid file.
        Invalid = "invalid",
        Unauthenticated = "unauthenticated",
        Forbidden = "forbidden",
        NotFound = "not-found",
        /// Understood, and not possible in the present state.
        Refused = "refused",
        /// The start needs `dirty`.
        Dirty = "dirty",
        /// The start needs `project/trust`.
        Untrusted = "untrusted",
        /// The work changed after it was shown; the gate reopens under a new id.
        Voided = "voided",
        /// No route to another host works now. Trying again may help.
        Unreachable = "unreachable",
        /// Another host no longer takes this device.
        Revoked = "revoked",
        /// It was tried and went wrong.
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: i32,
    pub message: String,
    pub data: ErrorData,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ErrorData {
    pub reason: Reason,
    /// What to do next.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        let code = match reason {
            Reason::Malformed => -32700,
            Reason::UnknownMethod => -32601,
            Reason::Invalid => -32602,
            Reason::Unauthenticated
            | Reason::Forbidden
            | Reason::NotFound
            | Reason::Refused
            | Reason::Dirty
            | Reason::Untrusted
            | Reason::Voided
            | Reason::Unreachable
            | Reason::Revoked
            | Reason::Failed => -32000,
        };
        Self { code, message: message.into(), data: ErrorData { reason, hint: None } }
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(Reason::Refused, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Reason::Invalid, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(Reason::Failed, message)
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.data.hint = Some(hint.into());
        self
    }
}
