//! Gives the store's streams and facts their types.

use std::{fmt::Display, path::Path, time::Duration};

use flowsmith_engine::Ids;
use flowsmith_protocol::{
    GateId, RunSummary, Timestamp,
    rpc::{Error, Reason},
};
use flowsmith_store::{Commit, Store, View};
use serde::{Serialize, de::DeserializeOwned};

use crate::failure::{Explained, Result};

/// How long a result that could not be committed waits before it is tried again.
pub(crate) const RETRY_AFTER: Duration = Duration::from_secs(1);
const MAX_COMMAND_ID_BYTES: usize = 200;

pub(crate) struct Ledger {
    store: Store,
    pub(crate) ids: Ids,
    stored_ids: Ids,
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
        Ok(Self { store, ids, stored_ids: ids })
    }

    pub(crate) fn append<E: Serialize>(
        &mut self,
        entry: Entry<'_, E>,
        view: &impl Serialize,
    ) -> Result<()> {
        let mut facts = Vec::new();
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
            }),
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
        result
    }

    pub(crate) fn load<E: DeserializeOwned, T>(
        &self,
        noun: &str,
        id: impl Display,
        fold: impl FnOnce(&mut dyn Iterator<Item = (Timestamp, E)>) -> Option<T>,
    ) -> Result<T> {
        let mut damage = Ok(());
        let state = self.store.replay(&id.to_string(), |rows| {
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

    pub(crate) fn runs(&self, limit: Option<usize>) -> Result<Vec<RunSummary>> {
        self.views("r", limit)
    }

    pub(crate) fn fact(&self, key: &str) -> Result<Option<String>> {
        self.store.fact(key).explained()
    }

    pub(crate) fn set_facts(&mut self, facts: Vec<(String, Option<String>)>) -> Result<()> {
        self.store.commit(&Commit { facts, durable: true, ..Commit::default() }).explained()
    }
}

fn not_found(noun: &str, id: impl Display) -> Error {
    Error::new(Reason::NotFound, format!("there is no {noun} {id}"))
        .hint("`flowsmith status` lists the runs, the chats and the open gates.")
}
