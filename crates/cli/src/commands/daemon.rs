//! `daemon`: the commands that manage it, and those that are its processes.

use std::{
    ffi::{OsStr, OsString},
    time::{Duration, Instant},
};

use flowsmith_protocol::{
    method::{DaemonStatus, DaemonStop, DaemonView, ServiceView, WorkerList},
    rpc::{Error, Reason},
};
use serde_json::json;

use crate::{
    Exit, Result,
    args::DaemonCommand,
    client::Link,
    context::{Context, env_without, paths},
    failure, render,
    ui::{Out, Text, Tone},
};

const STOP_PATIENCE: Duration = Duration::from_secs(60);

pub fn guard(waits: bool) -> Result<Exit> {
    let words = ["daemon", "serve"].into_iter().chain(waits.then_some("--wait"));
    let code = flowsmith_host::current_exe().and_then(|exe| flowsmith_host::guard(exe, words));
    let code = code.map_err(|error| failure("cannot guard the daemon", &error))?;
    Ok(u8::try_from(code).map_or(Exit::FAILED, Exit))
}

pub fn keep(program: &OsStr, args: &[OsString]) -> Result<Exit> {
    let code = flowsmith_host::keep(program, args);
    let code = code.map_err(|error| failure("cannot open the window", &error))?;
    Ok(u8::try_from(code).map_or(Exit::FAILED, Exit))
}

/// Runs inside a sandbox, as the parent of a step's process.
pub fn forward(socket: &std::path::Path, program: &OsString, args: &[OsString]) -> Exit {
    let code = flowsmith_host::forward(socket, program, args).inspect_err(|error| {
        crate::ui::Out::new(false).fail(&failure("cannot give the step its network", error));
    });
    code.ok().and_then(|code| u8::try_from(code).ok()).map_or(Exit::FAILED, Exit)
}

pub fn serve(out: &Out, waits: bool) -> Result<Exit> {
    let (paths, words) = (paths()?, "A daemon is running. This one takes over when it ends.");
    let waiting = || out.tell(&Text::of(Tone::Plain, words));
    let lock = waits.then(|| flowsmith_daemon::wait_for_home(&paths, waiting)).transpose()?;
    flowsmith_daemon::serve(paths, env_without(|_| false), lock).map(|()| Exit::DONE)
}

pub async fn manage(cx: &mut Context<'_>, command: &DaemonCommand) -> Result<Exit> {
    match *command {
        DaemonCommand::Start => {
            let view = cx.daemon.call(&DaemonStatus {}).await?;
            return show(cx, &view);
        }
        DaemonCommand::Status if crate::target::host().is_some() => {
            let view = cx.daemon.call(&DaemonStatus {}).await?;
            return show(cx, &view);
        }
        DaemonCommand::Workers => {
            let all = cx.daemon.call(&WorkerList {}).await?;
            return cx.out.result(&all, &render::schedule::workers(&all)).map(|()| Exit::DONE);
        }
        DaemonCommand::Install { dry_run } => return super::service::install(cx, dry_run).await,
        DaemonCommand::Uninstall { dry_run } => {
            return super::service::uninstall(cx, dry_run).await;
        }
        _ => {}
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
        (_, None) => {
            let service = flowsmith_home::service::view(&cx.daemon.paths, &env_without(|_| false));
            Err(Error::new(Reason::NotFound, "the daemon is not running").hint(format!(
                "`flowsmith daemon start` starts it, as does any command that needs it. {}",
                at_login(&service)
            )))
        }
    }
}

fn at_login(service: &ServiceView) -> String {
    match service.path.as_ref().filter(|_| service.installed) {
        Some(path) => format!("It starts at login, by {}", path.display()),
        None => "It does not start at login; `flowsmith daemon install` changes that.".into(),
    }
}

fn show(cx: &Context<'_>, view: &DaemonView) -> Result<Exit> {
    let DaemonView { pid, url, version, home, running, service } = view;
    let mut text = Text::of(
        Tone::Plain,
        format!("The daemon ({version}) is running as process {pid}, at {url}"),
    );
    text.put(Tone::Dim, format!("Home: {}", home.display())).end();
    let there = crate::target::host().map(|host| format!("On {host}: ")).unwrap_or_default();
    text.put(Tone::Dim, there + &at_login(service)).end();
    if !running.is_empty() {
        text.put(Tone::Plain, format!("Working on: {}", ids(view))).end();
    }
    cx.out.result(view, &text).map(|()| Exit::DONE)
}

/// Stops the daemon at the other end, and waits until its process has gone.
pub async fn end(mut link: Link, pid: u32) -> Result<()> {
    // It may exit before it replies.
    link.call(&DaemonStop {}).await?;
    let deadline = Instant::now() + STOP_PATIENCE;
    while flowsmith_host::is_running(pid) {
        if Instant::now() > deadline {
            return Err(Error::failed(format!(
                "the daemon is still running after {STOP_PATIENCE:?}"
            ))
            .hint(format!("`kill -KILL {pid}` ends it and loses nothing.")));
        }
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    Ok(())
}

async fn stop(cx: &Context<'_>, link: Link, view: &DaemonView) -> Result<Exit> {
    end(link, view.pid).await?;
    let mut text = Text::of(Tone::Plain, "Stopped the daemon.");
    if view.service.installed {
        let words = "If the service was waiting for it, that takes over now.";
        text.put(Tone::Dim, words).end();
    }
    if !view.running.is_empty() {
        text.put(Tone::Plain, format!("To go on at its next start: {}", ids(view))).end();
    }
    cx.out.result(view, &text).map(|()| Exit::DONE)
}

fn ids(view: &DaemonView) -> String {
    view.running.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
