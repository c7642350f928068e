//! What a run takes from the workspace that it is started in.

use flowsmith_engine::run::ProjectSpec;
use flowsmith_failure::{Explained, Result};
use flowsmith_git::Git;
use flowsmith_protocol::{
    Dirty, Isolation, WorkspaceId,
    method::RunRequest,
    rpc::{Error, Reason},
};

use super::some_of;
use crate::{
    daemon::Daemon,
    workspaces::{Project, Seen, Workspace},
};

impl Daemon {
    /// Fills in the folder and repositories of the workspace that the request names, or whose worktree it stands in.
    /// Gives that workspace if it has worktrees, with only the projects that were asked for.
    pub(super) fn enter_workspace(&self, request: &mut RunRequest) -> Result<Option<Workspace>> {
        let mut workspace = match request.workspace {
            Some(id) => self.core.lock().ledger.workspace(id)?,
            None => {
                let around = self.workspace_around(&self.core.lock(), &request.folder);
                let Some(workspace) = around.filter(|_| request.repos.is_empty()) else {
                    return Ok(None);
                };
                workspace
            }
        };
        workspace.require_open()?;
        // Whoever stands in it may have named a workflow's file from there.
        if request.workspace.replace(workspace.id).is_some() {
            request.folder.clone_from(&workspace.folder);
        }
        let is_at = |project: &Project, path: &std::path::PathBuf| {
            [&project.repo, &project.path].contains(&path)
        };
        if let Some(other) =
            request.repos.iter().find(|path| !workspace.projects.iter().any(|it| is_at(it, path)))
        {
            return Err(Error::invalid(format!(
                "{} is no project of {}",
                other.display(),
                workspace.id
            )));
        }
        workspace.projects.retain(|it| {
            request.repos.is_empty() || request.repos.iter().any(|path| is_at(it, path))
        });
        request.repos = workspace.projects.iter().map(|project| project.repo.clone()).collect();
        if workspace.isolation == Isolation::None {
            return Ok(None);
        }
        if request.base.is_some() {
            return Err(Error::invalid(format!(
                "{} has its own bases, so it takes no --base",
                workspace.id
            )));
        }
        if !workspace.projects.iter().all(Project::is_made) {
            workspace.require_ready()?;
        }
        Ok(Some(workspace))
    }

    /// With `include`, the run begins where the project's worktree stands: on its commit of the base, with its files.
    /// Whatever the base has gained since is then met at the landing, where a gate can deal with it.
    pub(super) async fn seed(
        &self,
        git: &Git,
        (id, project): (WorkspaceId, &Project),
        dirty: Option<Dirty>,
        spec: &mut ProjectSpec,
    ) -> Result<()> {
        if dirty == Some(Dirty::Omit) {
            return Ok(());
        }
        let Seen { from, snapshot } = self.see(git, project).await?;
        let files = git.repo(&project.repo).changed(&from, &snapshot.tree).await.explained()?;
        if files.is_empty() {
            return Ok(());
        }
        if dirty.is_none() {
            let paths: Vec<_> = files.into_iter().map(|file| file.change.path).collect();
            let why = format!("{} has unmerged changes to {}", project.name, some_of(&paths));
            return Err(Error::new(Reason::Dirty, why).hint(
                "Pass `--dirty include` to take them along or `--dirty omit` to leave them behind.",
            ));
        }
        let unresolved = self.unresolved(git, (id, project), &snapshot.tree).await?;
        if !unresolved.is_empty() {
            let why =
                format!("conflict markers remain in {}: {}", project.name, some_of(&unresolved));
            return Err(Error::refused(why).hint("Resolve them first, or ask the chat's agent to."));
        }
        (spec.base_commit, spec.seed) = (Some(from), Some(snapshot.tree));
        Ok(())
    }
}
