//! Holds a project's files to a rule, and joins a task's own worktree to the run's.

use std::time::Duration;

use flowsmith_discipline::fence::Rule;
use flowsmith_engine::run::{Fenced, Outcome, ProjectIndex};
use flowsmith_failure::{Explained, Result};
use flowsmith_git::Fencing;
use flowsmith_protocol::rpc::Error;
use tokio::sync::OwnedMutexGuard;

use super::Job;
use crate::folders::{Checking, Editing};

const PAUSE: Duration = Duration::from_millis(50);

impl Job {
    pub(super) async fn fence(
        &self,
        project: ProjectIndex,
        seal: &str,
        own: &[(String, String)],
        rule: &Rule,
    ) -> Result<Outcome> {
        let (spec, worktree) = (&self.projects[project].spec, self.worktree(project).await?);
        // What earlier tasks added counts as this run's in a task's own worktree too.
        let start = self.projects[spec.fork_of.unwrap_or(project)].start_tree.as_deref();
        let repo = self.git().await.repo(&spec.repo);
        let seal = &repo.with_edits(&spec.folder, seal, own).await.explained()?;
        let fencing = Fencing {
            folder: &spec.folder,
            worktree: worktree.as_ref(),
            residue: &self.daemon.paths.residue(&spec.folder),
            key: &self.key(project),
            start: start.unwrap_or(seal),
            seal,
            rule,
            attempt: &format!("{}-{}", self.run, self.effect),
            message: &self.checkpoint_message(),
        };
        let _alone = self.have_to_itself(project).await?;
        let flowsmith_git::Fenced { snapshot, changed, put_back, pinned, missing } =
            repo.fence(&fencing).await.explained()?;
        let seen = self.observation(project, snapshot).await?;
        Ok(Outcome::Fenced(Fenced { seen, changed, put_back, pinned, missing }))
    }

    pub(super) async fn join(&self, project: ProjectIndex) -> Result<Outcome> {
        let state = &self.projects[project];
        let no_fork = || Error::refused(format!("{} is no task's worktree", state.spec.name));
        let into = state.spec.fork_of.ok_or_else(no_fork)?;
        let ((fork, _), (parent, _)) = (self.isolated(project).await?, self.isolated(into).await?);
        let _alone = (self.have_to_itself(project).await?, self.have_to_itself(into).await?);
        let paths =
            fork.join(&parent, &state.conflicts, &self.checkpoint_message()).await.explained()?;
        if !paths.is_empty() {
            return Ok(Outcome::Conflict { paths });
        }
        self.hand_over_learnings(project, "", false).await;
        let snapshot = parent.snapshot().await.explained()?;
        Ok(Outcome::Observed { projects: vec![self.observation(into, snapshot).await?] })
    }

    /// Waits until no check runs in the project's folder, and keeps checks and looks out while it is held.
    async fn have_to_itself(
        &self,
        project: ProjectIndex,
    ) -> Result<(OwnedMutexGuard<Option<Checking>>, Editing)> {
        self.require_folders(project)?;
        let (folders, path) = (&self.daemon.folders, &self.projects[project].spec.folder);
        while !self.cancel.is_cancelled() {
            let held = folders.get(path).lock_owned().await;
            if held.is_none() {
                return Ok((held, folders.edit(path)));
            }
            drop(held);
            tokio::time::sleep(PAUSE).await;
        }
        Err(Error::failed("cancelled"))
    }
}
