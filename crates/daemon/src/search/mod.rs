//! The methods about a folder's index.

mod held;
mod model;
mod scope;

use std::sync::Arc;

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_index::{Error, Folder, Query};
use flowsmith_protocol::{
    CodeMap, CoveringTest, EmbedderView, IndexView, SearchMode, SearchResults, SkippedFile,
    SymbolView, VectorProgress,
    method::{
        IndexDefine, IndexMap, IndexOutline, IndexRefresh, IndexSearch, IndexStatus, IndexTests,
    },
};

pub(crate) use self::held::Indexes;
use self::scope::{Parts, Scope};
use crate::daemon::Daemon;

const MAP_TOKENS: usize = 4_000;

impl Daemon {
    pub(crate) async fn refresh_index(self: &Arc<Self>, params: IndexRefresh) -> Result<IndexView> {
        self.config()?;
        let scope = self.scope(params.at)?;
        if params.rebuild {
            let (daemon, places) = (self.clone(), scope.places.clone());
            blocking(move || {
                places
                    .iter()
                    .try_for_each(|(_, place)| daemon.indexes.delete(&place.database))
                    .explained()
            })
            .await?;
        }
        self.indexes.model.forget_failure();
        scope.model.iter().for_each(|source| self.fetch_model(source));
        self.report(&scope, |parts| {
            parts.held.iter().try_for_each(|(_, held)| {
                *held.problem.lock() = None;
                held.folder.rescan()
            })
        })
        .await
    }

    pub(crate) async fn index_status(
        self: &Arc<Self>,
        params: IndexStatus,
    ) -> Result<Option<IndexView>> {
        let scope = self.scope(params.at)?;
        let (daemon, places) = (self.clone(), scope.places.clone());
        // One that is damaged counts, so that it is mended.
        let is_indexed = move || {
            Ok(places.iter().any(|(_, place)| daemon.indexes.is_indexed(place).unwrap_or(true)))
        };
        if !blocking(is_indexed).await? {
            return Ok(None);
        }
        self.report(&scope, |_| Ok(())).await.map(Some)
    }

    async fn report(
        self: &Arc<Self>,
        scope: &Scope,
        first: fn(&Parts) -> flowsmith_index::Result<()>,
    ) -> Result<IndexView> {
        let (daemon, own) = (self.clone(), scope.clone());
        self.with_parts(scope, move |parts| {
            first(parts)?;
            Ok(view(parts, &own, daemon.indexes.model.view(own.model.as_ref())))
        })
        .await
    }

    pub(crate) async fn search_code(
        self: &Arc<Self>,
        params: IndexSearch,
    ) -> Result<SearchResults> {
        let IndexSearch { at, query: text, limit, budget, mode, only, under } = params;
        let query = Query { text, limit, budget, mode, only, under };
        query.check().explained()?;
        let scope = self.scope(at)?;
        let source = scope.model.clone().filter(|_| mode != SearchMode::Keywords);
        source.iter().for_each(|source| self.fetch_model(source));
        let (daemon, runtime) = (self.clone(), tokio::runtime::Handle::current());
        let searched = self.with_parts(&scope, move |parts| {
            // With no vector to compare, the first search does not wait for the model to load.
            let source = source.as_ref().filter(|_| parts.progress().0 > 0);
            let embedder = source.and_then(|source| runtime.block_on(daemon.load_model(source)));
            let (folders, under) = parts.around(query.under.clone());
            let hits = flowsmith_index::search(
                &folders,
                &Query { under, ..query.clone() },
                embedder.as_deref(),
            )?;
            Ok((hits, parts.progress()))
        });
        let (hits, (done, total)) = searched.await?;
        Ok(SearchResults {
            hits,
            vectors: VectorProgress {
                model: self.indexes.model.view(scope.model.as_ref()),
                done,
                total,
            },
        })
    }

    pub(crate) async fn define(self: &Arc<Self>, params: IndexDefine) -> Result<Vec<SymbolView>> {
        let define = move |parts: &Parts| {
            gather(&parts.all(), |folder| folder.define(&params.name), |it| &mut it.path)
        };
        self.with_parts(&self.scope(params.at)?, define).await
    }

    pub(crate) async fn outline(self: &Arc<Self>, params: IndexOutline) -> Result<Vec<SymbolView>> {
        self.with_parts(&self.scope(params.at)?, move |parts| {
            let (folders, path) = parts.around(Some(params.path.clone()));
            gather(
                &folders,
                |folder| folder.outline(path.as_deref().unwrap_or_default()),
                |it| &mut it.path,
            )
        })
        .await
    }

    pub(crate) async fn covering_tests(
        self: &Arc<Self>,
        params: IndexTests,
    ) -> Result<Vec<CoveringTest>> {
        self.with_parts(&self.scope(params.at)?, move |parts| {
            let (folders, target) = parts.around(Some(params.target.clone()));
            gather(
                &folders,
                |folder| folder.covering_tests(target.as_deref().unwrap_or_default()),
                |it| &mut it.path,
            )
        })
        .await
    }

    pub(crate) async fn code_map(self: &Arc<Self>, params: IndexMap) -> Result<CodeMap> {
        self.with_parts(&self.scope(params.at)?, move |parts| {
            let (folders, under) = parts.around(params.under.clone());
            let (budget, mut omitted) = (params.budget.unwrap_or(MAP_TOKENS) / folders.len(), 0);
            let map = |folder: &Folder| {
                let map = folder.map(under.as_deref(), budget)?;
                omitted += map.omitted;
                Ok(map.files)
            };
            let files = gather(&folders, map, |it| &mut it.path)?;
            Ok(CodeMap { files, omitted })
        })
        .await
    }
}

/// What all the parts find, with paths from the folder that holds them. One part may lack what another has.
fn gather<T>(
    parts: &[(&str, &Folder)],
    mut find: impl FnMut(&Folder) -> flowsmith_index::Result<Vec<T>>,
    path: impl Fn(&mut T) -> &mut String,
) -> flowsmith_index::Result<Vec<T>> {
    let (mut all, mut lacking) = (Vec::new(), Vec::new());
    for (prefix, folder) in parts {
        match find(folder) {
            Ok(mut found) => {
                found.iter_mut().for_each(|it| path(it).insert_str(0, prefix));
                all.append(&mut found);
            }
            Err(error @ Error::NotIndexed { .. }) => lacking.push(error),
            Err(error) => return Err(error),
        }
    }
    if lacking.len() == parts.len() { lacking.pop().map_or(Ok(all), Err) } else { Ok(all) }
}

fn view(parts: &Parts, scope: &Scope, model: EmbedderView) -> IndexView {
    let views = parts.held.iter().map(|(prefix, held)| {
        let mut view = held.folder.view(model.clone());
        view.folder.clone_from(&scope.folder);
        view.skipped.iter_mut().for_each(|SkippedFile { path, .. }| path.insert_str(0, prefix));
        view.warnings.extend(
            held.problem.lock().as_ref().map(|why| format!("The vectors have stopped: {why}")),
        );
        view
    });
    let sum = views.reduce(|mut sum, mut part| {
        sum.files += part.files;
        sum.tests += part.tests;
        sum.docs += part.docs;
        sum.symbols += part.symbols;
        sum.pending += part.pending;
        sum.parsed += part.parsed;
        sum.vectors.done += part.vectors.done;
        sum.vectors.total += part.vectors.total;
        sum.skipped_count += part.skipped_count;
        sum.bytes += part.bytes;
        sum.skipped.append(&mut part.skipped);
        sum.warnings.append(&mut part.warnings);
        sum
    });
    sum.expect("a scope has a folder")
}
