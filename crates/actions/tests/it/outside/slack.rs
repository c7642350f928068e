//! `slack.webhook` and `slack.post`.

use flowsmith_testkit::services::{Slack, reply};
use serde_json::json;

use super::{Step, merged};

#[tokio::test]
async fn a_webhook_posts_once_through_a_rate_limit() {
    let slack = Slack::start();
    slack.site.next(reply(429, &[("retry-after", "0")], "rate_limited"));
    let with = json!({"url": slack.webhook(), "text": "完成 \"a\"\nb", "blocks": r#"[{"type": "divider"}]"#, "channel": null});
    let data = Step::new().gives("slack.webhook", with).await;
    assert_eq!(data, json!({"ok": true, "code": 200, "ts": null, "channel": null}));
    assert_eq!(slack.posted(), [json!({"text": "完成 \"a\"\nb", "blocks": [{"type": "divider"}]})]);
}

#[tokio::test]
async fn a_webhook_fails_unless_slack_took_the_message_and_keeps_its_address_secret() {
    let (slack, step) = (Slack::start(), Step::new());
    let with = json!({"url": slack.site.url("/services/hush"), "text": "hi"});
    step.fails("slack.webhook", with.clone(), "no_service. Store the address").await;
    for answer in [reply(302, &[("location", "/")], ""), reply(200, &[], "<p>/services/hush</p>")] {
        slack.site.next(answer);
        let told = step.fails("slack.webhook", with.clone(), "does not say that Slack took").await;
        assert!(!told.contains("hush"));
    }
    for (more, words) in [
        (json!({"text": "字".repeat(40_001)}), "40000"),
        (json!({"blocks": "{"}), "must be a list"),
    ] {
        step.fails("slack.webhook", merged(with.clone(), more), words).await;
    }
    assert_eq!(slack.site.heard().len(), 3);
}

#[tokio::test]
async fn a_post_gives_the_stamp_that_a_reply_takes() {
    let slack = Slack::start();
    let step = Step::new().env("SLACK_API_URL", slack.api() + "/");
    let with =
        json!({"token": format!("{}\r\n", Slack::TOKEN), "channel": "#general", "text": "42"});
    let data = step.gives("slack.post", with.clone()).await;
    assert_eq!(data, json!({"ok": true, "code": 200, "ts": "1700000000.000100", "channel": "C1"}));
    step.gives(
        "slack.post",
        merged(with, json!({"thread_ts": "1700000000.0001", "unfurl_links": false})),
    )
    .await;
    let reply = json!({"channel": "#general", "text": "42", "thread_ts": data["ts"], "unfurl_links": false});
    assert_eq!(slack.posted()[1], reply);
}

#[tokio::test]
async fn a_post_that_is_refused_with_a_200_fails() {
    let (slack, step) = (Slack::start(), Step::new());
    let with = json!({"api": slack.api(), "token": Slack::TOKEN, "channel": "C1", "text": "hi"});
    for (more, words) in [
        (json!({"token": "stale"}), "invalid_auth. Store a new token"),
        (json!({"channel": "#gone"}), "channel_not_found"),
        (json!({"text": null}), "no_text"),
        (json!({"channel": null}), "no `channel`"),
        (json!({"api": slack.api().replace("127.0.0.1", "0.0.0.0")}), "unencrypted"),
    ] {
        step.fails("slack.post", merged(with.clone(), more), words).await;
    }
    assert_eq!((slack.site.heard().len(), slack.posted().len()), (3, 0));
}
