//! Adds up the lengths of files. What cannot be read, or goes meanwhile, counts as nothing.

use std::path::Path;

use flowsmith_protocol::method::{DataKind, DataPart};

use crate::{children, layout, name_of};

/// It follows no link.
pub fn size_of(path: &Path) -> u64 {
    let (mut bytes, mut left) = (0, vec![path.to_owned()]);
    while let Some(path) = left.pop() {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => left.extend(children(&path).unwrap_or_default()),
            found => bytes += found.map_or(0, |it| it.len()),
        }
    }
    bytes
}

/// One part of each kind.
pub fn usage(home: &Path) -> Vec<DataPart> {
    let entries = children(home).unwrap_or_default();
    let part = |kind: DataKind| {
        let own = entries.iter().filter(|path| layout::kind(&name_of(path)) == kind);
        DataPart { kind, bytes: own.map(|path| size_of(path)).sum() }
    };
    DataKind::WORDS.iter().filter_map(|word| word.parse().ok()).map(part).collect()
}
