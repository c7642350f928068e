//! Makes the vectors that a folder lacks, when the processor has nothing else to do.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use flowsmith_text::{Embedder, Runner};

use crate::{
    Folder, Result, document, gist,
    posting::{DocId, PassageId},
    source,
    update::threads,
};

/// Vectors to a transaction, and so the most that a kill loses for each thread.
const BATCH: usize = 16;

impl Folder {
    /// Returns when every passage has its vector, or the folder is closed. Code comes before documents and tests.
    pub fn fill(&self, embedder: &Embedder) -> Result<()> {
        loop {
            self.update()?;
            let catalog = self.catalog.read();
            let lacking = catalog.files.iter().filter(|(_, file)| file.lacks_vectors());
            let mut lacking =
                Vec::from_iter(lacking.map(|(doc, file)| (file.material, file.path.clone(), *doc)));
            drop(catalog);
            if lacking.is_empty() || self.is_closed() {
                return Ok(());
            }
            lacking.sort();
            let (next, before) = (AtomicUsize::new(0), self.progress());
            let work = || {
                let runner = quiet_runner();
                while let Some((_, path, doc)) =
                    lacking.get(next.fetch_add(1, Relaxed)).filter(|_| !self.is_closed())
                {
                    self.fill_file(embedder, &runner, path, *doc)?;
                }
                Result::<()>::Ok(())
            };
            thread::scope(|scope| {
                let workers =
                    Vec::from_iter((0..threads().min(lacking.len())).map(|_| scope.spawn(work)));
                workers
                    .into_iter()
                    .try_for_each(|worker| worker.join().expect("embedding does not panic"))
            })?;
            // What is left changes as fast as it is read, or has changed with no event.
            if self.progress() == before {
                return self.rescan();
            }
        }
    }

    fn fill_file(
        &self,
        embedder: &Embedder,
        runner: &Runner,
        path: &Arc<str>,
        doc: DocId,
    ) -> Result<()> {
        let Ok(text) = source::read(&self.place.root, path) else { return Ok(()) };
        let path = self.place.in_repository(path);
        if self.reader.lock().find(&source::key(&[&path, &text]))? != Some(doc) {
            return Ok(());
        }
        // Another worktree may have made some.
        let mut vectors = self.reader.lock().vectors(doc)?;
        let outline = document::outline(&path, &text);
        let chunks =
            Vec::from_iter(document::chunks_with_symbols(&outline).enumerate().skip(vectors.len()));
        for batch in chunks.chunks(BATCH).take_while(|_| !self.is_closed()) {
            let mut made = Vec::new();
            for (number, (chunk, symbols)) in batch {
                let gist = gist::of_passage(&path, chunk, symbols, &text);
                let key = source::key(&[&gist]);
                let known = self.reader.lock().vector_of_gist(&key)?;
                let vector = known.map_or_else(|| embedder.embed_on(runner, &gist), Ok)?;
                made.push((PassageId::new(doc, *number), key, vector));
            }
            let store = self.writer.lock();
            store.write(|| {
                made.iter().try_for_each(|(id, key, vector)| store.add_vector(*id, key, vector))
            })?;
            vectors.extend(made.into_iter().map(|(.., vector)| vector));
        }
        vectors.shrink_to_fit();
        self.catalog.write().set_vectors(doc, vectors);
        Ok(())
    }
}

/// Only the model's own thread has a low priority. One that holds a lock must not, or a search would wait for it.
fn quiet_runner() -> Runner {
    let maker = thread::spawn(|| {
        flowsmith_host::yield_to_others();
        Runner::default()
    });
    maker.join().expect("making a thread pool does not panic")
}
