//! The loop for sessions: decide, commit, and then make the running leg or timer match the state.

mod chat;
mod history;
mod import;
mod leg;
mod search;
mod setting;
mod skills;
mod stored;

use std::{collections::hash_map, path::PathBuf, sync::Arc, time::Duration};

use flowsmith_driver::Control;
use flowsmith_engine::{
    Context,
    session::{Event, Input, Message, Session},
};
use flowsmith_failure::{Result, require_folder};
use flowsmith_host::{Env, now};
use flowsmith_protocol::{
    ContextFill, LaneView, LogId, RunId, SessionId, SessionView, Spending, Timestamp, TurnStatus,
    rpc::Error,
};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

pub(crate) use self::{setting::Setting, skills::find_skills, stored::SessionSummary};
use crate::{
    daemon::{Core, Daemon},
    ledger::{Ledger, RETRY_AFTER},
    logs::LogWriter,
    tools::Errands,
};

/// A sleeping machine's timers stand still, so a parked session looks at the clock this often.
const LOOK_AT_THE_CLOCK: Duration = Duration::from_secs(60);

pub(crate) struct LiveSession {
    pub(crate) session: Session,
    /// From the newest message. Never stored.
    pub(crate) env: Option<Env>,
    pub(crate) changed: watch::Sender<bool>,
    pub(crate) wrote: watch::Sender<()>,
    task: Option<Task>,
}

/// A leg, or the timer of a parked turn.
struct Task {
    epoch: u64,
    controls: mpsc::UnboundedSender<Control>,
    errands: Arc<Errands>,
    /// As last reported. It is stored only when the leg ends.
    fill: Option<ContextFill>,
}

/// Where a new session is, and whose.
pub(crate) struct Opening {
    pub(crate) folder: PathBuf,
    pub(crate) run: Option<RunId>,
    pub(crate) parent: Option<SessionId>,
    pub(crate) env: Option<Env>,
}

impl LiveSession {
    fn new(session: Session, env: Option<Env>) -> Self {
        Self {
            session,
            env,
            changed: watch::Sender::default(),
            wrote: watch::Sender::default(),
            task: None,
        }
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.session.is_live() || self.changed.receiver_count() > 0
    }

    fn note_fill(&mut self, fill: ContextFill) {
        if let Some(task) = &mut self.task {
            task.fill = Some(fill);
            self.changed.send_replace(false);
        }
    }

    /// The tool calls of the leg that is running.
    pub(crate) fn errands(&self) -> Option<Arc<Errands>> {
        self.task.as_ref().filter(|_| self.session.has_leg()).map(|task| task.errands.clone())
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
                entry.insert(LiveSession::new(self.ledger.load_session(id)?, None))
            }
        };
        Ok((live, &mut self.ledger))
    }

    pub(crate) fn chats(&mut self, limit: Option<usize>) -> Result<Vec<SessionView>> {
        let chats = self.ledger.views_where("s", limit, |one: &SessionSummary| {
            one.run.is_none() && one.parent.is_none() && !one.meditates
        })?;
        let views = chats.iter().map(|chat| self.session_view(chat.id, None)).collect();
        self.forget_idle();
        views
    }

    /// With its lanes, whose gates are its own too.
    pub(crate) fn session_view(&mut self, id: SessionId, turn: Option<u32>) -> Result<SessionView> {
        let LiveSession { session, task, .. } = self.session(id)?;
        let mut view = session.view(turn);
        view.context = task.as_ref().and_then(|task| task.fill).or(view.context);
        for lane in session.lanes.clone() {
            let lane = &self.session(lane)?.session;
            let SessionView { turn, gates, seq, .. } = lane.view(None);
            let task =
                lane.message.prompt.lines().next().unwrap_or_default().chars().take(200).collect();
            view.lanes.push(LaneView {
                session: lane.id,
                agent: turn.agent,
                tier: turn.tier,
                task,
                status: turn.status,
                log: turn.log,
            });
            if view.turn.status == TurnStatus::Running && !gates.is_empty() {
                view.turn.status = TurnStatus::Waiting;
            }
            view.gates.extend(gates);
            view.seq += seq;
        }
        // The next turn has no lanes yet, and must still count as newer.
        view.seq += self.session(id)?.session.epoch << u32::BITS;
        Ok(view)
    }
}

impl Daemon {
    pub(crate) fn feed_session(
        self: &Arc<Self>,
        core: &mut Core,
        id: SessionId,
        input: Input,
        command: Option<&str>,
    ) -> Result<()> {
        self.refuse_while_stopping()?;
        let ((live, ledger), at) = (core.session_and_ledger(id)?, now());
        let denial = crate::reflection::denial(&live.session, &input);
        let decision = live.session.decide(input, Context { now: at, ids: &mut ledger.ids });
        if !decision.events.is_empty()
            && let Err(error) = ledger.append_session(&live.session, &decision.events, at, command)
        {
            ledger
                .load_session(id)
                .map(|session| live.session = session)
                .unwrap_or_else(|_| self.stopping.cancel());
            return Err(error);
        }
        self.notice_in_session(live, &decision.events, denial.filter(|_| decision.reply.is_ok()));
        for event in decision.events {
            if let (Event::Replied { key, reply, .. }, Some(task)) = (event, &live.task)
                && let Err(reply) = task.errands.reply(&key, reply)
            {
                // A leg that has just ended needs no telling.
                let _ = task.controls.send(Control::Reply { key, reply });
            }
        }
        self.stir(core, id);
        decision.reply
    }

    /// Starts what the session waits for, and tells those who watch it.
    fn stir(self: &Arc<Self>, core: &mut Core, id: SessionId) {
        let Some(live) = core.sessions.get_mut(&id) else { return };
        let epoch = live.session.epoch;
        if let Some(task) = live.task.take_if(|task| task.epoch != epoch) {
            task.errands.stop.cancel();
        }
        if live.task.is_none() && (live.session.has_leg() || live.session.parked_until().is_some())
        {
            let ((controls, receiver), errands) =
                (mpsc::unbounded_channel(), Arc::<Errands>::default());
            match live.session.parked_until() {
                Some(until) => tokio::spawn(self.clone().wake_at(id, until, errands.stop.clone())),
                None => tokio::spawn(self.clone().lead(id, receiver, errands.clone())),
            };
            live.task = Some(Task { epoch, controls, errands, fill: None });
        }
        live.changed.send_replace(true);
        live.wrote.send_replace(());
        let (run, parent) = (live.session.run, live.session.parent);
        if let Some(parent) = parent.and_then(|parent| core.sessions.get(&parent)) {
            parent.changed.send_replace(true);
        }
        if let Some(live) = run.and_then(|run| core.runs.get_mut(&run)) {
            live.nudge(None);
        }
    }

    async fn wake_at(self: Arc<Self>, id: SessionId, until: Timestamp, stop: CancellationToken) {
        let wait = async {
            while now() < until {
                tokio::time::sleep(
                    Duration::from_millis(until.saturating_sub(now())).min(LOOK_AT_THE_CLOCK),
                )
                .await;
            }
        };
        if stop.run_until_cancelled(wait).await.is_some() {
            self.insist(id, Input::Tick).await;
        }
    }

    /// Makes a session, and starts its first turn.
    pub(crate) fn open_session(
        self: &Arc<Self>,
        core: &mut Core,
        id: SessionId,
        opening: Opening,
        message: Message,
    ) -> Result<()> {
        self.refuse_while_stopping()?;
        require_folder(&opening.folder)?;
        let (command, at) = (message.command.clone(), now());
        let (session, events) =
            Session::open(id, opening.folder, opening.run, opening.parent, message, at);
        core.ledger.append_session(&session, &events, at, command.as_deref())?;
        core.sessions.insert(id, LiveSession::new(session, opening.env));
        self.stir(core, id);
        Ok(())
    }

    /// Commits what an agent has reported, however long the disk refuses it.
    pub(crate) async fn insist(self: &Arc<Self>, id: SessionId, input: Input) {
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

    /// The log of the session's latest turn.
    pub(crate) fn transcript(&self, id: SessionId) -> Result<LogWriter> {
        let mut core = self.core.lock();
        let live = core.session(id)?;
        Ok(LogWriter::new(
            self.paths.log(LogId::Turn(id, live.session.message.number)),
            live.wrote.clone(),
        ))
    }

    /// Ends the latest turn, and returns when it has ended.
    pub(crate) async fn interrupt(self: &Arc<Self>, id: SessionId) -> Result<u32> {
        let (number, mut changes) = {
            let mut core = self.core.lock();
            let live = core.session(id)?;
            (live.session.message.number, live.changed.subscribe())
        };
        // A leg can end of itself at this very moment, and leave another to stop.
        loop {
            {
                let mut core = self.core.lock();
                let live = core.session(id)?;
                if live.session.end.is_some() || live.session.message.number > number {
                    return Ok(number);
                }
                match live.task.as_ref().filter(|_| live.session.has_leg()) {
                    Some(task) => {
                        task.errands.stop.cancel();
                        let _ = task.controls.send(Control::Interrupt);
                    }
                    None => self.feed_session(&mut core, id, Input::Interrupt, None)?,
                }
            }
            let _ = changes.changed().await;
        }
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

    /// Oldest first.
    pub(crate) fn spending(&self, since: Timestamp) -> Result<Vec<Spending>> {
        let sessions = self.core.lock().ledger.active_since(since)?;
        let mut all: Vec<_> = sessions
            .into_iter()
            .flat_map(|session| session.spending)
            .filter(|slot| slot.at >= since)
            .collect();
        all.sort_by_key(|slot| (slot.at, slot.session));
        Ok(all)
    }
}
