//! Installs a folder whole or not at all, with a receipt by which we later know it as ours and unedited.

use std::{
    collections::BTreeMap,
    fs::{self, File, Permissions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::{Error, Result, text};

/// How the names of our temporary folders begin.
pub(crate) const STAGING: &str = ".flowsmith-staging-";
const RECEIPT: &str = ".flowsmith-install.json";
const RECEIPT_VERSION: u32 = 1;
/// What appears in a folder just from looking at it or running its scripts.
const LITTER: &[&str] = &[".DS_Store", "__pycache__", RECEIPT];

const MAX_FILES: usize = 5000;
const MAX_BYTES: u64 = 100 << 20;
const MAX_DEPTH: usize = 32;

#[derive(Serialize, Deserialize)]
struct Receipt {
    version: u32,
    source: String,
    digest: String,
}

struct Member {
    bytes: Vec<u8>,
    /// Those of a file that can be run.
    permissions: Option<Permissions>,
}

/// A folder's files, in memory, so that what was checked is what is written.
pub(crate) struct Bundle(BTreeMap<PathBuf, Member>);

impl Bundle {
    /// A link within the folder is read as what it points to. One that leaves it is an error.
    pub fn read(folder: &Path) -> Result<Self> {
        let root = folder.canonicalize().map_err(Error::file("read", folder))?;
        let walk = WalkDir::new(&root).follow_links(true).min_depth(1).into_iter();
        let is_content =
            |name: &std::ffi::OsStr| name != ".git" && !LITTER.iter().any(|l| name == *l);
        let (mut files, mut size) = (BTreeMap::new(), 0);
        for (count, entry) in walk.filter_entry(|entry| is_content(entry.file_name())).enumerate() {
            let entry = entry.map_err(|error| Error::invalid(folder, error))?;
            let path = entry.path();
            let target = path.canonicalize().map_err(Error::file("read", path))?;
            if !target.starts_with(&root) {
                return Err(Error::invalid(path, "it is a link that leads out of the folder"));
            }
            let file = target.metadata().map_err(Error::file("read", path))?;
            size += if file.is_file() { file.len() } else { 0 };
            if count >= MAX_FILES || size > MAX_BYTES || entry.depth() > MAX_DEPTH {
                let limits = format!("{MAX_FILES} files, 100 MB or {MAX_DEPTH} levels");
                return Err(Error::invalid(folder, format!("it has more than {limits}")));
            }
            if file.is_dir() {
                continue;
            }
            if !file.is_file() {
                return Err(Error::invalid(path, "it is not a regular file"));
            }
            let bytes = fs::read(&target).map_err(Error::file("read", path))?;
            let permissions = flowsmith_host::is_executable(&target).then(|| file.permissions());
            let name = path.strip_prefix(&root).unwrap_or(path).to_owned();
            files.insert(name, Member { bytes, permissions });
        }
        Ok(Self(files))
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.0.keys().cloned().collect()
    }

    pub fn rename(&mut self, from: &Path, to: &Path) {
        if let Some(member) = self.0.remove(from) {
            self.0.insert(to.into(), member);
        }
    }

    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for (name, member) in &self.0 {
            hash.update(name.as_os_str().as_encoded_bytes());
            hash.update([0, u8::from(member.permissions.is_some())]);
            hash.update((member.bytes.len() as u64).to_le_bytes());
            hash.update(&member.bytes);
        }
        hex(&hash.finalize())
    }

    /// Writes the files beside `target`, where nothing reads them until [`Staged::commit`].
    pub fn stage(&self, target: &Path, source: &str) -> Result<Staged> {
        let staged = Staged::beside(target)?;
        let receipt =
            Receipt { version: RECEIPT_VERSION, source: source.into(), digest: self.digest() };
        let write = || -> io::Result<()> {
            let receipt = Member { bytes: serde_json::to_vec(&receipt)?, permissions: None };
            for (name, member) in self.0.iter().chain([(&RECEIPT.into(), &receipt)]) {
                let path = staged.path().join(name);
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                let mut file = File::create_new(path)?;
                file.write_all(&member.bytes)?;
                if let Some(permissions) = &member.permissions {
                    file.set_permissions(permissions.clone())?;
                }
            }
            Ok(())
        };
        write().map_err(Error::file("write", target))?;
        Ok(staged)
    }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn has_receipt(folder: &Path) -> bool {
    !folder.is_symlink() && folder.join(RECEIPT).is_file()
}

/// The digest of what we installed at `folder`, or `None` if nothing is there. Anything else that
/// is there, ours but edited included, is an error.
pub(crate) fn installed(folder: &Path) -> Result<Option<String>> {
    if folder.symlink_metadata().is_err() {
        return Ok(None);
    }
    if !has_receipt(folder) {
        return Err(Error::NotOurs { path: folder.into() });
    }
    let receipt: Receipt = text::read_json(&folder.join(RECEIPT))?;
    if receipt.version != RECEIPT_VERSION {
        return Err(Error::invalid(folder, "a newer Flowsmith installed it"));
    }
    // We write neither links nor a repository.
    let is_added =
        |entry: walkdir::DirEntry| entry.path_is_symlink() || entry.file_name() == ".git";
    let has_additions = WalkDir::new(folder).into_iter().flatten().any(is_added);
    if has_additions || !Bundle::read(folder).is_ok_and(|now| now.digest() == receipt.digest) {
        return Err(Error::Edited { path: folder.into() });
    }
    Ok(Some(receipt.digest))
}

/// Creates `folder`, waits until no one else is installing in it, and clears what a crash left.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    let take = || -> io::Result<File> {
        fs::create_dir_all(folder)?;
        let lock = File::open(folder)?;
        lock.lock()?;
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(STAGING) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(lock)
    };
    take().map_err(Error::file("write in", folder))
}

/// A folder on its way to its place. Dropping it deletes it, and whatever it replaced.
pub(crate) struct Staged {
    scratch: TempDir,
    target: PathBuf,
}

impl Staged {
    pub fn beside(target: &Path) -> Result<Self> {
        let parent = target.parent().unwrap_or(target);
        let scratch = tempfile::Builder::new().prefix(STAGING).tempdir_in(parent);
        Ok(Self {
            scratch: scratch.map_err(Error::file("write in", parent))?,
            target: target.into(),
        })
    }

    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    /// Moves it into place. A reader sees the old folder, none for a moment, or the new one.
    pub fn commit(self) -> Result<()> {
        let old = self.scratch.path().join("old");
        let replaces = self.target.exists();
        if replaces {
            fs::rename(&self.target, &old).map_err(Error::file("replace", &self.target))?;
        }
        let moved = fs::rename(self.path(), &self.target);
        if moved.is_err() && replaces {
            fs::rename(&old, &self.target).map_err(Error::file("restore", &self.target))?;
        }
        moved.map_err(Error::file("write", &self.target))
    }
}

/// Moves `folder` out of sight in one step, and then deletes it.
pub(crate) fn remove(folder: &Path) -> Result<()> {
    let bin = Staged::beside(folder)?;
    fs::rename(folder, bin.path()).map_err(Error::file("remove", folder))
}
