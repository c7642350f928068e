//! Mocks of DingTalk, Telegram and Feishu, each with one bot, one group and any number of people.
//!
//! They refuse what the platform refuses, and keep what a person did until the bot acknowledges it.

mod dingtalk;
mod feishu;
mod socket;
mod state;
mod telegram;

use std::sync::Arc;

use axum::{Router, http::request::Parts};

use self::state::{Act, Mishap, Shared};
use crate::{Served, services::Heard};

/// A message of the bot.
#[derive(Clone, Debug, PartialEq)]
pub struct Sent {
    /// A person's name, or [`Chat::GROUP`].
    pub to: String,
    /// As it is shown.
    pub text: String,
    /// What of it the platform made into a mention, a command, a preview or markup.
    pub live: Vec<String>,
    number: usize,
}

/// What tells one platform's mock from another's.
struct Dialect {
    id: &'static str,
    secret: &'static str,
    person_id: fn(usize) -> String,
    routes: fn() -> Router<Arc<Shared>>,
}

pub struct Chat {
    dialect: Dialect,
    shared: Arc<Shared>,
    served: Served,
}

impl Chat {
    pub const PLATFORMS: [&str; 3] = ["dingtalk", "telegram", "feishu"];
    pub const GROUP: &str = "the group";

    pub fn start(platform: &str) -> Self {
        let dialect = match platform {
            "dingtalk" => dingtalk::DIALECT,
            "telegram" => telegram::DIALECT,
            "feishu" => feishu::DIALECT,
            _ => panic!("there is no mock of {platform}"),
        };
        let shared = Arc::<Shared>::default();
        let served = Served::start((dialect.routes)().with_state(shared.clone()));
        shared.edit(|state| state.url = served.url.clone());
        Self { dialect, shared, served }
    }

    pub fn url(&self) -> &str {
        &self.served.url
    }

    /// Empty on Telegram.
    pub fn id(&self) -> &'static str {
        self.dialect.id
    }

    pub fn secret(&self) -> &'static str {
        self.dialect.secret
    }

    pub fn person_id(&self, person: &str) -> String {
        (self.dialect.person_id)(self.shared.edit(|state| state.person(person)))
    }

    /// In the person's private chat.
    pub fn say(&self, person: &str, text: &str) {
        self.shared.edit(|state| state.act(person, false, Act::Say(text.into())));
    }

    /// With a mention of the bot.
    pub fn say_in_group(&self, person: &str, text: &str) {
        self.shared.edit(|state| state.act(person, true, Act::Say(text.into())));
    }

    /// In the group, to somebody else.
    pub fn chatter(&self, person: &str, text: &str) {
        self.shared.edit(|state| state.act(person, true, Act::Chatter(text.into())));
    }

    pub fn click(&self, person: &str, sent: &Sent, label: &str) {
        let all = self.buttons(sent);
        let button = all.iter().position(|(it, _)| it == label);
        let button = button.unwrap_or_else(|| panic!("no button {label:?} among {all:?}"));
        self.shared.edit(|state| {
            let value = state.shown[sent.number].buttons[button].1.clone();
            state.act(person, sent.to == Self::GROUP, Act::Click { message: sent.number, value });
        });
    }

    /// Waits for a message's buttons, and gives the label and the command of each.
    pub fn buttons(&self, sent: &Sent) -> Vec<(String, String)> {
        self.shared.until(&format!("buttons under {:?}", sent.text), |state| {
            let all = &state.shown[sent.number].buttons;
            let each = all.iter().map(|(label, value)| {
                let says = value.as_str().or(value["says"].as_str());
                (label.clone(), says.unwrap_or_default().to_owned())
            });
            (!all.is_empty()).then(|| each.collect())
        })
    }

    /// Takes the oldest message to a person, or to the group.
    pub fn next(&self, to: &str) -> Sent {
        self.until(to, "")
    }

    /// Takes the messages up to the first that holds `text`.
    pub fn until(&self, to: &str, text: &str) -> Sent {
        self.shared.until(&format!("a message to {to} with {text:?}"), |state| {
            state.shown.iter_mut().filter(|it| !it.is_taken && it.sent.to == to).find_map(|it| {
                it.is_taken = true;
                it.sent.text.contains(text).then(|| it.sent.clone())
            })
        })
    }

    /// All messages, taken or not.
    pub fn sent(&self) -> Vec<Sent> {
        self.shared.edit(|state| state.shown.iter().map(|it| it.sent.clone()).collect())
    }

    /// Waits until the bot has acknowledged everything, and has stopped the spinner of each click.
    pub fn until_acknowledged(&self) {
        self.shared.until("acknowledgements", |state| {
            (state.pending.is_empty() && state.spinning.is_empty()).then_some(())
        });
    }

    /// Delivers the last message or click again, under the same id.
    pub fn redeliver(&self) {
        self.shared.edit(|state| {
            let input = state.last.clone().expect("somebody has said something");
            state.pending.push((input, None));
        });
    }

    /// Makes the bot's messages, and what waits for it, a day older.
    pub fn let_a_day_pass(&self) {
        self.shared.edit(|state| {
            let waiting = state.pending.iter_mut().map(|it| &mut it.0.at);
            let shown = state.shown.iter_mut().map(|it| &mut it.at);
            waiting.chain(shown).for_each(|at| *at -= 86_400_000);
            state.admitted.clear();
        });
    }

    /// Tells the next messages to wait a second.
    pub fn throttle(&self, messages: usize) {
        self.shared.edit(|state| state.throttled = messages);
    }

    /// Takes the next message, but loses the answer.
    pub fn lose_answer(&self) {
        self.shared.edit(|state| state.loses_answer = true);
    }

    /// Ends the connection as the platform does.
    pub fn disconnect(&self) {
        self.shared.edit(|state| state.mishap = Some(Mishap::Disconnect));
    }

    /// The connection stays open, and carries nothing any more.
    pub fn freeze(&self) {
        self.shared.edit(|state| state.mishap = Some(Mishap::Freeze));
    }

    /// Ends the access tokens and DingTalk's reply addresses before their time.
    pub fn expire_tokens(&self) {
        self.shared.edit(|state| state.expired = state.issued);
    }

    pub fn revoke_secret(&self) {
        self.shared.edit(|state| state.is_revoked = true);
        self.expire_tokens();
        self.disconnect();
    }

    /// Puts a person out of the bot's reach.
    pub fn block(&self, person: &str) {
        self.shared.edit(|state| state.blocked.push(person.into()));
    }

    /// What the bot did wrong. What a test staged is not among it.
    pub fn refusals(&self) -> Vec<String> {
        self.shared.edit(|state| state.refusals.clone())
    }
}

fn heard(parts: Parts, body: String) -> Heard {
    Heard { method: parts.method.to_string(), uri: parts.uri, headers: parts.headers, body }
}
