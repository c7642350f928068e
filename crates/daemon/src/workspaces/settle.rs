//! Carries out a workspace's pending change. Doing so again after a kill finishes it, and does nothing twice.

use std::{fs, path::PathBuf};

use flowsmith_failure::{Explained, Result, require_folder};
use flowsmith_git::Worktree;
use flowsmith_protocol::Isolation;

use super::{
    Keeper,
    record::{Change, OwnWorktree, Pending, Project, Stage, Workspace},
};
use crate::{crash, sessions::SessionSummary};

impl Change {
    fn kind(&self) -> &'static str {
        match self {
            Self::Make => "workspace-make",
            Self::Unmake => "workspace-unmake",
            Self::Archive => "workspace-archive",
            Self::Restore => "workspace-restore",
            Self::Update => "workspace-update",
            Self::Follow { .. } => "workspace-follow",
            Self::Discard(_) => "workspace-discard",
            Self::Undo(_) => "workspace-undo",
        }
    }

    /// What puts the workspace back as it was, if this fails halfway.
    fn rollback(&self) -> Option<Self> {
        match self {
            Self::Make => Some(Self::Unmake),
            Self::Archive => Some(Self::Restore),
            Self::Unmake
            | Self::Restore
            | Self::Update
            | Self::Follow { .. }
            | Self::Discard(_)
            | Self::Undo(_) => None,
        }
    }
}

impl Keeper {
    /// Hold the slot's `changing`. It fails only if it cannot record; how the change went is in the record.
    pub(super) async fn settle(&self, is_unattended: bool) -> Result<()> {
        loop {
            let workspace = self.load()?;
            let Some(Pending { command, change }) = workspace.pending.clone() else {
                if let Some(command) = workspace.due_hooks().filter(|_| !workspace.is_preparing()) {
                    self.start_hooks(command).await?;
                    continue;
                }
                self.start_setup(&workspace);
                return Ok(());
            };
            crash::point(&self.daemon.env, change.kind(), "requested");
            let outcome = self.perform(&workspace, &change).await;
            crash::point(&self.daemon.env, change.kind(), "performed");
            self.note(|workspace| {
                workspace.pending = None;
                match outcome {
                    Ok(done) => done(workspace),
                    Err(error) => {
                        workspace.pending =
                            change.rollback().map(|change| Pending { command: None, change });
                        if is_unattended || command.is_none() {
                            workspace.trouble = Some(error.message.clone());
                        }
                        if let Some(command) = command {
                            workspace.failed = Some((command, error));
                        }
                    }
                }
            })?;
        }
    }

    /// Gives what must be recorded in the same commit as the change's end.
    async fn perform(&self, workspace: &Workspace, change: &Change) -> Result<Done> {
        match change {
            Change::Make => self.make(workspace).await,
            Change::Unmake => Ok(self.unmake(workspace).await),
            Change::Archive => self.archive(workspace).await,
            Change::Restore => self.restore(workspace).await,
            Change::Update => {
                for project in &workspace.projects {
                    self.update(project, false).await?;
                }
                Ok(Box::new(|_| ()))
            }
            Change::Follow { project } => {
                self.update(workspace.project(project)?, true).await?;
                Ok(Box::new(|_| ()))
            }
            Change::Discard(discarded) => self.discard(workspace, discarded).await,
            Change::Undo(discarded) => self.undo(workspace, discarded).await,
        }
    }

    fn worktrees<'a>(
        &self,
        workspace: &'a Workspace,
    ) -> Vec<(&'a Project, &'a OwnWorktree, Worktree)> {
        let each = |project: &'a Project| {
            Some((project, project.own.as_ref()?, self.daemon.worktree_of(&self.git, project)?))
        };
        workspace.projects.iter().filter_map(each).collect()
    }

    fn kept(&self, project: &Project) -> PathBuf {
        self.daemon.paths.kept(&project.key, &project.name)
    }

    async fn make(&self, workspace: &Workspace) -> Result<Done> {
        let mut made = Vec::new();
        for (project, own, worktree) in self.worktrees(workspace) {
            if !project.is_made() {
                worktree.create(&own.start, false).await.explained()?;
                let warnings = worktree.repo.prepare(&worktree.path).await.explained()?;
                let has_setup = !matches!(self.daemon.trusted_setup(&project.repo), Ok(None));
                let stage = if has_setup { Stage::Made } else { Stage::Ready };
                made.push((project.name.clone(), stage, warnings));
            }
        }
        Ok(Box::new(|workspace| {
            for (name, stage, warnings) in made {
                if let Some(own) = workspace.own(&name) {
                    (own.stage, own.warnings) = (stage, warnings);
                }
            }
        }))
    }

    /// A worktree that will not go costs only space, and must not keep its project in the workspace.
    async fn unmake(&self, workspace: &Workspace) -> Done {
        for (project, own, worktree) in self.worktrees(workspace) {
            if !project.is_made() {
                // A branch that someone else made in the meantime is what the making may have failed on.
                let is_ours =
                    worktree.repo.tip(&own.branch).await.is_ok_and(|tip| tip == own.start);
                let _ = worktree.remove(&self.kept(project), is_ours).await;
            }
        }
        let root = self.root();
        let _ = fs::remove_dir(&root);
        Box::new(|workspace| {
            workspace.projects.retain(Project::is_made);
            workspace.place_folder(root);
        })
    }

    async fn archive(&self, workspace: &Workspace) -> Result<Done> {
        if workspace.isolation == Isolation::None {
            return Ok(Box::new(|_| ()));
        }
        self.stop_setup().await;
        // A waiting agent's sandbox is tied to the folders that it was started with.
        let sessions = self.daemon.core.lock().ledger.views::<SessionSummary>("s", None)?;
        for session in sessions.iter().filter(|it| it.folder.starts_with(self.root())) {
            self.daemon.driver.close(session.id).await;
        }
        let (mut lacking, mut trouble) = (Vec::new(), None);
        for (project, _, worktree) in self.worktrees(workspace) {
            if !project.repo.is_dir() {
                // Nothing tells which of its files are work.
                let (path, repo) = (project.path.display(), project.repo.display());
                trouble = Some(format!("{path} was left as it is, since {repo} does not exist"));
            } else if !worktree
                .remove(&self.kept(project), false)
                .await
                .explained()?
                .dropped
                .is_empty()
            {
                lacking.push(project.name.clone());
            }
        }
        let _ = fs::remove_dir_all(self.daemon.paths.builds(self.id));
        // It goes with the last worktree, unless a chat left files of its own there.
        let _ = fs::remove_dir(self.root());
        Ok(Box::new(move |workspace| {
            (workspace.trouble, workspace.ports) = (trouble, None);
            for project in &mut workspace.projects {
                let is_lacking = lacking.contains(&project.name);
                if let Some(own) =
                    project.own.as_mut().filter(|own| is_lacking || own.setup_failure.is_some())
                {
                    own.stage = Stage::Made;
                }
            }
        }))
    }

    async fn restore(&self, workspace: &Workspace) -> Result<Done> {
        for (project, _, worktree) in self.worktrees(workspace) {
            require_folder(&project.repo)?;
            worktree.restore(&self.kept(project)).await.explained()?;
        }
        Ok(Box::new(|workspace| workspace.archived = false))
    }

    async fn update(&self, project: &Project, unasked: bool) -> Result<()> {
        let worktree = self.daemon.worktree_of(&self.git, project);
        let Some((worktree, own)) = worktree.zip(project.own.as_ref()) else { return Ok(()) };
        require_folder(&project.repo)?;
        let folders = &self.daemon.folders;
        let folder = folders.get(&project.path);
        let (_alone, _editing) = (folder.lock().await, folders.edit(&project.path));
        let conflicts = worktree.follow(&own.base, unasked).await.explained()?.unwrap_or_default();
        self.note(|workspace| {
            if let Some(own) = workspace.own(&project.name) {
                own.conflicts.extend(conflicts);
                own.conflicts.sort();
                own.conflicts.dedup();
            }
        })
    }
}

pub(super) type Done = Box<dyn FnOnce(&mut Workspace) + Send>;
