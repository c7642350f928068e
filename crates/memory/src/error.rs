//! What can go wrong with a memory.

use std::path::PathBuf;

use flowsmith_failure::Explain;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{problem}")]
    Invalid { problem: String, hint: String },
    #[error("the namespace {namespace} already has a learning with the key {key}")]
    Taken { namespace: String, key: String },
    #[error("the learning {key} has changed since it was shown")]
    Changed { key: String },
    #[error(
        "{path} is from a newer Flowsmith: its format is {found}, and this one reads up to {}",
        crate::FORMAT
    )]
    Newer { path: PathBuf, found: usize },
    #[error("cannot use the learnings in {path}")]
    Sqlite { path: PathBuf, source: rusqlite::Error },
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        use rusqlite::ErrorCode::*;
        Some(match self {
            Self::Invalid { hint, .. } => hint.clone(),
            Self::Taken { .. } => "Choose another key, or edit the learning that has it.".into(),
            Self::Changed { .. } => "Look at it again, and repeat the edit.".into(),
            Self::Newer { .. } => "Upgrade Flowsmith.".into(),
            Self::Sqlite { source, .. } => match source.sqlite_error_code()? {
                DiskFull => "Free some space. Nothing that was stored is lost.".into(),
                NotADatabase | DatabaseCorrupt => {
                    "Move that file aside, then run `flowsmith memory restore` with a backup."
                        .into()
                }
                _ => return None,
            },
        })
    }

    fn is_bad_input(&self) -> bool {
        matches!(self, Self::Invalid { .. })
    }
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn invalid(problem: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Invalid { problem: problem.into(), hint: hint.into() }
    }
}
