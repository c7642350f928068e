//! Reads a pet from the disk. A link that leaves its pack is refused.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use flowsmith_inventory::fold;

use crate::{
    Error, Pack, Result,
    manifest::{self, Manifest},
    pack::Names,
    read_bounded,
};

pub(crate) fn read(path: &Path) -> Result<Pack> {
    let file = name_of(path);
    let folder = match path.parent() {
        _ if path.is_dir() => path,
        Some(folder) if file.eq_ignore_ascii_case(manifest::FILE) => folder,
        _ => return Pack::of_file(&path.to_string_lossy(), &file, bytes_of(path)?),
    };
    let (manifest, names) = describe(folder)?;
    let (label, bytes) = inside(folder, &manifest.sheet())?;
    Pack::of_sheet(names, &label, bytes)
}

/// It leaves the sheet unread.
pub(crate) fn describe(folder: &Path) -> Result<(Manifest, Names)> {
    let (label, bytes) = inside(folder, &[manifest::FILE])?;
    let manifest = Manifest::parse(&label, &bytes)?;
    let names = Names::of(&manifest, &name_of(&real(folder)?));
    Ok((manifest, names))
}

fn inside(folder: &Path, parts: &[&str]) -> Result<(String, Vec<u8>)> {
    let root = real(folder)?;
    let mut path = root.clone();
    for part in parts {
        let missing = || Error::invalid(folder.display(), format!("it has no {}", parts.join("/")));
        let found = child(&path, part).ok_or_else(missing)?;
        path = real(&found)?;
        if !path.starts_with(&root) {
            return Err(Error::invalid(found.display(), "it is a link that leads out of the pack"));
        }
    }
    Ok((path.to_string_lossy().into(), bytes_of(&path)?))
}

/// A pack may have been made where letter case does not count.
fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|path| path.exists()).or_else(|| {
        let mut all = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        all.find(|path| fold(&name_of(path)) == fold(name))
    })
}

pub(crate) fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    if !path.metadata().map_err(Error::read(path))?.is_file() {
        return Err(Error::invalid(path.display(), "it is not a regular file"));
    }
    read_bounded(File::open(path).map_err(Error::read(path))?, &path.to_string_lossy())
}

fn real(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(Error::read(path))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
