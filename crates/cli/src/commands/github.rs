//! `github`: shows a workflow and settings, and applies them once the person agrees. It needs no daemon.

use flowsmith_github::{FileChange, Project, WantedSettings};
use flowsmith_protocol::rpc::Error;
use serde_json::json;

use crate::{
    Exit, Result,
    args::{GithubCommand, GithubTask},
    context::{env_without, folder},
    render::github as render,
    ui::{Keyboard, Out},
};

pub async fn execute(out: &Out, GithubCommand::Github(task): GithubCommand) -> Result<Exit> {
    let (args, ci, wanted) = match task {
        GithubTask::Setup { common, ci, settings } => (common, Some(ci), Some(settings)),
        GithubTask::Ci { common, ci } => (common, Some(ci), None),
        GithubTask::Settings { common, settings } => (common, None, Some(settings)),
    };
    let project = Project::around(&folder()?, &env_without(|_| false), &args.file)?;
    let (mut workflow, mut settings) = (None, None);
    if ci.is_some() {
        workflow = Some(project.plan_workflow().await?);
    }
    if let Some(it) = wanted {
        let (branch, checks, protects) = (it.branch, it.check, !it.no_protection);
        let wanted = WantedSettings {
            branch,
            checks,
            reviews: it.reviews,
            squash_only: it.squash_only,
            protects,
        };
        settings = Some(project.plan_settings(&wanted, workflow.as_ref()).await?);
    }
    let mut text = render::plan(workflow.as_ref(), settings.as_ref());
    let value = |applied| json!({"workflow": workflow, "repository": settings, "applied": applied});
    let workflow = workflow.as_ref().filter(|it| it.change != FileChange::None);
    let settings = settings.as_ref().filter(|it| !it.is_empty());
    if args.dry_run || (workflow.is_none() && settings.is_none()) {
        return out.result(&value(false), &text).map(|()| Exit::DONE);
    }
    let is_forced = ci.is_some_and(|it| it.force);
    let replaced = workflow.filter(|it| it.change == FileChange::Replace && !is_forced);
    if replaced.is_some() || (settings.is_some() && !args.yes) {
        out.tell(&std::mem::take(&mut text));
        if !out.can_ask
            || Keyboard::new().pick(out, "Go ahead?", &["yes", "no"]).await != Some("yes")
        {
            return Err(match replaced {
                Some(it) => Error::refused(format!(
                    "{} has another workflow, so nothing was changed",
                    it.path.display()
                ))
                .hint("`--force` replaces it, and `--file NAME` writes beside it."),
                None => Error::refused("nothing was changed").hint("Add `--yes` to go ahead."),
            });
        }
    }
    // The file comes first: a check that is required and has no workflow would hold every pull request.
    workflow.map_or(Ok(()), |it| project.write(it))?;
    if let Some(settings) = settings {
        project.apply(settings).await?;
    }

    out.result(&value(true), text.append(render::done(workflow, settings))).map(|()| Exit::DONE)
}
