//! DingTalk's Stream Mode, its reply addresses and its robot API.
//!
//! A card counts as the buttons of the message before it. A click makes the person say the link's content.

use std::sync::Arc;

use axum::{
    Router,
    extract::{self, WebSocketUpgrade, ws::Message},
    http::{Uri, request::Parts},
    response::Response,
    routing::get,
};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{
    Chat, Dialect, heard,
    socket::{self, Framing},
    state::{Act, Input, Shared, State, list, milliseconds, text},
};
use crate::services::{Heard, json_reply, reply};

pub(super) const DIALECT: Dialect =
    Dialect { id: "dingdummyclientid", secret: "dummy-dingtalk-secret", person_id, routes };
const MESSAGES: &str = "/v1.0/im/bot/messages/get";
const GROUP: &str = "cidDummy/Group+1==";
const OPAQUE: &str = r#"{"opaque":"dummy"}"#;

fn person_id(person: usize) -> String {
    format!("staff{person}")
}

fn routes() -> Router<Arc<Shared>> {
    type Given = extract::State<Arc<Shared>>;
    let connect = async |shared: Given, uri: Uri, upgrade: WebSocketUpgrade| {
        let farewell = json!({"specVersion": "1.0", "type": "SYSTEM", "headers": {"topic": "disconnect"},
            "data": r#"{"reason":"connection is expired"}"#});
        let framing = Framing {
            ticket: "ticket",
            greeting: Some(push("SYSTEM", "ping", "ping", OPAQUE)),
            farewell: Some(farewell.to_string().into()),
            frames,
            hear,
        };
        socket::accept(shared.0, &uri, upgrade, framing)
    };
    Router::new().route("/connect", get(connect)).fallback(
        async |shared: Given, parts: Parts, body: String| {
            shared.edit(|state| answer(state, &heard(parts, body)))
        },
    )
}

fn push(kind: &str, topic: &str, id: &str, data: &str) -> Message {
    let headers = json!({"topic": topic, "messageId": id, "contentType": "application/json",
        "time": milliseconds().to_string()});
    json!({"specVersion": "1.0", "type": kind, "headers": headers, "data": data}).to_string().into()
}

fn frames(state: &mut State, input: &Input) -> Vec<Message> {
    let content = match &input.act {
        Act::Say(said) => said,
        Act::Click { value, .. } => text(value),
        // A robot hears only what mentions it.
        Act::Chatter(_) => {
            state.acknowledge(input.number);
            return Vec::new();
        }
    };
    let (session, now) = (state.issue(), milliseconds());
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    let query = query.append_pair("session", &session).append_pair("to", state.chat_of(input));
    let mut data = json!({
        "msgId": format!("msg{}==", input.number), "msgtype": "text", "text": {"content": content},
        "conversationId": format!("cid{}==", input.person), "conversationType": "1",
        "senderId": format!("$:LWCP_v1:${}", input.person), "senderStaffId": person_id(input.person),
        "senderNick": state.people[input.person], "senderCorpId": "dingcorp", "isAdmin": false,
        "robotCode": DIALECT.id, "chatbotUserId": "$:LWCP_v1:$bot", "chatbotCorpId": "dingcorp",
        "createAt": input.at, "sessionWebhookExpiredTime": now + 90 * 60_000,
        "sessionWebhook": format!("{}/robot/sendBySession?{}", state.url, query.finish()),
    });
    if input.is_group {
        data["conversationId"] = GROUP.into();
        data["conversationType"] = "2".into();
        data["conversationTitle"] = "Team".into();
        data["atUsers"] = json!([{"dingtalkId": "$:LWCP_v1:$bot"}]);
        data["isInAtList"] = true.into();
        data["text"]["content"] = format!(" {content}").into();
    }
    // The frame's id is new with each delivery. Only `msgId` stays.
    vec![push("CALLBACK", MESSAGES, &format!("{}_{session}", input.number), &data.to_string())]
}

fn hear(state: &mut State, frame: Message) -> Result<Option<Message>, String> {
    let Message::Text(frame) = frame else { return Err("a binary frame".into()) };
    let ack: Value = serde_json::from_str(&frame).unwrap_or_default();
    let data: Value = serde_json::from_str(text(&ack["data"])).unwrap_or_default();
    let id = text(&ack["headers"]["messageId"]);
    let is_sound = ack["code"] == 200 && ack["headers"]["contentType"] == "application/json";
    match id.split_once('_').and_then(|(number, _)| number.parse().ok()) {
        Some(number) if is_sound && data.get("response").is_some() => state.acknowledge(number),
        None if is_sound && id == "ping" && ack["data"] == OPAQUE => {}
        _ => return Err(format!("no acknowledgement: {frame}")),
    }
    Ok(None)
}

fn failure(status: u16, code: &str) -> Response {
    json_reply(status, json!({"code": code, "message": "请求被拒绝", "requestid": "dummy"}))
}

fn refuse(state: &mut State, status: u16, code: &str) -> Response {
    state.refusals.push(code.into());
    failure(status, code)
}

fn answer(state: &mut State, heard: &Heard) -> Response {
    let body = heard.json();
    let knows = |id: &str, secret: &str| {
        !state.is_revoked && body[id] == DIALECT.id && body[secret] == DIALECT.secret
    };
    match (heard.method.as_str(), heard.uri.path()) {
        ("POST", "/v1.0/gateway/connections/open") => {
            if !knows("clientId", "clientSecret") {
                return refuse(state, 401, "authFailed");
            }
            if !heard.header("accept").is_some_and(|it| it.contains("application/json")) {
                return reply(200, &[("content-type", "application/xml")], "<Response/>");
            }
            let mut topics = list(&body["subscriptions"]).iter();
            let ticket =
                state.ticket(topics.any(|it| it["type"] == "CALLBACK" && it["topic"] == MESSAGES));
            let endpoint = format!("{}/connect", state.url.replacen("http", "ws", 1));
            json_reply(200, json!({"endpoint": endpoint, "ticket": ticket}))
        }
        ("POST", "/v1.0/oauth2/accessToken") if knows("appKey", "appSecret") => {
            json_reply(200, json!({"accessToken": state.issue(), "expireIn": 7200}))
        }
        ("POST", "/v1.0/oauth2/accessToken") => refuse(state, 400, "invalidClientIdOrSecret"),
        ("POST", "/robot/sendBySession") => {
            let (code, words) = by_session(state, heard).err().unwrap_or((0, "ok"));
            answered(state, code == 0, json!({"errcode": code, "errmsg": words}))
        }
        ("POST", "/v1.0/robot/oToMessages/batchSend") => by_robot(state, heard, false),
        ("POST", "/v1.0/robot/groupMessages/send") => by_robot(state, heard, true),
        _ => refuse(state, 404, "InvalidAction.NotFound"),
    }
}

fn answered(state: &mut State, is_shown: bool, body: Value) -> Response {
    if is_shown && std::mem::take(&mut state.loses_answer) {
        return failure(500, "system.error");
    }
    json_reply(200, body)
}

fn admit(state: &mut State, to: &str) -> bool {
    state.admit(to, 20, if to == Chat::GROUP { 60 } else { 1 }).is_ok()
}

fn by_session(state: &mut State, heard: &Heard) -> Result<(), (i64, &'static str)> {
    let (query, body) = (heard.query(), heard.json());
    let to = query.get("to").cloned().unwrap_or_default();
    if !state.is_good(query.get("session").map(String::as_str)) || state.blocked.contains(&to) {
        return Err((300001, "session is not exist"));
    }
    if heard.body.len() > 20_000 {
        state.refusals.push("a reply of over 20000 bytes".into());
        return Err((460101, "message too long, exceed 20000 bytes"));
    }
    if !admit(state, &to) {
        return Err((410100, "send too fast"));
    }
    let card = &body["actionCard"];
    let is_shown = match text(&body["msgtype"]) {
        "text" => show_text(state, &to, &body["text"]),
        "actionCard" => {
            let links = list(&card["btns"]).iter().map(|it| (&it["title"], &it["actionURL"]));
            show_card(state, &to, card, links.collect())
        }
        _ => false,
    };
    if !is_shown {
        state.refusals.push(format!("a malformed reply: {body}"));
        return Err((40035, "缺少参数"));
    }
    Ok(())
}

fn by_robot(state: &mut State, heard: &Heard, is_group: bool) -> Response {
    let body = heard.json();
    if !state.is_good(heard.header("x-acs-dingtalk-access-token")) {
        return failure(400, "InvalidAuthentication");
    }
    if body["robotCode"] != DIALECT.id {
        return refuse(state, 400, "invalidParameter.robotCode.notExsit");
    }
    if text(&body["msgParam"]).len() > 15_000 {
        return refuse(state, 400, "invalidParameter.msgParam.tooLong");
    }
    let users = &body["userIds"];
    let outcome = |invalid: bool, controlled: bool| {
        let those = |are: bool| if are { users.clone() } else { json!([]) };
        json!({"processQueryKey": "dummy", "invalidStaffIdList": those(invalid),
            "flowControlledStaffIdList": those(controlled)})
    };
    let to = match state.named(text(&users[0]), person_id) {
        _ if is_group && body["openConversationId"] == GROUP => Chat::GROUP.into(),
        _ if is_group => return refuse(state, 400, "invalid.openConversationId"),
        Some(name) if !state.blocked.contains(&name) => name,
        _ => return json_reply(200, outcome(true, false)),
    };
    if !admit(state, &to) {
        return if is_group {
            failure(400, "send.too.fast")
        } else {
            json_reply(200, outcome(false, true))
        };
    }
    let given: Value = serde_json::from_str(text(&body["msgParam"])).unwrap_or_default();
    let is_shown = match text(&body["msgKey"]).strip_prefix("sampleActionCard") {
        None => body["msgKey"] == "sampleText" && show_text(state, &to, &given),
        Some("") => {
            show_card(state, &to, &given, vec![(&given["singleTitle"], &given["singleURL"])])
        }
        Some(count @ ("2" | "3" | "4" | "5")) => {
            let link = |n| (&given[format!("actionTitle{n}")], &given[format!("actionURL{n}")]);
            show_card(state, &to, &given, (1..=count.parse().unwrap_or(0)).map(link).collect())
        }
        Some(_) => false,
    };
    if !is_shown {
        return refuse(state, 400, "invalidParameter.msgParam.invalid");
    }
    answered(
        state,
        true,
        if is_group { json!({"processQueryKey": "dummy"}) } else { outcome(false, false) },
    )
}

fn show_text(state: &mut State, to: &str, given: &Value) -> bool {
    let content = text(&given["content"]);
    if !content.is_empty() {
        state.show(to, content, Vec::new(), Vec::new());
    }
    !content.is_empty()
}

fn show_card(state: &mut State, to: &str, card: &Value, links: Vec<(&Value, &Value)>) -> bool {
    let buttons = links.into_iter().map(|(title, url)| {
        let says = text(url).strip_prefix("dtmd://dingtalkclient/sendMessage?content=")?;
        let says = percent_decode_str(says.split(['&', '#', ' ']).next()?).decode_utf8().ok()?;
        Some((title.as_str()?.to_owned(), says.into()))
    });
    let before = state.shown.iter_mut().rfind(|it| it.sent.to == to);
    let (Some(buttons), Some(before)) = (buttons.collect(), before) else { return false };
    let markdown = text(&card["text"]);
    before.buttons = buttons;
    before.sent.live.extend(markdown.matches(['[', '<', '*', '_', '`', '#', '@']).map(Into::into));
    !markdown.is_empty() && !text(&card["title"]).is_empty()
}
