//! `doctor`: examines the installation from this process, and never starts the daemon.

use std::time::Duration;

use flowsmith_doctor::{Doctor, Pulse};
use flowsmith_home::Paths;
use flowsmith_protocol::{
    method::{Component, DaemonStatus, DoctorCheck, Health, Mended, Method, Treatment},
    rpc::{Error, Reason},
};

use crate::{
    Exit, Result,
    args::DoctorArgs,
    client::{Link, agent_token},
    context::{Context, TOKEN, env_without, environment, folder},
    render,
    ui::{Text, Tone},
};

const STATUS_LIMIT: Duration = Duration::from_secs(5);
const MENDING_LIMIT: Duration = Duration::from_secs(90);

pub async fn doctor(cx: &mut Context<'_>, args: DoctorArgs) -> Result<Exit> {
    if agent_token().is_some() {
        let error =
            Error::refused("inside an agent's turn or a step, the installation cannot be seen");
        return Err(error.hint(format!("Run it in your own shell, where {TOKEN} is not set.")));
    }
    let paths = cx.daemon.paths.clone();
    let pulse = match ask(&paths, &DaemonStatus {}, STATUS_LIMIT).await {
        Some(Ok(Some(view))) => Pulse::Answers(view),
        Some(Ok(None)) => Pulse::Absent,
        Some(Err(error)) => Pulse::Refuses(error),
        None => Pulse::Silent(STATUS_LIMIT),
    };
    let is_wanted = |component| args.components.is_empty() || args.components.contains(&component);
    let mut mended = Vec::new();
    // Only the daemon can close an index that it has open. If it will not, the check below says so.
    if args.fix && is_wanted(Component::Index) && matches!(pulse, Pulse::Answers(_)) {
        let components = vec![Component::Index];
        let check = DoctorCheck { components, fix: true, env: environment(), ..Default::default() };
        if let Some(Ok(Some(view))) = ask(&paths, &check, MENDING_LIMIT).await {
            mended = view.mended;
        }
    }
    let doctor = Doctor::new(paths, env_without(|_| false), folder().ok().as_deref(), pulse);
    if let Some(named) =
        args.install.as_ref().filter(|it| it.is_some() || is_wanted(Component::Agents))
    {
        mended.extend(install(cx, &doctor, named.as_deref(), args.yes).await?);
    }
    let flags = [
        (args.fix, Treatment::Fix),
        (args.install.is_some(), Treatment::Install),
        (args.kill_zombies, Treatment::KillZombies),
    ];
    let treatments = Vec::from_iter(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, it)| *it));
    if cx.out.can_draw {
        cx.out.progress(&Text::of(Tone::Dim, "Checking…"));
    }
    let mut view = doctor.check(&args.components, &treatments).await;
    view.mended.splice(..0, mended);
    cx.out.result(&view, &render::health::doctor(&view))?;
    let has_failed =
        view.status == Health::Failed || view.mended.iter().any(|it| it.error.is_some());
    Ok(if has_failed { Exit::FAILED } else { Exit::DONE })
}

/// `None` if no answer came in time.
async fn ask<M: Method>(
    paths: &Paths,
    params: &M,
    limit: Duration,
) -> Option<Result<Option<M::Result>>> {
    let call = async {
        let Some(mut link) = Link::open(paths).await? else { return Ok(None) };
        link.call(params).await
    };
    tokio::time::timeout(limit, call).await.ok()
}

async fn install(
    cx: &mut Context<'_>,
    doctor: &Doctor,
    named: Option<&str>,
    yes: bool,
) -> Result<Option<Mended>> {
    let not_done = |action, why: &str| Ok(Some(Mended { action, error: Some(why.into()) }));
    let command = match doctor.installation(named).await {
        Ok(Some(command)) => command,
        Ok(None) => return Ok(None),
        Err(error) if named.is_some() && error.data.reason == Reason::Invalid => return Err(error),
        Err(error) => return not_done("Install an agent".into(), &error.message),
    };
    let action = format!("Run `{command}`");
    if !yes && !cx.out.can_ask {
        return not_done(action, "it needs your consent; add --yes");
    }
    cx.out.progress(
        Text::default()
            .put(Tone::Plain, "To install the agent: ")
            .put(Tone::Command, &command)
            .end(),
    );
    if !yes && cx.keyboard.pick(cx.out, "Run it?", &["yes", "no"]).await != Some("yes") {
        return not_done(action, "you declined");
    }
    Ok(Some(doctor.install(&command).await))
}
