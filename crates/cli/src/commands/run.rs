//! `run` and `check`: shows what will happen, settles what stops the start, starts and follows.

use flowsmith_protocol::{
    Dirty, RunStatus, RunView, Verification,
    method::{RunPlan, RunRequest, RunStart},
    rpc::{Error, Reason},
};

use super::trust;
use crate::{
    Exit, Result,
    args::{AgentArgs, RunArgs},
    context::{Context, absolute, any_folder, command_id, environment, folder, folder_or},
    follow::{self, Gates, follow},
    launch::{self, Offers},
    panes, render,
    ui::{Text, Tone},
};

pub async fn run(cx: &mut Context<'_>, args: RunArgs, flags: Vec<String>) -> Result<Exit> {
    if flags == [crate::flags::HELP]
        && let Some(name) = &args.workflow
    {
        let workflow = launch::workflow(cx, &any_folder()?, name).await?;
        return cx.out.result(&workflow, &render::workflow::help(&workflow)).map(|()| Exit::DONE);
    }
    let continuity = args.who.continuity();
    let AgentArgs { agent, model, effort, tier, .. } = args.who;
    let workspace = super::workspace::flag(cx, args.workspace.as_deref()).await?;
    let repos: Vec<_> = args.repo.iter().map(|repo| absolute(repo)).collect::<Result<_>>()?;
    let named = workspace.as_ref().map(|it| &it.folder).or(repos.first());
    let request = RunRequest {
        folder: folder_or(named.map(|it| it.as_path()))?,
        workspace: workspace.map(|it| it.id),
        task: args.task.unwrap_or_default(),
        workflow: args.workflow,
        repos,
        base: args.base,
        agent,
        model,
        effort,
        tier,
        continuity,
        args: args.arg.into_iter().collect(),
        flags,
        dirty: args.dirty,
        tailoring: args.tailoring.into(),
        landing: args.landing,
        env: environment(),
        ..RunRequest::default()
    };
    if args.dry_run {
        return dry_run(cx, request).await;
    }
    let run = start(cx, request).await?;
    if args.detach {
        return detached(cx, &run);
    }
    Ok(follow::exit(panes::follow(cx, run.id, Gates::Ask, args.panes).await?.as_ref()))
}

pub fn detached(cx: &Context<'_>, run: &RunView) -> Result<Exit> {
    cx.out
        .result(run, render::run::headline(run).append(render::run::next(run)))
        .map(|()| Exit::DONE)
}

pub async fn check(cx: &mut Context<'_>, is_dry: bool) -> Result<Exit> {
    let request = RunRequest {
        folder: folder()?,
        workflow: Some("builtin:check".into()),
        env: environment(),
        ..RunRequest::default()
    };
    if is_dry {
        return dry_run(cx, request).await;
    }
    let id = start(cx, request).await?.id;
    let run = follow(cx, id, Gates::Ask).await?;
    let Some(run) = run.as_ref().filter(|run| run.status == RunStatus::Done) else {
        return Ok(follow::exit(run.as_ref()));
    };
    let (cause, hint) = match run.verification {
        Verification::Verified => return Ok(Exit::DONE),
        Verification::Failed => {
            ("a check failed", format!("`flowsmith logs {id}` has all its output."))
        }
        Verification::Stale => {
            ("the files changed while the checks ran", "Run `flowsmith check` again.".into())
        }
        Verification::Unverified => (
            "there are no checks to run",
            "List them under `checks:` in .flowsmith/config.yaml.".into(),
        ),
    };
    cx.out.tell(&render::problem(cause, Some(&hint)));
    Ok(Exit::FAILED)
}

pub async fn dry_run(cx: &mut Context<'_>, request: RunRequest) -> Result<Exit> {
    let plan = cx.daemon.call(&RunPlan { lenient: None, request }).await?;
    cx.out.result(&plan, &render::plan::dry_run(&plan))?;
    Ok(Exit::DONE)
}

pub async fn start(cx: &mut Context<'_>, mut request: RunRequest) -> Result<RunView> {
    let mut offers = Offers::default();
    loop {
        let error = match try_start(cx, &mut request, &mut offers).await {
            Err(error) if cx.out.can_ask => error,
            other => return other,
        };
        match error.data.reason {
            Reason::Dirty if request.dirty.is_none() => {
                request.dirty = Some(ask_dirty(cx, &error).await?)
            }
            Reason::Untrusted if trust::ask_for_all(cx, &request).await? => {}
            _ => return Err(error),
        }
    }
}

async fn try_start(
    cx: &mut Context<'_>,
    request: &mut RunRequest,
    offers: &mut Offers,
) -> Result<RunView> {
    // The default workflow has nothing to say to a script, which need not wait for a preview.
    if !cx.out.json || request.workflow.is_some() {
        let plan = loop {
            let plan = cx.daemon.call(&RunPlan { lenient: None, request: request.clone() }).await?;
            if let Some(run) = offers.resume(cx, &plan).await? {
                return Ok(run);
            }
            if !offers.switch(cx, &plan, request).await? {
                break plan;
            }
        };
        cx.out.progress(&render::plan::summary(&plan));
        plan.warnings.iter().for_each(|message| cx.out.progress(&render::warning(message)));
        super::credentials::ask_for_missing(cx, &plan.credentials).await?;
    }
    let run = cx.daemon.call(&RunStart { command: command_id(), request: request.clone() }).await?;
    cx.out
        .progress(Text::default().end().put(Tone::Strong, format!("Started run {}", run.id)).end());
    Ok(run)
}

async fn ask_dirty(cx: &mut Context<'_>, error: &Error) -> Result<Dirty> {
    cx.out.tell(&render::warning(&error.message));
    let question =
        "Include them in the run's worktree? Your own files stay as they are either way.";
    let word = cx.keyboard.pick(cx.out, question, &["include", "omit", "cancel"]).await;
    word.and_then(|word| word.parse().ok()).ok_or_else(|| {
        Error::refused("nothing was started").hint("Commit or stash the changes, and start again.")
    })
}
