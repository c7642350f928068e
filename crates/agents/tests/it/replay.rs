//! Plays a recording of a real CLI to a [`Conversation`], which stands in for the recorded client.
//!
//! A recording has one JSON object to a line: `dir` says who wrote `msg`. Paths in them are rewritten
//! and long strings are cut.

use std::{collections::BTreeMap, path::Path};

use flowsmith_agents::{Conversation, Event, Setup, Spec};
use flowsmith_protocol::{NativeSession, Reply, Tier};
use serde_json::{Value, json};

pub fn open(spec: &Spec, tier: Tier, native: Option<&str>) -> Conversation {
    let native = native.map(|id| NativeSession { id: id.into(), totals: Default::default() });
    let (cwd, native, env) = (Path::new("/repo"), native.as_ref(), &BTreeMap::new());
    Conversation::open(spec, Setup { native, ..Setup::new(tier, cwd, env) }).unwrap().0
}

/// Decides how a message from the CLI reaches the conversation.
pub type Deliver<'a> = &'a mut dyn FnMut(&mut Conversation, &Value);

/// The events of every process in the recording. With `is_exact`, our answers to the CLI's requests
/// must be the ones that the real CLI accepted.
pub fn replay(agent: &str, recording: &str, is_exact: bool, deliver: Deliver) -> Vec<Event> {
    let rows: Vec<Value> = recording.lines().map(|row| row.parse().unwrap()).collect();
    let mut events = Vec::new();
    for rows in rows.chunk_by(|_, next| next["dir"] != "spawn") {
        let spec = Spec::find(agent).unwrap();
        let conversation = open(&spec, Tier::WorkspaceWrite, resumed(rows));
        let (events, ids) = (&mut events, BTreeMap::new());
        let mut player = Player { conversation, events, sent: Vec::new(), ids, turns: 0 };
        player.conversation.prompt("go".into());
        for row in rows {
            player.collect();
            match row["dir"].as_str().unwrap() {
                "stdin" | "send" => player.act_as(&row["msg"], is_exact),
                "stdout" | "recv" => player.hear(row["msg"].clone(), deliver),
                _ => {}
            }
        }
        player.conversation.exited("the end of the recording");
        player.collect();
    }
    events
}

fn resumed(rows: &[Value]) -> Option<&str> {
    let mut arguments = rows[0]["msg"].as_array().into_iter().flatten();
    let load = || rows.iter().find(|row| row["msg"]["method"] == "session/load");
    (arguments.find(|argument| *argument == "--resume").and_then(|_| arguments.next()))
        .or_else(|| Some(&load()?["msg"]["params"]["sessionId"]))?
        .as_str()
}

struct Player<'a> {
    conversation: Conversation,
    events: &'a mut Vec<Event>,
    sent: Vec<Value>,
    /// Our id for each of the recorded client's requests.
    ids: BTreeMap<u64, Value>,
    turns: usize,
}

impl Player<'_> {
    fn collect(&mut self) {
        for event in self.conversation.events() {
            if let Event::Send(line) = &event {
                self.sent.push(line.parse().unwrap());
            }
            self.events.push(event);
        }
    }

    fn hear(&mut self, mut message: Value, deliver: Deliver) {
        if let (Some(id), None) = (message["id"].as_u64(), message.get("method")) {
            let Some(ours) = self.ids.remove(&id) else { return };
            message["id"] = ours;
        }
        deliver(&mut self.conversation, &message);
    }

    fn act_as(&mut self, theirs: &Value, is_exact: bool) {
        let names = [&theirs["method"], &theirs["request"]["subtype"], &theirs["type"]];
        match names.iter().find_map(|name| name.as_str()) {
            Some("user" | "turn/start" | "session/prompt") => self.begin_turn(theirs),
            Some("interrupt" | "turn/interrupt" | "session/cancel") => {
                self.conversation.interrupt()
            }
            Some("control_response") | None => self.answer(theirs, is_exact),
            Some(_) => {}
        }
        self.collect();
        let ours = self.sent.iter().rfind(|ours| ours["method"] == theirs["method"]);
        if let (Some(id), Some(ours), true) = (theirs["id"].as_u64(), ours, names[0].is_string()) {
            self.ids.insert(id, ours["id"].clone());
        }
    }

    fn begin_turn(&mut self, theirs: &Value) {
        self.turns += 1;
        if self.turns > 1 {
            return self.conversation.prompt("go".into());
        }
        // Some recordings begin after the handshake, or leave out a step of it.
        while let Some(ours) = self.sent.pop_if(|ours| ours["method"] != theirs["method"]) {
            let result = json!({"thread": {"id": theirs["params"]["threadId"]}});
            self.conversation
                .feed(format!("{}\n", json!({"id": ours["id"], "result": result})).as_bytes());
            self.collect();
        }
    }

    fn answer(&mut self, theirs: &Value, is_exact: bool) {
        let key = self.events.iter().rev().find_map(|event| match event {
            Event::Asked { key, .. } => Some(key),
            _ => None,
        });
        let text = theirs.to_string();
        let reply = if text.contains("answers") {
            Reply::Answer { text: "Blue".into() }
        } else if text.contains("deny") || text.contains("decline") {
            Reply::Deny { message: Some("The user said no.".into()) }
        } else {
            Reply::Allow { remember: false }
        };
        self.conversation.reply(key.map_or("", String::as_str), reply);
        self.collect();
        let is_same = |ours: &Value| {
            ["id", "result", "error", "response"].iter().all(|key| ours[key] == theirs[key])
        };
        assert!(
            !is_exact || self.sent.last().is_some_and(is_same),
            "{:?} is not {theirs}",
            self.sent.last()
        );
    }
}
