//! One bot's life, and what its owner can do to it.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    sync::Arc,
};

use flowsmith_host::now;
use flowsmith_protocol::{
    GateId,
    method::{BotCode, BotPerson, BotView, Rights},
    rpc::{Error, Reason},
};
use parking_lot::Mutex;
use tokio::sync::{Notify, mpsc};
use tokio_util::sync::CancellationToken;

use crate::{
    door::{Door, GUESSES_IN_ALL},
    lanes::Lanes,
    outbox::Outgoing,
    platform::{Event, Platform, Said},
    rpc::{Connection, Rpc},
    state::{Person, State},
};

/// When they are full, the platform's listener waits.
const QUEUED_EVENTS: usize = 64;
pub(crate) const MAX_PEOPLE: usize = 50;

/// Once it is dropped, it neither speaks nor writes its file.
pub struct Bot(Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) platform: Arc<dyn Platform>,
    pub(crate) rpc: Rpc,
    pub(crate) state: Mutex<State>,
    path: PathBuf,
    pub(crate) door: Mutex<Door>,
    pub(crate) health: Mutex<Health>,
    pub(crate) inbox: Lanes<Said>,
    pub(crate) outbox: Lanes<Outgoing>,
    /// Has the news looked at again, though the work has not changed.
    pub(crate) stirred: Notify,
    stopped: CancellationToken,
}

#[derive(Default)]
pub(crate) struct Health {
    is_connected: bool,
    connecting: Option<String>,
    pub(crate) watching: Option<String>,
    saving: Option<String>,
    /// By person.
    pub(crate) sending: HashMap<String, String>,
    /// Gates that the platform will not take to a person. They are tried again when that person speaks.
    pub(crate) refused: HashMap<String, BTreeSet<GateId>>,
}

impl Bot {
    /// `path` is where `state` is kept. `converse` opens a connection to the daemon.
    pub fn start(
        state: State,
        path: PathBuf,
        platform: Arc<dyn Platform>,
        converse: impl Fn() -> Connection,
    ) -> Self {
        let (requests, replies) = converse();
        let bot = Arc::new(Shared {
            platform,
            rpc: Rpc::new(requests),
            state: Mutex::new(state),
            path,
            door: Mutex::default(),
            health: Mutex::default(),
            inbox: Lanes::default(),
            outbox: Lanes::default(),
            stirred: Notify::new(),
            stopped: CancellationToken::new(),
        });
        bot.spawn(|bot| async move { bot.rpc.read(replies).await });
        bot.spawn(|bot| bot.tell_news(converse()));
        bot.spawn(Shared::listen);
        Self(bot)
    }

    pub fn view(&self) -> BotView {
        let is_barred = self.0.door.lock().is_barred();
        let barred = is_barred.then(|| {
            format!(
                "{GUESSES_IN_ALL} wrong codes were sent, which ended the open ones. Invite again"
            )
        });
        let State { platform, name, endpoint, people, .. } = self.0.state.lock().clone();
        let people: Vec<_> = people.into_iter().map(|it| it.view).collect();
        let health = self.0.health.lock();
        let sending = people.iter().find_map(|BotPerson { id, name, .. }| {
            Some(format!("cannot send to {name}: {}", health.sending.get(id)?))
        });
        let own = [&health.connecting, &health.watching, &health.saving].map(Clone::clone);
        let problem = own.into_iter().chain([barred, sending]).flatten().next();
        BotView { platform, name, endpoint, is_connected: health.is_connected, problem, people }
    }

    pub fn invite(&self, rights: Rights) -> Result<BotCode, Error> {
        if self.0.state.lock().people.len() >= MAX_PEOPLE {
            return Err(Error::refused(format!(
                "{MAX_PEOPLE} people are bound, which is the most"
            ))
            .hint("Unbind one with `flowsmith bot unbind`."));
        }
        Ok(self.0.door.lock().invite(rights, now()))
    }

    /// `who` is an id, or a name that only one person has.
    pub fn unbind(&self, who: &str) -> Result<BotPerson, Error> {
        let (who, people) = (who.trim_matches(crate::command::is_blank), self.view().people);
        let mut found: Vec<_> = people.iter().filter(|it| it.id == who).collect();
        if found.is_empty() {
            found.extend(people.iter().filter(|it| it.name.to_lowercase() == who.to_lowercase()));
        }
        let error = match found[..] {
            [person] => return self.0.unbind(&person.id).map(|()| person.clone()),
            [] => Error::new(Reason::NotFound, format!("nobody called {who} is bound")),
            _ => Error::invalid(format!("{} people are called {who}", found.len())),
        };
        Err(error.hint("`flowsmith bot list` shows each person's id."))
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        // So that no write is under way.
        let _state = self.0.state.lock();
        self.0.stopped.cancel();
    }
}

impl Shared {
    pub(crate) fn spawn<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        tokio::spawn(self.stopped.clone().run_until_cancelled_owned(work(self.clone())));
    }

    async fn listen(self: Arc<Self>) {
        let (sender, mut events) = mpsc::channel(QUEUED_EVENTS);
        let take = async {
            while let Some(event) = events.recv().await {
                match event {
                    Event::Connected => self.note_link(None),
                    Event::Disconnected(why) => self.note_link(Some(why)),
                    Event::Said(said) => self.receive(said),
                }
            }
        };
        let (fault, ()) = tokio::join!(self.platform.listen(sender), take);
        self.note_link(Some(format!("{fault}. It has stopped trying: add the bot again")));
    }

    fn note_link(&self, problem: Option<String>) {
        let mut health = self.health.lock();
        (health.is_connected, health.connecting) = (problem.is_none(), problem);
        if health.is_connected {
            health.refused.clear();
            self.stirred.notify_one();
        }
    }

    pub(crate) fn person(&self, id: &str) -> Option<Person> {
        self.state.lock().person(id).cloned()
    }

    /// A change that cannot be written holds until the daemon stops, and the bot's view says so.
    pub(crate) fn change(&self, change: impl FnOnce(&mut State)) -> Result<(), Error> {
        let mut state = self.state.lock();
        change(&mut state);
        let saved = if self.stopped.is_cancelled() { Ok(()) } else { state.write(&self.path) };
        self.health.lock().saving = saved.as_ref().err().map(|error| error.message.clone());
        saved
    }

    pub(crate) fn change_person(&self, id: &str, change: impl FnOnce(&mut Person)) {
        let _ = self.change(|state| {
            if let Some(person) = state.person(id) {
                change(person);
            }
        });
    }

    pub(crate) fn unbind(&self, id: &str) -> Result<(), Error> {
        self.change(|state| state.people.retain(|it| it.view.id != id)).map_err(|error| {
            error.hint("They are unbound only until the daemon stops. Free some space.")
        })
    }
}
