//! The index of one folder: opening it, and saying how it is.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use flowsmith_protocol::{
    EmbedderView, IndexView, Material, SkipReason, SkippedFile, VectorProgress,
};
use parking_lot::{Mutex, RwLock};

use crate::{
    Error, Result,
    catalog::{Catalog, File},
    scan::{Scanner, relative},
    source,
    store::{self, RootId, Store},
};

const SKIPPED_LISTED: usize = 500;

/// A folder, and where its index is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub root: PathBuf,
    pub database: PathBuf,
    /// Its path in its checkout, ending in `/` unless it is empty.
    pub(crate) prefix: String,
}

impl Place {
    /// `top` is the checkout that holds `root`, and `repository` any path that its worktrees have in common.
    pub fn new(indexes: &Path, root: PathBuf, top: &Path, repository: &Path) -> Self {
        let name = u128::from_be_bytes(source::key(&[&repository.to_string_lossy()]));
        let prefix =
            Some(relative(top, &root)).filter(|path| !path.is_empty()).map(|path| path + "/");
        Self {
            root,
            database: indexes.join(format!("{name:032x}.db")),
            prefix: prefix.unwrap_or_default(),
        }
    }

    pub(crate) fn in_repository(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    pub fn is_indexed(&self) -> Result<bool> {
        Ok(self.database.exists() && Store::open(&self.database)?.root(&self.root)?.is_some())
    }
}

/// Its methods block, and may be called from several threads.
pub struct Folder {
    pub place: Place,
    pub(crate) id: RootId,
    pub(crate) scratch: PathBuf,
    pub(crate) writer: Mutex<Store>,
    pub(crate) reader: Mutex<Store>,
    pub(crate) catalog: RwLock<Catalog>,
    pub(crate) scanner: Mutex<Scanner>,
    pub(crate) watch_problem: Mutex<Option<String>>,
    pub(crate) pending: AtomicU64,
    pub(crate) parsed: AtomicU64,
    /// Since garbage was last collected.
    pub(crate) changes: AtomicU64,
    is_closed: AtomicBool,
}

impl Folder {
    /// Has what was stored, until [`Self::update`] is called. `scratch` is for files that need not outlive the process.
    pub fn open(place: Place, scratch: PathBuf) -> Result<Self> {
        let indexes = place.database.parent().unwrap_or(&place.database);
        std::fs::create_dir_all(indexes)
            .map_err(|source| Error::Write { path: indexes.into(), source })?;
        let (writer, reader) = (Store::open(&place.database)?, Store::open(&place.database)?);
        let id = writer.add_root(&place.root)?;
        let mut catalog = Catalog::default();
        for (path, entry) in reader.files(id)? {
            let path = Arc::<str>::from(path);
            let file =
                entry.content.ok().map(|doc| File::load(&reader, doc, &place.prefix, path.clone()));
            catalog.insert(path, entry, file.transpose()?);
        }
        Ok(Self {
            place,
            id,
            scratch,
            writer: writer.into(),
            reader: reader.into(),
            catalog: catalog.into(),
            scanner: Mutex::default(),
            watch_problem: Mutex::default(),
            pending: 0.into(),
            parsed: 0.into(),
            changes: 0.into(),
            is_closed: false.into(),
        })
    }

    /// Ends the work in progress soon.
    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    /// The passages that have vectors, and all of them.
    pub fn progress(&self) -> (u64, u64) {
        let catalog = self.catalog.read();
        (catalog.vectors, catalog.passages)
    }

    pub fn view(&self, model: EmbedderView) -> IndexView {
        let catalog = self.catalog.read();
        let count = |material| {
            catalog.files.values().filter(|file| file.material == material).count() as u64
        };
        let skipped =
            catalog.entries.iter().filter_map(|(path, entry)| Some((path, entry.content.err()?)));
        let mut skipped = Vec::from_iter(skipped);
        skipped.sort_by_key(|(_, reason)| match reason {
            SkipReason::NotUtf8 | SkipReason::Unreadable => 0,
            SkipReason::TooLarge | SkipReason::Secret => 1,
            SkipReason::Generated | SkipReason::Binary => 2,
        });
        let listed = skipped.iter().take(SKIPPED_LISTED);
        let unwatched = |why| {
            format!("The folder cannot be watched, so each search looks at every file: {why}")
        };
        IndexView {
            folder: self.place.root.clone(),
            files: catalog.files.len() as u64,
            tests: count(Material::Tests),
            docs: count(Material::Docs),
            symbols: catalog.files.values().map(|file| u64::from(file.symbols)).sum(),
            pending: self.pending.load(Relaxed),
            parsed: self.parsed.load(Relaxed),
            vectors: VectorProgress { model, done: catalog.vectors, total: catalog.passages },
            skipped: listed
                .map(|&(path, reason)| SkippedFile { path: path.to_string(), reason })
                .collect(),
            skipped_count: skipped.len() as u64,
            bytes: store::size(&self.place.database),
            warnings: Vec::from_iter(self.watch_problem.lock().clone().map(unwatched)),
        }
    }

    /// A path as a person types it, in the form that the catalog has.
    pub(crate) fn own_path(&self, typed: &str) -> Result<String> {
        let root = &self.place.root;
        let path = root.join(typed);
        let path = path
            .canonicalize()
            .map_err(|_| Error::Invalid(format!("{} does not exist", path.display())))?;
        if !path.starts_with(root) {
            return Err(Error::Invalid(format!("{typed} is outside {}", root.display())));
        }
        Ok(relative(root, &path))
    }
}
