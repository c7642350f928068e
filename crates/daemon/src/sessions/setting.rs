//! Where a session works, and what can be told of the work there. A run's sessions take these from the run.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_engine::session::{Session, Surroundings};
use flowsmith_failure::{Explained, Result};
use flowsmith_home::is_checkout;
use flowsmith_host::Env;
use flowsmith_protocol::{Changes, CheckStatus, RunView, SessionId, Tier};
use flowsmith_sandbox::{Share, Work, is_within, repositories_below};

use crate::{daemon::Daemon, effects::Job};

/// How many of the newest runs are searched for a `flowsmith check` in a chat's repository.
const RECENT_RUNS: usize = 50;

/// A session as one leg or tool call needs it, copied so that no lock is held meanwhile.
pub(crate) struct Setting {
    pub(crate) daemon: Arc<Daemon>,
    pub(crate) session: Session,
    pub(crate) env: Env,
    pub(crate) job: Option<Job>,
}

impl Daemon {
    pub(crate) async fn setting(self: &Arc<Self>, id: SessionId) -> Result<Setting> {
        let (session, inherited) = {
            let mut core = self.core.lock();
            let live = core.session(id)?;
            (live.session.clone(), live.env.clone())
        };
        let job = session.run.map(|run| self.inspect(run)).transpose()?;
        let env = match &job {
            Some(job) => job.env().await,
            None => self.env_or_own(inherited).await,
        };
        Ok(Setting { daemon: self.clone(), session, env, job })
    }
}

impl Setting {
    /// Holds the artifacts and attachments that a run, or a chat with its lanes, shares.
    pub(crate) fn artifacts(&self) -> PathBuf {
        let Session { id, run, parent, .. } = &self.session;
        self.daemon
            .paths
            .artifacts(&run.map_or(parent.unwrap_or(*id).to_string(), |run| run.to_string()))
    }

    /// The checkout that a chat stands in. A repository of dotfiles does not make the whole home one.
    pub(crate) fn checkout(&self) -> Option<PathBuf> {
        let (folder, home) = (&self.session.folder, self.env.get(std::ffi::OsStr::new("HOME")));
        let top = folder.ancestors().find(|top| is_checkout(top));
        top.filter(|top| top == folder || home.is_none_or(|home| !Path::new(home).starts_with(top)))
            .map(Into::into)
    }

    pub(super) fn work(&self, tier: Tier) -> (Work, Vec<(OsString, OsString)>) {
        let folder = &self.session.folder;
        let (mut work, variables) = match &self.job {
            Some(job) => (job.work(folder), job.variables(&self.env, folder)),
            None => {
                let mut folders = vec![self.checkout().unwrap_or(folder.clone())];
                if self.checkout().is_none() && tier == Tier::WorkspaceWrite {
                    folders.extend(repositories_below(folder));
                }
                let repos = Vec::from_iter(self.checkout());
                let mut work = Work { folders, repos, ..Work::default() };
                let variables = self.daemon.work_in_workspace(folder, &self.env, &mut work);
                (work, variables)
            }
        };
        work.visible.push(self.artifacts());
        if let Some(job) = self.job.as_ref().filter(|_| self.session.message.writes.is_some()) {
            // So that no setting opens what lies beside its share.
            work.folders.push(job.root.clone());
        }
        (
            Work {
                owner: self.session.id.to_string(),
                tier,
                git: self.session.message.needs_git,
                share: self.share(),
                ..work
            },
            variables,
        )
    }

    /// Whether the message leaves the agent this folder to write.
    pub(crate) fn may_write(&self, folder: &Path) -> bool {
        self.session.message.writes.as_ref().is_none_or(|writes| is_within(folder, writes))
    }

    fn share(&self) -> Option<Share> {
        let folders = self.session.message.writes.clone()?;
        let projects = self.job.iter().flat_map(|job| &job.projects).map(|project| &project.spec);
        let own = projects.filter(|spec| spec.is_git && self.may_write(&spec.folder));
        Some(Share { folders, repos: own.map(|spec| spec.repo.clone()).collect() })
    }

    /// Each project's name, if there are several, and its changes.
    pub(crate) async fn changes(&self) -> Result<Vec<(String, Changes)>> {
        if let Some(job) = &self.job {
            return job.current_changes(&self.session.folder).await;
        }
        let git = self.daemon.git.with_env(self.env.clone());
        let Some(top) = self.checkout() else { return Ok(Vec::new()) };
        let snapshot = git.snapshot(&top, None).await.explained()?;
        Ok(vec![(String::new(), git.repo(&top).changes("HEAD", &snapshot).await.explained()?)])
    }

    /// The run's evidence, or that of the newest `flowsmith check` in a chat's repository.
    pub(crate) fn checks(&self) -> Result<Vec<String>> {
        let (mut core, top) = (self.daemon.core.lock(), self.checkout());
        let run = match self.session.run {
            Some(run) => Some(run),
            None => {
                let runs = core.ledger.runs(Some(RECENT_RUNS))?;
                runs.iter()
                    .find(|run| run.workflow == "check" && run.repos.first() == top.as_ref())
                    .map(|run| run.id)
            }
        };
        let view: Option<RunView> = run.map(|run| core.run_view(run)).transpose()?;
        let evidence =
            view.iter().flat_map(|run| &run.projects).flat_map(|project| &project.evidence);
        let passages =
            evidence.filter(|check| check.status != CheckStatus::Pending).map(|check| match &check
                .output
            {
                Some(output) => format!(
                    "`{}` failed when it last ran:\n{}",
                    check.command,
                    flowsmith_engine::tail(output, 4_000).trim_end()
                ),
                None => format!("`{}` passed when it last ran.", check.command),
            });
        Ok(passages.collect())
    }

    /// Looking at the files takes time, so it is done only `with_files`.
    pub(crate) async fn surroundings(&self, with_files: bool) -> Surroundings {
        if !with_files {
            return Surroundings::default();
        }
        // An agent can do without either, and can look for itself.
        let changes = self.changes().await.unwrap_or_default();
        let files = changes.iter().flat_map(|(name, changes)| {
            changes.files.iter().map(move |file| format!("{name}{} ({})", file.path, file.kind))
        });
        let handoff = self.session.run.and_then(|run| self.daemon.handoff_file(run));
        let checks = self.checks().unwrap_or_default();
        Surroundings { changed_files: files.collect(), checks, handoff }
    }
}

impl Job {
    /// Each project's name, if there are several, and its changes as work in `folder` sees them now.
    pub(crate) async fn current_changes(&self, folder: &Path) -> Result<Vec<(String, Changes)>> {
        let git = self.git().await;
        let mut all = Vec::new();
        for project in self.visible_from(folder) {
            let (spec, snapshot) = (&self.projects[project].spec, self.snapshot(project).await?);
            let name = if self.own_projects().len() > 1 {
                format!("{}/", spec.name)
            } else {
                String::new()
            };
            all.push((
                name,
                git.repo(&spec.repo)
                    .changes(&self.origin(project).await?, &snapshot)
                    .await
                    .explained()?,
            ));
        }
        Ok(all)
    }
}
