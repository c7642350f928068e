//! Reading, editing, labelling, commenting on and closing issues.

use super::*;

#[tokio::test]
async fn an_issue_comes_with_all_its_comments_and_sub_issues_or_only_the_fields_asked_for() {
    let site = Site::new();
    let hub = &site.hub;
    let (epic, story) = (hub.issue("分页", "a\r\nb"), hub.issue("Story", ""));
    hub.label(epic, "epic");
    hub.sub_issue(epic, story);
    hub.close(story);
    (1..=205).for_each(|at| hub.comment(epic, "eve", &at.to_string()));
    let issue = site.data("issue", json!({"issue": "#1"})).await;
    assert_eq!([&issue["title"], &issue["body"], &issue["state"]], ["分页", "a\r\nb", "OPEN"]);
    assert_eq!(issue["labels"][0]["name"], "epic");
    assert_eq!(
        each(&issue["comments"], "body"),
        (1..=205).map(|at| at.to_string()).collect::<Value>()
    );
    assert_eq!(
        issue["sub_issues"],
        json!([{"number": 2, "title": "Story", "state": "CLOSED", "url": hub.url(2), "repo": "acme/api"}])
    );
    let before = hub.requests().len();
    let few = site.data("issue", json!({"issue": "2.0", "fields": "body, labelNames"})).await;
    assert_eq!(few, json!({"body": "", "label_names": []}));
    assert_eq!(hub.requests().len(), before + 1);
}

#[tokio::test]
async fn values_stay_text() {
    let site = Site::new();
    site.hub.issue("Paging", "");
    let labels = ["--web", "a/b, c?#", "{owner} :repo", "100% 页+", "kept"];
    let with =
        json!({"issue": 1, "title": "--title=$(touch x) {repo}", "body": "@a.txt", "add": labels});
    assert_eq!(site.data("edit", with).await["label_names"], json!(labels));
    assert_eq!(site.data("edit", json!({"issue": 1, "body": ""})).await["updated"], false);
    let issue = site.hub.get(1);
    assert_eq!([&issue["title"], &issue["body"]], ["--title=$(touch x) {repo}", "@a.txt"]);
    let with = json!({"issue": 1, "remove": ["--WEB", labels[1], labels[2], labels[3], "absent", ""], "add": "KEPT"});
    assert_eq!(site.data("label", with.clone()).await["updated"], true);
    assert_eq!(each(&site.hub.get(1)["labels"], "name"), json!(["kept"]));
    assert_eq!(site.data("label", with).await["updated"], false);
}

#[tokio::test]
async fn a_marked_comment_is_updated_and_a_copy_of_its_marker_is_left_alone() {
    let site = Site::new();
    site.hub.issue("Paging", "");
    let copy = "mine\n\n<!-- flowsmith:plan -->";
    site.hub.comment(1, "eve", copy);
    let say = |body, marker| json!({"issue": 1, "body": body, "marker": marker});
    site.hub.fail("POST", Fault::Lost);
    site.fails("comment", say("one", "plan"), "502").await;
    assert_eq!(site.data("comment", say("two", "plan")).await["updated"], true);
    assert_eq!(site.data("comment", say("three", "a --> b")).await["updated"], false);
    assert_eq!(
        site.hub.comments(1),
        [copy, "two\n\n<!-- flowsmith:plan -->", "three\n\n<!-- flowsmith:a%20--%3E%20b -->"]
    );
}

#[tokio::test]
async fn closing_twice_closes_and_comments_once() {
    let site = Site::new();
    site.hub.issue("Paging", "");
    for is_first in [true, false] {
        let closed =
            site.data("close", json!({"issue": 1, "body": "No.", "reason": "Not planned"})).await;
        assert_eq!(closed, json!({"updated": is_first, "number": 1, "state": "CLOSED"}));
    }
    assert_eq!(site.hub.get(1)["state_reason"], "not_planned");
    assert_eq!((site.hub.comments(1).len(), site.hub.writes().len()), (1, 2));
}
