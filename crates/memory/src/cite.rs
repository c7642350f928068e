//! The files that a learning speaks of, and whether they have changed since.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::Read,
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::MAX_CITES;

/// Of a longer file, only this much and its length count.
const MAX_HASHED_BYTES: u64 = 16 << 20;
/// How many words of a text are tried as files.
const MAX_CANDIDATES: usize = 2000;
const MAX_PATH_BYTES: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cite {
    /// From the top of the checkout, with `/`.
    pub path: String,
    /// If it is unknown, the file is taken to be unchanged for as long as it exists.
    pub hash: Option<String>,
}

/// A checkout's files, each read at most once.
#[derive(Debug)]
pub struct Files {
    top: PathBuf,
    hashes: HashMap<String, Option<String>>,
}

/// What is in quotes; ASCII paths, which Chinese prose may touch; and any other word.
static CANDIDATES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [r#"`[^`\n]+`|"[^"\n]+""#, r"[A-Za-z0-9_./@+~-]+", r#"[^\s`"'(),:;<>#*，。：；、（）“”]+"#]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

impl Files {
    /// `top` has no symbolic link in it.
    pub fn new(top: impl Into<PathBuf>) -> Self {
        Self { top: top.into(), hashes: HashMap::new() }
    }

    /// The file of this checkout at `path`, which may end in a line number. It is looked for from `folder`, and then
    /// from the top.
    pub fn cite(&mut self, folder: &Path, path: &str) -> Option<Cite> {
        let bare = path.split([':', '#']).next().unwrap_or(path);
        let places = [path, bare].map(|path| [folder.join(path), self.top.join(path)]);
        let path = places.as_flattened().iter().find_map(|place| self.name(place))?;
        Some(Cite { hash: Some(self.hash(&path)?), path })
    }

    /// The files that `text` names.
    pub fn named_in(&mut self, folder: &Path, text: &str) -> Vec<Cite> {
        let words = CANDIDATES.iter().flat_map(|pattern| pattern.find_iter(text));
        let words =
            words.map(|it| it.as_str().trim_matches(['`', '"']).trim_end_matches(['.', '!', '?']));
        // Otherwise "test" or "configure" in a sentence would cite a script.
        let is_path =
            |word: &&str| word.contains(['.', '/']) || word.ends_with("file") && *word != "file";
        let (mut tried, mut found) = (HashSet::new(), HashSet::new());
        let words =
            words.filter(is_path).filter(|it| it.len() <= MAX_PATH_BYTES && tried.insert(*it));
        let cites = words.take(MAX_CANDIDATES).filter_map(|word| self.cite(folder, word));
        cites.filter(|cite| found.insert(cite.path.clone())).take(MAX_CITES).collect()
    }

    pub fn has_changed(&mut self, cite: &Cite) -> bool {
        let now = self.hash(&cite.path);
        now.is_none() || cite.hash.is_some() && now != cite.hash
    }

    /// `None` unless a plain file of the checkout is there.
    pub fn hash(&mut self, path: &str) -> Option<String> {
        if !self.hashes.contains_key(path) {
            let file = self.top.join(path);
            self.hashes.insert(path.into(), self.name(&file).and_then(|_| hash(&file)));
        }
        self.hashes[path].clone()
    }

    fn name(&self, file: &Path) -> Option<String> {
        let file = file.is_file().then(|| file.canonicalize())?.ok()?;
        let parts: Option<Vec<_>> =
            file.strip_prefix(&self.top).ok()?.iter().map(|it| it.to_str()).collect();
        Some(parts.filter(|parts| !parts.contains(&".git"))?.join("/"))
    }
}

fn hash(path: &Path) -> Option<String> {
    let (file, mut bytes) = (File::open(path).ok()?, Vec::new());
    let unread = file.metadata().ok()?.len().saturating_sub(MAX_HASHED_BYTES);
    file.take(MAX_HASHED_BYTES).read_to_end(&mut bytes).ok()?;
    let mut digest = Sha256::new();
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    for line in text.split(|byte| *byte == b'\n') {
        digest.update(line.strip_suffix(b"\r").unwrap_or(line));
        digest.update(b"\n");
    }
    digest.update(unread.to_le_bytes());
    Some(digest.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect())
}

pub(crate) fn is_inside(path: &str) -> bool {
    (1..=MAX_PATH_BYTES).contains(&path.len())
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}
