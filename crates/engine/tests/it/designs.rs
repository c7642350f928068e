//! Three shapes of work, each a plain workflow file. The engine knows none of them.

use expect_test::expect;
use flowsmith_engine::run::Place;

use crate::sim::Sim;

#[test]
fn a_staged_workflow_has_a_lane_for_each_project() {
    let mut sim = Sim::new(include_str!("workflows/staged.yaml"), &["api", "web"]);
    assert_eq!(sim.play(&[]).turn("design").place, Place::Root);
    sim.play(&["finish design", "send-back Cover the web too.", "finish design", "approve"]).is(
        expect![
            "running unverified | design#2 done, agree#2 done, code/api running, code/web running"
        ],
    );
    let web = sim.turn("code/web");
    assert_eq!((web.place, &*web.agent), (Place::Project(1), "codex"));
    assert!(
        web.prompt.contains("in web.") && web.prompt.contains("/w/forge-docs/design.md"),
        "{}",
        web.prompt
    );

    sim.play(&[
        "finish code/web",
        "fail test/web web is red",
        "finish code/api",
        "fail test/api api is red",
    ]);
    let api = sim.turn("code/api").prompt;
    assert!(api.contains("api is red") && !api.contains("web is red"), "{api}");
    assert_eq!(sim.turn("code/web").session, web.session);
    let green = ["finish code/api", "finish code/web", "finish test/web", "finish test/api"];
    sim.play(&green).play(&["send-back Rename it."]).is(expect!["running stale | design#2 done, agree#2 done, code/api#3 running, test/api#2 stale, code/web#3 running, test/web#2 stale, review stale"]);
    assert!(
        ["code/api", "code/web"].iter().all(|lane| sim.turn(lane).prompt.starts_with("Rename it."))
    );
    sim.play(&green).play(&["approve"]).is(expect!["done verified | design#2 done, agree#2 done, code/api#3 done, test/api#3 done, code/web#3 done, test/web#3 done, review#2 done, land done"]);
    assert!(sim.world.0.iter().all(|folder| folder.landed == ["t3"]));
}

#[test]
fn a_panel_of_three_vendors_sends_work_round_until_two_agree() {
    let mut sim = Sim::new(include_str!("workflows/panel.yaml"), &["api"]);
    sim.play(&["finish code"]).is(expect!["running unverified | code done, vote/claude running, vote/codex running, vote/gemini running"]);
    assert_eq!(sim.turn("vote/gemini").agent, "gemini");
    sim.play(&[
        r#"finish vote/gemini {"approve": false, "reason": "No test."}"#,
        r#"finish vote/claude {"approve": "yes"}"#,
        r#"finish vote/codex {"approve": false, "reason": "Off by one."}"#,
        r#"finish vote/claude {"approve": true}"#,
    ]);
    assert_eq!(
        sim.turn("code").prompt,
        "the task\nA reviewer objects: Off by one.\nA reviewer objects: No test."
    );
    sim.play(&[
        "finish code",
        r#"finish vote/claude {"approve": true}"#,
        r#"finish vote/codex {"approve": true}"#,
        r#"finish vote/gemini {"approve": false}"#,
    ])
    .is(expect!["waiting unverified | code#2 done, vote/claude#2 done, vote/codex#2 done, vote/gemini#2 done, review waiting, approval: Review the work"]);
}

#[test]
fn a_loop_over_stories_resumes_at_the_story_that_stopped() {
    let mut sim = Sim::new(include_str!("workflows/epic.yaml"), &["api"]);
    let stories = r#"finish list [{"id": 1, "title": "Log in"}, {"id": 2, "title": "Log out"}, {"id": 3, "title": "Sign up"}]"#;
    sim.play(&[stories, "finish code/1", "finish test/1", "fail code/2 quota"]).is(expect![[r#"failed verified | list done, code/1 done, test/1 done, land/1 done, code/2 failed, the step "code" (2) failed: quota"#]]);
    sim.play(&["resume", "restart"]);
    assert_eq!(sim.turn("code/2").prompt, "Implement this story: Log out");
    sim.play(&[
        "finish code/2",
        "abort",
        "resume",
        "finish test/2",
        "finish code/3",
        "finish test/3",
    ])
    .is(expect!["done verified | list done, code/1 done, test/1 done, land/1 done, code/2#2 done, test/2#2 done, land/2 done, code/3 done, test/3 done, land/3 done"]);
    assert_eq!(sim.world.0[0].landed, ["t1", "t2", "t3"]);
}
