//! One library: a project's, the person's or the shipped one.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use flowsmith_engine::{Source, digest};
use flowsmith_failure::{Explained, Result};
use flowsmith_home::{Paths, config::read_text};
use flowsmith_protocol::{
    method::{LibraryKind, WorkflowSource},
    rpc::{Error, Reason},
};

use crate::{
    names::{has_our_extension, same},
    shipped,
};

pub(crate) const IN_PROJECT: &str = ".flowsmith";

#[derive(Clone)]
pub struct Shelf {
    pub source: WorkflowSource,
    /// `None` for the shipped one.
    pub(crate) disk: Option<Disk>,
}

#[derive(Clone)]
pub(crate) struct Disk {
    /// Holds `workflows/`, `stages/` and `hooks/`.
    pub(crate) root: PathBuf,
    /// Holds `last-used/` with a copy of each stage, and `deleted/`.
    kept: PathBuf,
}

/// A file that may not have been read yet.
pub enum Item {
    File(PathBuf),
    Shipped(Source),
}

impl Item {
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => stem(path),
            Self::Shipped(source) => source.name.clone(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Shipped(_) => None,
        }
    }

    pub fn read(&self) -> Result<Source> {
        match self {
            Self::File(path) => {
                let gone =
                    || Error::new(Reason::NotFound, format!("there is no file {}", path.display()));
                Ok(source_at(path, read_text(path)?.ok_or_else(gone)?))
            }
            Self::Shipped(source) => Ok(source.clone()),
        }
    }
}

impl Shelf {
    pub(crate) const SHIPPED: Self = Self { source: WorkflowSource::BuiltIn, disk: None };

    pub(crate) fn of_user(paths: &Paths) -> Self {
        let disk = Disk { root: paths.settings.clone(), kept: paths.kept_of_library(None) };
        Self { source: WorkflowSource::User, disk: Some(disk) }
    }

    pub(crate) fn of_project(paths: &Paths, repo: &Path) -> Self {
        let disk = Disk { root: repo.join(IN_PROJECT), kept: paths.kept_of_library(Some(repo)) };
        Self { source: WorkflowSource::Project, disk: Some(disk) }
    }

    /// Of the files that share a name, only the first counts.
    pub fn items(&self, kind: LibraryKind) -> Vec<Item> {
        let Some(disk) = &self.disk else { return shipped::all(kind).map(Item::Shipped).collect() };
        let (mut files, mut seen) = (disk.files(kind), BTreeSet::new());
        files.retain(|path| seen.insert(stem(path).to_lowercase()));
        files.into_iter().map(Item::File).collect()
    }

    pub(crate) fn item(&self, kind: LibraryKind, name: &str) -> Option<Item> {
        self.items(kind).into_iter().find(|item| same(&item.name(), name))
    }
}

impl Disk {
    pub(crate) fn folder(&self, kind: LibraryKind) -> PathBuf {
        self.root.join(format!("{kind}s"))
    }

    pub(crate) fn files(&self, kind: LibraryKind) -> Vec<PathBuf> {
        if kind == LibraryKind::Template {
            Vec::new()
        } else {
            files_with(&self.folder(kind), has_our_extension)
        }
    }

    pub(crate) fn last_used(&self, stage: &str) -> Option<PathBuf> {
        named_in(&self.kept.join("last-used"), stage)
    }

    /// Lets the stage outlive its file.
    pub(crate) fn remember(&self, stage: &Source) -> Result<()> {
        let folder = self.kept.join("last-used");
        let path = self.last_used(&stage.name);
        let path = path.unwrap_or_else(|| folder.join(format!("{}.yaml", stage.name)));
        if read_text(&path).is_ok_and(|text| text.as_ref() == Some(&stage.text)) {
            return Ok(());
        }
        fs::create_dir_all(&folder).cannot("create", &folder)?;
        flowsmith_host::write_private(&path, &stage.text).explained()
    }

    /// Copies a file that is about to be deleted, beside any other version of it. Of a link, the link is kept.
    pub(crate) fn keep(&self, kind: LibraryKind, file: &Path) -> Result<PathBuf> {
        let folder = self.kept.join(format!("deleted/{kind}s"));
        fs::create_dir_all(&folder).cannot("create", &folder)?;
        let place =
            |bytes: &[u8]| folder.join(format!("{}.{}.yaml", stem(file), &digest([bytes])[..8]));
        if let Ok(target) = file.read_link() {
            let target = self.folder(kind).join(target);
            let kept = place(target.as_os_str().as_encoded_bytes());
            if !kept.is_symlink() {
                flowsmith_host::symlink(&target, &kept).cannot("write", &kept)?;
            }
            return Ok(kept);
        }
        if !file.is_file() {
            return Err(Error::refused(format!("{} is not a file", file.display())));
        }
        let bytes = fs::read(file).cannot("read", file)?;
        let kept = place(&bytes);
        flowsmith_host::write_private(&kept, bytes).explained().map(|()| kept)
    }
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// Editors and macOS leave hidden files with the same extension.
pub(crate) fn files_with(folder: &Path, has_extension: fn(&Path) -> bool) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        paths.filter(|path| has_extension(path) && !stem(path).starts_with('.')).collect();
    files.sort_by_cached_key(|path| (stem(path), path.clone()));
    files
}

pub(crate) fn named_in(folder: &Path, name: &str) -> Option<PathBuf> {
    files_with(folder, has_our_extension).into_iter().find(|path| same(&stem(path), name))
}

pub(crate) fn source_at(path: &Path, text: String) -> Source {
    // One label for each file, however it was reached, lets a cycle of calls be seen.
    let label = path.canonicalize().unwrap_or(path.into()).display().to_string();
    Source { label, name: stem(path), text }
}
