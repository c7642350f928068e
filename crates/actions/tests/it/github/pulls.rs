//! Opening, finding and merging pull requests.

use super::*;

const MERGE: &str = "PUT /repos/acme/api/pulls/";

#[tokio::test]
async fn a_branch_gets_one_pull_request_even_if_the_answer_is_lost() {
    let site = Site::new();
    site.fails("propose", json!({"title": "x", "head": "unpushed"}), "Push the branch unpushed")
        .await;
    site.push("fix/页#1", "a.txt", "new");
    site.hub.pull("eve:fix/页#1", "main");
    site.hub.fail("POST /repos/acme/api/pulls", Fault::Lost);
    for title in ["Paging", "Again"] {
        let opened =
            site.data("propose", json!({"title": title, "body": "@a.txt", "add": "ready"})).await;
        assert_eq!((&opened["pr_number"], &opened["pr_url"]), (&json!(2), &json!(site.hub.url(2))));
    }
    let [_, own] = &site.hub.pulls()[..] else { panic!("one is the fork's and one is ours") };
    assert_eq!(
        [&own["title"], &own["body"], &own["labels"][0]["name"]],
        ["Paging", "@a.txt", "ready"]
    );
}

#[tokio::test]
async fn pull_requests_are_found_by_branch_words_state_and_the_issue_they_close() {
    let site = Site::new();
    for (branch, body) in [("one", "Closes #12, a story of #5."), ("one-more", "(fixes: #5)")] {
        site.push(branch, branch, "new");
        site.data("propose", json!({"title": format!("Add {branch}"), "body": body})).await;
    }
    site.hub.pull("eve:one", "main");
    site.data("edit", json!({"pr": 3, "body": "Closes #5"})).await;
    site.data("merge", json!({"head": "one"})).await;
    site.fails("find", json!({"head": ""}), "`head` is missing or empty").await;
    for (with, found) in [
        (json!({}), json!([3, 2])),
        (json!({"limit": 1}), json!([3])),
        (json!({"head": "one"}), json!([])),
        (json!({"state": "MERGED"}), json!([1])),
        (json!({"state": "all", "head": "one", "search": "add"}), json!([1])),
        (json!({"state": "all", "closes": 12}), json!([1])),
        (json!({"state": "all", "closes": "5"}), json!([2])),
        (json!({"state": "all", "closes": 1}), json!([])),
    ] {
        assert_eq!(each(&site.data("find", with.clone()).await["prs"], "number"), found, "{with}");
    }
}

#[tokio::test]
async fn each_method_merges_in_its_own_way_and_only_once() {
    for (method, log) in [
        ("squash", "work (#1)\nlater\nfirst"),
        ("rebase", "two\none\nlater\nfirst"),
        ("merge", "Merge pull request #1 from acme/work\nlater\nfirst"),
    ] {
        let site = Site::new();
        site.push("work", "b.txt", "one");
        let head = site.push("work", "b.txt", "two");
        site.push("main", "a.txt", "later");
        site.hub.pull("work", "main");
        if method == "squash" {
            site.hub.undecided(1);
            site.hub.fail(MERGE, Fault::Lost);
        }
        for _ in 0..2 {
            let merged =
                site.data("merge", json!({"pr": 1, "method": method, "commit": head})).await;
            assert_eq!(merged["commit"], site.hub.git(&["rev-parse", "main"]));
        }
        assert_eq!(site.hub.git(&["log", "--first-parent", "--format=%s", "main"]), log);
        assert_eq!(site.hub.git(&["show", "main:a.txt", "main:b.txt"]), "later\ntwo");
        assert_eq!((site.count(MERGE), site.hub.git(&["branch"])), (1, "* main".into()));
    }
}

#[tokio::test]
async fn an_administrator_gets_past_protection_only_when_told_to() {
    let site = Site::new();
    site.push("work", "b.txt", "one");
    site.push("main", "a.txt", "later");
    site.hub.pull("work", "main");
    let checks = || vec!["test".to_owned()];
    for (rules, why) in [
        (Protection { reviews: 1, ..Default::default() }, "check or review is missing"),
        (Protection { checks: checks(), ..Default::default() }, "check or review is missing"),
        (Protection { checks: checks(), strict: true, ..Default::default() }, "up to date"),
        (Protection::default(), "merge queue"),
    ] {
        site.hub.rule("merge_queue");
        site.hub.protect("main", rules);
        site.fails("merge", json!({"pr": 1, "admin": "false"}), why).await;
    }
    assert_eq!(site.hub.writes(), [""; 0]);
    site.hub.protect("main", Protection { reviews: 1, enforce_admins: true, ..Default::default() });
    site.fails("merge", json!({"pr": 1, "admin": true}), "answered 405").await;
    site.hub.protect("main", Protection { reviews: 1, ..Default::default() });
    site.data("merge", json!({"pr": 1, "admin": true, "delete_branch": false})).await;
    assert_eq!(site.hub.git(&["show", "main:b.txt", "work:b.txt"]), "one\none");
}

#[tokio::test]
async fn only_the_commit_that_was_checked_is_merged_and_no_later_one_is_lost() {
    let site = Site::new();
    let checked = site.push("work", "b.txt", "one");
    site.hub.pull("work", "main");
    let later = site.push("work", "b.txt", "two");
    site.fails("merge", json!({"pr": 1, "commit": checked}), "which was checked").await;
    let (hub, back) = (site.hub.clone(), checked.clone());
    site.hub.before(MERGE, move || drop(hub.git(&["update-ref", "refs/heads/work", &back])));
    site.fails("merge", json!({"pr": 1, "commit": later}), "answered 409").await;

    site.data("merge", json!({"pr": 1, "commit": checked[..8], "delete_branch": false})).await;
    site.sh("git push -q origin work");
    site.fails("merge", json!({"pr": 1, "commit": later}), "which was checked").await;
    let again = site.run("merge", json!({"pr": 1})).await.unwrap();
    assert_eq!(again.output, "#1 was already merged. Its branch stays: it has newer commits");
    assert_eq!(site.hub.git(&["show", "main:b.txt", "work:b.txt"]), "one\ntwo");
}

#[tokio::test]
async fn a_draft_a_conflict_and_a_method_that_is_off_are_named() {
    let site = Site::new();
    site.push("draft", "b.txt", "one");
    site.data("propose", json!({"title": "Draft", "draft": true})).await;
    site.fails("merge", json!({"pr": 1, "admin": true}), "is a draft").await;
    site.push("work", "a.txt", "mine");
    site.hub.pull("work", "main");
    site.hub.set("allow_squash_merge", false);
    site.fails("merge", json!({"pr": 2}), "Squash merges are not allowed").await;
    site.push("main", "a.txt", "theirs");
    site.fails("merge", json!({"pr": 2}), "conflicts with main").await;
    let said = site.data("feedback", json!({"pr": 2})).await;
    assert_eq!([&said["conflicts"], &said["needs_work"], &said["can_merge"]], [true, true, false]);
}
