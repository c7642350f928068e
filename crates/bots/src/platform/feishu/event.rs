//! Reads a message or a click out of one of Feishu's events.

use serde_json::Value;

use crate::platform::{
    Said,
    api::{list, text, time},
};

/// `None` for what no person has addressed to the bot, whose id is `me`.
pub(super) fn said(given: &Value, me: &str) -> Option<Said> {
    let event = &given["event"];
    let (id, person, chat, is_group, words) = match text(&given["header"]["event_type"]) {
        "card.action.trigger" => {
            let value = &event["action"]["value"];
            (
                &given["header"]["event_id"],
                &event["operator"]["open_id"],
                &event["context"]["open_chat_id"],
                value["is_group"] != false,
                value["says"].as_str()?.to_owned(),
            )
        }
        "im.message.receive_v1" if event["sender"]["sender_type"] == "user" => {
            let message = &event["message"];
            let is_group = message["chat_type"] != "p2p";
            if is_group && list(&message["mentions"]).iter().all(|it| it["id"]["open_id"] != me) {
                return None;
            }
            let person = &event["sender"]["sender_id"]["open_id"];
            // One message may come in events with different ids.
            (&message["message_id"], person, &message["chat_id"], is_group, words(message, me))
        }
        _ => return None,
    };
    let private_chat = format!("open_id:{}", person.as_str()?);
    Some(Said {
        id: id.as_str()?.into(),
        person: text(person).into(),
        name: String::new(),
        chat: if is_group { format!("chat_id:{}", chat.as_str()?) } else { private_chat.clone() },
        private_chat,
        is_group,
        text: words.trim().into(),
        language: None,
        is_late: false,
    })
}

pub(super) fn sent_at(given: &Value) -> Option<u64> {
    time(&given["event"]["message"]["create_time"]).or(time(&given["header"]["create_time"]))
}

/// Without the mention of the bot, and with others by name.
fn words(message: &Value, me: &str) -> String {
    let content: Value = serde_json::from_str(text(&message["content"])).unwrap_or_default();
    let words = match text(&message["message_type"]) {
        "text" => text(&content["text"]).into(),
        // What has a list, code or styles arrives as rich text.
        "post" => {
            let lines =
                list(&content["content"]).iter().map(|it| list(it).iter().map(part).collect());
            let all: Vec<String> =
                [text(&content["title"]).into()].into_iter().chain(lines).collect();
            all.join("\n")
        }
        _ => String::new(),
    };
    let mut mentions: Vec<_> = list(&message["mentions"]).iter().collect();
    mentions.retain(|it| !text(&it["key"]).is_empty());
    // `@_user_1` is the start of `@_user_10`.
    mentions.sort_by_key(|it| std::cmp::Reverse(text(&it["key"]).len()));
    mentions.into_iter().fold(words, |words, it| {
        let is_me = it["id"]["open_id"] == me;
        let shown = if is_me { String::new() } else { format!("@{}", text(&it["name"])) };
        words.replace(text(&it["key"]), &shown)
    })
}

fn part(node: &Value) -> &str {
    text(&node[if node["tag"] == "at" { "user_id" } else { "text" }])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rich_text_is_read_and_a_picture_is_empty() {
        let read = |kind: &str, content: Value| {
            let mentions = json!([{"key": "@_user_1", "id": {"open_id": "me"}, "name": "Bot"},
                {"key": "@_user_10", "id": {"open_id": "bo"}, "name": "Bo"}]);
            let content = content.to_string();
            words(&json!({"message_type": kind, "content": content, "mentions": mentions}), "me")
        };
        assert_eq!(read("text", json!({"text": "@_user_1 ask @_user_10"})), " ask @Bo");
        let lines = json!([[{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": "run"}],
            [{"tag": "img"}, {"tag": "code_block", "text": "make"}]]);
        assert_eq!(read("post", json!({"title": "", "content": lines})), "\nrun\nmake");
        assert_eq!(read("image", json!({"image_key": "k"})), "");
    }
}
