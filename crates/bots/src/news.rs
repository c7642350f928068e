//! Watches the overview, and tells each person as much of what changes as their push level asks for.

use std::{collections::HashMap, sync::Arc};

use flowsmith_protocol::{
    ChatSummary, Overview, RunSummary, SessionId,
    method::{OverviewWatch, PushLevel, RunGet, SessionTurns, SessionWatch},
    rpc::Error,
};

use crate::{
    act::Caller,
    bot::Shared,
    outbox::Outgoing,
    rpc::{Connection, Rpc},
    show,
    state::Person,
};

/// Of a chat's turns that ended unseen, the last so many are told.
const TURNS: usize = 20;

impl Shared {
    /// It has a connection of its own, so that no other watch's views mix with its.
    pub(crate) async fn tell_news(self: Arc<Self>, (requests, replies): Connection) {
        let rpc = Rpc::new(requests);
        let why = tokio::select! {
            () = rpc.read(replies) => "the daemon has hung up".into(),
            Err(error) = self.follow(&rpc) => error.message,
        };
        self.health.lock().watching = Some(format!("nothing is pushed: {why}"));
    }

    async fn follow(self: &Arc<Self>, rpc: &Rpc) -> Result<(), Error> {
        let mut newest = rpc.overview.subscribe();
        let mut before = rpc.watch(&OverviewWatch {}).await?;
        // Each person's chat, as it was when its turns were last looked at.
        let mut looked: HashMap<String, ChatSummary> = HashMap::new();
        loop {
            let now = newest.borrow_and_update().clone().unwrap_or_else(|| before.clone());
            let people = self.state.lock().people.clone();
            looked.retain(|id, _| people.iter().any(|it| it.view.id == *id));
            for person in people {
                let id = person.view.id.clone();
                let caller = Caller { bot: self, person, command_id: String::new() };
                let attached = now.chats.iter().find(|it| Some(it.id) == chat_of(&caller.person));
                if let Some(chat) = attached.filter(|chat| looked.get(&id) != Some(chat))
                    && caller.tell_turns(chat.id).await.is_ok()
                {
                    looked.insert(id.clone(), chat.clone());
                }
                caller.tell_changes(&before, &now).await;
                if now.gates.iter().any(|gate| self.owes(&caller.person, gate.id)) {
                    self.post(&id, Outgoing::Gate);
                }
            }
            before = now;
            tokio::select! {
                _ = newest.changed() => {}
                () = self.stirred.notified() => {}
            }
        }
    }
}

fn chat_of(person: &Person) -> Option<SessionId> {
    person.place.as_ref()?.chat
}

impl Caller<'_> {
    /// By number, since an overview can skip a turn that is followed at once by another.
    async fn tell_turns(&self, session: SessionId) -> Result<(), Error> {
        let heard = self.person.place.as_ref().map_or(0, |place| place.heard);
        let turns = self.call(&SessionTurns { session, before: None, limit: TURNS }).await?;
        for turn in turns.iter().filter(|it| it.number > heard && show::has_ended(it.status)) {
            let whole = self.call(&SessionWatch { session, turn: Some(turn.number) }).await?.turn;
            self.change(|person| {
                if let Some(place) = person.place.as_mut().filter(|it| it.chat == Some(session)) {
                    place.heard = place.heard.max(turn.number);
                }
            });
            self.bot.tell(&self.person.view.id, show::turn(self.tongue(), session, &whole));
        }
        Ok(())
    }

    async fn tell_changes(&self, before: &Overview, now: &Overview) {
        let (tongue, level, id) = (self.tongue(), self.person.view.level, &self.person.view.id);
        let newest = before.runs.iter().map(|it| it.id).max();
        for run in now.runs.iter().rev() {
            let was = before.runs.iter().find(|it| it.id == run.id);
            match run_news(was, run, Some(run.id) > newest) {
                Some(PushLevel::Essential) => {
                    let words = match self.call(&RunGet { run: run.id }).await {
                        Ok(view) => show::run(tongue, &view),
                        Err(_) => show::run_line(tongue, run),
                    };
                    self.bot.tell(id, words);
                }
                Some(needed) if needed <= level => self.bot.tell(id, show::run_line(tongue, run)),
                _ => {}
            }
        }
        if level < PushLevel::Verbose {
            return;
        }
        let latest = before.chats.iter().map(|it| it.updated_at).max();
        for chat in now.chats.iter().filter(|it| Some(it.id) != chat_of(&self.person)) {
            let is_news = match before.chats.iter().find(|it| it.id == chat.id) {
                Some(was) => (was.status, was.turns) != (chat.status, chat.turns),
                None => Some(chat.updated_at) > latest,
            };
            if is_news && show::has_ended(chat.status) {
                self.bot.tell(id, show::chat_line(tongue, chat));
            }
        }
    }
}

/// The least level at which the change is told.
fn run_news(was: Option<&RunSummary>, run: &RunSummary, is_new: bool) -> Option<PushLevel> {
    let stage = |run: &RunSummary| run.ribbon.as_ref().map(|it| it.number);
    match was {
        // An old run comes back into the overview when it is taken up again.
        None if run.status.has_ended() => is_new.then_some(PushLevel::Essential),
        Some(was) if run.status.has_ended() => {
            (was.status != run.status).then_some(PushLevel::Essential)
        }
        None => Some(PushLevel::Stages),
        Some(was) if was.status.has_ended() || stage(was) != stage(run) => Some(PushLevel::Stages),
        Some(was) => (run.step.is_some() && was.step != run.step).then_some(PushLevel::Verbose),
    }
}
