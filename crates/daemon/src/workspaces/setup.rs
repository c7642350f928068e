//! Runs the set-up in a workspace's new worktrees, and says what any work there may touch.

use std::{ffi::OsString, path::Path, time::Duration};

use flowsmith_engine::{Shell, tail};
use flowsmith_failure::{Explained, Result};
use flowsmith_host::Env;
use flowsmith_protocol::{Tier, rpc::Error};
use flowsmith_sandbox::{Network, Work};
use tokio_util::sync::CancellationToken;

use super::{
    Keeper,
    record::{Project, Stage, Workspace},
};
use crate::{
    daemon::{Core, Daemon},
    effects::{Copies, Execution, variables},
};

/// Unlike a run, a workspace has no gate at which a person could give up on it.
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

impl Daemon {
    /// Completes `work` in `folder` if that is among a workspace's worktrees, and gives its variables. The person's
    /// checkouts give the sandbox's settings, since an agent can edit a worktree's.
    pub(crate) fn work_in_workspace(
        &self,
        folder: &Path,
        env: &Env,
        work: &mut Work,
    ) -> Vec<(OsString, OsString)> {
        let Some(workspace) = self.workspace_around(&self.core.lock(), folder) else {
            return Vec::new();
        };
        let tops = workspace.projects.iter().map(|project| project.path.clone());
        work.folders =
            tops.filter(|top| top.starts_with(folder) || folder.starts_with(top)).collect();
        work.folders.push(folder.into());
        work.repos = workspace.projects.iter().map(|project| project.repo.clone()).collect();
        work.visible.push(self.paths.workspace(workspace.id));
        work.state.push(self.paths.builds(workspace.id));
        work.ports = workspace.ports.map(|(first, last)| first..=last);
        let imports = workspace.projects.iter().flat_map(|project| {
            project.own.iter().flat_map(|own| &own.python_paths).map(|path| project.path.join(path))
        });
        let copies = Copies { imports: imports.collect(), builds: self.paths.builds(workspace.id) };
        variables(env, folder, workspace.ports, Some(copies))
    }

    /// Refuses a turn in worktrees that are gone, or are changing.
    pub(crate) fn require_workable(&self, core: &Core, folder: &Path) -> Result<()> {
        let Some(workspace) = self.workspace_around(core, folder) else { return Ok(()) };
        workspace.require_open()?;
        if workspace.pending.is_some() {
            return Err(Error::refused(format!("{} is busy with its worktrees", workspace.name))
                .hint("Try again in a moment."));
        }
        Ok(())
    }
}

impl Keeper {
    pub(super) fn start_setup(&self, workspace: &Workspace) {
        if workspace.is_preparing() {
            let (keeper, stop) = (self.clone(), self.slot.stop_setup.lock().clone());
            // What cannot be recorded is tried again after the workspace's next change, or a restart.
            tokio::spawn(async move {
                let has_hooks_due = |it: Workspace| !it.is_preparing() && it.due_hooks().is_some();
                if keeper.set_up_all(&stop).await.is_ok() && keeper.load().is_ok_and(has_hooks_due)
                {
                    let _changing = keeper.slot.changing.lock().await;
                    drop(keeper.settle(true).await);
                }
            });
        }
    }

    /// Returns once its processes are gone.
    pub(super) async fn stop_setup(&self) {
        std::mem::take(&mut *self.slot.stop_setup.lock()).cancel();
        drop(self.slot.setting_up.lock().await);
    }

    async fn set_up_all(&self, stop: &CancellationToken) -> Result<()> {
        let _setting_up = self.slot.setting_up.lock().await;
        for project in self.load()?.projects.iter().filter(|it| it.stage() == Stage::Made) {
            if stop.is_cancelled() {
                break;
            }
            let failure = self.set_up(project, stop).await.err();
            let failure =
                failure.map(|error| format!("The set-up of {} failed: {error}", project.name));
            self.note(|workspace| {
                if let Some(own) = workspace.own(&project.name).filter(|_| !stop.is_cancelled()) {
                    (own.stage, own.setup_failure) =
                        (Stage::Ready, failure.map(|it| it.trim_end().into()));
                }
            })?;
        }
        Ok(())
    }

    async fn set_up(&self, project: &Project, cancel: &CancellationToken) -> Result<()> {
        let (daemon, folder) = (&self.daemon, &project.path);
        let Some(setup) = daemon.trusted_setup(&project.repo)? else { return Ok(()) };
        let shell = Shell::plain(&setup);
        let mut work = Work {
            owner: project.key.clone(),
            tier: Tier::WorkspaceWrite,
            network: Network::ByProject,
            ..Work::default()
        };
        let variables = daemon.work_in_workspace(folder, &self.env, &mut work);
        daemon.unconfine_if_listed(&shell, &mut work)?;
        let execution = Execution {
            confinement: daemon.warden().confinement(work.tier).await?,
            shell: &shell,
            env: self.env.clone(),
            limit: Some(TIME_LIMIT),
            step: None,
            redactor: Default::default(),
            folder,
            work,
            variables,
            cancel,
        };
        let residue = daemon.paths.residue(folder);
        let visit = daemon.folders.enter(&self.git, folder, residue.clone()).await?;
        let ran = daemon.execute(execution, None).await;
        daemon.folders.leave(&self.git, visit).await?;
        flowsmith_git::seal_residue(&residue).explained()?;
        let ran = ran?;
        let ending = match ran.exit_code {
            Some(0) => return Ok(()),
            Some(code) => format!("exited with {code}"),
            None => format!("took over {} minutes", TIME_LIMIT.as_secs() / 60),
        };
        Err(Error::failed(format!("`{}` {ending}\n{}", setup.trim(), tail(&ran.output, 2_000))))
    }
}
