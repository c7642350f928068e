//! Decides whether a person's change to a workspace may be made, and stores it.

use std::{path::Path, sync::Arc};

use flowsmith_failure::{Explained, Result, require_folder};
use flowsmith_git::Git;
use flowsmith_protocol::{
    Isolation, WorkspaceId, WorkspaceView,
    method::{WorkspaceChange, WorkspaceControl},
    rpc::Error,
};

use super::{
    Keeper,
    create::checked_name,
    detached,
    record::{Change, Workspace},
};
use crate::{
    daemon::{Core, Daemon, inherit},
    trust,
};

impl Daemon {
    pub(crate) async fn control_workspace(
        self: &Arc<Self>,
        WorkspaceControl { command, workspace: id, action, env }: WorkspaceControl,
    ) -> Result<WorkspaceView> {
        let daemon = self.clone();
        detached(async move {
            daemon.core.lock().ledger.workspace(id)?;
            let keeper = daemon.keeper(id, daemon.env_or_own(inherit(env)).await);
            keeper
                .alone(async |workspace| keeper.decide(workspace, &command, action).await)
                .await?;
            keeper.answer(&command)
        })
        .await
    }

    /// Follows the folders at or below `from`. Run again, it finishes what a stop cut short.
    pub(crate) async fn relink_workspaces(
        &self,
        git: &Git,
        from: &Path,
        to: &Path,
    ) -> Result<Vec<WorkspaceId>> {
        flowsmith_library::relink(&self.paths, from, to);
        let all = self.core.lock().ledger.workspaces()?;
        let mut relinked = Vec::new();
        for mut workspace in all.into_iter().rev() {
            let before = workspace.clone();
            workspace.relink(from, to);
            if workspace != before {
                for (old, new) in before.projects.iter().zip(&workspace.projects) {
                    if old.repo != new.repo {
                        require_folder(&new.repo)?;
                        trust::carry(&mut self.core.lock().ledger, &old.repo, &new.repo)?;
                    }
                }
                self.edit_workspace(workspace.id, None, |workspace, _| {
                    workspace.relink(from, to);
                    Ok(())
                })?;
                relinked.push(workspace.id);
            }
            let moved = workspace.projects.iter().filter(|it| it.repo.starts_with(to));
            for project in moved.filter(|it| it.is_made() && it.path.is_dir()) {
                if let Some(worktree) = self.worktree_of(git, project) {
                    worktree.repair().await.explained()?;
                }
            }
        }
        Ok(relinked)
    }
}

impl Keeper {
    async fn decide(
        &self,
        workspace: Workspace,
        command: &str,
        action: WorkspaceChange,
    ) -> Result<()> {
        if self.daemon.core.lock().ledger.receipt(command)?.is_some() {
            return Ok(());
        }
        let (command, plain) = (Some(command), command);
        let has_worktrees = workspace.isolation == Isolation::Worktree;
        match action {
            WorkspaceChange::Rename { name } => {
                self.edit(command, |workspace, _| checked_name(&name).map(|it| workspace.name = it))
            }
            WorkspaceChange::Pin { pinned } => self.edit(command, |workspace, _| {
                workspace.pinned = pinned;
                Ok(())
            }),
            WorkspaceChange::AddProject { folder } => {
                self.add_project(&workspace, plain, &folder).await
            }
            WorkspaceChange::AddHook { name } => {
                workspace.require_open()?;
                let repo = workspace.projects.first().map_or(&workspace.folder, |it| &it.repo);
                let copies = self.daemon.copy_hooks(&[name], repo)?;
                self.edit(command, |workspace, _| {
                    workspace.trouble = None;
                    workspace.add_hooks(copies)
                })
            }
            WorkspaceChange::RemoveHook { name } => {
                self.edit(command, |workspace, _| workspace.remove_hook(&name))
            }
            WorkspaceChange::Archive => self.edit(command, |workspace, core| {
                workspace.require_open()?;
                workspace.require_quiet(core)?;
                if let Some(run) =
                    workspace.run_inside(core, |run| has_worktrees && !run.is_at_rest())
                {
                    return Err(Error::refused(format!(
                        "{run} still needs the worktrees of {}",
                        workspace.name
                    ))
                    .hint("Finish or abort that run."));
                }
                workspace.archived = true;
                workspace.begin(command, Change::Archive);
                Ok(())
            }),
            WorkspaceChange::Restore => self.edit(command, |workspace, core| {
                if !workspace.archived {
                    return Err(Error::refused(format!("{} is not archived", workspace.name)));
                }
                if has_worktrees && workspace.ports.is_none() {
                    workspace.ports = self.daemon.allot_ports(core, self.id)?;
                }
                workspace.begin(command, Change::Restore);
                Ok(())
            }),
            WorkspaceChange::Update => self.edit(command, |workspace, core| {
                if !has_worktrees {
                    return Err(Error::refused(format!(
                        "{} is a folder in place, with no base",
                        workspace.name
                    )));
                }
                workspace.require_ready()?;
                workspace.require_quiet(core)?;
                workspace.begin(command, Change::Update);
                Ok(())
            }),
            WorkspaceChange::Discard { project, to, paths } => {
                self.plan_discard(&workspace, plain, &project, &to, paths).await
            }
            WorkspaceChange::Undo => self.edit(command, |workspace, core| {
                workspace.require_ready()?;
                workspace.require_quiet(core)?;
                let last = workspace.discards.last().cloned().ok_or_else(|| {
                    Error::refused(format!("{} has no discard to take back", workspace.name))
                })?;
                workspace.begin(command, Change::Undo(last));
                Ok(())
            }),
        }
    }
}

impl Workspace {
    fn holds(&self, folder: &Path) -> bool {
        folder.starts_with(&self.folder)
            || self.projects.iter().any(|it| folder.starts_with(&it.path))
    }

    fn run_inside(
        &self,
        core: &Core,
        test: impl Fn(&flowsmith_engine::run::Run) -> bool,
    ) -> Option<flowsmith_protocol::RunId> {
        let mut runs = core.runs.values().map(|live| &live.run).filter(|run| run.in_place());
        let found =
            runs.find(|run| test(run) && run.projects.iter().any(|it| self.holds(&it.spec.folder)));
        found.map(|run| run.id)
    }

    /// Refuses while a turn, or a step of a run, is at work in its files.
    pub(super) fn require_quiet(&self, core: &Core) -> Result<()> {
        let mut sessions = core.sessions.values().map(|live| &live.session);
        let turn = sessions.find(|it| it.end.is_none() && self.holds(&it.folder));
        let run = || self.run_inside(core, |run| run.effects().next().is_some());
        match turn.map(|session| session.id.to_string()).or_else(|| Some(run()?.to_string())) {
            Some(worker) => Err(Error::refused(format!("{worker} is at work in {}", self.name))
                .hint("Wait for it, or stop it.")),
            None => Ok(()),
        }
    }

    fn relink(&mut self, from: &Path, to: &Path) {
        let paths = self.projects.iter_mut().flat_map(|it| [&mut it.repo, &mut it.path]);
        paths.chain([&mut self.folder]).for_each(|path| flowsmith_engine::relink(path, from, to));
    }
}
