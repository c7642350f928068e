//! What can go wrong with a file that learnings move through.

use std::{
    io,
    path::{Path, PathBuf},
};

use flowsmith_failure::Explain;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {path}")]
    File { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{path} is larger than {megabytes} MB")]
    TooLarge { path: PathBuf, megabytes: u64 },
    #[error("{path} is not {wanted}, so it is not written over")]
    Occupied { path: PathBuf, wanted: &'static str },
    #[error("{path} is not a backup of learnings")]
    NoBackup { path: PathBuf },
    #[error("{path} holds no learnings in a known format: {why}")]
    Unknown { path: PathBuf, why: String },
    #[error("{path} is damaged: {why}")]
    Damaged { path: PathBuf, why: String },
    #[error("{path} has format {found}, and this Flowsmith reads up to {known}")]
    Newer { path: PathBuf, found: u64, known: u64 },
    #[error("{path} kept changing while it was read")]
    Busy { path: PathBuf },
    #[error("{path} is a symbolic link, which the team file may not be or lie behind")]
    Link { path: PathBuf },
    #[error(transparent)]
    Store(#[from] crate::Error),
    #[error("cannot use the stored learnings")]
    Sqlite(#[from] rusqlite::Error),
    #[error("cannot use the stored history of a learning")]
    Json(#[from] serde_json::Error),
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::File { source, .. } if source.kind() == io::ErrorKind::StorageFull => {
                "Free some disk space and try again."
            }
            Self::File { .. } => "Check that the path exists and that you may use it.",
            Self::TooLarge { .. } => "Check that it is the right file.",
            Self::Occupied { .. } => "Name another file, or move that one away.",
            Self::NoBackup { .. } => {
                "Name a file that `flowsmith memory backup` wrote. `flowsmith memory import` reads other kinds."
            }
            Self::Unknown { .. } => {
                "Name a team, sync, backup or export file, or MoFlo's moflo.db or learnings.jsonl. Text must be UTF-8."
            }
            Self::Damaged { .. } => "Nothing was changed. Use another copy of the file.",
            Self::Newer { .. } => "Upgrade Flowsmith.",
            Self::Busy { .. } => "Stop the program that writes it, and try again.",
            Self::Link { .. } => "Put a plain file or folder in its place.",
            Self::Store(error) => return error.hint(),
            Self::Sqlite(_) | Self::Json(_) => return None,
        };
        Some(hint.into())
    }

    fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::TooLarge { .. }
                | Self::NoBackup { .. }
                | Self::Unknown { .. }
                | Self::Damaged { .. }
                | Self::Newer { .. }
        )
    }
}

impl Error {
    pub(super) fn file(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::File { action, path: path.into(), source }
    }

    pub(super) fn damaged<E: ToString>(path: &Path) -> impl Fn(E) -> Self {
        move |why| Self::Damaged { path: path.into(), why: super::shown(&why.to_string()) }
    }
}
