use expect_test::expect;
use flowsmith_engine::run::{Effect, Input, Recovery, Sign};
use flowsmith_protocol::{Answer, GateId};
use serde_json::{Value, json};

use crate::sim::{Sim, plan};

fn given(sim: &Sim, step: &str) -> Value {
    let (_, Effect::Act { with, .. }) = sim.waiting(step) else { panic!("{step} is no action") };
    with.into()
}

#[test]
fn what_an_action_takes_and_gives_is_checked_with_its_place() {
    let yaml = "\
steps:
  - { id: a, action: memory.store, with: { key: k } }
  - { id: b, action: memory.store, with: { kye: k, value: '', ttl: soon, everyone: maybe } }
  - { id: c, action: memory.search, with: { query: '{{ tsak }}', limit: 0, tags: ['{{ 1 +'] } }
  - { id: d, action: code.search, with: { query: [a], only: doc } }
  - { id: e, run: 'echo {{ steps.c.count }} {{ steps.c.value }} {{ steps.e.count }}' }
  - { id: f, action: memory.raed }
";
    expect![[r#"
        flow.yaml:2:22: memory.store needs "value" under "with"
        flow.yaml:3:44: unknown key "kye" in memory.store; did you mean "key"?
        flow.yaml:3:59: "value" is empty
        flow.yaml:3:68: expected a time of up to a year, such as 30s or 10m
        flow.yaml:3:84: the argument "everyone" is of type boolean, and "maybe" is not
        flow.yaml:4:52: no variable named "tsak"; did you mean "task"?
        flow.yaml:4:73: "limit" must be above 0
        flow.yaml:4:83: syntax error: unexpected end of input, expected expression
        flow.yaml:5:50: expected text, found a list
        flow.yaml:5:61: no choice named "doc"; did you mean "docs"?
        flow.yaml:6:19: no field of a step named "count"; expected one of: ok, status, output, data, exit_code, attempts, error, lanes, stderr, timed_out, item, index
        flow.yaml:6:19: no field of a step named "value"; expected one of: ok, status, output, data, exit_code, attempts, error, lanes, stderr, timed_out, item, index, results, count
        flow.yaml:7:22: no action named "memory.raed"; did you mean "memory.read"?"#]].assert_eq(&plan(yaml, &["api"]).unwrap_err().to_string());
}

#[test]
fn values_reach_the_action_in_their_types_and_later_steps_read_its_fields() {
    let yaml = "\
steps:
  - { id: find, action: memory.search, with: { query: '{{ task }}', limit: '{{ 1 + 2 }}', tags: 'a, b', namespace: '{{ feedback }}' } }
  - { id: none, if: steps.find.count == 0, run: x }
  - id: keep
    action: memory.store
    with: { key: 1.10, value: '{{ steps.find.results }}', tags: [x, '{{ steps.find.count }}'], ttl: 2h, everyone: yes }
";
    let mut sim = Sim::new(yaml, &["api"]);
    sim.play(&[]);
    assert_eq!(given(&sim, "find"), json!({"query": "the task", "limit": 3, "tags": ["a", "b"]}));
    sim.play(&[r#"finish find {"count": 1, "results": [{"key": "k"}]}"#]);
    let (value, tags) = (r#"[{"key":"k"}]"#, ["x", "1"]);
    let kept = json!({"key": "1.10", "value": value, "tags": tags, "ttl": 7200, "everyone": true});
    assert_eq!(given(&sim, "keep"), kept);
    assert_eq!(sim.waiting("keep").1.recovery(), Recovery::Repeat);
    sim.play(&["restart", "finish keep {}"])
        .is(expect!["done unverified | find done, none skipped, keep done"]);
}

#[test]
fn a_value_that_turns_out_empty_or_of_another_type_fails_its_step() {
    let state = |with: &str| {
        let yaml = format!("steps: [{{id: a, action: code.search, with: {{{with}}}}}]");
        Sim::new(&yaml, &["api"]).play(&[]).state()
    };
    expect![[r#"failed unverified | a failed, the step "a" failed: "query" is empty"#]]
        .assert_eq(&state("query: '{{ feedback }}'"));
    expect![[r#"failed unverified | a failed, the step "a" failed: the argument "limit" is of type integer, and "the task" is not"#]].assert_eq(&state("query: q, limit: '{{ task }}'"));
}

#[test]
fn from_outside_the_lanes_each_field_is_a_list() {
    let yaml = "\
steps:
  - { id: each, for_each: projects, steps: [{ id: get, action: memory.read, with: { key: k }, on_failure: continue }] }
  - { id: tell, agent: '{{ steps.get.value }}' }
";
    let mut sim = Sim::new(yaml, &["api", "web"]);
    sim.play(&[r#"finish get/api {"value": "v"}"#, "fail get/web broken"]);
    assert!(sim.turn("tell").prompt.starts_with(r#"["v",null]"#));
}

#[test]
fn memory_actions_alone_need_no_git() {
    let yaml = "{isolation: none, steps: [{id: a, action: memory.read, with: {key: k}}]}";
    assert!(!plan(yaml, &["api"]).unwrap().needs_git());
}

#[test]
fn a_check_is_mended_only_when_it_passes_on_changed_files_after_failing() {
    let yaml = "\
steps:
  - id: green
    repeat: { until: steps.test.ok, max: 3 }
    steps: [{ id: code, agent: Go. }, { id: test, check: t, on_failure: continue }]
";
    let mended = Sign::Mended { command: "t".into(), output: "boom".into() };
    let cases: [(&[&str], bool, _); 4] = [
        (&["finish code"], true, None),
        (&["finish code", "fail test boom", "finish code idle"], true, None),
        (&["finish code", "fail test boom", "finish code"], false, None),
        (&["finish code", "fail test boom", "finish code set TZ"], true, Some((mended, "set TZ"))),
    ];
    for (script, passes, expected) in cases {
        let mut sim = Sim::new(yaml, &["api"]);
        let (id, effect) = sim.play(script).waiting("test");
        let input = Input::Settled(id, sim.outcome(&effect, passes, ""));
        let seen = sim.run.moments(&input).pop().map(|it| (it.sign, it.reply.unwrap().1));
        assert_eq!(seen, expected.map(|(sign, reply)| (sign, reply.into())), "{script:?}");
    }
}

#[test]
fn a_send_back_is_about_the_projects_that_changed() {
    let yaml = "steps: [{id: code, agent: Go., project: web}, {id: ok, gate: {}}]";
    let mut sim = Sim::new(yaml, &["api", "web"]);
    let input = Input::Answer(GateId(1), Answer::SendBack { message: "Use pnpm.".into() });
    let moment = sim.play(&["finish code"]).run.moments(&input).remove(0);
    assert_eq!((moment.sign, moment.projects), (Sign::SentBack("Use pnpm.".into()), vec![1]));
}

#[test]
fn one_number_serves_as_a_list_of_words() {
    let yaml = "steps: [{ id: a, action: memory.search, with: { query: q, tags: '{{ 6 * 7 }}' } }]";
    assert_eq!(given(Sim::new(yaml, &["api"]).play(&[]), "a")["tags"], json!(["42"]));
}
