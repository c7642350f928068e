//! Turns the libraries' errors into ones for a person: the whole chain of causes, and a next step.

use std::{io, path::Path};

use flowsmith_protocol::rpc::{Error, Reason};

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub const FREE_SPACE: &str = "Free some space. Nothing that was recorded is lost.";

pub trait Explain: std::error::Error + Sized + 'static {
    fn hint(&self) -> Option<String> {
        None
    }

    fn is_bad_input(&self) -> bool {
        false
    }

    fn explain(self) -> Error {
        let first: &(dyn std::error::Error + 'static) = &self;
        let causes = || std::iter::successors(Some(first), |error| error.source());
        let mut error = Error::new(
            if self.is_bad_input() { Reason::Invalid } else { Reason::Failed },
            causes().map(ToString::to_string).collect::<Vec<_>>().join(": "),
        );
        let is_full = causes().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|cause| {
            matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
        });
        error.data.hint = self.hint().or(is_full.then(|| FREE_SPACE.into()));
        error
    }
}

impl Explain for io::Error {}

impl Explain for serde_json::Error {}

impl Explain for flowsmith_host::Error {
    fn hint(&self) -> Option<String> {
        let Self::MissingCwd { path } = self else { return None };
        Some(relink_hint(path))
    }
}

pub trait Explained<T> {
    fn explained(self) -> Result<T>;

    /// As in "cannot read PATH: the cause".
    fn cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T, E: Explain> Explained<T> for Result<T, E> {
    fn explained(self) -> Result<T> {
        self.map_err(Explain::explain)
    }

    fn cannot(self, action: &str, path: &Path) -> Result<T> {
        self.explained().map_err(|error| Error {
            message: format!("cannot {action} {}: {error}", path.display()),
            ..error
        })
    }
}

fn relink_hint(path: &Path) -> String {
    format!("If it has moved, run `flowsmith relink \"{}\" NEW_PATH`.", path.display())
}

/// Refuses a folder that was there when the work began and is gone now.
pub fn require_folder(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    Err(Error::refused(format!("the folder {} does not exist", path.display()))
        .hint(relink_hint(path)))
}

/// Runs file work that may take long away from the runtime's threads.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::failed(error.to_string()))?
}
