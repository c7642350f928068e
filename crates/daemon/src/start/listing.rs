//! The workflows that a run in some folder can name, each checked as a start would check it.

use std::collections::BTreeSet;

use flowsmith_engine::{Arg, Plan, Source};
use flowsmith_protocol::method::{
    RunRequest, WorkflowArg, WorkflowList, WorkflowSource, WorkflowView,
};
use serde_json::Value;

use super::{
    catalog::{BUILTIN, DEFAULT, SHIPPED, Workflows, files_in, read},
    projects,
};
use crate::{daemon::Daemon, failure::Result};

impl Daemon {
    pub(crate) async fn list_workflows(
        &self,
        WorkflowList { folder }: WorkflowList,
    ) -> Result<Vec<WorkflowView>> {
        let git = self.git.with_env(self.env_or_own(None).await);
        let workspaces = self.workspace_views(&mut self.core.lock())?;
        let workspace =
            workspaces.iter().find(|it| it.folder == folder && !it.archived).map(|it| it.id);
        let mut request = RunRequest { folder, workspace, ..RunRequest::default() };
        let workspace = self.enter_workspace(&mut request)?;
        let found = projects::find(&git, &request, workspace.as_ref()).await?;
        let workflows = Workflows::of(&found, &self.paths);
        let specs = self.config()?.specs();
        let load =
            |source: Result<Source>| workflows.load(&source?, &specs, &found, &Default::default());

        // Of the files that share a name, a run gets the first.
        let (mut views, mut taken) = (Vec::new(), BTreeSet::new());
        for (source, folder) in
            [(WorkflowSource::Project, &workflows.project), (WorkflowSource::User, &workflows.user)]
        {
            for (name, path) in files_in(folder) {
                if taken.insert(name.to_ascii_lowercase()) {
                    views.push(view(name, source, load(read(&path))));
                }
            }
        }
        for &(name, _) in SHIPPED {
            let is_plain = name == DEFAULT && !taken.contains(name);
            let name = if is_plain { name.into() } else { format!("{BUILTIN}{name}") };
            let plan = load(workflows.first(Some(&name), &request.folder));
            views.push(view(name, WorkflowSource::BuiltIn, plan));
        }
        Ok(views)
    }
}

fn view(name: String, source: WorkflowSource, plan: Result<Plan>) -> WorkflowView {
    let stages = plan.iter().flat_map(Plan::stages).map(|stage| stage.title.clone()).collect();
    let (description, needs_task, args, problem) = match plan {
        Ok(plan) => (plan.description, plan.needs_task, plan.args, None),
        Err(error) => (None, false, Vec::new(), Some(error.message)),
    };
    let arg = |Arg { name, kind, default, description }| WorkflowArg {
        name,
        kind: kind.to_string(),
        description,
        default: default.map(|value| match value {
            Value::String(text) => text,
            other => other.to_string(),
        }),
    };
    WorkflowView {
        name,
        description,
        source,
        needs_task,
        stages,
        args: args.into_iter().map(arg).collect(),
        problem,
    }
}
