//! Telegram's Bot API with long polling, for a bot whose privacy mode is off.

use std::{sync::Arc, time::Duration};

use axum::{Router, extract, http::request::Parts, response::Response};
use serde_json::{Value, json};

use super::{
    Chat, Dialect, heard,
    state::{Act, Buttons, Input, Mishap, Shared, State, list, milliseconds, text},
};
use crate::services::{Heard, json_reply, reply};

pub(super) const DIALECT: Dialect =
    Dialect { id: "", secret: "123456:dummy-telegram-secret", person_id, routes };
const GROUP: i64 = -1_001_234_567_890;
/// Past 32 bits, as real ones are.
const FIRST_PERSON: usize = 7_000_000_000;

fn person_id(person: usize) -> String {
    (FIRST_PERSON + person).to_string()
}

fn routes() -> Router<Arc<Shared>> {
    Router::new().fallback(
        async |shared: extract::State<Arc<Shared>>, parts: Parts, body: String| {
            answer(&shared, heard(parts, body)).await
        },
    )
}

fn success(result: Value) -> Response {
    json_reply(200, json!({"ok": true, "result": result}))
}

fn failure(status: u16, description: &str) -> Response {
    json_reply(status, json!({"ok": false, "error_code": status, "description": description}))
}

fn refuse(state: &mut State, status: u16, description: &str) -> Response {
    state.refusals.push(description.into());
    failure(status, description)
}

fn bad_gateway() -> Response {
    reply(502, &[("content-type", "text/html")], "<h1>502 Bad Gateway</h1>")
}

fn bot() -> Value {
    json!({"id": 123456, "is_bot": true, "first_name": "Flowsmith", "username": "flowsmith_bot"})
}

async fn answer(shared: &Shared, heard: Heard) -> Response {
    let path = heard.uri.path().strip_prefix("/bot").and_then(|it| it.split_once('/'));
    let Some((token, method)) = path else { return failure(404, "Not Found") };
    if token != DIALECT.secret || shared.state.lock().is_revoked {
        return shared.edit(|state| refuse(state, 401, "Unauthorized"));
    }
    let (method, given) = (method.to_ascii_lowercase(), heard.json());
    if method == "getupdates" {
        return poll(shared, &given).await;
    }
    shared.edit(|state| match method.as_str() {
        "getme" => success(bot()),
        "deletewebhook" => success(true.into()),
        "getwebhookinfo" => {
            success(json!({"url": "", "pending_update_count": state.pending.len()}))
        }
        "sendmessage" => send(state, &given),
        "answercallbackquery" => {
            let number = text(&given["callback_query_id"]).parse().ok();
            let before = state.spinning.len();
            state.spinning.retain(|it| Some(*it) != number);
            if state.spinning.len() < before {
                return success(true.into());
            }
            failure(
                400,
                "Bad Request: query is too old and response timeout expired or query ID is invalid",
            )
        }
        _ => refuse(state, 404, "Not Found: method not found"),
    })
}

async fn poll(shared: &Shared, given: &Value) -> Response {
    let connection = shared.connect();
    let offset = given["offset"].as_u64().unwrap_or(0);
    shared.edit(|state| state.pending.retain(|(it, by)| by.is_none() || it.number >= offset));
    let mut changes = shared.changes.subscribe();
    let timeout = Duration::from_secs(given["timeout"].as_u64().unwrap_or(0).min(50));
    let deadline = tokio::time::Instant::now() + timeout;
    let allowed = list(&given["allowed_updates"]);
    loop {
        let mishap = {
            let mut state = shared.state.lock();
            if state.connection != connection {
                return failure(
                    409,
                    "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running",
                );
            }
            if state.mishap.is_none() && !state.pending.is_empty() {
                let inputs = state.carry(connection);
                let all = inputs.iter().map(|it| update(&mut state, it));
                let is_allowed = |it: &Value| {
                    allowed.is_empty() || allowed.iter().any(|kind| it.get(text(kind)).is_some())
                };
                return success(all.filter(is_allowed).collect());
            }
            state.mishap.take()
        };
        match mishap {
            Some(Mishap::Disconnect) => return bad_gateway(),
            Some(Mishap::Freeze) => std::future::pending().await,
            None => {}
        }
        if tokio::time::timeout_at(deadline, changes.changed()).await.is_err() {
            return success(json!([]));
        }
    }
}

fn update(state: &mut State, input: &Input) -> Value {
    let (id, name) = (FIRST_PERSON + input.person, &state.people[input.person]);
    let language = if name.is_ascii() { "en" } else { "zh-hans" };
    let from = json!({"id": id, "is_bot": false, "first_name": name, "language_code": language});
    let chat = match input.is_group {
        true => json!({"id": GROUP, "type": "supergroup", "title": "Team"}),
        false => json!({"id": id, "type": "private", "first_name": name}),
    };
    let date = input.at / 1000;
    let said = match &input.act {
        Act::Click { message, value } => {
            state.spinning.push(input.number);
            let message = json!({"message_id": 100_000 + message, "from": bot(), "chat": chat,
                "date": state.shown[*message].at / 1000, "text": state.shown[*message].sent.text});
            let query = json!({"id": input.number.to_string(), "from": from, "message": message,
                "chat_instance": "1", "data": value});
            return json!({"update_id": input.number, "callback_query": query});
        }
        Act::Say(said) if input.is_group && said.starts_with('/') => {
            let (command, rest) = said.split_at(said.find(' ').unwrap_or(said.len()));
            format!("{command}@flowsmith_bot{rest}")
        }
        Act::Say(said) if input.is_group => format!("@flowsmith_bot {said}"),
        Act::Say(said) => said.clone(),
        Act::Chatter(said) => format!("@flowsmith_bot2 {said}"),
    };
    let mut message =
        json!({"message_id": input.number, "from": from, "chat": chat, "date": date, "text": said});
    if said.starts_with(['/', '@']) {
        let kind = if said.starts_with('/') { "bot_command" } else { "mention" };
        let length = said.encode_utf16().take_while(|it| *it != u16::from(b' ')).count();
        message["entities"] = json!([{"type": kind, "offset": 0, "length": length}]);
    }
    json!({"update_id": input.number, "message": message})
}

fn send(state: &mut State, given: &Value) -> Response {
    let id = given["chat_id"].as_str().map_or(given["chat_id"].to_string(), Into::into);
    let to = match state.named(&id, person_id) {
        None if id == GROUP.to_string() => Chat::GROUP.to_owned(),
        None => return refuse(state, 400, "Bad Request: chat not found"),
        Some(name) if state.blocked.contains(&name) => {
            return failure(403, "Forbidden: bot was blocked by the user");
        }
        Some(name) if state.met.iter().all(|it| state.people[*it] != name) => {
            return failure(403, "Forbidden: bot can't initiate conversation with a user");
        }
        Some(name) => name,
    };
    let said = text(&given["text"]);
    let units: Vec<u16> = said.encode_utf16().collect();
    let rows = list(&given["reply_markup"]["inline_keyboard"]).iter().flat_map(list);
    let buttons: Buttons =
        rows.map(|it| (text(&it["text"]).into(), it["callback_data"].clone())).collect();
    let number = |it: &Value| it.as_u64().unwrap_or(0) as usize;
    // It ignores the entities past the hundredth.
    let code = list(&given["entities"]).iter().take(100);
    let code: Vec<_> = code
        .filter(|it| it["type"] == "code" || it["type"] == "pre")
        .map(|it| number(&it["offset"])..number(&it["offset"]) + number(&it["length"]))
        .collect();
    let wrong = match () {
        () if said.trim().is_empty() => "message text is empty",
        () if units.len() > 4096 => "message is too long",
        () if code
            .iter()
            .any(|it| units.get(it.clone()).is_none_or(|it| String::from_utf16(it).is_err())) =>
        {
            "can't parse entities"
        }
        () if buttons.iter().any(|(_, data)| !(1..=64).contains(&text(data).len())) => {
            "BUTTON_DATA_INVALID"
        }
        () => "",
    };
    if !wrong.is_empty() {
        return refuse(state, 400, &format!("Bad Request: {wrong}"));
    }
    // One a second, with the bursts that it is said to allow.
    let (count, seconds) = if to == Chat::GROUP { (20, 60) } else { (40, 20) };
    if let Err(wait) = state.admit(&to, count, seconds) {
        let body = json!({"ok": false, "error_code": 429, "parameters": {"retry_after": wait},
            "description": format!("Too Many Requests: retry after {wait}")});
        let headers = [("content-type", "application/json"), ("retry-after", &wait.to_string())];
        return reply(429, &headers, body.to_string());
    }
    let (mut live, mut at) = (Vec::new(), 0);
    for word in said.split([' ', '\n']) {
        let is_name =
            |it: &str| it.starts_with(|c: char| c.is_ascii_alphanumeric()) && !it.contains('/');
        let is_linked = word.strip_prefix(['@', '/']).is_some_and(is_name);
        let is_previewed =
            word.starts_with("http") && given["link_preview_options"]["is_disabled"] != true;
        if (is_linked || is_previewed) && !code.iter().any(|it| it.contains(&at)) {
            live.push(word.into());
        }
        at += word.encode_utf16().count() + 1;
    }
    live.extend(given["parse_mode"].as_str().map(Into::into));
    let number = state.show(&to, said, live, buttons);
    if std::mem::take(&mut state.loses_answer) {
        return bad_gateway();
    }
    let kind = if to == Chat::GROUP { "supergroup" } else { "private" };
    success(json!({"message_id": 100_000 + number, "from": bot(), "date": milliseconds() / 1000,
        "chat": {"id": id.parse::<i64>().ok(), "type": kind}, "text": said}))
}
