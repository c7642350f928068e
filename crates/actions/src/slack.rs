//! `slack.webhook` and `slack.post`. A message counts as sent only when Slack says so.

use flowsmith_protocol::rpc::Error;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Done, Reach, Result,
    http::{self, Request, Web},
};

/// Slack cuts off what is past this.
const MAX_CHARACTERS: usize = 40_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    text: Option<String>,
    url: Option<String>,
    token: Option<String>,
    api: Option<String>,
    channel: Option<String>,
    blocks: Value,
    attachments: Value,
    username: Option<String>,
    icon_emoji: Option<String>,
    thread_ts: Option<String>,
    unfurl_links: Option<bool>,
}

pub async fn webhook(with: Params, reach: &Reach) -> Result<Done> {
    let url = http::address(with.url.as_deref().unwrap_or_default(), "the webhook's `url`")?;
    let (status, answer) = send(Request::new(Method::POST, url), &with, reach).await?;
    let answer = String::from_utf8_lossy(&answer);
    let is_sent = status.is_success() && matches!(answer.trim(), "ok" | "");
    let refusal = (!is_sent).then(|| refusal(status, answer.trim()));
    Ok(done(status, &json!({"channel": with.channel}), refusal))
}

pub async fn post(with: Params, reach: &Reach) -> Result<Done> {
    let token = with.token.as_deref().ok_or_else(|| {
        Error::invalid("`token` is empty")
            .hint("Store it: flowsmith credentials set SLACK_BOT_TOKEN")
    })?;
    if with.channel.is_none() {
        return Err(Error::invalid("the message has no `channel`").hint("Give its name or its id."));
    }
    let mut url =
        http::service(reach, with.api.as_deref(), "SLACK_API_URL", "https://slack.com/api")?;
    url.set_path(&format!("{}/chat.postMessage", url.path().trim_end_matches('/')));
    let (status, answer) =
        send(Request::new(Method::POST, url).bearer(token)?, &with, reach).await?;
    let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
    let refusal = (!status.is_success() || answer["ok"] != true).then(|| {
        let notes = answer["response_metadata"]["messages"].as_array().into_iter().flatten();
        let notes = notes.filter_map(Value::as_str).take(3);
        let first = refusal(status, answer["error"].as_str().unwrap_or_default());
        notes.fold(first, |all, note| format!("{all} {}", note.replace(char::is_control, " ")))
    });
    Ok(done(status, &answer, refusal))
}

async fn send(request: Request, with: &Params, reach: &Reach) -> Result<(StatusCode, Vec<u8>)> {
    // Following a redirect would fetch some page, and post nothing.
    let is_final = |status: StatusCode| status.is_redirection();
    let response = Web::new(reach).send(request.json(&with.message()?), is_final).await?;
    Ok((response.status(), http::body(response, 1).await?))
}

impl Params {
    fn message(&self) -> Result<Value> {
        if self.text.as_ref().is_some_and(|text| text.chars().count() > MAX_CHARACTERS) {
            let message = format!("`text` is over Slack's {MAX_CHARACTERS} characters");
            return Err(Error::invalid(message).hint("Send it as several messages."));
        }
        // YAML reads a bare timestamp as a number, which loses its last zeroes.
        let thread = self.thread_ts.as_ref().map(|stamp| {
            let (seconds, rest) = stamp.trim().split_once('.').unwrap_or((stamp.trim(), ""));
            format!("{seconds}.{rest:0<6}")
        });
        let mut message = json!({
            "text": self.text,
            "channel": self.channel,
            "blocks": list(&self.blocks, "blocks")?,
            "attachments": list(&self.attachments, "attachments")?,
            "username": self.username,
            "icon_emoji": self.icon_emoji,
            "thread_ts": thread,
            "unfurl_links": self.unfurl_links,
        });
        if let Some(fields) = message.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        Ok(message)
    }
}

/// A list, which may come as the JSON that a command printed.
fn list(value: &Value, what: &str) -> Result<Value> {
    let value = match value.as_str().map(str::trim) {
        Some("") => Some(Value::Null),
        Some(text) => serde_json::from_str(text).ok(),
        None => Some(value.clone()),
    };
    let value = value.filter(|it| it.is_array() || it.is_null());
    value.ok_or_else(|| Error::invalid(format!("`{what}` must be a list, or the JSON of one")))
}

/// Only a bare code is quoted: a page might repeat the webhook's path.
fn refusal(status: StatusCode, code: &str) -> String {
    let is_code = code.len() < 64 && code.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
    let next = match code {
        "invalid_auth" | "not_authed" | "token_revoked" | "token_expired" | "account_inactive" => {
            " Store a new token."
        }
        "missing_scope" => " Give the app the scope chat:write.",
        "channel_not_found" | "not_in_channel" => " Check the channel, and invite the app to it.",
        "invalid_token" | "no_service" | "no_team" => " Store the address of a new webhook.",
        _ if is_code && !code.is_empty() => "",
        _ => {
            return format!(
                "the answer ({status}) does not say that Slack took the message. Check the address."
            );
        }
    };
    format!("Slack refused the message: {code}.{next}")
}

fn done(status: StatusCode, answer: &Value, failure: Option<String>) -> Done {
    let (ts, channel) = (&answer["ts"], &answer["channel"]);
    let data =
        json!({"ok": failure.is_none(), "ts": ts, "channel": channel, "code": status.as_u16()});
    Done { output: failure.clone().unwrap_or("Posted to Slack.".into()), data, failure }
}
