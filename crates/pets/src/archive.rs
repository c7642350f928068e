//! Reads a pack from a zip, in memory. Nothing is unpacked to the disk.

use std::io::Cursor;

use flowsmith_inventory::fold;
use zip::ZipArchive;

use crate::{
    Error, MAX_BYTES, Pack, Result,
    manifest::{self, Manifest},
    pack::Names,
    read_bounded,
};

/// `stem` names a pack that has no name of its own.
pub(crate) fn read(label: &str, stem: &str, bytes: &[u8]) -> Result<Pack> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::too_large(label));
    }
    let damaged = |error| Error::invalid(label, error);
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    // Windows has written both kinds of slash, and its files' names have no letter case.
    let entries: Vec<_> = (0..zip.len())
        .map(|index| fold(zip.name_for_index(index).unwrap_or_default()).replace('\\', "/"))
        .collect();
    let folders: Vec<_> = entries
        .iter()
        .filter_map(|name| name.strip_suffix(manifest::FILE))
        .filter(|folder| folder.is_empty() || folder.ends_with('/'))
        .collect();
    let [folder] = folders[..] else {
        let problem =
            format!("it holds {} files named pet.json, and a pack has one", folders.len());
        return Err(Error::invalid(label, problem));
    };
    let mut member = |name: &str| {
        let wanted = format!("{folder}{}", fold(name));
        let index = entries.iter().position(|entry| *entry == wanted);
        let index = index.ok_or_else(|| Error::invalid(label, format!("it has no {name}")))?;
        let label = format!("{name} in {label}");
        read_bounded(zip.by_index(index).map_err(damaged)?, &label).map(|bytes| (label, bytes))
    };
    let (label, bytes) = member(manifest::FILE)?;
    let manifest = Manifest::parse(&label, &bytes)?;
    let names = Names::of(&manifest, folder.rsplit('/').nth(1).unwrap_or(stem));
    let (label, bytes) = member(&manifest.sheet().join("/"))?;
    Pack::of_sheet(names, &label, bytes)
}
