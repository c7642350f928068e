//! What can go wrong on the host. Each error names its object.

use std::{io, path::PathBuf};

/// The result of a host operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to start a process, or to use a file or socket.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The launch's working folder is not there.
    #[error("the folder {path} does not exist")]
    MissingCwd { path: PathBuf },
    /// The program is not on the launch's PATH, or not at the path given.
    #[error("the program {program} was not found")]
    NotFound { program: String },
    /// The program exists, but the interpreter that its first line names does not.
    #[error("the interpreter that {program} names was not found")]
    NoInterpreter { program: PathBuf },
    /// The system's limit on arguments and environment was passed (on Linux, 128 KiB for any one).
    #[error(
        "the arguments or environment of {program} are too large (the largest has {largest} bytes)"
    )]
    TooLarge { program: String, largest: usize },
    /// Any other reason why the program did not start.
    #[error("cannot start {program}")]
    Spawn { program: String, source: io::Error },
    /// Reading from or writing to the program failed.
    #[error("cannot talk to {program}")]
    Pipe { program: String, source: io::Error },
    /// The program wrote more than [`Host::output`](crate::Host::output) was told to accept.
    #[error("{program} wrote more than {limit} bytes")]
    TooMuchOutput { program: String, limit: usize },
    /// A file or socket operation failed.
    #[error("cannot {action} {path}")]
    File { action: &'static str, path: PathBuf, source: io::Error },
    /// The system refused a request about this process.
    #[error("cannot {action}")]
    System { action: &'static str, source: io::Error },
}

impl Error {
    pub(crate) fn file(
        action: &'static str,
        path: impl Into<PathBuf>,
    ) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { action, path: path.into(), source }
    }

    pub(crate) fn system(action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { action, source }
    }
}
