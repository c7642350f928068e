//! Follows a run, a session, the overview or the devices on a connection of its own.

use flowsmith_protocol::{
    Overview, RunView, SessionView,
    method::{Method, OverviewWatch, RemoteView, RemoteWatch, RunWatch, SessionWatch},
    rpc::{Change, Error},
};
use tokio::{sync::mpsc, task::JoinHandle};

use super::Daemon;
use crate::Result;

/// A method whose reply is followed by changes.
pub trait Watchable: Method<Result: Send> + Send + Sync + 'static {
    fn view(change: Change) -> Option<Self::Result>;
    fn seq(view: &Self::Result) -> u64;
}

impl Watchable for RunWatch {
    fn view(change: Change) -> Option<RunView> {
        if let Change::Run(view) = change { Some(*view) } else { None }
    }

    fn seq(view: &RunView) -> u64 {
        view.seq
    }
}

impl Watchable for SessionWatch {
    fn view(change: Change) -> Option<SessionView> {
        if let Change::Session(view) = change { Some(*view) } else { None }
    }

    fn seq(view: &SessionView) -> u64 {
        view.seq
    }
}

impl Watchable for OverviewWatch {
    fn view(change: Change) -> Option<Overview> {
        if let Change::Overview(view) = change { Some(*view) } else { None }
    }

    /// They come in order.
    fn seq(_: &Overview) -> u64 {
        0
    }
}

impl Watchable for RemoteWatch {
    fn view(change: Change) -> Option<RemoteView> {
        if let Change::Remote(view) = change { Some(*view) } else { None }
    }

    /// They come in order.
    fn seq(_: &RemoteView) -> u64 {
        0
    }
}

pub struct Watch<V> {
    views: mpsc::Receiver<Result<V>>,
    task: JoinHandle<()>,
}

impl<V: Send + 'static> Watch<V> {
    pub fn new(daemon: &Daemon, params: impl Watchable<Result = V>) -> Self {
        // When the queue is full we stop reading, and the daemon skips to its newest view.
        let (sender, views) = mpsc::channel(8);
        let daemon = daemon.twin();
        let task = tokio::spawn(async move {
            if let Err(error) = relay(daemon, params, &sender).await {
                sender.send(Err(error)).await.ok();
            }
        });
        Self { views, task }
    }

    /// The present view at first, and then never an older one. Safe to cancel.
    pub async fn next(&mut self) -> Result<V> {
        self.views.recv().await.unwrap_or_else(|| Err(Error::failed("the watch has ended")))
    }
}

impl<V> Drop for Watch<V> {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn relay<M: Watchable>(
    mut daemon: Daemon,
    params: M,
    sender: &mpsc::Sender<Result<M::Result>>,
) -> Result<()> {
    loop {
        let mut view = Some(daemon.call(&params).await?);
        let mut newest = 0;
        loop {
            if let Some(view) = view.filter(|view| M::seq(view) >= newest) {
                newest = M::seq(&view);
                if sender.send(Ok(view)).await.is_err() {
                    return Ok(());
                }
            }
            let Some(change) = daemon.link().await?.change().await? else { break };
            view = M::view(change);
        }
        daemon.lose();
    }
}
