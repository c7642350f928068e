//! Reads one file of a folder.

use std::{
    borrow::Cow,
    fs::{self, Metadata},
    hash::BuildHasher,
    path::Path,
    time::Duration,
};

use flowsmith_protocol::SkipReason;
use sha2::{Digest, Sha256};

use crate::select;

/// File systems keep time in ticks, some of two seconds, and a second write within one leaves the same time.
const TICK: Duration = Duration::from_secs(2);

pub(crate) type Key = [u8; 16];

/// Differs when a file has changed. `None` while it is too new to tell, so that it is read again.
pub(crate) type Stamp = Option<i64>;

pub(crate) fn stamp(file: &Metadata) -> Stamp {
    let changed = flowsmith_host::changed_at(file);
    let facts = (file.len(), file.modified().ok(), changed, flowsmith_host::file_id(file));
    let is_new = changed.elapsed().is_ok_and(|age| age < TICK);
    (!is_new).then(|| foldhash::quality::FixedState::default().hash_one(facts).cast_signed())
}

/// Its text, with any keys and tokens masked.
pub(crate) fn read(root: &Path, path: &str) -> Result<String, SkipReason> {
    let whole = root.join(path);
    let file =
        whole.symlink_metadata().ok().filter(Metadata::is_file).ok_or(SkipReason::Unreadable)?;
    if let Some(reason) = select::by_name(path, file.len()) {
        return Err(reason);
    }
    let text = select::by_content(path, fs::read(whole).map_err(|_| SkipReason::Unreadable)?)?;
    Ok(match flowsmith_text::secrets::mask(&text) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => text,
    })
}

pub(crate) fn key(parts: &[&str]) -> Key {
    let mut hash = Sha256::new();
    parts
        .iter()
        .for_each(|part| [part.as_bytes(), b"\0"].iter().for_each(|bytes| hash.update(bytes)));
    let hash = hash.finalize();
    std::array::from_fn(|at| hash[at])
}
