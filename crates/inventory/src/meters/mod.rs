//! Quota meters: built-in ones that ask a CLI, and `statusbar-usage` plugins.
//!
//! A meter is read only when someone asks, and no more often than its refresh time allows.

mod cache;
mod manifest;
mod native;
mod plugin;
mod shelf;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use flowsmith_host::{Env, Host};
use flowsmith_protocol::{
    Timestamp,
    inventory::{MeterReading, MeterView, QuotaReport},
};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use self::{
    cache::{Answer, Cached},
    shelf::{Shelf, Source},
};
use crate::{Catalogues, Error, Result, Site, run::blocking};

const LIMIT_SECONDS: u64 = 15;
const MAX_AT_ONCE: usize = 4;
const FIVE_HOURS: u64 = 5 * 60;
const WEEK: u64 = 7 * 24 * 60;

/// An installed agent, for the built-in meter of the same id.
#[derive(Clone, Debug)]
pub struct MeteredAgent {
    pub id: String,
    pub program: PathBuf,
    /// What the agent runs with, its proxy included.
    pub env: Env,
    /// What it last said during a turn.
    pub reported: Option<QuotaReport>,
}

/// The installed meters and their last readings, which are held in memory. Keep one.
pub struct Meters {
    host: Host,
    shelf: Shelf,
    /// A meter's lock is held while it is asked, so that those who ask together share one answer.
    cache: Mutex<BTreeMap<String, Arc<tokio::sync::Mutex<Cached>>>>,
    /// Further meters wait for their turn.
    running: Semaphore,
}

impl Meters {
    /// `folder` is for meters alone, and is made when first needed. Plugins in it run unconfined, so
    /// no agent may be able to write there.
    pub fn new(host: Host, folder: PathBuf) -> Self {
        let running = Semaphore::new(MAX_AT_ONCE);
        Self { host, shelf: Shelf(folder), cache: Mutex::default(), running }
    }

    /// A reading for each installed meter. One that fails says so in its reading.
    pub async fn read(
        &self,
        env: &Env,
        agents: &[MeteredAgent],
        now: Timestamp,
    ) -> Result<Vec<MeterReading>> {
        let mut meters = self.on_shelf(|shelf| shelf.all()).await?;
        meters.retain(|(view, _)| view.installed);
        let mut readings = Vec::new();
        for (view, source) in &meters {
            let agent = agents.iter().find(|agent| view.built_in && agent.id == view.id);
            readings.push(self.read_one(view, source, env, agent, now));
        }
        Ok(join_all(readings).await)
    }

    async fn read_one(
        &self,
        view: &MeterView,
        source: &Source,
        env: &Env,
        agent: Option<&MeteredAgent>,
        now: Timestamp,
    ) -> MeterReading {
        // What costs nothing to find is not remembered, so that mending it shows at once.
        let at_once = |answer| {
            let mut cached = Cached::default();
            cached.record(answer, 0, now);
            cached.reading(view, None, now)
        };
        let slot = self.cache.lock().entry(view.id.clone()).or_default().clone();
        let mut cached = slot.lock().await;
        if cached.is_due(now) {
            let _turn = self.running.acquire().await;
            let answer = match (source, agent) {
                (Source::Native(it), Some(agent)) => it.ask(&self.host, agent, &self.shelf.0).await,
                (Source::Plugin(manifest), _) => plugin::ask(&self.host, manifest, env).await,
                (Source::Native(_), None) => {
                    return at_once(Answer::Unreported(format!("{} is not installed", view.name)));
                }
                (Source::Broken, _) => {
                    return at_once(Answer::failed(view.problem.clone().unwrap_or_default()));
                }
            };
            cached.record(answer, view.refresh_seconds, now);
        }
        cached.reading(view, agent.and_then(|agent| agent.reported.as_ref()), now)
    }

    /// The built-in meters, the installed plugins and those that `catalogues` offer; then what kept
    /// a catalogue from being read.
    pub async fn list(
        &self,
        catalogues: &Catalogues,
        site: &Site,
    ) -> Result<(Vec<MeterView>, Vec<String>)> {
        let mut problems = Vec::new();
        let opened = catalogues.open_all(site, &mut problems).await;
        self.on_shelf(move |shelf| {
            let mut views: Vec<_> = shelf.all()?.into_iter().map(|(view, _)| view).collect();
            for catalogue in &opened {
                let offered =
                    shelf::offered(catalogue).map_err(|error| problems.push(error.line()));
                for (view, _) in offered.unwrap_or_default() {
                    if views.iter().all(|known| known.id != view.id) {
                        views.push(view);
                    }
                }
            }
            Ok((views, problems))
        })
        .await
    }

    /// Installs or replaces a meter. `what` is a built-in meter's id, the id of a meter in
    /// `catalogues`, or a folder with a manifest, tried in that order.
    pub async fn install(
        &self,
        catalogues: &Catalogues,
        site: &Site,
        what: &str,
    ) -> Result<MeterView> {
        let id = what.trim().to_lowercase();
        if let Some(native) = native::find(&id) {
            return self.on_shelf(move |shelf| shelf.set_built_in(native, true)).await;
        }
        let folder = site.resolve(what)?;
        // An id comes first, so that a repository's folder cannot stand in for a catalogue's meter.
        let found = if what.contains('/') { None } else { offered(catalogues, site, &id).await? };
        let is_folder = what.contains('/') || folder.join(manifest::FILE).exists();
        let folder = found.or(is_folder.then_some(folder)).ok_or(Error::NoMeter { id })?;
        let view = self.on_shelf(move |shelf| shelf.install(&folder)).await?;
        self.cache.lock().remove(&view.id);
        Ok(view)
    }

    /// Deletes a plugin, or turns a built-in meter off.
    pub async fn remove(&self, id: &str) -> Result<MeterView> {
        let id = id.trim().to_lowercase();
        let remove = move |shelf: Shelf| match native::find(&id) {
            Some(native) => shelf.set_built_in(native, false),
            None => shelf.remove(&id),
        };
        let view = self.on_shelf(remove).await?;
        self.cache.lock().remove(&view.id);
        Ok(view)
    }

    async fn on_shelf<T: Send + 'static>(
        &self,
        work: impl FnOnce(Shelf) -> T + Send + 'static,
    ) -> T {
        let shelf = self.shelf.clone();
        blocking(move || work(shelf)).await
    }
}

async fn offered(catalogues: &Catalogues, site: &Site, id: &str) -> Result<Option<PathBuf>> {
    for source in catalogues.named() {
        let catalogue = catalogues.open(site, source).await?;
        let all = blocking(move || shelf::offered(&catalogue)).await?;
        if let Some((_, folder)) = all.into_iter().find(|(view, _)| view.id == id) {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}
