//! A sandbox can open only what exists, so a scope that does not is made, and removed again if it stays empty.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use flowsmith_failure::{Explained, Result};
use parking_lot::Mutex;

/// Steps that run side by side share these: removing one would take it from under the other's sandbox.
static MADE: Mutex<BTreeMap<PathBuf, Made>> = Mutex::new(BTreeMap::new());

struct Made {
    users: usize,
    /// A file's time of modification, by which an untouched one is told from one that was written empty.
    stamp: Option<SystemTime>,
}

pub(crate) struct Placeholder(Vec<PathBuf>);

impl Placeholder {
    pub(crate) fn new(path: &Path, is_file: bool) -> Result<Self> {
        let mut own = Self(Vec::new());
        for part in Vec::from_iter(path.ancestors()).into_iter().rev() {
            let mut all = MADE.lock();
            if !part.exists() {
                let stamp = (is_file && part == path).then_some(SystemTime::UNIX_EPOCH);
                let made = match stamp {
                    Some(stamp) => fs::File::create_new(part).and_then(|it| it.set_modified(stamp)),
                    None => fs::create_dir(part),
                };
                made.cannot("make", part)?;
                all.entry(part.into()).or_insert(Made { users: 0, stamp });
            }
            if let Some(made) = all.get_mut(part) {
                made.users += 1;
                own.0.push(part.into());
            }
        }
        Ok(own)
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        let mut all = MADE.lock();
        for path in self.0.iter().rev() {
            let Some(made) = all.get_mut(path) else { continue };
            made.users -= 1;
            if made.users > 0 {
                continue;
            }
            let is_untouched =
                |file: fs::Metadata| file.len() == 0 && file.modified().ok() == made.stamp;
            // A folder with something in it stays.
            let _ = match made.stamp {
                Some(_) if path.metadata().is_ok_and(is_untouched) => fs::remove_file(path),
                _ => fs::remove_dir(path),
            };
            all.remove(path);
        }
    }
}
