//! A repository's learnings, as a folder sees them. A workspace's folder sees those of all its projects.

mod change;
mod fate;
mod landing;
mod named;
mod opened;
mod place;
mod sharing;
mod vectors;

pub(crate) use self::place::{memory_file, memory_name};

use std::{collections::HashSet, sync::Arc};

use flowsmith_failure::{Explained, Result};
use flowsmith_memory::{DEFAULT_NAMESPACE, Filter, Listing, Query};
use flowsmith_protocol::{method::*, *};

pub(crate) use self::{
    change::Pin,
    opened::{Memories, Opened},
    place::{Need, Place},
};
use crate::daemon::Daemon;

const SEARCH_LIMIT: usize = 8;
const LIST_LIMIT: usize = 50;

fn not_found(what: String) -> rpc::Error {
    rpc::Error::new(rpc::Reason::NotFound, format!("there is no learning with {what}"))
        .hint("`flowsmith memory list --all` also shows other branches', hidden and expired ones.")
}

/// Leaves out what an earlier project has too.
fn add_unmet(all: &mut Vec<Learning>, mut more: Vec<Learning>) {
    let met: HashSet<_> = all.iter().map(|it| (&it.namespace, &it.key, &it.value)).collect();
    more.retain(|it| !met.contains(&(&it.namespace, &it.key, &it.value)));
    all.extend(more);
}

impl Opened {
    async fn get(&self, namespace: &str, key: &str) -> Result<Option<Learning>> {
        let (namespace, key) = (namespace.to_owned(), key.to_owned());
        self.seeing(move |memory, sight| memory.get(sight, &namespace, &key)).await
    }
}

impl Daemon {
    /// Every request begins here. Gives the place's memory, and warnings.
    async fn seen_in(
        self: &Arc<Self>,
        place: &Place,
        need: Need,
    ) -> Result<(Option<Opened>, Vec<String>)> {
        let mut warnings = self.follow_team_file(place).await;
        let opened = self.open_memory(place, need).await?;
        warnings.extend(opened.iter().flat_map(|it| it.warnings.clone()));
        Ok((opened, warnings))
    }

    async fn seen(self: &Arc<Self>, at: &Standpoint) -> Result<(Vec<Opened>, Vec<String>)> {
        let (mut all, mut warnings) = (Vec::new(), Vec::new());
        for place in self.memory_places(at).await? {
            let (opened, more) = self.seen_in(&place, Need::Existing).await?;
            all.extend(opened);
            warnings.extend(more);
        }
        Ok((all, warnings))
    }

    pub(crate) async fn get_learning(self: &Arc<Self>, params: MemoryGet) -> Result<Learning> {
        let namespace = params.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
        for opened in self.seen(&params.at).await?.0 {
            if let Some(mut learning) = opened.get(namespace, &params.key).await? {
                if params.peek {
                    return Ok(learning);
                }
                let ids = [learning.id.clone()];
                // A full disk must not keep it from being read.
                learning.uses +=
                    u64::from(opened.with(move |memory| memory.count_uses(&ids)).await.is_ok());
                return Ok(learning);
            }
        }
        Err(not_found(format!("the key {} in the namespace {namespace}", params.key)))
    }

    pub(crate) async fn count_uses(
        self: &Arc<Self>,
        at: &Standpoint,
        ids: Vec<String>,
    ) -> Result<()> {
        for opened in self.memories(at, Need::Existing).await? {
            let ids = ids.clone();
            opened.with(move |memory| memory.count_uses(&ids)).await?;
        }
        Ok(())
    }

    pub(crate) async fn search_learnings(
        self: &Arc<Self>,
        params: MemorySearch,
    ) -> Result<Vec<Learning>> {
        let MemorySearch { at, query: text, namespace, tags, limit, threshold } = params;
        let (filter, limit) = (Filter { namespace, tags }, limit.unwrap_or(SEARCH_LIMIT));
        let query = Query { text, vector: None, filter, limit, threshold };
        query.check().explained()?;
        let mut hits = Vec::new();
        for opened in self.seen(&at).await?.0 {
            if opened.with(|memory| memory.is_empty()).await? {
                continue;
            }
            let embedder = self.embedder(&opened.env).await;
            if let Some(embedder) = &embedder {
                opened.fill_vectors(embedder).await;
            }
            let query = query.clone();
            let found = opened.seeing(move |memory, sight| {
                let vector =
                    || embedder.filter(|_| query.suits_the_model())?.embed(&query.text).ok();
                memory.search_by(sight, &query, vector)
            });
            add_unmet(&mut hits, found.await?);
            // Closing takes a while, and a hook may be waiting.
            tokio::task::spawn_blocking(move || drop(opened));
        }
        hits.sort_by(|a, b| b.score.unwrap_or(0.0).total_cmp(&a.score.unwrap_or(0.0)));
        hits.truncate(limit);
        Ok(hits)
    }

    pub(crate) async fn list_learnings(
        self: &Arc<Self>,
        params: MemoryList,
    ) -> Result<LearningPage> {
        let MemoryList { at, namespace, tags, all, only_stale, limit, offset } = params;
        let wanted = Listing { all, only_stale, offset, limit: limit.unwrap_or(LIST_LIMIT) };
        let (opened, warnings) = self.seen(&at).await?;
        Ok(LearningPage { warnings, ..list(&opened, Filter { namespace, tags }, wanted).await? })
    }

    pub(crate) async fn memory_stats(self: &Arc<Self>, params: MemoryStats) -> Result<MemoryView> {
        let (all, warnings) = self.seen(&params.at).await?;
        let mut view = MemoryView {
            total: 0,
            namespaces: Default::default(),
            stale: 0,
            private: 0,
            unseen: 0,
            with_vectors: 0,
            noticed: 0,
            bytes: 0,
            warnings,
        };
        for opened in &all {
            view.warnings.extend(opened.with(|memory| Ok(memory.conflicts())).await?.explained()?);
            view.warnings.extend(opened.with(crate::reflection::warning).await?);
            if !opened.with(|memory| memory.without_vectors(1)).await?.is_empty()
                && let Some(embedder) = self.embedder_if_here(&opened.env).await
            {
                opened.fill_vectors(&embedder).await;
            }
            view = opened
                .seeing(move |memory, sight| memory.count(sight, &mut view).map(|()| view))
                .await?;
        }
        if all.len() > 1 {
            // What several projects have counts once.
            let whole = Listing { all: false, only_stale: false, offset: 0, limit: usize::MAX };
            let seen = list(&all, Filter::default(), whole).await?.learnings;
            let count =
                |test: fn(&Learning) -> bool| seen.iter().filter(|it| test(it)).count() as u64;
            (view.total, view.stale) = (seen.len() as u64, count(|it| !it.stale.is_empty()));
            (view.private, view.with_vectors) =
                (count(|it| it.reach != Reach::Everyone), count(|it| it.has_vector));
            view.namespaces.clear();
            seen.into_iter().for_each(|it| *view.namespaces.entry(it.namespace).or_default() += 1);
        }
        Ok(view)
    }
}

async fn list(all: &[Opened], filter: Filter, wanted: Listing) -> Result<LearningPage> {
    if let [only] = all {
        return only.seeing(move |memory, sight| memory.list(sight, &filter, wanted)).await;
    }
    let mut learnings = Vec::new();
    for opened in all {
        let (filter, whole) = (filter.clone(), Listing { offset: 0, limit: usize::MAX, ..wanted });
        let page = opened.seeing(move |memory, sight| memory.list(sight, &filter, whole)).await?;
        add_unmet(&mut learnings, page.learnings);
    }
    learnings.sort_by_key(|it| std::cmp::Reverse(it.updated_at));
    let total = learnings.len() as u64;
    Ok(LearningPage {
        learnings: learnings.into_iter().skip(wanted.offset).take(wanted.limit).collect(),
        total,
        warnings: Vec::new(),
    })
}
