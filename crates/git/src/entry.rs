//! Files as git lists them, and the differences between two trees.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use flowsmith_host::path_from_bytes;

use crate::{Git, Result, command::text};

pub(crate) const SUBMODULE: &str = "160000";

/// What a tree or an index holds at a path. Nothing is mode and id all zeros, as git prints it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    pub mode: String,
    pub id: String,
}

impl Entry {
    pub fn new(mode: &str, id: &str) -> Self {
        Self { mode: mode.to_owned(), id: id.to_owned() }
    }

    /// Nothing, in the same hash format as `id`.
    pub fn absent(id: &str) -> Self {
        Self::new("000000", &"0".repeat(id.len()))
    }

    pub fn is_absent(&self) -> bool {
        self.mode == "000000"
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }

    /// Whether it is a file or a symbolic link.
    pub fn is_file(&self) -> bool {
        !self.is_absent() && !self.is_submodule()
    }

    pub fn matches(&self, found: Option<&Self>) -> bool {
        found.map_or(self.is_absent(), |found| found == self)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Change {
    pub before: Entry,
    pub after: Entry,
}

pub(crate) type Diff = BTreeMap<PathBuf, Change>;

impl Git {
    /// The files that differ between two trees or commits, with no search for renames.
    pub(crate) async fn diff(&self, dir: &Path, from: &str, to: &str) -> Result<Diff> {
        let list = self.at(dir, "diff-tree -r -z --no-renames --ignore-submodules=none");
        Ok(parse_diff(&list.args([from, to, "--"]).bytes().await?))
    }
}

/// Reads git's raw diff format with NUL separators.
pub(crate) fn parse_diff(bytes: &[u8]) -> Diff {
    let mut fields = records(bytes);
    let next = || Some((parse_change(fields.next()?)?, path_from_bytes(fields.next()?)));
    std::iter::from_fn(next).map(|(change, path)| (path, change)).collect()
}

pub(crate) fn parse_change(header: &[u8]) -> Option<Change> {
    let header = text(header.strip_prefix(b":")?);
    let [old_mode, new_mode, old, new, _] = header.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(Change { before: Entry::new(old_mode, old), after: Entry::new(new_mode, new) })
}

/// Writes what [`parse_diff`] reads.
pub(crate) fn print_diff(diff: &Diff) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (path, Change { before, after }) in diff {
        bytes.extend(
            format!(":{} {} {} {} M\0", before.mode, after.mode, before.id, after.id).bytes(),
        );
        bytes.extend(path_list([path]));
    }
    bytes
}

/// The parts of NUL-separated output.
pub(crate) fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// Records of the form `<words>\t<path>`.
pub(crate) fn listing(bytes: &[u8]) -> impl Iterator<Item = (String, PathBuf)> {
    records(bytes).filter_map(|record| {
        let tab = record.iter().position(|&byte| byte == b'\t')?;
        Some((text(&record[..tab]), path_from_bytes(&record[tab + 1..])))
    })
}

/// Paths with a NUL after each.
pub(crate) fn path_list(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for path in paths {
        bytes.extend(path.as_ref().as_os_str().as_encoded_bytes());
        bytes.push(0);
    }
    bytes
}

pub(crate) fn shown(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().into_owned()
}
