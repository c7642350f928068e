//! `pet`.

use std::path::Path;

use flowsmith_protocol::method::*;

use super::inventory::{print, whereabouts};
use crate::{
    Exit, Result,
    args::{PetArgs, PetCommand},
    context::{Context, absolute, any_folder},
    render::pet as show,
    target,
    ui::{Text, Tone},
};

pub async fn execute(cx: &mut Context<'_>, PetArgs { command }: PetArgs) -> Result<Exit> {
    let set = |shown, chosen| PetSet { shown, chosen };
    match command.unwrap_or(PetCommand::List) {
        PetCommand::List => print(cx, PetList {}, show::list).await,
        PetCommand::On => print(cx, set(Some(true), None), show::state).await,
        PetCommand::Off => print(cx, set(Some(false), None), show::state).await,
        PetCommand::Use { id } => print(cx, set(None, Some(id)), show::state).await,
        PetCommand::Search { query, from } => {
            let at = whereabouts(any_folder()?, from);
            print(cx, PetSearch { query: query.join(" "), at }, show::offers).await
        }
        PetCommand::Add { source, name, from } => {
            let (source, at) = (source_of(source)?, whereabouts(any_folder()?, from));
            let pet = cx.daemon.call(&PetAdd { source, name, at }).await?;
            let mut text = Text::of(Tone::Plain, format!("Added {} as {}.", pet.name, pet.id));
            text.append(show::state(&cx.daemon.call(&PetList {}).await?));
            cx.out.result(&pet, &text).map(|()| Exit::DONE)
        }
        PetCommand::Remove { id } => {
            let said = |pet: &PetView| Text::of(Tone::Plain, format!("Removed {}.", pet.name));
            print(cx, PetRemove { id }, said).await
        }
    }
}

/// Only a bare word goes to the catalogues, so that a mistyped path contacts none.
fn source_of(text: String) -> Result<PetSource> {
    let is_here = target::host().is_none() && Path::new(&text).exists();
    Ok(if text.contains("://") {
        PetSource::Url { url: text }
    } else if text.starts_with("~/") {
        PetSource::Path { path: text }
    } else if is_here || text.contains(['/', '\\', '.']) {
        PetSource::Path { path: absolute(Path::new(&text))?.to_string_lossy().into() }
    } else {
        PetSource::Catalogue { id: text }
    })
}
