//! `propose_plan`: an agent words a run, and only a person starts it.

use flowsmith_protocol::{
    Dirty,
    method::{RunRequest, RunStart},
    rpc::{Error, Reason},
};

use super::{Caller, table::ProposePlan};
use crate::{auth::new_token, failure::Result};

impl Caller {
    pub(super) async fn propose(
        &self,
        ProposePlan { task, approach, workflow, repos }: ProposePlan,
    ) -> Result<String> {
        let (daemon, session) = (&self.setting.daemon, &self.setting.session);
        // A path could name a file that the agent rewrites between the person's look and the start.
        if workflow.contains(['/', '.']) {
            return Err(Error::invalid("name a workflow, not a file"));
        }
        let text = |(name, value): (&std::ffi::OsString, &std::ffi::OsString)| {
            Some((name.to_str()?.into(), value.to_str()?.into()))
        };
        let mut request = RunRequest {
            folder: session.folder.clone(),
            task,
            workflow: Some(workflow).filter(|name| !name.is_empty()),
            repos: repos.iter().map(|repo| session.folder.join(repo)).collect(),
            agent: Some(session.message.agent.clone()),
            model: session.message.model.clone(),
            // No step of a workflow that the agent could have written gets more.
            tier: Some(session.message.tier.max(Default::default())),
            env: Some(self.setting.env.iter().filter_map(text).collect()),
            ..RunRequest::default()
        };
        let plan =
            daemon.preview(RunRequest { dirty: Some(Dirty::Omit), ..request.clone() }).await?;
        let repos: Vec<_> =
            plan.projects.iter().map(|project| project.repo.display().to_string()).collect();
        let steps: Vec<_> = plan
            .steps
            .iter()
            .map(|step| format!("{}{}  {}", "  ".repeat(step.depth + 1), step.id, step.title))
            .collect();
        let detail = format!(
            "{}\n\n{}\n\nIn {}:\n{}",
            plan.task,
            approach.trim(),
            repos.join(", "),
            steps.join("\n")
        );
        self.permission(format!("Start a run of the workflow \"{}\"", plan.workflow), detail)
            .await?;
        if let Err(error) = daemon.preview(request.clone()).await
            && error.data.reason == Reason::Dirty
        {
            let options = Dirty::WORDS.iter().map(|word| (*word).into()).collect();
            request.dirty = self
                .question(format!("{error}. Include them in the run?"), options)
                .await?
                .parse()
                .ok();
        }
        if daemon.preview(RunRequest { dirty: Some(Dirty::Omit), ..request.clone() }).await? != plan
        {
            return Err(Error::refused("the workflow has changed since the user saw it"));
        }
        let run = daemon.start(RunStart { command: new_token(), request }).await?.id;
        Ok(format!(
            "The user started it as the run {run}, which goes on by itself. `flowsmith wait {run}` follows it."
        ))
    }
}
