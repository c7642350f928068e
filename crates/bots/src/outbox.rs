//! Sends to each person in order. A gate is never dropped: it is worded when its turn comes, if it is still open, and
//! counts as told once the platform has it.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use flowsmith_protocol::{GateId, method::GateList};

use crate::{
    act::Caller,
    bot::Shared,
    platform::{Fault, Message, Said},
    state::Person,
};

/// For one person. A further one drops the oldest, and they are told how many were dropped.
pub(crate) const QUEUED: usize = 50;
/// After a platform has given up its own tries.
const PAUSE: Duration = Duration::from_secs(2);

pub(crate) enum Outgoing {
    Message(Message),
    /// The oldest open gate that has not reached them.
    Gate,
    Dropped(usize),
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, buttons: Vec::new() }
    }
}

fn put(lane: &mut VecDeque<Outgoing>, item: Outgoing) {
    match item {
        Outgoing::Gate if lane.iter().any(|it| matches!(it, Outgoing::Gate)) => {}
        Outgoing::Dropped(more) => match lane.front_mut() {
            Some(Outgoing::Dropped(count)) => *count += more,
            _ => lane.push_front(item),
        },
        Outgoing::Gate | Outgoing::Message(_) => lane.push_back(item),
    }
    let is_message = |it: &Outgoing| matches!(it, Outgoing::Message(_));
    if lane.iter().filter(|it| is_message(it)).count() > QUEUED {
        lane.iter().position(is_message).and_then(|oldest| lane.remove(oldest));
        put(lane, Outgoing::Dropped(1));
    }
}

impl Shared {
    /// In private, wherever they spoke.
    pub(crate) fn tell(self: &Arc<Self>, person: &str, message: impl Into<Message>) {
        self.post(person, Outgoing::Message(message.into()));
    }

    /// Where they spoke, bound or not, so `words` must tell nothing of the work.
    pub(crate) fn answer_once(self: &Arc<Self>, said: &Said, words: String) {
        let chat = said.chat.clone();
        self.spawn(|bot| async move {
            // A stranger's chat is no problem of the owner's.
            let _ = bot.platform.send(&chat, &words.into()).await;
        });
    }

    pub(crate) fn post(self: &Arc<Self>, person: &str, item: Outgoing) {
        if self.outbox.fill(person, |lane| put(lane, item)) {
            let id = person.to_owned();
            self.spawn(|bot| async move {
                while let Some(item) = bot.outbox.next(&id) {
                    bot.deliver(&id, item).await;
                }
            });
        }
    }

    async fn deliver(self: &Arc<Self>, id: &str, item: Outgoing) {
        let Some(person) = self.person(id) else { return };
        let (sent, in_its_place) = match item {
            // A part of it may have arrived, so it is not sent again.
            Outgoing::Message(message) => (self.send(id, &message).await, Outgoing::Dropped(1)),
            Outgoing::Dropped(count) => {
                let words = say!(
                    person.view.language,
                    "Messages for you were dropped ({count}). Send status to see how things stand.",
                    "有 {count} 条发给你的消息被丢弃。发送“状态”查看当前情况。",
                );
                (self.send(id, &words.into()).await, item)
            }
            Outgoing::Gate => (self.announce(person).await, item),
        };
        if let Err(Fault::Passing(_)) = sent {
            tokio::time::sleep(PAUSE).await;
            self.post(id, in_its_place);
        }
    }

    async fn announce(self: &Arc<Self>, person: Person) -> Result<(), Fault> {
        let id = person.view.id.clone();
        let caller = Caller { bot: self, person, command_id: String::new() };
        let gates = caller.call(&GateList {}).await.map_err(|it| Fault::Passing(it.message))?;
        let Some(gate) = gates.iter().find(|gate| self.owes(&caller.person, gate.id)) else {
            return Ok(());
        };
        let message = caller.card(gate, false).await;
        match self.send(&id, &message).await {
            Ok(()) => self.change_person(&id, |person| {
                person.told.retain(|told| gates.iter().any(|it| it.id == *told));
                person.told.insert(gate.id);
            }),
            Err(Fault::Final(_)) => {
                self.health.lock().refused.entry(id.clone()).or_default().insert(gate.id);
            }
            passing @ Err(Fault::Passing(_)) => return passing,
        }
        self.post(&id, Outgoing::Gate);
        Ok(())
    }

    pub(crate) fn owes(&self, person: &Person, gate: GateId) -> bool {
        let health = self.health.lock();
        let is_refused = health.refused.get(&person.view.id).is_some_and(|it| it.contains(&gate));
        !is_refused && !person.told.contains(&gate)
    }

    async fn send(&self, id: &str, message: &Message) -> Result<(), Fault> {
        // They may have been unbound while it was worded.
        let Some(person) = self.person(id) else { return Ok(()) };
        let sent = self.platform.send(&person.private_chat, message).await;
        let sending = &mut self.health.lock().sending;
        match &sent {
            Ok(()) => sending.remove(id),
            Err(fault) => sending.insert(id.into(), fault.to_string()),
        };
        sent
    }
}
