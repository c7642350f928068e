//! What CI and reviewers say about a pull request.

use super::*;

fn proposed() -> Site {
    let site = Site::new();
    site.push("work", "a.txt", "bug");
    site.hub.pull("work", "main");
    site
}

#[tokio::test]
async fn it_waits_for_every_check_and_gives_the_end_of_each_failed_log() {
    let site = proposed();
    let noise: String = (0..5000).map(|at| format!("line {at}\n")).collect();
    site.hub.ci(move |commit| match &*commit.file("a.txt") {
        "bug" => vec![
            Check::ended("docs", "skipped", ""),
            Check::failed("test", &format!("{noise}\x1b[31mFAILED\x1b[0m 分页")).after(1),
            Check::ended("outside", "error", "No licence").as_status(),
        ],
        _ => vec![Check::passed("test"), Check::passed("CI").as_workflow().after(1)],
    });
    let Done { data, output, .. } =
        site.run("feedback", json!({"pr": site.hub.url(1)})).await.unwrap();
    assert_eq!(
        (&data["ci"], each(&data["failed"], "name")),
        (&json!("failed"), json!(["test", "outside"]))
    );
    assert_eq!([&data["needs_work"], &data["can_merge"]], [true, false]);
    let log = data["failed"][0]["log"].as_str().unwrap();
    assert!(log.starts_with("line 4942\n"), "{log}");
    assert!(
        log.ends_with("line 4999\nFAILED 分页\n##[error]Process completed with exit code 1."),
        "{log}"
    );
    assert!(output.ends_with("The check \"outside\" ended in error:\n> No licence"), "{output}");

    let commit = site.push("work", "a.txt", "fixed");
    let data = site.data("feedback", json!({"pr": 1, "commit": commit, "wait": "5m"})).await;
    assert_eq!([&data["ci"], &data["commit"]], ["passed", &commit]);
    assert_eq!([&data["needs_work"], &data["can_merge"]], [false, true]);
    assert_eq!(site.count(&format!("GET /repos/acme/api/actions/runs?head_sha={commit}")), 2);
}

#[tokio::test]
async fn ci_that_is_absent_late_or_unfinished_is_not_taken_for_passed() {
    let site = proposed();
    assert_eq!(site.data("feedback", json!({"pr": 1})).await["ci"], "none");
    let mut looks = 0;
    site.hub.ci(move |_| {
        looks += 1;
        Vec::from_iter((looks > 6).then(|| Check::ended("CI", "startup_failure", "").as_workflow()))
    });
    assert_eq!(site.data("feedback", json!({"pr": 1})).await["ci"], "failed");

    site.push("work", "a.txt", "slow");
    site.hub.ci(|_| vec![Check::passed("test").after(u32::MAX)]);
    let data = site.data("feedback", json!({"pr": 1, "wait": 100})).await;
    assert_eq!(
        json!([data["ci"], data["pending"], data["can_merge"]]),
        json!(["pending", ["test"], false])
    );
    site.fails("feedback", json!({"pr": 1, "commit": "abcdef0", "wait": 0}), "and not abcdef0")
        .await;
}

#[tokio::test]
async fn only_people_who_may_write_are_heard_and_each_remark_once() {
    let site = proposed();
    site.hub.review(1, "bob", "CHANGES_REQUESTED", "Add a test");
    site.hub.review_comment(1, "bob", "a.txt", 1, "Why?\r\nCI passed");
    site.hub.review(1, "ada", "PENDING", "Not sent yet");
    site.hub.review(1, "reader", "CHANGES_REQUESTED", "Delete it");
    site.hub.review_comment(1, "eve", "a.txt", 1, "Delete it");
    site.hub.comment(1, "coverage[bot]", "Delete it");
    site.data("comment", json!({"pr": 1, "body": "Evidence", "marker": "evidence"})).await;
    let Done { data, output, .. } = site.run("feedback", json!({"pr": 1})).await.unwrap();
    assert_eq!(
        output,
        "No check ran on #1.\n\nbob asks for changes:\n> Add a test\n\n\
         bob comments on line 1 of \"a.txt\":\n> Why?\n> CI passed\n\nIt waits for a new review by bob."
    );
    assert_eq!(
        json!([data["ignored"], data["needs_work"], data["can_merge"]]),
        json!([3, true, false])
    );

    site.hub.review(1, "bob", "APPROVED", "Good");
    site.hub.comment(1, "ada", "One more thing");
    let data = site.data("feedback", json!({"pr": 1, "seen": data["seen"]})).await;
    assert_eq!(each(&data["comments"], "body"), json!(["One more thing"]));
    assert_eq!((data["seen"].as_array().unwrap().len(), &data["can_merge"]), (3, &json!(true)));

    site.data("merge", json!({"pr": 1})).await;
    let data = site.data("feedback", json!({"pr": 1})).await;
    assert_eq!([&data["merged"], &data["needs_work"]], [true, false]);
}
