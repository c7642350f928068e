//! The loop for sessions, and the turn that each message starts.

use std::{collections::hash_map, ffi::OsString, path::PathBuf, sync::Arc};

use flowsmith_driver::{Control, Turn, Update};
use flowsmith_engine::{
    Context,
    session::{Event, Input, Message, Session},
};
use flowsmith_host::Env;
use flowsmith_protocol::{
    Fault, FaultKind, Item, LogId, RunId, SessionId, SessionView, TurnEnd, TurnOutcome,
    method::SessionSend,
    rpc::{Error, Reason},
};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, watch};

use crate::{
    auth::{Principal, TOKEN_VARIABLE},
    daemon::{Core, Daemon, inherit, now},
    failure::{Result, require_folder},
    ledger::{Entry, Ledger, RETRY_AFTER},
    logs::LogWriter,
};

/// Batches of updates that may wait for the log. When they are full, the agent waits.
const UPDATES_QUEUED: usize = 8;

pub(crate) struct LiveSession {
    pub(crate) session: Session,
    pub(crate) changed: watch::Sender<bool>,
    pub(crate) wrote: watch::Sender<()>,
    /// Reaches the turn that is running.
    controls: Option<mpsc::UnboundedSender<Control>>,
}

/// The stored view of a session.
#[derive(Serialize, Deserialize)]
pub(crate) struct SessionSummary {
    pub(crate) id: SessionId,
    pub(crate) folder: PathBuf,
    pub(crate) run: Option<RunId>,
}

/// A message, and the surroundings for its turn.
pub(crate) struct Sending {
    pub(crate) folder: PathBuf,
    pub(crate) run: Option<RunId>,
    pub(crate) message: Message,
    pub(crate) env: Env,
    pub(crate) extra_env: Vec<(OsString, OsString)>,
}

impl LiveSession {
    fn new(session: Session) -> Self {
        Self {
            session,
            changed: watch::Sender::default(),
            wrote: watch::Sender::default(),
            controls: None,
        }
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.session.end.is_none() || self.changed.receiver_count() > 0
    }

    pub(crate) fn interrupt(&self) {
        self.tell(Control::Interrupt);
    }

    fn tell(&self, control: Control) {
        // A turn that has just ended needs no telling.
        let _ = self.controls.as_ref().map(|controls| controls.send(control));
    }
}

impl Ledger {
    fn load_session(&self, id: SessionId) -> Result<Session> {
        self.load("session", id, |events| Session::replay(id, events))
    }

    fn append_session(
        &mut self,
        session: &Session,
        events: &[Event],
        command: Option<&str>,
    ) -> Result<()> {
        let (stream, is_live) = (session.id.to_string(), session.end.is_none());
        let summary =
            SessionSummary { id: session.id, folder: session.folder.clone(), run: session.run };
        self.append(
            Entry {
                stream,
                seq: session.seq,
                at: now(),
                events,
                is_live,
                command,
                durable: !is_live,
            },
            &summary,
        )
    }
}

impl Core {
    pub(crate) fn session(&mut self, id: SessionId) -> Result<&mut LiveSession> {
        Ok(self.session_and_ledger(id)?.0)
    }

    fn session_and_ledger(&mut self, id: SessionId) -> Result<(&mut LiveSession, &mut Ledger)> {
        let live = match self.sessions.entry(id) {
            hash_map::Entry::Occupied(entry) => entry.into_mut(),
            hash_map::Entry::Vacant(entry) => {
                entry.insert(LiveSession::new(self.ledger.load_session(id)?))
            }
        };
        Ok((live, &mut self.ledger))
    }
}

impl Daemon {
    pub(crate) fn feed_session(
        &self,
        core: &mut Core,
        id: SessionId,
        input: Input,
        command: Option<&str>,
    ) -> Result<()> {
        self.refuse_while_stopping()?;
        let (live, ledger) = core.session_and_ledger(id)?;
        let decision = live.session.decide(input, Context { now: now(), ids: &mut ledger.ids });
        if decision.events.is_empty() {
            return decision.reply;
        }
        if let Err(error) = ledger.append_session(&live.session, &decision.events, command) {
            ledger
                .load_session(id)
                .map(|session| live.session = session)
                .unwrap_or_else(|_| self.stopping.cancel());
            return Err(error);
        }
        for event in decision.events {
            if let Event::Replied { key, reply, .. } = event {
                live.tell(Control::Reply { key, reply });
            }
        }
        live.changed.send_replace(true);
        live.wrote.send_replace(());
        if let Some(live) = live.session.run.and_then(|run| core.runs.get_mut(&run)) {
            live.nudge(None);
        }
        decision.reply
    }

    /// Starts a turn, in a new session if there is none with this id.
    pub(crate) fn send(
        self: &Arc<Self>,
        core: &mut Core,
        id: SessionId,
        sending: Sending,
        command: Option<&str>,
    ) -> Result<()> {
        let Sending { folder, run, message, env, mut extra_env } = sending;
        let config = self.config()?;
        let agent = config.spec(&message.agent)?;
        match core.session(id) {
            Ok(live) => {
                require_folder(&live.session.folder)?;
                self.feed_session(core, id, Input::Send(message), command)?;
            }
            Err(error) if error.data.reason == Reason::NotFound => {
                self.refuse_while_stopping()?;
                require_folder(&folder)?;
                let (session, events) = Session::open(id, folder, run, message);
                core.ledger.append_session(&session, &events, command)?;
                core.sessions.insert(id, LiveSession::new(session));
            }
            Err(error) => return Err(error),
        }
        let live = core.session(id)?;
        let (controls, receiver) = mpsc::unbounded_channel();
        live.controls = Some(controls);
        // A warm process keeps its environment, so a session has one token. It holds only while a turn runs.
        let token = flowsmith_engine::digest([&self.secret, &id.to_string()]);
        extra_env.push((TOKEN_VARIABLE.into(), token.as_str().into()));
        let session = &live.session;
        let Message { number, model, tier, prompt, .. } = session.message.clone();
        let turn = Turn {
            session: id,
            agent,
            model,
            tier,
            effort: None,
            confined: None,
            unasked: false,
            mcp: None,
            sub_agents: true,
            attachments: Vec::new(),
            cwd: session.folder.clone(),
            env,
            extra_env,
            prompt,
            native: session.native.clone(),
            summary: session.summary(),
            stall: config.stall(),
            // No process may outlive a step's attempt.
            keep_warm: run.is_none(),
        };
        let log = LogWriter::new(self.paths.log(LogId::Turn(id, number)), live.wrote.clone());
        let grant = self.tokens.grant(token, Principal::Agent { run, session: Some(id) });
        let daemon = self.clone();
        tokio::spawn(async move {
            let end = daemon.converse(turn, log, receiver).await;
            drop(grant);
            daemon.insist(id, Input::Ended(end)).await;
            daemon.core.lock().forget_idle();
        });
        Ok(())
    }

    async fn converse(
        &self,
        turn: Turn,
        mut log: LogWriter,
        controls: mpsc::UnboundedReceiver<Control>,
    ) -> TurnEnd {
        let (id, _editing) = (turn.session, self.folders.edit(&turn.cwd));
        if let Err(error) = log.items(&[Item::Prompt { text: turn.prompt.clone() }]) {
            // Tokens are not spent on a turn that could leave no trace.
            let fault =
                Fault { hint: error.data.hint, ..Fault::new(FaultKind::Other, error.message) };
            return TurnEnd::bare(TurnOutcome::Failed { fault });
        }
        let (sender, mut updates) = mpsc::channel(UPDATES_QUEUED);
        let record = async {
            while let Some(update) = updates.recv().await {
                match update {
                    Update::Items(items) => {
                        while let Err(error) = log.items(&items) {
                            self.wait_for_room(id, error).await;
                        }
                    }
                    Update::Context(_) | Update::OpenSteps(_) | Update::Quota(_) => {}
                    Update::Native(native) => self.insist(id, Input::Identified(native)).await,
                    Update::Asked { key, ask } => self.insist(id, Input::Asked { key, ask }).await,
                    Update::Withdrawn { key } => self.insist(id, Input::Withdrawn { key }).await,
                }
            }
        };
        tokio::join!(self.driver.turn(turn, sender, controls), record).0
    }

    /// Commits what an agent has reported, however long the disk refuses it.
    async fn insist(&self, id: SessionId, input: Input) {
        loop {
            let result = self.feed_session(&mut self.core.lock(), id, input.clone(), None);
            match result {
                Ok(()) => return,
                Err(error) => self.wait_for_room(id, error).await,
            }
        }
    }

    async fn wait_for_room(&self, id: SessionId, error: Error) {
        {
            let mut core = self.core.lock();
            let run = core.sessions.get(&id).and_then(|live| live.session.run);
            if let Some(live) = run
                .and_then(|run| core.runs.get_mut(&run))
                .filter(|_| !self.stopping.is_cancelled())
            {
                live.nudge(Some(error));
            }
        }
        tokio::time::sleep(RETRY_AFTER).await;
    }

    pub(crate) async fn chat(self: &Arc<Self>, params: SessionSend) -> Result<SessionView> {
        let SessionSend { command, session, folder, message: prompt, agent, model, tier, env } =
            params;
        let env = self.env_or_own(inherit(env)).await;
        let mut core = self.core.lock();
        if let Some(id) = core.ledger.receipt(&command)?.and_then(|stream| stream.parse().ok()) {
            return Ok(core.session(id)?.session.view());
        }
        if prompt.trim().is_empty() {
            return Err(Error::invalid("the message is empty"));
        }
        let known = session.map(|id| core.session(id).map(|live| &live.session)).transpose()?;
        if let Some((id, run)) = session.zip(known.and_then(|known| known.run)) {
            let hint =
                format!("Give its agent feedback with `flowsmith rewind {run} STEP -m TEXT`.");
            return Err(Error::refused(format!("{id} belongs to the run {run}")).hint(hint));
        }
        let last = known.map(|known| &known.message);
        let agent =
            self.config()?.choose(agent.as_deref().or(last.map(|last| &*last.agent)), &env)?.id;
        let message = Message {
            number: last.map_or(1, |last| last.number + 1),
            model: model
                .or(last.filter(|last| last.agent == agent).and_then(|last| last.model.clone())),
            tier: tier.or(last.map(|last| last.tier)).unwrap_or_default(),
            agent,
            prompt,
        };
        let id = session.unwrap_or_else(|| core.ledger.ids.next_session());
        self.send(
            &mut core,
            id,
            Sending { folder, run: None, message, env, extra_env: Vec::new() },
            Some(&command),
        )?;
        Ok(core.session(id)?.session.view())
    }

    /// Waits until the session has no turn running, or has gone past turn `number`.
    pub(crate) async fn turn_ended(&self, id: SessionId, number: u32) -> Result<Session> {
        let mut changes = self.core.lock().session(id)?.changed.subscribe();
        loop {
            {
                let mut core = self.core.lock();
                let session = &core.session(id)?.session;
                if session.end.is_some() || session.message.number > number {
                    return Ok(session.clone());
                }
            }
            // The sender stays for as long as this receiver does.
            let _ = changes.changed().await;
        }
    }
}
