//! The command layer between a fake platform and a fake daemon. The CLI's tests have the real ones.

mod commands;
mod layer;

use std::{collections::HashSet, sync::Arc, time::Duration};

use flowsmith_protocol::method::{BotPlatform, Rights};
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use crate::{
    Bot, Connection, State,
    platform::{Account, Event, Fault, Message, Platform, Said},
};

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
struct FakePlatform {
    events: watch::Sender<Option<mpsc::Sender<Event>>>,
    /// Those not yet taken, with their chats.
    sent: watch::Sender<Vec<(String, Message)>>,
    /// A send to one of these chats waits.
    stuck: watch::Sender<HashSet<String>>,
    /// For the next sends.
    faults: Mutex<Vec<Fault>>,
}

impl Platform for FakePlatform {
    fn check(&self) -> BoxFuture<'_, Result<String, Fault>> {
        Box::pin(async { Ok("bot".into()) })
    }

    fn listen(&self, events: mpsc::Sender<Event>) -> BoxFuture<'_, Fault> {
        self.events.send_replace(Some(events));
        Box::pin(std::future::pending())
    }

    fn send<'a>(&'a self, chat: &'a str, message: &'a Message) -> BoxFuture<'a, Result<(), Fault>> {
        Box::pin(async move {
            self.stuck.subscribe().wait_for(|stuck| !stuck.contains(chat)).await.unwrap();
            self.faults.lock().pop().map_or(Ok(()), Err)?;
            self.sent.send_modify(|sent| sent.push((chat.into(), message.clone())));
            Ok(())
        })
    }
}

struct FakeDaemon {
    overview: watch::Sender<Value>,
    /// The answer to `run/get`. Null makes it fail.
    run: Mutex<Value>,
    /// The requests that it has no view for, which are those that would change something.
    changes: Mutex<Vec<(String, Value)>>,
}

impl FakeDaemon {
    fn converse(self: &Arc<Self>) -> Connection {
        let (requests, mut incoming) = mpsc::channel::<String>(1);
        let (outgoing, replies) = mpsc::channel(1);
        let daemon = self.clone();
        tokio::spawn(async move {
            let mut overview = daemon.overview.subscribe();
            loop {
                let mut message = tokio::select! {
                    request = incoming.recv() => daemon.reply(serde_json::from_str(&request?).unwrap()),
                    _ = overview.changed() => {
                        json!({"method": "overview/changed", "params": *overview.borrow()})
                    }
                };
                message["jsonrpc"] = "2.0".into();
                if outgoing.send(message.to_string()).await.is_err() {
                    return Some(());
                }
            }
        });
        (requests, replies)
    }

    fn reply(&self, request: Value) -> Value {
        let (id, method) = (&request["id"], request["method"].as_str().unwrap());
        let result = match method {
            "request/cancel" => return json!({"id": id, "result": null}),
            "overview/watch" => self.overview.borrow().clone(),
            "gate/list" => self.overview.borrow()["gates"].clone(),
            "model/list" => {
                let agent = request["params"]["agent"].as_str().unwrap_or("claude");
                json!({"agent": agent, "models": [{"id": "small"}, {"id": "big:2"}], "added": []})
            }
            "run/get" => self.run.lock().clone(),
            _ => {
                self.changes.lock().push((method.into(), request["params"].clone()));
                json!({"gate": "g1"})
            }
        };
        if result.is_null() {
            return json!({"id": id, "error": flowsmith_protocol::rpc::Error::failed("it is gone")});
        }
        json!({"id": id, "result": result})
    }
}

struct Rig {
    bot: Option<Bot>,
    platform: Arc<FakePlatform>,
    daemon: Arc<FakeDaemon>,
    folder: tempfile::TempDir,
    last_id: u64,
}

impl Rig {
    fn new() -> Self {
        let overview = json!({"workspaces": [], "chats": [], "runs": [], "gates": []});
        let (overview, run, changes) =
            (watch::Sender::new(overview), run().into(), Mutex::default());
        let daemon = Arc::new(FakeDaemon { overview, run, changes });
        let folder = tempfile::tempdir().unwrap();
        let (id, secret, endpoint) = Default::default();
        let account = Account { platform: BotPlatform::Telegram, id, secret, endpoint };
        State::new(&account, "bot".into(), None).write(&folder.path().join("bot")).unwrap();
        let mut rig = Self { bot: None, platform: Arc::default(), daemon, folder, last_id: 0 };
        rig.restart();
        rig
    }

    fn restart(&mut self) {
        (self.bot, self.platform) = (None, Arc::default());
        let path = self.folder.path().join("bot");
        let state = State::read(&path).unwrap().unwrap();
        self.bot = Some(Bot::start(state, path, self.platform.clone(), || self.daemon.converse()));
    }

    fn bot(&self) -> &Bot {
        self.bot.as_ref().unwrap()
    }

    fn message(&mut self, person: &str, chat: &str, text: &str) -> Said {
        self.last_id += 1;
        Said {
            id: self.last_id.to_string(),
            person: person.into(),
            name: person.to_uppercase(),
            chat: chat.into(),
            private_chat: person.into(),
            is_group: chat != person,
            text: text.into(),
            language: None,
            is_late: false,
        }
    }

    async fn deliver(&self, said: &Said) {
        let mut events = self.platform.events.subscribe();
        let events = events.wait_for(Option::is_some).await.unwrap().clone().unwrap();
        events.send(Event::Said(said.clone())).await.unwrap();
    }

    async fn say(&mut self, person: &str, chat: &str, text: &str) -> Said {
        let said = self.message(person, chat, text);
        self.deliver(&said).await;
        said
    }

    async fn next(&self, chat: &str) -> Message {
        let place = |sent: &[(String, Message)]| sent.iter().position(|it| it.0 == chat);
        let mut sent = self.platform.sent.subscribe();
        let arrives = async { drop(sent.wait_for(|sent| place(sent).is_some()).await) };
        tokio::time::timeout(PATIENCE, arrives).await.expect("a message comes");
        let mut taken = Message::default();
        self.platform.sent.send_modify(|sent| taken = sent.remove(place(sent).unwrap()).1);
        taken
    }

    /// The next message to them, after they said this in private.
    async fn ask(&mut self, person: &str, text: &str) -> String {
        self.say(person, person, text).await;
        self.next(person).await.text
    }

    /// Whatever was on its way to them would come before this reply.
    async fn is_quiet(&mut self, person: &str) -> bool {
        self.ask(person, "/nothing").await.contains("I do not know that command")
    }

    async fn bind(&mut self, person: &str, rights: Rights) {
        let code = self.bot().invite(rights).unwrap().code;
        assert!(self.ask(person, &format!("bind {code}")).await.contains("You are bound"));
    }

    fn set(&self, list: &str, items: Value) {
        self.daemon.overview.send_modify(|overview| overview[list] = items);
    }

    fn changes(&self) -> Vec<(String, Value)> {
        std::mem::take(&mut self.daemon.changes.lock())
    }
}

fn with(mut value: Value, more: Value) -> Value {
    value.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    value
}

fn gate(id: &str, more: Value) -> Value {
    let gate = json!({
        "id": id, "kind": "approval", "run": "r1", "title": "Review the work", "detail": "", "choices": [],
        "actions": ["approve", "send-back"], "digest": "abc",
    });
    with(gate, more)
}

/// It reads as a summary too.
fn run() -> Value {
    let changes = json!({"file_count": 1, "added": 3, "removed": 2, "files": [{"path": "a.txt", "kind": "modified"}]});
    json!({
        "id": "r1", "seq": 1, "workflow": "default", "task": "add paging", "workspace": "w1", "status": "running",
        "verification": "unverified", "work": "open", "warnings": [], "steps": [], "gates": [], "worktrees": [],
        "projects": [{"name": "api", "repo": "/api", "base": "main", "changes": changes, "evidence": []}],
        "turns": 1, "usage": {}, "actions": [], "started_at": 0, "isolation": "worktree", "repos": [],
    })
}
