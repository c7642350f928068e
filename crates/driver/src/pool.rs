//! Processes that wait for their session's next turn. Each has one timer, so an empty pool has none.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use flowsmith_protocol::SessionId;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use crate::agent::Agent;

const MAX_WARM: usize = 4;
const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);

struct Warm {
    session: SessionId,
    agent: Agent,
    _expiry: AbortOnDropHandle<()>,
}

/// Oldest first. Dropping the last clone kills them all.
#[derive(Clone, Default)]
pub(crate) struct Pool(Arc<Mutex<VecDeque<Warm>>>);

impl Pool {
    pub fn take(&self, session: SessionId) -> Option<Agent> {
        let mut all = self.0.lock();
        let at = all.iter().position(|warm| warm.session == session)?;
        all.remove(at).map(|warm| warm.agent)
    }

    /// Gives back the process that had to make room, if any.
    pub fn put(&self, session: SessionId, agent: Agent) -> Option<Agent> {
        let (pool, idle) = (Arc::downgrade(&self.0), tokio::time::sleep(IDLE_LIMIT));
        let expiry = tokio::spawn(async move {
            idle.await;
            // Long idle, it has nothing left to save.
            drop(pool.upgrade().and_then(|pool| Self(pool).take(session)));
        });
        let replaced = self.take(session);
        let mut all = self.0.lock();
        all.push_back(Warm { session, agent, _expiry: AbortOnDropHandle::new(expiry) });
        let oldest = if all.len() > MAX_WARM { all.pop_front() } else { None };
        oldest.map(|warm| warm.agent).or(replaced)
    }
}
