//! A plan's tasks as lanes: their order, their worktrees, their pace and a fallback.

use expect_test::expect;
use flowsmith_engine::run::{Effect, Place};
use flowsmith_protocol::PlanTaskStatus;
use serde_json::json;

use crate::sim::Sim;

/// A step that sets a plan of tasks, each an id and those that it depends on.
pub fn plan_step(tasks: &[(&str, &[&str])], test_first: bool) -> String {
    let task = |(id, needs): &(&str, &[&str])| {
        json!({
            "id": id, "title": format!("Add {id}"), "phase": "Build", "project": "api", "depends_on": needs,
            "files": [format!("{id}.py")], "tests": [format!("test_{id}.py")], "place": format!("def {id}()"),
            "change": format!("Add {id}(), which returns 1"), "check": format!("pytest test_{id}.py"), "expect": "1 passed",
        })
    };
    let plan =
        json!({"summary": "Adds functions.", "tasks": tasks.iter().map(task).collect::<Vec<_>>()});
    json!({"id": "plan", "action": "plan.set", "with": {"plan": plan, "test_first": test_first}})
        .to_string()
}

fn lanes(tasks: &[(&str, &[&str])], parallel: &str) -> Sim {
    let lane = "[{id: code, agent: Go.}, {id: green, action: test.green}]";
    let plan = plan_step(tasks, false);
    let yaml = format!(
        "steps: [{plan}, {{id: work, for_each: tasks, parallel: {parallel}, steps: {lane}}}, {{id: end, gate: {{}}}}]"
    );
    Sim::new(&yaml, &["api"])
}

fn statuses(sim: &Sim) -> Vec<PlanTaskStatus> {
    sim.view().record.unwrap().plan.unwrap().tasks.iter().map(|it| it.status).collect()
}

#[test]
fn tasks_beside_each_other_get_worktrees_and_one_alone_works_in_the_runs() {
    let mut sim = lanes(&[("a", &[]), ("b", &[]), ("c", &["a", "b"])], "4");
    sim.play(&[]).is(expect!["running unverified | plan done, code/a running, code/b running"]);
    assert_eq!(
        [sim.turn("code/a").place, sim.turn("code/b").place],
        [Place::Project(1), Place::Project(2)]
    );
    let names: Vec<_> = sim.view().worktrees.into_iter().map(|it| it.project).collect();
    assert_eq!(names, ["api", "api@a", "api@b"]);

    sim.play(&["finish code/b", "finish green/b", "finish code/a", "finish green/a"]);
    assert_eq!(sim.turn("code/c").place, Place::Project(0));
    sim.play(&["finish code/c", "finish green/c"]);
    let view = sim.view();
    assert_eq!((view.worktrees.len(), view.projects.len(), view.work.as_str()), (1, 1, "open"));
    assert_eq!(statuses(&sim), [PlanTaskStatus::Done; 3]);
    // What passed in a task's own worktree has yet to pass on the whole.
    let evidence: Vec<_> = view.projects[0]
        .evidence
        .iter()
        .map(|it| format!("{} {}", it.command, it.status))
        .collect();
    assert_eq!(
        evidence,
        ["pytest test_b.py pending", "pytest test_a.py pending", "pytest test_c.py passed"]
    );
}

#[test]
fn a_chain_or_a_width_of_one_needs_no_more_worktrees() {
    for mut sim in
        [lanes(&[("a", &[]), ("b", &["a"])], "4"), lanes(&[("a", &[]), ("b", &[])], "'2 - 1'")]
    {
        sim.play(&["finish code/a", "finish green/a", "finish code/b"]);
        assert_eq!(sim.run.projects.len(), 1);
    }
}

#[test]
fn a_conflict_at_the_join_goes_to_a_person_and_the_task_is_not_done_again() {
    let mut sim = lanes(&[("a", &[]), ("b", &[])], "2");
    sim.play(&["finish code/a"]).world.0[1].conflicts = true;
    sim.play(&["finish green/a"]).is(expect!["waiting unverified | plan done, code/a done, green/a done, code/b running, failure: The task a conflicts with the rest of the work"]);
    sim.play(&["abort", "resume", "answer resolve", "finish work/a"])
        .is(expect!["running unverified | plan done, code/a done, green/a done, code/b#2 running"]);
    assert_eq!(statuses(&sim), [PlanTaskStatus::Done, PlanTaskStatus::Running]);
}

#[test]
fn a_rate_limit_narrows_the_group_and_successes_widen_it() {
    let yaml = "steps: [{id: all, for_each: [a, b, c, d, e], parallel: 2, steps: [{id: ask, agent: 'No. {{ index }}'}]}]";
    let mut sim = Sim::new(yaml, &["api"]);
    let turns =
        |sim: &Sim| sim.run.effects().filter(|(_, it)| matches!(it, Effect::Turn(_))).count();
    assert_eq!(sim.play(&[]).turn("ask/b").prompt, "No. 1");
    assert_eq!(turns(sim.play(&["fail ask/a quota", "pass 5"])), 1, "it waits for room");
    assert_eq!(turns(sim.play(&["finish ask/b"])), 0, "nothing new starts while it waits");
    assert_eq!(turns(sim.play(&["pass 5"])), 2);
    sim.play(&[
        "fail ask/a overloaded",
        "finish ask/c",
        "pass 20",
        "fail ask/a overloaded",
        "finish ask/d",
    ])
    .is(expect![[r#"failed unverified | ask/a#3 failed, ask/b done, ask/c done, ask/d done, the step "ask" (a) failed: overloaded"#]]);
}

#[test]
fn a_wrong_assumption_sets_the_lane_aside_and_a_second_goes_back() {
    let plan = plan_step(&[("a", &[]), ("b", &["a"])], false);
    let yaml = format!(
        "steps:
  - {{id: think, agent: {{prompt: 'Think. {{{{ record.open_tasks }}}}', tier: read-only}}}}
  - id: tries
    repeat: {{until: steps.work.ok, max: 5}}
    steps:
      - {plan}
      - id: work
        for_each: tasks
        on_failure: continue
        steps:
          - {{id: code, agent: Go.}}
          - {{id: wrong, if: steps.code.output == 'wrong', action: plan.fallback, with: {{assumed: v1, found: v2}}}}
      - {{id: back, if: record.fallback and record.fallback.is_second, action: run.back, with: {{to: think, message: Again.}}}}"
    );
    let mut sim = Sim::new(&yaml, &["api"]);
    sim.play(&["finish think", "finish code/a", "finish code/b wrong"]);
    assert_eq!(sim.world.0[0].edits, 1, "only the finished task's work stays");
    sim.play(&["finish code/b wrong"]);
    let prompt = sim.turn("think").prompt;
    assert!(prompt.starts_with("Again.") && prompt.contains("Think. 1"), "{prompt}");
    sim.play(&["finish think", "finish code/b wrong", "finish code/b"]);
    let record = sim.view().record.unwrap();
    assert_eq!(
        record.fallbacks.iter().map(|it| it.is_second).collect::<Vec<_>>(),
        [false, true, false]
    );
    assert_eq!(statuses(&sim), [PlanTaskStatus::Done; 2]);
}

#[test]
fn each_fork_is_set_up_and_so_is_the_runs_worktree_after_they_join() {
    let tasks = plan_step(&[("a", &[]), ("b", &[])], false);
    let yaml = format!(
        "steps: [{tasks}, {{id: work, for_each: tasks, parallel: 2, steps: [{{id: code, agent: Go.}}]}}, {{id: next, run: x}}]"
    );
    let mut sim =
        Sim::set_up(crate::sim::plan(&yaml, &["api"]).unwrap(), &["api"], &[], Some("npm ci"));
    sim.play(&["finish ", "finish work/a", "finish work/b", "finish code/a", "finish code/b"]);
    assert!(matches!(sim.waiting("work").1, Effect::Setup { project: 0, .. }));
    assert_eq!(sim.play(&["finish work"]).command("next"), "x");
}
