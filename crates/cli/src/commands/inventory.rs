//! `skills`, `import`, `extensions` and `meters`.

use std::path::PathBuf;

use flowsmith_protocol::{
    inventory::{ExtensionOutcome, Scope},
    method::*,
    rpc::Error,
};

use crate::{
    Exit, Result,
    args::{CatalogueArgs, ExtensionsArgs, ImportArgs, MetersCommand, SkillsCommand},
    context::{Context, any_folder, command_id, environment, folder},
    failure,
    render::{self, inventory as show},
    ui::{Text, Tone},
};

pub(super) fn whereabouts(folder: PathBuf, args: CatalogueArgs) -> Whereabouts {
    Whereabouts { folder, catalogues: args.catalogue, refresh: args.refresh, env: environment() }
}

pub(super) async fn print<M: Method>(
    cx: &mut Context<'_>,
    params: M,
    text: impl FnOnce(&M::Result) -> Text,
) -> Result<Exit> {
    let result = cx.daemon.call(&params).await?;
    cx.out.result(&result, &text(&result)).map(|()| Exit::DONE)
}

pub async fn skills(
    cx: &mut Context<'_>,
    command: Option<SkillsCommand>,
    from: CatalogueArgs,
) -> Result<Exit> {
    let (at, scope) =
        (
            whereabouts(folder()?, from),
            |project| if project { Scope::Project } else { Scope::Home },
        );
    match command.unwrap_or(SkillsCommand::List { agent: None }) {
        SkillsCommand::List { agent } => {
            print(cx, AssetList { agent, at }, |assets| show::assets(assets)).await
        }
        SkillsCommand::Search { query } => {
            print(cx, SkillSearch { query: query.join(" "), at }, show::market).await
        }
        SkillsCommand::Show { name } => print(cx, SkillShow { name, at }, show::preview).await,
        SkillsCommand::Install(args) => {
            print(
                cx,
                SkillInstall {
                    name: args.name,
                    agents: args.agent,
                    scope: scope(args.project),
                    at,
                },
                |done| show::placements(done),
            )
            .await
        }
        SkillsCommand::Remove(args) => {
            print(
                cx,
                SkillRemove { name: args.name, agents: args.agent, scope: scope(args.project), at },
                |done| show::placements(done),
            )
            .await
        }
    }
}

pub async fn import(
    cx: &mut Context<'_>,
    ImportArgs { id, from, relink, allow_missing, all, limit }: ImportArgs,
) -> Result<Exit> {
    if let Some(file) = from {
        return super::data::import(cx, file, relink, allow_missing).await;
    }
    if let Some(file) = id.as_ref().filter(|it| std::path::Path::new(it).is_file()) {
        let hint =
            format!("For an export, run `flowsmith import --from {}`.", render::shell_word(file));
        return Err(Error::invalid(format!("{file} is a file, not a session's id")).hint(hint));
    }
    let at = whereabouts(folder()?, CatalogueArgs::default());
    let Some(id) = id else {
        return print(cx, ImportList { all, limit, at }, |found| {
            show::imports(found, render::now())
        })
        .await;
    };
    let Imported { session: view, omitted, damaged } =
        cx.daemon.call(&ImportSession { command: command_id(), id, at }).await?;
    if omitted + damaged > 0 {
        cx.out.tell(&render::warning(&format!(
            "Left out: {omitted} exchanges from its middle, and {damaged} damaged lines."
        )));
    }
    let turns = render::count(view.turn.number as usize, "turn");
    let mut text = Text::of(
        Tone::Plain,
        format!("Imported {turns} as {}, in {}.", view.id, view.folder.display()),
    );
    cx.out
        .result(&super::turn::value(&view), text.append(super::chat::how_to_continue(view.id)))
        .map(|()| Exit::DONE)
}

pub async fn extensions(
    cx: &mut Context<'_>,
    ExtensionsArgs { agent, action, name }: ExtensionsArgs,
) -> Result<Exit> {
    let at = whereabouts(folder()?, CatalogueArgs::default());
    let Some((action, name)) = action.zip(name) else {
        return print(cx, ExtensionList { agent, at }, show::extensions).await;
    };
    let outcome = cx.daemon.call(&ExtensionAct { agent, action, name, at }).await?;
    match &outcome {
        ExtensionOutcome::Done { output } => cx
            .out
            .result(&outcome, Text::default().block("", Tone::Plain, output))
            .map(|()| Exit::DONE),
        // Another host never names a program for this machine to run.
        ExtensionOutcome::Interactive { .. } if let Some(host) = crate::target::host() => {
            Err(Error::refused("the agent has questions for you first")
                .hint(format!("Run this command on a terminal of {host}.")))
        }
        ExtensionOutcome::Interactive { .. } if cx.out.json => {
            cx.out.result(&outcome, &Text::default()).map(|()| Exit::WAITING)
        }
        ExtensionOutcome::Interactive { program, args } if cx.out.can_ask => Err(failure(
            format!("cannot start {}", program.display()),
            &flowsmith_host::become_program(program, args),
        )),
        ExtensionOutcome::Interactive { .. } => {
            Err(Error::refused("the agent has questions for you first")
                .hint("Run this command on a terminal."))
        }
    }
}

pub async fn meters(
    cx: &mut Context<'_>,
    command: Option<MetersCommand>,
    from: CatalogueArgs,
) -> Result<Exit> {
    let at = whereabouts(any_folder()?, from);
    match command {
        None => {
            print(cx, MeterRead { at }, |readings| show::readings(readings, render::now())).await
        }
        Some(MetersCommand::List) => print(cx, MeterList { at }, show::meters).await,
        Some(MetersCommand::Install { meter }) => {
            print(cx, MeterInstall { meter, at }, |meter| {
                Text::of(Tone::Plain, format!("Installed {}.", meter.id))
            })
            .await
        }
        Some(MetersCommand::Remove { id }) => {
            print(cx, MeterRemove { id, at }, |meter| {
                Text::of(Tone::Plain, format!("Removed {}.", meter.id))
            })
            .await
        }
    }
}
