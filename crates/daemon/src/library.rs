//! Finds the library that a request means.

use std::path::Path;

use flowsmith_failure::{Result, blocking};
use flowsmith_library::{Library, Place};
use flowsmith_protocol::method::{LibraryEntry, LibraryKey, LibraryList, WorkflowSource};

use crate::daemon::Daemon;

impl Daemon {
    pub(crate) fn library(&self, repo: Option<&Path>) -> Result<Library> {
        Library::open(&self.paths, repo)
    }

    pub(crate) async fn list_library(&self, params: LibraryList) -> Result<Vec<LibraryEntry>> {
        let library = self.library_in(params.folder).await?;
        blocking(move || Ok(library.entries())).await
    }

    pub(crate) async fn library_place(&self, key: LibraryKey) -> Result<Place> {
        let library = match self.library_in(key.folder).await {
            // The others are there even if the project is not.
            Err(_) if key.source != WorkflowSource::Project => self.library(None)?,
            library => library?,
        };
        library.place(key.source, key.kind, key.name)
    }
}
