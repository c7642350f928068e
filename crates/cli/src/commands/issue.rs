//! `issue` and `epic`: looks the issue up, and starts or takes up the run of its workflow.

use std::collections::BTreeMap;

use flowsmith_protocol::{
    Dirty, Landing, RunPreview, RunStatus, RunView, WorkState,
    method::{
        Control, Ensured, EnsuredBy, IssueGet, IssueView, RunControl, RunEnsure, RunGet, RunPlan,
        RunRequest, RunStart,
    },
    rpc::{Error, Reason},
};
use serde_json::json;

use super::trust;
use crate::{
    Exit, Result,
    args::{AgentArgs, EpicArgs, EpicCommand, IssueArgs, IssueCommand, Named, Strategy, WorkArgs},
    context::{Context, command_id, environment, folder, standpoint},
    follow::{self, Gates},
    render::{self, issue::runs_of},
    ui::{Text, Tone},
};

/// The step of the `issue` workflow that reads CI and reviews.
const FOLLOW: &str = "follow";

pub async fn execute(cx: &mut Context<'_>, command: IssueCommand) -> Result<Exit> {
    match command {
        IssueCommand::Issue(args) => issue(cx, *args).await,
        IssueCommand::Epic(mut args) => match (args.command.take(), args.epic.take()) {
            (Some(EpicCommand::Status { epic }), _) => {
                let epic = find_epic(cx, &epic).await?;
                cx.out.result(&epic, &render::issue::stories(&epic)).map(|()| Exit::DONE)
            }
            (Some(EpicCommand::Reset { epic, dry_run }), _) => reset(cx, &epic, dry_run).await,
            (None, Some(named)) => epic(cx, &named, *args).await,
            (None, None) => Err(Error::invalid("the epic's number is missing")),
        },
    }
}

async fn issue(cx: &mut Context<'_>, args: IssueArgs) -> Result<Exit> {
    let issue = find(cx, &args.issue, false).await?;
    let (number, only_reads) = (issue.number, args.research || args.ticket);
    if issue.is_closed && !args.research {
        return Err(Error::refused(format!("#{number} is closed"))
            .hint(format!("Reopen it to work on it: {}", issue.url)));
    }
    cx.out.progress(&render::issue::heading(&issue));
    if issue.is_epic && !only_reads {
        cx.out.tell(&render::warning(&format!(
            "#{number} looks like an epic. `flowsmith epic {number}` would do its stories one by one."
        )));
    }
    let shipped = if only_reads { "builtin:ticket" } else { "builtin:issue" };
    let mut request = request(args.workflow.as_deref().unwrap_or(shipped), number, &args.work)?;
    request.args.extend(args.research.then(|| ("research_only".into(), "true".into())));
    require_seated(cx, &request, &args.work).await?;
    request.base = args.base;
    let plan = cx.daemon.call(&RunPlan { lenient: None, request: request.clone() }).await?;
    if args.work.dry_run {
        let text = render::plan::dry_run(&plan);
        return cx.out.result(&json!({"issue": issue, "plan": plan}), &text).map(|()| Exit::DONE);
    }
    let run = if only_reads {
        cx.daemon.call(&RunStart { command: command_id(), request }).await?
    } else {
        ensure(cx, RunEnsure { again: Some(FOLLOW.into()), afresh: false, request }, Some(plan))
            .await?
    };
    watch(cx, run, &args.work).await
}

async fn epic(cx: &mut Context<'_>, named: &Named, args: EpicArgs) -> Result<Exit> {
    let merges = args.strategy == Strategy::AutoMerge;
    if !merges && (args.admin || args.method.is_some()) {
        return Err(Error::invalid(
            "--admin and --method are about merges, and single-branch makes none",
        )
        .hint("Add `--strategy auto-merge`, or leave them out."));
    }
    let epic = find_epic(cx, named).await?;
    let strategy = if merges { "auto-merge" } else { "single-branch" };
    let mut request = request("builtin:epic", epic.number, &args.work)?;
    let own = [
        ("strategy", Some(strategy.into())),
        ("onto", args.base),
        ("method", args.method),
        ("admin", args.admin.then(|| "true".into())),
    ];
    require_seated(cx, &request, &args.work).await?;
    let story = story_plan(cx, &request).await;
    request.args.extend(given(own));
    let mut text = render::issue::stories(&epic);
    text.append(render::issue::strategy(&epic, merges, args.admin));
    if args.work.dry_run {
        let plan = cx.daemon.call(&RunPlan { lenient: None, request }).await?;
        text.append(story.as_ref().map(render::plan::summary).unwrap_or_default());
        text.put(Tone::Dim, "This was a dry run: nothing has changed.").end();
        let all = json!({"epic": epic, "strategy": strategy, "plan": plan});
        return cx.out.result(&all, &text).map(|()| Exit::DONE);
    }
    cx.out.progress(&text);
    let run = ensure(cx, RunEnsure { again: None, afresh: true, request }, story).await?;
    let exit = watch(cx, run, &args.work).await?;
    // The work is over, so a failure to look again is not the epic's.
    if exit == Exit::DONE
        && !args.work.detach
        && !cx.out.json
        && let Ok(epic) = find_epic(cx, named).await
    {
        cx.out.progress(&render::issue::stories(&epic));
    }
    Ok(exit)
}

async fn reset(cx: &mut Context<'_>, named: &Named, is_dry: bool) -> Result<Exit> {
    let epic = find_epic(cx, named).await?;
    let own = runs_of(&epic, epic.number).filter(|it| !it.status.has_ended());
    let stopped: Vec<_> = own.map(|it| it.id).collect();
    let (mut discarded, mut kept) = (Vec::new(), Vec::new());
    let open = epic.stories.iter().filter(|it| !it.is_closed);
    for run in open.flat_map(|story| runs_of(&epic, story.number)) {
        if run.work == WorkState::Open {
            let view = cx.daemon.call(&RunGet { run: run.id }).await?;
            match view.projects.into_iter().find_map(|it| it.pull_request) {
                Some(url) => kept.push((run.id, url)),
                None if view.worktrees.is_empty() || run.status == RunStatus::Done => {}
                None => discarded.push(run.id),
            }
        }
    }
    let aborts = stopped.iter().map(|&run| (run, Control::Abort));
    for (run, action) in aborts.chain(discarded.iter().map(|&run| (run, Control::Discard))) {
        if !is_dry {
            cx.daemon.call(&RunControl { command: command_id(), run, action, env: None }).await?;
        }
    }
    let text = render::issue::reset(&epic, (&stopped, &discarded, &kept), is_dry);
    let kept: Vec<_> = kept.iter().map(|(run, _)| run).collect();
    let all = json!({"stopped": stopped, "discarded": discarded, "kept": kept});
    cx.out.result(&all, &text).map(|()| Exit::DONE)
}

async fn find(cx: &mut Context<'_>, named: &Named, stories: bool) -> Result<IssueView> {
    let number = named.number;
    let issue = cx.daemon.call(&IssueGet { number, stories, at: standpoint()? }).await?;
    let place = |url: &str| url.rsplit("://").next().unwrap_or(url).to_lowercase();
    if let Some(repo) = &named.repo
        && !place(&issue.url).starts_with(&format!("{}/", place(repo).trim_start_matches("www.")))
    {
        return Err(Error::refused(format!(
            "that issue is in {repo}, which is not this repository"
        ))
        .hint("Run the command in a clone of that one."));
    }
    if issue.is_pull_request {
        return Err(Error::refused(format!("#{number} is a pull request"))
            .hint("Give the number of the issue that it is for."));
    }
    Ok(issue)
}

async fn find_epic(cx: &mut Context<'_>, named: &Named) -> Result<IssueView> {
    let epic = find(cx, named, true).await?;
    if !epic.stories.is_empty() {
        return Ok(epic);
    }
    let (number, what) = (epic.number, if epic.is_epic { "lists no story" } else { "is no epic" });
    let reasons: String = epic.left_out.iter().map(|it| format!("; {it}")).collect();
    Err(Error::refused(format!("#{number} {what}{reasons}")).hint(format!(
        "Add lines such as `- [ ] #12` or sub-issues, or do it whole with `flowsmith issue {number}`."
    )))
}

fn given<const N: usize>(args: [(&str, Option<String>); N]) -> BTreeMap<String, String> {
    args.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}

/// The task holds no word of the issue's, since it reaches prompts unfenced.
fn request(workflow: &str, number: u64, work: &WorkArgs) -> Result<RunRequest> {
    let AgentArgs { agent, model, effort, tier, .. } = &work.who;
    Ok(RunRequest {
        folder: folder()?,
        task: format!("#{number}"),
        workflow: Some(workflow.into()),
        agent: agent.clone(),
        model: model.clone(),
        effort: effort.clone(),
        tier: *tier,
        continuity: work.who.continuity(),
        args: given([
            ("swarm", work.swarm.then(|| "true".into())),
            ("hive", work.hive.then(|| "true".into())),
            ("agents", work.agents.clone()),
            ("seats", work.seats.map(|it| it.to_string())),
            ("rounds", work.rounds.map(|it| it.to_string())),
            ("ticket", work.no_ticket.then(|| "false".into())),
        ]),
        // What lies uncommitted in the checkout is no part of an issue's pull request.
        dirty: Some(Dirty::Omit),
        env: environment(),
        ..RunRequest::default()
    })
}

/// A seat's agent is first needed after the research, which is too late to learn that it is missing.
async fn require_seated(cx: &mut Context<'_>, request: &RunRequest, work: &WorkArgs) -> Result<()> {
    let seated = work.agents.iter().flat_map(|all| all.split(',')).map(str::trim);
    for agent in seated.filter(|it| !it.is_empty()) {
        let request = RunRequest {
            workflow: Some("builtin:ticket".into()),
            agent: Some(agent.into()),
            args: BTreeMap::new(),
            ..request.clone()
        };
        cx.daemon.call(&RunPlan { lenient: None, request }).await?;
    }
    Ok(())
}

/// How a story would run, if the checkout can stand in for the epic's branch: a detached one cannot.
async fn story_plan(cx: &mut Context<'_>, epic: &RunRequest) -> Option<RunPreview> {
    let (workflow, landing) = (Some("builtin:issue".into()), Some(Landing::Merge));
    let request = RunRequest { workflow, landing, ..epic.clone() };
    let mut plan = cx.daemon.call(&RunPlan { lenient: None, request }).await.ok()?;
    plan.projects.iter_mut().for_each(|project| project.base = None);
    Some(plan)
}

/// `plan` is shown for a new run.
async fn ensure(
    cx: &mut Context<'_>,
    wanted: RunEnsure,
    plan: Option<RunPreview>,
) -> Result<RunView> {
    let Ensured { how, run } = loop {
        match cx.daemon.call(&wanted).await {
            Err(error)
                if cx.out.can_ask
                    && error.data.reason == Reason::Untrusted
                    && trust::ask_for_all(cx, &wanted.request).await? => {}
            other => break other?,
        }
    };
    if let Some(plan) = plan.filter(|_| matches!(how, EnsuredBy::Started)) {
        cx.out.progress(&render::plan::summary(&plan));
        plan.warnings.iter().for_each(|message| cx.out.progress(&render::warning(message)));
    }
    let (id, kept) = (run.id, "with the flags that it was started with");
    let words = match how {
        EnsuredBy::Started => format!("Started run {id}"),
        EnsuredBy::Found => format!("Following run {id}, {kept}"),
        EnsuredBy::Resumed => format!("Resumed run {id}, {kept}"),
        EnsuredBy::Rewound => format!("Run {id} looks at its pull request again, {kept}"),
    };
    cx.out.progress(Text::default().end().put(Tone::Strong, words).end());
    Ok(run)
}

async fn watch(cx: &mut Context<'_>, run: RunView, work: &WorkArgs) -> Result<Exit> {
    if work.detach {
        cx.out.result(&run, render::run::headline(&run).append(render::run::next(&run)))?;
        return Ok(Exit::DONE);
    }
    Ok(follow::exit(follow::follow(cx, run.id, Gates::Ask).await?.as_ref()))
}
