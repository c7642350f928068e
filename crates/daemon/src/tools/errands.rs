//! The tool calls of one leg. A call that outlasts the agent's patience goes on, and its result starts the next leg.

use std::{collections::HashMap, time::Duration};

use flowsmith_failure::Result;
use flowsmith_protocol::Reply;
use flowsmith_tools::explain;
use futures_util::future::{BoxFuture, FutureExt, Shared, join_all};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::auth::new_token;

/// Under the minute after which some CLIs give a call up.
const PATIENCE: Duration = Duration::from_secs(45);
const MAX_OPEN: usize = 64;

type Outcome = Shared<BoxFuture<'static, Result<String>>>;

struct Errand {
    title: String,
    outcome: Outcome,
    /// Whether the agent needs to hear of a success.
    is_telling: bool,
}

#[derive(Default)]
pub(crate) struct Errands {
    /// Set when the leg is to end. Whatever a call waits for, it waits for this too.
    pub(crate) stop: CancellationToken,
    /// Those whose results the agent has not had.
    open: Mutex<Vec<Errand>>,
    asks: Mutex<HashMap<String, oneshot::Sender<Reply>>>,
}

impl Errands {
    pub(super) fn start(
        &self,
        title: String,
        is_telling: bool,
        work: impl Future<Output = Result<String>> + Send + 'static,
    ) -> Result<Outcome> {
        let mut open = self.open.lock();
        if open.len() >= MAX_OPEN {
            return Err(flowsmith_protocol::rpc::Error::refused(format!(
                "{MAX_OPEN} tool calls are already open"
            )));
        }
        let broken = |error: tokio::task::JoinError| {
            Err(flowsmith_protocol::rpc::Error::failed(error.to_string()))
        };
        let outcome =
            tokio::spawn(work).map(move |joined| joined.unwrap_or_else(broken)).boxed().shared();
        open.push(Errand { title, outcome: outcome.clone(), is_telling });
        Ok(outcome)
    }

    pub(super) async fn wait_briefly(&self, outcome: Outcome) -> Result<String> {
        let Ok(result) = tokio::time::timeout(PATIENCE, outcome.clone()).await else {
            return Ok("This is still under way. Do not call it again: end your turn, and its result will come as the next message.".into());
        };
        self.open.lock().retain(|errand| !errand.outcome.ptr_eq(&outcome));
        result
    }

    /// Waits for every open call, and words their results as a message, if the agent needs one.
    pub(crate) async fn results(&self) -> Option<String> {
        let open: Vec<_> = self
            .open
            .lock()
            .iter()
            .map(|it| (it.title.clone(), it.outcome.clone(), it.is_telling))
            .collect();
        let mut passages = Vec::new();
        for (title, outcome, is_telling) in open {
            match outcome.await {
                Ok(text) => passages
                    .extend(is_telling.then(|| format!("Your call of `{title}` gave:\n\n{text}"))),
                Err(error) => {
                    passages.push(format!("Your call of `{title}` failed: {}", explain(&error)))
                }
            }
        }
        (!passages.is_empty()).then(|| passages.join("\n\n"))
    }

    /// Returns once every call has ended, and with it every delegate.
    pub(crate) async fn abandon(&self) {
        self.stop.cancel();
        let open = std::mem::take(&mut *self.open.lock());
        join_all(open.into_iter().map(|errand| errand.outcome)).await;
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.open.lock().is_empty()
    }

    /// A key for a question to a person, and where the reply to it will come.
    pub(super) fn expect_reply(&self) -> (String, oneshot::Receiver<Reply>) {
        let (key, (sender, receiver)) = (format!("tool-{}", new_token()), oneshot::channel());
        self.asks.lock().insert(key.clone(), sender);
        (key, receiver)
    }

    /// Gives the reply back if no tool asked for it.
    pub(crate) fn reply(&self, key: &str, reply: Reply) -> Result<(), Reply> {
        match self.asks.lock().remove(key) {
            Some(asker) => asker.send(reply).or(Ok(())),
            None => Err(reply),
        }
    }
}
