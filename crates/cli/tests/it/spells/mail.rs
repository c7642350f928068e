//! Slack, mail and HTTP through the real binary, with stored credentials and servers on loopback.

use flowsmith_testkit::services::{Dovecot, Graph, Site, Slack, reply};
use serde_json::json;

use crate::*;

const LETTER: &str = "From: li@example.com\nSubject: =?UTF-8?B?5Y+R56Wo?= $(touch marker)\n\
    Content-Type: text/csv; name=march.csv\n\n1,2";

const SPELL: &str = r##"
name: post-room
arguments:
  port: { type: number, required: true }
steps:
  - id: inbox
    type: imap
    config: { action: read-inbox, host: 127.0.0.1, port: "{args.port}", limit: 5, sinceDate: 2026-01-01 }
  - id: files
    type: imap
    config:
      { action: download-attachments, host: 127.0.0.1, port: "{args.port}", uid: "{inbox.emails.0.uid}", downloadDir: in }
  - { id: cloud, type: graph, config: { action: read-inbox, accessToken: "{credentials.GRAPH_ACCESS_TOKEN}" } }
  - { id: more, type: graph, config: { action: download-attachments, id: "{cloud.emails.1.id}", downloadDir: in } }
  - { id: found, type: outlook, config: { action: search, query: April } }
  - { id: older, type: outlook, config: { action: read-email, emailIndex: 1 } }
  - { id: newest, type: outlook, config: { action: download-attachments, downloadDir: in } }
  - id: answer
    type: outlook
    config: { action: send-email, to: "{inbox.emails.0.from}", subject: "Re: {older.email.subject}", body: "{older.email.body}" }
  - id: hook
    type: slack
    config: { action: post-webhook, text: "{inbox.totalEmails} new: {inbox.emails.0.subject}" }
  - id: post
    type: slack
    config: { action: post-message, channel: "#general", text: "{files.count} {cloud.emailsWithAttachments} {found.totalResults} {answer.sent}" }
  - id: thread
    type: slack
    config: { action: post-message, channel: "{post.channel}", threadTs: "{post.ts}", text: "{hook.status} {inbox.emails.0.hasAttachments}" }
"##;

fn store(world: &World, name: &str, value: &str) {
    world.write("../value", value);
    world.sh(&format!("flowsmith credentials set {name} < ../value; rm ../value"));
}

/// Neither in what was printed nor in the data folder.
fn is_nowhere(world: &World, secrets: &str) {
    world.run(&format!("grep -rlE '{secrets}' \"$FLOWSMITH_HOME\" ../printed")).exits(1);
}

#[test]
fn a_spell_reads_mail_answers_it_and_tells_slack() {
    let (mut world, imap, graph, slack) =
        (world(), Dovecot::start(), Graph::start(), Slack::start());
    imap.deliver(1_772_323_200, LETTER);
    graph.deliver(
        "2026-04-01T08:00:00Z",
        "April",
        "Pay soon",
        &[json!({"name": "april.csv", "content": "3,4"})],
    );
    graph.deliver(
        "2026-05-01T08:00:00Z",
        "May",
        "Paid",
        &[json!({"name": "may.csv", "content": "5,6"})],
    );
    world.env.insert("SLACK_API_URL".into(), slack.api().into());
    world.env.insert("GRAPH_API_URL".into(), graph.api().into());
    store(&world, "IMAP_USER", Dovecot::USER);
    store(&world, "IMAP_PASSWORD", Dovecot::PASSWORD);
    store(&world, "GRAPH_ACCESS_TOKEN", Graph::TOKEN);
    store(&world, "SLACK_BOT_TOKEN", Slack::TOKEN);
    store(&world, "SLACK_WEBHOOK_URL", &slack.webhook());
    // The daemon runs by now, so only the run knows this.
    world.env.insert("SSL_CERT_FILE".into(), imap.authority().into());
    world.write("../spell.yaml", SPELL);
    let cast = format!("flowsmith spell cast -f ../spell.yaml --arg port={}", imap.tls_port);

    world.sh(&format!("{cast} --dry-run"));
    assert!(graph.site.heard().is_empty() && slack.site.heard().is_empty());
    world.write("../printed", &world.run(&cast).exits(0).to_string());

    assert_eq!(
        world.sh("grep -r . in | sort"),
        "in/april.csv:3,4\nin/march.csv:1,2\nin/may.csv:5,6"
    );
    let sent = json!({
        "subject": "Re: April", "body": {"contentType": "Text", "content": "Pay soon"},
        "toRecipients": [{"emailAddress": {"address": "li@example.com"}}],
    });
    assert_eq!(graph.sent(), [sent]);
    let posted = [
        json!({"text": "1 new: 发票 $(touch marker)"}),
        json!({"text": "1 2 1 true", "channel": "#general"}),
        json!({"text": "200 true", "channel": "C1", "thread_ts": "1700000000.000200"}),
    ];
    assert_eq!((slack.posted(), imap.seen()), (posted.into(), 0));
    is_nowhere(&world, "dummy.(slack|graph|webhook|.?.imap)");
}

#[test]
fn a_workflow_passes_one_answer_to_the_next_request_within_its_scope() {
    let world = world();
    let other = Site::start(|_| reply(200, &[], ""));
    let away = other.url("/");
    let site = Site::start(move |heard| match heard.uri.path() {
        "/away" => reply(302, &[("location", &away)], ""),
        "/items" => {
            reply(201, &[], json!({"id": 7, "echo": heard.header("authorization")}).to_string())
        }
        path => reply(200, &[], format!("{path}?{}", heard.uri.query().unwrap_or_default())),
    });
    store(&world, "API_TOKEN", "dummy-api-token");
    let url = site.url("");
    world.workflow(&format!(
        r#"isolation: none
needs: {{net: ["{url}"], "fs:write": [out], credentials: [API_TOKEN]}}
steps:
  - id: make
    action: http.request
    with:
      url: {url}/items
      headers: {{Authorization: "Bearer {{{{ credentials.API_TOKEN }}}}"}}
      json: {{name: 项目, tags: [1, true]}}
      expect: [200, 201]
  - id: fetch
    action: http.request
    with:
      url: "{url}/items/{{{{ steps.make.json.id }}}}"
      query: {{code: "{{{{ steps.make.code }}}}"}}
      save_to: out/item.txt
  - {{id: away, action: http.request, with: {{url: "{url}/away"}}}}
"#
    ));
    let said = world.run("flowsmith run -w flow").exits(1).says("`net` does not allow 127.0.0.1:");
    world.write("../printed", &said.to_string());
    let heard = &site.heard()[0];
    assert_eq!(heard.header("authorization"), Some("Bearer dummy-api-token"));
    assert_eq!(heard.json(), json!({"name": "项目", "tags": [1, true]}));
    assert_eq!(world.sh("cat out/item.txt"), "/items/7?code=201");
    assert!(other.heard().is_empty());
    is_nowhere(&world, "dummy-api-token");
}
