//! Makes the vectors that learnings lack: a few while the asker waits, and the rest behind.

use std::sync::Arc;

use flowsmith_failure::{Result, blocking};
use flowsmith_text::Embedder;

use super::Opened;

const AT_ONCE: u32 = 8;

impl Opened {
    /// Never fails: without its vector a learning is found by keywords.
    pub(super) async fn fill_vectors(&self, embedder: &Arc<Embedder>) {
        if self.fill_some(embedder).await.unwrap_or(false) {
            let (opened, embedder) = (self.clone(), embedder.clone());
            tokio::spawn(async move {
                let Ok(_alone) = opened.shared.filling.try_lock() else { return };
                while opened.fill_some(&embedder).await.unwrap_or(false) {}
            });
        }
    }

    /// Says whether there may be more.
    async fn fill_some(&self, embedder: &Arc<Embedder>) -> Result<bool> {
        let (texts, embedder) =
            (self.with(|memory| memory.without_vectors(AT_ONCE)).await?, embedder.clone());
        if texts.is_empty() {
            return Ok(false);
        }
        let embed =
            move |(number, text): (i64, String)| Some((number, embedder.embed(&text).ok()?));
        let vectors: Vec<_> =
            blocking(|| Ok(texts.into_iter().filter_map(embed).collect())).await?;
        let is_full = vectors.len() == AT_ONCE as usize;
        self.with(move |memory| memory.set_vectors(&vectors)).await.map(|()| is_full)
    }
}
