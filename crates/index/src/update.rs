//! Brings a folder's keywords up to date: several threads read and parse, and one writes.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
};

use flowsmith_protocol::SkipReason;
use flowsmith_text::Splitter;

use crate::{
    Error, Folder, Result,
    catalog::File,
    document::{self, Document},
    scan::{Differences, Found, Scanner},
    source::{self, Key, Stamp},
    store::{Entry, Store},
};

/// Parsed files that may wait for the writer. When they are full, the readers wait.
const QUEUED: usize = 64;
/// A transaction holds this many files or this many bytes of tokens, and a kill loses at most that.
const BATCH_FILES: usize = 2_000;
const BATCH_BYTES: usize = 4 << 20;
/// Garbage is collected after a whole scan, and after this many changes.
const CHANGES_PER_COLLECTION: u64 = 1_000;

struct Read {
    path: Arc<str>,
    stamp: Stamp,
    /// With no document if the content is stored already.
    content: Result<(Key, Option<Document>), SkipReason>,
}

pub(crate) fn threads() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(4)
}

impl Folder {
    /// After this, a search sees every change that was made before it.
    pub fn update(&self) -> Result<()> {
        self.update_with(&mut self.scanner.lock())
    }

    /// The same, without trusting the watch: a network drive or a global ignore file tells it nothing.
    pub fn rescan(&self) -> Result<()> {
        let mut scanner = self.scanner.lock();
        scanner.forget();
        self.update_with(&mut scanner)
    }

    fn update_with(&self, scanner: &mut Scanner) -> Result<()> {
        let differences = scanner.scan(&self.place.root, &self.scratch, &self.catalog.read());
        let result = differences.and_then(|differences| self.apply(differences));
        self.pending.store(0, Relaxed);
        *self.watch_problem.lock() = scanner.watch_problem.clone();
        result.inspect_err(|_| scanner.forget())
    }

    fn apply(&self, Differences { changed, gone, is_whole }: Differences) -> Result<()> {
        let count = (changed.len() + gone.len()) as u64;
        if is_whole || count > 0 {
            self.parsed.store(0, Relaxed);
        }
        if count == 0 {
            return Ok(());
        }
        self.pending.store(changed.len() as u64, Relaxed);
        let store = self.writer.lock();
        store.write(|| gone.iter().try_for_each(|path| store.set_file(self.id, path, None)))?;
        gone.iter().for_each(|path| self.catalog.write().remove(path));
        self.read_all(&store, &Vec::from_iter(changed))?;
        if is_whole || self.changes.fetch_add(count, Relaxed) >= CHANGES_PER_COLLECTION {
            self.changes.store(0, Relaxed);
            store.collect_garbage()?;
        }
        Ok(())
    }

    fn read_all(&self, store: &Store, files: &[(Arc<str>, Found)]) -> Result<()> {
        let next = AtomicUsize::new(0);
        thread::scope(|scope| {
            let (sender, reads) = mpsc::sync_channel(QUEUED);
            for sender in vec![sender; threads().min(files.len())] {
                let next = &next;
                scope.spawn(move || {
                    let mut splitter = Splitter::default();
                    while let Some((path, found)) = files.get(next.fetch_add(1, Relaxed))
                        && sender
                            .send(self.read(&mut splitter, path, *found, |key| self.has(key)))
                            .is_ok()
                    {}
                });
            }
            let (mut batch, mut bytes) = (Vec::new(), 0);
            for read in reads {
                if self.is_closed() {
                    return Err(Error::Closed);
                }
                if let Ok((_, Some(document))) = &read.content {
                    bytes += document.rows.iter().map(|(_, row)| row.len()).sum::<usize>();
                }
                batch.push(read);
                self.pending.fetch_sub(1, Relaxed);
                if batch.len() == BATCH_FILES || bytes >= BATCH_BYTES {
                    self.commit(store, std::mem::take(&mut batch))?;
                    bytes = 0;
                }
            }
            self.commit(store, batch)
        })
    }

    /// An error here would come again for the writer, which reports it.
    fn has(&self, key: &Key) -> bool {
        self.reader.lock().find(key).is_ok_and(|doc| doc.is_some())
    }

    fn read(
        &self,
        splitter: &mut Splitter,
        path: &Arc<str>,
        found: Found,
        is_stored: impl Fn(&Key) -> bool,
    ) -> Read {
        let text = found.skipped.map_or_else(|| source::read(&self.place.root, path), Err);
        let content = text.map(|text| {
            let path = self.place.in_repository(path);
            let key = source::key(&[&path, &text]);
            (key, (!is_stored(&key)).then(|| document::analyse(splitter, &path, &text)))
        });
        Read { path: path.clone(), stamp: found.stamp, content }
    }

    fn commit(&self, store: &Store, batch: Vec<Read>) -> Result<()> {
        let stored: Vec<_> =
            store.write(|| batch.into_iter().map(|read| self.store(store, read)).collect())?;
        let mut catalog = self.catalog.write();
        stored.into_iter().for_each(|(path, entry, file)| catalog.insert(path, entry, file));
        Ok(())
    }

    fn store(
        &self,
        store: &Store,
        Read { path, stamp, content }: Read,
    ) -> Result<(Arc<str>, Entry, Option<File>)> {
        let content = match content {
            Err(reason) => Err(reason),
            Ok((key, document)) => Ok(match (store.find(&key)?, document) {
                (Some(doc), _) => doc,
                (None, Some(document)) => {
                    self.parsed.fetch_add(1, Relaxed);
                    store.add(&key, &document)?
                }
                // Another worktree collected it as garbage meanwhile.
                (None, None) => {
                    let found = Found { stamp, skipped: None };
                    return self.store(
                        store,
                        self.read(&mut Splitter::default(), &path, found, |_| false),
                    );
                }
            }),
        };
        let entry = Entry { stamp, content };
        store.set_file(self.id, &path, Some(entry))?;
        let file = content.ok().map(|doc| File::load(store, doc, &self.place.prefix, path.clone()));
        Ok((path, entry, file.transpose()?))
    }
}
