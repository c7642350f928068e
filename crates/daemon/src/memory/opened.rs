//! A project's memory, ready for one request.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use flowsmith_host::Env;
use flowsmith_memory::{Memory, Sight};
use flowsmith_protocol::method::Standpoint;
use parking_lot::Mutex;

use super::{
    fate::Follower,
    place::{Need, Place, no_project},
};
use crate::{
    daemon::{Daemon, now},
    failure::{Explain, Explained, Result, blocking},
};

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

impl Explain for flowsmith_memory::Error {
    fn hint(&self) -> Option<String> {
        self.hint()
    }

    fn is_bad_input(&self) -> bool {
        matches!(self, Self::Invalid { .. })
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

    pub(super) async fn open_unsettled(&self, place: &Place, need: Need) -> Result<Option<Opened>> {
        let Some(path) = self.memory_file(place, need).await? else { return Ok(None) };
        let file = path.clone();
        let memory = blocking(move || Memory::open(&file).explained()).await?;
        let shared = self.memories.shared.lock().entry(path.clone()).or_default().clone();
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
