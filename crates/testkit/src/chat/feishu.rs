//! Feishu's long connection and its messages API, for an app that may read all of a group.
//!
//! Every other event arrives in three frames, out of order and cut without regard to characters.

use std::sync::Arc;

use axum::{
    Router,
    extract::{self, WebSocketUpgrade, ws::Message},
    http::{Uri, request::Parts},
    response::Response,
    routing::get,
};
use prost::Message as _;
use serde_json::{Value, json};

use super::{
    Chat, Dialect, heard,
    socket::{self, Framing},
    state::{Act, Buttons, Input, Shared, State, list, text},
};
use crate::services::{Heard, json_reply, reply};

pub(super) const DIALECT: Dialect =
    Dialect { id: "cli_0123456789abcdef", secret: "dummy-feishu-secret", person_id, routes };
const SERVICE: i32 = 33554678;
/// Below 53 bits, past which the Node SDK rounds it.
const FIRST_LOG: u64 = 1 << 50;

/// The first four fields are required. They are optional here, to see whether the bot wrote them.
#[derive(Clone, PartialEq, prost::Message)]
struct Frame {
    #[prost(uint64, optional, tag = "1")]
    sequence: Option<u64>,
    #[prost(uint64, optional, tag = "2")]
    log: Option<u64>,
    #[prost(int32, optional, tag = "3")]
    service: Option<i32>,
    #[prost(int32, optional, tag = "4")]
    method: Option<i32>,
    #[prost(message, repeated, tag = "5")]
    headers: Vec<Header>,
    #[prost(bytes = "vec", tag = "8")]
    payload: Vec<u8>,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Header {
    #[prost(string, required, tag = "1")]
    key: String,
    #[prost(string, required, tag = "2")]
    value: String,
}

fn frame(sequence: u64, method: i32, headers: &[(&str, &str)], payload: &[u8]) -> Message {
    let headers =
        headers.iter().map(|&(key, value)| Header { key: key.into(), value: value.into() });
    let frame = Frame {
        sequence: Some(sequence),
        log: Some(FIRST_LOG + sequence),
        service: Some(SERVICE),
        method: Some(method),
        headers: headers.collect(),
        payload: payload.into(),
    };
    frame.encode_to_vec().into()
}

fn person_id(person: usize) -> String {
    format!("ou_person{person}")
}

fn private_chat(person: usize) -> String {
    format!("oc_private{person}")
}

fn client_config() -> Value {
    json!({"PingInterval": 120, "ReconnectCount": -1, "ReconnectInterval": 120, "ReconnectNonce": 1})
}

fn routes() -> Router<Arc<Shared>> {
    type Given = extract::State<Arc<Shared>>;
    let connect = async |shared: Given, uri: Uri, upgrade: WebSocketUpgrade| {
        let framing = Framing { ticket: "ticket", greeting: None, farewell: None, frames, hear };
        socket::accept(shared.0, &uri, upgrade, framing)
    };
    Router::new().route("/ws/v2", get(connect)).fallback(
        async |shared: Given, parts: Parts, body: String| {
            shared.edit(|state| answer(state, &heard(parts, body)))
        },
    )
}

fn frames(_: &mut State, input: &Input) -> Vec<Message> {
    let (open_id, now) = (person_id(input.person), input.at.to_string());
    let chat = if input.is_group { "oc_group".into() } else { private_chat(input.person) };
    let (kind, event) = match &input.act {
        Act::Click { message, value } => (
            "card.action.trigger",
            json!({"operator": {"open_id": open_id, "tenant_key": "dummy"}, "token": "c-dummy",
                "action": {"tag": "button", "value": value}, "host": "im_message",
                "context": {"open_message_id": format!("om_sent{message}"), "open_chat_id": chat}}),
        ),
        Act::Say(said) | Act::Chatter(said) => {
            let mut message = json!({"message_id": format!("om_said{}", input.number), "chat_id": chat,
                "chat_type": "p2p", "message_type": "text", "create_time": now,
                "content": json!({"text": said}).to_string()});
            if input.is_group {
                let (id, name) = match input.act {
                    Act::Say(_) => ("ou_bot", "Flowsmith"),
                    _ => ("ou_colleague", "Colleague"),
                };
                message["chat_type"] = "group".into();
                message["content"] = json!({"text": format!("@_user_1 {said}")}).to_string().into();
                message["mentions"] =
                    json!([{"key": "@_user_1", "id": {"open_id": id}, "name": name}]);
            }
            let sender = json!({"sender_id": {"open_id": open_id}, "sender_type": "user"});
            ("im.message.receive_v1", json!({"sender": sender, "message": message}))
        }
    };
    let header = json!({"event_id": format!("event{}", input.number), "event_type": kind,
        "create_time": now, "token": "", "app_id": DIALECT.id, "tenant_key": "dummy"});
    let payload = json!({"schema": "2.0", "header": header, "event": event}).to_string();
    let order: &[usize] = if input.number % 2 == 1 { &[2, 0, 1] } else { &[0] };
    let parts: Vec<_> = payload.as_bytes().chunks(payload.len().div_ceil(order.len())).collect();
    let (id, sum) = (input.number.to_string(), order.len().to_string());
    let one = |&seq: &usize| {
        let place = seq.to_string();
        let headers = [
            ("type", "event"),
            ("message_id", &id),
            ("trace_id", "dummy"),
            ("sum", &sum),
            ("seq", &place),
        ];
        frame(input.number, 1, &headers, parts[seq])
    };
    order.iter().map(one).collect()
}

fn hear(state: &mut State, given: Message) -> Result<Option<Message>, String> {
    let Message::Binary(bytes) = given else { return Err("a text frame".into()) };
    let given = Frame::decode(bytes).map_err(|error| error.to_string())?;
    let header = |key: &str| given.headers.iter().find(|it| it.key == key).map(|it| &*it.value);
    let payload: Value = serde_json::from_slice(&given.payload).unwrap_or_default();
    match (given.sequence, given.log, given.service, given.method, header("type")) {
        (Some(0), Some(0), Some(SERVICE), Some(0), Some("ping")) => {
            Ok(Some(frame(0, 0, &[("type", "pong")], client_config().to_string().as_bytes())))
        }
        (Some(number), Some(log), Some(SERVICE), Some(1), Some("event"))
            if log == FIRST_LOG + number
                && header("message_id") == Some(&number.to_string())
                && header("biz_rt").is_some()
                && payload["code"] == 200 =>
        {
            state.acknowledge(number);
            Ok(None)
        }
        _ => Err(format!("neither a ping nor an acknowledgement: {given:?}")),
    }
}

fn failure(status: u16, code: u64, words: &str) -> Response {
    json_reply(status, json!({"code": code, "msg": words, "data": {}}))
}

fn refuse(state: &mut State, status: u16, code: u64, words: &str) -> Response {
    state.refusals.push(words.into());
    failure(status, code, words)
}

fn answer(state: &mut State, heard: &Heard) -> Response {
    let body = heard.json();
    let knows = |id: &str, secret: &str| {
        !state.is_revoked && body[id] == DIALECT.id && body[secret] == DIALECT.secret
    };
    let token = heard.header("authorization").and_then(|it| it.strip_prefix("Bearer "));
    match (heard.method.as_str(), heard.uri.path()) {
        ("POST", "/callback/ws/endpoint") => {
            if !knows("AppID", "AppSecret") {
                return refuse(state, 200, 514, "auth failed");
            }
            let (base, ticket) = (state.url.replacen("http", "ws", 1), state.ticket(true));
            let url =
                format!("{base}/ws/v2?fpid=493&device_id=1&service_id={SERVICE}&ticket={ticket}");
            json_reply(
                200,
                json!({"code": 0, "msg": "", "data": {"URL": url, "ClientConfig": client_config()}}),
            )
        }
        ("POST", "/open-apis/auth/v3/tenant_access_token/internal") => {
            if !knows("app_id", "app_secret") {
                return refuse(state, 200, 10014, "app secret invalid");
            }
            json_reply(
                200,
                json!({"code": 0, "msg": "ok", "tenant_access_token": state.issue(), "expire": 7200}),
            )
        }
        _ if !state.is_good(token) => {
            failure(400, 99991663, "Invalid access token for authorization")
        }
        ("GET", "/open-apis/bot/v3/info") => {
            let bot = json!({"activate_status": 2, "app_name": "Flowsmith", "open_id": "ou_bot"});
            json_reply(200, json!({"code": 0, "msg": "ok", "bot": bot}))
        }
        ("POST", "/open-apis/im/v1/messages") => send(state, heard),
        _ => refuse(state, 404, 404, "page not found"),
    }
}

fn send(state: &mut State, heard: &Heard) -> Response {
    let body = heard.json();
    let (id, uuid, kind) =
        (text(&body["receive_id"]), text(&body["uuid"]), text(&body["msg_type"]));
    let to = match heard.query().get("receive_id_type").map(String::as_str) {
        Some("chat_id") if id == "oc_group" => Some(Chat::GROUP.to_owned()),
        Some("chat_id") => state.named(id, private_chat),
        Some("open_id") => state.named(id, person_id),
        _ => None,
    };
    let Some(to) = to else { return refuse(state, 400, 230001, "invalid receive_id") };
    if state.blocked.contains(&to) {
        return failure(400, 230013, "Bot has NO availability to this user.");
    }
    if heard.body.len() > if kind == "text" { 150_000 } else { 30_000 } {
        return refuse(state, 400, 230025, "The length of the message content reaches its limit.");
    }
    let content = serde_json::from_str(text(&body["content"])).unwrap_or_default();
    let Some((said, live, buttons)) = render(kind, &content).filter(|_| uuid.len() <= 50) else {
        return refuse(state, 400, 230001, "invalid message content");
    };
    if let Err(wait) = state.admit(&to, 5, 1) {
        let body = json!({"code": 99991400, "msg": "request trigger frequency limit"});
        let headers = [
            ("content-type", "application/json"),
            ("x-ogw-ratelimit-limit", "5"),
            ("x-ogw-ratelimit-reset", &wait.to_string()),
        ];
        return reply(429, &headers, body.to_string());
    }
    let known = state.uuids.iter().find(|(it, _)| it == uuid && !uuid.is_empty()).map(|it| it.1);
    let number = known.unwrap_or_else(|| state.show(&to, &said, live, buttons));
    state.uuids.push((uuid.into(), number));
    if std::mem::take(&mut state.loses_answer) {
        return reply(504, &[], "Gateway Timeout");
    }
    json_reply(
        200,
        json!({"code": 0, "msg": "success", "data": {"message_id": format!("om_sent{number}")}}),
    )
}

/// The text, its live parts and the buttons. `None` for what Feishu cannot show.
fn render(kind: &str, content: &Value) -> Option<(String, Vec<String>, Buttons)> {
    let (mut lines, mut live, mut buttons) = (Vec::new(), Vec::new(), Buttons::new());
    let mut add = |said: &Value, is_markup: bool| {
        let said = said.as_str()?.to_owned();
        let marks = ["<at ", "<b>", "](", "**"].into_iter();
        live.extend(marks.filter(|it| is_markup && said.contains(it)).map(String::from));
        lines.push(said);
        Some(())
    };
    match kind {
        "text" => add(&content["text"], true)?,
        "post" => {
            for node in content["zh_cn"]["content"].as_array()?.iter().flat_map(list) {
                add(&node["text"], node["tag"] != "text")?;
            }
        }
        "interactive" if content["schema"] == "2.0" => {
            for node in content["body"]["elements"].as_array()? {
                let (words, click) = (&node["text"], &node["behaviors"][0]);
                match text(&node["tag"]) {
                    "div" => add(&words["content"], words["tag"] != "plain_text")?,
                    "markdown" => add(&node["content"], true)?,
                    "button" if click["type"] == "callback" && click["value"].is_object() => {
                        let label =
                            words["content"].as_str().filter(|it| it.chars().count() <= 100)?;
                        buttons.push((label.into(), click["value"].clone()));
                    }
                    _ => return None,
                }
            }
        }
        _ => return None,
    }
    Some((lines.join("\n"), live, buttons)).filter(|it| !it.0.is_empty())
}
