//! Who is calling. Identity comes from the credential alone, never from the socket or the payload.

use std::{collections::HashMap, sync::Arc};

use flowsmith_engine::digest;
use flowsmith_failure::Result;
use flowsmith_protocol::{
    LogId, RunId, SessionId,
    method::{Access, Call},
    rpc::{Error, Reason},
};
use parking_lot::Mutex;

use crate::standing::stands_at;

pub(crate) const TOKEN_VARIABLE: &str = "FLOWSMITH_TOKEN";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Principal {
    Person,
    /// An agent, a command or a check, which may read about its own work.
    Agent {
        run: Option<RunId>,
        session: Option<SessionId>,
    },
}

/// The tokens that hold now, by digest, so that the time of a lookup says nothing of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tokens(Arc<Mutex<HashMap<String, Principal>>>);

/// Its token holds until this is dropped.
#[derive(Debug)]
pub(crate) struct Grant {
    pub(crate) token: String,
    tokens: Tokens,
}

pub(crate) fn new_token() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

impl Tokens {
    pub(crate) fn grant(&self, token: String, principal: Principal) -> Grant {
        self.0.lock().insert(digest([&token]), principal);
        Grant { token, tokens: self.clone() }
    }

    pub(crate) fn principal(&self, token: &str) -> Result<Principal> {
        self.0.lock().get(&digest([token])).copied().ok_or_else(|| {
            let hint = format!("An agent's token ends with its turn or step. In your own shell, unset {TOKEN_VARIABLE}.");
            Error::new(Reason::Unauthenticated, "the token is not valid").hint(hint)
        })
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        self.tokens.0.lock().remove(&digest([&self.token]));
    }
}

impl Principal {
    pub(crate) fn may_call(self, name: &str, access: Access) -> Result<()> {
        if self == Self::Person || access != Access::Person {
            return Ok(());
        }
        let error = Error::new(Reason::Forbidden, format!("only a person may call {name}"));
        Err(error.hint(
            "This command runs inside an agent's turn or a step. Run it from your own shell.",
        ))
    }

    /// `run_of` tells which run a session belongs to.
    pub(crate) fn may_see(
        self,
        call: &mut Call,
        run_of: impl Fn(SessionId) -> Option<RunId>,
    ) -> Result<()> {
        let Self::Agent { run, session } = self else { return Ok(()) };
        let is_own_session = |id| session == Some(id) || (run.is_some() && run_of(id) == run);
        let is_own = match call {
            Call::DaemonStatus(_) | Call::ToolList(_) | Call::ToolCall(_) => true,
            // It reaches only the requests of its own connection.
            Call::RequestCancel(_) => true,
            Call::RunGet(params) => run == Some(params.run),
            Call::RunWatch(params) => run == Some(params.run),
            Call::RunLogs(params) => run == Some(params.run),
            Call::RunDocument(params) => run == Some(params.run),
            Call::RunDiff(params) => run == Some(params.run),
            Call::SessionWatch(params) => is_own_session(params.session),
            Call::LogRead(params) => match params.log {
                LogId::Output(id, _) => run == Some(id),
                LogId::Turn(id, _) => is_own_session(id),
            },
            // Their folders are looked at when they are served, which takes the disk.
            call => stands_at(call).is_some(),
        };
        if is_own {
            Ok(())
        } else {
            Err(Error::new(Reason::Forbidden, "an agent may read only its own run or session"))
        }
    }
}
