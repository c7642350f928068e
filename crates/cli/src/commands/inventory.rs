//! `skills`, `import`, `extensions` and `meters`.

use std::path::{Path, PathBuf};

use flowsmith_protocol::{
    inventory::{ExtensionOutcome, Scope},
    method::*,
    rpc::{Error, Reason},
};

use crate::{
    Exit, Result,
    args::{CatalogueArgs, ExtensionsArgs, ImportArgs, MetersCommand, SkillsCommand},
    context::{Context, any_folder, command_id, environment, folder},
    failure,
    render::{self, inventory as show, shell_word},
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
    refuse_an_export(id.as_deref(), &relink, allow_missing)?;
    let at = whereabouts(folder()?, CatalogueArgs::default());
    let Some(id) = id else {
        return print(cx, ImportList { all, limit, at }, |found| {
            show::imports(found, render::now())
        })
        .await;
    };
    let imported = cx.daemon.call(&ImportSession { command: command_id(), id, at }).await;
    let Imported { session: view, omitted, damaged } =
        imported.map_err(|error| match error.data.reason {
            Reason::NotFound => error
                .hint("`flowsmith import --all` lists them. An export's file goes after `--from`."),
            _ => error,
        })?;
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

/// Words that are meant for an export get the whole command that takes one.
fn refuse_an_export(
    id: Option<&str>,
    relinks: &[(String, String)],
    allow_missing: bool,
) -> Result<()> {
    let is_path = |it: &&str| {
        it.contains(std::path::is_separator) || it.ends_with(".jsonl") || Path::new(it).is_file()
    };
    let relink = |(old, new): &_| format!(" --relink {}", shell_word(&format!("{old}={new}")));
    let flags = relinks.iter().map(relink).collect::<String>()
        + if allow_missing { " --allow-missing" } else { "" };
    let (message, file) = match id.filter(is_path) {
        Some(path) => (format!("{path} is a path, not a session's id"), shell_word(path)),
        None if flags.is_empty() => return Ok(()),
        None => ("`--relink` and `--allow-missing` are for an export".into(), "FILE".into()),
    };
    Err(Error::invalid(message).hint(format!(
        "To fill a fresh home from an export, run `flowsmith import --from {file}{flags}`. \
        For an agent's session, `flowsmith import` lists the ids."
    )))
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
