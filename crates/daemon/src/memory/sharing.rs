//! Moves learnings in and out. A file is read and checked before a memory is made for it.

mod other_tools;
mod team;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_host::now;
use flowsmith_memory::{
    Memory,
    share::{self, Incoming, MofloSettings, TEAM_FILE, Whole},
};
use flowsmith_protocol::{method::*, rpc::Error};
use flowsmith_sandbox::expand;

use super::{Need, Place};
use crate::daemon::Daemon;

#[derive(Default)]
pub(super) struct Sharing {
    followed: team::Followed,
    /// An export reads its file and then replaces it.
    exporting: tokio::sync::Mutex<()>,
}

impl Daemon {
    pub(crate) async fn export_memory(self: &Arc<Self>, params: MemoryExport) -> Result<Transfer> {
        let MemoryExport { at, kind, path } = params;
        let place = self.one_place(&at).await?;
        let path = match (path.map(|path| as_typed(&place, &path)), kind) {
            (Some(path), _) => path,
            (None, ExportKind::Team) => place.top.join(TEAM_FILE),
            (None, ExportKind::Backup) => self.new_backup(&place)?,
            (None, ExportKind::Sync | ExportKind::Full) => return Err(no_file()),
        };
        self.follow_team_file(&place).await;
        let _one_at_a_time = self.memories.sharing.exporting.lock().await;
        if path.is_dir() {
            return Err(
                Error::invalid(format!("{} is a folder", path.display())).hint("Name a file.")
            );
        }
        let (top, is_for_git) = (place.top.clone(), path == place.top.join(TEAM_FILE));
        let mut report = self
            .with_memory(&place, Need::Created, move |memory| match kind {
                ExportKind::Sync => memory.export_sync(&path, now()),
                ExportKind::Team => memory.export_team(&top, Some(&path), now()),
                ExportKind::Backup => memory.back_up(&path),
                ExportKind::Full => memory.export_whole(&path),
            })
            .await?;
        if let Some(checkout) = place.checkout.as_ref().filter(|_| is_for_git)
            && checkout.ignores(TEAM_FILE).await.explained()?
        {
            report
                .notes
                .push("Git ignores this file. To share it: `git add -f .flowsmith/shared`.".into());
        }
        Ok(report)
    }

    pub(crate) async fn import_memory(self: &Arc<Self>, params: MemoryImport) -> Result<Transfer> {
        let MemoryImport { at, kind, path, dry_run } = params;
        let place = self.one_place(&at).await?;
        let path = path.map(|path| as_typed(&place, &path));
        match kind {
            ImportKind::File => match path.filter(|path| !is_team_file(&place, path)) {
                Some(path) => self.import_file(&place, path, dry_run).await,
                None => self.import_team_file(&place, dry_run).await,
            },
            ImportKind::Restore => self.restore(&place, path.ok_or_else(no_file)?, dry_run).await,
            ImportKind::Moflo => self.import_moflo(&place, path, dry_run).await,
            ImportKind::Claude => self.import_claude(&place, &at.folder, path, dry_run).await,
        }
    }

    async fn import_file(
        self: &Arc<Self>,
        place: &Place,
        path: PathBuf,
        dry_run: bool,
    ) -> Result<Transfer> {
        let paths = vec![path.clone()];
        let read = move || Incoming::read(&path, &MofloSettings::default()).explained();
        Ok(Transfer { paths, ..self.take_in(place, blocking(read).await?, dry_run).await? })
    }

    async fn restore(
        self: &Arc<Self>,
        place: &Place,
        path: PathBuf,
        dry_run: bool,
    ) -> Result<Transfer> {
        let file = path.clone();
        let backup = blocking(move || Whole::read(&file).explained()).await?;
        let present = (!dry_run).then(|| self.new_backup(place)).transpose()?;
        let restore = move |memory: &Memory| memory.restore(&backup, present.as_deref());
        let mut report = self.with_memory(place, need(dry_run), restore).await?;
        report.paths.insert(0, path);
        self.memories.sharing.followed.forget();
        if place.top.join(TEAM_FILE).exists() {
            report.notes.push("Later changes in the team file are imported again.".into());
        }
        Ok(report)
    }

    async fn take_in(
        self: &Arc<Self>,
        place: &Place,
        incoming: Incoming,
        dry_run: bool,
    ) -> Result<Transfer> {
        let (top, need) = (place.top.clone(), need(dry_run || incoming.is_empty()));
        let import = move |memory: &Memory| memory.import(incoming, &top, now(), dry_run);
        self.with_memory(place, need, import).await
    }

    /// Where there is none and none is needed, an empty one stands in.
    async fn with_memory(
        self: &Arc<Self>,
        place: &Place,
        need: Need,
        work: impl FnOnce(&Memory) -> share::Result<Transfer> + Send + 'static,
    ) -> Result<Transfer> {
        match self.open_memory(place, need).await? {
            Some(opened) => opened.with(move |memory| Ok(work(memory))).await?.explained(),
            None => blocking(|| Memory::throwaway().and_then(|it| work(&it)).explained()).await,
        }
    }

    async fn one_place(self: &Arc<Self>, at: &Standpoint) -> Result<Place> {
        let [place] = self.memory_places(at).await?.try_into().map_err(|_| {
            Error::invalid(format!("{} holds several projects", at.folder.display()))
                .hint("Each has its own learnings. Run this in one of them.")
        })?;
        Ok(place)
    }

    fn new_backup(&self, place: &Place) -> Result<PathBuf> {
        let folder = self.paths.home.join("backups");
        flowsmith_host::create_private_dir(&folder).explained()?;
        let project = first_checkout(place).file_name().unwrap_or_default().to_string_lossy();
        let project: String = project.chars().take(40).collect();
        let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(':', "");
        Ok(folder.join(format!("{project}-{time}.db")))
    }
}

/// A path from the cockpit or from a settings file has met no shell.
fn as_typed(place: &Place, path: &Path) -> PathBuf {
    if path.starts_with("~") { expand(path, &place.env) } else { place.folder.join(path) }
}

fn need(changes_nothing: bool) -> Need {
    if changes_nothing { Need::Existing } else { Need::Created }
}

fn no_file() -> Error {
    Error::invalid("no file is named").hint("Give the path of one.")
}

fn is_team_file(place: &Place, path: &Path) -> bool {
    let own = place.top.join(TEAM_FILE).canonicalize();
    path.canonicalize().is_ok_and(|path| own.is_ok_and(|own| own == path))
}

/// Other tools keep their files by it, whichever worktree one stands in.
fn first_checkout(place: &Place) -> &Path {
    place.checkout.as_ref().map_or(&place.top, |checkout| checkout.home())
}
