use expect_test::expect;

use crate::sim::{Sim, check};

#[test]
fn depends_on_orders_a_group_and_holds_back_a_parallel_step() {
    check(
        "steps: [{id: a, run: x, depends_on: b}, {id: b, run: x}]",
        &[],
        expect!["running unverified | b running"],
    );
    let yaml = "steps: [{id: g, parallel: true, steps: [{id: a, run: x}, {id: b, run: x}, {id: c, run: x, depends_on: [a, b]}]}]";
    check(yaml, &["finish b"], expect!["running unverified | a running, b done"]);
    check(
        yaml,
        &["finish b", "finish a", "finish c"],
        expect!["done unverified | a done, b done, c done"],
    );
}

#[test]
fn a_failure_lets_running_lanes_finish_and_starts_no_more() {
    let yaml = "steps: [{id: g, for_each: [x, y, z], parallel: 2, steps: [{id: a, run: 'make {{ item }}'}]}]";
    check(yaml, &["fail a/x"], expect!["running unverified | a/x failed, a/y running"]);
    check(
        yaml,
        &["fail a/x", "finish a/y"],
        expect![[
            r#"failed unverified | a/x failed, a/y done, the step "a" (x) failed: `make x` exited with 1"#
        ]],
    );
    check(
        yaml,
        &["fail a/x", "finish a/y", "resume"],
        expect!["running unverified | a/x#2 running, a/y done, a/z running"],
    );
}

#[test]
fn conditions_read_earlier_results() {
    let yaml = "steps:
      - {id: a, run: x, on_failure: continue}
      - {id: good, run: x, if: steps.a.ok and steps.a.data.n > 1}
      - {id: bad, run: x, if: steps.a.exit_code == 1}";
    check(
        yaml,
        &[r#"finish a {"n": 2}"#, "finish good"],
        expect!["done unverified | a done, good done, bad skipped"],
    );
    check(yaml, &["fail a"], expect!["running unverified | a failed, good skipped, bad running"]);
    check(
        yaml,
        &["finish a not json"],
        expect![[
            r#"failed unverified | a done, good failed, the step "good" failed: if: a name in `steps.a.ok and steps.a.data.n > 1` has no value"#
        ]],
    );
}

#[test]
fn a_repeat_that_spends_its_max_fails() {
    let yaml = "steps: [{id: g, repeat: {until: steps.t.ok, max: 2}, steps: [{id: t, check: x, on_failure: continue}]}]";
    check(yaml, &["fail t", "finish t"], expect!["done verified | t#2 done"]);
    check(
        yaml,
        &["fail t", "fail t"],
        expect![[
            r#"failed failed | t#2 failed, the step "g" failed: `steps.t.ok` is still false after 2 rounds"#
        ]],
    );
}

#[test]
fn a_retry_waits_its_delay_and_spends_nothing_on_a_spent_quota() {
    let yaml = "steps: [{id: a, agent: Go., retry: {max: 1, delay: 10s}}]";
    check(yaml, &["fail a", "pass 9"], expect!["running unverified | a running"]);
    check(yaml, &["fail a", "pass 10"], expect!["running unverified | a#2 running"]);
    check(
        yaml,
        &["fail a", "pass 10", "fail a"],
        expect![[r#"failed unverified | a#2 failed, the step "a" failed: exited"#]],
    );
    check(
        yaml,
        &["fail a quota"],
        expect![[r#"failed unverified | a failed, the step "a" failed: quota"#]],
    );
}

#[test]
fn a_timeout_ends_a_group_and_does_not_count_the_time_the_daemon_was_down() {
    let yaml = "steps: [{id: g, timeout: 1m, steps: [{id: nap, wait: 30s}, {id: a, run: x, idempotent: true}]}]";
    check(
        yaml,
        &["pass 30", "pass 30"],
        expect![[
            r#"failed unverified | nap done, a failed, the step "a" failed: timed out after 1m"#
        ]],
    );
    let mut sim = Sim::new(yaml, &["api"]);
    sim.play(&["pass 30"]).now += 3_600_000;
    sim.feed(flowsmith_engine::run::Input::Recovered).unwrap();
    sim.play(&["pass 29"]).is(expect!["running unverified | nap done, a running"]);
}

#[test]
fn a_failure_can_ask() {
    let yaml = "steps: [{id: a, run: x, on_failure: ask}, {id: b, run: x}]";
    check(
        yaml,
        &["fail a", "!answer maybe"],
        expect![[r#"waiting unverified | a waiting, failure: The step "a" failed"#]],
    );
    check(yaml, &["fail a", "answer retry"], expect!["running unverified | a#2 running"]);
    check(yaml, &["fail a", "answer SKIP"], expect!["running unverified | a skipped, b running"]);
    check(yaml, &["fail a", "answer abort"], expect!["aborted unverified | a failed"]);
}

#[test]
fn a_questions_answer_is_its_output() {
    let yaml = "steps: [{id: q, gate: {question: 'Which?', options: [red, blue]}}, {id: a, run: 'paint {{ steps.q.output }}'}]";
    assert_eq!(Sim::new(yaml, &["api"]).play(&["!approve", "answer 2"]).command("a"), "paint blue");
}

#[test]
fn going_back_marks_later_steps_stale_and_tells_the_agent() {
    let yaml = "steps: [{id: design, agent: Plan.}, {id: lint, run: x}, {id: ok, gate: {}}, {id: build, agent: Do.}]";
    let mut sim = Sim::new(yaml, &["api"]);
    sim.play(&["finish design", "finish lint", "send-back Shorter."])
        .is(expect!["running unverified | design#2 running, lint stale, ok stale"]);
    assert!(sim.turn("design").prompt.starts_with("Shorter."));
    sim.play(&["finish design", "finish lint", "approve", "!rewind nope", "rewind lint Again."])
        .is(expect!["running unverified | design#2 done, lint#3 running, ok#2 stale, build stale"]);
}

#[test]
fn data_that_does_not_fit_is_asked_for_twice_more() {
    let yaml = "steps: [{id: a, agent: {prompt: Count., schema: {type: object, required: [n]}}}, {id: b, run: 'use {{ steps.a.data.n }}'}]";
    let mut sim = Sim::new(yaml, &["api"]);
    let again = sim.play(&[r#"finish a {"m": 1}"#]).turn("a");
    assert!(
        again.number == 2 && again.prompt.contains(r#""n" is a required property"#),
        "{again:?}"
    );
    assert_eq!(
        sim.play(&[r#"finish a First {"m": 1}, then {"n": 7}. Done."#]).command("b"),
        "use 7"
    );
    check(
        yaml,
        &["finish a no", "finish a no", "finish a no"],
        expect![[
            r#"failed unverified | a failed, the step "a" failed: the reply does not fit the schema: it holds no JSON value"#
        ]],
    );
}

#[test]
fn a_budget_of_turns_or_minutes_stops_at_a_gate() {
    let steps = "steps: [{id: a, agent: Go.}, {id: ok, gate: {}}, {id: b, agent: Go.}]";
    check(
        &format!("budget: {{turns: 1}}\n{steps}"),
        &["finish a", "approve"],
        expect![
            "waiting unverified | a done, ok done, b waiting, failure: The budget is spent (turns: 1)"
        ],
    );
    check(
        &format!("budget: {{turns: 1}}\n{steps}"),
        &["finish a", "approve", "answer continue"],
        expect!["running unverified | a done, ok done, b running"],
    );
    let timed = format!("budget: {{minutes: 1}}\n{steps}");
    check(
        &timed,
        &["pass 40", "finish a", "pass 9999", "approve", "pass 19"],
        expect!["running unverified | a done, ok done, b running"],
    );
    check(
        &timed,
        &["pass 40", "finish a", "pass 9999", "approve", "pass 20"],
        expect![
            "waiting unverified | a done, ok done, b waiting, failure: The budget is spent (minutes: 1)"
        ],
    );
}

#[test]
fn loops_that_multiply_are_stopped() {
    let inner = "{id: c, repeat: {until: 'round == 1000', max: 1000}, steps: [{id: d, run: x, if: 'false'}]}";
    check(
        &format!("steps: [{{id: b, repeat: {{until: 'false', max: 1000}}, steps: [{inner}]}}]"),
        &[],
        expect!["failed unverified | the run took more than 100000 steps"],
    );
}

#[test]
fn a_run_that_waits_for_a_day_asks_for_nothing() {
    let mut sim = Sim::new(
        "budget: {minutes: 5}\nsteps: [{id: a, agent: Go.}, {id: ok, gate: {}}, {id: b, agent: Go.}]",
        &["api"],
    );
    let before = sim.play(&["finish a"]).state();
    sim.play(&["pass 86400", "restart"]);
    assert!(sim.state() == before && sim.run.effects().next().is_none(), "{}", sim.state());
}
