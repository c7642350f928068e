//! The embedding model: where it comes from, its one download, and holding it while it is in use.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use flowsmith_failure::{Explain, Explained, blocking};
use flowsmith_home::ModelSource;
use flowsmith_host::Env;
use flowsmith_protocol::{EmbedderView, ModelState};
use flowsmith_text::{Embedder, MODEL_BYTES};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::daemon::Daemon;

/// A failure stands for this long, or until `flowsmith index`, so that no search waits for the same one again.
const RETRY_AFTER: Duration = Duration::from_secs(10 * 60);

#[derive(Default)]
pub(super) struct Model {
    state: Mutex<State>,
    loading: tokio::sync::Mutex<()>,
    /// The bytes so far, while it downloads.
    download: watch::Sender<Option<u64>>,
}

#[derive(Default)]
struct State {
    loaded: Option<(Arc<Embedder>, Instant)>,
    /// The folder that it last loaded from. All hold the same model, but a caller that names another one learns of a mistake.
    from: PathBuf,
    failure: Option<(PathBuf, String, Instant)>,
}

impl Model {
    pub(super) fn forget_failure(&self) {
        self.state.lock().failure = None;
    }

    /// Returns whether it is still held.
    pub(super) fn unload_if_idle(&self, idle: Duration) -> bool {
        let mut state = self.state.lock();
        state
            .loaded
            .take_if(|(model, used)| used.elapsed() >= idle && Arc::strong_count(model) == 1);
        state.loaded.is_some()
    }

    fn loaded(&self, source: &ModelSource) -> Option<Arc<Embedder>> {
        let state = &mut *self.state.lock();
        let (model, used) = state.loaded.as_mut().filter(|_| state.from == source.folder)?;
        *used = Instant::now();
        Some(model.clone())
    }

    fn problem(&self, source: &ModelSource) -> Option<String> {
        if source.hub.is_none() && !flowsmith_text::has_model(&source.folder) {
            let folder = source.folder.display();
            return Some(format!(
                "FLOWSMITH_MODEL_DIR is {folder}, which lacks tokenizer.json or onnx/model_quantized.onnx."
            ));
        }
        let failure = self.state.lock().failure.clone();
        // A failure leaves no whole copy of our own, so one that is there was fetched since, by `doctor`.
        let failure =
            failure.filter(|_| source.hub.is_none() || !flowsmith_text::has_model(&source.folder));
        failure
            .filter(|(folder, _, at)| *folder == source.folder && at.elapsed() < RETRY_AFTER)
            .map(|(_, why, _)| why)
    }

    fn fail(&self, source: &ModelSource, why: String) {
        let next = match source.hub {
            Some(_) => {
                "`flowsmith index` tries again. HF_ENDPOINT names a mirror, and FLOWSMITH_MODEL_DIR a copy."
            }
            None => {
                "Mend the files in FLOWSMITH_MODEL_DIR, or unset it, and run `flowsmith index`."
            }
        };
        self.state.lock().failure =
            Some((source.folder.clone(), format!("{why}. {next}"), Instant::now()));
    }

    pub(super) fn view(&self, source: Option<&ModelSource>) -> EmbedderView {
        let problem = source.and_then(|source| self.problem(source));
        let received = source.filter(|source| source.hub.is_some()).and(*self.download.borrow());
        let state = match source {
            None => ModelState::Off,
            Some(_) if received.is_some() => ModelState::Downloading,
            Some(_) if problem.is_some() => ModelState::Failed,
            Some(source) if flowsmith_text::has_model(&source.folder) => ModelState::Ready,
            Some(_) => ModelState::Absent,
        };
        EmbedderView { state, received: received.unwrap_or(0), size: MODEL_BYTES, problem }
    }
}

impl Daemon {
    /// `None` if the settings say to do without, or cannot be read.
    pub(super) fn model_source(&self, env: &Env) -> Option<ModelSource> {
        self.config().ok().filter(|config| config.memory.vectors)?;
        Some(ModelSource::of(&self.paths, env))
    }

    /// `None` if it is off or not here yet. Then its download begins, and nobody waits for that.
    pub(crate) async fn embedder(self: &Arc<Self>, env: &Env) -> Option<Arc<Embedder>> {
        let source = self.model_source(env)?;
        self.fetch_model(&source);
        self.load_model(&source).await
    }

    /// Begins no download.
    pub(crate) async fn embedder_if_here(self: &Arc<Self>, env: &Env) -> Option<Arc<Embedder>> {
        self.load_model(&self.model_source(env)?).await
    }

    /// Waits for a download that has begun.
    pub(super) async fn model_when_here(
        self: &Arc<Self>,
        source: &ModelSource,
    ) -> Option<Arc<Embedder>> {
        if source.hub.is_some() {
            let _ = self.indexes.model.download.subscribe().wait_for(Option::is_none).await;
        }
        self.load_model(source).await
    }

    pub(super) async fn load_model(
        self: &Arc<Self>,
        source: &ModelSource,
    ) -> Option<Arc<Embedder>> {
        let model = &self.indexes.model;
        let _turn = model.loading.lock().await;
        if let Some(loaded) = model.loaded(source) {
            return Some(loaded);
        }
        if model.view(Some(source)).state != ModelState::Ready {
            return None;
        }
        let folder = source.folder.clone();
        match blocking(move || Embedder::load(&folder).explained()).await {
            Ok(loaded) => {
                let mut state = model.state.lock();
                (state.loaded, state.from) =
                    (Some((Arc::new(loaded), Instant::now())), source.folder.clone());
            }
            Err(error) => {
                if source.hub.is_some() {
                    // Our own copy is damaged, so the next try downloads it.
                    let _ = std::fs::remove_dir_all(&source.folder);
                }
                model.fail(source, error.message);
            }
        }
        self.let_go_when_idle();
        model.loaded(source)
    }

    pub(super) fn fetch_model(self: &Arc<Self>, source: &ModelSource) {
        let model = &self.indexes.model;
        let Some(hub) =
            source.hub.clone().filter(|_| model.view(Some(source)).state == ModelState::Absent)
        else {
            return;
        };
        if !model.download.send_if_modified(|bytes| bytes.replace(bytes.unwrap_or(0)).is_none()) {
            return;
        }
        let (daemon, source) = (self.clone(), source.clone());
        tokio::spawn(async move {
            let model = &daemon.indexes.model;
            let progress = |bytes| _ = model.download.send_replace(Some(bytes));
            if let Err(error) = flowsmith_text::download(&hub, &source.folder, progress).await {
                model.fail(&source, error.explain().message);
            }
            model.download.send_replace(None);
        });
    }
}
