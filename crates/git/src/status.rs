//! Reads `git status` in its format for programs.

use std::path::PathBuf;

use flowsmith_host::path_from_bytes;

use crate::{
    command::text,
    entry::{Entry, records},
};

pub(crate) const LIST: &str = "status --porcelain=v2 -z --no-renames";
pub(crate) const LIST_ALL: &str =
    "status --porcelain=v2 -z --no-renames --untracked-files=all --ignore-submodules=none";

pub(crate) struct Item {
    pub path: PathBuf,
    pub kind: Kind,
}

#[derive(PartialEq)]
pub(crate) enum Kind {
    /// The file is as the index has it, and differs from HEAD.
    Staged,
    Edited,
    Deleted,
    Conflicted,
    Submodule {
        committed: Entry,
        has_edits: bool,
    },
    Untracked,
    /// An untracked folder that is a repository of its own.
    Repository,
    Ignored,
}

pub(crate) fn parse(bytes: &[u8]) -> Vec<Item> {
    records(bytes).filter_map(item).collect()
}

fn item(record: &[u8]) -> Option<Item> {
    let count = match record.first()? {
        b'1' => 9,
        b'u' => 11,
        _ => 2,
    };
    let fields: Vec<&[u8]> = record.splitn(count, |&byte| byte == b' ').collect();
    let path = *fields.last()?;
    let kind = match fields[..] {
        [b"1", _, [b'S', _, edits @ ..], mode, _, b"160000", id, _, _] => Kind::Submodule {
            committed: Entry::new(&text(mode), &text(id)),
            has_edits: edits != b"..",
        },
        [b"1", [_, b'.'], ..] => Kind::Staged,
        [b"1", [_, b'D'], ..] => Kind::Deleted,
        [b"1", ..] => Kind::Edited,
        [b"u", ..] => Kind::Conflicted,
        [b"?", [.., b'/']] => Kind::Repository,
        [b"?", _] => Kind::Untracked,
        [b"!", _] => Kind::Ignored,
        _ => return None,
    };
    Some(Item { path: path_from_bytes(path.strip_suffix(b"/").unwrap_or(path)), kind })
}
