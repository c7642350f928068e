//! Picks the learnings that go with a message. Nothing that goes wrong here fails the turn.

use std::{collections::HashSet, sync::Arc, time::Duration};

use flowsmith_engine::session::Leg;
use flowsmith_failure::Result;
use flowsmith_hooks::is_command;
use flowsmith_lessons::{Pick, queries};
use flowsmith_protocol::{
    Item, Learning, NativeSession, SessionId,
    method::{MemorySearch, Standpoint},
    rpc::Error,
};

use crate::{
    daemon::{Daemon, standpoint},
    sessions::Setting,
};

/// A turn waits no longer for its learnings.
const PATIENCE: Duration = Duration::from_secs(10);
/// The score from which a learning bears on a query.
pub(crate) const RELEVANT: f32 = 0.5;
pub(crate) const HITS_PER_QUERY: usize = 8;
/// How many of the learnings that a conversation was given are kept track of.
const MAX_MARKS: usize = 1_000;

/// What a leg is given.
#[derive(Default)]
pub(crate) struct Recalled {
    /// For the prompt.
    pub(crate) passage: Option<String>,
    /// For the log.
    pub(crate) item: Option<Item>,
    marks: Vec<String>,
}

/// Of the marks that a conversation has, parted by spaces. The 1 is the version of that form.
fn marks_key(session: SessionId, native: &NativeSession) -> String {
    format!("recalled/1/{session}/{}", native.id)
}

impl Setting {
    pub(crate) async fn recall(&self, leg: &Leg, budget: usize) -> Recalled {
        // A command that we did not expand is the CLI's own, and would take what follows for its arguments.
        if budget == 0
            || !leg.has_message
            || self.session.message.meditates
            || is_command(&leg.prompt)
        {
            return Recalled::default();
        }
        self.try_to_recall(leg, budget).await.unwrap_or_else(|error| {
            let text = format!("No learnings were recalled: {}", flowsmith_tools::explain(&error));
            Recalled { item: Some(Item::Notice { text }), ..Recalled::default() }
        })
    }

    async fn try_to_recall(&self, leg: &Leg, budget: usize) -> Result<Recalled> {
        // In a task of its own, so that giving up cuts no write short.
        let at = standpoint(&self.session.folder, Some(&self.env));
        let search = search(self.daemon.clone(), at.clone(), self.queries()?);
        let Ok(found) = tokio::time::timeout(PATIENCE, tokio::spawn(search)).await else {
            return Err(Error::failed("the search took too long"));
        };
        let found = found.map_err(|error| Error::failed(error.to_string()))??;
        let known = match leg.native.as_ref().filter(|_| !found.is_empty()) {
            Some(native) => {
                self.daemon.core.lock().ledger.fact(&marks_key(self.session.id, native))?
            }
            None => None,
        };
        let seen = known.iter().flat_map(|marks| marks.split(' ')).map(String::from).collect();
        let Some(pick) = Pick::of(found, seen, budget) else { return Ok(Recalled::default()) };
        let (daemon, ids) = (self.daemon.clone(), pick.ids());
        // The turn neither waits for the count nor depends on it.
        tokio::spawn(async move { daemon.count_uses(&at, ids).await });
        let Pick { passage, marks, learnings } = pick;
        Ok(Recalled { passage: Some(passage), item: Some(Item::Recalled { learnings }), marks })
    }

    /// From what a person or a delegating agent wrote, and not from what a workflow puts around that.
    fn queries(&self) -> Result<Vec<String>> {
        let (session, message) = (&self.session, &self.session.message);
        let mut all = match (session.run.filter(|_| session.parent.is_none()), &message.typed) {
            (Some(run), typed) => {
                let task = self.daemon.core.lock().run(run)?.run.spec.task.clone();
                // A step's own prompt, or the feedback on it, comes first in what it is told.
                let own = typed.as_ref().map_or(queries(&message.prompt, 1), |it| queries(it, 2));
                [queries(&task, 3), own].concat()
            }
            (None, Some(typed)) => [queries(typed, 2), queries(&message.prompt, 2)].concat(),
            (None, None) => queries(&message.prompt, 4),
        };
        let mut seen = HashSet::new();
        all.retain(|query| seen.insert(query.clone()));
        Ok(all)
    }

    /// Notes that a conversation holds these learnings now.
    pub(crate) fn note_recalled(&self, recalled: &Recalled, native: &NativeSession) {
        if recalled.marks.is_empty() {
            return;
        }
        let (key, mut core) = (marks_key(self.session.id, native), self.daemon.core.lock());
        let known = core.ledger.fact(&key).ok().flatten().unwrap_or_default();
        let marks = recalled.marks.iter().map(String::as_str).chain(known.split_whitespace());
        let marks = marks.take(MAX_MARKS).collect::<Vec<_>>().join(" ");
        // Without the note they are only given once more.
        let _ = core.ledger.set_facts(vec![(key, Some(marks))]);
    }
}

pub(crate) async fn search(
    daemon: Arc<Daemon>,
    at: Standpoint,
    queries: Vec<String>,
) -> Result<Vec<Learning>> {
    let mut found = Vec::new();
    for query in queries {
        let search = MemorySearch {
            at: at.clone(),
            query,
            namespace: None,
            tags: Vec::new(),
            limit: Some(HITS_PER_QUERY),
            threshold: Some(RELEVANT),
        };
        found.extend(daemon.search_learnings(search).await?);
    }
    Ok(found)
}
