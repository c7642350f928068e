//! Takes each message once: binds, turns strangers away, and queues the rest for whoever sent it.

use std::{collections::BTreeSet, sync::Arc};

use flowsmith_host::now;
use flowsmith_protocol::method::{BotPerson, PushLevel, Rights, Tongue};

use crate::{
    act::Caller,
    bot::{MAX_PEOPLE, Shared},
    command::{self, Command},
    platform::{LATE_MINUTES, Said},
    show,
    state::{Person, Wishes},
};

/// Of one person. A further one is refused, and they are told.
const QUEUED: usize = 20;

impl Shared {
    pub(crate) fn receive(self: &Arc<Self>, said: Said) {
        let (person, name) = {
            let mut state = self.state.lock();
            if state.has_handled(&said.id) {
                return;
            }
            (state.person(&said.person).cloned(), state.name.clone())
        };
        match (command::parse(&said.text, &name), person) {
            (Command::ForAnotherBot, _) => {}
            (Command::Bind(code), person) => self.bind(&said, &code, person),
            (_, Some(person)) => self.queue(said, &person),
            (_, None) => match command::code(&said.text) {
                Some(code) => self.bind(&said, &code, None),
                None if said.is_group => {}
                None => self.turn_away(
                    &said,
                    say!(
                        tongue_of(&said),
                        "This bot is private. If you were given a code, send: bind CODE",
                        "这是私有机器人。如果你有绑定码，请发送：绑定 绑定码",
                    ),
                ),
            },
        }
    }

    fn bind(self: &Arc<Self>, said: &Said, code: &str, earlier: Option<Person>) {
        let tongue = earlier.as_ref().map_or(tongue_of(said), |it| it.view.language);
        let has_room = earlier.is_some() || self.state.lock().people.len() < MAX_PEOPLE;
        let admit = || self.door.lock().admit((&said.person, &said.id), code, now());
        let Some(rights) = has_room.then(admit).flatten() else {
            let words = say!(
                tongue,
                "That code does not work. Ask for a new one.",
                "绑定码无效，请重新获取。"
            );
            return self.turn_away(said, words);
        };
        let mut person = earlier.unwrap_or_else(|| newcomer(said, rights, tongue));
        (person.view.rights, person.private_chat) = (rights, said.private_chat.clone());
        let _ = self.change(|state| {
            state.people.retain(|it| it.view.id != said.person);
            state.people.push(person);
            state.note_handled(&said.id);
        });
        if said.is_group {
            let words = say!(
                tongue,
                "Bound. I answer in our private chat: open it, and send help.",
                "已绑定。我只在私聊中回复：请打开私聊并发送“帮助”。",
            );
            self.answer_once(said, words);
        }
        self.tell(&said.person, show::welcome(tongue, rights));
        self.stirred.notify_one();
    }

    fn turn_away(self: &Arc<Self>, said: &Said, words: String) {
        if self.door.lock().may_reply((&said.person, &said.id), now()) {
            self.answer_once(said, words);
        }
    }

    fn queue(self: &Arc<Self>, said: Said, person: &Person) {
        let (id, mut refused) = (said.person.clone(), None);
        let is_new = self.inbox.fill(&id, |lane| {
            if lane.len() < QUEUED { lane.push_back(said) } else { refused = Some(said) }
        });
        if let Some(said) = refused {
            let words = say!(
                person.view.language,
                "{QUEUED} of your messages are waiting, so this one was not taken.",
                "你已有 {QUEUED} 条消息在排队，这一条未被接收。",
            );
            self.tell(&said.person, words);
        }
        if is_new {
            self.spawn(|bot| async move {
                while let Some(said) = bot.inbox.next(&id) {
                    bot.carry_out(said).await;
                }
            });
        }
    }

    async fn carry_out(self: &Arc<Self>, said: Said) {
        let (person, command, command_id) = {
            let mut state = self.state.lock();
            // Its twin may have been ahead of it in the queue.
            let is_new = !state.has_handled(&said.id);
            let Some(person) = state.person(&said.person).filter(|_| is_new).cloned() else {
                return;
            };
            let id = format!("bot/{}/{}/{}", state.platform, state.mark, said.id);
            (person, command::parse(&said.text, &state.name), id)
        };
        let caller = Caller { bot: self, person, command_id };
        let unbinds = command == Command::Unbind;
        let reply = if said.is_late && !command.is_harmless_late() {
            too_late(caller.tongue(), &said, &command).into()
        } else {
            caller.carry_out(command).await.unwrap_or_else(|it| show::error(&it).into())
        };
        // Only now: after a crash it comes again, and its command id tells whether it was done.
        let _ = self.change(|state| state.note_handled(&said.id));
        if unbinds {
            self.answer_once(&said, reply.text);
        } else {
            self.tell(&said.person, reply);
        }
        self.health.lock().refused.remove(&said.person);
        self.stirred.notify_one();
    }
}

fn too_late(tongue: Tongue, said: &Said, command: &Command) -> String {
    let words = match command {
        Command::Gate { mark: Some(_), .. } => said.text.split_once(' ').unwrap_or_default().1,
        _ => &said.text,
    };
    let words = show::line(words);
    say!(
        tongue,
        "This was sent while I was away, and may be over {LATE_MINUTES} minutes old, so I do not act on it now. Send or press it again if you still want it.\n│ {words}",
        "这条消息是我离线时发出的，可能已超过 {LATE_MINUTES} 分钟，因此现在不执行。如仍需要，请重新发送或点击。\n│ {words}",
    )
}

fn newcomer(said: &Said, rights: Rights, language: Tongue) -> Person {
    let name = show::line(if said.name.trim().is_empty() { &said.person } else { &said.name });
    let (id, level) = (said.person.clone(), PushLevel::Essential);
    Person {
        view: BotPerson { id, name, rights, level, language, bound_at: now() },
        private_chat: said.private_chat.clone(),
        place: None,
        wishes: Wishes::default(),
        told: BTreeSet::new(),
    }
}

fn tongue_of(said: &Said) -> Tongue {
    let is_chinese = said.text.chars().any(command::is_han)
        || said.language.as_ref().is_some_and(|it| it.to_lowercase().starts_with("zh"));
    if is_chinese { Tongue::Chinese } else { Tongue::English }
}
