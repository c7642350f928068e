//! Feishu and Lark, over the long connection. A chat is `chat_id:ID` for a group, or `open_id:ID`.

mod event;
mod frame;

use std::{convert::Infallible, time::Duration};

use parking_lot::Mutex;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use self::frame::{Frame, Joiner};
use super::{
    Button, Fault, Message, Said,
    api::{Answer, Api, text},
    bot::{Adapter, Inbox, Unsent, chance},
    cut,
    line::Line,
    pace::Rate,
};

/// With the buttons, this stays within the 30 kB of a request for a card or for rich text.
const MAX_TEXT: usize = 18_000;
const MAX_BUTTONS: usize = 12;
const TOO_FREQUENT: [i64; 2] = [99991400, 230020];
const STALE_TOKEN: [i64; 3] = [99991661, 99991663, 99991664];
const LONGEST_PAUSE_SECONDS: u64 = 15 * 60;

pub(super) struct Feishu {
    api: Api,
    pauses: Mutex<Pauses>,
}

/// In seconds, as Feishu last told them.
#[derive(Default)]
struct Pauses {
    /// A random part of it passes before the first try.
    nonce: u64,
    /// Between later tries.
    interval: u64,
    was_connected: bool,
}

impl Pauses {
    fn learn(&mut self, config: &Value) {
        let told = |name: &str| config[name].as_u64().map(|it| it.min(LONGEST_PAUSE_SECONDS));
        self.nonce = told("ReconnectNonce").unwrap_or(self.nonce);
        self.interval = told("ReconnectInterval").unwrap_or(self.interval);
    }

    fn next(&mut self, chance: f64) -> f64 {
        let is_first = std::mem::take(&mut self.was_connected);
        if is_first { self.nonce as f64 * chance } else { self.interval as f64 }
    }
}

impl Feishu {
    pub fn new(api: Api) -> Self {
        Self { api, pauses: Mutex::default() }
    }

    async fn authorized(&self, request: RequestBuilder) -> Result<Answer, Fault> {
        let fetch = async {
            let body = json!({"app_id": self.api.id, "app_secret": self.api.secret});
            let request = self.api.post("/open-apis/auth/v3/tenant_access_token/internal", &body);
            let given = self.result(self.api.call(request).await?)?;
            Ok((text(&given["tenant_access_token"]).into(), given["expire"].as_u64().unwrap_or(0)))
        };
        self.api.call(request.bearer_auth(self.api.token(fetch).await?)).await
    }

    fn result(&self, answer: Answer) -> Result<Value, Fault> {
        let code = answer.body["code"].as_i64();
        let words = code.map(|code| format!("{} ({code})", text(&answer.body["msg"])));
        let fault = self.api.refusal(&answer, words);
        Err(match code {
            Some(0) => return Ok(answer.body),
            Some(code) if STALE_TOKEN.contains(&code) => self.api.token_refused(),
            Some(514 | 10003 | 10014) => Fault::Final(format!(
                "{fault}. Check the app's id and secret. An app made on Lark needs the endpoint `lark`"
            )),
            // Busy, an internal error, too many connections, and too many calls.
            Some(1 | 1000040343 | 1000040350 | 99991400) => Fault::Passing(fault.to_string()),
            _ => fault,
        })
    }

    async fn me(&self) -> Result<Value, Fault> {
        let request = self.api.client.get(format!("{}/open-apis/bot/v3/info", self.api.base));
        Ok(self.result(self.authorized(request).await?)?["bot"].take())
    }
}

impl Adapter for Feishu {
    type Piece = Value;
    /// An app may send 1,000 a minute.
    const RATE: Rate = Rate::at_most(16, 1);

    fn api(&self) -> &Api {
        &self.api
    }

    fn rate(_: &str) -> Rate {
        Rate::at_most(5, 1)
    }

    /// None is of the type `text`, in which Feishu reads mentions, links and styles.
    fn pieces(chat: &str, message: &Message) -> Vec<Value> {
        let (kind, id) = chat.split_once(':').unwrap_or_default();
        let all = cut::pieces(message, MAX_TEXT, cut::twice_escaped).map(|(text, buttons)| {
            let (form, content) = match buttons {
                [] => ("post", json!({"zh_cn": {"content": [[{"tag": "text", "text": text}]]}})),
                _ => ("interactive", card(text, buttons, kind == "chat_id")),
            };
            // With the same uuid, a second attempt cannot show it twice.
            json!({"receive_id": id, "msg_type": form, "content": content.to_string(),
                "uuid": uuid::Uuid::new_v4().to_string()})
        });
        all.collect()
    }

    async fn check(&self) -> Result<String, Fault> {
        Ok(text(&self.me().await?["app_name"]).into())
    }

    fn told_pause(&self) -> f64 {
        self.pauses.lock().next(chance())
    }

    async fn receive(&self, inbox: &Inbox) -> Result<Infallible, Fault> {
        let me = self.me().await?;
        let body = json!({"AppID": self.api.id, "AppSecret": self.api.secret});
        let request = self.api.post("/callback/ws/endpoint", &body).header("locale", "zh");
        let found = self.result(self.api.call(request).await?)?["data"].take();
        self.pauses.lock().learn(&found["ClientConfig"]);
        let url = Url::parse(text(&found["URL"]));
        let url = url.map_err(|_| self.api.unreachable("it gives no address to connect to"))?;
        let service = url.query_pairs().find(|(name, _)| name == "service_id");
        let ping = Frame::ping(service.and_then(|(_, id)| id.parse().ok()).unwrap_or(0));
        let mut line = Line::open(&self.api, url.as_str(), ping).await?;
        let beat = |config: &Value| {
            let asked = config["PingInterval"].as_u64().filter(|it| *it > 0);
            asked.map(|it| Duration::from_secs(it).min(self.api.timing.beat))
        };
        line.beat = beat(&found["ClientConfig"]).unwrap_or(line.beat);
        self.pauses.lock().was_connected = true;
        inbox.connected().await?;
        let mut joiner = Joiner::default();
        loop {
            let Some(frame) = Frame::read(line.next().await?) else {
                continue;
            };
            let began = Instant::now();
            match frame.header("type") {
                "pong" => {
                    let config = serde_json::from_slice(&frame.payload).unwrap_or_default();
                    line.beat = beat(&config).unwrap_or(line.beat);
                    self.pauses.lock().learn(&config);
                }
                "event" | "card" => {
                    let Some(payload) = joiner.add(&frame, began) else {
                        continue;
                    };
                    let given = serde_json::from_slice(&payload).unwrap_or_default();
                    if let Some(said) = event::said(&given, text(&me["open_id"])) {
                        let is_late = self.api.is_late(event::sent_at(&given));
                        inbox.said(Said { is_late, ..said }).await?;
                    }
                    line.send(frame.acknowledgement(began.elapsed())).await?;
                }
                _ => {}
            }
        }
    }

    async fn post(&self, chat: &str, piece: &Value) -> Result<(), Unsent> {
        let (kind, _) = chat.split_once(':').unwrap_or_default();
        let request = self.api.post("/open-apis/im/v1/messages", piece);
        let answer = self.authorized(request.query(&[("receive_id_type", kind)])).await?;
        if answer.status == 429 || TOO_FREQUENT.iter().any(|it| answer.body["code"] == *it) {
            return Err(Unsent::Throttled(answer.wait));
        }
        self.result(answer)?;
        Ok(())
    }
}

fn card(text: &str, buttons: &[Button], is_group: bool) -> Value {
    let plain = |content: &str| json!({"tag": "plain_text", "content": content});
    let buttons = buttons.iter().take(MAX_BUTTONS).map(|button| {
        // A click does not tell what kind of chat it was in.
        let value = json!({"says": button.says, "is_group": is_group});
        json!({"tag": "button", "text": plain(&cut::start(&button.label, 100)), "width": "fill",
            "behaviors": [{"type": "callback", "value": value}]})
    });
    let elements: Value =
        [json!({"tag": "div", "text": plain(text)})].into_iter().chain(buttons).collect();
    let config = json!({"enable_forward": false, "summary": {"content": cut::start(text, 60)}});
    json!({"schema": "2.0", "config": config, "body": {"elements": elements}})
}
