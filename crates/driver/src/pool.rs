//! Processes that wait for their session's next turn. Each has one timer, so an empty pool has none.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use flowsmith_protocol::SessionId;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::agent::Agent;

const MAX_WARM: usize = 4;
const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);

struct Warm {
    session: SessionId,
    agent: Agent,
    _expiry: AbortOnDropHandle<()>,
}

struct Waiting {
    /// Oldest first.
    all: VecDeque<Warm>,
    max_warm: usize,
    idle: Duration,
    /// The length of `all`.
    count: watch::Sender<usize>,
}

/// Dropping the last clone kills them all.
#[derive(Clone)]
pub(crate) struct Pool(Arc<Mutex<Waiting>>);

impl Default for Pool {
    fn default() -> Self {
        let (all, count) = Default::default();
        let waiting = Waiting { all, max_warm: MAX_WARM, idle: IDLE_LIMIT, count };
        Self(Arc::new(Mutex::new(waiting)))
    }
}

impl Pool {
    pub fn count(&self) -> watch::Receiver<usize> {
        self.0.lock().count.subscribe()
    }

    pub fn set_limits(&self, max_warm: usize, idle: Duration) {
        let mut waiting = self.0.lock();
        (waiting.max_warm, waiting.idle) = (max_warm, idle);
        let excess = waiting.all.len().saturating_sub(max_warm);
        let leaving: Vec<Warm> = waiting.all.drain(..excess).collect();
        if excess > 0 {
            waiting.count.send_replace(max_warm);
        }
        // Killing them takes a moment, for which others need not wait.
        drop(waiting);
        drop(leaving);
    }

    pub fn take(&self, session: SessionId) -> Option<Agent> {
        let Waiting { all, count, .. } = &mut *self.0.lock();
        let at = all.iter().position(|warm| warm.session == session)?;
        count.send_replace(all.len() - 1);
        all.remove(at).map(|warm| warm.agent)
    }

    /// Gives back the process that had to make room, if any.
    pub fn put(&self, session: SessionId, agent: Agent) -> Option<Agent> {
        let (pool, idle) = (Arc::downgrade(&self.0), tokio::time::sleep(self.0.lock().idle));
        let expiry = tokio::spawn(async move {
            idle.await;
            // Long idle, it has nothing left to save.
            drop(pool.upgrade().and_then(|pool| Self(pool).take(session)));
        });
        let replaced = self.take(session);
        let Waiting { all, max_warm, count, .. } = &mut *self.0.lock();
        all.push_back(Warm { session, agent, _expiry: AbortOnDropHandle::new(expiry) });
        let oldest = if all.len() > *max_warm { all.pop_front() } else { None };
        count.send_replace(all.len());
        oldest.map(|warm| warm.agent).or(replaced)
    }
}
