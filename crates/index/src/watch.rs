//! Collects the paths that change in a folder. Nothing is read until somebody asks, so a build beside it costs nothing.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind};
use parking_lot::{Condvar, Mutex};
use tempfile::TempDir;

/// Past this many changed paths, looking at every file is as quick.
const MAX_PATHS: usize = 10_000;
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Watch {
    watcher: RecommendedWatcher,
    heard: Arc<(Mutex<Heard>, Condvar)>,
    /// Holds one file, which is renamed to learn that all earlier events have arrived.
    marks: TempDir,
    mark: u64,
}

#[derive(Default)]
struct Heard {
    paths: BTreeSet<PathBuf>,
    has_lost_some: bool,
    mark: u64,
}

/// Elsewhere a whole tree costs one watch, and watching each folder would cost more.
fn is_by_folder() -> bool {
    RecommendedWatcher::kind() == WatcherKind::Inotify
}

impl Watch {
    pub(crate) fn new(root: &Path, scratch: &Path) -> notify::Result<Self> {
        fs::create_dir_all(scratch)?;
        let marks = tempfile::Builder::new().prefix("watch").tempdir_in(scratch)?;
        fs::write(marks.path().join("0"), "")?;
        let heard = Arc::<(Mutex<Heard>, Condvar)>::default();
        let (shared, folder) = (heard.clone(), marks.path().to_owned());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            shared.0.lock().note(event, &folder);
            shared.1.notify_all();
        })?;
        watcher.watch(marks.path(), RecursiveMode::NonRecursive)?;
        if !is_by_folder() {
            watcher.watch(root, RecursiveMode::Recursive)?;
        }
        Ok(Self { watcher, heard, marks, mark: 0 })
    }

    /// To be called before the folder is listed. One that has gone or cannot be read needs no watch.
    pub(crate) fn add(&mut self, folder: &Path) -> notify::Result<()> {
        if !is_by_folder() {
            return Ok(());
        }
        match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
            Err(error) if fs::read_dir(folder).is_ok() => Err(error),
            _ => Ok(()),
        }
    }

    /// All that changed before this call and after the last, or `None` if that is not known.
    pub(crate) fn take(&mut self) -> Option<BTreeSet<PathBuf>> {
        let [from, to] =
            [self.mark, self.mark + 1].map(|mark| self.marks.path().join(mark.to_string()));
        fs::rename(from, to).ok()?;
        self.mark += 1;
        let mut heard = self.heard.0.lock();
        self.heard.1.wait_while_for(
            &mut heard,
            |heard| heard.mark < self.mark && !heard.has_lost_some,
            PATIENCE,
        );
        let (paths, has_lost_some) =
            (std::mem::take(&mut heard.paths), std::mem::take(&mut heard.has_lost_some));
        (heard.mark == self.mark && !has_lost_some).then_some(paths)
    }
}

impl Heard {
    fn note(&mut self, event: notify::Result<Event>, marks: &Path) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.has_lost_some = true;
            return;
        };
        for path in event.paths {
            if let Ok(name) = path.strip_prefix(marks) {
                self.mark = self.mark.max(name.to_string_lossy().parse().unwrap_or(0));
            } else if self.paths.len() == MAX_PATHS {
                self.has_lost_some = true;
            } else if !event.kind.is_access() {
                self.paths.insert(path);
            }
        }
    }
}
