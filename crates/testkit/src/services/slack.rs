//! A mock of Slack: one incoming webhook, and `chat.postMessage` for the channel `#general`.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Site, reply, site::json_reply};

pub struct Slack {
    pub site: Site,
    posted: Arc<Mutex<Vec<Value>>>,
}

impl Slack {
    pub const TOKEN: &str = "dummy-slack-token";
    pub const WEBHOOK: &str = "/services/T1/B1/dummy-webhook-key";

    pub fn start() -> Self {
        let posted = Arc::<Mutex<Vec<Value>>>::default();
        let all = posted.clone();
        let site = Site::start(move |heard| {
            let message = heard.json();
            let is_empty = ["text", "blocks", "attachments"].iter().all(|it| message[it].is_null());
            if heard.uri.path() != "/api/chat.postMessage" {
                let (status, word) = match () {
                    () if heard.uri.path() != Self::WEBHOOK => (404, "no_service"),
                    () if heard.method != "POST" || !message.is_object() => {
                        (400, "invalid_payload")
                    }
                    () if is_empty => (400, "no_text"),
                    () => (200, "ok"),
                };
                all.lock().extend((status == 200).then_some(message));
                return reply(status, &[("content-type", "text/html")], word);
            }
            // The Web API refuses with a 200.
            let error = match heard.header("authorization") {
                None => "not_authed",
                Some(given) if given != format!("Bearer {}", Self::TOKEN) => "invalid_auth",
                _ if !matches!(message["channel"].as_str(), Some("#general" | "C1")) => {
                    "channel_not_found"
                }
                _ if is_empty => "no_text",
                _ => {
                    let mut all = all.lock();
                    all.push(message.clone());
                    let ts = format!("1700000000.{:04}00", all.len());
                    return json_reply(
                        200,
                        json!({"ok": true, "channel": "C1", "ts": ts, "message": message}),
                    );
                }
            };
            json_reply(200, json!({"ok": false, "error": error}))
        });
        Self { site, posted }
    }

    pub fn api(&self) -> String {
        self.site.url("/api")
    }

    pub fn webhook(&self) -> String {
        self.site.url(Self::WEBHOOK)
    }

    /// The messages that it took.
    pub fn posted(&self) -> Vec<Value> {
        self.posted.lock().clone()
    }
}
