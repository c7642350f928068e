//! The workflows that a run in some folder can name, each checked as a start would check it.

use std::{collections::BTreeSet, path::PathBuf};

use flowsmith_engine::Plan;
use flowsmith_failure::Result;
use flowsmith_library::{BUILTIN, Found, Library, Setting, arg_views};
use flowsmith_protocol::{
    method::{LibraryKind, RunRequest, WorkflowList, WorkflowSource, WorkflowView},
    rpc::Error,
};

use super::projects;
use crate::daemon::Daemon;

/// Clients start these for their own Check and Merge, by a name that no file can take over.
const OF_COMMANDS: [&str; 2] = ["check", "merge"];

impl Daemon {
    pub(crate) async fn list_workflows(
        &self,
        WorkflowList { folder, only }: WorkflowList,
    ) -> Result<Vec<WorkflowView>> {
        let found = self.projects_at(folder.clone()).await?;
        let library = self.library(Some(&found[0].root))?;
        let projects: Vec<_> = found.iter().map(|project| project.name.as_str()).collect();
        let setting = Setting { projects: &projects, ..Setting::default() };
        if let Some(name) = only {
            let workflow = library.workflow(Some(&name), &folder)?;
            let plan = library.load(&workflow, setting)?.plan;
            return Ok(vec![view(name, workflow.shelf.source, Ok(plan))]);
        }
        let (mut views, mut taken) = (Vec::new(), BTreeSet::new());
        for shelf in library.shelves() {
            for item in shelf.items(LibraryKind::Workflow) {
                let mut name = item.name();
                // Of the files that share a name, a run gets the first.
                let is_hidden = !taken.insert(name.to_lowercase());
                if shelf.source == WorkflowSource::BuiltIn {
                    if is_hidden || OF_COMMANDS.contains(&&*name) {
                        name.insert_str(0, BUILTIN);
                    }
                } else if is_hidden {
                    continue;
                }
                let load = |source| library.load(&Found { source, shelf: shelf.clone() }, setting);
                let plan = item.read().and_then(load).map(|it| it.plan);
                if !plan.as_ref().is_ok_and(|plan| plan.is_part) {
                    views.push(view(name, shelf.source, plan));
                }
            }
        }
        Ok(views)
    }

    /// What a run in `folder` could name; without one, what is the person's or shipped.
    pub(crate) async fn library_in(&self, folder: Option<PathBuf>) -> Result<Library> {
        match folder {
            Some(folder) => self.library(Some(&self.projects_at(folder).await?[0].root)),
            None => self.library(None),
        }
    }

    async fn projects_at(&self, folder: PathBuf) -> Result<Vec<projects::Found>> {
        if !folder.is_absolute() {
            let why = format!("there is no folder {}", folder.display());
            return Err(Error::invalid(why).hint("Give a folder's whole path."));
        }
        let git = self.git.with_env(self.env_or_own(None).await);
        let workspaces = self.workspace_views(&mut self.core.lock())?;
        let workspace =
            workspaces.iter().find(|it| it.folder == folder && !it.archived).map(|it| it.id);
        let mut request = RunRequest { folder, workspace, ..RunRequest::default() };
        let workspace = self.enter_workspace(&mut request)?;
        projects::find(&git, &request, workspace.as_ref()).await
    }
}

fn view(name: String, source: WorkflowSource, plan: Result<Plan>) -> WorkflowView {
    let stages = plan.iter().flat_map(Plan::stages).map(|stage| stage.title.clone()).collect();
    let (description, needs_task, args, problem) = match plan {
        Ok(plan) => (plan.description, plan.needs_task, plan.args, None),
        Err(error) => (None, false, Vec::new(), Some(error.message)),
    };
    WorkflowView { name, description, source, needs_task, stages, args: arg_views(args), problem }
}
