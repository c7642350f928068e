//! Writes a home out as it was at one moment, while its daemon goes on.
//!
//! The moment is the main database's. The logs and the worktrees are listed at it, so that nothing of a later run gets
//! in. Files inside a worktree are read as they are met, which recovery takes as it takes a crash.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File, Metadata},
    io::{BufWriter, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use flowsmith_git::{Spare, worktree_record};
use flowsmith_protocol::{Timestamp, method::Exported, rpc::Error};
use tempfile::NamedTempFile;

use crate::{
    Cannot, Home, Result, children,
    database::{Kind, Snapshot},
    layout::{self, DATABASE, Fate, SETTINGS, WORK},
    lines::Writer,
    name_of, present,
    record::{Bytes, Header, PACK, Record, Repository, Root, VERSION},
};

/// The most of a file in one record.
const CHUNK: usize = 256 << 10;
/// How often it begins, when a worktree goes while it is being written.
const TRIES: usize = 5;

fn milliseconds(time: SystemTime) -> Option<Timestamp> {
    time.duration_since(SystemTime::UNIX_EPOCH).ok().map(|it| it.as_millis() as Timestamp)
}

impl Home {
    /// The file appears whole or not at all, for its owner alone, and never in place of another.
    pub fn export(&self, path: &Path, secrets: bool) -> Result<Exported> {
        crate::require_no_half_import(&self.data)?;
        if !self.data.is_dir() {
            return Err(Error::refused(format!(
                "there is nothing to export: {} does not exist",
                self.data.display()
            ))
            .hint("FLOWSMITH_HOME names another home folder."));
        }
        if path.symlink_metadata().is_ok() {
            return Err(Error::refused(format!("{} exists already", path.display()))
                .hint("Name another file, or delete that one."));
        }
        let folder = path.parent().unwrap_or(path).canonicalize().cannot("write", path);
        let folder = folder.map_err(|it| it.hint("Name a file in a folder that exists."))?;
        if folder.starts_with(&self.data) || folder.starts_with(&self.settings) {
            return Err(Error::invalid(format!("{} is inside what it would hold", path.display()))
                .hint("Name a file outside Flowsmith's own folders."));
        }
        for _ in 0..TRIES {
            let file =
                NamedTempFile::with_prefix_in(".flowsmith-", &folder).cannot("write", path)?;
            let mut export = Export {
                home: self,
                to: Writer::new(BufWriter::new(file.as_file().try_clone().cannot("write", path)?)),
                report: Exported { path: path.into(), secrets, ..Exported::default() },
                left_out: BTreeSet::new(),
                moment: BTreeMap::new(),
            };
            let written = export.all(&folder);
            if export.work().any(|path| self.data.join(path).symlink_metadata().is_err()) {
                continue;
            }
            written?;
            let Export { to, mut report, .. } = export;
            to.end().and_then(|()| file.as_file().sync_all()).cannot("write", path)?;
            report.bytes = file.as_file().metadata().cannot("write", path)?.len();
            file.persist_noclobber(path).map_err(|it| it.error).cannot("write", path)?;
            return Ok(report);
        }
        Err(Error::failed(format!("worktrees came and went during {TRIES} tries at an export"))
            .hint("Try again when fewer runs are ending, or after `flowsmith daemon stop`."))
    }
}

struct Export<'a> {
    home: &'a Home,
    to: Writer<BufWriter<File>>,
    report: Exported,
    /// Whole paths.
    left_out: BTreeSet<PathBuf>,
    /// What was in the first two levels of the logs and the worktrees, from the home, with its length.
    moment: BTreeMap<PathBuf, u64>,
}

fn is_dated(path: &Path) -> bool {
    (2..=3).contains(&path.iter().count())
        && (layout::top(path) == "logs" || WORK.contains(&layout::top(path)))
}

impl Export<'_> {
    fn put(&mut self, record: &Record) -> Result<()> {
        self.to.put(record).cannot("write", &self.report.path)
    }

    /// The worktrees, and what is kept of removed ones.
    fn work(&self) -> impl Iterator<Item = &PathBuf> {
        self.moment.keys().filter(|it| it.iter().count() == 3 && WORK.contains(&layout::top(it)))
    }

    /// `spare` has room for a repository's objects.
    fn all(&mut self, spare: &Path) -> Result<()> {
        let Home { data, settings, .. } = self.home;
        self.put(&Record::FlowsmithExport(Header {
            version: VERSION,
            release: env!("CARGO_PKG_VERSION").into(),
            at: milliseconds(SystemTime::now()).unwrap_or_default(),
            home: data.clone(),
            settings: settings.clone(),
            secrets: self.report.secrets,
        }))?;
        let main = data.join(DATABASE);
        if main.exists() {
            let snapshot = Snapshot::of(&main, Kind::Main)?;
            self.moment = snapshot.renew(|| list_dated(data))?;
            self.database(DATABASE.as_ref(), &snapshot)?;
        } else {
            self.moment = list_dated(data)?;
        }
        let repositories = self.survey()?;
        let own = if settings == data { Vec::new() } else { children(settings)? };
        for entry in children(data)?.into_iter().chain(own) {
            let name = name_of(&entry);
            let is_setting =
                !entry.starts_with(data) || settings == data && SETTINGS.contains(&&*name);
            match layout::fate(&name) {
                Fate::Left if !is_setting || name.starts_with('.') => {}
                Fate::Secret if !self.report.secrets => self.report.withheld.push(entry),
                _ if entry == main => {}
                _ => {
                    let root = if is_setting { Root::Settings } else { Root::Home };
                    self.tree(root, entry.file_name().unwrap_or_default().as_ref(), &entry)?
                }
            }
        }
        if self.report.secrets
            && data.join("credentials.json").exists()
            && !settings.join("credentials.key").exists()
        {
            let note = "The key of the credentials is in the system's keychain, so set them again after an import.";
            self.report.notes.push(note.into());
        }
        // After the files, so that the objects cover whatever those refer to.
        for (number, (git_dir, worktrees)) in repositories.into_iter().enumerate() {
            self.repository(&PathBuf::from(number.to_string()), git_dir, &worktrees, spare)?;
        }
        Ok(())
    }

    /// Finds what to leave out of each worktree. Gives each repository's worktrees, with their records in git.
    fn survey(&mut self) -> Result<BTreeMap<PathBuf, Vec<(PathBuf, PathBuf)>>> {
        let (home, mut repositories) = (self.home, BTreeMap::<_, Vec<_>>::new());
        for inner in Vec::from_iter(self.work().cloned()) {
            let path = home.data.join(&inner);
            let is_kept = layout::top(&inner) == "kept";
            let Some(found) = worktree_record(&path, is_kept) else { continue };
            let Spare { copied, output } = home.wait(home.git.spare(&found))?;
            self.left_out.extend(output);
            for file in copied.into_iter().filter(|it| !self.report.secrets && it.exists()) {
                self.left_out.insert(file.clone());
                self.report.withheld.push(file);
            }
            if found.git_dir.is_dir() && found.record.is_dir() {
                let worktrees = repositories.entry(found.git_dir).or_default();
                worktrees.extend((!is_kept).then_some((inner, found.record)));
            } else if !is_kept {
                let note = format!(
                    "{} has lost its repository, so only its files are exported.",
                    path.display()
                );
                self.report.notes.push(note);
            }
        }
        Ok(repositories)
    }

    fn repository(
        &mut self,
        folder: &Path,
        git_dir: PathBuf,
        worktrees: &[(PathBuf, PathBuf)],
        spare: &Path,
    ) -> Result<()> {
        let home = self.home;
        let pack = NamedTempFile::with_prefix_in(".flowsmith-", spare).cannot("write in", spare)?;
        let records = Vec::from_iter(worktrees.iter().map(|it| it.1.as_path()));
        self.put(&Record::Folder { root: Root::Git, path: Bytes::of_inner(folder) })?;
        for (number, record) in records.iter().enumerate() {
            self.tree(Root::Git, &folder.join(number.to_string()), record)?;
        }
        // One broken repository must not keep a person from leaving with all the rest.
        let refs =
            home.wait(home.git.pack_work(&git_dir, &records, pack.path())).or_else(|error| {
                let note =
                    format!("The commits in {} are not exported: {error}", git_dir.display());
                self.report.notes.push(note);
                pack.as_file().set_len(0).cannot("write in", spare).map(|()| BTreeMap::new())
            })?;
        self.tree(Root::Git, &folder.join(PACK), pack.path())?;
        self.report.worktrees += worktrees.len() as u64;
        let worktrees = worktrees.iter().map(|it| Bytes::of_inner(&it.0)).collect();
        self.put(&Record::Repository(Repository { git_dir, refs, worktrees }))
    }

    fn database(&mut self, path: &Path, snapshot: &Snapshot) -> Result<()> {
        self.put(&Record::Database { path: Bytes::of_inner(path), format: snapshot.format })?;
        snapshot.rows(|row| {
            self.report.records += 1;
            self.put(&Record::Row(row))
        })
    }

    /// What goes while it is walked is passed over.
    fn tree(&mut self, root: Root, inner: &Path, path: &Path) -> Result<()> {
        let mut left = vec![(inner.to_owned(), path.to_owned())];
        while let Some((inner, path)) = left.pop() {
            let (is_home, name) = (root == Root::Home, name_of(&path));
            let is_later = is_home && is_dated(&inner) && !self.moment.contains_key(&inner);
            let is_journal = is_home && layout::top(&inner) == "memory" && name.contains(".db-");
            // It would stop git for good, since nobody holds it in the new place.
            let is_lock = name.ends_with(".lock")
                && (root == Root::Git || inner.iter().any(|it| it == ".git"));
            if is_later || is_journal || is_lock || self.left_out.contains(&path) {
                continue;
            }
            let found =
                if layout::keeps_links(&inner) { path.symlink_metadata() } else { path.metadata() };
            let Some(found) = present(found).cannot("read", &path)? else { continue };
            if let Some(kind) = Kind::of(&inner).filter(|_| is_home) {
                self.database(&inner, &Snapshot::of(&path, kind)?)?;
            } else if found.is_dir() {
                self.put(&Record::Folder { root, path: Bytes::of_inner(&inner) })?;
                let below = children(&path)?.into_iter().rev();
                left.extend(below.map(|it| (inner.join(it.file_name().unwrap_or_default()), it)));
            } else if found.is_file() {
                self.file(root, &inner, &path, &found)?;
            } else if found.is_symlink()
                && let Some(target) = present(fs::read_link(&path)).cannot("read", &path)?
            {
                let target = Bytes::of(target.as_os_str().as_encoded_bytes());
                self.put(&Record::Link { root, path: Bytes::of_inner(&inner), target })?;
            }
        }
        Ok(())
    }

    fn file(&mut self, root: Root, inner: &Path, path: &Path, found: &Metadata) -> Result<()> {
        let Some(file) = present(File::open(path)).cannot("read", path)? else { return Ok(()) };
        self.put(&Record::File {
            root,
            path: Bytes::of_inner(inner),
            executable: flowsmith_host::is_executable(path),
            modified_at: found.modified().ok().and_then(milliseconds),
        })?;
        self.report.files += 1;
        let then =
            self.moment.get(inner).filter(|_| root == Root::Home && layout::top(inner) == "logs");
        let length = then.copied().map_or_else(|| file.metadata().map(|it| it.len()), Ok);
        let (mut file, mut held) = (file.take(length.cannot("read", path)?), Vec::new());
        loop {
            let room = (CHUNK - held.len()) as u64;
            (&mut file).take(room).read_to_end(&mut held).cannot("read", path)?;
            if held.is_empty() {
                return Ok(());
            }
            let rest = held.split_off(cut(&held));
            self.put(&Record::Data(Bytes::of(&held)))?;
            held = rest;
        }
    }
}

/// Where a record ends: after a line, or else between two characters, so that text stays text.
fn cut(bytes: &[u8]) -> usize {
    if bytes.len() < CHUNK {
        return bytes.len();
    }
    let after_line = bytes.iter().rposition(|byte| *byte == b'\n').map(|at| at + 1);
    after_line.unwrap_or_else(|| match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => error.valid_up_to(),
        _ => bytes.len(),
    })
}

fn list_dated(home: &Path) -> Result<BTreeMap<PathBuf, u64>> {
    let mut all = BTreeMap::new();
    for top in WORK.into_iter().chain(["logs"]) {
        for owner in children(&home.join(top))? {
            for path in children(&owner)?.into_iter().chain([owner]) {
                if let (Ok(found), Ok(inner)) =
                    (path.metadata().or(path.symlink_metadata()), path.strip_prefix(home))
                {
                    all.insert(inner.to_owned(), found.len());
                }
            }
        }
    }
    Ok(all)
}
