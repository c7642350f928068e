use expect_test::expect;

use crate::sim::{Sim, check};

const DEFAULT: &str = include_str!("../../../../workflows/default.yaml");
const GREEN: [&str; 2] = ["finish code/api", "finish test/api"];

#[test]
fn a_tree_that_passed_lands_without_another_check() {
    let mut sim = Sim::new(DEFAULT, &["api"]);
    let prompt = sim.play(&["finish code/api", "fail test/api 1 != 2"]).turn("code/api").prompt;
    assert!(prompt.contains("`test api` exited with 1") && prompt.contains("1 != 2"), "{prompt}");
    sim.play(&GREEN).play(&["approve"]).is(expect![
        "done verified | code/api#2 done, test/api#2 done, changed done, review done, land done"
    ]);
    assert_eq!(sim.world.0[0].landed, ["t2"]);
    let steps = sim.run.view(Vec::new()).steps;
    let rounds: Vec<_> = steps.iter().filter_map(|step| Some((&*step.id, step.round?))).collect();
    assert_eq!(rounds, [("until_green", 2)]);
}

#[test]
fn a_base_that_moves_during_the_check_is_merged_and_checked_again() {
    let mut sim = Sim::new(DEFAULT, &["api"]);
    sim.play(&GREEN).play(&["move-base", "approve", "move-base", "finish land"]).is(expect![
        "running verified | code/api done, test/api done, changed done, review done, land running"
    ]);
    sim.play(&["finish land"]).is(expect![
        "done verified | code/api done, test/api done, changed done, review done, land done"
    ]);
    assert_eq!(sim.world.0[0].landed, ["t1+b2"]);
}

#[test]
fn an_edit_voids_an_approval_and_a_resolved_conflict_needs_a_new_one() {
    let mut sim = Sim::new(DEFAULT, &["api"]);
    sim.play(&GREEN)
        .play(&["edit", "!approve", "finish review", "conflict", "approve"])
        .is(expect!["waiting verified | code/api done, test/api done, changed done, review done, land waiting, failure: The work conflicts with main in api"]);
    sim.play(&["answer resolve", "finish land", "finish land"]).is(expect!["waiting verified | code/api done, test/api done, changed done, review done, land#2 waiting, approval: Review the work again"]);
    assert!(sim.world.0[0].landed.is_empty());
    assert_eq!(sim.play(&["approve"]).world.0[0].landed, ["t3"]);
}

#[test]
fn without_a_gate_failed_work_never_lands_and_stale_work_is_checked_first() {
    let yaml = "steps: [{id: a, agent: Go.}, {id: t, check: x, on_failure: continue}, {id: b, agent: Go., if: steps.t.ok}, {id: land, action: git.merge}]";
    check(
        yaml,
        &["finish a", "fail t"],
        expect![[
            r#"failed failed | a done, t failed, b skipped, land failed, the step "land" failed: a check fails, so the work cannot land"#
        ]],
    );
    check(
        yaml,
        &["finish a", "finish t", "finish b", "fail land"],
        expect![
            "waiting failed | a done, t done, b done, land waiting, failure: A check fails on the merged tree"
        ],
    );
    check(
        yaml,
        &["finish a", "finish t", "finish b", "finish land"],
        expect!["done verified | a done, t done, b done, land done"],
    );
}

#[test]
fn a_changed_project_without_a_check_leaves_the_run_unverified() {
    let yaml = |editor| {
        format!(
            "steps: [{{id: a, agent: Go., project: {editor}}}, {{id: t, check: x, project: api}}]"
        )
    };
    Sim::new(&yaml("api"), &["api", "web"])
        .play(&["finish a", "finish t"])
        .is(expect!["done verified | a done, t done"]);
    Sim::new(&yaml("web"), &["api", "web"])
        .play(&["finish a", "finish t"])
        .is(expect!["done unverified | a done, t done"]);
}

#[test]
fn a_landing_that_sends_work_back_to_a_parallel_step_asks_again() {
    let yaml = "steps: [{id: both, parallel: true, steps: [
        {id: one, steps: [{id: a, agent: Go.}, {id: ok, gate: {}}]},
        {id: two, steps: [{id: b, agent: Go.}, {id: land, action: git.merge}]}]}]";
    check(
        yaml,
        &["finish a", "approve", "finish b", "send-back Again."],
        expect![
            "waiting unverified | a#2 running, ok stale, b done, land#2 waiting, approval: Review the work again"
        ],
    );
}
