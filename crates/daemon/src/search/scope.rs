//! The folders that a request covers. A workspace is searched as its projects, so that each shares its repository's index.

use std::{path::PathBuf, sync::Arc};

use flowsmith_failure::{Explained, Result, blocking, require_folder};
use flowsmith_home::{ModelSource, places};
use flowsmith_index::{Error, Folder, Place};
use flowsmith_protocol::method::Standpoint;

use super::held::Held;
use crate::daemon::{Daemon, inherit};

#[derive(Clone)]
pub(super) struct Scope {
    pub(super) folder: PathBuf,
    /// Each with its path in `folder`, which is empty or ends in `/`.
    pub(super) places: Vec<(String, Place)>,
    pub(super) model: Option<ModelSource>,
}

/// The folders of a scope, open.
pub(super) struct Parts {
    folder: PathBuf,
    pub(super) held: Vec<(String, Arc<Held>)>,
}

impl Parts {
    pub(super) fn all(&self) -> Vec<(&str, &Folder)> {
        self.held.iter().map(|(prefix, held)| (prefix.as_str(), &held.folder)).collect()
    }

    /// The part that a path lies in, and the whole path. If it lies in none, all of them and the path as it was.
    pub(super) fn around(&self, typed: Option<String>) -> (Vec<(&str, &Folder)>, Option<String>) {
        let mut parts = self.all();
        let whole = typed.as_ref().and_then(|typed| self.folder.join(typed).canonicalize().ok());
        match whole {
            Some(whole) if parts.len() > 1 && whole == self.folder => (parts, None),
            Some(whole)
                if !parts[0].0.is_empty()
                    && parts.iter().any(|(_, it)| whole.starts_with(&it.place.root)) =>
            {
                parts.retain(|(_, it)| whole.starts_with(&it.place.root));
                (parts, Some(whole.to_string_lossy().into()))
            }
            _ => (parts, typed),
        }
    }

    pub(super) fn progress(&self) -> (u64, u64) {
        self.held
            .iter()
            .map(|(_, held)| held.folder.progress())
            .fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1))
    }
}

impl Daemon {
    pub(super) fn scope(&self, at: Standpoint) -> Result<Scope> {
        require_folder(&at.folder)?;
        let folder = at.folder.canonicalize().cannot("find", &at.folder)?;
        let env = inherit(at.env).unwrap_or(self.env.clone());
        Ok(Scope {
            places: places(&self.paths, &self.git, &folder, &env),
            model: self.model_source(&env),
            folder,
        })
    }

    /// Runs `work` on a blocking thread, and then lets vectors follow. An index that proves damaged is made anew.
    pub(super) async fn with_parts<T: Send + 'static>(
        self: &Arc<Self>,
        scope: &Scope,
        work: impl Fn(&Parts) -> flowsmith_index::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (daemon, own) = (self.clone(), scope.clone());
        let (result, parts) = blocking(move || {
            let _working = daemon.workers.begin(flowsmith_protocol::method::WorkerId::Indexing);
            let attempt = || {
                let open = |(prefix, place): &(String, Place)| {
                    Ok((prefix.clone(), daemon.indexes.open(place, daemon.paths.temporary())?))
                };
                let held = own.places.iter().map(open).collect::<Result<_, Error>>()?;
                daemon.let_go_when_idle();
                let parts = Parts { folder: own.folder.clone(), held };
                Ok::<_, Error>((work(&parts)?, parts))
            };
            match attempt() {
                Err(error) if error.is_damage() => own
                    .places
                    .iter()
                    .try_for_each(|(_, place)| daemon.indexes.delete(&place.database))
                    .and_then(|()| attempt()),
                // Somebody has asked for it to be rebuilt.
                Err(Error::Closed) if !daemon.stopping.is_cancelled() => attempt(),
                result => result,
            }
            .explained()
        })
        .await?;
        if let Some(source) = &scope.model {
            parts.held.iter().for_each(|(_, held)| self.fill(held, source));
        }
        Ok(result)
    }
}
