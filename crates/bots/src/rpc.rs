//! One connection to the daemon. Its reader only hands replies on, so the daemon never waits for a bot.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
};

use flowsmith_protocol::{
    Overview,
    method::{Method, RequestCancel},
    rpc::{Change, Error, Notification, Outcome, Response},
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{mpsc, oneshot, watch};

/// JSON-RPC messages to the daemon and from it, with no `hello` needed.
pub type Connection = (mpsc::Sender<String>, mpsc::Receiver<String>);

pub(crate) struct Rpc {
    requests: mpsc::Sender<String>,
    last_id: AtomicU64,
    /// `None` once the connection has ended.
    waiting: Mutex<Option<HashMap<u64, oneshot::Sender<Outcome>>>>,
    /// The newest that a watch has sent.
    pub(crate) overview: watch::Sender<Option<Overview>>,
}

impl Rpc {
    pub(crate) fn new(requests: mpsc::Sender<String>) -> Self {
        let waiting = Mutex::new(Some(HashMap::new()));
        Self { requests, last_id: AtomicU64::new(0), waiting, overview: watch::Sender::new(None) }
    }

    pub(crate) async fn read(&self, mut messages: mpsc::Receiver<String>) {
        while let Some(text) = messages.recv().await {
            if let Ok(Response { id, outcome, .. }) = serde_json::from_str(&text) {
                let asker = id.as_u64().and_then(|id| self.waiting.lock().as_mut()?.remove(&id));
                asker.map(|asker| asker.send(outcome));
            } else if let Ok(Notification { change: Change::Overview(overview), .. }) =
                serde_json::from_str(&text)
            {
                self.overview.send_replace(Some(*overview));
            }
        }
        self.waiting.lock().take();
    }

    /// Of a watch, it takes the first view and ends it.
    pub(crate) async fn call<M: Method>(&self, params: &M) -> Result<M::Result, Error> {
        let id = self.next_id();
        let result = self.request(id, params).await;
        if M::NAME.ends_with("/watch") {
            self.request(self.next_id(), &RequestCancel { id: id.into() }).await?;
        }
        result
    }

    pub(crate) async fn watch<M: Method>(&self, params: &M) -> Result<M::Result, Error> {
        self.request(self.next_id(), params).await
    }

    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    async fn request<M: Method>(&self, id: u64, params: &M) -> Result<M::Result, Error> {
        let gone = || Error::failed("the daemon is stopping");
        let malformed = |error| Error::failed(format!("{}: {error}", M::NAME));
        let params = serde_json::to_value(params).map_err(malformed)?;
        let (reply, replied) = oneshot::channel();
        self.waiting.lock().as_mut().ok_or_else(gone)?.insert(id, reply);
        let request = json!({"jsonrpc": "2.0", "id": id, "method": M::NAME, "params": params});
        self.requests.send(request.to_string()).await.map_err(|_| gone())?;
        match replied.await.map_err(|_| gone())? {
            Outcome::Result(value) => serde_json::from_value(value).map_err(malformed),
            Outcome::Error(error) => Err(error),
        }
    }
}
