//! What can go wrong with an index.

use std::{io, path::PathBuf};

use flowsmith_failure::Explain;
use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}")]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {path}")]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot use the stored index")]
    Sqlite(#[from] rusqlite::Error),
    #[error("the stored index is damaged")]
    Damaged(#[from] serde_json::Error),
    #[error(transparent)]
    Model(#[from] flowsmith_text::Error),
    #[error("{0} has more than {max} files and folders that are not ignored", max = crate::scan::MAX_ENTRIES)]
    TooMany(PathBuf),
    #[error("{0}")]
    Invalid(String),
    #[error("{path} is not in the index: {why}")]
    NotIndexed { path: String, why: String },
    #[error("the index was closed")]
    Closed,
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        match self {
            Self::TooMany(_) => Some(
                "Search a folder inside it, or name what to leave out in .flowsmithignore.".into(),
            ),
            Self::Sqlite(_) | Self::Damaged(_) => {
                Some("If the disk has room, `flowsmith index --rebuild` makes it anew.".into())
            }
            Self::NotIndexed { .. } => Some(
                "`flowsmith map` lists files and symbols, and `flowsmith index` what is left out."
                    .into(),
            ),
            _ => None,
        }
    }

    fn is_bad_input(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::NotIndexed { .. })
    }
}

impl Error {
    /// Making the index anew mends it.
    pub fn is_damage(&self) -> bool {
        match self {
            Self::Sqlite(error) => {
                matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
                )
            }
            other => matches!(other, Self::Damaged(_)),
        }
    }
}
