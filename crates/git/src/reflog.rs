//! Reads reflogs, and keeps a branch's for after git has deleted it.
//!
//! Git appends to a reflog in place, moves the file with a renamed branch and unlinks it with a deleted one. So a hard
//! link to it tells all that became of the branch, although nothing was running to watch.

use std::{
    fs,
    path::{Path, PathBuf},
};

use flowsmith_host::file_id;

use crate::{Checkout, command::text, files};

pub(crate) struct Entry {
    pub old: String,
    pub new: String,
    pub seconds: u64,
    pub message: String,
}

impl Entry {
    pub fn is_creation(&self) -> bool {
        self.old.bytes().all(|digit| digit == b'0')
    }

    /// Whether the new commit was made here, and not fetched from some other branch.
    pub fn is_own_work(&self) -> bool {
        let message = &self.message;
        ["commit", "cherry-pick", "revert", "am:"].iter().any(|word| message.starts_with(word))
            || message.is_empty() && !self.is_creation()
            || message.contains(": Merge made by ")
            || message.contains("(finish): ") && !message.ends_with(&self.new)
    }

    /// The branches that a checkout went from and to.
    pub fn switch(&self) -> Option<(&str, &str)> {
        self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")
    }
}

pub(crate) fn entries(log: &[u8]) -> Vec<Entry> {
    let entry = |line: &str| {
        let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
        let mut ids = fields.split(' ').map(str::to_owned).take_while(|id| crate::is_object_id(id));
        let seconds = fields.rsplit(' ').nth(1)?.parse().ok()?;
        Some(Entry { old: ids.next()?, new: ids.next()?, seconds, message: message.into() })
    };
    text(log).lines().filter_map(entry).collect()
}

/// Its whole lines. A log that cannot be read says nothing.
pub(crate) fn read(path: &Path) -> Vec<u8> {
    let mut log = fs::read(path).unwrap_or_default();
    log.truncate(log.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
    log
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.metadata(), b.metadata()), (Ok(a), Ok(b)) if file_id(&a) == file_id(&b))
}

/// Our links to a branch's log and to HEAD's. `git gc` replaces both files, and a deletion only the first.
pub(crate) struct Links {
    pub branch: PathBuf,
    witness: PathBuf,
    pub head: PathBuf,
}

impl Links {
    pub fn is_to(&self, log: &Path) -> bool {
        is_same_file(&self.branch, log)
    }

    pub fn were_all_replaced(&self) -> bool {
        !is_same_file(&self.witness, &self.head)
    }

    /// False where there is no log, or the file system has no hard links.
    pub fn attach(&self, log: &Path) -> bool {
        self.release();
        let is_linked =
            files::create_parent(&self.branch).is_ok() && fs::hard_link(log, &self.branch).is_ok();
        if is_linked {
            let _ = fs::hard_link(&self.head, &self.witness);
        }
        is_linked
    }

    pub fn release(&self) {
        let _ = (fs::remove_file(&self.branch), fs::remove_file(&self.witness));
    }
}

impl Checkout {
    pub(crate) fn log_of(&self, branch: &str) -> PathBuf {
        self.common.join("logs/refs/heads").join(branch)
    }

    pub(crate) fn links(&self, id: i64) -> Links {
        let branch = self.notes().join("reflogs").join(id.to_string());
        Links {
            witness: branch.with_extension("head"),
            branch,
            head: self.common.join("logs/HEAD"),
        }
    }

    /// The name that `branch` was cut from, if its log says.
    pub fn parent_of(&self, branch: &str) -> Option<String> {
        let first = entries(&read(&self.log_of(branch))).into_iter().next()?;
        let named = first.message.strip_prefix("branch: Created from ")?;
        if named != "HEAD" {
            return Some(named.strip_prefix("refs/heads/").unwrap_or(named).into());
        }
        let moves = entries(&read(&self.own.join("logs/HEAD")));
        let mut then = moves.iter().filter(|it| it.seconds >= first.seconds && it.old == first.new);
        then.find_map(|it| Some(it.switch().filter(|(_, to)| *to == branch)?.0.into()))
    }
}
