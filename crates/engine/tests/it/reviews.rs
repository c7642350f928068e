//! A review's lenses, their one report, and sending it back.

use expect_test::expect;
use flowsmith_engine::run::Input;
use flowsmith_protocol::*;
use serde_json::{Value, json};

use crate::sim::Sim;

fn under_review(lenses: &str) -> Sim {
    let yaml = format!(
        "auto: true\nstages: [{{stage: develop, checks: false}}, {{stage: review, lenses: [{lenses}]}}]"
    );
    let mut sim = Sim::new(&yaml, &["api", "web"]);
    sim.play(&["finish develop-agent/api", "finish develop-agent/web"]);
    sim
}

fn report(sim: &mut Sim, lens: &str, findings: &[(&str, u32, &str, &str)]) {
    let finding = |(file, line, severity, title): &(&str, u32, &str, &str)| json!({"file": file, "line": line, "severity": severity, "title": title, "detail": format!("So says {lens}.")});
    let findings: Value = findings.iter().map(finding).collect();
    sim.play(&[&format!(
        "finish review-agent/{lens} {}",
        json!({"summary": "Read it.", "findings": findings})
    )]);
}

#[test]
fn duplicates_merge_and_other_findings_on_the_same_line_do_not() {
    let mut sim = under_review("security, correctness");
    let turn = sim.turn("review-agent/security");
    assert!(
        turn.tier == Tier::ReadOnly
            && turn.with_diff
            && turn.prompt.contains("Your lens is security")
    );
    report(
        &mut sim,
        "correctness",
        &[
            ("api/db.rs", 10, "minor", "The query is built from user input"),
            ("./api/db.rs", 10, "note", "Off by one on the last page"),
            ("api/db.rs", 12, "note", "Off by one on the first page"),
            ("elsewhere.txt", 0, "note", "Unclear"),
        ],
    );
    assert_eq!(sim.view().review, None);
    report(
        &mut sim,
        "security",
        &[
            ("/w/api/db.rs", 11, "blocker", "SQL query built from user input"),
            ("b/web/db.rs", 11, "major", "SQL query built from user input"),
        ],
    );
    let review = sim.view().review.unwrap();
    let line = |it: &Finding| {
        format!(
            "{} {} {:?} {} {:?} {:?} {:?}\n",
            it.number, it.severity, it.project, it.file, it.line, it.lenses, it.detail
        )
    };
    expect![[r#"
        1 blocker Some("api") db.rs Some(11) [Correctness, Security] "So says security.\n\nThe query is built from user input\n\nSo says correctness."
        2 major Some("web") db.rs Some(11) [Security] "So says security."
        3 note None elsewhere.txt None [Correctness] "So says correctness."
        4 note Some("api") db.rs Some(10) [Correctness] "So says correctness."
        5 note Some("api") db.rs Some(12) [Correctness] "So says correctness."
    "#]].assert_eq(&review.findings.iter().map(line).collect::<String>());
    assert_eq!((review.verdict, review.stale), (Verdict::MustFix, false));
}

#[test]
fn a_verdict_holds_the_run_and_findings_go_to_their_own_lane() {
    let mut sim = under_review("security");
    report(
        &mut sim,
        "security",
        &[("web/a.js", 3, "major", "Markup from a name"), ("api/a.rs", 1, "note", "Wordy")],
    );
    sim.play(&["!next", "!approve", "!fix 3", "fix"]).stands(expect![
        "running | develop running (api done, web running), review stale (security stale)"
    ]);
    let prompt = sim.turn("develop-agent/web").prompt;
    assert!(
        prompt.contains("major, a.js:3 in web: Markup from a name") && !prompt.contains("Wordy")
    );
    assert!(sim.view().review.unwrap().stale);
    sim.play(&["finish develop-agent/web"]);
    report(&mut sim, "security", &[("api/a.rs", 1, "note", "Wordy")]);
    sim.play(&["finish checks", "finish checks", "!fix"]).stands(expect!["waiting | develop done (api done, web done), review done (security done), approval: Review the work"]);
    assert!(!sim.view().review.unwrap().stale);
    sim.play(&["edit"]);
    sim.feed(Input::Observed(sim.world.look(&sim.run, flowsmith_engine::run::Place::Root)))
        .unwrap();
    assert!(sim.view().review.unwrap().stale);
}

#[test]
fn a_lens_that_gave_no_report_is_never_a_pass() {
    let mut sim = under_review("security, performance");
    report(&mut sim, "security", &[]);
    sim.play(&["fail review-agent/performance", "answer skip", "!next"]).stands(expect!["waiting | develop done (api done, web done), review waiting (security done, performance skipped), stage: Review is ready"]);
    assert_eq!(sim.view().review.unwrap().verdict, Verdict::Incomplete);
    sim.play(&["approve anyway"]).stands(expect!["running | develop done (api done, web done), review done (security done, performance skipped)"]);
}

#[test]
fn a_review_is_reused_only_for_the_very_same_trees() {
    for (edits, reused) in [(&[][..], true), (&["edit"][..], false)] {
        let yaml =
            "stages: [{id: a, prompt: Go., tier: read-only}, {stage: review, lenses: security}]";
        let mut sim = Sim::new(yaml, &["api"]);
        sim.play(&["finish a-agent", "next"]);
        report(&mut sim, "security", &[]);
        sim.play(&["rewind a ", "finish a-agent Other words."]).play(edits).play(&["next"]);
        assert_eq!(sim.view().stages[1].workers[0].reused, reused);
    }
}

#[test]
fn a_report_stands_through_a_follow_up_in_prose_or_one_that_fails() {
    let mut sim = under_review("security");
    report(&mut sim, "security", &[("web/a.js", 3, "major", "Markup from a name")]);
    let before = sim.view().review;
    sim.play(&["say Why major?", "finish review-agent/security Because of `{name}` and [1]."]);
    assert_eq!((sim.view().gates[0].kind, &sim.view().review), (GateKind::Stage, &before));
    sim.play(&["say Sure?", "fail review-agent/security", "answer skip", "!next"]);
    assert_eq!(sim.view().review, before);
    sim.play(&["say @security It is escaped."]);
    report(&mut sim, "security", &[]);
    assert_eq!(sim.view().review.unwrap().verdict, Verdict::CanMerge);
}

#[test]
fn reviewers_leave_evidence_fresh_and_an_edit_after_them_holds_next() {
    let mut sim = Sim::new("stages: [develop, {stage: review, lenses: security}]", &["api"]);
    sim.play(&["finish develop-agent/api", "finish develop-checks/api", "next"]);
    assert_eq!(sim.view().verification, Verification::Verified);
    report(&mut sim, "security", &[]);
    sim.play(&["edit", "!approve", "approve anyway"]);
}

#[test]
fn an_empty_example_after_a_report_does_not_hide_it() {
    let mut sim = under_review("security");
    let real = json!({"summary": "", "findings": [{"file": "api/a", "severity": "blocker", "title": "T"}]});
    sim.play(&[&format!(
        "finish review-agent/security {real}\nOnce mended: {}",
        json!({"summary": "", "findings": []})
    )]);
    assert_eq!(sim.view().review.unwrap().verdict, Verdict::MustFix);
}
