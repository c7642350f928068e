//! Makes a session from one that a CLI stored. The CLI's own is never resumed, so it stays as it is.

use flowsmith_engine::{
    Context,
    session::{Input, Message, Session},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_host::now;
use flowsmith_inventory::import;
use flowsmith_protocol::{
    Item, LogId, TurnEnd, TurnOutcome,
    inventory::{Exchange, ImportedSession},
    method::{ImportSession, Imported},
    rpc::Error,
};

use super::stored::parts_of;
use crate::{daemon::Daemon, logs::LogWriter};

impl Daemon {
    pub(crate) async fn import(
        &self,
        ImportSession { command, id: native, at }: ImportSession,
    ) -> Result<Imported> {
        let ImportedSession { session: found, exchanges, omitted, damaged } =
            import::read(&self.site(&at).await, &native).await.explained()?;
        let folder = found.folder.filter(|folder| folder.is_dir()).unwrap_or(at.folder);
        let mut core = self.core.lock();
        self.refuse_while_stopping()?;
        if let Some(id) = core.ledger.receipt(&command)?.and_then(|stream| stream.parse().ok()) {
            return Ok(Imported { session: core.session_view(id, None)?, omitted, damaged });
        }
        let message = |number, prompt| Message {
            number,
            agent: found.agent.clone(),
            prompt,
            ..Message::default()
        };
        let first = exchanges
            .first()
            .ok_or_else(|| Error::refused(format!("{native} holds no message")))?;
        let (id, now) = (core.ledger.ids.next_session(), now());
        let (mut session, mut events) =
            Session::open(id, folder, None, None, message(1, first.user.clone()), now);
        let mut parts = Vec::new();
        for (number, Exchange { user, assistant }) in (1..).zip(exchanges) {
            let items =
                [Item::Prompt { text: user.clone() }, Item::Text { text: assistant.clone() }];
            LogWriter::new(self.paths.log(LogId::Turn(id, number)), Default::default())
                .items(&items)?;
            let ended =
                Input::Ended(TurnEnd { text: assistant, ..TurnEnd::bare(TurnOutcome::Done) });
            for input in
                (number > 1).then(|| Input::Send(message(number, user))).into_iter().chain([ended])
            {
                events.extend(
                    session.decide(input, Context { now, ids: &mut core.ledger.ids }).events,
                );
            }
            parts.extend(parts_of(&session, &events[events.len() - 1..])?);
        }
        core.ledger.append_turns(&session, &events, parts, now, Some(&command))?;
        Ok(Imported { session: session.view(None), omitted, damaged })
    }
}
