//! Parameters and results of the methods about chat bots.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Rights;
use crate::{Timestamp, words};

words! {
    BotPlatform {
        DingTalk = "dingtalk",
        Telegram = "telegram",
        Feishu = "feishu",
    }
}

words! {
    /// How much a bot says unasked. Each includes those before it.
    PushLevel {
        Essential = "essential",
        Stages = "stages",
        Verbose = "verbose",
    }
}

words! {
    /// The language of what is said outside the cockpit.
    Tongue {
        English = "en",
        Chinese = "zh",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BotList {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BotView {
    pub platform: BotPlatform,
    /// The app's id, or the bot's own name on Telegram.
    pub name: String,
    pub endpoint: Option<String>,
    pub is_connected: bool,
    /// The last failure to connect or to send.
    pub problem: Option<String>,
    pub people: Vec<BotPerson>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BotPerson {
    /// As the platform knows them.
    pub id: String,
    pub name: String,
    pub rights: Rights,
    pub level: PushLevel,
    pub language: Tongue,
    pub bound_at: Timestamp,
}

/// Tries the secret, and then stores it. There is one bot for each platform.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct BotAdd {
    pub platform: BotPlatform,
    /// DingTalk's client id, or Feishu's app id.
    pub id: Option<String>,
    pub secret: String,
    /// In place of the platform's own address: Lark's, or a Bot API server's.
    pub endpoint: Option<String>,
}

impl std::fmt::Debug for BotAdd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BotAdd").field("platform", &self.platform).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BotRemove {
    pub platform: BotPlatform,
}

/// Makes a code that binds one person.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BotInvite {
    pub platform: BotPlatform,
    pub rights: Rights,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BotCode {
    pub code: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BotUnbind {
    pub platform: BotPlatform,
    /// Their id or name.
    pub person: String,
}
