//! Worktrees, snapshots, diffs and landing, through the git CLI.
