//! What can go wrong with the model.

use std::{io, path::PathBuf};

use flowsmith_failure::Explain;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {path}")]
    File { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{0} is not the file of all-MiniLM-L6-v2 that Flowsmith expects: its SHA-256 differs")]
    Mismatch(String),
    #[error("cannot download the embedding model")]
    Download(#[from] reqwest::Error),
    #[error("the embedding model failed")]
    Model(#[source] Box<dyn std::error::Error + Send + Sync>),
}

impl Explain for Error {}

impl Error {
    pub(crate) fn file(
        action: &'static str,
        path: impl Into<PathBuf>,
    ) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { action, path: path.into(), source }
    }

    pub(crate) fn model(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Model(cause.into())
    }
}
