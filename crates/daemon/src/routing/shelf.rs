//! Each project's file, named as its memory is, and the few that are held in memory.

use std::{
    collections::VecDeque,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_host::Env;
use flowsmith_protocol::rpc::Error;
use flowsmith_routing::{Learned, MAX_FILE_BYTES};
use parking_lot::Mutex;

use crate::{
    daemon::{Daemon, standpoint},
    memory::{Need, Place},
};

/// Past it the one that was read first is let go.
const HELD: usize = 4;

/// When a file was written, and its length.
type Stamp = (Option<SystemTime>, u64);

#[derive(Default)]
pub(super) struct Shelf {
    held: Mutex<VecDeque<(PathBuf, Stamp, Arc<Learned>)>>,
    /// Held from reading a file to writing it again.
    changing: tokio::sync::Mutex<()>,
}

pub(super) fn read_file<T>(
    path: &Path,
    parse: fn(&str) -> Result<T, flowsmith_routing::Error>,
) -> Result<T> {
    let invalid = |why: String| Error::invalid(format!("{}: {why}", path.display()));
    match path.metadata().map_err(|error| invalid(error.to_string()))? {
        file if !file.is_file() => return Err(invalid("this is not a file".into())),
        file if file.len() > MAX_FILE_BYTES => {
            return Err(invalid(format!("the file is larger than {} MB", MAX_FILE_BYTES >> 20)));
        }
        _ => {}
    }
    let text = String::from_utf8(fs::read(path).cannot("read", path)?)
        .map_err(|_| invalid("the file is not UTF-8 text; save it as UTF-8".into()))?;
    parse(&text).map_err(|error| invalid(error.to_string()))
}

impl Shelf {
    pub(super) async fn read(&self, path: PathBuf) -> Result<Arc<Learned>> {
        let Ok(stamp) = path.metadata().map(|file| (file.modified().ok(), file.len())) else {
            return Ok(Arc::default());
        };
        if let Some(held) = self.held.lock().iter().find(|it| it.0 == path && it.1 == stamp) {
            return Ok(held.2.clone());
        }
        let file = path.clone();
        let learned = blocking(move || read_file(&file, Learned::from_json)).await;
        let learned = Arc::new(learned.map_err(|error| {
            error.hint("Upgrade Flowsmith if the file is newer, or delete it to begin afresh.")
        })?);
        let mut held = self.held.lock();
        held.retain(|it| it.0 != path);
        held.truncate(HELD - 1);
        held.push_front((path, stamp, learned.clone()));
        Ok(learned)
    }
}

impl Daemon {
    /// In a workspace, that of its first project.
    pub(super) async fn routing_place(
        &self,
        folder: &Path,
        env: Option<&Env>,
    ) -> Result<Option<Place>> {
        Ok(self.memory_places(&standpoint(folder, env)).await?.into_iter().next())
    }

    pub(super) async fn require_routing_place(
        &self,
        folder: &Path,
        env: Option<&Env>,
    ) -> Result<Place> {
        self.routing_place(folder, env).await?.ok_or_else(|| {
            Error::refused(format!("{} has no project in it", folder.display()))
                .hint("Change to the project's own folder.")
        })
    }

    fn routing_file(&self, place: &Place) -> Result<Option<PathBuf>> {
        let name = crate::memory::memory_name(&self.paths, &place.top, place.checkout.as_ref())?;
        Ok(name.map(|name| self.paths.routing().join(name).with_extension("json")))
    }

    pub(super) async fn learned_in(&self, place: &Place) -> Result<Arc<Learned>> {
        match self.routing_file(place)? {
            Some(file) => self.routers.shelf.read(file).await,
            None => Ok(Arc::default()),
        }
    }

    /// Runs `change` on a blocking thread, and stores what it leaves. A file that cannot be read is never replaced.
    pub(super) async fn change_learned<T: Send + 'static>(
        self: &Arc<Self>,
        place: &Place,
        change: impl FnOnce(&mut Learned) -> T + Send + 'static,
    ) -> Result<T> {
        let shelf = &self.routers.shelf;
        let _alone = shelf.changing.lock().await;
        if self.routing_file(place)?.is_none() {
            // That gives the project its name.
            self.open_memory(place, Need::Created).await?;
        }
        let file = self.routing_file(place)?.ok_or_else(|| {
            Error::failed(format!("cannot write in the git folder of {}", place.top.display()))
                .hint("Routing notes the project's name there. Make it writable.")
        })?;
        let before = shelf.read(file.clone()).await?;
        let (embedder, folder) = (self.embedder_if_here(&place.env).await, self.paths.routing());
        let path = file.clone();
        let result = blocking(move || {
            let mut learned = Learned::clone(&before);
            embedder.iter().for_each(|embedder| learned.fill_vectors(embedder));
            let result = change(&mut learned);
            if learned != *before {
                flowsmith_host::create_private_dir(&folder).explained()?;
                flowsmith_host::write_private(&path, learned.to_json().explained()?).explained()?;
            }
            Ok(result)
        });
        let result = result.await;
        // Two writes can have one stamp.
        shelf.held.lock().retain(|it| it.0 != file);
        result
    }
}
