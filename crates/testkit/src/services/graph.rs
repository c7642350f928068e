//! A mock of Microsoft Graph's mail, for one inbox. Its pages hold two items, whatever `$top` asks for.

use std::sync::Arc;

use axum::{body::Body, http::Response};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{Heard, Site, reply, site::json_reply};

const PAGE: usize = 2;

#[derive(Default)]
struct Mailbox {
    /// Each with its attachments, whose `content` is their bytes.
    messages: Vec<(Value, Vec<Value>)>,
    sent: Vec<Value>,
}

pub struct Graph {
    pub site: Site,
    mailbox: Arc<Mutex<Mailbox>>,
}

impl Graph {
    pub const TOKEN: &str = "dummy-graph-token";

    pub fn start() -> Self {
        let mailbox = Arc::<Mutex<Mailbox>>::default();
        let shared = mailbox.clone();
        Self { site: Site::start(move |heard| shared.lock().answer(heard)), mailbox }
    }

    pub fn api(&self) -> String {
        self.site.url("/v1.0")
    }

    /// Gives its id. An attachment has `name` and `content`, and any other field of Graph's.
    pub fn deliver(
        &self,
        received: &str,
        subject: &str,
        text: &str,
        attachments: &[Value],
    ) -> String {
        let mut mailbox = self.mailbox.lock();
        let id = format!("AAMk/{}+x=", mailbox.messages.len());
        let attachment = |(given, number): (&Value, usize)| {
            let mut all = json!({
                "@odata.type": "#microsoft.graph.fileAttachment", "id": format!("AT/{number}="),
                "contentType": "text/plain", "isInline": false, "size": given["content"].as_str().map(str::len),
            });
            for (name, value) in given.as_object().expect("an attachment is an object") {
                all[name] = value.clone();
            }
            all
        };
        let person = |name, address| json!({"emailAddress": {"name": name, "address": address}});
        let message = json!({
            "id": id, "subject": subject, "receivedDateTime": received, "isRead": false,
            "from": person("Bo", "bo@example.com"),
            "toRecipients": [person("Ada", "ada@example.com")], "ccRecipients": [],
            "bodyPreview": text.chars().take(255).collect::<String>(),
            "body": {"contentType": "html", "content": format!("<html><body>{text}</body></html>")},
            "hasAttachments": attachments.iter().any(|it| it["isInline"] != true),
        });
        mailbox.messages.push((message, attachments.iter().zip(0..).map(attachment).collect()));
        id
    }

    /// The `message` of each `sendMail`.
    pub fn sent(&self) -> Vec<Value> {
        self.mailbox.lock().sent.clone()
    }
}

impl Mailbox {
    fn answer(&mut self, heard: &Heard) -> Response<Body> {
        if heard.header("authorization") != Some(&format!("Bearer {}", Graph::TOKEN)) {
            return error(401, "InvalidAuthenticationToken", "The token is expired.");
        }
        let Some(path) = heard.uri.path().strip_prefix("/v1.0/me/") else {
            return error(400, "BadRequest", "Invalid version.");
        };
        let path: Vec<_> =
            path.split('/').map(|it| percent_decode_str(it).decode_utf8_lossy()).collect();
        let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
        let message =
            self.messages.iter().find(|(it, _)| path.get(1).is_some_and(|id| it["id"] == *id));
        match (&*heard.method, &path[..], message) {
            ("POST", ["sendMail"], _) => {
                let message = heard.json()["message"].clone();
                if !message["toRecipients"][0]["emailAddress"]["address"].is_string() {
                    return error(400, "ErrorInvalidRecipients", "There is no recipient.");
                }
                self.sent.push(message);
                reply(202, &[], "")
            }
            ("GET", ["mailFolders", "inbox"], _) => {
                json_reply(200, json!({"totalItemCount": self.messages.len()}))
            }
            ("GET", ["messages"] | ["mailFolders", "inbox", "messages"], _) => self.list(heard),
            ("GET", ["messages", _], Some((message, _))) => {
                json_reply(200, selected(message, heard))
            }
            ("GET", ["messages", _, "attachments"], Some((_, all))) => {
                page(all.iter().collect(), heard)
            }
            ("GET", ["messages", _, "attachments", id, "$value"], Some((_, all))) => {
                match all.iter().find(|it| it["id"] == *id).and_then(|it| it["content"].as_str()) {
                    Some(content) => reply(200, &[], content.to_owned()),
                    None => error(405, "ErrorInvalidRequest", "It has no content."),
                }
            }
            _ => error(404, "ErrorItemNotFound", "There is no such object."),
        }
    }

    fn list(&self, heard: &Heard) -> Response<Body> {
        let query = heard.query();
        let [filter, order, search] = ["$filter", "$orderby", "$search"].map(|it| query.get(it));
        let mut found: Vec<_> = self.messages.iter().map(|(message, _)| message).collect();
        if let Some(search) = search {
            if filter.or(order).is_some() {
                return error(400, "SearchWithFilter", "$search takes no $filter or $orderby.");
            }
            // Its quotes and escapes are JSON's.
            let Ok(words) = serde_json::from_str::<String>(search) else {
                return error(400, "BadRequest", "Syntax error in $search.");
            };
            let has = |field: &Value| field.as_str().is_some_and(|it| it.contains(&words));
            found.retain(|it| has(&it["subject"]) || has(&it["bodyPreview"]));
        }
        if let Some(filter) = filter {
            let Some(since) =
                filter.strip_prefix("receivedDateTime ge ").filter(|it| it.ends_with('Z'))
            else {
                return error(400, "BadRequest", "Invalid filter clause.");
            };
            found.retain(|it| it["receivedDateTime"].as_str() >= Some(since));
        }
        if search.is_some() || order.is_some_and(|it| it == "receivedDateTime desc") {
            found.sort_by_key(|it| std::cmp::Reverse(it["receivedDateTime"].as_str()));
        }
        page(found, heard)
    }
}

fn page(items: Vec<&Value>, heard: &Heard) -> Response<Body> {
    let skip = heard.query().get("$skip").and_then(|it| it.parse().ok()).unwrap_or(0);
    let value: Vec<_> = items.iter().skip(skip).take(PAGE).map(|it| selected(it, heard)).collect();
    let mut page = json!({"value": value});
    if skip + PAGE < items.len() {
        let target = heard.uri.to_string();
        let target = target.split("&%24skip=").next().unwrap_or_default();
        let host = heard.header("host").unwrap_or_default();
        page["@odata.nextLink"] = format!("http://{host}{target}&%24skip={}", skip + PAGE).into();
    }
    json_reply(200, page)
}

fn selected(item: &Value, heard: &Heard) -> Value {
    let (mut item, query) = (item.clone(), heard.query());
    if let Some((fields, names)) = item.as_object_mut().zip(query.get("$select")) {
        fields.retain(|name, _| {
            ["id", "@odata.type"].into_iter().chain(names.split(',')).any(|it| it == name)
        });
    }
    item
}

fn error(status: u16, code: &str, message: &str) -> Response<Body> {
    json_reply(status, json!({"error": {"code": code, "message": message}}))
}
