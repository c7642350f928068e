//! A file that gets its name only when it is whole. One that is dropped before then leaves nothing.

use std::{fs, io, path::Path};

use flowsmith_protocol::rpc::Error;
use tempfile::TempPath;

use crate::Result;

pub(crate) struct Draft {
    pub file: tokio::fs::File,
    path: TempPath,
}

impl Draft {
    pub fn beside(target: &Path) -> Result<Self> {
        let folder = target.parent().unwrap_or(target);
        // Made by hand, so that it has the permissions of any new file.
        let made = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path));
        let (file, path) = made.map_err(unwritten(target))?.into_parts();
        Ok(Self { file: file.into(), path })
    }

    pub fn replace(self, target: &Path) -> Result<()> {
        if let Ok(old) = target.metadata() {
            fs::set_permissions(&self.path, old.permissions()).map_err(unwritten(target))?;
        }
        self.path.persist(target).map_err(|it| unwritten(target)(it.error))
    }

    /// `false` if the name is taken.
    pub fn create(self, target: &Path) -> Result<bool> {
        match self.path.persist_noclobber(target) {
            Ok(()) => Ok(true),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(other) => Err(unwritten(target)(other.error)),
        }
    }
}

pub(crate) fn unwritten(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::failed(format!("cannot write {}: {error}", path.display()))
}
