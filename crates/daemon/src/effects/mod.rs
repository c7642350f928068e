//! Performs what runs request. Performing an effect again after a crash finishes it, and does nothing twice.

mod action;
mod branch;
mod capabilities;
mod check;
mod child;
mod command;
mod delivery;
mod environment;
mod fence;
mod landing;
mod lessons;
mod outside;
mod pull_request;
mod secrets;
mod shards;
mod turn;
mod worktree;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use flowsmith_engine::run::{Effect, EffectId, Outcome, Place, Project, ProjectIndex, Spec};
use flowsmith_failure::{Result, require_folder};
use flowsmith_git::{Git, Worktree};
use flowsmith_host::{Env, now};
use flowsmith_protocol::{LogId, RunId};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub(crate) use self::{
    command::Execution,
    environment::{Copies, variables},
    pull_request::require_pull_requests,
    secrets::RunSecrets,
};
use crate::{daemon::Daemon, logs::LogWriter, runs::LiveRun};

/// A run as one effect needs it, copied so that no lock is held while the effect goes on.
pub(crate) struct Job {
    pub(crate) daemon: Arc<Daemon>,
    pub(crate) run: RunId,
    pub(crate) effect: EffectId,
    pub(crate) cancel: CancellationToken,
    pub(crate) projects: Vec<Project>,
    spec: Arc<Spec>,
    pub(crate) root: PathBuf,
    inherited: Option<Env>,
    secrets: Arc<RunSecrets>,
    wrote: watch::Sender<()>,
}

impl Job {
    pub(crate) fn new(
        daemon: &Arc<Daemon>,
        live: &LiveRun,
        effect: EffectId,
        cancel: CancellationToken,
    ) -> Self {
        Self {
            daemon: daemon.clone(),
            run: live.run.id,
            effect,
            cancel,
            projects: live.run.projects.clone(),
            spec: live.run.spec.clone(),
            root: live.run.root.clone(),
            inherited: live.env.clone(),
            secrets: live.secrets.clone(),
            wrote: live.wrote.clone(),
        }
    }

    /// `None` if it was cancelled. Short git commands are never cut off halfway.
    pub(crate) async fn perform(&self, effect: &Effect) -> Option<Outcome> {
        let result = match effect {
            Effect::Prepare { project } => {
                self.cancel.run_until_cancelled(self.prepare(*project)).await?
            }
            Effect::Setup { project, shell, log } => self.set_up(*project, shell, *log).await,
            Effect::Command { place, shell, log, permit, .. } => {
                self.command(*place, shell, permit, *log).await
            }
            Effect::Turn(turn) => self.turn(turn).await,
            Effect::Check { place, on, checks, log, timeout_ms } => {
                self.check(*place, on, checks, *log, timeout_ms.map(Duration::from_millis)).await
            }
            Effect::Document { place, path, text } => self.document(*place, path, text.as_deref()),
            Effect::Act { place, action, with, log, permit, .. } if action.is_outside() => {
                let act = Box::pin(self.reach_out(*place, *action, with, permit, *log));
                self.cancel.run_until_cancelled(act).await?
            }
            Effect::Act { place, action, with, log, permit, .. } => {
                self.cancel
                    .run_until_cancelled(self.act(*place, *action, with, permit, *log))
                    .await?
            }
            Effect::Observe { place } => self.observe(*place).await,
            Effect::Fence { project, from, own, rule } => {
                self.fence(*project, from, own, rule).await
            }
            Effect::Join { project } => self.join(*project).await,
            Effect::Sleep { until } => {
                let time = Duration::from_millis(until.saturating_sub(now()));
                self.cancel
                    .run_until_cancelled(tokio::time::sleep(time))
                    .await
                    .map(|()| Ok(Outcome::Done))?
            }
            Effect::Merge { project, tree, message } => self.merge(*project, tree, message).await,
            Effect::Advance { project, candidate } => self.advance(*project, candidate).await,
            Effect::Propose { project, candidate } => self.propose(*project, candidate).await,
            Effect::CatchUp { project } => self.catch_up(*project).await,
            Effect::Unland { project, landing } => self.unland(*project, landing).await,
            Effect::Remove { project, why } => self.remove(*project, *why).await,
            Effect::Restore { project } => self.restore(*project).await,
        };
        (!self.cancel.is_cancelled()).then(|| result.unwrap_or_else(|error| self.failed(error)))
    }

    pub(crate) async fn git(&self) -> Git {
        self.daemon.git.with_env(self.env().await)
    }

    fn log(&self, log: LogId) -> LogWriter {
        LogWriter::new(self.daemon.paths.log(log), self.wrote.clone())
    }

    fn within(&self, place: Place) -> std::ops::Range<ProjectIndex> {
        place.projects(self.own_projects().len())
    }

    /// Without the worktrees of tasks, which follow them.
    pub(crate) fn own_projects(&self) -> &[Project] {
        &self.projects[..self.projects.partition_point(|it| it.spec.fork_of.is_none())]
    }

    /// The worktrees of tasks that are on disk.
    pub(crate) fn forks(&self) -> impl Iterator<Item = ProjectIndex> {
        (self.own_projects().len()..self.projects.len())
            .filter(|&it| self.projects[it].is_present())
    }

    /// For each of the run's own projects, the copy that work in `folder` means by it: a task's, or else the run's.
    pub(crate) fn copies_for(&self, folder: &Path) -> Vec<ProjectIndex> {
        let is_here = |&fork: &ProjectIndex| {
            folder.starts_with(&self.projects[fork].spec.folder)
                || folder.starts_with(self.scratch(fork))
        };
        let here = self.forks().find(is_here);
        let copy =
            |own| here.filter(|&it| self.projects[it].spec.fork_of == Some(own)).unwrap_or(own);
        self.within(Place::Root).map(copy).collect()
    }

    /// The place's folder, if it and its repositories are where the run left them.
    fn folder(&self, place: Place) -> Result<&Path> {
        self.within(place).try_for_each(|project| self.require_folders(project))?;
        Ok(match place {
            Place::Project(project) => &self.projects[project].spec.folder,
            Place::Root => &self.root,
        })
    }

    fn require_folders(&self, project: ProjectIndex) -> Result<()> {
        let (spec, run) = (&self.projects[project].spec, self.run);
        require_folder(&spec.repo)?;
        let hint = format!(
            "Move it back; or `flowsmith discard {run}` and then `flowsmith undo {run}` make it again, as it was last seen."
        );
        require_folder(&spec.folder).map_err(|error| error.hint(hint))
    }

    /// Names the project's private refs. The number stands for the name, which need not be valid in a ref.
    fn key(&self, project: ProjectIndex) -> String {
        format!("{}/{}", self.spec.key, project + 1)
    }

    /// `None` for a project that is worked on in place.
    pub(crate) async fn worktree(&self, project: ProjectIndex) -> Result<Option<Worktree>> {
        let spec = &self.projects[project].spec;
        require_folder(&spec.repo)?;
        let repo = self.git().await.repo(&spec.repo);
        let (path, key, residue) =
            (spec.folder.clone(), self.key(project), self.daemon.paths.residue(&spec.folder));
        Ok(spec.branch.clone().map(|branch| Worktree { repo, path, branch, key, residue }))
    }

    /// The worktree and its base branch.
    async fn isolated(&self, project: ProjectIndex) -> Result<(Worktree, &str)> {
        let spec = &self.projects[project].spec;
        let in_place =
            || flowsmith_protocol::rpc::Error::refused(format!("{} has no worktree", spec.name));
        self.worktree(project).await?.zip(spec.base.as_deref()).ok_or_else(in_place)
    }
}
