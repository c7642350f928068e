//! What can go wrong with a repository. Each error names its object.

use std::{io, path::PathBuf};

use flowsmith_failure::Explain;

/// The result of a git operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Expected refusals, such as a conflict, are values instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("git is not installed")]
    NotInstalled,
    #[error("{found} is too old")]
    TooOld { found: String },
    #[error("the folder {path} does not exist")]
    MissingFolder { path: PathBuf },
    #[error("{path} is not in a git repository")]
    NoRepository { path: PathBuf },
    #[error("{path} is a bare repository, with no files to work on")]
    Bare { path: PathBuf },
    #[error("the repository {path} has no commit yet")]
    NoCommit { path: PathBuf },
    #[error("git has no identity (user.name and user.email) for {path}")]
    NoIdentity { path: PathBuf },
    #[error("{path} is on no branch (detached HEAD)")]
    DetachedHead { path: PathBuf },
    #[error("{path} has no branch named {branch}")]
    UnknownBranch { path: PathBuf, branch: String },
    #[error("the branch {branch} of {path} is already in use")]
    BranchTaken { path: PathBuf, branch: String },
    #[error("{path} has no remote for the branch {branch}")]
    NoRemote { path: PathBuf, branch: String },
    /// `commits` is `None` if the remote has no such branch.
    #[error("{}", match commits {
        Some(1) => format!("{remote}/{branch} lacks 1 commit of the base in {}, which a pull request would publish", path.display()),
        Some(count) => format!("{remote}/{branch} lacks {count} commits of the base in {}, which a pull request would publish", path.display()),
        None => format!("the remote {remote} of {} has no branch {branch}", path.display()),
    })]
    Unpublished { path: PathBuf, remote: String, branch: String, commits: Option<u64> },
    #[error(
        "the branch {branch} on the remote {remote} of {path} has a commit that this run did not push"
    )]
    NotOurPush { path: PathBuf, remote: String, branch: String },
    /// The worktree's repository is no longer where the worktree looks for it.
    #[error("the worktree {path} belongs to a repository at {missing}, which does not exist")]
    Unlinked { path: PathBuf, missing: PathBuf },
    #[error("{path} is not a worktree that Flowsmith made")]
    NotOurs { path: PathBuf },
    #[error("{path} is a run's worktree, not a scratch one")]
    NotScratch { path: PathBuf },
    #[error("the uncommitted changes to {} in {path} do not apply to the base", files.join(", "))]
    DirtyConflict { path: PathBuf, files: Vec<String> },
    #[error("the repository {path} has commit hooks, which need a scratch worktree to run in")]
    HooksNeedScratch { path: PathBuf },
    #[error("cannot merge the base into the worktree: {0}")]
    Obstructed(crate::Obstacle),
    #[error("{path} is in the way of a file that would come back")]
    InTheWay { path: PathBuf },
    #[error("the disk is full: git {command} in {path} said: {message}")]
    DiskFull { command: String, path: PathBuf, message: String },
    #[error("git {command} failed in {path}: {message}")]
    Failed { command: String, path: PathBuf, message: String },
    #[error("cannot {action} {path}")]
    File { action: &'static str, path: PathBuf, source: io::Error },
    #[error(transparent)]
    Host(#[from] flowsmith_host::Error),
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            _ if self.is_disk_full() => "Free some disk space and try again.",
            Self::NotInstalled | Self::TooOld { .. } => "Install git 2.39 or newer.",
            Self::MissingFolder { .. } | Self::Unlinked { .. } => {
                "If the folder was moved or renamed, move it back."
            }
            Self::NoRepository { .. } => "Go to a repository, or make one with `git init`.",
            Self::Bare { .. } => "Clone it and work in the clone.",
            Self::NoCommit { .. } => "Make one: `git add -A && git commit -m \"First commit\"`.",
            Self::NoIdentity { .. } => {
                "Run `git config --global user.name \"Your Name\"` and \
                 `git config --global user.email you@example.com`."
            }
            Self::DetachedHead { .. } => {
                "Switch to the branch that the work should land on, or name it with --base."
            }
            Self::UnknownBranch { branch, .. } => {
                return Some(format!(
                    "`git branch` lists the local branches. If {branch} is only on a remote, \
                     switch to it once. If it was renamed under a run, give it its old name until that has landed."
                ));
            }
            Self::BranchTaken { .. } => "Rename that branch and try again.",
            Self::NoRemote { .. } => {
                "Add one with `git remote add origin URL`, or choose one with `git branch --set-upstream-to`."
            }
            Self::Unpublished { .. } => {
                "Push the base yourself, or move your own commits to another branch, then try again."
            }
            Self::NotOurPush { .. } => "Rename or delete that branch there, then try again.",
            Self::NotOurs { .. } => "Move that folder away and try again.",
            Self::DirtyConflict { .. } => "Commit the changes, or leave them out of the run.",
            Self::InTheWay { .. } => "Discard that too, or move it.",
            Self::Obstructed(obstacle) => return Some(obstacle.hint()),
            Self::HooksNeedScratch { .. }
            | Self::NotScratch { .. }
            | Self::DiskFull { .. }
            | Self::Failed { .. }
            | Self::File { .. }
            | Self::Host(_) => return None,
        };
        Some(hint.to_owned())
    }
}

impl Error {
    /// Whether the cause is a full disk or a used-up quota.
    pub fn is_disk_full(&self) -> bool {
        match self {
            Self::File { source, .. } | Self::Host(flowsmith_host::Error::File { source, .. }) => {
                matches!(source.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
            }
            other => matches!(other, Self::DiskFull { .. }),
        }
    }

    pub(crate) fn file(
        action: &'static str,
        path: impl Into<PathBuf>,
    ) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { action, path: path.into(), source }
    }
}
