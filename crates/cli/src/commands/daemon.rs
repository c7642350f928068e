//! `daemon`: the commands that manage it, and those that are its processes.

use std::{
    ffi::{OsStr, OsString},
    time::{Duration, Instant},
};

use flowsmith_protocol::{
    method::{DaemonStatus, DaemonStop, DaemonView},
    rpc::{Error, Reason},
};
use serde_json::json;

use crate::{
    Exit, Result,
    args::DaemonCommand,
    client::Link,
    context::{Context, env_without, paths},
    failure,
    ui::{Text, Tone},
};

const STOP_PATIENCE: Duration = Duration::from_secs(60);

pub fn guard() -> Result<Exit> {
    let code = flowsmith_host::current_exe()
        .and_then(|exe| flowsmith_host::guard(exe, ["daemon", "serve"]));
    let code = code.map_err(|error| failure("cannot guard the daemon", &error))?;
    Ok(u8::try_from(code).map_or(Exit::FAILED, Exit))
}

pub fn keep(program: &OsStr, args: &[OsString]) -> Result<Exit> {
    let code = flowsmith_host::keep(program, args);
    let code = code.map_err(|error| failure("cannot open the window", &error))?;
    Ok(u8::try_from(code).map_or(Exit::FAILED, Exit))
}

pub fn serve() -> Result<Exit> {
    flowsmith_daemon::serve(paths()?, env_without(|_| false)).map(|()| Exit::DONE)
}

pub async fn manage(cx: &mut Context<'_>, command: &DaemonCommand) -> Result<Exit> {
    if let DaemonCommand::Start = command {
        let view = cx.daemon.call(&DaemonStatus {}).await?;
        return show(cx, &view);
    }
    let running = match Link::open(&cx.daemon.paths).await? {
        Some(mut link) => link.call(&DaemonStatus {}).await?.map(|view| (link, view)),
        None => None,
    };
    match (command, running) {
        (DaemonCommand::Stop, Some((link, view))) => stop(cx, link, &view).await,
        (DaemonCommand::Stop, None) => {
            let text = Text::of(Tone::Plain, "The daemon is not running.");
            cx.out.result(&json!({"pid": null, "url": null}), &text).map(|()| Exit::DONE)
        }
        (_, Some((_, view))) => show(cx, &view),
        (_, None) => Err(Error::new(Reason::NotFound, "the daemon is not running")
            .hint("`flowsmith daemon start` starts it, as does any command that needs it.")),
    }
}

fn show(cx: &Context<'_>, view: &DaemonView) -> Result<Exit> {
    let DaemonView { pid, url, version, home, running } = view;
    let mut text = Text::of(
        Tone::Plain,
        format!("The daemon ({version}) is running as process {pid}, at {url}"),
    );
    text.put(Tone::Dim, format!("Home: {}", home.display())).end();
    if !running.is_empty() {
        text.put(Tone::Plain, format!("Working on: {}", ids(view))).end();
    }
    cx.out.result(view, &text).map(|()| Exit::DONE)
}

async fn stop(cx: &Context<'_>, mut link: Link, view: &DaemonView) -> Result<Exit> {
    // It may exit before it replies.
    link.call(&DaemonStop {}).await?;
    let deadline = Instant::now() + STOP_PATIENCE;
    while flowsmith_host::is_running(view.pid) {
        if Instant::now() > deadline {
            return Err(Error::failed(format!(
                "the daemon is still running after {STOP_PATIENCE:?}"
            ))
            .hint(format!("`kill -KILL {}` ends it and loses nothing.", view.pid)));
        }
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    let mut text = Text::of(Tone::Plain, "Stopped the daemon.");
    if !view.running.is_empty() {
        text.put(Tone::Plain, format!("To go on at its next start: {}", ids(view))).end();
    }
    cx.out.result(view, &text).map(|()| Exit::DONE)
}

fn ids(view: &DaemonView) -> String {
    view.running.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
