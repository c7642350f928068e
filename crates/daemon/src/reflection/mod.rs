//! Notices moments that may hold a lesson, and has an agent distil them.

mod meditate;
mod noticing;
mod site;
mod sitting;
mod transcript;
mod unasked;

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use flowsmith_engine::session::abridge;
use flowsmith_failure::Result;
use flowsmith_protocol::method::{MemoryQueue, Noticed};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

pub(crate) use self::{
    noticing::{Exchange, TURNS_READ, denial, found_in},
    unasked::warning,
};
use crate::{daemon::Daemon, memory::Need};

/// Turns and decisions that wait to be looked at. Past it they are not.
const MAX_BEHIND: usize = 256;

pub(crate) struct Reflection {
    /// Cancelled when the latest piece of noticing is over.
    latest: Mutex<Option<CancellationToken>>,
    room: Arc<Semaphore>,
    /// The memories that a meditation is under way for.
    sitting: Mutex<HashSet<PathBuf>>,
}

impl Default for Reflection {
    fn default() -> Self {
        let (latest, sitting) = Default::default();
        Self { latest, room: Semaphore::new(MAX_BEHIND).into(), sitting }
    }
}

/// Secrets go first, since half of one would not be known for what it is.
fn quoted(text: &str, bytes: usize) -> String {
    abridge(flowsmith_text::mask(text).trim(), bytes)
}

impl Daemon {
    /// Does `work` after all that came before it, and makes nobody wait.
    pub(crate) fn behind(
        self: &Arc<Self>,
        work: impl Future<Output = Result<()>> + Send + 'static,
    ) {
        let Ok(room) = self.reflection.room.clone().try_acquire_owned() else { return };
        let (daemon, over) = (self.clone(), CancellationToken::new());
        let earlier = self.reflection.latest.lock().replace(over.clone());
        tokio::spawn(async move {
            let _held = (room, over.drop_guard());
            if let Some(earlier) = earlier {
                earlier.cancelled().await;
            }
            let _working = daemon.workers.begin(flowsmith_protocol::method::WorkerId::Reflection);
            // A memory that cannot be used says so to whoever next asks it for something.
            let _ = work.await;
            daemon.core.lock().forget_idle();
        });
    }

    /// Returns once what has happened so far is in the queue.
    pub(crate) async fn until_noticed(&self) {
        let latest = self.reflection.latest.lock().clone();
        if let Some(latest) = latest {
            latest.cancelled().await;
        }
    }

    pub(crate) async fn noticed(self: &Arc<Self>, params: MemoryQueue) -> Result<Vec<Noticed>> {
        self.until_noticed().await;
        let (places, mut all) = (self.memory_places(&params.at).await?, Vec::new());
        // Each project counts from 1, so in a workspace an id also tells its project.
        let count = places.len() as u64;
        for (index, place) in (0..).zip(&places) {
            let Some(opened) = self.open_memory(place, Need::Existing).await? else { continue };
            let own = params.dismiss.iter().filter(|id| *id % count == index);
            let own: Vec<_> = own.map(|id| id / count).collect();
            let waiting = opened.with(move |memory| {
                if !own.is_empty() {
                    memory.dismiss(&own)?;
                }
                memory.waiting()
            });
            let waiting = waiting.await?.into_iter();
            all.extend(waiting.map(|it| Noticed { id: it.id * count + index, ..it.into() }));
        }
        all.sort_by_key(|it| it.at);
        Ok(all)
    }
}
