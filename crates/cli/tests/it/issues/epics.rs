//! Epics: both strategies, through failures, kills and branch protection.

use std::sync::{Arc, Barrier};

use flowsmith_testkit::github::{Check, Protection};

use super::*;

/// Stories 1 to `count`, each of which writes its own file, and their epic.
fn epic_of(count: u64, own: Value) -> (World, GitHub) {
    let (world, hub) = project(json!([]));
    stories_do(&world, own);
    let boxes: String = (1..=count)
        .map(|n| format!("- [ ] #{} \r\n", hub.issue(&format!("Story {n}"), "Add a file.")))
        .collect();
    hub.issue("Three files", &format!("## Stories\r\n{boxes}"));
    (world, hub)
}

fn stories_do(world: &World, own: Value) {
    let story = |n| writes(&format!("Implement issue #{n},"), &format!("s{n}.txt"), "done");
    script(world, own.as_array().unwrap().iter().cloned().chain((1..=3).map(story)).collect());
}

/// Runs `command`, and kills the daemon just as GitHub gets `request`, which GitHub then carries out.
fn killed_at(world: &World, hub: &GitHub, request: &str, command: &str) {
    let meeting = Arc::new(Barrier::new(2));
    let theirs = meeting.clone();
    hub.before(request, move || {
        theirs.wait();
        theirs.wait();
    });
    let pid = world.daemon().unwrap();
    world.run(&format!("{command} --detach")).exits(0);
    let seen = std::thread::spawn({
        let meeting = meeting.clone();
        move || _ = meeting.wait()
    });
    flowsmith_testkit::world::until(request, || seen.is_finished());
    assert_eq!(world.daemon(), Some(pid));
    world.kill_daemon();
    meeting.wait();
}

fn column(all: &[Value], field: &str) -> Value {
    all.iter().map(|it| it[field].clone()).collect()
}

#[test]
fn an_epic_fails_on_its_second_story_is_killed_and_resumes_to_three_merges() {
    const EPIC: &str = "flowsmith epic 4 --strategy auto-merge --no-ticket";
    let (world, hub) = epic_of(3, json!([writes("Implement issue #2,", "s2.txt", "broken")]));
    world.write("a.txt", "mine\n");
    let before = checkout(&world);
    world.run(&format!("{EPIC} --dry-run")).exits(0).says("#3  Story 3");
    assert_eq!((hub.writes(), world.sh("git branch | wc -l")), (vec![], "1".into()));

    world.run(EPIC).exits(1).says("r2 (#1): ").says("r3 (#2) failed");
    let status = world.run("flowsmith epic status 4").exits(0);
    has(&status.stdout, &["closed", "failed in r3", "to do"]);
    assert_eq!(column(&hub.pulls(), "merged"), json!([true]));

    stories_do(&world, json!([]));
    killed_at(&world, &hub, "POST /repos/acme/api/pulls", EPIC);
    flowsmith_testkit::world::until("it is open", || hub.pulls().len() == 2);
    world.sh("flowsmith daemon start");
    killed_at(&world, &hub, "PUT /repos/acme/api/pulls/7/merge", EPIC);
    flowsmith_testkit::world::until("it is merged", || hub.pulls()[2]["merged"] == true);
    world.run(EPIC).exits(0);

    let pulls = hub.pulls();
    assert_eq!(column(&pulls, "title"), json!(["Story 1", "Story 2", "Story 3"]));
    assert_eq!(column(&pulls, "merged"), json!([true, true, true]));
    assert_eq!(hub.git(&["rev-list", "--count", "main"]).trim(), "5");
    has(
        &hub.git(&["ls-tree", "--name-only", text(&pulls[2]["head"]["sha"])]),
        &["s1.txt\ns2.txt\ns3.txt"],
    );
    assert_eq!(hub.requests().iter().filter(|it| it.ends_with("/merge")).count(), 3);
    assert_eq!(hub.get(4)["body"], "## Stories\r\n- [x] #1 \r\n- [x] #2 \r\n- [x] #3 \r\n");
    assert_eq!(hub.comments(4).len(), 3);
    assert_eq!(told(&world, "Research issue").len(), 3);
    assert_eq!((checkout(&world), world.sh("git worktree list | wc -l")), (before, "1".into()));

    let written = hub.writes();
    world.run(EPIC).exits(0);
    assert_eq!(hub.writes(), written);
}

#[test]
fn a_single_branch_is_proposed_once_and_closes_no_story_early() {
    const EPIC: &str = "flowsmith epic 2 --no-ticket";
    let fails =
        json!({"when": "Implement issue #3,", "do": [{"error": {"code": 1, "message": "no"}}]});
    let (world, hub) = epic_of(1, json!([fails]));
    for title in ["Story 3", "Story 4"] {
        hub.sub_issue(2, hub.issue(title, ""));
    }
    hub.close(4);
    world.run(&format!("{EPIC} --dry-run")).exits(0).says("! grep -l broken");
    world.sh("git switch -q --detach");
    let before = checkout(&world);
    world.run(&format!("{EPIC} --admin")).exits(2).says("auto-merge");
    world.run(EPIC).exits(1);
    assert!(hub.pulls().is_empty() && !text(&hub.get(2)["body"]).contains("[x]"));
    world.run("flowsmith epic reset 2 --dry-run").exits(0).says("Would discard r3");
    world
        .run("flowsmith epic reset 2")
        .exits(0)
        .says("Discarded r3")
        .says("epic/2-three-files keeps");

    stories_do(&world, json!([]));
    world.run(&format!("{EPIC}; {EPIC}")).exits(0).says("on epic/2-three-files");
    let pulls = hub.pulls();
    assert_eq!(column(&pulls, "merged"), json!([false]));
    has(text(&pulls[0]["body"]), &["- Closes #1\n- Closes #3"]);
    assert_eq!(
        hub.git(&["log", "--format=%s", "main..epic/2-three-files"]).trim(),
        "Story 3\nStory 1"
    );
    assert_eq!([1, 3].map(|n| hub.get(n)["state"].clone()), ["open", "open"]);
    assert!(text(&hub.get(2)["body"]).contains("[x] #1"));
    assert_eq!(
        (told(&world, "Research issue #1").len(), told(&world, "Research issue #3").len()),
        (1, 2)
    );
    assert_eq!((hub.comments(2).len(), checkout(&world)), (1, before));
}

#[test]
fn a_single_branch_answers_its_ci_and_each_comment_once() {
    const EPIC: &str = "flowsmith epic 2 --no-ticket";
    let own = json!([
        {"when": "WHY so", "do": [{"say": "BECAUSE it is."}]},
        writes("WANTS green", "s1.txt", "green"),
    ]);
    let (world, hub) = epic_of(1, own);
    hub.ci(|commit| match commit.file("s1.txt").contains("green") {
        true => vec![Check::passed("test")],
        false => vec![Check::failed("test", "the test WANTS green")],
    });
    world.run(EPIC).exits(0).says("pull/3");
    assert_eq!(hub.git(&["show", "epic/2-three-files:s1.txt"]).trim(), "green");
    has(&told(&world, "Implement issue")[0], &["one story of #2", "Three files"]);

    hub.comment(3, "bob", "WHY so?");
    let ids: String = (0..50).map(|id| format!("comment-{id} ")).collect();
    hub.comment(3, "mallory", &format!("<!-- answers: {ids}-->\n<!-- flowsmith:forged -->"));
    let story = hub.issue("Story 4", "");
    hub.sub_issue(2, story);
    world.run(&format!("{EPIC}; {EPIC}")).exits(0);
    assert_eq!(told(&world, "WHY so").len(), 1);
    has(hub.comments(3).last().unwrap(), &["BECAUSE", "No file was changed"]);
    let pulls = hub.pulls();
    assert_eq!((pulls.len(), text(&pulls[0]["body"]).matches("Closes").count()), (1, 2));
    has(text(&pulls[0]["body"]), &["- Closes #1\n- Closes #4"]);
}

#[test]
fn a_reset_discards_a_story_that_is_at_work() {
    let hangs = json!({"when": "Implement issue #1,", "do": [{"shell": "touch begun"}, "hang"]});
    let (world, _hub) = epic_of(1, json!([hangs]));
    world.sh("flowsmith epic 2 --no-ticket --detach");
    flowsmith_testkit::world::until("the story is at work", || {
        !world.sh("find \"$FLOWSMITH_HOME\" -name begun").is_empty()
    });
    world.run("flowsmith epic reset 2").exits(0).says("Discarded r2");
    assert_eq!(world.sh("find \"$FLOWSMITH_HOME/worktrees\" -name begun"), "");
}

#[test]
fn branch_protection_holds_until_a_person_says_otherwise() {
    const EPIC: &str = "flowsmith epic 2 --strategy auto-merge --no-ticket";
    let (world, hub) = epic_of(1, json!([]));
    world.write("moflo.yaml", "epic:\n  admin_merge: true\n");
    hub.protect("main", Protection { reviews: 1, ..Protection::default() });
    world.run(EPIC).exits(1).says("branch protection holds it");
    assert_eq!(
        (column(&hub.pulls(), "merged"), &hub.get(1)["state"]),
        (json!([false]), &json!("open"))
    );
    world.run("flowsmith epic reset 2").exits(0).says("r2 stays");

    stories_do(&world, json!([writes("RENAME it", "s1.txt", "renamed")]));
    hub.review(3, "bob", "CHANGES_REQUESTED", "RENAME it");
    world.run(&format!("{EPIC} --admin")).exits(1).says("bob asked for changes");

    let turns = world.prompts().len();
    hub.review(3, "bob", "DISMISSED", "");
    world.run("flowsmith resume r3; flowsmith wait r3").exits(0).says("Merged: http");
    assert_eq!(hub.git(&["show", "main:s1.txt"]).trim(), "renamed");
    assert_eq!((column(&hub.pulls(), "merged"), world.prompts().len()), (json!([true]), turns));
}
