//! Reads files within a limit, replaces them in one step, and opens databases without touching them.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use rusqlite::Connection;
use tempfile::{NamedTempFile, TempDir};

use super::{Error, Result};

/// For a team, sync or export file.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;
const MAX_DATABASE_BYTES: u64 = 8 << 30;
const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
const COPY_ATTEMPTS: usize = 5;

fn open(path: &Path, limit: u64) -> Result<File> {
    let failed = Error::file("read", path);
    let file = path.metadata().map_err(&failed)?;
    if !file.is_file() {
        return Err(failed(io::Error::other("it is not a regular file")));
    }
    if file.len() > limit {
        return Err(Error::TooLarge { path: path.into(), megabytes: limit >> 20 });
    }
    File::open(path).map_err(failed)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path, MAX_TEXT_BYTES)?.read_to_end(&mut bytes).map_err(Error::file("read", path))?;
    Ok(bytes)
}

/// Whether an export can lose nothing here.
pub(super) fn is_vacant(path: &Path) -> bool {
    path.metadata().ok().is_none_or(|file| file.is_file() && file.len() == 0)
}

pub(super) fn is_database(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    let mut file = open(path, MAX_DATABASE_BYTES)?.take(SQLITE_MAGIC.len() as u64);
    file.read_to_end(&mut start).map_err(Error::file("read", path))?;
    Ok(start == SQLITE_MAGIC)
}

/// Has `fill` write a new file, and puts that at `path`. A crash leaves the old file or the new one.
/// A link is followed and a mode is kept; a new file is readable by its owner alone.
pub(super) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut NamedTempFile) -> Result<()>,
) -> Result<()> {
    let failed = Error::file("write", path);
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder).map_err(&failed)?;
    let mut file = NamedTempFile::new_in(folder).map_err(&failed)?;
    fill(&mut file)?;
    if let Ok(old) = target.metadata() {
        file.as_file().set_permissions(old.permissions()).map_err(&failed)?;
    }
    file.as_file().sync_all().map_err(&failed)?;
    file.persist(&target).map_err(|error| failed(error.error))?;
    Ok(())
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let why = io::Error::other("it would be larger than 256 MB, and could not be read again");
        return Err(Error::file("write", path)(why));
    }
    replace(path, |file| file.write_all(bytes).map_err(Error::file("write", path)))
}

/// A checked, throwaway copy of a database. Even a read-only connection to the original would make
/// or change the files beside it.
pub(super) struct Copy {
    pub db: Connection,
    _folder: TempDir,
}

impl Copy {
    pub fn of(path: &Path) -> Result<Self> {
        let failed = Error::file("read", path);
        let real = path.canonicalize().map_err(&failed)?;
        let parts = ["", "-wal", "-journal"].map(|end| {
            let mut name = real.clone().into_os_string();
            name.push(end);
            (PathBuf::from(name), format!("copy{end}"))
        });
        let stamp = |part: &Path| part.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        let stamps = || parts.each_ref().map(|(part, _)| stamp(part));
        for _ in 0..COPY_ATTEMPTS {
            let (folder, before) = (TempDir::new().map_err(&failed)?, stamps());
            let copied =
                parts.iter().filter(|(part, _)| part.exists()).try_for_each(|(part, name)| {
                    let mut copy = File::create(folder.path().join(name)).map_err(&failed)?;
                    io::copy(&mut open(part, MAX_DATABASE_BYTES)?, &mut copy)
                        .map(drop)
                        .map_err(&failed)
                });
            if stamps() != before {
                continue;
            }
            copied?;
            let db = Connection::open(folder.path().join("copy")).map_err(Error::damaged(path))?;
            db.pragma_update(None, "trusted_schema", false).map_err(Error::damaged(path))?;
            let verdict: String = db
                .query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))
                .map_err(Error::damaged(path))?;
            return match verdict.as_str() {
                "ok" => Ok(Self { db, _folder: folder }),
                _ => Err(Error::damaged(path)(verdict)),
            };
        }
        Err(Error::Busy { path: path.into() })
    }

    pub fn has_table(&self, name: &str) -> Result<bool> {
        let ask = "SELECT count(*) > 0 FROM sqlite_schema WHERE type = 'table' AND name = ?";
        Ok(self.db.query_row(ask, [name], |row| row.get(0))?)
    }
}
