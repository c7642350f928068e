//! Between a workspace and its runs: what they start with, and what their landings do to it.

use std::{path::Path, sync::Arc};

use flowsmith_failure::{Explained, Result};
use flowsmith_host::Env;
use flowsmith_protocol::WorkspaceId;

use super::{
    detached,
    record::{Change, Project},
};
use crate::daemon::Daemon;

/// What a run did to the base of a workspace's project.
pub(crate) enum BaseMove {
    /// It brought none of the workspace's own changes, or took back none.
    Other,
    /// `commit` was made from the workspace's tree `seed`.
    Landed { seed: String, commit: String },
    /// Such a commit was taken back.
    Undone { commit: String },
    /// Such a commit was taken back before its landing was whole, and so before the workspace was told of it.
    RolledBack { commit: String },
}

impl Daemon {
    /// Has the project follow its base where that is safe. Otherwise it stays behind, and its changes say so.
    pub(crate) async fn follow_base(
        self: &Arc<Self>,
        id: WorkspaceId,
        repo: &Path,
        env: Env,
        moved: BaseMove,
    ) {
        let (keeper, repo) = (self.keeper(id, env), repo.to_owned());
        let follow = async move {
            let decide = async |workspace: super::Workspace| {
                let Some(project) = workspace.projects.iter().find(|it| it.repo == repo) else {
                    return Ok(());
                };
                let worktree = keeper.daemon.worktree_of(&keeper.git, project);
                let Some((worktree, own)) = worktree.zip(project.own.as_ref()) else {
                    return Ok(());
                };
                match &moved {
                    BaseMove::Other => Ok(()),
                    BaseMove::Landed { seed, commit } => {
                        worktree.note_landing(&own.base, seed, commit).await
                    }
                    BaseMove::Undone { commit } => worktree.note_undo(&own.base, commit).await,
                    BaseMove::RolledBack { commit } => {
                        worktree.note_roll_back(&own.base, commit).await
                    }
                }
                .explained()?;
                keeper.edit(None, |workspace, core| {
                    workspace.require_ready()?;
                    workspace.require_quiet(core)?;
                    workspace.begin(None, Change::Follow { project: project.name.clone() });
                    Ok(())
                })
            };
            keeper.alone(decide).await
        };
        // The base has moved whatever becomes of this, so the run must not fail for it.
        let _ = detached(follow).await;
    }

    /// The files in which `tree` still has the markers that an update left. It forgets the others.
    pub(crate) async fn unresolved(
        &self,
        git: &flowsmith_git::Git,
        (id, project): (WorkspaceId, &Project),
        tree: &str,
    ) -> Result<Vec<String>> {
        let known = project.own.as_ref().map_or(&[][..], |own| &own.conflicts);
        let left = git.repo(&project.repo).conflict_markers(tree, known).await.explained()?;
        if left.len() < known.len() {
            self.edit_workspace(id, None, |workspace, _| {
                if let Some(own) = workspace.own(&project.name) {
                    own.conflicts.retain(|path| left.contains(path) || !known.contains(path));
                }
                Ok(())
            })?;
        }
        Ok(left)
    }
}
