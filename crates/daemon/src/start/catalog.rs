//! Loads the workflow that a run asks for, with the hooks of its workspace.

use flowsmith_failure::Result;
use flowsmith_library::{BUILTIN, Loaded, Setting};
use flowsmith_protocol::{method::RunRequest, rpc::Error};

use super::projects::Found;
use crate::{daemon::Daemon, workspaces::HOOKS_WORKFLOW};

/// A request's workflow, as a start would load it.
pub(crate) struct Read {
    pub(crate) label: String,
    pub(crate) loaded: Loaded,
    /// The top of its project.
    pub(crate) root: std::path::PathBuf,
    /// Without the project's files, the request would give another plan or none.
    pub(crate) needs_project: bool,
}

impl Daemon {
    pub(crate) async fn read_workflow(&self, request: &RunRequest) -> Result<Read> {
        let git = self.git.with_env(self.env_or_own(None).await);
        let mut found = super::projects::find(&git, request, None).await?;
        let (label, loaded) = self.load_workflow(request, &found)?;
        let root = std::mem::replace(&mut found[0].root, self.paths.scheduled().join(".nowhere"));
        let alone = self.load_workflow(request, &found);
        let needs_project = !alone.is_ok_and(|(own, it)| own == label && it.plan == loaded.plan);
        Ok(Read { label, loaded, root, needs_project })
    }

    /// Also gives the label of its file. `projects` has at least one.
    pub(super) fn load_workflow(
        &self,
        request: &RunRequest,
        projects: &[Found],
    ) -> Result<(String, Loaded)> {
        let mut library = self.library(Some(&projects[0].root))?;
        library.keeps_parts = request.workflow.as_ref().is_some_and(|it| it.starts_with(BUILTIN));
        let workspace = request.workspace.map(|id| self.core.lock().ledger.workspace(id));
        let workspace = workspace.transpose()?.unwrap_or_default();
        let names: Vec<_> = projects.iter().map(|project| project.name.as_str()).collect();
        let setting = Setting { projects: &names, hooks: &[], tailoring: Some(&request.tailoring) };
        if request.workflow.as_deref() == Some(HOOKS_WORKFLOW) {
            let hooks = &workspace.first_hooks();
            let plan = library.load_workspace_hooks(Setting { hooks, ..setting })?;
            let plan = plan.ok_or_else(|| {
                Error::refused("there are no hooks for a new workspace here")
                    .hint("Name a workspace that has some, with `--workspace`.")
            })?;
            return Ok((
                HOOKS_WORKFLOW.into(),
                Loaded { plan, warnings: Vec::new(), has_spell: false },
            ));
        }
        let workflow = library.workflow(request.workflow.as_deref(), &request.folder)?;
        let setting = Setting { hooks: &workspace.run_hooks(), ..setting };
        let loaded = library.load(&workflow, setting)?;
        library.require_no_further(request, (&workflow, &loaded.plan), setting)?;
        Ok((workflow.source.label, loaded))
    }
}
