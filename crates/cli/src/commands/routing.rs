//! `route`, and the subcommands of `routing`.

use std::path::{Path, PathBuf};

use flowsmith_protocol::method::{
    RouteAsk, RouteConsolidate, RouteLearn, RoutePatterns, RouteStats, RouteTransfer,
};

use super::search::answer;
use crate::{
    Exit, Result,
    args::{RoutedTask, RoutingAction, RoutingCommand},
    context::{Context, absolute, read_input, standpoint},
    render::routing as render,
    ui::{Out, Text, Tone},
};

pub async fn execute(out: &Out, command: RoutingCommand) -> Result<Exit> {
    let (mut cx, at) = (Context::new(out)?, standpoint()?);
    let daemon = &mut cx.daemon;
    let action = match command {
        RoutingCommand::Route(task) => {
            let route = daemon.call(&RouteAsk { at, task: text(task)? }).await?;
            return out.result(&route, &render::route(&route)).map(|()| Exit::DONE);
        }
        RoutingCommand::Routing { command } => command,
    };
    match action.unwrap_or(RoutingAction::Stats { all: false }) {
        RoutingAction::Learn { task, role, agent, size, failed } => {
            let lesson = RouteLearn { at, task: text(task)?, role, agent, size, failed };
            let route = daemon.call_once(&lesson).await?;
            let mut said = Text::of(Tone::Plain, "Learned. Such a task is now routed so:");
            out.result(&route, said.append(render::route(&route)))?;
        }
        RoutingAction::Patterns { role } => {
            let all = daemon.call(&RoutePatterns { at, role }).await?;
            let none =
                "No patterns yet. They come from finished tasks and `flowsmith routing learn`.";
            answer(out, &all, &render::patterns(&all), none)?;
        }
        RoutingAction::Consolidate => {
            let done = daemon.call(&RouteConsolidate { at }).await?;
            out.result(&done, &render::consolidated(done))?;
        }
        RoutingAction::Transfer { from, to } => {
            let [from, to] =
                [from, to].map(|path| path.as_deref().map(end_of_transfer).transpose());
            let request = RouteTransfer { at, from: from?, to: to? };
            let done = daemon.call(&request).await?;
            out.result(&done, &render::transferred(done, request.to.as_deref()))?;
        }
        RoutingAction::Stats { all } => {
            let view = daemon.call(&RouteStats { folder: (!all).then_some(at.folder) }).await?;
            out.result(&view, &render::stats(&view, crate::render::now()))?;
        }
    }
    Ok(Exit::DONE)
}

/// It keeps the closing `/` that tells a missing folder from a new file.
fn end_of_transfer(path: &Path) -> Result<PathBuf> {
    let is_folder = ["/", "/."].iter().any(|end| path.to_string_lossy().ends_with(end));
    absolute(path).map(|whole| if is_folder && !whole.is_dir() { whole.join("") } else { whole })
}

fn text(RoutedTask { words, task }: RoutedTask) -> Result<String> {
    let text = task.unwrap_or(words.join(" "));
    if text == "-" { read_input() } else { Ok(text) }
}
