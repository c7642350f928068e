//! `spell`: casts, lists, checks and converts spells.

use flowsmith_protocol::{
    method::{RunRequest, SpellConvert, SpellList, typed_args},
    rpc::Error,
};

use super::{logs, run};
use crate::{
    Exit, Result,
    args::{AgentArgs, CastArgs, GrimoireCommand, SpellCommand, WhichSpell},
    context::{Context, environment, folder},
    follow::{self, Gates},
    render,
    ui::to_json,
};

pub async fn execute(cx: &mut Context<'_>, command: Option<SpellCommand>) -> Result<Exit> {
    match command.unwrap_or(SpellCommand::List) {
        SpellCommand::Cast(args) => cast(cx, *args).await,
        SpellCommand::List
        | SpellCommand::Grimoire { command: None | Some(GrimoireCommand::List) } => {
            let all = cx.daemon.call(&SpellList { folder: folder()?, only: None }).await?;
            cx.out.result(&all, &render::spell::list(&all)).map(|()| Exit::DONE)
        }
        SpellCommand::Validate(which)
        | SpellCommand::Grimoire { command: Some(GrimoireCommand::Show(which)) } => {
            show(cx, which).await
        }
        SpellCommand::Schedule(command) => super::schedule::execute(cx, Some(command)).await,
        SpellCommand::Convert(which) => {
            let yaml = cx
                .daemon
                .call(&SpellConvert { folder: folder()?, spell: which.reference() })
                .await?;
            cx.out.raw(&if cx.out.json { to_json(&yaml)? + "\n" } else { yaml });
            Ok(Exit::DONE)
        }
    }
}

async fn show(cx: &mut Context<'_>, which: WhichSpell) -> Result<Exit> {
    for spell in
        cx.daemon.call(&SpellList { folder: folder()?, only: Some(which.reference()) }).await?
    {
        if let Some(problem) = spell.problem {
            return Err(Error::invalid(problem));
        }
        cx.out.result(&spell, &render::spell::details(&spell))?;
    }
    Ok(Exit::DONE)
}

async fn cast(cx: &mut Context<'_>, args: CastArgs) -> Result<Exit> {
    let continuity = args.who.continuity();
    let AgentArgs { agent, model, effort, tier, .. } = args.who;
    let mut given = typed_args(args.args.unwrap_or_default());
    given.extend(args.arg);
    let request = RunRequest {
        folder: folder()?,
        workflow: Some(args.which.reference()),
        agent,
        model,
        effort,
        tier,
        continuity,
        args: given,
        unattended: args.detach || !cx.out.can_ask,
        env: environment(),
        ..RunRequest::default()
    };
    if args.dry_run {
        return run::dry_run(cx, request).await;
    }
    let started = run::start(cx, request).await?;
    if args.detach {
        return run::detached(cx, &started);
    }
    let run = follow::attend(cx, started.id, Gates::Ask).await?;
    if run.is_some() && !cx.out.json {
        logs::results(cx, started.id).await?;
    }
    follow::conclude(cx.out, started.id, run.as_ref(), render::run::Shown::Logs)?;
    Ok(follow::exit(run.as_ref()))
}
