//! Stores, edits and deletes learnings, in each project that they belong to.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_host::now;
use flowsmith_memory::{Cite, Files, MAX_CITES, Record, Target};
use flowsmith_protocol::{method::*, rpc::Error, *};
use serde::{Deserialize, Serialize};

use super::{Need, Opened, Place, not_found, place::no_project};
use crate::daemon::Daemon;

/// The branches that a folder was on at some moment, for lessons that are drawn from that moment later.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Pin {
    /// By the name of the memory. `None` is everyone's.
    pub(super) stints: BTreeMap<String, Option<i64>>,
}

impl Opened {
    pub(super) fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }
}

fn expiry(ttl: u64) -> Option<Timestamp> {
    (ttl > 0).then(|| now().saturating_add(ttl.saturating_mul(1000)))
}

/// For each place, its files among those that are `given` or that `value` names.
async fn cites_in(
    places: Vec<(PathBuf, PathBuf)>,
    given: Vec<String>,
    value: String,
) -> Result<Vec<Vec<Cite>>> {
    if given.len() > MAX_CITES {
        let problem = format!("there are {} cited files, and the most is {MAX_CITES}", given.len());
        return Err(Error::invalid(problem).hint("Keep those that matter."));
    }
    blocking(move || {
        let mut missing: Vec<_> = given.iter().filter(|path| !path.trim().is_empty()).collect();
        let mut all = Vec::new();
        for (top, folder) in places {
            let (mut files, mut cites) = (Files::new(top), Vec::new());
            for path in &given {
                if let Some(cite) = files.cite(&folder, path.trim()) {
                    cites.push(cite);
                    missing.retain(|it| *it != path);
                }
            }
            cites.extend(files.named_in(&folder, &value));
            cites.truncate(MAX_CITES);
            all.push(cites);
        }
        match missing.first() {
            Some(path) => Err(Error::invalid(format!("the cited {path} is not a file of this project"))
                .hint("Cite files that exist, by their paths from this folder or from the top of the repository.")),
            None => Ok(all),
        }
    })
    .await
}

fn folders(place: &Place) -> (PathBuf, PathBuf) {
    (place.top.clone(), place.folder.clone())
}

impl Daemon {
    pub(crate) async fn store_learning(
        self: &Arc<Self>,
        params: MemoryStore,
        origin: LearningOrigin,
    ) -> Result<StoredLearning> {
        self.store_pinned(params, origin, None).await
    }

    pub(crate) async fn pin_branch(self: &Arc<Self>, at: &Standpoint) -> Result<Pin> {
        let mut pin = Pin::default();
        for mut opened in self.memories(at, Need::Created).await? {
            pin.stints.insert(opened.name(), self.stint(&mut opened).await?);
        }
        Ok(pin)
    }

    /// With a pin, the learning shares the fate of that branch, wherever the asker stands.
    pub(crate) async fn store_pinned(
        self: &Arc<Self>,
        MemoryStore { at, lesson }: MemoryStore,
        origin: LearningOrigin,
        pin: Option<&Pin>,
    ) -> Result<StoredLearning> {
        let Lesson { key, value, namespace, tags, ttl, cites, only_new, everyone, metadata } =
            lesson;
        let (namespace, expires_at) = (namespace.unwrap_or_default(), ttl.and_then(expiry));
        let mut record = Record {
            key,
            value,
            namespace,
            tags,
            origin,
            metadata,
            expires_at,
            ..Record::default()
        };
        // Before any file is made for it.
        let (record, redacted) =
            blocking(move || record.clean().explained().map(|count| (record, count))).await?;
        let places = self.memory_places(&at).await?;
        let cites =
            cites_in(places.iter().map(folders).collect(), cites, record.value.clone()).await?;
        let is_cited = cites.iter().any(|cites| !cites.is_empty());

        let mut targets = Vec::new();
        for (place, cites) in places.iter().zip(cites) {
            let is_wanted = !is_cited || !cites.is_empty();
            let need = if is_wanted { Need::Created } else { Need::Existing };
            let Some(opened) = self.seen_in(place, need).await?.0 else { continue };
            // A project that has the key must not go on showing the old text beside the new.
            let has_key =
                places.len() > 1 && opened.get(&record.namespace, &record.key).await?.is_some();
            if has_key && only_new {
                targets.insert(0, (opened, cites));
            } else if is_wanted || has_key {
                targets.push((opened, cites));
            }
        }
        let mut first = None;
        for (mut opened, cites) in targets {
            let mut record = Record { cites, ..record.clone() };
            record.stint = match pin.and_then(|pin| pin.stints.get(&opened.name())) {
                _ if everyone => None,
                Some(pinned) => *pinned,
                None => self.stint(&mut opened).await?,
            };
            opened.sight.stints.extend(record.stint);
            if let (None, Some(checkout)) = (&record.origin.author, &opened.place.checkout) {
                record.origin.author = checkout.author().await;
            }
            let mut stored =
                opened.seeing(move |memory, sight| memory.store(sight, record, only_new)).await?;
            stored.learning = self.with_vector(&opened, stored.learning).await?;
            first.get_or_insert(StoredLearning { redacted: redacted as u64, ..stored });
        }
        first.ok_or_else(|| no_project(&at.folder))
    }

    pub(crate) async fn edit_learning(self: &Arc<Self>, params: MemoryEdit) -> Result<Learning> {
        let MemoryEdit { at, id, mut seen, value, tags, cites, ttl, everyone } = params;
        let copies = self.copies(&at, &id).await?;
        let text =
            value.as_ref().or(copies.first().map(|(_, it)| &it.value)).cloned().unwrap_or_default();
        let places = copies.iter().map(|(opened, _)| folders(&opened.place)).collect();
        let found = cites_in(places, cites.clone().unwrap_or_default(), text).await?;
        let mut first = None;
        for ((mut opened, copy), mut found) in copies.into_iter().zip(found) {
            let stint = if everyone { None } else { self.stint(&mut opened).await? };
            let (value, tags, keeps_cites, seen) =
                (value.clone(), tags.clone(), cites.is_none(), seen.take());
            let folder = opened.place.folder.clone();
            let edited = opened.seeing(move |memory, sight| {
                let target = Target { id: &copy.id, seen, stint, for_everyone: everyone };
                memory.edit(sight, target, |record| {
                    // Those that only the old text named go with it, and so do those that are gone.
                    let mut files = Files::new(&sight.top);
                    let named = files.named_in(&folder, &record.value);
                    for Cite { path, .. } in record.cites.drain(..).filter(|_| keeps_cites) {
                        if let Some(hash) =
                            files.hash(&path).filter(|_| named.iter().all(|it| it.path != path))
                        {
                            found.push(Cite { path, hash: Some(hash) });
                        }
                    }
                    found.truncate(MAX_CITES);
                    record.cites = found;
                    record.value = value.unwrap_or(std::mem::take(&mut record.value));
                    record.tags = tags.unwrap_or(std::mem::take(&mut record.tags));
                    record.expires_at = ttl.map_or(record.expires_at, expiry);
                    Ok(())
                })
            });
            if let Some(edited) = edited.await? {
                first.get_or_insert(self.with_vector(&opened, edited).await?);
            }
        }
        first.ok_or_else(|| not_found(format!("the id {id}")))
    }

    pub(crate) async fn delete_learning(
        self: &Arc<Self>,
        MemoryDelete { at, id }: MemoryDelete,
    ) -> Result<Learning> {
        let mut first = None;
        for (mut opened, copy) in self.copies(&at, &id).await? {
            let stint = self.stint(&mut opened).await?;
            first = first.or(opened
                .seeing(move |memory, sight| memory.delete(sight, &copy.id, stint))
                .await?);
        }
        first.ok_or_else(|| not_found(format!("the id {id}")))
    }

    /// The learning, and then the same one in the folder's other projects.
    async fn copies(
        self: &Arc<Self>,
        at: &Standpoint,
        id: &str,
    ) -> Result<Vec<(Opened, Learning)>> {
        let all = self.seen(at).await?.0;
        for opened in &all {
            let id = id.trim().to_lowercase();
            let Some(found) = opened.seeing(move |memory, sight| memory.by_id(sight, &id)).await?
            else {
                continue;
            };
            let mut copies = vec![(opened.clone(), found.clone())];
            for other in all.iter().filter(|it| it.path != opened.path) {
                let copy = other
                    .get(&found.namespace, &found.key)
                    .await?
                    .filter(|it| it.value == found.value);
                copies.extend(copy.map(|copy| (other.clone(), copy)));
            }
            return Ok(copies);
        }
        Err(not_found(format!("the id {id}")))
    }

    async fn with_vector(
        self: &Arc<Self>,
        opened: &Opened,
        learning: Learning,
    ) -> Result<Learning> {
        let Some(embedder) = self.embedder(&opened.env).await else { return Ok(learning) };
        opened.fill_vectors(&embedder).await;
        let id = learning.id.clone();
        let now = opened.seeing(move |memory, sight| memory.by_id(sight, &id)).await?;
        Ok(Learning { has_vector: now.is_some_and(|it| it.has_vector), ..learning })
    }
}
