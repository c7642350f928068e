//! Questions to a folder's index. Each is one request, since the daemon brings the index up to date by itself.

use std::path::Path;

use flowsmith_home::is_checkout;
use flowsmith_protocol::{
    SearchMode,
    method::{IndexDefine, IndexMap, IndexOutline, IndexSearch, IndexTests},
    rpc::Error,
};
use serde::Serialize;

use crate::{
    Exit, Result,
    args::{IndexCommand, SearchArgs},
    context::{Context, absolute, folder, standpoint},
    render::{self, search},
    target,
    ui::{Out, Text, Tone},
};

pub async fn execute(cx: &mut Context<'_>, command: IndexCommand) -> Result<Exit> {
    match command {
        IndexCommand::Index(args) => super::index::index(cx, args).await,
        IndexCommand::Search(args) => search(cx, args).await,
        IndexCommand::Define { name } => {
            let none = only_here(format!("No definition of {name} is in this folder."));
            let found = cx.daemon.call(&IndexDefine { at: standpoint()?, name }).await?;
            answer(cx.out, &found, &search::definitions(&found), &none)
        }
        IndexCommand::Tests { target } => {
            let none = only_here(format!("No test is seen to cover {target}."));
            let file = Path::new(&target);
            let target =
                if target::host().is_none() && file.is_file() { inside(file)? } else { target };
            let found = cx.daemon.call(&IndexTests { at: standpoint()?, target }).await?;
            answer(cx.out, &found, &search::tests(&found), &none)
        }
        IndexCommand::Outline { file } => {
            let request = IndexOutline { at: standpoint()?, path: inside(&file)? };
            let found = cx.daemon.call(&request).await?;
            let none = format!("{} has no symbol or heading.", file.display());
            answer(cx.out, &found, &search::outline(&found), &none)
        }
        IndexCommand::Map { path, budget } => {
            let request = IndexMap { at: standpoint()?, under: under(path.as_deref())?, budget };
            let map = cx.daemon.call(&request).await?;
            answer(cx.out, &map, &search::map(&map), "No file here defines a symbol.")
        }
    }
}

async fn search(cx: &mut Context<'_>, args: SearchArgs) -> Result<Exit> {
    let SearchArgs { query, limit, budget, mode, only, under: path } = args;
    let (query, under) = (query.join(" "), under(path.as_deref())?);
    let request = IndexSearch { at: standpoint()?, query, limit, budget, mode, only, under };
    let found = cx.daemon.call(&request).await?;
    answer(cx.out, &found.hits, &search::hits(&found.hits), &only_here("Nothing matches.".into()))?;
    if mode != SearchMode::Keywords {
        cx.out.tell(&render::index::shortfall(&found.vectors));
    }
    Ok(Exit::DONE)
}

/// Finding nothing is no failure: standard output stays empty, and a person is told `none`.
pub fn answer(out: &Out, value: &impl Serialize, text: &Text, none: &str) -> Result<Exit> {
    out.result(value, text)?;
    if text.is_empty() {
        out.progress(&Text::of(Tone::Plain, target::aimed(none)));
    }
    Ok(Exit::DONE)
}

/// Below the top of a repository, finding nothing says little.
fn only_here(none: String) -> String {
    if target::host().is_some() {
        return none;
    }
    let here = folder().unwrap_or_default();
    match here.ancestors().find(|it| is_checkout(it)).filter(|top| *top != here) {
        Some(top) => format!("{none} To search the whole repository, change to {}.", top.display()),
        None => none,
    }
}

fn under(path: Option<&Path>) -> Result<Option<String>> {
    Ok(path.map(inside).transpose()?.filter(|path| !path.is_empty()))
}

/// A path as the index names it: from the folder that we stand in.
fn inside(path: &Path) -> Result<String> {
    let real = absolute(path)?;
    if target::host().is_none() && !real.exists() {
        return Err(Error::invalid(format!("{} does not exist", path.display()))
            .hint("Name it from the folder you stand in."));
    }
    let relative = real.strip_prefix(folder()?).map_err(|_| {
        Error::invalid(format!("{} is outside the folder you stand in", path.display()))
            .hint("Change to a folder that holds it.")
    })?;
    Ok(relative.to_string_lossy().into())
}
