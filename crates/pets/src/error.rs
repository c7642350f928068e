//! What can go wrong. Each error names its object, and has a next step.

use std::{
    fmt::Display,
    io,
    path::{Path, PathBuf},
};

use flowsmith_failure::Explain;
use flowsmith_inventory::one_line;

use crate::MAX_BYTES;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}")]
    Read { path: PathBuf, source: io::Error },
    /// It is not in its format, or is past a limit.
    #[error("{what}: {problem}")]
    Invalid { what: String, problem: String },
    #[error("cannot download {url}: {problem}")]
    Download { url: String, problem: String },
    #[error("there is no pet `{0}`")]
    NoPet(String),
    #[error("no catalogue has a pet `{id}`{}", .problems.iter().map(|it| format!("; {it}")).collect::<String>())]
    NotOffered { id: String, problems: Vec<String> },
    #[error("`{0}` is the built-in pet, which has no file")]
    BuiltIn(String),
    #[error("another pet has the id `{0}`")]
    Taken(String),
    #[error("there are {0} added pets, which is the limit")]
    Full(usize),
    #[error("{path} is from a later Flowsmith")]
    Newer { path: PathBuf },
    #[error("{path} is damaged: {problem}")]
    Damaged { path: PathBuf, problem: String },
    #[error(transparent)]
    Inventory(#[from] flowsmith_inventory::Error),
    #[error(transparent)]
    Host(#[from] flowsmith_host::Error),
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Read { .. } => "Check that the path exists and that you may use it.",
            Self::Invalid { .. } => {
                "A pet is a PNG, WebP, GIF or JPEG image, or a folder or zip with a pet.json and its sprite sheet."
            }
            Self::Download { .. } => "Check the address, or download the file and add that.",
            Self::NoPet(_) => "`flowsmith pet list` shows them.",
            Self::NotOffered { .. } => {
                "`flowsmith pet search` lists them; --refresh fetches git catalogues again."
            }
            Self::BuiltIn(_) => "`flowsmith pet off` hides it.",
            Self::Taken(_) => "Remove that one first, or give this one another name with --name.",
            Self::Full(_) => "Remove one first.",
            Self::Newer { .. } => "Upgrade Flowsmith.",
            Self::Damaged { .. } => "Correct the file, or delete it and add your pets again.",
            Self::Inventory(error) => return error.hint(),
            Self::Host(_) => return None,
        };
        Some(hint.into())
    }

    fn is_bad_input(&self) -> bool {
        match self {
            Self::Inventory(error) => error.is_bad_input(),
            Self::Read { source, .. } => source.kind() == io::ErrorKind::NotFound,
            Self::Invalid { .. }
            | Self::NoPet(_)
            | Self::NotOffered { .. }
            | Self::BuiltIn(_)
            | Self::Taken(_) => true,
            Self::Download { .. }
            | Self::Full(_)
            | Self::Newer { .. }
            | Self::Damaged { .. }
            | Self::Host(_) => false,
        }
    }
}

impl Error {
    /// Both may quote a stranger's file, and so are made fit to print.
    pub(crate) fn invalid(what: impl Display, problem: impl Display) -> Self {
        let [what, problem] = [what.to_string(), problem.to_string()].map(|it| one_line(&it, 400));
        Self::Invalid { what, problem }
    }

    pub(crate) fn too_large(what: &str) -> Self {
        Self::invalid(what, format!("it is larger than {} MB", MAX_BYTES >> 20))
    }

    pub(crate) fn read(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read { path: path.into(), source }
    }
}
