//! What only `builtin:merge` does at its start: it needs changes, and takes the place of the merges that wait.

use std::sync::Arc;

use flowsmith_engine::run::{Input, ProjectSpec, Run};
use flowsmith_failure::{Explained, Result};
use flowsmith_git::Git;
use flowsmith_protocol::{
    Dirty, RunId, WorkspaceId,
    method::{Control, RunRequest},
    rpc::Error,
};

use crate::daemon::{Core, Daemon};

pub(super) const LABEL: &str = "builtin:merge";

impl Daemon {
    pub(super) async fn require_changes(
        &self,
        git: &Git,
        request: &RunRequest,
        projects: &[(ProjectSpec, bool)],
    ) -> Result<()> {
        for (spec, _) in projects {
            if spec.seed.is_some() {
                return Ok(());
            }
            if spec.include_dirty {
                let tree = git.snapshot(&spec.repo, None).await.explained()?.tree;
                let repo = git.repo(&spec.repo);
                let head = repo.head().await.explained()?;
                if !repo.changed(&head, &tree).await.explained()?.is_empty() {
                    return Ok(());
                }
            }
        }
        if request.dirty != Some(Dirty::Include) {
            return Err(Error::refused("there are no changes to merge")
                .hint("`--dirty include` takes along any that there are, new files too."));
        }
        let name = match request.workspace {
            Some(id) => self.core.lock().ledger.workspace(id)?.name,
            None => request.folder.display().to_string(),
        };
        Err(Error::refused(format!("{name} has no changes")))
    }

    /// Discards the merges that `id` replaces. Each has a receipt, so a restart finishes this and leaves alone one
    /// that a person has since brought back.
    pub(crate) fn discard_replaced(self: &Arc<Self>, core: &mut Core, id: RunId) {
        let replaced = core.runs.get(&id).and_then(|live| live.run.spec.replaces.clone());
        for old in replaced.unwrap_or_default() {
            let command = format!("{id} replaces {old}");
            if matches!(core.ledger.receipt(&command), Ok(None))
                && core.runs.get(&old).is_some_and(|live| live.run.awaits_approval())
            {
                // One that cannot be discarded goes on waiting, which is no reason to fail the new one.
                let _ = self.feed_run(core, old, Input::Control(Control::Discard), Some(&command));
            }
        }
    }
}

/// The workspace's merges that wait for approval and have no project but these.
pub(super) fn waiting(core: &Core, workspace: WorkspaceId, projects: &[ProjectSpec]) -> Vec<RunId> {
    let is_replaced = |run: &&Run| {
        run.spec.replaces.is_some()
            && run.spec.started_in == Some(workspace)
            && run.awaits_approval()
            && run
                .own_projects()
                .iter()
                .all(|old| projects.iter().any(|new| new.repo == old.spec.repo))
    };
    core.runs.values().map(|live| &live.run).filter(is_replaced).map(|run| run.id).collect()
}
