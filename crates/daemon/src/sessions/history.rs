//! A session's turns a page at a time, and what a person can change without sending a message.

use std::sync::Arc;

use flowsmith_engine::session::Input;
use flowsmith_failure::Result;
use flowsmith_protocol::{
    ChatSummary, SessionId, SessionView, TurnView,
    method::{SessionEdit, SessionTurns, SessionUnqueue},
    rpc::Error,
};

use crate::daemon::Daemon;

const MAX_TURNS_IN_A_PAGE: usize = 500;
const BACKGROUND_CHARS: usize = 24_000;

impl Daemon {
    /// The end of a chat as plain text, for a run that is started from it.
    pub(crate) fn background(&self, chat: SessionId) -> Result<String> {
        let mut core = self.core.lock();
        let session = &core.session(chat)?.session;
        if !session.is_chat() {
            return Err(Error::invalid(format!("{chat} works for a run or another session"))
                .hint("Name a chat. `flowsmith status` lists them."));
        }
        Ok(session.last_words(BACKGROUND_CHARS))
    }

    pub(crate) fn list_turns(&self, params: SessionTurns) -> Result<Vec<TurnView>> {
        let SessionTurns { session, before, limit } = params;
        if limit > MAX_TURNS_IN_A_PAGE {
            return Err(Error::invalid(format!("a page has at most {MAX_TURNS_IN_A_PAGE} turns"))
                .hint("Ask for the earlier ones with `before`."));
        }
        let mut core = self.core.lock();
        let mut turns = core.ledger.turns(session, before.unwrap_or(u32::MAX), limit)?;
        // A turn is stored when it begins and ends. In between, and if there is no such session, the state knows better.
        if turns.first().is_none_or(|last| last.ended_at.is_none()) {
            let now = core.session_view(session, None)?.turn;
            turns.iter_mut().take(1).for_each(|last| *last = now.clone());
        }
        turns.reverse();
        Ok(turns)
    }

    pub(crate) fn unqueue(self: &Arc<Self>, params: SessionUnqueue) -> Result<SessionView> {
        let (id, mut core) = (params.session, self.core.lock());
        self.feed_session(&mut core, id, Input::Unqueue(params.turn), None)?;
        let view = core.session_view(id, None)?;
        let whole = core.session(id)?.session.other_turn(params.turn);
        Ok(SessionView { turn: whole.unwrap_or(view.turn), ..view })
    }

    pub(crate) fn edit_session(self: &Arc<Self>, params: SessionEdit) -> Result<ChatSummary> {
        let SessionEdit { session: id, title, archived } = params;
        let mut core = self.core.lock();
        if !core.session(id)?.session.is_chat() {
            return Err(Error::refused(format!("{id} works for a run or another session"))
                .hint("Only a chat can be named or archived."));
        }
        self.feed_session(&mut core, id, Input::Label { title, archived }, None)?;
        let mut chat = core.session(id)?.session.summary();
        drop(core);
        self.backdrop()?.complete_chat(&mut chat);
        Ok(chat)
    }
}
