//! `clean`, `export` and `import --from`. On this machine the last two need no daemon.

use std::path::{Path, PathBuf};

use flowsmith_archive::{Home, Import};
use flowsmith_git::Git;
use flowsmith_host::Host;
use flowsmith_protocol::{
    method::{DaemonStatus, DataExport, DataUsage, RunClean},
    rpc::Error,
};

use crate::{
    Exit, Result,
    args::DataCommand,
    client::{Link, agent_token},
    context::{Context, absolute, env_without, own_absolute},
    failure,
    render::data as show,
    target,
};

pub async fn execute(cx: &mut Context<'_>, command: DataCommand) -> Result<Exit> {
    match command {
        DataCommand::Clean { sizes: true, .. } => {
            let parts = cx.daemon.call(&DataUsage {}).await?;
            cx.out.result(&parts, &show::usage(&parts))?;
        }
        DataCommand::Clean { older_than, logs, dry_run, .. } => {
            let older_than_ms = older_than.as_millis().try_into().unwrap_or(u64::MAX);
            let runs =
                cx.daemon.call(&RunClean { older_than_ms, dry_run, logs: Some(logs) }).await?;
            let mut text = show::cleaned(&runs, dry_run);
            if !cx.out.json {
                // A daemon of an earlier release cannot say.
                let parts = cx.daemon.call(&DataUsage {}).await;
                text.append(parts.map(|it| show::usage_after(&it)).unwrap_or_default());
            }
            cx.out.result(&runs, &text)?;
        }
        DataCommand::Export { path, secrets } => {
            let exported = if target::host().is_some() {
                let path = if path == Path::new(".") {
                    absolute(&path).ok()
                } else {
                    Some(absolute(&path)?)
                };
                cx.daemon.call_once(&DataExport { path, secrets }).await?
            } else {
                flowsmith_daemon::export(home(cx)?, own_absolute(&path)?, secrets).await?
            };
            cx.out.result(&exported, &show::exported(&exported))?;
        }
    }
    Ok(Exit::DONE)
}

fn home(cx: &Context<'_>) -> Result<Home> {
    if agent_token().is_some() {
        return Err(Error::refused(
            "an agent's turn or a step cannot export or import the home folder",
        )
        .hint("Run the command in your own shell."));
    }
    Ok(flowsmith_daemon::archive(
        &cx.daemon.paths,
        Git::new(Host::new("archive"), env_without(|_| false)),
    ))
}

pub async fn import(
    cx: &Context<'_>,
    file: PathBuf,
    relinks: Vec<(String, String)>,
    allow_missing: bool,
) -> Result<Exit> {
    if let Some(host) = target::host() {
        return Err(Error::refused("`import --from` works only on this machine")
            .hint(format!("For {host}, copy the file there and run it on that machine.")));
    }
    let relink = |(old, new): (String, String)| {
        let (old, new) = (PathBuf::from(old), own_absolute(new.as_ref())?);
        if !old.has_root() || old.parent().is_none() || !new.is_dir() {
            return Err(Error::invalid(format!(
                "cannot relink {} to {}",
                old.display(),
                new.display()
            ))
            .hint("Write the whole path that a folder had, `=`, and a folder that exists here."));
        }
        Ok((old, new))
    };
    let relinks = relinks.into_iter().map(relink).collect::<Result<_>>()?;
    let import = Import { file: own_absolute(&file)?, relinks, allow_missing };
    import.file.metadata().map_err(|it| failure(format!("cannot read {}", file.display()), &it))?;
    home(cx)?.require_fresh()?;
    cx.daemon.paths.create()?;
    // It has nothing to work on, since the home is fresh.
    if let Some(mut link) = Link::open(&cx.daemon.paths).await?
        && let Some(view) = link.call(&DaemonStatus {}).await?
    {
        super::daemon::end(link, view.pid).await?;
    }
    let home = home(cx)?;
    let restored = tokio::task::spawn_blocking(move || home.import(&import)).await;
    let restored = restored.map_err(|error| failure("the import failed", &error))??;
    cx.out.result(&restored, &show::restored(&restored)).map(|()| Exit::DONE)
}
