//! Finds which files of a folder differ from its catalog.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_protocol::SkipReason;
use foldhash::{HashMap, HashSet};
use ignore::DirEntry;

use crate::{
    Error, Result,
    catalog::Catalog,
    select,
    source::{self, Stamp},
    watch::Watch,
};

pub(crate) const MAX_ENTRIES: usize = 500_000;

#[derive(Default)]
pub(crate) struct Scanner {
    /// `None` before the first scan, and where the folder cannot be watched.
    watch: Option<Watch>,
    /// That of the folder when the watch began. No event says that a parent was replaced.
    root_id: u64,
    pub(crate) watch_problem: Option<String>,
}

#[derive(Default)]
pub(crate) struct Differences {
    pub(crate) changed: BTreeMap<Arc<str>, Found>,
    pub(crate) gone: BTreeSet<Arc<str>>,
    pub(crate) is_whole: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub(crate) stamp: Stamp,
    /// Known without reading it.
    pub(crate) skipped: Option<SkipReason>,
}

impl Scanner {
    /// The next scan looks at every file.
    pub(crate) fn forget(&mut self) {
        self.watch = None;
    }

    pub(crate) fn scan(
        &mut self,
        root: &Path,
        scratch: &Path,
        catalog: &Catalog,
    ) -> Result<Differences> {
        let folder = root.metadata().map_err(|source| Error::Read { path: root.into(), source })?;
        let id = flowsmith_host::file_id(&folder);
        let is_local = |path: &PathBuf| path != root && !select::is_rule(path);
        let heard = self.watch.as_mut().and_then(Watch::take);
        let mut found = Differences::default();
        let Some(paths) = heard.filter(|paths| id == self.root_id && paths.iter().all(is_local))
        else {
            (self.watch, self.watch_problem, self.root_id, found.is_whole) = (None, None, id, true);
            match Watch::new(root, scratch) {
                Ok(watch) => self.watch = Some(watch),
                Err(error) => self.watch_problem = Some(error.to_string()),
            }
            self.compare(root, root, catalog, &mut found)?;
            return Ok(found);
        };
        let mut wanted = Wanted { root, listed: HashMap::default() };
        // A folder that changed is compared whole.
        for path in
            paths.iter().filter(|path| !path.ancestors().skip(1).any(|above| paths.contains(above)))
        {
            if wanted.has(path) {
                self.compare(root, path, catalog, &mut found)?;
            } else if path.starts_with(root) {
                found
                    .gone
                    .extend(catalog.under(&relative(root, path)).map(|(path, _)| path.clone()));
            }
        }
        Ok(found)
    }

    /// `top` is a file or a folder.
    fn compare(
        &mut self,
        root: &Path,
        top: &Path,
        catalog: &Catalog,
        found: &mut Differences,
    ) -> Result<()> {
        let mut seen = HashSet::default();
        // The walk would follow a link at its top.
        let is_link = top.is_symlink();
        for (count, entry) in
            select::walker(top).build().flatten().take_while(|_| !is_link).enumerate()
        {
            if count == MAX_ENTRIES || catalog.entries.len() > MAX_ENTRIES {
                return Err(Error::TooMany(root.into()));
            }
            let Ok(file) = entry.metadata() else { continue };
            let skipped = if file.is_dir() {
                self.watch_folder(entry.path());
                match entry.path().read_dir() {
                    Ok(_) => continue,
                    Err(source) if entry.path() == root => {
                        return Err(Error::Read { path: root.into(), source });
                    }
                    Err(_) => Some(SkipReason::Unreadable),
                }
            } else if file.is_file() {
                entry
                    .path()
                    .strip_prefix(root)
                    .ok()
                    .and_then(Path::to_str)
                    .is_none()
                    .then_some(SkipReason::NotUtf8)
            } else {
                continue;
            };
            let (path, stamp) =
                (Arc::<str>::from(relative(root, entry.path())), source::stamp(&file));
            if stamp.is_none()
                || catalog.entries.get(&path).is_none_or(|known| known.stamp != stamp)
            {
                found.changed.insert(path.clone(), Found { stamp, skipped });
            }
            seen.insert(path);
        }
        let top = relative(root, top);
        found.gone.extend(
            catalog.under(&top).map(|(path, _)| path).filter(|path| !seen.contains(*path)).cloned(),
        );
        Ok(())
    }

    fn watch_folder(&mut self, folder: &Path) {
        if let Some(Err(error)) = self.watch.as_mut().map(|watch| watch.add(folder)) {
            (self.watch, self.watch_problem) = (None, Some(error.to_string()));
        }
    }
}

/// Says whether a whole scan would reach a path. Events also come from folders that are ignored, or lie in one.
struct Wanted<'a> {
    root: &'a Path,
    listed: HashMap<&'a Path, HashSet<PathBuf>>,
}

impl<'a> Wanted<'a> {
    fn has(&mut self, path: &'a Path) -> bool {
        let Some(folder) = path.parent().filter(|_| path != self.root) else {
            return path == self.root;
        };
        let list = || {
            select::walker(folder)
                .max_depth(Some(1))
                .build()
                .flatten()
                .map(DirEntry::into_path)
                .collect()
        };
        self.has(folder) && self.listed.entry(folder).or_insert_with(list).contains(path)
    }
}

pub(crate) fn relative(root: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
