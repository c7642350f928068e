//! Shows that the mocks speak as the platforms do: a bot made with each one's SDK works against them.

#![expect(clippy::disallowed_methods, reason = "the child is waited for, outside any runtime")]

use std::process::{Command, Stdio};

use flowsmith_testkit::{
    chat::Chat,
    chat_sdks,
    real::{is_isolated, isolated_with},
};

use super::on_each;

#[test]
fn the_sdks_accept_the_mocks() {
    let variables = if is_isolated() { vec![] } else { vec![("NODE_PATH", chat_sdks().into())] };
    assert!(isolated_with(&variables, || {
        on_each(converse);
        true
    }));
}

fn converse(name: &str, chat: Chat) {
    let script = format!("{}/src/platform/tests/{name}.cjs", env!("CARGO_MANIFEST_DIR"));
    // It ends when its input does, also after a panic here.
    let mut bot = Command::new("node")
        .args([&script, chat.url(), chat.id(), chat.secret()])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let ann = chat.person_id("Ann");

    chat.say("Ann", "你好 😀");
    let answer = chat.next("Ann");
    assert_eq!(answer.text, format!("{ann} said 你好 😀"));
    chat.click("Ann", &answer, "Approve");
    assert!(chat.next("Ann").text.ends_with(" approve g1"));
    chat.until_acknowledged();

    chat.say_in_group("Ann", "/status");
    let answer = chat.next(Chat::GROUP).text;
    assert!(answer.starts_with(&ann) && answer.contains("/status"), "{answer}");
    chat.until_acknowledged();
    assert_eq!(chat.refusals(), [""; 0]);

    chat.say("Ann", "too long");
    let refusal = chat.until("Ann", "refused").text;
    assert!(
        ["460101", "message is too long", "230025"].iter().any(|it| refusal.ends_with(it)),
        "{refusal}"
    );
    assert!(bot.wait().unwrap().success());
}
