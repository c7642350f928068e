//! Measures a home folder, writes it out as JSON, and makes a home from that.
//!
//! It needs no daemon, and an export changes nothing in the home. Every function blocks, so call it away from the
//! runtime's own threads.

mod database;
mod export;
mod import;
mod layout;
mod lines;
mod moves;
mod place;
mod record;
mod size;
mod stage;
#[cfg(test)]
mod tests;

use std::{
    io,
    path::{Path, PathBuf},
};

use flowsmith_failure::Explain;
use flowsmith_git::Git;
use flowsmith_protocol::rpc::Error;
use tokio::runtime::Handle;

pub use self::{
    import::{Import, Restored},
    place::require_no_half_import,
    record::VERSION,
    size::{size_of, usage},
};

type Result<T, E = Error> = std::result::Result<T, E>;

/// One installation's folders, and the means to reach its repositories.
#[derive(Clone)]
pub struct Home {
    /// With its links followed, as it is in what is stored.
    pub data: PathBuf,
    /// It may be the same folder.
    pub settings: PathBuf,
    pub git: Git,
    pub runtime: Handle,
}

impl Home {
    fn wait<T>(&self, work: impl Future<Output = flowsmith_git::Result<T>>) -> Result<T> {
        self.runtime.block_on(work).map_err(Explain::explain)
    }
}

fn causes(first: &(dyn std::error::Error + 'static)) -> String {
    let all = std::iter::successors(Some(first), |error| error.source());
    all.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

trait Cannot<T> {
    /// As in "cannot read PATH: the cause".
    fn cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T, E: std::error::Error + 'static> Cannot<T> for Result<T, E> {
    fn cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|it| {
            Error::failed(format!("cannot {action} {}: {}", path.display(), causes(&it)))
        })
    }
}

/// `None` for what is not there.
fn present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// In order. What is no folder has none.
fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = present(folder.read_dir()).cannot("list", folder)?.into_iter().flatten();
    let paths = entries.map(|entry| entry.map(|it| it.path())).collect::<io::Result<Vec<_>>>();
    let mut paths = paths.cannot("list", folder)?;
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
