//! What the command layer needs of a chat platform.

mod api;
mod bot;
mod cut;
mod dingtalk;
mod feishu;
mod line;
mod pace;
mod telegram;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use flowsmith_protocol::method::BotPlatform;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc;

use self::{
    api::Api,
    bot::{Bot, Timing},
    dingtalk::DingTalk,
    feishu::Feishu,
    telegram::Telegram,
};

pub const LATE_MINUTES: u64 = 10;

#[derive(Clone)]
pub struct Account {
    pub platform: BotPlatform,
    /// Empty on Telegram.
    pub id: String,
    pub secret: String,
    pub endpoint: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Connected,
    /// It is being tried again.
    Disconnected(String),
    Said(Said),
}

/// A message, or a click on a button.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    /// The same when the platform delivers it again.
    pub id: String,
    pub person: String,
    /// May be empty.
    pub name: String,
    /// Where to answer, for `send`.
    pub chat: String,
    /// Where to reach the person alone, for `send`. Both may be stored.
    pub private_chat: String,
    pub is_group: bool,
    /// Without the mention of the bot. For a click, the button's `says`. Empty for what is not text.
    pub text: String,
    /// As the platform tells it, such as `zh-hans`.
    pub language: Option<String>,
    /// It may have been sent over [`LATE_MINUTES`] ago.
    pub is_late: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// Plain text, of any length. It must do without the buttons, which some platforms lack.
    pub text: String,
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub label: String,
    /// A command of at most 64 bytes.
    pub says: String,
}

/// Its words hold no secret.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// Trying again cannot help: a wrong secret, or a person who blocked the bot.
    #[error("{0}")]
    Final(String),
    #[error("{0}")]
    Passing(String),
}

pub trait Platform: Send + Sync {
    /// Tries the account, and gives the bot's name.
    fn check(&self) -> BoxFuture<'_, Result<String, Fault>>;

    /// Receives, and reconnects, until it is dropped or a fault is final.
    fn listen(&self, events: mpsc::Sender<Event>) -> BoxFuture<'_, Fault>;

    /// Cuts a long text into several messages, keeps to the platform's rates, and waits out throttling.
    fn send<'a>(&'a self, chat: &'a str, message: &'a Message) -> BoxFuture<'a, Result<(), Fault>>;
}

/// Checks the account's form, and reaches nothing yet.
pub fn open(account: Account, client: reqwest::Client) -> Result<Arc<dyn Platform>, Fault> {
    open_with(account, client, Timing::USUAL)
}

fn open_with(
    account: Account,
    client: reqwest::Client,
    timing: Timing,
) -> Result<Arc<dyn Platform>, Fault> {
    let api = Api::new(&account, client, timing)?;
    Ok(match account.platform {
        BotPlatform::DingTalk => Arc::new(Bot::new(DingTalk::new(api))),
        BotPlatform::Telegram => Arc::new(Bot::new(Telegram::new(api))),
        BotPlatform::Feishu => Arc::new(Bot::new(Feishu::new(api))),
    })
}
