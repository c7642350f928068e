//! The subcommands of `memory` that move learnings in and out.

use std::path::PathBuf;

use flowsmith_protocol::{
    method::{ExportKind, ImportKind, MemoryExport, MemoryImport},
    rpc::Error,
};

use crate::{
    Exit, Result,
    args::{Destination, ShareCommand},
    context::{Context, absolute, standpoint},
    render,
};

pub async fn execute(cx: &mut Context<'_>, command: ShareCommand) -> Result<Exit> {
    match command {
        ShareCommand::Sync { to: None, from } => import(cx, ImportKind::File, from, false).await,
        ShareCommand::Sync { to, .. } => export(cx, ExportKind::Sync, to).await,
        ShareCommand::TeamExport { to } => export(cx, ExportKind::Team, to).await,
        ShareCommand::TeamImport { from, dry_run } => {
            import(cx, ImportKind::File, from, dry_run).await
        }
        ShareCommand::Backup(Destination { file, to }) => {
            export(cx, ExportKind::Backup, file.or(to)).await
        }
        ShareCommand::Export(Destination { file: None, to: None }) => {
            Err(Error::invalid("no file is named to export to")
                .hint("Name one, as in `flowsmith memory export learnings.json`."))
        }
        ShareCommand::Export(Destination { file, to }) => {
            export(cx, ExportKind::Full, file.or(to)).await
        }
        ShareCommand::Restore { file, from, yes, dry_run } => {
            let path = file.or(from);
            if !yes && !dry_run {
                confirm_restore(cx, path.clone()).await?;
            }
            import(cx, ImportKind::Restore, path, dry_run).await
        }
        ShareCommand::Import { path, moflo, claude, dry_run } => {
            let kind = match (moflo, claude) {
                (true, _) => ImportKind::Moflo,
                (_, true) => ImportKind::Claude,
                _ => ImportKind::File,
            };
            import(cx, kind, path, dry_run).await
        }
    }
}

async fn export(cx: &mut Context<'_>, kind: ExportKind, path: Option<PathBuf>) -> Result<Exit> {
    let path = path.as_deref().map(absolute).transpose()?;
    let done = cx.daemon.call(&MemoryExport { at: standpoint()?, kind, path }).await?;
    cx.out.result(&done, &render::sharing::exported(&done, kind)).map(|()| Exit::DONE)
}

async fn import(
    cx: &mut Context<'_>,
    kind: ImportKind,
    path: Option<PathBuf>,
    dry_run: bool,
) -> Result<Exit> {
    let done = cx.daemon.call_once(&request(kind, path, dry_run)?).await?;
    cx.out.result(&done, &render::sharing::imported(&done, kind, dry_run)).map(|()| Exit::DONE)
}

fn request(kind: ImportKind, path: Option<PathBuf>, dry_run: bool) -> Result<MemoryImport> {
    let path = path.as_deref().map(absolute).transpose()?;
    Ok(MemoryImport { at: standpoint()?, kind, path, dry_run })
}

/// Tries it dry first, so that a bad file is named before any question.
async fn confirm_restore(cx: &mut Context<'_>, path: Option<PathBuf>) -> Result<()> {
    let plan = cx.daemon.call(&request(ImportKind::Restore, path, true)?).await?;
    if !cx.out.can_ask {
        return Err(Error::refused("restoring replaces all learnings of this repository")
            .hint("Add `--yes` to do it, or `--dry-run` to count what would change."));
    }
    cx.out.tell(&render::sharing::imported(&plan, ImportKind::Restore, true));
    let question = "Replace all learnings of this repository?";
    match cx.keyboard.pick(cx.out, question, &["yes", "no"]).await {
        Some("yes") => Ok(()),
        _ => Err(Error::refused("nothing was restored")
            .hint("`flowsmith memory import` merges a file in, and replaces nothing.")),
    }
}
