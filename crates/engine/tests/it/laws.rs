//! The laws and the record, apart from git: what the engine asks for, and what it makes of the answers.

use expect_test::expect;
use flowsmith_protocol::{GoalStatus, HypothesisStatus, PlanTaskStatus, RunRecord};

use crate::{
    sim::{Sim, plan},
    tasks::plan_step,
};

fn record(sim: &Sim) -> RunRecord {
    *sim.view().record.unwrap()
}

fn proofs(sim: &Sim) -> Vec<&'static str> {
    record(sim).proofs.iter().map(|it| it.kind.as_str()).collect()
}

fn one_task(lane: &str) -> Sim {
    let plan = plan_step(&[("a", &[])], true);
    Sim::new(&format!("steps: [{plan}, {{id: work, for_each: tasks, steps: [{lane}]}}]"), &["api"])
}

#[test]
fn a_test_first_task_is_done_only_after_red_and_then_green() {
    let lane = "{id: test, agent: Go.}, {id: red, action: test.red, retry: 2}, {id: code, agent: Go.}, {id: green, action: test.green, retry: 1}";
    let mut sim = one_task(lane);
    sim.play(&[
        "finish test/a",
        "finish red/a 1 passed",
        "fail red/a no tests ran in 0.01s",
        "fail red/a AssertionError",
    ]);
    sim.play(&["finish code/a All tests pass!", "fail green/a", "finish green/a"]);
    assert_eq!(proofs(&sim), ["refused", "refused", "red", "refused", "green"]);
    assert_eq!(record(&sim).plan.unwrap().tasks[0].status, PlanTaskStatus::Done);

    let mut sim =
        one_task("{id: code, agent: Go.}, {id: green, action: test.green, on_failure: continue}");
    sim.play(&["finish code/a"]);
    assert_eq!((proofs(&sim), sim.world.0[0].edits), (vec!["put-back", "refused"], 0));
    assert_eq!(record(&sim).plan.unwrap().tasks[0].status, PlanTaskStatus::Failed);
}

const MEND: &str = "
steps:
  - id: mend
    repeat: {until: steps.confirm.ok or steps.confirm.given_up or steps.show.given_up, max: 9}
    steps:
      - {id: show, action: fix.reproduce, on_failure: continue, with: {hypothesis: {cause: 'Cause {{ round }}', reproduction: pytest -k one}}}
      - {id: fix, if: steps.show.ok, agent: '{{ record.text.hypotheses }}'}
      - {id: confirm, if: steps.show.ok, action: fix.confirm, on_failure: continue, with: {command: pytest}}
";

#[test]
fn a_fix_that_leaves_its_reproduction_failing_is_reverted_and_three_failures_ask() {
    let mut sim = Sim::new(MEND, &["api"]);
    sim.play(&["fail show", "finish fix", "fail confirm"]);
    assert_eq!(sim.world.0[0].edits, 0);
    sim.play(&["finish show", "fail show", "finish fix", "fail confirm"]).is(expect!["waiting unverified | show#3 done, fix#2 done, confirm#2 waiting, question: Three hypotheses have failed. How should it go on?"]);
    sim.play(&["answer Look at the cache.", "fail show"]);
    assert!(sim.turn("fix").prompt.contains("guidance: Look at the cache."));
    sim.play(&["finish fix", "finish confirm"])
        .is(expect!["done verified | show#4 done, fix#3 done, confirm#3 done"]);
    assert_eq!(record(&sim).hypotheses[3].status, HypothesisStatus::Confirmed);

    Sim::new(MEND, &["api"])
        .play(&["finish show", "finish show", "finish show", "answer 2"])
        .is(expect!["done unverified | show#3 failed, fix skipped, confirm skipped"]);
}

#[test]
fn a_fix_needs_a_reproduction_and_a_wide_one_consent() {
    let mut sim =
        Sim::new("steps: [{id: fix, agent: Go.}, {id: confirm, action: fix.confirm}]", &["api"]);
    sim.play(&["finish fix"]).is(expect![[r#"failed unverified | fix done, confirm failed, the step "confirm" failed: a fix needs a cause that has been reproduced, so its edits were taken back"#]]);
    assert_eq!(sim.world.0[0].edits, 0);

    let mut sim = Sim::new(MEND, &["api"]);
    sim.world.0[0].width = 6;
    sim.play(&["fail show", "finish fix"]).is(expect!["waiting unverified | show done, fix done, confirm waiting, question: This fix changes 6 files. Keep it?"]);
    sim.play(&["answer revert", "fail show", "finish fix", "answer allow", "finish confirm"]);
    assert_eq!((sim.view().status.as_str(), sim.world.0[0].edits), ("done", 1));
}

#[test]
fn only_a_measurement_ends_an_iteration_and_a_worse_change_is_reverted() {
    let yaml = "
steps:
  - {id: goal, action: contract.set, with: {metric: ./bench, target: '10', direction: down}}
  - {id: start, action: iteration.start}
  - id: rounds
    repeat: {until: steps.judge.met or steps.judge.stuck, max: 9}
    steps: [{id: change, agent: Go.}, {id: judge, action: iteration.judge, with: {description: '{{ steps.change.output }}'}}]
  - {id: verify, action: contract.verify, on_failure: continue}
";
    let rounds = |values: &[u32]| {
        let mut sim = Sim::new(yaml, &["api"]);
        sim.play(&["finish start 30 ms"]);
        for value in values {
            sim.play(&[
                "finish change <promise>COMPLETE</promise>",
                &format!("finish judge {value} ms"),
            ]);
        }
        sim
    };
    let mut sim = rounds(&[20, 25, 9]);
    let kept: Vec<_> = record(&sim).iteration.unwrap().rounds.iter().map(|it| it.is_kept).collect();
    assert_eq!((kept, sim.world.0[0].edits), (vec![true, false, true], 2));
    assert_eq!(
        record(sim.play(&["finish verify 9 ms"])).result.unwrap().status,
        Some(GoalStatus::Done)
    );

    let mut sim = rounds(&[31, 30, 40]);
    assert_eq!(
        record(sim.play(&["finish verify 30 ms"])).result.unwrap().status,
        Some(GoalStatus::Partial)
    );
}

#[test]
fn a_persons_judgement_holds_for_the_tree_that_was_judged() {
    let yaml = "
steps:
  - id: goal
    action: contract.set
    with: {contract: {objective: Page the list., criteria: [{text: Pages of ten, command: pytest}, {text: It reads well}]}}
  - {id: agree, gate: {confirm: Agree?, send_back: goal}}
  - {id: code, agent: Go.}
  - {id: verify, action: contract.verify}
  - {id: judge, action: contract.judge}
  - {id: review, gate: {}}
  - {id: land, action: git.merge}
";
    let status = |sim: &mut Sim| record(sim).result.unwrap().status;
    let mut sim = Sim::new(yaml, &["api"]);
    assert_eq!(
        status(sim.play(&["!answer yes", "send-back Again.", "approve", "finish code"])),
        None
    );
    assert_eq!(status(sim.play(&["finish verify"])), Some(GoalStatus::Partial));
    assert_eq!(status(sim.play(&["answer blocked"])), Some(GoalStatus::Blocked));
    sim.play(&["send-back More.", "finish code", "finish verify"]);
    assert_eq!(status(sim.play(&["approve"])), Some(GoalStatus::Done));
    assert_eq!(status(sim.play(&["move-base", "approve", "finish land"])), Some(GoalStatus::Done));
    assert_eq!(sim.view().work.as_str(), "merged");
}

#[test]
fn the_new_keys_are_checked_with_the_rest() {
    let yaml = "\
launch: [{if: steps.a.ok, say: Hm.}, {say: Hm.}]
steps:
  - { id: a, agent: { prompt: '{{ record.plna }} {{ record.text.goal }} {{ index }}', schema: plna } }
  - { id: b, action: run.back, with: { to: c } }
  - { id: c, gate: { confirm: Yes?, question: Which? } }
";
    expect![[r#"
        flow.yaml:1:15: launch knows only task, args and profile
        flow.yaml:1:38: an entry of launch needs "if" and "say"
        flow.yaml:3:31: "index" has a value only inside for_each
        flow.yaml:3:31: no field of the record named "plna"; did you mean "plan"?
        flow.yaml:3:31: no text of the record named "goal"; expected one of: contract, plan, result, decisions, iteration, hypotheses, task
        flow.yaml:3:95: no schema named "plna"; did you mean "plan"?
        flow.yaml:4:44: "c" does not run before this action
        flow.yaml:5:22: a gate cannot have both "confirm" and "question""#]].assert_eq(&plan(yaml, &["api"]).unwrap_err().to_string());
}

#[test]
fn a_task_that_changes_nothing_or_skips_its_test_is_not_done() {
    let mut sim = one_task(
        "{id: test, agent: Go.}, {id: red, action: test.red}, {id: code, agent: Go.}, {id: green, action: test.green}",
    );
    sim.play(&[
        "finish test/a",
        "fail red/a 1 failed, 2 passed",
        "finish code/a",
        "finish green/a 2 passed, 1 skipped",
    ]);
    assert!(sim.state().contains("more are skipped"), "{}", sim.state());

    // The failure that was seen still counts when the task begins again on its own code.
    sim.play(&[
        "rewind work",
        "finish test/a idle",
        "finish red/a 3 passed",
        "finish code/a idle",
        "finish green/a 3 passed",
    ]);
    assert_eq!(record(&sim).plan.unwrap().tasks[0].status, PlanTaskStatus::Done);

    let plan = plan_step(&[("a", &[])], false);
    let lane = "{id: code, agent: Go.}, {id: green, action: test.green}";
    let mut sim = Sim::new(
        &format!("steps: [{plan}, {{id: work, for_each: tasks, steps: [{lane}]}}]"),
        &["api"],
    );
    assert!(
        sim.play(&["finish code/a idle", "finish green/a"]).state().contains("has changed no file")
    );
}

#[test]
fn done_needs_a_change_and_a_target_holds_for_the_merged_tree() {
    let yaml = "
steps:
  - {id: goal, action: contract.set, with: {metric: ./bench, target: '10', direction: down}}
  - {id: code, agent: Go.}
  - {id: verify, action: contract.verify}
  - {id: review, gate: {send_back: code}}
  - {id: land, action: git.merge}
";
    let status = |sim: &mut Sim| record(sim).result.unwrap().status;
    let mut sim = Sim::new(yaml, &["api"]);
    assert_eq!(
        status(sim.play(&["finish code idle", "finish verify 9"])),
        Some(GoalStatus::Partial)
    );
    assert_eq!(
        status(sim.play(&["send-back Do it.", "finish code", "finish verify 9"])),
        Some(GoalStatus::Done)
    );
    sim.play(&["move-base", "approve", "finish land 11"]);
    assert!(sim.view().gates[0].detail.contains("measured 11"), "{}", sim.state());
}

#[test]
fn with_no_sandbox_what_a_reader_wrote_goes_back() {
    let yaml = "steps: [{id: read, agent: {prompt: Why?, tier: read-only}}, {id: show, action: fix.reproduce, with: {hypothesis: {cause: It, reproduction: pytest}}}]";
    let mut sim = Sim::new(yaml, &["api"]);
    sim.unconfine().play(&["edit", "finish read"]);
    assert_eq!((proofs(&sim), sim.world.0[0].edits), (vec!["put-back"], 0));
}
