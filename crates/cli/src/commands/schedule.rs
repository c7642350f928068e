//! `schedule`: makes, shows and controls schedules.

use flowsmith_protocol::{
    ScheduleId,
    method::{
        SPELL, ScheduleAction, ScheduleBudget, ScheduleControl, ScheduleCreate, ScheduleExecutions,
        ScheduleList, ScheduleView, ScheduledWork, Timing, TimingKind,
    },
    rpc::{Error, Reason},
};

use crate::{
    Exit, Result,
    args::{ScheduleArgs, ScheduleCommand},
    context::{Context, absolute, command_id, folder},
    follow::{self, Gates},
    render::{self, schedule as show},
    target::aimed,
    ui::{Text, Tone},
};

const EXECUTIONS_SHOWN: usize = 10;

pub async fn execute(cx: &mut Context<'_>, command: Option<ScheduleCommand>) -> Result<Exit> {
    match command.unwrap_or(ScheduleCommand::List) {
        ScheduleCommand::Create(args) => create(cx, *args).await?,
        ScheduleCommand::List => {
            let all = list(cx).await?;
            cx.out.result(&all, &show::list(&all))?;
        }
        ScheduleCommand::Show { schedule } => {
            let limit = Some(EXECUTIONS_SHOWN);
            let view = list(cx).await?.into_iter().find(|it| it.id == schedule);
            let past =
                cx.daemon.call(&ScheduleExecutions { schedule: Some(schedule), limit }).await?;
            let view = view.ok_or(Error::new(Reason::NotFound, format!("{schedule} is gone")))?;
            let mut text = show::facts(&view, &Vec::from_iter(view.next_at));
            cx.out.result(&view, text.end().append(show::executions(&past)))?;
        }
        ScheduleCommand::Executions { schedule, named, limit } => {
            let params = ScheduleExecutions { schedule: schedule.or(named), limit: Some(limit) };
            let all = cx.daemon.call(&params).await?;
            cx.out.result(&all, &show::executions(&all))?;
        }
        ScheduleCommand::Run { schedule, detach } => {
            let view = control(cx, schedule, ScheduleAction::Run).await?;
            let run = view.last.as_ref().and_then(|it| it.run);
            let run = run.ok_or_else(|| Error::failed(format!("{schedule} names no run")))?;
            if !detach {
                let ended = crate::panes::follow(cx, run, Gates::Ask, false).await?;
                return Ok(follow::exit(ended.as_ref()));
            }
            cx.out.result(&view, &Text::of(Tone::Plain, format!("Started {run}.")))?;
        }
        ScheduleCommand::Enable { schedule } => {
            change(cx, schedule, ScheduleAction::Enable).await?
        }
        ScheduleCommand::Disable { schedule } => {
            change(cx, schedule, ScheduleAction::Disable).await?
        }
        ScheduleCommand::Cancel { schedule } => {
            change(cx, schedule, ScheduleAction::Delete).await?
        }
    }
    Ok(Exit::DONE)
}

async fn list(cx: &mut Context<'_>) -> Result<Vec<ScheduleView>> {
    cx.daemon.call(&ScheduleList { folder: folder().ok() }).await
}

async fn control(
    cx: &mut Context<'_>,
    schedule: ScheduleId,
    action: ScheduleAction,
) -> Result<ScheduleView> {
    cx.daemon.call(&ScheduleControl { command: command_id(), schedule, action }).await
}

async fn change(cx: &mut Context<'_>, id: ScheduleId, action: ScheduleAction) -> Result<()> {
    let view = control(cx, id, action).await?;
    let mut text = match action {
        ScheduleAction::Delete => Text::of(Tone::Plain, format!("Deleted {id}.")),
        _ => show::list(std::slice::from_ref(&view)),
    };
    if let Some(run) = view.running.filter(|_| action != ScheduleAction::Enable) {
        text.put(Tone::Plain, aimed(format!("{run} goes on; `flowsmith abort {run}` ends it.")))
            .end();
    }
    cx.out.result(&view, &text)
}

async fn create(cx: &mut Context<'_>, args: ScheduleArgs) -> Result<()> {
    let file = args.file.as_deref().map(absolute).transpose()?;
    let file = file.map(|path| path.to_string_lossy().into_owned());
    let workflow = args.name.map(|name| format!("{SPELL}{name}")).or(args.workflow).or(file);
    let timings = [
        (TimingKind::Cron, args.cron),
        (TimingKind::Interval, args.interval),
        (TimingKind::At, args.at),
    ];
    let timing = timings.into_iter().find_map(|(kind, text)| Some((kind, text?)));
    let (Some(workflow), Some((kind, text))) = (workflow, timing) else {
        unreachable!("clap requires one of each")
    };
    // Our own zone, which `TZ` may make another than the daemon's.
    let time_zone = args.time_zone.map_or_else(|| flowsmith_schedule::zone_name(None), Ok)?;
    let ScheduleArgs { agent, model, tier, turns, minutes, usd, daily_turns, dry_run, .. } = args;
    let params = ScheduleCreate {
        command: command_id(),
        work: ScheduledWork {
            folder: folder()?,
            workflow,
            task: args.task.unwrap_or_default(),
            args: args.arg.into_iter().collect(),
            agent,
            model,
            tier,
        },
        timing: Timing { kind, text, time_zone: Some(time_zone), both_days: args.both_days },
        catch_up_ms: args.catch_up.map(|it| it.as_millis().try_into().unwrap_or(u64::MAX)),
        budget: ScheduleBudget { turns, minutes, usd, daily_turns },
        dry_run,
    };
    let made = cx.daemon.call(&params).await?;
    let mut text = show::facts(&made.schedule, &made.times);
    if dry_run {
        let unmade = || Text::of(Tone::Dim, "This was a dry run: no schedule was made.");
        text.end().append(made.preview.as_ref().map_or_else(unmade, render::plan::dry_run));
    }
    cx.out.result(&made, &text)?;
    made.warnings.iter().for_each(|warning| cx.out.tell(&render::warning(warning)));
    Ok(())
}
