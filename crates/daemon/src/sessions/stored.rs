//! What is stored beside a session's events, so that listing, paging and opening cost the same however long it is:
//! a summary, a part for each turn, and now and then a copy of the state. All of it can be made again from the events.

use std::{cmp::Reverse, path::PathBuf, slice};

use flowsmith_engine::session::{Event, STATE_FORMAT, Session, shown};
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{ChatSummary, RunId, SessionId, Spending, Timestamp, TurnView};
use flowsmith_store::Part;
use serde::{Deserialize, Serialize};

use crate::ledger::{Entry, Index, Ledger};

const CHATS: &str = "chats";
const ARCHIVED_CHATS: &str = "archived-chats";
/// The sessions of runs, delegates and meditations.
const WORKERS: &str = "workers";
/// Opening a session replays fewer events than this.
const EVENTS_BETWEEN_COPIES: u64 = 256;

/// The part of the stored view that every release has written.
#[derive(Deserialize)]
pub(crate) struct SessionSummary {
    pub(crate) id: SessionId,
    pub(crate) folder: PathBuf,
    pub(crate) run: Option<RunId>,
    #[serde(default)]
    pub(super) parent: Option<SessionId>,
    #[serde(default)]
    pub(super) meditates: bool,
    #[serde(default)]
    pub(crate) spending: Vec<Spending>,
}

#[derive(Serialize)]
struct StoredView<'a> {
    #[serde(flatten)]
    summary: ChatSummary,
    run: Option<RunId>,
    parent: Option<SessionId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    meditates: bool,
    spending: &'a [Spending],
}

/// A part for each turn that the events of one decision began or ended.
pub(super) fn parts_of(session: &Session, events: &[Event]) -> Result<Vec<Part>> {
    let part = |turn: TurnView| {
        // Only chats are searched.
        let words = if session.is_chat() {
            format!("{}\n{}", turn.message, turn.text)
        } else {
            String::new()
        };
        let turn = shown(TurnView { text: String::new(), ..turn });
        Ok(Part { number: turn.number, body: serde_json::to_string(&turn).explained()?, words })
    };
    session.turns_moved_by(events).into_iter().map(part).collect()
}

fn copy_key(id: SessionId) -> String {
    format!("state/{id}")
}

fn questions_key(run: RunId) -> String {
    format!("questions/{run}")
}

fn native_key(id: &str) -> String {
    format!("native/{id}")
}

impl Ledger {
    /// Whether a CLI's conversation is one that a session of ours began.
    pub(crate) fn knows_native(&self, id: &str) -> bool {
        self.fact(&native_key(id)).is_ok_and(|session| session.is_some())
    }

    pub(crate) fn load_session(&self, id: SessionId) -> Result<Session> {
        let copy = self
            .fact(&copy_key(id))?
            .and_then(|text| serde_json::from_str::<(u32, Session)>(&text).ok());
        let Some((STATE_FORMAT, mut session)) = copy else {
            return self.load("session", id, |events| Session::replay(id, events));
        };
        self.load_after("session", id, session.seq, |events| {
            events.for_each(|(at, event)| session.apply(&event, at));
            Some(session)
        })
    }

    /// `events` are those of one decision.
    pub(super) fn append_session(
        &mut self,
        session: &Session,
        events: &[Event],
        at: Timestamp,
        command: Option<&str>,
    ) -> Result<()> {
        self.append_turns(session, events, parts_of(session, events)?, at, command)
    }

    pub(super) fn append_turns(
        &mut self,
        session: &Session,
        events: &[Event],
        parts: Vec<Part>,
        at: Timestamp,
        command: Option<&str>,
    ) -> Result<()> {
        let Session { id, run, parent, seq, .. } = *session;
        let (summary, meditates) = (session.summary(), session.message.meditates);
        let list = match (session.is_chat(), summary.archived) {
            (true, false) => CHATS,
            (true, true) => ARCHIVED_CHATS,
            (false, _) => WORKERS,
        };
        let mut index =
            Index { listing: Some((list, summary.updated_at)), parts, facts: Vec::new() };
        let last_copy = if events.is_empty() { 0 } else { seq - events.len() as u64 };
        if seq / EVENTS_BETWEEN_COPIES > last_copy / EVENTS_BETWEEN_COPIES {
            let copy = serde_json::to_string(&(STATE_FORMAT, session)).explained()?;
            index.facts.push((copy_key(id), Some(copy)));
        }
        if let [Event::Opened { run: Some(run), message, .. }] = events
            && message.about.is_some()
        {
            index.facts.push((questions_key(*run), Some(id.to_string())));
        }
        index.facts.extend(events.iter().filter_map(|event| {
            let Event::Identified(native) = event else { return None };
            Some((native_key(&native.id), Some(id.to_string())))
        }));
        let is_weighty = |event: &Event| {
            !session.has_leg() || matches!(event, Event::Unqueued { .. } | Event::Labelled { .. })
        };
        let entry = Entry {
            stream: id.to_string(),
            seq,
            at,
            events,
            is_live: session.is_live(),
            command,
            durable: events.iter().any(is_weighty),
        };
        self.append_indexed(
            entry,
            &StoredView { summary, run, parent, meditates, spending: &session.spending },
            index,
        )
    }

    /// Makes all of this from the events, unless they cannot be read.
    pub(crate) fn index_session(&mut self, id: SessionId) -> Result<()> {
        let folded = self.load("session", id, |events| {
            let opened: (Timestamp, Event) = events.next()?;
            let mut session = Session::replay(id, [opened.clone()])?;
            let mut parts = parts_of(&session, &[opened.1]).ok()?;
            for (at, event) in events {
                session.apply(&event, at);
                for part in parts_of(&session, slice::from_ref(&event)).ok()? {
                    parts.pop_if(|last| last.number == part.number);
                    parts.push(part);
                }
            }
            Some((session, parts))
        });
        folded.map_or(Ok(()), |(session, parts)| self.append_turns(&session, &[], parts, 0, None))
    }

    /// Most recently active first, and at most so many of those that are not archived and of those that are.
    pub(crate) fn chat_summaries(
        &self,
        limits: Option<(usize, usize)>,
    ) -> Result<Vec<ChatSummary>> {
        let (open, archived) = limits.unzip();
        let mut chats: Vec<ChatSummary> = self.listed(CHATS, open)?;
        chats.extend(self.listed(ARCHIVED_CHATS, archived)?);
        chats.sort_by_key(|chat| Reverse((chat.updated_at, chat.id)));
        Ok(chats)
    }

    /// The sessions of every kind that have been active since then.
    pub(super) fn active_since(&self, since: Timestamp) -> Result<Vec<SessionSummary>> {
        let mut all = Vec::new();
        for list in [CHATS, ARCHIVED_CHATS, WORKERS] {
            all.extend(self.ranked_from(list, since)?);
        }
        Ok(all)
    }

    /// The session in which questions at the run's gates are answered.
    pub(crate) fn questions_of(&self, run: RunId) -> Result<Option<SessionId>> {
        Ok(self.fact(&questions_key(run))?.and_then(|id| id.parse().ok()))
    }
}
