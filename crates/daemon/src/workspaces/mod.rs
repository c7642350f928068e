//! The workspaces that a person keeps: folders opened in place, and worktrees that last until they are archived.
//!
//! A change to files is stored as pending first and carried out second, on a task of its own, so neither a kill nor
//! a caller that hangs up leaves it half done.

mod control;
mod create;
mod discard;
mod hooks;
mod record;
mod runs;
mod settle;
mod setup;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_failure::{Explained, Result, require_folder};
use flowsmith_git::{Git, Snapshot, Worktree};
use flowsmith_host::Env;
use flowsmith_protocol::{WorkspaceId, WorkspaceView, method::WorkspaceList, rpc::Error};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub(crate) use self::{
    hooks::HOOKS_WORKFLOW,
    record::{Project, Workspace},
    runs::BaseMove,
};
use crate::daemon::{Core, Daemon};

#[derive(Default)]
pub(crate) struct Workspaces(Mutex<HashMap<WorkspaceId, Arc<Slot>>>);

/// What orders the work on one workspace.
#[derive(Default)]
struct Slot {
    changing: tokio::sync::Mutex<()>,
    setting_up: tokio::sync::Mutex<()>,
    stop_setup: Mutex<CancellationToken>,
}

/// One workspace, for work on its files.
#[derive(Clone)]
struct Keeper {
    daemon: Arc<Daemon>,
    id: WorkspaceId,
    env: Env,
    git: Git,
    slot: Arc<Slot>,
}

/// A project's files, and the commit that its changes are measured from.
pub(crate) struct Seen {
    pub(crate) from: String,
    pub(crate) snapshot: Snapshot,
}

impl Daemon {
    pub(crate) async fn list_workspaces(&self, _: WorkspaceList) -> Result<Vec<WorkspaceView>> {
        self.workspace_views(&mut self.core.lock())
    }

    /// Newest first. Runs no git command.
    pub(crate) fn workspace_views(&self, core: &mut Core) -> Result<Vec<WorkspaceView>> {
        Ok(core.ledger.workspaces()?.iter().map(Workspace::view).collect())
    }

    /// Finishes what a stop cut short.
    pub(crate) fn recover_workspaces(self: &Arc<Self>, core: &mut Core) -> Result<()> {
        for id in core.ledger.live()?.iter().filter_map(|stream| stream.parse().ok()) {
            let daemon = self.clone();
            tokio::spawn(async move {
                let keeper = daemon.keeper(id, daemon.env_or_own(None).await);
                // What cannot be recorded now is taken up by the workspace's next change.
                let _ = keeper.alone(async |_| Ok(())).await;
            });
        }
        Ok(())
    }

    fn keeper(self: &Arc<Self>, id: WorkspaceId, env: Env) -> Keeper {
        let slot = self.workspaces.0.lock().entry(id).or_default().clone();
        Keeper { daemon: self.clone(), id, git: self.git.with_env(env.clone()), env, slot }
    }

    /// The workspace whose worktrees `folder` is in, or holds.
    pub(crate) fn workspace_around(&self, core: &Core, folder: &Path) -> Option<Workspace> {
        let name = folder.strip_prefix(self.paths.worktrees()).ok()?.iter().next()?;
        core.ledger.workspace(name.to_str()?.parse().ok()?).ok()
    }

    /// `None` in place.
    pub(crate) fn worktree_of(&self, git: &Git, project: &Project) -> Option<Worktree> {
        Some(Worktree {
            branch: project.own.as_ref()?.branch.clone(),
            repo: git.repo(&project.repo),
            path: project.path.clone(),
            key: project.key.clone(),
            residue: self.paths.residue(&project.path),
        })
    }

    /// In place, all that is not committed counts, as it does for `git status`.
    pub(crate) async fn see(&self, git: &Git, project: &Project) -> Result<Seen> {
        require_folder(&project.repo)?;
        let Some((worktree, own)) = self.worktree_of(git, project).zip(project.own.as_ref()) else {
            let snapshot = git.snapshot(&project.path, None).await.explained()?;
            return Ok(Seen { from: git.repo(&project.path).head().await.explained()?, snapshot });
        };
        // Under one lock, so that an update cannot come between the two.
        let folder = self.folders.get(&project.path);
        let checking = folder.lock().await;
        let snapshot = match &*checking {
            Some(checking) => checking.before.clone(),
            None => worktree.snapshot().await.explained()?,
        };
        Ok(Seen { from: worktree.fork_point(&own.base).await.explained()?, snapshot })
    }
}

impl Keeper {
    fn load(&self) -> Result<Workspace> {
        self.daemon.core.lock().ledger.stored_workspace(self.id)
    }

    /// Stores a change to the record as it is now. `command` is the person's command that it carries out.
    fn edit(
        &self,
        command: Option<&str>,
        change: impl FnOnce(&mut Workspace, &Core) -> Result<()>,
    ) -> Result<()> {
        self.daemon.edit_workspace(self.id, command, change)
    }

    fn note(&self, change: impl FnOnce(&mut Workspace)) -> Result<()> {
        self.edit(None, |workspace, _| {
            change(workspace);
            Ok(())
        })
    }

    /// Lets `decide` store a pending change while no other is under way, and carries that out.
    async fn alone(&self, decide: impl AsyncFnOnce(Workspace) -> Result<()>) -> Result<()> {
        let _changing = self.slot.changing.lock().await;
        self.settle(true).await?;
        decide(self.load()?).await?;
        self.settle(false).await
    }

    /// What a command is answered with, the first time and when it is sent again.
    fn answer(&self, command: &str) -> Result<WorkspaceView> {
        let workspace = self.load()?;
        match &workspace.failed {
            Some((failed, error)) if failed == command => Err(error.clone()),
            _ => Ok(workspace.view()),
        }
    }

    fn root(&self) -> PathBuf {
        self.daemon.paths.workspace(self.id)
    }
}

/// Goes on to its end even if the caller is dropped.
async fn detached<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|error| Error::failed(error.to_string()))?
}
