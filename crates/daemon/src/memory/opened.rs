//! A project's memory, ready for one request.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use flowsmith_failure::{Explain, Explained, Result, blocking};
use flowsmith_host::{Env, now};
use flowsmith_memory::{Memory, Query, Sight};
use flowsmith_protocol::method::Standpoint;
use flowsmith_text::DIMENSIONS;
use parking_lot::Mutex;

use super::{
    fate::Follower,
    place::{Need, Place, no_project},
};
use crate::daemon::Daemon;

#[derive(Default)]
pub(crate) struct Memories {
    /// Held while a memory is given its name.
    pub(super) naming: tokio::sync::Mutex<()>,
    pub(super) sharing: super::sharing::Sharing,
    /// By the memory's file.
    shared: Mutex<HashMap<PathBuf, Arc<Shared>>>,
}

/// What the requests to one memory have in common.
#[derive(Default)]
pub(super) struct Shared {
    pub(super) follower: tokio::sync::Mutex<Follower>,
    /// Held while vectors are made.
    pub(super) filling: tokio::sync::Mutex<()>,
    /// A connection that is ready for the next request, and the file as it was then. That request closes it, as each does
    /// its own, so the file is whole without its log whenever nobody is writing.
    spare: Mutex<Option<(Memory, Stamp)>>,
}

#[derive(Clone)]
pub(crate) struct Opened {
    pub(crate) top: PathBuf,
    pub(crate) env: Env,
    /// The memory's file.
    pub(crate) path: PathBuf,
    pub(crate) place: Place,
    pub(crate) sight: Sight,
    /// Why branches could not be followed. Their learnings then stay as they were.
    pub(super) warnings: Vec<String>,
    pub(super) shared: Arc<Shared>,
    memory: Arc<Mutex<Memory>>,
}

type Stamp = Option<(u64, SystemTime)>;

fn stamp(file: &Path) -> Stamp {
    file.metadata().ok().map(|it| (flowsmith_host::file_id(&it), flowsmith_host::changed_at(&it)))
}

impl Memories {
    pub(crate) fn close_spares(&self) {
        self.shared.lock().values().for_each(|shared| *shared.spare.lock() = None);
    }
}

impl Opened {
    /// Runs `work` on a blocking thread.
    pub(crate) async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Memory) -> flowsmith_memory::Result<T> + Send + 'static,
    ) -> Result<T> {
        use flowsmith_memory::Error::{Changed, Taken};
        let memory = self.memory.clone();
        blocking(move || {
            work(&mut memory.lock()).map_err(|error| match error {
                Taken { .. } | Changed { .. } => {
                    flowsmith_protocol::rpc::Error::refused(error.to_string())
                        .hint(error.hint().unwrap_or_default())
                }
                error => error.explain(),
            })
        })
        .await
    }

    /// As [`Self::with`], for work that depends on who is asking.
    pub(super) async fn seeing<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Memory, &Sight) -> flowsmith_memory::Result<T> + Send + 'static,
    ) -> Result<T> {
        let sight = Sight { now: now(), ..self.sight.clone() };
        self.with(move |memory| work(memory, &sight)).await
    }
}

impl Daemon {
    /// One for each of the folder's projects, or for each that has one.
    pub(crate) async fn memories(
        self: &Arc<Self>,
        at: &Standpoint,
        need: Need,
    ) -> Result<Vec<Opened>> {
        let (places, mut all) = (self.memory_places(at).await?, Vec::new());
        if places.is_empty() && need == Need::Created {
            return Err(no_project(&at.folder));
        }
        for place in &places {
            all.extend(self.open_memory(place, need).await?);
        }
        Ok(all)
    }

    /// With the fates of its branches brought up to date. Always `Some` for `Need::Created`.
    pub(crate) async fn open_memory(
        self: &Arc<Self>,
        place: &Place,
        need: Need,
    ) -> Result<Option<Opened>> {
        let Some(mut opened) = self.open_unsettled(place, need).await? else { return Ok(None) };
        (opened.sight.stints, opened.warnings) = self.settle(&opened).await?;
        Ok(Some(opened))
    }

    /// Opens the folder's memory ahead of a hook that will be waited for. Opening takes as long as searching.
    pub(crate) async fn ready_memory(&self, at: &Standpoint) -> Result<()> {
        for place in self.memory_places(at).await? {
            let Some(file) = self.memory_file(&place, Need::Existing).await? else { continue };
            let shared = self.memories.shared.lock().entry(file.clone()).or_default().clone();
            blocking(move || {
                let memory = Memory::open(&file).explained()?;
                // It prepares the statements, and reads the pages.
                let query = Query {
                    text: "a prompt".into(),
                    vector: Some([0; DIMENSIONS]),
                    filter: Default::default(),
                    limit: 1,
                    threshold: None,
                };
                memory.search(&Sight::default(), &query).explained()?;
                *shared.spare.lock() = Some((memory, stamp(&file)));
                Ok(())
            })
            .await?;
        }
        Ok(())
    }

    pub(super) async fn open_unsettled(&self, place: &Place, need: Need) -> Result<Option<Opened>> {
        let Some(path) = self.memory_file(place, need).await? else { return Ok(None) };
        let shared = self.memories.shared.lock().entry(path.clone()).or_default().clone();
        let (file, spare) = (path.clone(), shared.spare.lock().take());
        let memory = match spare.filter(|(_, then)| *then == stamp(&path)) {
            Some((memory, _)) => memory,
            None => blocking(move || Memory::open(&file).explained()).await?,
        };
        Ok(Some(Opened {
            top: place.top.clone(),
            env: place.env.clone(),
            place: place.clone(),
            sight: Sight { top: place.top.clone(), stints: Default::default(), now: now() },
            warnings: Vec::new(),
            memory: Arc::new(Mutex::new(memory)),
            path,
            shared,
        }))
    }
}
