//! Tells how far a stored index is behind its folder, and changes neither.

use foldhash::HashMap;
use rusqlite::Connection;

use crate::{
    Error, Place, Result,
    scan::{MAX_ENTRIES, relative},
    select, source,
    store::{Entry, Store},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lag {
    /// The files that the index has.
    pub files: usize,
    /// Those that were added, changed or removed since.
    pub behind: usize,
}

impl Place {
    /// `stored` is open on [`Self::database`]. `None` if that holds nothing of use for this folder.
    pub fn lag(&self, stored: Connection) -> Result<Option<Lag>> {
        let Some(store) = Store::over(stored)? else { return Ok(None) };
        let Some(root) = store.root(&self.root)? else { return Ok(None) };
        let mut known: HashMap<String, Entry> = store.files(root)?.into_iter().collect();
        let files = known.values().filter(|entry| entry.content.is_ok()).count();
        let mut behind = 0;
        for (count, found) in select::walker(&self.root).build().flatten().enumerate() {
            if count == MAX_ENTRIES {
                return Err(Error::TooMany(self.root.clone()));
            }
            let Some(file) = found.metadata().ok().filter(|file| file.is_file()) else { continue };
            let path = relative(&self.root, found.path());
            let is_current = match known.remove(&path) {
                None => false,
                Some(entry) if entry.stamp.is_some() && entry.stamp == source::stamp(&file) => true,
                // A checkout touches files that it does not change.
                Some(entry) => match source::read(&self.root, &path) {
                    Ok(text) => {
                        let key = source::key(&[&self.in_repository(&path), &text]);
                        store.find(&key)?.is_some_and(|doc| entry.content == Ok(doc))
                    }
                    Err(_) => entry.content.is_err(),
                },
            };
            behind += usize::from(!is_current);
        }
        behind += known.values().filter(|entry| entry.content.is_ok()).count();
        Ok(Some(Lag { files, behind }))
    }
}
