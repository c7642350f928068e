//! `daemon install` and `daemon uninstall`: the user's service, which starts the daemon at login.

use std::{fs, time::Duration};

use flowsmith_home::service;
use flowsmith_host::{Host, Launch, Service};
use flowsmith_protocol::{method::ScheduleList, rpc::Error};
use serde_json::json;

use crate::{
    Exit, Result,
    client::Link,
    context::{Context, env_without},
    failure,
    ui::{Text, Tone},
};

const PATIENCE: Duration = Duration::from_secs(120);
const BY_HAND: &str =
    "Without a user service manager, have your system start `flowsmith daemon run`.";

fn find(cx: &Context<'_>) -> Result<Service> {
    service::find(&cx.daemon.paths, &env_without(|_| false)).ok_or_else(|| {
        Error::refused("there is no place for a service: it needs HOME, and systemd or launchd")
            .hint(BY_HAND)
    })
}

pub async fn install(cx: &Context<'_>, dry_run: bool) -> Result<Exit> {
    if !dry_run {
        // The service is named after the home's real path.
        cx.daemon.paths.create()?;
    }
    let service = find(cx)?;
    let program = std::env::current_exe().map_err(|it| failure("cannot find this program", &it))?;
    let definition =
        service::definition(&service, &program, &cx.daemon.paths, &env_without(|_| false))?;
    let (commands, path) = (service.starting(), service.path.display());
    let mut text = Text::default();
    if dry_run {
        text.put(Tone::Plain, format!("Would write {path}:")).end();
        text.block("  │ ", Tone::Plain, &definition).append(would_run(&commands));
    } else {
        let is_new = !service.path.exists();
        let folder = service.path.parent().unwrap_or(&service.path);
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&service.path, &definition))
            .map_err(|error| failure(format!("cannot write {path}"), &error))?;
        for command in &commands {
            // A file that no manager has taken would pass for an installed service.
            run(command)
                .await
                .inspect_err(|_| drop(is_new.then(|| fs::remove_file(&service.path))))?;
        }
        text.put(Tone::Plain, format!("Installed {path}. The daemon now starts at login.")).end();
        if let Some(command) = service.lingering() {
            let words = format!("For schedules to run while you are logged out, run `{command}`.");
            text.put(Tone::Plain, words).end();
        }
        tell_daemon(cx).await;
    }
    let installed = service.path.is_file();
    let value = json!({"installed": installed, "path": path.to_string(), "definition": definition, "commands": commands});
    cx.out.result(&value, &text).map(|()| Exit::DONE)
}

pub async fn uninstall(cx: &Context<'_>, dry_run: bool) -> Result<Exit> {
    let service = find(cx)?;
    let (commands, path) = ([service.stopping()], service.path.display());
    let mut text = Text::default();
    if !service.path.exists() {
        text.put(Tone::Plain, "No service is installed.").end();
    } else if dry_run {
        text.append(would_run(&commands)).put(Tone::Plain, format!("Would remove {path}")).end();
    } else {
        // Without its file it cannot start again, whatever the manager says now.
        if let Err(error) = run(&commands[0]).await {
            cx.out.tell(&crate::render::warning(&error.message));
        }
        fs::remove_file(&service.path)
            .map_err(|it| failure(format!("cannot remove {path}"), &it))?;
        let words = format!("Removed {path}. Schedules stay, and run while a daemon is running.");
        text.put(Tone::Plain, words).end();
        tell_daemon(cx).await;
    }
    let value = json!({"installed": service.path.is_file(), "path": path.to_string()});
    cx.out.result(&value, &text).map(|()| Exit::DONE)
}

/// A service ends with the daemon that was replaced. Started again, it takes over when the new one ends.
pub async fn stand_by(paths: &flowsmith_home::Paths) -> Result<()> {
    let env = env_without(|_| false);
    let Some(service) = service::find(paths, &env).filter(|it| it.path.is_file()) else {
        return Ok(());
    };
    let program = std::env::current_exe().map_err(|it| failure("cannot find this program", &it))?;
    let ours = service::definition(&service, &program, paths, &env)?;
    if !fs::read_to_string(&service.path).is_ok_and(|text| text == ours) {
        return Err(Error::refused(format!(
            "{} may start another Flowsmith at login. `flowsmith daemon install` makes it start this one.",
            service.path.display()
        )));
    }
    for command in service.starting() {
        run(&command).await?;
    }
    Ok(())
}

fn would_run(commands: &[Vec<String>]) -> Text {
    let mut text = Text::default();
    for command in commands {
        text.put(Tone::Plain, "Would run ").put(Tone::Command, command.join(" ")).end();
    }
    text
}

async fn run(command: &[String]) -> Result<()> {
    let launch = Launch::new(&command[0], "/", env_without(|_| false)).args(&command[1..]);
    let host = Host::new("service");
    let why = match tokio::time::timeout(PATIENCE, host.output(launch, &[], 1 << 20)).await {
        Ok(Ok(output)) if output.exit.success() => return Ok(()),
        Ok(Ok(output)) => {
            format!("{}: {}", output.exit, String::from_utf8_lossy(&output.stderr).trim())
        }
        Ok(Err(error)) => error.to_string(),
        Err(_) => format!("no answer within {PATIENCE:?}"),
    };
    Err(Error::failed(format!("`{}` failed: {why}", command.join(" "))).hint(BY_HAND))
}

/// So that an open cockpit shows the change. Without a daemon there is none.
async fn tell_daemon(cx: &Context<'_>) {
    if let Ok(Some(mut link)) = Link::open(&cx.daemon.paths).await {
        let _ = link.call(&ScheduleList { folder: None }).await;
    }
}
