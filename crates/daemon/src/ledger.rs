//! Gives the store's streams and facts their types.

use std::{fmt::Display, path::Path, time::Duration};

use flowsmith_engine::Ids;
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{
    GateId, RunId, RunSummary, SessionId, Timestamp, TurnView,
    rpc::{Error, Reason},
};
use flowsmith_store::{Commit, Part, Store, View};
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::watch;

/// How long a result that could not be committed waits before it is tried again.
pub(crate) const RETRY_AFTER: Duration = Duration::from_secs(1);
/// The list of all runs, ranked by their numbers.
pub(crate) const RUNS: &str = "runs";
const MAX_COMMAND_ID_BYTES: usize = 200;

pub(crate) struct Ledger {
    store: Store,
    pub(crate) ids: Ids,
    stored_ids: Ids,
    /// Stirs at every commit, and holds the number of the newest gate.
    committed: watch::Sender<u64>,
}

/// What is stored with an entry so that it can be found without a replay.
#[derive(Default)]
pub(crate) struct Index {
    pub(crate) listing: Option<(&'static str, u64)>,
    pub(crate) parts: Vec<Part>,
    pub(crate) facts: Vec<(String, Option<String>)>,
}

/// A decision, ready to be stored.
pub(crate) struct Entry<'a, E> {
    pub(crate) stream: String,
    /// The stream's count of events, these included.
    pub(crate) seq: u64,
    pub(crate) at: Timestamp,
    pub(crate) events: &'a [E],
    pub(crate) is_live: bool,
    /// The id of the person's command that led to it. Sent again, that command is answered with this stream.
    pub(crate) command: Option<&'a str>,
    pub(crate) durable: bool,
}

impl Ledger {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let store = Store::open(path).explained()?;
        let stored = store.fact("ids").explained()?;
        let ids = stored
            .map_or(Ok(Ids::default()), |text| serde_json::from_str(&text))
            .cannot("read", path)?;
        let mut ledger = Self::new(store, ids);
        // What a release without lists stored. A history that cannot be read says so when it is asked for.
        for stream in ledger.store.unlisted().explained()? {
            if let Ok(id) = stream.parse() {
                ledger.index_session(id)?;
            } else if let Some(run) = stream.parse().ok().and_then(|id| ledger.load_run(id).ok()) {
                ledger.append_run(&run, &[], 0, None)?;
            }
        }
        Ok(ledger)
    }

    /// For long reads outside the daemon's lock.
    pub(crate) fn open_to_read(path: &Path) -> Result<Self> {
        Ok(Self::new(Store::open_to_read(path).explained()?, Ids::default()))
    }

    fn new(store: Store, ids: Ids) -> Self {
        Self { store, ids, stored_ids: ids, committed: watch::Sender::new(ids.gate) }
    }

    pub(crate) fn commits(&self) -> watch::Receiver<u64> {
        self.committed.subscribe()
    }

    /// Tells those who follow commits to look again.
    pub(crate) fn stir(&self) {
        self.committed.send_replace(self.stored_ids.gate);
    }

    pub(crate) fn append<E: Serialize>(
        &mut self,
        entry: Entry<'_, E>,
        view: &impl Serialize,
    ) -> Result<()> {
        self.append_indexed(entry, view, Index::default())
    }

    pub(crate) fn append_indexed<E: Serialize>(
        &mut self,
        entry: Entry<'_, E>,
        view: &impl Serialize,
        Index { listing, parts, mut facts }: Index,
    ) -> Result<()> {
        if self.ids != self.stored_ids {
            facts.push(("ids".into(), Some(serde_json::to_string(&self.ids).explained()?)));
            // Gates are made only by decisions, so those given out since the last commit belong to this stream.
            let gates = self.stored_ids.gate + 1..=self.ids.gate;
            facts.extend(
                gates.map(|gate| (format!("gate/{}", GateId(gate)), Some(entry.stream.clone()))),
            );
        }
        let commit = Commit {
            after: entry.seq - entry.events.len() as u64,
            at: entry.at,
            events: entry
                .events
                .iter()
                .map(serde_json::to_string)
                .collect::<Result<_, _>>()
                .explained()?,
            view: Some(View {
                live: entry.is_live,
                body: serde_json::to_string(view).explained()?,
                listing,
            }),
            parts,
            receipt: entry.command.map(|command| (command.into(), entry.stream.clone())),
            stream: entry.stream,
            facts,
            durable: entry.durable || entry.command.is_some(),
        };
        let result = self.store.commit(&commit).explained();
        match result {
            Ok(()) => self.stored_ids = self.ids,
            Err(_) => self.ids.gate = self.stored_ids.gate,
        }
        result.inspect(|()| self.stir())
    }

    pub(crate) fn load<E: DeserializeOwned, T>(
        &self,
        noun: &str,
        id: impl Display,
        fold: impl FnOnce(&mut dyn Iterator<Item = (Timestamp, E)>) -> Option<T>,
    ) -> Result<T> {
        self.load_after(noun, id, 0, fold)
    }

    /// Folds the events past the first `after`.
    pub(crate) fn load_after<E: DeserializeOwned, T>(
        &self,
        noun: &str,
        id: impl Display,
        after: u64,
        fold: impl FnOnce(&mut dyn Iterator<Item = (Timestamp, E)>) -> Option<T>,
    ) -> Result<T> {
        let mut damage = Ok(());
        let state = self.store.replay(&id.to_string(), after, |rows| {
            fold(&mut rows.map_while(|(at, body)| {
                Some((at, serde_json::from_str(&body).map_err(|error| damage = Err(error)).ok()?))
            }))
        });
        damage
            .map_err(|error| Error::failed(format!("cannot read the history of {id}: {error}")))?;
        state.explained()?.ok_or_else(|| not_found(noun, id))
    }

    /// The stream that a command went to, if it has been carried out.
    pub(crate) fn receipt(&self, command: &str) -> Result<Option<String>> {
        if command.is_empty() || command.len() > MAX_COMMAND_ID_BYTES {
            return Err(Error::invalid(format!(
                "a command id has 1 to {MAX_COMMAND_ID_BYTES} bytes"
            )));
        }
        self.store.receipt(command).explained()
    }

    pub(crate) fn owner_of(&self, gate: GateId) -> Result<String> {
        self.fact(&format!("gate/{gate}"))?.ok_or_else(|| not_found("gate", gate))
    }

    pub(crate) fn live(&self) -> Result<Vec<String>> {
        self.store.live().explained()
    }

    /// Newest first.
    pub(crate) fn views<T: DeserializeOwned>(
        &self,
        prefix: &str,
        limit: Option<usize>,
    ) -> Result<Vec<T>> {
        let views = self.store.views(prefix, limit).explained()?;
        views.iter().map(|(_, body)| serde_json::from_str(body).explained()).collect()
    }

    /// The newest that `keep` wants. Its memory does not grow with the history that it passes over.
    pub(crate) fn views_where<T: DeserializeOwned>(
        &self,
        prefix: &str,
        limit: Option<usize>,
        keep: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>> {
        // One that cannot be read is kept, so that its error is told.
        let keep = |body: &str| serde_json::from_str(body).map_or(true, |view| keep(&view));
        parse(self.store.views_where(prefix, limit, keep).explained()?)
    }

    /// Highest rank first.
    pub(crate) fn listed<T: DeserializeOwned>(
        &self,
        list: &str,
        limit: Option<usize>,
    ) -> Result<Vec<T>> {
        parse(self.store.listed(list, limit).explained()?)
    }

    pub(crate) fn ranked_from<T: DeserializeOwned>(&self, list: &str, rank: u64) -> Result<Vec<T>> {
        parse(self.store.ranked_from(list, rank).explained()?)
    }

    /// Newest first.
    pub(crate) fn runs(&self, limit: Option<usize>) -> Result<Vec<RunSummary>> {
        self.listed(RUNS, limit)
    }

    pub(crate) fn run_summary(&self, id: RunId) -> Result<RunSummary> {
        let body = self.store.view(&id.to_string()).explained()?;
        serde_json::from_str(&body.ok_or_else(|| not_found("run", id))?).explained()
    }

    /// The last turns that are numbered below `before`, last first.
    pub(crate) fn turns(&self, id: SessionId, before: u32, limit: usize) -> Result<Vec<TurnView>> {
        parse(self.store.parts(&id.to_string(), before, limit).explained()?)
    }

    /// The last turn in whose exchange `find` finds something, and what it found.
    pub(crate) fn find_turn<T>(
        &self,
        id: SessionId,
        find: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<(u32, T)>> {
        self.store.find_part(&id.to_string(), find).explained()
    }

    pub(crate) fn fact(&self, key: &str) -> Result<Option<String>> {
        self.store.fact(key).explained()
    }

    pub(crate) fn set_facts(&mut self, facts: Vec<(String, Option<String>)>) -> Result<()> {
        self.store.commit(&Commit { facts, durable: true, ..Commit::default() }).explained()?;
        self.stir();
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(bodies: Vec<String>) -> Result<Vec<T>> {
    bodies.iter().map(|body| serde_json::from_str(body).explained()).collect()
}

fn not_found(noun: &str, id: impl Display) -> Error {
    Error::new(Reason::NotFound, format!("there is no {noun} {id}"))
        .hint("`flowsmith status` lists the runs, the chats and the open gates.")
}
