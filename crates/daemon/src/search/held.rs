//! Holds the indexes of the folders that are in use, and keeps their vectors coming.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use flowsmith_failure::{Explained, blocking};
use flowsmith_home::ModelSource;
use flowsmith_index::{Folder, Place};
use parking_lot::Mutex;

use super::model::Model;
use crate::daemon::Daemon;

/// After this long unused, an index and the model leave memory.
const IDLE: Duration = Duration::from_secs(15 * 60);
/// Each costs a watch, of which the system has few. Past this, the one that was used longest ago goes.
const MAX_HELD: usize = 32;

#[derive(Default)]
pub(crate) struct Indexes {
    held: Mutex<HashMap<PathBuf, Arc<Held>>>,
    /// Taken to open or delete an index.
    opening: Mutex<()>,
    pub(super) model: Model,
    has_timer: Mutex<bool>,
}

pub(super) struct Held {
    pub(super) folder: Folder,
    used: Mutex<Instant>,
    is_filling: AtomicBool,
    /// One for a repository, so that its worktrees do not make the same vectors at once.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// Why vectors have stopped, until the next `flowsmith index`.
    pub(super) problem: Mutex<Option<String>>,
}

impl Indexes {
    fn find(&self, place: &Place) -> Option<Arc<Held>> {
        let held = self
            .held
            .lock()
            .get(&place.root)
            .filter(|held| held.folder.place == *place)
            .cloned()?;
        *held.used.lock() = Instant::now();
        Some(held)
    }

    /// Blocks.
    pub(super) fn open(
        &self,
        place: &Place,
        scratch: PathBuf,
    ) -> flowsmith_index::Result<Arc<Held>> {
        if let Some(held) = self.find(place) {
            return Ok(held);
        }
        let _turn = self.opening.lock();
        if let Some(held) = self.find(place) {
            return Ok(held);
        }
        let folder = Folder::open(place.clone(), scratch)?;
        let mut all = self.held.lock();
        let sibling = all.values().find(|held| held.folder.place.database == place.database);
        let turn = sibling.map(|held| held.turn.clone()).unwrap_or_default();
        let held = Held {
            folder,
            turn,
            used: Instant::now().into(),
            is_filling: false.into(),
            problem: None.into(),
        };
        let held = Arc::new(held);
        let unused = all.iter().filter(|(_, held)| Arc::strong_count(held) == 1);
        let oldest = unused.min_by_key(|(_, held)| *held.used.lock()).map(|(root, _)| root.clone());
        if let Some(oldest) = oldest.filter(|_| all.len() >= MAX_HELD) {
            all.remove(&oldest);
        }
        if let Some(replaced) = all.insert(place.root.clone(), held.clone()) {
            replaced.folder.close();
        }
        Ok(held)
    }

    pub(super) fn is_indexed(&self, place: &Place) -> flowsmith_index::Result<bool> {
        Ok(self.find(place).is_some() || place.is_indexed()?)
    }

    /// That of every folder of a repository. Blocks.
    pub(crate) fn delete(&self, database: &Path) -> flowsmith_index::Result<()> {
        let _turn = self.opening.lock();
        self.close(|held| held.folder.place.database == database);
        flowsmith_index::delete(database)
    }

    fn close(&self, is_done: impl Fn(&Arc<Held>) -> bool) {
        self.held
            .lock()
            .extract_if(|_, held| is_done(held))
            .for_each(|(_, held)| held.folder.close());
    }
}

impl Daemon {
    /// Starts no download.
    pub(super) fn fill(self: &Arc<Self>, held: &Arc<Held>, source: &ModelSource) {
        let (done, total) = held.folder.progress();
        if done == total || held.problem.lock().is_some() || held.is_filling.swap(true, SeqCst) {
            return;
        }
        let (daemon, held, source) = (self.clone(), held.clone(), source.clone());
        tokio::spawn(async move {
            if let Some(embedder) = daemon.model_when_here(&source).await {
                let _working =
                    daemon.workers.begin(flowsmith_protocol::method::WorkerId::Embedding);
                let (_turn, filled) = (held.turn.lock().await, held.clone());
                let result = blocking(move || filled.folder.fill(&embedder).explained()).await;
                *held.problem.lock() = result.err().map(|error| error.message);
            }
            held.is_filling.store(false, SeqCst);
        });
    }

    /// The timer runs only while something is held. When the daemon stops, it ends the work in progress.
    pub(crate) fn let_go_when_idle(self: &Arc<Self>) {
        if std::mem::replace(&mut *self.indexes.has_timer.lock(), true) {
            return;
        }
        let daemon = self.clone();
        tokio::spawn(async move {
            let indexes = &daemon.indexes;
            while daemon.stopping.run_until_cancelled(tokio::time::sleep(IDLE / 3)).await.is_some()
            {
                indexes.close(|held| {
                    Arc::strong_count(held) == 1 && held.used.lock().elapsed() >= IDLE
                });
                let mut has_timer = indexes.has_timer.lock();
                if !indexes.model.unload_if_idle(IDLE) && indexes.held.lock().is_empty() {
                    daemon.memories.close_spares();
                    *has_timer = false;
                    return;
                }
            }
            indexes.close(|_| true);
        });
    }
}
