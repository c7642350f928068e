//! Keeps count of the work that the daemon does by itself, for people to see.

use std::{collections::BTreeMap, sync::Arc};

use flowsmith_host::now;
use flowsmith_protocol::{
    Timestamp,
    method::{BackgroundWorker, WorkerId, WorkerState},
};
use tokio::sync::watch;

use crate::daemon::Daemon;

/// How many jobs each worker has in hand, and when it last began one.
pub(crate) type Activities = BTreeMap<WorkerId, (usize, Timestamp)>;

#[derive(Default)]
pub(crate) struct Workers(watch::Sender<Activities>);

/// A job, which ends when this is dropped.
pub(crate) struct Working(watch::Sender<Activities>, WorkerId);

impl Workers {
    pub(crate) fn begin(&self, id: WorkerId) -> Working {
        self.0.send_modify(|all| {
            let (jobs, began) = all.entry(id).or_default();
            (*jobs, *began) = (*jobs + 1, now());
        });
        Working(self.0.clone(), id)
    }

    pub(crate) fn changes(&self) -> watch::Receiver<Activities> {
        self.0.subscribe()
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        self.0.send_modify(|all| all.entry(self.1).or_default().0 -= 1);
    }
}

impl Daemon {
    /// The driver keeps them, and knows nothing of workers.
    pub(crate) async fn count_warm_agents(self: Arc<Self>) {
        let mut warm = self.driver.warm();
        while warm.wait_for(|count| *count > 0).await.is_ok() {
            let _working = self.workers.begin(WorkerId::WarmAgents);
            let _ = warm.wait_for(|count| *count == 0).await;
        }
    }

    pub(crate) fn list_workers(&self) -> Vec<BackgroundWorker> {
        let (config, next) = (self.config().unwrap_or_default(), self.next_scheduled());
        let activities = self.workers.0.borrow();
        let worker = |id: WorkerId| {
            let (is_on, description) = match id {
                WorkerId::Scheduler => (true, "Starts scheduled runs, and sleeps until the next"),
                WorkerId::Indexing => (true, "Brings a folder's index up to date when it is used"),
                WorkerId::Embedding => {
                    (config.memory.vectors, "Makes an index's vectors with the local model")
                }
                WorkerId::Reflection => {
                    (true, "Notes moments that may hold a lesson, after a turn or a decision")
                }
                WorkerId::Meditation => {
                    (config.memory.meditate, "Has an agent distil those moments when work ends")
                }
                WorkerId::Routing => {
                    (true, "Learns from each finished run, and prunes its patterns when full")
                }
                WorkerId::WarmAgents => {
                    (config.warm.max > 0, "Keeps agents' processes ready for their next turn")
                }
            };
            let activity = activities.get(&id);
            BackgroundWorker {
                id,
                description: description.into(),
                state: match activity {
                    Some((1.., _)) => WorkerState::Working,
                    _ if is_on => WorkerState::Idle,
                    _ => WorkerState::Off,
                },
                last_at: activity.map(|(_, began)| *began),
                next_at: next.filter(|_| id == WorkerId::Scheduler),
                spends_tokens: matches!(id, WorkerId::Scheduler | WorkerId::Meditation),
            }
        };
        WorkerId::WORDS.iter().flat_map(|word| word.parse()).map(worker).collect()
    }
}
