//! The arguments of `workspace`. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};
use flowsmith_protocol::Landing;

#[derive(Debug, Args)]
pub struct Which {
    /// Its id, such as w1, or its name
    pub workspace: String,
}

#[derive(Debug, Args)]
pub struct NewWorkspace {
    /// What to call it [default: its folders' names]
    #[arg(long)]
    pub name: Option<String>,
    /// A hook of the library to keep a copy of; repeat it for several
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub hook: Vec<String>,
}

#[derive(Debug, Subcommand)]
pub enum WorkspaceCommand {
    /// List them, archived ones too
    List,
    /// Make one with a worktree of each repository
    #[command(alias = "new")]
    Create {
        /// The repositories [default: the one you stand in]
        #[arg(value_name = "REPO", value_hint = ValueHint::DirPath)]
        repos: Vec<PathBuf>,
        #[command(flatten)]
        new: NewWorkspace,
    },
    /// Make one that works on a folder in place
    Open {
        /// The folder [default: the one you stand in]
        #[arg(value_hint = ValueHint::DirPath)]
        folder: Option<PathBuf>,
        #[command(flatten)]
        new: NewWorkspace,
    },
    /// Add a repository
    Add {
        #[command(flatten)]
        which: Which,
        /// Its folder
        #[arg(value_hint = ValueHint::DirPath)]
        repo: PathBuf,
    },
    /// Copy a hook of the library into it, in place of an older copy
    AddHook {
        #[command(flatten)]
        which: Which,
        /// The hook's name
        name: String,
    },
    /// Take one of its hooks away
    RemoveHook {
        #[command(flatten)]
        which: Which,
        /// The hook's name
        name: String,
    },
    /// Give it another name
    Rename {
        #[command(flatten)]
        which: Which,
        /// The new name
        name: String,
    },
    /// Keep it at the top of the list
    Pin(Which),
    /// Take the pin away
    Unpin(Which),
    /// Remove its worktrees, and keep what they hold
    Archive(Which),
    /// Bring an archived one back
    Restore(Which),
    /// Bring its worktrees up to their bases, and keep their changes
    Update(Which),
    /// Print its changes as a unified diff
    Diff {
        #[command(flatten)]
        which: Which,
        /// Only these files or folders, relative to their project
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// Only this project
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        /// List the changed files, with their numbers of lines
        #[arg(long)]
        stat: bool,
    },
    /// Start a run that checks its changes and, once you approve, merges them
    Merge {
        #[command(flatten)]
        which: Which,
        /// The message of the commit that lands [default: the workspace's name]
        #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
        /// How the work lands [default: merge]
        #[arg(long, ignore_case = true, value_parser = super::word::<Landing>(Landing::WORDS))]
        landing: Option<Landing>,
    },
    /// Take back the changes in one of its projects
    Discard {
        #[command(flatten)]
        which: Which,
        /// Relative to the project [default: all]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// The project [default: the only one that has changes]
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
    },
    /// Take back its last discard
    Undo(Which),
}
