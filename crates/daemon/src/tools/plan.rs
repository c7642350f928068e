//! `propose_plan`: an agent words a run, and only a person starts it.

use std::{ffi::OsString, path::PathBuf};

use flowsmith_failure::Result;
use flowsmith_home::projects_in;
use flowsmith_protocol::{
    Answer, Ask, Dirty, GateId, Reply, RunId, RunPreview, SessionId, StageChoice, Tailoring, Tier,
    method::{RunRequest, RunStart},
    rpc::{Error, Reason},
};
use flowsmith_tools::turn::ProposePlan;

use super::{Caller, require_leave};
use crate::{auth::new_token, daemon::Core};

const WORKFLOW: &str = "standard";

impl Caller {
    pub(super) async fn propose(&self, proposed: ProposePlan) -> Result<String> {
        let daemon = &self.setting.daemon;
        let text = |(name, value): (&OsString, &OsString)| {
            Some((name.to_str()?.into(), value.to_str()?.into()))
        };
        let env = Some(self.setting.env.iter().filter_map(text).collect());
        let mut request = RunRequest { env, ..self.request(&proposed)? };
        let preview = |request: &RunRequest| {
            daemon.preview(RunRequest { dirty: Some(Dirty::Omit), ..request.clone() })
        };
        request.tailoring = tailor(&preview(&request).await?, &proposed)?;
        let plan = preview(&request).await?;
        let ask = Ask::Proposal {
            title: format!("Start a run of the workflow \"{}\"", plan.workflow),
            detail: describe(&plan, &proposed.approach),
            // A gate is stored, and shown to every client.
            request: Box::new(RunRequest { env: None, ..request.clone() }),
        };
        match self.ask(ask).await? {
            Reply::Answer { text: run } => return Ok(started(&run, "it, perhaps with changes,")),
            reply => require_leave(reply)?,
        }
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
        if preview(&request).await? != plan {
            return Err(Error::refused("the workflow has changed since the user saw it"));
        }
        let run = daemon.start(RunStart { command: new_token(), request }).await?.id;
        Ok(started(&run.to_string(), "it"))
    }

    fn request(
        &self,
        ProposePlan { task, workflow, repos, .. }: &ProposePlan,
    ) -> Result<RunRequest> {
        let (daemon, session) = (&self.setting.daemon, &self.setting.session);
        // A path could name a file that the agent rewrites between the person's look and the start.
        if workflow.contains(['/', '.']) {
            return Err(Error::invalid("name a workflow, not a file"));
        }
        let workspace = daemon.workspace_around(&daemon.core.lock(), &session.folder);
        let here: Vec<(String, PathBuf)> = match &workspace {
            Some(it) => it.projects.iter().map(|it| (it.name.clone(), it.repo.clone())).collect(),
            None => projects_in(&session.folder, &self.setting.env),
        };
        let locate = |repo: &String| {
            let named = here.iter().find(|(name, _)| is_same(name, repo));
            named.map_or_else(|| session.folder.join(repo), |(_, path)| path.clone())
        };
        Ok(RunRequest {
            folder: session.folder.clone(),
            task: task.clone(),
            workflow: Some(
                if workflow.trim().is_empty() { WORKFLOW } else { workflow.trim() }.into(),
            ),
            repos: match &repos[..] {
                [] => here.iter().map(|(_, path)| path.clone()).collect(),
                repos => repos.iter().map(locate).collect(),
            },
            workspace: workspace.map(|it| it.id),
            agent: Some(session.message.agent.clone()),
            model: session.message.model.clone(),
            // No step of a workflow that the agent could have written gets more.
            tier: Some(session.message.tier.max(Default::default())),
            chat: Some(session.id),
            ..RunRequest::default()
        })
    }
}

impl Core {
    /// Refuses an answer that names a run which is not there, while the proposal is still open.
    pub(crate) fn require_the_proposed_run(
        &mut self,
        chat: SessionId,
        gate: GateId,
        answer: &Answer,
    ) -> Result<()> {
        let gates = self.session(chat)?.session.gates();
        if let Answer::Text { text } = answer
            && let Ok(run) = text.parse::<RunId>()
            && gates.iter().any(|open| open.id == gate && open.proposal.is_some())
        {
            self.run_view(run)?;
        }
        Ok(())
    }
}

fn is_same(known: &str, given: &str) -> bool {
    known.to_lowercase() == given.trim().to_lowercase()
}

/// Those of `known` that `given` names, in their own order.
fn pick<'a>(
    noun: &str,
    known: impl Iterator<Item = &'a String>,
    given: &[String],
) -> Result<Vec<String>> {
    let mut known: Vec<_> = known.cloned().collect();
    if let Some(other) = given.iter().find(|name| !known.iter().any(|it| is_same(it, name))) {
        let known = known.join(", ");
        return Err(Error::invalid(format!("there is no {noun} `{other}`; there are: {known}")));
    }
    known.retain(|it| given.iter().any(|name| is_same(it, name)));
    Ok(known)
}

fn tailor(
    plan: &RunPreview,
    ProposePlan { stages, write_in, .. }: &ProposePlan,
) -> Result<Tailoring> {
    if plan.stages.is_empty() && !(stages.is_empty() && write_in.is_empty()) {
        return Err(Error::invalid(format!(
            "the workflow \"{}\" has no stages, so it takes neither `stages` nor `write_in`",
            plan.workflow
        )));
    }
    let kept = pick("stage", plan.stages.iter().map(|stage| &stage.id), stages)?;
    let projects = pick("project", plan.projects.iter().map(|project| &project.name), write_in)?;
    let mut tailoring = Tailoring::default();
    for stage in &plan.stages {
        if !kept.is_empty() && !kept.contains(&stage.id) {
            tailoring.without.push(stage.id.clone());
        } else if !projects.is_empty() && stage.tier != Tier::ReadOnly {
            let choice = StageChoice { projects: Some(projects.clone()), ..StageChoice::default() };
            tailoring.stages.insert(stage.id.clone(), choice);
        }
    }
    Ok(tailoring)
}

/// For a client that shows no launch card.
fn describe(plan: &RunPreview, approach: &str) -> String {
    let repos: Vec<_> = plan.projects.iter().map(|it| it.repo.display().to_string()).collect();
    let steps: Vec<_> = if plan.stages.is_empty() {
        let steps = plan.steps.iter();
        steps.map(|it| format!("{}{}  {}", "  ".repeat(it.depth + 1), it.id, it.title)).collect()
    } else {
        let stages = plan.stages.iter().map(|it| match it.tier {
            Tier::ReadOnly => format!("  {}  {}", it.id, it.title),
            _ => format!("  {}  {} (writes in {})", it.id, it.title, it.projects.join(", ")),
        });
        let hooks = plan
            .hooks
            .iter()
            .map(|it| format!("  {}  {} (hook)", it.id, it.command.as_ref().unwrap_or(&it.title)));
        stages.chain(hooks).collect()
    };
    format!(
        "{}\n\n{}\n\nIn {}:\n{}",
        plan.task,
        approach.trim(),
        repos.join(", "),
        steps.join("\n")
    )
}

fn started(run: &str, what: &str) -> String {
    format!(
        "The user started {what} as the run {run}, which goes on without you: do not do its work. \
         `flowsmith wait {run}` follows it."
    )
}
