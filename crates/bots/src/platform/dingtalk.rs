//! DingTalk, in Stream Mode. A chat is `group:CONVERSATION`, `user:STAFF_ID`, or `guest:SENDER_ID` for an outsider.

use std::{
    collections::HashMap,
    convert::Infallible,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message as Frame;
use url::{Url, form_urlencoded};

use super::{
    Fault, Message, Said,
    api::{Answer, Api, list, text, time},
    bot::{Adapter, Inbox, Unsent},
    cut,
    line::Line,
    pace::Rate,
};

const MESSAGES: &str = "/v1.0/im/bot/messages/get";
/// Of the 15,000 bytes that `msgParam` may have.
const MAX_TEXT: usize = 14_000;
const MAX_BUTTONS: usize = 5;
/// Past this the oldest is forgotten, and its chat is written to through the robot API.
const MAX_WEBHOOKS: usize = 1000;

pub(super) struct DingTalk {
    api: Api,
    /// Each chat's latest reply address, and when it expires. It needs no permission, and reaches outsiders too.
    webhooks: Mutex<HashMap<String, (Url, Duration)>>,
}

/// A card's text is always Markdown, so a message's text never goes into one.
pub(super) enum Piece {
    Text(String),
    /// Each link has a label, and makes the person who clicks it say a command.
    Card {
        title: String,
        links: Vec<(String, String)>,
    },
}

impl DingTalk {
    pub fn new(api: Api) -> Self {
        Self { api, webhooks: Mutex::default() }
    }

    async fn token(&self) -> Result<String, Fault> {
        let fetch = async {
            let body = json!({"appKey": self.api.id, "appSecret": self.api.secret});
            let answer = self.api.call(self.api.post("/v1.0/oauth2/accessToken", &body)).await?;
            let token = answer.body["accessToken"].as_str().ok_or_else(|| self.refusal(&answer))?;
            Ok((token.into(), answer.body["expireIn"].as_u64().unwrap_or(0)))
        };
        self.api.token(fetch).await
    }

    fn refusal(&self, answer: &Answer) -> Fault {
        let code = answer.body["code"].as_str();
        if matches!(code, Some("authFailed" | "invalidClientIdOrSecret")) {
            return Fault::Final("DingTalk does not know this client id with this secret".into());
        }
        let words = code.map(|code| format!("{} ({code})", text(&answer.body["message"])));
        match self.api.refusal(answer, words) {
            Fault::Final(words) if is_throttled(answer) => Fault::Passing(words),
            fault => fault,
        }
    }

    fn remember(&self, chat: &str, data: &Value) {
        let is_dingtalks = |url: &Url| {
            url.scheme() == "https" && url.domain().is_some_and(|it| it.ends_with(".dingtalk.com"))
                || Url::parse(&self.api.base).is_ok_and(|base| base.origin() == url.origin())
        };
        let Some(url) = Url::parse(text(&data["sessionWebhook"])).ok().filter(is_dingtalks) else {
            return;
        };
        let until = Duration::from_millis(data["sessionWebhookExpiredTime"].as_u64().unwrap_or(0));
        let mut all = self.webhooks.lock();
        all.insert(chat.into(), (url, until));
        if all.len() > MAX_WEBHOOKS {
            let oldest = all.values().map(|it| it.1).min();
            all.retain(|_, it| Some(it.1) != oldest);
        }
    }

    /// False if the chat has no reply address that works.
    async fn reply(&self, chat: &str, piece: &Piece) -> Result<bool, Unsent> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let known = self.webhooks.lock().get(chat).cloned();
        let Some((url, _)) = known.filter(|(_, until)| now < *until) else {
            return Ok(false);
        };
        let body = match piece {
            Piece::Text(content) => json!({"msgtype": "text", "text": {"content": content}}),
            Piece::Card { title, links } => {
                let all =
                    links.iter().map(|(label, url)| json!({"title": label, "actionURL": url}));
                json!({"msgtype": "actionCard", "actionCard": {"title": title, "text": title,
                    "btnOrientation": "0", "btns": all.collect::<Value>()}})
            }
        };
        let answer = self.api.call(self.api.client.post(url.clone()).json(&body)).await?;
        match answer.body["errcode"].as_i64() {
            Some(0) => Ok(true),
            Some(-1 | 88 | 90018 | 130101 | 410100) => Err(Unsent::Throttled(answer.wait)),
            None if answer.status.is_server_error() => Err(self.refusal(&answer).into()),
            _ => {
                self.webhooks.lock().retain(|_, it| it.0 != url);
                Ok(false)
            }
        }
    }
}

impl Adapter for DingTalk {
    type Piece = Piece;
    const RATE: Rate = Rate::at_most(15, 1);

    fn api(&self) -> &Api {
        &self.api
    }

    fn rate(chat: &str) -> Rate {
        if chat.starts_with("group:") { Rate::at_most(20, 60) } else { Rate::at_most(15, 1) }
    }

    fn pieces(_: &str, message: &Message) -> Vec<Piece> {
        let texts = cut::pieces(message, MAX_TEXT, cut::twice_escaped);
        let mut all: Vec<_> = texts.map(|(text, _)| Piece::Text(disarmed(text))).collect();
        if !message.buttons.is_empty() {
            let links = message.buttons.iter().take(MAX_BUTTONS).map(|button| {
                let says: String =
                    form_urlencoded::byte_serialize(button.says.as_bytes()).collect();
                let url = format!(
                    "dtmd://dingtalkclient/sendMessage?content={}",
                    says.replace('+', "%20")
                );
                (cut::start(&button.label, 100), url)
            });
            let line = message.text.trim().lines().next().unwrap_or_default();
            let words: Vec<_> =
                line.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
            let title = format!("↑ {}", cut::start(&words.join(" "), 60));
            all.push(Piece::Card { title, links: links.collect() });
        }
        all
    }

    async fn check(&self) -> Result<String, Fault> {
        self.token().await.map(|_| self.api.id.clone())
    }

    async fn receive(&self, inbox: &Inbox) -> Result<Infallible, Fault> {
        let body = json!({"clientId": self.api.id, "clientSecret": self.api.secret,
            "subscriptions": [{"type": "CALLBACK", "topic": MESSAGES}],
            "ua": concat!("flowsmith/", env!("CARGO_PKG_VERSION"))});
        let answer = self.api.call(self.api.post("/v1.0/gateway/connections/open", &body)).await?;
        let ticket = [("ticket", text(&answer.body["ticket"]))];
        let Ok(url) = Url::parse_with_params(text(&answer.body["endpoint"]), ticket) else {
            // The gateway's refusals are not documented, so only that of the secret is taken as final.
            let fault = self.refusal(&answer);
            return Err(if answer.status == 401 {
                fault
            } else {
                Fault::Passing(fault.to_string())
            });
        };
        let mut line = Line::open(&self.api, url.as_str(), Frame::Ping(Default::default())).await?;
        inbox.connected().await?;
        loop {
            let Ok(push) = serde_json::from_slice::<Value>(&line.next().await?) else {
                continue;
            };
            let (code, data) = match (text(&push["type"]), text(&push["headers"]["topic"])) {
                ("SYSTEM", "disconnect") => return Err(line.lost("it asks for a new one")),
                ("SYSTEM", "ping") => (200, text(&push["data"])),
                ("SYSTEM", _) => continue,
                ("CALLBACK", MESSAGES) => {
                    let data = serde_json::from_str(text(&push["data"])).unwrap_or_default();
                    if let Some(said) = said(&data) {
                        self.remember(&said.chat, &data);
                        let is_late = self.api.is_late(time(&data["createAt"]));
                        inbox.said(Said { is_late, ..said }).await?;
                    }
                    (200, r#"{"response":null}"#)
                }
                _ => (404, "{}"),
            };
            let headers = json!({"messageId": push["headers"]["messageId"], "contentType": "application/json"});
            let ack = json!({"code": code, "message": "OK", "headers": headers, "data": data});
            line.send(ack.to_string().into()).await?;
        }
    }

    async fn post(&self, chat: &str, piece: &Piece) -> Result<(), Unsent> {
        if self.reply(chat, piece).await? {
            return Ok(());
        }
        let (key, given) = template(piece);
        let mut body =
            json!({"robotCode": self.api.id, "msgKey": key, "msgParam": given.to_string()});
        let path = match chat.split_once(':') {
            Some(("group", id)) => {
                body["openConversationId"] = id.into();
                "/v1.0/robot/groupMessages/send"
            }
            Some(("user", id)) => {
                body["userIds"] = json!([id]);
                "/v1.0/robot/oToMessages/batchSend"
            }
            _ => {
                let words = "DingTalk lets a robot only answer those outside its organisation";
                return Err(Fault::Final(words.into()).into());
            }
        };
        let request =
            self.api.post(path, &body).header("x-acs-dingtalk-access-token", self.token().await?);
        let answer = self.api.call(request).await?;
        let is_stale = matches!(
            text(&answer.body["code"]),
            "InvalidAuthentication" | "invalidParameter.token.invalid"
        );
        let fault = if is_throttled(&answer) {
            return Err(Unsent::Throttled(answer.wait));
        } else if is_stale || answer.status == 401 {
            self.api.token_refused()
        } else if !list(&answer.body["invalidStaffIdList"]).is_empty() {
            Fault::Final("DingTalk says: the person is not among those who may use the app".into())
        } else if answer.status.is_success() && answer.body.is_object() {
            return Ok(());
        } else {
            self.refusal(&answer)
        };
        Err(fault.into())
    }
}

/// Breaks the links that would say something in the name of whoever taps them. The length stays.
fn disarmed(text: &str) -> String {
    let mut text = text.to_owned();
    for (at, _) in text.to_ascii_lowercase().match_indices("dtmd://") {
        text.replace_range(at + 5..at + 6, " ");
    }
    text
}

fn is_throttled(answer: &Answer) -> bool {
    let code = text(&answer.body["code"]);
    answer.status == 429
        || ["send.too.fast", "send.byToken.tooFast", "too.many.group", "too.many.people"]
            .contains(&code)
        || code.contains("QpsLimit")
        || !list(&answer.body["flowControlledStaffIdList"]).is_empty()
}

/// One of the robot API's built-in templates, and what fills it.
fn template(piece: &Piece) -> (String, Value) {
    let (title, links) = match piece {
        Piece::Text(content) => return ("sampleText".into(), json!({"content": content})),
        Piece::Card { title, links } => (title, links),
    };
    let mut given = json!({"title": title, "text": title});
    if let [(label, url)] = &links[..] {
        (given["singleTitle"], given["singleURL"]) = (json!(label), json!(url));
        return ("sampleActionCard".into(), given);
    }
    for (n, (label, url)) in (1..).zip(links) {
        given[format!("actionTitle{n}")] = json!(label);
        given[format!("actionURL{n}")] = json!(url);
    }
    (format!("sampleActionCard{}", links.len()), given)
}

/// In a group DingTalk delivers only what mentions the robot, and has taken the mention out.
fn said(data: &Value) -> Option<Said> {
    let given = |name: &str| data[name].as_str().filter(|it| !it.is_empty());
    // Another organisation may use the same staff id for somebody else.
    let is_outsider =
        given("senderCorpId").zip(given("chatbotCorpId")).is_some_and(|(a, b)| a != b);
    let (kind, person) = match given("senderStaffId").filter(|_| !is_outsider) {
        Some(id) => ("user", id),
        None => ("guest", given("senderId")?),
    };
    let private_chat = format!("{kind}:{person}");
    let is_group = data["conversationType"] != "1";
    let rich = list(&data["content"]["richText"]).iter().map(|it| text(&it["text"]));
    let words: String = rich.chain([text(&data["text"]["content"])]).collect();
    Some(Said {
        id: given("msgId")?.into(),
        person: person.into(),
        name: text(&data["senderNick"]).into(),
        chat: if is_group {
            format!("group:{}", given("conversationId")?)
        } else {
            private_chat.clone()
        },
        private_chat,
        is_group,
        text: words.trim().into(),
        language: None,
        is_late: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outsider_is_not_taken_for_the_colleague_with_the_same_staff_id() {
        let person = |corp: &str| {
            let data = json!({"msgId": "m", "conversationType": "1", "senderId": "$:1",
                "senderStaffId": "manager1", "senderCorpId": corp, "chatbotCorpId": "ours",
                "content": {"richText": [{"text": "stop "}, {"type": "picture"}, {"text": "s1"}]}});
            said(&data).map(|it| format!("{} {} {}", it.person, it.chat, it.text)).unwrap()
        };
        assert_eq!(person("ours"), "manager1 user:manager1 stop s1");
        assert_eq!(person("theirs"), "$:1 guest:$:1 stop s1");
    }

    #[test]
    fn a_link_in_a_text_cannot_speak_for_a_person() {
        assert_eq!(disarmed("中 DTMD://a dtmd://b https://c"), "中 DTMD: /a dtmd: /b https://c");
    }
}
