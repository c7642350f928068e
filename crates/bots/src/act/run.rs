//! Lists workflows, and starts, aborts and resumes runs.

use flowsmith_protocol::{
    RunId, WorkspaceId,
    method::{Control, RunControl, RunRequest, RunStart, WorkflowList},
    rpc::{Error, Reason},
};

use super::{Caller, Result};
use crate::{command::folded, show};

impl Caller<'_> {
    pub(super) async fn workflows(&self) -> Result<String> {
        let folder = self.place(None).await?.folder;
        let all = self.call(&WorkflowList { folder, only: None }).await?;
        Ok(show::lines(all.iter().filter(|it| it.problem.is_none()).map(|it| {
            let about = it.description.as_ref().map(|it| format!(" · {it}")).unwrap_or_default();
            show::line(&format!("{}{about}", it.name))
        })))
    }

    pub(super) async fn start(
        &self,
        workspace: Option<WorkspaceId>,
        options: Vec<(String, String)>,
        task: String,
    ) -> Result<String> {
        self.require::<RunStart>()?;
        let (tongue, place) = (self.tongue(), self.place(workspace).await?);
        let (folder, workspace) = (place.folder, place.workspace);
        let mut request = RunRequest { folder, workspace, task, ..RunRequest::default() };
        for (name, value) in options {
            match &*folded(&name) {
                "workflow" | "工作流" => request.workflow = Some(value),
                "agent" => request.agent = Some(value),
                "model" | "模型" => request.model = Some(value),
                "dirty" => request.dirty = Some(folded(&value).parse().map_err(Error::invalid)?),
                _ => _ = request.args.insert(name, value),
            }
        }
        let started = self.call(&RunStart { command: self.command_id.clone(), request }).await;
        let run = started.map_err(|error| match error.data.reason {
            Reason::Dirty => error.hint(say!(
                tongue,
                "Before the task, put dirty=include to take them along, or dirty=omit to leave them.",
                "在任务前加上 dirty=include 带上这些改动，或加上 dirty=omit 不带。",
            )),
            _ => error,
        })?;
        let (id, workflow) = (run.id, show::line(&run.workflow));
        let started = say!(tongue, "Started {id} ({workflow}).", "已启动 {id}（{workflow}）。");
        Ok(show::lines([started].into_iter().chain(run.warnings.iter().map(|it| show::line(it)))))
    }

    async fn control(&self, run: RunId, action: Control) -> Result<()> {
        let control = RunControl { command: self.command_id.clone(), run, action, env: None };
        self.call(&control).await.map(drop)
    }

    pub(super) async fn abort(&self, run: RunId) -> Result<String> {
        self.control(run, Control::Abort).await?;
        Ok(say!(
            self.tongue(),
            "Aborted {run}. Its work is kept, and resume {run} goes on.",
            "已中止 {run}。改动已保留，发送“恢复 {run}”可继续。",
        ))
    }

    pub(super) async fn resume(&self, run: RunId) -> Result<String> {
        self.control(run, Control::Resume).await?;
        Ok(say!(self.tongue(), "Resumed {run}.", "已恢复 {run}。"))
    }
}
