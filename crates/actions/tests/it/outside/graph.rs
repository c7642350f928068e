//! The `graph` actions.

use std::{fs, os::unix::fs::symlink, path::Path};

use flowsmith_testkit::services::{Graph, reply};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{Step, each, merged};

fn with(graph: &Graph, more: Value) -> Value {
    merged(json!({"api": graph.api(), "token": Graph::TOKEN}), more)
}

fn inbox() -> Graph {
    let graph = Graph::start();
    for day in [3, 1, 5, 2, 4] {
        graph.deliver(
            &format!("2026-03-0{day}T10:00:00Z"),
            &format!("day {day}"),
            "Hello\r\n there",
            &[],
        );
    }
    graph
}

fn file(name: &str, content: &str) -> Value {
    json!({"name": name, "content": content})
}

#[tokio::test]
async fn the_newest_are_read_across_pages_and_no_further() {
    let (graph, step) = (inbox(), Step::new());
    graph.site.next(reply(429, &[("retry-after", "0")], ""));
    let data = step.gives("graph.read", with(&graph, json!({"limit": 3, "since": null}))).await;
    assert_eq!(each(&data, "subject"), json!(["day 5", "day 4", "day 3"]));
    let newest = json!({
        "id": "AAMk/2+x=", "uid": null, "index": 0, "subject": "day 5", "from": "bo@example.com", "from_name": "Bo",
        "to": ["ada@example.com"], "cc": [], "date": "2026-03-05T10:00:00Z", "preview": "Hello there",
        "is_read": false, "has_attachments": false, "attachments": [],
    });
    assert_eq!((&data["emails"][0], &data["newest_timestamp"]), (&newest, &newest["date"]));
    assert_eq!(graph.site.heard().iter().filter(|it| it.query().contains_key("$skip")).count(), 1);

    let data =
        step.gives("graph.read", with(&graph, json!({"since": "2026-03-04T18:00+08:00"}))).await;
    assert_eq!([&data["total_emails"], &data["total_before_filter"]], [2, 5]);
    let filter = graph.site.heard().iter().find_map(|it| it.query().remove("$filter"));
    assert_eq!(filter.unwrap(), "receivedDateTime ge 2026-03-04T10:00:00Z");
}

#[tokio::test]
async fn a_search_stays_one_value() {
    let (graph, step) = (inbox(), Step::new());
    let words = r#"发票 "a\b" & $top=1 + it's #1"#;
    graph.deliver("2026-01-01T00:00:00Z", words, "old", &[]);
    graph.deliver("2026-02-01T00:00:00Z", words, "new", &[]);
    let data = step.gives("graph.read", with(&graph, json!({"query": words}))).await;
    assert_eq!((each(&data, "preview"), &data["query"]), (json!(["new", "old"]), &json!(words)));
    let data = step
        .gives("graph.read", with(&graph, json!({"query": words, "since": "2026-01-15"})))
        .await;
    assert_eq!([&data["total_results"], &data["total_before_filter"]], [1, 2]);
}

#[tokio::test]
async fn one_email_is_got_by_its_index_or_its_id() {
    let graph = inbox();
    let step = Step::new().env("GRAPH_API_URL", graph.api());
    let email =
        step.gives("graph.get", json!({"token": Graph::TOKEN, "index": "3"})).await["email"].take();
    assert_eq!((&email["subject"], &email["index"]), (&json!("day 2"), &json!(3)));
    assert_eq!(email["body"], "Hello there");
    let again = step.gives("graph.get", with(&graph, json!({"id": email["id"]}))).await;
    assert_eq!(again["email"]["subject"], "day 2");
    assert_eq!(step.gives("graph.get", with(&graph, json!({}))).await["email"]["subject"], "day 5");
}

#[tokio::test]
async fn a_failure_names_its_cause() {
    let (graph, step) = (inbox(), Step::new());
    for (action, more, words) in [
        (
            "graph.read",
            json!({"token": "stale"}),
            "InvalidAuthenticationToken: The token is expired. A token lasts",
        ),
        ("graph.read", json!({"limit": 501}), "from 1 to 500"),
        ("graph.read", json!({"since": "03/04/2026"}), "Write it as 2026-03-31"),
        ("graph.read", json!({"since": "2026-01-01 or true"}), "no date"),
        ("graph.get", json!({"index": 5}), "no email at index 5: 5 found"),
        ("graph.get", json!({"id": "../mailFolders/inbox"}), "ErrorItemNotFound"),
        ("graph.get", json!({"id": ".."}), "no id"),
        ("graph.get", json!({"index": "-1"}), "`index` must be a whole number"),
        (
            "graph.send",
            json!({"to": "\"A <a@example.com>, \"B <b@example.com>"}),
            "no email address",
        ),
        ("graph.send", json!({"to": "\"a@example.com, B <b@example.com>"}), "no email address"),
        ("graph.send", json!({"to": " , "}), "no recipient"),
        ("graph.send", json!({"to": "a@example.com b@example.com"}), "no email address"),
    ] {
        step.fails(action, with(&graph, more), words).await;
    }
    for action in ["graph.read", "graph.send"] {
        graph.site.next(reply(200, &[], "<html>Sign in</html>"));
        step.fails(action, with(&graph, json!({"to": "a@example.com"})), "is not Graph's").await;
    }
}

#[tokio::test]
async fn the_token_follows_no_link_to_another_origin() {
    let (graph, other, step) = (inbox(), inbox(), Step::new());
    let link = other.api() + "/me/messages";
    graph.site.next(reply(200, &[], json!({"value": [], "@odata.nextLink": link}).to_string()));
    step.fails("graph.read", with(&graph, json!({})), "another origin").await;
    graph.site.next(reply(307, &[("location", &link)], ""));
    step.fails("graph.read", with(&graph, json!({})), "307").await;
    assert!(other.site.heard().is_empty());
}

#[tokio::test]
async fn an_email_is_sent_once_to_each_recipient() {
    let graph = Graph::start();
    graph.site.next(reply(429, &[("retry-after", "0")], ""));
    // As the engine hands on one text.
    let cut = Vec::from_iter("\"Li, Bo\" <bo@example.com>; cy@example.com".split(','));
    let more = json!({"to": cut, "subject": "周报\r\nBcc: x", "body": "<b>a</b>"});
    assert_eq!(Step::new().gives("graph.send", with(&graph, more)).await, json!({"sent": true}));
    let to =
        ["bo@example.com", "cy@example.com"].map(|it| json!({"emailAddress": {"address": it}}));
    let body = json!({"contentType": "Text", "content": "<b>a</b>"});
    assert_eq!(
        graph.sent(),
        [json!({"subject": "周报  Bcc: x", "body": body, "toRecipients": to})]
    );
}

#[tokio::test]
async fn attachments_stay_in_their_folder_and_replace_nothing() {
    let (graph, step) = (inbox(), Step::within(&["127.0.0.1"], &["in"]));
    let kind = |name: &str| json!({"@odata.type": format!("#microsoft.graph.{name}Attachment")});
    let attachments = [
        file("../../a.txt", "1"),
        file(r"C:\x\a.txt", "2"),
        file("link", "3"),
        file(".envrc", "4"),
        file("..", "5"),
        merged(file("Fwd", "6"), kind("item")),
        merged(json!({"name": "in the cloud"}), kind("reference")),
        merged(file("logo.png", "7"), json!({"isInline": true, "contentType": "image/png"})),
    ];
    graph.deliver("2026-03-04T12:00:00Z", "files", "", &attachments);
    let folder = step.reach.folder.join("in");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("a.txt"), "mine").unwrap();
    symlink("../target", folder.join("link")).unwrap();
    let files = [
        "Fwd.eml=6",
        "a (2).txt=1",
        "a (3).txt=2",
        "a.txt=mine",
        "attachment=5",
        "envrc=4",
        "link (2)=3",
        "link=",
    ];
    for more in [json!({"folder": "in", "index": 1}), json!({"folder": "in"})] {
        let data = step.gives("graph.download", with(&graph, more)).await;
        assert_eq!([&data["count"], &data["emails_with_attachments"]], [6, 1]);
        assert_eq!(data["downloaded"][0], json!(folder.join("a (2).txt")));
        assert_eq!(step.files("in"), files);
    }
    step.fails("graph.download", with(&graph, json!({"folder": "out"})), "does not allow out")
        .await;
    assert_eq!(step.files(""), ["in="]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_name_becomes_a_visible_file_of_its_own(
        names in prop::collection::vec("[./\\\\ \\x00\\n~a\u{202e}-]{0,6}|\\PC{0,200}(\\.\\PC{0,9})?", 12),
    ) {
        let (graph, step) = (Graph::start(), Step::new());
        let files: Vec<_> = names.iter().zip(0..).map(|(name, n)| file(name, &n.to_string())).collect();
        graph.deliver("2026-03-04T12:00:00Z", "files", "", &files);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let data = runtime.block_on(step.gives("graph.download", with(&graph, json!({}))));
        for number in 0..names.len() {
            let path = Path::new(data["downloaded"][number].as_str().unwrap());
            prop_assert_eq!(path.parent().unwrap(), step.reach.folder.join("attachments"));
            prop_assert!(!path.file_name().unwrap().to_str().unwrap().starts_with(['.', '-']));
            prop_assert_eq!(fs::read_to_string(path).unwrap(), number.to_string());
        }
    }
}
