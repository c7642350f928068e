//! Worktrees, snapshots, diffs and landing, through the git CLI.
//!
//! A function that changes something may be killed at any moment: calling it again with the same
//! arguments finishes the job. Trees and commits are named by their ids in hexadecimal.
//!
//! | To | Call |
//! |---|---|
//! | Start | [`Git::open`], [`Repo::require_identity`], [`Repo::base`], [`Repo::dirty_files`], [`Repo::free_branch`] |
//! | Make a worktree | [`Worktree::create`], [`Repo::prepare`] |
//! | Run a check | [`Git::snapshot`] before and after, then [`Git::record_residue`] |
//! | Show the work | [`Worktree::checkpoint`], [`Worktree::fork_point`], [`Repo::changes`], [`Repo::write_diff`] |
//! | Hold it to a rule | [`Repo::fence`], [`Repo::changed_check_files`] |
//! | Work beside it | [`Worktree::fork`], [`Worktree::join`] |
//! | Land | [`Worktree::merge`], [`Repo::preflight`], [`Repo::create_scratch`], [`Repo::landing_commit`], [`Repo::advance`] |
//! | Propose | [`Repo::upstream`], [`Repo::require_pushable`], [`Repo::push`] |
//! | Collect work on a branch | [`Repo::branch_from_remote`], [`Repo::push_branch`] |
//! | Resolve a conflict | [`Worktree::merge_base_in`], [`Repo::conflict_markers`] |
//! | Browse | [`Repo::changed`], [`Repo::file_diff`], [`Repo::stored`], [`Repo::file_names`] |
//! | Keep a workspace | [`Worktree::follow`], [`Repo::plan_discard`], [`Repo::discard`], [`Repo::undo_discard`] |
//! | Take back | [`Repo::undo`], [`Worktree::remove`], [`Worktree::restore`], [`Worktree::repair`] |
//! | Move to another home | [`Git::spare`], [`Git::pack_work`], [`Adopted::unpack`], [`Adopted::attach`] |
//! | Learn what became of a branch | [`Git::checkout`], [`Checkout::branches`], [`Look::begin`], [`Look::follow`] |

mod advance;
mod branches;
mod browse;
mod carried;
mod changes;
mod checkout;
mod checkpoint;
mod command;
mod commit;
mod discard;
mod entry;
mod error;
mod fence;
mod files;
mod follow;
mod in_place;
mod include;
mod index;
mod join;
mod landed;
mod leftovers;
mod locate;
mod lock;
mod markers;
mod merge;
mod portable;
mod push;
mod reflog;
mod refs;
mod remote_branch;
mod remove;
mod repo;
mod residue;
mod site;
mod snapshot;
mod status;
mod submodule;
mod texts;
mod trail;
mod undo;
mod worktree;

pub use advance::{Advance, Obstacle};
pub use branches::Branches;
pub use browse::{Stored, StoredKind, is_object_id};
pub use carried::{Look, Works};
pub use checkpoint::Checkpoint;
pub use command::Git;
pub use commit::{Committed, Squash};
pub use discard::Discard;
pub use error::{Error, Result};
pub use fence::{Fenced, Fencing};
pub use locate::Checkout;
pub use merge::{Merge, MergedIn};
pub use portable::{Adopted, Found, Spare, worktree_record};
pub use push::{Push, Upstream};
pub use remove::Removed;
pub use repo::{Base, Repo};
pub use residue::{adopt_residue, seal_residue};
pub use snapshot::Snapshot;
pub use trail::{Fate, Trail};
pub use undo::Undo;
pub use worktree::Worktree;
