//! Saves attachments. A sender chooses their names, so none leaves the folder, hides, or replaces a file.

use std::path::{Path, PathBuf};

use tokio::{fs, io::AsyncWriteExt};

use crate::{
    Reach, Result,
    draft::{Draft, unwritten},
};

const MAX_STEM_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 16;

pub(super) struct Folder<'a> {
    reach: &'a Reach,
    path: PathBuf,
    pub saved: Vec<PathBuf>,
    /// Why an attachment was not saved. One bad email must not hold up the others.
    pub missed: Vec<String>,
}

impl<'a> Folder<'a> {
    pub fn new(reach: &'a Reach, path: Option<&str>) -> Result<Self> {
        let path = reach.writable(path.unwrap_or("attachments"))?;
        Ok(Self { reach, path, saved: Vec::new(), missed: Vec::new() })
    }

    /// Gives the file's path. A name that is taken gets a number, unless that file has the same bytes.
    pub async fn save(&mut self, name: &str, bytes: &[u8]) -> Result<String> {
        fs::create_dir_all(&self.path).await.map_err(unwritten(&self.path))?;
        let (stem, extension) = safe_name(name);
        let (mut path, mut number) = (self.path.join(format!("{stem}{extension}")), 1);
        while !self.put(&path, bytes).await? {
            number += 1;
            path = self.path.join(format!("{stem} ({number}){extension}"));
        }
        if !self.saved.contains(&path) {
            self.saved.push(path.clone());
        }
        Ok(path.to_string_lossy().into())
    }

    /// Whether `path` now holds `bytes`.
    async fn put(&self, path: &Path, bytes: &[u8]) -> Result<bool> {
        if let Ok(old) = path.symlink_metadata() {
            let may_be_same = old.is_file() && old.len() == bytes.len() as u64;
            return Ok(may_be_same && fs::read(path).await.is_ok_and(|old| old == bytes));
        }
        let path = self.reach.writable(path)?;
        let mut draft = Draft::beside(&path)?;
        draft.file.write_all(bytes).await.map_err(unwritten(&path))?;
        draft.file.flush().await.map_err(unwritten(&path))?;
        draft.create(&path)
    }
}

/// The stem, and the extension with its dot.
fn safe_name(name: &str) -> (String, String) {
    // The ranges turn the direction of text, with which a name can fake its extension.
    let is_unsafe = |letter: char| {
        letter.is_control()
            || "<>:\"|?*".contains(letter)
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(is_unsafe, "_");
    let name = name.trim_start_matches(['.', '-', ' ', '~']).trim_end_matches(['.', ' ']);
    let dot = name.rfind('.').filter(|at| name.len() - at <= MAX_EXTENSION_BYTES);
    let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
    let stem = &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)];
    (if stem.is_empty() { "attachment" } else { stem }.into(), extension.into())
}
