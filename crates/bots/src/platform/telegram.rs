//! Telegram, by long polling. A chat is its number, and in a forum `NUMBER/TOPIC`.

use std::{convert::Infallible, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    Fault, Message, Said,
    api::{Answer, Api, list, text},
    bot::{Adapter, Inbox, Unsent},
    cut,
    pace::Rate,
};

/// In UTF-16 units, which is never less than its characters.
const MAX_TEXT: usize = 4096;
const MAX_ENTITIES: usize = 100;
/// Of one poll.
const MAX_UPDATES: usize = 100;

pub(super) struct Telegram {
    api: Api,
    /// Confirms the updates below it. Unset once they are, since after a quiet week the numbers start anywhere.
    offset: Mutex<Option<i64>>,
    /// All that was sent before this time has been received.
    caught_up_at: Mutex<Option<u64>>,
}

impl Telegram {
    pub fn new(api: Api) -> Self {
        Self { api, offset: None.into(), caught_up_at: None.into() }
    }

    async fn call(&self, method: &str, body: &Value, poll: Duration) -> Result<Answer, Fault> {
        let request = self.api.post(&format!("/bot{}/{method}", self.api.secret), body);
        self.api.call_for(request, poll + self.api.timing.patience).await
    }

    async fn ask(&self, method: &str, body: Value) -> Result<Value, Fault> {
        self.result(self.call(method, &body, Duration::ZERO).await?)
    }

    /// A click has no time of its own. It came after its message, and after the last poll that left nothing behind.
    fn sent_at(&self, update: &Value) -> Option<u64> {
        let date = |it: &Value| it["message"]["date"].as_u64().map(|it| it.saturating_mul(1000));
        match update.get("callback_query") {
            Some(click) => date(click).max(*self.caught_up_at.lock()),
            None => date(update),
        }
    }

    fn result(&self, mut answer: Answer) -> Result<Value, Fault> {
        if answer.body["ok"] == true {
            return Ok(answer.body["result"].take());
        }
        let words = answer.body["description"].as_str();
        Err(match (answer.status.as_u16(), words) {
            (401, Some(_)) => Fault::Final("Telegram does not know this token".into()),
            (409, Some(words)) => {
                Fault::Passing(format!("another program takes this bot's messages ({words})"))
            }
            _ => self.api.refusal(&answer, words.map(Into::into)),
        })
    }
}

impl Adapter for Telegram {
    type Piece = Value;
    const RATE: Rate = Rate::at_most(25, 1);

    fn api(&self) -> &Api {
        &self.api
    }

    fn rate(chat: &str) -> Rate {
        if chat.starts_with('-') { Rate::at_most(20, 60) } else { Rate::after_burst(20) }
    }

    fn pieces(chat: &str, message: &Message) -> Vec<Value> {
        let (chat, topic) = chat.split_once('/').unwrap_or((chat, ""));
        let all = cut::pieces(message, MAX_TEXT, char::len_utf16).map(|(text, buttons)| {
            // For a preview, Telegram would fetch an address that an agent chose.
            let mut body = json!({"chat_id": chat, "text": text, "entities": unlinked(text),
                "link_preview_options": {"is_disabled": true}});
            if let Ok(topic) = topic.parse::<i64>() {
                body["message_thread_id"] = topic.into();
            }
            if !buttons.is_empty() {
                let keys =
                    buttons.iter().map(|it| json!({"text": it.label, "callback_data": it.says}));
                let is_short = buttons.iter().all(|it| it.label.len() <= 12);
                let keys: Vec<_> = keys.collect();
                let rows: Vec<_> = keys.chunks(if is_short { 3 } else { 1 }).collect();
                body["reply_markup"] = json!({"inline_keyboard": rows});
            }
            body
        });
        all.collect()
    }

    async fn check(&self) -> Result<String, Fault> {
        let me = self.ask("getMe", json!({})).await?;
        if !text(&self.ask("getWebhookInfo", json!({})).await?["url"]).is_empty() {
            let words = "this Telegram bot gives its messages to a webhook: delete that, or make another bot";
            return Err(Fault::Final(words.into()));
        }
        Ok(text(&me["username"]).into())
    }

    async fn receive(&self, inbox: &Inbox) -> Result<Infallible, Fault> {
        let me = self.ask("getMe", json!({})).await?;
        // The first poll returns at once, and shows that polling works.
        let mut poll = Duration::ZERO;
        loop {
            let body = json!({"offset": self.offset.lock().unwrap_or(0), "timeout": poll.as_secs(),
                "allowed_updates": ["message", "callback_query"]});
            let asked_at = self.api.now();
            let answer = self.call("getUpdates", &body, poll).await?;
            if let Some(wait) = told_to_wait(&answer) {
                tokio::time::sleep(wait.max(self.api.timing.pause)).await;
                continue;
            }
            let updates = self.result(answer)?;
            if poll.is_zero() {
                inbox.connected().await?;
            }
            poll = self.api.timing.beat;
            *self.offset.lock() = None;
            for update in list(&updates) {
                if let Some(said) = said(update, &me) {
                    let is_late = self.api.is_late(self.sent_at(update));
                    inbox.said(Said { is_late, ..said }).await?;
                }
                *self.offset.lock() = update["update_id"].as_i64().map(|it| it.saturating_add(1));
                if let Some(click) = update["callback_query"].get("id") {
                    // This only stops the button's spinner, and is refused for an old click.
                    let _ =
                        self.ask("answerCallbackQuery", json!({"callback_query_id": click})).await;
                }
            }
            if list(&updates).len() < MAX_UPDATES {
                *self.caught_up_at.lock() = Some(asked_at);
            }
        }
    }

    async fn post(&self, _: &str, piece: &Value) -> Result<(), Unsent> {
        let mut answer = self.call("sendMessage", piece, Duration::ZERO).await?;
        if let Some(supergroup) = answer.body["parameters"]["migrate_to_chat_id"].as_i64() {
            let mut piece = piece.clone();
            piece["chat_id"] = supergroup.into();
            answer = self.call("sendMessage", &piece, Duration::ZERO).await?;
        }
        if answer.status == 429 {
            return Err(Unsent::Throttled(told_to_wait(&answer)));
        }
        self.result(answer)?;
        Ok(())
    }
}

fn told_to_wait(answer: &Answer) -> Option<Duration> {
    let told = answer.body["parameters"]["retry_after"].as_u64().map(Duration::from_secs);
    told.or(answer.wait).filter(|_| answer.status == 429)
}

/// Marks each `@name` and `/command` as code. In plain text the first notifies somebody, and a tap sends the second.
fn unlinked(text: &str) -> Vec<Value> {
    let units: Vec<u16> = text.encode_utf16().collect();
    let byte = |at: usize| units.get(at).and_then(|it| u8::try_from(*it).ok()).unwrap_or(b' ');
    let is_word = |at: usize| byte(at).is_ascii_alphanumeric() || byte(at) == b'_';
    let mut all = Vec::new();
    for at in (0..units.len()).filter(|at| b"@/".contains(&byte(*at))) {
        let length = 1 + (at + 1..).take_while(|it| is_word(*it)).count();
        let before = at.checked_sub(1);
        let is_path =
            byte(at) == b'/' && (before.map(byte) == Some(b'/') || byte(at + length) == b'/');
        if length > 1 && !before.is_some_and(is_word) && !is_path {
            all.push(json!({"type": "code", "offset": at, "length": length}));
        }
    }
    if all.len() > MAX_ENTITIES {
        return vec![json!({"type": "pre", "offset": 0, "length": units.len()})];
    }
    all
}

/// `None` for what no person has addressed to the bot.
fn said(update: &Value, me: &Value) -> Option<Said> {
    let click = update.get("callback_query");
    let message = click.unwrap_or(update).get("message")?;
    let from = click.unwrap_or(message).get("from")?;
    // Anonymous admins and linked channels write under ids that many share.
    if from["is_bot"] == true || click.is_none() && message.get("sender_chat").is_some() {
        return None;
    }
    let (person, mut chat) =
        (from["id"].as_i64()?.to_string(), message["chat"]["id"].as_i64()?.to_string());
    let is_group = message["chat"]["type"] != "private";
    let (id, words) = match click {
        Some(click) => (format!("click:{}", click["id"].as_str()?), text(&click["data"]).into()),
        None => {
            let given = text(&message["text"]);
            let unnamed = without_name(given, text(&me["username"]));
            let is_reply = message["reply_to_message"]["from"]["id"] == me["id"];
            let command = given.strip_prefix('/').and_then(|it| it.split_whitespace().next());
            let is_ours =
                unnamed.is_some() || is_reply || command.is_some_and(|it| !it.contains('@'));
            if is_group && !is_ours {
                return None;
            }
            (format!("{chat}:{}", message["message_id"].as_i64()?), unnamed.unwrap_or(given.into()))
        }
    };
    if message["is_topic_message"] == true {
        chat = format!("{chat}/{}", message["message_thread_id"]);
    }
    Some(Said {
        id,
        name: format!("{} {}", text(&from["first_name"]), text(&from["last_name"])).trim().into(),
        private_chat: person.clone(),
        person,
        chat,
        is_group,
        text: words.trim().into(),
        language: from["language_code"].as_str().map(Into::into),
        is_late: false,
    })
}

/// `None` if the text does not name the bot, in a mention or after a command.
fn without_name(given: &str, name: &str) -> Option<String> {
    let mention = format!("@{name}").to_ascii_lowercase();
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    given.to_ascii_lowercase().match_indices(&mention).find_map(|(at, _)| {
        let (before, after) = (&given[..at], &given[at + mention.len()..]);
        let is_command = before.starts_with('/') && !before.contains(char::is_whitespace);
        let is_whole = !after.starts_with(is_word) && (is_command || !before.ends_with(is_word));
        is_whole.then(|| format!("{}{after}", before.trim_end_matches(' ')))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_group_only_what_a_person_says_to_this_bot_counts() {
        let heard = |words: &str, more: Value| {
            let mut message = json!({"message_id": 1, "from": {"id": 7}, "text": words,
                "chat": {"id": -5, "type": "supergroup"}});
            message.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
            let said = said(&json!({"message": message}), &json!({"id": 9, "username": "Our_bot"}));
            said.map_or("nothing".into(), |it| format!("{} {}", it.chat, it.text))
        };
        let reply = |to: i64| json!({"reply_to_message": {"from": {"id": to}}});
        for (words, more, expected) in [
            ("/stop@our_BOT s1", Value::Null, "-5 /stop s1"),
            ("/stop", json!({"is_topic_message": true, "message_thread_id": 3}), "-5/3 /stop"),
            ("批准 @our_bot g1", Value::Null, "-5 批准 g1"),
            ("yes", reply(9), "-5 yes"),
            ("yes", reply(8), "nothing"),
            ("/stop@other_bot", Value::Null, "nothing"),
            ("write to me@our_bot", Value::Null, "nothing"),
            ("/stop", json!({"sender_chat": {"id": -5}}), "nothing"),
            ("/stop", json!({"from": {"id": 8, "is_bot": true}}), "nothing"),
        ] {
            assert_eq!(heard(words, more), expected, "{words}");
        }
    }
}
